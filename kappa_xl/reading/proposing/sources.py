"""Proposing which sheets to read, and how a text file is written."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kappa_xl.core.errors import KappaError
from kappa_xl.core.options import listed, quoted
from kappa_xl.reading import words
from kappa_xl.reading.doubts import Topic
from kappa_xl.reading.proposing.draft import Draft
from kappa_xl.reading.setup import DecimalMark, Labels, Source
from kappa_xl.reading.sheet import Sheet
from kappa_xl.reading.sources.decimals import as_plain, numerals_with_commas, reads_as_number
from kappa_xl.reading.sources.store import Store, cells_of

SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
MOST_SHEETS_COMPARED = 30
_THREE_DIGITS_AFTER_EACH_COMMA = re.compile(r"[^,]*(,\d{3})+(\.\d*)?")


def propose_sources(draft: Draft) -> None:
    """Give every source its sheet, or its encoding and its separator."""
    sources = []
    for given in draft.setup.sources:
        for source in _with_sheets(given, draft):
            sheet = draft.store.read(source)
            if not sheet.is_separator_sure and source.separator is None:
                marks = SEPARATOR_NAMES[sheet.separator or ","]
                cause = f"It is not clear that {marks} separate the columns of "
                draft.doubt(Topic.SEPARATOR, f"{cause}{Path(source.file).name}.")
            found = replace(source, encoding=sheet.encoding, separator=sheet.separator)
            sources.append(replace(found, sheet=sheet.name or None))
    draft.setup = replace(draft.setup, sources=tuple(sources))


def _with_sheets(source: Source, draft: Draft) -> list[Source]:
    names = [] if source.sheet else draft.store.sheets_with_data(source.file)
    if len(names) < 2:
        return [replace(source, sheet=names[0]) if names else source]
    is_alone = len(draft.setup.sources) == 1
    chosen = _sheets_of_raters(source, names, draft.store) if is_alone else names[:1]
    cause = f"Several sheets hold data: {listed(names, len(names))}. "
    if len(chosen) > 1:
        cause += f"{listed(chosen, len(chosen))} are alike, and may each be one rater's."
    else:
        cause += f"The proposal is for {quoted(chosen[0])}."
    draft.doubt(Topic.SHEETS, cause)
    return [replace(source, sheet=name) for name in chosen]


def _sheets_of_raters(source: Source, names: list[str], store: Store) -> list[str]:
    """Return the most sheets whose first rows are alike, or else the first sheet."""
    sheets = []
    for name in names[:MOST_SHEETS_COMPARED]:
        with suppress(KappaError):  # the user hears why on choosing it
            sheets.append(store.read(replace(source, sheet=name)))
    return max(alike_sheets(sheets), key=len, default=names[:1])


def alike_sheets(sheets: Iterable[Sheet]) -> list[list[str]]:
    """Return the names of each set of sheets that are headed alike, as raters' sheets are."""
    alike = defaultdict(list)
    for sheet in sheets:
        if (rows := sheet.filled_rows()).size:
            headings = [column.text(rows[0]) for column in sheet.columns]
            if sum(map(bool, map(words.rater_named, headings))) < 2:
                alike[tuple(map(words.stem, headings))].append(sheet.name)
    return [names for names in alike.values() if len(names) > 1]


def propose_decimal_marks(draft: Draft) -> None:
    """Give every text file its decimal mark. A workbook's numbers need none."""
    sources = [
        replace(source, decimal=_decimal_mark(draft.store.read(source), draft))
        if source.separator and not source.decimal
        else source
        for source in draft.setup.sources
    ]
    draft.setup = replace(draft.setup, sources=tuple(sources))


def respell_decimal_labels(draft: Draft) -> None:
    """A user names the label 0,5 as the file spells it, where it is read as the number 0.5."""
    setup = draft.setup
    source = next((each for each in setup.sources if each.decimal), None)
    mark = source and source.decimal

    def plain(label: str) -> str:
        if not (source and mark and "," in label):
            return label
        stays = any(
            label.strip() in column.values for column in cells_of(source, draft.store).columns
        )
        return label if stays else as_plain(label, mark)

    def respelt(labels: Labels) -> Labels:
        both_spellings = (each for label in labels.missing for each in (label, plain(label)))
        return replace(
            labels,
            categories=tuple(map(plain, labels.categories)),
            missing=tuple(dict.fromkeys(both_spellings)),
            same=tuple((plain(label), plain(partner)) for label, partner in labels.same),
        )

    positive = setup.analysis.positive
    draft.setup = replace(
        setup.with_labels(respelt),
        where=tuple((name, plain(label)) for name, label in setup.where),
        analysis=replace(setup.analysis, positive=positive and plain(positive)),
    )


def _decimal_mark(sheet: Sheet, draft: Draft) -> DecimalMark | None:
    """Return None where commas between digits are to stay as they are."""
    labels = draft.setup.labels
    if "," in (labels.split, labels.sets):
        return None
    if not sheet.may_hold_commas:
        return DecimalMark.POINT
    by_column = {column: numerals_with_commas(column) for column in sheet.columns}
    numerals = [text for texts in by_column.values() for text in texts]
    if not numerals:
        return DecimalMark.POINT
    if all(map(_THREE_DIGITS_AFTER_EACH_COMMA.fullmatch, numerals)):
        if not all(reads_as_number(text, DecimalMark.COMMA) for text in numerals):
            return DecimalMark.POINT
        cause = f"In numbers such as {numerals[0]}, the comma may mark thousands or decimals."
        draft.doubt(Topic.DECIMAL, cause, (column for column, texts in by_column.items() if texts))
        return DecimalMark.COMMA if sheet.separator == ";" else DecimalMark.POINT
    if not all(reads_as_number(text, DecimalMark.COMMA) for text in numerals):
        return None
    # Cells such as 1,2 and 3,4 beside 1, 2, 3 and 4 are several codes, and get that doubt.
    parts = [text.split(",") for text in numerals]
    alone = {key for column, texts in by_column.items() if texts for key in column.tally}
    are_codes = all(alone.issuperset(each) for each in parts) and len({p[1] for p in parts}) > 1
    return None if are_codes or sheet.separator == "," else DecimalMark.COMMA
