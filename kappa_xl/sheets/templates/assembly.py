"""Finishing a template, and filling one in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from openpyxl import Workbook
from openpyxl.utils.cell import absolute_coordinate, column_index_from_string, range_to_tuple
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.worksheet import Worksheet

from kappa_xl.files.markers import PROTECTED_BY_US
from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Content, area, set_text
from kappa_xl.sheets.templates.data import FIRST_ROW, LAST_ROW
from kappa_xl.sheets.templates.workings import Workings

_INPUT_TAB = "E3B341"


@dataclass(frozen=True)
class Study:
    """What a user would enter: the plan by name, rows of data, and the template's lists."""

    plan: Mapping[str, Content]
    rows: Sequence[Sequence[Content]] = ()
    categories: Sequence[Sequence[Content]] = ()
    people: Sequence[Sequence[Content]] = ()
    groups: Sequence[Sequence[Content]] = ()
    synonyms: Sequence[Sequence[Content]] = ()


def finish(
    workings: Workings, inputs: Sequence[str], results: Sequence[str], hidden: Sequence[str] = ()
) -> Workbook:
    """Put the sheets in the order in which they are printed, colour their tabs and lock them."""
    workbook = workings.page.workbook
    _follow_every_edit(workings)
    for place, name in enumerate(
        dict.fromkeys(["Summary", *inputs, *results, *hidden, "Checks", "Workings"])
    ):
        sheet = workbook[name]
        workbook.move_sheet(name, place - workbook.sheetnames.index(name))
        sheet.sheet_properties.tabColor = _INPUT_TAB if name in inputs else look.NAVY
        if sheet.page_setup.fitToHeight:  # or a long text would shrink the page
            sheet.print_area = sheet.dimensions
        if name in (*hidden, "Workings"):
            sheet.sheet_state = "hidden"  # or it would be printed
        if name != "Data":
            sheet.defined_names.add(DefinedName(PROTECTED_BY_US, attr_text="TRUE"))
            sheet.protection.sheet = True
            sheet.protection.formatColumns = sheet.protection.formatRows = (
                False  # both stay allowed
            )
    _open_at(workbook, inputs[0] if inputs else "Summary")
    return workbook


def _input_blocks(sheet: Worksheet) -> Iterator[str]:
    """Yield blocks that cover the yellow cells, and hold no formula."""
    whole = [
        column_index_from_string(letter)
        for letter, each in sheet.column_dimensions.items()
        if not each.protection.locked
    ]
    if whole:
        yield area(FIRST_ROW, min(whole), LAST_ROW, max(whole))
    columns: dict[int, list[int]] = defaultdict(list)
    for cell in _written(sheet):
        if not cell.protection.locked and cell.fill.fill_type:
            columns[cell.row].append(cell.column)
    # Rows that follow one another and have the same yellow columns are one block.
    rows = enumerate(sorted(columns))
    for _, run in groupby(rows, lambda pair: (pair[1] - pair[0], sorted(columns[pair[1]]))):
        numbers = [row for _, row in run]
        own = columns[numbers[0]]
        yield area(numbers[0], min(own), numbers[-1], max(own))


def _follow_every_edit(workings: Workings) -> None:
    """Calc opens array formulas uncalculated, and they then pass no change on: a PASS would outlive
    an edit. So every other formula also hears of an edit from one cell that reads all inputs.
    """
    counts = [
        f"COUNTA('{sheet.title}'!{absolute_coordinate(block)})"
        for sheet in workings.page.workbook
        for block in _input_blocks(sheet)
    ]
    for sheet in workings.page.workbook:
        for cell in _written(sheet):
            if cell.data_type == "f" and isinstance(cell.value, str):
                cell.value = f"=IF(inputs>=0,{cell.value[1:]})"
    workings.define("inputs", "Cells that are filled in", "+".join(counts))


def _written(sheet: Any) -> Iterable[Any]:
    # iter_rows would make every cell between them.
    return list(sheet._cells.values())


def fill_in(workbook: Workbook, study: Study) -> Workbook:
    """Enter a study in a blank template, which then opens at its summary."""
    for name, value in study.plan.items():
        _enter(workbook, *_corner(workbook, f"enter_{name}"), [[value]])
    lists = {
        "category_list": study.categories,
        "people_list": study.people,
        "group_list": study.groups,
        "synonym_list": study.synonyms,
    }
    for name, rows in lists.items():
        if rows:
            sheet, heading_row, column = _corner(workbook, name)
            _enter(workbook, sheet, heading_row + 1, column, rows)
    _enter(workbook, *_corner(workbook, "data_start"), study.rows)
    _open_at(workbook, "Summary")
    return workbook


def _corner(workbook: Workbook, name: str) -> tuple[str, int, int]:
    sheet, (column, row, _, _) = range_to_tuple(workbook.defined_names[name].attr_text)
    assert row and column
    return sheet, row, column


def _enter(
    workbook: Workbook, sheet: str, top: int, left: int, rows: Sequence[Sequence[Content]]
) -> None:
    for row, values in enumerate(rows, top):
        for column, value in enumerate(values, left):
            cell: Any = workbook[sheet].cell(row, column)
            if not cell.has_style:  # as when it is typed in
                whole_column: Any = workbook[sheet].column_dimensions[cell.column_letter]
                cell._style = copy(whole_column._style)
            if isinstance(value, str):
                set_text(cell, value)
            else:
                cell.value = value


def _open_at(workbook: Workbook, name: str) -> None:
    workbook.active = workbook.sheetnames.index(name)
    for sheet in workbook.worksheets:
        sheet.sheet_view.tabSelected = sheet.title == name
