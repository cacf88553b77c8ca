"""Among counts of raters by category, the rows and columns that count none."""

from collections.abc import Sequence

import numpy as np

from kappa_xl.core.table import Floats
from kappa_xl.reading.checks.arithmetic import FEWEST_ROWS, holds_ids
from kappa_xl.reading.checks.headings import Verdict
from kappa_xl.reading.columns import Column


def _counts(columns: Sequence[Column]) -> Floats:
    return np.nan_to_num([column.all_numbers() for column in columns])


def judge_numbered_categories(columns: Sequence[Column]) -> Verdict:
    """Return what a first row of numbers is. As headings they run 1, 2, 3, with another sum."""
    counts = _counts(columns)
    if len(columns) < 3 or not (np.diff(counts[:, 0]) == 1).all():
        return Verdict.ITEM
    first_sum, *other_sums = counts.sum(axis=0).tolist()
    return Verdict.PERHAPS_HEADINGS if first_sum in other_sums else Verdict.HEADINGS


def total_of_a_run(columns: Sequence[Column]) -> tuple[Column, list[Column]] | None:
    """Return a column that holds the sums of adjacent others, with those."""
    counts = _counts(columns)
    running = np.vstack([0 * counts[:1], counts.cumsum(axis=0)])
    for at, total in enumerate(counts):
        runs = [(start, at) for start in range(at - 1)]
        runs += [(at + 1, stop) for stop in range(len(columns), at + 2, -1)]
        for start, stop in runs:
            is_split = np.count_nonzero(counts[start:stop].any(axis=1)) > 1
            if is_split and np.array_equal(running[stop] - running[start], total):
                return columns[at], list(columns[start:stop])
    return None


def strays(columns: Sequence[Column]) -> list[Column]:
    """Return the ids, and any column without which the rows add up alike."""
    ids = [column for column in columns if holds_ids(column, columns)]
    rest = [column for column in columns if column not in ids]
    if len(rest) < 3 or len(rest[0]) < FEWEST_ROWS:
        return ids
    counts = _counts(rest)
    sums = counts.sum(axis=0)
    for column, own in zip(rest, counts, strict=True):
        # A rare category may hold the only votes beyond the usual number.
        if not np.ptp(sums - own) and (column.distinct > 2 or own.min() > 0):
            return [*ids, column]
    return ids
