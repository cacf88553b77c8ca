"""Naming the items, and taking some of them: the complete ones, or those of each group."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kappa_xl.core.errors import InputError, OutOfRangeError
from kappa_xl.core.options import quoted
from kappa_xl.core.ratings import Ratings, group_members, with_active_raters
from kappa_xl.core.table import Codes
from kappa_xl.reading.applying.repeats import numbered_together
from kappa_xl.reading.clusters import cluster_numbers
from kappa_xl.reading.columns import Column
from kappa_xl.reading.datasets import Dataset
from kappa_xl.reading.frame import Frame
from kappa_xl.reading.labels import BLANK, label_key
from kappa_xl.reading.setup import Role, Setup, Source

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


@dataclass(frozen=True)
class Items:
    """What is known of the items besides their ratings. Each column has a row for each item."""

    name: Callable[[int], str]
    ids: Sequence[Column] = ()
    group: Column | None = None
    cluster: Column | None = None

    @classmethod
    def in_rows(cls, frame: Frame, source: Source) -> "Items":
        """Return those of a frame that has a row for each item."""
        ids = frame.having(source, Role.ITEM)
        group, cluster = (
            next(iter(frame.having(source, r)), None) for r in (Role.GROUP, Role.CLUSTER)
        )
        return cls(row_names(frame, ids), ids, group, cluster)

    @cached_property
    def clusters(self) -> Codes | None:
        return None if self.cluster is None else cluster_numbers(self.cluster)

    @cached_property
    def shared_ids(self) -> Codes | None:
        """A number for each item's id, if some item is in more than one group."""
        if not (self.group and self.ids):
            return None
        key = [*filter(None, [self.cluster]), *self.ids]
        numbers, first_rows = numbered_together(key)
        # A row with no id is an item of its own.
        has_id = self.ids[-1].filled
        numbers = np.where(has_id, numbers, len(first_rows) + np.arange(len(numbers)))
        groups = self.group.numbered()[0]
        is_shared = (groups[has_id] != groups[first_rows[numbers[has_id]]]).any()
        return numbers if is_shared else None


def aligned(column: Column, name: str, items: Codes, count: int) -> Column:
    """Return a column with a row for each of `count` items, from its rows' items."""
    rows = np.full(count, -1)
    rows[items] = np.arange(len(items))
    index = np.where(rows < 0, len(column.values), column.index[rows])
    values = [*column.values, None]
    return Column.of(name, values, index, lambda at: f"{column.place(rows[at])} of {name}")


def in_all_groups(whole: Dataset, items: Items) -> Dataset:
    """Return the groups as one dataset. An item that is in several is a cluster."""
    assert isinstance(whole.data, Ratings)
    clusters = items.shared_ids if items.clusters is None else items.clusters
    return replace(
        whole, name=f"{whole.name}, all groups", data=replace(whole.data, clusters=clusters)
    )


def by_group(whole: Dataset, facts: Items, *, only_complete: bool) -> Iterator[Dataset]:
    """Yield the dataset of each group. They keep the whole scale, so that weights mean the same."""
    assert isinstance(whole.data, Ratings)
    ratings, by = (
        replace(whole.data, clusters=facts.clusters) if facts.cluster else whole.data,
        facts.group,
    )
    whole = replace(whole, data=ratings)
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
        ids = None if facts.shared_ids is None else facts.shared_ids[items]
        dataset = replace(
            whole, name=name, data=part, item_name=_renamed(whole, items), group=group, ids=ids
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
    ids = None if dataset.ids is None else dataset.ids[items]
    return replace(
        dataset, data=part, item_name=_renamed(dataset, items), n_incomplete=left_out, ids=ids
    )


def _of_items(ratings: Ratings, items: Codes, entries: Codes) -> Ratings:
    item = np.searchsorted(items, ratings.item[entries])
    rater, code = ratings.rater[entries], ratings.code[entries]
    clusters = None if ratings.clusters is None else ratings.clusters[items]
    return replace(
        ratings, item=item, rater=rater, code=code, n_items=len(items), clusters=clusters
    )


def _renamed(whole: Dataset, items: Codes) -> Callable[[int], str]:
    return lambda number: whole.item_name(int(items[number]))
