"""Ids that repeat: rows that were pasted twice, several items of one patient, or rounds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kappa_xl.core.options import quoted
from kappa_xl.core.table import Codes
from kappa_xl.reading import words
from kappa_xl.reading.checks.arithmetic import FEWEST_ROWS
from kappa_xl.reading.columns import Column, repeating
from kappa_xl.reading.doubts import Topic
from kappa_xl.reading.proposing.candidates import id_column
from kappa_xl.reading.proposing.draft import Draft, Roles
from kappa_xl.reading.setup import Repeats, Role


def propose_item_ids(roles: Roles) -> None:
    if not roles.having(Role.ITEM) and (ids := id_column(roles.free())):
        roles.give(Role.ITEM, [ids])


def propose_ids_and_clusters(roles: Roles, draft: Draft) -> None:
    """Give the items their ids, and doubt any that repeat: those rows are not independent items."""
    is_given = bool(roles.having(Role.ITEM))
    propose_item_ids(roles)
    ids = roles.having(Role.ITEM) or _headed_as_ids(roles)[:1]
    if roles.having(Role.TRIAL) and not roles.having(Role.ITEM):
        roles.give(Role.ITEM, ids)
    if ids and not draft.setup.repeats and not any(column.is_unique for column in ids):
        others = roles.having(Role.GROUP, Role.TRIAL, Role.CLUSTER)
        if (repeats := _repeats(ids, others))[0].size:
            _doubt_repeated_rows(ids, repeats, roles, draft)
        elif (
            not is_given and roles.having(Role.GROUP) and not roles.having(Role.TRIAL, Role.CLUSTER)
        ):
            _doubt_same_items(ids, roles, draft)
    propose_clusters(roles, draft, besides=ids)


def propose_clusters(roles: Roles, draft: Draft, besides: Sequence[Column] = ()) -> None:
    """Propose a further column of ids, such as the patient, of which each has several items."""
    items = roles.having(Role.ITEM)
    for column in _headed_as_ids(roles):
        has_fewer = items and column.distinct < max(each.distinct for each in items)
        if has_fewer and column not in besides and not roles.having(Role.CLUSTER):
            cause = f"{quoted(column.name)} has several items for some of its ids."
            _propose_cluster(column, cause, roles, draft)


def _headed_as_ids(roles: Roles) -> list[Column]:
    free = roles.free()
    return [c for c in free if words.names_items(c.heading) and c.distinct >= FEWEST_ROWS]


def _repeats(ids: Sequence[Column], others: Sequence[Column]) -> tuple[Codes, Codes]:
    """Return the rows whose id is there again with the same `others`, and where each is next."""
    rows = np.flatnonzero(ids[0].filled)
    keys = np.zeros(len(rows), dtype=np.int64)
    for column in (*others, *ids):
        keys = np.unique(keys * len(column.values) + column.index[rows], return_inverse=True)[1]
    first, second = repeating(keys)
    return rows[first], rows[second]


def _doubt_repeated_rows(
    ids: list[Column], repeats: tuple[Codes, Codes], roles: Roles, draft: Draft
) -> None:
    first, second = repeats
    if roles.having(Role.TRIAL) or ids == roles.having(Role.CLUSTER):
        return  # applying the trials will name the repeat, and a cluster may repeat
    cause = (
        f"The id {quoted(ids[0][first[0]])} is in {ids[0].place(first[0])} and again in "
        f"{ids[0].place(second[0])}. Rows that repeat an id: {first.size:,}."
    )
    are_copies = all((c.index[first] == c.index[second]).all() for c in roles.frame.columns)
    if are_copies and not draft.accepts(cause):
        roles.take_back(Role.ITEM)
        roles.give(Role.ITEM, ids)
        draft.setup = replace(draft.setup, repeats=Repeats.FIRST)
        draft.doubt(Topic.REPEATS, cause, ids)
    elif are_copies or len(ids) > 1 or roles.having(Role.CLUSTER):
        draft.doubt(Topic.CONFIRMATION, cause, ids)
    else:
        _propose_cluster(ids[0], cause, roles, draft)


def _propose_cluster(column: Column, cause: str, roles: Roles, draft: Draft) -> None:
    cause += " Such items are not independent, which a cluster allows for."
    if draft.accepts(cause) or not column.filled.all():
        draft.doubt(Topic.CONFIRMATION, cause, [column])
        return
    if roles.having(Role.ITEM) == [column]:
        roles.take_back(Role.ITEM)
    roles.give(Role.CLUSTER, [column])
    draft.doubt(Topic.COLUMNS, cause, [column])


def _doubt_same_items(ids: list[Column], roles: Roles, draft: Draft) -> None:
    cause = (
        f"The groups have the same ids in {quoted(ids[0].name)}. As the item id, that says that "
        "they hold the same items. If the ids only start again in each group, leave them unused."
    )
    roles.take_back(Role.ITEM)
    if not draft.setup.is_confirmed:
        roles.give(Role.ITEM, ids)
    draft.doubt(Topic.CONFIRMATION if draft.setup.is_confirmed else Topic.COLUMNS, cause, ids)
