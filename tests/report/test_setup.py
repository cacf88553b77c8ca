"""A true Setup gives the Python result in every layout, and its options do what they say."""

import json
import os
import stat
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

import kappa_xl
from kappa_xl.reading.applying import apply
from kappa_xl.reading.setup import (
    ColumnRole,
    DecimalMark,
    Join,
    Labels,
    Layout,
    Role,
    Setup,
    Source,
)
from kappa_xl.reading.sources.store import Files
from tests.report.support import (
    LONG,
    PAIRS,
    WIDE,
    accepted,
    analyses,
    as_text,
    estimate,
    refusal,
    saved,
)
from tests.support import ROOT, run_command

# Labels that a proposal would doubt, or take for headings, totals or ids.
LABELS = ["Total", "99", "Rater 1", "1", "2", "id", "y", "yes", "NULL"]
RATINGS = st.integers(2, 4).flatmap(
    lambda raters: st.lists(
        st.lists(st.sampled_from(LABELS), min_size=raters, max_size=raters), min_size=2, max_size=25
    )
)


def source(folder, rows, *roles, name="ratings.csv", heading_rows=(1,)):
    columns = tuple(ColumnRole("ABCDEFGHIJKLMNOPQRSTUVWXYZ"[at], r) for at, r in enumerate(roles))
    path = saved(folder, rows, name)
    return Source(str(path), None, None, "utf-8", ",", DecimalMark.POINT, heading_rows, (), columns)


def in_every_layout(rows, folder):
    raters = ["Ann", "Bo", "Cy", "Di"][: len(rows[0])]
    rated = [Role.RATINGS] * len(raters)
    yield Setup((source(folder, rows, *rated, heading_rows=()),))
    numbered = [["id", *raters], *([at, *row] for at, row in enumerate(rows))]
    yield Setup((source(folder, numbered, Role.ITEM, *rated),))
    long = [[at, *each] for at, row in enumerate(rows) for each in zip(raters, row, strict=True)]
    yield Setup((source(folder, [list("xyz"), *long], Role.ITEM, Role.RATER, Role.RATINGS),))
    counted = [[*row, times] for row, times in Counter(map(tuple, rows)).items()]
    yield Setup((source(folder, [[*raters, "n"], *counted], *rated, Role.FREQUENCY),))
    turned = [list(line) for line in zip(*numbered, strict=True)]
    in_rows = source(folder, turned, Role.RATER, *[Role.RATINGS] * len(rows))
    yield Setup((in_rows,), layout=Layout.RATERS_IN_ROWS)
    votes = [LABELS, *([row.count(label) for label in LABELS] for row in rows)]
    yield Setup((source(folder, votes, *[Role.CATEGORY] * len(LABELS)),), layout=Layout.COUNTS)
    files = []
    for at, who in enumerate(raters, 1):
        own = [[row[0], row[at]] for row in numbered[1:]][:: -1 if at % 2 else 1]
        files.append(source(folder, [list("xy"), *own], Role.ITEM, Role.RATINGS, name=f"{who}.csv"))
    yield Setup(tuple(files), join=Join.IDS)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(RATINGS.filter(lambda rows: len({label for row in rows for label in row}) > 1))
def test_any_layout_with_its_true_setup_gives_the_python_result(tmp_path, rows):
    right = kappa_xl.fleiss_kappa(kappa_xl.read_ratings(rows)).estimate
    for setup in in_every_layout(rows, tmp_path):
        whole = replace(setup, layout=setup.layout or Layout.LIST)
        [dataset] = apply(whole, Files()).datasets
        assert dataset.data.n_used == len(rows)
        assert kappa_xl.fleiss_kappa(dataset.data).estimate == pytest.approx(right)


def test_each_code_may_have_labels_of_its_own(tmp_path):
    rows = [list("abcd"), *([*pair, *pair] for pair in PAIRS)]
    both = source(tmp_path, rows, *[Role.RATINGS] * 4)
    columns = [replace(c, code="tone" if c.name < "C" else "topic") for c in both.columns]
    labels = {"tone": Labels(categories=("yes", "unsure", "no"))}
    setup = Setup(
        (replace(both, columns=tuple(columns)),), layout=Layout.LIST, labels_by_code=labels
    )
    found = [each.data.scale.labels for each in apply(setup, Files()).datasets]
    assert found == [("yes", "unsure", "no"), ("no", "yes")]


def figure(*arguments):
    [found] = analyses(*arguments)
    return estimate(found), found["n"]


def test_where_keeps_the_rows_with_any_of_its_labels(tmp_path):
    rows = [[*row, "NS"[row[0] % 2]] for row in WIDE[1:]] + [
        [n, "no", "yes", "W"] for n in (77, 78)
    ]
    path = saved(tmp_path, [[*WIDE[0], "site"], *rows])
    assert figure(path, "--where=site=n", "--where=site=S") == (0.4, 50)
    assert 'No row has "E"' in refusal(path, "--where=site=E")


def test_repeats_says_which_row_counts(tmp_path):
    flipped = [[item, who, "no"] for item, who, _ in LONG[1:6]]
    assert figure(saved(tmp_path, [*LONG, *flipped]), "--repeats=first") == (0.4, 50)
    path = saved(tmp_path, [LONG[0], *flipped, *LONG[1:]])
    assert figure(path, "--repeats=last") == (0.4, 50)
    assert "--repeats last" in refusal(path)


def test_files_can_be_joined_by_row_although_they_have_ids(tmp_path):
    paths = [
        saved(tmp_path, [["id", "verdict"], *([r[0] + shift, r[at]] for r in WIDE[1:])], name)
        for at, shift, name in ((1, 0, "a.csv"), (2, 1, "b.csv"))
    ]
    assert figure(*paths, "--join=rows", "--label=verdict") == (0.4, 50)
    assert figure(*paths)[1] == 49


def test_complete_leaves_out_items_that_a_rater_skipped(tmp_path):
    rows = [[*WIDE[0], "Rater 3"], *([*row, row[1] if row[0] > 10 else ""] for row in WIDE[1:])]
    path = saved(tmp_path, rows)
    assert [analyses(path, *more)[0]["n"] for more in ([], ["--complete"])] == [50, 40]


def test_a_blank_may_be_read_as_a_label(tmp_path):
    rows = [[n, *("1" if label == "yes" else "" for label in pair)] for n, *pair in WIDE[1:]]
    assert figure(saved(tmp_path, [WIDE[0], *rows]), "--same=(blank)=0") == (0.4, 50)


def test_heading_rows_skipped_rows_and_a_separator(tmp_path):
    rows = [["made", "up", "data"], ["x", "Ann", "Bo"], [0, "no", "yes"], *WIDE[1:]]
    path = saved(tmp_path, as_text(rows, "~"))
    options = "--separator=~", "--heading-row=2", "--skip-rows=3"
    assert figure(path, *options) == (0.4, 50)
    assert "Left out: rows 1, 3." in run_command("report", path, *options).stdout


def test_three_digits_after_every_comma_may_be_thousands_or_decimals(tmp_path):
    rows = [[f"{4 + n},{512 + n}", f"{4 + n},{612 + n}"] for n in range(12)]
    path = saved(tmp_path, as_text([["Rater 1", "Rater 2"], *rows], ";"))
    assert "--decimal" in refusal(path, "--icc=2")
    least = [
        analyses(path, "--icc=2", f"--decimal={mark}")[0]["categories"][0]
        for mark in ("point", "comma")
    ]
    assert least == [4512, 4.512]


def test_the_sentence_says_what_was_merged_and_what_was_not_rated(tmp_path):
    path = saved(tmp_path, [*WIDE[:-1], [50, "nope", "no"], [51, "?", "no"]])
    [found] = analyses(path, "--same=nope=no", "--missing=?")
    assert 'We read "nope" as "no".' in found["sentence"]
    assert 'We took "?" to mean not rated.' in found["sentence"]


def test_a_proposal_shows_every_column_and_the_json_holds_the_setup(tmp_path):
    extra = [f"fact {number}" for number in range(70)]
    rows = [[*WIDE[0], *extra], *([*row, *(f"t{row[0]}x{n}" for n in extra)] for row in WIDE[1:])]
    path = saved(tmp_path, [*rows, [51, "yes", 99]])
    proposal = refusal(path)
    assert all(heading in proposal for heading in extra)
    assert proposal.count("kappa-xl report") == 1
    assert estimate(accepted(path)[0]) == 0.4
    document = json.loads(run_command("report", path, "--missing=99", "--json").stdout)
    assert document["setup"]["labels"]["missing"] == ["99"]


def test_the_disagreements_name_no_patient(tmp_path):
    path = ROOT / "tests" / "inputs" / "patient_names.csv"
    headings, *rows = (line.split(",") for line in path.read_text("utf-8").splitlines())
    names = {row[at] for row in rows for at, each in enumerate(headings) if "name" in each.lower()}
    assert len(names) > 5
    assert run_command("report", path, "--out", tmp_path / "out.xlsx").exit_code == 0
    book = load_workbook(tmp_path / "out.xlsx")
    written = " ".join(str(cell) for sheet in book for row in sheet.values for cell in row)
    assert not [name for name in names if name in written]
    assert any(row[headings.index("Specimen ID")] in written for row in rows)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes.")
def test_the_workbook_is_as_private_as_its_source_and_written_before_a_pipe_closes(tmp_path):
    path = saved(tmp_path, WIDE)
    path.chmod(0o600)
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "kappa_xl", "report", path, "--out", tmp_path / "out.xlsx"]
    subprocess.run(command, stdout=writing, stderr=subprocess.DEVNULL, check=False)
    os.close(writing)
    assert stat.S_IMODE((tmp_path / "out.xlsx").stat().st_mode) == 0o600


def test_a_filter_shifts_no_row_of_files_that_are_joined_by_row(tmp_path):
    pairs = [("no", "yes"), *PAIRS, ("no", "yes"), ("yes", "no")]
    paths = []
    for at, excluded in enumerate([(0, 52), (51, 52)]):
        rows = [[pair[at], "n" if row in excluded else "y"] for row, pair in enumerate(pairs)]
        paths.append(saved(tmp_path, [["verdict", "ok"], *rows], f"{at}.csv"))
    [found] = analyses(*paths, "--join=rows", "--label=verdict", "--where=ok=y")
    assert (estimate(found), found["n"], found["n_dropped"]) == (0.4, 50, 2)


TICKS = [["1" if label == "yes" else "" for label in pair] for pair in PAIRS]


def test_items_that_nobody_ticked_count_in_every_layout(tmp_path):
    path = saved(tmp_path, [["Ann", "Bo"], *TICKS])
    assert "empty rows would count as items" in refusal(path, "--same=(blank)=0")
    for options in ([], ["--same=(blank)=0"]):
        [found] = accepted(path, *options)
        assert (estimate(found), found["n"]) == (0.4, 50)
    turned = zip(["rater", "Ann", "Bo"], *([f"S{n}", *r] for n, r in enumerate(TICKS)), strict=True)
    path = saved(tmp_path, list(turned))
    assert figure(path, "--layout=raters-in-rows", "--same=(blank)=0") == (0.4, 50)
    paths = [
        saved(tmp_path, [["tick"], *([row[at]] for row in TICKS[::-1])], f"{at}.csv")
        for at in (0, 1)
    ]
    assert figure(*paths, "--join=rows", "--same=(blank)=0") == (0.4, 50)


def test_what_is_known_of_raters_in_rows_is_no_item_unasked(tmp_path):
    rows = [list(line) for line in zip(*WIDE, strict=True)]
    remarks = [[*row, more] for row, more in zip(rows, ["Remarks", "no", "no"], strict=True)]
    [found] = accepted(saved(tmp_path, remarks), "--layout=raters-in-rows")
    assert (estimate(found), found["n"]) == (0.4, 50)
    cases = [["rater", *(f"Case {n}" for n in rows[0][1:])], *rows[1:]]
    noted = zip(cases, ["Case 50 comment", "blurred", "hard"], strict=True)
    path = saved(tmp_path, [[*row, comment] for row, comment in noted])
    assert figure(path, "--layout=raters-in-rows") == (0.4, 50)
    twice = saved(tmp_path, [["rater", *rows[0][1:]], *rows[1:], rows[1]])
    assert "has two rows" in refusal(twice, "--layout=raters-in-rows")


def test_a_label_is_named_with_the_decimal_comma_that_the_file_has(tmp_path):
    rows = [[n, *("0,5" if label == "yes" else "1" for label in pair)] for n, *pair in WIDE[1:]]
    path = saved(tmp_path, as_text([WIDE[0], *rows, [51, "1,5", "1"]], ";"))
    assert figure(path, '--missing="1,5"') == (0.4, 50)
    assert figure(path, '--missing="1,5"', '--categories="0,5",1') == (0.4, 50)
    assert figure(path, "--where=Rater 1=0,5", "--where=Rater 1=1", "--raters=B,C") == (0.4, 50)


def test_against_a_reference_complete_items_are_those_of_all_the_raters(tmp_path):
    rows = [["Key", "Ann", "Bo"], *([a, b, a] for a, b in PAIRS), *[["yes", "no", ""]] * 9]
    found = analyses(saved(tmp_path, rows), "--reference=Key", "--complete")
    assert [(estimate(each), each["n"]) for each in found] == [(0.4, 50), (1, 50)]
