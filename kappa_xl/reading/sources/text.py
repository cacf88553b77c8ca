"""CSV and TSV files."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import chardet

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import quoted
from kappa_xl.reading.labels import label_key
from kappa_xl.reading.sheet import BATCH_ROWS, Batch, Sheet, by_column, sheet_from_batches

SEPARATORS = "\t;|,"
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_SAMPLE_CHARACTERS = 20_000
_BATCHES_A_STEP = 50


def read_text(
    path: Path, encoding: str | None, separator: str | None, on_progress: Callable[[float], None]
) -> Sheet:
    """Return a text file's cells. An encoding or a separator that is not given is detected."""
    content = path.read_bytes()
    encoding = encoding or _detected_encoding(content)
    buffer = io.BytesIO(content)
    try:
        text = io.TextIOWrapper(buffer, encoding)
    except LookupError as error:
        raise InputError(f"{quoted(encoding)} is no encoding; try utf-8 or cp1252.") from error
    try:
        is_sure = True
        if separator is None:
            separator, is_sure = _detected_separator(text.readlines(_SAMPLE_CHARACTERS))
            text.seek(0)
        # Some exports are padded with NUL, which we use to pack texts.
        lines = (line.replace("\0", " ") for line in text) if b"\0" in content else text
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        batches = _batches(rows, lambda: on_progress(buffer.tell() / len(content)))
        sheet = sheet_from_batches("", batches, separator)
    except UnicodeError as error:
        raise _not_text() from error
    except csv.Error as error:
        raise InputError(
            f"Line {rows.line_num} cannot be read ({error}); "
            "look for a stray quotation mark in or above it."
        ) from error
    if rows.line_num > len(sheet.rows):
        _refuse_ditto_marks(sheet, separator)
    is_unicode = codecs.lookup(encoding).name.startswith(("utf", "ascii"))
    return replace(
        sheet,
        notes=[]
        if is_unicode
        else [f"Read as {encoding}; if labels look wrong, set the encoding."],
        encoding=encoding,
        is_separator_sure=is_sure,
        may_hold_commas=b"," in content and (separator != "," or b'"' in content),
    )


def _detected_encoding(content: bytes) -> str:
    era = chardet.EncodingEra.MODERN_WEB
    encoding = chardet.detect(content, max_bytes=len(content) + 1, encoding_era=era)["encoding"]
    if encoding is None:
        raise _not_text()
    # A saved Setup keeps it, and the file may gain an accent.
    return "utf-8" if encoding == "ascii" else encoding


def _detected_separator(lines: list[str]) -> tuple[str, bool]:
    """Return the likeliest separator, and whether it is sure."""
    # A title has no separator, and a tab after a comma is only spacing.
    sample = "".join(line for line in lines if any(mark in line for mark in SEPARATORS))
    sample = sample.replace(",\t", ",")
    marks = [mark for mark in SEPARATORS if mark in sample] or [","]
    if len(marks) == 1:
        return marks[0], True
    sniffer = csv.Sniffer()
    # Where several fit, the commonest wins. The commas of 1,5;2,5 do not count.
    sniffer.preferred = sorted(marks, key=_DECIMAL_COMMA.sub("", sample).count, reverse=True)
    try:
        return sniffer.sniff(sample, "".join(marks)).delimiter, True
    except csv.Error:
        return max(marks, key=lambda mark: sum(mark in line for line in lines)), False


def _batches(rows: Iterator[list[str]], on_step: Callable[[], None]) -> Iterable[Batch]:
    first = list(islice(rows, BATCH_ROWS))
    if _has_row_names(first):
        first[0].insert(0, "")
    rest = iter(lambda: list(islice(rows, BATCH_ROWS)), [])
    for number, batch in enumerate(chain([first] if first else [], rest)):
        if number % _BATCHES_A_STEP == 0:
            on_step()
        yield by_column(batch)


def _has_row_names(rows: list[list[str]]) -> bool:
    """Whether they are as R's write.table leaves them: numbered, with no heading for that."""
    headings, *body = rows or [[]]
    return len(headings) > 1 < len(body) and all(
        len(row) == len(headings) + 1 and row[0] == str(number)
        for number, row in enumerate(body, 1)
    )


def _refuse_ditto_marks(sheet: Sheet, separator: str) -> None:
    """Two stray quotation marks turn all the rows between them into one value."""
    others = len(sheet.columns) - 1
    for column in sheet.columns:
        for at, text in enumerate(map(str, column.values)):
            if "\n" not in text or separator not in text:
                continue
            inner = re.split(f"[{separator}\n]", text)[1:-1]
            are_rows = text.count(separator) == others * text.count("\n") and any(
                cell in other.tally
                for cell in map(label_key, inner[:others])
                for other in sheet.columns
            )
            if are_rows or text.startswith((separator, "\n")):
                raise InputError(
                    f"A lone quotation mark in {column.place_of(at)} swallows the rows below it; "
                    "remove it, or save the file from Excel."
                )


def _not_text() -> InputError:
    return InputError("This is not text that can be read; set its encoding, or save it as .xlsx.")
