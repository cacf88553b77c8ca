"""Kappas compared and pooled."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, NamedTuple

import numpy as np

from kappa_xl.catalogue.declaration import interval_row, worksheet_function
from kappa_xl.catalogue.inputs import Data, Level, Table, Weights, of_two_raters
from kappa_xl.catalogue.units import KAPPA, P_VALUE
from kappa_xl.core import comparing
from kappa_xl.core.errors import InputError, UndefinedError
from kappa_xl.core.intervals import DEFAULT_LEVEL
from kappa_xl.core.pooling import PooledKappa, pooled_kappa
from kappa_xl.reading.datasets import Dataset
from kappa_xl.render.cells import Block
from kappa_xl.render.document import Figure

# The interval and the test were simulated down to groups of this size.
SMALLEST_GROUP = 20


@worksheet_function
def kappa_difference(
    first: Annotated[Table, "One sample's table of counts."],
    second: Annotated[Table, "The table of a separate sample, which has none of the same items."],
    level: Level = DEFAULT_LEVEL,
    weights: Weights = "none",
) -> Block:
    """The first table's kappa less the second's, as one row: difference, lower, upper."""
    result = comparing.kappa_difference(first, second, weights)
    return [interval_row(result, level)]


class Pooled(NamedTuple):
    figure: Figure
    n: int
    note: str
    homogeneity: dict[str, float] | None


def pooled(analyses: Sequence[tuple[Dataset, Data]]) -> Pooled | None:
    """Of several codes or groups that each have two raters, and no reference among them."""
    settings = analyses[0][1].settings
    rated = [(dataset, data) for dataset, data in analyses if data.n]
    if len(rated) < 2 or settings.has_reference or settings.metric:
        return None
    if not all(of_two_raters(data) for _, data in rated):
        return None
    groups = defaultdict(list)
    for dataset, data in rated:
        ratings = data.ratings
        if ratings.clusters is None:  # an item that is in several groups is one unit
            ratings = replace(ratings, clusters=dataset.ids)
        groups[dataset.group, ratings.n_items].append(ratings)
    try:
        result = pooled_kappa(list(groups.values()), settings.weights)
    except (UndefinedError, InputError):  # the analyses give the reason
        return None
    try:
        low, high, _, method = result.confidence_interval(settings.level)
    except UndefinedError:  # there is only one cluster
        return None
    figure = Figure("pooled", "Pooled kappa", KAPPA, result.estimate, None, low, high, method)
    n = sum(max(ratings.n_used for ratings in codes) for codes in groups.values())
    notes, test = [], None
    if rated[0][0].ids is not None:
        n, shared = _items_and_shared(rated)
        notes.append(
            f"Of the {n:,} ids that are used, {shared:,} are in more than one group. Each id is "
            "taken for one item."
        )
    if len(rated) > len(groups):
        notes.append("Codes are pooled after De Vries et al. (2008), so a rare one counts little.")
    if len(groups) > 1:
        note, test = _homogeneity(result)
        notes += ["Pooled kappa is the agreement within groups.", note]
        if min(kappa.n for kappa in result.kappas) < SMALLEST_GROUP:
            notes.append(f"With groups of under {SMALLEST_GROUP} items, take these as rough.")
    return Pooled(figure, n, " ".join(notes), test)


def _items_and_shared(analyses: Sequence[tuple[Dataset, Data]]) -> tuple[int, int]:
    """Return how many different ids are used, and how many of them in several groups."""
    by_group = defaultdict(list)
    for dataset, data in analyses:
        by_group[dataset.group].append(np.asarray(dataset.ids)[data.ratings.per_item > 1])
    ids = np.concatenate([np.unique(np.concatenate(each)) for each in by_group.values()])
    groups_of_each = np.bincount(ids)
    return int((groups_of_each > 0).sum()), int((groups_of_each > 1).sum())


def _homogeneity(result: PooledKappa) -> tuple[str, dict[str, float] | None]:
    try:
        test = result.homogeneity()
    except UndefinedError as error:
        return f"There is no test of homogeneity: {error}.", None
    return (
        f"Test that all groups have the same kappa: chi-square {test.q:.2f}, df {test.df}, "
        f"p {'= ' * (test.p >= 0.001)}{P_VALUE.text(test.p)}. A large p does not show that they do."
    ), test._asdict()
