"""Whether a sheet holds a table of counts, not a list of ratings."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import islice, takewhile

import numpy as np

from kappa_xl.core.cohen import cohen_kappa
from kappa_xl.core.errors import InputError, KappaError, Question, Reading
from kappa_xl.core.options import listed
from kappa_xl.core.table import MAX_CATEGORIES, Codes, CountTable
from kappa_xl.reading.cells import Grid, all_blank
from kappa_xl.reading.coding import Codebook
from kappa_xl.reading.evidence.labels import may_mean_not_rated
from kappa_xl.reading.labels import NOT_RATED, is_text, label_key, scale_of, spelling
from kappa_xl.reading.layouts.table import MARGIN, count_table, read_count_table
from kappa_xl.reading.layouts.table_cells import (
    PIVOT_CORNERS,
    Kind,
    filled_lines,
    find_layout,
    kind_of,
)
from kappa_xl.reading.sheet import Sheet

# Totals on one side make a table one row or column longer.
_NEARLY_SQUARE = 1
_MOST_CAPTIONS = 5
_MOST_SEARCHED = 20_000


def table_in(sheet: Sheet, layout: str | None, *, is_selected: bool) -> CountTable | None:
    """Read the sheet as counts if `layout` says so or if it cannot be ratings.

    Cells that the user selected are read as a worksheet function would read them.
    """
    if layout not in (None, "table"):
        return None
    rows = sheet.filled_rows()
    if not rows.size:
        raise InputError("There is nothing in it.")
    width = sum(bool(column.filled.any()) for column in sheet.columns)
    areas = (
        []
        if is_selected or len(sheet.rows) * len(sheet.columns) > _MOST_SEARCHED
        else _tables_on(sheet)
    )
    tables = [Reading(f"For the table in {area}", ("--range", area)) for area in areas[:30]]
    if len(areas) > 1:
        raise Question(
            f"There are several tables of counts, in {', '.join(areas[:30])}.",
            "Select one.",
            *tables,
        )
    if len(rows) > min(width, MAX_CATEGORIES) + MARGIN:
        if layout is None:
            return None
        raise InputError(f"A count table is square, but this has {len(rows):,} rows; give --range.")
    sheet = sheet.take(np.arange(rows[-1] + 1)) if is_selected else _cropped(sheet, rows)
    grid = sheet.grid()
    if layout is None and not _is_table(grid, sheet.columns[-1].letter):
        if areas and len(rows) <= width + _MOST_CAPTIONS:
            raise Question(
                f"The cells {areas[0]} look like a table of counts.",
                "Select them alone.",
                *tables,
                hint="If these are raw ratings, add --layout ratings.",
            )
        return None
    try:
        return count_table(grid, sheet.place, refuses_unrated=False)
    except KappaError as error:
        raise Question(
            f"{error} It was read as a table of counts.",
            "For raw ratings, select more items under a row of headings.",
            *([each for each in tables if each.options[1] != sheet.area(0, -1)] or _bare(sheet)),
            hint="To read the counts alone, give --range with their cells.\n"
            "If these are raw ratings, add --layout ratings.",
        ) from error


def _bare(sheet: Sheet) -> list[Reading]:
    """The square under a row of headings, and beside any column of them."""
    size = len(sheet.rows) - 1
    inner = replace(sheet, columns=sheet.columns[-size:]).take(np.arange(1, size + 1))
    has_corner = len(sheet.columns) == size + 1 and kind_of(sheet.columns[0][0]) is not Kind.NUMBER
    with suppress(KappaError):
        if (has_corner or len(sheet.columns) == size) and cohen_kappa(
            read_count_table(inner.grid())
        ).estimate > 0:
            meaning = f"If the counts are {inner.area(0, -1)}, in one order down and across"
            return [Reading(meaning, ("--range", inner.area(0, -1)))]
    return []


def in_declared_order(table: CountTable, book: Codebook) -> CountTable:
    """Arrange a table by the declared categories, or name its categories if it has no headings."""
    names = [spelling(label) for label in table.labels or ()]
    doubtful = [name for name in may_mean_not_rated(names) if label_key(name) not in book.declared]
    unrated = {*book.not_rated, *map(label_key, doubtful)}
    rated = [at for at, name in enumerate(names) if label_key(name) not in unrated]
    if len(rated) < len(names) and not book.declared:
        raise Question(
            f"The table's {listed(set(names) - {names[at] for at in rated})} may mean not rated.",
            "If it does, leave out that row and column; if it is a category, rename it.",
            Reading("If it does", ("--categories", tuple(names[at] for at in rated))),
            Reading("If it is a category", ("--categories", tuple(names))),
        )
    if not book.declared:
        return table
    labels = scale_of(book.declared.values()).labels
    if table.labels is None:
        if len(labels) != table.size:
            raise InputError(f"The table has {table.size} categories, but {len(labels)} are named.")
        return CountTable(table.counts, labels)
    order = {key: position for position, key in enumerate(book.declared)}
    if unknown := [names[at] for at in rated if label_key(names[at]) not in order]:
        raise InputError(f"The table has {listed(unknown)}, which --categories does not list.")
    positions = [order[label_key(names[at])] for at in rated]
    counts = np.zeros((len(labels), len(labels)), dtype=object)
    counts[np.ix_(positions, positions)] = table.counts[np.ix_(rated, rated)]
    return CountTable(counts, labels)


def _tables_on(sheet: Sheet) -> list[str]:
    """The ranges that have numbers under the same words across as down."""
    keys = [column.keys_by_row() for column in sheet.columns]
    found = []
    for left, column in enumerate(keys):
        for top, corner in enumerate(column):
            across = (other[top] for other in islice(keys, left + 1, None))
            pairs = zip(islice(column, top + 1, None), across, strict=False)
            headings = [a for a, _ in takewhile(lambda pair: pair[0] == pair[1] != "", pairs)]
            if (size := len(headings)) < 2 or len(set(headings)) < size:
                continue
            body = [key for c in keys[left + 1 :][:size] for key in c[top + 1 :][:size] if key]
            is_headed = is_text(headings[0]) or (is_text(corner) and corner not in NOT_RATED)
            if is_headed and body and not any(map(is_text, body)):
                part = replace(sheet, columns=sheet.columns[left : left + size + 1])
                found.append(part.area(top, top + size))
    return found


def _cropped(sheet: Sheet, rows: Codes) -> Sheet:
    """The table alone, without the empty space, the title and the remarks around it."""
    columns = [column for column in sheet.columns if column.filled.any()]
    grid = replace(sheet, columns=columns).take(rows).grid()
    uses = Counter(label_key(cell) for cells in grid for cell in cells)
    kept = [
        row
        for row, (first, *rest) in zip(rows, grid, strict=True)
        if kind_of(first) is not Kind.WORD or not all_blank(rest) or uses[label_key(first)] > 1
    ] or list(rows)
    sheet = sheet.take(np.arange(kept[0], kept[-1] + 1))
    used = [at for at, column in enumerate(sheet.columns) if column.filled.any()]
    inner = rows[(rows >= kept[0]) & (rows <= kept[-1])] - kept[0]
    sheet = replace(sheet, columns=sheet.columns[used[0] : used[-1] + 1])
    # Empty lines are only spacing, unless a column is empty too: then they may be zeros.
    return sheet.take(inner) if len(used) == len(sheet.columns) else sheet


def _is_table(grid: Grid, last_column: str) -> bool:
    layout = find_layout(grid, *filled_lines(grid))
    top, left = layout.heading_row, layout.heading_column
    body = [[grid[row][column] for column in layout.columns] for row in layout.rows]
    body = [row for row in body if Kind.NUMBER in map(kind_of, row)]
    numbers = [cell for row in body for cell in row if kind_of(cell) is Kind.NUMBER]
    if top is not None and left is not None:
        across = {label_key(grid[top][column]) for column in layout.columns}
        down = [label_key(grid[row][left]) for row in layout.rows]
        matched = len(across.intersection(down) - {""})
        is_pivot = label_key(grid[top][left]) in PIVOT_CORNERS
        if numbers and (is_pivot or (matched >= 2 and 2 * matched > len(down))):
            return True
    height, width = len(body), len(layout.columns)
    if min(height, width) < 2 or abs(height - width) > _NEARLY_SQUARE:
        return False
    if 2 * len(numbers) <= height * width:
        return False
    # As ratings, these would be more categories than items, or too few items to be meant.
    if height == 2 or len(set(map(label_key, numbers))) > height:
        if top is None or height == 2:
            return True
    elif height != width:
        return False
    raise Question(
        "These numbers could be a table of counts or the ratings of a few items.",
        "Give a table the same headings down as across and select those too. For so few "
        "ratings, use the function KAPPA_RATERS.",
        *[Reading("If they are counts", ("--layout", "table"))] * (height == width),
        Reading("If they are ratings", ("--layout", "ratings")),
        *[Reading("If the last column counts items", ("--count", last_column))] * (height > width),
    )
