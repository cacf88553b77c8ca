"""LibreOffice calculates made-up workbooks, in three regions. The recompute must not undo that."""

import random
import re
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest
from pytest import approx

from kappa_xl.recompute import ErrorValue, refresh
from kappa_xl.recompute.evaluation.spelling import common_capitals
from kappa_xl.recompute.formulas.functions import NEWER, PORTABLE
from kappa_xl.xlsx.package import Package
from kappa_xl.xlsx.workbook import Workbook
from tests.recompute.books import (
    MANUAL_MODE,
    SAVED_AS_CALCULATED,
    Formula,
    book,
    causes,
    edited,
    stored_values,
)
from tests.recompute.odd_formulas import USES, OddFormulas
from tests.support import convert_with_libreoffice

pytestmark = pytest.mark.libreoffice

REGIONS = {"en-US": "{m}/{d}/2024", "en-GB": "{d:02}/{m:02}/2024", "de-DE": "{d:02}.{m:02}.2024"}
# A is a date as text, B a number as text, C a number, and D a date.
FORMULAS = (
    *("MONTH(DATEVALUE(A#))", "IFERROR(DAY(A#),0)", "A#+0", "IFERROR(A#-D#,-1)", "WEEKDAY(A#)"),
    *("VALUE(B#)", "B#*2", "IFERROR(B#+0,-1)", "ISNUMBER(--B#)", "ROUND(B#,0)", "N(B#)", "B#>C#"),
    *('C#&""', "LEN(C#*1000.5)", "FIXED(C#*1000,1)", 'TEXT(C#,"0.00")', 'TEXT(C#,"0,00")'),
    *('TEXT(D#,"dd/mm/yyyy")', 'TEXT(D#,"TT.MM.JJJJ")', 'TEXT(D#,"mmmm")', "DOLLAR(C#)"),
    *('COUNTIF(C$1:C$12,">"&B#)', "COUNTIF(B$1:B$12,C#)", 'COUNTIF(D$1:D$12,"<"&A#)', "SUM(B#,C#)"),
    *('SUBSTITUTE(C#,",",".")', 'IF(B#=C#&"","same","other")', "VALUE(LEFT(A#,2))", '(C#>1)&""'),
    *('VALUE(SUBSTITUTE(B#,".",","))', "SUMPRODUCT(--(B$1:B$12>B#))", 'COUNTIF(C$1:C$12,">1,5")'),
    # Calc rounds a difference, and takes TRUE for 1.
    *("IF(C#+10.3-C#-10<=0.3,1,0)", "C#>1", "COUNTIF(E$1:E$12,1)", "SUMPRODUCT(--(E$1:E$12=1))"),
)


def made_up(region, seed):
    chance, cells = random.Random(seed), {}
    # Every third workbook holds text from elsewhere, as an instrument's export does.
    written_in = chance.choice(list(REGIONS)) if seed % 3 == 0 else region
    chosen = [*chance.sample(FORMULAS[:-2], 2), chance.choice(FORMULAS)]
    formulas = dict(zip("EFG", FORMULAS[-3:] if seed == 1 else chosen, strict=True))
    for row in range(1, 13):
        number = chance.choice([chance.randint(1, 9), round(chance.uniform(0, 3), 3), 1.5])
        text = chance.choice([str(number), f"{number:.3f}", f"{number * 1000:,.0f}"])
        cells[f"A{row}"] = REGIONS[written_in].format(
            d=chance.randint(1, 14), m=chance.randint(1, 12)
        )
        cells[f"B{row}"] = text.translate(str.maketrans(".,", ",.")) if "de" in written_in else text
        cells[f"C{row}"], cells[f"D{row}"] = number, 45292 + chance.randint(0, 365)
        cells |= {f"{c}{row}": Formula(f.replace("#", str(row)), None) for c, f in formulas.items()}
    return book({}, sheets={"D": cells})


def with_kappa(content, reads):
    """A right result that reads every formula."""
    formula = f"KAPPA(B2:C3)+0*COUNTA({reads})"
    row = f'<row r="5"><c r="E5"><f>{formula}</f><v>0.4</v></c></row></sheetData>'
    return edited(content, "</sheetData>", row)


def calculated(contents, folder, region="en-US"):
    paths = [folder / f"{number}.xlsx" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(edited(content, MANUAL_MODE, "", "xl/workbook.xml"))
    return [p.read_bytes() for p in convert_with_libreoffice(paths, "xlsx", folder / "out", region)]


@pytest.mark.parametrize("region", REGIONS)
def test_a_correct_workbook_is_current_or_not_verified_and_never_changed(tmp_path, region):
    probe = {"E1": Formula('DATEVALUE("2024-04-03")&" "&1.5', None)}
    probe["E2"] = Formula(f'DATEVALUE("{REGIONS[region].format(d=3, m=4)}")', None)
    first, *others = calculated(
        [book(probe), *(made_up(region, seed) for seed in range(60))], tmp_path, region
    )
    in_region = {"E1": "45385 1,5" if region == "de-DE" else "45385 1.5", "E2": 45385}
    assert in_region.items() <= stored_values(first).items()
    results = [refresh(with_kappa(content, "D!E1:G12")) for content in others]
    assert [cell for each in results for cell in each.stale] == []
    assert {bool(each.problems) for each in results} == {True, False}


def is_same(ours, theirs):
    """LibreOffice saves TRUE as 1 in a cell with no format, and has error codes of its own."""
    if isinstance(ours, ErrorValue):
        return isinstance(theirs, ErrorValue)
    if isinstance(ours, str) and isinstance(theirs, str):
        return ours.replace(",", ".") == theirs.replace(",", ".")
    return theirs == (approx(ours, rel=1e-8, abs=1e-13) if isinstance(ours, float) else ours)


def values_of(content, sheet):
    opened = Workbook(Package(content))
    return {c.a1: v for c, v in opened.sheets[opened.sheet_index(sheet)].cells.values.items()}


def test_the_odd_formulas_use_every_portable_function():
    used = {name for use in USES for name in re.findall(r"([A-Z][A-Z.0-9]*)\(", use)}
    assert {name for name in PORTABLE - NEWER if name[:1].isupper()} - used == {"LET", "SINGLE"}


@pytest.mark.parametrize("region", REGIONS)
def test_each_function_gets_libreoffices_value_or_none(tmp_path, region):
    odd = OddFormulas(random.Random(region))
    for use in USES * 12:
        odd.add(use)
    content = book({"E5": Formula("KAPPA(B2:C3)", 0.4)}, sheets={"D": odd.data, "F": odd.formulas})
    [saved] = calculated([content], tmp_path, region)
    ours, theirs = values_of(refresh(content).content, "F"), values_of(saved, "F")
    wrong = [odd.formulas[cell].text for cell in ours if not is_same(ours[cell], theirs[cell])]
    assert wrong == []
    assert len(odd.formulas) / 2 < len(ours) < len(odd.formulas)


def test_every_common_letter_is_matched_in_either_case_as_libreoffice_does(tmp_path):
    cells = {}
    for row, (capital, small) in enumerate(common_capitals().items(), 1):
        same = f"COUNTIF(A{row},B{row})+(A{row}=B{row})+MATCH(A{row},B{row}:C{row},0)"
        cells |= {f"A{row}": f"a{chr(capital)}a", f"B{row}": f"a{small}a"}
        cells[f"D{row}"] = Formula(f"{same}+EXACT(LOWER(A{row}),B{row})", None)
    content = book({"E5": Formula("KAPPA(B2:C3)", 0.4)}, sheets={"D": cells})
    [saved] = calculated([content], tmp_path)
    assert values_of(refresh(content).content, "D") == values_of(saved, "D")


COUNTS = (
    "COUNTIFS(D!A1:A30,{first},D!B1:B30,{second})",
    "COUNTIFS(D!A:A,{first},D!B:B,{second},D!C:C,{criterion})",
    'SUMIFS(D!E1:E30,D!A1:A30,"="&{first},D!B1:B30,{second})',
    "SUMPRODUCT((D!A1:A30={first})*(D!B1:B30={second}))",
    "SUMPRODUCT(EXACT(UPPER(D!A1:A30),UPPER({first}))*(TRIM(D!B1:B30)=TRIM({second})))",
    "SUMPRODUCT(ISNUMBER(SEARCH({first},D!A1:A30))*ISNUMBER(MATCH(D!B1:B30,{second},0)))",
    'COUNTIFS(D!A1:A30,{first},D!B1:B30,"<>"&{other})',
)
CRITERIA = ['"<>#N/A"', '"<>WAHR"', '"<>"', '"*"', '">0"', '"<>a~b"', '"<>Masse"', '"ok"', "TRUE"]
PAIRS = [("Maße", "Masse"), ("WAHR", "FALSCH"), (True, False), ("1", "01"), ("a*", "ab"), (0, 1)]
PAIRS += [
    ("1+", 1),
    ("é", "e\u0301"),
    ("a~b", "ab"),
    ("Pos", "Pos "),
    ("İyi", "iyi"),
    ("1-2", "3-4"),
]


def odd_study(seed, altered=False):
    """A count table over odd labels, with no values. If altered, one rating is the other."""
    chance = random.Random(seed)
    labels = chance.choice(PAIRS) if seed % 2 else chance.sample(["Pos", "Größe", "Да", "阳性"], 2)
    count, criterion = chance.choice(COUNTS), chance.choice(CRITERIA)
    data = {}
    for row in range(1, 31):
        data |= {f"{column}{row}": chance.choice(labels) for column in "AB"} | {f"E{row}": 1}
        data[f"C{row}"] = chance.choice(["ok", "ok", 1, True, "#N/A", "Maße", None])
    data["A1"], data["B1"] = labels[altered], labels[0]
    cells = {"A2": labels[0], "A3": labels[1], "B1": labels[0], "C1": labels[1]}
    for column, row in ("B2", "C2", "B3", "C3"):
        other = "C1" if column == "B" else "B1"
        text = count.format(first=f"A{row}", second=f"{column}1", other=other, criterion=criterion)
        cells[column + row] = Formula(text, None)
    return cells, data


def exact_kappa(values):
    a, b, c, d = (Fraction(values[cell]) for cell in ("B2", "C2", "B3", "C3"))
    return float(2 * (a * d - b * c) / ((a + b) * (b + d) + (a + c) * (c + d)))


@pytest.mark.parametrize("region", REGIONS)
def test_odd_studies_when_correct_without_values_and_with_a_rating_altered(tmp_path, region):
    seeds = [100 * list(REGIONS).index(region) + number for number in range(50)]
    studies = [odd_study(seed, altered) for seed in seeds for altered in (False, True)]
    saved = calculated(
        [book(cells, sheets={"D": data}) for cells, data in studies], tmp_path, region
    )
    outcomes = Counter()
    for at in range(0, len(studies), 2):
        (cells, data), (_, altered_data) = studies[at : at + 2]
        theirs, after_altering = (values_of(content, "S") for content in saved[at : at + 2])
        try:
            kappa = exact_kappa(theirs)
        except (ZeroDivisionError, TypeError):
            continue
        row = f'<row r="5"><c r="E5"><f>KAPPA(B2:C3)</f><v>{kappa!r}</v></c></row></sheetData>'
        correct = edited(saved[at], "</sheetData>", row)
        assert refresh(correct).content == correct

        without = refresh(book(cells | {"E5": Formula("KAPPA(B2:C3)", None)}, sheets={"D": data}))
        ours = values_of(without.content, "S")
        assert {cell: (theirs | {"E5": approx(kappa)})[cell] for cell in ours} == ours
        assert "E5" in ours or causes(without)
        outcomes["written" if "E5" in ours else "not verified"] += 1

        if after_altering != theirs:
            stored = {
                c: replace(v, stored=theirs[c]) for c, v in cells.items() if isinstance(v, Formula)
            }
            stored["E5"] = Formula("KAPPA(B2:C3)", kappa)
            for settings in (SAVED_AS_CALCULATED, MANUAL_MODE):
                result = refresh(
                    book(cells | stored, sheets={"D": altered_data}, settings=settings)
                )
                assert result.stale or causes(result)
            outcomes["altered"] += 1
    assert min(outcomes[each] for each in ("written", "not verified", "altered")) >= 5
