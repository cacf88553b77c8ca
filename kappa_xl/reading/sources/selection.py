"""Cells that a user has selected in an open workbook, read as those of a file are."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from openpyxl.utils import get_column_letter

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import quoted
from kappa_xl.reading.setup import Source
from kappa_xl.reading.sheet import HIDDEN_NOTE, Sheet, sheet_from_rows

_MOST_NAMED = 8


class Selection(NamedTuple):
    workbook: str
    sheet: str
    # Each rectangle's top row and left column, counted from 1, and its rows.
    blocks: Sequence[tuple[int, int, Sequence[Sequence[object]]]]
    is_whole_sheet: bool = False
    has_hidden_rows: bool = False


class SelectedCells:
    """The store of a Setup whose one source is a selection."""

    def __init__(self, selection: Selection) -> None:
        self._sheet, cells = _pushed_together(selection)
        self.source = Source(selection.workbook, selection.sheet)
        self._description = f"{selection.workbook}, sheet {quoted(selection.sheet)}, cells {cells}"
        self.is_chosen = not selection.is_whole_sheet

    def sheets_with_data(self, file: str) -> list[str]:
        return [self._sheet.name]

    def read(self, source: Source) -> Sheet:
        return self._sheet

    def describe(self, source: Source) -> str:
        return self._description


def _pushed_together(selection: Selection) -> tuple[Sheet, str]:
    """Return the blocks as one rectangle, and their ranges in words."""
    if not selection.blocks:
        raise InputError("There is nothing in the selected cells.")
    spans = [
        (np.arange(top, top + len(cells)), np.arange(left, left + len(cells[0])))
        for top, left, cells in selection.blocks
    ]
    rows, columns = (np.unique(np.concatenate(each)) for each in zip(*spans, strict=True))
    grid = np.empty((len(rows), len(columns)), dtype=object)
    is_selected = np.zeros(grid.shape, dtype=bool)
    for (down, across), (_, _, cells) in zip(spans, selection.blocks, strict=True):
        part = np.ix_(rows.searchsorted(down), columns.searchsorted(across))
        grid[part], is_selected[part] = np.array(cells, dtype=object), True
    if not is_selected.all():
        raise InputError("The selected columns do not cover the same rows; select them again.")
    sheet = sheet_from_rows(selection.sheet, grid.tolist()).placed(rows, columns.tolist())
    if selection.has_hidden_rows:
        sheet = replace(sheet, notes=[HIDDEN_NOTE])
    names = [
        f"{get_column_letter(across[0])}{down[0]}:{get_column_letter(across[-1])}{down[-1]}"
        for down, across in spans
    ]
    cells_named = ", ".join(names[:_MOST_NAMED]) + (" and more" if names[_MOST_NAMED:] else "")
    return sheet, cells_named
