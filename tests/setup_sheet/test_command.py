"""--write-setup and --setup."""

import stat

import pytest
from openpyxl import load_workbook

from tests.report.support import LONG, WIDE, analyses, as_text, command_in, estimate, refusal, saved
from tests.setup_sheet.support import Window, workbook_of
from tests.support import run_command

GRADES = [["id", "Ann", "Bo"], *([n, n % 4 + 1, 99 if n < 3 else n % 4 + 1] for n in range(40))]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_proposal_is_corrected_in_a_spreadsheet(tmp_path):
    path = saved(tmp_path, GRADES)
    path.chmod(0o600)
    result = run_command("report", path, "--write-setup", "setup.xlsx")
    assert (result.exit_code, result.stdout) == (0, "")
    assert stat.S_IMODE((tmp_path / "setup.xlsx").stat().st_mode) == 0o600
    setup = Window("setup.xlsx", load_workbook("setup.xlsx"))
    assert (setup.book.sheetnames, "may mean not rated" in setup.notes) == (["Setup"], True)
    assert str(tmp_path) not in setup.text
    assert [(estimate(a), a["n"]) for a in analyses("--setup", "setup.xlsx")] == [(1, 37)]
    setup.type({("99", "Counts as"): "1"})
    setup.book.save("setup.xlsx")
    assert analyses("--setup", "setup.xlsx")[0]["n"] == 40
    assert "--overwrite" in refusal(path, "--write-setup", "setup.xlsx")


def test_data_that_cannot_be_proposed_still_get_a_setup(tmp_path):
    rows = [["Ann", "Bo", "ward"], *([a, b.upper()[0] + "!", n] for n, a, b in WIDE[1:])]
    assert run_command("report", saved(tmp_path, rows), "--write-setup", "s.xlsx").exit_code == 0
    assert "No results yet" in Window("", load_workbook("s.xlsx")).notes
    assert "No column" in refusal("ratings.csv", "--raters=X,Y", "--write-setup", "t.xlsx")


def test_next_months_file_may_be_of_another_kind_and_order(tmp_path):
    analyses(saved(tmp_path, WIDE), "--positive=yes", "--out", "may.xlsx")
    workbook_of({"June": [["June"], *([b, "x", n, a] for n, a, b in WIDE)]}).save("june.xlsx")
    [found] = analyses("june.xlsx", "--setup", "may.xlsx")
    assert (estimate(found), estimate(found, "ppa")) == (0.4, 20 / 30)


@pytest.mark.parametrize(("separator", "encoding"), [(";", "utf-8"), ("\t", "utf-16")])
def test_next_months_file_may_be_written_otherwise(separator, encoding, tmp_path):
    analyses(saved(tmp_path, WIDE), "--out", "may.xlsx")
    rows = [WIDE[0], *([f"é{n}", a, b] for n, a, b in WIDE[1:])]
    june = saved(tmp_path, as_text(rows, separator).encode(encoding), "june.csv")
    assert estimate(analyses(june, "--setup", "may.xlsx")[0]) == 0.4
    saved(tmp_path, rows)
    assert estimate(analyses("--setup", "may.xlsx")[0]) == 0.4


def test_a_new_label_next_month_leads_to_a_setup(tmp_path):
    analyses(saved(tmp_path, WIDE), "--out", "may.xlsx")
    june = saved(tmp_path, [*WIDE, [51, "yes", "unsure"]], "june.csv")
    doubt = refusal(june, "--setup", "may.xlsx", "--out", "june.xlsx")
    assert ('New: "unsure"' in doubt, (tmp_path / "june.xlsx").exists()) == (True, False)
    assert run_command(*command_in(doubt)).exit_code == 0
    assert analyses("--setup", "new-setup.xlsx")[0]["n"] == 51
    assert estimate(analyses(june, "--setup", "may.xlsx", "--missing=unsure")[0]) == 0.4


def test_a_row_number_does_not_drop_next_months_item(tmp_path):
    rows = [*WIDE[:3], [99, "no", "yes"], *WIDE[3:]]
    analyses(saved(tmp_path, rows), "--skip-rows=4", "--out", "may.xlsx")
    assert analyses("--setup", "may.xlsx")[0]["n"] == 50
    assert "left out in row 4" in refusal(saved(tmp_path, WIDE, "june.csv"), "--setup", "may.xlsx")


def test_options_override_the_setup(tmp_path):
    rows = [[*row, "Rater 3" if row[0] == "id" else row[1]] for row in WIDE]
    analyses(saved(tmp_path, rows), "--raters=B,C", "--level=0.9", "--min=0.1", "--out", "r.xlsx")
    assert "90% CI" in analyses("--setup", "r.xlsx")[0]["sentence"]
    assert "95% CI" in analyses("--setup", "r.xlsx", "--level=0.95")[0]["sentence"]
    assert estimate(analyses("--setup", "r.xlsx", "--raters=Rater 1,Rater 3")[0]) == 1
    assert analyses("--setup", "r.xlsx", "--skip-rows=2:6")[0]["n"] == 45
    analyses("--setup", "r.xlsx", "--min=0.6", exit_code=1)


def test_a_file_for_each_rater_and_one_more(tmp_path):
    files = [
        saved(tmp_path, [["id", "code"], *([row[0], row[at]] for row in WIDE[1:])], f"{name}.csv")
        for name, at in (("ann", 1), ("bo", 2), ("cy", 1))
    ]
    analyses(*files[:2], "--out", "r.xlsx")
    assert estimate(analyses("--setup", "r.xlsx")[0]) == 0.4
    assert analyses(*files, "--setup", "r.xlsx")[0]["raters"] == ["ann", "bo", "cy"]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (LONG, ["--repeats=last", "--complete"]),
        ("a;b\n" + "1,5;1,5\n2,5;2\n3;3,5\n4,25;4\n" * 5, ["--icc=3k"]),
        ("a,b\n" + "cost;time,time;price\ntime,cost\n" * 9, ["--split=;", "--same=price=cost"]),
        ("a,b\n" + "cost;time,time;cost\ntime,cost\ncost,cost\n" * 9, ["--sets=;"]),
        ("a,b,n\ny,y,20\ny,n,5\nn,y,10\nn,n,15\n", ["--count=n", "--method=wald"]),
        ("yes,no\n" + "3,0\n1,2\n0,3\n" * 4, ["--layout=counts", "--categories=no,yes"]),
        ([list(column) for column in zip(*WIDE, strict=True)], ["--layout=raters-in-rows"]),
        ([[n, a.strip("no"), b.strip("no")] for n, a, b in WIDE], ["--same=(blank)=no"]),
        (GRADES, ["--layout=ratings"]),
        ([*WIDE, ["Remark", "yes", "no"]], ["--skip-rows=0"]),
        ("a,b\n" + "AA,AA\nAa,AA\naa,aa\nAa,Aa\n" * 5, ["--categories=AA,Aa,aa"]),
        (",y,n,NA\ny,20,5,1\nn,10,15,2\nNA,1,1,5\n", ["--categories=y,n"]),
        (None, ["--table=20 5; 10 15", "--categories=y,n", "--positive=y"]),
    ],
)
def test_a_report_is_the_record_of_its_options(tmp_path, content, options):
    files = [saved(tmp_path, content)] if content else []
    first = analyses(*files, *options, "--out", "r.xlsx")
    assert analyses("--setup", "r.xlsx", "--out", "r.xlsx", "--overwrite") == first
    assert analyses("--setup", "r.xlsx") == first


def test_a_cell_leads_to_no_other_folder(tmp_path):
    saved(tmp_path, WIDE)
    (tmp_path / "inner").mkdir()
    analyses("ratings.csv", "--out", "inner/r.xlsx")
    assert "give the data as a FILE" in refusal("--setup", "inner/r.xlsx")
    report = Window("", load_workbook("inner/r.xlsx"))
    report.type({("ratings.csv", "Workbook or file"): "../ratings.csv"})
    report.book.save("inner/r.xlsx")
    assert "give the data as a FILE" in refusal("--setup", "inner/r.xlsx")


def test_the_data_that_a_setup_names_are_not_overwritten():
    workbook_of({"Data": WIDE}).save("study.xlsx")
    analyses("study.xlsx", "--out", "r.xlsx")
    assert "being read" in refusal("--setup", "r.xlsx", "--out", "study.xlsx", "--overwrite")
    assert 'no sheet "Setup"' in refusal("--setup", "study.xlsx")
