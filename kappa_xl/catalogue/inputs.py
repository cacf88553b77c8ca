"""Typed inputs: the kinds of argument with their help and converters, and a statistic's data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, TypeAlias

from kappa_xl.core.bland_altman import BlandAltman, bland_altman
from kappa_xl.core.cohen import Agreement, CohenKappa, agreement, cohen_kappa
from kappa_xl.core.errors import InputError
from kappa_xl.core.icc import FORMS
from kappa_xl.core.item_rates import RatedPairs
from kappa_xl.core.options import quoted
from kappa_xl.core.ratings import Ratings
from kappa_xl.core.table import MAX_CATEGORIES, CountTable, Label
from kappa_xl.core.weights import WeightsLike
from kappa_xl.reading.cells import (
    as_grid,
    read_level,
    read_number,
    read_truth,
    read_weights,
    read_word,
)
from kappa_xl.reading.count_tables.table import read_count_table
from kappa_xl.reading.datasets import Dataset
from kappa_xl.reading.labels import label_key
from kappa_xl.reading.ranges import Arguments, RatingsRange, read_block
from kappa_xl.reading.setup import Analysis
from kappa_xl.render.cells import LONGEST_TEXT


@dataclass(frozen=True)
class Kind:
    """`read` takes the argument's cells, and those of the arguments that it `needs`.

    A parameter may add help of its own, as in Annotated[Table, "..."].
    """

    help: str = ""
    read: Callable[..., object] | None = None
    needs: tuple[str, ...] = ()
    is_word: bool = False

    def convert(self, name: str, cells: Mapping[str, object]) -> object:
        if self.is_word:
            return read_word(cells.get(name), name)
        given = [cells.get(each) for each in (name, *self.needs)]
        return self.read(*given) if self.read else given[0]


def uses_numbers(choice: object) -> bool:
    """Whether a metric or a form of the ICC, given as cells, takes the labels for numbers."""
    return label_key(as_grid(choice)[0][0]) in ("ordinal", "interval", "ratio", *FORMS)


def _read_ratings(
    cells: object, categories: object, layout: object, missing: object, metric: object
) -> RatingsRange:
    return read_block(cells, Arguments(categories, layout, missing, uses_numbers(metric)))


def _read_measurements(cells: object, layout: object, missing: object) -> RatingsRange:
    return read_block(cells, Arguments(None, layout, missing, uses_numbers=True))


_RAW = "Raw ratings: a row for each item and a column for each rater, without an id column."

Cells: TypeAlias = Annotated[object, Kind()]
Word: TypeAlias = Annotated[str, Kind(is_word=True)]
Number: TypeAlias = Annotated[float, Kind(read=read_number)]
TABLE_HELP = (
    "A square table of counts, rater A in rows and rater B in columns, with or without headings."
)
Table: TypeAlias = Annotated[CountTable, Kind(TABLE_HELP, read_count_table)]
Weights: TypeAlias = Annotated[
    WeightsLike,
    Kind('"none" (default), "linear", "quadratic", or a square range of weights.', read_weights),
]
Level: TypeAlias = Annotated[
    float, Kind("The confidence level: 0.95 by default; 95 means the same.", read_level)
]
RawRatings: TypeAlias = Annotated[
    RatingsRange, Kind(_RAW, _read_ratings, needs=("categories", "layout", "missing", "metric"))
]
Measurements: TypeAlias = Annotated[
    RatingsRange, Kind(_RAW, _read_measurements, needs=("layout", "missing"))
]
Categories: TypeAlias = Annotated[
    Cells, "All the categories, in the order of the scale. By default, those that occur."
]
Layout: TypeAlias = Annotated[
    Cells,
    '"counts" if each column is a category and counts its raters. "ratings" confirms the cells as '
    'they stand; so do "headings" and "no-headings", which also say what the first row is.',
]
PairLayout: TypeAlias = Annotated[
    Cells,
    '"ratings" confirms the cells as they stand; so do "headings" and "no-headings", which also '
    "say what the first row is.",
]
WithLabels: TypeAlias = Annotated[
    bool, Kind("TRUE adds a row and a column of headings to the result.", read_truth)
]
Missing: TypeAlias = Annotated[Cells, "A label, or a range of labels, that means not rated."]
Clusters: TypeAlias = Annotated[
    Cells, "Where items are not independent: a column that names each one's patient or other unit."
]


@dataclass(frozen=True)
class Data:
    """What every statistic takes. It keeps the results that several of them share."""

    source: Ratings | CountTable
    settings: Analysis
    # With repeated trials: whose each column is. The reference is nobody's.
    persons: tuple[str | None, ...] = ()

    @classmethod
    def of(cls, dataset: Dataset, settings: Analysis) -> "Data":
        data, whose = cls(dataset.data, settings), dataset.persons
        if whose is None:
            return data
        if not data.are_categories or settings.metric:
            raise InputError("Trials are analysed as categories or grades, and by kappa alone.")
        return replace(data, persons=tuple(whose[name] for name in data.raters))

    @property
    def has_trials(self) -> bool:
        return bool(self.persons)

    @cached_property
    def trials(self) -> dict[str, list[int]]:
        """Each rater's columns."""
        found: dict[str, list[int]] = {}
        for column, person in enumerate(self.persons):
            if person is not None:
                found.setdefault(person, []).append(column)
        return found

    @property
    def has_clusters(self) -> bool:
        return self.has_ratings and self.ratings.clusters is not None

    @cached_property
    def pairs(self) -> RatedPairs:
        """Two raters' ratings: item by item where they are in clusters, or else cell by cell."""
        return (
            RatedPairs.of_ratings(self.ratings)
            if self.has_clusters
            else RatedPairs.of_table(self.table)
        )

    @property
    def has_ratings(self) -> bool:
        return isinstance(self.source, Ratings)

    @property
    def ratings(self) -> Ratings:
        if not isinstance(self.source, Ratings):
            raise InputError("Alpha's metrics and the ICC need raw ratings, not a table of counts.")
        return self.source

    @property
    def raters(self) -> tuple[str, ...]:
        return self.ratings.raters if self.has_ratings else ("Rater A", "Rater B")

    @property
    def knows_raters(self) -> bool:
        return not self.has_ratings or self.ratings.knows_raters

    @property
    def n(self) -> int:
        return self.ratings.n_used if self.has_ratings else self.table.n

    @property
    def n_dropped(self) -> int:
        return self.ratings.n_dropped if self.has_ratings else 0

    @property
    def labels(self) -> tuple[Label, ...]:
        return self.ratings.scale.labels if self.has_ratings else self.table.names

    @property
    def are_categories(self) -> bool:
        """Kappa would take each measured value for a category of its own."""
        metric = self.settings.metric
        are_ranks = metric == "ordinal" and len(self.labels) > MAX_CATEGORIES
        return not (self.settings.are_measurements or are_ranks)

    @cached_property
    def table(self) -> CountTable:
        return self.source.table() if isinstance(self.source, Ratings) else self.source

    @cached_property
    def agreement(self) -> Agreement:
        return agreement(self.table, self.settings.weights)

    @cached_property
    def kappa(self) -> CohenKappa:
        return cohen_kappa(self.table, self.settings.weights)

    @cached_property
    def bland_altman(self) -> BlandAltman:
        return bland_altman(self.ratings, self.settings.level)


def of_two_raters(data: Data) -> bool:
    is_a_pair = data.knows_raters and len(data.raters) == 2
    return data.are_categories and is_a_pair and not data.has_trials


def of_two_by_two(data: Data) -> bool:
    return of_two_raters(data) and data.table.size == 2


def of_many_raters(data: Data) -> bool:
    return data.are_categories and not (of_two_raters(data) or data.has_trials)


def check_labels_fit(table: CountTable) -> None:
    """For a function that puts labels in a block, all of which one long text would spoil."""
    for position, label in enumerate(map(str, table.names), 1):
        if (length := len(label.encode("utf-16-le", "replace")) // 2) > LONGEST_TEXT:
            raise InputError(
                f"Category {position}, {quoted(label)}, has {length:,} characters, and Excel takes "
                f"{LONGEST_TEXT} in a result of several cells; shorten that label."
            )
