from functools import partial

import pytest
from scipy.stats import binomtest

from kappa_xl.sheets.templates.assembly import Study
from kappa_xl.sheets.templates.competency import competency
from tests.sheets.filling import assert_incomplete, listing, numbered, outcome, put

P, N = "pos", "neg"
# The second reader misses 8 of the 20 positives, and still agrees on 92 samples in 100.
STAFF = Study(
    plan={"study": "A study", "key_name": "Panel", "least_items": 100, "exact_limit": 80},
    categories=listing(P, N),
    people=listing("One", "Two"),
    rows=numbered((P, P, P, 12), (P, P, N, 8), (N, N, N, 79), (N, P, N, 1)),
)
run = partial(outcome, competency, STAFF)


def test_each_person_has_a_verdict_and_missed_positives_do_not_hide_among_negatives():
    results = run()
    assert results.verdict == ("FAIL", "1 of 2 did not meet every limit: Two.")
    low = binomtest(92, 100).proportion_ci(method="wilson").low
    assert results.line("Two") == ["92 of 100", 0.92, pytest.approx(low), "pos: 12 of 20", "FAIL"]
    assert results.line("One")[-2:] == ["neg: 79 of 80", "PASS"]
    assert [row[2] for row in results.listed("Misses")] == ["Two"] * 8 + ["One"]
    assert run(each_limit=60).verdict[0] == "PASS"


def test_a_limit_on_kappa():
    results = run(each_limit=60, kappa_limit=0.8, judged_on="Estimate")
    # For the second reader po is 0.92, and pe is 0.12 x 0.2 + 0.88 x 0.8.
    assert results.line("Two")[-2:] == [pytest.approx(0.192 / 0.272), "FAIL"]
    assert run(each_limit=60, kappa_limit=0.6).line("Two")[-1] == "FAIL"


def test_a_sample_that_is_left_out_is_a_miss():
    rows = numbered((P, P, P, 12), (P, P, "NA", 8), (N, N, N, 80))
    assert run(rows=rows).line("Two")[-2:] == ["pos: 12 of 20", "FAIL"]


def test_twenty_people_with_pasted_headings():
    names = [f"Reader {number}" for number in range(1, 21)]
    rows = numbered((*[P] * 20, N, 50), (*[N] * 21, 50))
    results = run(people=listing(*names), rows=[("id", "Key", *names), *rows])
    assert results.verdict == ("FAIL", "1 of 20 did not meet every limit: Reader 20.")


def with_person(name):
    return {
        "person": name,
        "people": [["One"], ["Two", "4 March", "Read 20 more with a colleague"]],
    }


def test_the_page_for_one_person():
    rows = [(*row, *[None] * 18, "Faint band") if row[0] == "id13" else row for row in STAFF.rows]
    results = run(**with_person("two"), rows=rows)
    page = partial(results.line, sheet="Person")
    assert page("FAIL") == ["Not every acceptance limit is met."]
    assert page("Name") + page("Date") + page("Retraining") == with_person("")["people"][1]
    assert page("Agreement with the key")[0].startswith("92 of 100: 92.0%")
    assert (page("id13"), page("id20")) == ([N, P, "Faint band"], [N, P])
    assert page("Kappa")[0].startswith("0.706")  # (0.92 - 0.728) / (1 - 0.728)
    assert "In all: 8." in results.text("Person")
    assert "Signature" in results.text("Person")
    assert run().line("PASS", "Person") == ["Every acceptance limit is met."]
    assert "PASS" not in run(**with_person("Three")).text("Person")


def test_an_absent_person_has_no_score():
    results = run(**with_person("Two"), rows=[row[:-1] for row in STAFF.rows])
    assert "0 of " not in results.text("Person").replace("100 of the", "")


INCOMPLETE = {
    "nobody": ({"people": []}, "Name at least one"),
    "a column with no name": ({"people": listing("One")}, "has no name"),
    "a sample with no key": ({"edit": put("Data", "B5", None)}, "lacks an entry"),
    "a name twice": ({"people": listing("One", "one")}, "have one name"),
    "a gap": ({"people": listing("One", None, "Two")}, "has a gap"),
    "swapped people": ({"rows": [("id", "Panel", "Two", "One"), *STAFF.rows]}, "column C is"),
    "the key last": ({"rows": [("id", "One", "Two", "Panel"), *STAFF.rows]}, "column B is"),
    "a key with no result": ({"edit": put("Data", "B5", "NA")}, "key lacks a result"),
    "an unknown result": ({"edit": put("Data", "D7", "ps")}, "“ps”"),
    "too few for anyone": ({"exact_limit": 99}, "limit takes 381"),
    "too few": ({"least_items": 101}, "100 of the 101"),
    "a result never tested": ({"categories": listing(P, N, "weak")}, "“weak” by the key: 0"),
    "one result only": ({"rows": numbered((N, N, N, 100)), "least_each": 0}, "two different"),
}


@pytest.mark.parametrize("case", INCOMPLETE)
def test_incomplete(case):
    changes, words = INCOMPLETE[case]
    results = run(**changes)
    assert_incomplete(results, words)
    assert "PASS" not in results.text()
