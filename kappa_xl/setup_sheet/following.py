"""Finding a saved source's rows and columns again, in data that may have changed since."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from openpyxl.utils import range_boundaries

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import listed
from kappa_xl.reading.doubts import Doubt, Topic
from kappa_xl.reading.frame import frame_of, headings_in, in_words
from kappa_xl.reading.labels import label_key
from kappa_xl.reading.proposing.table import tables_on
from kappa_xl.reading.row_lists import runs_of
from kappa_xl.reading.setup import ColumnRole, Layout, Role, Source
from kappa_xl.reading.sheet import Sheet
from kappa_xl.reading.sources.store import Store, cells_of
from kappa_xl.setup_sheet.memory import EMPTY, Memory, in_sheet_order, memory_of
from kappa_xl.setup_sheet.parsing import Earlier

_MOST_ROWS_MOVED = 50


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
        nearest, *others = _heading_rows(source, earlier, sheet)
        if others and nearest != source.heading_rows:
            cause = (
                "The headings have moved, and stand in more than one row. Check the heading row."
            )
            followed.doubts.append(Doubt(Topic.HEADINGS, cause))
        source = replace(source, heading_rows=nearest)
    present = _columns_in(sheet, source)
    letters = _present_letters(source.columns, present)
    kept = [replace(c, name=letters[c.name]) for c in source.columns if c.name in letters]
    new = [column for column in present if column.name not in letters.values()]
    followed.source = replace(source, columns=(*kept, *new))
    followed.doubts += _doubts_on_columns(source.columns, letters, new, layout)
    return [letters[letter] for letter in in_sheet_order(letters)]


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
        cause = f"Used before, but not found now: {names}. Check the roles of the columns."
        yield Doubt(Topic.COLUMNS, cause, new_letters)
    elif new and layout in (Layout.COUNTS, Layout.RATERS_IN_ROWS):
        names = listed(column.heading or f"column {column.name}" for column in new)
        yield Doubt(Topic.COLUMNS, f"New, and not used yet: {names}.", new_letters)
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


def _heading_rows(source: Source, earlier: Source, sheet: Sheet) -> list[tuple[int, ...]]:
    """Return the rows in which the used headings stand now, the nearest first."""
    rows = source.heading_rows or earlier.heading_rows or (1,)
    wanted = {label_key(c.heading) for c in source.columns if c.role is not Role.NOT_USED} - {""}
    if not wanted:
        return [source.heading_rows or ()]
    found = []
    for shift in sorted(range(-_MOST_ROWS_MOVED, _MOST_ROWS_MOVED + 1), key=abs):
        shifted = tuple(row + shift for row in rows)
        with suppress(InputError):  # there is no such row
            if wanted <= set(map(label_key, headings_in(sheet, shifted))):
                found.append(shifted)
    return found or [rows]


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
    for letter in in_sheet_order(headings):
        found[label_key(headings[letter])].append(letter)
    return found


def _follow_skipped_rows(followed: Followed, earlier: Earlier, memory: Memory) -> None:
    runs = runs_of(earlier.source.skipped_rows or ())
    compared = zip(runs, earlier.memory.skipped, memory.skipped, strict=False)
    changed = {row for run, then, now in compared if then != now for row in run}
    skipped = followed.source.skipped_rows or ()
    if skipped != earlier.source.skipped_rows:  # the user has typed these, so they stay
        if stale := [row for row in skipped if row in changed]:
            cause = f"The data have changed in {in_words(stale)}. Check the rows to leave out."
            followed.doubts.append(Doubt(Topic.ROWS, cause))
        return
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
        cells = _table_now(followed.source, then, sheet)
    elif then.after == EMPTY and then.before == now.before:
        cells = _grown(str(cells), sheet)
    followed.source = replace(followed.source, cells=cells)
    followed.doubts.append(Doubt(Topic.TABLE, f"{cause} Check the cells to be read."))


def _table_now(source: Source, then: Memory, sheet: Sheet) -> str | None:
    """Return the cells of the table that holds what this one did, or else of the nearest one.

    With None, it is left to the proposal.
    """
    left, top, _, _ = range_boundaries(str(source.cells).upper())

    def unlikeness(cells: str) -> tuple[bool, int]:
        now = memory_of(replace(source, cells=cells), sheet, None)
        column, row, _, _ = range_boundaries(cells)
        distance = abs((column or 1) - (left or 1)) + abs((row or 1) - (top or 1))
        return now.table != then.table, distance

    here = memory_of(source, sheet, None)
    if (here.table, here.after) == (then.table, then.after):
        return source.cells
    return min(tables_on(sheet), key=unlikeness, default=None)


def _grown(cells: str, sheet: Sheet) -> str:
    """Return the range down to the next empty row."""
    bottom = last = range_boundaries(cells.upper())[3] or 0
    filled = set(sheet.rows[sheet.filled_rows()].tolist())
    while last + 1 in filled:
        last += 1
    return cells.removesuffix(str(bottom)) + str(last)
