"""A shortcut gives the engine less to read, and must change no value."""

import random
import unicodedata
from collections import Counter

import pytest
from pytest import approx

from kappa_xl.recompute import refresh
from kappa_xl.recompute.engine import runtime
from kappa_xl.recompute.engine.loading import package_of
from kappa_xl.recompute.evaluation import shortcuts
from kappa_xl.recompute.evaluation.spelling import loose_form
from kappa_xl.recompute.graph import verifier
from kappa_xl.xlsx.cells import Address
from tests.recompute.books import Formula, book, recomputed, stored_values
from tests.recompute.odd_formulas import ODD, WORDS

CRITERIA = ["<>a", "<>", "=", "*", "?", ">0", "<1", "<=0", ">a", "a~*", "<>0", -1, "Mar1"]
# The formulas stand in row # of column H. Column E has a criterion for each row.
FORMULAS = (
    *("COUNTIF(D!A:A,E#)", "COUNTIF(D!$A$1:A#,D!A#)", 'COUNTIF(D!$A$2:$A$400,E#&"")'),
    *("COUNTIFS(D!A:A,E#,D!B:B,D!B#)", "COUNTIFS(D!$A$2:$A$400,E#,D!$B$1:$B$399,D!B#)"),
    *("SUMIF(D!A:A,E#,D!C:C)", "SUMIFS(D!$C$1:C#,D!$A$1:A#,E#)", "COUNTIF(H$1:H{above},1)+1"),
    *("VLOOKUP(E#,D!A:C,3,FALSE)", "MATCH(E#,D!$B$3:$B$150,0)", "_xlfn.XLOOKUP(E#,D!A:A,D!C:C)"),
    *("MATCH(D!A#,D!$A$1:A#,0)", "COUNTA(D!$A$1:A#)", "COUNT(D!$A$1:C#)", "COUNTBLANK(D!$A$1:A#)"),
    *(
        "SUM(D!$B$1:B#)",
        "MAX(D!$A$1:A#)",
        "MIN(D!$C$1:C#)",
        "AVERAGE(D!C:C)+AVERAGEIF(D!A:A,E#,D!C:C)",
    ),
)


def in_each_row(formula, rows, criteria):
    cells = {"G1": "=KAPPA(B2:C3)+0*COUNTA(H:H)"}
    for row, criterion in enumerate(criteria, 2):
        text = formula.replace("#", str(row)).replace("{above}", str(row - 1))
        cells |= {f"E{row}": criterion, f"H{row}": Formula(text, None)}
    data = {f"{c}{n}": v for n, row in enumerate(rows, 1) for c, v in zip("ABC", row, strict=True)}
    return book(cells, sheets={"D": data})


@pytest.fixture
def cells_read(monkeypatch):
    """The size of each range that the engine is given."""
    from kappa_xl.recompute.evaluation import engine_book

    sizes, spell = [], engine_book.reference_text
    monkeypatch.setattr(
        engine_book, "reference_text", lambda area, n: sizes.append(area.size) or spell(area, n)
    )
    return sizes


@pytest.mark.parametrize(
    "formula",
    ["COUNTIF(D!A:A,E#)", "VLOOKUP(E#,D!A:C,3,FALSE)", "COUNTA(D!$A$1:A#)-#+1"],
)
def test_a_formula_in_each_row_reads_a_few_cells_for_each(formula, cells_read):
    ids = [f"S{number}" for number in random.Random(0).sample(range(10**6), 2_000)]
    content = in_each_row(formula, [(name, "x", 1) for name in ids], sorted(ids)[1:])
    values = stored_values(refresh(content).content)
    assert {values[f"H{row}"] for row in range(2, 2_001)} == {1}
    assert sum(size for size in cells_read if size < 10**6) < 100 * len(ids)
    assert sum(size > 10**6 for size in cells_read) < 10


def test_a_large_table_is_counted_exactly():
    chance, labels = random.Random(0), ["Low", "Höhe", 0, 1]
    rows = [chance.choices([*labels, None], k=3) for _ in range(5_000)]
    values = recomputed(in_each_row('COUNTIFS(D!A:A,E#,D!B:B,"low")', rows, labels))
    expected = Counter(first for first, second, _ in rows if second == "Low")
    assert [values[f"H{row}"] for row in range(2, 6)] == [expected[label] for label in labels]


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("seed", range(4))
def test_a_shortcut_gives_what_the_whole_range_gives(formula, seed, monkeypatch):
    # Even the values that would not be written are compared.
    monkeypatch.setattr(verifier.Verifier, "other_regions", lambda *_: {})
    chance = random.Random(f"{formula}{seed}")
    odd = [each for each in ODD if seed == 0 or not str(each).startswith("#")]
    entries = [*chance.sample(WORDS, 4), *chance.sample(odd, 6 * seed + 4), 0, 1, 2.5, None]
    rows = [[*chance.choices(entries, k=2), chance.randint(-9, -1)] for _ in range(200)]
    rows[:70] = [["Pos", None, None]] * 70 if seed == 3 else rows[:70]
    criteria = [each for each in chance.choices(entries * 2 + CRITERIA, k=220) if each != "="]
    content = in_each_row(formula, rows, criteria)
    quick = stored_values(refresh(content).content)
    monkeypatch.setattr(shortcuts.Shortcuts, "applied", lambda _, expression, *__: expression)
    whole = stored_values(refresh(content).content)
    assert quick == approx(whole)
    assert sum(cell.startswith("H") for cell in whole) > 100


def test_every_two_characters_that_the_engine_takes_for_the_same_have_one_loose_form():
    letters = [chr(code) for code in (*range(32, 0x3400), *range(0xF900, 0xFFFE))]
    in_words = ("Lu", "Ll", "Lo", "Nd", "No", "Zs", "Cf", "Pd", "Po", "Sm")
    texts = [f"a{each}b" for each in letters if unicodedata.category(each) in in_words] + ["ab"]
    engine, count, place = runtime.load(package_of([b"", b""], False)), len(texts), Address(1, 1, 1)
    for row, text in enumerate(texts, 1):
        engine.set(Address(0, row, 1), text)
    in_order = f"LET(v,SORT(s_0!A1:A{count}),a,DROP(v,1),b,DROP(v,-1),FILTER(HSTACK(a,b),a=b))"
    pairs = engine.evaluate(in_order, place)
    engine.close()
    assert len(pairs) > 500
    assert [pair for pair in pairs if loose_form(pair[0]) != loose_form(pair[1])] == []


def test_a_running_sum_for_each_group_reads_a_few_cells_for_each_row(cells_read):
    draw = random.Random(0)
    rows = [(draw.choice(["north", "south", "west"]), "x", number) for number in range(2_000)]
    formula = "SUMIF(D!$A$1:A#,D!A#,D!$C$1:C#)"
    values = stored_values(refresh(in_each_row(formula, rows, [1] * 1_999)).content)
    totals = Counter({rows[0][0]: 0})
    for row, (group, _, number) in enumerate(rows[1:], 2):
        totals[group] += number
        assert values[f"H{row}"] == totals[group]
    assert sum(size for size in cells_read if size < 10**6) < 100 * len(rows)
