"""CSV and TSV files."""

import codecs
import contextlib
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import chardet

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import quoted
from kappa_xl.reading.sheet import Sheet, sheet_from_rows

# In a tie the first wins, since 1,5;2,5 has decimal commas.
SEPARATORS = "\t;|,"
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]+")
_SAMPLE_CHARACTERS = 20_000
_BATCH_CHARACTERS = 50_000


def read_text(path: Path, encoding: str | None, on_progress: Callable[[float], None]) -> Sheet:
    content = path.read_bytes()
    encoding = encoding or chardet.detect(content, max_bytes=len(content) + 1)["encoding"]
    if encoding is None:
        raise _not_text()
    buffer = io.BytesIO(content)
    try:
        text = io.TextIOWrapper(buffer, encoding, newline="")
    except LookupError as error:
        raise InputError(f"{quoted(encoding)} is no encoding; try utf-8 or cp1252.") from error
    is_unicode = codecs.lookup(encoding).name.startswith(("utf", "ascii"))
    notes = [] if is_unicode else [f"Read as {encoding}; if labels look wrong, give --encoding."]

    def batches() -> Iterator[io.StringIO]:
        while batch := text.read(_BATCH_CHARACTERS):
            on_progress(buffer.tell() / len(content))
            yield io.StringIO((batch + text.readline()).replace("\0", " "), newline="")

    try:
        separator = max(SEPARATORS, key=partial(_fit, text.readlines(_SAMPLE_CHARACTERS)))
        text.seek(0)
        lines = chain.from_iterable(batches())
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        sheet = sheet_from_rows("", reader, separator, notes)
    except UnicodeError as error:
        raise _not_text() from error
    except csv.Error as error:
        raise InputError(
            f"Line {reader.line_num} cannot be read ({error}); "
            "look for a stray quotation mark in or above it."
        ) from error
    if reader.line_num > len(sheet.rows):
        _refuse_ditto_marks(sheet, separator)
    if separator == "," or b"," not in content:
        return sheet
    return replace(sheet, columns=[column.mapped(_with_point) for column in sheet.columns])


def _with_point(text: str) -> str:
    """Where commas do not separate a file's values, 1,5 is a number."""
    return (
        text.replace(",", ".") if "," in text and _DECIMAL_COMMA.fullmatch(text.strip()) else text
    )


def _fit(lines: list[str], separator: str) -> int:
    """How many lines it splits alike. csv.Sniffer fails on a title."""
    with contextlib.suppress(csv.Error):
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        # A tab after a comma is only spacing.
        widths = Counter(len(row) for row in rows if len(row) > 1 and not row[0].endswith(","))
        return max(widths.values(), default=0)
    return 0


def _refuse_ditto_marks(sheet: Sheet, separator: str) -> None:
    """Two lone quotation marks turn all the rows between them into one value."""
    for column in sheet.columns:
        for at, text in enumerate(map(str, column.values)):
            if (
                text.startswith((separator, "\r", "\n"))
                and separator in text
                and len(text.splitlines()) > 1
            ):
                raise InputError(
                    f"A lone quotation mark in {column.place_of(at)} swallows the rows below it; "
                    "remove it, or save the file from Excel."
                )


def _not_text() -> InputError:
    return InputError("This is not text that can be read; give --encoding, or save it as .xlsx.")
