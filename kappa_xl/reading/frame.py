"""A list's headings and items, told from the title above it and the notes below it."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from kappa_xl.core.errors import InputError, Question, Reading
from kappa_xl.core.options import listed, quoted
from kappa_xl.core.table import Codes
from kappa_xl.reading.cells import trimmed
from kappa_xl.reading.coding import Codebook
from kappa_xl.reading.columns import Column
from kappa_xl.reading.evidence.headings import MARGIN_ROWS, heading_rows
from kappa_xl.reading.evidence.totals import lie_apart, summary_in
from kappa_xl.reading.labels import is_text, label_key, spelling
from kappa_xl.reading.sheet import Sheet

_SUMMARY = re.compile(
    r"((grand )?total|sum|mean|average|median|sd|count|kappa|agreement)s?\b(?![ _-]*[0-9]):?|%"
)
_REMARK = re.compile(r"^[#*]|:|\s.*\s")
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
    widths = sum((column.filled for column in sheet.columns), np.zeros(len(sheet.rows), np.int16))
    filled = np.flatnonzero(widths).astype(np.int32)
    if len(filled) < 2:
        raise InputError("There is only one row; agreement needs a row for each item.")
    start = int(np.argmax(widths[filled[:MARGIN_ROWS]] > 1))  # a row of one cell is a title
    headings, top = heading_rows(sheet, filled[start:], book, named), 0
    notes, names = ["There is no row of headings."], [""] * len(sheet.columns)
    if headings.size:
        top, names = (
            int(sheet.rows[headings[-1]]),
            _headings(sheet, filled[: filled.searchsorted(headings[0]) + 1]),
        )
        notes = [f"The headings are in {_row_numbers(sheet.rows[headings])}."]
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
    repeats = _repeats(sheet, headings[0], rows) if headings.size else headings
    rows = np.setdiff1d(rows, repeats, assume_unique=True) if repeats.size else rows
    footer = _footer(sheet, rows, book)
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


def _repeats(sheet: Sheet, heading: int, repeats: Codes) -> Codes:
    """Those of the rows that are its copies: lists pasted together repeat their headings."""
    for column in sheet.columns:
        repeats = repeats[column.index[repeats] == column.index[heading]]

    def is_only_a_heading(column: Column) -> bool:
        key = label_key(column[heading])
        others = (other for other in sheet.columns if other is not column)
        return (
            len(key) > 1
            and is_text(key)
            and column.uses[column.index[heading]] == len(repeats) + 1
            and not any(column[heading] in other.values for other in others)
        )

    # Under raters named A and B, a row of the labels A and B is a disagreement.
    return repeats if repeats.size and any(map(is_only_a_heading, sheet.columns)) else repeats[:0]


def _footer(sheet: Sheet, rows: Codes, book: Codebook) -> list[int]:
    end = len(rows)
    while end > max(len(rows) - MARGIN_ROWS, 2) and _has_caption(sheet, rows[end - 1], rows[0]):
        end -= 1
    if end == len(rows):
        return []
    body, is_set_apart = sheet.take(rows[:end]), False
    footer: list[int] = []
    for at in range(end, len(rows)):
        is_set_apart |= rows[at] - rows[at - 1] > rows[1] - rows[0]
        verdict = _is_footer(sheet, rows[at], body, is_set_apart or bool(footer))
        if verdict is None and not book.is_confirmed:
            raise Question(
                f"Row {sheet.rows[rows[at]]} could be an item or a summary of the rows above.",
                "Leave it out, or give it an id like theirs.",
                Reading("To end above it", ("--range", sheet.area(0, rows[at - 1]))),
                Reading("If it is an item", ("--layout", "ratings")),
            )
        footer += [at] * bool(verdict)
    return footer


def _has_caption(sheet: Sheet, row: int, first_item: int) -> bool:
    """Whether a row starts with a text that is neither a label nor an id like the others."""
    column = next(column for column in sheet.columns if column.filled[row])
    caption, model = label_key(column[row]), label_key(column[first_item])
    is_grade = len(caption) <= 3 and caption[:1].isdigit()  # such as 4a or 3+
    if is_grade or not (is_text(caption) and column.is_alone(row)):
        return False
    is_like_an_id = is_text(model) and _has_digit(caption) == _has_digit(model)
    return not (is_like_an_id and column.is_alone(first_item)) or bool(_SUMMARY.match(caption))


def _is_footer(sheet: Sheet, row: int, body: Sheet, is_set_apart: bool) -> bool | None:
    """Whether a row with a caption is a remark or a summary, or None if that is in doubt."""
    first, *rest = (at for at, column in enumerate(sheet.columns) if column.filled[row])
    caption, figures = label_key(sheet.columns[first][row]), [sheet.columns[at][row] for at in rest]
    if not rest:
        return first == 0 and bool(is_set_apart or _REMARK.search(caption))
    if not all(_has_digit(spelling(figure)) for figure in figures):
        return False  # "Total" can be a label too
    columns = [body.columns[at] for at in rest]
    is_new = not any(body.columns[at].uses[sheet.columns[at].index[row]] for at in rest)
    is_off_the_scale = is_new and all(2 * column.distinct <= len(column) for column in columns)
    is_among_words = is_off_the_scale and not any(
        map(_has_digit, (k for c in columns for k in c.tally))
    )
    is_apart = is_off_the_scale or (
        all(column.is_numeric for column in columns)
        and lie_apart(figures, np.array([column.numbers for column in columns]))
    )
    # A word alone is not enough: kappa is an analyte too, and SD a state.
    says_so = bool(_SUMMARY.fullmatch(caption) or (is_new and _SUMMARY.match(caption)))
    summary = summary_in(figures, columns) if is_new or is_apart or says_so else None
    is_exact = summary == "sum" or (summary and (is_apart or "." in spelling(figures[0])))
    if is_exact or is_among_words or (says_so and (summary or is_apart or not rest[1:])):
        return True
    return None if says_so or summary or is_apart or is_set_apart else False


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _row_numbers(numbers: Codes) -> str:
    shown = ", ".join(map(str, numbers[:10])) + (" and more" if len(numbers) > 10 else "")
    return f"row {shown}" if len(numbers) == 1 else f"rows {shown}"
