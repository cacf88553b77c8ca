"""What a workbook holds: sheets, names, tables and links."""

import re
from dataclasses import dataclass
from functools import cached_property

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.cell import get_column_letter
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from kappa_xl.core.errors import InputError
from kappa_xl.xlsx.cells import LAST_ROW, Address, Area, Value
from kappa_xl.xlsx.package import MAX_CELLS, Element, Package, check_cell_count, relationship_id
from kappa_xl.xlsx.worksheet import Cells, Formula, SheetReader, decode_text, is_utf8

# Number formats that a file names by number alone, the East Asian and Thai ones included.
_BUILT_IN_DATES = {*range(14, 23), *range(27, 37), 45, 46, 47, *range(50, 59), *range(71, 82)}
# A formula, an error, a date, a formula's text, a picture, and XML's rarer forms.
_NOT_PLAIN = [re.compile(each) for each in (rb"<[f!?]", rb"""t=["'](e|d|str)\b""", b"vm=", b":f")]


@dataclass(frozen=True)
class Table:
    area: Area
    columns: list[str]
    header_rows: int
    totals_rows: int


class Sheet:
    """Its cells are parsed when they are first needed."""

    def __init__(self, name: str, part: str | None, index: int, book: "Workbook") -> None:
        self.name, self.part = name, part  # a chart sheet has no part
        self._index, self._book = index, book
        self._columns: dict[int, list[Value]] = {}

    @cached_property
    def xml(self) -> bytes:
        return self._book.package.read(self.part) if self.part else b"<worksheet/>"

    @cached_property
    def plain_rows(self) -> bytes | None:
        """The XML of its rows, if they hold nothing but numbers, text and truth values."""
        start, end = self.xml.find(b"<sheetData>"), self.xml.rfind(b"</sheetData>")
        rows = self.xml[start + len(b"<sheetData>") : end]
        is_plain = 0 < start < end and is_utf8(self.xml)
        return rows if is_plain and not any(each.search(rows) for each in _NOT_PLAIN) else None

    @cached_property
    def cells(self) -> Cells:
        return self._read(self.xml)

    def constants_in(self, column: int) -> list[Value] | None:
        """Return a column from row 1 to its last value, if that needs no parse of the others."""
        if not self._can_be_split:
            return None
        if column not in self._columns:
            self._columns[column] = self._read_column(column)
        return self._columns[column]

    @cached_property
    def _can_be_split(self) -> bool:
        """Whether it is a sheet of constants, in which every cell opens with its address."""
        rows = self.plain_rows or b""
        return rows.count(b"<c") == rows.count(b'<c r="') > 0

    def _read_column(self, column: int) -> list[Value]:
        xml, start = self.plain_rows or b"", b'<c r="' + get_column_letter(column).encode()
        rest = rb'"([^>]*+(?<!/)>[^<]*+(?:<(?!/c>)[^<]*+)*+</c>)'
        cells = re.findall(start + rb"\d++" + rest, xml)
        # Ratings repeat, so each distinct cell is parsed only once.
        distinct = dict.fromkeys(cells)
        rows = b"".join(b"<row><c%b</row>" % cell for cell in distinct)
        parsed = self._read(b"<sheetData>%b</sheetData>" % rows).values
        for row, cell in enumerate(distinct, 1):
            distinct[cell] = parsed.get(Address(self._index, row, 1))
        values: list[Value] = list(map(distinct.__getitem__, cells))
        last_row = re.search(rb'(\d+)"', xml[xml.rfind(b'<c r="') :])
        if last_row and int(last_row[1]) == len(values):
            return values  # every row has one
        numbers = [int(found[1]) for found in re.finditer(start + rb"(\d++)" + rest, xml)]
        by_row = dict(zip(numbers, values, strict=True))
        return list(map(by_row.get, range(1, min(max(numbers, default=0), LAST_ROW) + 1)))

    def _read(self, xml: bytes) -> Cells:
        book = self._book
        return SheetReader(self._index, book.strings, book.date_styles, book.epoch).read(xml)


class Workbook:
    """The outline is read at once, and the formulas by `read_formulas`."""

    def __init__(self, package: Package) -> None:
        self.package = package
        root = package.workbook
        if not str(root.tag).endswith("workbook"):
            raise InputError("The file is an Office document, but no Excel workbook.")
        related = package.relationships(package.workbook_part)
        self.sheets = [
            Sheet(decode_text(name), part, at, self)
            for at, (name, part) in enumerate(package.sheets())
        ]
        self._sheet_indexes = {sheet.name.lower(): at for at, sheet in enumerate(self.sheets)}
        self._link_parts = [
            related[relationship_id(element)].target
            for element in root.iterfind("{*}externalReferences/{*}externalReference")
        ]
        self.names: dict[tuple[int | None, str], str] = {}
        for element in root.iterfind("{*}definedNames/{*}definedName"):
            scope = element.get("localSheetId")
            key = (int(scope) if scope else None, element.get("name", "").lower())
            self.names[key] = decode_text(element.text or "").removeprefix("=")
        is_1904 = package.setting("workbookPr", "date1904") in ("1", "true")
        self.epoch = MAC_EPOCH if is_1904 else WINDOWS_EPOCH
        self.rounds_as_displayed = package.setting("calcPr", "fullPrecision") in ("0", "false")
        self.awaits_calculation = package.setting("calcPr", "fullCalcOnLoad") in ("1", "true")
        # In automatic mode, a spreadsheet saves no stale value.
        self.was_saved_as_calculated = not (
            self.awaits_calculation
            or package.setting("calcPr", "calcMode") == "manual"
            or package.setting("calcPr", "calcCompleted") in ("0", "false")
        )
        self.tables: dict[str, Table] = {}
        self.formulas: dict[Address, Formula] = {}
        self.rich_values: set[Address] = set()
        self.strings_part = package.related(package.workbook_part, "sharedStrings")

    def mentions(self, word: bytes) -> bool:
        """Whether a lower-case word occurs in any part that holds formulas: a quick first look."""
        parts = (sheet.xml for sheet in self.sheets if sheet.plain_rows is None)
        # Without its zero bytes, UTF-16 reads as ASCII.
        return any(word.decode() in text.lower() for text in self.names.values()) or any(
            word in xml.replace(b"\0", b"").lower() for xml in parts
        )

    def read_formulas(self) -> None:
        if sum(len(sheet.xml) for sheet in self.sheets) > 4 * MAX_CELLS:
            check_cell_count(sum(s.xml.count(b"</c>") + s.xml.count(b":c>") for s in self.sheets))
        for index, sheet in enumerate(self.sheets):
            if sheet.plain_rows is None:
                self.formulas |= sheet.cells.formulas
                self.rich_values |= sheet.cells.rich_values
            for part in self.package.all_related(sheet.part, "table") if sheet.part else ():
                self._add_table(index, self.package.xml(part))
        check_cell_count(sum(formula.area.size for formula in self.formulas.values()))

    def sheet_index(self, name: str) -> int | None:
        return self._sheet_indexes.get(name.lower())

    def place(self, address: Address) -> str:
        return f"{self.sheets[address.sheet].name}!{address.a1}"

    def stored(self, address: Address) -> Value:
        return self.sheets[address.sheet].cells.values.get(address)

    def definition(self, name: str, sheet: int | None) -> str | None:
        """What a name stands for on a sheet, where the sheet's own name hides the workbook's."""
        return self.names.get((sheet, name.lower())) or self.names.get((None, name.lower()))

    @cached_property
    def links(self) -> dict[str, list[str]]:
        """The paths of each linked file, by the way that formulas write it: [1], [2] and so on."""
        return {
            f"[{number}]": [each.target for each in self.package.relationships(part).values()]
            for number, part in enumerate(self._link_parts, 1)
        }

    @cached_property
    def strings(self) -> list[str]:
        part = self.strings_part
        if part is None:
            return []
        return [
            decode_text(
                "".join(
                    run.text or "" for run in (*item.iterfind("{*}t"), *item.iterfind("{*}r/{*}t"))
                )
            )
            for item in self.package.xml(part).iterfind("{*}si")
        ]

    @cached_property
    def date_styles(self) -> set[str]:
        part = self.package.related(self.package.workbook_part, "styles")
        if part is None:
            return set()
        styles = self.package.xml(part)
        shows_date = dict.fromkeys(_BUILT_IN_DATES, True)
        for element in styles.iterfind("{*}numFmts/{*}numFmt"):
            code = element.get("formatCode", "")
            shows_date[int(element.get("numFmtId", "0"))] = is_date_format(code)
        return {
            str(index)
            for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
            if shows_date.get(int(style.get("numFmtId", "0")))
        }

    def _add_table(self, sheet: int, root: Element) -> None:
        columns = root.iterfind("{*}tableColumns/{*}tableColumn")
        self.tables[(root.get("displayName") or root.get("name", "")).lower()] = Table(
            Area.parse(sheet, root.get("ref", "")),
            [decode_text(column.get("name", "")) for column in columns],
            int(root.get("headerRowCount", "1")),
            int(root.get("totalsRowCount", "0")),
        )
