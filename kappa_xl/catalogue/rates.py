"""Rates with their intervals: raw and specific agreement, and each category of a reference."""

from collections.abc import Callable, Iterator
from typing import Any

from kappa_xl.catalogue import paper
from kappa_xl.catalogue.declaration import Statistic
from kappa_xl.catalogue.inputs import Data, of_many_raters, of_two_by_two, of_two_raters
from kappa_xl.catalogue.units import COUNT, LABEL, SHARE
from kappa_xl.core.many_raters import pairwise_sums
from kappa_xl.core.options import quoted
from kappa_xl.render.document import Column, Figure, Table

# A category of the reference with this many items fails a rater who matched under half of them.
FEWEST_TO_FAIL = 5
_MOST_CATEGORIES = 60
_COLUMNS = (
    Column("label", "Category", LABEL),
    Column("n", "In the reference", COUNT),
    Column("sensitivity", "Sensitivity", SHARE),
    Column("sensitivity_low", "Lower", SHARE),
    Column("sensitivity_high", "Upper", SHARE),
    Column("precision", "Precision", SHARE),
    Column("precision_low", "Lower", SHARE),
    Column("precision_high", "Upper", SHARE),
)


def _share(key: str, label: str, compute: Callable[[Data], Any], data: Data) -> Figure:
    statistic = Statistic(
        key, label, SHARE, compute, bool, intervals=("wilson",), by_cluster=compute
    )
    return statistic.figure(data)


def raw_agreement(data: Data) -> Figure | None:
    """Return None where the ratings are not categories, or are several trials."""
    if of_two_raters(data):
        return _share("raw", "Raw agreement", lambda data: data.pairs.raw_agreement(), data)
    if of_many_raters(data):
        return _share("raw", "Raw agreement", lambda data: pairwise_sums(data.ratings), data)
    return None


def specific_agreements(data: Data) -> list[Figure]:
    """Return those of two categories. With more, the table by category has them."""

    def of(category: int) -> Figure:
        label = str(data.labels[category])
        return _share(label, label, lambda data: data.pairs.specific_agreement(category), data)

    return [of(0), of(1)] if of_two_by_two(data) else []


def specific_agreement_in_words(figures: list[Figure]) -> str:
    texts = [f"{paper.with_interval(each)} on {quoted(each.label)}" for each in figures]
    return f"Specific agreement: {', and '.join(texts)}."


def reference_table(data: Data) -> Table:
    """Return each category's sensitivity and precision against the reference."""

    def row(category: int) -> list[object]:
        found = _share("", "", lambda data: data.pairs.sensitivity(category), data)
        right = _share("", "", lambda data: data.pairs.precision(category), data)
        parts = (part for f in (found, right) for part in (f.estimate, f.low, f.high))
        return [data.labels[category], data.table.column_totals[category], *parts]

    applies = data.settings.has_reference and of_two_raters(data)
    size = len(data.labels) if applies and len(data.labels) <= _MOST_CATEGORIES else 0
    # With a positive label, sensitivity and specificity say the same.
    title = None if data.settings.positive else "Each category against the reference"
    return Table(title, _COLUMNS, list(map(row, range(size))), "against_reference")


def missed_categories(data: Data) -> Iterator[str]:
    """Yield why a rater fails whatever kappa is: a category of the reference is mostly missed."""
    if not (data.settings.has_reference and data.has_ratings and data.are_categories):
        return
    reference = len(data.raters) - 1
    if data.has_trials and data.persons[reference] is not None:
        return
    counts = sum(data.ratings.table(rater, reference).counts for rater in range(reference))
    for category, label in enumerate(data.labels):
        matched, total = counts[category, category], counts[:, category].sum()  # type: ignore[index]
        if total >= FEWEST_TO_FAIL * reference and 2 * matched < total:
            share = f"{matched:,} of {total:,}"
            yield f"only {share} that the reference calls {quoted(label)} were matched"
