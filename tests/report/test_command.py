import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook
from pytest import approx

from kappa_xl.version import __version__
from tests.report.support import LONG, PAIRS, TABLE, WIDE, analyses, estimate, refusal, saved
from tests.support import reference, run_command

GRANTS = ("--table", "20 5; 10 15")


def record(name):
    found = next(each for each in reference("peers")["records"] if each["id"] == name)
    return found["ratings"], {k: v for r in found["results"] for k, v in r["values"].items()}


def test_the_terminal_report(tmp_path):
    rows = [*WIDE, [51, "YES ", "NA"], [52, "maybe", ""]]
    lines = run_command("report", saved(tmp_path, rows)).stdout.splitlines()
    text = "\n".join(" ".join(line.split()) for line in lines)
    for expected in (
        'The raters are "Rater 1", "Rater 2".',
        "Items used: 50. Items dropped, with fewer than two ratings: 2.",
        'Spellings merged: "yes" = "YES "',
        "Cohen's kappa 0.400 0.127 0.151 0.649 Wald Fair",
        "Total 20 30 50",
        "Band (Landis and Koch)",
        "was 0.40 (95% CI 0.15 to 0.65, Wald interval).",
    ):
        assert expected in text
    for noise in ("maybe", "By category", "Confused with", "Caution"):
        assert noise not in text


def test_a_label_is_no_command_to_the_terminal(tmp_path):
    text = run_command("report", saved(tmp_path, [*WIDE, [51, "[bold]\x1b[2J", "no"]])).stdout
    assert ("[bold]" in text, "\x1b" in text, "Confused with" in text) == (True, False, True)


def test_the_sentence_says_what_a_reviewer_asks(tmp_path):
    rows = [[f"p{n}", who, "low" if n % 2 else "high"] for n in range(30) for who in "ABC"]
    rows = [["item", "rater", "tone"], *rows[1:], ["p30", "A", "low"], ["p0", "D", "mid"]]
    options = ("--item=item", "--rater=rater", "--label=tone", "--weights=linear")
    [found] = analyses(saved(tmp_path, rows), *options, "--categories=low,mid,high")
    for words in (
        'Agreement on "tone" among 4 raters was assessed on 30 items with 3 ratings each',
        "after dropping 1 item with fewer than two ratings",
        "(linear weights, in the order low < mid < high)",
        f"kappa_xl {__version__}",
    ):
        assert words in found["sentence"]


def test_many_raters_get_a_kappa_for_each_category_and_a_test(tmp_path):
    ratings, peer = record("fleiss-1971")
    path = saved(tmp_path, [[f"rater {n}" for n in range(6)], *ratings])
    [found] = analyses(path)
    assert found["figures"]["z"] == approx(peer["fleiss.z0"])
    # As R's irr prints them.
    printed = [0.245, 0.245, 0.520, 0.471, 0.566]
    assert sorted(round(row["kappa"], 3) for row in found["by_category"]) == sorted(printed)


def test_several_groups_open_with_one_summary_and_stay_short(tmp_path):
    rows = [["site", "r1", "r2"], *([f"site {n}", *pair] for n in range(60) for pair in PAIRS)]
    options = ("--by=site", "--min=0.1", "--out", tmp_path / "report.xlsx")
    lines = run_command("report", saved(tmp_path, rows), *options).stdout.splitlines()
    assert next(line for line in lines if "confidence intervals" in line).startswith("Summary")
    assert sum("PASS" in line for line in lines) == 60
    assert len(lines) < 100
    assert load_workbook(tmp_path / "report.xlsx").sheetnames[:2] == ["Setup", "Summary"]


def test_labels_that_only_one_rater_uses_are_pointed_out(tmp_path):
    rows = [WIDE[0], *([n, a, b.replace("yes", "Y")] for n, a, b in WIDE[1:])]
    path = saved(tmp_path, rows)
    assert "--same Y=yes" in refusal(path)
    assert estimate(analyses(path, "--same", "yes=Y")[0]) == 0.4
    cautions = analyses(path, "--layout", "ratings")[0]["cautions"]
    assert '"yes", "Y" would count as two categories' in cautions[0]


def test_a_tiny_p_does_not_show_as_zero():
    assert run_command("report", "--table", "9000 90; 1 9000").stdout.count("< 0.001") == 2


def test_a_wide_table_keeps_every_digit():
    rows = "; ".join(" ".join(str(1_234_567 + (i == j)) for j in range(20)) for i in range(20))
    assert run_command("report", "--table", rows).stdout.count("1,234,567") == 380


def test_many_raters_with_gaps_in_either_layout(tmp_path):
    ratings, peer = record("krippendorff-12x4")
    wide = [list("WXYZ"), *([cell or "" for cell in row] for row in ratings)]
    long = [["unit", "coder", "value"]]
    long += [[i, "WXYZ"[j], v] for i, row in enumerate(ratings) for j, v in enumerate(row) if v]
    for rows in (wide, long):
        [found] = analyses(saved(tmp_path, rows), "--metric", "ordinal")
        assert (found["n"], found["n_dropped"], len(found["pairs"])) == (11, 1, 6)
        assert found["coefficients"]["fleiss"]["se"] == approx(peer["fleiss.none.se"])
        assert estimate(found, "alpha") == approx(peer["alpha.ordinal"])
        # Counted by hand: raters W and X share nine items, and differ on one.
        assert (found["pairs"][0]["n"], found["pairs"][0]["raw_agreement"]) == (9, 8 / 9)


@pytest.mark.parametrize(
    ("raters", "categories", "pairs", "words"),
    [(51, 2, 0, "every pair"), (10, 50, 45, "no intervals")],
)
def test_the_work_on_pairs_is_bounded(tmp_path, raters, categories, pairs, words):
    rows = [
        [f"c{(item + (item == rater)) % categories}" for rater in range(raters)]
        for item in range(150)
    ]
    [found] = analyses(saved(tmp_path, [[f"r{rater}" for rater in range(raters)], *rows]))
    assert [pair["low"] for pair in found["pairs"]] == [None] * pairs
    assert words in found["cautions"][-1]


def test_the_icc(tmp_path):
    ratings, peer = record("shrout-fleiss-6x4")
    path = saved(tmp_path, [[f"judge {n}" for n in range(4)], *ratings])
    [analysis] = analyses(path, "--icc", "2k", "--raters", "A,B,C,D")
    found = analysis["coefficients"]["icc"]
    assert "random effects, absolute agreement, mean of 4 ratings) was 0.62" in analysis["sentence"]
    expected = [peer[f"icc2k{part}"] for part in ("", ".lower", ".upper")]
    assert [found["estimate"], found["low"], found["high"]] == approx(expected)


def test_one_undefined_code_does_not_stop_the_rest(tmp_path):
    path = saved(tmp_path, [["a1", "a2", "b1", "b2"], *(["no", "no", *pair] for pair in PAIRS)])
    undefined, defined = analyses(path, "--raters", "a1,a2", "--raters", "b1,b2", exit_code=2)
    assert (estimate(undefined), undefined["raw_agreement"], estimate(defined)) == (None, 1, 0.4)


def test_a_refused_code_or_an_unrated_group_does_not_stop_the_rest(tmp_path):
    rows = [
        ["site", "t1", "t2", "u1", "u2"],
        *(["A", *p, (1, 2, 5)[n % 3], 1] for n, p in enumerate(PAIRS)),
    ]
    path = saved(tmp_path, [*rows, ["B", "", "", "", ""]])
    options = ("--raters=t1,t2", "--raters=u1,u2", "--weights=linear", "--by=site")
    found = analyses(path, *options, "--out", tmp_path / "report.xlsx", exit_code=2)
    assert [estimate(analysis) for analysis in found] == [0.4, None, None, None]
    assert "need an order" in found[2]["cautions"][0]


def test_groups_in_either_layout(tmp_path):
    sites = {"North": PAIRS, "South": [("yes", "yes"), ("no", "no")] * 3}
    wide = [["site", "r1", "r2"], *([site, *pair] for site in sites for pair in sites[site])]
    long = [["site", *LONG[0]]]
    for site, pairs in sites.items():
        long += [[site, n, who, pair[who]] for n, pair in enumerate(pairs) for who in (0, 1)]
    for rows in (wide, long):
        found = analyses(saved(tmp_path, rows), "--by", "site")
        assert [(a["name"][-5:], a["n"], estimate(a)) for a in found] == [
            ("North", 50, 0.4),
            ("South", 6, 1),
        ]


@pytest.mark.parametrize(("minimum", "exit_code"), [(0.131, 0), (0.132, 1), (0.4, 1)])
def test_the_minimum_is_held_against_the_score_intervals_lower_limit(minimum, exit_code):
    [found] = analyses(*GRANTS, "--min", minimum, exit_code=exit_code)
    assert found["reaches_minimum"] == (exit_code == 0)


def test_perfect_agreement_passes_where_one_error_fails(tmp_path):
    rows = [["r1", "r2", "r3"], *[["a"] * 3, ["b"] * 3] * 10]
    analyses(saved(tmp_path, rows), "--min", 0.75)
    analyses(saved(tmp_path, [*rows[:-1], ["a", "b", "b"]]), "--min", 0.75, exit_code=1)
    [found] = analyses(saved(tmp_path, rows), "--min", 0.5, "--method=t", exit_code=1)
    assert found["coefficients"]["fleiss"]["low"] is None


@pytest.mark.parametrize("table", ["78 5; 4 77", "77 5; 5 77"])
def test_a_verdict_shows_the_score_interval_where_the_default_would_change(table):
    [found] = analyses("--table", table, "--min", 0.8, exit_code=1)
    assert found["coefficients"]["cohen"]["method"] == "score"


@given(
    st.integers(2, 4).flatmap(
        lambda k: st.tuples(
            st.lists(st.integers(1, 90), min_size=k, max_size=k),
            st.lists(st.sampled_from([0, 0, 0, 1, 2, 6]), min_size=k * k, max_size=k * k),
            st.permutations(range(k)),
        )
    ),
    st.sampled_from(["none", "linear"]),
)
def test_moving_an_item_off_the_diagonal_never_turns_fail_into_pass(drawn, weights):
    diagonal, anywhere, (origin, to, *_) = drawn
    before = np.diag(diagonal) + np.reshape(anywhere, (len(diagonal), -1))
    after = before.copy()
    after[origin, [origin, to]] += (-1, 1)

    def lower_limit(table):
        counts = "; ".join(" ".join(map(str, row)) for row in table)
        result = run_command(
            "report", "--table", counts, "--weights", weights, "--min=-1", "--json"
        )
        return json.loads(result.stdout)["analyses"][0]["coefficients"]["cohen"]["low"]

    # So no limit from 0.2 up lies between the two.
    assert lower_limit(after) <= max(lower_limit(before), 0.2)


def test_a_perfect_icc_passes_as_one_with_an_error_does(tmp_path):
    rows = [["R1", "R2", "R3"], *([value] * 3 for value in (3, 1, 4, 1, 5, 9, 2, 6))]
    for form in ("1", "2", "3"):
        analyses(saved(tmp_path, rows), "--icc", form, "--min", 0.9)


def test_a_rater_of_dropped_items_alone_is_no_rater(tmp_path):
    [found] = analyses(saved(tmp_path, [*LONG, ["other", "C", "Maybe"], ["more", "C", "maybe"]]))
    assert (found["raters"], estimate(found), found["spellings_merged"]) == (["A", "B"], 0.4, [])


def test_ctrl_c_does_not_read_as_a_failed_minimum(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("kappa_xl.cli.reporting.report", interrupt)
    assert run_command("report", *GRANTS, "--min", 0.6).exit_code == 130


def test_categories_arrange_a_table(tmp_path):
    [found] = analyses(saved(tmp_path, TABLE), "--categories", "no,maybe,yes")
    assert found["table"]["counts"] == [[15, 0, 10], [0, 0, 0], [5, 0, 20]]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--raters", "Rater 1,Rater 9"), 'No column is headed "Rater 9"'),
        (("--raters", "B,B"), "named twice"),
        (("--raters", "B"), "two or more raters"),
        (("--categories", "yes,maybe"), '"no" in cell B27 is not among'),
        (("--rater", "id"), "Each row may be one rating"),
        (("--level", "0.05"), "out of range"),
        (("--min", "60"), "from -1 to 1"),
        (("--min", "nan"), "from -1 to 1"),
        (("--method", "t"), "a t interval"),
        (("--range", "here"), "not a range"),
        (GRANTS, "FILE or else --table"),
    ],
)
def test_bad_options(tmp_path, options, words):
    assert words in refusal(saved(tmp_path, WIDE), *options)


def test_the_workbook_holds_values_and_keeps_labels_as_text(tmp_path):
    rows = [[str(cell).replace("yes", "=1+1").replace("Rater", "=R") for cell in r] for r in WIDE]
    analyses(saved(tmp_path, rows), "--out", tmp_path / "report.xlsx", "--min", 0.1)
    book = load_workbook(tmp_path / "report.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.coordinate for cell in cells if cell.data_type == "f"} == {"A1", "S1"}
    assert any(row[:2] == ("Cohen's kappa", 0.4) for row in book["Report"].values)
    [chart] = book["Report"]._charts
    assert chart.x_axis.title.tx.rich.p[0].r[0].t.startswith("Coefficient of agreement")
    assert ("=1+1", 20, 5, 25) in [row[:4] for row in book["Report"].values]
    listed = list(book["Disagreements"].values)[5:]
    assert (len(listed), listed[0]) == (15, ("21 (row 22)", "=1+1", "no"))


def test_a_file_is_replaced_only_on_request(tmp_path):
    out = saved(tmp_path, "signed", "report.xlsx")
    assert "--overwrite" in refusal(*GRANTS, "--out", out)
    assert "being read" in refusal(out, "--out", out, "--overwrite")
    assert out.read_text() == "signed"
    analyses(*GRANTS, "--out", out, "--overwrite")
    assert load_workbook(out).active.title == "Report"
