"""A list's columns under their headings, with just the rows that a Setup uses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

import numpy as np

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import listed, quoted
from kappa_xl.core.table import Codes
from kappa_xl.reading.columns import Column
from kappa_xl.reading.labels import BLANK, label_key
from kappa_xl.reading.setup import Role, Source
from kappa_xl.reading.sheet import Sheet

_PLAIN_HEADING = re.compile(r"\w[\w .-]{0,29}")
_MOST_ROWS_NAMED = 10
_MOST_COLUMNS_NAMED = 60


@dataclass(frozen=True)
class Frame:
    """Each column is named by its heading, or as "column B" if it has none."""

    columns: list[Column]
    rows: Codes  # as the user numbers them
    notes: list[str]
    heading_row: int = 0
    # The rows that were left out on purpose, and so are no gaps in the list.
    left_out: tuple[int, ...] = ()
    # The rows that a filter took out, and those with nothing in them.
    filtered: tuple[int, ...] = ()
    empty: tuple[int, ...] = ()
    # The filter in words, such as '"site" is "North"'.
    condition: str = ""

    def find(self, names: Sequence[str]) -> list[Column]:
        """Return the columns with these headings, or else letters. B:H is a run of them."""
        by_heading = defaultdict(list)
        for column in self.columns:
            if column.heading:
                by_heading[label_key(column.heading)].append(column)
        found = [by_heading[label_key(name)] for name in names]
        by_letter = {column.letter: column for column in self.columns}
        if not all(found) and all(name.strip().upper() in by_letter for name in names):
            found = [[by_letter[name.strip().upper()]] for name in names]
        columns: list[Column] = []
        for name, matches in zip(names, found, strict=True):
            if not matches and name.count(":") == 1:
                first, last = sorted(map(self.columns.index, self.find(name.split(":"))))
                matches = self.columns[first : last + 1]
            elif len(matches) != 1:
                problem = "More than one column" if matches else "No column"
                strangers = [each for each in names if each.strip().upper() not in by_letter]
                # Among letters, the fault is in the one that the list does not have.
                wrong = strangers[0] if strangers and not any(found) else name
                raise InputError(f"{problem} is headed {quoted(wrong)}; {self._choices()}.")
            columns += matches
        if len(set(columns)) < len(columns):
            twice = next(column for column in columns if columns.count(column) > 1)
            raise InputError(f"{quoted(twice.name)} is named twice; name each column once.")
        return columns

    def _choices(self) -> str:
        shown = self.columns[:_MOST_COLUMNS_NAMED]
        names = (f"{column.letter} {quoted(column.name)}" for column in shown)
        return f"use headings or letters from {', '.join(names)}"

    def having(self, source: Source, *roles: Role) -> list[Column]:
        """Return the columns to which a whole Setup gives these roles, in its order."""
        return self.lettered(each.name for each in source.having(*roles))

    def lettered(self, letters: Iterable[str]) -> list[Column]:
        by_letter = {column.letter: column for column in self.columns}
        try:
            return [by_letter[letter] for letter in letters]
        except KeyError as error:
            raise InputError(f"Column {error.args[0]} is empty or missing.") from None

    def names(self, columns: Sequence[Column]) -> list[str]:
        """Return the plainest names by which `find` gives these columns."""
        start = self.columns.index(columns[0])
        is_run = len(columns) > 3 and list(columns) == self.columns[start : start + len(columns)]
        choices = [[f"{columns[0].letter}:{columns[-1].letter}"]] if is_run else []
        if all(_PLAIN_HEADING.fullmatch(column.heading) for column in columns):
            choices.append([column.heading for column in columns])
        letters = [column.letter for column in columns]
        return next((names for names in choices if self._finds(names, columns)), letters)

    def _finds(self, names: Sequence[str], columns: Sequence[Column]) -> bool:
        try:
            return self.find(names) == list(columns)
        except InputError:
            return False

    def take(self, positions: Codes) -> "Frame":
        columns = [column.take(positions) for column in self.columns]
        return replace(self, columns=columns, rows=self.rows[positions])

    def with_empty_rows(self) -> "Frame":
        rows = np.append(self.rows, self.empty)
        order = np.argsort(rows)
        columns = []
        for column in self.columns:
            index = np.append(column.index, [len(column.values)] * len(self.empty))[order]
            place = partial(_place, column.letter, rows[order])
            longer = Column.of(column.title, [*column.values, None], index, place)
            columns.append(replace(longer, heading=column.heading, letter=column.letter))
        return replace(self, columns=columns, rows=rows[order], empty=())


def _place(letter: str, rows: Codes, position: int) -> str:
    return f"cell {letter}{rows[position]}"


def frame_of(sheet: Sheet, source: Source, where: Sequence[tuple[str, str]] = ()) -> Frame:
    """Return the list as a source with known heading rows describes it."""
    heading_rows, skipped = source.heading_rows or (), source.skipped_rows or ()
    top = max(heading_rows, default=0)
    names = headings_in(sheet, heading_rows)
    sheet = sheet.unmerged(top) if sheet.merged else sheet
    filled = sheet.filled_rows()
    numbers = sheet.rows[filled]
    is_item = numbers > top
    if skipped:
        is_item &= ~np.isin(numbers, skipped)
    if not is_item.any():
        raise InputError("There are no rows of ratings under the headings.")
    body = sheet.take(filled[is_item])
    columns = [
        replace(column, heading=name)
        for column, name in zip(body.columns, names, strict=True)
        if name or column.filled.any()
    ]
    left_out = [row for row in numbers[~is_item].tolist() if row not in heading_rows]
    notes = [f"The headings are in {in_words(heading_rows)}." if top else "There are no headings."]
    if left_out:
        notes.append(f"Left out: {in_words(left_out)}.")
    empty = np.delete(sheet.rows, filled)
    empty = empty[(empty > top) & ~np.isin(empty, skipped)]
    frame = Frame(columns, body.rows, notes, top, skipped, empty=tuple(empty.tolist()))
    return _filtered(frame, where) if where else frame


def in_words(rows: Sequence[int]) -> str:
    """Return row numbers as in "rows 3, 4"."""
    shown = ", ".join(map(str, rows[:_MOST_ROWS_NAMED]))
    if len(rows) > _MOST_ROWS_NAMED:
        shown += f" and {len(rows) - _MOST_ROWS_NAMED:,} more"
    return f"row {shown}" if len(rows) == 1 else f"rows {shown}"


def headings_in(sheet: Sheet, heading_rows: Sequence[int]) -> list[str]:
    """Return each column's heading. A caption in a higher row stands until the next one."""
    names = [""] * len(sheet.columns)
    for number in heading_rows:
        position = int(sheet.rows.searchsorted(number))
        if position == len(sheet.rows) or sheet.rows[position] != number:
            raise InputError(f"Row {number} is not among the cells, so it cannot be the headings.")
        texts: Iterable[str] = [column.text(position) for column in sheet.columns]
        if number != heading_rows[-1]:
            texts = accumulate(texts, lambda earlier, caption: caption or earlier)
        names = [f"{above} {text}".strip() for above, text in zip(names, texts, strict=True)]
    return names


def _filtered(frame: Frame, where: Sequence[tuple[str, str]]) -> Frame:
    wanted: dict[Column, list[str]] = defaultdict(list)
    for name, label in where:
        wanted[frame.find([name])[0]].append(label)
    is_kept, conditions = np.ones(len(frame.rows), dtype=bool), []
    for column, labels in wanted.items():
        fits = np.zeros(len(column.values), dtype=bool)
        for label in labels:
            key = "" if label_key(label) == BLANK else label_key(label)
            if not (found := [at for at, each in column.keys.items() if each == key]):
                raise InputError(f"No row has {quoted(label)} in {quoted(column.name)}.")
            fits[found] = True
        is_kept &= fits[column.index]
        conditions.append(f"{quoted(column.name)} is {' or '.join(map(quoted, labels))}")
    condition = " and ".join(conditions)
    if not is_kept.any():
        raise InputError(f"There is no row where {condition}.")
    dropped = frame.rows[~is_kept].tolist()
    note = f"Only rows where {condition} are used. Others: {len(dropped):,}."
    kept = frame.take(np.flatnonzero(is_kept))
    return replace(kept, notes=[*frame.notes, note], filtered=tuple(dropped), condition=condition)


def letters_of(columns: Iterable[Column]) -> tuple[str, ...]:
    return tuple(column.letter for column in columns)


def names_of(columns: Iterable[Column], most: int = 30) -> str:
    """Return the columns' names in quotation marks, for a message."""
    return listed((column.name for column in columns), most)
