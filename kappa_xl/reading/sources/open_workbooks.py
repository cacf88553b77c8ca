"""The workbooks that are open in a spreadsheet program, as a store of cells.

Nothing here opens a file. The program sends a sheet's cells when it is asked for them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from kappa_xl.core.errors import InputError, OutOfRangeError
from kappa_xl.core.options import quoted
from kappa_xl.reading.setup import Source
from kappa_xl.reading.sheet import HIDDEN_NOTE, Sheet, column_letter, sheet_from_rows

ALL_ROWS = 0


class OpenWorkbook(NamedTuple):
    name: str
    was_saved: bool
    # The names of its visible sheets.
    sheets: Sequence[str]


class Request(NamedTuple):
    """A sheet's cells from A1. Workbooks are counted from 0."""

    workbook: int
    sheet: str
    rows: int = ALL_ROWS


class Delivery(NamedTuple):
    request: Request
    height: int
    width: int
    # None if they are too many to send.
    cells: Sequence[Sequence[object]] | None
    has_hidden_rows: bool = False


class CellsNeededError(Exception):
    """The program must send these cells, and ask again."""

    def __init__(self, requests: Sequence[Request]) -> None:
        super().__init__(requests)
        self.requests = requests


class NotOpenError(InputError):
    """A Setup names a workbook or a sheet that is not there."""


class OpenWorkbooks:
    """A source's file is the name of an open workbook. Of two such, the active one is meant."""

    is_chosen = False

    def __init__(
        self, workbooks: Sequence[OpenWorkbook], active: int, deliveries: Iterable[Delivery]
    ) -> None:
        self.workbooks = workbooks
        self.active = active
        self._deliveries = {each.request: each for each in deliveries}
        self._sheets: dict[Request, Sheet] = {}

    def sheets_with_data(self, file: str) -> list[str]:
        return list(self.workbooks[self.number_of(file)].sheets)

    def read(self, source: Source) -> Sheet:
        return self.sheet(self.request_for(source))

    def describe(self, source: Source) -> str:
        return f"{source.file}, sheet {quoted(source.sheet)}"

    def number_of(self, name: str) -> int:
        found = [at for at, each in enumerate(self.workbooks) if _is_named(each.name, name)]
        if not found:
            raise NotOpenError(
                f"{quoted(name)} is not open. Open it; or if it has another name now, choose that."
            )
        if self.active in found:
            return self.active
        if len(found) > 1:
            raise InputError(f"Two open workbooks are called {quoted(name)}; close one of them.")
        return found[0]

    def request_for(self, source: Source) -> Request:
        number = self.number_of(source.file)
        sheets = self.workbooks[number].sheets
        for name in sheets:
            if source.sheet is None or _is_named(name, source.sheet):
                return Request(number, name)
        raise NotOpenError(f"{source.file} shows no sheet {quoted(source.sheet)}; choose another.")

    def fetch(self, requests: Iterable[Request]) -> None:
        """Raise CellsNeededError for those of these sheets that have not been sent."""
        if missing := [each for each in dict.fromkeys(requests) if each not in self._deliveries]:
            raise CellsNeededError(missing)

    def cells(self, request: Request) -> Sequence[Sequence[object]]:
        self.fetch([request])
        delivery = self._deliveries[request]
        if delivery.cells is None:
            last = f"{column_letter(delivery.width - 1)}{delivery.height}"
            raise OutOfRangeError(
                f"The sheet {quoted(request.sheet)} is in use as far as cell {last}, which is more "
                "than the menu reads. Copy the ratings to a new sheet."
            )
        return delivery.cells

    def sheet(self, request: Request) -> Sheet:
        if request not in self._sheets:
            sheet = sheet_from_rows(request.sheet, self.cells(request))
            if self._deliveries[request].has_hidden_rows:
                sheet = replace(sheet, notes=[HIDDEN_NOTE])
            self._sheets[request] = sheet
        return self._sheets[request]


def _is_named(name: str, wanted: str) -> bool:
    return name.strip().casefold() == wanted.strip().casefold()
