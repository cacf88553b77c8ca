"""The workbooks in the repository: current, and fit for Excel 2016."""

import io
import re
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook
from openpyxl.formula import Tokenizer
from openpyxl.worksheet.cell_range import CellRange

from kappa_xl.catalogue import FUNCTIONS
from kappa_xl.files.markers import GENERATED
from kappa_xl.sheets.workbooks import WORKBOOKS, generate
from kappa_xl.version import __version__
from tests.sheets.committed import BLANK, FILLED, FOLDER, cells_of, functions_in, opened
from tests.sheets.filling import error_cells
from tests.support import RELEASED

# Each is in Excel 2016. Look a function up before adding it.
EXCEL_2016 = {
    *("ABS", "AND", "CHAR", "CLEAN", "COLUMN", "COLUMNS", "COUNT", "COUNTA", "COUNTIF"),
    *("COUNTIFS", "FIND"),
    *("FIXED", "IF", "IFERROR", "INDEX", "INT", "ISERROR", "ISNUMBER", "ISTEXT", "LARGE", "LEFT"),
    *("LEN", "LOWER", "MATCH", "MAX", "MIN", "MOD", "N", "NORMSINV", "NOT", "OR", "ROUND", "ROW"),
    *(
        "FREQUENCY",
        "ISBLANK",
        "ISNA",
        "LOOKUP",
        "MID",
        "MMULT",
        "_xlfn.MODE.MULT",
        "REPT",
        "RIGHT",
        "ROUNDUP",
    ),
    *("DAY", "MONTH", "YEAR", "SIN", "SMALL", "SUMIF", "_xlfn.NUMBERVALUE", "_xlfn.UNICODE"),
    *("ROWS", "SQRT", "SUBSTITUTE", "SUM", "SUMPRODUCT", "TRIM", "VALUE", "_xlfn.UNICHAR"),
}
RESULTS = ("positive", "negative", "equivocal", "invalid")
_FRACTION = re.compile(rb"(?<=v>)(-?\d+\.\d+(?:e-?\d+)?)(?=</)", re.IGNORECASE)


def contents(content):
    """A workbook's unpacked parts, and apart from them its stored fractions."""
    with ZipFile(io.BytesIO(content)) as archive:
        pieces = {name: _FRACTION.split(archive.read(name)) for name in archive.namelist()}
    fractions = [float(piece) for part in pieces.values() for piece in part[1::2]]
    return {name: part[::2] for name, part in pieces.items()}, fractions


@pytest.mark.parametrize("name", WORKBOOKS)
def test_is_current(name):
    (parts, fractions), (fresh_parts, fresh_fractions) = (
        contents(content) for content in ((FOLDER / name).read_bytes(), generate(name))
    )
    stale = [part for part in parts | fresh_parts if parts.get(part) != fresh_parts.get(part)]
    assert not stale, "Run: kappa-xl workbooks workbooks --overwrite"
    assert fractions == pytest.approx(fresh_fractions, abs=1e-7)


@pytest.mark.parametrize("name", [name for name in WORKBOOKS if name not in FILLED])
def test_formulas_and_names_are_fit_for_excel(name):
    workbook = opened(name)
    cells = [cell.value for cell in cells_of(workbook) if cell.data_type == "f"]
    assert len(cells) <= 1500
    # The add-in enters its formulas again, and VBA takes an array formula of 255 characters.
    arrays = [each.text for each in cells if not isinstance(each, str)]
    assert all(len(text) <= 255 for text in arrays if "KAPPA" in text)
    formulas = [getattr(each, "text", each) for each in cells]
    formulas += [f"={each.attr_text}" for each in workbook.defined_names.values()]
    # The rows of a list differ only in their numbers.
    for formula in {re.sub(r"\d+", "1", formula): formula for formula in formulas}.values():
        assert functions_in(formula) <= EXCEL_2016 | FUNCTIONS.keys(), formula
        assert len(formula) < 8192
        assert max(len(token.value) for token in Tokenizer(formula).items) <= 257, formula
    assert GENERATED in workbook.defined_names
    for defined in workbook.defined_names:
        assert defined.upper() not in FUNCTIONS
        assert not re.fullmatch(r"[a-z]{1,3}\d+|r\d*|c\d*|r\d*c\d*", defined, re.IGNORECASE)
    with ZipFile(FOLDER / name) as archive:
        assert b"fullCalcOnLoad" not in archive.read("xl/workbook.xml")


@pytest.mark.parametrize("name", WORKBOOKS)
def test_no_stored_value_is_an_error(name):
    assert error_cells(opened(name, values=True)) == []


@pytest.mark.parametrize("name", BLANK + FILLED)
def test_the_stored_verdict(name):
    summary = opened(name, values=True)["Summary"]
    assert summary["A3"].value == ("PASS" if name in FILLED else "INCOMPLETE")
    assert f"kappa_xl {__version__}" in summary.cell(summary.max_row, 1).value


@pytest.mark.parametrize("name", BLANK)
def test_free_text_has_the_width_of_the_summary(name):
    summary = opened(name)["Summary"]
    (row,) = [cell.row for cell in summary["A"] if cell.value == "Comments"]
    widths = [each.size["columns"] for each in summary.merged_cells.ranges if each.min_row == row]
    assert widths == [summary.max_column - 1]


@pytest.mark.parametrize("name", BLANK)
def test_inputs_are_marked_and_open_and_formulas_are_locked(name):
    workbook = opened(name)
    assert not any(sheet.protection.password for sheet in workbook)
    assert {sheet.title for sheet in workbook if not sheet.protection.sheet} <= {"Data"}
    unlocked = [cell for cell in cells_of(workbook) if not cell.protection.locked]
    assert not any(cell.data_type == "f" for cell in unlocked)
    inputs = [cell for cell in unlocked if cell.parent.title not in ("Summary", "Person")]
    if "Data" in workbook:
        inputs += workbook["Data"].column_dimensions.values()
        assert workbook["Data"].max_row == 4
        assert workbook["Data"].auto_filter.ref.startswith("A4:")
        assert workbook.defined_names["data_start"].attr_text == "'Data'!$A$5"
    assert {(each.fill.start_color.rgb, each.protection.locked) for each in inputs} <= {
        ("00FFFBE6", False)
    }
    assert {"verdict", "verdict_reason", "data_start"} <= workbook.defined_names.keys()


@pytest.mark.parametrize("name", WORKBOOKS)
def test_no_formula_under_a_conditional_format_is_general(name):
    """Calc crashes on printing one."""
    for sheet in opened(name):
        blocks = [block for each in sheet.conditional_formatting for block in each.sqref.ranges]
        for (row, column), cell in sheet._cells.items():
            if cell.data_type == "f" and cell.number_format == "General":
                assert not any(
                    block.issuperset(CellRange(None, column, row, column, row)) for block in blocks
                ), cell


@pytest.mark.parametrize("path", sorted(RELEASED.glob("templates/*")), ids=lambda path: path.stem)
def test_the_released_names_stay(path):
    def names(workbook):
        return {name for name in workbook.defined_names if name.startswith(("enter_", "verdict"))}

    words = {f"enter_{result}{other}_word" for result in RESULTS for other in ("", "_other")}
    released = load_workbook(path, read_only=True)
    assert names(released) - words <= names(opened(f"templates/{path.name}"))
