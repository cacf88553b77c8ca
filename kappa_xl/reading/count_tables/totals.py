"""A table's totals, which would pass for a category. They are known by their arithmetic."""

import re
from collections.abc import Sequence
from operator import sub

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
        if down and across and counts[-1, -1] >= _FEWEST_COUNTED and _last_misses(counts) == 0:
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
    down, across = counts.sum(axis=1), counts.sum(axis=0)
    places = dict.fromkeys([(rows - 1, columns - 1), (int(down.argmax()), int(across.argmax()))])
    found = [(place, _misses(counts, down, across, *place)) for place in places]
    if min(rows, columns) > 3:
        inner = counts[:-1, :-1], (down - counts[:, -1])[:-1], (across - counts[-1])[:-1]
        found.append(((rows - 2, columns - 2), _misses(*inner, rows - 2, columns - 2)))
    for (row, column), misses in found:
        if misses is not None:
            raise InputError(
                f"Row {row + 1} and column {column + 1} of the counts {'nearly ' * bool(misses)}"
                "hold the sums of the others; if they are totals, check the counts and leave them "
                f"out, or else add headings with {quoted('kappa table:')} in the corner."
            )


def _last_misses(counts: Integers) -> int | None:
    rows, columns = counts.shape
    return _misses(counts, counts.sum(axis=1), counts.sum(axis=0), rows - 1, columns - 1)


def _misses(
    counts: Integers, down: Integers, across: Integers, row: int, column: int
) -> int | None:
    """Return how many of a row's and a column's sums are wrong, or None if they are no sums.

    `down` and `across` are the totals of all rows and columns. One mistyped count spoils two sums.
    An item in the wrong cell spoils four, but not by much.
    """
    width = len(across)
    stated = counts[row].tolist() + counts[:, column].tolist()
    sums = list(map(sub, across.tolist() + down.tolist(), stated))
    if stated[column] == 0:  # no grand total, but the margins must still agree
        stated[column], stated[width + row] = sums[width + row], sums[column]
    held = [each if each == said else 0 for each, said in zip(sums, stated, strict=True)]
    misfits = list(map(abs, map(sub, sums, stated)))
    misses, hits = len(misfits) - misfits.count(0), len(held) - held.count(0)
    total = max(stated[width + row], sums[width + row])
    is_large = total >= _FEWEST_COUNTED
    is_exact_enough = hits > 3 and misses <= 2 * is_large
    is_near = is_large and sum(misfits) <= total * (0.6 if hits > 1 else 0.2)
    sure = [each >= _FEWEST_COUNTED for each in held]
    is_one_side = min(sure[:width].count(False), sure[width:].count(False)) <= 1
    return misses if is_exact_enough or is_near or is_one_side else None
