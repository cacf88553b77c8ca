"""A column of cells, held as its distinct values and an index into them for each row.

Rules about labels then run once for each distinct value, however many rows there are.
"""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kappa_xl.core.errors import InputError
from kappa_xl.core.table import MAX_CATEGORIES, Codes, Floats
from kappa_xl.reading.cells import number_in, trimmed, which_filled
from kappa_xl.reading.labels import NOT_RATED, is_text, label_key, label_value, spelling

# A proposal goes by so many rows of a column.
SAMPLE_ROWS = 500
# A scale of 0 to 10 is still grades.
MOST_GRADES = 11
_LABELS_SHOWN, _WIDEST_SHOWN = 4, 30
# A titre such as 1:40 is no time.
_DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d|(?!1:\d+$)\d\d?([-/]\d\d?[-/]\d\d|\.\d\d?\.\d{4}|:\d\d)"
)


@dataclass(frozen=True, eq=False)
class Column:
    """`values` may hold entries that no row uses. `place` names a row for a message."""

    # What it is called without a heading.
    title: str
    values: Sequence[object]
    is_filled: NDArray[np.bool_]  # for each value
    index: Codes
    place: Callable[[int], str]
    heading: str = ""
    letter: str = ""

    @classmethod
    def of(
        cls, title: str, values: Sequence[object], index: Codes, place: Callable[[int], str]
    ) -> "Column":
        return cls(title, values, which_filled(values), index, place)

    @property
    def name(self) -> str:
        return self.heading or self.title

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, row: int) -> object:
        return self.values[self.index[row]]

    @cached_property
    def uses(self) -> Codes:
        """How many rows hold each value."""
        return np.bincount(self.index, minlength=len(self.values))

    @cached_property
    def keys(self) -> dict[int, str]:
        """The label of each value that is in use, by the value's position."""
        return {at: label_key(self.values[at]) for at in self.uses.nonzero()[0].tolist()}

    def key(self, row: int) -> str:
        return label_key(self[row])

    def times(self, key: str) -> int:
        """Return how many rows have this label."""
        return self._times[key]

    @cached_property
    def _times(self) -> Counter[str]:
        times: Counter[str] = Counter()
        uses = self.uses.tolist()
        for at, key in self.keys.items():
            times[key] += uses[at]
        return times

    def keys_by_row(self) -> list[str]:
        return [self.keys[at] for at in self.index.tolist()]

    @cached_property
    def distinct(self) -> int:
        """How many labels it has. Among very many values, each is taken for one."""
        if len(self.values) <= SAMPLE_ROWS:
            return len(self._times.keys() - {""})
        return int(np.count_nonzero(self.uses[self.is_filled]))

    @cached_property
    def is_unique(self) -> bool:
        filled = int(np.count_nonzero(self.filled))
        return filled <= len(self.values) and self.distinct == filled

    def is_alone(self, row: int) -> bool:
        return bool(self.uses[self.index[row]] == 1)

    @cached_property
    def sampled_rows(self) -> Codes:
        """A column is judged by these. They are spread by the golden ratio, to follow no period."""
        if len(self) <= SAMPLE_ROWS:
            return np.arange(len(self))
        return np.sort((np.arange(SAMPLE_ROWS) * 0.6180339887 % 1 * len(self)).astype(np.intp))

    @cached_property
    def _sample(self) -> tuple[list[str], Codes]:
        used, index = np.unique(self.index[self.sampled_rows], return_inverse=True)
        keys = (label_key(self.values[at]) for at in used.tolist())
        return ["" if key in NOT_RATED else key for key in keys], index

    @cached_property
    def labels(self) -> NDArray[Any]:
        """Each sampled row's label, which is empty if it is not rated."""
        keys, index = self._sample
        return np.array(keys, dtype=object)[index]

    @cached_property
    def numbers(self) -> Floats:
        """Each sampled row's number or NaN, clipped to ±1e70 so that their squares stay finite."""
        keys, index = self._sample
        return np.array(list(map(label_value, keys)), dtype=np.float64).clip(-1e70, 1e70)[index]

    @cached_property
    def tally(self) -> Counter[str]:
        """How often each rating occurs. Among very many, only the sampled rows count."""
        if len(self.values) > SAMPLE_ROWS:
            return Counter(filter(None, self.labels))
        return Counter({key: n for key, n in self._times.items() if key not in NOT_RATED})

    @cached_property
    def is_numeric(self) -> bool:
        return bool(self.tally) and not any(map(is_text, self.tally))

    @cached_property
    def is_whole(self) -> bool:
        return self.is_numeric and all(label_value(key).is_integer() for key in self.tally)

    @property
    def is_measured(self) -> bool:
        return self.is_numeric and not self.is_whole

    @property
    def holds_dates(self) -> bool:
        return 2 * sum(n for key, n in self.tally.items() if _DATE.match(key)) > self.tally.total()

    def all_numbers(self, rows: int | None = None) -> Floats:
        """Return the number in each row, or in each of the first rows, and NaN for the rest."""
        if rows is not None and len(self.values) > SAMPLE_ROWS:
            cells = (self.values[at] for at in self.index[:rows].tolist())
            return np.array(list(map(number_in, cells)), dtype=np.float64)
        return self._value_numbers.take(self.index[:rows])

    @cached_property
    def _value_numbers(self) -> Floats:
        return np.array(list(map(number_in, self.values)), dtype=np.float64)

    @property
    def first_labels(self) -> str:
        """The first few different labels, as one text for a user to know the column by."""
        first_rows = self.index[np.flatnonzero(self.filled)[:SAMPLE_ROWS]].tolist()
        positions = list(dict.fromkeys(first_rows))[:_LABELS_SHOWN]
        text = " ".join(", ".join(spelling(self.values[at]) for at in positions).split())
        return text if len(text) <= _WIDEST_SHOWN else text[: _WIDEST_SHOWN - 3] + "..."

    def text(self, row: int) -> str:
        return trimmed(spelling(self[row]))

    def numbered(self) -> tuple[Codes, Codes]:
        """Number the labels. Give each row's number, and each number's first row."""
        numbers = np.zeros(len(self.values), dtype=np.int32)
        numbers[list(self.keys)] = Encoder().index(list(self.keys.values()))
        by_row = numbers[self.index]
        first_rows = np.full(numbers.max(initial=-1) + 1, len(self))
        np.minimum.at(first_rows, by_row, np.arange(len(self)))
        return by_row, first_rows

    def mapped(self, change: Callable[[Any], object]) -> "Column":
        values = list(map(change, self.values))
        return replace(self, values=values, is_filled=which_filled(values))

    def holding(self, cells: Any) -> "Column":
        values, index = _distinct(cells)
        return replace(self, values=values, is_filled=which_filled(values), index=index)

    @cached_property
    def filled(self) -> NDArray[np.bool_]:
        """Which rows are not blank."""
        return self.is_filled.take(self.index)

    def place_of(self, position: int) -> str:
        """Where a value first occurs."""
        return self.place(int(np.argmax(self.index == position)))

    def take(self, rows: Codes) -> "Column":
        """These rows only, still named by their places in the whole column."""
        is_run = rows.size and (np.diff(rows) == 1).all()  # which needs no copy
        index = self.index[rows[0] : rows[-1] + 1] if is_run else self.index.take(rows)
        return replace(self, index=index, place=lambda row: self.place(int(rows[row])))

    def between(self, start: int, stop: int, heading: str = "") -> "Column":
        """Return the rows from one position up to another, under a heading."""
        index = self.index[start:stop]

        def place(row: int) -> str:
            return self.place(start + row)

        return Column(self.title, self.values, self.is_filled, index, place, heading, self.letter)


def rows_differ(columns: Sequence[Column]) -> bool:
    """Whether no two rows hold the same in all of these columns."""
    if math.prod(column.distinct + 1 for column in columns) < len(columns[0]):
        return False
    order = np.lexsort([column.index for column in columns])
    return bool(np.any([np.diff(column.index[order]) for column in columns], axis=0).all())


def repeating(keys: Codes) -> tuple[Codes, Codes]:
    """The positions of keys that occur again, and where each occurs next."""
    order = np.argsort(keys, kind="stable")
    again = np.flatnonzero(np.diff(keys[order]) == 0)
    return order[again], order[again + 1]


class Encoder:
    """Numbers values in the order of their first use, over any number of batches."""

    def __init__(self) -> None:
        self._positions: dict[object, int] = defaultdict(count().__next__)

    def __len__(self) -> int:
        return len(self._positions)

    @property
    def values(self) -> list[object]:
        return list(self._positions)

    def index(self, cells: Sequence[object]) -> Codes:
        if len(cells) < 2:  # for which itemgetter gives no tuple
            return np.array([self._positions[cell] for cell in cells], np.int32)
        return np.frombuffer(array("I", itemgetter(*cells)(self._positions)), np.int32)


def encode(cells: Any, name: str) -> Column:
    """Make a column from a list, a numpy array or a pandas series."""
    values, index = _distinct(cells)
    return Column.of(name, values, index, lambda row: f"row {row + 1} of {name}")


def _distinct(cells: Any) -> tuple[Sequence[object], Codes]:
    if isinstance(cells, str | Mapping | Set):
        raise InputError("Give a rater's ratings as a list or an array, in the order of the items.")
    if isinstance(cells, list | tuple) and cells and type(cells[0]) is int:
        # Far quicker than a dict, and unlike numpy it refuses all but whole numbers.
        with suppress(TypeError, OverflowError):
            try:
                cells = np.frombuffer(bytearray(cells), np.uint8)
            except ValueError:
                cells = np.asarray(array("q", cells))
    if hasattr(cells, "__array__"):
        cells = _as_array(cells)
        if cells.ndim != 1:
            raise InputError(f"One rater's ratings must be flat, not of the shape {cells.shape}.")
        if cells.dtype.kind in "iu" and cells.size:
            least, most = int(cells.min()), int(cells.max())
            # Small whole numbers are their own index.
            if most - least <= len(cells) and most < 2**63:
                return range(least, most + 1), cells.astype(np.intp, copy=False) - least
        if cells.dtype.kind in "iuf":
            # Among many values, sorting beats searching.
            if len(np.unique(cells[: 2 * MAX_CATEGORIES])) > MAX_CATEGORIES:
                values, index = np.unique(cells, return_inverse=True)
            else:
                values = np.unique(cells)
                index = np.searchsorted(values, cells)
            return values.tolist(), index
        cells = cells.tolist()
    encoder = Encoder()
    try:
        index = encoder.index(cells)
    except TypeError as error:
        raise InputError("Each rating must be one number or text, in a list or array.") from error
    return encoder.values, index


def _as_array(cells: Any) -> NDArray[Any]:
    """pandas and masked arrays mark gaps in their own ways, which must not become labels."""
    if isinstance(cells, np.ma.MaskedArray):
        return np.array(cells.tolist(), dtype=object)
    plain = np.asarray(cells)
    if plain.dtype == object and hasattr(cells, "isna"):
        return np.where(cells.isna(), np.array(None), plain)
    return plain
