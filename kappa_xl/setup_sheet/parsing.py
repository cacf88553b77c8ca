"""A form as the Setup that it says. An error names its cell."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from kappa_xl.core.accuracy import as_prevalence
from kappa_xl.core.errors import KappaError
from kappa_xl.core.options import listed, quoted
from kappa_xl.reading.applying.wide import nameless_code
from kappa_xl.reading.cells import read_level, read_number
from kappa_xl.reading.doubts import Seen
from kappa_xl.reading.labels import label_key
from kappa_xl.reading.row_lists import read_rows
from kappa_xl.reading.setup import (
    Analysis,
    ColumnRole,
    DecimalMark,
    Labels,
    Layout,
    Role,
    Setup,
    Source,
)
from kappa_xl.setup_sheet import form, settings
from kappa_xl.setup_sheet.form import Form, Row
from kappa_xl.setup_sheet.memory import Memory
from kappa_xl.setup_sheet.parsing_labels import labels_in, whole_number


class Earlier(NamedTuple):
    """A source as it was written, before the user changed anything."""

    source: Source
    memory: Memory


@dataclass(frozen=True)
class SavedSetup:
    setup: Setup
    seen: Seen
    # For each source. One that the user has added has no file, and the columns of the first.
    earlier: Sequence[Earlier]
    earlier_layout: Layout | None
    earlier_source_count: int


def parse(sheet: Form) -> SavedSetup:
    """Return the Setup that the cells say now, with what was shown when they were written."""
    rows = _source_rows(sheet)
    written = sheet.as_written()
    earlier = [Earlier(_source(row.as_written(), written), Memory.read(row.memo)) for row in rows]
    layout = _chosen(settings.LAYOUT, written)
    return SavedSetup(setup_in(sheet), _seen(sheet), earlier, layout, len(_source_rows(written)))


def setup_in(sheet: Form) -> Setup:
    sources: list[Source] = []
    for row in _source_rows(sheet):
        file = row[form.FILE] or (sources[-1].file if sources else "")
        if not file:
            raise row.error(form.FILE, "Name the workbook that holds the data.")
        sources.append(replace(_source(row, sheet), file=file))
    typed_counts = sheet.one(settings.TYPED_COUNTS.key)[form.VALUE] or None
    setup = Setup(
        sources=tuple(sources),
        typed_counts=typed_counts,
        layout=None if typed_counts else _chosen(settings.LAYOUT, sheet),
        where=_filters(sheet),
        repeats=_chosen(settings.REPEATS, sheet),
        join=_chosen(settings.JOIN, sheet),
        only_complete_items=_chosen(settings.COMPLETE, sheet),
        is_confirmed=_chosen(settings.CONFIRMED, sheet),
    )
    if typed_counts and sources:
        row = sheet.one(settings.TYPED_COUNTS.key)
        raise row.error(form.VALUE, "To use typed counts, clear the rows under Data.")
    # The first rater was filled in for the user, so it goes when the raters' names do.
    row = sheet.one(settings.FIRST_RATER.key)
    if setup.has(Role.RATER) or row.is_changed(form.VALUE):
        setup = replace(setup, first_rater=row[form.VALUE] or None)
    analysis = replace(_analysis(sheet), has_reference=setup.has(Role.REFERENCE))
    return _with_labels(replace(setup, analysis=analysis), sheet)


def _chosen(setting: settings.Setting, sheet: Form) -> Any:
    row = sheet.one(setting.key)
    return _choice(row, form.VALUE, setting.choices) if row[form.VALUE] else setting.default


def _choice(row: Row, column: int, choices: Mapping[str, Any]) -> Any:
    for choice, value in choices.items():
        if label_key(choice) == label_key(row[column]):
            return value
    raise row.error(column, f"{quoted(row[column])} is not one of {listed(choices, len(choices))}.")


def _read(row: Row, column: int, read: Callable[[str], Any]) -> Any:
    """Return what `read` makes of a cell, or None if the cell is empty."""
    try:
        return read(row[column]) if row[column] else None
    except KappaError as error:
        raise row.error(column, error) from error


def _number(setting: settings.Setting, sheet: Form, check: Callable[[float], float]) -> Any:
    """The cell is text, so it may have the decimal comma that the user types everywhere else."""

    def number_in(text: str) -> float:
        # To 15 digits, since a hundredth of 83.33 is not quite 0.8333.
        return float(f"{check(read_number(text.replace(',', '.'))):.15g}")

    return _read(sheet.one(setting.key), form.VALUE, number_in)


def _analysis(sheet: Form) -> Analysis:
    kind = _chosen(settings.KIND, sheet)
    analysis = Analysis(
        weights="none" if kind == settings.MEASUREMENTS else kind,
        level=read_level(_number(settings.LEVEL, sheet, read_level)),
        method=_chosen(settings.METHOD, sheet),
        metric=_chosen(settings.METRIC, sheet),
        icc_form=_chosen(settings.ICC_FORM, sheet),
        minimum=_number(settings.MINIMUM, sheet, float),
        positive=sheet.one(settings.POSITIVE.key)[form.VALUE] or None,
        prevalence=_number(settings.PREVALENCE, sheet, as_prevalence),
    )
    if kind == settings.MEASUREMENTS and not analysis.are_measurements:
        return replace(analysis, icc_form=settings.USUAL_ICC)
    if kind != settings.MEASUREMENTS and analysis.are_measurements:
        row = sheet.one((settings.ICC_FORM if analysis.icc_form else settings.METRIC).key)
        raise row.error(form.VALUE, "This is for measurements. Clear it, or say that they are.")
    return analysis


def _source_rows(sheet: Form) -> list[Row]:
    """Return the rows that name a source. Among several, clearing its sheet takes one out."""
    rows = [row for row in sheet.all(form.SOURCE) if row[form.FILE] or row[form.SHEET_NAME]]
    kept = [
        row
        for row in rows
        if row[form.SHEET_NAME] or row.is_changed(form.FILE) or not row.is_changed(form.SHEET_NAME)
    ]
    return kept or rows[:1]


def _source(row: Row, sheet: Form) -> Source:
    def rows_in(text: str) -> tuple[int, ...]:
        return () if label_key(text) in (form.NO_HEADINGS, "none") else read_rows(text, "It")

    source = Source(
        row[form.FILE],
        sheet=row[form.SHEET_NAME] or None,
        cells=row[form.CELLS] or None,
        heading_rows=_read(row, form.HEADING_ROWS, rows_in),
        skipped_rows=_read(row, form.SKIPPED_ROWS, rows_in) or (),
        columns=_columns(row.group, sheet),
    )
    for own in (each for each in sheet.all(form.TEXT_FILE) if each.group == row.group):
        marks = {str(mark): mark for mark in DecimalMark}
        separator = _mark(own[form.SEPARATOR])
        if len(separator or "") > 1 or separator in ('"', "\n"):
            raise own.error(form.SEPARATOR, "A separator is one character, (tab) or (space).")
        source = replace(
            source,
            separator=separator,
            decimal=_choice(own, form.DECIMAL, marks) if own[form.DECIMAL] else None,
            encoding=own[form.ENCODING] or None,
        )
    return source


def _mark(text: str) -> str | None:
    return form.MARKS.get(text.casefold(), text) or None


def _columns(group: str, sheet: Form) -> tuple[ColumnRole, ...]:
    """Return a source's own list of columns, or else the first list."""
    listed_rows = sheet.all(form.COLUMN)
    if not any(row.group == group for row in listed_rows):
        group = listed_rows[0].group if listed_rows else ""
    rows = [
        row for row in listed_rows if row.group == group and (row[form.LETTER] or row[form.ROLE])
    ]
    headings = {
        row[form.LETTER]: row[form.HEADING] for row in rows if row.as_written()[form.LETTER]
    }
    rows.sort(key=lambda row: whole_number(row, form.RANK) if row[form.RANK] else math.inf)
    columns = []
    for row in rows:
        letter = row[form.LETTER].upper()
        if letter not in headings:
            raise row.error(form.LETTER, "Give the letter of one of the columns above.")
        role = _choice(row, form.ROLE, {r: r for r in Role}) if row[form.ROLE] else Role.NOT_USED
        code, rater = (row[form.CODE], row[form.RATER]) if role is Role.RATINGS else ("", "")
        columns.append(ColumnRole(letter, role, code, headings[letter], rater))
    has_column_for_each_code = len(_source_rows(sheet)) > 1 or (
        any(column.role is Role.RATER for column in columns)
        and _chosen(settings.LAYOUT, sheet) is Layout.LIST
    )
    return tuple(_with_codes(columns, are_apart=has_column_for_each_code))


def _with_codes(columns: Sequence[ColumnRole], *, are_apart: bool) -> list[ColumnRole]:
    """Return the columns with one spelling for each code, and a code for each that stands apart."""
    rated = [column for column in columns if column.role is Role.RATINGS]
    spellings = {label_key(column.code): column.code for column in reversed(rated)}
    found = []
    for column in columns:
        code = spellings.get(label_key(column.code), "")
        if are_apart and len(rated) > 1 and column in rated and not code:
            code = column.heading or nameless_code(rated.index(column) + 1)
        found.append(replace(column, code=code))
    return found


def _filters(sheet: Form) -> tuple[tuple[str, str], ...]:
    found = []
    for row in sheet.all(form.FILTER):
        name, label = row[form.FILTER_COLUMN], row[form.FILTER_LABEL]
        if bool(name) != bool(label):
            empty = form.FILTER_LABEL if name else form.FILTER_COLUMN
            raise row.error(empty, "To use only some rows, give both a column and a label.")
        if name:
            found.append((name, label))
    return tuple(found)


def _with_labels(setup: Setup, sheet: Form) -> Setup:
    """Return the Setup with the labels of each code that the sheet lists."""
    shared = _several_codes(sheet)
    is_table = setup.layout is Layout.TABLE or setup.typed_counts is not None
    by_code = {
        code: replace(labels_in(rows, setup.analysis, is_table=is_table), **shared)
        for code, rows in _label_rows(sheet).items()
    }
    if positive := setup.analysis.positive:
        finals = {labels.final_label(positive) for labels in by_code.values()}
        if len(finals) == 1:
            setup = replace(setup, analysis=replace(setup.analysis, positive=finals.pop()))
    if is_table or setup.layout is Layout.COUNTS:
        return replace(setup, labels=by_code.get("", Labels()))
    return replace(setup, labels=replace(Labels(), **shared), labels_by_code=by_code)


def _several_codes(sheet: Form) -> dict[str, Any]:
    """Return the fields of Labels that say how to read several codes in a cell."""
    treatment, row = _chosen(settings.SEVERAL_CODES, sheet), sheet.one(settings.CODE_MARK.key)
    if treatment is None:
        return {}
    if not row[form.VALUE]:
        raise row.error(form.VALUE, "Say which mark stands between the codes in a cell.")
    return {"split" if treatment == settings.APART else "sets": _mark(row[form.VALUE])}


def _label_rows(sheet: Form) -> dict[str, list[Row]]:
    by_code: dict[str, list[Row]] = {}
    for row in sheet.all(form.LABEL):
        by_code.setdefault(row.group, []).append(row)
    return by_code


def _seen(sheet: Form) -> Seen:
    listed_labels = {
        code: frozenset(label_key(row[form.LABEL_TEXT]) for row in rows)
        for code, rows in _label_rows(sheet).items()
    }
    corrected = (row for row in sheet.all(form.LABEL) if row.is_changed(form.COUNTS_AS))
    return Seen(
        doubts=frozenset(sheet.one(form.SEEN).memo.split()),
        labels=listed_labels,
        corrected_labels=frozenset(label_key(row[form.LABEL_TEXT]) for row in corrected),
    )
