"""The table of counts: from the rows by plain formulas, again by the add-in, or typed."""

from collections.abc import Sequence
from dataclasses import replace

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Content, Page, area
from kappa_xl.sheets.templates.checks import Checks
from kappa_xl.sheets.templates.labels import Labels
from kappa_xl.sheets.templates.phrases import FIRST_DAY, tidied
from kappa_xl.sheets.templates.plan import restrict, whole_number, whole_numbers_from
from kappa_xl.sheets.templates.workings import Workings

# The days of the years 2000 to 2049, which is what Excel makes of a count typed as 3-4.
_DATES = (FIRST_DAY, 54_788)
# The end of a verdict's reason. A column that was pasted twice looks like perfect agreement.
IF_NO_RESULT_DIFFERS = (
    "{IF(AND(NOT(is_typed),SUMPRODUCT(all_counts*(down<>across))=0),"
    '" No result differs between the two columns: check that one was not pasted twice.","")}'
)
COUNT = replace(look.INPUT, align="center", fit="shrink", number_format="0")


def results_of(rater: int | str) -> str:
    return f"INDEX(results,0,{rater})"


def pair_number(labels: Labels, first: str, second: str) -> str:
    return f"({first}-1)*{labels.unknown}+{second}"


def pair_numbers(labels: Labels, first: int, second: int) -> str:
    """Return an array with a number for each row's pair of categories by these two raters."""
    return pair_number(labels, *(labels.categories_of(results_of(at)) for at in (first, second)))


def add_tallies(workings: Workings, labels: Labels, pairs: Sequence[tuple[int, int]]) -> list[str]:
    """Count each pair of raters' rows by their two categories, in one pass. Give the columns."""
    size = labels.unknown
    top = workings.take_rows(size**2, "Pairs of categories: number, first, second, and rows")
    bottom = top + size**2 - 1
    for row in range(size**2):
        for at, number in enumerate((row, *divmod(row, size)), 2):
            workings.page.write(area(top + row, at), number + 1)
    for at, name in enumerate(("pair_numbers", "pair_firsts", "pair_seconds"), 2):
        workings.page.name(name, area(top, at, bottom, at))
    names = []
    for at, pair in enumerate(pairs, 1):
        numbers = pair_numbers(labels, *pair)
        cells = area(top, at + 4, bottom, at + 4)
        workings.page.array(
            cells, f"=IF(raters_used<{max(pair)},0,FREQUENCY({numbers},pair_numbers))"
        )
        workings.page.name(f"tally_{at}", cells)
        names.append(f"tally_{at}")
    return names


def checksum(labels: Labels, tally: str) -> str:
    """One number for a whole table. No two tables of whole numbers have the same."""
    is_read = f"(pair_firsts<={labels.left_out})*(pair_seconds<={labels.left_out})"
    return _checksum_of(f"{tally}*{is_read}", "pair_firsts", "pair_seconds")


def _checksum_of(counts: str, firsts: str, seconds: str) -> str:
    return f"SUMPRODUCT({counts}*SIN({firsts})*SIN(SQRT(2)*{seconds}))"


def add_in_table(first: int, second: int) -> str:
    return f"KAPPA_TABLE({results_of(first)},{results_of(second)},declared_labels)"


def add_in_checksum(first: int, second: int) -> str:
    """The same number, from the add-in's own count of the raw rows."""
    counts = f"IFERROR({add_in_table(first, second)}*1,0)"
    return f"SUM(SIN(declared_meanings)*MMULT({counts},SIN(SQRT(2)*declared_meanings)))"


def add_counts(workings: Workings, labels: Labels, *, can_be_typed: bool) -> None:
    """Define all_counts, for two raters. Its last row and column are the items left out."""
    size = labels.left_out
    workings.section("Counting")
    [tally] = add_tallies(workings, labels, [(1, 2)])
    workings.block("down", "Categories of the rows", size, 1, lambda row, _: row)
    workings.block("across", "Categories of the columns", 1, size, lambda _, column: column)
    counts = f"SUMIF(pair_numbers,{pair_number(labels, 'down', 'across')},{tally})"
    if can_be_typed:
        cells = f"INDEX(count_frame,2,2):INDEX(count_frame,{size + 1},{size + 1})"
        workings.alias("count_cells", "The cells for typed counts", cells)
        text = tidied("count_cells")
        workings.array(
            "counts_given", "Which are filled in", f'IFERROR(--({text}<>""),1)', size, size
        )
        typed = f"IF(counts_given=0,0,{whole_number(text)})"
        workings.array("typed_counts", "As read, or -1", typed, size, size)
        counts = f"IF(is_typed,typed_counts*(typed_counts>0),{counts})"
    workings.define(
        "is_typed", "Counts were typed", "SUM(counts_given)>0" if can_be_typed else "FALSE"
    )
    workings.array("all_counts", "First rater in rows, second in columns", counts, size, size)
    workings.define("plain_rows_checksum", "Checksum of the rows", checksum(labels, tally))
    stamp = _checksum_of("all_counts", "down", "across")
    workings.define("counts_checksum", "Checksum of the counts", stamp)


def ask_for_recount(workings: Workings) -> None:
    when = "AND(can_compute,results_entered>0)"
    workings.ask_add_in("rows_checksum", "Checksum of the rows", add_in_checksum(1, 2), when)


def add_count_cells(
    page: Page, top: int, left: int, headings: Sequence[Content], size: int
) -> None:
    """A square to fill in under `headings`, in a frame of locked cells that has room for `size`."""
    count = len(headings)
    for at, heading in enumerate(headings, 1):
        page.write(area(top, left + at), heading, replace(look.HEADING, fit="shrink"))
        if left > 2:  # else the list of categories heads the rows
            page.write(area(top + at, left), heading, look.LEFT_HEADING)
        for other in range(1, count + 1):
            page.write(area(top + at, left + other), None, COUNT)
    cells = area(top + 1, left + 1, top + count, left + count)
    restrict(page, cells, whole_numbers_from(0), "Type a whole number, 0 or more.")
    page.name("count_frame", area(top, left, top + size + 1, left + size + 1))


def add_count_checks(
    checks: Checks, labels: Labels, needed: str, allowed: str, *faults: tuple[str, str]
) -> None:
    """The first `needed` rows and columns must be filled in, and the first `allowed` may be."""
    sheet, frame = labels.sheet, labels.left_out + 2
    is_date = f"ISNUMBER(count_cells)*(typed_counts>={_DATES[0]})*(typed_counts<={_DATES[1]})"
    checks.add(
        "Results are entered in one way",
        (
            f"OR(ROWS(count_frame)<>{frame},COLUMNS(count_frame)<>{frame})",
            f"Rows or columns were added or deleted on the {sheet} sheet. Undo that.",
        ),
        (
            "AND(is_typed,results_entered>0)",
            f"There are both rows on the Data sheet and counts on the {sheet} sheet. Clear one of "
            "them.",
        ),
        (
            "AND(NOT(is_typed),results_entered=0)",
            f"Enter results on the Data sheet, or counts on the {sheet} sheet.",
        ),
    )
    checks.add(
        "Counts, if used, are whole numbers",
        ("NOT(is_typed)", ""),
        (
            f"SUMPRODUCT((counts_given=0)*(down<={needed})*(across<={needed}))>0",
            f"A count is blank on the {sheet} sheet. Type 0 where there were none.",
        ),
        ("MIN(typed_counts)<0", f"A count on the {sheet} sheet is not a whole number from 0."),
        (
            f"SUMPRODUCT(typed_counts*((down>{allowed})+(across>{allowed})))>0",
            f"A count on the {sheet} sheet lies in a row or column that has no {labels.noun}.",
        ),
        (
            f"SUMPRODUCT({is_date})>0",
            f"A number on the {sheet} sheet is not a count but a date, it seems. If it is a count, "
            "type an apostrophe before it.",
        ),
        *faults,
    )
