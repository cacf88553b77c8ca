"""Rows at the top or the bottom of a list that are unlike its items."""

import re
from collections.abc import Iterator, Sequence

from kappa_xl.reading.checks.arithmetic import summary_in
from kappa_xl.reading.columns import Column
from kappa_xl.reading.labels import NOT_RATED, is_text

# Totals and remarks are looked for in so many rows.
LAST_ROWS = 6
_MOST_ROWS_OF_UNITS = 3
_IN_BRACKETS = re.compile(r"\(.*\)|\[.*\]|\{.*\}")


def rows_of_units(columns: Sequence[Column]) -> int:
    """Return how many first rows are text above columns of numbers, and so cannot be items."""
    if len(columns[0]) < 3 or not all(isinstance(c[0], str) or c[0] is None for c in columns):
        return 0
    if any(c.uses[c.index[0]] > _MOST_ROWS_OF_UNITS and c.key(0) for c in columns):
        return 0
    for count in range(min(_MOST_ROWS_OF_UNITS, len(columns[0]) - 2), 0, -1):
        filled = [c for c in columns if c.filled[:count].any()]
        cells = [(c, row) for c in filled for row in range(count) if c.filled[row]]
        if not all(is_text(c.key(row)) and c.key(row) not in NOT_RATED for c, row in cells):
            continue
        below = [column.between(count, len(column)) for column in filled]
        over_numbers = [column for column in below if column.is_numeric]
        # Any other column must hold ids or remarks, and no labels.
        if len(over_numbers) > 1 and all(c.is_numeric or c.is_unique for c in below):
            return count
    return 0


def odd_rows(columns: Sequence[Column]) -> Iterator[tuple[list[int], str]]:
    """Yield the positions of first or last rows that hold no ratings like the rest, and why."""
    first = [column for column in columns if column.filled[0]]
    if len(first) > 1 and all(c.is_alone(0) and _IN_BRACKETS.fullmatch(c.key(0)) for c in first):
        yield [0], "all its cells are in brackets, as units are"
    height = len(columns[0])
    start = height
    while start > max(height - LAST_ROWS, 2) and _is_all_new(columns, start - 1):
        start -= 1
    for row in range(start, height):
        above = (c.between(0, row) for c in columns if not is_text(c.key(row)))
        if any(column.tally and all(map(is_text, column.tally)) for column in above):
            yield list(range(row, height)), "it has a number under a column of words"
            return


def _is_all_new(columns: Sequence[Column], row: int) -> bool:
    filled = [column for column in columns if column.filled[row]]
    has_text = any(isinstance(column[row], str) and is_text(column.key(row)) for column in filled)
    return has_text and len(filled) > 1 and all(column.is_alone(row) for column in filled)


def uncaptioned_summary(columns: Sequence[Column]) -> tuple[list[int], str] | None:
    """Return the positions from a last row of exact sums or means downwards, and why."""
    height = len(columns[0])
    for row in range(height)[-LAST_ROWS:]:
        filled = [column for column in columns if column.filled[row]]
        # A sum or a mean that tells itself from the ratings occurs only once.
        is_new = len(filled) > 1 and any(column.is_alone(row) for column in filled)
        if is_new and (kind := summary_in(row, filled, row, has_caption=False)):
            return list(range(row, height)), f"it holds the {kind} of the rows above"
    return None
