"""Excel and OpenDocument workbooks, read for their stored values."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from kappa_xl.core.errors import InputError, OutOfRangeError, Question, Reading
from kappa_xl.core.options import listed, quoted
from kappa_xl.reading.cells import ERROR_VALUES
from kappa_xl.reading.sheet import HIDDEN_NOTE, Sheet, sheet_from_rows
from kappa_xl.xlsx.package import Package, damaged, open_archive
from kappa_xl.xlsx.survey import Survey, survey

# A sheet is loaded as one block from A1, blanks and all.
MAX_SPANNED_CELLS = 5_000_000
_MOST_BLANKS_PER_CELL = 50


def read_workbook(path: Path, sheet_names: Sequence[str]) -> Iterator[Sheet]:
    """The sheets with these names, or else the only visible one that could hold data."""
    content = path.read_bytes()
    is_xlsx = path.suffix.lower() in (".xlsx", ".xlsm")
    package = Package(content) if is_xlsx else None
    if not is_xlsx and content.startswith(b"PK"):
        open_archive(content)  # for its limit
    try:
        surveys = survey(package) if package else {}
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for wanted in sheet_names or [""]:
            name = _chosen_sheet(workbook, wanted, surveys)
            notes = _checked(surveys[name]) if name in surveys else []
            # Finding them takes a second pass, and an .ods file does not tell.
            has_merged = surveys[name].merges_cells if is_xlsx else path.suffix.lower() != ".ods"
            cells = workbook.get_sheet_by_name(name, load_merged_cells=has_merged)
            rows = cells.to_python(False, preserve_errors=True)
            plain = ([_error_text(c) if type(c) is CellError else c for c in row] for row in rows)
            merged = cells.merged_cell_ranges if has_merged else ()
            yield replace(sheet_from_rows(name, plain), notes=notes, merged=merged)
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


def _chosen_sheet(workbook: CalamineWorkbook, wanted: str, surveys: dict[str, Survey]) -> str:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted:
        for sheet in sheets:
            if sheet.name.strip().casefold() == wanted.strip().casefold():
                return sheet.name
        names = listed((sheet.name for sheet in sheets), most=30)
        raise InputError(f"There is no sheet {quoted(wanted)}; the sheets are {names}.")
    sizes = {
        sheet.name: surveys.get(sheet.name)
        or workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
        for sheet in sheets
        if sheet.visible == SheetVisibleEnum.Visible
    }
    filled = [name for name, size in sizes.items() if size.height]
    # A sheet of one column or one row holds notes.
    filled = [name for name in filled if min(sizes[name].height, sizes[name].width) > 1] or filled
    if not filled:
        raise InputError("There is nothing in it.")
    if len(filled) > 1:
        every = tuple(word for name in filled for word in ("--sheet", name))
        raise Question(
            f"Several sheets hold data: {listed(filled, 30)}.",
            "Choose one.",
            Reading("If each is one rater's", every),
            *(Reading(f"For {quoted(name)}", ("--sheet", name)) for name in filled[:30]),
        )
    return filled[0]


def _error_text(error: CellError) -> str:
    return error.value if error.value in ERROR_VALUES else "#VALUE!"
