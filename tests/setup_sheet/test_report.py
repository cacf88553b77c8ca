"""What a report's workbook shows."""

import io
import re

import pytest
from openpyxl import load_workbook

from kappa_xl.recompute import refresh
from tests.report.support import PAIRS, WIDE
from tests.setup_sheet.jobs import JOBS
from tests.setup_sheet.support import Program
from tests.support import ROOT


def finished(name):
    job = JOBS[name]
    program = Program(job.sheets)
    program.new(job.selection)
    return program.update(job.edits)


def test_the_first_screen():
    """The Wald interval is 0.4 plus or minus 1.96 x 0.127."""
    book = Program({"Data": [["id", "Ann", "Bo"], *WIDE[1:]]}).new().book
    assert book.sheetnames == ["Setup", "Report", "For a paper", "Disagreements", "Chart data"]
    assert [sheet.title for sheet in book if sheet.sheet_view.tabSelected] == ["Report"]
    cells = [cell for row in book.active.iter_rows(max_row=14) for cell in row if cell.value]
    large = [cell.value for cell in cells if cell.font.size > 20]
    assert large == ["0.40 (0.15 to 0.65)", "70.0%", "50"]
    assert {"Ann", "Bo", 20, 5, 10, 15} <= {cell.value for cell in cells}
    assert ("Cohen's kappa", "0.40 (0.15 to 0.65)", None) in list(book["For a paper"].values)


@pytest.mark.parametrize(("rows", "start"), [([[20, 5], [10, 15]], -0.2), ([[2, 9], [9, 2]], -1)])
def test_the_plot_has_a_fixed_axis_and_the_bands(rows, start):
    program = Program({"Data": rows})
    [chart] = program.new().book["Report"]._charts
    assert (chart.x_axis.scaling.min, chart.x_axis.scaling.max) == (start, 1)
    assert [series.tx.v for series in chart.series[:6:5]] == ["Poor", "Almost perfect"]


def test_the_lines_of_the_bland_altman_plot_have_labels():
    chart = finished("measurements").book["Report"]._charts[0]
    labels = [series.tx.v.rpartition(" ")[0] for series in chart.series if series.dLbls]
    assert labels == ["Bias", "Lower limit", "Upper limit"]


def test_tabs_and_rows_are_named_by_their_codes():
    book = finished("four codes and 99").book
    codes = ["dance", "gender", "observers", "location"]
    assert book.sheetnames[1:-1] == ["Summary", *codes, "For a paper", "Disagreements"]
    for name in ("Summary", "For a paper"):
        assert [row[0] for row in list(book[name].values)[4:8]] == codes
    listing = book["Disagreements"]
    assert (listing.max_row > 60, listing.print_area) == (True, "'Disagreements'!$A$1:$D$40")
    assert "Only the first 40 rows are printed" in listing["A2"].value


def test_any_group_gives_a_legal_tab():
    sites = ["Setup", "a/b", "a?b", "history", "'" + "x" * 40, "x" * 41, "😀" * 20]
    rows = [["A", "B", "site"], *([a, b, site] for site in sites for a, b in PAIRS)]
    program = Program({"Data": rows})
    program.new("A:B")
    assert program.update({("site", "Role"): "group"}).book.sheetnames[2:9] == [
        *("Setup (2)", "a b", "a b (2)", "history (2)"),
        *("x" * 31, "x" * 27 + " (2)", "😀" * 15),
    ]


def test_the_sentence_needs_no_editing():
    """Sensitivity is 90/100 and specificity 93/100, so the ratios are 90/7 and 10/93."""
    cells = {("+", "+"): 90, ("-", "+"): 10, ("+", "-"): 7, ("-", "-"): 93}
    program = Program({"Data": [["Test", "PCR"], *(p for p, n in cells.items() for _ in range(n))]})
    program.new()
    text = program.update({("PCR", "Role"): "reference", "Positive label": "+"}).text
    assert 'between "Test" and the reference "PCR"' in text
    assert re.search(r"The positive likelihood ratio was 12\.9 \(\d\.\d to \d\d\.\d, Koopman", text)
    assert re.search(r"The negative likelihood ratio was 0\.11 \(0\.\d\d to 0\.\d\d, Koopman", text)


def test_a_code_is_named_without_its_raters_number():
    headings = ["reason1_r1", "reason1_r2", "reason2_r1", "reason2_r2"]
    book = Program({"Data": [headings, *([a, b, b, b] for a, b in PAIRS)]}).new().book
    assert book.sheetnames[2:4] == ["reason 1", "reason 2"]


def test_a_report_has_no_stale_value_to_recompute():
    program = Program({"Data": WIDE})
    program.new()
    titles = load_workbook(io.BytesIO(program.content), data_only=True)
    assert [sheet["A1"].value for sheet in titles][:2] == ["Setup", "Agreement report"]
    assert refresh(program.content).content == program.content


def test_no_text_that_a_spreadsheet_user_can_see_names_a_flag():
    for package in ("core", "catalogue", "reading", "setup_sheet", "sheets", "render/report"):
        for path in (ROOT / "kappa_xl" / package).rglob("*.py"):
            assert not re.search(r"""[\s"'(]--[a-z]+\b""", path.read_text("utf-8")), path
