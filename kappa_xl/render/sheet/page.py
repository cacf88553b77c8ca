"""A worksheet in our look. Text written to it stays text; only a `Formula` is calculated."""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import pairwise
from typing import Any, TypeAlias

from openpyxl import Workbook
from openpyxl.formatting.rule import Rule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Protection, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.utils import absolute_coordinate, get_column_letter, quote_sheetname
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.pagebreak import Break
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.look import Style, Tone
from kappa_xl.version import __version__

ROW_HEIGHT = 16.5
_TALLEST_ROW = 409
# The width and the height within the margins, on A4 or Letter, whichever leaves fewer rows.
_PORTRAIT_POINTS, _LANDSCAPE_POINTS = (525, 705), (755, 508)
_POINTS_PER_CHARACTER = 5.25
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Excel reads _x0041_ as "A" unless its underscore is itself escaped.
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


class Formula(str):
    """A formula of our own, with its leading "="."""


Content: TypeAlias = str | float | None


def area(row: int, column: int, last_row: int | None = None, last_column: int | None = None) -> str:
    """The address of a cell or a block, such as "B2" or "B2:D4"."""
    first = f"{get_column_letter(column)}{row}"
    last = f"{get_column_letter(last_column or column)}{last_row or row}"
    return first if first == last else f"{first}:{last}"


def quoted(text: str) -> str:
    """Text as a constant in a formula."""
    return '"' + text.replace('"', '""') + '"'


def legal_xml(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def new_workbook(title: str) -> Workbook:
    """A workbook with no sheets yet."""
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    workbook.properties.title = legal_xml(title)
    workbook.properties.creator = f"kappa_xl {__version__}"
    return workbook


def define_name(workbook: Workbook, name: str, refers_to: str) -> None:
    if name in workbook.defined_names:
        raise ValueError(f"The name {name} is defined twice.")
    workbook.defined_names[name] = DefinedName(name, attr_text=refers_to)


class Page:
    """A new sheet that prints one page wide. Column widths are in characters."""

    least_font_size: float = 8
    section_height: float = 25
    place_in_footer = "&F, &A, page &P of &N"
    margins = PageMargins(left=0.6, right=0.6, top=0.5, bottom=0.7, footer=0.35)

    def __init__(
        self,
        workbook: Workbook,
        name: str,
        widths: Sequence[float],
        *,
        landscape: bool = False,
        one_page: bool = False,
    ) -> None:
        self.workbook = workbook
        self.sheet: Worksheet = workbook.create_sheet(name)
        self.widths = widths
        self._section_rows: list[int] = []
        self._styles: dict[Style, object] = {}
        for column, width in enumerate(widths, 1):
            self.sheet.column_dimensions[get_column_letter(column)].width = width
        self.sheet.sheet_view.showGridLines = False
        self.sheet.sheet_format.defaultRowHeight = ROW_HEIGHT
        self.sheet.sheet_format.customHeight = True
        self._set_up_printing(landscape, one_page)

    def across(self, row: int) -> str:
        """The address of a row, over the page's full width."""
        return area(row, 1, row, len(self.widths))

    def reference(self, cells: str) -> str:
        """An address as a formula on another sheet needs it."""
        return f"{quote_sheetname(self.sheet.title)}!{absolute_coordinate(cells)}"

    def name(self, name: str, cells: str) -> None:
        define_name(self.workbook, name, self.reference(cells))

    def write(
        self, cells: str, content: Content, style: Style = look.BODY, *, lines: int = 0
    ) -> None:
        """Fill a cell, or merge a block and fill that.

        A row grows to hold wrapped text. For a formula's text, say how many `lines` it needs.
        """
        if style.size < self.least_font_size:
            style = replace(style, size=self.least_font_size)
        block = CellRange(cells)
        cell = self.sheet.cell(block.min_row, block.min_col)
        self._apply(cell, style)
        if isinstance(content, str) and not isinstance(content, Formula):
            set_text(cell, content)
            if style.fit == "wrap":
                lines = max(lines, self._lines_needed(content, block, style))
        else:
            cell.value = content
        if ":" in cells:
            # openpyxl's merge_cells works out each border anew, which takes ten times as long.
            self.sheet.merged_cells.ranges.add(block)
            for row, column in block.cells:
                self.sheet.cell(row, column)._style = copy(cell._style)  # type: ignore[union-attr]
        if lines > 1 and block.min_row == block.max_row:
            self.make_room(block.min_row, lines * style.size * 1.3 + 4)

    def write_rows(self, top: int, rows: Iterable[Iterable[Content]], style: Style) -> None:
        """Fill rows of single cells from column A. For a long list it is quicker than `write`."""
        for row, contents in enumerate(rows, top):
            for column, content in enumerate(contents, 1):
                if isinstance(content, str) and len(content) >= self.widths[column - 1] - 2:
                    self.write(area(row, column), content, style)  # which makes room for it
                    continue
                cell = self.sheet.cell(row, column)
                self._apply(cell, style)
                if isinstance(content, str):
                    set_text(cell, content)
                else:
                    cell.value = content

    def formula(self, cells: str, text: str, style: Style = look.BODY, *, lines: int = 0) -> None:
        self.write(cells, Formula(text), style, lines=lines)

    def array(self, cells: str, text: str, style: Style = look.BODY) -> None:
        """One formula for a block, as Ctrl+Shift+Enter makes it."""
        for row, column in CellRange(cells).cells:
            self._apply(self.sheet.cell(row, column), style)
        self.sheet[cells.partition(":")[0]] = ArrayFormula(cells, text)

    def style_columns(self, columns: range, style: Style, top: int) -> None:
        """From row `top` down, so that a long list costs no cells and prints no empty page."""
        for column in columns:
            self._apply(self.sheet.column_dimensions[get_column_letter(column)], style)
        for row in range(1, top):
            self._apply(self.sheet.row_dimensions[row], look.BODY)

    def title(self, text: str, subtitle: str) -> None:
        """Rows 1 and 2."""
        self.write(self.across(1), text, look.TITLE)
        self.make_room(1, 30)
        self.write(self.across(2), subtitle, look.NOTE)

    def section(self, row: int, text: str, cells: str | None = None) -> None:
        """A ruled heading with space above it, over the full width unless `cells` is given."""
        self.write(cells or self.across(row), text, look.SECTION)
        self.make_room(row, self.section_height)
        self._section_rows.append(row)

    def keep_sections_together(self) -> None:
        """Start a new page before each section that would not fit on the present one."""
        is_landscape = self.sheet.page_setup.orientation == "landscape"
        width, height = _LANDSCAPE_POINTS if is_landscape else _PORTRAIT_POINTS
        room = height * max(sum(self.widths) * _POINTS_PER_CHARACTER / width, 1)
        dimensions, used = self.sheet.row_dimensions, 0.0
        for top, end in pairwise([1, *self._section_rows, self.sheet.max_row + 1]):
            heights = (row in dimensions and dimensions[row].height for row in range(top, end))
            needed = sum(height or ROW_HEIGHT for height in heights)
            if used + needed > room >= needed:
                self.sheet.row_breaks.append(Break(top - 1))
                used = 0
            used = (used + needed) % room

    def make_room(self, row: int, points: float) -> None:
        dimension = self.sheet.row_dimensions[row]
        dimension.height = min(max(dimension.height or ROW_HEIGHT, points), _TALLEST_ROW)

    def highlight(self, cells: str, condition: str, tone: Tone, *, ruled: bool = False) -> None:
        """Colour cells while a condition holds. Write it for the top-left cell, with no "="."""
        fill = PatternFill("solid", start_color=tone.fill, end_color=tone.fill)
        border = _box(look.RULE) if ruled else None
        change = DifferentialStyle(font=Font(color=tone.colour), fill=fill, border=border)
        self._format_while(cells, condition, change)

    def outline(self, cells: str, condition: str) -> None:
        """Rule cells while a condition holds, for a table whose size follows the data."""
        self._format_while(cells, condition, DifferentialStyle(border=_box(look.RULE)))

    def underline(self, cells: str, condition: str) -> None:
        """Rule under cells while a condition holds, for lines that may be empty."""
        border = Border(bottom=Side("thin", look.RULE))
        self._format_while(cells, condition, DifferentialStyle(border=border))

    def print_at(self, percent: int) -> None:
        """Print at a fixed size, on as many pages across as that takes."""
        self.sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=False)
        self.sheet.page_setup.scale = percent

    def highlight_words(self, cells: str, tones: Mapping[str, Tone]) -> None:
        first = cells.partition(":")[0]
        for word, tone in tones.items():
            self.highlight(cells, f"{first}={quoted(word)}", tone)

    def keep_in_view(self, heading_row: int) -> None:
        """Freeze a long list's headings, and repeat them on each printed page."""
        self.sheet.freeze_panes = area(heading_row + 1, 1)
        self.sheet.print_title_rows = f"{heading_row}:{heading_row}"

    def _format_while(self, cells: str, condition: str, change: DifferentialStyle) -> None:
        rule = Rule("expression", formula=[condition], dxf=change)
        self.sheet.conditional_formatting.add(cells, rule)

    def _set_up_printing(self, landscape: bool, one_page: bool) -> None:
        # No paper size is set, so the printer's own applies, A4 or Letter.
        sheet = self.sheet
        sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
        sheet.page_setup.orientation = "landscape" if landscape else "portrait"
        sheet.page_setup.fitToHeight = 1 if one_page else 0
        sheet.page_margins = copy(self.margins)
        sheet.print_options.horizontalCentered = True
        assert sheet.oddFooter is not None
        for part, text in (
            (sheet.oddFooter.left, f"kappa_xl {__version__}"),
            (sheet.oddFooter.right, self.place_in_footer),
        ):
            part.text, part.size, part.color = text, int(self.least_font_size), look.GREY

    def _lines_needed(self, text: str, block: CellRange, style: Style) -> int:
        # Excel does not fit the height of merged cells, so estimate, with room to spare.
        width = sum(self.widths[block.min_col - 1 : block.max_col]) - 1 - 1.5 * style.indent
        characters = max(1, int(width * (11.4 if style.bold else 12) / style.size))
        if len(text) <= characters and "\n" not in text:
            return 1
        return sum(len(textwrap.wrap(line, characters)) or 1 for line in text.split("\n"))

    def _apply(self, cell: Any, style: Style) -> None:
        # openpyxl takes long to register a style, so later cells copy the first one's entry.
        if style in self._styles:
            cell._style = copy(self._styles[style])
            return
        cell.font = Font(
            look.FONT,
            max(style.size, self.least_font_size),
            bold=style.bold,
            italic=style.italic,
            color=style.colour,
        )
        cell.fill = PatternFill("solid", start_color=style.fill) if style.fill else PatternFill()
        cell.alignment = Alignment(
            style.align,
            style.vertical,
            wrap_text=style.fit == "wrap",
            shrink_to_fit=style.fit == "shrink",
            indent=style.indent,
            text_rotation=style.rotation,
        )
        colour = style.border_colour
        borders = {"box": _box(colour), "under": Border(bottom=Side("thin", colour))}
        cell.border = borders[style.border] if style.border else Border()
        cell.number_format = style.number_format
        cell.protection = Protection(locked=style.locked)
        self._styles[style] = copy(cell._style)


def fix_formats_of_formulas(sheet: Any) -> None:
    """Give each formula of the General format one that looks the same, but that Calc leaves alone.

    Calc gives a General formula the format of its first numeric result. If it calculates that while
    it prints a cell with a conditional format, it frees the style that it is drawing, and crashes.
    """
    for cell in list(sheet._cells.values()):
        if cell.data_type != "f":
            continue
        block = cell.value.ref if isinstance(cell.value, ArrayFormula) else cell.coordinate
        for row, column in CellRange(block).cells:
            if (each := sheet.cell(row, column)).number_format == "General":
                each.number_format = look.PLAIN


def _box(colour: str) -> Border:
    line = Side("thin", colour)
    return Border(line, line, line, line)


def set_text(cell: Any, text: str) -> None:
    """Put text in a cell so that Excel takes it for neither a formula nor an error."""
    cell.value = _LOOKS_ESCAPED.sub("_x005F_", legal_xml(text))
    cell.data_type = "s"
    if text.startswith(("=", "+", "-", "@", "#", "'")):
        cell.quotePrefix = True  # so that it is still text after someone edits the cell
