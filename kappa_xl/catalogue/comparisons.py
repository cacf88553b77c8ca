"""Comparisons on the same items: raters against a reference, two groups, one with the rest."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations
from operator import itemgetter
from typing import Annotated

import numpy as np

from kappa_xl.catalogue.declaration import (
    Statistic,
    interval_row,
    with_headings,
    worksheet_function,
)
from kappa_xl.catalogue.inputs import (
    Categories,
    Cells,
    Clusters,
    Data,
    Level,
    Missing,
    PairLayout,
    Weights,
)
from kappa_xl.catalogue.many_raters import has_pairs
from kappa_xl.catalogue.units import COUNT, KAPPA, NUMBER, level_text
from kappa_xl.core import pairs
from kappa_xl.core.errors import KappaError, UndefinedError
from kappa_xl.core.intervals import DEFAULT_LEVEL
from kappa_xl.core.item_rates import RatedPairs
from kappa_xl.core.options import quoted
from kappa_xl.core.ratings import MISSING
from kappa_xl.core.units import Difference, UnitSums
from kappa_xl.reading.datasets import Dataset
from kappa_xl.reading.labels import label_key
from kappa_xl.reading.ranges import Arguments, read_columns
from kappa_xl.reading.setup import Analysis
from kappa_xl.render.cells import Block
from kappa_xl.render.document import Column, Table

# With more raters against a reference, their pairs are too many to read.
MOST_RATERS_COMPARED = 8
# The ratings times the square of the raters, which the table against the rest takes its time from.
_MOST_WORK = 200_000_000
_DIFFERENCES = (
    Column("first", "First"),
    Column("second", "Second"),
    Column("statistic", "Statistic"),
    Column("n", "Items", COUNT),
    Column("first_estimate", "Of the first", NUMBER),
    Column("second_estimate", "Of the second", NUMBER),
    Column("estimate", "Difference", NUMBER),
    Column("low", "Lower", NUMBER),
    Column("high", "Upper", NUMBER),
)
_AGAINST_THE_REST = (
    Column("rater", "Rater"),
    Column("n", "Items", COUNT),
    Column("estimate", "Kappa with the rest", KAPPA),
    Column("low", "Lower", KAPPA),
    Column("high", "Upper", KAPPA),
    Column("difference", "Minus the rest's own", NUMBER),
    Column("difference_low", "Lower", NUMBER),
    Column("difference_high", "Upper", NUMBER),
)


@worksheet_function
def kappa_compare(
    first: Annotated[Cells, "One rater's ratings, such as a model's or a test's, in one column."],
    second: Annotated[Cells, "The other's ratings of the same items, in the same order."],
    reference: Annotated[Cells, "The reference's ratings of those items."],
    level: Level = DEFAULT_LEVEL,
    weights: Weights = "none",
    categories: Categories = None,
    layout: PairLayout = None,
    missing: Missing = None,
    clusters: Clusters = None,
) -> Block:
    """Under headings: two raters' kappas against a reference on the same items, and the first minus
    the second, each with its lower and upper limit."""
    columns = {"first": first, "second": second, "reference": reference}
    ratings = read_columns(columns, Arguments(categories, layout, missing)).in_clusters(clusters)
    if len(ratings.raters) < len(columns):
        raise UndefinedError("No item was rated by both raters and the reference.")
    difference = pairs.kappas_against(ratings, (0, 1), 2, weights)
    rows = [interval_row(each, level) for each in (*difference, difference)]
    return with_headings(rows, ("Kappa, first", "Kappa, second", "First minus second"), level)


def _limits(result: UnitSums | Difference, settings: Analysis) -> list[float | None]:
    """Return the estimate and its limits, which are None where there is no interval."""
    try:
        interval = result.confidence_interval(settings.level, settings.method_for_sums)
    except UndefinedError:
        return [result.estimate, None, None]
    return [result.estimate, interval.low, interval.high]


def against_the_rest(data: Data) -> Table:
    """Return each rater's row, with the lowest first. Its note names any outlier."""
    rows, outliers = [], []
    count = len(data.raters)
    applies = has_pairs(data) and count > 2 and count**3 * data.ratings.n_items <= _MOST_WORK
    for at, name in enumerate(data.raters if applies else ()):
        with suppress(UndefinedError):  # the rater has no item with two others
            found = pairs.against_the_rest(data.ratings, at, data.settings.weights)
            own, difference = (
                _limits(each, data.settings) for each in (found.difference.first, found.difference)
            )
            rows.append([name, found.items, *own, *difference])
            if found.is_outlier:
                outliers.append(
                    f"{quoted(name)} agrees with the others less than they do with each other."
                )
    rows.sort(key=itemgetter(2))
    return Table(
        "Each rater against the rest",
        _AGAINST_THE_REST,
        rows,
        "against_the_rest",
        " ".join(outliers),
    )


def differences(
    panels: Sequence[Dataset],
    analyses: Sequence[tuple[Dataset, Data, Statistic]],
    settings: Analysis,
) -> Table:
    """Return the differences between raters against a reference, and between two groups."""
    found = [each for panel in panels for each in _between_raters(panel, settings)]
    found += _between_groups(analyses)
    rows = []
    for first, second, statistic, compute in found:
        with suppress(KappaError):  # the analyses say why a figure is not defined
            items, difference = compute()
            figures = [*(each.estimate for each in difference), *_limits(difference, settings)]
            rows.append([first, second, statistic, items, *figures])
    title = f"Differences on the same items, with {level_text(settings.level)} confidence intervals"
    note = (
        "Each is the first minus the second, on the items that both have. An interval that holds 0 "
        "does not show that the two are equal."
    )
    return Table(title, _DIFFERENCES, rows, "differences", note)


# Who are compared, in what, and the way to their shared items and their difference.
_Comparison = tuple[str, str, str, Callable[[], tuple[int, Difference]]]


def _between_raters(panel: Dataset, settings: Analysis) -> Iterator[_Comparison]:
    """The reference is the panel's last column."""
    data = Data(panel.data, settings)
    reference = len(data.raters) - 1
    if not data.are_categories or reference > MOST_RATERS_COMPARED:
        return
    keys = list(map(label_key, data.labels))
    rates = {}
    if settings.positive is not None and len(keys) == 2 and label_key(settings.positive) in keys:
        positive = keys.index(label_key(settings.positive))
        rates = {"Sensitivity": positive, "Specificity": 1 - positive}
    where = ", ".join(filter(None, (panel.code, panel.group)))
    for raters in combinations(range(reference), 2):
        first, second = (", ".join(filter(None, (data.raters[at], where))) for at in raters)
        yield first, second, "Kappa", partial(_kappas_against, data, raters)
        for name, category in rates.items():
            yield first, second, name, partial(_rates_against, data, raters, category)


def _kappas_against(data: Data, raters: tuple[int, int]) -> tuple[int, Difference]:
    found = pairs.kappas_against(data.ratings, raters, len(data.raters) - 1, data.settings.weights)
    return int(found.first.sizes.sum()), found


def _rates_against(data: Data, raters: tuple[int, int], category: int) -> tuple[int, Difference]:
    codes, reference = data.ratings.by_rater, len(data.raters) - 1
    among = (codes[list(raters)] != MISSING).all(axis=0) & (codes[reference] == category)
    first, second = (
        RatedPairs.of_ratings(data.ratings, at, reference).sums(codes[at] == category, among)
        for at in raters
    )
    return int(among.sum()), Difference(first, second)


def _between_groups(analyses: Sequence[tuple[Dataset, Data, Statistic]]) -> Iterator[_Comparison]:
    by_code = defaultdict(list)
    for dataset, data, main in analyses:
        if dataset.group and dataset.ids is not None and main.by_cluster:
            by_code[dataset.name.removesuffix(dataset.group)].append((dataset, data, main))
    for found in by_code.values():
        if len(found) == 2 and found[0][2].key == found[1][2].key:
            (first, data, main), (second, _, _) = found
            if np.intersect1d(np.asarray(first.ids), np.asarray(second.ids)).size:
                one, other = (d.name if len(by_code) > 1 else d.group for d in (first, second))
                yield one, other, main.without_value(data).label, partial(_on_shared_items, found)


def _on_shared_items(found: Sequence[tuple[Dataset, Data, Statistic]]) -> tuple[int, Difference]:
    """Return the two groups' main figures, over the items that are used in both."""
    ids = [np.asarray(dataset.ids) for dataset, _, _ in found]
    used = [own[data.ratings.per_item > 1] for own, (_, data, _) in zip(ids, found, strict=True)]
    shared, sums = np.intersect1d(used[0], used[1]), []
    units = [
        own if data.ratings.clusters is None else data.ratings.clusters
        for own, (_, data, _) in zip(ids, found, strict=True)
    ]
    count = max(int(each.max()) for each in units) + 1
    for own, unit, (_, data, main) in zip(ids, units, found, strict=True):
        is_shared = np.isin(own, shared)
        # With a cluster for each item, the sums come item by item.
        ratings = replace(data.ratings.of_items(is_shared), clusters=np.arange(is_shared.sum()))
        assert main.by_cluster
        sums.append(main.by_cluster(replace(data, source=ratings)).by(unit[is_shared], count))
    return len(shared), Difference(*sums)
