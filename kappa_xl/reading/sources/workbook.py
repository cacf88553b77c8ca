"""Excel and OpenDocument workbooks, read for their stored values."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from kappa_xl.core.errors import InputError, OutOfRangeError
from kappa_xl.core.options import listed, quoted
from kappa_xl.reading.cells import ERROR_VALUES
from kappa_xl.reading.sheet import HIDDEN_NOTE, Sheet, sheet_from_rows
from kappa_xl.xlsx.package import Package, damaged, open_archive
from kappa_xl.xlsx.survey import Survey, survey

# A sheet is loaded as one block from A1, blanks and all.
MAX_SPANNED_CELLS = 5_000_000
_MOST_BLANKS_PER_CELL = 50


class WorkbookFile:
    """A workbook file, whose sheets are read when they are asked for."""

    def __init__(self, path: Path) -> None:
        content, self._suffix = path.read_bytes(), path.suffix.lower()
        is_xlsx = self._suffix in (".xlsx", ".xlsm")
        if not is_xlsx and content.startswith(b"PK"):
            open_archive(content)  # for its limit
        self._surveys = survey(Package(content)) if is_xlsx else {}
        with _calamine_errors():
            self._workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        described = self._workbook.sheets_metadata
        self._sheets = [sheet for sheet in described if sheet.typ == SheetTypeEnum.WorkSheet]

    def sheets_with_data(self) -> list[str]:
        """Return the names of the visible sheets that could hold ratings or counts."""
        visible = [each.name for each in self._sheets if each.visible == SheetVisibleEnum.Visible]
        with _calamine_errors():
            sizes = {
                name: self._surveys.get(name)
                or self._workbook.get_sheet_by_name(name, load_merged_cells=False)
                for name in visible
            }
        filled = [name for name, size in sizes.items() if size.height]
        # Beside others, a sheet of one column or one row holds notes.
        return [name for name in filled if min(sizes[name].height, sizes[name].width) > 1] or filled

    def read(self, wanted: str) -> Sheet:
        name = self._name(wanted)
        found = self._surveys.get(name)
        notes = _checked(found) if found else []
        # Finding them takes a second pass, and an .ods file does not tell.
        has_merged = found.merges_cells if found else self._suffix != ".ods"
        with _calamine_errors():
            cells = self._workbook.get_sheet_by_name(name, load_merged_cells=has_merged)
            rows = cells.to_python(False, preserve_errors=True)
        plain = ([_error_text(c) if type(c) is CellError else c for c in row] for row in rows)
        merged = cells.merged_cell_ranges if has_merged else ()
        return replace(sheet_from_rows(name, plain), notes=notes, merged=merged)

    def cells(self, wanted: str) -> list[list[Any]]:
        """Return a sheet's rows from A1, with whatever its formulas have stored."""
        with _calamine_errors():
            sheet = self._workbook.get_sheet_by_name(self._name(wanted), load_merged_cells=False)
            return list(sheet.to_python(False))

    def _name(self, wanted: str) -> str:
        for sheet in self._sheets:
            if sheet.name.strip().casefold() == wanted.strip().casefold():
                return sheet.name
        names = listed((sheet.name for sheet in self._sheets), most=30)
        raise InputError(f"There is no sheet {quoted(wanted)}; the sheets are {names}.")


@contextmanager
def _calamine_errors() -> Iterator[None]:
    try:
        yield
    except PasswordError as error:
        raise InputError("It is encrypted; save a copy without a password.") from error
    except CalamineError as error:
        raise damaged(f"or not the kind of workbook that its name says: {error}") from error


def _checked(found: Survey) -> list[str]:
    spanned = found.height * found.width
    if spanned > max(MAX_SPANNED_CELLS, _MOST_BLANKS_PER_CELL * found.filled):
        raise OutOfRangeError(
            f"Cell {found.farthest} lies far from the rest, and perhaps holds only a space; the "
            f"limit for a sheet that is mostly blank is {MAX_SPANNED_CELLS:,} cells. Delete it."
        )
    if found.uncalculated:
        # Read as blanks or zeros, such cells would count as ratings that nobody gave.
        raise InputError(
            f"The formula in {found.uncalculated} has no stored result that was calculated; "
            "open the workbook in Excel and save it."
        )
    return [HIDDEN_NOTE] * found.hides_cells


def _error_text(error: CellError) -> str:
    return error.value if error.value in ERROR_VALUES else "#VALUE!"
