"""A user of the Kappa menu in a real Calc."""

import io

from openpyxl import load_workbook
from openpyxl.utils import get_column_letter

from kappa_xl.hosts.menu import ACTIONS
from tests.setup_sheet.support import as_bytes, place_of, workbook_of


def open_data(calc, sheets, name="study.xlsx"):
    path = calc.user.given(name, as_bytes(workbook_of(sheets)))
    calc("load()", f"load({str(path)!r})", "data = book", "None")


def choose(calc, key):
    assert calc(f"choose({ACTIONS[key].label!r})") == 1


def address_of(calc, edit):
    row, column = place_of(calc("rows_of('Setup')"), edit)
    return f"{get_column_letter(column + 1)}{row + 1}"


def type_on_setup(calc, edits):
    """The sheet is protected, so Calc takes a text only in a cell that is meant for it."""
    calc("book.CurrentController.setActiveSheet(book.Sheets['Setup'])")
    for edit, text in edits.items():
        cell = f"book.Sheets['Setup'][{address_of(calc, edit)!r}]"
        assert calc(f"{cell}.String = {text!r}", f"{cell}.String") == text


def has_results(calc):
    return calc("len(book.Sheets)") > 1


def as_saved(calc):
    return load_workbook(io.BytesIO(calc.saved()), data_only=True)


def do_job(calc, job, look=lambda step: None):
    """Go from the data to the report. `look` is called at each step that a user would see."""
    open_data(calc, job.sheets)
    if job.selection:
        calc(f"select({job.selection!r})")
    look("data")
    choose(calc, "report")
    assert has_results(calc) == job.runs_at_once
    look("new")
    if job.correction:
        address, value = job.correction
        calc(f"data.Sheets[0][{address!r}].String = {value!r}", "use(data)")
    elif job.edits:
        type_on_setup(calc, job.edits)
        look("changed")
    if job.edits is not None:
        choose(calc, "update")
        look("updated")
