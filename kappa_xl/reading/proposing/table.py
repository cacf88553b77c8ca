"""Proposing whether a sheet holds a table of counts, and in which cells."""

from collections import Counter
from dataclasses import replace
from itertools import islice, takewhile

import numpy as np

from kappa_xl.core.cohen import cohen_kappa
from kappa_xl.core.errors import InputError, KappaError
from kappa_xl.core.options import listed
from kappa_xl.core.table import MAX_CATEGORIES, CountTable
from kappa_xl.reading.applying import apply
from kappa_xl.reading.applying.relabelling import check_merges_occur
from kappa_xl.reading.applying.table import may_be_not_rated, table_in, table_on
from kappa_xl.reading.cells import Grid, all_blank
from kappa_xl.reading.count_tables.table import MARGIN
from kappa_xl.reading.count_tables.table_cells import (
    PIVOT_CORNERS,
    Kind,
    filled_lines,
    find_layout,
    kind_of,
)
from kappa_xl.reading.datasets import Study
from kappa_xl.reading.doubts import Doubt, Topic
from kappa_xl.reading.labels import NOT_RATED, is_text, label_key
from kappa_xl.reading.proposing.draft import Draft
from kappa_xl.reading.setup import Labels, Layout, Setup
from kappa_xl.reading.sheet import Sheet
from kappa_xl.reading.sources.store import cells_of

# Totals on one side make a table one row or column longer.
_NEARLY_SQUARE = 1
_MOST_CAPTIONS = 5
_MOST_CELLS_SEARCHED = 20_000


def propose_table(draft: Draft) -> None:
    """Set the layout to a count table, with its cells, if the user says so or it cannot be a list.

    Cells that the user chose are read as a worksheet function would read them.
    """
    setup = draft.setup
    if setup.layout is not Layout.TABLE and (setup.layout or _speaks_of_ratings(setup)):
        return
    [source] = setup.sources
    sheet = cells_of(source, draft.store)
    rows = sheet.filled_rows()
    if not rows.size:
        raise InputError("There is nothing in it.")
    is_chosen = bool(source.cells or source.skipped_rows) or draft.store.is_chosen
    areas = [] if is_chosen else tables_on(sheet)
    if len(areas) > 1:
        _take_cells(areas[0], f"There are several tables of counts, in {', '.join(areas)}.", draft)
        return
    width = sum(bool(column.filled.any()) for column in sheet.columns)
    if len(rows) > min(width, MAX_CATEGORIES) + MARGIN:
        return
    table = sheet if is_chosen else _cropped(sheet)
    if setup.layout is Layout.TABLE or _is_table(table, draft):
        _take_table(sheet, table, is_chosen, areas, draft)
    elif areas and len(rows) <= width + _MOST_CAPTIONS:
        _take_cells(areas[0], f"The cells {areas[0]} look like a table of counts.", draft)


def _speaks_of_ratings(setup: Setup) -> bool:
    """Whether the user has set something that only a list has."""
    [source] = setup.sources
    of_rows = setup.where or setup.repeats or setup.only_complete_items
    of_labels = setup.labels != Labels(categories=setup.labels.categories)
    of_raters = source.columns or setup.analysis.icc_form or setup.analysis.metric
    return bool(of_raters or source.heading_rows is not None or of_rows or of_labels)


def _take_cells(cells: str, cause: str, draft: Draft) -> None:
    draft.doubt(Topic.TABLE, cause)
    setup = draft.setup.with_source(replace(draft.setup.sources[0], cells=cells))
    draft.setup = replace(setup, layout=Layout.TABLE)


def _take_table(
    sheet: Sheet, table: Sheet, is_chosen: bool, areas: list[str], draft: Draft
) -> None:
    source = draft.setup.sources[0]
    if not is_chosen:
        between = sheet.rows[(sheet.rows > table.rows[0]) & (sheet.rows < table.rows[-1])]
        skipped = tuple(np.setdiff1d(between, table.rows).tolist())
        source = replace(source, cells=table.area(0, -1), skipped_rows=skipped)
    draft.setup = replace(draft.setup.with_source(source), layout=Layout.TABLE)
    try:
        table_in(table, source)
    except KappaError as error:
        cause = f"{error} It was read as a table of counts."
        if areas and areas[0] != source.cells:
            _take_cells(areas[0], cause, draft)
        elif not _take_bare_counts(table, cause, draft):
            error.args = (cause,)
            raise


def _take_bare_counts(sheet: Sheet, cause: str, draft: Draft) -> bool:
    """Propose the square under a row of headings, and beside any column of them, if it fits."""
    size = len(sheet.rows) - 1
    has_corner = len(sheet.columns) == size + 1 and kind_of(sheet.columns[0][0]) is not Kind.NUMBER
    if size < 2 or not (has_corner or len(sheet.columns) == size):
        return False
    inner = replace(sheet, columns=sheet.columns[-size:]).take(np.arange(1, size + 1))
    try:
        # Where rows and columns run in opposite orders, matching by position would be wrong.
        if cohen_kappa(table_on(inner)).estimate <= 0:
            return False
    except KappaError:
        return False
    cells = inner.area(0, -1)
    _take_cells(cells, f"{cause} The counts may be {cells}, in one order down and across.", draft)
    across = [column.text(0) for column in sheet.columns[-size:]]
    down = [sheet.columns[0].text(row + 1) for row in range(size)] if has_corner else across
    names = list(map(_shared_words, down, across))
    if len(set(map(label_key, names)) - {""}) < size:
        names = down
    if len(set(map(label_key, names)) - {""}) == size and not draft.setup.labels.categories:
        draft.setup = replace(draft.setup, labels=Labels(categories=tuple(names)))
    return True


def _shared_words(one: str, other: str) -> str:
    """Return "low" for the headings "Slide low" and "Scan low"."""
    return " ".join(word for word in one.split() if word in other.split())


def propose_table_labels(draft: Draft) -> Study:
    """Return the table's study, with a doubt on any category that may mean not rated."""
    study = apply(draft.setup, draft.store)
    table = study.datasets[0].data
    assert isinstance(table, CountTable)
    labels = draft.setup.labels
    if draft.seen is None:
        check_merges_occur(labels, [study.datasets[0].relabelling])
    if labels.categories or not (not_rated := tuple(may_be_not_rated(table))):
        return study
    doubt = Doubt(
        Topic.LABELS, f"The table's {listed(not_rated)} may mean not rated.", labels=not_rated
    )
    if draft.seen and draft.seen.labels.get("", frozenset()).issuperset(map(label_key, not_rated)):
        draft.add(replace(doubt, topic=Topic.CONFIRMATION))
    else:
        draft.add(doubt)
        labels = replace(labels, missing=labels.missing + not_rated)
        draft.setup = replace(draft.setup, labels=labels)
    return study


def tables_on(sheet: Sheet) -> list[str]:
    """Return the ranges that have numbers under the same words across as down."""
    if len(sheet.rows) * len(sheet.columns) > _MOST_CELLS_SEARCHED:
        return []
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


def _cropped(sheet: Sheet) -> Sheet:
    """Return the table alone, without the empty space, the title and the remarks around it."""
    rows = sheet.filled_rows()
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


def _is_table(sheet: Sheet, draft: Draft) -> bool:
    """Whether it has the same headings down as across, or is a square of numbers."""
    grid: Grid = sheet.take(np.arange(sheet.filled_rows()[-1] + 1)).grid()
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
    has_many_values = len(set(map(label_key, numbers))) > height
    agrees = height == width and _agrees(sheet)
    if height == 2 or (has_many_values and top is None and (agrees or height != width)):
        return True
    if height != width and not has_many_values:
        return False
    cause = "These numbers could be a table of counts or the ratings of a few items."
    is_table = height == width and has_many_values and agrees
    draft.doubt(Topic.TABLE if is_table else Topic.COLUMNS, cause)
    return is_table


def _agrees(sheet: Sheet) -> bool:
    """Whether, as a table, it shows more agreement than chance. One with a fault may."""
    try:
        kappa = cohen_kappa(table_on(sheet))
    except KappaError:
        return True
    return kappa.estimate > 0
