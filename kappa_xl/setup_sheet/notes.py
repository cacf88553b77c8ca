"""Putting each doubt beside the cells that settle it."""

from collections.abc import Iterable

from kappa_xl.reading.doubts import Doubt, Topic
from kappa_xl.reading.labels import label_key
from kappa_xl.reading.setup import Setup
from kappa_xl.setup_sheet import form, settings
from kappa_xl.setup_sheet.filling import shown_code
from kappa_xl.setup_sheet.form import Form, Row

# The row that settles a doubt on each topic.
_KEYS = {
    Topic.SHEETS: form.SOURCE,
    Topic.SEPARATOR: form.TEXT_FILE,
    Topic.DECIMAL: form.TEXT_FILE,
    Topic.HEADINGS: form.SOURCE,
    Topic.ROWS: form.SOURCE,
    Topic.TABLE: form.SOURCE,
    Topic.REPEATS: settings.REPEATS.key,
    Topic.JOIN: settings.JOIN.key,
    Topic.ANALYSIS: settings.KIND.key,
}


def add_notes(sheet: Form, doubts: Iterable[Doubt], setup: Setup) -> None:
    """Write each doubt beside the first row that it concerns, and mark the others."""
    for doubt in doubts:
        first, *others = _rows_concerned(sheet, doubt, setup) or [sheet.one(settings.LAYOUT.key)]
        first.notes.append(doubt.cause)
        for row in others:
            row.notes.append("")


def _rows_concerned(sheet: Form, doubt: Doubt, setup: Setup) -> list[Row]:
    if doubt.topic in _KEYS:
        rows = sheet.all(_KEYS[doubt.topic])
        return [row for row in rows if row.group == str(doubt.source + 1)] or rows[:1]
    if doubt.labels:
        keys = set(map(label_key, doubt.labels))
        rows = [row for row in sheet.all(form.LABEL) if label_key(row[form.LABEL_TEXT]) in keys]
        if doubt.code is None:
            return rows
        return [row for row in rows if row.group == shown_code(doubt.code, setup)]
    if doubt.columns:
        own = (row for row in sheet.all(form.COLUMN) if row.group in ("", str(doubt.source + 1)))
        return [row for row in own if row[form.LETTER] in doubt.columns]
    return sheet.all(form.SOURCE)[:1] if doubt.rows else []
