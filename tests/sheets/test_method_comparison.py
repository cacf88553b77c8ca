import datetime
from fractions import Fraction
from functools import partial

import pytest
from scipy.stats import binomtest

from kappa_xl.sheets.templates.assembly import Study
from kappa_xl.sheets.templates.data import CAPACITY
from kappa_xl.sheets.templates.method_comparison import method_comparison
from tests.sheets.filling import assert_incomplete, numbered, outcome, put, put_named, repoint
from tests.support import reference

P, N, E = "Positive", "Negative", "Equivocal"
PASSING = Study(
    plan={
        "study": "A study",
        "candidate": "New",
        "comparator": "Old",
        "least_positives": 20,
        "least_negatives": 20,
        "ppa_limit": 80,
        "npa_limit": 75,
    },
    rows=numbered((P, P, 20), (N, N, 19), (P, N, 1)),
)
SMALL = Study(
    plan=PASSING.plan | {"least_positives": 2, "least_negatives": 2, "judged_on": "Estimate"},
    rows=numbered((P, P, 2), (N, N, 2)),
)
run = partial(outcome, method_comparison, PASSING)


def counts(a, b, c, d):
    names = ("both_positive", "candidate_only", "comparator_only", "both_negative")
    return dict(zip(names, (a, b, c, d), strict=True), rows=[])


def with_row(*row):
    return {"rows": [*SMALL.rows, row]}


def wilson(hits, total, level=0.95):
    interval = binomtest(hits, total).proportion_ci(level, "wilson")
    return pytest.approx([hits / total, interval.low, interval.high], abs=1e-9)


def test_a_pass_shows_its_figures_and_lists_the_discordant_specimen():
    results = run(confidence_level="90 %")
    assert results.verdict[0] == "PASS"
    count, *figures, limit, result = results.line("NPA")
    assert (count, figures, limit, result) == ("19 of 20", wilson(19, 20, 0.9), 0.75, "Met")
    assert results.line("Kappa", "Details")[0] == pytest.approx(0.95)
    assert "checked by the kappa_xl add-in" in results.text()
    assert results.listed("Discordant") == [[44, "id40", P, N, ""]]
    assert not {"Sensitivity", "Kappa", "Overall"} & set(results.text().split())


@pytest.mark.parametrize("case", reference("method_comparisons")["cases"], ids=lambda c: c["name"])
def test_published_comparisons_entered_as_counts(case):
    (a, b), (c, d) = case["table"]
    results = run(**counts(a, b, c, d))
    for key, published in case["published_percent"].items():
        label = {"ppa": "PPA", "npa": "NPA", "opa": "Overall agreement"}[key]
        shown = results.line(label, "Details")[1 : 1 + len(published)]
        assert [round(100 * figure, 1) for figure in shown] == published
    assert results["kappa_estimate"] == pytest.approx(case["computed_kappa"]["value"], abs=1e-12)


def test_high_kappa_and_overall_agreement_do_not_make_up_for_ppa():
    results = run(**counts(40, 1, 19, 512), kappa_limit=0.6, overall_limit=90)
    assert results.verdict == ("FAIL", "PPA: the lower confidence limit, 55.1%, is below 80.0%.")


def test_twenty_agreements_out_of_twenty_cannot_pass_a_lower_limit_on_kappa():
    plan = {"least_positives": 10, "least_negatives": 10, "ppa_limit": 70, "npa_limit": 70}
    verdict, reason = run(**counts(10, 0, 0, 10), **plan, kappa_limit=0.8).verdict
    assert (verdict, reason[:17]) == ("INCOMPLETE", "Kappa cannot pass")


@pytest.mark.parametrize(
    ("limit", "verdict"), [(95, "PASS"), (0.95, "PASS"), ("95%", "PASS"), ("\xa095.01 ", "FAIL")]
)
def test_an_estimate_on_its_limit_passes_however_the_limit_is_typed(limit, verdict):
    assert run(npa_limit=limit, judged_on=" estimate").verdict[0] == verdict


def test_only_a_reference_standard_gives_sensitivity_and_specificity():
    results = run(comparator_kind="A reference standard")
    assert results.line("Sensitivity")[0] == "20 of 20"
    assert results.line("Specificity")[0] == "19 of 20"
    assert "PPA" not in results.text()


def test_likelihood_ratios_and_predictive_values_need_a_standard_and_a_prevalence():
    case = reference("further_methods")["diagnostic"]["cases"][0]
    (a, b), (c, d) = case["table"]
    plan = counts(a, b, c, d) | {"prevalence": f"{100 * case['prevalence']}%"}
    assert run(**plan)["lr_positive_estimate"] == ""
    results = run(**plan, comparator_kind="A reference standard")
    for key in ("lr_positive", "lr_negative", "ppv", "npv"):
        shown = [results[f"{key}_{part}"] for part in ("estimate", "low", "high")]
        assert shown == pytest.approx(case[key], rel=1e-4)


@pytest.mark.parametrize(
    ("positives", "judged_on", "said"),
    [
        (
            34,
            "Lower confidence limit",
            "cannot pass with 34 positives: even with no miss it takes 35",
        ),
        (35, "Lower confidence limit", "among 35 positives: 0."),
        (52, "Lower confidence limit", ": 0."),
        (53, "Lower confidence limit", ": 1."),
        (69, "Lower confidence limit", ": 2."),
        (30, "Estimate", ": 3."),
    ],
)
def test_the_plan_says_how_many_misses_it_allows(positives, judged_on, said):
    results = run(rows=[], least_positives=positives, ppa_limit=90, judged_on=judged_on)
    assert said in results["ppa_allowance"]


@pytest.mark.parametrize(("limit", "verdict"), [("2,5", "PASS"), ("0.5%", "FAIL"), ("0.5", "FAIL")])
def test_a_small_limit_is_in_percent_with_either_decimal_mark(limit, verdict):
    rows = [*PASSING.rows, ("x", P, "Invalid")]
    assert run(rows=rows, invalid_limit=limit).verdict[0] == verdict


BOTH_WAYS = [(kind, key) for kind in ("positive", "negative") for key in ("ppa", "npa")]
PARTS = ("hits", "total")
MIXED = numbered(
    *((P, P, 15), (N, N, 12), (E, P, 1), (E, N, 2), (P, E, 3), (N, E, 4), (E, E, 1)),
    ("invalid", P, 2),
)


def test_equivocal_results_count_against_the_candidate_and_are_shown_both_ways():
    results = run(rows=MIXED, least_positives=16, least_negatives=14)
    assert results["planned_table"] == [[15, 5], [5, 12]]
    assert results.verdict[0] == "FAIL"
    shown = [results.line(f"Equivocal, {role}")[0] for role in ("candidate", "comparator")]
    assert shown == ["4 of 40", "8 of 40"]
    # 20 of 24 and 12 of 14 if they are positive; 15 of 16 and 19 of 22 if they are negative.
    figures = [results[f"as_{kind}_{key}_{part}"] for kind, key in BOTH_WAYS for part in PARTS]
    assert figures == [20, 24, 12, 14, 15, 16, 19, 22]
    assert results.line("If equivocal counted as negative")[0].startswith(
        "PPA 93.8% (71.7% to 98.9%)"
    )
    assert (results["specimens_left_out"], len(results.listed("Discordant"))) == (3, 13)


def test_a_pass_says_how_many_specimens_were_left_out():
    plan = {"equivocal_rule": "Left out", "least_positives": 15, "least_negatives": 12}
    verdict, reason = run(rows=MIXED, **plan, ppa_limit=75, equivocal_limit=20).verdict
    assert (verdict, reason.endswith("Specimens left out: 13.")) == ("PASS", True)


WORDS = [("Detected", P), ("POS", P), ("+", P), ("Not detected", N), ("-", N), ("N/R", "Invalid")]


def test_pasted_spellings_and_gaps_change_nothing_and_the_page_shows_the_words_used():
    groups = ((" DETECTED\xa0", "+", 20), ("-", "not  detected\n", 19), ("+ ", "-", 1))
    rows = numbered(*groups)
    results = run(rows=[*rows[:5], (), ("", " ", ""), *rows[5:]], categories=WORDS)
    assert (results.verdict[0], results["planned_table"]) == ("PASS", [[20, 1], [0, 19]])
    assert results.line("Words counted as positive")[0].split() == ["“Detected”", "“+”"]
    assert results.line("Words counted as negative")[0].strip() == "“Not detected”  “-”"


def test_the_list_of_words_has_any_length():
    words = [(f"{result}{number}", result) for number in range(300) for result in (P, N)]
    rows = [(number, word, meaning + "0") for number, (word, meaning) in enumerate(words)]
    results = run(rows=rows, categories=words)
    assert results["planned_table"] == [[300, 0], [0, 300]]
    assert "and more" in results.line("Words counted as negative")[0]


@pytest.mark.parametrize("headings", [("new ", "OLD"), ("Candidate", "Comparator: Old")])
def test_pasted_headings_are_accepted(headings):
    results = run(rows=[("Specimen", *headings, "Remarks"), *PASSING.rows])
    assert (results.verdict[0], results["planned_table"]) == ("PASS", [[20, 1], [0, 19]])
    assert results.line("The data") == ["Rows, pasted with their headings."]


def test_without_headings_the_page_shows_a_row_that_tells_the_order():
    assert run().line("The data")[0].endswith("id40: candidate “Positive”, comparator “Negative”.")


def test_a_long_list_of_discordant_results_is_paged():
    rows = numbered((P, P, 20), (P, N, 60), (N, N, 20))
    first, *rest = (run(rows=rows, edit=put_named("list_start", at)) for at in (1, 26, 51))
    listed = [row for page in (first, *rest) for row in page.listed("Discordant")]
    assert [row[1] for row in listed] == [f"id{number}" for number in range(21, 81)]
    assert "Numbers 1 to 25 of 60" in first.text("Discordant")


def test_a_pasted_date_is_printed_as_one():
    assert run(test_dates=datetime.date(2026, 3, 4)).line("Test dates") == ["2026-03-04"]


def test_ids_are_not_patterns():
    ids = ["a1", "a*", "a?", "~a", "a", "*", "<5", ">0", "01", 1, "1.0", "x" * 300]
    rows = [(ids[i] if i < len(ids) else row[0], *row[1:]) for i, row in enumerate(PASSING.rows)]
    assert run(rows=rows).verdict[0] == "PASS"


def _with_totals(workbook):
    workbook["Words and counts"]["G5"], workbook["Words and counts"]["G6"] = 51, 52


INCOMPLETE = {
    "no limit on NPA": ({"npa_limit": None, "kappa_limit": 0.5}, "Fill in “Lowest acceptable NPA"),
    "no minimum": ({"least_positives": " "}, "Fill in “Minimum comparator positives"),
    "no study": ({"study": None}, "Fill in “Study"),
    "9 for 90": ({"ppa_limit": 9}, "PPA (%)” on the Plan sheet is not understood"),
    "0.9 in a cell set to %": ({"ppa_limit": 0.009}, "is not understood"),
    "950": ({"ppa_limit": 950}, "is not understood"),
    "an unclear optional limit": ({"kappa_limit": ">0.99"}, "kappa” on the Plan sheet is not"),
    "alpha for the level": ({"confidence_level": 0.05}, "is not understood"),
    "an unknown choice": ({"judged_on": "upper"}, "is not understood"),
    "an error in the plan": ({"edit": put_named("enter_kappa_limit", "#N/A")}, "not understood"),
    "a lost cell in the plan": ({"edit": repoint("enter_kappa_limit")}, "cut or replaced"),
    "a moved limit": ({"edit": repoint("enter_ppa_limit", "Plan!$B$30")}, "cut or replaced"),
    "a lost working": ({"edit": repoint("planned_table")}, "A formula has lost its cell"),
    "a deleted top row": ({"edit": repoint("data_heading", "Data!$B$3")}, "added or deleted"),
    "one word for two results": ({"categories": [*WORDS, ("pos ", N)]}, "“pos” is listed twice"),
    "a word with no meaning": ({"categories": [*WORDS, ("maybe",)]}, "what “maybe” counts as"),
    "a lost cell": ({"edit": repoint("comparator_positives")}, "lost its cell"),
    "a gap among the words": ({"categories": [*WORDS, (None, None), ("x", P)]}, "has a gap"),
    "0.1 for an invalid rate": ({"invalid_limit": 0.1}, "is not understood"),
    "one name for both": ({"comparator": "new"}, "have one name"),
    "unknown headings": ({"rows": [("id", "A", "B"), *SMALL.rows]}, "headings must be"),
    "a swapped heading": ({"edit": put("Data", "B4", "Old")}, "column B is headed “Old”"),
    "a further column": ({"edit": put("Data", "G6", P)}, "column that has no name"),
    "a result in a free column": ({"edit": put("Data", "F6", P)}, "free cell in Data row 6"),
    "an inserted column": ({"edit": repoint("data_heading", "Data!$C$4")}, "added or deleted"),
    "no data": ({"rows": []}, "Enter results"),
    "too few positives": ({"least_positives": 3}, "positives: 2 of the 3"),
    "too few negatives": ({"least_negatives": 3}, "negatives: 2 of the 3"),
    "equivocal is not positive": (with_row("x", N, E) | {"least_positives": 3}, "2 of the 3"),
    "an unrecognised entry": (with_row("x", "Pos*", N), "Data row 9 has an entry that is not"),
    "one result only": (with_row("x", None, P), "Data row 9 lacks an entry"),
    "an id only": (with_row("x"), "Data row 9 lacks an entry"),
    "a repeated id": (with_row(" ID3", P, P), "Data row 9 repeats an earlier id"),
    "a missing id": (with_row(None, P, P), "Data row 9 has no id"),
    "an error cell": ({"edit": put("Data", "C7", "#N/A")}, "Data row 7 holds an error"),
    "data just below": ({"edit": put("Data", "B10006", P)}, "below row 10005"),
    "data far below": ({"edit": put("Data", "C30000", P)}, "below row 10005"),
    "both modes": (counts(50, 0, 0, 50) | {"rows": SMALL.rows}, "Clear one of them"),
    "totals": (counts(50, 1, 2, 50) | {"edit": _with_totals}, "If they are totals"),
    "a sign before a limit": ({"ppa_limit": "≥90%"}, "is not understood"),
    "a blank count": (counts(50, None, 0, 50), "A count is blank"),
    "a negative count": (counts(50, -1, 0, 50), "not a whole number"),
    "a fractional count": (counts(50, 0.5, 0, 50), "not a whole number"),
    "an ambiguous count": (counts(50, "1.000", 0, 50), "not a whole number"),
    "a date as a count": (counts(datetime.date(2024, 3, 4), 0, 0, 50), "is not a count"),
    "an overtyped kappa": ({"edit": put_named("kappa_estimate", 0.99)}, "independent check"),
    "an overtyped limit": ({"edit": put_named("npa_low", 0.99)}, "independent check"),
}


@pytest.mark.parametrize("case", INCOMPLETE)
def test_incomplete(case):
    changes, words = INCOMPLETE[case]
    assert_incomplete(outcome(method_comparison, SMALL, **changes), words)


def test_the_small_study_passes_until_it_is_spoilt():
    assert outcome(method_comparison, SMALL).verdict[0] == "PASS"


def test_counts_stored_as_text_are_read():
    results = run(**counts("50", " 1\xa0", "0", 50))
    assert (results.verdict[0], results["planned_table"]) == ("PASS", [[50, 1], [0, 50]])


def test_one_sided_counts_leave_agreement_undefined():
    results = run(**counts(7, 0, 0, 0))
    assert results.verdict[0] == "INCOMPLETE"
    assert results.line("There are enough comparator negatives", "Checks")[0] == "Open"


def test_the_last_row_is_counted_and_listed():
    rows = numbered((P, P, 400), (N, N, CAPACITY - 401), (N, P, 1))
    results = run(rows=[("id", "New", "Old"), *rows])
    assert (results.verdict[0], results["planned_table"]) == ("PASS", [[400, 0], [1, 9599]])
    assert results["kappa_estimate"] == pytest.approx(
        Fraction(2 * 400 * 9599, 400 * 9599 + 9600 * 401)
    )
    assert results.listed("Discordant") == [[10005, "id10000", N, P, ""]]


@pytest.mark.parametrize(
    ("word", "meant", "is_refused"),
    [
        ("MRSA NEGATIVE", P, True),
        ("SARS-CoV-2 Detected", N, True),
        ("Weakly reactive", N, True),
        ("MTB DETECTED; Rif Resistance NOT DETECTED", P, False),
        ("Flu A POSITIVE; Flu B NEGATIVE", N, False),
        ("No virus detected", N, False),
        ("Gram negative rods", P, False),
    ],
)
def test_an_analysers_wording(word, meant, is_refused):
    verdict, reason = outcome(method_comparison, PASSING, categories=[(word, meant)]).verdict
    assert (verdict == "PASS", "the opposite" in reason) == (not is_refused, is_refused)
