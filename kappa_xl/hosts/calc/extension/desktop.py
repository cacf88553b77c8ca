"""What the user has open and selected, and the cells that Python asks for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Tuple
from urllib.parse import unquote

from ...cells import MOST_CELLS, as_date
from .dates import epoch_of

Area = Tuple[int, int, int, int]  # left, top, right and bottom, from 0
# Of NumberFormat.
_DATE_OR_TIME, _LOGICAL = 2 | 4, 1024
_SPREADSHEET = "com.sun.star.sheet.SpreadsheetDocument"


class Desktop:
    """`seen` holds the arguments of hosts.reports.desktop_of."""

    def __init__(self, components: Iterable[Any], active: Any, errors: Mapping[str, int]) -> None:
        active.calculate()  # which also enters a cell that is still being typed
        self.documents = [each for each in components if _is_spreadsheet(each)]
        self._errors = errors
        self._sent: list[Any] = []
        sheet = active.CurrentController.ActiveSheet
        self.seen = (
            [(_name(each), bool(each.URL), _visible_sheets(each)) for each in self.documents],
            self.documents.index(active),
            sheet.Name,
            _selected_areas(active.CurrentSelection, sheet),
            self._sent,
        )

    def read(self, request: tuple[int, str, int]) -> None:
        """Add a sheet's cells to what is sent."""
        number, name, most_rows = request
        document = self.documents[number]
        sheet = document.Sheets[name]
        cursor = sheet.createCursor()
        cursor.gotoEndOfUsedArea(False)
        height, width = cursor.RangeAddress.EndRow + 1, cursor.RangeAddress.EndColumn + 1
        height = min(height, most_rows or height)
        if height * width > MOST_CELLS:
            self._sent.append((request, height, width, None))
            return
        area = (0, 0, width - 1, height - 1)
        cells = _rows(sheet.getCellRangeByPosition(*area), document, self._errors)
        self._sent.append((request, height, width, cells, _rows_shown(sheet, area) < height))


def _is_spreadsheet(component: Any) -> bool:
    return hasattr(component, "supportsService") and component.supportsService(_SPREADSHEET)


def _name(document: Any) -> str:
    """A title may have more than the file's name, as when the file is read-only."""
    return unquote(document.URL.rpartition("/")[2]) or str(document.Title)


def _visible_sheets(document: Any) -> list[str]:
    return [sheet.Name for sheet in document.Sheets if sheet.IsVisible]


def _selected_areas(picked: Any, sheet: Any) -> list[Area]:
    """Return each block's top, left, bottom and right, from 1. One cell or a chart gives none."""
    if hasattr(picked, "RangeAddresses"):
        addresses = picked.RangeAddresses
    elif hasattr(picked, "RangeAddress") and not hasattr(picked, "CellAddress"):
        addresses = [picked.RangeAddress]
    else:
        return []
    own = [address for address in addresses if address.Sheet == sheet.RangeAddress.Sheet]
    areas = [(a[1] + 1, a[0] + 1, a[3] + 1, a[2] + 1) for a in _with_filtered_rows(sheet, own)]
    # With several sheets selected, one cell comes as a range on each.
    return [] if len(areas) == 1 and areas[0][:2] == areas[0][2:] else areas


def _with_filtered_rows(sheet: Any, addresses: Any) -> list[Area]:
    """Calc leaves them out of a selection. Functions, files and Excel all have them in."""
    areas: list[Area] = []
    spans = sorted((a.StartColumn, a.EndColumn, a.StartRow, a.EndRow) for a in addresses)
    for left, right, top, bottom in spans:
        if areas and areas[-1][::2] == (left, right):
            gap = (left, areas[-1][3] + 1, right, top - 1)
            if gap[1] >= top or not _rows_shown(sheet, gap):
                top, bottom = areas[-1][1], max(bottom, areas.pop()[3])
        areas.append((left, top, right, bottom))
    return areas


def _rows_shown(sheet: Any, area: Area) -> int:
    shown = sheet.getCellRangeByPosition(*area).queryVisibleCells().RangeAddresses
    return sum(last - first + 1 for first, last in {(a.StartRow, a.EndRow) for a in shown})


def _rows(block: Any, document: Any, errors: Mapping[str, int]) -> list[list[Any]]:
    rows = [list(row) for row in block.getDataArray()]
    for i, row in enumerate(rows):
        for j, value in enumerate(row):
            if value is None:
                number = block.getCellByPosition(j, i).getError()
                # Calc has many errors of its own, such as Err:502.
                row[j] = next((text for text in errors if errors[text] == number), "#VALUE!")
    top, left, epoch = (
        block.RangeAddress.StartRow,
        block.RangeAddress.StartColumn,
        epoch_of(document),
    )
    for alike in block.UniqueCellFormatRanges:
        kind = document.NumberFormats.getByKey(alike.NumberFormat).Type
        for part in alike.RangeAddresses if kind & (_DATE_OR_TIME | _LOGICAL) else ():
            for row in rows[part.StartRow - top : part.EndRow - top + 1]:
                for j in range(part.StartColumn - left, part.EndColumn - left + 1):
                    if type(row[j]) is float and kind & _DATE_OR_TIME:
                        row[j] = as_date(row[j], epoch)
                    elif row[j] in (0, 1):
                        row[j] = bool(row[j])
    return rows
