"""Files that once gave a wrong figure, or none. The figures are those of the inputs' README."""

import csv
import json
import shlex

import pytest
from pytest import approx

from kappa_xl.catalogue import FUNCTIONS
from tests.report.support import accepted, analyses, command_in, estimate, main_figures, refusal
from tests.support import ROOT, run_command

RIGHT, ASKS, EITHER, PROPOSES = "right", "asks", "right or asks", "right, or proposes the right one"
# What each does with no options, the options that say what it is, and its main figures.
CASES = {
    "cp1252_taken_for_ebcdic.csv": (RIGHT, "", [0.84127]),
    "code_snippets.csv": (RIGHT, "", [0.79798]),
    "semicolon_multiline_commas.csv": (RIGHT, "", [0.79798]),
    "semicolon_in_heading_and_cells.csv": (RIGHT, "", [0.886364]),
    "long_headings.csv": (EITHER, "--layout raters-in-rows", [0.709507]),
    "space_separated.txt": (EITHER, "--separator space --icc 2", [0.979592]),
    "last_item_dropped.csv": (RIGHT, "", [0.705882]),
    "first_item_as_units.csv": (RIGHT, "", [0.705882]),
    "refused_rare_first_item.csv": (RIGHT, "", [0.9125]),
    "first_measurement_with_gap.csv": (EITHER, "--metric interval --raters A:C", [0.945007]),
    "letters_as_headings.csv": (EITHER, "--raters A,B", [0.615385]),
    "first_item_as_headings.csv": (None, "--heading-row 0 --raters A,B", [0.705882]),
    "square_ratings_as_counts.csv": (ASKS, "--layout ratings --raters A:E", [0.224806]),
    "codebook_rows_under_headings.xlsx": (
        EITHER,
        "--heading-row 2 --skip-rows 3:4 --item B --rater C --label D",
        [0.4375],
    ),
    "vote_log.csv": (
        ASKS,
        "--item article_id --rater user_id --label value --where key=included --repeats last",
        [0.310345],
    ),
    "extraction_1.csv extraction_2.csv": (
        ASKS,
        "--item Paper-ID --label Method --repeats first",
        [0.21875],
    ),
    "long_rater_first.csv": (PROPOSES, "", [0.549192]),
    "plural_long_headings.csv": (ASKS, "--icc 2", [0.985852]),
    "two_column_item.csv": (
        PROPOSES,
        "--item document --item question --rater coder --label present",
        [0.629121],
    ),
    "first_reader_unnumbered.csv": (PROPOSES, "", [0.516585, 0.746032]),
    "fifth_coder_headed_otherwise.csv": (
        ASKS,
        "--raters B,D,F,H,J --raters C,E,G,I,K",
        [0.610496, 0.639423],
    ),
    "initials_and_final.csv": (PROPOSES, "", [0.782609]),
    "notes_taken_as_code.xlsx": (RIGHT, "", [0.833333]),
    "no_headings.csv": (PROPOSES, "", [0.600063]),
    "annot_by_first_name.csv": (EITHER, "--raters A:E", [0.425181]),
    "lesions.csv": (PROPOSES, "", [0.733333]),
    "votes_with_total_and_majority.csv --metric nominal": (
        ASKS,
        "--layout counts --raters C:E",
        [0.569877],
    ),
    "votes_with_total_and_majority.csv --metric nominal --layout counts": (
        PROPOSES,
        "",
        [0.569877],
    ),
    "survey_with_background.csv --layout raters-in-rows": (
        ASKS,
        "--raters E,G,I,K,M,O,Q,S",
        [0.385814],
    ),
    "text_sheet_beside_raters.xlsx": (
        ASKS,
        "--sheet annotator1 --sheet annotator2 --sheet annotator3 --label clarity --metric ordinal",
        [0.77161],
    ),
    "export_1.csv export_2.csv export_3.csv --label choice": (ASKS, "--join rows", [0.497608]),
    "sparse_caption_1.csv sparse_caption_2.csv": (EITHER, "--label Clarity", [0.811518]),
    "prefixed_table.xlsx": (PROPOSES, "", [0.685337]),
    "na_means_kept.csv": (PROPOSES, "", [0.692308]),
    "genotypes.csv": (PROPOSES, "", [0.69697]),
    "flag_vectors.csv": (PROPOSES, "", [0.59375]),
    "hash_separated_codes.csv": (ASKS, "--sets #", [0.698113]),
    "letter_for_not_rated.txt --metric nominal": (ASKS, "--raters A:D --missing o", [0.814467]),
    "blank_is_zero_a.csv blank_is_zero_b.csv": (
        ASKS,
        "--item id --label tone --label depth --label style --same (blank)=0",
        [0.375, 0.642857, 0.467456],
    ),
    "icc_one_gap.csv --icc 2": (None, "--complete", [0.993516]),
}


@pytest.fixture(autouse=True)
def among_the_inputs(monkeypatch):
    monkeypatch.chdir(ROOT / "tests" / "inputs")


@pytest.mark.parametrize("arguments", CASES)
def test_the_right_figures_and_no_others_unasked(arguments):
    bare, options, figures = CASES[arguments]
    files, right = shlex.split(arguments), approx(figures, abs=5e-6)
    if options:
        assert main_figures(analyses(*files, *options.split())) == right
    result = run_command("report", *files, "--json")
    if result.stdout and bare:
        assert bare != ASKS
        assert main_figures(json.loads(result.stdout)["analyses"]) == right
    elif bare:
        assert (result.exit_code, bare == RIGHT) == (2, False), result.stderr
        if bare == PROPOSES:
            assert main_figures(accepted(*files)) == right


@pytest.mark.parametrize("name", ["genotypes.csv", "na_means_kept.csv"])
def test_a_label_that_may_be_a_category_is_asked_about(name):
    assert "--categories" in command_in(refusal(name))


def test_a_comma_before_three_digits_is_asked_about():
    assert "--decimal" in command_in(refusal("thousands.tsv", "--icc", "2"))
    for mark, bias in (("point", 6.233333), ("comma", 0.006233333)):
        [found] = analyses("thousands.tsv", "--icc", "2", "--decimal", mark)
        assert estimate(found, "mean_difference") == approx(bias)


def test_codes_with_commas_are_no_decimals():
    assert "several codes" in refusal("codes_with_commas.tsv")
    for found in (
        accepted("codes_with_commas.tsv"),
        analyses("codes_with_commas.tsv", "--split", ","),
    ):
        assert [each["name"][0] for each in found] == ["1", "2", "3", "4"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("pair_counts_single_pair.csv", "only one row"),
        ("one_rating_per_item.csv", "No item has two ratings"),
    ],
)
def test_what_is_no_study_is_refused(name, words):
    assert words in refusal(name)


def test_the_proposal_leaves_out_the_sheet_of_texts():
    command = command_in(refusal("text_sheet_beside_raters.xlsx"))
    assert (command.count("--sheet"), "Texts" in command) == (3, False)


def test_a_tables_categories_keep_their_names():
    assert accepted("prefixed_table.xlsx")[0]["categories"] == ["low", "mid", "high"]


def test_an_unused_column_with_the_raters_labels_is_shown():
    text = refusal("fifth_coder_headed_otherwise.csv")
    headings = rows_of("fifth_coder_headed_otherwise.csv")[0]
    assert [heading for heading in headings if heading not in text] == []
    assert '"rust_Di_nots"' in " ".join(line for line in text.splitlines() if "Doubt" in line)


def rows_of(name):
    with open(name, encoding="utf-8", newline="") as file:  # noqa: PTH123
        rows = csv.reader(file, delimiter="\t" if name.endswith(".txt") else ",")
        return [[float(c) if c.isdigit() else c or None for c in row] for row in rows]


def kappa_of(rows, *arguments):
    table = FUNCTIONS["KAPPA_TABLE"](
        [row[-2:-1] for row in rows], [row[-1:] for row in rows], *arguments
    )
    return FUNCTIONS["KAPPA"](table)


@pytest.mark.parametrize(
    "name", ["last_item_dropped.csv", "first_item_as_units.csv", "refused_rare_first_item.csv"]
)
def test_a_function_drops_no_item(name):
    assert [kappa_of(rows_of(name))] == approx(CASES[name][2], abs=5e-6)


def test_the_same_cases_in_cells():
    alpha, printed = FUNCTIONS["KAPPA_ALPHA"], lambda value: approx(value, abs=5e-6)
    assert alpha(rows_of("first_measurement_with_gap.csv"), "interval") == printed(0.945007)
    assert kappa_of(rows_of("first_item_as_headings.csv"), None, "no-headings") == printed(0.705882)
    letters = rows_of("letter_for_not_rated.txt")
    assert (alpha(letters), alpha(letters, None, None, None, "o")) == ("#VALUE!", printed(0.814467))
    for name, figure in (("genotypes.csv", 0.69697), ("na_means_kept.csv", 0.692308)):
        rows = rows_of(name)
        labels = sorted({cell for row in rows[1:] for cell in row[-2:]})
        assert (kappa_of(rows), kappa_of(rows, [labels])) == ("#VALUE!", printed(figure))
    assert isinstance(kappa_of(rows_of("na_means_kept.csv"), None, None, "NA"), float)
