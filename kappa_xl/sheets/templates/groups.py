"""Rows that each belong to a target or a level, and are counted within it."""

from openpyxl.worksheet.datavalidation import DataValidation

from kappa_xl.render.sheet.page import Page, area
from kappa_xl.sheets.templates import lists
from kappa_xl.sheets.templates.checks import Checks, same
from kappa_xl.sheets.templates.data import FIRST_ROW, LAST_ROW, entries_in
from kappa_xl.sheets.templates.data_checks import first_row
from kappa_xl.sheets.templates.members import Members
from kappa_xl.sheets.templates.phrases import between, in_quotes, key_of, tidied
from kappa_xl.sheets.templates.workings import Workings

KEY = "group"


def add_groups(workings: Workings, page: Page, groups: Members, *more: tuple[str, str]) -> None:
    """Write their list, with any `more` columns, and define each row's group as row_groups."""
    lists.add_numbered_list(page, 4, groups.most, ("group_list", groups.noun.capitalize()), *more)
    workings.section(f"Each row's {groups.noun}")
    lists.read_numbered_list(workings, KEY, groups.most)
    workings.block("group_places", "Their places", groups.most, 1, lambda row, _: row)
    keys = f'IF(group_texts="","",{key_of("group_texts")})'
    workings.array("group_keys", "Compared as", keys, groups.most)
    workings.alias(
        "declared_groups", "Those in use", between("group_texts", 1, "MAX(1,group_count)")
    )
    workings.alias("group_entries", "As the rows have them", entries_in(2))
    numbers = f"IFERROR(MATCH({key_of('group_entries')},group_keys,0),{groups.most + 1})"
    workings.alias("row_groups", "As numbers", numbers)
    rule = DataValidation("list", "declared_groups", errorStyle="warning")
    rule.allow_blank = rule.showErrorMessage = True
    rule.add(area(FIRST_ROW, 2, LAST_ROW, 2))
    page.workbook["Data"].add_data_validation(rule)


def add_tally(workings: Workings, groups: Members, kinds: str, size: int) -> None:
    """Define group_tally: the rows of each group by their kind, a number from 1 to `size`."""
    workings.tally(
        "group_tally",
        "Rows by group and kind",
        f"(row_groups-1)*{size}+{kinds}",
        groups.most * size,
    )


def counted(group: int, size: int, *kinds: int) -> str:
    """Return a formula for how many rows of a group are of these kinds."""
    return "+".join(f"INDEX(group_tally,{(group - 1) * size + kind})" for kind in kinds)


def ask_for_recount(workings: Workings) -> str:
    """Have the add-in count each group's rows. Return the condition that it gets group_rows."""
    table = "KAPPA_TABLE(group_entries,group_entries,declared_groups)"
    # The table's first row and column are its headings, which may be numbers.
    weights = f"SIN(ROW({between('Workings!$A:$A', 1, 'group_count+1')})-1)"
    workings.alias("group_weights", "A weight for each", weights)
    recount = f"SUM(group_weights*MMULT(IFERROR({table}*1,0),group_weights))"
    workings.ask_add_in("groups_checksum", "Checksum of the groups", recount)
    plain = "SUM(IF(ISNUMBER(group_rows),group_rows*SIN(group_places)^2,0))"
    workings.array("plain_groups_checksum", "The same by plain formulas", plain)
    return same("groups_checksum", "plain_groups_checksum")


def add_group_checks(checks: Checks, groups: Members, sheet: str, *more: tuple[str, str]) -> None:
    workings, noun = checks.workings, groups.noun
    again = 'SUM((group_keys<>"")*(IFERROR(MATCH(group_keys,group_keys,0),0)<>group_places))'
    workings.array("groups_repeated", "Listed twice", again)
    checks.add(
        f"The {noun}s are listed, once each",
        *lists.numbered_list_faults(KEY, groups.most, sheet),
        ("group_count=0", f"Name at least one {noun} on the {sheet} sheet."),
        ("groups_repeated>0", f"A {noun} is listed twice on the {sheet} sheet."),
        *more,
    )
    is_used = f'({tidied("item_ids")}&{tidied("group_entries")}<>"")'
    is_unlisted = f'{is_used}*((row_groups>{groups.most})+({tidied("item_ids")}=""))'
    row = first_row(workings, "ungrouped_row", f"First row with no such {noun}", is_unlisted)
    entry = f"{{LEFT({tidied(f'INDEX(data_columns,{row},2)')},30)}}"
    checks.add(
        f"Every row has its {noun}",
        (
            f"{row}>0",
            f"Data row {{{row}}} has no id, or its {noun} {in_quotes(entry)} is not on the {sheet} "
            "sheet.",
        ),
    )
