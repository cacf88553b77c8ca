"""Each rule for reading a count table, with selections that it accepts and that it refuses."""

from datetime import datetime
from decimal import Decimal

import numpy as np
import pytest

from kappa_xl.catalogue import FUNCTIONS
from kappa_xl.reading.count_tables.table import read_count_table
from tests.support import GRANTS

KAPPA, CHECK, WEIGHTED = (FUNCTIONS[f"KAPPA{end}"] for end in ("", "_CHECK", "_WEIGHTED"))
THREE = [[6, 2, 0], [0, 5, 1], [1, 0, 5]]


def cells(text):
    """Rows split at ";" and cells at "|". Numbers arrive as floats, as they do from Excel."""
    return [
        [float(c) if c.isdigit() else c or None for c in row.split("|")] for row in text.split("; ")
    ]


ACCEPTED = {
    "All as a category": ("|None|Some|All; None|6|2|0; Some|0|5|1; All|1|0|5", THREE),
    "counts stored as text": ([["20", " 5 "], [Decimal(10), 15.0000000001]], GRANTS),
    "blanks and dashes are 0": (
        [[7, None, "-"], ["", 5, "\N{EN DASH}"], [" ", 1, 2]],
        [[7, 0, 0], [0, 5, 0], [0, 1, 2]],
    ),
    "blank top-left of a 2 x 2": ("|5; 10|15", [[0, 5], [10, 15]]),
    "blank border": ("|||; |20|5|; |10|15|; |||", GRANTS),
    "blank rows below": ("20|5; 10|15; |; |", GRANTS),
    "blank middle category": ("1||2; ||; 3||4", [[1, 0, 2], [0, 0, 0], [3, 0, 4]]),
    "headings on both sides": ("|yes|no; yes|20|5; no|10|15", GRANTS),
    "headings above": ("yes|no; 20|5; 10|15", GRANTS),
    "headings beside": ("yes|20|5; no|10|15", GRANTS),
    "signs on both sides": ("|+|-; +|20|5; -|10|15", GRANTS),
    "signs above": ("+|-; 20|5; 10|15", GRANTS),
    "signs beside": ("-|20|5; +|10|15", GRANTS),
    "numeric headings": ("A \\ B|1|0; 1|20|5; 0|10|15", GRANTS),
    "mixed headings": ("grade|1+|0; 0|20|5; 1+|10|15", [[5, 20], [15, 10]]),
    "true and false": ([["A", True, False], [True, 20, 5], [False, 10, 15]], GRANTS),
    "captions": ("Study 1||; ||; |Rater B|; Rater A|yes|no; yes|20|5; no|10|15", GRANTS),
    "caption over numeric headings": ("|Rater B|; Rater A|1|2; 1|20|5; 2|10|15", GRANTS),
    "full-width caption": ("|Rater B|Rater B; |yes|no; yes|20|5; no|10|15", GRANTS),
    "caption over side headings": ("Study 1||; yes|20|5; no|10|15", GRANTS),
    "aligned by name": ("|No |YES; yes|5|20; no|15|10", GRANTS),
    "blank row of a headed table": ("|a|b; a||; b|10|15", [[0, 0], [10, 15]]),
    "totals": ("|yes|no|Total; yes|20|5|25; no|10|15|25; Total|30|20|50", GRANTS),
    "totals under any heading": ("|y|n|Summe; y|20|5|25; n|10|15|25; Alle|30|20|50", GRANTS),
    "a total row under any heading": ("|y|n; y|20|5; n|10|15; Razem|30|20", GRANTS),
    "totals without a grand total": ("|y|n|Sum; y|20|5|25; n|10|15|25; Sum|30|20|", GRANTS),
    "total row only": ("|yes|no; yes|20|5; no|10|15; Column totals|30|20", GRANTS),
    "total column only": ("A|1|2|Row sum; 1|20|5|25; 2|10|15|25", GRANTS),
    "totals headed on one side": ("yes|no|Total; 20|5|25; 10|15|25; 30|20|50", GRANTS),
    "a category that mentions total": (
        "|part|total loss; part|5|5; total loss|5|5",
        [[5, 5], [5, 5]],
    ),
    "a heading that only starts with sum": ("|a|summer; a|20|5; summer|10|15", GRANTS),
    "only the last row holds sums": ("1|2|9; 3|4|9; 4|6|9", [[1, 2, 9], [3, 4, 9], [4, 6, 9]]),
    "pivot table": (
        "Count of id|Column Labels|||; Row Labels|y|z|(blank)|Grand Total; "
        "x|2|1||3; y||3|4|7; (blank)|9|||9; Grand Total|11|4|4|19",
        [[0, 2, 1], [0, 0, 3], [0, 0, 0]],
    ),
    "pivot of numbers": ("Row Labels|1|2; 3|4|5; 1|6|7", [[6, 7, 0], [0, 0, 0], [4, 5, 0]]),
    "our own table": (
        "kappa table: A \\ B|a|b|Total; a|1|1|2; b|1|1|2; Total|2|2|4",
        [[1, 1, 2], [1, 1, 2], [2, 2, 4]],
    ),
}

REFUSED = {
    "All, with a typo": (
        "|y|n|All; y|21|5|25; n|10|15|25; All|30|20|50",
        "#VALUE!",
        "nearly hold the sums",
    ),
    "a subtotal in a pivot table": (
        "Row Labels|y|n; Site 1|30|20; y|20|5; n|10|15",
        "#VALUE!",
        "one field",
    ),
    "totals first": (
        "|Total|y|n; Total|50|30|20; y|25|20|5; n|25|10|15",
        "#VALUE!",
        "Row 1 and column 1 of the counts hold the sums",
    ),
    "a note under the totals": (
        "Row Labels|y|n; y|20|5; n|10|15; Grand Total|30|20; note||",
        "#VALUE!",
        "holds the sums",
    ),
    "headings one cell short": ("1|2|; 1|15|10; 2|5|20", "#VALUE!", "one cell right"),
    "a dash for a corner": ("-|1|2; 1|20|5; 2|10|15", "#VALUE!", "type a caption"),
    "a caption or an empty row": ("a|||; b|1|15|; c|2|3|", "#VALUE!", "type zeros"),
    "one cell": ("20", "#VALUE!", "one cell"),
    "not square": ("20|5|1; 10|15|2", "#VALUE!", "2 x 3"),
    "text": ("20|five; 10|15", "#VALUE!", '"five" in row 1, column 2'),
    "text in the corner": ("x|5; 5|15", "#VALUE!", '"x" in row 1, column 1'),
    "text in a headed table": ("|y|n; y|2O|5; n|10|15", "#VALUE!", '"2O" in row 2, column 2'),
    "text in the middle": ("1|2|3; 4|x|6; 7|8|9", "#VALUE!", '"x" in row 2, column 2'),
    "boolean": ([[20, 5], [True, 15]], "#VALUE!", "TRUE in row 2, column 1"),
    "date": ([[20, datetime(1900, 1, 5)], [10, 15]], "#VALUE!", "date or time in row 1, column 2"),
    "thousands or decimals": ([["1.000", 5], [10, 15]], "#VALUE!", "digits only"),
    "negative": ([[20, -5], [10, 15]], "#NUM!", "negative"),
    "fraction": ([[0.4, 0.1], [0.2, 0.3]], "#NUM!", "not a whole number"),
    "inexact": ([[1e17, 5], [10, 15]], "#NUM!", "holds exactly"),
    "error": ("20|#N/A; 10|15", "#N/A", "row 1, column 2"),
    "error as a heading": ("|#REF!|n; y|20|5; n|10|15", "#REF!", "row 1, column 2"),
    "newer error": ([[20, -2146826243], [10, 15]], "#SPILL!", "row 1, column 2"),
    "no items": ("0|0; 0|0", "#DIV/0!", "no items"),
    "all blank": ("|; |", "#DIV/0!", "no items"),
    "one category": ("7|; |", "#DIV/0!", "one and the same category"),
    "blank last row": ("20|5; |", "#VALUE!", "type zeros"),
    "uneven border": ("||; 20|5|; 10|15|", "#VALUE!", "type zeros"),
    "blank top-left": ("|1|2; 1|20|5; 2|10|15", "#VALUE!", "type a caption"),
    "repeated heading": ("|a|A ; a|20|5; b|10|15", "#VALUE!", "twice"),
    "repeated heading on one side": ("a|20|5; A|10|15", "#VALUE!", "twice"),
    "unmatched headings": (
        "|y|z; x|2|1; y|0|3",
        "#VALUE!",
        'rows have "x" and only the columns have "z"',
    ),
    "missing side heading": ("|y|n; y|20|5; |10|15", "#VALUE!", "heading of row 2"),
    "wrong total": (
        "|y|n|Total; y|20|5|25; n|10|15|26; Total|30|20|50",
        "#VALUE!",
        "does not hold the sums",
    ),
    "bare totals": ("20|5|25; 10|15|25; 30|20|50", "#VALUE!", "leave them out"),
    "bare totals, any last cell": ("20|5|25; 10|15|25; 30|20|", "#VALUE!", "leave them out"),
    "part of our own table": (
        "kappa table: A \\ B|a|b|c; a|1|2|3; b|4|5|6",
        "#VALUE!",
        "all of it",
    ),
    "raw ratings": ([[1, 2]] * 5_000, "#VALUE!", "KAPPA_TABLE"),
}


def selection(given):
    return cells(given) if isinstance(given, str) else given


@pytest.mark.parametrize("rule", ACCEPTED)
def test_accepted(rule):
    given, counts = ACCEPTED[rule]
    assert read_count_table(selection(given)).counts.tolist() == counts
    assert CHECK(selection(given)) == "OK"


@pytest.mark.parametrize("rule", REFUSED)
def test_refused(rule):
    given, code, words = REFUSED[rule]
    assert KAPPA(selection(given)) == code
    assert words in CHECK(selection(given))


@pytest.mark.parametrize(
    ("corner", "headings", "allowed"),
    [
        ("", ["low", "mid", "high"], True),
        ("Row Labels", ["high", "low", "mid"], False),
        ("Row Labels", [0.1, 0.2, 0.3], True),
        ("Row Labels", [1, 2, 5], False),
        ("kappa table: A \\ B", ["low", "mid", "high"], True),
        ("kappa table: A \\ B (unordered)", ["high", "low", "mid"], False),
    ],
)
def test_weights_need_an_order_that_the_user_chose(corner, headings, allowed):
    table = [[corner, *headings], *([h, *row] for h, row in zip(headings, THREE, strict=True))]
    # By hand: 5 steps of disagreement in 20 items, against 356 in 400 by chance.
    assert WEIGHTED(table) == (64 / 89 if allowed else "#VALUE!")
    assert ("need an order" in CHECK(table, "linear")) != allowed
    assert KAPPA(table) == 93 / 133


def test_a_pivot_table_in_tabular_form():
    table = cells("Count of id|B||; A|hi|lo|(blank); hi|20|5|1; lo|10|15|; (blank)|2||9")
    assert KAPPA(table) == 0.4
    assert "need an order" in CHECK(
        cells("Count of id|B||; A|a|b|c; a|6|2|; b||5|1; c|1||5"), "linear"
    )


def test_two_unordered_categories_take_weights():
    assert WEIGHTED(cells("Row Labels|no|yes; no|20|5; yes|10|15")) == 0.4


def test_the_limit_on_categories():
    assert KAPPA(np.eye(1_000).tolist()) == 1
    assert KAPPA(np.eye(1_001).tolist()) == "#NUM!"


def test_whole_columns():
    assert KAPPA(GRANTS + [[None, None]] * 1_048_574) == 0.4


@pytest.mark.parametrize("heading", ["Summe", "合計", None])
@pytest.mark.parametrize(("row", "column"), list(np.ndindex(3, 3)))
@pytest.mark.parametrize("typo", [1, 180])
def test_totals_with_one_count_mistyped_are_never_a_category(heading, row, column, typo):
    counts = np.array([[20, 5, 25], [10, 15, 25], [30, 20, 50]])
    counts[row, column] += typo
    table, names = counts.tolist(), ["ja", "nein", heading]
    if heading:
        table = [[None, *names], *([name, *row] for name, row in zip(names, table, strict=True))]
    assert KAPPA(table) == "#VALUE!"
    assert "nearly hold the sums" in CHECK(table)
