"""A result as figures, tables, cautions and sentences, before it is laid out."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

# As a unit's number format: as many places as the value's text has.
AS_WRITTEN = "as written"


@dataclass(frozen=True)
class Unit:
    """What kind of value something is, and so how it is written, banded and plotted."""

    text: Callable[[Any], str]
    # In a workbook. A value that has none goes there as its text.
    number_format: str | None = None
    least: float = -math.inf
    most: float = math.inf
    axis: str = ""
    band: Callable[[float], str] | None = None
    band_scale: str = ""
    # The name and the upper end of each band, for a plot.
    bands: Sequence[tuple[str, float]] = ()
    # Writes an estimate and its limits to the same places, where `text` is too exact for a paper.
    rounded_alike: Callable[[Sequence[float]], list[str]] | None = None

    def in_prose(self, values: Sequence[float]) -> list[str]:
        """Return an estimate and its limits as a sentence or a paper's table has them."""
        return self.rounded_alike(values) if self.rounded_alike else list(map(self.text, values))


TEXT = Unit(str)


@dataclass(frozen=True)
class Figure:
    """An estimate and its interval, as far as they are defined. `reason` says why not."""

    key: str
    label: str
    unit: Unit
    estimate: float | None = None
    se: float | None = None
    low: float | None = None
    high: float | None = None
    method: str | None = None
    reason: str | None = None
    # Such as "linear weights". A name that stands alone, as in a paper, must carry it.
    variant: str = ""
    # Of a share: so many, of so many.
    count: tuple[int, int] | None = None

    @property
    def full_label(self) -> str:
        return f"{self.label}, {self.variant}" if self.variant else self.label

    @property
    def band(self) -> str | None:
        band, estimate = self.unit.band, self.estimate
        return band(estimate) if band and estimate is not None else None


class Quantity(NamedTuple):
    """A cell whose unit is not that of its column."""

    value: object
    unit: Unit


class Column(NamedTuple):
    """Only programs get a column that has no heading."""

    key: str
    heading: str | None
    unit: Unit = TEXT


@dataclass(frozen=True)
class Table:
    """Programs get a table that has a key, and people one that has a title and rows."""

    title: str | None
    columns: Sequence[Column]
    rows: Sequence[Sequence[object]]
    key: str | None = None
    note: str = ""

    @property
    def shown_columns(self) -> list[Column]:
        return [column for column in self.columns if column.heading is not None]

    def shown_rows(self) -> list[list[Quantity]]:
        return [
            [
                cell if isinstance(cell, Quantity) else Quantity(cell, column.unit)
                for cell, column in zip(row, self.columns, strict=True)
                if column.heading is not None
            ]
            for row in self.rows
        ]


class Scatter(NamedTuple):
    """Points, with labelled level lines across them: the first solid, and the others dashed."""

    title: str
    axes: tuple[str, str]
    points: Sequence[tuple[float, float]]
    lines: Mapping[str, float]
    note: str


class Highlight(NamedTuple):
    """A figure that a report shows first and large."""

    caption: str
    text: str


class Verdict(NamedTuple):
    holds: bool
    text: str
    limit: float


@dataclass(frozen=True)
class Section:
    """One analysis. The sentence and the verdict are about the first of its coefficients."""

    name: str
    coefficients: Sequence[Figure]
    overview: Table  # of the coefficients
    # What people call it: in full, and on a tab.
    title: str = ""
    short_title: str = ""
    highlights: Sequence[Highlight] = ()
    facts: Sequence[str] = ()
    further_figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()
    cautions: Sequence[str] = ()
    sentence: str | None = None
    verdict: Verdict | None = None
    # It ends in a row and a column of totals. A cross table also names its rows and its columns.
    counts: Table | None = None
    crossed: tuple[str, str] | None = None
    # A list and a plot of the items, made only where they are shown.
    listing: Callable[[], Table] | None = None
    plot: Callable[[], Scatter] | None = None
    # What programs are told besides.
    data: Mapping[str, object] = field(default_factory=dict)

    @property
    def main(self) -> Figure:
        return self.coefficients[0]


@dataclass(frozen=True)
class Document:
    title: str
    source: str
    notes: Sequence[str]
    sections: Sequence[Section]
    # A row for each section, where there are several, and then one for the pooled figure.
    summary: Table | None
    # The results as texts that are ready to paste.
    for_a_paper: Table
    # What the bars of a chart are, such as "95% confidence interval".
    interval: str
    methods: str
    data: Mapping[str, object]
    pooled: Figure | None = None
    # Between the analyses. It may have no rows.
    differences: Table | None = None
    # Analyses of all groups together, which only the summary shows.
    totals: Sequence[Section] = ()

    @property
    def what_was_read(self) -> str:
        return " ".join([f"Source: {self.source}.", *self.notes])
