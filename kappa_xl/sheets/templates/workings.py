"""The Workings sheet: each step of the calculation in a labelled cell, most of them named."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from openpyxl import Workbook

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Content, Page, area, define_name

_STEP = replace(look.BODY, colour=look.GREY)


class Workings:
    def __init__(self, workbook: Workbook) -> None:
        self.page = Page(workbook, "Workings", [60, *[12] * 22], landscape=True)
        self.page.title("Workings", "Each step of the calculation. There is nothing to fill in.")
        self.next_row = 3

    def take_rows(self, count: int, label: str | None = None) -> int:
        """Reserve rows, and give the first."""
        self.page.write(area(self.next_row, 1), label, _STEP)
        self.next_row += count
        return self.next_row - count

    def section(self, heading: str) -> None:
        self.page.section(self.take_rows(1), heading, area(self.next_row - 1, 1))

    def define(self, name: str, label: str, formula: str) -> str:
        """Add a named cell, and give its name."""
        cell = area(self.take_rows(1, f"{label} ({name})"), 2)
        self.page.formula(cell, f"={formula}")
        self.page.name(name, cell)
        return name

    def array(self, name: str, label: str, formula: str, rows: int = 1, columns: int = 1) -> str:
        """The same for an array formula, which may fill a block."""
        top = self.take_rows(rows, f"{label} ({name})")
        cells = area(top, 2, top + rows - 1, 1 + columns)
        self.page.array(cells, f"={formula}")
        self.page.name(name, cells)
        return name

    def stack(self, name: str, label: str, parts: Sequence[tuple[int, str]]) -> None:
        """Add one named column of several array formulas, each with its number of rows."""
        top = row = self.take_rows(sum(rows for rows, _ in parts), f"{label} ({name})")
        for rows, formula in parts:
            self.page.array(area(row, 2, row + rows - 1, 2), f"={formula}")
            row += rows
        self.page.name(name, area(top, 2, row - 1, 2))

    def tally(self, name: str, label: str, numbers: str, size: int) -> None:
        """Count how often each of 1 to `size` is in an array, beside those numbers in NAME_bins."""
        top = self.take_rows(size, f"{label} ({name})")
        for at in range(size):
            self.page.write(area(top + at, 2), at + 1)
        self.page.name(f"{name}_bins", area(top, 2, top + size - 1, 2))
        self.page.array(area(top, 3, top + size - 1, 3), f"=FREQUENCY({numbers},{name}_bins)")
        self.page.name(name, area(top, 3, top + size - 1, 3))

    def alias(self, name: str, label: str, formula: str) -> None:
        """A name for a range or an array that is as long as the data, and so has no cells."""
        self.page.write(area(self.take_rows(1, f"{label} ({name})"), 2), formula, _STEP)
        define_name(self.page.workbook, name, formula)

    def block(
        self, name: str, label: str, rows: int, columns: int, content: Callable[[int, int], Content]
    ) -> None:
        """Cells with content(row, column), counted from 1."""
        top = self.take_rows(rows, f"{label} ({name})")
        for row in range(rows):
            for column in range(columns):
                self.page.write(area(top + row, 2 + column), content(row + 1, column + 1))
        self.page.name(name, area(top, 2, top + rows - 1, 1 + columns))

    def ask_add_in(self, name: str, label: str, call: str, when: str = "can_compute") -> None:
        """A result of the add-in, or empty text. One left over from other data is never used."""
        # In Calc, a function that it does not know spoils its whole cell, IFERROR and all.
        self.array(f"{name}_answer", f"{label}: as it came", f'IF({when},IFERROR({call},""),"")')
        self.define(name, label, f'IF(AND({when},add_in_answers),IFERROR({name}_answer,""),"")')

    def watch_add_in(self, *inputs: str) -> None:
        """Define `add_in_answers`: it has calculated since these numbers last changed."""
        parts = ("can_compute", "N(confidence_level)", *inputs)
        stamp = "+".join(f"({part})*SIN({place})" for place, part in enumerate(parts, 1))
        self.define("data_stamp", "Stamp of the table and settings", stamp)
        echo = 'IF(ISTEXT(KAPPA_BAND(1)),data_stamp,"")'
        # An array like the answers, since Calc calculates those again on opening.
        self.array("stamp_answered", "The stamp, when the add-in last answered", echo)
        self.define(
            "add_in_answers", "The add-in answers", "IFERROR(stamp_answered=data_stamp,FALSE)"
        )
