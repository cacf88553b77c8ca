"""A Setup that is written is the Setup that is read, now and in every later release."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from openpyxl import load_workbook

from tests.report.support import main_figures, refusal
from tests.setup_sheet.setups import read, setups, written
from tests.support import run_command

SAVED = Path(__file__).with_name("format-1")


@settings(max_examples=60)
@given(setup=setups())
def test_any_setup_is_read_as_it_was_written(tmp_path_factory, setup):
    path = tmp_path_factory.mktemp("setup") / "setup.xlsx"
    path.write_bytes(written(setup))
    assert read(path) == setup


@pytest.mark.parametrize("name", ["setup.xlsx", "setup.ods"])
def test_a_saved_setup_of_format_1_still_runs(name):
    """See README.md beside it. These files are never written again."""
    result = run_command("report", "--setup", SAVED / name, "--json")
    document = json.loads(result.stdout)
    assert result.exit_code == 1
    assert (document["weights"], document["level"], document["minimum"]) == ("linear", 0.9, 0.6)
    assert [(each["name"], each["n"]) for each in document["analyses"]] == [
        ("Bo, Ann, site = North", 50),
        ("Bo, Ann, site = South", 4),
    ]
    assert document["analyses"][0]["table"]["counts"] == [[20, 10], [5, 15]]
    assert main_figures(document["analyses"]) == [0.4, 0.5]


def changed(tmp_path, change):
    book = load_workbook(SAVED / "setup.xlsx")
    change(book["Setup"])
    book.save(tmp_path / "setup.xlsx")
    return refusal("--setup", tmp_path / "setup.xlsx", SAVED / "ratings.csv")


def test_a_later_format_is_refused(tmp_path):
    assert "later version" in changed(tmp_path, lambda sheet: sheet.cell(1, 10, "2"))


def test_a_setup_whose_cells_have_shifted_is_refused(tmp_path):
    assert "Columns were inserted" in changed(tmp_path, lambda sheet: sheet.insert_cols(3))
    assert 'row for "kind"' in changed(tmp_path, lambda sheet: sheet.delete_rows(5))
    assert "not written by kappa_xl" in changed(tmp_path, lambda sheet: sheet.delete_cols(9))
