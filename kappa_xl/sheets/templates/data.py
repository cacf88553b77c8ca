"""The Data sheet.

It is reached only through whole columns and row numbers. Cutting, pasting, sorting or deleting
entries therefore cannot drag a reference along or break it, and the sheet needs no protection,
under which Calc would not filter it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from openpyxl import Workbook
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Formula, Page, area, quoted
from kappa_xl.sheets.templates.labels import Labels, meaning_of
from kappa_xl.sheets.templates.lists import HEADING
from kappa_xl.sheets.templates.page import WIDEST_UPRIGHT, RecordPage
from kappa_xl.sheets.templates.phrases import between, key_of, tidied
from kappa_xl.sheets.templates.plan import TYPED, restrict
from kappa_xl.sheets.templates.workings import Workings

CAPACITY = 10_000
HEADING_ROW = 4
FIRST_ROW = HEADING_ROW + 1
# There is room for a row of pasted headings.
LAST_ROW = FIRST_ROW + CAPACITY
FREE_COLUMNS = 2
# Every id of an example starts with this.
MADE_UP = "made-up-"
# A cell's place, as one number that sorts by row.
PLACE = "ROW(results)*100+COLUMN(results)"
# What a column may be headed: a rater's name, its role, or both as we write them.
HEADINGS = ("rater_names", "rater_roles", 'rater_roles&": "&rater_names')
# The columns of further raters are folded away, so that they are not printed empty.
RATERS_SHOWN = 7

_ENTRY = replace(TYPED, fit="wrap")


@dataclass(frozen=True)
class Entries:
    """How a template speaks of its rows. Each rater has a role, and a formula for its name.

    The columns are the id, any group, the raters, any facts, the note, and the free ones.
    """

    item: str
    raters: Sequence[tuple[str, str]]
    labels: Labels
    example_title: str
    # A formula for how many of the raters' columns are in use.
    in_use: str = "2"
    # The heading of a column that says which target or level a row is of.
    group: str = ""
    facts: Sequence[str] = ()

    @property
    def first_result(self) -> int:
        return 3 if self.group else 2

    @property
    def first_fact(self) -> int:
        return self.first_result + len(self.raters)

    @property
    def note_column(self) -> int:
        return self.first_fact + len(self.facts)

    @property
    def last_column(self) -> int:
        return self.note_column + FREE_COLUMNS

    def raters_in(self, row: int) -> str:
        """Return the raters' cells in one row of the Data sheet."""
        return cells_between(row, self.first_result, row, self.first_fact - 1)


def column(number: int) -> str:
    letter = get_column_letter(number)
    return f"Data!${letter}:${letter}"


def cells_between(top: int | str, left: int, bottom: int | str, right: int | str) -> str:
    return f"INDEX(data_columns,{top},{left}):INDEX(data_columns,{bottom},{right})"


def entries_in(number: int) -> str:
    """Return the rows in use of one column."""
    return between(column(number), "first_row", "last_row")


def add_data(workbook: Workbook, workings: Workings, entries: Entries) -> None:
    _add_sheet(workbook, entries)
    last, count, left = entries.last_column, len(entries.raters), entries.first_result
    workings.section("Rows of data")
    workings.alias("data_columns", "The Data sheet", f"Data!$A:${get_column_letter(last)}")
    for number, (part, label) in enumerate((("roles", "Roles"), ("names", "Names"))):
        texts = [(quoted(role), name)[number] for role, name in entries.raters]
        workings.block(f"rater_{part}", label, 1, count, lambda _, at: Formula(f"={texts[at - 1]}"))  # noqa: B023
    workings.define("raters_used", "Columns of results", entries.in_use)
    top = entries.raters_in(FIRST_ROW)
    is_a_name = "+".join(f"ISNUMBER(MATCH({key_of(top)},{key_of(each)},0))" for each in HEADINGS)
    if count == 1:  # MATCH takes no single text to look in
        is_a_name = f"{key_of(top)}={key_of('rater_roles')}"
    is_no_label = f"ISNA(MATCH({key_of(top)},label_keys,0))"
    workings.array(
        "has_headings", "Headings were pasted", f"MIN(1,SUM(({is_a_name})*{is_no_label}))"
    )
    workings.define("first_row", "First row", f"{FIRST_ROW}+has_headings")
    room = cells_between(FIRST_ROW, 1, LAST_ROW, last)
    # With one row, the arrays would be single values, which some functions treat otherwise.
    workings.array("last_row", "Last row", f"MAX(first_row+1,IF(ISBLANK({room}),0,ROW({room})))")
    workings.alias(
        "notes", "Notes", cells_between("first_row", entries.note_column, "last_row", last)
    )
    results = cells_between("first_row", left, "last_row", f"{left - 1}+raters_used")
    name_rows(workings, entries_in(1), results)


def name_rows(workings: Workings, ids: str, results: str) -> None:
    """Define item_ids, results and results_entered."""
    workings.alias("item_ids", "Ids", ids)
    workings.alias("results", "All results", results)
    filled = f'IFERROR({tidied("results")}<>"",TRUE)'
    workings.array("results_entered", "Results entered", f"SUM(--({filled}))")


def _add_sheet(workbook: Workbook, entries: Entries) -> None:
    count, last = len(entries.raters), entries.last_column
    widths = _widths(entries)
    page = RecordPage(workbook, "Data", widths, landscape=sum(widths) > WIDEST_UPRIGHT)
    # Rows grow with a long note.
    page.sheet.sheet_format.defaultRowHeight, page.sheet.sheet_format.customHeight = 13.5, False
    page.style_columns(range(1, last + 1), _ENTRY, FIRST_ROW)
    each = entries.item
    if entries.group and not entries.facts:
        each += f" and {entries.group.lower()}"
    advice = (
        f"One row for each {each}, up to {CAPACITY:,}. Type, or use Paste Special, Values in "
        f"A{FIRST_ROW}, best with your headings. Amber rows are to be looked at again, and red "
        "cells are not understood. The last two columns are free, as for a Ct. Clear any filter "
        "before you print."
    )
    page.title("Data", advice)
    page.formula(page.across(3), "=study", look.Style(bold=True))
    headings = [
        f"{entries.item.capitalize()} id",
        *filter(None, [entries.group]),
        *(_heading(role, name, at) for at, (role, name) in enumerate(entries.raters, 1)),
        *entries.facts,
        "Note or resolution (not counted)",
        *(f"Free {number}" for number in range(1, FREE_COLUMNS + 1)),
    ]
    for number, heading in enumerate(headings, 1):
        page.write(area(HEADING_ROW, number), heading, HEADING, lines=3)
    page.keep_in_view(HEADING_ROW)
    page.sheet.print_title_rows = f"3:{HEADING_ROW}"
    page.sheet.auto_filter.ref = area(HEADING_ROW, 1, LAST_ROW, last)
    page.name("data_start", area(FIRST_ROW, 1))
    page.name("data_heading", area(HEADING_ROW, entries.first_result))
    if count > RATERS_SHOWN:
        _fold_further_raters(page, entries, advice)
    mark_results(page, entries, FIRST_ROW, LAST_ROW)


def _widths(entries: Entries) -> list[float]:
    count, is_plain = len(entries.raters), not (entries.group or entries.facts)
    result = 17 if count == 2 and is_plain else 12 if count > 2 else 14
    group, facts = [15] if entries.group else [], [13] * len(entries.facts)
    return [16 if is_plain else 14, *group, *[result] * count, *facts, 34, *[9] * FREE_COLUMNS]


def _heading(role: str, name: str, number: int) -> Formula:
    named = f'{quoted(role)}&IF({name}="","",": "&{name})'
    return Formula(f"={named}" if number <= 2 else f'=IF({name}="","",{named})')


def _fold_further_raters(page: Page, entries: Entries, advice: str) -> None:
    """Unfolded, they print on further pages, and no smaller."""
    first, sheet = entries.first_result + RATERS_SHOWN, page.sheet
    for number in range(first, entries.first_fact):
        folded = sheet.column_dimensions[get_column_letter(number)]
        folded.hidden, folded.outlineLevel = True, 1
    letter = get_column_letter(entries.first_fact)
    sheet.column_dimensions[letter].collapsed = True
    sheet["A2"] = (
        f"{advice} For more than {RATERS_SHOWN - 1} people, click the + above column {letter}."
    )
    page.make_room(2, 44)
    page.highlight("A2", f"raters_used>{RATERS_SHOWN}", look.CAUTION)
    page.print_at(82)
    sheet.print_title_cols = "A:B"


def mark_results(page: Page, entries: Entries, top: int, bottom: int) -> None:
    """Offer the labels in these rows, and colour a result that is unknown or that differs."""
    left, labels = entries.first_result, entries.labels
    results = area(top, left, bottom, entries.first_fact - 1)
    rule = DataValidation("list", "declared_labels", errorStyle="warning")
    restrict(page, results, rule, f"This is not among the {labels.noun}s.")
    cell, beside = area(top, left), area(top, left + 1)
    own, first, second = (meaning_of(each) for each in (cell, f"${cell}", f"${beside}"))
    is_read = f'AND(ROW()>=first_row,{cell}<>"")'
    page.highlight(results, f"IF({is_read},{own}=0,FALSE)", look.BAD)
    other = second if len(entries.raters) == 2 else own
    if len(entries.raters) == 1:  # it is compared with what its level expects
        other = f"SUMPRODUCT((group_keys={key_of(f'$B{top}')})*group_expected)"
    differs = f"OR({first}<>{other},{own}={labels.left_out})"
    page.highlight(results, f"IF({is_read},{differs},FALSE)", look.CAUTION)
