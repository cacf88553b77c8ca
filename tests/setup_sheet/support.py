"""A stand-in for a spreadsheet program with the menu, and a user who goes by what is on screen."""

import io
import shutil
from dataclasses import dataclass
from pathlib import Path

from openpyxl import Workbook, load_workbook
from openpyxl.utils import range_boundaries

from kappa_xl.hosts.menu import carry_out
from kappa_xl.hosts.reports import desktop_of
from kappa_xl.render.sheet.page import set_text

VISIBLE_COLUMNS = 8


def place_of(rows, edit):
    """The row and column, from 0, of a setting's cell or of a cell in one of the tables.

    A setting is given by its caption. A table's cell is given by texts in its row, of which the
    earlier ones only lead up to it, and then the heading of its column. "" is the first empty row.
    """
    rows = [[cell or "" for cell in row[:VISIBLE_COLUMNS]] for row in rows]
    if isinstance(edit, str):
        return next(at for at, row in enumerate(rows) if row[0] == edit), 2
    *texts, heading = edit
    if heading == "Label" and texts == ["Use only rows that have"]:
        return place_of(rows, texts[0])[0], 3
    table = "Role" if heading in ("Code", "Rater") else heading
    if heading == "Order":
        table = "Role" if texts[0].startswith("column ") else "Counts as"
    at = next(at for at, row in enumerate(rows) if table in row[1:])
    column, start = rows[at].index(heading) if heading != "Letter" else 0, at + 1
    for text in texts:
        text = text.removeprefix("column ")
        start = next(
            at
            for at, row in enumerate(rows[start:], start)
            if (text in row[1:3] if text else not any(row[:6]))
        )
    return start, column


def workbook_of(sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def as_bytes(book):
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def figures_in(book):
    """Every number on a report's tabs of results, and the cells that are ready for a paper."""
    tabs = [sheet for sheet in book.worksheets[1:] if sheet.sheet_state == "visible"]
    numbers = [
        round(cell, 10)
        for sheet in tabs
        for row in sheet.values
        for cell in row
        if isinstance(cell, int | float)
    ]
    for_a_paper = [cell for row in list(book["For a paper"].values)[2:] for cell in row if cell]
    return [sheet.title for sheet in tabs], numbers, for_a_paper


@dataclass(eq=False)
class Window:
    name: str
    book: Workbook
    was_saved: bool = True

    @property
    def has_results(self):
        return len(self.book.sheetnames) > 1

    @property
    def notes(self):
        """The banner, and the doubts in amber."""
        sheet = self.book["Setup"]
        cells = (
            cell for row in sheet.iter_rows(min_row=3, max_col=VISIBLE_COLUMNS) for cell in row
        )
        amber = [c.value for c in cells if c.value and c.fill.fgColor.rgb == "00FFEFC7"]
        return " ".join(dict.fromkeys([sheet["A3"].value, *amber]))

    @property
    def text(self):
        cells = (cell for sheet in self.book for row in sheet.values for cell in row)
        return "\n".join(str(cell) for cell in cells if cell is not None)

    @property
    def estimate(self):
        """The first of the results."""
        assert self.has_results, self.notes
        rows = list(self.book.worksheets[1].values)
        top = next(at for at, row in enumerate(rows) if "Estimate" in row)
        return rows[top + 1][rows[top].index("Estimate")]

    def cell(self, edit):
        row, column = place_of(list(self.book["Setup"].values), edit)
        return self.book["Setup"].cell(row + 1, column + 1)

    def type(self, edits):
        for edit, text in edits.items():
            cell = self.cell(edit)
            assert not cell.protection.locked
            set_text(cell, text)


class Program:
    def __init__(self, sheets, name="study.xlsx"):
        self.data = Window(name, workbook_of(sheets))
        self.windows, self.active = [self.data], self.data

    def new(self, selection="", sheet=None):
        self.active = self.data
        return self.choose("report", selection, sheet)

    def update(self, edits=None):
        if edits:
            self.active.type(edits)
        return self.choose("update")

    def choose(self, key, selection="", sheet=None):
        books = [
            (w.name, w.was_saved, [s.title for s in w.book if s.sheet_state == "visible"])
            for w in self.windows
        ]
        areas = []
        for block in filter(None, selection.split(",")):
            left, top, right, bottom = range_boundaries(block)
            areas.append((top or 1, left, bottom or 2**20, right))
        sent, active = [], self.windows.index(self.active)
        sheet = sheet or self.active.book.active.title
        while (answer := carry_out(key, desktop_of(books, active, sheet, areas, sent))).requests:
            for request in answer.requests:
                rows = list(self.windows[request.workbook].book[request.sheet].values) or [[None]]
                rows = rows[: request.rows or None]
                sent.append((request, len(rows), len(rows[0]), rows))
        path = Path(answer.path)
        self.content = path.read_bytes()
        shutil.rmtree(path.parent)
        book = load_workbook(io.BytesIO(self.content), data_only=True)
        self.active = Window(f"Untitled {len(self.windows)}", book, was_saved=False)
        self.windows.append(self.active)
        if answer.closes is not None:
            del self.windows[answer.closes]
        return self.active
