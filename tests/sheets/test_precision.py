import datetime
from functools import partial

import pytest
from scipy.stats import binomtest

from kappa_xl.sheets.templates.precision import precision
from tests.sheets.cases import PRECISION, N, P
from tests.sheets.filling import assert_incomplete, numbered, outcome, put, put_named

LEVELS = [("Blank", N, 100), ("Cut-off", P, "none"), ("Low", P, "90 %")]
MONDAY = datetime.date(2026, 3, 2)
ROWS = numbered(
    ("Blank", N, MONDAY, "A", "North", 10),
    *(("Cut-off", P, MONDAY, "A", "North", 4), ("Cut-off", N, "Day 2", "B", "North", 6)),
    *(("Low", P, MONDAY, "A", "North", 10), ("Low", P, "Day 2", "B", "South", 8)),
    *(("Low", "Equivocal", "Day 2", "B", "South", 1), ("Low", "Invalid", "Day 2", "B", None, 1)),
    ("Low", P, "Day 2", "a", None, 1),
)
run = partial(outcome, precision, PRECISION, rows=ROWS, groups=LEVELS)


def test_each_level_has_its_hit_rate_and_one_near_the_cut_off_is_not_judged():
    results = run(rows=[("Id", "Level", "Result", "Day"), *ROWS])
    assert results.verdict == ("PASS", "Every level meets its limits, on 41 replicates in all.")
    low, high = binomtest(19, 20).proportion_ci(method="wilson")
    rate = f"95.0% ({low:.1%} to {high:.1%})"
    assert results.line("Low") == [P, "19 of 20", rate, 1, "90.0%", "PASS"]
    assert results.line("Cut-off")[-2:] == ["None", "Not judged"]
    assert [row[3] for row in results.listed("Misses")] == [N] * 6 + ["Equivocal", "Invalid"]
    assert "checked by the kappa_xl add-in" in results.text()


def test_hits_by_day_operator_and_site():
    line = partial(run().line, sheet="Details")
    assert line("2026-03-02") == ["10 of 10", "4 of 4", "10 of 10"]
    assert line("Day 2") == ["0 of 6", "9 of 10"]
    assert line("A") == ["10 of 10", "4 of 4", "11 of 11"]
    assert (line("South"), line("Other, or not given")) == (["8 of 9"], ["1 of 1"])


def test_a_run_of_positives_alone_in_which_replicates_are_numbered_each_day():
    rows = [(number, "Low", P, day) for day in range(1, 26) for number in (1, 2)]
    results = run(rows=rows, groups=LEVELS[2:])
    assert results.verdict[0] == "PASS"
    assert results.line("Other, or not given", "Details") == ["10 of 10"]


def test_a_level_fails_on_its_hit_rate_or_on_invalid_results():
    assert run(groups=[*LEVELS[:2], ("Low", P, 96)]).verdict[0] == "FAIL"
    assert run(invalid_limit="4%").verdict == ("FAIL", "1 of 3 did not meet every limit: Low.")


def test_a_level_near_the_cut_off_is_not_judged_on_anything():
    rows = numbered(("Low", P, 20), ("Cut-off", P, 2), ("Cut-off", "Invalid", 2))
    assert run(rows=rows, groups=LEVELS[1:]).verdict[0] == "PASS"


def test_replicates_with_a_time_belong_to_their_day():
    rows = [(hour, "Low", P, datetime.datetime(2026, 3, 2, hour)) for hour in range(6, 18)]
    assert run(rows=rows, groups=LEVELS[2:]).line("2026-03-02", "Details") == ["12 of 12"]


INCOMPLETE = {
    "a blank hit rate": ({"groups": [*LEVELS[:2], ("Low", P)]}, "For “Low”, give a least hit rate"),
    "9 for 90": ({"groups": [*LEVELS[:2], ("Low", P, 9)]}, "give a least hit rate"),
    "no expected result": ({"groups": [*LEVELS[:2], ("Low", None, 90)]}, "choose the expected"),
    "a name that says otherwise": (
        {"groups": [*LEVELS, ("High positive", N, 90)]},
        "“High positive”, the expected result is the opposite of its name",
    ),
    "nothing judged": ({"groups": [(name, x, "None") for name, x, _ in LEVELS]}, "at least one"),
    "too few": ({"least_replicates": 11}, "Blank: Too few replicates"),
    "a limit that cannot be met": (
        {"judged_on": "Lower confidence limit", "groups": [("Blank", N, 99), *LEVELS[1:]]},
        "Blank: Too few",
    ),
    "one that nothing meets": ({"judged_on": "Lower confidence limit"}, "Nothing can pass"),
    "an unlisted level": ({"groups": LEVELS[1:]}, "its level “Blank” is not on"),
    "a row twice": ({"rows": [*ROWS, ROWS[0]]}, "repeats an earlier id"),
    "no result": ({"edit": put("Data", "C9", None)}, "Data row 9 lacks an entry"),
    "an overtyped checksum": ({"edit": put_named("plain_rows_checksum", 1)}, "independent check"),
}


@pytest.mark.parametrize("case", INCOMPLETE)
def test_incomplete(case):
    changes, words = INCOMPLETE[case]
    assert_incomplete(run(**changes), words)
