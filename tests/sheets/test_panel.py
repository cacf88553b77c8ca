from functools import partial

import pytest
from scipy.stats import binomtest

from kappa_xl.sheets.templates.panel import panel
from tests.sheets.cases import PANEL, N, P
from tests.sheets.filling import assert_incomplete, listing, outcome, put, put_named

E = "Equivocal"


def rows_of(tables):
    """Each target's rows for the same specimens, from (candidate, comparator, how many)."""
    return [
        (f"s{number}", target, *pair)
        for target, groups in tables.items()
        for number, pair in enumerate(pair for *pair, n in groups for _ in range(n))
    ]


ROWS = rows_of({"Flu": [(P, P, 19), (N, P, 1), (N, N, 20)], "RSV": [(P, P, 10), (N, N, 30)]})
run = partial(outcome, panel, PANEL, rows=ROWS, judged_on="Estimate")


def percent(hits, total):
    low, high = binomtest(hits, total).proportion_ci(method="wilson")
    return f"{hits / total:.1%} ({low:.1%} to {high:.1%})"


def test_each_target_has_its_own_figures_and_verdict():
    results = run(rows=[("Specimen", "Target", "New", "Old"), *ROWS])
    assert results.verdict == ("PASS", "Each of the 2 targets meets every acceptance limit.")
    assert results.line("Flu") == [
        "19 of 20",
        percent(19, 20),
        "20 of 20",
        percent(20, 20),
        0,
        "PASS",
    ]
    assert results.line("RSV", "Counts") == [10, 0, 0, 30, 0, 40]
    assert results.listed("Discordant") == [[25, "s19", "Flu", N, P, ""]]
    assert "checked by the kappa_xl add-in" in results.text()


# Table 2 of the article PMC7113878 in PubMed Central: a multiplex PCR against direct fluorescent
# antibody testing, on 352 specimens. The counts +/+, +/-, -/+ and -/-, and then PPA and NPA.
PUBLISHED = {
    "RSV": (14, 1, 4, 333, 77.78, 99.70),
    "PIV3": (24, 18, 0, 310, 100, 94.51),
    "PIV1": (2, 6, 0, 344, 100, 98.29),
    "PIV2": (1, 0, 0, 351, 100, 100),
    "FluA": (2, 2, 0, 348, 100, 99.43),
    "FluB": (1, 0, 0, 351, 100, 100),
}


def test_a_published_panel():
    pairs = ((P, P), (P, N), (N, P), (N, N))
    tables = {
        name: [(*p, n) for p, n in zip(pairs, row, strict=False)] for name, row in PUBLISHED.items()
    }
    results = run(rows=rows_of(tables), groups=listing(*PUBLISHED))
    for key, at in (("ppa", 4), ("npa", 5)):
        found = [round(100 * share, 2) for (share,) in results[f"group_{key}_estimate"][:6]]
        assert found == [row[at] for row in PUBLISHED.values()]
    verdicts = [results.line(name)[-1] for name in PUBLISHED]
    assert verdicts == ["FAIL", "PASS", *["Too few positives"] * 4]
    assert results.verdict == ("FAIL", "1 of 6 did not meet every limit: RSV.")


def test_a_target_with_too_few_positives_leaves_the_others_their_verdicts():
    for results in (
        run(least_positives=11),
        run(judged_on="Lower confidence limit", ppa_limit=75, npa_limit=80),
    ):
        assert_incomplete(results, "RSV: Too few positives.")
        assert results.line("Flu")[-1] == "PASS"


def test_equivocal_results_are_discordant_and_invalid_ones_are_limited():
    groups = [(P, P, 20), (E, P, 1), (N, E, 1), (P, E, 1), (N, N, 20), (E, E, 1), ("Invalid", P, 5)]
    results = run(rows=rows_of({"Flu": groups}), groups=listing("Flu"))
    assert results.line("Flu", "Counts") == [20, 1, 2, 20, 6, 49]
    assert results.verdict[0] == "FAIL"


def test_twenty_four_targets_that_are_numbers():
    tables = {
        number: [(P, P, 10), (N, N, 10), (N, P, 2 * (number == 24))] for number in range(1, 25)
    }
    results = run(rows=rows_of(tables), groups=listing(*map(str, tables)))
    assert results.verdict == ("FAIL", "1 of 24 did not meet every limit: 24.")


INCOMPLETE = {
    "no targets": ({"groups": []}, "Name at least one target"),
    "a target twice": ({"groups": listing("Flu", "RSV", "flu")}, "listed twice"),
    "an unlisted target": ({"groups": listing("Flu")}, "its target “RSV” is not on"),
    "a row with no target": ({"edit": put("Data", "B9", None)}, "Data row 9 has no id, or"),
    "a target never tested": ({"groups": listing("Flu", "RSV", "hMPV")}, "hMPV: Too few positives"),
    "a row twice": ({"rows": [*ROWS, ROWS[0]]}, "repeats an earlier id for the same target"),
    "swapped methods": ({"rows": [("Id", "Target", "Old", "New"), *ROWS]}, "column C is headed"),
    "a result in a free column": ({"edit": put("Data", "G9", P)}, "a column too many"),
    "an error for a target": ({"edit": put("Data", "B9", "#N/A")}, "Data row 9 holds an error"),
    "an overtyped checksum": ({"edit": put_named("plain_groups_checksum", 1)}, "independent check"),
}


@pytest.mark.parametrize("case", INCOMPLETE)
def test_incomplete(case):
    changes, words = INCOMPLETE[case]
    assert_incomplete(run(**changes), words)


def test_positives_that_gave_no_result_are_seen():
    rows = rows_of({name: [(P, P, 10), ("Invalid", P, 3), (N, N, 40)] for name in ("Flu", "RSV")})
    assert run(rows=rows).line("Flu")[4] == "3 (3 pos.)"
