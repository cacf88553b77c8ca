"""Rows and columns that exact arithmetic shows to be no ratings: ids, totals, means and counts."""

import re
from collections.abc import Sequence

import numpy as np

from kappa_xl.core.table import Floats
from kappa_xl.reading import words
from kappa_xl.reading.columns import MOST_GRADES, Column, rows_differ
from kappa_xl.reading.labels import label_value

# With fewer rows, real ratings show any pattern by chance.
FEWEST_ROWS = 5
_FEWEST_SUMMED = 3
_EXACT = 1e-9
# Nearly all ratings fail a test in these first rows, which spares reading the rest.
_FIRST_ROWS = 50
_NUMBERED = re.compile(r"(\D*)(\d{1,15})")


def counts_the_rows(column: Column) -> bool:
    """Whether its values run consecutively, as 7, 8, 9 or S07, S08, S09 do."""
    if len(column) < FEWEST_ROWS or not column.is_unique or not column.filled.all():
        return False
    rows = column.sampled_rows
    found = [_NUMBERED.fullmatch(label) for label in column.labels]
    if not all(found) or len({each[1] for each in found if each}) > 1:
        return False
    return bool(np.ptp(np.array([int(each[2]) for each in found if each]) - rows) == 0)


def holds_ids(column: Column, columns: Sequence[Column]) -> bool:
    """Whether its values all differ under a heading such as id, or run consecutively."""
    if not column.is_unique or words.rater_named(column.heading):
        return False
    if words.names_items(column.heading):
        return column.distinct >= _FEWEST_SUMMED
    # In rankings that are sorted by one rater, the others have the same numbers.
    is_ranking = any(other is not column and other.tally == column.tally for other in columns)
    if is_ranking or not counts_the_rows(column):
        return False
    # Two methods may measure a series of standards, one of them with a constant bias.
    return len(columns) != 2 or bool(np.ptp(columns[0].numbers - columns[1].numbers) != 0)


def summary_in(row: int, columns: Sequence[Column], end: int, *, has_caption: bool) -> str | None:
    """Return "sums" or "means" if each column has that of its rows before `end` in this row.

    A mean with a caption may be rounded, or a percentage.
    """
    if end < _FEWEST_SUMMED or not columns:
        return None
    kinds, is_telling = {"sums", "means"}, False
    for column in sorted(columns, key=lambda each: each.distinct):
        stated = label_value(column.key(row))
        numbers = column.all_numbers()[:end]
        count = np.count_nonzero(numbers == numbers)
        if stated != stated or count < _FEWEST_SUMMED:
            return None
        total = float(np.nansum(numbers))
        if abs(stated - total) > _EXACT * abs(total):
            kinds.discard("sums")
        if not _is_mean(column.key(row), total / count, has_caption):
            kinds.discard("means")
        if not kinds:
            return None
        # A row of ordinary labels may equal the means by chance.
        is_telling |= not (numbers == stated).any() and (
            "sums" in kinds or stated % 1 > 0 or has_caption
        )
    return max(kinds) if is_telling else None


def _is_mean(text: str, mean: float, has_caption: bool) -> bool:
    stated, decimals = label_value(text), len(text.partition(".")[2])
    margin = 0.5 * 10**-decimals if has_caption and decimals else _EXACT * abs(mean)
    is_percentage = has_caption and abs(stated - 100 * mean) <= max(margin, _EXACT * 100)
    return is_percentage or abs(stated - mean) <= margin


def summary_column(columns: Sequence[Column]) -> tuple[Column, str] | None:
    """Return a column that holds the sum or the mean of others, and which of the two it is."""
    if len(columns) < 3 or len(columns[0]) < FEWEST_ROWS:
        return None
    first = np.array([column.all_numbers(_FIRST_ROWS) for column in columns])
    if np.isnan(first).all(axis=1).any():
        return None
    to_the_left = np.cumsum(first, axis=0) - first
    beside = first.sum(axis=0) - first
    positions = np.arange(len(columns))
    for sums, counts in ((to_the_left, positions), (beside, np.full(len(columns), len(first) - 1))):
        for kind, made in (("sum", sums), ("mean", sums / np.maximum(counts, 1)[:, None])):
            differs = np.abs(first - made) > _EXACT * np.abs(made)
            for at in np.flatnonzero(~differs.any(axis=1) & (counts > 1)).tolist():
                others = (
                    columns[:at] if sums is to_the_left else [*columns[:at], *columns[at + 1 :]]
                )
                if _is_summary(columns[at], others, kind):
                    return columns[at], kind
    return None


def _is_summary(column: Column, others: Sequence[Column], kind: str) -> bool:
    own, parts = column.all_numbers(), np.array([other.all_numbers() for other in others])
    made = parts.sum(axis=0) if kind == "sum" else parts.mean(axis=0)
    is_known = ~np.isnan(own - made)
    own, parts, made = own[is_known], parts[:, is_known], made[is_known]
    # Where the raters agree, each is the mean of the others.
    is_no_copy = np.count_nonzero(parts != own, axis=1).min() >= FEWEST_ROWS
    has_new_values = len(own) >= FEWEST_ROWS and not np.isin(own, parts).all()
    return bool((is_no_copy or has_new_values) and np.allclose(own, made, rtol=_EXACT, atol=0))


def common_sum(columns: Sequence[Column]) -> float | None:
    """Return what every row adds up to, if they do so alike, as counts of raters by category do."""
    if len(columns) < 2 or len(columns[0]) < FEWEST_ROWS:
        return None
    for rows in (_FIRST_ROWS, None):
        counts = np.array([column.all_numbers(rows) for column in columns])
        sums = np.nansum(counts, axis=0)
        if sums[0] < 2 or (sums != sums[0]).any():
            return None
    is_whole = all(column.is_whole for column in columns) and np.nanmin(counts) >= 0
    # Two raters who never agree on two labels add up alike too.
    varies = len(np.unique(counts[counts == counts])) > 2
    return float(sums[0]) if is_whole and varies else None


def holds_frequencies(column: Column, labels: Sequence[Column]) -> bool:
    """Whether its numbers are off the labels' scale, and no two rows have the same labels."""
    if len(labels) < 2 or len(column) < _FEWEST_SUMMED or words.rater_named(column.heading):
        return False
    if not rows_differ(labels) or not column.is_whole or words.names_items(column.heading):
        return False
    counts: Floats = column.all_numbers()
    if any(each.distinct > MOST_GRADES or each.is_unique for each in labels):
        return False
    if np.nanmin(counts) < 0 or counts_the_rows(column):
        return False
    tops = [np.nanmax(each.numbers) for each in labels if each.is_numeric]
    is_off_the_scale = np.nanmax(counts) > 2 * max(tops, default=0.5)
    return bool(is_off_the_scale or words.is_just(column.heading, words.COUNT))


def has_more_columns_than_rows(columns: Sequence[Column], headings: Sequence[str]) -> bool:
    """Whether they are over twice as many, as where the raters lie in rows."""
    is_wide = len(columns) > 2 * len(columns[0]) and len(columns[0]) > 1
    return is_wide and not (headings and words.name_raters(headings))
