"""Other people's files, as they saved them, against scikit-learn, statsmodels and krippendorff."""

import pytest
from pytest import approx

from tests.report.support import analyses, estimate, refusal
from tests.support import SHARED

pytestmark = pytest.mark.shared

FOLDER = SHARED / "ratings"
LIKERT = ("--categories", "strongly disagree,disagree,neutral,agree,strongly agree")
DANCE = {
    "dance_pres": (0.429726, 0.424828, 0.425604, 0.440158),
    "gender": (0.492890, 0.483658, 0.484355, 0.542947),
    "observers": (0.328286, 0.303215, 0.304156, 0.232081),
    "location": (0.361051, 0.356734, 0.357602, 0.349026),
}


def printed(value):
    return approx(value, abs=5e-7)


@pytest.mark.parametrize(
    ("name", "options", "n", "kappa", "error"),
    [
        ("screening_semicolon_cp1252.csv", (), 77, 0.771513, 0.108294),
        ("codes_bom_crlf.csv", (), 2113, 0.690294, 0.011380),
        ("likert_text_labels.csv", (), 400, 0.219543, 0.029690),
        ("count_table_totals.xls", ("--range", "B3:F7"), 393, 0.511435, 0.038184),
        ("count_table_totals.xls", ("--range", "A1:G8"), 393, 0.511435, 0.038184),
    ],
)
def test_two_raters(name, options, n, kappa, error):
    [found] = analyses(FOLDER / name, *options)
    cohen = found["coefficients"]["cohen"]
    assert (found["n"], cohen["estimate"], cohen["se"]) == (n, printed(kappa), printed(error))


def test_a_blank_as_a_category():
    path = FOLDER / "codes_bom_crlf.csv"
    categories = ",".join([*analyses(path)[0]["categories"], "(blank)"])
    assert estimate(analyses(path, "--categories", categories)[0]) == printed(0.689927)


@pytest.mark.parametrize(("weights", "kappa"), [("linear", 0.290218), ("quadratic", 0.320228)])
def test_text_labels_are_weighted_only_in_a_declared_order(weights, kappa):
    path = FOLDER / "likert_text_labels.csv"
    assert "need an order" in refusal(path, "--weights", weights)
    assert estimate(analyses(path, "--weights", weights, *LIKERT)[0]) == printed(kappa)


def test_five_raters():
    [found] = analyses(FOLDER / "screening_5raters.csv")
    figures = (found["n"], estimate(found, "fleiss"), estimate(found, "alpha"))
    assert figures == (21, printed(0.747222), printed(0.749630))


def test_four_codes_by_three_coders():
    path = FOLDER / "dance_3coders_4codes_99.csv"
    assert "--raters" in refusal(path)
    options = [f"--raters={code}_c1,{code}_c2,{code}_c3" for code in DANCE]
    both_ways = zip(
        analyses(path, *options, "--layout=ratings"),
        analyses(path, *options, "--missing", 99),
        strict=True,
    )
    for (kept, dropped), expected in zip(both_ways, DANCE.values(), strict=True):
        found = [estimate(kept, name) for name in ("light", "fleiss", "alpha")]
        assert (kept["n"], [*found, estimate(dropped, "alpha")]) == (247, printed(expected))


def test_a_workbook_grouped_by_coder():
    path = FOLDER / "dance_agreement.xlsx"
    assert "--raters" in refusal(path)
    assert estimate(analyses(path, "--raters", "D,H,L")[0], "alpha") == printed(0.440158)


def test_a_sheet_of_several_tables_is_not_guessed_at():
    path = FOLDER / "count_table_totals.xls"
    assert "--range" in refusal(path)
    assert "hold the sums" in refusal(path, "--range", "B3:G8")


def test_what_only_dropped_items_hold_counts_for_nothing():
    [found] = analyses(SHARED / "inputs" / "categories_of_dropped_items.csv")
    assert [estimate(found), found["figures"]["pabak"]] == printed([1 / 3, 1 / 3])
    [found] = analyses(SHARED / "inputs" / "singly_rated.csv")
    assert (found["n"], round(estimate(found, "fleiss"), 4)) == (20, 0.7333)


def test_a_weighted_wald_interval_by_name():
    options = ("--weights=quadratic", "--method=wald")
    [found] = analyses(SHARED / "inputs" / "weighted_interval.csv", *options)
    cohen = found["coefficients"]["cohen"]
    assert [cohen["estimate"], cohen["low"], cohen["high"]] == printed(
        [0.881493, 0.825674, 0.937312]
    )
