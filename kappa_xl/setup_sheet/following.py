"""Finding a saved source's rows and columns again, in data that may have changed since."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from openpyxl.utils import range_boundaries

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import listed
from kappa_xl.reading.doubts import Doubt, Topic
from kappa_xl.reading.frame import frame_of
from kappa_xl.reading.labels import label_key
from kappa_xl.reading.row_lists import runs_of
from kappa_xl.reading.setup import ColumnRole, Layout, Role, Source
from kappa_xl.reading.sheet import Sheet
from kappa_xl.reading.sources.store import Store, cells_of
from kappa_xl.setup_sheet.memory import EMPTY, Memory, memory_of
from kappa_xl.setup_sheet.parsing import Earlier

# Headings that have moved are looked for in so many rows.
_TOP_ROWS = 30


@dataclass
class Followed:
    """A source with its columns' present letters, and the doubts on what has changed."""

    source: Source
    doubts: list[Doubt] = field(default_factory=list)
    # The rows that were left out but hold something else now, and so are left out no longer.
    changed_rows: list[int] = field(default_factory=list)


def follow(source: Source, earlier: Earlier, layout: Layout | None, store: Store) -> Followed:
    followed = Followed(source)
    letters: list[str] | None = None
    if layout is not Layout.TABLE and source.columns:
        letters = _follow_columns(followed, earlier.source, layout, cells_of(source, store))
    if earlier.source.file:
        sheet = store.read(source)
        memory = memory_of(earlier.source, sheet, letters)
        _follow_skipped_rows(followed, earlier, memory)
        if source.cells and source.cells == earlier.source.cells:
            _follow_range(followed, earlier.memory, memory, layout, sheet)
    return followed


def _follow_columns(
    followed: Followed, earlier: Source, layout: Layout | None, sheet: Sheet
) -> list[str]:
    """Give each role to the column that has its heading. Return the listed columns' letters."""
    source = followed.source
    if source.heading_rows is None or source.heading_rows == earlier.heading_rows:
        source = replace(source, heading_rows=_heading_rows(source, earlier, sheet))
    present = _columns_in(sheet, source)
    letters = _present_letters(source.columns, present)
    kept = [replace(c, name=letters[c.name]) for c in source.columns if c.name in letters]
    new = [column for column in present if column.name not in letters.values()]
    followed.source = replace(source, columns=(*kept, *new))
    followed.doubts += _doubts_on_columns(source.columns, letters, new, layout)
    return list(letters.values())


def _doubts_on_columns(
    listed_columns: Sequence[ColumnRole],
    letters: dict[str, str],
    new: Sequence[ColumnRole],
    layout: Layout | None,
) -> Iterator[Doubt]:
    used = [column for column in listed_columns if column.role is not Role.NOT_USED]
    new_letters = tuple(column.name for column in new)
    if gone := [column for column in used if column.name not in letters]:
        names = listed(column.heading or f"column {column.name}" for column in gone)
        cause = f"{names} was used, but is not found now. Check the roles of the columns."
        yield Doubt(Topic.COLUMNS, cause, new_letters)
    elif new and layout in (Layout.COUNTS, Layout.RATERS_IN_ROWS):
        names = listed(column.heading or f"column {column.name}" for column in new)
        yield Doubt(Topic.COLUMNS, f"{names} is new, and is not used yet.", new_letters)
    elif headless := tuple(column.name for column in used if not column.heading):
        has_moved = any(letters.get(each.name) != each.name for each in listed_columns)
        if new or has_moved:
            cause = "Columns have come or gone, and these have no headings. Check their roles."
            yield Doubt(Topic.COLUMNS, cause, headless)


def _columns_in(sheet: Sheet, source: Source) -> list[ColumnRole]:
    """Return the columns that are there now, each as not used."""
    try:
        frame = frame_of(sheet, replace(source, heading_rows=source.heading_rows or ()))
    except InputError:  # the proposal will say why
        return []
    return [ColumnRole(c.letter, Role.NOT_USED, "", c.heading) for c in frame.columns]


def _heading_rows(source: Source, earlier: Source, sheet: Sheet) -> tuple[int, ...] | None:
    """Return the rows in which the used headings stand now, as under a new title."""
    rows = source.heading_rows or earlier.heading_rows or (1,)
    wanted = {label_key(c.heading) for c in source.columns if c.role is not Role.NOT_USED} - {""}
    if not wanted:
        return source.heading_rows or ()
    top = sheet.take(np.arange(min(len(sheet.rows), _TOP_ROWS + max(rows))))
    for first in (rows[0], *top.rows[:_TOP_ROWS].tolist()):
        shifted = tuple(row - rows[0] + first for row in rows)
        present = _columns_in(top, replace(source, heading_rows=shifted, skipped_rows=()))
        if wanted <= {label_key(column.heading) for column in present}:
            return shifted
    return rows


def _present_letters(
    columns: Sequence[ColumnRole], present: Sequence[ColumnRole]
) -> dict[str, str]:
    """Return each column's letter now by its letter then.

    Columns of one heading go by their order, unless their number has changed. Those with no
    heading go by their letters.
    """
    then, now = _letters_by_heading(columns), _letters_by_heading(present)
    letters = {letter: letter for letter in then.pop("", []) if letter in now.get("", [])}
    for heading, old in then.items():
        if len(old) == len(now.get(heading, [])):
            letters.update(zip(old, now[heading], strict=True))
    return letters


def _letters_by_heading(columns: Sequence[ColumnRole]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    headings = {column.name: column.heading for column in columns}
    for letter in sorted(headings, key=lambda letter: (len(letter), letter)):
        found[label_key(headings[letter])].append(letter)
    return found


def _follow_skipped_rows(followed: Followed, earlier: Earlier, memory: Memory) -> None:
    runs = runs_of(earlier.source.skipped_rows or ())
    compared = zip(runs, earlier.memory.skipped, memory.skipped, strict=False)
    changed = {row for run, then, now in compared if then != now for row in run}
    skipped = followed.source.skipped_rows or ()
    followed.changed_rows = [row for row in skipped if row in changed]
    kept = tuple(row for row in skipped if row not in changed)
    followed.source = replace(followed.source, skipped_rows=kept)


def _follow_range(
    followed: Followed, then: Memory, now: Memory, layout: Layout | None, sheet: Sheet
) -> None:
    if (then.before, then.after) == (now.before, now.after):
        return
    cells: str | None = str(followed.source.cells)
    cause = f"The cells next to {cells} have changed, so the data may have moved or grown."
    if layout is Layout.TABLE:
        cells = None  # so that the table is looked for again
    elif then.after == EMPTY and then.before == now.before:
        cells = _grown(str(cells), sheet)
    followed.source = replace(followed.source, cells=cells)
    followed.doubts.append(Doubt(Topic.TABLE, f"{cause} Check the cells to be read."))


def _grown(cells: str, sheet: Sheet) -> str:
    """Return the range down to the next empty row."""
    bottom = last = range_boundaries(cells.upper())[3] or 0
    filled = set(sheet.rows[sheet.filled_rows()].tolist())
    while last + 1 in filled:
        last += 1
    return cells.removesuffix(str(bottom)) + str(last)
