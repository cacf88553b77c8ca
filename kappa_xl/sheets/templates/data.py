"""The Data sheet, and what can be wrong with its rows.

It is reached only through whole columns and row numbers. Cutting, pasting, sorting or deleting
entries therefore cannot drag a reference along or break it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from openpyxl import Workbook
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Formula, Page, area, quoted
from kappa_xl.sheets.templates.checks import Checks
from kappa_xl.sheets.templates.labels import HEADING, Labels, meaning_of
from kappa_xl.sheets.templates.phrases import between, first_of, in_quotes, key_of, sentence, tidied
from kappa_xl.sheets.templates.plan import TYPED, restrict
from kappa_xl.sheets.templates.workings import Workings

CAPACITY = 10_000
HEADING_ROW = 4
FIRST_ROW = HEADING_ROW + 1
# There is room for a row of pasted headings.
LAST_ROW = FIRST_ROW + CAPACITY
# Every id of an example starts with this.
MADE_UP = "made-up-"
# A cell's place, as one number that sorts by row.
PLACE = "ROW(results)*100+COLUMN(results)"
_LONGEST_ID = 100
_WORDS_NAMED = 5


@dataclass(frozen=True)
class Entries:
    """How a template speaks of its rows. Each rater has a role, and a formula for its name."""

    item: str
    raters: Sequence[tuple[str, str]]
    labels: Labels
    example_title: str
    # A formula for how many of the raters' columns are in use.
    in_use: str = "2"

    @property
    def note_column(self) -> int:
        return len(self.raters) + 2


def column(number: int) -> str:
    letter = get_column_letter(number)
    return f"Data!${letter}:${letter}"


def entry_at(place: str) -> str:
    """The cell at a PLACE."""
    return f"INDEX(data_columns,INT({place}/100),MOD({place},100))"


def add_data(workbook: Workbook, workings: Workings, entries: Entries) -> None:
    _add_sheet(workbook, entries)
    last, count = entries.note_column, len(entries.raters)
    workings.section("Rows of data")
    workings.alias("data_columns", "The Data sheet", f"Data!$A:${get_column_letter(last)}")
    for number, (part, label) in enumerate((("roles", "Roles"), ("names", "Names"))):
        texts = [(quoted(role), name)[number] for role, name in entries.raters]
        workings.block(f"rater_{part}", label, 1, count, lambda _, at: Formula(f"={texts[at - 1]}"))  # noqa: B023
    workings.define("raters_used", "Columns of results", entries.in_use)
    top = _across(FIRST_ROW, count)
    is_a_name = "+".join(f"ISNUMBER(MATCH({key_of(top)},{key_of(each)},0))" for each in _HEADINGS)
    is_no_label = f"ISNA(MATCH({key_of(top)},label_keys,0))"
    workings.array(
        "has_headings", "Headings were pasted", f"MIN(1,SUM(({is_a_name})*{is_no_label}))"
    )
    workings.define("first_row", "First row", f"{FIRST_ROW}+has_headings")
    room = f"INDEX(data_columns,{FIRST_ROW},1):INDEX(data_columns,{LAST_ROW},{last})"
    # With one row, the arrays would be single values, which some functions treat otherwise.
    workings.array("last_row", "Last row", f"MAX(first_row+1,IF(ISBLANK({room}),0,ROW({room})))")
    for name, label, number in (("item_ids", "Ids", 1), ("notes", "Notes", last)):
        workings.alias(name, label, between(column(number), "first_row", "last_row"))
    results = "INDEX(data_columns,first_row,2):INDEX(data_columns,last_row,1+raters_used)"
    workings.alias("results", "All results", results)
    filled = f'IFERROR({tidied("results")}<>"",TRUE)'
    workings.array("results_entered", "Results entered", f"SUM(--({filled}))")


# What a column may be headed: a rater's name, its role, or both as we write them.
_HEADINGS = ("rater_names", "rater_roles", 'rater_roles&": "&rater_names')


def _across(row: int, count: int) -> str:
    return f"INDEX(data_columns,{row},2):INDEX(data_columns,{row},{count + 1})"


def _add_sheet(workbook: Workbook, entries: Entries) -> None:
    count, last = len(entries.raters), entries.note_column
    widths = [18, 26, 26, 40] if count == 2 else [14, *[9.5] * count, 22]
    page = Page(workbook, "Data", widths, landscape=count > 2)
    page.sheet.sheet_format.defaultRowHeight = 14
    page.style_columns(range(1, last + 1), TYPED, FIRST_ROW)
    page.title(
        "Data",
        f"One row for each {entries.item}, up to {CAPACITY:,}, each with its own id. Type, or use "
        f"Paste Special, Values in A{FIRST_ROW}, best with your headings. Amber rows are to be "
        "looked at again, and red cells are not understood.",
    )
    headings = [
        f"{entries.item.capitalize()} id",
        *(
            Formula(f'={quoted(role)}&IF({name}="","",": "&{name})')
            for role, name in entries.raters
        ),
        "Note or resolution (not counted)",
    ]
    for number, heading in enumerate(headings, 1):
        page.write(area(HEADING_ROW, number), heading, HEADING, lines=2 if count == 2 else 3)
    page.keep_in_view(HEADING_ROW)
    page.name("data_start", area(FIRST_ROW, 1))
    page.name("data_heading", area(HEADING_ROW, 2))
    results = area(FIRST_ROW, 2, LAST_ROW, count + 1)
    rule = DataValidation("list", "declared_labels", errorStyle="warning")
    restrict(page, results, rule, f"This is not on the {entries.labels.sheet} sheet.")
    own, first, second = (meaning_of(f"{cell}{FIRST_ROW}") for cell in ("B", "$B", "$C"))
    is_read = f'AND(ROW()>=first_row,B{FIRST_ROW}<>"")'
    page.highlight(results, f"IF({is_read},{own}=0,FALSE)", look.BAD)
    differs = f"OR({first}<>{second if count == 2 else own},{own}={entries.labels.left_out})"
    page.highlight(results, f"IF({is_read},{differs},FALSE)", look.CAUTION)


def add_data_checks(checks: Checks, entries: Entries) -> None:
    workings, labels, count = checks.workings, entries.labels, len(entries.raters)
    workings.section("What is wrong with the rows")

    def first_row(name: str, label: str, condition: str, when: str = "error_row=0") -> str:
        return workings.array(name, label, f"IF({when},MIN(IF({condition},ROW(item_ids))),0)")

    is_error = "ISERROR(item_ids)+ISERROR(results)"
    first_row("error_row", "First row with an error value", is_error, "TRUE")
    checks.add(
        "No entry is an error value", ("error_row>0", "Data row {error_row} holds an error value.")
    )
    _check_headings(checks, count)

    named = _find_unknown_entries(workings, labels)
    checks.add(
        "Every entry is recognised",
        (
            "unknown_1>0",
            f"Data row {{INT(unknown_1/100)}} has an entry that is not on the {labels.sheet} "
            "sheet. "
            f"Not listed: {{{named}}}. Correct or list them"
            f'{{IF(INT(unknown_1/100)={FIRST_ROW},"; headings must be the plan\'s names","")}}.',
        ),
        (
            "IF(label_twins>0,COUNT(results)>0,FALSE)",
            "Some entries are stored as numbers, in which 1.1 and 1.10 are the same, and the "
            f"{labels.noun}s have such a pair. Enter them as text.",
        ),
    )

    has_id, has_result = (f'({tidied(cells)}<>"")' for cells in ("item_ids", "results"))
    first_row("lacking_row", "First row that lacks an entry", f"{has_id}>{has_result}")
    word = "a word that counts as Invalid" if labels.has_synonyms else "the plan's word for none"
    lacking = f"Data row {{lacking_row}} lacks an entry. Fill it in, if need be with {word}."
    checks.add(f"Every {entries.item} has all its entries", ("lacking_row>0", lacking))
    first_row("no_id_row", "First row with no id", f"{has_id}<{has_result}")
    _find_repeated_id(workings)
    checks.add(
        "Every row has its own id",
        ("no_id_row>0", f"Data row {{no_id_row}} has no id. Give each {entries.item} one."),
        ("repeated_row>0", "Data row {repeated_row} repeats an earlier id."),
    )

    is_label = f"{labels.categories_of('LEFT(notes,100)')}<={labels.left_out}"
    first_row("noted_row", "First note that is a result", is_label, "COUNTA(notes)>0")
    read = f"INDEX(data_columns,1,1):INDEX(data_columns,{LAST_ROW},{entries.note_column})"
    unused = f"INDEX(data_columns,first_row,2):INDEX(data_columns,last_row,{count + 1})"
    # Calc 7.4 miscounts columns that were never used, unless the range starts in one that was.
    beside = "COUNTA(Data!$A:$AZ)-COUNTA(data_columns)"
    checks.add(
        "No result lies outside the cells that are read",
        (
            f"COUNTA(data_columns)<>COUNTA({read})",
            f"The Data sheet has entries below row {LAST_ROW}, the last that is read.",
        ),
        (
            "noted_row>0",
            "The note in Data row {noted_row} is a result, so a column too many may have been "
            "pasted. If it is a note, add a word to it, such as Retest.",
        ),
        (
            f"COUNTA({unused})+{beside}>COUNTA(results)",
            "The Data sheet has entries in a column that has no name in the plan. Results end in "
            f"column {{CHAR(65+raters_used)}}, and notes go in "
            f"{get_column_letter(entries.note_column)}.",
        ),
    )

    is_made_up = f"(LEFT({tidied('item_ids')},{len(MADE_UP)})={quoted(MADE_UP)})"
    first_row("made_up_row", "First row of the example", is_made_up)
    first_row("real_row", "First row that is not", f"{has_id}>{is_made_up}", "made_up_row>0")
    checks.add(
        "No made-up row is left",
        (
            f"AND(made_up_row>0,OR(real_row>0,study<>{quoted(entries.example_title)}))",
            "Data row {made_up_row} is made up, and left over from the example. Clear all such "
            "rows, or start from the blank template.",
        ),
    )


def _check_headings(checks: Checks, count: int) -> None:
    """Nothing but its heading tells whose results a column holds."""
    workings, faults = checks.workings, []
    used = "(COLUMN(rater_names)-1<=raters_used)"
    for row, when in ((HEADING_ROW, "TRUE"), (FIRST_ROW, "has_headings")):
        fits = "+".join(f"({key_of(_across(row, count))}={key_of(each)})" for each in _HEADINGS)
        misfit = f"IF({when},MIN(IF({used}*(IFERROR({fits},0)=0),COLUMN(rater_names))),0)"
        at = workings.array(f"misfit_in_row_{row}", "First column with another heading", misfit)
        heading = f'IFERROR({tidied(f"INDEX(data_columns,{row},{at})")},"")'
        faults.append(
            (
                f"{at}>0",
                f"Data column {{CHAR(64+{at})}} is headed {in_quotes('{' + heading + '}')}, but "
                f"is for {in_quotes(f'{{INDEX(rater_names,1,{at}-1)}}')}. Paste the columns in the "
                "plan's order, under the plan's names.",
            )
        )
    keys = key_of("rater_names")
    again = f'SUM((rater_names<>"")*(MATCH({keys},{keys},0)<COLUMN(rater_names)-1))'
    workings.array("names_repeated", "Names given twice", again)
    checks.add(
        "The columns are those of the plan",
        (
            f"ROW(data_heading)<>{HEADING_ROW}",
            "Rows were added or deleted above the data. Undo that, or copy your entries into a "
            "fresh template.",
        ),
        ("names_repeated>0", "Two columns of results have one name in the plan. Tell them apart."),
        *faults,
    )


def _find_unknown_entries(workings: Workings, labels: Labels) -> str:
    """Define unknown_1, the first one's PLACE. Give a formula that names the first few."""
    top, page = (
        workings.take_rows(_WORDS_NAMED + 1, "Unknown entries: place, key, text"),
        workings.page,
    )
    page.formula(area(top, 2), "=IF(error_row=0,1,0)")
    page.write(area(top, 3), "none")
    page.name("unknown_1", area(top + 1, 2))
    is_unknown = f"({labels.categories_of('results')}={labels.unknown})"
    named: list[str] = []
    for row in range(top + 1, top + 1 + _WORDS_NAMED):
        is_new = f"ISNA(MATCH({key_of('results')},C${top}:C{row - 1},0))"
        page.array(
            area(row, 2),
            f"=IF(B{row - 1}=0,0,MIN(IF({is_unknown}*({is_new}+{int(not named)}),{PLACE})))",
        )
        cell, comma = entry_at(f"B{row}"), ", " * bool(named)
        page.formula(area(row, 3), f'=IF(B{row}=0,"",{key_of(cell)})')
        text = sentence(comma + in_quotes(f"{{LEFT({tidied(cell)},30)}}"))
        page.formula(area(row, 4), f'=IF(B{row}=0,"",{text})')
        named.append(page.reference(area(row, 4)))
    return "&".join(named)


def _find_repeated_id(workings: Workings) -> None:
    """Comparing every id with every other is too slow, so each becomes a number, and MODE looks."""
    longest = f"IF(error_row=0,MAX(2,MIN({_LONGEST_ID},MAX(LEN(item_ids)))),2)"
    workings.array("id_length", "Characters of an id that count", longest)
    across, down = (between(cells, 1, "id_length") for cells in ("Data!$1:$1", "Data!$A:$A"))
    text = f'LOWER({tidied("item_ids")})&REPT(" ",id_length)'
    codes = f"IFERROR(_xlfn.UNICODE(MID({text},COLUMN({across}),1)),0)"
    number = f'IF({tidied("item_ids")}="",ROW(item_ids),MMULT({codes},SIN(ROW({down})^2)))'
    workings.alias("id_numbers", "A number for each id", number)
    # Excel and Calc give different errors where there is no mode. SUM brings out any other.
    # Of several modes, MODE gives the first in Excel and the least in Calc.
    second = "SMALL(IF(id_numbers=MIN(_xlfn.MODE.MULT(id_numbers)),ROW(item_ids)),2)"
    row = first_of(
        ("error_row>0", "0"),
        ("ISERROR(MIN(_xlfn.MODE.MULT(id_numbers)))", "0*SUM(id_numbers)"),
        otherwise=second,
    )
    workings.array("repeated_row", "A row that repeats an id", row)
