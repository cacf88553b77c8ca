"""The Kappa menu. Each action makes a workbook, which the host opens as a new, unsaved one."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kappa_xl.hosts.reports import Desktop, Made, new_report, update_report
from kappa_xl.reading.sources.open_workbooks import CellsNeededError, Request
from kappa_xl.sheets.help import help_workbook
from kappa_xl.sheets.self_check import self_check_workbook
from kappa_xl.sheets.workbooks import TEMPLATES, blank_template


@dataclass(frozen=True)
class Action:
    """One that reads the open workbooks has `make_from`, and any other has `make`."""

    label: str
    help: str
    group: str
    make: Callable[[], bytes] = bytes
    make_from: Callable[[Desktop], Made] | None = None


class Answer(NamedTuple):
    """A workbook to open and one to close; or else the cells to send with the same action."""

    path: str = ""
    closes: int | None = None
    requests: Sequence[Request] = ()


def _help() -> bytes:
    return help_workbook({action.label: action.help for action in ACTIONS.values()})


ACTIONS = {
    "report": Action(
        "New report",
        "Analyses the ratings or counts on this sheet, or in the columns that you select. The "
        "report's first tab, Setup, shows how they were read, and has every setting.",
        "Analyse",
        make_from=new_report,
    ),
    "update": Action(
        "Update report",
        "Makes the report again, from its Setup tab as it stands and the data as they are now. "
        "The workbook with the data must be open.",
        "Analyse",
        make_from=update_report,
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


def carry_out(key: str, desktop: Desktop | None = None) -> Answer:
    """Write the action's workbook, alone in a private folder. The host deletes both."""
    action = ACTIONS[key]
    try:
        if action.make_from and desktop:
            made = action.make_from(desktop)
        else:
            made = Made(action.make(), key)
    except CellsNeededError as error:
        return Answer(requests=error.requests)
    path = Path(tempfile.mkdtemp(prefix="kappa_xl-"), f"{made.name}.xlsx")
    path.write_bytes(made.content)
    return Answer(str(path), made.replaces)
