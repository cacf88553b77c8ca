"""What can be wrong with the rows of data."""

from openpyxl.utils import get_column_letter

from kappa_xl.render.sheet.page import area, quoted
from kappa_xl.sheets.templates.checks import Checks
from kappa_xl.sheets.templates.counting import results_of
from kappa_xl.sheets.templates.data import (
    FIRST_ROW,
    HEADING_ROW,
    HEADINGS,
    LAST_ROW,
    MADE_UP,
    PLACE,
    Entries,
    cells_between,
    entries_in,
)
from kappa_xl.sheets.templates.phrases import between, first_of, in_quotes, key_of, sentence, tidied
from kappa_xl.sheets.templates.workings import Workings

_LONGEST_ID = 100
_WORDS_NAMED = 5
_HAS_ID = f'({tidied("item_ids")}<>"")'


def add_data_checks(checks: Checks, entries: Entries, *, may_lack_results: bool = False) -> None:
    """Add the checks on a Data sheet. With `may_lack_results`, a row needs only its first."""
    _check_errors(checks, entries)
    _check_headings(checks, entries)
    _check_entries(checks, entries, results_of(1) if may_lack_results else "results")
    _check_nothing_is_outside(checks, entries)
    _check_made_up_rows(checks, entries)


def add_row_checks(checks: Checks, entries: Entries) -> None:
    """Add the checks on rows that have a fixed frame, and so no headings and nothing outside."""
    _check_errors(checks, entries)
    _check_entries(checks, entries, "results")
    _check_made_up_rows(checks, entries)


def first_row(
    workings: Workings, name: str, label: str, condition: str, when: str = "error_row=0"
) -> str:
    """Define the first row for which a condition holds, or 0. Return its name."""
    return workings.array(name, label, f"IF({when},MIN(IF({condition},ROW(item_ids))),0)")


def _id_columns(entries: Entries) -> list[str]:
    """Return the columns that together tell one row from another."""
    numbers = [*range(2, entries.first_result), *range(entries.first_fact, entries.note_column)]
    return ["item_ids", *map(entries_in, numbers)]


def _check_errors(checks: Checks, entries: Entries) -> None:
    checks.workings.section("What is wrong with the rows")
    is_error = "+".join(f"ISERROR({cells})" for cells in (*_id_columns(entries), "results"))
    first_row(checks.workings, "error_row", "First row with an error value", is_error, "TRUE")
    checks.add(
        "No entry is an error value", ("error_row>0", "Data row {error_row} holds an error value.")
    )


def _check_headings(checks: Checks, entries: Entries) -> None:
    """Nothing but its heading tells whose results a column holds."""
    workings, faults = checks.workings, []
    # The names start in column B.
    number = "(COLUMN(rater_names)-1)"
    for row, when in ((HEADING_ROW, "TRUE"), (FIRST_ROW, "has_headings")):
        fits = "+".join(f"({key_of(entries.raters_in(row))}={key_of(each)})" for each in HEADINGS)
        is_misfit = f"({number}<=raters_used)*(IFERROR({fits},0)=0)"
        misfit = f"IF({when},MOD(MIN(IF({is_misfit},{number},100)),100),0)"
        at = workings.array(f"misfit_in_row_{row}", "First rater with another heading", misfit)
        column = f"{at}+{entries.first_result - 1}"
        heading = f'IFERROR({tidied(f"INDEX(data_columns,{row},{column})")},"")'
        name = f"INDEX(rater_names,1,{at})"
        wanted = f'IF({name}="",INDEX(rater_roles,1,{at}),{name})'
        faults.append(
            (
                f"{at}>0",
                f"Data column {{CHAR(64+{column})}} is headed {in_quotes('{' + heading + '}')}, "
                f"but is for {in_quotes('{' + wanted + '}')}. Paste the columns in the plan's "
                "order, under the plan's names.",
            )
        )
    keys = key_of("rater_names")
    again = f'SUM((rater_names<>"")*(MATCH({keys},{keys},0)<{number}))'
    workings.array("names_repeated", "Names given twice", again if entries.raters[1:] else "0")
    checks.add(
        "The columns are those of the plan",
        (
            f"OR(ROW(data_heading)<>{HEADING_ROW},COLUMN(data_heading)<>{entries.first_result},"
            f"COLUMNS(data_columns)<>{entries.last_column})",
            "Columns, or rows above the data, were added or deleted. Undo that, or copy your "
            "entries into a fresh template.",
        ),
        ("names_repeated>0", "Two columns of results have one name in the plan. Tell them apart."),
        *faults,
    )


def _check_entries(checks: Checks, entries: Entries, needed: str) -> None:
    workings, labels = checks.workings, entries.labels
    named = _find_unknown_entries(workings, entries)
    where = f"on the {labels.sheet} sheet" if labels.sheet else "in its cell's list"
    checks.add(
        "Every entry is recognised",
        (
            "unknown_1>0",
            f"Data row {{INT(unknown_1/100)}} has an entry that is not {where}. "
            f"Not listed: {{{named}}}. Correct{' or list' if labels.sheet else ''} them"
            f'{{IF(INT(unknown_1/100)={FIRST_ROW},"; headings must be the plan\'s names","")}}.',
        ),
        (
            "IF(label_twins>0,COUNT(results)>0,FALSE)",
            "Some entries are stored as numbers, in which 1.1 and 1.10 are the same, and the "
            f"{labels.noun}s have such a pair. Enter them as text.",
        ),
    )
    is_lacking = f'{_HAS_ID}>({tidied(needed)}<>"")'
    first_row(workings, "lacking_row", "First row that lacks an entry", is_lacking)
    word = "a word that counts as Invalid" if labels.are_words else "the plan's word for none"
    lacking = f"Data row {{lacking_row}} lacks an entry. Fill it in, if need be with {word}."
    checks.add(f"Every {entries.item} has all its entries", ("lacking_row>0", lacking))
    first_row(workings, "no_id_row", "First row with no id", f'{_HAS_ID}<({tidied("results")}<>"")')
    _find_repeated_id(workings, entries)
    same = f" for the same {entries.group.lower()}" if entries.group else ""
    checks.add(
        "Every row has its own id",
        ("no_id_row>0", f"Data row {{no_id_row}} has no id. Give each {entries.item} one."),
        ("repeated_row>0", f"Data row {{repeated_row}} repeats an earlier id{same}."),
    )


def _check_nothing_is_outside(checks: Checks, entries: Entries) -> None:
    labels = entries.labels
    is_label = f"{labels.categories_of('LEFT(notes,100)')}<={labels.left_out}"
    first_row(
        checks.workings, "noted_row", "First note that is a result", is_label, "COUNTA(notes)>0"
    )
    read = cells_between(1, 1, LAST_ROW, entries.last_column)
    unused = cells_between("first_row", entries.first_result, "last_row", entries.first_fact - 1)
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
            "The note or a free cell in Data row {noted_row} is a result, so a column too many may "
            "have been pasted. If it is meant, add a word to it, such as Retest.",
        ),
        (
            f"COUNTA({unused})+{beside}>COUNTA(results)",
            "The Data sheet has entries in a column that has no name in the plan. Results end in "
            f"column {{CHAR({63 + entries.first_result}+raters_used)}}, and notes go in "
            f"{get_column_letter(entries.note_column)}.",
        ),
    )


def _check_made_up_rows(checks: Checks, entries: Entries) -> None:
    workings = checks.workings
    is_made_up = f"(LEFT({tidied('item_ids')},{len(MADE_UP)})={quoted(MADE_UP)})"
    first_row(workings, "made_up_row", "First row of the example", is_made_up)
    is_real = f"{_HAS_ID}>{is_made_up}"
    first_row(workings, "real_row", "First row that is not", is_real, "made_up_row>0")
    checks.add(
        "No made-up row is left",
        (
            f"AND(made_up_row>0,OR(real_row>0,study<>{quoted(entries.example_title)}))",
            "Data row {made_up_row} is made up, and left over from the example. Clear all such "
            "rows, or start from the blank template.",
        ),
    )


def _find_unknown_entries(workings: Workings, entries: Entries) -> str:
    """Define unknown_1, the first one's PLACE. Return a formula that names the first few."""
    labels, page = entries.labels, workings.page
    top = workings.take_rows(_WORDS_NAMED + 1, "Unknown entries: place, key, text")
    page.formula(area(top, 2), "=IF(error_row=0,1,0)")
    page.write(area(top, 3), "none")
    page.name("unknown_1", area(top + 1, 2))
    is_unknown = f"({labels.categories_of('results')}={labels.unknown})"
    named: list[str] = []
    for row in range(top + 1, top + 1 + _WORDS_NAMED):
        is_new = f"*ISNA(MATCH({key_of('results')},C${top}:C{row - 1},0))" if named else ""
        page.array(area(row, 2), f"=IF(B{row - 1}=0,0,MIN(IF({is_unknown}{is_new},{PLACE})))")
        cell = (
            f"INDEX(results,INT(B{row}/100)-first_row+1,MOD(B{row},100)-{entries.first_result - 1})"
        )
        page.formula(area(row, 3), f'=IF(B{row}=0,"",{key_of(cell)})')
        text = sentence((", " if named else "") + in_quotes(f"{{LEFT({tidied(cell)},30)}}"))
        page.formula(area(row, 4), f'=IF(B{row}=0,"",{text})')
        named.append(page.reference(area(row, 4)))
    return "&".join(named)


def _find_repeated_id(workings: Workings, entries: Entries) -> None:
    """Comparing every id with every other is too slow, so each becomes a number, and MODE looks."""
    whole_id = '&"|"&'.join(map(tidied, _id_columns(entries)))
    longest = f"IF(error_row=0,MAX(2,MIN({_LONGEST_ID},MAX(LEN({whole_id})))),2)"
    workings.array("id_length", "Characters of an id that count", longest)
    across, down = (
        between(cells, 1, "id_length") for cells in ("Workings!$1:$1", "Workings!$A:$A")
    )
    text = f'LOWER({whole_id})&REPT(" ",id_length)'
    codes = f"IFERROR(_xlfn.UNICODE(MID({text},COLUMN({across}),1)),0)"
    # A row with no id gets a number of its own. Inside an IF, Calc would multiply for every row.
    number = f'MMULT({codes},SIN(ROW({down})^2))+({tidied("item_ids")}="")*ROW(item_ids)'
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
