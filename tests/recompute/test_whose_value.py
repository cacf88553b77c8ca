"""Whose value is right is what the file says of itself, and no record is left half refreshed."""

import pytest
from pytest import approx

from kappa_xl.recompute import refresh
from tests.recompute.books import (
    MANUAL_MODE,
    SAVED_AS_CALCULATED,
    Formula,
    book,
    causes,
    edited,
    fixed_array,
    recomputed,
    stored_values,
)
from tests.support import ROOT

INPUTS = ROOT / "tests" / "inputs"
NEEDS_CALCULATING = [MANUAL_MODE, '<calcPr fullCalcOnLoad="1"/>', '<calcPr calcCompleted="0"/>']
CALCULATED = [SAVED_AS_CALCULATED, "", '<calcPr calcMode="autoNoTable" calcCompleted="1"/>']
# 25 where the table has 20: kappa is then (40/55 - 1550/3025) / (1 - 1550/3025).
STALE_COUNT = {"B2": Formula("4*5", 25), "E5": Formula("KAPPA(B2:C3)", 650 / 1475)}
DATED = 'TEXT(E5,"0.00")&" on "&TEXT(45356,"yyyy-mm-dd")'


def without_values(content):
    return edited(content, r"(</f>)<v>[^<]*</v>", r"\1")


@pytest.mark.parametrize(
    "name",
    [
        "countifs_not_na_calc",
        "countifs_not_na",
        "countifs_wahr",
        "countifs_eszett",
        "if_without_else_calc",
        "half_refreshed",
    ],
)
def test_a_workbook_that_the_engine_reads_otherwise_is_not_changed(name):
    content = (INPUTS / f"{name}.xlsx").read_bytes()
    manual = edited(content, "<calcPr ", '<calcPr calcMode="manual" ', "xl/workbook.xml")
    for each in (content, manual) if name != "if_without_else_calc" else (content,):
        refreshed = refresh(each)
        assert refreshed.content == each
        assert "E1" in causes(refreshed)


@pytest.mark.parametrize("name", ["countifs_not_na", "countifs_wahr", "countifs_eszett"])
def test_nor_does_it_get_the_engines_values_where_it_has_none(name):
    content = without_values((INPUTS / f"{name}.xlsx").read_bytes())
    assert "E1" not in stored_values(refresh(content).content)


def test_counts_that_an_earlier_release_overwrote_are_not_called_current():
    content = (INPUTS / "countifs_eszett.xlsx").read_bytes()
    overwritten = edited(edited(content, r"</f><v>\d</v>", "</f><v>10</v>"), ">0.4<", ">0<")
    assert "only some programs tell apart" in causes(refresh(overwritten))["E1"]


def test_a_countif_in_each_of_many_rows_is_current():
    refreshed = refresh((INPUTS / "slow_countif_5000.xlsx").read_bytes())
    assert (refreshed.stale, refreshed.problems) == ([], [])


@pytest.mark.parametrize("settings", CALCULATED)
def test_a_plain_formula_that_was_saved_as_calculated_stays_and_both_values_are_shown(settings):
    content = book(STALE_COUNT, settings=settings)
    refreshed = refresh(content)
    assert refreshed.content == content
    assert causes(refreshed)["B2"].startswith("stores 25, where the formula engine gives 20.")


@pytest.mark.parametrize("settings", NEEDS_CALCULATING)
def test_it_is_replaced_where_the_file_needs_calculating(settings):
    values = recomputed(book(STALE_COUNT, settings=settings))
    assert (values["B2"], values["E5"]) == approx((20, 0.4))


def test_it_follows_what_this_run_has_replaced_and_no_further():
    cells = {"E5": Formula("KAPPA(B2:C3)", 0.5), "E6": Formula("E5*2", 1)}
    cells |= {"E7": Formula("IF(E6>0,1,2)", 1), "E8": Formula("E7+1", 7)}
    refreshed = refresh(book(cells, settings=SAVED_AS_CALCULATED))
    values = stored_values(refreshed.content)
    assert [values[cell] for cell in cells] == approx([0.4, 0.8, 1, 7])
    assert causes(refreshed).keys() == {"E8"}


def test_a_missing_value_is_filled_in_and_followed():
    cells = STALE_COUNT | {"B2": Formula("4*5", None), "D2": Formula("B2+C2", 30)}
    values = recomputed(book(cells, settings=SAVED_AS_CALCULATED))
    assert (values["D2"], values["E5"]) == approx((25, 0.4))


@pytest.mark.parametrize(
    "cell",
    [
        Formula("KAPPA(B2:B3)", 0.4),
        Formula("KAPPA_BAND(KAPPA(B2:B3))", "Fair"),
        Formula("IFERROR(KAPPA(B2:B3),0)", 0.4),
        Formula("KAPPA(B2:C3)/0", 0.4),
        fixed_array("KAPPA_CI(B2:B3)", "E5", 0.15),
    ],
    ids=lambda cell: cell.text,
)
def test_a_saved_result_is_never_replaced_by_an_error(cell):
    content = book({"E5": cell, "E6": Formula("ISERROR(E5)", False)}, settings=SAVED_AS_CALCULATED)
    refreshed = refresh(content)
    assert refreshed.content == content
    assert "never replaced by an error" in causes(refreshed)["E5"]


def test_an_error_is_replaced_by_a_result():
    cells = {"E5": Formula("KAPPA(B2:C3)", "#NAME?"), "E6": Formula("E5*2", "#NAME?")}
    assert recomputed(book(cells, settings=SAVED_AS_CALCULATED))["E6"] == approx(0.8)


def test_a_kappa_over_an_odd_criterion_of_its_own_is_not_replaced():
    cells = {"E5": Formula('KAPPA(B2:C3+COUNTIF(H1:H2,"<>#N/A"))', 0.3), "H1": "#N/A", "H2": 1}
    content = book(cells, settings=SAVED_AS_CALCULATED)
    assert refresh(content).content == content


@pytest.mark.parametrize("settings", [SAVED_AS_CALCULATED, MANUAL_MODE])
@pytest.mark.parametrize("text", [DATED, "MYMACRO(E5)", "MYMACRO(E6)", "INDIRECT(MYMACRO())"])
def test_a_result_is_not_written_beside_a_text_that_must_stay_old(settings, text):
    cells = {"E5": Formula("KAPPA(B2:C3)", 0.7), "E6": Formula('IF(E5>0.6,"PASS","FAIL")', "PASS")}
    content = book(cells | {"E7": Formula(text, "0.70 on 2024-03-05")}, settings=settings)
    refreshed = refresh(content)
    assert refreshed.content == content
    assert [cell.cell for cell in refreshed.stale] == ["E5", "E6"]
    assert "because S!E7 cannot be refreshed" in causes(refreshed)["E5"]


def test_all_that_shares_a_change_stays_with_it_and_another_result_is_refreshed():
    cells = STALE_COUNT | {"E7": Formula(DATED, "old"), "F1": "=KAPPA_SE(B2:C3)", "F2": "=F1+G1"}
    cells |= {"G1": "=KAPPA({45,5;5,45})", "H1": "=KAPPA({20,5;10,15})", "H2": "=H1*2"}
    content = book(cells)
    before, after = stored_values(content), stored_values(refresh(content).content)
    assert {cell: after[cell] for cell in after if after[cell] != before[cell]} == approx(
        {"H1": 0.4, "H2": 0.8}
    )


def test_a_text_that_never_had_a_value_holds_nothing_back():
    refreshed = refresh(book({"E5": "=KAPPA(B2:C3)", "E7": Formula(DATED, None)}))
    assert stored_values(refreshed.content)["E5"] == approx(0.4)
    assert causes(refreshed).keys() == {"E7"}


def test_a_text_holds_nothing_back_that_does_not_reach_it():
    cells = {"E5": Formula("KAPPA(B2:C3)", 0.41), "E6": Formula('IF(E5>0.6,"PASS","FAIL")', "FAIL")}
    refreshed = refresh(book(cells | {"E7": Formula("MYMACRO(E6)", "FAIL")}))
    assert stored_values(refreshed.content)["E5"] == approx(0.4)


def test_a_result_stays_with_a_text_that_calls_kappa_on_the_same_counts():
    text = Formula(DATED.replace("E5", "KAPPA(B2:C3)"), "0.70 on 2024-03-05")
    content = book({"E5": Formula("KAPPA(B2:C3)", 0.7), "E7": text})
    refreshed = refresh(content)
    assert refreshed.content == content
    assert "because S!E7 cannot be refreshed" in causes(refreshed)["E5"]


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ('SUMIF(H1:H4,"x",I1:I2)', "ranges of two sizes"),
        ('AVERAGEIF(H1:H4,"x",I1:I2)', "ranges of two sizes"),
        ('COUNTIF(H1:H9,"<>x")', "on empty cells"),
        ('COUNTIFS(H1:H9,"",I1:I9,">0")', "on empty cells"),
        ('"rest "&(1-0.8-0.2)', "programs spell differently"),
    ],
)
def test_no_value_is_written_on_which_the_engine_and_a_spreadsheet_differ(formula, cause):
    cells = {f"H{row}": "x" for row in range(1, 5)} | {f"I{row}": row for row in range(1, 10)}
    refreshed = refresh(book(cells | {"E5": "=KAPPA(B2:C3)", "E6": f"=IF(E5>0,{formula},0)"}))
    assert cause in causes(refreshed)["E6"]


def test_a_typed_comma_says_nothing_of_the_decimal_mark():
    text = Formula('"Raters 1,2: "&KAPPA(B2:C3)', "Raters 1,2: 1")
    assert recomputed(book({"E5": text}))["E5"] == "Raters 1,2: 0.4"
