"""A study's datasets into one document, from every statistic that applies to them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from kappa_xl.catalogue import (
    STATISTICS,
    cautions,
    comparisons,
    measurements,
    paper,
    pooling,
    rates,
    tables,
    trials,
    wording,
)
from kappa_xl.catalogue.categories import category_tables, counts_table
from kappa_xl.catalogue.declaration import Statistic
from kappa_xl.catalogue.inputs import Data, of_two_raters
from kappa_xl.catalogue.many_raters import has_pairs, pairs_table
from kappa_xl.catalogue.titles import titles
from kappa_xl.catalogue.units import level_text
from kappa_xl.core.errors import InputError, KappaError
from kappa_xl.core.many_raters import NOTHING_TO_COMPARE
from kappa_xl.core.units import INTERVALS
from kappa_xl.reading.datasets import Dataset, Study
from kappa_xl.reading.setup import Analysis
from kappa_xl.render.document import Document, Figure, Section, Table
from kappa_xl.version import __version__

_MOST_SPELLINGS = 20
_CLUSTERS_NOTE = (
    "The items are summed within each cluster, and no test is given that assumes independent "
    "items. The beta interval over clusters is kappa_xl's own; a t interval matches other programs."
)


def report(study: Study, settings: Analysis, datasets: Iterable[Dataset] = ()) -> Document:
    """`datasets` may wrap the study's own, to show progress.

    One that is refused does not stop the others, unless all of them are.
    """
    sections, refusals, analyses = [], [], []
    notes: dict[str, None] = {}
    names = titles(study.datasets, has_reference=settings.has_reference)
    for dataset, title in zip(datasets or study.datasets, names, strict=True):
        data = Data.of(dataset, settings)
        statistics = _statistics(data)
        analyses.append((dataset, data, statistics[0]))
        notes |= {each.method_note: None for each in statistics}
        notes |= {_CLUSTERS_NOTE: None} if data.has_clusters else {}
        try:
            section = _section(dataset, data, statistics)
        except KappaError as error:
            refusals.append(error)
            section = _refused(dataset, data, statistics[0], str(error))
        if settings.minimum is not None:
            faults = list(rates.missed_categories(data)) if section.main.low is not None else []
            section = replace(
                section, verdict=wording.verdict(section.main, settings.minimum, faults)
            )
        sections.append(replace(section, title=title.whole, short_title=title.short))
    if len(refusals) == len(sections):
        raise refusals[0]
    scales = {figure.unit.band_scale for each in sections for figure in each.coefficients} - {""}
    bands = (f"Bands are those of {scale}, and only a convention." for scale in sorted(scales))
    pooled = pooling.pooled([each[:2] for each in analyses])
    totals = list(_totals(study, settings)) if len(sections) > len(study.totals) else []
    differences = comparisons.differences(study.panels, analyses, settings)
    return Document(
        "Agreement report",
        study.source,
        study.notes + _changes_in_all(study) if len(sections) > 1 else study.notes,
        sections,
        tables.summary([*sections, *totals], settings, pooled) if len(sections) > 1 else None,
        paper.table([*sections, *totals], settings.level, pooled),
        f"{level_text(settings.level)} confidence interval",
        " ".join(filter(None, [*notes, *bands])),
        {"version": __version__}
        | {name: getattr(settings, name) for name in ("weights", "level", "minimum")}
        | ({"homogeneity": pooled.homogeneity} if pooled else {}),
        pooled.figure if pooled else None,
        differences,
        totals,
    )


def _totals(study: Study, settings: Analysis) -> Iterator[Section]:
    """Yield each rater against the reference in all groups together. These are not judged."""
    for dataset in study.totals:
        data = Data.of(dataset, settings)
        with suppress(KappaError):  # the groups' analyses say why
            yield replace(_section(dataset, data, _statistics(data)), title=dataset.name)


def _changes_in_all(study: Study) -> list[str]:
    """Return what was done to the labels, since a summary may stand in for the analyses."""
    whole = (replace(dataset, n_incomplete=0) for dataset in study.datasets)
    return list(dict.fromkeys(line for each in whole for line in wording.changes_in_words(each)))


def _that_apply(role: str, data: Data) -> list[Statistic]:
    found = [each for each in STATISTICS if each.role == role and each.applies(data)]
    return [each for each in found if not (each.is_a_test and data.has_clusters)]


def _statistics(data: Data) -> list[Statistic]:
    """Return the coefficients, with those that were asked for first, and then their companions."""
    requested = _that_apply("requested", data)
    keys = {each.key for each in requested}
    coefficients = requested + [s for s in _that_apply("coefficient", data) if s.key not in keys]
    if not coefficients:
        raise InputError("Agreement needs two raters, or two trials of one.")
    _check_settings(coefficients, data)
    return coefficients + _that_apply("companion", data)


def _check_settings(coefficients: Sequence[Statistic], data: Data) -> None:
    settings = data.settings
    least, most = coefficients[0].unit.least, coefficients[0].unit.most
    if settings.minimum is not None and not least <= settings.minimum <= most:
        raise InputError(f"The minimum is for the coefficient, and so from {least:g} to {most:g}.")
    intervals = [name for each in coefficients for name in each.intervals]
    if settings.method not in ("auto", *(INTERVALS if data.has_clusters else intervals)):
        raise InputError(f"No coefficient here has a {settings.method} interval; choose another.")


def _section(dataset: Dataset, data: Data, statistics: Sequence[Statistic]) -> Section:
    if not data.n:
        return _refused(dataset, data, statistics[0], NOTHING_TO_COMPARE)
    coefficients = [each.figure(data) for each in statistics]
    further = [each.figure(data) for each in _that_apply("further", data)]
    main, raw, pairs = coefficients[0], rates.raw_agreement(data), pairs_table(data)
    agreed, rest = raw.estimate if raw else None, comparisons.against_the_rest(data)
    specific = rates.specific_agreements(data)
    given = [
        (s, f) for s, f in zip(statistics, coefficients, strict=True) if f.estimate is not None
    ]
    doubts = [
        *dataset.cautions,
        *dict.fromkeys(figure.reason for figure in coefficients),
        *(each.caution(data) for each, _ in given if each.caution),
        *cautions.for_report(data, main, agreed),
        pairs.note,
        rest.note,
    ]
    sentence = None
    if main.estimate is not None:
        result = wording.result_in_words(_subject(statistics[0], data), main, data.settings.level)
        for statistic, figure in given:
            if statistic.role == "companion" or (statistic.is_in_sentence and figure is not main):
                result += wording.companion_in_words(_subject(statistic, data), figure)
        sentence = wording.report_sentence(dataset, data, result, agreed)
    counts, for_programs = _counts(data)
    own_facts = dict.fromkeys(each.fact(data) for each, _ in given if each.fact)
    is_plotted = any(each is measurements.MEAN_DIFFERENCE for each, _ in given)
    return Section(
        dataset.name,
        coefficients,
        tables.coefficients(coefficients, data.settings),
        highlights=paper.highlights(main, data.settings.level, agreed, data.n),
        facts=_facts(dataset, data, raw, specific) + list(filter(None, own_facts)),
        further_figures=further,
        tables=[
            pairs,
            rest,
            trials.within_each_rater(data),
            rates.reference_table(data),
            *category_tables(data),
            tables.further_figures(further),
        ],
        cautions=list(filter(None, doubts)),
        sentence=sentence,
        counts=counts,
        crossed=(data.raters[0], data.raters[1]) if of_two_raters(data) else None,
        listing=partial(tables.disagreements, dataset, data.ratings) if data.has_ratings else None,
        plot=partial(measurements.plot, data) if is_plotted else None,
        data=_what_was_read(data) | _rates_for_programs(raw, specific) | for_programs,
    )


def _subject(statistic: Statistic, data: Data) -> str:
    """Return what a sentence calls a statistic."""
    return statistic.in_words(data) if statistic.in_words else statistic.without_value(data).label


def _refused(dataset: Dataset, data: Data, main: Statistic, reason: str) -> Section:
    figures = [main.without_value(data, reason)]
    no_rows: dict[str, list[object]] = {key: [] for key in ("pairs", "by_category", "confusions")}
    return Section(
        dataset.name,
        figures,
        tables.coefficients(figures, data.settings),
        highlights=paper.highlights(figures[0], data.settings.level, None, data.n),
        facts=_facts(dataset, data, None, []),
        cautions=[reason, *dataset.cautions],
        data=_what_was_read(data) | no_rows,
    )


def _what_was_read(data: Data) -> dict[str, object]:
    return {
        "n": data.n,
        "n_dropped": data.n_dropped,
        "n_clusters": data.ratings.n_clusters if data.has_ratings else None,
        "raters": data.raters if data.knows_raters else [],
        "categories": data.labels,
        "spellings_merged": data.ratings.scale.merged if data.has_ratings else [],
        **dict.fromkeys(("raw_agreement", "rater_totals", "table")),
    }


def _counts(data: Data) -> tuple[Table | None, dict[str, object]]:
    """Two raters' table, or many raters' totals: for people, and for programs."""
    if of_two_raters(data):
        parts = ("counts", "row_totals", "column_totals")
        table = {name: getattr(data.table, name).tolist() for name in parts}
        title = f"{data.raters[0]} in rows, {data.raters[1]} in columns"
        return counts_table(title, data.labels, data.labels, table["counts"]), {"table": table}
    if has_pairs(data):
        totals, title = data.ratings.totals_by_rater.tolist(), "Ratings by rater and category"
        return counts_table(title, data.raters, data.labels, totals), {"rater_totals": totals}
    return None, {}


def _rates_for_programs(raw: Figure | None, specific: Sequence[Figure]) -> dict[str, object]:
    parts = ("estimate", "low", "high")
    return {
        "raw_agreement": raw and raw.estimate,
        "raw_agreement_interval": raw and [raw.low, raw.high],
        "specific_agreement": {f.label: {p: getattr(f, p) for p in parts} for f in specific},
    }


def _facts(dataset: Dataset, data: Data, raw: Figure | None, specific: list[Figure]) -> list[str]:
    """What was counted, and how."""
    lines = [f"Items used: {data.n:,}."]
    if data.has_ratings:
        lines[0] += f" Items dropped, with fewer than two ratings: {data.n_dropped:,}."
        if data.has_clusters:
            lines[0] += f" Clusters: {data.ratings.n_clusters:,}."
        merged = wording.merged_spellings(data.ratings)
        lines += [f"Spellings merged: {text}" for text in merged[:_MOST_SPELLINGS]]
        if len(merged) > _MOST_SPELLINGS:
            lines.append(
                f"Spellings were merged for {len(merged) - _MOST_SPELLINGS:,} more labels."
            )
    lines += wording.changes_in_words(dataset)
    if raw is not None:
        lines.append(
            f"Raw agreement: {paper.with_interval(raw)}. Weights: {data.settings.weights!s}."
        )
        lines[-1] += f" {rates.specific_agreement_in_words(specific)}" if specific else ""
    return lines
