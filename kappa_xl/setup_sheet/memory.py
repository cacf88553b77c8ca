"""What a Setup sheet remembers of the cells that it leaves out, to notice when they have moved."""

from collections.abc import Collection, Iterable
from typing import NamedTuple, Self

from openpyxl.utils import range_boundaries

from kappa_xl.reading.doubts import fingerprint
from kappa_xl.reading.row_lists import runs_of
from kappa_xl.reading.setup import Source
from kappa_xl.reading.sheet import Sheet, column_letter

EMPTY = fingerprint("")


class Memory(NamedTuple):
    """Fingerprints of the cells before and after a source's range, and of its rows left out."""

    before: str = EMPTY
    after: str = EMPTY
    # One for each run of rows.
    skipped: tuple[str, ...] = ()

    @classmethod
    def read(cls, memo: str) -> Self:
        parts = memo.split()
        return cls(parts[0], parts[1], tuple(parts[2:])) if len(parts) > 1 else cls()

    @property
    def memo(self) -> str:
        return " ".join([self.before, self.after, *self.skipped])


def memory_of(source: Source, sheet: Sheet, letters: Collection[str] | None) -> Memory:
    """Return the fingerprints in a whole sheet. A list gives the `letters` of its columns."""
    if not source.cells:
        letters = letters or [column.letter for column in sheet.columns]
        return Memory(skipped=_of_skipped_rows(source, sheet, letters))
    left, top, right, bottom = range_boundaries(source.cells.strip().upper())
    left, top = left or 1, top or 1
    right, bottom = right or len(sheet.columns), bottom or len(sheet.rows)
    within = letters or [column_letter(at) for at in range(left - 1, right)]
    before, after = _keys(sheet, [top - 1], within), _keys(sheet, [bottom + 1], within)
    if not letters:  # a count table grows sideways too
        rows = range(top, min(bottom, len(sheet.rows)) + 1)
        before += _keys(sheet, rows, [column_letter(left - 2)] if left > 1 else [])
        after += _keys(sheet, rows, [column_letter(right)])
    skipped = _of_skipped_rows(source, sheet, within)
    return Memory(fingerprint(before), fingerprint(after), skipped)


def _of_skipped_rows(source: Source, sheet: Sheet, letters: Collection[str]) -> tuple[str, ...]:
    runs = runs_of(source.skipped_rows or ())
    return tuple(fingerprint(_keys(sheet, run, letters)) for run in runs)


def _keys(sheet: Sheet, rows: Iterable[int], letters: Collection[str]) -> str:
    """Return the labels in these cells as one text, which is empty if they all are."""
    positions = [row - 1 for row in rows if 0 < row <= len(sheet.rows)]
    columns = [column for column in sheet.columns if column.letter in letters]
    keys = sorted(column.key(at) for at in positions for column in columns)
    return "\0".join(filter(None, keys))
