"""Files as users save them give the clean result, or a message that names the cause."""

import csv
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from kappa_xl.reading.sources.text import read_text
from tests.report.support import (
    LONG,
    PAIRS,
    TABLE,
    WIDE,
    accepted,
    analyses,
    as_text,
    estimate,
    refusal,
    saved,
)
from tests.support import ANXIETY, convert_with_libreoffice, run_command


def accented(rows):
    return as_text(rows, ";").replace("yes", "très").replace("no", "Négatif")


def shouting(rows):
    return [[f" {c.upper()} " if n % 2 else c for c in map(str, row)] for n, row in enumerate(rows)]


VARIANTS = {
    "clean": as_text,
    "semicolons": lambda rows: as_text(rows, ";"),
    "tabs": lambda rows: as_text(rows, "\t"),
    "spaces after commas": lambda rows: as_text(rows, ", "),
    "Windows line ends": lambda rows: as_text(rows, end="\r\n"),
    "old Mac line ends": lambda rows: as_text(rows, end="\r"),
    "byte order mark": lambda rows: accented(rows).encode("utf-8-sig"),
    "UTF-16": lambda rows: accented(rows).encode("utf-16"),
    "Windows-1252": lambda rows: accented(rows).encode("cp1252"),
    "quoted": lambda rows: as_text([[f'"{cell}"' for cell in row] for row in rows]),
    "case and spaces": shouting,
    "empty lines": lambda rows: as_text(rows, end="\n\n"),
    "empty rows": lambda rows: [["", "", ""], *rows[:2], ["", "", ""], *rows[2:], ["", "", ""]],
    "empty columns": lambda rows: [["", *row, ""] for row in rows],
    "title": lambda rows: [["Pilot study", "", ""], [], *rows],
    "title and details": lambda rows: [["Pilot study"], ["Round", 2], [], *rows],
    "tabs after commas": lambda rows: as_text(rows, ",\t"),
    "separator hint": lambda rows: "sep=;\n" + as_text(rows, ";"),
    "remark below": lambda rows: [*rows, [], ["Source: made up"]],
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("rows", [WIDE, LONG, TABLE], ids=["wide", "long", "table"])
def test_variants(tmp_path, rows, variant):
    [found] = analyses(saved(tmp_path, VARIANTS[variant](rows)))
    assert (estimate(found), found["n"], found["n_dropped"]) == (0.4, 50, 0)
    if variant != "Windows-1252":  # a code page is a guess, which the report names
        assert {each.lower() for each in found["categories"]} in (
            {"yes", "no"},
            {"très", "négatif"},
        )


BINARY = [[n, int(a == "yes"), int(b == "yes")] for n, a, b in WIDE[1:]]
ONE_READING = {
    "other summaries below": [WIDE[0], *BINARY, ["Total yes", 25, 30], ["% yes", 50, 60]],
    "a comparator": [["id", "candidate", "reference"], *WIDE[1:]],
    "numbered raters over text ids": [["Item", 1, 2], *([f"S{n}", a, b] for n, a, b in BINARY)],
    "no headings": [list(pair) for pair in PAIRS],
    "no headings, with ids": BINARY,
    "raters named by number": [["id", 1, 2], *BINARY],
    "raters named like labels": [["id", "yes", "no"], *WIDE[1:]],
    "no heading over the ids": [["", 0, 1], *BINARY],
    "ids last, with a plain heading": [["Ann", "Bo", "Nr"], *([a, b, n] for n, a, b in BINARY)],
    "units over numbers": [WIDE[0], ["", "score", "score"], *BINARY],
    "titres": [WIDE[0], *([n, f"1:{20 << a}", f"1:{20 << b}"] for n, a, b in BINARY)],
    "Gleason scores": [
        WIDE[0],
        *([n, f"{3 + a}+{4 - a}", f"{3 + b}+{4 - b}"] for n, a, b in BINARY),
    ],
    "Turkish capitals": [
        WIDE[0],
        *(
            [n, *((("hayır", "evet pozitif"), ("HAYIR", "EVET POZİTİF"))[n % 2][x] for x in pair)]  # noqa: RUF001
            for n, *pair in BINARY
        ),
    ],
    "totals with no heading": ",y,n,\ny,20,5,25\nn,10,15,25\n,30,20,50\n",
    "a German pivot table": "Zeilenbeschriftungen,j,n,(Leer),Gesamtergebnis\nj,20,5,1,26\n"
    "n,10,15,,25\n(Leer),2,,7,9\nGesamtergebnis,32,20,8,60\n",
    "repeated headings": [*WIDE[:20], WIDE[0], *WIDE[20:]],
    "totals below": [WIDE[0], *BINARY, ["Total", 25, 30]],
    "a column of remarks": [
        [*WIDE[0], "note"],
        *([*row, f"seen {row[0] % 3}"] for row in WIDE[1:]),
    ],
    "decimal commas": as_text([WIDE[0], *([n, f"{a},0", b] for n, a, b in BINARY)], ";"),
    "bare counts": "20,5\n10,15\n",
    "counts with a title": "Pilot\n20,5\n10,15\n",
    "counts with totals": ",y,n,Total\ny,20,5,25\nn,10,15,25\nTotal,30,20,50\n",
}


@pytest.mark.parametrize("case", ONE_READING)
def test_layouts_with_one_reading(tmp_path, case):
    [found] = analyses(saved(tmp_path, ONE_READING[case]))
    assert (estimate(found), found["n"]) == (0.4, 50)


# Each has rows that could be items, so they are left out only once the user has seen them.
DOUBTFUL_ROWS = {
    "figures under words": [["a", "b"], *PAIRS, ["Agreed", 35], ["Percent", "70%"]],
    "a result below": [WIDE[0], *BINARY, ["Total yes", 25, 30], ["", "Kappa", 0.4]],
    "a row of units": [WIDE[0], ["", "answer", "answer"], *WIDE[1:]],
    "units in brackets": [["Ann", "Bo"], ["(yes or no)", "(yes or no)"], *PAIRS],
    "a survey's rows of headings": [
        ["Response ID", "Rater 1", "Rater 2"],
        ["{recordId}", "{QID1}", "{QID2}"],
        *WIDE[1:],
    ],
    "two rows of headings": [WIDE[0], ["Probe", "first", "second"], *WIDE[1:]],
    "sums with no caption": [WIDE[0], *BINARY, ["", 25, 30]],
    "a subtotal": [*WIDE[:1], *BINARY[:9], ["Summe", 9, 9], *BINARY[9:]],
    "a median": [WIDE[0], *BINARY, ["Mediana", 1, 1]],
}


@pytest.mark.parametrize("case", DOUBTFUL_ROWS)
def test_a_doubtful_row_is_proposed_as_left_out(tmp_path, case):
    path = saved(tmp_path, DOUBTFUL_ROWS[case])
    assert "may be no item" in refusal(path)
    [found] = accepted(path)
    assert (estimate(found), found["n"]) == (0.4, 50)


def with_column(heading, cell_of):
    return [[*WIDE[0], heading], *([*row, cell_of(row)] for row in WIDE[1:])]


REFUSED = {
    "column numbers or an item": ([[0, 1], *(row[1:] for row in BINARY)], "headings or an"),
    "several codes in long rows": (
        [
            ["id", "coder", "tone", "topic"],
            *([f"T{n // 2}", "AB"[n % 2], n // 2 % 2, n // 4] for n in range(8)),
        ],
        "one rating of the item",
    ),
    "two codes": (
        [["Q1_A", "Q1_B", "Q2_A", "Q2_B"], *([*pair, *pair] for pair in PAIRS)],
        "more than one code",
    ),
    "a column that marks agreement": (
        [["Ann", "Bo", "ok"], *([a, b, "yes" if a == b else "no"] for a, b in PAIRS)],
        "one may be no rater",
    ),
    "a rater with no ratings": ([WIDE[0], *([n, "", b] for n, _, b in WIDE[1:])], '1" is empty'),
    "ditto marks": (
        with_column("note", lambda row: '"' if row[0] in (3, 9) else "x"),
        "lone quotation",
    ),
    "counts with an empty column": ("10,,1\n3,,2\n", "must be square"),
    "a subtotal": ([*WIDE[:1], *BINARY[:9], ["Summe", 9, 9], *BINARY[9:]], '"Summe" in cell A11'),
    "a median": ([WIDE[0], *BINARY, ["Mediana", 1, 1]], '"Mediana" in cell A52'),
    "two coders' codes, stacked": (
        [["coder", "tone", "topic"], *(["AB"[n // 25], *pair] for n, pair in enumerate(PAIRS))],
        "seems to name the raters",
    ),
    "numbered headings with 0 in the corner": (
        "0,1,2,3\n1,9,1,0\n2,1,8,2\n3,0,1,7\n",
        "run 1, 2, 3",
    ),
    "empty": ("", "nothing in it"),
    "not text": (bytes(range(256)) * 9, "not text"),
    "one column": ("a\nyes\nno\nyes\n", "only one column"),
    "one rater": ([row[:2] for row in WIDE], "No two of the columns"),
    "a consensus column": (with_column("Final", lambda row: row[1]), "--raters"),
    "named raters and a consensus": (
        [["id", "Ann", "Bo", "Final"], *([*r, r[1]] for r in WIDE[1:])],
        '"Final"',
    ),
    "a rater with other labels": (
        with_column("Rater 3", lambda row: row[1][0]),
        "--same n=no --same y=yes",
    ),
    "headings or an item": (
        [["A", "B"], ["A", "A"], ["B", "B"], ["B", "A"], ["A", "A"]],
        "could be headings or an item",
    ),
    "an unquoted comma": ([*WIDE, [51, "well", " maybe", "no"]], "cell D52"),
    "an unclosed quote": ([*WIDE[:9], [9, '"yes', "no"], *WIDE[9:]], "quotation mark"),
    "an error value": ([*WIDE, [51, "#N/A", "no"]], "#N/A error in cell B52"),
    "combinations with counts": (
        "a,b,count\ny,y,20\ny,n,5\nn,y,10\nn,n,15\n",
        "--count count",
    ),
    "long rows with odd headings": (
        [["x", "who", "what"], *([f"p{n // 2}", n % 2, n % 3 % 2] for n in range(40))],
        "one rating of the item",
    ),
    "a rater in two spellings": ([*LONG[:-1], ["p49", "B.", "no"]], "would count as two raters"),
    "a blank item": ([*LONG, ["", "A", "no"]], "blank in cell A102"),
    "counts with bare totals": ("20,5,25\n10,15,25\n30,20,50\n", "hold the sums"),
    "counts with unmatched headings": (",B y,B n\nA y,20,5\nA n,10,15\n", "do not match"),
    "counts with a typo": (",y,n\ny,20,five\nn,10,15\n", '"five" in cell C2'),
    "counts or ratings": ("a,b,c\n1,1,2\n2,2,2\n1,2,1\n", "a table of counts or the ratings"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals_name_the_cause(tmp_path, case):
    content, words = REFUSED[case]
    assert words in refusal(saved(tmp_path, content))


def test_a_disagreement_that_spells_the_headings_is_kept(tmp_path):
    rows = [["A", "B"], *(["AB"[rating == "no"] for rating in pair] for pair in PAIRS)]
    assert estimate(accepted(saved(tmp_path, rows), "--raters", "A,B")[0]) == 0.4


def test_decimal_commas_beside_a_missing_code(tmp_path):
    path = saved(tmp_path, "a;b\n1,5;1,5\n2;2\n1,5;1,5\n2;2\n?;2\n")
    assert estimate(analyses(path, "--missing", "?")[0]) == 1
    assert '"?" may mean not rated' in refusal(path)


def test_the_report_names_what_it_took_as_not_rated(tmp_path):
    result = run_command("report", saved(tmp_path, [*WIDE, [51, "Na", "Na"]]))
    assert 'We took "Na" to mean not rated.' in result.stdout


def test_layout_settles_a_small_square(tmp_path):
    path = saved(tmp_path, REFUSED["counts or ratings"][0])
    assert analyses(path, "--layout", "table")[0]["n"] == 14
    assert analyses(path, "--layout", "ratings")[0]["n"] == 3


def test_an_empty_row_and_column_of_a_bare_table_are_zeros(tmp_path):
    [found] = analyses(saved(tmp_path, "11,2,,3\n,,,\n4,15,,6\n7,8,,19\n"), "--layout", "table")
    assert found["table"]["counts"] == [[11, 2, 0, 3], [0] * 4, [4, 15, 0, 6], [7, 8, 0, 19]]


def test_a_larger_bare_table_needs_no_option(tmp_path):
    assert round(estimate(analyses(saved(tmp_path, ANXIETY))[0]), 4) == 0.7335


def test_an_id_column_is_never_a_rater(tmp_path):
    path = saved(
        tmp_path, [["id", "Ann", "Bo"], *([n, n % 5 + 1, n % 5 or 1] for n in range(1, 8))]
    )
    assert analyses(path)[0]["raters"] == ["Ann", "Bo"]
    assert "Doubt" in refusal(saved(tmp_path, WIDE), "--raters", "id,Rater 1")


def workbook(folder, **sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "ratings.xlsx")
    return folder / "ratings.xlsx"


def test_an_item_lettered_n_is_no_count(tmp_path):
    rows = [[letter, at % 2, at % 3 % 2] for at, letter in enumerate("ABCDEFGHIJKLMN")]
    assert analyses(saved(tmp_path, [WIDE[0], *rows]))[0]["n"] == 14


def test_a_sheet_of_notes_needs_no_option(tmp_path):
    path = workbook(tmp_path, Notes=[["Pilot"], ["Made-up data"]], Codes=WIDE)
    assert estimate(analyses(path)[0]) == 0.4


def test_two_spellings_of_one_number_are_pointed_out(tmp_path):
    path = saved(tmp_path, "a,b\n1.5,1.50\n2,2\n2,2\n1.5,1.5\n")
    assert "--same 1.50=1.5" in refusal(path)
    [found] = analyses(path, "--layout", "ratings")
    assert '"1.5", "1.50" would count as two' in found["cautions"][0]


def test_sheets_and_ranges(tmp_path):
    path = workbook(tmp_path, Codes=WIDE, Counts=[["Pilot"], *TABLE, ["kappa", 0.4]])
    assert '"Codes", "Counts"' in refusal(path)
    assert 'no sheet "Other"' in refusal(path, "--sheet", "Other")
    assert estimate(analyses(path, "--sheet", "codes", "--range", "B:C")[0]) == 0.4
    assert estimate(analyses(path, "--sheet", "Counts", "--range", "B3:C4")[0]) == 0.4


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("#DIV/0!", "error in cell C3"),
        ("=5*3", "C3 has no stored result"),
        (date(2024, 1, 15), "date"),
    ],
)
def test_a_cell_without_a_count_is_not_read_as_zero(tmp_path, cell, words):
    assert words in refusal(workbook(tmp_path, Counts=[*TABLE[:2], ["no", 10, cell]]))


def test_a_stray_far_cell_is_refused_before_the_sheet_is_loaded(tmp_path):
    book = Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "far.xlsx")
    assert "Cell XFD1048576 lies far" in refusal(tmp_path / "far.xlsx")


def test_a_damaged_workbook(tmp_path):
    half = workbook(tmp_path, Codes=WIDE).read_bytes()[:3_000]
    assert "damaged" in refusal(saved(tmp_path, half, "cut.xlsx"))
    assert "damaged" in refusal(saved(tmp_path, WIDE, "text.xls"))


@pytest.mark.libreoffice
@pytest.mark.parametrize("target", ["xls", "ods"])
def test_other_workbook_formats(tmp_path, target):
    source = workbook(tmp_path, Codes=WIDE, Broken=[*TABLE[:2], ["no", 10, "=1/0"]])
    [path] = convert_with_libreoffice([source], target, tmp_path)
    assert estimate(analyses(path, "--sheet", "Codes")[0]) == 0.4
    assert "cell C3" in refusal(path, "--sheet", "Broken")


def test_semicolons_win_over_commas_in_a_title_and_in_numbers(tmp_path):
    rows = "".join(f"{a};{b}\n" for a, b in PAIRS).replace("yes", "1,5").replace("no", "2,5")
    path = saved(tmp_path, f"Glucose, run 3\nMethod A, grade;Method B, grade\n{rows}")
    assert estimate(analyses(path)[0]) == 0.4


@given(
    st.lists(st.lists(st.text('a1\t"\n é', max_size=3), min_size=2, max_size=4), min_size=1),
    st.sampled_from([1, 2_000]),
    st.sampled_from(["\n", "\r\n"]),
)
@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_cells_are_read_as_the_csv_module_wrote_them(tmp_path, rows, copies, end):
    rows = [[f"x{cell}" for cell in row] for row in [["", "", ""]] * 60 + rows * copies]
    with (tmp_path / "any.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator=end).writerows(rows)
    grid = read_text(tmp_path / "any.csv", "utf-8", None, lambda _: None).grid()
    assert [list(filter(None, row)) for row in grid] == rows
