"""A workbook's values in the engine, and expressions evaluated over them.

The engine is given no formulas to keep, so order, spills and cycles are ours. An expression is
evaluated in its own row and column of an empty sheet, where it has room to spill.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial

from openpyxl.utils.datetime import MAC_EPOCH

from kappa_xl.recompute.engine import runtime
from kappa_xl.recompute.engine.loading import package_of, rows_xml
from kappa_xl.recompute.engine.runtime import OWN_REGION, LoadedWorkbook
from kappa_xl.recompute.errors import EngineError, UnsupportedError
from kappa_xl.recompute.evaluation.contents import RangeReader
from kappa_xl.recompute.evaluation.shortcuts import Shortcuts
from kappa_xl.recompute.formulas.engine_text import brackets, literal, reference_text
from kappa_xl.recompute.formulas.functions import SUM_BESIDE
from kappa_xl.recompute.formulas.references import split_qualifier
from kappa_xl.recompute.formulas.syntax import (
    SPAN,
    Array,
    Call,
    Constant,
    Expression,
    Node,
    Parameter,
    Reference,
    Unsupported,
)
from kappa_xl.xlsx.cells import Address, Area, ErrorValue, Grid, Value
from kappa_xl.xlsx.package import check_size
from kappa_xl.xlsx.workbook import Workbook

_NAME_ERROR = [[ErrorValue("#NAME?")]]
_DEPENDS_ON_PLACE = re.compile(r"SINGLE|ROW\(\)|COLUMN\(\)")


class EngineBook:
    """It is loaded when the first expression needs it."""

    def __init__(self, book: Workbook, ranges: RangeReader) -> None:
        self._book, self._ranges = book, ranges
        self._spare_sheet = len(book.sheets)
        self._empty_sheet = len(book.sheets) + 1
        self._spare_rows_used = 0
        self._held: dict[Node, Reference] = {}
        self._shortcuts = Shortcuts(ranges)
        self._is_supposing = False
        # By sheet and column.
        self._unsent: defaultdict[tuple[int, int], dict[Address, Value]] = defaultdict(dict)
        # One expression is often asked in every region.
        self._last_rendered: tuple[Expression, str] = (), ""
        self._located: dict[tuple[str, Address | None], Area | None] = {}

    def close(self) -> None:
        if "_loaded" in vars(self):
            self._loaded.close()

    def set(self, address: Address, value: Value) -> None:
        """It is sent once an expression reads it. Most cells are read only by our functions."""
        self._unsent[address.sheet, address.column][address] = value
        self._last_rendered = (), ""  # since it is rendering that sends it

    @contextmanager
    def supposing(self, values: Mapping[Address, Value]) -> Iterator[None]:
        """Evaluate for a while as if these cells held these values."""
        for cell, value in values.items():
            self.set(cell, value)
        self._is_supposing = bool(values)
        try:
            yield
        finally:
            self._is_supposing = False
            for cell in values:
                self.set(cell, self._ranges.value_of(cell))

    def evaluate(self, expression: Expression, at: Address, region: str | None = None) -> Grid:
        region = region or OWN_REGION
        if not self._is_supposing:  # the shortcuts know only the real values
            evaluate = partial(self._evaluate, at=at, region=region)
            expression = self._shortcuts.applied(expression, evaluate, region)
        return self._evaluate(expression, at, region)

    def _evaluate(self, expression: Expression, at: Address, region: str) -> Grid:
        if expression is not self._last_rendered[0]:
            self._last_rendered = expression, self._render(expression)
        text, place = self._last_rendered[1], Address(self._empty_sheet, at.row, at.column)
        grid = self._loaded.evaluate(text, place, region)
        # Every name has been checked, so unless a cell holds #NAME? it means a failure to parse.
        if grid == _NAME_ERROR and self._loaded.evaluate(f"IF(TRUE,1,({text}))", place) != [[1]]:
            raise UnsupportedError("has a formula that the engine cannot read")
        return grid

    def locate(self, expression: Expression, at: Address) -> Area | None:
        """The cells that an expression such as INDEX(A:C,0,2) refers to, if it is a reference."""
        text = self._render(expression)
        key = text, at if _DEPENDS_ON_PLACE.search(text) else None
        if key not in self._located:
            match self.evaluate(place_of(expression), at):
                case [[False]]:
                    self._located[key] = None
                case [[str(address), float(height), float(width), 1]]:
                    sheet, corner = split_qualifier(address)
                    area = Area.parse(int((sheet or "").removeprefix("s_")), corner)
                    self._located[key] = area.resized(int(height), int(width))
                case _:
                    raise UnsupportedError("has a reference that cannot be followed")
        return self._located[key]

    @cached_property
    def _loaded(self) -> LoadedWorkbook:
        book, is_1904 = self._book, self._book.epoch == MAC_EPOCH
        plain = [sheet.plain_rows for sheet in book.sheets]
        strings = book.package.read(book.strings_part) if book.strings_part and any(plain) else None
        # The engine reads plain rows ten times as fast as we do, but not all that we can.
        for given in (plain, [None] * len(plain)):
            sheets = [self._rows(at) if rows is None else rows for at, rows in enumerate(given)]
            if loaded := runtime.load(package_of([*sheets, b"", b""], is_1904, strings)):
                return loaded
            strings = None
        raise EngineError("The formula engine cannot load this workbook. Recalculate it in Excel.")

    def _rows(self, sheet: int) -> bytes:
        cells = self._book.sheets[sheet].cells
        # The file stores a repeated text once, and these rows do not.
        check_size(sum(len(value) for value in cells.values.values() if isinstance(value, str)))
        return rows_xml(cells, runtime.error_codes())

    def _send(self, columns: Iterable[tuple[int, int]]) -> None:
        for column in columns:
            for address, value in self._unsent.pop(column).items():
                self._loaded.set(address, value)

    def _send_cells_of(self, area: Area, sheets: int) -> None:
        if sheets == 1 and area.is_cell:
            unsent = self._unsent.get((area.sheet, area.left), {})
            if area.corner in unsent:
                self._loaded.set(area.corner, unsent.pop(area.corner))
            return
        read = [
            (sheet, column)
            for sheet, column in self._unsent
            if 0 <= sheet - area.sheet < sheets and area.left <= column <= area.right
        ]
        self._send(read)

    def _render(self, expression: Expression) -> str:
        return "".join([n if isinstance(n, str) else self._render_node(n) for n in expression])

    def _render_node(self, node: Node) -> str:
        # The two commonest come first, since `match` is slow.
        if isinstance(node, Reference):
            self._send_cells_of(node.area, node.sheets)
            return reference_text(node.area, node.sheets)
        if isinstance(node, Call):
            if node.name == SPAN or node.name in SUM_BESIDE:  # they read cells they do not name
                self._send(list(self._unsent))
            separator = ":" if node.name == SPAN else ","
            opening, closing = brackets(node)
            return opening + separator.join(map(self._render, node.arguments)) + closing
        match node:
            case Constant(value):
                # N, or IF and CHOOSE would pass the number on as a reference to the spare sheet.
                return literal(value) or f"N({self._render_node(self._hold(node))})"
            case Array():
                # HSTACK makes it an array, which @ and INDEX treat otherwise than a range.
                return f"HSTACK({self._render_node(self._hold(node))})"
            case Parameter(number):
                return f"p_{number}"
            case Unsupported(cause):
                raise UnsupportedError(cause)
        raise TypeError(f"{node} has not been bound")

    def _hold(self, node: Constant | Array) -> Reference:
        """Put values on a spare sheet, and give the reference to them."""
        if node not in self._held:
            grid = node.grid if isinstance(node, Array) else [[node.value]]
            area = Address(self._spare_sheet, self._spare_rows_used + 1, 1).area
            area = area.resized(len(grid), len(grid[0]))
            if not area.is_on_sheet:
                raise UnsupportedError("is past the limit of a million rows of nested results")
            self._spare_rows_used = area.bottom
            for cell, value in zip(area.cells(), itertools.chain(*grid), strict=True):
                self._unsent[cell.sheet, cell.column][cell] = value
            self._held[node] = Reference(area)
        return self._held[node]


def place_of(reference: Expression) -> Expression:
    """Gives its first cell, its height, its width and its number of areas, or else FALSE."""
    questions = ('),HSTACK(CELL("address",(', ")),ROWS((", ")),COLUMNS((", ")),AREAS((")
    asked = (node for question in questions for node in (question, *reference))
    return ("IF(ISREF(", *reference, *asked, "))),FALSE)")
