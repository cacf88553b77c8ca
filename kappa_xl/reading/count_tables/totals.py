"""A table's totals, which would pass for a category. They are known by their arithmetic."""

import re
from collections.abc import Sequence

import numpy as np

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import quoted
from kappa_xl.core.table import Floats, Integers
from kappa_xl.reading.labels import label_key

_JUST_TOTAL = re.compile(r"(grand\s+)?(total|sum)s?\s*(:|n|\(n\))?")
# With fewer items, real counts may add up by chance.
_FEWEST_COUNTED = 10
Headings = Sequence[object] | None


def without_totals(counts: Integers, down: Headings, across: Headings) -> Integers:
    """Drop a table's last row and last column where they hold its totals."""
    row = _last_is_total(counts, down, across, "row")
    column = _last_is_total(counts.T, across, down, "column")
    rows, columns = counts.shape
    if rows == columns and row != column:
        # The heading on one side speaks for the side that has no headings.
        row = row or (down is None and holds_sums(counts))
        column = column or (across is None and holds_sums(counts.T))
    if not row and not column and min(rows, columns) > 2:
        if down and across and counts[-1, -1] >= _FEWEST_COUNTED and _misses(counts) == 0:
            return counts[:-1, :-1]
        _refuse_sums(counts)
    return counts[: rows - row, : columns - column]


def holds_sums(lines: Integers | Floats, at: int = -1) -> bool:
    """Whether one row sums the others. A grand total may be left blank."""
    sums = lines.sum(axis=0) - lines[at]
    no_grand_total = lines[at, -1] == 0 and sums[-1] == sums[:-1].sum()
    return bool((sums == lines[at])[: -1 if no_grand_total else None].all())


def _last_is_total(counts: Integers, headings: Headings, other_side: Headings, line: str) -> bool:
    if not headings:
        return False
    key = label_key(headings[-1])
    if not _JUST_TOTAL.fullmatch(key):
        # Beside one other, a category equals "the sums" too easily.
        is_extra = len(counts) > counts.shape[1] or "total" in key
        is_extra = key not in map(label_key, other_side) if other_side else is_extra
        return is_extra and len(counts) > 2 and holds_sums(counts)
    if not holds_sums(counts):
        raise InputError(
            f"The {line} headed {quoted(headings[-1])} does not hold the sums of the other "
            f"{line}s; correct the counts or the totals, or rename it if it is a category."
        )
    return True


def _refuse_sums(counts: Integers) -> None:
    """They may be last, or where the counts are largest, or stand before percentages."""
    rows, columns = counts.shape
    top, left = counts.sum(axis=1).argmax(), counts.sum(axis=0).argmax()
    arrangements = [(rows, columns, counts)]
    if (top + 1, left + 1) != counts.shape:
        arrangements += [(top + 1, left + 1, np.roll(counts, (-1 - top, -1 - left), axis=(0, 1)))]
    if min(rows, columns) > 3:
        arrangements += [(rows - 1, columns - 1, counts[:-1, :-1])]
    for row, column, arranged in arrangements:
        if (misses := _misses(arranged)) is not None:
            raise InputError(
                f"Row {row} and column {column} of the counts {'nearly ' * bool(misses)}hold the "
                "sums of the others; if they are totals, check the counts and leave them out, or "
                f"else add headings with {quoted('kappa table:')} in the corner."
            )


def _misses(counts: Integers) -> int | None:
    """How many of the last row's and column's sums are wrong, or None if they are no sums.

    One mistyped count spoils two of them. An item in the wrong cell spoils four, but not by much.
    """
    width = counts.shape[1]
    sums = np.concatenate([counts[:-1].sum(axis=0), counts[:, :-1].sum(axis=1)])
    stated = np.concatenate([counts[-1], counts[:, -1]])
    if counts[-1, -1] == 0:  # no grand total, but the margins must still agree
        stated[[width - 1, -1]] = sums[[-1, width - 1]]
    holds, total = sums == stated, max(stated[-1], sums[-1])
    misses, is_large = int(np.count_nonzero(~holds)), total >= _FEWEST_COUNTED
    hits, misfit = np.count_nonzero(holds & (sums > 0)), abs(sums - stated).sum()
    is_exact_enough = hits > 3 and misses <= 2 * is_large
    is_near = is_large and misfit <= total * (0.6 if hits > 1 else 0.2)
    sure = (holds & (sums >= _FEWEST_COUNTED)).tolist()
    is_one_side = min(sure[:width].count(False), sure[width:].count(False)) <= 1
    return misses if is_exact_enough or is_near or is_one_side else None
