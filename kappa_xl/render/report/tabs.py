"""Starting a tab of a report: its name, and a title that says when the results are out of date."""

import re
from collections.abc import Sequence
from dataclasses import replace

from openpyxl import Workbook

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Formula, Page, quoted

OUT_OF_DATE = "OUT OF DATE: choose Kappa, Update report"
LINE = replace(look.PARAGRAPH, vertical="center")

# What Excel does not allow in a tab's name. It also keeps the name History for itself.
_FORBIDDEN = re.compile(r"[\[\]:*?/\\'\x00-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_LONGEST_NAME = 31
# In characters. A wider tab would print too small on an upright page.
_WIDEST_UPRIGHT = 120


class Tabs:
    """`is_out_of_date` is a formula's condition, and `stamp` says when the report was made."""

    def __init__(self, workbook: Workbook, is_out_of_date: str, stamp: str) -> None:
        self._workbook = workbook
        self._is_out_of_date = is_out_of_date
        self._stamp = stamp
        self._taken = {"history"}
        # What each title's formula gives now, to be stored for readers that do not calculate.
        self.titles: dict[str, str] = {}

    def reserve(self, *names: str) -> None:
        self._taken.update(name.casefold() for name in (*names, *self._workbook.sheetnames))

    def free_name(self, wanted: str) -> str:
        """Return the nearest name that is allowed and that no other tab has."""
        stem = " ".join(_FORBIDDEN.sub(" ", wanted).split()) or "Report"
        name, number = _shortened(stem, ""), 1
        while name.casefold() in self._taken:
            number += 1
            name = _shortened(stem, f" ({number})")
        self._taken.add(name.casefold())
        return name

    def add(self, name: str, widths: Sequence[float], title: str, note: str) -> Page:
        """Return a new tab whose first two rows are written."""
        page = Page(self._workbook, name, widths, landscape=sum(widths) > _WIDEST_UPRIGHT)
        page.title(self.title_formula(title), f"{note} {self._stamp}")
        page.highlight("A1", f"A1={quoted(OUT_OF_DATE)}", look.BAD)
        return page

    def title_formula(self, title: str) -> Formula:
        formula = Formula(f"=IF({self._is_out_of_date},{quoted(OUT_OF_DATE)},{quoted(title)})")
        self.titles[formula] = title
        return formula


def _shortened(stem: str, ending: str) -> str:
    """Excel counts a name's length in UTF-16."""
    room = 2 * (_LONGEST_NAME - len(ending))
    return stem.encode("utf-16-le")[:room].decode("utf-16-le", "ignore").rstrip() + ending
