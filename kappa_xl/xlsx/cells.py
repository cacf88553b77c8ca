"""Cell values and places. Sheets count from 0; rows and columns from 1, as in Excel."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from openpyxl.utils.cell import get_column_letter, range_boundaries

LAST_ROW = 1_048_576
LAST_COLUMN = 16_384
# A file holds any other error as #VALUE! plus rich data in parts that we do not write.
CLASSIC_ERRORS = ("#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A")
# Makes a named tuple in half the time of its own constructor, which a recompute would notice.
_new = tuple.__new__


@dataclass(frozen=True)
class ErrorValue:
    code: str


Value: TypeAlias = float | bool | str | ErrorValue | None
Grid: TypeAlias = list[list[Value]]


class Address(NamedTuple):
    sheet: int
    row: int
    column: int

    @property
    def a1(self) -> str:
        return f"{get_column_letter(self.column)}{self.row}"

    @property
    def area(self) -> "Area":
        return _new(Area, self + self[1:])


class Area(NamedTuple):
    sheet: int
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, sheet: int, a1: str) -> "Area":
        left, top, right, bottom = range_boundaries(a1)
        return cls(sheet, top or 1, left or 1, bottom or LAST_ROW, right or LAST_COLUMN)

    @property
    def height(self) -> int:
        return self.bottom - self.top + 1

    @property
    def width(self) -> int:
        return self.right - self.left + 1

    @property
    def size(self) -> int:
        return self.height * self.width

    @property
    def is_cell(self) -> bool:
        return self.top == self.bottom and self.left == self.right

    @property
    def corner(self) -> Address:
        return _new(Address, self[:3])

    @property
    def a1(self) -> str:
        if self.is_cell:
            return self.corner.a1
        left, right = get_column_letter(self.left), get_column_letter(self.right)
        if self.top == 1 and self.bottom == LAST_ROW:
            return f"{left}:{right}"
        return f"{left}{self.top}:{right}{self.bottom}"

    @property
    def is_on_sheet(self) -> bool:
        return (
            1 <= self.top <= self.bottom <= LAST_ROW and 1 <= self.left <= self.right <= LAST_COLUMN
        )

    def cells(self) -> Iterable[Address]:
        sheet, top, left, bottom, right = self
        if top == bottom and left == right:
            return (_new(Address, self[:3]),)
        columns = range(left, right + 1)
        return (Address(sheet, row, at) for row in range(top, bottom + 1) for at in columns)

    def resized(self, height: int, width: int) -> "Area":
        return Area(self.sheet, self.top, self.left, self.top + height - 1, self.left + width - 1)

    def overlaps(self, other: "Area") -> bool:
        return (
            self.sheet == other.sheet
            and self.top <= other.bottom
            and other.top <= self.bottom
            and self.left <= other.right
            and other.left <= self.right
        )

    def joined(self, other: "Area") -> "Area":
        """The smallest area that holds both."""
        top, left = min(self.top, other.top), min(self.left, other.left)
        return Area(
            self.sheet, top, left, max(self.bottom, other.bottom), max(self.right, other.right)
        )
