"""Proposing the names and the items, where each row is a rater."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from kappa_xl.reading import words
from kappa_xl.reading.columns import Column
from kappa_xl.reading.doubts import Topic
from kappa_xl.reading.frame import names_of
from kappa_xl.reading.proposing.candidates import linked
from kappa_xl.reading.proposing.draft import Draft, Roles
from kappa_xl.reading.setup import Role


def propose_items_in_columns(roles: Roles, draft: Draft) -> None:
    columns = roles.free()
    unique = [column for column in columns if column.tally and column.is_unique]
    about_raters = [column for column in unique if not (column.is_numeric or column.holds_dates)]
    labels = linked([column for column in columns if not column.is_numeric])
    about_raters = [c for c in about_raters if not any(c in group for group in labels)]
    first = roles.frame.columns[0]
    says_rater = words.is_just(first.heading, words.RATER)
    if first in columns and (says_rater or (first.is_unique and _names_rows(first, columns))):
        about_raters = [first, *(column for column in about_raters if column is not first)]
    if not roles.having(Role.RATER):
        roles.give(Role.RATER, about_raters[:1])
    if roles.having(Role.RATINGS):
        return
    rest = [c for c in columns if c not in about_raters and c.tally and not c.holds_dates]
    numbers, texts = [c for c in rest if c.is_numeric], [c for c in rest if not c.is_numeric]
    items = max(numbers, texts, key=len)
    roles.give(Role.RATINGS, _headed_alike(items, roles.free(), draft))
    if numbers and texts:
        cause = "Some columns hold numbers and others words, so not all of them can be items."
        draft.doubt(Topic.COLUMNS, cause, rest)
    elif not about_raters and _runs_from_one(first):
        cause = "The first column runs 1, 2, 3, so it could be the raters or an item."
        draft.doubt(Topic.COLUMNS, cause, [first])


def _headed_alike(items: list[Column], columns: Sequence[Column], draft: Draft) -> list[Column]:
    """Where nearly all items are headed alike, return all the columns that are headed so."""
    starts = {column: words.stem(column.heading)[:2] for column in columns}
    for start, times in Counter(map(starts.get, items)).most_common(1):
        if start and 5 * times >= 4 * len(items):
            if strangers := [column for column in items if starts[column] != start]:
                cause = f"{names_of(strangers)} is headed unlike the items, and may be none."
                draft.doubt(Topic.COLUMNS, cause, strangers)
            stems = {words.stem(column.heading) for column in items if starts[column] == start}
            return [column for column in columns if words.stem(column.heading) in stems]
    return items


def _names_rows(first: Column, columns: Sequence[Column]) -> bool:
    if words.is_just(first.heading, words.RATER | words.ID) or words.names_items(first.heading):
        return True
    is_headed_apart = words.stem(first.heading) not in ((), words.stem(columns[-1].heading))
    return is_headed_apart and _runs_from_one(first)


def _runs_from_one(column: Column) -> bool:
    return len(column) > 2 and np.array_equal(column.numbers, np.arange(1, len(column) + 1))
