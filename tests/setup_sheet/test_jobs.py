"""The nine jobs without a spreadsheet program. tests/hosts/calc does them in a real one."""

import json
import re

import pytest

from tests.report.support import main_figures
from tests.setup_sheet.jobs import JOBS, figures_of_the_command
from tests.setup_sheet.support import Program, figures_in
from tests.support import run_command


@pytest.mark.parametrize("name", JOBS)
def test_the_menu_gives_the_figures_of_the_command(name, tmp_path):
    job = JOBS[name]
    program = Program(job.sheets)
    report = program.new(job.selection)
    assert report.has_results == job.runs_at_once, report.notes
    if job.correction:
        program.data.book.active[job.correction[0]] = job.correction[1]
    if job.edits is not None:
        report = program.update(job.edits)
    assert report.has_results, report.notes
    expected = figures_of_the_command(job, tmp_path)
    assert figures_in(report.book) == expected
    assert not re.search(r"--[a-z]", report.text)
    # Nothing has changed, so a further update asks nothing and gives the same.
    assert figures_in(program.update().book) == expected
    assert len(program.windows) == 2


@pytest.mark.parametrize("name", JOBS)
def test_the_command_runs_a_report_again(name, tmp_path):
    figures_of_the_command(JOBS[name], tmp_path)
    options = JOBS[name].options.split()
    first = json.loads(run_command("report", tmp_path / "study.xlsx", *options, "--json").stdout)
    result = run_command("report", "--setup", tmp_path / "report.xlsx", "--json")
    assert result.exit_code == 0, result.stderr
    again = json.loads(result.stdout)
    assert again["analyses"] == first["analyses"]
    assert None not in main_figures(again["analyses"])
