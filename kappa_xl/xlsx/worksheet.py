"""Reading the cells of one sheet. The parser is expat, because patching needs byte offsets."""

import html
import math
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import TypeAlias
from xml.parsers import expat

from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import from_ISO8601, to_excel

from kappa_xl.xlsx.cells import Address, Area, ErrorValue, Value
from kappa_xl.xlsx.package import damaged, reading_xml

# Where an element's start tag begins, and where its end tag does.
Span: TypeAlias = tuple[int, int]

_DIGITS = "0123456789"
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
_NEEDS_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)|[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_OTHER_ENCODING = re.compile(rb"""[^<]{0,3}<\?xml[^>]*encoding=["'](?!utf-8)|.{0,3}\0""", re.I)


def is_utf8(xml: bytes) -> bool:
    return not _OTHER_ENCODING.match(xml)


def decode_text(text: str) -> str:
    """Undo the file format's own escapes, such as _x000D_."""
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def encode_text(text: str) -> str:
    """Text as it stands in a sheet's XML."""
    if text.isalnum():
        return text
    return html.escape(_NEEDS_ESCAPE.sub(lambda m: f"_x{ord(m[0]):04X}_", text), quote=False)


def as_days(moment: object, epoch: datetime) -> float:
    """A date or time as the number that a cell holds."""
    return float(to_excel(moment, epoch))  # type: ignore[no-untyped-call]


class Kind(Enum):
    PLAIN = auto()
    FIXED_ARRAY = auto()
    SPILL = auto()
    DATA_TABLE = auto()


@dataclass(slots=True)
class Formula:
    text: str
    kind: Kind
    area: Area  # the cells that it fills
    origin: Address  # where the text was written: another cell, if the formula is shared


@dataclass
class Cells:
    values: dict[Address, Value] = field(default_factory=dict)
    formulas: dict[Address, Formula] = field(default_factory=dict)
    dates: set[Address] = field(default_factory=set)
    rich_values: set[Address] = field(default_factory=set)
    hidden_rows: list[int] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)
    last_row: int = 1
    last_column: int = 1
    # Where things lie in the XML, and the styles of empty cells, for patching.
    spans: dict[Address, Span] = field(default_factory=dict)
    row_spans: dict[int, Span] = field(default_factory=dict)
    end: int = 0
    row_styles: dict[int, str] = field(default_factory=dict)
    column_styles: list[tuple[range, str]] = field(default_factory=list)


class SheetReader:
    """It keeps track of the row and the column, which a file may leave out."""

    def __init__(
        self, index: int, strings: Sequence[str], date_styles: Container[str], epoch: datetime
    ) -> None:
        self._index, self._strings = index, strings
        self._date_styles, self._epoch = date_styles, epoch
        self._cells = Cells()
        self._row = self._column = self._row_start = self._cell_start = 0
        self._in_cells = self._in_phonetic = False
        self._text: list[str] = []
        self._cell: dict[str, str] = {}
        self._formula: dict[str, str] = {}
        self._stored: str | None = None
        self._shared: dict[str, Formula] = {}
        self._sharing: list[tuple[Address, str]] = []

    def read(self, xml: bytes) -> Cells:
        parser = self._parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        parser.StartDoctypeDeclHandler = _refuse_doctype
        try:
            with reading_xml():
                parser.Parse(xml, True)
        finally:
            del self._parser  # it refers back to us, which would keep the sheet in memory
        cells = self._cells
        for address, group in self._sharing:
            if (first := self._shared.get(group)) is None:
                raise damaged(f"the formula of {address.a1} is missing")
            cells.formulas[address] = Formula(first.text, Kind.PLAIN, address.area, first.origin)
        _, rows, columns = zip((0, 1, 1), *cells.values, *cells.formulas, strict=True)
        cells.last_row, cells.last_column = max(rows), max(columns)
        return cells

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2] if ":" in name else name
        self._text.clear()
        if not self._in_cells:
            self._start_outside(tag, attributes)
        elif tag == "c":
            if place := attributes.get("r"):
                letters = place.rstrip(_DIGITS)
                self._row = int(place[len(letters) :])
                self._column = column_index_from_string(letters)
            else:
                self._column += 1
            self._cell, self._stored = attributes, None
            self._cell_start = self._parser.CurrentByteIndex
        elif tag == "f":
            self._formula = attributes
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
            self._row_start = self._parser.CurrentByteIndex
            if attributes.get("hidden") in ("1", "true"):
                self._cells.hidden_rows.append(self._row)
            if attributes.get("customFormat") in ("1", "true") and "s" in attributes:
                self._cells.row_styles[self._row] = attributes["s"]
        elif tag == "rPh":
            self._in_phonetic = True

    def _start_outside(self, tag: str, attributes: dict[str, str]) -> None:
        self._in_cells = tag == "sheetData"
        if tag == "mergeCell":
            self._cells.merged.append(Area.parse(self._index, attributes["ref"]))
        elif tag == "col" and "style" in attributes:
            columns = range(int(attributes["min"]), int(attributes["max"]) + 1)
            self._cells.column_styles.append((columns, attributes["style"]))

    def _end(self, name: str) -> None:
        if not self._in_cells:
            return
        tag = name.rpartition(":")[2] if ":" in name else name
        if tag == "v":
            self._stored = "".join(self._text)
        elif tag == "c":
            self._add_value()
        elif tag == "f":
            self._add_formula(decode_text("".join(self._text)))
        elif tag == "t" and not self._in_phonetic:
            self._stored = (self._stored or "") + "".join(self._text)
        elif tag == "row":
            self._cells.row_spans[self._row] = (self._row_start, self._parser.CurrentByteIndex)
        elif tag == "rPh":
            self._in_phonetic = False
        elif tag == "sheetData":
            self._in_cells, self._cells.end = False, self._parser.CurrentByteIndex

    def _add_value(self) -> None:
        cells, address = self._cells, Address(self._index, self._row, self._column)
        cells.spans[address] = (self._cell_start, self._parser.CurrentByteIndex)
        kind = self._cell.get("t", "n")
        if self._cell.get("s", "0") in self._date_styles or kind == "d":
            cells.dates.add(address)
        if "vm" in self._cell:
            cells.rich_values.add(address)
        if (value := self._value(kind, self._stored)) is not None:
            cells.values[address] = value

    def _value(self, kind: str, stored: str | None) -> Value:
        if stored is not None and kind in ("str", "inlineStr"):
            return decode_text(stored)
        if not stored:
            return None
        match kind:
            case "s":
                return self._strings[int(stored)]
            case "b":
                return stored.strip() in ("1", "true")
            case "e":
                return ErrorValue(stored)
            case "d":
                return as_days(from_ISO8601(stored), self._epoch)
        if not math.isfinite(number := float(stored)):
            raise damaged(f"a cell holds the number {stored}")
        return number

    def _add_formula(self, text: str) -> None:
        address = Address(self._index, self._row, self._column)
        stored_as = self._formula.get("t")
        formula = Formula(text.removeprefix("="), Kind.PLAIN, address.area, address)
        if stored_as == "dataTable":
            formula.kind = Kind.DATA_TABLE
        elif stored_as == "shared" and not text:
            self._sharing.append((address, self._formula["si"]))
        elif stored_as == "shared":
            self._shared[self._formula["si"]] = formula
        elif not text:
            return  # Excel marks the cells of a volatile spill with an empty element
        elif stored_as == "array":
            formula.kind = Kind.SPILL if "cm" in self._cell else Kind.FIXED_ARRAY
        if formula.kind is not Kind.PLAIN:
            formula.area = Area.parse(self._index, self._formula.get("ref", address.a1))
            if formula.area.corner != address or not formula.area.is_on_sheet:
                raise damaged(f"the array in {address.a1} lies elsewhere")
        self._cells.formulas[address] = formula


def _refuse_doctype(*_: object) -> None:
    raise damaged("a sheet declares a document type")
