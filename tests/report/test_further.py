"""Reports that pool, that judge against a standard, and that take grades or measurements."""

import json

import numpy as np
import pytest
from openpyxl import load_workbook
from pytest import approx

from tests.core.test_further_methods import cases
from tests.report.support import accepted, analyses, command_in, estimate, refusal, saved
from tests.support import ROOT, reference, run_command

COMPETENCY = ROOT / "tests" / "inputs" / "comp.csv"
PAIR = ["rater1", "rater2"]


def rows_of(table, *more, labels=range(1, 9)):
    return [[labels[i], labels[j], *more] for (i, j), n in np.ndenumerate(table) for _ in range(n)]


def document(*arguments):
    return json.loads(run_command("report", *arguments, "--json").stdout)


def triple(figure):
    return [figure[part] for part in ("estimate", "low", "high")]


def sites(folder, tables):
    rows = (row for at, table in enumerate(tables) for row in rows_of(table, f"site {at}"))
    return saved(folder, [[*PAIR, "site"], *rows]), "--by=site"


def chart_series(path, sheet, chart=0):
    """Each series as its x and its y values."""
    book = load_workbook(path)

    def values(source):
        cells = book["Chart data"][source.numRef.f.partition("!")[2].replace("$", "")]
        return [cell.value for cell in np.ravel(cells)]

    return [(values(s.xVal), values(s.yVal)) for s in book[sheet]._charts[chart].series]


@cases("sites")
def test_groups_are_pooled(case, tmp_path):
    found = document(*sites(tmp_path, case["tables"]), "--out", tmp_path / "out.xlsx")
    assert triple(found["pooled"]) == approx(case["pooled"], abs=1e-8)
    assert found["homogeneity"] == approx(case["homogeneity"], abs=1e-8)
    dots = [
        x[0] for x, _ in chart_series(tmp_path / "out.xlsx", "Summary")[6:] if len(x) == 1
    ]  # after the bands
    assert dots == approx([*case["kappas"], case["pooled"][0]])
    shown = run_command("report", *sites(tmp_path, case["tables"])).stdout
    assert f"p = {case['homogeneity']['p']:.3f}" in " ".join(shown.split())


def test_a_group_of_one_category_changes_nothing_pooled(tmp_path):
    case = reference("further_methods")["sites"]["cases"][0]
    found = document(*sites(tmp_path, [*case["tables"], [[9, 0], [0, 0]]]))
    assert triple(found["pooled"]) == approx(case["pooled"], abs=1e-8)
    assert found["homogeneity"] == approx(case["homogeneity"], abs=1e-8)


def test_where_there_is_no_test_of_homogeneity(tmp_path):
    perfect = document(*sites(tmp_path, [np.eye(2, dtype=int) * 9] * 2))
    assert (perfect["homogeneity"], perfect["pooled"]["estimate"]) == (None, 1)
    assert perfect["pooled"]["low"] < 0.9
    table = [[9, 1, 0], [1, 9, 0], [0, 0, 10]]  # linear kappa: 1 - (2 / 30) / (8 / 9)
    weighted = document(*sites(tmp_path, [table] * 2), "--weights=linear")
    assert (weighted["homogeneity"], weighted["pooled"]["estimate"]) == (None, approx(0.925))


@cases("pooled_codes")
def test_codes_are_pooled_in_any_layout(case, tmp_path):
    columns = [code for pair in zip(case["first"], case["second"], strict=True) for code in pair]
    wide = [[f"{code}_coder{n}" for code in "wxyz" for n in (1, 2)], *zip(*columns, strict=True)]
    assert triple(document(saved(tmp_path, wide))["pooled"]) == approx(case["pooled"], abs=1e-8)
    long = [
        [f"i{item}", rater, *marks]
        for rater in ("first", "second")
        for item, marks in enumerate(zip(*case[rater], strict=True))
    ]
    path = saved(tmp_path, [["item", "rater", *"wxyz"], *long[::-1]])
    found = document(path, "--item=item", "--rater=rater", *(f"--label={code}" for code in "wxyz"))
    assert triple(found["pooled"]) == approx(case["pooled"], abs=1e-8)


def test_raters_against_a_key_and_many_raters_are_not_pooled(tmp_path):
    assert "pooled" not in document(COMPETENCY, "--reference=Key")
    assert "pooled" not in document(COMPETENCY, "--raters=Ann,Bo,Cy", "--raters=Cy,Di,Ed")


@pytest.mark.parametrize("raters", [(), ("--raters=B:G",), ("--raters=Ann,Bo,Cy,Di,Ed",)])
def test_each_rater_is_judged_alone(raters):
    found = analyses(COMPETENCY, "--reference=key", "--min=0.75", *raters, exit_code=1)
    assert [(each["name"], estimate(each), each["reaches_minimum"]) for each in found] == [
        *((f"{name} against Key", 1, True) for name in ("Ann", "Bo", "Cy", "Di")),
        ("Ed against Key", 0.6, False),
    ]


def test_the_summary_has_each_raters_rates_and_verdict():
    shown = run_command("report", COMPETENCY, "--reference=B", "--positive=positive", "--min=0.75")
    line = next(line for line in shown.stdout.splitlines() if line.startswith("Ed against"))
    sensitivity, _, _, specificity, *_, verdict = line.split()[-7:]
    assert [sensitivity, specificity, verdict] == ["60.0%", "100.0%", "FAIL"]


def test_a_rater_with_other_labels_is_not_left_out_unasked(tmp_path):
    rows = [["Key", "Ann", "Bo"], *[["pos", "pos", "N"], ["neg", "neg", "P"]] * 10]
    question = refusal(saved(tmp_path, rows), "--reference=Key", "--min=0.5")
    assert '"Bo" are not those of the reference' in question
    assert command_in(question)[-2:] == ["--raters", "Ann"]


def test_a_row_for_each_rating_is_asked_about(tmp_path):
    rows = [["Al", "pos", "pos"], ["Al", "neg", "neg"], ["Bo", "neg", "pos"], ["Bo", "neg", "neg"]]
    path = saved(tmp_path, [["reader", "result", "truth"], *rows * 10])
    assert list(map(estimate, accepted(path, "--reference=truth"))) == [1, 0]


def test_a_rater_who_leaves_items_out_does_not_pass_unasked(tmp_path):
    rows = [["Key", "Ann"], *[["pos", "pos"], ["neg", "neg"], ["pos", ""]] * 10]
    assert '"Ann" has no rating for 10' in refusal(saved(tmp_path, rows), "--reference=Key")
    [found] = analyses(saved(tmp_path, rows), "--reference=Key", "--layout=ratings")
    assert (found["n"], "no rating for 10" in found["cautions"][0]) == (20, True)


def test_grades_that_skip_a_number_are_within_one_only_on_a_declared_scale(tmp_path):
    rows = [["R1", "R2"], *[[1, 1], [3, 3], [5, 5], [7, 7], [1, 3]] * 10]
    options = saved(tmp_path, rows), "--weights=linear"
    assert analyses(*options)[0]["coefficients"]["within1"]["estimate"] is None
    for scale, share in (("1,2,3,4,5,6,7", 0.8), ("1,3,5,7", 1)):
        assert estimate(analyses(*options, f"--categories={scale}")[0], "within1") == share


@cases("diagnostic")
def test_accuracy_is_named_only_against_a_reference(case, tmp_path):
    (a, b), (c, d) = case["table"]
    rows = rows_of(np.transpose(case["table"]), labels=("pos", "neg"))
    path, out = saved(tmp_path, [["truth", "test"], *rows]), tmp_path / "out.xlsx"
    options = ("--reference=truth", "--positive=POS")
    [found] = analyses(path, *options, "--prevalence", case["prevalence"], "--out", out)
    for key in ("lr_positive", "lr_negative", "ppv", "npv"):
        expected = [None if value == "inf" else approx(value, abs=1e-6) for value in case[key]]
        assert triple(found["coefficients"][key]) == expected
    in_sheet = next(row[1] for row in load_workbook(out)["Report"].values if row[0] == "LR+")
    assert in_sheet == (approx(case["lr_positive"][0]) if b else "infinite")
    assert not {"ppa", "ppv", "npv"} & analyses(path, *options)[0]["coefficients"].keys()
    [found] = analyses(path, "--raters=test,truth", "--positive=pos")
    assert list(found["coefficients"]) == ["cohen", "ppa", "npa"]
    assert [estimate(found, "ppa"), estimate(found, "npa")] == [a / (a + c), d / (b + d)]


def test_ppa_for_each_group_and_after_same(tmp_path):
    found = analyses(*sites(tmp_path, [[[9, 2], [1, 8]], [[5, 0], [5, 10]]]), "--positive=2")
    assert [[estimate(each, key) for key in ("ppa", "npa")] for each in found] == [
        [0.8, 0.9],
        [1, 0.5],
    ]
    same = ("--same=Detected=POS", "--same=Not Detected=NEG", "--positive=Detected")
    [found] = analyses(COMPETENCY.with_name("words.csv"), *same)
    assert [estimate(found, "ppa"), estimate(found, "npa")] == [57 / 60, 88 / 90]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((COMPETENCY, "--raters=C:G", "--positive=Positive"), "two raters"),
        ((COMPETENCY, "--reference=Key", "--positive=Pos"), 'one of "Negative", "Positive"'),
        ((COMPETENCY, "--reference=Kee"), "No column is headed"),
        ((COMPETENCY, "--reference=Key", "--raters=Key"), "No rater"),
        ((COMPETENCY, "--raters=B,C", "--positive=Positive", "--prevalence=0.1"), "a reference"),
        ((COMPETENCY, "--reference=B", "--positive=Positive", "--prevalence=10"), "0.1 for 10%"),
        (("--table=9 1; 1 9", "--positive=1"), "name its categories"),
        (("--table=9 1; 1 9", "--reference=B"), "no sheet, range, rows or columns"),
        (("--table=9 1 0; 1 9 0; 0 1 5", "--categories=a,b,c", "--positive=a"), "two categories"),
    ],
)
def test_refusals(arguments, words):
    assert words in " ".join(refusal(*arguments).split())


@cases("ordered_tables")
def test_grades(case, tmp_path):
    path = saved(tmp_path, [PAIR, *rows_of(case["table"])])
    [found], [nominal] = analyses(path, "--weights=linear"), analyses(path)
    figures = [found["figures"][key] for key in ("second_higher", "first_higher", "direction")]
    assert figures == approx(list(case["direction"].values()), abs=1e-8)
    if len(case["table"]) > 3:
        assert triple(found["coefficients"]["within1"]) == approx(case["within_one"], abs=1e-8)
    else:
        assert "within1" not in found["coefficients"]
    assert not {"within1", "direction"} & {*nominal["coefficients"], *nominal["figures"]}


@cases("measurements")
def test_measurements_and_their_plot(case, tmp_path):
    first, second, out = np.array(case["first"]), np.array(case["second"]), tmp_path / "out.xlsx"
    path = saved(tmp_path, [PAIR, [500, ""], *zip(first, second, strict=True)])
    [found] = analyses(path, "--icc=2", "--out", out)
    expected = [case[key] for key in ("bias", "lower_limit", "upper_limit")]
    assert list(map(triple, found["coefficients"].values()))[-3:] == list(map(approx, expected))
    dots, *lines = chart_series(out, "Report")
    assert dots == (list((first + second) / 2), list(first - second))
    assert [heights for _, heights in lines[::2]] == [approx([row[0]] * 2) for row in expected]


def test_a_plot_of_many_items_keeps_the_extremes(tmp_path):
    pairs = np.random.default_rng(0).normal(50, 5, (3_000, 2)).round(3)
    analyses(saved(tmp_path, [PAIR, *pairs]), "--icc=2", "--out", tmp_path / "out.xlsx")
    heights, apart = chart_series(tmp_path / "out.xlsx", "Report")[0][1], pairs @ [1, -1]
    assert [len(heights), min(heights), max(heights)] == approx([2_000, min(apart), max(apart)])


@pytest.mark.parametrize(
    ("change", "cautions"), [(lambda x: x, 0), (np.exp, 2), (lambda x: x.clip(-2, 2).round(), 1)]
)
def test_scores_far_from_normal(change, cautions, tmp_path):
    random = np.random.default_rng(1)
    scores = change(random.normal(0, 1, (100, 1)) + random.normal(0, 0.6, (100, 2)))
    [found] = analyses(saved(tmp_path, [PAIR, *scores]), "--icc=2")
    assert sum("far from normal" in text for text in found["cautions"]) == cautions
