"""Awkward files give the right figure, or a proposal from which options lead to it."""

import subprocess
import sys

import pytest
from openpyxl import load_workbook
from pytest import approx

from kappa_xl.catalogue import FUNCTIONS
from tests.report.support import accepted, analyses, main_figures, refusal
from tests.support import ROOT, run_command

CODES = [0.615385, 0.68, 0.6]
# What each gives unasked.
READ = {
    "column_per_code_and_coder.csv": CODES,
    "two_row_header.xlsx": CODES,
    "maybe_as_include.csv": [0.430894],
    "categories_of_dropped_items.csv": [0.333333],
    "filtered.xlsx": [0.2],
    "singly_rated.csv": [0.7333],
    "cp1251_case.csv": [0.6833],
    "enc_shift_jis.csv": [0.6833],
    "three20.csv": [1],
    "maybe_as_include.csv --same Maybe=Included": [0.468439],
    "case_matters.csv --categories DD,Dd,neg": [0.5875],
    "gbk_collapse.csv --encoding gbk": [0.6833],
    "freq_list_strata.csv --raters first,second --count Freq --by site": [0.701815, 0.672846],
    "votes_unequal.csv --layout counts --metric nominal": [0.444585],
    "missing_99.csv --missing 99 --icc 2": [0.870949],
    "missing_dot.csv --missing . --metric interval": [0.86927],
    "screener_a.csv screener_b.csv --item ID --label verdict": [0.333333],
}
# What the printed command gives.
ASKED = {
    "tool_export_two_annotators.csv": [0.398496],
    "per_coder_a.csv per_coder_b.csv": [0.661972, 0.643917, 0.88604, 0.72067],
    "screener_a.csv screener_b.csv": [0.333333],
    "sheet_per_coder.xlsx": [0.666667],
    "freq_list_strata.csv": [0.692865],
    "frequency_column.csv": [0.4],
    "votes_equal.csv": [0.437901],
    "raters_in_rows.csv": [0.590618],
    "measurements.csv": [0.967047],
    "missing_99.csv": [0.440233],
    "missing_99.csv --raters coder1,coder2 --icc 2": [0.870949],
    "missing_dot.csv": [0.440233],
    "several_codes_in_cell.csv": [0.69697, 0.72973, 0.748744, 0.949749],
    "case_matters.csv": [0.5875],
    "ticks_blank_means_no.csv": [0.615385],
    "trailing_zero.csv": [0.6833],
    "last_ids_dropped.csv": [0.7317],
}
# Where the proposal is not what the owner meant: the options that correct it, and what they give.
CORRECTED = {
    "votes_unequal.csv": ("--layout counts --metric nominal", [0.444585]),
    "slider_long.csv": ("--metric interval", [0.937932]),
    "several_codes_in_cell.csv": ("--sets ;", [0.672578]),
    "paired_columns_no_headings.csv": ("--raters A,B --raters C,D --raters E,F", CODES),
    "uneven_rater_names.csv": ("--raters A:D", [0.380456]),
    "two_tables_on_a_sheet.xlsx": ("--range G3:J6", [0.672846]),
    "third_column.csv": ("--raters PCR,Antigen", [0.8]),
    "hidden_column.xlsx": ("--raters Anna,Ben", [0.8]),
}
REFUSED = {
    "tool_export_one_annotator.csv": "names only one rater",
    "per_coder_a.csv": "one rater's codes",
    "screener_a.csv": "no better than chance",
    "pair_counts_one_row.csv": "how many items each row stands for",
    "repeated_ids.csv": "in cell A2 and again in cell A22",
    "xlsxwriter_zero.xlsx": "B2 has no stored result",
    "zip_password.xlsx": "password",
    "deflate64.xlsx": "not supported",
    "encrypted.xlsx": "encrypted",
    "stray_space_Z1048576.xlsx": "Z1048576",
    "stray_space_XFD10000.xlsx": "XFD10000",
    "comp.csv": "--raters C:G",
    "words.csv": "--same",
}


@pytest.fixture(autouse=True)
def among_the_inputs(monkeypatch):
    monkeypatch.chdir(ROOT / "tests" / "inputs")


@pytest.mark.parametrize("arguments", READ)
def test_the_right_figures(arguments):
    assert main_figures(analyses(*arguments.split())) == approx(READ[arguments], abs=5e-5)


@pytest.mark.parametrize("arguments", ASKED)
def test_the_printed_command_gives_the_right_figures(arguments):
    assert main_figures(accepted(*arguments.split())) == approx(ASKED[arguments], abs=5e-5)


@pytest.mark.parametrize("name", CORRECTED)
def test_a_wrong_proposal_stops_and_can_be_corrected(name):
    options, right = CORRECTED[name]
    assert "Doubt" in refusal(name)
    assert main_figures(analyses(name, *options.split())) == approx(right, abs=5e-5)


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_cause(name):
    assert REFUSED[name] in refusal(name)


def test_methods_that_use_different_words():
    [found] = accepted("words.csv")
    assert found["table"]["counts"] == [[88, 3], [2, 57]]  # counted with sort and uniq


@pytest.mark.parametrize(
    ("name", "words"), [("filtered.xlsx", "hidden or filtered"), ("gbk_collapse.csv", "encoding")]
)
def test_the_report_says_what_it_took(name, words):
    assert words in run_command("report", name).stdout


def test_no_control_character_reaches_either_stream():
    for options in (["--by=site"], ["--raters=r1,site"], ["--raters=no,such"], ["--item=site"]):
        result = run_command("report", "escape_in_group.csv", *options)
        assert result.output
        assert "\x1b" not in result.output


@pytest.mark.skipif(sys.platform != "linux", reason="Peak memory is measured the Linux way.")
def test_a_stray_space_costs_no_memory():
    script = (
        "import kappa_xl.cli as c\ntry: c.main(['report', 'stray_space_Z1048576.xlsx'])\n"
        "finally: print([l for l in open('/proc/self/status') if 'VmHWM' in l][0].split()[1])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=False
    )
    assert int(done.stdout) < 300_000


def cells(name, area):
    return [[cell.value for cell in row] for row in load_workbook(name).active[area]]


@pytest.mark.parametrize(
    ("name", "area", "function", "words"),
    [
        ("icc_id_column.xlsx", "A1:C13", "KAPPA_ICC", "item ids"),
        ("icc_id_column.xlsx", "A2:C13", "KAPPA_ICC", "item ids"),
        ("fleiss_counts_two_categories.xlsx", "A1:B11", "KAPPA_FLEISS", 'layout "counts"'),
        ("raters_in_rows.xlsx", "A1:K3", "KAPPA_FLEISS", "TRANSPOSE"),
        ("raters_in_rows.xlsx", "B1:K3", "KAPPA_FLEISS", "TRANSPOSE"),
        ("missing_dot.xlsx", "A1:B23", "KAPPA_FLEISS", "may mean not rated"),
    ],
)
def test_a_misleading_range_gives_an_error_that_the_check_explains(name, area, function, words):
    assert FUNCTIONS[function](cells(name, area)) == "#VALUE!"
    assert words in FUNCTIONS["KAPPA_CHECK_RATINGS"](cells(name, area))


def test_the_mended_ranges():
    assert FUNCTIONS["KAPPA_ICC"](cells("icc_id_column.xlsx", "B1:C13")) == approx(0.9486, abs=5e-5)
    for area in ("A1:B11", "A2:B11"):
        counts = cells("fleiss_counts_two_categories.xlsx", area)
        assert FUNCTIONS["KAPPA_FLEISS"](counts, None, None, "counts") == approx(0.7596, abs=5e-5)
    rows = FUNCTIONS["KAPPA_RATERS"](counts, None, None, None, "counts")
    assert rows[2][:2] == ["Conger's kappa", "#DIV/0!"]
