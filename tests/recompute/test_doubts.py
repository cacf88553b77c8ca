"""Never a guess: what cannot be evaluated is named, and nothing is built on it."""

import pytest
from pyopenvba import ExcelFile
from pytest import approx

from kappa_xl.core.errors import KappaError
from kappa_xl.files import markers
from kappa_xl.recompute import refresh
from kappa_xl.recompute.values import still_holds
from tests.recompute.books import (
    STALE,
    Formula,
    Raw,
    book,
    causes,
    date,
    edited,
    recomputed,
    stored_values,
    unzipped,
)

RESULTS = {"E5": "=KAPPA(B2:C3)", "E6": '=IF(E5>=0.6,"PASS","FAIL")'}
DATA_TABLE = ' t="dataTable" ref="{}" r1="A9"'
BEYOND_US = [
    ("IFERROR(MYMACRO(),0)", "calls MYMACRO"),
    ("MYKAPPA(C2)", "calls MYKAPPA"),
    ("_xll.SUM(1)", "another add-in's function"),
    ("[1]Sheet1!A1", "links to another file"),
    ("IFERROR('[1]My sheet'!A1,0)", "links to another file"),
    ('IFERROR(INDIRECT("[Other.xlsx]S!A1"),0)', "links to another file"),
    ('IFERROR(CUBEVALUE("a","b"),0)', "calls CUBEVALUE"),
    ('IFERROR(_xlfn.WEBSERVICE(""),0)', "calls WEBSERVICE"),
    ('IFERROR(GETPIVOTDATA("a",H1),0)', "calls GETPIVOTDATA"),
    ("IFERROR(undefined,0)", "the name undefined"),
    ("SUMPRODUCT(IF(C2:C3>0,1,0))", "array formula"),
    ('SUMPRODUCT(N(INDIRECT({"C2","C3"})))', "gives INDIRECT an array"),
]


@pytest.mark.parametrize(("formula", "cause"), BEYOND_US)
def test_an_input_beyond_us_keeps_its_stored_value_and_all_that_rests_on_it_is_named(
    formula, cause
):
    refreshed = refresh(book(RESULTS | {"B2": Formula(formula, 20)}))
    assert causes(refreshed).keys() == {"B2", "E5", "E6"}
    assert all(cause in each for each in causes(refreshed).values())
    assert causes(refreshed)["E6"].startswith("rests on the stored value of S!B2, which ")
    values = stored_values(refreshed.content)
    assert (values["B2"], values["E5"]) == approx((20, 0.4))


@pytest.mark.parametrize("formula", [formula for formula, _ in BEYOND_US])
def test_nothing_is_computed_from_such_an_input_that_has_no_stored_value(formula):
    content = book(RESULTS | {"B2": Formula(formula, None)})
    refreshed = refresh(content)
    assert causes(refreshed).keys() == {"B2", "E5", "E6"}
    assert refreshed.content == content


@pytest.mark.parametrize("stored", [1, None])
def test_such_cells_elsewhere_do_not_get_in_the_way(stored):
    cells = {f"J{row}": Formula(text, stored) for row, (text, _) in enumerate(BEYOND_US, 1)}
    cells |= {"K1": Formula("K2", stored), "K2": Formula("K1", stored)}
    cells["M9"] = Formula("", stored, DATA_TABLE.format("M9"))
    refreshed = refresh(book(RESULTS | cells))
    assert causes(refreshed) == {}
    assert {cell.cell for cell in refreshed.stale} == {"E5", "E6"}


def test_a_macro_whose_input_has_changed_is_not_trusted():
    content = book(RESULTS | {"B2": Formula("MYMACRO(H1)", 20), "H1": "=1+1"})
    assert stored_values(refresh(content).content)["E5"] == STALE


def test_a_macro_downstream_is_reported_and_nothing_is_built_on_it():
    content = book(RESULTS | {"E7": Formula("MYMACRO(E5)", 1), "E8": "=E7+1"})
    refreshed = refresh(content)
    assert causes(refreshed).keys() == {"E5", "E6", "E7", "E8"}
    assert "calls MYMACRO" in causes(refreshed)["E8"]
    assert refreshed.content == content


def test_a_data_table_over_a_kappa_result_is_reported():
    cells = {"H1": "=E5", "G2": 1, "H2": Formula("", 1, DATA_TABLE.format("H2:H3")), "H3": 1}
    assert "What-If data table" in causes(refresh(book(RESULTS | cells)))["H2"]


@pytest.mark.parametrize("cells", [{"B2": "=20+0*E5"}, {"B2": '=INDIRECT("E6")'}, {"B2": "=B2"}])
def test_a_cycle_through_the_table_is_reported(cells):
    content = book(RESULTS | cells)
    refreshed = refresh(content)
    assert causes(refreshed).keys() == {"B2", "E5", "E6"}
    assert all("circular reference" in cause for cause in causes(refreshed).values())
    assert refreshed.content == content


def test_asking_for_its_own_place_is_no_cycle():
    content = book({"E5": "=KAPPA(OFFSET(E5,-3,-3,2,2))*ROWS(E$4:E5)"})
    assert recomputed(content)["E5"] == approx(0.8)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("KAPPA(B2:C3", "cannot be read"),
        ("KAPPA(B2:C3))", "cannot be read"),
        ("KAPPA(B2:C3)+*2", "cannot read"),
        ("KAPPA([1]Sheet1!B2:C3)", "links to another file"),
        ("KAPPA(Gone!B2:C3)", 'a sheet "Gone"'),
        ("KAPPA((B2:C3,B8:C9))", "separate blocks"),
        ("KAPPA(loop)", "refers to itself"),
        ("KAPPA(H1:XFC1000)", "more than 5,000,000 cells"),
        ("KAPPA(_xlfn.TAKE(H1:I3,2))", "shown as dates"),
        ("KAPPA(J1:K2)", "picture or data type in S!J1"),
        ("IFERROR(ABS(KAPPA(B2:C3),1),0)", "wrong number of arguments"),
        ("SUM(_xlfn.MAP(B2:C3,_xlfn.LAMBDA(_xlpm.k,KAPPA(_xlpm.k))))", "KAPPA inside a LAMBDA"),
        ("KAPPA(B2:C3)+SUBTOTAL(9,L1:L2)", "over other subtotals"),
        ("KAPPA(B2:C3)+SUBTOTAL(9,B2:B3)", "hidden or filtered"),
        ("KAPPA(B2:C3)+RAND()", "depends on RAND"),
        ("(" * 400 + "KAPPA(B2:C3)" + ")" * 400, "nested too deeply"),
        ("_xlfn.LET(a,KAPPA(B2:C3)," + "a,a+a," * 40 + "a)", "too long"),
    ],
    ids=lambda text: text[:30],
)
def test_a_kappa_cell_that_cannot_be_done_is_refused_with_its_cause(formula, cause):
    cells = {"E5": f"={formula}", "E6": "=E5*2", "H1": date(5), "L1": Formula("SUBTOTAL(9,H2)", 0)}
    cells["J1"] = Raw(' t="e" vm="1"><v>#VALUE!</v></c>')
    content = edited(book(cells, names={"loop": "loop"}), '<row r="2"', '\\g<0> hidden="1"')
    refreshed = refresh(content)
    assert cause in causes(refreshed)["E5"]
    assert "E6" in causes(refreshed)
    assert refreshed.content == content


@pytest.mark.parametrize("formula", ["INDIRECT(MYMACRO())", "E5#"])
def test_a_cell_that_may_be_downstream_for_all_we_can_tell_is_reported(formula):
    assert "cannot be told" in causes(refresh(book(RESULTS | {"H1": f"={formula}"})))["H1"]


def test_precision_as_displayed_is_refused():
    with pytest.raises(KappaError, match="precision as displayed"):
        refresh(book(RESULTS, settings='<calcPr fullPrecision="0"/>'))


@pytest.mark.parametrize(
    "cells",
    [
        {"H1": Formula("NOW()", None), "H2": Formula("RAND()", None)},
        {"B2": Formula("RANDBETWEEN(1,1000)", None)},
        {"H1": "=IF(E5<0.6,NOW(),0)"},
        {"H1": '=E6&" on "&NOW()'},
    ],
)
def test_the_clock_and_the_dice_do_not_make_a_file_stale_again(cells):
    values = recomputed(book(RESULTS | cells))
    assert all(values[cell] != STALE for cell in cells)


@pytest.mark.parametrize(
    ("formula", "stored", "stale", "doubted"),
    [
        ('E6&" on "&TEXT(TODAY(),"d mmm yyyy")', "FAIL on 3 May 2019", False, False),
        ('E6&" on "&TEXT(TODAY(),"d mmm yyyy")', "PASS on 3 May 2019", False, True),
        ('IF(E5>0.6,TODAY(),"never")', 43588, True, False),
        ('IF(TODAY()>40000,"EXPIRED",E6)', "PASS", False, True),
    ],
)
def test_a_date_stamp_cannot_hide_a_stale_verdict(formula, stored, stale, doubted):
    cells = {"E5": Formula("KAPPA(B2:C3)", 0.4), "E6": Formula(RESULTS["E6"][1:], "FAIL")}
    refreshed = refresh(book(cells | {"H1": Formula(formula, stored)}))
    assert (bool(refreshed.stale), bool(causes(refreshed))) == (stale, doubted)


AS_XLSXWRITER = '<calcPr fullCalcOnLoad="1"/>'
DUE = "20*(TODAY()>43000)"


def test_the_zeros_that_xlsxwriter_stores_are_no_values():
    cells = {"B2": Formula(DUE, 0), "E5": Formula("KAPPA(B2:C3)", 0), "H1": Formula("B3*2", 0)}
    values = recomputed(book(cells | {"H2": Formula("B3-10", 0)}, settings=AS_XLSXWRITER))
    assert [values[cell] for cell in ("B2", "E5", "H1", "H2")] == approx([20, 0.4, 20, 0])


def test_nothing_is_computed_from_the_zero_that_xlsxwriter_stores_for_a_macro():
    cells = {"B2": Formula("MYMACRO()", 0), "E5": Formula("KAPPA(B2:C3)", 0)}
    content = book(cells, settings=AS_XLSXWRITER)
    result = refresh(content)
    assert set(causes(result)) == {"B2", "E5"}
    assert result.content == content


@pytest.mark.parametrize(
    ("formula", "doubted"),
    [
        (DUE, False),
        ("20*(TODAY()<43000)", False),
        ("TODAY()-43000", False),
        ("RANDBETWEEN(19,21)", False),
        ("25*(TODAY()>43000)", True),
        ("MYMACRO(TODAY())", True),
    ],
)
def test_the_clock_cannot_hide_a_stale_count(formula, doubted):
    result = refresh(book({"B2": Formula(formula, 20), "E5": Formula("KAPPA(B2:C3)", 0.4)}))
    assert result.stale == []
    assert set(causes(result)) == ({"B2", "E5"} if doubted else set())


def _macros(tmp_path, source):
    with ExcelFile.create_new(tmp_path / "macros.xlsm") as macros:
        macros.set_module("Module1", source)
        macros.save()
    return unzipped((tmp_path / "macros.xlsm").read_bytes())["xl/vbaProject.bin"]


def test_someone_elses_kappa_is_not_taken_for_ours(tmp_path):
    own_macro = _macros(tmp_path, "Public Function Kappa(t)\r\nKappa = 1\r\nEnd Function\r\n")
    for content, owner in [
        (book({"E5": "=[1]!KAPPA(B2:C3)"}, link="C:/kappa_xl/XRealStats.xlam"), "XRealStats.xlam"),
        (book({"E5": "=KAPPA(B2:C3)"}, vba=own_macro), "this workbook's macros"),
        (book({"E5": "=KAPPA(B2)"}, names={"Kappa": "_xlfn.LAMBDA(_xlpm.x,1)"}), "own LAMBDA"),
    ]:
        refreshed = refresh(content)
        assert refreshed.left_alone
        assert refreshed.content == content
        assert owner in refreshed.notes[0]


def test_wrappers_that_xlwings_imported_are_ours(tmp_path):
    source = 'Function KAPPA(t)\r\nKAPPA = Py.CallUDF("kappa_xl.udfs", "KAPPA")\r\nEnd Function\r\n'
    assert recomputed(book(RESULTS, vba=_macros(tmp_path, source)))["E5"] == approx(0.4)


def test_macros_that_cannot_be_read_may_hold_a_kappa():
    assert "own macros" in causes(refresh(book(RESULTS, vba=b"junk")))["E5"]


def test_a_cell_named_kappa_is_a_cell_and_makes_a_bare_call_doubtful():
    cells = {"E5": "=[1]!KAPPA(B2:C3)", "E6": "=kappa*2", "E7": "=KAPPA({9,1;1,9})"}
    refreshed = refresh(book(cells, names={"kappa": "S!$E$5"}))
    assert stored_values(refreshed.content)["E6"] == approx(0.8)
    assert causes(refreshed).keys() == {"E7"}


@pytest.mark.parametrize(
    "content",
    [
        book({"E5": "=1+1"}),
        book({"E5": "=MYKAPPA(B2:C3)+KAPPA2(1)", "E6": '="KAPPA(B2:C3)"', "E7": "KAPPA(B2:C3)"}),
        book({"E5": "='KAPPA(1)'!A1"}, sheets={"KAPPA(1)": {}}),
        book(RESULTS, names={markers.SELF_CHECK: "TRUE"}),
    ],
    ids=["no mention", "look-alikes", "sheet name", "self-check"],
)
def test_a_workbook_is_left_alone(content):
    refreshed = refresh(content)
    assert refreshed.left_alone
    assert refreshed.content is content


@pytest.mark.parametrize(
    ("stored", "fresh", "holds"),
    [
        (0.3999999999999999, 0.4, True),
        (0.400001, 0.4, False),
        (2.2e-16, 0.0, True),
        (1e-30, 1e-25, False),
        (1e12, 1e12 + 1, False),
        (1.0, True, False),
        ("0.4", 0.4, False),
        ("pass", "PASS", False),
        ("1,5", "1.5", False),
        (None, "", False),
    ],
)
def test_noise_is_no_change_and_anything_else_is(stored, fresh, holds):
    assert still_holds(stored, fresh) is holds
