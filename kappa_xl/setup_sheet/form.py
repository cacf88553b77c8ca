"""What a Setup sheet holds, as rows of text.

Hidden columns give each row a key, so that a later release finds it however it is captioned, and a
copy of the row as it was written, which shows what the user has changed. Saved sheets must stay
readable: a change to a key, a column or a choice needs a new FORMAT and a migration here.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from kappa_xl.core.errors import InputError
from kappa_xl.reading.cells import DATES, trimmed
from kappa_xl.reading.labels import spelling
from kappa_xl.reading.sheet import column_letter

SHEET = "Setup"
MARKER = "kappa_xl Setup"
FORMAT = 1

# The sheet's columns, from 0. The user sees seven, and the notes.
WIDTH = 7
NOTE, KEY, GROUP, MEMO, COPY = range(WIDTH, WIDTH + 5)

# The keys of the rows, each with the columns that it uses. A setting's key is its own.
VALUE = 2
SOURCE, FILE, SHEET_NAME, CELLS, SKIPPED_ROWS, HEADING_ROWS = "source", 1, 2, 3, 4, 5
COLUMN, LETTER, HEADING, FIRST_VALUES, ROLE, CODE, RANK, RATER = "column", 0, 1, 2, 3, 4, 5, 6
LABEL, CODE_NAME, LABEL_TEXT, COUNTS_AS, ORDER, TIMES = "label", 1, 2, 3, 4, 5
FILTER, FILTER_COLUMN, FILTER_LABEL = "filter", 2, 3
TEXT_FILE, SEPARATOR, DECIMAL, ENCODING = "text file", 2, 3, 4
# These two are only memos: the doubts that were shown, and the tabs that were written.
SEEN, TABS = "seen", "tabs"
# A row that is only there to be read.
CAPTION = "-"

ITSELF, NOT_RATED_CHOICE, NO_HEADINGS = "(itself)", "(not rated)", "(none)"
MARKS = {"(tab)": "\t", "(space)": " ", "(line break)": "\n"}

# A cell cannot hold a control character, so it gets the picture that Unicode has for each.
_AS_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"}
_FROM_PICTURES = {picture: code for code, picture in _AS_PICTURES.items()}
_LONGEST_TEXT = 32_767


@dataclass
class Row:
    key: str
    cells: list[str] = field(default_factory=lambda: [""] * WIDTH)
    # Which source or which code the row belongs to.
    group: str = ""
    # What the product remembers about it.
    memo: str = ""
    # Of a row that was read: its number, and its cells as they were written.
    number: int = 0
    written: list[str] | None = None
    # The doubts beside it. An empty one only marks the row.
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, key: str, cells: dict[int, str], group: str = "", memo: str = "") -> Self:
        return cls(key, [cells.get(at, "") for at in range(WIDTH)], group, memo)

    def __getitem__(self, column: int) -> str:
        return self.cells[column]

    def as_written(self) -> "Row":
        return replace(self, cells=self.written or self.cells)

    def is_changed(self, column: int) -> bool:
        return self[column] != self.as_written()[column]

    def error(self, column: int, cause: object) -> InputError:
        return InputError(f"Cell {column_letter(column)}{self.number} of the Setup: {cause}")


@dataclass
class Form:
    rows: list[Row]

    def all(self, key: str) -> list[Row]:
        return [row for row in self.rows if row.key == key]

    def one(self, key: str) -> Row:
        for row in self.all(key):
            return row
        raise InputError(
            f'The Setup has lost its row for "{key}". Undo that, or make a new report.'
        )

    def as_written(self) -> "Form":
        return Form([row.as_written() for row in self.rows])


def for_a_cell(text: str) -> str:
    if len(text) > _LONGEST_TEXT:
        raise InputError(
            f"The Setup sheet cannot hold the text that starts {text[:20]!r}: it has "
            f"{len(text):,} characters, and a cell takes {_LONGEST_TEXT:,}."
        )
    return text.translate(_AS_PICTURES)


def is_setup(cells: Sequence[Sequence[object]]) -> bool:
    return any(MARKER in row for row in cells[:5])


def read_form(cells: Sequence[Sequence[object]]) -> Form:
    """Return the form in a Setup sheet's cells, which start at A1."""
    if not is_setup(cells):
        raise InputError(f'Its sheet "{SHEET}" was not written by kappa_xl.')
    top = next(at for at, row in enumerate(cells) if MARKER in row)
    if list(cells[top]).index(MARKER) != KEY:
        raise InputError("Columns were inserted in the Setup, or deleted from it. Undo that.")
    if _text(cells[top][GROUP]) != str(FORMAT):
        raise InputError("This Setup is from a later version of kappa_xl; install that version.")
    rows = [Row(CAPTION)]
    for number, given in enumerate(cells[top + 1 :], top + 2):
        texts = [*map(_text, given[: COPY + WIDTH]), *[""] * (COPY + WIDTH)]
        row = Row(texts[KEY], texts[:WIDTH], texts[GROUP], texts[MEMO], number)
        row.written = texts[COPY : COPY + WIDTH]
        if not row.key:  # the user has inserted it, so it goes with the row above
            row.key, row.group = rows[-1].key, rows[-1].group
        for column, cell in enumerate(given[:WIDTH]):
            if isinstance(cell, DATES) and row.key != CAPTION:
                raise row.error(column, "It holds a date. Format it as Text, and type it again.")
        rows.append(row)
    return Form([row for row in rows if row.key != CAPTION])


def _text(cell: object) -> str:
    return trimmed(spelling(cell)).translate(_FROM_PICTURES)
