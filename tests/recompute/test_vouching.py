"""Right, or not verified: what the engine gives is written only if Excel would give it anywhere."""

import pytest
from pytest import approx

from kappa_xl.recompute import refresh
from tests.recompute.books import Formula, book, causes, fixed_array, recomputed, stored_values
from tests.support import ROOT

KAPPA = {"E5": Formula("KAPPA(B2:C3)", 0.4)}
TEXTS = {"H1": "03/04/2024", "H2": "1,050", "H3": "5 marca 2024", "H4": "1 000", "H5": "12"}
TEXTS |= {"H6": 1234.5, "H7": 45356, "H8": "2024-04-03", "H9": "#N/A"}
# Each with what Excel stores for it somewhere.
REGIONAL = {
    'DATEVALUE("03/04/2024")': 45385,
    'VALUE("1,050")': 1.05,
    "MONTH(H1)": 4,
    "H2*1000": 1050,
    "SUMPRODUCT(--H2:H2)": 1.05,
    "IFERROR(H4+0,0)": 1000,
    'IFERROR(IF(MONTH(H3)=3,"in","out"),"out")': "in",
    "ISNUMBER(VALUE(H3))": True,
    'COUNTIF(H6:H7,">1,500")': 2,
    'COUNTIF(H6:H7,"<04/03/2024")': 1,
    'FIND(",",H6&",")': 5,
    'SUBSTITUTE(H6,",","")': "12345",
    '(H6>0)&""': "WAHR",
    'TEXT(H7,"ДД.ММ.ГГГГ")': "05.03.2024",  # noqa: RUF001
    'TEXT(H7,"dd mmmm rrrr")': "05 marca 2024",
    'TEXT(H7,"d mmmm yyyy")': "5 Mart 2024",
    'TEXT(H6,"0,00")': "1234,50",
    "DOLLAR(H6)": "1.234,50 €",
    "SUM(OFFSET(H5,H2,0))": 1234.5,
}
ENGINE_FAULTS = {
    "SUM(TRANSPOSE(J1:J16385))": 0,
    "IFERROR(SUM(TRANSPOSE(J1:J16385)),-1)": 0,
    "COUNTA(TRANSPOSE(J1:J16385&1))": 16385,
    "IFERROR(SUM((J1:J999999+1)*(K1:ZZ1+1)),-1)": 691999308,
    "COUNTA(J1:AZ999999+1)": 42999957,
    "COUNT(J1:ZZ999999+1)": 692999307,
    "SUM(_xlfn.SEQUENCE(1000000,1000))": 500000000500000000,
}
DOUBTFUL = REGIONAL | ENGINE_FAULTS


@pytest.mark.parametrize("name", ["recompute_uk_text_dates", "recompute_local_date_format"])
def test_a_correct_workbook_from_another_region_is_not_changed(name):
    content = (ROOT / "tests" / "inputs" / f"{name}.xlsx").read_bytes()
    refreshed = refresh(content)
    assert (refreshed.stale, refreshed.content) == ([], content)
    assert all("its own value stays" in cause for cause in causes(refreshed).values())


def test_an_array_too_large_for_the_engine_gets_no_value():
    refreshed = refresh((ROOT / "tests" / "inputs" / "huge_array.xlsx").read_bytes())
    assert ([cell.cell for cell in refreshed.stale], list(causes(refreshed))) == (["D5"], ["E1"])


@pytest.mark.parametrize("formula", DOUBTFUL)
@pytest.mark.parametrize("is_missing", [False, True])
@pytest.mark.parametrize("around", ["{}", "IF(E5<1,{})", "IF(KAPPA(B2:C3)<1,{})"])
def test_a_doubtful_result_is_never_written_and_nothing_is_built_on_it(formula, is_missing, around):
    stored = None if is_missing else DOUBTFUL[formula]
    cells = KAPPA | {"F1": fixed_array(around.format(formula), "F1", stored)}
    refreshed = refresh(book(TEXTS | cells | {"F2": "=IF(ISERROR(F1),0,KAPPA(B2:C3))"}))
    assert refreshed.stale == []
    assert causes(refreshed).keys() == {"F1", "F2"}


def test_a_regional_argument_does_not_reach_our_functions():
    refreshed = refresh(book(TEXTS | {"E5": Formula("KAPPA(B2:C3+H2*1000)", 0.1)}))
    assert (refreshed.stale, "region" in causes(refreshed)["E5"]) == ([], True)


def test_every_copy_of_a_formula_is_judged_by_its_own_text():
    dates = ["2024-04-03", "2024-04-03", "03/04/2024", "2024-05-06", "03/04/2024"]
    cells = {f"H{row}": text for row, text in enumerate(dates, 1)}
    cells |= {f"J{row}": Formula(f"MONTH(H{row})", None) for row in range(1, 6)}
    written = {cell.cell: cell.fresh for cell in refresh(book(KAPPA | cells)).stale}
    assert written == {"J1": 4, "J2": 4, "J4": 5}


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("H5*2", 24),
        ("SUMPRODUCT(LOOKUP({1;2},FREQUENCY({1,2,2,3,3,3},{1,2}),{5;6;7}))", 11),
        ('ISNUMBER(SEARCH("april",H3))', False),
        ("DATEVALUE(H8)", 45385),
        ('COUNTIF(H6:H7,">"&1234.25)', 2),
        ("LEN(H3)+LEN(H1)", 22),
        ('IFERROR(MATCH("x1",H1:H4,0),7)', 7),
        ('IF(ISTEXT(H3),"text",IFERROR(H3*1,0))', "text"),
        ('TEXT(E5,"0%")', "40%"),
        ("H6/(E5-E5)", "#DIV/0!"),
        ("H9+1", "#N/A"),
        ("SUM(H6:H9)", "#N/A"),
        ("IF(E5>0,NA())", "#N/A"),
    ],
)
def test_what_every_region_gives_is_written(formula, expected):
    assert recomputed(book(TEXTS | KAPPA | {"F1": Formula(formula, None)}))["F1"] == expected


def test_a_stored_value_that_the_engine_gives_too_holds():
    cells = {"F1": Formula("DATEVALUE(H1)+0*E5", 45355), "F2": Formula("SQRT(-E5)", "#NUM!")}
    refreshed = refresh(book(TEXTS | KAPPA | cells))
    assert (refreshed.stale, refreshed.problems) == ([], [])


@pytest.mark.parametrize(
    ("formula", "stored", "fresh"),
    [
        ('"k = "&E5', "k = 0,72", "k = 0,4"),
        ('"k = "&E5', "k = 0.72", "k = 0.4"),
        ('"k = "&E5', None, "k = 0.4"),
        ('TEXT(E5,"0.00")', "0.72", "0.40"),
        ("FIXED(E5*10000,1)", "7.200,0", "4.000,0"),
        ("FIXED(E5*10000,1)", "4'000.0", "4'000.0"),
    ],
)
def test_a_number_in_a_text_keeps_the_workbooks_marks(formula, stored, fresh):
    assert recomputed(book({"E5": "=KAPPA(B2:C3)", "F1": Formula(formula, stored)}))["F1"] == fresh


@pytest.mark.parametrize("formula", ['F1="0,4"', 'FIND(".",F1&".")', "KAPPA_BAND(F1)"])
def test_nothing_may_turn_on_the_mark_that_we_wrote(formula):
    cells = {"F1": Formula('E5&""', None), "F2": Formula(formula, None), "F3": '="k "&F1'}
    refreshed = refresh(book(KAPPA | cells))
    assert [cell.fresh for cell in refreshed.stale] == ["0.4", "k 0.4"]
    assert "region" in causes(refreshed)["F2"]


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("PMT(0.05,10,-100)", "uses PMT"),
        ("COUNTIF(H1:H5,12)", 'the number 12 with "12"'),
        ('COUNTIF(J:J,"a~b")', 'the criterion "a~b"'),
        ('COUNTIF(J:J,"<>#N/A")', 'the criterion "<>#N/A"'),
        ('COUNTIF(J:J,"#NV")', 'the criterion "#NV"'),
        ('COUNTIF(J:J,"Wahr")', 'the criterion "Wahr"'),
        ("COUNTIF(J:J,J1)", '"Maße" with "Masse"'),
        ("SUMPRODUCT(--(J1:J9=J2))", '"Maße" with "Masse"'),
        ("MATCH(J2,J1:J9,0)", '"Masse" with "Maße"'),
        ('COUNTIF(J:J,"2+")', '"2+" with the number 2'),
        ("COUNTIF(J:J,K1)", "an empty cell"),
        ("SUM(J1:J9)", "TRUE or FALSE"),
        ("IF(J1>J2,1,2)", "texts in order"),
        ("VLOOKUP(5,J5:J9,1)", "not in order"),
        ("VLOOKUP(0,J6:J9,1,FALSE)", "looks up 0"),
        ("IF(H6+10.3-H6-10<=0.3,1,2)", "last digits"),
        ("MONTH(J5)", "gives MONTH the number 7"),
        ("FIXED(1.005,2)", "gives FIXED the number 1.005"),
    ],
)
def test_a_missing_value_on_which_programs_differ_is_not_written(formula, cause):
    values = {"J1": "Maße", "J2": "Masse", "J3": "WAHR", "J4": True, "J5": 7, "J6": 2, "J8": 0}
    content = book(TEXTS | values | {"B2": Formula(formula, None), "E5": "=KAPPA(B2:C3)"})
    refreshed = refresh(content)
    assert cause in causes(refreshed)["B2"]
    assert refreshed.content == content


@pytest.mark.parametrize(
    "labels",
    [
        ("Positif", "Négatif"),
        ("Größer", "Mäßig"),
        ("Положительный", "Отрицательный"),
        ("ΘΕΤΙΚΟΣ", "αρνητικός"),
        ("İyi", "Kötü"),
        ("阳性", "阴性"),
        ("ポジティブ", "ネガティブ"),
        ("양성", "음성"),
        ("إيجابي", "سلبي"),
        ("सकारात्मक", "नकारात्मक"),
        ("Dương tính", "Âm tính"),
        ("sí", "si"),
        ("1+", "2+"),
        ("Grade 1", "Grade 2"),
        ("+", "-"),
        ("1", "2"),
        (0, 1),
        (True, False),
    ],
)
@pytest.mark.parametrize(
    "count", ["COUNTIFS(D!A:A,$A#,D!B:B,@$1)", "SUMPRODUCT((D!A1:A50=$A#)*(D!B1:B50=@$1))"]
)
def test_ordinary_labels_in_any_language_are_counted(labels, count):
    yes, no = labels
    pairs = [(yes, yes)] * 20 + [(yes, no)] * 5 + [(no, yes)] * 10 + [(no, no)] * 15
    rows = {
        f"{c}{n}": v for n, pair in enumerate(pairs, 1) for c, v in zip("AB", pair, strict=True)
    }
    cells = {"B1": yes, "C1": no, "A2": yes, "A3": no, "E5": "=KAPPA(B2:C3)"}
    for column, row in ("B2", "C2", "B3", "C3"):
        cells[column + row] = Formula(count.replace("#", row).replace("@", column), None)
    assert recomputed(book(cells, sheets={"D": rows}))["E5"] == approx(0.4)


def test_a_stale_count_is_found_and_any_formula_follows_a_changed_precedent():
    cells = {"B2": Formula('COUNTIFS(D!A:A,"x",D!B:B,"y")', 7), "F1": "=GCD(B2,8)"}
    rows = {f"{column}{row}": word for column, word in ("Ax", "By") for row in range(1, 21)}
    values = recomputed(book(cells | {"E5": "=KAPPA(B2:C3)"}, sheets={"D": rows}))
    assert (values["B2"], values["E5"], values["F1"]) == approx((20, 0.4, 4))


@pytest.mark.parametrize("way", ["INDEX({},1,1)", "INDEX({},2)", "INDEX({},1,C2-4)+1"])
@pytest.mark.parametrize(("table", "error"), [("B2:B3", "#VALUE!"), ("{5,0;0,0}", "#DIV/0!")])
def test_our_errors_pass_through_index(way, table, error):
    assert recomputed(book({"E5": "=" + way.format(f"KAPPA_CI({table})")}))["E5"] == error


def test_an_error_that_the_engine_makes_is_no_fresh_value():
    refreshed = refresh(book({"E5": "=KAPPA(B2:C3)", "F1": Formula("MATCH(E5,B2:B3,0)", 1)}))
    assert stored_values(refreshed.content)["F1"] == 1
    assert "comes to #N/A in the formula engine" in causes(refreshed)["F1"]
