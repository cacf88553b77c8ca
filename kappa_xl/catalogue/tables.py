"""The tables of a report that no single statistic owns."""

from collections.abc import Sequence

from kappa_xl.catalogue import STATISTICS
from kappa_xl.catalogue.pooling import Pooled
from kappa_xl.catalogue.units import COUNT, METHOD, NUMBER, counted, level_text
from kappa_xl.core.ratings import Ratings
from kappa_xl.reading.datasets import Dataset
from kappa_xl.reading.labels import spelling
from kappa_xl.reading.setup import Analysis
from kappa_xl.render.document import Column, Figure, Quantity, Section, Table

# More rows than anyone adjudicates, and they would take minutes to write.
MAX_LISTED_DISAGREEMENTS = 20_000
# With more raters than this, an item's ratings share one cell.
MAX_RATER_COLUMNS = 12


def coefficients(figures: Sequence[Figure], settings: Analysis) -> Table:
    has_error = any(figure.se is not None for figure in figures)
    estimate, *rest = _columns(figures)
    error = Column("se", "SE" if has_error else None, NUMBER)
    rows = [[f.label, _cells(f)[0], f.se, *_cells(f)[1:]] for f in figures]
    title = f"Results, with {level_text(settings.level)} confidence intervals"
    return Table(title, [Column("label", "Statistic"), estimate, error, *rest], rows)


def summary(sections: Sequence[Section], settings: Analysis, pooled: Pooled | None) -> Table:
    """The main coefficient of each code, group or rater, and under them the pooled one."""
    keys = [each.key for each in STATISTICS if each.is_in_summary]
    beside = {f.key: f for section in sections for f in section.coefficients if f.key in keys}
    is_judged = settings.minimum is not None
    columns = [
        Column("name", "Analysis"),
        Column("label", "Coefficient"),
        Column("n", "Items", COUNT),
        *_columns([section.main for section in sections]),
        *(
            Column(figure.key + part, heading, figure.unit)
            for figure in beside.values()
            for part, heading in (("", figure.label), ("_low", "Lower"), ("_high", "Upper"))
        ),
        Column("verdict", f"Minimum {settings.minimum:g}" if is_judged else None),
    ]
    rows = []
    for s in sections:
        own = {f.key: (f.estimate, f.low, f.high) for f in s.coefficients}
        others = (part for key in beside for part in own.get(key, (None,) * 3))
        verdict = s.verdict and ("PASS" if s.verdict.holds else "FAIL")
        rows.append([s.title, s.main.label, s.data["n"], *_cells(s.main), *others, verdict])
    if pooled:
        blanks = [None] * (3 * len(beside) + 1)
        rows.append(["All", pooled.figure.label, pooled.n, *_cells(pooled.figure), *blanks])
    title = f"Summary, with {level_text(settings.level)} confidence intervals"
    return Table(title, columns, rows, note=pooled.note if pooled else "")


def further_figures(figures: Sequence[Figure]) -> Table:
    defined = (figure for figure in figures if figure.estimate is not None)
    rows = [(figure.label, Quantity(figure.estimate, figure.unit)) for figure in defined]
    return Table(
        "Further figures", [Column("label", "Figure"), Column("value", "Value", NUMBER)], rows
    )


def disagreements(dataset: Dataset, ratings: Ratings) -> Table:
    disputed = ratings.disputed_items()
    listed = disputed[:MAX_LISTED_DISAGREEMENTS]
    by_column = len(ratings.raters) <= MAX_RATER_COLUMNS
    rows = []
    for item, codes in ratings.of_each(listed):
        given = {rater: spelling(ratings.scale.labels[code]) for rater, code in codes.items()}
        if by_column:
            cells = [given.get(rater) for rater in range(len(ratings.raters))]
        else:
            cells = ["; ".join(f"{ratings.raters[at]}: {text}" for at, text in given.items())]
        rows.append([dataset.item_name(item), *cells])
    headings = ("Item", *(ratings.raters if by_column else ("Ratings",)))
    extent = f" The first {len(listed):,} are listed." if len(listed) < len(disputed) else ""
    note = f"The ratings differ on {counted(len(disputed), 'item')} of {ratings.n_used:,}."
    columns = [Column("", heading) for heading in headings]
    return Table("Disagreements", columns, rows, note=note + extent)


def _columns(figures: Sequence[Figure]) -> list[Column]:
    scales = ", ".join(sorted({figure.unit.band_scale for figure in figures} - {""}))
    return [
        Column("estimate", "Estimate", NUMBER),
        Column("low", "Lower", NUMBER),
        Column("high", "Upper", NUMBER),
        Column("method", "Interval", METHOD),
        Column("band", f"Band ({scales})" if scales else None),
    ]


def _cells(figure: Figure) -> list[object]:
    numbers = (figure.estimate, figure.low, figure.high)
    return [*(Quantity(number, figure.unit) for number in numbers), figure.method, figure.band]
