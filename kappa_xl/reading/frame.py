"""A list's headings and items, told from the title above it and the notes below it."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import listed, quoted
from kappa_xl.core.table import Codes
from kappa_xl.reading.cells import trimmed
from kappa_xl.reading.coding import Codebook
from kappa_xl.reading.columns import Column
from kappa_xl.reading.evidence.headings import MARGIN_ROWS, heading_rows, repeats_of
from kappa_xl.reading.evidence.summaries import footer_in
from kappa_xl.reading.labels import label_key, spelling
from kappa_xl.reading.sheet import Sheet

_PLAIN_HEADING = re.compile(r"\w[\w .-]{0,29}")


@dataclass(frozen=True)
class Frame:
    """Each column is named by its heading, or as "column B" if it has none."""

    columns: list[Column]
    rows: Codes
    notes: list[str]
    heading_row: int = 0

    def find(self, names: Sequence[str]) -> list[Column]:
        """Columns by their headings, or else by their letters. B:H is a run of them."""
        found = [
            [c for c in self.columns if label_key(c.heading) == label_key(n) != ""] for n in names
        ]
        letters = {column.letter: column for column in self.columns}
        if not all(found) and all(name.strip().upper() in letters for name in names):
            found = [[letters[name.strip().upper()]] for name in names]
        columns = []
        for name, matches in zip(names, found, strict=True):
            if not matches and name.count(":") == 1:
                first, last = sorted(map(self.columns.index, self.find(name.split(":"))))
                matches = self.columns[first : last + 1]
            elif len(matches) != 1:
                problem = "More than one column" if matches else "No column"
                raise InputError(
                    f"{problem} is headed {quoted(name)}; use headings or letters from:\n"
                    f"{self.catalogue()}"
                )
            columns += matches
        for position, column in enumerate(columns):
            if column in columns[:position]:
                raise InputError(f"{quoted(column.name)} is named twice; name each column once.")
        return columns

    def names(self, columns: Sequence[Column]) -> tuple[str, ...]:
        """What to give `find` for these columns."""
        start = self.columns.index(columns[0])
        if len(columns) > 3 and list(columns) == self.columns[start : start + len(columns)]:
            return (f"{columns[0].letter}:{columns[-1].letter}",)
        keys = [label_key(column.heading) for column in self.columns]
        if all(
            _PLAIN_HEADING.fullmatch(c.heading) and keys.count(label_key(c.heading)) == 1
            for c in columns
        ):
            return tuple(column.heading for column in columns)
        return tuple(column.letter for column in columns)

    def catalogue(self) -> str:
        """The columns and their first values, for a message."""
        lines = []
        for column in self.columns[:60]:
            first = (spelling(column[row]) for row in np.flatnonzero(column.filled)[:3].tolist())
            lines.append(f"  {column.letter}  {quoted(column.name)}: {listed(first)}")
        return "\n".join(lines)


def find_frame(sheet: Sheet, book: Codebook, named: Collection[str]) -> Frame:
    """`named` are the columns that the user asked for."""
    sheet = replace(sheet, columns=[column for column in sheet.columns if column.filled.any()])
    filled = sheet.filled_rows()
    if len(filled) < 2:
        raise InputError("There is only one row; agreement needs a row for each item.")
    widths = np.sum([column.filled[filled[:MARGIN_ROWS]] for column in sheet.columns], axis=0)
    start = int(np.argmax(widths > 1))  # a row of one cell is a title
    headings, top = heading_rows(sheet, filled[start:], book, named), 0
    notes, names = ["There is no row of headings."], [""] * len(sheet.columns)
    if headings.size:
        top = int(sheet.rows[headings[-1]])
        names = _headings(sheet, filled[: filled.searchsorted(headings[0]) + 1])
        notes = [f"The headings are in {_row_numbers(sheet.rows[headings])}."]
    if sheet.merged:
        sheet = sheet.unmerged(top or sheet.rows[filled[start]] - 1)
        filled = sheet.filled_rows()
    rows, left_out = item_rows(sheet, filled[start:], headings, book)
    if not rows.size:
        raise InputError("There are no rows of ratings under the headings.")
    body = sheet.take(rows)
    if sheet.separator and top and not names[-1] and body.columns[-1].filled.any():
        # A separator inside an unquoted value shifts the rest of its row into the wrong columns.
        place = body.columns[-1].place(int(np.argmax(body.columns[-1].filled)))
        raise InputError(
            f"There is a value in {place}, past the last heading; give that column a heading, "
            f"or put quotation marks around any value that holds {sheet.separator!r}."
        )
    columns = [
        replace(column, heading=name)
        for column, name in zip(body.columns, names, strict=True)
        if name or column.filled.any()
    ]
    return Frame(columns, body.rows, notes + left_out, top)


def item_rows(
    sheet: Sheet, filled: Codes, headings: Codes, book: Codebook
) -> tuple[Codes, list[str]]:
    """The filled rows that are items, and notes on the others under the headings."""
    rows = filled[filled.searchsorted(headings[-1]) + 1 :] if headings.size else filled
    repeats = repeats_of(sheet, headings[0], rows) if headings.size else headings
    rows = np.setdiff1d(rows, repeats, assume_unique=True) if repeats.size else rows
    footer = footer_in(sheet, rows, book)
    left_out = {"repeated headings": repeats, "totals or remarks": rows[footer]}
    notes = [
        f"Left out as {what}: {_row_numbers(sheet.rows[some])}."
        for what, some in left_out.items()
        if some.size
    ]
    return np.delete(rows, footer) if footer else rows, notes


def _headings(sheet: Sheet, rows: Codes) -> list[str]:
    """Those in the last row. Where they repeat, captions merged over them tell them apart."""
    *above, names = ([trimmed(spelling(c[row])) for c in sheet.columns] for row in rows[-2:])
    if not above or len(set(names) - {""}) == sum(map(bool, names)):
        return names
    captions: Iterable[str] = accumulate(above[0], lambda last, caption: caption or last)
    return [f"{caption} {name}".strip() for caption, name in zip(captions, names, strict=True)]


def _row_numbers(numbers: Codes) -> str:
    shown = ", ".join(map(str, numbers[:10])) + (" and more" if len(numbers) > 10 else "")
    return f"row {shown}" if len(numbers) == 1 else f"rows {shown}"
