"""Selected cells that would give a plausible wrong figure, and ordinary ones like them."""

from random import Random
from statistics import mean, stdev

import pytest

from kappa_xl.catalogue import FUNCTIONS
from tests.report.support import PAIRS

KAPPA, WEIGHTED, CHECK_TABLE = (FUNCTIONS[f"KAPPA{end}"] for end in ("", "_WEIGHTED", "_CHECK"))
FLEISS, ICC, CHECK = (FUNCTIONS[f"KAPPA_{end}"] for end in ("FLEISS", "ICC", "CHECK_RATINGS"))
# For the grant proposals po is 0.7, and the pooled share of yes is 0.55.
RIGHT = pytest.approx((0.7 - 0.505) / (1 - 0.505))
random = Random(3)
WORDS = random.sample([list(pair) for pair in PAIRS], 50)
BITS = [[int(label == "yes") for label in pair] for pair in WORDS]
# Made-up blood pressures.
PRESSURES = [
    [at + random.randint(-6, 6) for _ in "ab"] for at in random.choices(range(100, 170), k=30)
]
RATERS, NAMES = ["Rater 1", "Rater 2"], ["Ann", "Bo"]


def beside(rows, headings, heading, make):
    return [[*headings, heading], *([*row, make(row)] for row in rows)]


def below(rows, *summaries):
    return [NAMES, *rows, *([make(each) for each in zip(*rows, strict=True)] for make in summaries)]


MISLEADING = {
    "a mean and more": (
        [[*NAMES, "Mittel", "s"], *([*row, mean(row), stdev(row)] for row in PRESSURES)],
        "Mittel is the mean",
    ),
    "means below": (below(PRESSURES, mean, stdev), "holds the means"),
    "a result below": ([NAMES, *WORDS, ["Kappa", 0.4]], "a number under a column of words"),
    "years for headings": ([[2019, 2023], *PRESSURES], "could be headings or an item"),
    "frequencies": (
        [[*NAMES, "Anzahl"], [1, 1, 20], [1, 0, 5], [0, 1, 10], [0, 0, 15]],
        "how many items each row stands for",
    ),
    "thousands": (
        [
            [10 * a / 1000 if a > 120 else 8 * a for a in row]
            for row in [[121.3, 122.7], [130.1, 129.9], *[[at, at + 1] for at in range(100, 110)]]
        ],
        "thousands",
    ),
    "a heading on one side": (
        [[a, b] for a, (_, b) in zip(["Rater 1", *(a for a, _ in WORDS)], WORDS, strict=False)],
        "could be headings or an item",
    ),
    **{
        spelling: ([*WORDS, ["yes", spelling], [spelling, "no"]], "would count as two categories")
        for spelling in ("yés", "y-es", "yes.", "**yes**", "<b>yes</b>&nbsp;", "\x1b[31myes\x1b[0m")
    },
}


@pytest.mark.parametrize("case", MISLEADING)
def test_an_error_that_the_check_explains(case):
    rows, words = MISLEADING[case]
    assert (FLEISS(rows), ICC(rows)) == ("#VALUE!", "#VALUE!")
    assert words in CHECK(rows)


# The doubt, and the layout that settles it.
DOUBTFUL = {
    "letters for headings": (
        [["A", "B"], *[["BA"[bit] for bit in row] for row in BITS]],
        "could be headings",
        "headings",
    ),
    "numbers for headings": ([[1, 2], *BITS], "could be headings", "headings"),
    "initials": (
        [["y" if label == "yes" else "yes" for label in row] for row in WORDS],
        "would count as two categories",
        "ratings",
    ),
}


@pytest.mark.parametrize("case", DOUBTFUL)
def test_a_layout_settles_a_doubt(case):
    rows, words, layout = DOUBTFUL[case]
    assert FLEISS(rows) == "#VALUE!"
    assert words in CHECK(rows)
    assert FLEISS(rows, None, None, layout) == RIGHT


def test_categories_settle_genotypes():
    rows = [["DD" if bit else "Dd" for bit in row] for row in BITS]
    assert FLEISS(rows) == "#VALUE!"
    assert "letter case" in CHECK(rows)
    assert FLEISS(rows, None, [["DD", "Dd"]]) == RIGHT


def test_a_column_that_only_statistics_could_tell_from_a_rater_is_used_and_named():
    rows = beside(PRESSURES, NAMES, "Device C", lambda row: row[0] + 40 + row[1] % 7)
    assert ICC(rows) == ICC(rows, 2, "ratings")
    assert "Raters: 3." in CHECK(rows, None, None, 2)


@pytest.mark.parametrize(
    "rows",
    [
        [NAMES, *WORDS[:20], NAMES, *WORDS[20:]],
        [NAMES, ["(0-1)", "(0-1)"], *BITS],
    ],
    ids=["repeated headings", "units"],
)
def test_a_range_leaves_out_what_a_report_does(rows):
    assert FLEISS(rows) == RIGHT


@pytest.mark.parametrize(
    "labels",
    [
        ("3+4", "4+3"),
        ("4a", "4b"),
        ("A", "A*"),
        ("S", "SDD"),
        ("<=0.25", ">=4"),
        ("*", "***"),
        ("*1/*1", "*1/*2"),
    ],
)
def test_ordinary_labels_raise_no_doubt(labels):
    rows = [[labels[bit] for bit in row] for row in BITS] + [[n, n] for n in (1, 2, 3, 5)] * 3
    rows = rows if labels[0] in ("4a", "<=0.25") else rows[:50]
    assert CHECK(rows).startswith("OK")


@pytest.mark.parametrize("headings", [[*NAMES, "Cy"], [*RATERS, "Note"]])
def test_an_empty_column_is_no_stranger(headings):
    rows = [headings, *([a, a if at % 5 else b, None] for at, (a, b) in enumerate(WORDS))]
    assert FLEISS(rows) == FLEISS([row[:2] for row in rows])
    assert CHECK(rows).startswith("OK")


def test_a_rater_with_few_ratings_is_no_stranger():
    rows = [[*NAMES, "Cy"], *[["no", "no", None]] * 27, *[["yes", "yes", "yes"]] * 3]
    assert FLEISS(rows) == 1


def test_roman_stages_are_no_labels_cut_short():
    assert CHECK([[stage] * 2 for stage in ("I", "II", "IIa", "III", "IV")] * 4).startswith("OK")


def test_ids_are_no_counts_of_raters():
    rows = [[at, row.count("yes"), row.count("no")] for at, row in enumerate(WORDS)]
    assert FLEISS([row[1:] for row in rows], None, None, "counts") == RIGHT
    assert "column 1 looks like ids" in CHECK(rows, None, None, None, "counts")


@pytest.mark.parametrize(
    "table",
    [
        [[None, "p", "q", "Summe"], ["p", 20, 6, 25], ["q", 9, 15, 25], ["Summe", 30, 20, 50]],
        [[20, 10, 25], [5, 15, 25], [30, 20, 50]],
        [[20, 5, 25], [10, 15, 25], [None, None, 50]],
        [[0, 20, 5], [1, 10, 15], [None, 30, 20]],
        [[20, 5, 25, 50], [10, 15, 25, 50], [30, 20, 50, 100], [60, 40, 100, None]],
    ],
    ids=["an item in the wrong cell", "two swapped", "one side", "beside codes", "and percentages"],
)
def test_spoiled_totals_are_no_category(table):
    assert KAPPA(table) == "#VALUE!"
    assert "the sums of the others" in CHECK_TABLE(table)


@pytest.mark.parametrize("heading", ["(blank)", "(Leer)", "(en blanco)", "<NA>"])
def test_a_programs_word_for_not_rated_is_no_category(heading):
    table = [["y", 20, 5, 1], ["n", 10, 15, 0], [heading, 0, 2, 7]]
    assert "may mean not rated" in CHECK_TABLE([["Ann", "y", "n", heading], *table])
    assert KAPPA([["Étiquettes de lignes", "y", "n", heading], *table]) == 0.4


def test_weights_do_not_follow_the_alphabet():
    counts = {"low": [20, 5, 1], "mid": [4, 15, 6], "high": [1, 5, 18]}

    def table(order, names=None):
        places = [list(counts).index(key) for key in order]
        rows = ([counts[key][at] for at in places] for key in order)
        names = names or order
        return [["Ann", *names], *([name, *row] for name, row in zip(names, rows, strict=True))]

    right = pytest.approx(0.64)  # 1 - (24 / 75) / (5000 / 5625)
    assert WEIGHTED(table(list(counts)), "linear") == right
    assert WEIGHTED(table(list(counts), ["mild", "moderate", "severe"]), "linear") == right
    foreign, numbered = (
        table(sorted(counts), ["alto", "bajo", "medio"]),
        table(["low", "high", "mid"], [1, 10, 2]),
    )
    for unordered in (table(sorted(counts)), foreign, numbered):
        assert "Weights need an order" in CHECK_TABLE(unordered, "linear")
        assert KAPPA(unordered) == pytest.approx(0.56)  # (53 - 25) / (75 - 25)
