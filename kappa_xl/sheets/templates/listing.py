"""The list of results to look at again. It fills one printed page, and can be paged."""

from collections.abc import Sequence
from dataclasses import replace

from openpyxl import Workbook

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Content, Formula, area
from kappa_xl.sheets.templates.counting import pair_numbers
from kappa_xl.sheets.templates.data import FIRST_ROW, HEADING_ROW, Entries, column
from kappa_xl.sheets.templates.page import WIDEST_UPRIGHT, RecordPage
from kappa_xl.sheets.templates.phrases import sentence
from kappa_xl.sheets.templates.plan import NUMBER, restrict, whole_numbers_from
from kappa_xl.sheets.templates.workings import Workings

LISTED = 25
_LINE = look.Style(fit="wrap")
# What two lines of the notes' column hold.
_LONGEST_NOTE = 125


def shortened(note: str) -> str:
    """Return a note for two lines. One that is longer sends the reader to the Data sheet."""
    end = "... (see Data)"
    return f'IF(LEN({note})>{_LONGEST_NOTE},LEFT({note},{_LONGEST_NOTE - len(end)})&"{end}",{note})'


def add_pair_list(
    workbook: Workbook, workings: Workings, entries: Entries, title: str, advice: str, settled: int
) -> None:
    """For two raters. A row is not listed where both gave the same of the first `settled`."""
    labels = entries.labels
    numbers = pair_numbers(labels, 1, 2)
    is_read = f"(pair_firsts<={labels.left_out})*(pair_seconds<={labels.left_out})"
    is_listed = f"{is_read}*((pair_firsts<>pair_seconds)+(pair_firsts>{settled})>0)"
    workings.section("Rows to look at again")
    workings.array("pairs_listed", "Which pairs are listed", is_listed, labels.unknown**2)
    workings.define("listed_count", "How many", "SUMPRODUCT(tally_1*pairs_listed)")
    places = f"IF(LOOKUP({numbers},pair_numbers,pairs_listed)=1,100*ROW(item_ids))"
    columns = [
        (Formula(f"=Data!{area(HEADING_ROW, at)}"), f"INDEX({column(at)},ROW)")
        for at in range(2, entries.first_fact)
    ]
    add_list(workbook, workings, entries, title, advice, places, columns)


def add_list(
    workbook: Workbook,
    workings: Workings,
    entries: Entries,
    title: str,
    advice: str,
    places: str,
    columns: Sequence[tuple[Content, str]],
) -> None:
    """`places` is an array of the listed_count cells. A column's formula takes ROW and COLUMN."""
    columns = [
        (f"{entries.item.capitalize()} id", f"INDEX({column(1)},ROW)"),
        *columns,
        ("Note or resolution", shortened(f"INDEX({column(entries.note_column)},ROW)")),
    ]
    between = len(columns) - 2
    widths = [7, 14, *[(WIDEST_UPRIGHT - 78) / between] * between, 57]
    page = RecordPage(workbook, title, widths, one_page=True)
    page.title(title, advice)
    last = len(columns) + 1
    page.write("A3", "Start at", look.Style(colour=look.GREY))
    page.write("B3", 1, NUMBER)
    page.name("list_start", "B3")
    restrict(page, "B3", whole_numbers_from(1), "Type a whole number, 1 or more.")
    workings.define("listed_before", "Skipped", "IFERROR(MAX(INT(list_start)-1,0),0)")
    shown = sentence(
        f"Numbers {{listed_before+1}} to {{MIN(listed_count,listed_before+{LISTED})}} of "
        "{listed_count}. To see the others, start at another number; Data marks them all."
    )
    is_whole = f"AND(listed_before=0,listed_count<={LISTED})"
    count = 'IF(is_typed,"The results were typed as counts.","In all: "&listed_count&".")'
    page.formula(area(3, 3, 3, last), f"=IF({is_whole},{count},{shown})", replace(_LINE, indent=1))
    workings.block("list_lines", "Lines of the list", LISTED, 1, lambda row, _: row)
    found = f"IF(listed_count=0,0,IFERROR(SMALL({places},listed_before+list_lines),0))"
    workings.array("list_places", "100 x row + column", found, LISTED)
    top = workings.next_row - LISTED
    for at, heading in enumerate(("Data row", *(heading for heading, _ in columns)), 1):
        page.write(area(HEADING_ROW, at), heading, look.LEFT_HEADING, lines=3)
    for line, row in enumerate(range(FIRST_ROW, FIRST_ROW + LISTED)):
        page.make_room(row, 27)
        place = f"Workings!B{top + line}"
        page.formula(area(row, 1), f'=IF({place}=0,"",INT({place}/100))', _LINE)
        for at, (_, cell) in enumerate(columns, 2):
            value = cell.replace("ROW", f"A{row}").replace("COLUMN", f"MOD({place},100)")
            page.formula(area(row, at), f'=IF(A{row}="","",IFERROR({value}&"",""))', _LINE)
    page.outline(area(FIRST_ROW, 1, HEADING_ROW + LISTED, last), f'$A{FIRST_ROW}<>""')
