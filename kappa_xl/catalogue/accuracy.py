"""A candidate's positives and negatives, against a comparator or a reference standard."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, TypeAlias

from kappa_xl.catalogue.declaration import (
    Statistic,
    interval_row,
    with_headings,
    worksheet_function,
)
from kappa_xl.catalogue.inputs import Cells, Data, Level, Number, Table, WithLabels, of_two_raters
from kappa_xl.catalogue.units import RATIO, SHARE, level_text
from kappa_xl.core.accuracy import Accuracy, diagnostic_accuracy
from kappa_xl.core.binary import agreement_rates
from kappa_xl.core.errors import InputError
from kappa_xl.core.intervals import DEFAULT_LEVEL
from kappa_xl.core.options import listed, quoted
from kappa_xl.core.table import CountTable
from kappa_xl.reading.cells import read_scalar
from kappa_xl.reading.labels import label_key
from kappa_xl.render.cells import Block
from kappa_xl.render.document import Unit

Positive: TypeAlias = Annotated[
    Cells,
    "The heading that means positive. Omit it if there are no headings: "
    "the first category is then positive.",
]


@worksheet_function
def kappa_ppa_npa(
    table: Annotated[
        Table, "A 2 x 2 table of counts, the candidate in rows and the comparator in columns."
    ],
    positive: Positive = None,
    level: Level = DEFAULT_LEVEL,
    labels: WithLabels = False,
) -> Block:
    """Positive, negative and overall agreement in rows; the estimate and its lower and upper
    Wilson limits in columns."""
    first = _positive_is_first(table, read_scalar(positive, "positive"))
    rows = [interval_row(rate, level) for rate in agreement_rates(table, positive_first=first)]
    return with_headings(rows, ("PPA", "NPA", "Overall agreement"), level) if labels else rows


@worksheet_function
def kappa_accuracy(
    table: Annotated[
        Table, "A 2 x 2 table of counts, the test in rows and the reference standard in columns."
    ],
    positive: Positive = None,
    prevalence: Annotated[
        Number, "The share of positives where the test will be used. Without it, no PPV or NPV."
    ] = None,  # type: ignore[assignment]
    level: Level = DEFAULT_LEVEL,
    labels: WithLabels = False,
) -> Block:
    """Against a reference standard: sensitivity, specificity, LR+, LR-, PPV and NPV in rows; the
    estimate and its lower and upper limits in columns."""
    first = _positive_is_first(table, read_scalar(positive, "positive"))
    results = diagnostic_accuracy(table, positive_first=first, prevalence=prevalence)
    rows: Block = [["#N/A"] * 3 if each is None else interval_row(each, level) for each in results]
    names = ("Sensitivity", "Specificity", "LR+", "LR-", "PPV", "NPV")
    return with_headings(rows, names, level) if labels else rows


def _positive_is_first(table: CountTable, positive: object) -> bool:
    if table.labels is None:
        if positive is not None:
            raise InputError("The table has no headings; name its categories.")
        return True
    if positive in table.labels:  # declared categories may differ in letter case alone
        return positive == table.labels[0]
    keys = [label_key(label) for label in table.labels]
    if positive is None or keys.count(label_key(positive)) != 1:
        raise InputError(f"Say which label means positive: one of {listed(table.labels)}.")
    return label_key(positive) == keys[0]


def _accuracy(data: Data) -> Accuracy:
    if data.has_trials:
        raise InputError("Repeated trials take no positive label; analyse one trial at a time.")
    if not of_two_raters(data):
        raise InputError(
            "A positive label needs the categories of two raters, the candidate first; or one "
            "column must be the reference."
        )
    if data.table.size != 2:
        raise InputError(
            f"A positive label needs two categories, and here are {listed(data.labels)}; count "
            "one label as another or as not rated, or list the two categories."
        )
    first = _positive_is_first(data.table, data.settings.positive)
    return diagnostic_accuracy(
        data.table, positive_first=first, prevalence=data.settings.prevalence
    )


def _roles(data: Data) -> str:
    first, second = map(quoted, data.raters)
    role = "reference standard" if data.settings.has_reference else "comparator"
    positive = quoted(data.settings.positive)
    return f"{first} is judged against the {role} {second}. The positive label is {positive}."


def _as_positive(data: Data) -> str:
    return f"With {quoted(data.settings.positive)} as positive"


def _ppa_in_words(data: Data) -> str:
    candidate, comparator = map(quoted, data.raters)
    return f"{_as_positive(data)}, the positive percent agreement of {candidate} with {comparator}"


def _against_comparator(data: Data) -> bool:
    return data.settings.positive is not None and not data.settings.has_reference


def _against_reference(data: Data) -> bool:
    return data.settings.positive is not None and data.settings.has_reference


def _part(key: str, label: str | Callable[[Data], str], unit: Unit, method: str) -> Statistic:
    return Statistic(
        key,
        label,
        unit,
        lambda data: getattr(_accuracy(data), key),
        _against_reference,
        role="companion",
        intervals=(method,),
    )


def _rate(key: str, label: str) -> Statistic:
    def by_cluster(data: Data) -> object:
        _accuracy(data)  # which refuses any but two categories
        positive = 0 if _positive_is_first(data.table, data.settings.positive) else 1
        return data.pairs.sensitivity(positive if key == "sensitivity" else 1 - positive)

    def in_words(data: Data) -> str:
        return f"{_as_positive(data)}, sensitivity" if key == "sensitivity" else label

    part = _part(key, label, SHARE, "wilson")
    return replace(part, fact=_roles, is_in_summary=True, by_cluster=by_cluster, in_words=in_words)


def _agreement(rate: Statistic, key: str, side: str) -> Statistic:
    return replace(
        rate,
        key=key,
        label=key.upper(),
        applies=_against_comparator,
        in_words=lambda data: _ppa_in_words(data) if key == "ppa" else f"{side} percent agreement",
    )


def _ratio(side: str, label: str) -> Statistic:
    return replace(
        _part(f"lr_{side}", label, RATIO, "koopman"),
        in_words=lambda _: f"The {side} likelihood ratio",
        method_note="Likelihood ratios have Koopman's (1984) score interval.",
    )


def _predictive(key: str, side: str) -> Statistic:
    def label(data: Data, name: str = key.upper()) -> str:
        return f"{name} at {level_text(data.settings.prevalence or 0)} prevalence"

    return replace(
        _part(key, label, SHARE, "koopman"),
        applies=lambda data: _against_reference(data) and data.settings.prevalence is not None,
        in_words=lambda data: label(data, f"The {side} predictive value"),
        method_note="Predictive values follow from them, and take the prevalence as known.",
    )


SENSITIVITY, SPECIFICITY = _rate("sensitivity", "Sensitivity"), _rate("specificity", "Specificity")
# The same arithmetic, under names that claim no truth for the comparator.
PPA, NPA = _agreement(SENSITIVITY, "ppa", "Positive"), _agreement(SPECIFICITY, "npa", "Negative")
LR_POSITIVE, LR_NEGATIVE = _ratio("positive", "LR+"), _ratio("negative", "LR-")
PPV, NPV = _predictive("ppv", "positive"), _predictive("npv", "negative")
