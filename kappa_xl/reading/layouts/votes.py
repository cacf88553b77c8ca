"""A row for each item and a column for each category, which counts the raters who chose it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from kappa_xl.core.errors import InputError, OutOfRangeError, Question, Reading
from kappa_xl.core.options import listed
from kappa_xl.core.ratings import Ratings, paired_ratings
from kappa_xl.core.table import Codes, is_plain_count
from kappa_xl.reading.coding import Codebook
from kappa_xl.reading.columns import Column
from kappa_xl.reading.evidence import words
from kappa_xl.reading.evidence.ids import FEWEST_IDS
from kappa_xl.reading.evidence.totals import holds_sums
from kappa_xl.reading.labels import label_key, scale_of
from kappa_xl.reading.layouts.table import count_in

MAX_RATINGS = 20_000_000


def doubts(columns: Sequence[Column]) -> Iterator[Question]:
    """Raters rise and fall together, but one category's votes come out of the others'."""
    if len(columns) < 2 or not all(column.is_whole for column in columns):
        return
    votes = np.nan_to_num([column.numbers for column in columns])
    votes = votes[:-1] if len(votes) > 2 and holds_sums(votes) else votes
    sums, spread = votes.sum(axis=0), votes.var(axis=1).sum()
    allowed = 0.4 if len(sums) >= 20 else 0.1 if len(sums) >= 8 else 0
    if (
        len(sums) >= 5
        and sums.var() <= allowed * spread
        and votes.min() >= 0
        and len(np.unique(votes)) > 2
        and not words.name_raters([column.heading for column in columns])
    ):
        yield Question(
            f"{'Every row adds' if sums.var() == 0 else 'The rows add'} up to "
            f"{'about ' * bool(sums.var())}{np.median(sums):g}, so the columns look like counts of "
            "raters by category.",
            'If they are, use KAPPA_FLEISS or KAPPA_RATERS with the layout "counts".',
            Reading("If they are", ("--layout", "counts")),
        )


def strays(columns: Sequence[Column]) -> list[Column]:
    """Those that count no category: totals, and others without which the rows add up alike."""
    if len(columns) < 3 or len(columns[0]) < FEWEST_IDS:
        return []
    votes = np.nan_to_num([column.numbers for column in columns])
    sums = votes.sum(axis=0)
    for at, (column, own) in enumerate(zip(columns, votes, strict=True)):
        rest = sums - own
        is_id = words.names_items(column.heading) or (np.diff(own) > 0).all()
        is_apart = not np.ptp(rest) and (column.distinct > 2 or own.min() > 0)
        if (is_id and rest.var() < sums.var()) or is_apart or holds_sums(votes, at):
            return [column, *strays([other for other in columns if other is not column])]
    return []


def counts_in(column: Column) -> Codes:
    counts = np.zeros(len(column.values), dtype=np.int64)
    for at in np.flatnonzero(column.uses).tolist():
        cell = column.values[at]
        counts[at] = cell if is_plain_count(cell) else count_in(cell, column.place_of(at))
    if (total := counts.astype(np.float64) @ column.uses) > MAX_RATINGS:
        raise OutOfRangeError(
            f"{column.name} adds up to {total:,.0f}; the limit is {MAX_RATINGS:,}."
        )
    return np.asarray(counts[column.index])


def read(columns: Sequence[Column], book: Codebook) -> Ratings:
    """The categories are in the order of the columns, unless they are declared."""
    votes = np.array([counts_in(column) for column in columns]).T
    names: list[object] = [column.heading for column in columns]
    if not any(names) and len(columns) > 2 and (np.diff(votes[0]) == 1).all():
        if votes[0].sum() in votes[1:].sum(axis=1) and not book.declared:
            raise InputError("The first row could be headings or an item; declare the categories.")
        if votes[0].sum() not in votes[1:].sum(axis=1):
            names, votes = votes[0].tolist(), np.vstack([0 * votes[:1], votes[1:]])
    if len(columns) > 2 and holds_sums(votes.T):
        names, votes = names[:-1], votes[:, :-1]
    if not book.declared and (others := strays(columns[: len(names)])):
        raise InputError(
            f"{others[0].name} looks like ids or totals, not a category; leave it out."
        )
    if len(votes) > 3 and holds_sums(votes):
        raise InputError("The last row holds the sums of the others; leave it out.")
    if len(names) < 2 or votes.sum() > MAX_RATINGS:
        raise InputError(
            f"Counts need two or more categories, and at most {MAX_RATINGS:,} ratings."
        )
    if "" in names:
        names = list(book.declared.values() or range(1, len(names) + 1))
    keys, order = list(map(label_key, names)), list(book.declared) or None
    if len(set(keys)) != votes.shape[1] or not set(keys) <= set(order or keys):
        raise InputError(f"The columns of counts need one category each, not {listed(names)}.")
    codes = np.array([(order or keys).index(key) for key in keys])
    per_item = votes.sum(axis=1)
    item = np.repeat(np.arange(len(votes)), per_item)
    code = np.repeat(np.tile(codes, len(votes)), votes.ravel())
    rater = np.arange(len(item)) - (np.cumsum(per_item) - per_item)[item]
    raters = tuple(f"rating {number + 1}" for number in range(max(per_item.max(), 2)))
    scale = scale_of(book.declared.values() or names, declared=True)
    return replace(paired_ratings(item, rater, code, len(votes), raters, scale), knows_raters=False)
