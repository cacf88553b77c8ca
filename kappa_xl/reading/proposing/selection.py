"""Proposing a Setup for the cells that a user has selected."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kappa_xl.core.errors import InputError, KappaError
from kappa_xl.core.options import listed
from kappa_xl.core.table import Codes
from kappa_xl.reading.doubts import Doubt, Seen, Topic
from kappa_xl.reading.proposing import Proposal, propose
from kappa_xl.reading.proposing.sources import MOST_SHEETS_COMPARED, alike_sheets
from kappa_xl.reading.setup import Layout, Role, Setup, Source
from kappa_xl.reading.sheet import Sheet, column_letter
from kappa_xl.reading.sources.open_workbooks import OpenWorkbooks, Request
from kappa_xl.reading.sources.store import Store

# Enough of another sheet to see its headings.
_TOP_ROWS = 30
_LAST_ROW = 2**20
_NOTHING = "There is nothing in the selected cells."


class Area(NamedTuple):
    """A block of cells. Rows and columns are counted from 1."""

    top: int
    left: int
    bottom: int
    right: int


def propose_for_sheet(source: Source, store: OpenWorkbooks) -> Proposal:
    """Return a proposal for a whole sheet, joined with any others that are headed like it."""
    own = store.request_for(source)
    names = store.sheets_with_data(source.file)[:MOST_SHEETS_COMPARED]
    others = [Request(own.workbook, name, _TOP_ROWS) for name in names if name != own.sheet]
    store.fetch([own, *others])
    sheets = [store.sheet(own)]
    for request in others:
        with suppress(KappaError):  # which then is no rater's
            sheets.append(store.sheet(request))
    alike = next((each for each in alike_sheets(sheets) if own.sheet in each), [])
    if alike and (alone := propose(Setup((source,)), store)).setup.layout is Layout.TABLE:
        return alone
    sources = [replace(source, sheet=name) for name in names if name in alike] or [source]
    store.fetch(map(store.request_for, sources))
    proposal = propose(Setup(tuple(sources)), store)
    if len(sources) == 1:
        return proposal
    cause = (
        f"{listed(alike, len(alike))} are alike, and may each be one rater's. If they are not, "
        "clear all sheets but one."
    )
    return proposal.with_doubts([Doubt(Topic.SHEETS, cause)])


def propose_for_areas(source: Source, areas: Sequence[Area], store: Store) -> Proposal:
    """Return a proposal whose table or raters are the selected cells.

    A list keeps its other columns, so that one of them can name the items or the groups.
    """
    sheet = store.read(source)
    rows, columns = _rows_and_columns(areas, sheet)
    letters = [column_letter(number - 1) for number in columns]
    gaps = tuple(sorted(set(range(rows[0], rows[-1])) - set(rows)))
    cells = f"{letters[0]}{rows[0]}:{letters[-1]}{rows[-1]}"
    is_one_block = columns[-1] - columns[0] < len(columns)
    given = Setup(
        (replace(source, cells=cells, skipped_rows=gaps or None),),
        layout=None if is_one_block else Layout.LIST,
    )
    selected = _SelectedColumns(store, letters)
    if not selected.read(source).within(cells).filled_rows().size:
        raise InputError(_NOTHING)
    first = propose(given, selected)
    if first.setup.layout is Layout.TABLE:
        return first
    if not first.setup.has(Role.RATINGS, Role.CATEGORY):
        cause = f"The proposal is for the whole sheet, and not for the selection. {first.obstacle}"
        return propose(Setup((source,)), store).with_doubts([Doubt(Topic.TABLE, cause)])
    [found] = first.setup.sources
    rows_to_read = None if _are_whole_columns(areas) else _rows_to_read(rows, found, sheet)
    widened = replace(found, cells=rows_to_read)
    whole = propose(first.setup.with_source(widened), store, Seen())
    return whole.with_doubts(first.doubts)


def _rows_and_columns(areas: Sequence[Area], sheet: Sheet) -> tuple[list[int], list[int]]:
    """Return the numbers of the selected rows and columns, as far as the sheet is in use."""
    is_selected = np.zeros((len(sheet.rows), len(sheet.columns)), dtype=bool)
    for area in areas:
        is_selected[area.top - 1 : area.bottom, area.left - 1 : area.right] = True
    rows, columns = np.flatnonzero(is_selected.any(1)), np.flatnonzero(is_selected.any(0))
    if not rows.size:
        raise InputError(_NOTHING)
    if not is_selected[np.ix_(rows, columns)].all():
        raise InputError("The selected columns do not cover the same rows; select them again.")
    if _are_whole_columns(areas):
        rows, columns = _filled_part(sheet, columns)
    return (rows + 1).tolist(), (columns + 1).tolist()


def _are_whole_columns(areas: Sequence[Area]) -> bool:
    return all(area.top == 1 and area.bottom >= _LAST_ROW for area in areas)


def _filled_part(sheet: Sheet, columns: Codes) -> tuple[Codes, Codes]:
    """Return the positions of the rows and columns of whole columns, without the empty margins."""
    is_filled = np.array([sheet.columns[at].filled for at in columns.tolist()]).T
    down, across = np.flatnonzero(is_filled.any(1)), np.flatnonzero(is_filled.any(0))
    if not down.size:
        raise InputError(_NOTHING)
    return np.arange(down[0], down[-1] + 1), columns[across[0] : across[-1] + 1]


def _rows_to_read(rows: Sequence[int], source: Source, sheet: Sheet) -> str | None:
    """Return None if the selection leaves out no item, so that later rows are read too."""
    filled = sheet.rows[sheet.filled_rows()]
    has_items_above = filled[0] < rows[0] and not source.heading_rows
    if has_items_above or filled[-1] > rows[-1]:
        return f"{rows[0]}:{rows[-1]}"
    return None


class _SelectedColumns:
    """A store in which a sheet has only some of its columns."""

    is_chosen = True

    def __init__(self, store: Store, letters: Sequence[str]) -> None:
        self._store = store
        self._letters = set(letters)

    def sheets_with_data(self, file: str) -> list[str]:
        return self._store.sheets_with_data(file)

    def read(self, source: Source) -> Sheet:
        sheet = self._store.read(source)
        return replace(sheet, columns=[c for c in sheet.columns if c.letter in self._letters])

    def describe(self, source: Source) -> str:
        return self._store.describe(source)
