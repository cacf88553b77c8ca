import math
from datetime import datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from kappa_xl import udfs
from kappa_xl.catalogue import FUNCTIONS
from tests.support import ANXIETY, GRANTS, READINGS, reference

PIVOT = [["Row Labels", "Negative", "Positive"], ["Negative", 171, 4], ["Positive", 5, 40]]


def test_help_fits_excels_dialog():
    for function in FUNCTIONS.values():
        assert getattr(udfs, function.name).__doc__ == function.help
        assert all(0 < len(part.help) <= 255 for part in (function, *function.arguments))


@pytest.mark.parametrize("omitted", [None, [[None]], "", [[" "]]])
def test_omitted_or_blank_means_the_default(omitted):
    assert round(udfs.KAPPA_WEIGHTED(ANXIETY, omitted), 4) == 0.7475
    assert round(udfs.KAPPA_SE(ANXIETY, omitted, omitted), 4) == 0.0752
    assert udfs.KAPPA_CI(ANXIETY, omitted, omitted, omitted) == [approx([0.586, 0.881], abs=5e-4)]


@pytest.mark.parametrize("level", [0.9, 90, [[90.0]], "0.9", "90%", Decimal("0.9")])
def test_ways_to_write_a_level(level):
    margin = 1.6448536269514722 * 0.12699606293110036  # R's qnorm(0.95) and vcd's SE
    assert udfs.KAPPA_CI(GRANTS, level, "NONE", [[" Wald "]]) == [
        approx([0.4 - margin, 0.4 + margin])
    ]


@pytest.mark.parametrize(
    ("level", "code"),
    [*((bad, "#NUM!") for bad in (0.05, 1, 5, 100, -1)), ("high", "#VALUE!"), (True, "#VALUE!"),
     ([[0.9, 0.95]], "#VALUE!"), ("#REF!", "#REF!")],
)  # fmt: skip
def test_bad_levels(level, code):
    assert udfs.KAPPA_CI(GRANTS, level) == udfs.KAPPA_PPA_NPA(GRANTS, None, level) == code


def test_unknown_options():
    assert udfs.KAPPA_SE(GRANTS, None, "exact") == "#VALUE!"
    assert udfs.KAPPA_CI(GRANTS, None, None, "bootstrap") == "#VALUE!"
    assert udfs.KAPPA_BAND([[0.1, 0.2]], "altman") == "#VALUE!"
    assert udfs.KAPPA_STAT(GRANTS, "q") == udfs.KAPPA_STAT(GRANTS, "n", "cubic") == "#VALUE!"
    assert "fill in every weight" in udfs.KAPPA_CHECK(GRANTS, [[1, None], [0, 1]])


def test_bands_cell_by_cell():
    assert udfs.KAPPA_BAND([[0.4]]) == udfs.KAPPA_BAND(GRANTS) == "Fair"
    assert udfs.KAPPA_BAND(None) == ""
    kappas = [[0.85], [None], ["#N/A"], [40], ["x"]]
    assert udfs.KAPPA_BAND(kappas, "mchugh") == [["Strong"], [""], ["#N/A"], ["#NUM!"], ["#VALUE!"]]


@pytest.mark.parametrize(
    ("statistic", "expected"),
    [
        ("n", 50),
        ("max", 0.8),
        ("pabak", 0.4),
        ("AC1", (0.7 - 0.495) / 0.505),
        ("prevalence", 0.1),
        ("bias", -0.1),
        ("mcnemar", 2 * sum(math.comb(15, k) for k in range(6)) / 2**15),
    ],
)
def test_statistics_worked_by_hand(statistic, expected):
    assert udfs.KAPPA_STAT(GRANTS, statistic) == approx(expected, 1e-12)


def test_two_by_two_statistics_at_their_edges():
    assert udfs.KAPPA_STAT([[5, 0], [0, 5]], "mcnemar") == 1
    assert udfs.KAPPA_STAT([[5, 6], [0, 5]], "mcnemar") == approx(2 / 64)
    assert udfs.KAPPA_STAT(ANXIETY, "mcnemar") == udfs.KAPPA_PPA_NPA(ANXIETY) == "#VALUE!"


@pytest.mark.parametrize("case", reference("method_comparisons")["cases"], ids=lambda c: c["name"])
def test_published_method_comparisons(case):
    found = dict(zip(("ppa", "npa", "opa"), udfs.KAPPA_PPA_NPA(case["table"]), strict=True))
    for rate, printed in case["published_percent"].items():
        assert [round(100 * figure, 1) for figure in found[rate]][: len(printed)] == printed
    for rate, computed in case["computed_wilson95"].items():
        assert found[rate] == approx(computed, 1e-12)


def test_a_headed_table_must_name_the_positive_category():
    assert udfs.KAPPA_PPA_NPA(PIVOT, "positive") == udfs.KAPPA_PPA_NPA([[40, 5], [4, 171]])
    assert udfs.KAPPA_PPA_NPA(PIVOT) == udfs.KAPPA_PPA_NPA(PIVOT, "Pos") == "#VALUE!"
    assert udfs.KAPPA_PPA_NPA(GRANTS, "Positive") == "#VALUE!"


def test_an_undefined_rate_spoils_only_its_own_row():
    ppa, npa, overall = udfs.KAPPA_PPA_NPA([[0, 0], [0, 20]])
    assert ppa == ["#DIV/0!"] * 3
    assert udfs.KAPPA_PPA_NPA([[None, None], [None, 20]]) == [ppa, npa, overall]
    assert npa == overall == [1, approx(20 / (20 + 1.959963984540054**2)), 1]


def test_categories_worked_by_hand():
    table = [["a", "b", "c", "unused"], [6, 2, 0, 0], [0, 5, 1, 0], [1, 0, 5, 0], [0, 0, 0, 0]]
    rows = udfs.KAPPA_CATEGORIES(table)
    assert rows[1] == ["a", 8, 7, 32 / 47, 12 / 15, 3 / 8]
    assert rows[4] == ["unused", 0, 0, "#DIV/0!", "#DIV/0!", 0]


def test_the_report_keeps_its_rows_in_their_places():
    assert udfs.KAPPA_REPORT([["y", "n"], *GRANTS])[:20] == [
        ["Items", 50],
        ["Categories", 2],
        ["Weights", "none"],
        ["Observed agreement (po)", 0.7],
        ["Chance agreement (pe)", 0.5],
        ["Kappa", 0.4],
        ["Standard error", approx(0.12699606293110036)],
        ["Confidence level", 0.95],
        ["Lower limit", approx(0.15109229047666)],
        ["Upper limit", approx(0.64890770952334)],
        ["Interval method", "Wald"],
        ["Band (Landis and Koch)", "Fair"],
        ["Maximum kappa (unweighted)", 0.8],
        ["z (test of kappa = 0)", approx(2.8867513459481278)],
        ["p (two-sided)", approx(0.0038924171)],
        ["PABAK", 0.4],
        ["Gwet's AC1", approx(41 / 101)],
        ["Raw agreement", 0.7],
        ["Row totals (rater A)", "y: 25; n: 25"],
        ["Column totals (rater B)", "y: 30; n: 20"],
    ]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ([[950, 50], [50, 950]], []),
        (GRANTS, ["spans bands"]),
        ([[10, 4], [5, 10]], ["spans bands", "fewer than 30"]),
        ([[85_000, 5_000], [5_000, 5_000]], ["dominates"]),
    ],
)
def test_cautions_appear_only_where_they_apply(table, expected):
    cautions = [text for label, text in udfs.KAPPA_REPORT(table) if label == "Caution"]
    assert len(cautions) == len(expected)
    assert all(words in text for words, text in zip(expected, cautions, strict=True))


def test_the_sentence():
    assert udfs.KAPPA_SENTENCE(READINGS) == (
        "Two raters classified 222 items into 2 categories and agreed on 94.1%; "
        "Cohen's kappa (unweighted) was 0.86 (95% CI 0.79 to 0.93, Wald interval)."
    )
    assert "(quadratic weights) was 0.77 (90% CI" in udfs.KAPPA_SENTENCE(ANXIETY, 90, "quadratic")


def test_rounding_never_flatters():
    assert "agreed on 99.99%" in udfs.KAPPA_SENTENCE([[5_000, 1], [0, 4_999]])
    assert "was 0.99980 (95% CI 0.99" in udfs.KAPPA_SENTENCE([[5_000, 1], [0, 4_999]])
    assert "was 0.604 " in udfs.KAPPA_SENTENCE([[401, 99], [99, 401]])
    assert "was 0.00 " in udfs.KAPPA_SENTENCE([[1, 3], [4, 12]])


def test_raters_gives_the_peers_values_and_says_what_it_read():
    record = next(r for r in reference("peers")["records"] if r["id"] == "krippendorff-12x4")
    peer = {name: value for r in record["results"] for name, value in r["values"].items()}
    rows = udfs.KAPPA_RATERS(record["ratings"], None, "quadratic")
    names = [f"{name}.quadratic" for name in ("fleiss", "conger", "gwet", "bp")]
    for row, name in zip(rows[1:6], [*names, "alpha.interval"], strict=True):
        assert row[1:3] == approx([peer[name], peer[f"{name}.se"]], 1e-9)
    notes = {row[0]: row[1] for row in rows[6:]}
    assert (notes["Items used"], notes["Items dropped"], notes["Weights"]) == (11, 1, "quadratic")
    assert notes["Interval method"] == "beta"
    by_t = udfs.KAPPA_RATERS(record["ratings"], None, None, None, None, "t")
    # Student's t for 10 degrees of freedom.
    assert by_t[1][3] == approx(peer["fleiss.none"] - 2.228138852 * peer["fleiss.none.se"])


WORDS = "linear quadratic score wald null z ac1 mcnemar ordinal interval ratio 2k Total Sum - + NA"
CELLS = st.one_of(
    st.integers(0, 4).map(float),
    st.sampled_from([None, True, False, "", "#N/A", -2146826243, 10**400, 2.0**53, 0.95]),
    st.sampled_from(
        [*WORDS.split(), "Row Labels", "(blank)", "kappa table:", "1e999", "9" * 5_000]
    ),
    st.floats(),
    st.text(max_size=3),
    st.decimals(allow_nan=False),
    st.just(datetime(2024, 1, 2)),
)


@st.composite
def ranges(draw):
    """Mostly sound numbers, so that odd cells reach the arithmetic too."""
    height = draw(st.integers(1, 4))
    width = draw(st.sampled_from([height, height, 1, 3]))
    grid = [[float(draw(st.integers(0, 3))) for _ in range(width)] for _ in range(height)]
    for _ in range(draw(st.sampled_from([0, 1, 2, 12]))):
        grid[draw(st.integers(0, height - 1))][draw(st.integers(0, width - 1))] = draw(CELLS)
    return grid


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
@settings(max_examples=150)
@given(st.data())
def test_no_cell_content_raises_or_gives_what_a_cell_cannot_hold(function, data):
    others = st.one_of(st.none(), st.none(), st.sampled_from(WORDS.split()), CELLS, ranges())
    result = function(data.draw(ranges()), *(data.draw(others) for _ in function.arguments[1:]))
    rows = result if isinstance(result, list) else [[result]]
    assert len({len(row) for row in rows}) == 1
    for cell in (cell for row in rows for cell in row):
        assert type(cell) is str or (type(cell) in (int, float) and math.isfinite(cell))


@pytest.mark.parametrize("label", ["x" * 256, "\N{GRINNING FACE}" * 128], ids=["letters", "pairs"])
def test_a_label_too_long_for_a_block_is_refused_with_the_reason(label):
    table, ratings = [["", "a", label], ["a", 20, 5], [label, 10, 15]], [["a"], [label]] * 3
    assert udfs.KAPPA_CATEGORIES(table) == udfs.KAPPA_TABLE(ratings, ratings) == "#VALUE!"
    for reason in (udfs.KAPPA_CHECK(table), udfs.KAPPA_CHECK_RATINGS(ratings, ratings)):
        assert reason.startswith("Category 2, ")
        assert "has 256 characters" in reason
    assert udfs.KAPPA(table) == 0.4


def test_no_block_holds_text_too_long_for_excel():
    label = "x" * 255
    table = [["", label, "b"], [label, 200, 0], ["b", 1, 1]]
    ratings = [["r" * 300, "s" * 300], *[[label, label.upper()]] * 20, ["b", "b"], ["b", label]]
    pair = [[[row[at]] for row in ratings] for at in (0, 1)]
    blocks = (udfs.KAPPA_REPORT(table), udfs.KAPPA_CATEGORIES(table), udfs.KAPPA_RATERS(ratings))
    for block in (*blocks, udfs.KAPPA_TABLE(*pair)):
        assert isinstance(block, list)
        assert max(len(str(cell)) for row in block for cell in row) <= 255


@pytest.mark.parametrize("yes", [True, 1.0, "TRUE"])
def test_labels_add_headings_and_change_no_figure(yes):
    measured = [[3.1], [4.4], [5.2], [7.9]], [[3.0], [4.9], [5.1], [7.2]]
    for function, arguments, second_name in (
        (udfs.KAPPA_PPA_NPA, (GRANTS, None, 0.9), "NPA"),
        (udfs.KAPPA_ACCURACY, (GRANTS, None, 0.1, 0.9), "Specificity"),
        (udfs.KAPPA_BLAND_ALTMAN, (*measured, 0.9, None, None), "Lower limit of agreement"),
    ):
        top, *rows = function(*arguments, yes)
        assert (top[1:], rows[1][0]) == (["Estimate", "Lower 90%", "Upper 90%"], second_name)
        assert [row[1:] for row in rows] == function(*arguments) == function(*arguments, False)
        assert function(*arguments, "perhaps") == "#VALUE!"
