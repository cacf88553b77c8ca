"""CSV and TSV files."""

import codecs
import contextlib
import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TextIO

import chardet
import numpy as np

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import quoted
from kappa_xl.reading.labels import label_key
from kappa_xl.reading.sheet import BATCH_ROWS, Batch, Sheet, by_column, sheet_from_batches

# In a tie the first wins, since 1,5;2,5 has decimal commas.
SEPARATORS = "\t;|,"
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]+")
_SAMPLE_CHARACTERS = 20_000
_MOST_CHARACTERS = 1_000_000
# A cell that stands for the end of a row. A file's own are read as spaces.
_END = "\0"


def read_text(path: Path, encoding: str | None, on_progress: Callable[[float], None]) -> Sheet:
    content = path.read_bytes()
    encoding = encoding or chardet.detect(content, max_bytes=len(content) + 1)["encoding"]
    if encoding is None:
        raise _not_text()
    buffer = io.BytesIO(content)
    try:
        text = io.TextIOWrapper(buffer, encoding)
    except LookupError as error:
        raise InputError(f"{quoted(encoding)} is no encoding; try utf-8 or cp1252.") from error
    is_unicode = codecs.lookup(encoding).name.startswith(("utf", "ascii"))
    notes = [] if is_unicode else [f"Read as {encoding}; if labels look wrong, give --encoding."]

    try:
        separator = max(SEPARATORS, key=partial(_fit, text.readlines(_SAMPLE_CHARACTERS)))
        text.seek(0)
        lines = _LongLines(text, separator, lambda: on_progress(buffer.tell() / len(content)))
        sheet = replace(sheet_from_batches("", lines.batches(), separator), notes=notes)
    except UnicodeError as error:
        raise _not_text() from error
    except csv.Error as error:
        text.seek(0)
        with contextlib.suppress(csv.Error):  # again, for the number of the line
            deque(reader := _reader(text, separator), 0)
        raise InputError(
            f"Line {reader.line_num} cannot be read ({error}); "
            "look for a stray quotation mark in or above it."
        ) from error
    if lines.count > len(sheet.rows):
        _refuse_ditto_marks(sheet, separator)
    if separator == "," or b"," not in content:
        return sheet
    return replace(sheet, columns=[column.mapped(_with_point) for column in sheet.columns])


def _reader(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


class _LongLines:
    """The text with many rows to a line, on which csv is twice as quick."""

    def __init__(self, text: TextIO, separator: str, on_line: Callable[[], None]) -> None:
        self._text, self._separator, self._on_line = text, separator, on_line
        self._joint, self.count = f"{separator}{_END}{separator}", 0

    def __iter__(self) -> Iterator[str]:
        size = _SAMPLE_CHARACTERS
        while rows := self._text.read(size) + self._text.readline():
            rows = rows.replace(_END, " ").removesuffix("\n") + "\n"
            self.count += (count := rows.count("\n"))
            size = min(BATCH_ROWS * len(rows) // count, _MOST_CHARACTERS)
            self._on_line()
            yield rows.replace("\n", self._joint)

    def batches(self) -> Iterator[Batch]:
        done = 0
        for cells in _reader(self, self._separator):
            cells.pop()  # the blank after the last end
            step, height, done = cells.index(_END) + 1, self.count - done, self.count
            if len(cells) == step * height and cells[step - 1 :: step].count(_END) == height:
                yield [cells[at::step] for at in range(step - 1)]
                continue
            ends = np.flatnonzero(np.array(cells, dtype=object) == np.array(_END, dtype=object))
            if len(ends) < height:  # a cell has several lines
                cells = [cell.replace(self._joint, "\n") for cell in cells]
            yield by_column([cells[a + 1 : b] for a, b in pairwise([-1, *ends.tolist()])])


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
    return InputError("This is not text that can be read; give --encoding, or save it as .xlsx.")
