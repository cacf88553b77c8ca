"""Where a Setup's sources get their cells."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from kappa_xl.core.errors import InputError, KappaError
from kappa_xl.core.options import quoted
from kappa_xl.reading.setup import Source
from kappa_xl.reading.sheet import Sheet
from kappa_xl.reading.sources.decimals import with_decimal_points

if TYPE_CHECKING:
    from kappa_xl.reading.sources.workbook import WorkbookFile

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


class Store(Protocol):
    # Whether the user picked these very cells, as by selecting them.
    is_chosen: bool

    def sheets_with_data(self, file: str) -> list[str]:
        """Return the names of the sheets that could be meant. A text file has none."""

    def read(self, source: Source) -> Sheet:
        """Return the whole sheet or text file."""

    def describe(self, source: Source) -> str:
        """Return the source in words, for a report."""


class Files:
    """Files on a disk. Each is read only once, for the proposal and for the analysis."""

    is_chosen = False

    def __init__(self, on_progress: Callable[[float], None] = lambda _: None) -> None:
        self._on_progress = on_progress
        self._workbook = cache(_open_workbook)
        self._sheets: dict[tuple[str | None, ...], Sheet] = {}

    def sheets_with_data(self, file: str) -> list[str]:
        if not is_workbook(file):
            return []
        with naming(file, self):
            names = self._workbook(file).sheets_with_data()
            if not names:
                raise InputError("There is nothing in it.")
        return names

    def read(self, source: Source) -> Sheet:
        key = (source.file, source.sheet, source.encoding, source.separator)
        if key not in self._sheets:
            with naming(source.file, self):
                sheet = self._sheets[key] = self._read(source)
            self._sheets[source.file, sheet.name or None, sheet.encoding, sheet.separator] = sheet
        return self._sheets[key]

    def describe(self, source: Source) -> str:
        name = Path(source.file).name
        return f"{name}, sheet {quoted(source.sheet)}" if source.sheet else name

    def _read(self, source: Source) -> Sheet:
        if is_workbook(source.file):
            if source.encoding or source.separator:
                raise InputError("A workbook has no encoding and no separator to set.")
            return self._workbook(source.file).read(source.sheet or "")
        if source.sheet:
            raise InputError("A text file has no sheets.")
        from kappa_xl.reading.sources.text import read_text  # slow to import

        return read_text(Path(source.file), source.encoding, source.separator, self._on_progress)


def cells_of(source: Source, store: Store) -> Sheet:
    """Return the cells in a source's range, with its numbers read by its decimal mark."""
    sheet = store.read(source)
    if source.cells:
        sheet = sheet.within(source.cells)
    return with_decimal_points(sheet, source.decimal) if source.decimal else sheet


@contextmanager
def naming(file: str, store: Store) -> Iterator[None]:
    """Put the file's name before any message, unless the user is looking at the cells."""
    try:
        yield
    except KappaError as error:
        name = f"{Path(file).name}: "
        if isinstance(store, Files) and not error.args[0].startswith(name):
            error.args = (name + error.args[0],)
        raise


def is_workbook(file: str) -> bool:
    return Path(file).suffix.lower() in WORKBOOK_SUFFIXES


def _open_workbook(file: str) -> "WorkbookFile":
    from kappa_xl.reading.sources.workbook import WorkbookFile  # slow to import

    return WorkbookFile(Path(file))
