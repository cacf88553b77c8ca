"""A form as a sheet of plain cells and lists, which any spreadsheet program shows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from openpyxl import Workbook
from openpyxl.utils import absolute_coordinate, get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from kappa_xl.reading.setup import DecimalMark, Role
from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Formula, Page, area, set_text
from kappa_xl.setup_sheet import form, settings
from kappa_xl.setup_sheet.form import Form, Row, for_a_cell

BANNER_ROW = 3
# The hidden column of the lists. Its first cell counts the changes.
_LISTS = form.COPY + form.WIDTH + 1
CHANGES = f"{form.SHEET}!{absolute_coordinate(area(1, _LISTS))}"

_WIDTHS = (4, 22, 24, 18, 14, 11, 10, 43)
_INSTRUCTION = (
    "Change the yellow cells, then choose Update report in the Kappa menu. Correct a rating in "
    "your own workbook, which must be open."
)
_INPUT = replace(look.INPUT, number_format=look.AS_TYPED, fit="shrink")
_PLAIN = replace(look.LABEL, fit="shrink", number_format=look.AS_TYPED)
_FAINT = look.Style(size=9, colour=look.GREY, border="under", fit="wrap")
_DOUBT = replace(look.HINT.toned(look.CAUTION), bold=True)
_HELP = replace(look.NOTE, vertical="center")
_BANNER = look.Style(bold=True, fit="wrap", indent=1)
_HIDDEN = look.BODY.showing(look.AS_TYPED)

_DATA_HEADINGS = ("", "Workbook or file", "Sheet", "Cells", "Rows left out", "Heading row", "")
_COLUMN_HEADINGS = ("", "Heading", "First values", "Role", "Code", "Order", "Rater")
_LABEL_HEADINGS = ("", "Code", "Label", "Counts as", "Order", "Times", "")
_TEXT_HEADINGS = ("", "Text file", "Separator", "Decimal mark", "Encoding", "", "")
_ON_COLUMNS = (
    "Give each rater's column the role ratings. Columns of the same Code are compared, so leave "
    "that empty if one thing was rated. A reference is the standard for each rater, and a group, "
    "such as a site, gets its own results. With a row for each rating, mark the item id and the "
    "rater name. The first rater is the candidate; an Order of 1 puts another first. Where a "
    "patient has several items, that column is the cluster. Columns with the same Rater are that "
    "rater's trials."
)
_ON_LABELS = (
    "A label counts as itself, as another label, or as not rated. For grades, number the labels "
    "from the lowest up in Order."
)


class Offers(NamedTuple):
    """What the lists of workbooks and of sheets hold."""

    workbooks: Sequence[str] = ()
    sheets: Sequence[str] = ()


class _Choices(NamedTuple):
    texts: tuple[str, ...] = ()
    is_closed: bool = False


class SetupPage:
    """Draws the sheet. The title and the banner are left to the caller."""

    def __init__(self, workbook: Workbook, sheet: Form, offers: Offers) -> None:
        self.page = Page(workbook, form.SHEET, _WIDTHS, landscape=True)
        self.doubts_by_row: dict[int, str] = {}
        self._form = sheet
        self._row = BANNER_ROW + 1
        self._lists: dict[_Choices, DataValidation] = {}
        self._next_entry = 2
        self._hide(1, form.MARKER, str(form.FORMAT))
        self._hide(2, form.SEEN, memo=sheet.one(form.SEEN).memo)
        self.page.write(self.page.across(2), _INSTRUCTION, _HELP)
        self._analysis()
        self._data(offers)
        self._columns()
        self._labels()
        self._rarer_settings()
        self.counting_formula = self._finish()

    def banner(self, text: str, tone: look.Tone, tabs: str) -> None:
        """Say whether there are results. `tabs` is a memo of the tabs that were written."""
        self.page.write(self.page.across(BANNER_ROW), text, _BANNER.toned(tone))
        self.page.make_room(BANNER_ROW, 26)
        self._hide(BANNER_ROW, form.TABS, memo=tabs)

    def _analysis(self) -> None:
        self._section("Analysis")
        labels = (row[form.LABEL_TEXT] for row in self._form.all(form.LABEL))
        for setting in settings.OF_THE_ANALYSIS:
            self._setting(setting, _open(*labels) if setting is settings.POSITIVE else None)

    def _data(self, offers: Offers) -> None:
        self._section("Data")
        self._setting(settings.LAYOUT)
        self._headings(_DATA_HEADINGS)
        inputs = {
            form.FILE: _open(*offers.workbooks),
            form.SHEET_NAME: _open(*offers.sheets),
            form.CELLS: _Choices(),
            form.SKIPPED_ROWS: _Choices(),
            form.HEADING_ROWS: _open("1", "2", form.NO_HEADINGS),
        }
        rows = self._form.all(form.SOURCE)
        hints = {
            len(rows) - 1: "Name more sheets if each rater has one.",
            0: "With no Cells, all are read. Give rows as 3:4,40.",
        }
        for at, row in enumerate(rows):
            self._table_row(row, inputs, hints.get(at, ""))

    def _columns(self) -> None:
        rows = self._form.all(form.COLUMN)
        if not rows:
            return
        self._section("Columns", _ON_COLUMNS)
        inputs = {
            form.ROLE: _closed(*Role),
            form.CODE: _open(*(row[form.CODE] for row in rows)),
            form.RANK: _Choices(),
            form.RATER: _Choices(),
        }
        sources = {row.group: row for row in self._form.all(form.SOURCE) if row.group}
        for group, own in groupby(rows, lambda row: row.group):
            source = sources.get(group)
            name = source and f"Of {source[form.SHEET_NAME] or source[form.FILE]}"
            self._headings(_COLUMN_HEADINGS, name or "")
            for row in own:
                if row.as_written()[form.LETTER]:
                    self._table_row(row, inputs)
                else:
                    hint = "To use a column a second time, type its letter on the left."
                    self._table_row(row, inputs | {form.LETTER: _Choices()}, hint)

    def _labels(self) -> None:
        self._section("Labels", _ON_LABELS)
        self._headings(_LABEL_HEADINGS)
        for _, own in groupby(self._form.all(form.LABEL), lambda row: row.group):
            rows = list(own)
            labels = (row[form.LABEL_TEXT] for row in rows)
            inputs = {
                form.COUNTS_AS: _open(form.ITSELF, form.NOT_RATED_CHOICE, *labels),
                form.ORDER: _Choices(),
            }
            hint = "Type a category that nobody used, or a code for not rated."
            for row in rows:
                if row.as_written()[form.LABEL_TEXT]:
                    self._table_row(row, inputs)
                else:
                    self._table_row(row, inputs | {form.LABEL_TEXT: _Choices()}, hint)
                    hint = ""

    def _rarer_settings(self) -> None:
        self._section("Rarer settings")
        headings = _open(*(row[form.HEADING] for row in self._form.all(form.COLUMN)))
        inputs = {form.FILTER_COLUMN: headings, form.FILTER_LABEL: _Choices()}
        for row in self._form.all(form.FILTER):
            hint = "A column, and beside it a label. Each update adds a row for another."
            self._captioned_row(row, "Use only rows that have", inputs, hint)
        for setting in settings.RARER:
            self._setting(setting, _open(*form.MARKS) if setting is settings.CODE_MARK else None)
        if rows := self._form.all(form.TEXT_FILE):
            self._headings(_TEXT_HEADINGS)
            inputs = {
                form.SEPARATOR: _open(",", ";", "|", "(tab)", "(space)"),
                form.DECIMAL: _closed(*DecimalMark),
                form.ENCODING: _Choices(),
            }
            for row in rows:
                self._table_row(row, inputs)

    def _section(self, title: str, help_text: str = "") -> None:
        self.page.section(self._row, title)
        self._end_row(Row(form.CAPTION))
        if help_text:
            self.page.write(self.page.across(self._row), help_text, _HELP)
            self._end_row(Row(form.CAPTION))

    def _headings(self, headings: Sequence[str], note: str = "") -> None:
        self.page.write_rows(self._row, [[*headings, note]], look.LEFT_HEADING)
        self._end_row(Row(form.CAPTION))

    def _setting(self, setting: settings.Setting, offered: _Choices | None = None) -> None:
        inputs = {form.VALUE: offered or _closed(*setting.choices)}
        self._captioned_row(self._form.one(setting.key), setting.caption, inputs, setting.hint)

    def _captioned_row(
        self, row: Row, caption: str, inputs: Mapping[int, _Choices], hint: str
    ) -> None:
        self.page.write(area(self._row, 1, self._row, 2), caption, look.LABEL)
        for column, choices in inputs.items():
            self._input(row, column, choices)
        self._note(row, max(inputs) + 2, hint)
        self._end_row(row, inputs)

    def _table_row(self, row: Row, inputs: Mapping[int, _Choices], hint: str = "") -> None:
        has_rater = row.key == form.COLUMN
        for column, text in enumerate(row.cells if has_rater else row.cells[:-1]):
            if column in inputs:
                self._input(row, column, inputs[column])
            else:
                is_sample = row.key == form.COLUMN and column == form.FIRST_VALUES
                style = _FAINT if is_sample else _PLAIN
                self.page.write(area(self._row, column + 1), for_a_cell(text) or None, style)
        self._note(row, form.NOTE + 1 if has_rater else form.NOTE, hint)
        self._end_row(row, inputs)

    def _input(self, row: Row, column: int, choices: _Choices) -> None:
        cell = area(self._row, column + 1)
        self.page.write(cell, for_a_cell(row[column]) or None, _INPUT)
        if choices.texts:
            self._list(choices).add(cell)

    def _note(self, row: Row, first_column: int, hint: str) -> None:
        cells = area(self._row, first_column, self._row, form.NOTE + 1)
        text = " ".join(filter(None, row.notes))
        if text:
            self.doubts_by_row[self._row] = text
        self.page.write(
            cells, (text if row.notes else hint) or None, _DOUBT if row.notes else look.HINT
        )

    def _end_row(self, row: Row, inputs: Collection[int] = ()) -> None:
        """Write a row's hidden cells: its key, and a copy of what it shows."""
        self._hide(self._row, row.key, row.group, row.memo)
        for column in range(form.WIDTH):
            cell = self.page.sheet.cell(self._row, form.COPY + column + 1)
            if column in inputs:
                if text := row.as_written()[column]:
                    set_text(cell, for_a_cell(text))
            elif shown := self.page.sheet.cell(self._row, column + 1).value:
                cell.value, cell.data_type = shown, "s"
        self._row += 1

    def _hide(self, number: int, key: str, group: str = "", memo: str = "") -> None:
        for column, text in ((form.KEY, key), (form.GROUP, group), (form.MEMO, memo)):
            if text:
                self.page.write(area(number, column + 1), for_a_cell(text), _HIDDEN)

    def _list(self, choices: _Choices) -> DataValidation:
        """The entries lie in cells, since Excel's inline lists are short and split at commas."""
        if choices not in self._lists:
            top, bottom = self._next_entry, self._next_entry + len(choices.texts) - 1
            for row, text in enumerate(choices.texts, top):
                self.page.write(area(row, _LISTS), for_a_cell(text), _HIDDEN)
            self._next_entry = bottom + 1
            entries = absolute_coordinate(area(top, _LISTS, bottom, _LISTS))
            rule = DataValidation("list", entries, allow_blank=True)
            rule.showErrorMessage = choices.is_closed
            rule.error = "Choose an entry from the list in this cell."
            self.page.sheet.add_data_validation(rule)
            self._lists[choices] = rule
        return self._lists[choices]

    def _finish(self) -> Formula:
        """Close and protect the sheet. Return the formula that counts the changed cells."""
        sheet, top, bottom = self.page.sheet, BANNER_ROW + 1, self._row
        self._end_row(Row(form.CAPTION))
        shown = area(top, 1, bottom, form.WIDTH)
        copied = area(top, form.COPY + 1, bottom, form.COPY + form.WIDTH)
        formula = Formula(f"=SUMPRODUCT(1-EXACT({shown},{copied}))")
        self.page.write(area(1, _LISTS), formula)
        for column in range(form.KEY + 1, _LISTS + 1):
            sheet.column_dimensions[get_column_letter(column)].hidden = True
        sheet.print_area = area(1, 1, bottom - 1, len(_WIDTHS))
        self.page.keep_sections_together()
        # It has no password. It only keeps the rows together with their hidden keys.
        sheet.protection.sheet = True
        sheet.protection.formatColumns = sheet.protection.formatRows = False
        sheet.protection.insertRows = False
        return formula


def _open(*texts: str) -> _Choices:
    """Return a list beside which the user may type anything."""
    return _Choices(tuple(dict.fromkeys(filter(None, texts))))


def _closed(*texts: str) -> _Choices:
    return _Choices(tuple(map(str, texts)), is_closed=True)
