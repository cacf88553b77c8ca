"""From sheets and the user's options to datasets: one layout must fit, or the user is asked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from kappa_xl.core.errors import InputError, KappaError
from kappa_xl.core.options import quoted
from kappa_xl.reading import lists
from kappa_xl.reading.coding import Codebook
from kappa_xl.reading.datasets import Dataset, Study
from kappa_xl.reading.frame import find_frame
from kappa_xl.reading.layouts import frequencies, per_rater, raters_in_rows
from kappa_xl.reading.layouts.table import read_count_table
from kappa_xl.reading.layouts.table_sheet import in_declared_order, table_in
from kappa_xl.reading.request import Request
from kappa_xl.reading.sheet import Sheet

TABLE_NAME = "Count table"
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_typed_table(text: str, book: Codebook) -> Study:
    """Counts as in "20 5; 10 15"."""
    lines = text.replace(";", "\n").splitlines()
    rows = [cells for line in lines if (cells := line.replace(",", " ").split())]
    if len({len(row) for row in rows}) != 1:
        raise InputError('Give each row the same number of counts, as in --table "20 5; 10 15".')
    table = read_count_table(rows, lambda row, column: f"row {row + 1}, column {column + 1}")
    return Study("Typed counts", [], [Dataset(TABLE_NAME, in_declared_order(table, book))])


def read_study(
    paths: Sequence[Path], request: Request, on_progress: Callable[[float], None]
) -> Study:
    """Several files, or several sheets of one, hold one rater each."""
    frames, sources, notes = {}, [], []
    parts = [(path.resolve(), name.casefold()) for path in paths for name in request.sheets or [""]]
    if len(set(parts)) < len(parts):
        raise InputError("A file or a sheet is named twice; name each rater's once.")
    for path in paths:
        try:
            for whole in _sheets(path, request, on_progress):
                sheet = _within(whole, request.cells) if request.cells else whole
                sources.append(path.name + f", sheet {quoted(sheet.name)}" * bool(sheet.name))
                if len(parts) == 1:
                    return Study(sources[0], *read_sheet(sheet, request, bool(request.cells)))
                rater = sheet.name if len(paths) == 1 else path.stem
                rater = f"{path} {sheet.name}".strip() if rater in frames else rater
                frames[rater] = per_rater.frame_of(sheet, request)
                notes += [f"{rater}: {note}" for note in sheet.notes]
        except KappaError as error:
            error.args = (f"{path.name}: {error.args[0]}",)
            raise
    joining, datasets = per_rater.read(frames, request)
    return Study("; ".join(sources), joining + notes, datasets)


def _sheets(path: Path, request: Request, on_progress: Callable[[float], None]) -> Iterable[Sheet]:
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        from kappa_xl.reading.sources.workbook import read_workbook  # slow to import

        return read_workbook(path, request.sheets)
    if request.sheets:
        raise InputError("A text file has no sheets; leave out --sheet.")
    from kappa_xl.reading.sources.text import read_text  # slow to import

    return [read_text(path, request.encoding, on_progress)]


def _within(sheet: Sheet, cells: str) -> Sheet:
    """The part in a range such as B3:F7, or B:D."""
    from openpyxl.utils import range_boundaries  # slow to import

    try:
        left, top, right, bottom = range_boundaries(cells.strip().upper())
    except ValueError as error:
        raise InputError(f'"{cells}" is not a range; write it like B3:F7.') from error
    part = replace(sheet, columns=sheet.columns[(left or 1) - 1 : right])
    return part.take(np.arange(len(sheet.rows))[(top or 1) - 1 : bottom])


def read_sheet(sheet: Sheet, request: Request, is_part: bool) -> tuple[list[str], list[Dataset]]:
    """The notes on what was read, and the datasets. `is_part` says that the user gave a range."""
    layout = request.layout or ("ratings" if request.is_of_ratings else None)
    if table := table_in(sheet, layout, is_selected=is_part):
        note = "Read as a table of counts, with rater A in rows and rater B in columns."
        return [*sheet.notes, note], [Dataset(TABLE_NAME, in_declared_order(table, request.book))]
    frame = find_frame(sheet, request.book, () if request.is_turned else request.named)
    if len(frame.columns) < 2:
        raise InputError(
            "There is only one column; agreement needs a column or a file for each rater. In a "
            "text file, separate the columns by commas, semicolons or tabs."
        )
    if request.is_turned:
        frame = raters_in_rows.transposed(frame)
        every = [[column.heading for column in frame.columns[1:]]]
        request = replace(request, raters=request.raters or every)
    if request.count:
        frame = frequencies.expanded(frame, frame.find([request.count])[0])
    by = frame.find([request.by])[0] if request.by else None
    notes, datasets = (lists.read_votes if layout == "counts" else lists.read)(frame, request, by)
    return [*sheet.notes, *frame.notes, *notes], datasets
