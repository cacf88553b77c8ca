"""A row for each rating: its item, its rater and its label."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import quoted
from kappa_xl.core.ratings import MISSING, paired_ratings
from kappa_xl.core.table import Codes
from kappa_xl.reading.applying.items import Items, by_group, check_filled, id_in, rater_order
from kappa_xl.reading.applying.relabelling import check_merges_occur, relabelled
from kappa_xl.reading.applying.repeats import (
    RepeatError,
    first_repeat,
    numbered_together,
    without_repeats,
)
from kappa_xl.reading.applying.wide import code_name
from kappa_xl.reading.coding import code_columns
from kappa_xl.reading.columns import Column
from kappa_xl.reading.datasets import Coded, Dataset, Study
from kappa_xl.reading.frame import Frame, names_of
from kappa_xl.reading.setup import Role, Setup


def read(frame: Frame, setup: Setup) -> Study:
    """Return a dataset for each column of ratings. The same id in two groups is two items."""
    [source] = setup.sources
    known_notes = len(frame.notes)
    if not (source.having(Role.ITEM) and source.having(Role.RATINGS)):
        raise InputError("With one rating in each row, name the item, the rater and the label.")
    check_filled(frame.having(source, Role.ITEM, Role.RATER, Role.TRIAL, Role.CLUSTER))
    if setup.repeats:
        key = frame.having(source, Role.GROUP, Role.CLUSTER, Role.ITEM, Role.RATER, Role.TRIAL)
        frame = without_repeats(frame, key, setup.repeats)
    ids, [rater] = frame.having(source, Role.ITEM), frame.having(source, Role.RATER)
    groups, clusters, trials = (
        frame.having(source, r) for r in (Role.GROUP, Role.CLUSTER, Role.TRIAL)
    )
    items, item_rows = numbered_together([*groups, *clusters, *ids])
    raters, rater_rows = numbered_together([rater, *trials]) if trials else rater.numbered()
    order = rater_order([rater.key(row) for row in rater_rows.tolist()], setup)
    raters, rater_rows = np.argsort(order).astype(np.int32)[raters], rater_rows[order]
    if len(rater_rows) < 2:
        raise InputError(f"{quoted(rater.name)} names only one rater, and agreement needs two.")
    if repeat := first_repeat(items.astype(np.int64) * len(rater_rows) + raters):
        first, second = repeat
        raise RepeatError(
            f"Rater {quoted(rater.text(first))} rates item {quoted(id_in(first, ids))} twice, "
            f"in {rater.place(first)} and {rater.place(second)}."
        )
    if clusters:
        _check_one_cluster_each(numbered_together([*groups, *ids]), raters, clusters[0], ids)
    if len(item_rows) == len(items):
        raise InputError(f"No item has two ratings: each row has another {names_of(ids)}.")
    rows = rater_rows.tolist()
    names = tuple(
        rater.text(row) + "".join(f", {t.name} {t.text(row)}" for t in trials) for row in rows
    )
    spellings = {rater.key(row): rater.text(row) for row in reversed(rows)}
    persons = {name: spellings[rater.key(row)] for name, row in zip(names, rows, strict=True)}
    facts = Items(
        lambda at: id_in(item_rows[at], ids),
        [column.take(item_rows) for column in ids] if groups else (),
        groups[0].take(item_rows) if groups else None,
        clusters[0].take(item_rows) if clusters else None,
    )
    columns = frame.having(source, Role.RATINGS)
    datasets: list[Dataset] = []
    coded, changes = [], []
    for role, column in zip(source.having(Role.RATINGS), columns, strict=True):
        for part in relabelled([column], setup.labels_of(role.code)):
            scale, (codes,) = code_columns(part.columns, part.book)
            kept = codes != MISSING
            ratings = paired_ratings(
                items[kept], raters[kept], codes[kept], len(item_rows), names, scale
            )
            name = part.code or code_name(role.code) or column.name
            whole = Dataset(name, ratings, facts.name, name, relabelling=part.changes)
            whole = replace(whole, persons=persons if trials else None)
            datasets += by_group(whole, facts, only_complete=setup.only_complete_items)
            coded.append(Coded(ratings, part.columns, part.book, role.code))
            changes.append(part.changes)
    check_merges_occur(setup.labels, changes)
    note = (
        f"Read as one rating in each row: item {names_of(ids)}, rater {quoted(rater.name)}, "
        f"label {names_of(columns)}."
    )
    return Study("", [*frame.notes[known_notes:], note], datasets, coded)


def _check_one_cluster_each(
    named: tuple[Codes, Codes], raters: Codes, cluster: Column, ids: Sequence[Column]
) -> None:
    """Refuse an item whose raters give it different clusters, which would split it in two."""
    items, first_rows = named
    if first_repeat(items.astype(np.int64) * (int(raters.max()) + 1) + raters):
        return  # the ids start again in each cluster
    clusters = cluster.numbered()[0]
    for row in np.flatnonzero(clusters != clusters[first_rows[items]])[:1].tolist():
        raise InputError(
            f"The item {quoted(id_in(row, ids))} has one cluster in "
            f"{cluster.place(int(first_rows[items[row]]))} and another in {cluster.place(row)}."
        )
