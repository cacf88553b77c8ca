from functools import partial

import pytest

from kappa_xl.sheets.templates import samples
from kappa_xl.sheets.templates.lot_check import lot_check
from tests.sheets.cases import LOT, N, P
from tests.sheets.filling import assert_incomplete, numbered, outcome, put_named

ROWS = numbered((P, "detected", 2), ("neg", "-", 3))
run = partial(outcome, lot_check, LOT, rows=ROWS)


def test_five_specimens_that_match_pass():
    results = run()
    assert results.verdict == ("PASS", "All 5 specimens match: 2 positive and 3 negative.")
    assert "checked by the kappa_xl add-in" in results.text()


@pytest.mark.parametrize("last", [(N, P), (P, N), ("Equivocal", "Equivocal"), ("Invalid", N)])
def test_the_last_of_twenty_must_match_too(last):
    results = run(rows=numbered((P, P, 10), (N, N, 9), (*last, 1)))
    assert results.verdict == ("FAIL", "Specimens that do not match: 1 of 20.")


INCOMPLETE = {
    "two specimens": ({"rows": ROWS[1:3]}, "at least 3 specimens"),
    "no negative": ({"rows": numbered((P, P, 4))}, "Too few negatives: 0 of the 1"),
    "too few positives": ({"least_positives": 3}, "Too few positives: 2 of the 3"),
    "one name for both lots": ({"old_lot": "b"}, "same name"),
    "no new lot": ({"new_lot": None}, "Fill in “New lot or instrument” in the plan"),
    "an unknown word": ({"rows": [*ROWS, ("x", "weak", P)]}, "Not listed: “weak”"),
    "one result only": ({"rows": [*ROWS, ("x", P)]}, "lacks an entry"),
    "an id twice": ({"rows": [*ROWS, ROWS[0]]}, "repeats an earlier id"),
    "rows of the example": ({"rows": samples.LOT_CHECK.rows}, "is made up"),
    "an overtyped checksum": ({"edit": put_named("plain_rows_checksum", 1)}, "independent check"),
}


@pytest.mark.parametrize("case", INCOMPLETE)
def test_incomplete(case):
    changes, words = INCOMPLETE[case]
    assert_incomplete(run(**changes), words)
