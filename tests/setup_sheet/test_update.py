"""What Update report makes of a changed Setup and of changed data.

The made-up ratings are those of the grant proposals, whose kappa is 0.4.
"""

import datetime
import operator

import pytest
from pytest import approx

from kappa_xl.core.errors import KappaError
from tests.report.support import LONG, PAIRS, TABLE, WIDE
from tests.setup_sheet.jobs import JOBS, LIKERT
from tests.setup_sheet.support import Program, Window, workbook_of


def counted_kappa(pairs, distance=operator.ne):
    """Kappa by its definition: the disagreement within items, against that across them."""
    across = sum(distance(a, b) for a, _ in pairs for _, b in pairs)
    return 1 - len(pairs) * sum(distance(a, b) for a, b in pairs) / across


# With one more item on which both say yes: po = 36/51 and pe = (26 x 31 + 25 x 20) / 51^2.
WITH_ONE_MORE = approx(530 / 1295)


def started(rows=WIDE, selection=""):
    program = Program({"Data": rows})
    program.new(selection)
    return program, program.data.book["Data"]


def test_inserted_columns_and_a_new_title_do_no_harm():
    program, data = started()
    data.insert_cols(2)
    data.insert_rows(1, 2)
    data["A1"] = "Study 7"
    for row in range(3, 54):
        data.cell(row, 2, "yes" if row > 3 else "Seen")
    report = program.update()
    assert (report.estimate, 'Columns not used: "Seen"' in report.text) == (0.4, True)


def test_a_heading_that_reads_like_a_letter_is_not_taken_for_one():
    program, _ = started([["id", "C", "B"], *WIDE[1:]])
    assert '"C" is judged against' in program.update({"Positive label": "yes"}).text


def test_a_used_column_that_has_gone_stops_at_the_setup():
    program, data = started([[*row, row[1] if row[0] != "id" else "Rater 3"] for row in WIDE])
    data.delete_cols(4)
    setup = program.update()
    assert (setup.has_results, 'not found now: "Rater 3"' in setup.notes) == (False, True)
    assert program.update().estimate == 0.4


def test_columns_with_no_headings_are_doubted_once_others_come():
    program, data = started([row[1:] for row in WIDE[1:]])
    data.insert_cols(1)
    for row in range(1, 51):
        data.cell(row, 1, "yes" if row % 2 else "no")
    assert "have no headings" in program.update().notes


def test_a_new_label_stops_at_the_setup_and_can_be_merged():
    program, data = started()
    data["C2"] = "Yse"
    setup = program.update()
    assert (setup.has_results, 'New: "Yse"' in setup.notes) == (False, True)
    assert program.update({("Yse", "Counts as"): "yes"}).estimate == 0.4
    data["C2"] = "yes"
    assert program.update().estimate == 0.4


def test_a_mistyped_label_to_count_as_is_shown():
    program, _ = started([*WIDE[:-1], [50, "no", "maybe"]])
    assert 'New: "nno"' in program.update({("maybe", "Counts as"): "nno"}).notes


def test_what_the_user_sets_is_not_doubted_again():
    rows = [["Ann", "Bo"], *([n % 4 + 1, 99 if n < 3 else n % 4 + 1] for n in range(40))]
    program, _ = started(rows)
    assert program.active.cell(("99", "Counts as")).value == "(not rated)"
    assert program.update().estimate == 1
    expected = approx(counted_kappa(rows[1:]))
    report = program.update({("99", "Counts as"): "(itself)"})
    assert (report.estimate, "may mean not rated" in report.text) == (expected, True)
    assert program.update().estimate == expected


def test_na_and_blanks_can_be_categories():
    rows = [*WIDE, *([51 + n, "NA", None] for n in range(5))]
    program, _ = started(rows)
    assert program.active.estimate == 0.4
    report = program.update({("NA", "Counts as"): "(itself)", ("(blank)", "Counts as"): "NA"})
    pairs = [*PAIRS, *[("NA", "NA")] * 5]
    assert report.estimate == approx(counted_kappa(pairs))


def test_grades_need_an_order_and_may_have_one_that_nobody_gave():
    job = JOBS["Likert words"]
    program = Program(job.sheets)
    program.new()
    setup = program.update({"The ratings are": "grades, quadratic weights"})
    assert (setup.has_results, "Under Order, number" in setup.notes) == (False, True)
    scale = [*LIKERT[:2], "seldom", *LIKERT[2:]]
    setup.type({("", "Label"): "seldom"})
    report = program.update({(word, "Order"): str(at) for at, word in enumerate(scale)})
    _, first, second = zip(*job.sheets["Data"][1:], strict=True)
    expected = counted_kappa(
        list(zip(first, second, strict=True)), lambda a, b: (scale.index(a) - scale.index(b)) ** 2
    )
    assert report.estimate == approx(expected)
    assert "Cohen's kappa, quadratic weights" in report.text


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ({("no", "Order"): "1", ("yes", "Order"): "3"}, "Cell E25 .* skips 2"),
        ({("no", "Order"): "1", ("yes", "Order"): "1"}, "Two labels have the order 1"),
        ({("no", "Order"): "first"}, "An order is a number"),
        ({"Confidence level": "high"}, "Cell C7 "),
        ({"The ratings are": "ordinal"}, "is not one of"),
        ({"Form of the ICC": "3"}, "This is for measurements"),
        ({("Data", "Rows left out"): "3 to 5"}, "takes row numbers"),
        ({"Use only rows that have": "id"}, "both a column and a label"),
        ({"Several codes in a cell": "compare the sets"}, "which mark"),
        ({("id", "Role"): "group", ("Rater 1", "Role"): "group"}, "Only one column"),
    ],
)
def test_a_cell_that_cannot_be_read_is_named(edits, words):
    program, _ = started()
    with pytest.raises(KappaError, match=words) as refusal:
        program.update(edits)
    assert "--" not in str(refusal.value)
    assert len(program.windows) == 2


def test_numbers_may_be_typed_as_the_user_is_used_to():
    program, _ = started()
    report = program.update({"Confidence level": "90", "Lower limit must reach": "0,6"})
    assert "90% CI" in report.text
    assert "is below the minimum, 0.6." in report.text


def test_the_order_says_who_is_the_candidate():
    program, _ = started()
    assert "66.7% (" in program.update({"Positive label": "yes"}).text  # 20 of 30
    assert "80.0% (" in program.update({("column Rater 2", "Order"): "1"}).text  # 20 of 25
    assert "80.0% (" in program.update().text


def test_a_renamed_code_keeps_its_labels():
    program = Program(JOBS["four codes and 99"].sheets)
    program.new()
    before = program.update().estimate
    report = program.update({(f"dance_c{n}", "Code"): "=Dance?" for n in (1, 2, 3)})
    assert (report.estimate, report.book.sheetnames[2]) == (before, "=Dance")


def test_regrouped_columns_show_their_labels_again_without_the_old_order():
    rows = [
        ["a", "b", "c", "d"],
        *([int(a == "yes"), int(b == "yes"), n % 4, n % 4] for n, (a, b) in enumerate(PAIRS)),
    ]
    program, _ = started(rows, "A:D")
    edits = {(name, "Role"): "ratings" for name in "abcd"} | {(name, "Code"): "" for name in "abcd"}
    program.update(edits)
    program.update({(str(n), "Order"): str(n) for n in range(4)})
    setup = program.update({("a", "Code"): "binary", ("b", "Code"): "binary"})
    assert (setup.has_results, 'New for "binary"' in setup.notes) == (False, True)
    assert "in 2 categories" in program.update().text


def test_each_code_has_its_own_order():
    program = Program(JOBS["four codes and 99"].sheets)
    program.new()
    report = program.update({("gender", str(n), "Order"): str(4 - n) for n in range(4)})
    assert '"dance" among 3 raters was assessed' in report.text
    sentences = [row[0] for row in report.book["For a paper"].values if "assessed" in str(row[0])]
    assert [text.partition(" categories")[0][-1] for text in sentences] == list("2432")


def test_a_row_that_was_left_out_is_not_dropped_once_it_holds_another_item():
    program, data = started([*WIDE[:5], ["pilot", "yes", "yes"], *WIDE[5:]])
    assert program.active.cell(("Data", "Rows left out")).value == "6"
    assert program.update().estimate == 0.4
    data.delete_rows(6)
    setup = program.update()
    assert (setup.has_results, "left out in row 6 has changed" in setup.notes) == (False, True)
    report = program.update()
    assert (report.estimate, "Items used: 50." in report.text) == (0.4, True)


def test_a_doubtful_row_can_be_kept():
    program, _ = started([*WIDE[:5], ["pilot", "yes", "yes"], *WIDE[5:]])
    assert program.update({("Data", "Rows left out"): ""}).estimate == WITH_ONE_MORE
    assert program.update().estimate == WITH_ONE_MORE


def test_a_total_that_moves_down_is_found_again():
    rows = [WIDE[0], *([n, int(a == "yes"), int(b == "yes")] for n, a, b in WIDE[1:])]
    program, data = started([*rows, ["Total", 25, 30]])
    assert program.active.estimate == 0.4
    data.delete_rows(52)
    data.append([51, 1, 1])
    data.append(["Total", 26, 31])
    assert program.update().estimate == WITH_ONE_MORE


def test_rows_added_under_a_selection_are_read():
    program, data = started(selection="B1:C51")
    data.append([51, "yes", "yes"])
    assert program.update().estimate == WITH_ONE_MORE


def test_rows_added_under_a_part_of_the_sheet_are_proposed():
    program, data = started([*WIDE, [], [], [], ["Pilot", "no", "yes"]], "B1:C51")
    assert program.active.estimate == 0.4
    for column, cell in enumerate([51, "yes", "yes"], 1):
        data.cell(52, column, cell)
    assert "next to 1:51 have changed" in program.update().notes
    assert program.update().estimate == WITH_ONE_MORE


def test_a_count_table_that_has_grown_is_found_again():
    program, data = started(TABLE, "A1:C3")
    data["D1"], data["D2"], data["D3"] = "maybe", 0, 0
    data.append(["maybe", 0, 0, 10])
    assert "moved or grown" in program.update().notes
    pairs = [*PAIRS, *[("maybe", "maybe")] * 10]
    assert program.update().estimate == approx(counted_kappa(pairs))


def test_a_count_tables_categories_can_be_merged_or_left_out():
    rows = [["", "yes", "maybe", "no"], ["yes", 18, 1, 4], ["maybe", 1, 0, 1], ["no", 7, 3, 15]]
    program, _ = started(rows)
    assert program.update({("maybe", "Counts as"): "yes"}).estimate == 0.4
    # 18 4; 7 15 has po = 3/4 and pe = 1/2.
    assert program.update({("maybe", "Counts as"): "(not rated)"}).estimate == 0.5


def test_a_table_without_headings_can_be_given_names():
    program, _ = started([[20, 5], [10, 15]])
    for name in ("yes", "no"):
        program.active.type({("", "Label"): name})
    assert "66.7% (" in program.update({"Positive label": "yes"}).text


def test_another_layout_is_proposed_anew():
    program, _ = started([[11, 2, 3], [4, 15, 6], [7, 8, 19]])
    assert "Items used: 75." in program.update({"The cells hold": "a count table"}).text
    assert "proposed anew" in program.update({"The cells hold": "a list of ratings"}).notes


def test_alike_sheets_that_are_not_raters_can_be_cleared():
    rows = [["id", "Ann", "Bo"], *WIDE[1:]]
    program = Program({"January": rows, "February": rows[:20]})
    assert "may each be one rater's" in program.new().notes
    assert "proposed anew" in program.update({("February", "Sheet"): ""}).notes
    assert program.update().estimate == 0.4


def test_a_raters_sheet_can_be_added():
    ann = [["id", "code"], *([n, a] for n, a, _ in WIDE[1:])]
    bo = [["Nr", "Kode"], *([n, b] for n, _, b in reversed(WIDE[1:]))]
    program = Program({"Ann": ann, "Bo": bo})
    assert not program.new().has_results
    program.update({("", "Sheet"): "Bo"})
    assert program.update().estimate == 0.4


def test_a_filter_and_a_column_that_is_used_twice():
    rows = [[*WIDE[0], "Rater 3", "site"], *([*row, row[1], "N"] for row in WIDE[1:])]
    program, _ = started([*rows, [51, "yes", "no", "no", "S"]])
    edits = {"Use only rows that have": "site", ("Use only rows that have", "Label"): "N"}
    edits |= {("Rater 3", "Code"): "copy", ("", "Code"): "copy", ("", "Role"): "ratings"}
    program.active.type({key: edits[key] for key in list(edits)[:3]})
    spare = program.active.cell(("", "Role"))
    spare.offset(0, -3).value, spare.value, spare.offset(0, 1).value = "b", "ratings", "copy"
    program.update()
    summary = list(program.update().book["Summary"].values)
    assert [row[3] for row in summary[4:6]] == [0.4, 1]


def test_an_error_or_a_date_is_named_on_the_setup():
    for cell, words in (("#N/A", "#N/A error in cell C9"), (datetime.date(2026, 1, 2), "cell C9")):
        program, _ = started([*WIDE[:8], [8, "yes", cell], *WIDE[9:]])
        assert (program.active.has_results, words in program.active.notes) == (False, True)


def test_only_a_report_that_was_never_saved_is_closed_and_only_for_results():
    program, data = started()
    first = program.active
    first.was_saved = True
    second = program.update()
    second.book.create_sheet("My notes")
    third = program.update()
    data["C2"] = "maybe"
    doubt = program.update()
    assert program.windows == [program.data, first, second, third, doubt]
    program.update()
    assert doubt not in program.windows


def test_it_works_from_the_data_only_if_one_report_names_it():
    program = Program({"Data": WIDE, "Setup": [["The user's own sheet"]]})
    with pytest.raises(KappaError, match="No open report"):
        program.update()
    program.new()
    program.active = program.data
    assert program.update().estimate == 0.4
    program.new()
    program.active = program.data
    with pytest.raises(KappaError, match="More than one open report"):
        program.update()


def test_after_save_as_the_open_workbooks_are_offered():
    program, _ = started()
    program.active.type({"Positive label": "yes"})
    program.data.name = "final.xlsx"
    setup = program.update()
    assert ('"study.xlsx" is not open' in setup.notes, "final.xlsx" in setup.text) == (True, True)
    assert "66.7% (" in program.update({("Data", "Workbook or file"): "final.xlsx"}).text


def test_a_path_in_a_cell_is_never_opened(tmp_path):
    workbook_of({"Data": WIDE}).save(tmp_path / "other.xlsx")
    program, _ = started()
    setup = program.update({("Data", "Workbook or file"): str(tmp_path / "other.xlsx")})
    assert (setup.has_results, "is not open" in setup.notes) == (False, True)


def test_a_report_names_no_patient_and_no_other_workbook():
    program = Program(JOBS["a reference, by site"].sheets)
    program.windows.append(Window("Salaries.xlsx", workbook_of({"2026": [[1]]})))
    text = program.new().text
    assert ("patient" in text, "Made-up name" in text, "Salaries" in text) == (True, False, False)


def test_the_digest_follows_the_cells_used():
    def digest():
        return program.update().book["Report"]["A2"].value.rpartition(" ")[2]

    program, data = started([[*row, f"remark {row[0]}"] for row in WIDE])
    first = digest()
    data["D2"] = "another remark"
    assert digest() == first
    data["C2"], data["C22"] = "no", "yes"  # which leaves the table as it is
    assert digest() != first


def test_the_lower_of_two_lists_is_not_pooled_with_the_upper():
    program, data = started([*WIDE[:21], [], *WIDE], "A23:C73")
    data.insert_rows(1)
    assert "more than one row" in program.update().notes
    assert "Items used: 50." in program.update().text


OTHER_TABLE = [TABLE[0], ["yes", 30, 1], ["no", 2, 17]]


@pytest.mark.parametrize("rows", [1, 4])
def test_a_count_table_that_was_pushed_down_is_told_from_its_neighbours(rows):
    program, data = started([*OTHER_TABLE, [], *TABLE], "A5:C7")
    data.insert_rows(1, rows)
    for row, cells in enumerate([TABLE[0], ["yes", 9, 9], ["no", 1, 1]][: rows - 1], 1):
        for column, cell in enumerate(cells, 1):
            data.cell(row, column, cell)
    assert "moved or grown" in program.update().notes
    assert program.update().estimate == 0.4


def test_sorting_the_rows_does_not_change_the_candidate():
    program, data = started(LONG)
    assert '"A" with "B" was 66.7%' in program.update({"Positive label": "yes"}).text
    data.delete_rows(2, 100)
    for row in reversed(LONG[1:]):
        data.append(row)
    assert '"A" with "B" was 66.7%' in program.update().text
    assert '"B" with "A" was 80.0%' in program.update({"First rater": "b"}).text


def test_an_item_with_no_id_is_not_taken_for_the_one_that_was_left_out():
    program, data = started([["Ann", "Bo"], ["yes", "yes"], *PAIRS[:9], *PAIRS[:8:-1]])
    assert program.update({("Data", "Rows left out"): "2"}).estimate == 0.4
    data.delete_rows(2)
    assert "left out in row 2" in program.update().notes
    assert program.update().estimate == 0.4


def test_rows_that_the_user_has_typed_again_stay():
    program, data = started([WIDE[0], [98, "no", "yes"], [99, "no", "yes"], *WIDE[1:]])
    program.update({("Data", "Rows left out"): "2,3"})
    data.insert_rows(1)
    assert "changed in row 3" in program.update({("Data", "Rows left out"): "3,4"}).notes
    assert program.update().estimate == 0.4


@pytest.mark.parametrize(
    "edits",
    [
        {("site", "Role"): "group"},
        {"Use only rows that have": "site", ("Use only rows that have", "Label"): "North"},
    ],
)
def test_a_new_group_or_a_new_value_under_a_filter_stops_at_the_setup(edits):
    program, data = started([[*WIDE[0], "site"], *([*row, "North"] for row in WIDE[1:])])
    report = program.update(edits)
    assert report.estimate == 0.4
    assert "North" in report.book["For a paper"]["A9"].value
    data["D9"] = "Nrth"
    assert 'New in "site": "Nrth"' in program.update().notes
    assert program.update().has_results


def test_a_mistyped_rater_stops_at_the_setup():
    program, data = started(LONG)
    data["B60"] = "Bb"
    assert 'New in "rater": "Bb"' in program.update().notes


def test_renamed_raters_keep_what_their_labels_count_as():
    program, data = started([*WIDE[:-1], [50, "no", "weak"]])
    program.update({("weak", "Counts as"): "no"})
    data["B1"], data["C1"] = "Reader 1", "Reader 2"
    assert "proposed anew" in program.update().notes
    assert program.update().estimate == 0.4


def test_names_with_a_number_are_not_taken_for_ids():
    rows = [["Patient", *WIDE[0][1:]], *([f"Made Up ({1900 + n})", a, b] for n, a, b in WIDE[1:])]
    report = started(rows, "B:C")[0].active
    assert (report.estimate, "Made Up" in report.text) == (0.4, False)
