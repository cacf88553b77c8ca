"""What a Setup sheet remembers of the cells that it leaves out, to notice when they have moved."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from openpyxl.utils import range_boundaries

from kappa_xl.reading.doubts import fingerprint
from kappa_xl.reading.row_lists import runs_of
from kappa_xl.reading.setup import Role, Source
from kappa_xl.reading.sheet import Sheet, column_letter

EMPTY = fingerprint("")
# With no id, an item is known only by its ratings and those of so many rows on either side.
_NEIGHBOURS = 10


class Memory(NamedTuple):
    """Fingerprints of the cells around a source's range, and of its rows left out."""

    # All the cells above and to the left, which tell if the range has been pushed along.
    before: str = EMPTY
    # The next row, and for a count table the next column too.
    after: str = EMPTY
    # A count table's own cells.
    table: str = EMPTY
    # One for each run of rows.
    skipped: tuple[str, ...] = ()

    @classmethod
    def read(cls, memo: str) -> Self:
        parts = memo.split()
        return cls(parts[0], parts[1], parts[2], tuple(parts[3:])) if parts[2:] else cls()

    @property
    def memo(self) -> str:
        return " ".join([self.before, self.after, self.table, *self.skipped])


def in_sheet_order(letters: Iterable[str]) -> list[str]:
    return sorted(set(letters), key=lambda letter: (len(letter), letter))


def memory_of(source: Source, sheet: Sheet, letters: Sequence[str] | None) -> Memory:
    """Return the fingerprints in a whole sheet. A list gives the `letters` of its columns."""
    if not source.cells:
        letters = letters or [column.letter for column in sheet.columns]
        return Memory(skipped=_of_skipped_rows(source, sheet, letters))
    left, top, right, bottom = range_boundaries(source.cells.strip().upper())
    left, top = left or 1, top or 1
    right, bottom = right or len(sheet.columns), bottom or len(sheet.rows)
    within = letters or [column_letter(at) for at in range(left - 1, right)]
    before, after = _keys(sheet, range(1, top), within), _keys(sheet, [bottom + 1], within)
    table = ""
    if not letters:
        rows = range(top, min(bottom, len(sheet.rows)) + 1)
        before += _keys(sheet, rows, list(map(column_letter, range(left - 1))))
        after += _keys(sheet, rows, [column_letter(right)])
        table = _keys(sheet, rows, within)
    skipped = _of_skipped_rows(source, sheet, within)
    return Memory(fingerprint(before), fingerprint(after), fingerprint(table), skipped)


def _of_skipped_rows(source: Source, sheet: Sheet, letters: Sequence[str]) -> tuple[str, ...]:
    reach = 0 if source.having(Role.ITEM) else _NEIGHBOURS
    runs = (
        range(run[0] - reach, run[-1] + reach + 1) for run in runs_of(source.skipped_rows or ())
    )
    return tuple(fingerprint(_keys(sheet, run, letters)) for run in runs)


def _keys(sheet: Sheet, rows: Iterable[int], letters: Sequence[str]) -> str:
    """Return the labels in these cells as one text, which is empty if they all are."""
    positions = [row - 1 for row in rows if 0 < row <= len(sheet.rows)]
    by_letter = {column.letter: column for column in sheet.columns}
    columns = [by_letter[letter] for letter in letters if letter in by_letter]
    return "\0".join(column.key(at) for at in positions for column in columns).strip("\0")
