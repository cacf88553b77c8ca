"""Numbered lists that a user fills in: of grades, codes, people, targets or levels."""

from collections.abc import Sequence
from dataclasses import replace

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Page, area
from kappa_xl.sheets.templates.phrases import between, tidied
from kappa_xl.sheets.templates.plan import TYPED
from kappa_xl.sheets.templates.workings import Workings

HEADING = replace(look.LEFT_HEADING, indent=1)


def add_numbered_list(page: Page, top: int, count: int, *columns: tuple[str, str]) -> None:
    """Write numbered rows under the heading row `top`. Each column has a name and a heading."""
    page.write(area(top, 1), None, HEADING)
    for number in range(1, count + 1):
        page.write(area(top + number, 1), number, replace(look.FIGURE, colour=look.GREY))
    for column, (name, heading) in enumerate(columns, 2):
        page.write(area(top, column), heading, HEADING)
        for number in range(1, count + 1):
            page.write(area(top + number, column), None, TYPED)
        # The range ends on locked cells, so moving names within it does not move the range.
        page.name(name, area(top, column, top + count + 1, column))


def texts_in(name: str, count: int) -> str:
    """Return an array of a list's entries."""
    return f'IFERROR({tidied(between(name, 2, count + 1))},"")'


def read_numbered_list(workings: Workings, key: str, count: int) -> None:
    """From KEY_list, define KEY_texts, and KEY_count up to the last one that is filled in."""
    workings.array(f"{key}_texts", "The list", texts_in(f"{key}_list", count), count)
    last = f'MAX(({key}_texts<>"")*(ROW({key}_texts)-MIN(ROW({key}_texts))+1))'
    workings.array(f"{key}_count", "Its length", last)


def numbered_list_faults(key: str, count: int, sheet: str) -> Sequence[tuple[str, str]]:
    place = f"A list on the {sheet} sheet"
    return [
        (f"ROWS({key}_list)<>{count + 2}", f"{place} has gained or lost rows. Undo that."),
        (f"SUMPRODUCT(--ISERROR({key}_list))>0", f"{place} holds an error value."),
        (f'SUMPRODUCT(--({key}_texts<>""))<{key}_count', f"{place} has a gap. Close it up."),
    ]
