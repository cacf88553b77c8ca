"""The Kappa menu. Each action makes a workbook, which the host opens as a new, unsaved one."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from kappa_xl.catalogue.report import report
from kappa_xl.core.errors import InputError
from kappa_xl.reading.proposing import propose
from kappa_xl.reading.setup import Setup
from kappa_xl.reading.sources.selection import SelectedCells, Selection
from kappa_xl.render.workbook import as_workbook
from kappa_xl.sheets.help import help_workbook
from kappa_xl.sheets.self_check import self_check_workbook
from kappa_xl.sheets.workbooks import TEMPLATES, blank_template

_WHAT_TO_SELECT = (
    "Correct those cells, or select only the raters' columns of one code, with their headings; "
    "hold Ctrl to pick columns that lie apart. A table of counts needs the same headings down as "
    "across."
)


@dataclass(frozen=True)
class Action:
    label: str
    help: str
    group: str
    make: Callable[..., bytes]
    takes_selection: bool = False


def _report(selection: Selection) -> bytes:
    cells = SelectedCells(selection)
    proposal = propose(Setup(sources=(cells.source,)), cells)
    if proposal.study is None:
        causes = [*(doubt.cause for doubt in proposal.doubts), proposal.obstacle, _WHAT_TO_SELECT]
        raise InputError(" ".join(filter(None, causes)))
    document = report(proposal.study, proposal.setup.analysis)
    if (main := document.sections[0].main).estimate is None:
        raise InputError(main.reason)
    return as_workbook(document)


def _help() -> bytes:
    return help_workbook({action.label: action.help for action in ACTIONS.values()})


ACTIONS = {
    "report": Action(
        "Report on the selection",
        "Select a table of counts, or the raters' columns with their headings. Hold Ctrl to pick "
        "columns that lie apart. With one cell selected, the whole sheet is read. For weighted "
        "kappa, use the ordinal grading template or KAPPA_WEIGHTED.",
        "Analyse",
        _report,
        takes_selection=True,
    ),
    **{
        name: Action(
            f"New {template.title}",
            f"A blank template: {template.purpose}.",
            "Templates",
            partial(blank_template, name),
        )
        for name, template in TEMPLATES.items()
    },
    "self-check": Action(
        "Self-check",
        "Calculates every function on this computer and compares it with a known value.",
        "Support",
        self_check_workbook,
    ),
    "help": Action("Help", "Describes this menu and every function.", "Support", _help),
}


def action_groups() -> dict[str, dict[str, Action]]:
    groups: dict[str, dict[str, Action]] = {}
    for key, action in ACTIONS.items():
        groups.setdefault(action.group, {})[key] = action
    return groups


def carry_out(key: str, selection: Selection | None = None) -> Path:
    """Write the action's workbook, alone in a private folder. The host deletes both."""
    action = ACTIONS[key]
    content = action.make(selection) if action.takes_selection else action.make()
    path = Path(tempfile.mkdtemp(prefix="kappa_xl-"), f"{key}.xlsx")
    path.write_bytes(content)
    return path
