"""Figures as a paper prints them, such as 0.63 (0.50 to 0.76)."""

from collections.abc import Sequence
from typing import cast

from kappa_xl.catalogue import STATISTICS
from kappa_xl.catalogue.pooling import Pooled
from kappa_xl.catalogue.units import level_text, percent
from kappa_xl.render.document import Column, Figure, Highlight, Section, Table


def with_interval(figure: Figure) -> str:
    """Return the estimate, with its limits in brackets if it has them."""
    if figure.estimate is None:
        return "not defined"
    if figure.low is None or figure.high is None:
        return figure.unit.in_prose([figure.estimate])[0]
    estimate, low, high = figure.unit.in_prose([figure.estimate, figure.low, figure.high])
    return f"{estimate} ({low} to {high})"


def highlights(main: Figure, level: float, agreed: float | None, items: int) -> list[Highlight]:
    """Return what a reader looks for first, with the main figure at the front."""
    interval = "" if main.low is None else f" ({level_text(level)} CI)"
    found = [Highlight(main.full_label + interval, with_interval(main))]
    if agreed is not None:
        found.append(Highlight("Raw agreement", percent(agreed)))
    return [*found, Highlight("Items", f"{items:,}")]


def table(sections: Sequence[Section], level: float, pooled: Pooled | None) -> Table:
    """Return a table of texts: a row for each figure, or for each of several analyses."""
    interval = f"({level_text(level)} CI)"
    if len(sections) == 1:
        return _of_one_analysis(sections[0], interval)
    in_summary = {each.key for each in STATISTICS if each.is_in_summary}
    shown = [[s.main, *(f for f in s.coefficients if f.key in in_summary)] for s in sections]
    labels = list(dict.fromkeys(figure.full_label for figures in shown for figure in figures))
    has_agreement = any(section.data["raw_agreement"] is not None for section in sections)
    columns = [
        Column("name", "Analysis"),
        Column("n", "Items"),
        Column("raw_agreement", "Raw agreement" if has_agreement else None),
        *(Column(label, f"{label} {interval}") for label in labels),
    ]
    rows: list[list[object]] = []
    for section, figures in zip(sections, shown, strict=True):
        texts = {figure.full_label: with_interval(figure) for figure in figures}
        items = f"{section.data['n']:,}"
        rows.append([section.title, items, _raw_agreement(section), *map(texts.get, labels)])
    if pooled:
        blanks = [None] * (len(labels) - 1)
        rows.append(["Pooled", f"{pooled.n:,}", None, with_interval(pooled.figure), *blanks])
    return Table("Table", columns, rows)


def _of_one_analysis(section: Section, interval: str) -> Table:
    rows = [["Items", f"{section.data['n']:,}"]]
    if agreed := _raw_agreement(section):
        rows.append(["Raw agreement", agreed])
    rows += [[figure.full_label, with_interval(figure)] for figure in section.coefficients]
    columns = [Column("label", "Statistic"), Column("estimate", f"Estimate {interval}")]
    return Table("Table", columns, rows)


def _raw_agreement(section: Section) -> str | None:
    agreed = section.data["raw_agreement"]
    return None if agreed is None else percent(cast(float, agreed))
