"""A worksheet function's ranges of raw ratings, which may start with a row of headings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kappa_xl.core.errors import InputError, Question
from kappa_xl.core.options import choose
from kappa_xl.core.ratings import Ratings
from kappa_xl.reading.cells import as_grid, as_vector, is_blank, read_word
from kappa_xl.reading.coding import Use, check_same_length, codebook
from kappa_xl.reading.columns import Column, encode
from kappa_xl.reading.evidence.headings import heading_rows
from kappa_xl.reading.frame import item_rows
from kappa_xl.reading.layouts import votes, wide
from kappa_xl.reading.sheet import Sheet


class RatingsRange(NamedTuple):
    ratings: Ratings
    # Empty where the range has no row of headings.
    headings: tuple[str, ...]
    cautions: list[str]


def read_pair(
    ratings_a: object, ratings_b: object, categories: object, use: Use = Use.CATEGORIES
) -> RatingsRange:
    """Two ranges, one for each rater."""
    first = _column(as_vector(ratings_a, "ratings_a"), "ratings_a", categories)
    second = _column(as_vector(ratings_b, "ratings_b"), "ratings_b", categories)
    check_same_length([first, second])
    return _read([first, second], categories, None, use)


def read_block(
    ratings: object, categories: object, layout: object, choice: object = None
) -> RatingsRange:
    """One range, with a column for each rater. `choice` is a metric, a form or weights."""
    word = read_word(layout, "layout")
    word = word and choose(word, ("ratings", "counts"), "layout")
    by_column = enumerate(zip(*as_grid(ratings), strict=True), start=1)
    columns = [_column(cells, f"column {number}", categories) for number, cells in by_column]
    filled = [column for column in columns if column.filled.any()]
    return _read(
        filled if len(filled) >= 2 else columns, categories, word, Use.of(as_grid(choice)[0][0])
    )


def _column(cells: Sequence[object], name: str, categories: object) -> Column:
    """IF(site="N",ratings) gives FALSE for the other items, which would count as agreeing."""
    if bool in set(map(type, cells)) and not any(cell is True for cell in cells):
        is_declared = any(cell is False for cell in as_vector(categories, "categories"))
        others = sum(cell is not False and not is_blank(cell) for cell in cells)
        if others > 1 and not is_declared:  # one may be a heading
            raise InputError(
                f"FALSE stands among other values in {name}, as IF leaves it for the items that it "
                'passes over. Give IF a third argument of "", or declare FALSE as a category.'
            )
    return encode(cells, name)


def _read(columns: list[Column], categories: object, layout: str | None, use: Use) -> RatingsRange:
    book = codebook(as_vector(categories, "categories"))
    book = replace(
        book, use=Use.CATEGORIES if use is Use.UNSAID else use, is_confirmed=layout == "ratings"
    )
    sheet = Sheet("", columns, np.arange(1, len(columns[0]) + 1))
    # Blank rows around the data are not items, but one between items is an item not rated.
    filled = sheet.filled_rows()
    rows = np.arange(filled[0], filled[-1] + 1) if filled.size else filled
    # The headings of counts are the very categories.
    top = heading_rows(sheet, filled, codebook(None) if layout == "counts" else book, None)
    if top.size:
        columns = [replace(column, heading=column.text(top[0])) for column in columns]
        rows = rows[rows > top[-1]]
    headings = tuple(column.name for column in columns) if top.size else ()
    if layout == "counts" and rows.size:
        return RatingsRange(
            votes.read([column.take(rows) for column in columns], book), headings, []
        )
    try:
        items, notes = (
            (filled, [])
            if book.declared or book.is_confirmed
            else item_rows(sheet, filled, top, book)
        )
        rows = np.setdiff1d(rows, np.setdiff1d(filled, items)) if notes else rows
        ratings, cautions = wide.read_selected([column.take(rows) for column in columns], book)
    except Question as question:
        if layout is None and use is Use.NUMBERS:  # two columns of measurements take no options
            exit_ = "If a real item is taken for headings or a summary, move it to the middle."
            raise InputError(f"{question} {exit_}") from question
        exit_ = "declare the categories" if layout is None else 'give the layout "ratings"'
        raise InputError(f"{question} If these are ratings as they stand, {exit_}.") from question
    return RatingsRange(ratings, headings, notes + cautions)
