"""Columns whose cells count items or raters."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kappa_xl.core.errors import InputError, OutOfRangeError
from kappa_xl.core.options import listed
from kappa_xl.core.ratings import Ratings, paired_ratings
from kappa_xl.core.table import Codes, is_plain_count
from kappa_xl.reading.coding import Codebook
from kappa_xl.reading.columns import Column
from kappa_xl.reading.count_tables.table import count_in
from kappa_xl.reading.labels import label_key, scale_of

MAX_RATINGS = 20_000_000


def counts_in(column: Column) -> Codes:
    """Return the count in each row. A blank is 0."""
    counts = np.zeros(len(column.values), dtype=np.int64)
    for at in np.flatnonzero(column.uses).tolist():
        cell = column.values[at]
        counts[at] = cell if is_plain_count(cell) else count_in(cell, column.place_of(at))
    if (total := counts.astype(np.float64) @ column.uses) > MAX_RATINGS:
        raise OutOfRangeError(
            f"{column.name} adds up to {total:,.0f}; the limit is {MAX_RATINGS:,}."
        )
    return np.asarray(counts[column.index])


def ratings_from_counts(columns: Sequence[Column], book: Codebook) -> Ratings:
    """Return the ratings. The categories are in the columns' order, unless they are declared."""
    counts = np.array([counts_in(column) for column in columns]).T
    if len(columns) < 2 or counts.sum() > MAX_RATINGS:
        raise InputError(
            f"Counts need two or more categories, and at most {MAX_RATINGS:,} ratings."
        )
    names: list[object] = [column.heading for column in columns]
    if "" in names:
        names = list(book.declared.values() or range(1, len(names) + 1))
    keys = list(map(label_key, names))
    order = list(book.declared) or keys
    if len(set(keys)) != len(columns) or not set(keys) <= set(order):
        raise InputError(f"The columns of counts need one category each, not {listed(names)}.")
    per_item = counts.sum(axis=1)
    item = np.repeat(np.arange(len(counts)), per_item)
    code = np.repeat(np.tile(list(map(order.index, keys)), len(counts)), counts.ravel())
    rater = np.arange(len(item)) - (np.cumsum(per_item) - per_item)[item]
    raters = tuple(f"rating {number + 1}" for number in range(max(per_item.max(), 2)))
    scale = scale_of(book.declared.values() or names, declared=True)
    ratings = paired_ratings(item, rater, code, len(counts), raters, scale)
    return replace(ratings, knows_raters=False)
