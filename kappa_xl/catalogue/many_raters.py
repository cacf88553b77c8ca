"""The coefficients for any number of raters."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Annotated

from kappa_xl.catalogue import cautions, wording
from kappa_xl.catalogue.cohen import COHEN, P, Z, gwet_name
from kappa_xl.catalogue.declaration import Statistic, worksheet_function
from kappa_xl.catalogue.inputs import (
    Categories,
    Clusters,
    Data,
    Layout,
    Level,
    Missing,
    RawRatings,
    Weights,
    Word,
    of_many_raters,
)
from kappa_xl.catalogue.units import COUNT, KAPPA, METHOD, SHARE
from kappa_xl.core import many_raters as core
from kappa_xl.core.cohen import cohen_kappa
from kappa_xl.core.errors import UndefinedError
from kappa_xl.core.intervals import DEFAULT_LEVEL, two_sided_p
from kappa_xl.core.options import choose, listed
from kappa_xl.core.ratings import Ratings
from kappa_xl.core.units import INTERVALS, UnitSums
from kappa_xl.core.weights import WeightsLike
from kappa_xl.reading.ranges import RatingsRange
from kappa_xl.reading.setup import Analysis
from kappa_xl.render.cells import LONGEST_TEXT, Block, Row, Value, block
from kappa_xl.render.document import Column, Table, Unit

# The number of pairs grows with the square of this.
MAX_PAIRED_RATERS = 50
# Cells in all the pairs' tables together. More would take minutes.
MAX_PAIR_CELLS = 20_000_000
MAX_PAIR_CELLS_FOR_INTERVALS = 100_000

_INTERVALS_NOTE = (
    "A beta interval is kappa_xl's own construction, after Korn and Graubard (1998) and Fay and "
    "Feuer (1997). The standard error, and a t interval, are Gwet's (2014)."
)


def _coefficient(
    key: str,
    label: str | Callable[[Data], str],
    compute: Callable[[Ratings, WeightsLike], core.Coefficient],
) -> Statistic:
    return Statistic(
        key,
        label,
        KAPPA,
        lambda data: compute(data.ratings, data.settings.weights),
        of_many_raters,
        role="coefficient",
        intervals=INTERVALS,
        by_cluster=lambda data: _by_cluster(compute(data.ratings, data.settings.weights), data),
        in_words=partial(wording.with_weights, label) if isinstance(label, str) else None,
        method_note=_INTERVALS_NOTE,
    )


def _by_cluster(coefficient: core.Coefficient, data: Data) -> UnitSums:
    return coefficient.sums(data.ratings.paired.clusters)


def _metric_alpha(data: Data) -> core.Coefficient:
    return core.krippendorff_alpha(data.ratings, str(data.settings.metric))


def _gwet_label(data: Data) -> str:
    return gwet_name(core.rating_weights(data.ratings, data.settings.weights).is_unweighted)


def _alpha_in_words(data: Data) -> str:
    order = wording.order_in_words(data) if data.settings.metric == "ordinal" else ""
    return f"Krippendorff's alpha ({data.settings.metric}{order})"


def _pair_cells(ratings: Ratings) -> int:
    return math.comb(len(ratings.raters), 2) * ratings.scale.size**2


def has_pairs(data: Data) -> bool:
    is_bounded = data.knows_raters and len(data.raters) <= MAX_PAIRED_RATERS
    return of_many_raters(data) and is_bounded and _pair_cells(data.ratings) <= MAX_PAIR_CELLS


def _lights_kappa(data: Data) -> float:
    tables = data.ratings.pair_tables.values()
    try:
        return fmean(cohen_kappa(table, data.settings.weights).estimate for table in tables)
    except UndefinedError:
        raise UndefinedError("Light's kappa is not defined, because a pair has no kappa.") from None


def _fleiss_z(data: Data) -> float:
    return core.fleiss_z(data.ratings, data.settings.weights)


METRIC_ALPHA = Statistic(
    "alpha",
    lambda data: f"Krippendorff's alpha ({data.settings.metric})",
    KAPPA,
    _metric_alpha,
    lambda data: data.settings.metric is not None,
    role="requested",
    intervals=INTERVALS,
    by_cluster=lambda data: _by_cluster(_metric_alpha(data), data),
    in_words=_alpha_in_words,
    method_note=_INTERVALS_NOTE,
)
FLEISS = _coefficient("fleiss", "Fleiss' kappa", core.fleiss_kappa)
CONGER = replace(
    _coefficient("conger", "Conger's kappa", core.conger_kappa),
    applies=lambda data: of_many_raters(data) and data.knows_raters,
)
GWET = _coefficient("gwet", _gwet_label, core.gwet_ac)
BRENNAN_PREDIGER = _coefficient("brennan_prediger", "Brennan-Prediger", core.brennan_prediger)
ALPHA = _coefficient("alpha", "Krippendorff's alpha", core.weighted_alpha)
LIGHT = Statistic(
    "light",
    "Light's kappa (mean of pairs)",
    KAPPA,
    _lights_kappa,
    has_pairs,
    role="coefficient",
)
FLEISS_Z = Statistic(
    Z.key, "z (test of Fleiss' kappa = 0)", Z.unit, _fleiss_z, of_many_raters, is_a_test=True
)
FLEISS_P = Statistic(
    P.key, P.label, P.unit, lambda d: two_sided_p(_fleiss_z(d)), of_many_raters, is_a_test=True
)


@worksheet_function
def kappa_fleiss(
    ratings: RawRatings,
    weights: Weights = "none",
    categories: Categories = None,
    layout: Layout = None,
    missing: Missing = None,
) -> Value:
    """Fleiss' kappa for two or more raters. Some ratings may be missing."""
    return core.fleiss_kappa(ratings.ratings, weights).estimate


@worksheet_function
def kappa_alpha(
    ratings: RawRatings,
    metric: Annotated[Word, '"nominal" (default), "ordinal", "interval" or "ratio".'] = "nominal",
    categories: Categories = None,
    layout: Layout = None,
    missing: Missing = None,
) -> Value:
    """Krippendorff's alpha for two or more raters. Some ratings may be missing."""
    return core.krippendorff_alpha(ratings.ratings, metric).estimate


@worksheet_function
def kappa_raters(
    ratings: RawRatings,
    level: Level = DEFAULT_LEVEL,
    weights: Weights = "none",
    categories: Categories = None,
    layout: Layout = None,
    method: Annotated[Word, '"beta" (default), or "t" to match another program.'] = "beta",
    missing: Missing = None,
    clusters: Clusters = None,
) -> Block:
    """Fleiss, Conger, Gwet, Brennan-Prediger and alpha, each with its standard error and
    interval, and what was read."""
    method = choose(method, INTERVALS, "method")
    data = Data(ratings.in_clusters(clusters), Analysis(weights, level, method))
    figures = [each.figure(data) for each in (FLEISS, CONGER, GWET, BRENNAN_PREDIGER, ALPHA)]
    if all(figure.estimate is None for figure in figures):
        raise UndefinedError(figures[0].reason)
    reasons = dict.fromkeys(figure.reason for figure in figures if figure.reason)
    is_gwets = method == "t" and not data.has_clusters
    notes: list[Row] = [
        ("Confidence level", level),
        ("Interval method", "t, with Gwet's standard error" if is_gwets else method),
        ("Weights", core.rating_weights(data.ratings, weights).name),
        *reading_notes(ratings),
        *([("Clusters", count)] if (count := data.ratings.n_clusters) else []),
        *(
            ("Caution", text[:LONGEST_TEXT])
            for text in (*reasons, *cautions.for_cells(data, figures[0]))
        ),
    ]
    columns = [Column("", name) for name in ("Coefficient", "Estimate", "SE", "Lower", "Upper")]
    rows = [(each.label, each.estimate, each.se, each.low, each.high) for each in figures]
    return block(Table(None, columns, rows), UndefinedError.code, notes)


def reading_notes(read: RatingsRange) -> list[Row]:
    """What was made of a range of ratings."""
    ratings, headings = read.ratings, read.headings
    return [
        ("Items used", ratings.n_used),
        ("Items dropped", ratings.n_dropped),
        ("Raters", len(ratings.raters)),
        ("Categories", ratings.scale.size),
        *([("Heading row", listed(headings))] if headings else []),
        *(("Spellings merged", text[:LONGEST_TEXT]) for text in wording.merged_spellings(ratings)),
    ]


def pairs_table(data: Data) -> Table:
    """Its note says why pairs or their intervals are left out."""
    columns = (
        Column("raters", "Raters", Unit(" / ".join)),
        Column("n", "Items", COUNT),
        Column("raw_agreement", "Agreed", SHARE),
        Column("estimate", "Kappa", KAPPA),
        Column("se", None),
        Column("low", "Lower", KAPPA),
        Column("high", "Upper", KAPPA),
        Column("method", "Interval", METHOD),
        Column("band", None),
        Column("reason", None),
    )
    rows, note, statistic = [], "", COHEN
    if of_many_raters(data) and data.knows_raters and not has_pairs(data):
        note = "There are too many raters or categories to list every pair."
    elif has_pairs(data):
        if _pair_cells(data.ratings) > MAX_PAIR_CELLS_FOR_INTERVALS:
            note = "Pairs have no intervals here; name two raters to get theirs."
            statistic = replace(COHEN, compute=lambda pair: pair.kappa.estimate, intervals=())
        for raters, table in data.ratings.pair_tables.items():
            pair = data.ratings.of_pair(*raters) if data.has_clusters and table.n else table
            kappa = statistic.figure(Data(pair, data.settings))
            counts = (tuple(data.raters[at] for at in raters), table.n)
            agreed = table.raw_agreement if table.n else None
            rows.append([*counts, agreed, *(getattr(kappa, each.key) for each in columns[3:])])
    return Table("Every pair of raters", columns, rows, "pairs", note)
