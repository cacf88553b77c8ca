"""Making kappa_xl.oxt from the declarations. It needs no LibreOffice."""

import json
import sys
import zipfile
import zlib
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from xml.sax.saxutils import escape

from kappa_xl.catalogue import FUNCTIONS
from kappa_xl.catalogue.declaration import WorksheetFunction
from kappa_xl.hosts.menu import ACTIONS, action_groups
from kappa_xl.reading.cells import ERROR_VALUES
from kappa_xl.render.sheet.saving import packed
from kappa_xl.version import __version__

IDENTIFIER = "org.kappaxl"
# Saved workbooks hold this name, so it can never change.
ADD_IN = "org.kappaxl.AddIn"
# How long a cell may wait for its result.
SECONDS = 60

_PACKAGE = "pythonpath/kappa_xl_in_calc"
_ERROR_NUMBERS = {
    "#VALUE!": 519,
    "#NULL!": 521,
    "#DIV/0!": 532,
    "#REF!": 524,
    "#NAME?": 525,
    "#NUM!": 503,
    "#N/A": 32767,
}
_BLOCK = "sequence< sequence< any > >"
_PARTS = ("XKappa.idl", "services.xml", "Addons.xcu", "Jobs.xcu", "META-INF/manifest.xml")


def server_command(python: str = sys.executable) -> list[str]:
    """-I keeps other people's modules off the path."""
    return [python, "-I", "-m", "kappa_xl.hosts.calc.server", __version__]


def build_extension(python: str = sys.executable, seconds: float = SECONDS) -> tuple[bytes, str]:
    """An extension that calculates with this Python, and a version that changes with any part."""
    fields = {"methods": "\n".join(map(_method, FUNCTIONS.values())), "menu_entries": _menu()}
    parts = {name: _part(name, **fields) for name in _PARTS} | _modules(_settings(python, seconds))
    version = f"{__version__}.{zlib.crc32(b''.join(parts.values()))}"
    parts["description.xml"] = _part("description.xml", version=version)
    return packed(parts), version


def is_our_extension(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, "XKappa.idl").exists()


def _settings(python: str, seconds: float) -> dict[str, object]:
    return {
        "command": server_command(python),
        "add_in": ADD_IN,
        "seconds": seconds,
        "errors": _ERROR_NUMBERS
        | dict.fromkeys(sorted(ERROR_VALUES - _ERROR_NUMBERS.keys()), _ERROR_NUMBERS["#VALUE!"]),
        "functions": {
            name: {
                "help": function.help,
                "explains": function.explains,
                "is_array": function.is_array,
                "arguments": list(map(asdict, function.arguments)),
            }
            for name, function in FUNCTIONS.items()
        },
        "actions": {
            key: {"label": action.label, "reads_workbooks": bool(action.make_from)}
            for key, action in ACTIONS.items()
        },
    }


def _modules(settings: dict[str, object]) -> dict[str, bytes]:
    hosts, inside = files("kappa_xl.hosts"), f"{_PACKAGE}/calc/extension"
    sources = sorted((hosts / "calc" / "extension").iterdir(), key=lambda each: each.name)
    module = inside.removeprefix("pythonpath/").replace("/", ".")
    return {
        "component.py": f"from {module}.services import g_ImplementationHelper\n".encode(),
        f"{_PACKAGE}/__init__.py": b"",
        f"{_PACKAGE}/cells.py": (hosts / "cells.py").read_bytes(),
        f"{_PACKAGE}/calc/__init__.py": b"",
        **{f"{inside}/{each.name}": each.read_bytes() for each in sources if each.is_file()},
        f"{inside}/settings.json": json.dumps(settings, indent=1).encode(),
    }


def _part(name: str, **fields: str) -> bytes:
    return (files(__package__) / "parts" / name).read_text("utf-8").format(**fields).encode()


def _method(function: WorksheetFunction) -> str:
    # Calc compares the text in an extension's array wrongly: to it, "Fair" there is not "Fair".
    # So KAPPA_BAND, which mostly gives one word, is no array here and refuses a list of kappas.
    result = _BLOCK if function.is_array else "any"
    # To Calc, any other type than "any" makes an argument required.
    kinds = ("any" if argument.optional else _BLOCK for argument in function.arguments)
    arguments = "".join(f", [in] {kind} a{at}" for at, kind in enumerate(kinds))
    return f"{result} {function.name}([in] com::sun::star::beans::XPropertySet book{arguments});"


def _menu() -> str:
    entries = []
    for actions in action_groups().values():
        entries.append(("private:separator", ""))
        entries += [(f"service:org.kappaxl.Menu?{key}", actions[key].label) for key in actions]
    # Calc sorts the entries by their names.
    return "\n".join(
        f'<node oor:name="m{at:02}" oor:op="replace">'
        f'<prop oor:name="URL"><value>{url}</value></prop>'
        f'<prop oor:name="Title"><value xml:lang="en-US">{escape(title)}</value></prop></node>'
        for at, (url, title) in enumerate(entries[1:])
    )
