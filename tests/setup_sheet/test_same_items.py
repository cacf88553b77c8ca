"""Clusters and trials, asked for on the Setup."""

from tests.report.support import PAIRS
from tests.setup_sheet.support import Program


def test_columns_with_one_rater_are_trials():
    """Each rater repeats themselves exactly, so between them kappa is the table's 0.4."""
    headings = ["Mon", "Tue", "Wed", "Thu"]
    program = Program({"Data": [headings, *([a, a, b, b] for a, b in PAIRS)]})
    program.new()
    raters = zip(headings, ("Ann", "ann", "Bo", "Bo"), strict=True)
    text = program.update({(heading, "Rater"): rater for heading, rater in raters}).text
    assert "appa between raters (unweighted) was 0.40" in text
    assert "appa within raters (unweighted) was 1.00" in text
    assert program.update({}).text.count("Within each rater") == 1


def test_a_column_is_made_the_cluster():
    rows = ([f"W{n // 2}", a, b] for n, (a, b) in enumerate(PAIRS))
    program = Program({"Data": [["ward", "Ann", "Bo"], *rows]})
    program.new()
    text = program.update({("ward", "Role"): "cluster"}).text
    assert "50 items with 2 ratings each, from 25 clusters" in text
    assert "McNemar's test (exact p)" not in text
