"""What New report makes of a selection, in every host."""

import shutil
import stat
from pathlib import Path

import pytest

from kappa_xl.core.errors import KappaError
from kappa_xl.hosts.menu import carry_out
from tests.setup_sheet.support import Program

# Ann and Ben agree on 3 of 4 items, and chance is 1/2.
PAIRS = [["Ann", "Ben"], *([["x", "x"], ["x", "y"], ["y", "y"], ["y", "y"]] * 5)]
THREE = [[], [], [], *([None, a, a if at else "Cy", b] for at, (a, b) in enumerate(PAIRS))]


def new(rows, selection=""):
    return Program({"Data": rows}).new(selection)


def test_selected_columns_are_the_raters_and_keep_their_places():
    report = new(THREE, "D4:D24,B4:B12,B13:B24")
    assert report.estimate == 0.5
    assert 'The headings are in row 4. Columns not used: "Cy".' in report.text
    assert "row 6\nx\ny\nrow 10" in report.text


def test_only_the_selected_rows_are_items():
    rows = [*PAIRS[:5], ["x", "y"], ["x", "y"], *PAIRS[5:], ["y", "x"]]
    report = new(rows, "A1:B5,A8:B23")
    assert (report.estimate, "Left out: rows 6, 7." in report.text) == (0.5, True)


def test_other_sheets_are_no_doubt():
    assert Program({"Data": PAIRS, "Notes": [["a", "b"], ["c", "d"]]}).new().estimate == 0.5
    table = [["", "yes", "no"], ["yes", 20, 5], ["no", 10, 15]]
    assert Program({"May": table, "June": table}).new().estimate == 0.4


TWO_CODES = [["tone1", "tone2", "topic1", "topic2"], *([a, b, b, a] for a, b in PAIRS[1:])]
DOUBTS = {
    "only one column": ([[a] for a, _ in PAIRS] * 4, ""),
    "for the whole sheet, and not for the selection": (PAIRS, "A:A"),
    "more than one code": (TWO_CODES, "A:D"),
    "table of counts or the ratings": ([[1, 2, 1], [2, 1, 1], [1, 1, 2]], "A1:C3"),
    "cell B2": ([[20, 5], [10, -1]], "A1:B2"),
}


@pytest.mark.parametrize("words", DOUBTS)
def test_a_doubt_opens_the_setup(words):
    setup = new(*DOUBTS[words])
    assert (setup.has_results, words in setup.notes) == (False, True), setup.notes


@pytest.mark.parametrize(
    ("words", "selection"), [("nothing in", "F1:G9"), ("do not cover the same rows", "A1:A9,B2:B9")]
)
def test_a_selection_that_cannot_be_meant_is_refused(words, selection):
    with pytest.raises(KappaError, match=words):
        new(PAIRS, selection)


def test_the_workbook_lies_where_only_its_user_can_read_it():
    path = Path(carry_out("help").path)
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700
    shutil.rmtree(path.parent)
