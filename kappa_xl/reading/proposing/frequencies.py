"""A row for each combination of ratings, with a column that says how many items had it."""

from collections.abc import Sequence

import numpy as np

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import quoted
from kappa_xl.reading import words
from kappa_xl.reading.checks.arithmetic import holds_frequencies
from kappa_xl.reading.columns import Column, rows_differ
from kappa_xl.reading.counted import counts_in
from kappa_xl.reading.doubts import Topic
from kappa_xl.reading.proposing.draft import Draft, Roles
from kappa_xl.reading.setup import Role

_MOST_TRIED = 30


def propose_frequencies(roles: Roles, draft: Draft) -> None:
    """Give the role to a column of counts beside rows that all differ, as real items do not."""
    columns = roles.frame.columns
    if len(columns) > _MOST_TRIED or draft.setup.is_confirmed:
        return
    by_heading = sorted(roles.free(), key=lambda c: words.is_just(c.heading, words.COUNT))
    for column in reversed(by_heading):
        if holds_frequencies(column, [other for other in columns if other is not column]):
            roles.give(Role.FREQUENCY, [column])
            cause = (
                f"No two rows have the same ratings, so {quoted(column.name)} may say how many "
                "items each row stands for."
            )
            draft.doubt(Topic.COLUMNS, cause, [column])
            return


def check_frequencies(roles: Roles) -> None:
    """A pivot table writes a label only once for its block, and adds rows of sums."""
    [frequencies] = roles.having(Role.FREQUENCY)
    columns = [column for column in roles.frame.columns if column is not frequencies]
    for column in columns[:-1]:
        if column.filled[0] and not (column.filled.all() or rows_differ(columns)):
            raise InputError(
                f"{quoted(column.name)} is blank in {column.place(int(np.argmin(column.filled)))}; "
                "repeat the label above it there, or type NA if it is not rated."
            )
    for column, other in zip(columns, (*columns[1:], columns[0]), strict=True):
        _check_no_margin(column, other, counts_in(frequencies).tolist())


def _check_no_margin(column: Column, other: Column, counts: Sequence[int]) -> None:
    sums = np.bincount(column.index, counts)
    if np.count_nonzero(sums) <= 2 or other.distinct < 2:
        return
    for at in np.flatnonzero(2 * sums == sum(counts)).tolist():
        signed = np.where(column.index == at, counts, np.negative(counts))
        if not np.bincount(other.index, signed).any():
            raise InputError(
                f"The rows of {quoted(column.values[at])}, from {column.place_of(at)}, hold "
                "the sums of the others; leave them out."
            )
