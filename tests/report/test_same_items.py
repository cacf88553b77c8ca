"""Clusters, comparisons on the same items, trials and measurement error, through the command."""

import json
from itertools import combinations

import numpy as np
import pytest
from pytest import approx

import kappa_xl
from kappa_xl.catalogue import FUNCTIONS
from tests.report.support import PAIRS, accepted, analyses, command_in, estimate, refusal, saved
from tests.support import ROOT, run_command


@pytest.fixture(autouse=True)
def among_the_inputs(monkeypatch):
    monkeypatch.chdir(ROOT / "tests" / "inputs")


def report(*arguments):
    return json.loads(run_command("report", *arguments, "--json").stdout)


def kappa(*pairs):
    """Kappa over pairs of complete columns, each of which guesses from its own shares."""
    observed = sum(np.mean(np.array(a) != np.array(b)) for a, b in pairs)
    by_chance = sum(np.mean(np.array(a)[:, None] != np.array(b)) for a, b in pairs)
    return 1 - observed / by_chance


def test_lesions_of_one_patient_are_a_doubt_that_proposes_the_cluster():
    [found] = accepted("lesions.csv")
    assert (estimate(found), found["n"], found["n_clusters"]) == (approx(11 / 15), 120, 30)
    assert "120 items with 2 ratings each, from 30 clusters" in found["sentence"]
    assert not {"z", "p", "mcnemar"} & set(found["figures"])
    assert found["coefficients"]["cohen"]["low"] == approx(0.41, abs=0.005)


def test_rounds_of_the_same_specimens_are_pooled_over_the_specimens():
    command = command_in(refusal("rounds.csv", "--raters", "Ann,Bo", "--by", "round"))
    found = report(*command[1:])
    assert [found["pooled"][key] for key in ("estimate", "low")] == approx([0.733, 0.41], abs=0.005)
    assert found["pooled"]["high"] > 0.89
    assert not found["homogeneity"]


def test_more_noise_does_not_help_the_iccs_verdict():
    for name, low in (("offset_little_noise.csv", 0.974988), ("offset_more_noise.csv", 0.927308)):
        [found] = analyses(name, "--icc", "2", "--min", "0.75")
        assert found["coefficients"]["icc"]["low"] == approx(low, abs=1e-6)
        assert "fixed-raters interval" in found["sentence"]
    assert "0.073 to" in run_command("report", "offset_little_noise.csv", "--icc", "2").stdout


def test_a_rater_who_misses_a_whole_category_fails():
    result = run_command("report", "misses_every_malignant.csv", "--reference", "Key", "--min", 0.8)
    assert result.exit_code == 1
    assert 'only 0 of 8 that the reference calls "malignant"' in " ".join(result.stdout.split())


def test_the_cautions_on_measurements():
    [found] = analyses("proportional_bias.csv", "--raters", "new,old", "--icc", "2")
    assert "The difference changes with the size" in " ".join(found["cautions"])
    [found] = analyses("likert.csv", "--icc", "3k")
    cautions = " ".join(found["cautions"])
    assert ("far from normal" in cautions, "alpha" in cautions) == (True, False)


def test_two_models_against_one_reference():
    found = report("dependent_kappas.csv", "--reference", "human", "--positive", "1")
    assert list(map(estimate, found["analyses"])) == approx([0.85, 0.65])
    of_kappa, *of_rates = found["differences"]
    assert of_kappa["low"] < 0 < of_kappa["estimate"] == approx(0.2)
    for row, key in zip(of_rates, ("sensitivity", "specificity"), strict=True):
        first, second = (estimate(each, key) for each in found["analyses"])
        assert row["estimate"] == approx(first - second)


def test_before_and_after_are_matched_by_id_and_not_by_row(tmp_path):
    before = [[f"s{n}", "before", a, b] for n, (a, b) in enumerate(PAIRS)]
    after = [[f"s{n}", "after", a, a if n % 2 else b] for n, (a, b) in enumerate(PAIRS)]
    rows = []
    for later in (after, after[::-1]):
        path = saved(tmp_path, [["id", "when", "A", "B"], *before, *later])
        [row] = report(path, "--item", "id", "--by", "when", "--raters", "A,B")["differences"]
        rows.append([row["estimate"], row["low"], row["high"]])
    improved = kappa(list(zip(*after, strict=True))[2:])
    assert abs(rows[0][0]) == approx(improved - 0.4)
    assert rows[1] == approx(rows[0])


def raters(chances, items=200):
    rng = np.random.default_rng(5)
    truth = rng.integers(0, 3, items)
    guesses = rng.integers(0, 3, (len(chances), items))
    is_right = rng.random(guesses.shape) < np.array(chances)[:, None]
    return np.array(["low", "mid", "top"])[np.where(is_right, truth, guesses)]


def test_a_poor_rater_comes_first_and_is_named(tmp_path):
    for chance, is_named in ((0.3, True), (0.9, False)):
        columns = raters([0.9, 0.9, chance, 0.9])
        path = saved(tmp_path, [["Ann", "Bo", "Cy", "Di"], *columns.T.tolist()])
        [found] = analyses(path, "--raters", "A:D")
        assert ('"Cy" agrees with the others less' in " ".join(found["cautions"])) == is_named
        row = next(each for each in found["against_the_rest"] if each["rater"] == "Cy")
        others = columns[[0, 1, 3]]
        own = kappa(*((columns[2], other) for other in others))
        rest = kappa(*combinations(others, 2))
        assert [row["estimate"], row["difference"]] == approx([own, own - rest])
        estimates = [each["estimate"] for each in found["against_the_rest"]]
        assert estimates == sorted(estimates)


def test_trials_in_rows_and_their_saved_setup(tmp_path):
    key, a1, a2, b1, b2 = raters([1, 0.9, 0.9, 0.7, 0.7], 40)
    rows = [
        [f"p{n}", trial, key[n], ann[n], bo[n]]
        for trial, (ann, bo) in enumerate(((a1, b1), (a2, b2)), 1)
        for n in range(40)
    ]
    path = saved(tmp_path, [["part", "round", "Key", "Ann", "Bo"], *rows])
    options = (path, "--item", "part", "--trial", "round", "--raters", "Ann,Bo")
    [found] = analyses(*options, "--out", tmp_path / "report.xlsx")
    assert estimate(found, "within") == approx(kappa((a1, a2), (b1, b2)))
    assert estimate(found, "between") == approx(kappa((a1, b1), (a1, b2), (a2, b1), (a2, b2)))
    assert found["within_each_rater"][1]["estimate"] == approx(kappa((b1, b2)))
    assert analyses("--setup", tmp_path / "report.xlsx") == [found]
    ann = analyses(*options, "--reference", "Key")[0]
    assert estimate(ann, "reference") == approx(kappa((a1, key), (a2, key)))


def test_all_groups_against_a_reference(tmp_path):
    rows = [["NS"[n % 2], a, b] for n, (a, b) in enumerate(PAIRS)]
    path = saved(tmp_path, [["site", "Test", "Key"], *rows])
    options = ("--raters", "Test", "--reference", "Key", "--by", "site", "--positive", "yes")
    [whole] = report(path, *options)["all_groups"]
    assert [estimate(whole), estimate(whole, "sensitivity")] == approx([0.4, 20 / 30])


def test_clusters_in_cells_are_those_of_python():
    columns = raters([0.9, 0.7, 1], 60)
    patients = [f"P{n // 3}" for n in range(60)]
    cells = [[[each] for each in column] for column in (*columns.tolist(), patients)]
    block = FUNCTIONS["KAPPA_COMPARE"](*cells[:3], *[None] * 5, cells[3])
    difference = kappa_xl.compare_raters(*columns, clusters=patients)
    assert block[3][1:] == approx([difference.estimate, *difference.confidence_interval()[:2]])
    assert block[1][1] == approx(kappa(columns[[0, 2]]))
    assert FUNCTIONS["KAPPA_COMPARE"](*cells[:3])[3][2] > block[3][2]
    assert FUNCTIONS["KAPPA_COMPARE"](*cells[:3], *[None] * 5, cells[3][:-2]) == "#VALUE!"
    shifted = [[*column, [None]] for column in cells[:3]]
    assert FUNCTIONS["KAPPA_COMPARE"](*shifted, *[None] * 5, [["Patient"], *cells[3]]) == "#VALUE!"


def test_partly_shared_ids_are_counted_and_so_are_the_items_of_a_difference(tmp_path):
    before = [[f"s{n}", "before", a, b] for n, (a, b) in enumerate(PAIRS)]
    after = [[f"s{n + 10}", "after", a, a] for n, (a, _) in enumerate(PAIRS)]
    path = saved(tmp_path, [["id", "when", "A", "B"], *before, *after])
    options = (path, "--by", "when", "--raters", "A,B")
    text = run_command("report", *options, "--item", "id").stdout
    assert "Of the 60 ids that are used, 40 are in more than one group" in " ".join(text.split())
    [row] = report(*options, "--item", "id")["differences"]
    of_shared = kappa(list(zip(*PAIRS[10:], strict=True)))
    assert [row["n"], row["first_estimate"], row["second_estimate"]] == approx([40, of_shared, 1])
    apart = report(*options, "--layout", "ratings")
    assert (apart["differences"], apart["homogeneity"]["df"]) == ([], 1)


@pytest.mark.parametrize("gap", ["", "NA"])
def test_a_missing_cluster_is_refused(gap, tmp_path):
    rows = [[f"P{n // 2}" if n < 40 else gap, a, b] for n, (a, b) in enumerate(PAIRS)]
    path = saved(tmp_path, [["patient", "Ann", "Bo"], *rows])
    assert "no cluster in cell A42" in refusal(path, "--raters", "Ann,Bo", "--cluster", "patient")


def test_an_item_must_have_one_cluster_unless_ids_start_again(tmp_path):
    def in_rows(item_of, patient_of):
        rows = [
            [item_of(n), patient_of(n, who), who, pair[at]]
            for at, who in enumerate(("Ann", "Bo"))
            for n, pair in enumerate(PAIRS)
        ]
        path = saved(tmp_path, [["id", "patient", "reader", "grade"], *rows])
        return path, "--item=id", "--rater=reader", "--label=grade", "--cluster=patient"

    mistyped = in_rows(str, lambda n, who: "P00" if (n, who) == (0, "Bo") else f"P{n // 2}")
    assert "has one cluster in cell B2 and another in cell B52" in refusal(*mistyped)
    [found] = analyses(*in_rows(lambda n: n % 2, lambda n, _: f"P{n // 2}"))
    assert (estimate(found), found["n"], found["n_clusters"]) == (0.4, 50, 25)
