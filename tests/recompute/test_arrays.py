"""Fixed arrays, spills, and what a plain formula does with a range."""

import io

import pytest
from openpyxl import Workbook
from pytest import approx

from kappa_xl.recompute import refresh
from tests.recompute.books import (
    HIGH,
    LOW,
    SHEET,
    Formula,
    Raw,
    book,
    calamine_rows,
    causes,
    edited,
    fixed_array,
    recomputed,
    spill,
    stored_values,
    table,
    unzipped,
)
from tests.support import convert_with_libreoffice


def test_a_fixed_array_repeats_a_single_row_and_pads_with_errors():
    values = recomputed(book({"E5": fixed_array("KAPPA_CI(B2:C3)", "E5:G6")}))
    for row in (5, 6):
        assert [values[f"{column}{row}"] for column in "EFG"] == approx([LOW, HIGH, "#N/A"])


def test_a_plain_formula_does_not_spill():
    assert "F5" not in recomputed(book({"E5": "=KAPPA_CI(B2:C3)"}))


def test_a_spill_grows_and_cells_that_read_the_new_part_follow():
    cells = {"E5": spill("TRANSPOSE(KAPPA_CI(B2:C3))", "E5"), "A1": "=E6-E5", "H1": "=E6"}
    cells |= {"H2": "=SUM(_xlfn.ANCHORARRAY(E5))", "A9": "below"}
    content = edited(book(cells), "<sheetData>", '<dimension ref="A1:D5"/><sheetData>')
    values = recomputed(content)
    assert [values[cell] for cell in ("E6", "A1", "H1", "H2")] == approx(
        [HIGH, HIGH - LOW, HIGH, 0.8]
    )
    xml = unzipped(refresh(content).content)[SHEET]
    assert b'<f t="array" ref="E5:E6">' in xml
    assert b'<dimension ref="A1:E6"/>' in xml


def test_a_spill_shrinks_and_leaves_its_old_cells_empty_with_their_style():
    cells = {"E5": spill("KAPPA_CI(B2:C3)", "E5:G6"), "F5": 1, "G5": 1, "E6": 1, "F6": 1}
    cells |= {"G6": Raw(' s="1" t="str"><f ca="1"/><v>old</v></c>'), "H1": "=COUNTA(G5:G6)"}
    values = recomputed(book(cells))
    assert values.keys() & {"G5", "E6", "F6", "G6"} == set()
    assert values["H1"] == 0
    xml = unzipped(refresh(book(cells)).content)[SHEET]
    assert b'ref="E5:F5"' in xml
    assert b'<c r="G6" s="1"></c>' in xml


def test_a_new_cell_takes_the_style_of_its_column_and_may_go_in_an_empty_row():
    content = book({"E5": spill("TRANSPOSE(KAPPA_CI(B2:C3))", "E5")})
    content = edited(content, "<sheetData>", '<cols><col min="5" max="6" style="1"/></cols>\\g<0>')
    content = edited(content, "</sheetData>", '<row r="6" spans="1:1" ht="30"/>\\g<0>')
    xml = unzipped(refresh(content).content)[SHEET]
    assert b'<row r="6" ht="30"><c r="E6" s="1"><v>0.6489' in xml
    assert xml.endswith(b"</v></c></row></sheetData></worksheet>")


@pytest.mark.parametrize("obstruction", ["value", "formula", "merged", "table", "spill"])
def test_a_spill_never_overwrites_anything(obstruction):
    cells = {"E5": spill("KAPPA_CI(B2:C3)", "E5"), "H9": "=E5*2"}
    cells |= {
        "value": {"F5": "mine"},
        "formula": {"F5": Formula("1+1", 2)},
        "spill": {"F4": spill("{1;2}", "F4:F5", 1), "F5": 2},
    }.get(obstruction, {})
    content = book(cells, tables=[table("T", "F4:F6", ["a"])] * (obstruction == "table"))
    if obstruction == "merged":
        content = edited(
            content, "</sheetData>", '\\g<0><mergeCells><mergeCell ref="F5:G5"/></mergeCells>'
        )
    refreshed = refresh(content)
    assert causes(refreshed).keys() == {"E5", "H9"}
    assert "in the way of E5:F5" in causes(refreshed)["E5"]
    assert refreshed.content == content


def test_a_spill_that_excel_found_blocked_is_current_and_recovers_once_it_is_free():
    blocked = Formula("KAPPA_CI(B2:C3)", "#VALUE!", ' t="array" ref="E5"', ' cm="1" vm="1"')
    content = book({"E5": blocked, "F5": "mine"})
    assert (refresh(content).stale, refresh(content).problems) == ([], [])
    assert recomputed(book({"E5": blocked}))["F5"] == approx(HIGH)
    assert b"vm=" not in unzipped(refresh(book({"E5": blocked})).content)[SHEET]


def test_an_error_that_only_excel_can_store_is_not_written():
    content = book({"E5": spill("_xlfn._xlws.FILTER(KAPPA_CI(B2:C3),{0,0})", "E5")})
    assert causes(refresh(content)) == {"E5": "gives #CALC!, which only Excel can store"}


def test_labels_in_a_result_stay_text():
    labels = ["=1+1", "+", "1.10", "<a & b>", "_x0041_"]
    cells = {
        f"{column}{row}": Formula(f'"{label}"'.replace("_x", '_"&"x'), None)
        for row, label in enumerate(labels * 2, 11)
        for column in "AB"
    }
    cells["E5"] = spill("KAPPA_TABLE(A11:A20,B11:B20,A11:A15)", "E5")
    cells["L1"] = "=KAPPA(_xlfn.ANCHORARRAY(E5))"
    content = refresh(book(cells)).content
    rows = calamine_rows(content)
    assert rows[4][5:9] == labels[:4]
    assert b">_x005F_x0041_<" in unzipped(content)[SHEET]
    assert rows[0][11] == 1
    assert refresh(content).stale == []


# H1:H30 holds 1 to 30. Each formula stands in row 3, where intersection gives 3.
PLAIN_FORMULAS = {
    "H1:H30": 3,
    "H:H*2": 6,
    "SUM(H1:H4)": 10,
    "SUM(H1:H4*2)": 6,
    "ABS(H1:H30)": 3,
    "IF(H1:H30>2,H1:H30,0)": 3,
    "SUM(IF(H1>0,H1:H4,0))": 10,
    "COUNTIF(H1:H30,H1:H30)+VLOOKUP(H1:H30,H1:H30,1,0)": 4,
    'IFERROR(H5:H9*1,"none")': "none",
    "INDEX(H1:H30,0,1)": 3,
    "SUMPRODUCT(H1:H4*2)": 20,
    "SUMPRODUCT(--(LEN(H1:H30)=2))": 21,
    "SUMPRODUCT(1/COUNTIF(H1:H4,H1:H4))": 4,
    "SUM(COUNTIF(H1:H30,{1,2}))": 2,
    "LOOKUP(2,1/(H1:H30<8),H1:H30)": 7,
    "SUMPRODUCT(ROW(H1:H4))": 10,
    "ROW()+ROWS(H1:H4)+ROW(H5:H9)": 12,
    "SUM(H1:INDEX(H1:H30,4))": 10,
    "INDEX(H1:H30,7,0)+INDEX(H7:I7,0,1)+INDEX(H7:H7,0,0)": 21,
    "INDEX(IF(TRUE,H1:H30),7)": 7,
    '_xlfn.MAXIFS(H1:H30,H1:H30,">1",H1:H30,"<9",H1:H30,"<8")': 7,
    '_xlfn.MINIFS(H1:H30,H1:H30,">1",H1:H30,">8")': 9,
    'SUMIFS(H1:H30,H1:H30,">1",H1:H30,"<4")+AVERAGEIFS(H1:H30,H1:H30,">1",H1:H30,"<4")': 7.5,
    "_xlfn.IFNA(H1:H30,0)": 3,
}
# LibreOffice gives these no array evaluation, and Excel does.
DISPUTED = {
    "MATCH(1,INDEX((H1:H30>4)*1,0),0)": 5,
    "_xlfn.AGGREGATE(14,6,H1:H30/(H1:H30<5),1)": 4,
}
# LibreOffice 7.4 lacks these functions, or is not asked.
EXCEL_ONLY = {
    "SUM(_xlfn._xlws.FILTER(H1:H30,H1:H30>28))": 59,
    "_xlfn.XLOOKUP(1,(H1:H30=7)*1,H1:H30)": 7,
    "_xlfn.XLOOKUP(H1:H30,H1:H30,H1:H30)": 3,
    "_xlfn.XLOOKUP(1,H1:H1,H1:H1):H30": 3,
    "_xlfn.TRIMRANGE(H1:H30)": 3,
    "_xlfn.IFS(TRUE,H1:H30)+_xlfn.SWITCH(H1:H30,3,H1:H30)": 6,
    "_xlfn.XLOOKUP(1,{1,2},H1:I30)": 3,
    "_xlfn.LET(_xlpm.x,H1:H4,_xlpm.x)": 3,
    "_xlfn.LET(_xlpm.x,H1:H4*2,SUM(_xlpm.x))": 20,
}


def _plain_formulas(formulas):
    workbook = Workbook()
    sheet = workbook.active
    sheet.title = "S"
    sheet["A1"] = "=KAPPA({20,5;10,15})"
    for row in range(1, 31):
        sheet[f"H{row}"] = row
    cells = [sheet.cell(3, at, f"={text}").coordinate for at, text in enumerate(formulas, 10)]
    stream = io.BytesIO()
    workbook.save(stream)
    return stream.getvalue(), dict(zip(formulas, cells, strict=True))


def test_a_plain_formula_intersects_a_range_only_where_it_wants_one_value():
    expected = PLAIN_FORMULAS | EXCEL_ONLY
    content, cells = _plain_formulas(expected)
    values = recomputed(content)
    assert {formula: values[cell] for formula, cell in cells.items()} == expected


@pytest.mark.parametrize("formula", DISPUTED)
def test_a_disputed_array_gets_no_value_but_excels_own_holds(formula):
    cells = {f"H{row}": row for row in range(1, 31)} | {"E5": Formula("KAPPA(B2:C3)+0*J3", 0.4)}
    assert "J3" in causes(refresh(book(cells | {"J3": Formula(formula, None)})))
    assert refresh(book(cells | {"J3": Formula(formula, DISPUTED[formula])})).problems == []


@pytest.mark.libreoffice
def test_libreoffice_intersects_alike_and_what_it_saves_can_be_recomputed(tmp_path):
    content, cells = _plain_formulas(PLAIN_FORMULAS)
    (tmp_path / "plain.xlsx").write_bytes(content)
    (saved,) = convert_with_libreoffice([tmp_path / "plain.xlsx"], "xlsx", tmp_path / "out")
    values = stored_values(saved.read_bytes())
    assert {formula: values[cell] for formula, cell in cells.items()} == PLAIN_FORMULAS
    assert recomputed(saved.read_bytes())["A1"] == approx(0.4)


def test_a_table_that_its_block_cuts_short_gives_no_kappa():
    ratings = {f"{c}{row}": code for c in "EF" for row, code in enumerate("xyzxy", 1)}
    cells = {"H1": fixed_array("KAPPA_TABLE(E1:E5,F1:F5)", "H1:J3"), "L1": "=KAPPA(H1:J3)"}
    assert recomputed(book(ratings | cells))["L1"] == "#VALUE!"


def test_a_corner_from_the_first_release_still_holds():
    ratings = {f"{c}{row}": code for c in "EF" for row, code in enumerate("xyzxy", 1)}
    for stored, holds in ((r"kappa table: A \ B (unordered)", True), ("kappa table: A", False)):
        cells = {"H1": Formula("INDEX(KAPPA_TABLE(E1:E5,F1:F5),1,1)", stored)}
        assert (refresh(book(ratings | cells)).stale == []) == holds
