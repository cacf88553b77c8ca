"""A selection of cells into a count table. Where a guess could be wrong, it is refused."""

import re
from collections.abc import Sequence

import numpy as np

from kappa_xl.core.errors import CellError, InputError, UndefinedError
from kappa_xl.core.options import listed, quoted
from kappa_xl.core.table import (
    MAX_CATEGORIES,
    CountTable,
    Integers,
    as_count,
    check_size,
    is_plain_count,
)
from kappa_xl.reading.cells import (
    DATES,
    Grid,
    Place,
    as_grid,
    describe,
    error_in,
    in_selection,
    is_blank,
    number_in,
    pass_on_errors,
    trimmed,
)
from kappa_xl.reading.count_tables.order import is_alphabetical
from kappa_xl.reading.count_tables.table_cells import (
    OWN_CORNER,
    PIVOT_CORNERS,
    Kind,
    Layout,
    check_bare_counts,
    filled_lines,
    find_layout,
    kind_of,
)
from kappa_xl.reading.count_tables.totals import holds_sums, without_totals
from kappa_xl.reading.labels import BLANK, NO_RATING, in_natural_order, label_key, scale_of, shown

PIVOT_CAPTIONS = ("count of ", "sum of ")
UNORDERED = " (unordered)"
STATED_SIZE = re.compile(r" \((\d+) categories\)(?=( \(unordered\))?$)")
# Room for captions, headings and totals around the largest table.
MARGIN = 50

_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9][0-9]{0,2}([.,'\s][0-9]{3})+")


def read_count_table(selection: object, place: Place = in_selection) -> CountTable:
    """Read cells as a worksheet function does, with any headings and totals.

    Parameters
    ----------
    selection : rows of cells
    place : callable, optional
        Names a cell for a message, from its row and column counted from 0.

    Returns
    -------
    CountTable

    Examples
    --------
    >>> read_count_table([["", "y", "n"], ["n", 10, 15], ["y", 20, 5]]).counts.tolist()
    [[15, 10], [5, 20]]
    """
    return count_table(as_grid(selection), place, refuses_unrated=True)


def count_table(grid: Grid, place: Place, *, refuses_unrated: bool) -> CountTable:
    """A report keeps a category that may mean not rated, to ask about it."""
    rows, columns = filled_lines(grid)
    _check_extent(rows[-1] - rows[0] + 1, columns[-1] - columns[0] + 1)
    pass_on_errors(grid[: rows[-1] + 1], place)
    if len(grid) == len(grid[0]) == 1:
        raise InputError("The selection is one cell; select the whole square table of counts.")
    layout = find_layout(grid, rows, columns)
    counts = _read_counts(grid, layout, place)
    top, left = layout.heading_row, layout.heading_column
    across = None if top is None else [grid[top][column] for column in layout.columns]
    down = None if left is None else [grid[row][left] for row in layout.rows]
    corner = "" if top is None or left is None else label_key(grid[top][left])
    if corner.startswith(OWN_CORNER) and down and across:
        _check_whole(corner, len(down))
        return _as_it_stands(counts, down, across, ordered=not corner.endswith(UNORDERED))

    if not down and not across:
        _check_square(counts)
        check_bare_counts(grid, layout)
    counts = without_totals(counts, down, across)
    down, across = down and down[: counts.shape[0]], across and across[: counts.shape[1]]
    if down and across:
        sides = (counts, _positions(down, "row"), _positions(across, "column"), down + across)
        if corner in PIVOT_CORNERS:
            return _pivot(*sides)
        table = _by_name(*sides)
        # In tabular form a pivot table has no "Row Labels", but it still sorts its headings.
        if label_key(grid[rows[0]][columns[0]]).startswith(PIVOT_CAPTIONS):
            return _pivot(*sides)
        if refuses_unrated and (unrated := _unrated(list(sides[1]))):
            raise InputError(
                f"The heading {listed(unrated)} may mean not rated; if it does, leave out that row "
                "and column, and if it is a category, rename it."
            )
        return table
    _check_square(counts)
    headings = down or across
    if headings:
        _positions(headings, "row" if down else "column")
    return CountTable(counts, tuple(map(shown, headings)) if headings else None)


def write_count_table(table: CountTable, raters: Sequence[str]) -> list[list[float | str]]:
    """The table with its headings, marked so that it is read back as it stands."""
    corner = f"{OWN_CORNER} {raters[0][:100]} \\ {raters[1][:100]}"
    # Two categories cannot be cut down to a table that still has a kappa.
    corner += f" ({table.size} categories)" if table.size > 2 else ""
    rows = zip(table.names, table.counts.tolist(), strict=True)
    return [
        [corner + ("" if table.ordered else UNORDERED), *table.names],
        *([label, *counts] for label, counts in rows),
    ]


def _check_extent(height: int, width: int) -> None:
    """Refuse a huge selection before reading its cells."""
    if min(height, width) > MAX_CATEGORIES + MARGIN:
        check_size(min(height, width))
    if max(height, width) > 2 * (MAX_CATEGORIES + MARGIN):
        raise _not_square(height, width)


def _read_counts(grid: Grid, layout: Layout, place: Place) -> Integers:
    if not layout.rows or not layout.columns:
        raise UndefinedError("The table holds no items; select the counts with the headings.")

    def count(row: int, column: int) -> int:
        cell = grid[row][column]
        return int(cell) if is_plain_count(cell) else count_in(cell, place(row, column))

    return np.array([[count(i, j) for j in layout.columns] for i in layout.rows], dtype=object)


def count_in(cell: object, place: str) -> int:
    if code := error_in(cell):
        raise CellError(code, place)
    kind = kind_of(cell)
    if kind in (Kind.BLANK, Kind.DASH):
        return 0
    if kind is Kind.DATE:
        raise InputError(
            f"{describe(cell)} in {place} is not a count; "
            "format the cell as General and type the count again."
        )
    if isinstance(cell, str) and _THOUSANDS_OR_DECIMALS.fullmatch(trimmed(cell)):
        raise InputError(
            f"{describe(cell)} in {place} could have decimals or thousands; use digits only."
        )
    if kind is Kind.WORD:
        raise InputError(
            f"{describe(cell)} in {place} is not a count; type a whole number there, or if it "
            "is a heading, give every row and column one or select the counts alone."
        )
    return as_count(cell if type(cell) is int else number_in(cell), place)


def _check_square(counts: Integers) -> None:
    if counts.shape[0] != counts.shape[1] or not counts.size:
        raise _not_square(*counts.shape)
    check_size(len(counts))


def _not_square(rows: int, columns: int) -> InputError:
    return InputError(
        f"The counts fill {rows:,} x {columns:,} cells (rows x columns) but must be square; "
        "select the counts alone, type zeros for a category that a rater never used, "
        "or count raw ratings with KAPPA_TABLE first."
    )


def _positions(headings: Sequence[object], line: str) -> dict[str, int]:
    positions: dict[str, int] = {}
    for position, heading in enumerate(headings):
        if is_blank(heading) or isinstance(heading, DATES):
            raise InputError(
                f"{describe(heading)} cannot be the heading of {line} {position + 1} of the "
                "counts; type a heading there as text, or select the counts alone."
            )
        if positions.setdefault(label_key(heading), position) != position:
            raise InputError(
                f"The {line} heading {quoted(shown(heading))} is there twice (letter case and "
                f"outer spaces do not count); add the two {line}s together or rename one."
            )
    return positions


def _check_whole(corner: str, size: int) -> None:
    """A block or a reference of fixed size loses the category that new ratings bring."""
    if (stated := STATED_SIZE.search(corner)) and int(stated[1]) != size:
        raise InputError(
            f"KAPPA_TABLE found {stated[1]} categories, but these cells hold {size}; enter it "
            "in a larger block and select all of that, or put KAPPA_TABLE inside this formula."
        )


def _as_it_stands(
    counts: Integers, down: list[object], across: list[object], *, ordered: bool
) -> CountTable:
    if list(map(label_key, down)) != list(map(label_key, across)):
        raise InputError(
            f"A table marked {quoted(OWN_CORNER)} needs the same headings down as across, in "
            "the same order; select all of it and nothing more."
        )
    check_size(len(counts))
    return CountTable(counts, tuple(map(shown, down)), ordered)


def _by_name(
    counts: Integers, rows: dict[str, int], columns: dict[str, int], headings: list[object]
) -> CountTable:
    labels = _labels(headings)
    if rows.keys() != columns.keys():
        sides = (("row", rows, columns), ("column", columns, rows))
        unmatched = [
            f"only the {line}s have {listed(labels[key] for key in own if key not in other)}"
            for line, own, other in sides
            if own.keys() - other.keys()
        ]
        raise InputError(
            f"The headings do not match: {' and '.join(unmatched)}; use the same headings on "
            "both sides, or select the counts alone to match them by position."
        )
    check_size(len(rows))
    counts = counts[:, [columns[key] for key in rows]]
    return CountTable(
        counts, tuple(labels[key] for key in rows), not is_alphabetical(list(rows), counts)
    )


def _unrated(keys: list[str]) -> set[str]:
    """A pivot table's (blank) comes last, unless its rows were moved."""
    return {key for key in keys if key == BLANK or (key == keys[-1] and NO_RATING.fullmatch(key))}


def _pivot(
    counts: Integers, rows: dict[str, int], columns: dict[str, int], headings: list[object]
) -> CountTable:
    """A pivot table leaves out the categories that a rater never used, and sorts the rest."""
    labels = _labels(headings)
    unrated = _unrated(list(rows)) | _unrated(list(columns))
    labels = {key: label for key, label in labels.items() if key not in unrated}
    if not labels:
        raise UndefinedError("The pivot table holds no rated items; check its fields.")
    check_size(len(labels))
    for key in rows.keys() - columns.keys() - unrated:
        # A pivot table with two row fields, or in another language, has totals under any name.
        if len(counts) > 2 and counts.any() and holds_sums(counts, rows[key]):
            raise InputError(
                f"The row headed {quoted(labels[key])} holds the sums of the other rows; leave it "
                "out, and give the pivot table one field for rows and one for columns."
            )
    natural = in_natural_order(labels)
    ordered = scale_of(labels[key] for key in natural).ordered
    keys = natural if ordered else list(labels)
    # An absent category reads from an added last row or column of zeros.
    padded = np.zeros((counts.shape[0] + 1, counts.shape[1] + 1), dtype=object)
    padded[:-1, :-1] = counts
    aligned = padded[np.ix_([rows.get(k, -1) for k in keys], [columns.get(k, -1) for k in keys])]
    return CountTable(aligned, tuple(labels[key] for key in keys), ordered)


def _labels(headings: list[object]) -> dict[str, float | str]:
    """Each heading's first spelling."""
    labels: dict[str, float | str] = {}
    for heading in headings:
        labels.setdefault(label_key(heading), shown(heading))
    return labels
