"""Bland and Altman's analysis of two columns of measurements."""

from typing import Annotated

import numpy as np

from kappa_xl.catalogue.declaration import (
    Statistic,
    interval_row,
    with_headings,
    worksheet_function,
)
from kappa_xl.catalogue.inputs import Cells, Clusters, Data, Level, Missing, PairLayout, WithLabels
from kappa_xl.catalogue.units import MEASURE, level_text
from kappa_xl.core.bland_altman import bland_altman, has_trend_and_fan, means_and_differences
from kappa_xl.core.intervals import DEFAULT_LEVEL
from kappa_xl.core.normality import is_far_from_normal
from kappa_xl.core.options import quoted
from kappa_xl.reading.ranges import Arguments, read_pair
from kappa_xl.render.cells import Block
from kappa_xl.render.document import Scatter

MAX_PLOTTED_ITEMS = 2_000
LINES = ("Bias", "Lower limit", "Upper limit")


def of_two_measurements(data: Data) -> bool:
    return data.settings.are_measurements and data.knows_raters and len(data.raters) == 2


def _difference(data: Data) -> str:
    return " minus ".join(map(quoted, data.raters))


def _weighting(data: Data) -> str:
    return ", with each cluster counting equally" if data.has_clusters else ""


def _caution(data: Data) -> str | None:
    has_trend, has_fan = has_trend_and_fan(data.ratings)
    found = []
    if has_trend:
        found.append(
            "The difference changes with the size of the measurement, so one bias does not "
            "describe it."
        )
    if has_fan:
        found.append(
            "The spread of the differences changes with the size of the measurement. If it grows "
            "with it, analyse logarithms."
        )
    if data.bland_altman.bias.sd and is_far_from_normal(means_and_differences(data.ratings)[1]):
        found.append("The differences are far from normal.")
    advice = "The limits of agreement may mislead; look at the plot in the report's workbook."
    return " ".join([*found, advice]) if found else None


def _limit(key: str, side: str) -> Statistic:
    return Statistic(
        key,
        lambda data: f"{side} {level_text(data.settings.level)} limit of agreement",
        MEASURE,
        lambda data: getattr(data.bland_altman, key),
        of_two_measurements,
        role="companion",
        intervals=("exact",),
        by_cluster=lambda data: getattr(data.bland_altman, key),
        in_words=lambda data: (
            f"The {side.lower()} {level_text(data.settings.level)} limit of agreement"
        ),
    )


# Not "bias", which is the key of the bias index.
MEAN_DIFFERENCE = Statistic(
    "mean_difference",
    "Bias (mean difference)",
    MEASURE,
    lambda data: data.bland_altman.bias,
    of_two_measurements,
    role="companion",
    intervals=("t",),
    by_cluster=lambda data: data.bland_altman.bias,
    in_words=lambda data: f"The mean difference, {_difference(data)}{_weighting(data)},",
    method_note="The bias and the limits of agreement are Bland and Altman's (1986), and the "
    "limits have exact intervals (Carkeet 2015), or with clusters those of Zou (2013). They assume "
    "normal differences of an even spread.",
    fact=lambda data: f"Differences are {_difference(data)}{_weighting(data)}.",
    caution=_caution,
)
LOWER_LIMIT, UPPER_LIMIT = _limit("lower_limit", "Lower"), _limit("upper_limit", "Upper")


@worksheet_function
def kappa_bland_altman(
    first: Annotated[Cells, "One method's measurements, in one column."],
    second: Annotated[Cells, "The other's measurements of the same items, in the same order."],
    level: Annotated[
        Level, "The share of differences within the limits, and the confidence level: 0.95."
    ] = DEFAULT_LEVEL,
    layout: PairLayout = None,
    missing: Missing = None,
    labels: WithLabels = False,
    clusters: Clusters = None,
) -> Block:
    """For measurements, first less second: the bias and the lower and upper limits of agreement in
    rows; the estimate and its lower and upper confidence limits in columns."""
    read = read_pair(first, second, Arguments(None, layout, missing, uses_numbers=True))
    ratings = read.in_clusters(clusters)
    rows = [interval_row(each, level) for each in bland_altman(ratings, level)]
    names = ("Bias", "Lower limit of agreement", "Upper limit of agreement")
    return with_headings(rows, names, level) if labels else rows


def plot(data: Data) -> Scatter:
    means, differences = means_and_differences(data.ratings)
    note = "Each dot is an item. The solid line is the bias, and the dashed ones are the limits."
    if len(means) > MAX_PLOTTED_ITEMS:
        ranks = np.linspace(0, len(means) - 1, MAX_PLOTTED_ITEMS).round().astype(np.intp)
        shown = np.sort(np.argsort(differences)[ranks])
        means, differences = means[shown], differences[shown]
        note += f" It shows {len(shown):,} items, evenly from the least difference to the greatest."
    heights = [each.estimate for each in data.bland_altman]
    texts = list(map(MEASURE.text, heights))
    return Scatter(
        "Bland-Altman plot",
        ("Mean of the two", _difference(data)),
        list(zip(means.tolist(), differences.tolist(), strict=True)),
        {f"{name} {text}": value for name, text, value in zip(LINES, texts, heights, strict=True)},
        note,
    )
