"""The cells of one sheet or text file, by column."""

from array import array
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice, zip_longest
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kappa_xl.core.errors import InputError, OutOfRangeError
from kappa_xl.core.table import Codes
from kappa_xl.reading.cells import Grid, which_filled
from kappa_xl.reading.columns import Column, Encoder
from kappa_xl.reading.labels import label_key

MAX_CELLS = 50_000_000
MAX_COLUMNS = 16_384
HIDDEN_NOTE = "Some rows or columns are hidden or filtered out. They were read like the rest."
# Few enough that their cells stay in the processor's cache.
BATCH_ROWS = 500
# A column with more distinct texts than this, and hardly any twice, holds ids.
_FEWEST_PACKED = 2_000
# The cells of some rows, by column.
Batch: TypeAlias = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Sheet:
    """`rows` are the row numbers that the user sees."""

    name: str
    columns: Sequence[Column]
    rows: Codes
    # The separator of a text file, or None for a workbook.
    separator: str | None = None
    notes: Sequence[str] = ()
    encoding: str | None = None
    is_separator_sure: bool = True
    # Whether a value may hold a comma. That spares a search through a million ids.
    may_hold_commas: bool = True
    # The first and the last cell of each merged block, as row and column counted from 0.
    merged: Sequence[tuple[tuple[int, int], tuple[int, int]]] = ()

    def area(self, top: int, bottom: int) -> str:
        """Return the range of these rows, such as B3:F7."""
        left, right = self.columns[0].letter, self.columns[-1].letter
        return f"{left}{self.rows[top]}:{right}{self.rows[bottom]}"

    def filled_rows(self) -> Codes:
        is_filled = np.zeros(len(self.rows), dtype=bool)
        for column in self.columns:
            is_filled |= column.filled
        return np.arange(len(self.rows), dtype=np.int32)[is_filled]

    def grid(self) -> Grid:
        return [[column[row] for column in self.columns] for row in range(len(self.rows))]

    def place(self, row: int, column: int) -> str:
        return self.columns[column].place(row)

    def within(self, cells: str) -> "Sheet":
        """Return the part in a range such as B3:F7, or B:D."""
        from openpyxl.utils import range_boundaries  # slow to import

        try:
            left, top, right, bottom = range_boundaries(cells.strip().upper())
        except ValueError as error:
            raise InputError(f'"{cells}" is not a range; write it like B3:F7.') from error
        letters = {column_letter(at) for at in range((left or 1) - 1, right or MAX_COLUMNS)}
        part = replace(self, columns=[each for each in self.columns if each.letter in letters])
        is_within = (self.rows >= (top or 1)) & (self.rows <= (bottom or self.rows.max(initial=1)))
        return part.take(np.flatnonzero(is_within))

    def take(self, rows: Codes) -> "Sheet":
        columns = [column.take(rows) for column in self.columns]
        return replace(self, columns=columns, rows=self.rows[rows])

    def unmerged(self, below: int) -> "Sheet":
        """Under this row, a merged block has its value in every cell that it covers.

        A remark that runs across columns does not: it is a value that they do not have.
        """
        columns = {column.letter: column for column in self.columns}
        cells: dict[Column, NDArray[Any]] = {}
        for (top, left), (bottom, right) in self.merged:
            start, stop = self.rows.searchsorted([top + 1, bottom + 2])
            first, *others = (columns.get(column_letter(at)) for at in range(left, right + 1))
            if top < below or start == stop or not first:
                continue
            if all(other and label_key(first[start]) in other.tally for other in others):
                for column in filter(None, (first, *others)):
                    if column not in cells:
                        cells[column] = np.array(column.values, dtype=object)[column.index]
                    cells[column][start:stop] = first[start]
        return replace(
            self, columns=[c.holding(cells[c]) if c in cells else c for c in self.columns]
        )

    def placed(self, rows: Codes, columns: Sequence[int]) -> "Sheet":
        """The same cells, named as lying in these rows and columns, counted from 1."""
        moved = [
            _column(number - 1, rows, column.values, column.is_filled, column.index)
            for number, column in zip(columns, self.columns, strict=True)
        ]
        return replace(self, columns=moved, rows=rows)


def sheet_from_rows(name: str, rows: Iterable[Sequence[Any]]) -> Sheet:
    remaining = iter(rows)
    batches = iter(lambda: list(islice(remaining, BATCH_ROWS)), [])
    return sheet_from_batches(name, map(by_column, batches), None)


def by_column(rows: Sequence[Sequence[Any]]) -> Batch:
    """Rows may differ in length."""
    widths = set(map(len, rows))
    check_extent(len(rows), max(widths))
    if len(widths) == 1 and rows[0]:
        return list(zip(*rows, strict=False))
    return list(zip_longest(*rows, fillvalue="")) or [[""] * len(rows)]


def sheet_from_batches(name: str, batches: Iterable[Batch], separator: str | None) -> Sheet:
    collectors: list[_Collector] = []
    height = 0
    for batch in batches:
        check_extent(height + len(batch[0]), max(len(collectors), len(batch)))
        while len(collectors) < len(batch):
            collectors.append(_Collector(is_text=bool(separator)))
            collectors[-1].add([""] * height)
        for at, collector in enumerate(collectors):
            collector.add(batch[at] if at < len(batch) else [""] * len(batch[0]))
        height += len(batch[0])
    numbers = np.arange(1, height + 1, dtype=np.int32)
    columns = [_column(at, numbers, *collectors.pop(0).finish()) for at in range(len(collectors))]
    return Sheet(name, columns, numbers, separator)


class _Collector:
    """A dict of a million ids would take most of the time and memory, so such texts are packed."""

    def __init__(self, is_text: bool) -> None:
        self._encoder, self._is_text, self._packed = Encoder(), is_text, _PackedTexts()
        # Arrays that grow in one block, which goes back to the system when it is freed.
        self._index, self._hashes, self._is_filled = array("i"), array("q"), array("b")

    def add(self, cells: Sequence[Any]) -> None:
        if self._is_text and len(self._encoder) > max(0.99 * len(self._index), _FEWEST_PACKED):
            texts = cells if self._packed else [*self._encoder.values, *cells]
            self._packed.add(texts)
            self._hashes.frombytes(np.fromiter(map(hash, texts), np.int64, len(texts)).tobytes())
            self._is_filled.frombytes(which_filled(texts).tobytes())
        else:
            self._index.frombytes(self._encoder.index(cells).tobytes())

    def finish(self) -> tuple[Sequence[object], NDArray[np.bool_], Codes]:
        encoder, packed, index = self._encoder, self._packed, np.asarray(self._index)
        if packed:
            index = np.append(index, np.arange(len(encoder), len(packed), dtype=np.int32))
            hashes = np.asarray(self._hashes)
            hashes.sort()
            if (hashes[1:] != hashes[:-1]).all():
                return packed, np.frombuffer(self._is_filled, bool), index
            index = encoder.index(packed)[index]  # some repeat after all
        return encoder.values, which_filled(encoder.values), index


class _PackedTexts(Sequence[Any]):
    """Texts joined in batches, which take a tenth of the memory."""

    # No cell of a text file holds this. A batch is short, since reading one text unpacks it.
    _JOINT, _SIZE = "\0", 256

    def __init__(self) -> None:
        self._batches: list[str] = []
        self._starts = [0]
        self._unpacked = lru_cache(2)(lambda at: self._batches[at].split(self._JOINT))

    def add(self, texts: Sequence[Any]) -> None:
        for start in range(0, len(texts), self._SIZE):
            self._batches.append(self._JOINT.join(part := texts[start : start + self._SIZE]))
            self._starts.append(self._starts[-1] + len(part))

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, at: Any) -> Any:
        batch = bisect(self._starts, at) - 1
        return self._unpacked(batch)[at - self._starts[batch]]

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(map(self._unpacked, range(len(self._batches))))


def check_extent(height: int, width: int) -> None:
    if width > MAX_COLUMNS or height * width > MAX_CELLS:
        raise OutOfRangeError(
            f"The data span at least {height:,} rows and {width:,} columns, and the limit is "
            f"{MAX_CELLS:,} cells in {MAX_COLUMNS:,} columns; copy what you need to a new file."
        )


def column_letter(position: int) -> str:
    rest, last = divmod(position, 26)
    return (column_letter(rest - 1) if rest else "") + chr(ord("A") + last)


def _column(
    at: int, rows: Codes, values: Sequence[object], is_filled: NDArray[np.bool_], index: Codes
) -> Column:
    letter = column_letter(at)

    def place(row: int) -> str:
        return f"cell {letter}{rows[row]}"

    return Column(f"column {letter}", values, is_filled, index, place, letter=letter)
