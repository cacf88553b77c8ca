"""Fill in a template as a user would, recompute it, and read it back with another library."""

import io
from dataclasses import replace
from zipfile import ZipFile

from openpyxl.utils.cell import range_to_tuple
from python_calamine import CalamineWorkbook

from kappa_xl.reading.cells import ERROR_VALUES
from kappa_xl.recompute import refresh
from kappa_xl.render.sheet.saving import saved
from kappa_xl.sheets.templates.assembly import fill_in


class Results:
    """The stored values of a saved workbook, by defined name or by sheet."""

    def __init__(self, content, names=()):
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self.content = content
        self.names = names
        self.sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in book.sheet_names
        }

    def __getitem__(self, name):
        rows = self.block(name)
        return rows[0][0] if len(rows) == len(rows[0]) == 1 else rows

    def block(self, name):
        sheet, (left, top, right, bottom) = range_to_tuple(self.names[name].attr_text)
        return [row[left - 1 : right] for row in self.sheets[sheet][top - 1 : bottom]]

    def line(self, label, sheet="Summary"):
        """The filled cells after a label."""
        row = next(row for row in self.sheets[sheet] if row[0] == label)
        return [value for value in row[1:] if value != ""]

    def text(self, sheet="Summary"):
        return " ".join(str(value) for row in self.sheets[sheet] for value in row if value != "")

    def listed(self, sheet):
        return [row for row in self.sheets[sheet][4:] if row[0] != ""]

    @property
    def verdict(self):
        """The verdict and its reason, as the Summary shows them."""
        return tuple(self.sheets["Summary"][2][:2])


def filled(template, study, /, edit=None, **changes):
    """A study in its template, with other `rows`, lists or entries in the plan."""
    lists = {
        part: changes.pop(part)
        for part in ("rows", "categories", "people", "groups", "synonyms")
        if part in changes
    }
    workbook = fill_in(template(), replace(study, plan=study.plan | changes, **lists))
    if edit:
        edit(workbook)
    return workbook


def computed(workbook):
    refreshed = refresh(saved(workbook))
    assert not refreshed.problems, refreshed.problems[0]
    return Results(refreshed.content, workbook.defined_names)


def outcome(template, study, /, edit=None, **changes):
    results = computed(filled(template, study, edit, **changes))
    if not edit:
        # Whatever is typed, no cell shows an error. calamine would read one as a blank.
        with ZipFile(io.BytesIO(results.content)) as archive:
            assert not [part for part in archive.namelist() if b't="e"' in archive.read(part)]
    return results


def put(sheet, cell, value):
    """An edit that sets a cell as openpyxl reads the value: "#N/A" is an error, "=1" a formula."""

    def edit(workbook):
        workbook[sheet][cell] = value

    return edit


def put_named(name, value):
    def edit(workbook):
        sheet, cell = next(workbook.defined_names[name].destinations)
        workbook[sheet][cell] = value

    return edit


def repoint(name, to="#REF!"):
    """What becomes of a name when its cell is moved, deleted, or has another cut onto it."""

    def edit(workbook):
        workbook.defined_names[name].attr_text = to

    return edit


def listing(*names):
    return [[name] for name in names]


def numbered(*groups):
    """Rows with ids, from (first entry, second entry, ..., how many)."""
    pairs = [entries for *entries, count in groups for _ in range(count)]
    return [(f"id{number}", *pair) for number, pair in enumerate(pairs, 1)]


def assert_incomplete(results, words):
    verdict, reason = results.verdict
    assert (verdict, words in reason) == ("INCOMPLETE", True), reason
    assert "Met" not in results.text().split()


def error_cells(workbook):
    return [
        (sheet.title, cell.coordinate)
        for sheet in workbook
        for row in sheet.iter_rows()
        for cell in row
        if cell.value in ERROR_VALUES
    ]
