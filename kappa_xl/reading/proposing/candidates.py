"""Which columns could hold ratings or ids, and which go together."""

import math
import re
from collections.abc import Sequence

import numpy as np

from kappa_xl.core.cohen import cohen_kappa
from kappa_xl.reading import words
from kappa_xl.reading.checks.arithmetic import holds_ids
from kappa_xl.reading.columns import MOST_GRADES, Column
from kappa_xl.reading.sequences import cross_table

# In a small sample, this much passes for agreement although it is not significant.
_FAIR = 0.35
_MOST_COMPARED = 8
_FEWEST_COMPARED = 4
# The least share of a column's ratings whose labels the other must have too.
_SHARED = 0.2

# As in a name with a year of birth.
_TWO_WORDS = re.compile(r"[^\W\d],? [^\W\d]")


def could_hold_ratings(columns: Sequence[Column]) -> list[Column]:
    """Return those with numbers, or labels that repeat. Ids, dates and remarks have neither."""
    return [
        column
        for column in columns
        if column.tally
        and not (column.holds_dates or holds_ids(column, columns) or _is_remarks(column))
        and not (words.names_items(column.heading) and 2 * column.distinct >= len(column) > 4)
        and (column.is_numeric or not column.is_unique or words.rater_named(column.heading))
    ]


def _is_remarks(column: Column) -> bool:
    """Whether it is mostly blank, and its texts hardly repeat."""
    filled = int(np.count_nonzero(column.filled))
    return not column.is_numeric and 2 * filled < len(column) and 2 * column.distinct > filled


def id_column(columns: Sequence[Column]) -> Column | None:
    """Return the column that numbers the items, by its heading or by running consecutively.

    No other will do, since its values go into the report, and may be people's names.
    """
    found = [
        column
        for column in columns
        if (words.names_items(column.heading) or holds_ids(column, columns))
        and 2 * column.distinct >= len(column)
        and "name" not in words.tokens(column.heading)
        and all(any(map(str.isdigit, label)) for label in column.tally)
        and not any(map(_TWO_WORDS.search, column.tally))
        and not column.holds_dates
    ]
    # A specimen's id says less of a person than a patient's does.
    return min(
        found, key=lambda c: (not c.is_unique, "patient" in words.tokens(c.heading)), default=None
    )


def share_labels(first: Column, second: Column) -> bool:
    """Whether they have labels in common, or measurements that overlap."""
    pair = (first, second)
    if all(map(_is_measured, pair)):
        least, most = (
            max(np.nanmin(c.numbers) for c in pair),
            min(np.nanmax(c.numbers) for c in pair),
        )
        return bool(least <= most)
    common = first.tally.keys() & second.tally.keys()
    return all(sum(c.tally[key] for key in common) >= _SHARED * c.tally.total() > 0 for c in pair)


def _is_measured(column: Column) -> bool:
    has_many = column.distinct > min(MOST_GRADES, len(column) / 2)
    return column.is_measured or (column.is_whole and has_many)


def linked(columns: Sequence[Column]) -> list[list[Column]]:
    """Return the sets of two or more columns that share their labels."""
    groups: list[list[Column]] = []
    for column in columns:
        for group in groups:
            if any(share_labels(column, other) for other in group[:3]):
                group.append(column)
                break
        else:
            groups.append([column])
    return [group for group in groups if len(group) > 1]


def agree_by_chance_only(columns: Sequence[Column]) -> list[Column]:
    """Return the columns that agree with the others no better than chance would have it.

    This is the one judgement by statistics, and it only ever makes a doubt.
    """
    found = []
    for column in columns:
        others = [other for other in columns if other is not column][:_MOST_COMPARED]
        pairs = [pair for other in others if (pair := _agreement(column, other))]
        if pairs:
            agreement, items = np.mean(pairs, axis=0)
            if not _is_above_chance(agreement, items):
                found.append(column)
    return found


def _is_above_chance(agreement: float, items: float) -> bool:
    return bool(agreement >= min(_FAIR, 2 / math.sqrt(items)))


def _agreement(first: Column, second: Column) -> tuple[float, int] | None:
    """Return kappa, or the correlation of numbers, and how many items it rests on."""
    both = (first.labels != "") & (second.labels != "")
    if (items := int(both.sum())) < _FEWEST_COMPARED:
        return None
    one, other = first.labels[both], second.labels[both]
    varies = [len(set(labels)) > 1 for labels in (one, other)]
    if not all(varies):
        return (0.0, items) if any(varies) else None
    if first.is_numeric and second.is_numeric:
        correlation = float(np.corrcoef(first.numbers[both], second.numbers[both])[0, 1])
        if _is_measured(first) or _is_measured(second):
            return correlation, items
        return max(correlation, _kappa(one.tolist(), other.tolist())), items
    return _kappa(one.tolist(), other.tolist()), items


def _kappa(one: list[str], other: list[str]) -> float:
    return cohen_kappa(cross_table(one, other)).estimate
