"""What the menu does for every host."""

import datetime
import io
import shutil
import stat

import pytest
from kappa_xl.reading.sources.selection import Selection
from openpyxl import load_workbook

from kappa_xl.core.errors import KappaError
from kappa_xl.hosts.menu import ACTIONS, carry_out
from tests.report.support import LONG, WIDE, saved
from tests.sheets.committed import cells_of
from tests.support import GRANTS, run_command

PAIRS = [["Ann", "Ben"], *([["x", "x"], ["x", "y"], ["y", "y"], ["y", "y"]] * 5)]


def report(*blocks, **options):
    content = ACTIONS["report"].make(Selection("Study.ods", "Data", blocks, **options))
    return [cell.value for cell in cells_of(load_workbook(io.BytesIO(content))) if cell.value]


@pytest.mark.parametrize("rows", [WIDE, LONG, GRANTS], ids=["wide", "long", "counts"])
def test_the_report_is_that_of_the_command(tmp_path, rows):
    assert run_command("report", saved(tmp_path, rows), "--out", tmp_path / "r.xlsx").exit_code == 0
    expected = [cell.value for cell in cells_of(load_workbook(tmp_path / "r.xlsx")) if cell.value]
    title, source, *rest = report((1, 1, rows), is_whole_sheet=True)
    assert [title, *rest] == [expected[0], *expected[2:]]
    assert source.startswith('Source: Study.ods, sheet "Data", cells A1:')


def test_separate_blocks_keep_their_places():
    ann, ben = ([[row[at]] for row in PAIRS] for at in (0, 1))
    found = report((4, 28, ben), (4, 2, ann[:9]), (13, 2, ann[9:]))
    assert "cells AB4:AB24, B4:B12, B13:B24. The headings are in row 4." in found[1]
    assert 0.5 in found
    assert [each for each in found if str(each).startswith("row ")][:2] == ["row 6", "row 10"]


def spoiled(cell):
    return [*PAIRS[:3], ["x", cell], *PAIRS[3:]]


TWO_CODES = [["tone1", "tone2", "topic1", "topic2"], *([a, b, b, a] for a, b in PAIRS[1:])]
REFUSALS = {
    "nothing in": [(1, 1, [["", None], [None, ""]])],
    "only one column": [(1, 1, [[a] for a, _ in PAIRS] * 4)],
    "do not cover the same rows": [(1, 1, [["x"], ["y"]]), (2, 3, [["x"], ["y"]])],
    "#N/A error in cell F13": [(10, 5, spoiled("#N/A"))],
    "date or time in cell F13": [(10, 5, spoiled(datetime.datetime(2026, 1, 2)))],
    "hold Ctrl": [(1, 1, TWO_CODES)],
    "same headings down as across": [(1, 1, [[1, 2, 1], [2, 1, 1], [1, 1, 2]])],
    "cell C3": [(2, 2, [[20, 5], [10, -1]])],
    "same category": [(1, 1, [[7, 0], [0, 0]])],
}


@pytest.mark.parametrize("words", REFUSALS)
def test_a_refusal_names_the_cause_and_no_option_of_the_command(words):
    with pytest.raises(KappaError, match=words) as refusal:
        report(*REFUSALS[words])
    assert "--" not in str(refusal.value)


def test_the_workbook_lies_where_only_its_user_can_read_it():
    path = carry_out("report", Selection("Study", "Data", [(1, 1, GRANTS)]))
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700
    assert load_workbook(path).sheetnames[0] == "Report"
    shutil.rmtree(path.parent)
