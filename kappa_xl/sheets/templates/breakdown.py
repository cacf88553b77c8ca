"""The hits at each level by day, by operator and by site, whose names are taken from the rows."""

from dataclasses import replace

from openpyxl import Workbook

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Page, area
from kappa_xl.sheets.templates.data import Entries, entries_in
from kappa_xl.sheets.templates.members import Members
from kappa_xl.sheets.templates.page import RecordPage
from kappa_xl.sheets.templates.phrases import FIRST_DAY, key_of, text_or_date
from kappa_xl.sheets.templates.workings import Workings

# For each of the facts, how many of its values get a line. One more line has all the others.
_LINES = (20, 8, 6)
_HEADING = look.Style(bold=True, colour=look.NAVY, align="center", fit="wrap", vertical="bottom")
_COUNT = look.Style(align="center", fit="shrink")


def add_breakdown(
    workbook: Workbook,
    workings: Workings,
    entries: Entries,
    levels: Members,
    is_hit: str,
    is_valid: str,
) -> None:
    """Write the Details. The two conditions are arrays, with an entry for each row."""
    page = RecordPage(workbook, "Details", [20, *[10.5] * levels.most], landscape=True)
    page.title("Details", "Hits of valid replicates at each level. They are shown, and not judged.")
    workings.section("By day, operator and site")
    workings.block("level_places", "The levels", 1, levels.most, lambda _, at: at)
    row = 3
    for at, (heading, lines) in enumerate(zip(entries.facts, _LINES, strict=True)):
        name, cells = f"fact_{at + 1}", entries_in(entries.first_fact + at)
        _find_values(workings, name, cells, lines)
        line = f"IFERROR(MATCH({_key_of(cells)},{name}_keys,0),{lines + 1})"
        size = (lines + 1) * levels.most
        place = f"({line}-1)*{levels.most}+row_groups"
        # Hits follow the misses, and a row that does not count falls beyond both.
        kind = f"({is_hit}+2*(1-{is_valid}*(row_groups<={levels.most})))"
        workings.tally(f"{name}_tally", heading, f"{place}+{size}*{kind}", 2 * size)
        row = _add_table(page, row, heading, name, lines, levels.most)
    page.keep_sections_together()


def _key_of(cells: str) -> str:
    """Return what the cells are compared as. A day's replicates may each have their time."""
    number = f"IF(ISNUMBER({cells}),{cells},0)"
    return key_of(f"IF({number}>{FIRST_DAY},INT({number}),{cells})")


def _find_values(workings: Workings, name: str, cells: str, count: int) -> None:
    """Define NAME_keys and NAME_texts: a column's first different values, in their order."""
    page = workings.page
    top = workings.take_rows(count + 2, "Its values: row, key, text") + 1
    page.formula(area(top - 1, 2), "=IF(error_row=0,1,0)")
    page.write(area(top - 1, 3), "|")
    for row in range(top, top + count):
        is_new = f"ISNA(MATCH({_key_of(cells)},C${top - 1}:C{row - 1},0))"
        page.array(area(row, 2), f"=IF(B{row - 1}=0,0,MIN(IF({is_new},ROW(item_ids))))")
        entry = f"INDEX({cells},B{row}-first_row+1)"
        page.formula(area(row, 3), f'=IF(B{row}=0,"",{_key_of(entry)})')
        page.formula(area(row, 4), f'=IF(B{row}=0,"",{text_or_date(entry)})')
    page.write(area(top + count, 4), "Other, or not given")
    page.name(f"{name}_keys", area(top, 3, top + count - 1, 3))
    page.name(f"{name}_texts", area(top, 4, top + count, 4))
    workings.block(f"{name}_lines", "Its lines", count + 1, 1, lambda line, _: line)


def _add_table(page: Page, top: int, heading: str, name: str, lines: int, levels: int) -> int:
    """Write one fact's table, and return the row after it."""
    page.section(top, f"By {heading.lower()}")
    first, last, size = top + 2, top + 2 + lines, (lines + 1) * levels
    names = "LOOKUP(level_places,group_places,group_texts)"
    page.array(area(top + 1, 2, top + 1, levels + 1), f"={names}", _HEADING)
    page.make_room(top + 1, 42)
    place = f"({name}_lines-1)*{levels}+level_places"
    misses, hits = (
        f"LOOKUP({place}+{offset},{name}_tally_bins,{name}_tally)" for offset in (0, size)
    )
    counts = f'=IF({hits}+{misses}=0,"",{hits}&" of "&({hits}+{misses}))'
    page.array(area(first, 2, last, levels + 1), counts, _COUNT)
    is_used = f"MMULT({hits}+{misses},group_places^0)>0"
    page.array(
        area(first, 1, last, 1), f'=IF({is_used},{name}_texts,"")', replace(_COUNT, align="left")
    )
    page.outline(area(first, 1, last, levels + 1), f'AND($A{first}<>"",COLUMN()<=group_count+1)')
    for row in range(first, last + 1):
        page.sheet.row_dimensions[row].height = 13.5
    return last + 1
