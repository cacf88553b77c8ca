"""What ranges hold. A column is read once, however many formulas ask about it."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

from kappa_xl.recompute.cell_map import CellMap
from kappa_xl.recompute.evaluation.traits import Entry, Trait, as_entry, match_key, traits_of
from kappa_xl.recompute.formulas.functions import TALL
from kappa_xl.xlsx.cells import Address, Area, Value
from kappa_xl.xlsx.workbook import Workbook

Row: TypeAlias = tuple[Entry, ...]

_MOST_TALLIES = 500


class Tally:
    """The distinct rows of some columns, and where each stands. It can grow downwards.

    Offsets count from 0 at the top.
    """

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.first_offsets: dict[Row, int] = {}
        self.is_complete = False  # all the rows below are empty, as the last one is
        self._counts: Counter[Row] = Counter()
        self._first_with_traits: dict[Trait, int] = {}  # in the first column
        # These two are filled only when they are asked for.
        self._offsets: defaultdict[Row, list[int]] = defaultdict(list)
        self._by_key: defaultdict[tuple[int, Entry], list[Row]] = defaultdict(list)
        self._rows_with_offset = 0
        self._without_key: list[Row] = []

    def extend(self, columns: Sequence[Sequence[Value]]) -> None:
        offset = len(self.rows)
        added = list(zip(*map(_entries, columns), strict=True))
        self.rows += added
        self._counts.update(added)
        for row in dict.fromkeys(added):
            if row not in self.first_offsets:
                offset = self.first_offsets[row] = self.rows.index(row, offset)
                self._first_with_traits.setdefault(traits_of(row[0]), offset)
                self._without_key.append(row)

    def count(self, row: Row, height: int) -> int:
        """Return how often a row stands among the first `height` rows."""
        if height >= len(self.rows):
            empty_below = height - len(self.rows) if row == self.rows[-1] else 0
            return self._counts[row] + empty_below
        for offset in range(self._rows_with_offset, height):
            self._offsets[self.rows[offset]].append(offset)
        self._rows_with_offset = max(self._rows_with_offset, height)
        return bisect_left(self._offsets[row], height)

    def traits(self, height: int) -> Trait:
        """Return the traits of the first `height` values in the first column."""
        found = Trait.NONE
        for traits, offset in self._first_with_traits.items():
            if offset < height:
                found |= traits
        return found

    def rows_like(self, column: int, wanted: Entry) -> list[Row]:
        """Return the rows whose value in one column may be taken for the wanted one."""
        for row in self._without_key:
            for at, entry in enumerate(row):
                self._by_key[at, match_key(entry)].append(row)
        self._without_key.clear()
        return self._by_key.get((column, match_key(wanted)), [])


def _entries(values: Sequence[Value]) -> Sequence[Entry]:
    return list(map(as_entry, values)) if bool in set(map(type, values)) else values


class Contents:
    """The values of some ranges or arrays, in no order. Each part is the top of a tally."""

    def __init__(self, parts: Iterable[tuple[Tally, int]]) -> None:
        self.parts = list(parts)

    @classmethod
    def of_values(cls, values: Sequence[Value]) -> "Contents":
        tally = Tally()
        tally.extend([values])
        return cls([(tally, len(values))])

    @classmethod
    def joined(cls, many: Iterable["Contents"]) -> "Contents":
        return cls(part for each in many for part in each.parts)

    @property
    def traits(self) -> Trait:
        found = Trait.NONE
        for tally, height in self.parts:
            found |= tally.traits(height)
        return found

    def distinct(self) -> Iterator[Entry]:
        for tally, height in self.parts:
            yield from (row[0] for row, offset in tally.first_offsets.items() if offset < height)

    def texts(self) -> Iterator[str]:
        return (entry for entry in self.distinct() if isinstance(entry, str))

    def numbers(self) -> Iterator[float]:
        return (entry for entry in self.distinct() if isinstance(entry, float))

    def like(self, wanted: Entry) -> Iterator[Entry]:
        """Yield the values that some spreadsheet may take for the wanted one."""
        for tally, height in self.parts:
            rows = tally.rows_like(0, wanted)
            yield from (row[0] for row in rows if tally.first_offsets[row] < height)


class RangeReader:
    """Reads ranges whose formulas have all been calculated, so that they change no more.

    `value_of` gives a cell's present value, and `waiting` has the cells still to be calculated.
    """

    def __init__(
        self, book: Workbook, value_of: Callable[[Address], Value], waiting: CellMap
    ) -> None:
        self._book, self.value_of, self._waiting = book, value_of, waiting
        self._traits: dict[Area, Trait] = {}
        self._tallies: defaultdict[tuple[Address, ...], Tally] = defaultdict(Tally)

    def traits(self, area: Area) -> Trait:
        if area.is_cell:
            return traits_of(self.value_of(area.corner))
        if area.height < TALL:
            return self.contents(area).traits
        if area.width == 1:
            return self.tally([area]).traits(area.height)
        if area not in self._traits:
            self._traits[area] = self.contents(area).traits
        return self._traits[area]

    def contents(self, area: Area) -> Contents:
        if area.width > TALL:
            # One empty column stands for all those to the right of the last filled one.
            last_column = self._book.sheets[area.sheet].cells.last_column + 1
            area = area._replace(right=max(min(area.right, last_column), area.left))
        if area.height < TALL:
            return Contents.of_values(list(map(self.value_of, area.cells())))
        sheet, top, left, bottom, right = area
        columns = [Area(sheet, top, at, bottom, at) for at in range(left, right + 1)]
        return Contents([(self.tally([column]), area.height) for column in columns])

    def tally(self, columns: Sequence[Area]) -> Tally:
        """Return the tally of columns of one height, down to the first row after the filled."""
        tally = self._tallies[tuple([column.corner for column in columns])]
        done, height = len(tally.rows), columns[0].height
        if done >= height or tally.is_complete:
            return tally
        # A running range asks for one more row each time, and it is quicker to read ahead.
        if done and not any(self._waiting.any_in(c.resized(2 * height, 1)) for c in columns):
            height *= 2
        filled = max(map(self.filled_height, columns))
        if filled < height:
            height, tally.is_complete = filled + 1, True
        rows = [range(column.top + done, column.top + height) for column in columns]
        tally.extend(list(map(self._values, columns, rows)))
        self._forget_old_tallies()
        return tally

    def in_order(self, area: Area) -> list[Value]:
        """Return the values of one column or row, without the empty rows below the filled."""
        if area.width > 1:
            return list(map(self.value_of, area.cells()))
        height = min(area.height, self.filled_height(area))
        return self._values(area, range(area.top, area.top + height))

    def _forget_old_tallies(self) -> None:
        # A range that slides down the sheet has another top in each row.
        while len(self._tallies) > _MOST_TALLIES:
            del self._tallies[next(iter(self._tallies))]

    def filled_height(self, column: Area) -> int:
        sheet = self._book.sheets[column.sheet]
        constants = sheet.constants_in(column.left)
        last_row = sheet.cells.last_row if constants is None else len(constants)
        return max(last_row - column.top + 1, 0)

    def _values(self, column: Area, rows: range) -> list[Value]:
        constants = self._book.sheets[column.sheet].constants_in(column.left)
        if constants is not None:
            filled = constants[rows.start - 1 : rows.stop - 1]
            return filled + [None] * (len(rows) - len(filled))
        return [self.value_of(Address(column.sheet, row, column.left)) for row in rows]
