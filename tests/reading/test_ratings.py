"""Each rule for reading ratings."""

from datetime import datetime

import numpy as np
import pytest

import kappa_xl
from kappa_xl.catalogue import FUNCTIONS

CHECK = FUNCTIONS["KAPPA_CHECK_RATINGS"]


def column(values):
    return [[value] for value in values]


def table(a, b, categories=None):
    return FUNCTIONS["KAPPA_TABLE"](column(a), column(b), categories and column(categories))


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Cost", "cost ", True),
        ("cost", "cost\0", True),
        ("not seen", "not\r\nseen", True),
        ("cost", "\N{NO-BREAK SPACE}cost\u200b", True),
        ("caf\u00e9", "CAFE\u0301", True),
        (1, "1", True),
        (1.0, "1.0", True),
        (True, "1", True),
        ("TRUE", True, True),
        (0.1 + 0.2, "0.3", True),
        ("1.50E+00", 1.5, True),
        ("\N{FULLWIDTH DIGIT TWO}", 2, True),
        ("1E1", 10, False),
        ("1.1", "1.10", False),
        (1, "1+", False),
        ("12345678901234567", "12345678901234568", False),
    ],
)
def test_when_two_cells_are_one_label(first, second, same):
    assert kappa_xl.cross_table([first], [second]).size == (1 if same else 2)


def test_the_table_is_square_and_marked():
    assert table(["b", "a", "a", "c"], ["b", "b", "a", "a"]) == [
        ["kappa table: A \\ B (3 categories) (unordered)", "a", "b", "c"],
        ["a", 1, 1, 0],
        ["b", 0, 1, 0],
        ["c", 1, 0, 0],
    ]


def test_labels_that_look_like_numbers_survive_the_trip_through_a_table():
    a, b = ["1.1", "1.10", "2.0", "007"], ["1.1", "1.10", 2, "007"]
    assert table(a, b) == "#VALUE!"
    counted = FUNCTIONS["KAPPA_TABLE"](column(a), column(b), None, "ratings")
    assert counted[0][1:] == [1.1, "1.10", 2, "007"]
    assert FUNCTIONS["KAPPA"](counted) == 1


def test_what_means_not_rated():
    a, b = ["None", "y", None, "NA", "n/a", "NaN", " ", "y"], ["None", "y", *"yyyyy", np.nan]
    assert table(a[::-1], b[::-1])[1:] == [["None", 1, 0], ["y", 0, 1]]
    assert "Items used: 2. Items dropped: 6." in CHECK(column(a[::-1]), column(b[::-1]))
    assert table(["y", "NA"], ["y", "na"], ["y", "NA"])[1:] == [["y", 1, 0], ["NA", 0, 1]]
    assert table(["y", None], ["y", "y"], ["y", "(blank)"])[1:] == [["y", 1, 0], ["(blank)", 1, 0]]


def test_merged_spellings_are_reported():
    assert '"Cost" = "cost "' in CHECK([["Cost", "cost "], ["x", "x"]] * 2)


def test_a_heading_row_is_named_in_the_result():
    a, b = ["Ann", "y", "y", "n", "n"], ["Bo", "y", "n", "n", "n"]
    assert table(a, b) == [
        ["kappa table: Ann \\ Bo (unordered)", "n", "y"],
        ["n", 2, 0],
        ["y", 1, 1],
    ]
    assert table([None, *a, None], [None, *b, None]) == table(a, b)
    assert ["Heading row", '"Ann", "Bo"', "", "", ""] in FUNCTIONS["KAPPA_RATERS"](
        list(zip(a, b, strict=True))
    )


@pytest.mark.parametrize(
    "rows", [[["p", "q"], ["y", "y"], ["y", "rare"]], [["Kode", "Kode"], ["y", "n"], ["y", "n"]]]
)
def test_a_first_row_that_may_be_an_item_is_refused_until_categories_settle_it(rows):
    assert FUNCTIONS["KAPPA_FLEISS"](rows) == "#VALUE!"
    assert "could be headings or an item" in CHECK(rows)
    assert "Items used: 2." in CHECK(rows, None, [["y", "n", "rare"]])
    assert "Items used: 3." in CHECK(rows, None, [["y", "n", "rare", "p", "q", "Kode"]])


def test_a_column_of_ids_is_refused():
    rows = [[item, item % 2, 1] for item in range(5)]
    assert FUNCTIONS["KAPPA_FLEISS"](rows) == "#VALUE!"
    assert "column 1 look like item ids" in CHECK(rows)
    assert CHECK(rows[:4]).startswith("OK")
    assert CHECK([[1, 2], [2, 1], [3, 3], [4, 5], [5, 4], [6, 6]]).startswith("OK")  # rankings


BINARY = [[0, 0], [1, 1], [1, 0]] * 3


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([["ID", "R1", "R2"], *([n, n + 10.1, n + 10.4] for n in range(1, 9))], "item ids"),
        ([["Ann", "Bo"], ["grade", "grade"], *[["y", "n"]] * 5], "Only Ann uses"),
        ([[n, 30.1 - n, 30.4 - n] for n in range(1, 9)], "item ids"),
        ([*BINARY, [6, 3]], "sums of the rows above"),
        ([[0, 0, 4], [1, 3, 0], [2, 1, 1]] * 3, "Every row adds up to 4"),
    ],
)
def test_what_only_looks_like_ratings_is_refused(rows, words):
    assert FUNCTIONS["KAPPA_FLEISS"](rows) == "#VALUE!"
    assert words in CHECK(rows)


def test_python_arguments_are_not_taken_apart():
    assert kappa_xl.cross_table([9, 99], [9, 9], missing="99").labels == (9,)
    with pytest.raises(kappa_xl.InputError, match="as a list"):
        kappa_xl.cross_table({"a": 1}, {"a": 2})


def test_declared_categories():
    assert table([1, 3], [1, 3], [3, 2, 1])[1:] == [[3, 1, 0, 0], [2, 0, 0, 0], [1, 0, 0, 1]]
    assert table([1, 4], [1, 3], [1, 2, 3]) == "#VALUE!"
    assert '"4" in row 2 of ratings_a' in CHECK(column([1, 4]), column([1, 3]), [[1, 2, 3]])
    assert "declared twice" in CHECK([[1, 1], [2, 2]], None, [[1, 2, "1.0"]])


@pytest.mark.parametrize(
    ("labels", "ordered"), [([10, 9, 8], True), ([1, 2, 5], False), (["a", "b", "c"], False)]
)
def test_only_evenly_spaced_numbers_have_an_order_of_their_own(labels, ordered):
    rows = [[label, label] for label in labels] * 2
    expected = 1 if ordered else "#VALUE!"
    assert FUNCTIONS["KAPPA_WEIGHTED"](table(labels * 2, labels * 2)) == expected
    assert FUNCTIONS["KAPPA_FLEISS"](rows, "linear") == expected
    assert FUNCTIONS["KAPPA_FLEISS"](rows, "linear", [labels]) == 1


def test_alpha_and_the_icc_need_numbers_or_an_order():
    rows = [["a", "a"], ["b", "b"], ["c", "c"]] * 2
    assert "needs an order" in CHECK(rows, None, None, "ordinal")
    assert FUNCTIONS["KAPPA_ALPHA"](rows, "ordinal", [["c", "a", "b"]]) == 1
    for option in ("interval", "ratio", 2.0):
        assert 'needs numbers, but "a"' in CHECK(rows, None, None, option)
    assert FUNCTIONS["KAPPA_ALPHA"]([[-1, 0], [2, 2]], "ratio") == "#NUM!"


def test_the_icc_of_a_mean_refuses_gaps():
    rows = [[7, None, None], [1, 2, 2], [3, None, 4], [5, 5, 6]]
    assert FUNCTIONS["KAPPA_ICC"](rows, "2k") == "#VALUE!"
    assert "item 3 has a gap" in CHECK(rows, None, None, "2k")


@pytest.mark.parametrize(
    ("a", "b", "code"),
    [
        ([1, 2, 1], [1, 2], "#VALUE!"),
        ([1, "#N/A"], [1, 2], "#N/A"),
        ([1, datetime(2024, 1, 2)], [1, 2], "#VALUE!"),
        ([None, None], [None, None], "#DIV/0!"),
        (range(1_001), range(1_001), "#NUM!"),
    ],
)
def test_bad_ratings(a, b, code):
    assert table(a, b) == code


@pytest.mark.parametrize(
    "convert",
    [
        list,
        np.array,
        lambda v: np.array(v, dtype=np.uint8) + 200,
        lambda v: np.array(v, dtype=np.int8) * 60,
        lambda v: np.array(v) * 10**12,
        lambda v: np.array([*v, np.nan]),
        lambda v: np.array(v).astype(str),
        lambda v: np.ma.masked_equal([*v, 9], 9),
    ],
)
def test_python_sequences(convert):
    counted = kappa_xl.cross_table(convert([0, 0, 2, 2, 2]), convert([0, 2, 2, 2, 2]))
    assert counted.counts.tolist() == [[1, 1], [0, 3]]


MEASURED = [[50.25 + 3 * n, 51.0 + 3 * n + (-1) ** n * (n % 4)] for n in range(12)]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([[2023, 2024], *MEASURED], "could be headings"),
        ([[1, 2], *MEASURED], "could be headings"),
        ([[a, b, a - b] for a, b in MEASURED], "is the sum"),
        ([[a, b, (a + b) / 2] for a, b in MEASURED], "is the mean"),
        ([*MEASURED, np.mean(MEASURED, 0).tolist(), np.std(MEASURED, 0).tolist()], "the means"),
    ],
)
def test_what_only_looks_like_measurements_is_refused_until_confirmed(rows, words):
    assert FUNCTIONS["KAPPA_ICC"](rows) == "#VALUE!"
    assert words in CHECK(rows, None, None, 2)
    assert isinstance(FUNCTIONS["KAPPA_ICC"](rows, 2, "ratings"), float)


@pytest.mark.parametrize("stray", ["NULL", 99, "k.A.", "н/д", "not rated"])
def test_a_code_for_not_rated_stops_until_it_is_named(stray):
    rows = [["ja", "ja"], ["nein", "nein"], ["ja", "nein"]] * 10
    assert CHECK(rows).startswith("OK")
    fleiss, spoiled = FUNCTIONS["KAPPA_FLEISS"], [*rows, ["ja", stray]]
    assert fleiss(spoiled) == "#VALUE!"
    assert "may mean not rated" in CHECK(spoiled)
    assert fleiss(spoiled, None, None, None, stray) == pytest.approx(1 / 3)  # po 2/3, pe 1/2


def test_initials_that_spell_na_are_a_heading():
    rows = [["JB", "NA", "TK"], *[["y", "y", "n"], ["n", "n", "n"]] * 4]
    assert FUNCTIONS["KAPPA_FLEISS"](rows) == 0.25  # po 2/3, pe 5/9


def test_python_callers_meet_no_guess():
    assert kappa_xl.read_ratings([[n, n % 2, 1] for n in range(9)]).n_used == 9
