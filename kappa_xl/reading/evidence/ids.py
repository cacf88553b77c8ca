"""Columns that name the items. As a rater, one would give a plausible wrong coefficient."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from kappa_xl.core.errors import Question
from kappa_xl.core.options import quoted
from kappa_xl.reading.columns import Column, repeating
from kappa_xl.reading.evidence import words
from kappa_xl.reading.evidence.likeness import share_labels
from kappa_xl.reading.labels import NOT_RATED

FEWEST_IDS = 5
_MOST_SEARCHED = 50_000
_DIGITS = re.compile(r"\d+")


def holds_ids(column: Column, columns: Sequence[Column]) -> bool:
    """Its values all differ, and not as one rater's measurements do."""
    if not column.is_unique or column.distinct < 3 or words.rater_named(column.heading):
        return False
    if words.names_items(column.heading):
        return True
    others = [other for other in columns if other is not column]
    peers = [other for other in others if 2 * other.distinct >= column.distinct]
    stem = words.stem(column.heading)
    if column.distinct < FEWEST_IDS or any(words.stem(c.heading) == stem != () for c in peers):
        return False
    if not column.is_numeric:
        return not any(share_labels(column, peer) for peer in peers)
    peers = [peer for peer in peers if peer.is_numeric]
    if not column.is_whole or any(peer.tally == column.tally for peer in peers):  # as in rankings
        return False
    if not peers:
        return True
    nearest = min(_distance(column, peer) for peer in peers)
    if not 2 * nearest > np.nanstd(peers[0].numbers):
        return False
    is_apart = len(peers) > 1 and nearest > 3 * _distance(peers[0], peers[1])
    return is_run(column) or (is_apart and column is columns[0])


def is_run(column: Column) -> bool:
    """Its numbers count the rows."""
    return column.is_whole and bool(np.ptp(column.numbers - column.sampled_rows) == 0)


def doubts(raters: Sequence[Column]) -> Iterator[Question]:
    for column in raters:
        if holds_ids(column, raters):
            yield Question(
                f"All {column.distinct:,} values of {column.name} differ, so they look like item "
                "ids.",
                "Leave that column out.",
            )


def words_among(others: Sequence[Column]) -> Iterator[Question]:
    """Among numbered items, a row that starts with a word may be a subtotal or an example."""
    for column in others[:1]:
        if len(column) > _MOST_SEARCHED or 2 * column.distinct <= len(column):
            return
        [(shape, times)] = Counter(_DIGITS.sub("0", key) for key in column.labels).most_common(1)
        if "0" not in shape or 5 * times < 4 * len(column.labels):
            return
        keys = column.keys.items()
        if texts := [at for at, key in keys if key not in NOT_RATED and not _DIGITS.search(key)]:
            yield Question(
                f"{quoted(column.values[texts[0]])} in {column.place_of(texts[0])} stands among "
                "numbered items, so its row may be no item.",
                "If it is none, delete that row.",
                is_clear=False,
            )


def repeats(others: Sequence[Column], by: Column | None) -> Iterator[Question]:
    """Rows that were pasted twice would pass for more items."""
    for column in others:
        is_first = column is others[0] and 2 * column.distinct >= len(column) >= 2 * FEWEST_IDS
        is_labelled = words.names_items(column.heading) and column.distinct >= FEWEST_IDS
        if not (is_labelled or (is_first and not column.is_measured)):
            continue
        if column.is_unique:
            return
        rows = np.flatnonzero(column.filled)
        keys = column.index[rows] + (by.index[rows] * np.int64(len(column.values)) if by else 0)
        first, second = (rows[each] for each in repeating(keys))
        are_copies = all((c.index[first] == c.index[second]).all() for c in others)
        if first.size and (is_labelled or are_copies):
            yield Question(
                f"The id {quoted(column[first[0]])} is in {column.place(first[0])} and again in "
                f"{column.place(second[0])}. Rows that repeat an id: {first.size:,}.",
                "Give each item one row.",
                is_clear=False,
            )
        return


def _distance(first: Column, second: Column) -> float:
    apart = np.abs(first.numbers - second.numbers)
    return float(np.nansum(apart) / max(np.count_nonzero(apart >= 0), 1))
