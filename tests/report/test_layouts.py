"""The layouts that need an option, as users really save them."""

from collections import Counter
from random import Random

import pytest
from openpyxl import Workbook, load_workbook

from tests.report.support import (
    PAIRS,
    WIDE,
    accepted,
    analyses,
    as_text,
    estimate,
    refusal,
    saved,
)
from tests.report.test_files import VARIANTS
from tests.support import run_command

# For the grant proposals po is 0.7, and the pooled share of yes is 0.55.
FLEISS = (0.7 - 0.505) / (1 - 0.505)
LAYOUTS = {
    "--count=n": [["Ann", "Bo", "n"], *([*pair, n] for pair, n in Counter(PAIRS).items())],
    "--layout=counts": [
        ["id", "yes", "no"],
        *([r[0], r.count("yes"), r.count("no")] for r in WIDE[1:]),
    ],
    "--layout=raters-in-rows": [list(column) for column in zip(*WIDE, strict=True)],
}
FIRST, SECOND = ([["id", "verdict"], *([row[0], row[at]] for row in WIDE[1:])] for at in (1, 2))


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("option", LAYOUTS)
def test_variants(tmp_path, option, variant):
    [found] = analyses(saved(tmp_path, VARIANTS[variant](LAYOUTS[option])), option)
    name, expected = ("fleiss", FLEISS) if "counts" in option else ("cohen", 0.4)
    assert (estimate(found, name), found["n"]) == (pytest.approx(expected), 50)


@pytest.mark.parametrize("variant", sorted(set(VARIANTS) - {"Windows-1252"}))
def test_a_file_for_each_rater_in_any_order(tmp_path, variant):
    files = {"a.csv": FIRST, "b.csv": [SECOND[0], *SECOND[:0:-1]]}
    [found] = analyses(*(saved(tmp_path, VARIANTS[variant](files[name]), name) for name in files))
    assert (estimate(found), found["n"], found["raters"]) == (0.4, 50, ["a", "b"])


def test_unmatched_ids_are_reported_and_repeated_ones_refused(tmp_path):
    first = saved(tmp_path, [*FIRST, [77, "yes"]], "a.csv")
    text = run_command("report", first, saved(tmp_path, SECOND, "b.csv")).stdout
    assert 'Ids that b lacks: "77".' in text
    second = saved(tmp_path, [*SECOND, [3, "no"]], "b.csv")
    assert "cell A52" in refusal(first, second, "--item=id")


def test_without_ids_an_empty_line_is_an_item_left_out_and_lengths_must_match(tmp_path):
    first, second = ([row[1:] for row in rows] for rows in (FIRST, SECOND))
    first.insert(9, [])
    paths = saved(tmp_path, first, "a.csv"), saved(tmp_path, second, "b.csv")
    assert "a has 51, b has 50" in refusal(*paths)
    second.insert(9, ["no"])
    [found] = analyses(paths[0], saved(tmp_path, second, "b.csv"))
    assert (estimate(found), found["n_dropped"]) == (0.4, 1)


@pytest.mark.parametrize("footer", [["Summe", 25, 30], ["Średnia", 0.5, 0.6], ["割合", 50, 60]])
def test_a_summary_row_is_known_by_its_arithmetic(tmp_path, footer):
    rows = [[n, int(a == "yes"), int(b == "yes")] for n, a, b in WIDE[1:]]
    assert estimate(analyses(saved(tmp_path, [WIDE[0], *rows, footer]))[0]) == 0.4
    mistyped = saved(tmp_path, [WIDE[0], *rows, [*footer[:2], 7]])
    assert "--skip-rows 52" in refusal(mistyped)


def test_named_raters_are_raters_however_they_agree(tmp_path):
    rows = [["rater1", "rater2"], *[["y", "y"], ["y", "n"], ["n", "y"], ["n", "n"]] * 10]
    assert estimate(analyses(saved(tmp_path, rows))[0]) == 0
    assert "no better than chance" in refusal(saved(tmp_path, [["rust", "dent"], *rows[1:]]))


def test_an_id_that_repeats_late_in_a_long_file_is_found(tmp_path):
    rows = [WIDE[0], *([n, *PAIRS[n % 50]] for n in [*range(20_000), 14_000])]
    assert "in cell A14002 and again in cell A20002" in refusal(saved(tmp_path, as_text(rows)))


@pytest.mark.parametrize(
    ("headings", "words"),
    [
        (["Bewerter A", "Bewerter B"], 'Agreement between "Bewerter A" and "Bewerter B" was'),
        (["tone_coder1", "tone_coder2"], 'Agreement on "tone" between two raters was'),
    ],
)
def test_the_sentence_names_a_code_only_where_the_headings_do(tmp_path, headings, words):
    assert words in analyses(saved(tmp_path, [headings, *PAIRS]))[0]["sentence"]


def test_numbered_raters_in_rows_are_no_item(tmp_path):
    rows = [[rater, *(item % 3 + 1 for item in range(9))] for rater in (1, 2, 3)]
    assert "runs 1, 2, 3" in refusal(saved(tmp_path, rows), "--layout=raters-in-rows")
    headed = saved(tmp_path, [["wer", *(f"Fall {item}" for item in range(9))], *rows])
    assert analyses(headed, "--layout=raters-in-rows")[0]["n"] == 9


def test_raters_stacked_under_any_heading_are_not_taken_for_a_group(tmp_path):
    random = Random(1)
    truth = [random.random() < 0.5 for _ in range(40)]
    rows = [
        [who, *(int(value != (random.random() < 0.1)) for _ in range(2))]
        for who in ("Anna", "Ben")
        for value in truth
    ]
    path = saved(tmp_path, [["Kodierer", "Ton", "Thema"], *rows])
    assert '"Kodierer" seems to name the raters' in refusal(path)


@pytest.mark.parametrize("raters", [(2,), (1, 2)])
def test_labels_cut_short_partway_are_asked_about(tmp_path, raters):
    rows = [
        [cell[0] if at in raters and row[0] % 2 else cell for at, cell in enumerate(row)]
        for row in WIDE[1:]
    ]
    assert estimate(accepted(saved(tmp_path, [WIDE[0], *rows]))[0]) == 0.4


def test_blood_groups_are_not_labels_cut_short(tmp_path):
    rows = [[group, group] for group in ("A", "B", "AB", "O")] * 5
    assert estimate(analyses(saved(tmp_path, [["Rater 1", "Rater 2"], *rows]))[0]) == 1


def test_na_in_a_count_table_is_asked_about(tmp_path):
    rows = [["", "yes", "no", "NA"], ["yes", 20, 5, 1], ["no", 10, 15, 0], ["NA", 0, 2, 7]]
    [without] = accepted(saved(tmp_path, rows))
    [counted] = analyses(saved(tmp_path, rows), "--categories=yes,no,NA")
    assert (estimate(without), without["n"], counted["n"]) == (0.4, 50, 60)


def test_merging_applies_to_each_code_in_a_cell_and_must_name_one(tmp_path):
    path = saved(
        tmp_path, [WIDE[0], *([n, f"{a};x", f"x;{b.replace('yes', 'ja')}"] for n, a, b in WIDE[1:])]
    )
    options = path, "--split=;", "--raters=B,C", "--categories=no,x,yes"
    assert estimate(analyses(*options, "--same=ja=yes", exit_code=2)[2]) == 0.4
    assert '"oui" is to be merged, but is no rating here' in refusal(*options[:3], "--same=oui=yes")


def test_a_file_for_each_rater_says_what_was_read_as_not_rated(tmp_path):
    paths = saved(tmp_path, [*FIRST, [77, "Na"]], "a.csv"), saved(tmp_path, SECOND, "b.csv")
    assert 'We took "Na" to mean not rated.' in run_command("report", *paths).stdout


@pytest.mark.parametrize("extra", [[], [["s17", "no", "no"]]])
def test_thousands_of_ids_are_still_named_and_checked(tmp_path, extra):
    rows = [[f"s{n}", *pair] for n, pair in enumerate(PAIRS * 300)]
    path = saved(tmp_path, [WIDE[0], *rows, *extra])
    if extra:
        assert '"s17" is in cell A19 and again in cell A15002' in refusal(path)
    else:
        assert run_command("report", path, "--out", tmp_path / "out.xlsx").exit_code == 0
        cells = {
            c for sheet in load_workbook(tmp_path / "out.xlsx") for row in sheet.values for c in row
        }
        assert "s14970 (row 14972)" in cells


def test_files_are_not_joined_by_row_where_their_dates_or_titles_say_otherwise(tmp_path):
    def files(name):
        first, second = ([[name(n), label] for n, label in rows[1:]] for rows in (FIRST, SECOND))
        both = {"a.csv": first, "b.csv": second[::-1]}
        return [saved(tmp_path, [["Wann", "Urteil"], *both[each]], each) for each in both]

    assert estimate(accepted(*files(lambda n: f"10:{n:02}:00"))[0]) == 0.4
    titles = files(lambda n: f"Studie {max(n, 2)}")
    assert "Studie 2" in refusal(*titles, "--label=Urteil")
    assert estimate(analyses(*files(lambda n: f"Studie {n}"))[0]) == 0.4


def test_a_fact_about_the_item_is_not_taken_for_its_label(tmp_path):
    rows = [[n, who, row[at], "ubs"[n % 3]] for n, *row in WIDE[1:] for at, who in enumerate("AB")]
    path = saved(tmp_path, [["Sample", "Reader", "Befund", "Category"], *rows])
    assert estimate(accepted(path)[0]) == 0.4
    path = saved(tmp_path, [["Sample", "Reader", "Result", "Material"], *rows])
    assert 'Columns not used: "Material".' in run_command("report", path).stdout


def test_what_a_form_adds_about_each_rater_is_no_item(tmp_path):
    about = [["Zeit", "Wer"], ["2026-03-01 10:00", "Ann"], ["2026-03-01 10:20", "Bo"]]
    remarks = ["Bemerkung", "leicht", "zu lang"]
    rows = zip(about, LAYOUTS["--layout=raters-in-rows"], remarks, strict=True)
    [found] = analyses(
        saved(tmp_path, [[*a, *b[1:], c] for a, b, c in rows]), "--layout=raters-in-rows"
    )
    assert (estimate(found), found["n"], found["raters"]) == (0.4, 50, ["Ann", "Bo"])


def test_ids_are_left_out_of_counts_by_category(tmp_path):
    _, *rows = LAYOUTS["--layout=counts"]
    path = saved(tmp_path, [["Probe", "ja", "nein"], *([n // 2, *row] for n, *row in rows)])
    assert estimate(analyses(path, "--layout=counts")[0], "fleiss") == pytest.approx(FLEISS)


@pytest.mark.parametrize(
    "table",
    [
        "A * B Crosstabulation\nCount\n,,B,,Total\n,,no,yes,\nA,no,20,5,25\n,yes,10,15,25\n"
        "Total,,30,20,50\n",
        ",0,1\n0,20,5\n1,10,15\n",
        "0,1\n20,5\n10,15\n",
        ",PCR +,PCR -\nAntigen +,20,5\nAntigen -,10,15\n",
    ],
    ids=["SPSS", "R", "pandas", "unlike headings"],
)
def test_a_programs_table_gets_the_command_for_its_counts(tmp_path, table):
    assert list(map(estimate, accepted(saved(tmp_path, table)))) == [0.4]


def test_no_command_matches_rows_to_columns_that_run_the_other_way(tmp_path):
    path = saved(tmp_path, ",PCR +,PCR -\nAntigen -,10,15\nAntigen +,20,5\n")
    assert "kappa-xl report" not in refusal(path)


def test_both_answers_to_headings_or_an_item_run(tmp_path):
    path = saved(tmp_path, [["vielleicht", "vielleicht"], *PAIRS])
    found = [*analyses(path, "--heading-row=0"), *accepted(path)]
    assert [each["n"] for each in found] == [51, 50]


def test_raters_whose_headings_repeat_are_offered_code_by_code(tmp_path):
    rows = [["rater1", "rater2"] * 2, *([a, b, a, a] for a, b in PAIRS)]
    assert list(map(estimate, accepted(saved(tmp_path, rows)))) == [0.4, 1]


@pytest.mark.parametrize("row", [["Summe", "yes", "no"], ["Probe", "Befund", "Befund"]])
def test_a_word_among_ids_with_a_prefix_is_asked_about(tmp_path, row):
    rows = [WIDE[0], row, *([f"S{n:02}", a, b] for n, a, b in WIDE[1:])]
    assert f'"{row[0]}" in cell A2 stands among' in refusal(saved(tmp_path, rows))


def test_a_last_item_is_not_dropped_for_its_name_nor_a_summary_kept_for_its(tmp_path):
    names = ["IgG", "IgA", "IgM", "IgD", "IgE", "CRP", "Lambda", "Kappa"]
    rows = [[name, at % 3, at % 3 + (at == 7) + (at == 2) * -2] for at, name in enumerate(names)]
    assert analyses(saved(tmp_path, [WIDE[0], *rows]))[0]["n"] == 8
    rows = [[f"S{n}", 100 + n, 101 + n - n % 3] for n in range(10)]
    assert "Row 12 may be no item" in refusal(
        saved(tmp_path, [WIDE[0], *rows, ["VK", 4.7, 4.2]]), "--icc=2"
    )


def test_a_consensus_among_the_rows_is_no_rater(tmp_path):
    rows = [
        [n, who, label]
        for n, a, b in WIDE[1:]
        for who, label in (("Ann", a), ("Bo", b), ("Konsens", (a, b)[n % 2]))
    ]
    path = saved(tmp_path, [["item", "rater", "label"], *rows])
    assert "may be a verdict and no rater" in refusal(path)
    assert estimate(analyses(path, "--where=rater=Ann", "--where=rater=Bo")[0]) == 0.4


COMBINATIONS = LAYOUTS["--count=n"]


def test_a_merged_cell_holds_its_value_throughout(tmp_path):
    book = Workbook()
    for row in (["Pilot"], *COMBINATIONS):
        book.active.append(row)
    for cells in ("A1:C1", "A3:A4", "A5:A6"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "merged.xlsx")
    [found] = analyses(tmp_path / "merged.xlsx", "--count=n")
    assert (estimate(found), found["n"]) == (0.4, 50)


def test_a_remark_merged_across_the_raters_is_no_agreement(tmp_path):
    book = Workbook()
    for row in (*WIDE, [51, "lost"], [52, "lost"]):
        book.active.append(row)
    for cells in ("B2:C2", "B52:C52", "B53:C53"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "merged.xlsx")
    [found] = analyses(tmp_path / "merged.xlsx")
    assert (estimate(found), found["n"]) == (0.4, 50)


def test_labels_written_once_for_a_block_are_refused(tmp_path):
    rows = [[a * (at % 2), b, n] for at, (a, b, n) in enumerate(COMBINATIONS[1:], 1)]
    assert "blank in cell A3" in refusal(saved(tmp_path, [COMBINATIONS[0], *rows]), "--count=n")
    rows = [[{1: "Nord", 26: "Süd"}.get(n, ""), a, b] for n, a, b in WIDE[1:]]
    assert "each group only once" in refusal(
        saved(tmp_path, [["Ort", *WIDE[0][1:]], *rows]), "--by=Ort"
    )


def test_the_margins_of_a_frequency_list_are_no_category(tmp_path):
    rows = [*COMBINATIONS, ["Alle", "yes", 30], ["Alle", "no", 20]]
    assert '"Alle", from cell A6, hold the sums' in refusal(saved(tmp_path, rows), "--count=n")


@pytest.mark.parametrize("extra", [lambda n, votes: sum(votes), lambda n, votes: 1 + n // 26])
def test_totals_and_batches_are_left_out_of_counts_by_category(tmp_path, extra):
    rows = [[n, extra(n, votes), *votes] for n, *votes in LAYOUTS["--layout=counts"][1:]]
    [found] = analyses(saved(tmp_path, [["id", "x", "ja", "nein"], *rows]), "--layout=counts")
    assert estimate(found, "fleiss") == pytest.approx(FLEISS)


@pytest.mark.parametrize(
    "form",
    [
        "{}\n{}",
        "{};{};",
        "{}\N{IDEOGRAPHIC COMMA}{}",
        "{}\N{FULLWIDTH SEMICOLON}{}",
        "['{}', '{}']",
    ],
)
def test_several_codes_as_forms_and_programs_write_them(tmp_path, form):
    def cell(n, label, other):
        return '"' + form.format(*[label, "z" if other else "zz"][:: 1 if n % 2 else -1]) + '"'

    rows = [[n, cell(n, a, n % 3), cell(n + 1, b, n % 3)] for n, a, b in WIDE[1:]]
    found = accepted(saved(tmp_path, [WIDE[0], *rows]))
    assert list(map(estimate, found)) == [0.4, 0.4, 1, 1]


def test_a_quotation_that_spans_rows_swallows_none(tmp_path):
    texts = {5: '"So it begins', 9: 'and ends"'}
    rows = [[n, texts.get(n, f"Satz {n}"), a, b] for n, a, b in WIDE[1:]]
    path = saved(tmp_path, as_text([["id", "text", *WIDE[0][1:]], *rows], "\t"))
    assert "quotation mark in cell B6 swallows" in refusal(path)


def test_files_whose_ids_restart_in_each_group_and_whose_headings_differ(tmp_path):
    paths = [
        saved(
            tmp_path,
            [
                ["id", "site", who],
                *([n % 25, "NS"[n < 25], pair[at]] for n, pair in enumerate(PAIRS)),
            ],
            f"{who}.csv",
        )
        for at, who in enumerate(("Ann", "Bo"))
    ]
    assert [each["n"] for each in analyses(*paths, "--item=id", "--by=site")] == [
        25,
        25,
    ]
    assert "--repeats" in refusal(*paths, "--item=id")


def test_a_heading_that_is_a_label_too_is_no_item_unasked(tmp_path):
    paths = [
        saved(tmp_path, [["Fall", "yes"], *([f"Fall {n} b", label] for n, label in rows[1:])], name)
        for rows, name in ((FIRST, "a.csv"), (SECOND, "b.csv"))
    ]
    assert accepted(*paths)[0]["n"] == 50


def test_raters_must_put_an_item_in_the_same_group(tmp_path):
    first = saved(tmp_path, [[*row, "N" if n else "site"] for n, row in enumerate(FIRST)], "a.csv")
    second = saved(
        tmp_path, [[*row, "S" if n else "site"] for n, row in enumerate(SECOND)], "b.csv"
    )
    assert '"site" differs between the raters' in refusal(first, second, "--by=site")


def test_counts_by_category_under_numbers_and_over_totals(tmp_path):
    votes = [[row.count("yes"), row.count("no"), 0] for row in WIDE[1:]]
    [found] = analyses(saved(tmp_path, [[1, 2, 3], *votes]), "--layout=counts")
    assert (estimate(found, "fleiss"), found["n"]) == (pytest.approx(FLEISS), 50)
    path = saved(tmp_path, [["ja", "nein", "unklar"], *votes, [55, 45, 0]])
    assert "holds the sums" in refusal(path, "--layout=counts")
