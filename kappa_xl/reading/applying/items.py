"""Naming the items, and taking some of them: the complete ones, or those of each group."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from kappa_xl.core.errors import InputError, OutOfRangeError
from kappa_xl.core.options import quoted
from kappa_xl.core.ratings import Ratings, group_members, with_active_raters
from kappa_xl.core.table import Codes
from kappa_xl.reading.columns import Column
from kappa_xl.reading.datasets import Dataset
from kappa_xl.reading.frame import Frame
from kappa_xl.reading.labels import BLANK, label_key
from kappa_xl.reading.setup import Setup

MAX_GROUPS = 1_000


def id_in(row: int, ids: Sequence[Column]) -> str:
    return ", ".join(column.text(row) for column in ids)


def row_names(frame: Frame, ids: Sequence[Column]) -> Callable[[int], str]:
    """Return what names the item in a row: its id, if the Setup has one, and the row's number."""
    if ids:
        return lambda at: f"{id_in(at, ids)} (row {frame.rows[at]})"
    return lambda at: f"row {frame.rows[at]}"


def rater_order(keys: Sequence[str], setup: Setup) -> list[int]:
    """Return the positions of the raters' names, with the Setup's first rater at the front."""
    first = setup.first_rater and label_key(setup.first_rater)
    if first and first not in keys:
        raise InputError(f"The first rater is to be {quoted(setup.first_rater)}, who has no row.")
    return sorted(range(len(keys)), key=lambda at: keys[at] != first)


def check_filled(columns: Sequence[Column]) -> None:
    for column in columns:
        if not column.filled.all():
            place = column.place(int(np.argmin(column.filled)))
            raise InputError(f"{quoted(column.name)} is blank in {place}; fill it in on every row.")


def by_group(whole: Dataset, by: Column | None, *, only_complete: bool) -> Iterator[Dataset]:
    """Yield the dataset of each group. They keep the whole scale, so that weights mean the same.

    `by` has a row for each item.
    """
    ratings = whole.data
    assert isinstance(ratings, Ratings)
    count = len(ratings.raters)
    if by is None:
        yield _complete(whole, ratings, count) if only_complete else whole
        return
    if by.is_unique and by.filled[0] and 2 * by.distinct < len(by):
        raise InputError(f"{quoted(by.name)} names each group only once; fill it in on every row.")
    groups, first_rows = by.numbered()
    if len(first_rows) > MAX_GROUPS:
        raise OutOfRangeError(
            f"{quoted(by.name)} has {len(first_rows):,} different values and the limit is "
            f"{MAX_GROUPS:,} groups; take a column that sorts the items into a few."
        )
    members = group_members(groups, len(first_rows))
    entries = group_members(groups[ratings.item], len(first_rows))
    for items, own in zip(members, entries, strict=True):
        part = with_active_raters(_of_items(ratings, items, own))
        group = f"{by.name} = {by.text(items[0]) or BLANK}"
        name = f"{whole.name}, {group}"
        dataset = replace(
            whole, name=name, data=part, item_name=_renamed(whole, items), group=group
        )
        yield _complete(dataset, part, len(part.raters)) if only_complete else dataset


def _complete(dataset: Dataset, ratings: Ratings, raters: int) -> Dataset:
    is_complete = ratings.per_item == raters
    items = np.flatnonzero(is_complete)
    part = _of_items(ratings, items, np.flatnonzero(is_complete[ratings.item]))
    if items.size and not dataset.group:
        scale, codes = part.scale.narrowed(part.uses > 0)
        part = replace(part, code=codes[part.code], scale=scale)
    left_out = ratings.n_items - len(items)
    return replace(dataset, data=part, item_name=_renamed(dataset, items), n_incomplete=left_out)


def _of_items(ratings: Ratings, items: Codes, entries: Codes) -> Ratings:
    item = np.searchsorted(items, ratings.item[entries])
    rater, code = ratings.rater[entries], ratings.code[entries]
    return replace(ratings, item=item, rater=rater, code=code, n_items=len(items))


def _renamed(whole: Dataset, items: Codes) -> Callable[[int], str]:
    return lambda number: whole.item_name(int(items[number]))
