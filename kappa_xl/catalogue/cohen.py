"""Cohen's kappa, and the figures that help to read it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, TypeAlias

from kappa_xl.catalogue import cautions, wording
from kappa_xl.catalogue.binary import OF_TWO_BY_TWO
from kappa_xl.catalogue.declaration import Result, Statistic, worksheet_function
from kappa_xl.catalogue.inputs import Cells, Data, Level, Table, Weights, Word, of_two_raters
from kappa_xl.catalogue.units import (
    COEFFICIENT,
    KAPPA,
    NUMBER,
    P_VALUE,
    counted,
    method_name,
    percent,
)
from kappa_xl.core.bands import SCALES, band
from kappa_xl.core.cohen import INTERVALS, CohenKappa, cohen_kappa
from kappa_xl.core.errors import InputError, KappaError, OutOfRangeError
from kappa_xl.core.grades import grade_agreement
from kappa_xl.core.intervals import DEFAULT_LEVEL, as_level
from kappa_xl.core.options import choose
from kappa_xl.core.pairs import kappa_of_pairs
from kappa_xl.core.table import Label
from kappa_xl.core.weights import as_weights
from kappa_xl.reading.cells import as_grid, describe, number_in, read_scalar
from kappa_xl.reading.count_tables.table import read_count_table
from kappa_xl.reading.setup import Analysis
from kappa_xl.render.cells import LONGEST_TEXT, Block, Row, Value, labelled
from kappa_xl.render.document import Unit

NOT_DEFINED = "not defined"

Method: TypeAlias = Annotated[
    Word,
    '"auto" (default: Wald where it is safe, otherwise score), "wald", "score" or "beta". '
    'For a pass or fail, use "score".',
]

COHEN = Statistic(
    "cohen",
    "Cohen's kappa",
    KAPPA,
    lambda data: data.kappa,
    of_two_raters,
    role="coefficient",
    intervals=INTERVALS,
    steady_interval=lambda data: data.kappa.steady_method,
    by_cluster=lambda data: kappa_of_pairs(data.ratings, [(0, 1)], data.settings.weights),
    in_words=partial(wording.with_weights, "Cohen's kappa"),
    method_note="Cohen's kappa has the standard error of Fleiss, Cohen and Everitt (1969), on "
    "which a Wald interval rests. A score interval holds every kappa that chi-square does not "
    "reject.",
)


def _further(
    key: str, label: str | Callable[[Data], str], unit: Unit, compute: Callable[[Data], Any]
) -> Statistic:
    return Statistic(key, label, unit, compute, of_two_raters)


def gwet_name(is_unweighted: bool) -> str:
    return "Gwet's AC1" if is_unweighted else "Gwet's AC2"


def _gwet_label(data: Data) -> str:
    return gwet_name(as_weights(data.settings.weights, data.table.size).is_unweighted)


PO = _further("po", "Observed agreement (po)", COEFFICIENT, lambda data: data.agreement.po)
PE = _further("pe", "Chance agreement (pe)", COEFFICIENT, lambda data: data.agreement.pe)
MAX = _further("max", "Maximum kappa (unweighted)", KAPPA, lambda data: data.agreement.maximum)
Z = replace(
    _further("z", "z (test of kappa = 0)", NUMBER, lambda data: data.kappa.z), is_a_test=True
)
P = replace(
    _further("p", "p (two-sided)", P_VALUE, lambda data: data.kappa.p_value), is_a_test=True
)
PABAK = _further("pabak", "PABAK", KAPPA, lambda data: data.agreement.pabak)
AC1 = _further("ac1", _gwet_label, KAPPA, lambda data: data.agreement.ac1)
_COMPANIONS = (MAX, Z, P, PABAK, AC1)


@worksheet_function
def kappa(table: Table) -> Value:
    """Cohen's kappa: agreement between two raters beyond chance, from a table of counts.
    KAPPA_TABLE makes that table from raw ratings, and KAPPA_CHECK explains an error."""
    return cohen_kappa(table).estimate


@worksheet_function
def kappa_weighted(
    table: Table,
    weights: Annotated[
        Weights, '"linear" (default), "quadratic", "none", or a square range of weights.'
    ] = "linear",
) -> Value:
    """Weighted kappa, for ordered categories. Give KAPPA_SE and KAPPA_CI the same weights."""
    return cohen_kappa(table, weights).estimate


@worksheet_function
def kappa_se(
    table: Table,
    weights: Weights = "none",
    method: Annotated[
        Word, '"asymptotic" (default), "null" (for the z test) or "cohen" (his approximation).'
    ] = "asymptotic",
) -> Value:
    """The standard error of kappa. Give it the same weights as the estimate."""
    return cohen_kappa(table, weights).standard_error(method)


@worksheet_function
def kappa_ci(
    table: Table, level: Level = DEFAULT_LEVEL, weights: Weights = "none", method: Method = "auto"
) -> Block:
    """The confidence interval of kappa, as one row: lower, upper. Give it the same weights
    as the estimate."""
    interval = cohen_kappa(table, weights).confidence_interval(level, method)
    return [[interval.low, interval.high]]


@worksheet_function
def kappa_band(
    value: Annotated[Cells, "A kappa, a row or column of kappas, or a table of counts."],
    bands: Annotated[Word, '"landis-koch" (default) or "mchugh".'] = "landis-koch",
) -> Result:
    """The conventional name for the size of a kappa, such as Moderate."""
    scale, grid = choose(bands, SCALES, "bands"), as_grid(value)
    if len(grid) > 1 and len(grid[0]) > 1:
        return cohen_kappa(read_count_table(grid)).band(scale)
    names: Block = [[_band_of_cell(cell, scale) for cell in row] for row in grid]
    return names[0][0] if len(grid) == len(grid[0]) == 1 else names


def _band_of_cell(value: object, scale: str) -> str:
    """An error spoils only its own cell."""
    try:
        if (cell := read_scalar(value, "value")) is None:
            return ""
        if (number := number_in(cell)) is None:
            raise InputError(f"{describe(cell)} is not a kappa.")
        if not abs(round(number, 12)) <= 1:
            raise OutOfRangeError(f"A kappa lies between -1 and 1, and {number:g} does not.")
        return band(number, scale)
    except KappaError as error:
        return error.code


@worksheet_function
def kappa_stat(
    table: Table,
    statistic: Annotated[
        Word,
        '"n", "po", "pe", "max", "z", "p", "pabak" or "ac1"; for grades "within1"; '
        'for two categories also "prevalence", "bias" or "mcnemar".',
    ],
    weights: Weights = "none",
) -> Value:
    """One figure that goes with kappa, such as observed agreement or the p value."""
    computes = {each.key: each.compute for each in (PO, PE, *_COMPANIONS, *OF_TWO_BY_TWO)}
    computes["within1"] = lambda data: grade_agreement(data.table).within_one.estimate
    key = choose(statistic, ["n", *computes], "statistic")
    as_weights(weights, table.size)  # a mistyped option is refused even where unused
    return table.n if key == "n" else float(computes[key](Data(table, Analysis(weights))))


@worksheet_function
def kappa_report(
    table: Table, level: Level = DEFAULT_LEVEL, weights: Weights = "none", method: Method = "auto"
) -> Block:
    """All that a paper reports about kappa, in two columns: label and value."""
    return [list(row) for row in report_rows(cohen_kappa(table, weights), level, method)]


@worksheet_function
def kappa_sentence(
    table: Table, level: Level = DEFAULT_LEVEL, weights: Weights = "none", method: Method = "auto"
) -> Value:
    """A sentence for a methods section, with kappa and its interval."""
    return methods_sentence(cohen_kappa(table, weights), level, method)


def report_rows(kappa: CohenKappa, level: float = DEFAULT_LEVEL, method: str = "auto") -> list[Row]:
    """All that a paper reports about a kappa, as in KAPPA_REPORT.

    Parameters
    ----------
    kappa : CohenKappa
    level : float
        The confidence level.
    method : {"auto", "wald", "score", "beta"}

    Returns
    -------
    list of (str, float or str)
        Labels and values. The first 20 never move, since saved formulas read them by position.

    Examples
    --------
    >>> report_rows(cohen_kappa([[20, 5], [10, 15]]))[5]
    ('Kappa', 0.4)
    """
    data, table = _data_of(kappa, level, method), kappa.table
    main = COHEN.figure(data)

    def rows(*statistics: Statistic) -> list[Row]:
        return labelled((s.figure(data) for s in statistics if s.applies(data)), NOT_DEFINED)

    return [
        ("Items", kappa.n),
        ("Categories", table.size),
        ("Weights", kappa.weights.name),
        *rows(PO, PE),
        ("Kappa", kappa.estimate),
        ("Standard error", kappa.standard_error()),
        ("Confidence level", data.settings.level),
        ("Lower limit", NOT_DEFINED if main.low is None else main.low),
        ("Upper limit", NOT_DEFINED if main.high is None else main.high),
        ("Interval method", method_name(main.method or NOT_DEFINED)),
        (f"Band ({KAPPA.band_scale})", kappa.band()),
        *rows(*_COMPANIONS),
        ("Raw agreement", kappa.raw_agreement),
        ("Row totals (rater A)", _margin(table.labels, table.row_totals)),
        ("Column totals (rater B)", _margin(table.labels, table.column_totals)),
        *rows(*OF_TWO_BY_TWO),
        *(("Caution", text) for text in (main.reason, *cautions.for_cells(data, main)) if text),
    ]


def methods_sentence(kappa: CohenKappa, level: float = DEFAULT_LEVEL, method: str = "auto") -> str:
    """A sentence for a methods section, as in KAPPA_SENTENCE.

    Parameters
    ----------
    kappa : CohenKappa
    level : float
        The confidence level.
    method : {"auto", "wald", "score", "beta"}

    Returns
    -------
    str

    Examples
    --------
    >>> methods_sentence(cohen_kappa([[20, 5], [10, 15]])).partition("; ")[2]
    "Cohen's kappa (unweighted) was 0.40 (95% CI 0.15 to 0.65, Wald interval)."
    """
    data = _data_of(kappa, level, method)
    kappa.interval_method(method)  # refuses a table that has no interval
    subject = f"Cohen's kappa ({wording.weights_in_words(kappa.weights.name)})"
    result = wording.result_in_words(subject, COHEN.figure(data), data.settings.level)
    return (
        f"Two raters classified {counted(kappa.n, 'item')} into {kappa.table.size} categories "
        f"and agreed on {percent(kappa.raw_agreement)}; {result}."
    )


def _data_of(kappa: CohenKappa, level: float, method: str) -> Data:
    settings = Analysis(kappa.weights, as_level(level), choose(method, INTERVALS, "method"))
    return Data(kappa.table, settings)


def _margin(labels: tuple[Label, ...] | None, totals: Iterable[int]) -> str:
    named = (f"{label}: {n}" for label, n in zip(labels, totals, strict=True)) if labels else None
    text = "; ".join(named or map(str, totals))
    return text if len(text) <= LONGEST_TEXT else "Too many to list: see KAPPA_CATEGORIES."
