"""The add-in's VBA and its ribbon, filled in from the declarations."""

import re
from importlib.resources import files
from itertools import starmap
from pathlib import PureWindowsPath
from textwrap import indent
from xml.sax.saxutils import quoteattr

from kappa_xl.catalogue import FUNCTIONS
from kappa_xl.catalogue.declaration import WorksheetFunction
from kappa_xl.files.markers import GENERATED, PROTECTED_BY_US
from kappa_xl.hosts.cells import MOST_CELLS, PAUSE
from kappa_xl.hosts.excel.places import DOCTOR_SHORTCUT, XLWINGS_VERSION, Environment
from kappa_xl.hosts.excel.vba_names import vba_name
from kappa_xl.hosts.menu import Action, action_groups
from kappa_xl.reading.cells import ERROR_NUMBERS
from kappa_xl.version import __version__

_LONGEST_HELP = 255
# Office's own pictures.
_ICONS = {
    "report": "CreateReport",
    "update": "Refresh",
    "self-check": "AcceptInvitation",
    "help": "Help",
}


def vba_modules(environment: Environment) -> dict[str, str]:
    """The source of each module by its name, with the line ends that VBA needs."""
    fixed_texts = {
        "EnvironmentFolder": str(environment.folder),
        "ServerCommand": environment.server_command,
    }
    fields = {
        "kappa_xl_version": __version__,
        "xlwings_version": XLWINGS_VERSION,
        "doctor_shortcut": DOCTOR_SHORTCUT,
        "generated_marker": GENERATED,
        "sheet_marker": PROTECTED_BY_US,
        "most_cells": MOST_CELLS,
        "pause_seconds": PAUSE,
        "function_names": " ".join(FUNCTIONS),
        "fixed_texts": "\n\n".join(starmap(_fixed_text, fixed_texts.items())),
        "error_cases": indent("\n".join(starmap(_error_case, ERROR_NUMBERS.items())), " " * 8),
        "wrappers": "\n\n".join(map(_wrapper, FUNCTIONS.values())),
        "descriptions": indent("\n".join(map(_description, FUNCTIONS.values())), " " * 4),
    }
    templates = sorted((files(__package__) / "vba").iterdir(), key=lambda each: each.name)
    return {
        PureWindowsPath(template.name).stem: (
            template.read_text("ascii").format(**fields).replace("\n", "\r\n")
        )
        for template in templates
    }


def ribbon_xml() -> str:
    groups = "".join(
        f'<group id="kappa-{group}" label="{group}">{"".join(map(_button, each, each.values()))}'
        "</group>"
        for group, each in action_groups().items()
    )
    return (
        '<customUI xmlns="http://schemas.microsoft.com/office/2006/01/customui"><ribbon><tabs>'
        f'<tab id="kappa" label="Kappa">{groups}</tab></tabs></ribbon></customUI>'
    )


def _button(key: str, action: Action) -> str:
    callback = "KappaOnReport" if action.make_from else "KappaOnClick"
    return (
        f'<button id="kappa-action-{key}" tag="{key}" label={quoteattr(action.label)} size="large" '
        f'supertip={quoteattr(action.help)} imageMso="{_ICONS.get(key, "FileNew")}" '
        f'onAction="KappaRibbon.{callback}"/>'
    )


def _wrapper(function: WorksheetFunction) -> str:
    name = function.name
    parameters = ", ".join(
        f"{'Optional ' if argument.optional else ''}{vba_name(argument.name)} As Variant"
        for argument in function.arguments
    )
    arguments = ", ".join(vba_name(argument.name) for argument in function.arguments)
    return (
        f"Public Function {name}({parameters}) As Variant\n"
        f"Attribute {name}.VB_Description = {_help(function.help)}\n"
        f'    {name} = KappaEvaluate("{name}", Array({arguments}))\n'
        "End Function"
    )


def _description(function: WorksheetFunction) -> str:
    argument_help = ", _\n    ".join(_help(argument.help) for argument in function.arguments)
    return f'Describe "{function.name}", {_help(function.help)}, Array( _\n    {argument_help})'


def _error_case(number: int, text: str) -> str:
    # By number, because older versions of Excel have no constants for the newer errors.
    return f"Case {_literal(text)}\n    ErrorOrSame = CVErr({number})"


def _fixed_text(name: str, text: str) -> str:
    """A function that returns the text. VBA source has a code page, so only ASCII goes in it."""
    lines = [f"Private Function {name}() As String", "    Dim built As String"]
    for plain, other in re.findall(r"([ -~]+)|(.)", text, re.DOTALL):
        if plain:
            lines.append(f"    built = built & {_literal(plain)}")
        else:
            encoded = other.encode("utf-16-be").hex(" ", 2)
            lines += [f"    built = built & ChrW({int(unit, 16)})" for unit in encoded.split()]
    return "\n".join([*lines, f"    {name} = built", "End Function"])


def _help(text: str) -> str:
    return _literal(text[:_LONGEST_HELP])


def _literal(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
