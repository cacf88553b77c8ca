"""The ordinal-grading and two-coder templates, which share their calculation."""

from functools import partial

import pytest

from kappa_xl.sheets.templates.assembly import Study
from kappa_xl.sheets.templates.coding_study import coding_study
from kappa_xl.sheets.templates.data import CAPACITY
from kappa_xl.sheets.templates.ordinal_grading import ordinal_grading
from kappa_xl.sheets.templates.samples import rows_from
from tests.sheets.filling import assert_incomplete, listing, numbered, outcome, put, put_named
from tests.support import reference

PEERS = {record["id"]: record for record in reference("peers")["records"]}
PITFALLS = {case["id"]: case for case in reference("pitfalls")["cases"]}


PLAN = {"study": "A study", "first_rater": "One", "second_rater": "Two", "least_items": 20}
PASSING = Study(
    plan=PLAN | {"kappa_limit": 0.6},
    categories=listing("low", "mid", "high"),
    rows=numbered(("low", "low", 13), ("mid", "mid", 13), ("high", "high", 13), ("mid", "low", 1)),
)
grade = partial(
    outcome,
    ordinal_grading,
    PASSING,
    weighting="Linear",
    least_each=0,
    gross_limit=100,
    each_limit=None,
)
code = partial(outcome, coding_study, PASSING)
both = pytest.mark.parametrize("run", [grade, code], ids=["ordinal", "coding"])


@both
def test_a_pass_and_a_fail(run):
    assert run().verdict == (
        "PASS",
        "Every acceptance limit is met, on 40 items.",
    )
    verdict, reason = run(exact_limit="98%", judged_on="Estimate").verdict
    assert (verdict, reason) == ("FAIL", "Exact agreement: the estimate, 97.5%, is below 98.0%.")


@both
def test_twenty_agreements_out_of_twenty_cannot_pass_a_lower_limit_of_point_eight(run):
    rows = numbered(("a", "a", 10), ("b", "b", 10))
    results = run(rows=rows, categories=listing("a", "b"), kappa_limit=80)
    assert (results["kappa_estimate"], results["kappa_limit"]) == (1, 0.8)
    assert_incomplete(results, "cannot pass on so few")


@pytest.mark.parametrize("weights", ["none", "linear", "quadratic"])
def test_weights_reach_the_estimate_its_check_and_its_interval(weights):
    names = ("Normal", "Moderate", "High", "Very high")
    rows = rows_from(PEERS["anxiety"]["table"], names, "P")
    results = grade(rows=rows, categories=listing(*names), weighting=weights)
    expected = PEERS["anxiety"]["results"][0]["values"][f"kappa.{weights}"]
    assert results["kappa_estimate"] == pytest.approx(expected, abs=1e-9)
    assert results["add_in_kappa_estimate"] == pytest.approx(expected, abs=1e-9)
    score = next(
        record
        for record in reference("score_intervals")["records"]
        if (record["id"], record["weights"]) == ("anxiety", weights)
    )
    limits = [results["kappa_low"], results["kappa_high"]]
    assert limits == pytest.approx([score["lower"], score["upper"]], abs=1e-6)
    assert "a score interval" in results.text()
    assert results.line("Very high", "Table") == [1, 2, 0, 10, 13]
    assert results.line("Total", "Table") == [13, 15, 11, 11, 50]


@pytest.mark.parametrize(
    ("case", "names", "weights", "figure"),
    [
        ("text-order", ("trace", "moderate", "strong"), "Quadratic", "quadratic"),
        ("ten-sorts-before-two", range(1, 11), "Quadratic", "quadratic"),
        ("case-space", ("in", "out"), "None", "folded"),
        ("non-square", "xyz", "None", "kappa"),
        ("square-but-misaligned", "xyz", "None", "kappa"),
        ("blank-as-category", "yn", "None", "kappa"),
    ],
)
def test_faults_of_other_tools(case, names, weights, figure):
    given = PITFALLS[case]["input"]
    rows = numbered(*((a, b, 1) for a, b in zip(given["a"], given["b"], strict=True) if a or b))
    results = grade(rows=rows, categories=listing(*names), weighting=weights, least_items=5)
    assert results["kappa_estimate"] == pytest.approx(PITFALLS[case]["right"][figure]["value"])
    assert results.verdict[0] != "INCOMPLETE"


AWKWARD = ("*", "+", "<5", "1+", "?", "~", "=1+1", "1.1", "1.10", "Épais")


def test_labels_are_neither_patterns_nor_numbers_nor_formulas():
    groups = [(name, f" {name.lower()}\xa0", 2) for name in AWKWARD]
    results = grade(
        rows=numbered(*groups, ("?", "*", 1)), categories=listing(*AWKWARD), judged_on="Estimate"
    )
    expected = [[2 * (i == j) + ((i, j) == (4, 0)) for j in range(10)] for i in range(10)]
    assert [row[:10] for row in results["pair_counts"][:10]] == expected
    assert results.verdict[0] == "PASS"


def test_a_table_that_looks_like_totals_is_read_as_it_stands():
    names = ("a", "b", "Total")
    rows = rows_from([[3, 1, 4], [1, 3, 4], [4, 4, 8]], names, "T")
    results = code(rows=rows, categories=listing(*names))
    assert (results["kappa_estimate"], results.verdict[0]) == (pytest.approx(0.1), "FAIL")


def test_an_unused_grade_keeps_its_place():
    rows = numbered(("a", "a", 10), ("b", "b", 10), ("d", "d", 9), ("b", "d", 1))
    results = grade(rows=rows, categories=listing(*"abcd"))
    by_chance = 10 * 10 * 1 + 10 * 10 * 3 + 11 * 10 * 1 + 11 * 10 * 2 + 9 * 10 * 3 + 9 * 10 * 2
    assert results["kappa_estimate"] == pytest.approx(1 - 30 * 2 / by_chance)


def test_where_disagreement_gathers():
    names = ("Access", "Cost", "Treatment")
    rows = [*rows_from(PEERS["two-coders"]["table"], names, "R"), ("X", "na", "Cost", "illegible")]
    results = code(rows=rows, categories=listing(*names))
    assert results.line("Access", "Table") == [6, 2, 0, 8]
    lines = [[v for v in row if v] for row in results.sheets["Details"] if row[0] in names]
    assert lines[3][1:] == pytest.approx([8, 7, 32 / 47, 12 / 15, 3 / 8])
    assert lines[:3] == [
        ["Access", "Cost", 2, 0.5],
        ["Access", "Treatment", 1, 0.25],
        ["Cost", "Treatment", 1, 0.25],
    ]
    listed = results.listed("Adjudicate")
    assert [row[1] for row in listed] == [row[0] for row in rows if row[1] != row[2]]
    assert listed[-1][2:] == ["na", "Cost", "illegible"]
    assert "20 items into 3 categories" in results.text("Details")


@both
@pytest.mark.parametrize("names", ["ab", "abc"])
def test_every_caution_is_shown_and_nothing_else_as_one(run, names):
    rows = numbered(("a", "a", 21), ("a", "b", 1), ("b", "a", 1))
    cautions = run(rows=rows, categories=listing(*names)).text("Details").partition("Caution: ")[2]
    assert cautions.startswith("The interval spans bands")
    assert "fewer than 30 items" in cautions
    assert "One category dominates" in cautions


def test_no_caution_is_shown_where_none_applies():
    rows = numbered(("a", "a", 50), ("b", "b", 50))
    text = code(rows=rows, categories=listing("a", "b")).text("Details")
    assert ("100 items into 2 categories" in text, "Caution" in text) == (True, False)


def test_the_sentence_waits_for_rows_that_are_not_counted():
    text = code(rows=[*PASSING.rows, ("x", "lwo", "high")], study=None).text("Details")
    assert ("left to fix" in text, "Two raters classified" in text) == (True, False)


SMALL = {
    "rows": numbered(("low", "low", 2), ("mid", "mid", 1), ("high", "high", 1)),
    "least_items": 4,
    "judged_on": "Estimate",
}


def with_row(*row):
    return {"rows": [*SMALL["rows"], row]}


INCOMPLETE = {
    "8 for 0.8": ({"kappa_limit": 8}, "is not understood"),
    "one category": ({"categories": listing("low")}, "at least two"),
    "a repeated name": (
        {"categories": listing("low", "mid", "high", "Mid ")},
        "“Mid” is listed twice",
    ),
    "a name that means missing": ({"categories": listing("low", "mid", "high", "na")}, "twice"),
    "a gap in the list": ({"categories": listing("low", "mid", None, "high")}, "has a gap"),
    "too few items": (with_row("x", "NA", "low") | {"least_items": 5}, "4 of the 5"),
    "an unrecognised entry": (with_row("x", "l*", "low"), "Data row 9 has an entry that is not"),
    "one entry only": (with_row("x", "low"), "Data row 9 lacks an entry"),
    "a repeated id": (with_row("id1", "low", "low"), "Data row 9 repeats"),
    "an error cell": ({"edit": put("Data", "A5", "#REF!")}, "Data row 5 holds an error"),
    "data below": ({"edit": put("Data", "B10006", "low")}, "entries below row"),
    "1.10 pasted as a number": (
        with_row("x", 1.10, "1.1") | {"categories": listing("low", "mid", "high", "1.1", "1.10")},
        "stored as numbers",
    ),
    "undefined kappa": ({"rows": numbered(("mid", "mid", 4))}, "Kappa is undefined"),
    "a failed check": ({"edit": put_named("kappa_estimate", 0.99)}, "independent check"),
}


@both
@pytest.mark.parametrize("case", INCOMPLETE)
def test_incomplete(run, case):
    changes, words = INCOMPLETE[case]
    assert_incomplete(run(**SMALL | changes), words)


@both
def test_the_small_study_passes_until_it_is_spoilt(run):
    assert run(**SMALL).verdict[0] == "PASS"


def test_a_coding_study_needs_a_limit_on_kappa_and_a_grading_some_limit():
    plan = {"kappa_limit": None, "judged_on": "Estimate"}
    assert_incomplete(code(**plan, exact_limit=50), "Fill in “Lowest acceptable")
    assert_incomplete(grade(**plan), "Set a limit on agreement")
    assert_incomplete(grade(**plan, within_one_limit=90), "even a guess")
    assert grade(**plan, exact_limit=90, weighting=None).verdict[0] == "PASS"


def typed(table):
    def edit(workbook):
        for row, counts in enumerate(table, 5):
            for column, count in enumerate(counts, 3):
                workbook["Scale and counts"].cell(row, column, count)

    return {"rows": [], "edit": edit, "categories": listing(*"abcd")}


def test_a_gross_error_must_be_possible_on_the_scale():
    assert_incomplete(grade(gross_distance=3), "no error could be gross")


def test_grades_can_be_typed_as_counts():
    table = PEERS["anxiety"]["table"]
    results = grade(**typed(table), within_one_limit=90, gross_limit="8%", judged_on="Estimate")
    expected = PEERS["anxiety"]["results"][0]["values"]["kappa.linear"]
    assert results["kappa_estimate"] == pytest.approx(expected)
    assert results.line("Within one grade")[0] == "45 of 50"
    assert results.verdict == ("FAIL", "Gross errors: 10.0% is above 8.0%.")
    assert_incomplete(grade(**typed([*table[:3], table[3][:3]])), "A count is blank")
    assert_incomplete(grade(**typed([*table, [1]])), "has no grade")


def test_weights_must_be_chosen():
    assert_incomplete(grade(weighting=None), "Fill in “Weights”")


@pytest.mark.parametrize(
    ("run", "most", "sheet"), [(grade, 10, "Disagreements"), (code, 20, "Adjudicate")]
)
def test_the_last_row_and_the_last_category_are_counted(run, most, sheet):
    names = [f"c{number}" for number in range(1, most + 1)]
    rows = numbered(("c1", "c1", 500), ("c2", "c2", CAPACITY - 501), (names[-1], "c1", 1))
    results = run(rows=rows, categories=listing(*names))
    assert (results.verdict[0], results["pair_counts"][most - 1][0]) == ("PASS", 1)
    assert results.listed(sheet) == [[10004, "id10000", names[-1], "c1", ""]]


def isolates(s, i, r, scale=None, **changes):
    rows = numbered((s, s, 200), (i, i, 10), (r, r, 26), (s, r, 4))
    return grade(**{"categories": listing(*scale or (s, i, r)), "rows": rows} | changes)


@pytest.mark.parametrize(
    ("names", "more"),
    [
        (("S", "I", "R"), ["NS"]),
        (("Sens", "Int", "Res"), []),
        (("Susceptible (S)", "Intermediate (I)", "Resistant (R)"), []),
    ],
)
def test_very_major_errors_are_of_the_grade_that_is_named_resistant(names, more):
    results = isolates(*names, scale=[*names, *more])
    assert results.verdict == ("FAIL", "Very major errors: 13.3% is above 3.0%.")
    assert f"resistant is “{names[2]}”" in results.text()


def test_the_summary_says_where_susceptibility_is_not_judged():
    assert "Not judged as a susceptibility test" in isolates("E", "M", "F").text()


@pytest.mark.parametrize(
    "scale",
    [
        ("S", "R", "I"),
        ("I", "S", "R"),
        ("1+", "2+", "3+", "No AFB", "Scanty"),
        ("30", "100", "300", "Negative", "Trace"),
    ],
)
def test_a_scale_out_of_order(scale):
    assert_incomplete(isolates(*scale[:3], scale=scale), "stands after a higher grade")


def test_no_resistant_isolates_is_said_in_words():
    rows = numbered(("S", "S", 40), ("I", "I", 40))
    assert_incomplete(isolates(*"SIR", rows=rows), "Very major errors cannot be judged")


def test_other_words_for_a_grade_are_printed_and_must_not_deny_it():
    assert "Sensitive = S" in isolates(*"SIR", synonyms=[("Sensitive", "S")]).text()
    assert_incomplete(isolates(*"SIR", synonyms=[("Susceptible", "R")]), "the opposite")
    assert_incomplete(isolates("Negative", "1+", "2+", synonyms=[("neg", "1+")]), "the opposite")
