"""A worksheet function's ranges of raw ratings, which may start with a row of headings.

A function cannot show a Setup, so it uses all the cells that it is given, or refuses on exact
grounds. `categories`, `missing` or `layout` settles each refusal.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kappa_xl.core.errors import CellError, InputError
from kappa_xl.core.options import choose, listed
from kappa_xl.core.ratings import Ratings
from kappa_xl.core.table import Codes
from kappa_xl.reading import words
from kappa_xl.reading.cells import (
    as_grid,
    as_vector,
    error_in,
    flattened,
    is_blank,
    read_word,
    which_filled,
)
from kappa_xl.reading.checks import arithmetic
from kappa_xl.reading.checks.counts import judge_numbered_categories, strays, total_of_a_run
from kappa_xl.reading.checks.headings import Verdict, judge_first_row, repeated_headings
from kappa_xl.reading.checks.labels import label_doubts
from kappa_xl.reading.checks.rows import odd_rows, rows_of_units, uncaptioned_summary
from kappa_xl.reading.clusters import cluster_numbers
from kappa_xl.reading.coding import Codebook, check_same_length, codebook, ratings_from_columns
from kappa_xl.reading.columns import Column, Encoder, encode
from kappa_xl.reading.counted import ratings_from_counts
from kappa_xl.reading.labels import label_key

LAYOUTS = ("ratings", "counts", "headings", "no-headings")
_AS_THEY_STAND = 'If these are ratings as they stand, give the layout "ratings".'


class RatingsRange(NamedTuple):
    ratings: Ratings
    # Empty where the range has no row of headings.
    headings: tuple[str, ...]
    # Of the range's rows, counted from 0: those that are items, and how many there are in all.
    item_rows: Codes
    height: int

    def in_clusters(self, cells: object) -> Ratings:
        """Return the ratings in the clusters that a column beside them names, if one is given."""
        if cells is None:
            return self.ratings
        column = encode(as_vector(cells, "clusters"), "clusters")
        if len(column) != self.height:
            raise InputError(
                f"There are {self.height:,} rows of ratings but {len(column):,} of clusters; "
                "select the same rows of both."
            )
        column = column.take(self.item_rows)
        for at, code in enumerate(map(error_in, column.values)):
            if code and column.uses[at]:
                raise CellError(code, column.place_of(at))
        first = column.text(0)
        if not any(map(str.isdigit, first)) and words.names_items(first) and column.is_alone(0):
            raise InputError(
                f"{column.place(0)} is a heading, but beside an item; select the same rows of both."
            )
        return replace(self.ratings, clusters=cluster_numbers(column, self.ratings.per_item > 0))


class Arguments(NamedTuple):
    """What a function was told of its ratings, as cells."""

    categories: object = None
    layout: object = None
    missing: object = None
    # Whether the labels' values count, as for the ICC.
    uses_numbers: bool = False


def read_pair(ratings_a: object, ratings_b: object, given: Arguments) -> RatingsRange:
    """Return the ratings in two ranges, one for each rater."""
    return read_columns({"ratings_a": ratings_a, "ratings_b": ratings_b}, given)


def read_columns(ranges: Mapping[str, object], given: Arguments) -> RatingsRange:
    """Return the ratings in a range for each rater, which go by their arguments' names."""
    columns = []
    for name, ratings in ranges.items():
        cells = as_vector(ratings, name)
        columns.append(encode(cells, name))
        _refuse_false(cells, columns[-1], given.categories)
    check_same_length(columns)
    return _read(columns, given, [each for each in LAYOUTS if each != "counts"])


def read_block(ratings: object, given: Arguments) -> RatingsRange:
    """Return the ratings in one range, which has a column for each rater."""
    grid = as_grid(ratings)
    cells, width, encoder = flattened(grid), len(grid[0]), Encoder()
    try:
        index = encoder.index(cells).reshape(-1, width).T.copy()
    except TypeError as error:
        raise InputError("Each rating must be one number or text.") from error
    values = encoder.values
    is_filled = which_filled(values)
    columns = [_column(f"column {at + 1}", values, is_filled, index[at]) for at in range(width)]
    if 0 in values and bool in set(map(type, cells)):
        for at, column in enumerate(columns):
            _refuse_false(cells[at::width], column, given.categories)
    filled = [column for column in columns if column.filled.any()]
    return _read(filled if len(filled) >= 2 else columns, given, LAYOUTS)


def _column(name: str, values: list[object], is_filled: NDArray[np.bool_], index: Codes) -> Column:
    return Column(name, values, is_filled, index, lambda row: f"row {row + 1} of {name}")


def _refuse_false(cells: Sequence[object], column: Column, categories: object) -> None:
    """IF(site="N",ratings) gives FALSE for the other items, which would count as agreeing."""
    if 0 not in column.values or bool not in set(map(type, cells)):
        return
    if any(cell is True for cell in cells):
        return
    is_declared = any(cell is False for cell in as_vector(categories, "categories"))
    others = sum(cell is not False and not is_blank(cell) for cell in cells)
    if others > 1 and not is_declared:  # one may be a heading
        raise InputError(
            f"FALSE stands among other values in {column.name}, as IF leaves it for the items that "
            'it passes over. Give IF a third argument of "", or declare FALSE as a category.'
        )


def _read(columns: list[Column], given: Arguments, layouts: Sequence[str]) -> RatingsRange:
    layout = read_word(given.layout, "layout")
    layout = layout and choose(layout, layouts, "layout")
    missing = flattened(as_grid(given.missing))
    book = codebook(as_vector(given.categories, "categories"), missing)
    is_confirmed = bool(layout or book.declared)
    if not is_confirmed:
        _refuse_raters_in_rows(columns, [column.text(0) for column in columns if len(column)])
    height = len(columns[0])
    columns, headings, rows = _under_headings(columns, layout, book)
    if layout == "counts":
        return RatingsRange(_from_counts(columns, book), headings, rows, height)
    if not is_confirmed and len(columns[0]) and len(columns) > 1:
        _refuse_raters_in_rows(columns, headings)
        for cause in _exact_doubts(columns):
            raise InputError(f"{cause} {_AS_THEY_STAND}")
    ratings = ratings_from_columns(columns, book)
    if not is_confirmed:
        _refuse_doubtful_labels(ratings, columns, book, given.uses_numbers)
    return RatingsRange(ratings, headings, rows, height)


def _under_headings(
    columns: list[Column], layout: str, book: Codebook
) -> tuple[list[Column], tuple[str, ...], Codes]:
    """Return the columns' items alone, the headings, and the items' rows.

    A blank row between items is an item that was not rated.
    """
    widths = np.sum([column.filled for column in columns], axis=0)
    if not (filled := np.flatnonzero(widths)).size:
        return [column.between(0, 0) for column in columns], (), filled
    first, end = int(filled[0]), int(filled[-1]) + 1
    # A row of one cell above the headings is a title. Above ratings, it drops out by itself.
    top = first if layout == "headings" and widths[first] > 1 else int(np.argmax(widths > 1))
    top = max(top, first)
    from_top = [column.between(top, end) for column in columns]
    if not _has_headings(from_top, layout, book):
        items = from_top if top == first else [c.between(first, end) for c in columns]
        return items, (), np.arange(first, end)
    headings = tuple(column.text(0) or column.name for column in from_top)
    copies = repeated_headings(from_top)
    body = [column.between(1, len(column), column.text(0)) for column in from_top]
    rows = np.arange(top + 1, end)
    if copies.size:
        rows = np.delete(rows, copies - 1)
        body = [column.take(np.delete(np.arange(len(column)), copies - 1)) for column in body]
    if not book.declared and (units := rows_of_units(body)):
        body = [column.between(units, len(column), column.heading) for column in body]
    return body, headings, rows[len(rows) - len(body[0]) :]


def _has_headings(columns: Sequence[Column], layout: str, book: Codebook) -> bool:
    if layout in ("headings", "no-headings"):
        return layout == "headings"
    first = [column[0] for column in columns if column.filled[0]]
    if book.declared and layout != "counts":
        is_known = (book.key(cell, label_key(cell)) in book.declared for cell in first)
        return len(columns[0]) > 1 and all(isinstance(c, str) for c in first) and not any(is_known)
    verdict = judge_first_row(columns)
    if layout == "counts" and not verdict.is_headings:
        verdict = judge_numbered_categories(columns)
        if verdict is Verdict.PERHAPS_HEADINGS and book.declared:
            return False
    if verdict is Verdict.PERHAPS_HEADINGS or (verdict is Verdict.PERHAPS_ITEM and not layout):
        settle = 'Give the layout "headings" or "no-headings" to say which.'
        if layout == "counts":
            settle = "If it is an item, declare the categories; if not, leave it out."
        shown = listed(column.text(0) for column in columns if column.filled[0])
        raise InputError(f"The first row ({shown}) could be headings or an item. {settle}")
    return verdict.is_headings


def _refuse_raters_in_rows(columns: Sequence[Column], headings: Sequence[str]) -> None:
    if arithmetic.has_more_columns_than_rows(columns, headings):
        raise InputError(
            "There are over twice as many columns as rows, so the raters may be in rows; if they "
            f"are, turn the ratings round with TRANSPOSE, without their names. {_AS_THEY_STAND}"
        )


def _exact_doubts(columns: Sequence[Column]) -> Iterator[str]:
    for column in columns:
        if arithmetic.holds_ids(column, columns):
            yield f"The values of {column.name} look like item ids; leave that column out."
    for rows, cause in (*odd_rows(columns), *filter(None, [uncaptioned_summary(columns)])):
        yield f"What starts in {columns[0].place(rows[0])} may be no item: {cause}. Leave it out."
    *raters, last = columns
    if arithmetic.holds_frequencies(last, raters):
        yield (
            f"No two rows have the same ratings, so {last.name} may say how many items each row "
            "stands for; arrange those counts as a square table."
        )
    if not all(column.is_numeric for column in columns):
        return
    are_raters = words.name_raters([column.heading for column in columns])
    if not are_raters and (total := arithmetic.common_sum(columns)):
        yield (
            f"Every row adds up to {total:g}, so the columns look like counts of raters by "
            'category; if they are, give the layout "counts".'
        )
    if not are_raters and (found := arithmetic.summary_column(columns)):
        yield f"{found[0].name} is the {found[1]} of other columns; leave it out."


def _refuse_doubtful_labels(
    ratings: Ratings, columns: Sequence[Column], book: Codebook, uses_numbers: bool
) -> None:
    for doubt, proposed in label_doubts(ratings, columns, book, uses_numbers=uses_numbers):
        advice = "Correct those cells."
        if proposed and proposed.missing:
            advice = "If it does, give it as the missing argument."
        elif proposed and proposed.same:
            advice = "If they mean the same, spell them alike."
        elif proposed and proposed.split:
            advice = "Give each code its own columns, with 1 for present and 0 for absent."
        elif proposed:
            advice = "To count it apart, declare the categories; if not rated, give it as missing."
        raise InputError(f"{doubt.cause} {advice} {_AS_THEY_STAND}")


def _from_counts(columns: list[Column], book: Codebook) -> Ratings:
    """Return the ratings of counts by category. A last column of their sums is no category."""
    if not len(columns[0]):
        return ratings_from_columns(columns, book)
    summed = total_of_a_run(columns)
    if summed and summed == (columns[-1], columns[:-1]):
        columns, summed = columns[:-1], None
    if not book.declared:
        for column in summed[:1] if summed else strays(columns):
            raise InputError(
                f"{column.name} looks like ids or totals, not a category; leave it out."
            )
    if found := uncaptioned_summary(columns):
        place = columns[0].place(found[0][0])
        raise InputError(f"What starts in {place} is no item: {found[1]}. Leave it out.")
    return ratings_from_counts(columns, book)
