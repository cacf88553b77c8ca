"""A row for each rater and a column for each item."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from kappa_xl.core.errors import InputError, Question, Reading
from kappa_xl.core.options import listed
from kappa_xl.reading.columns import Column, encode
from kappa_xl.reading.evidence import words
from kappa_xl.reading.evidence.likeness import MOST_GRADES, share_labels
from kappa_xl.reading.frame import Frame
from kappa_xl.reading.sheet import check_extent

READING = Reading("If each row is a rater", ("--layout", "raters-in-rows"))


def doubts(columns: Sequence[Column]) -> Iterator[Question]:
    """There are more columns than rows, and the rows have names or agree better."""
    if not 2 <= len(columns[0]) < len(columns) or words.name_raters([c.heading for c in columns]):
        return
    is_measured = all(column.is_numeric for column in columns)
    is_measured &= len({key for column in columns for key in column.tally}) > MOST_GRADES
    cells = np.array([c.numbers if is_measured else c.labels for c in columns])

    def apart(axis: int) -> float:
        others = np.roll(cells, 1, axis)
        if is_measured:
            return float(np.nanmean(abs(cells - others)))
        both = (cells != "") & (others != "")
        return float(np.sum(both & (cells != others)) / max(both.sum(), 1))

    if _holds_names(columns) or (len(columns) > 4 and apart(1) < 0.7 * apart(0)):
        yield Question(
            "The raters seem to be in rows, and the items in columns.",
            "If they are, turn the ratings round with TRANSPOSE, without the raters' names.",
            READING,
        )


def readings(frame: Frame, is_doubtful: bool) -> list[Reading]:
    """It is worth offering where the first column says rater, or where there are few rows."""
    first, width = frame.columns[0], len(frame.columns)
    says_rater = words.is_just(first.heading, words.RATER) or words.name_raters(list(first.labels))
    is_likely = says_rater or (is_doubtful and len(first) < 2 * width)
    return [READING] * bool(is_likely and width > 3 and _holds_names(frame.columns))


def transposed(frame: Frame) -> Frame:
    """Its first column names the items."""
    about = _about_raters(frame.columns)
    if not about and len(frame.rows) > 2 and _numbers_rows(frame.columns[0]):
        raise InputError(
            "The first column runs 1, 2, 3, so it could be the raters or an item; "
            "start each row with its rater's name."
        )
    raters = next((c for c in about if c.is_unique and not c.holds_dates), None)
    items = [column for column in frame.columns if column not in about]
    check_extent(len(items), len(frame.rows))
    names = encode([column.name for column in items], "item")
    columns = [replace(names, heading="item", letter="A")]
    for row, number in enumerate(frame.rows):
        column = encode([item[row] for item in items], f"row {number}")
        heading = raters.text(row) if raters else ""
        place = partial(lambda row, at: items[at].place(row), row)
        columns.append(replace(column, heading=heading or column.name, place=place))
    notes = [*frame.notes, "Read with a row for each rater."]
    notes += [f"Not taken as items: {listed(column.name for column in about)}."] * bool(about)
    return Frame(columns, np.arange(1, len(items) + 1), notes)


def _about_raters(columns: Sequence[Column]) -> list[Column]:
    """Their names, and what a form adds: time stamps, addresses and remarks."""
    uses = Counter(key for column in columns for key in column.tally)
    foreign = {
        column
        for column in columns
        if column.distinct > 1
        and not column.is_numeric
        and {uses[key] for key in column.tally} == {1}
    }
    # On a large scale, the raters may each give an item a label that no other item has.
    labels = {key for c in columns if not (c.is_numeric or c in foreign) for key in c.tally}
    is_telling = len(labels) <= MOST_GRADES and 3 * len(foreign) < len(columns)
    about = {*columns[: _holds_names(columns)], *(foreign if is_telling else ())}
    return [column for column in columns if column in about or column.holds_dates]


def _holds_names(columns: Sequence[Column]) -> bool:
    first = columns[0]
    if words.is_just(first.heading, words.RATER | words.ID) or words.names_items(first.heading):
        return first.is_unique
    if first.is_numeric:
        is_headed_apart = words.stem(first.heading) not in ((), words.stem(columns[-1].heading))
        return is_headed_apart and _numbers_rows(first)
    return first.is_unique and not any(share_labels(first, other) for other in columns[1:])


def _numbers_rows(column: Column) -> bool:
    return np.array_equal(column.numbers, np.arange(1, len(column) + 1))
