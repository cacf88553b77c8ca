"""Proposing which row of a list holds its headings."""

import re

import numpy as np

from kappa_xl.core.options import listed
from kappa_xl.reading.checks.counts import judge_numbered_categories
from kappa_xl.reading.checks.headings import Verdict, judge_first_row
from kappa_xl.reading.columns import MOST_GRADES
from kappa_xl.reading.doubts import Topic
from kappa_xl.reading.labels import is_text, label_key
from kappa_xl.reading.proposing.draft import Draft
from kappa_xl.reading.setup import Layout, Source
from kappa_xl.reading.sheet import Sheet

# The headings are looked for in so many filled rows.
_TOP_ROWS = 30
_LETTERS = re.compile(r"\s*[A-Za-z]{1,3}(:[A-Za-z]{1,3})?\s*")


def propose_headings(sheet: Sheet, source: Source, draft: Draft) -> tuple[int, ...]:
    """Return the numbers of the heading rows, of which there may be none."""
    position = _row_with_named_columns(sheet, source, draft)
    if position is None:
        position, verdict = _likeliest_headings(sheet, draft)
        number = int(sheet.rows[position])
        cells = listed(column.text(position) for column in sheet.columns if column.filled[position])
        cause = f"Row {number} ({cells}) could be headings or an item."
        is_settled = bool(draft.setup.labels.categories) and _is_declared(sheet, position, draft)
        if is_settled or (not verdict.is_headings and draft.setup.is_confirmed):
            return ()
        if verdict in (Verdict.PERHAPS_HEADINGS, Verdict.PERHAPS_ITEM):
            draft.doubt(Topic.HEADINGS, cause, rows=[number])
        elif verdict is Verdict.ITEM:
            return ()
    return _with_captions(sheet, position)


def _is_declared(sheet: Sheet, position: int, draft: Draft) -> bool:
    """Whether two cells of a row are declared categories, and so it is an item."""
    declared = set(map(label_key, draft.setup.labels.categories))
    keys = [column.key(position) for column in sheet.columns]
    is_counts = draft.setup.layout is Layout.COUNTS  # their headings are the very categories
    return not is_counts and sum(key in declared for key in keys) > 1 and is_text(keys[-1])


def _row_with_named_columns(sheet: Sheet, source: Source, draft: Draft) -> int | None:
    """Return the first row that has the headings which the user named, unless they are letters."""
    if draft.seen is not None:
        return None
    names = [column.name for column in source.columns] + [name for name, _ in draft.setup.where]
    wanted = {label_key(name) for name in names if not _LETTERS.fullmatch(name) and ":" not in name}
    if not wanted and all(len(name.strip()) < 2 for name in names):
        return None
    wanted = wanted or set(map(label_key, names))
    for position in range(min(len(sheet.rows), _TOP_ROWS)):
        if wanted <= {column.key(position) for column in sheet.columns}:
            return position
    return None


def _likeliest_headings(sheet: Sheet, draft: Draft) -> tuple[int, Verdict]:
    """Headings are wider than every row above them, or set apart from those by an empty row."""
    widths = np.sum([column.filled[:_TOP_ROWS] for column in sheet.columns], axis=0)
    widest_so_far = np.maximum.accumulate(widths)
    is_wider = np.diff(widest_so_far, prepend=0) > 0
    first, *others = [at for at in np.flatnonzero(is_wider).tolist() if widths[at] > 1] or [0]

    def judged(position: int) -> Verdict:
        return judge_first_row([c.between(position, len(c)) for c in sheet.columns])

    best = first, judged(first)
    for position in others:
        verdict = judged(position)
        is_sure = best[1] in (Verdict.HEADINGS, Verdict.NAMED_HEADINGS)
        if verdict is Verdict.NAMED_HEADINGS or (verdict is Verdict.HEADINGS and not is_sure):
            best = position, verdict
    if best[1].is_headings:
        return best
    if draft.setup.layout is Layout.COUNTS:
        return first, judge_numbered_categories([c.between(first, len(c)) for c in sheet.columns])
    for position in (np.flatnonzero(np.diff(sheet.rows[:_TOP_ROWS]) > 1) + 1).tolist():
        if position > first and judged(position) is Verdict.NAMED_HEADINGS:
            last = sheet.columns[-1]
            are_titles = all(last.is_alone(at) for at in range(position) if last.filled[at])
            return position, Verdict.HEADINGS if are_titles else Verdict.PERHAPS_HEADINGS
    return first, _judge_numbered_columns(sheet, first) or best[1]


def _judge_numbered_columns(sheet: Sheet, position: int) -> Verdict | None:
    """Programs and forms head their columns 0, 1, 2 or 1, 2, 3."""
    keys = [column.key(position) for column in sheet.columns]
    numbers = [key for key in keys if key and not is_text(key)]
    if len(numbers) > MOST_GRADES and numbers == [str(n + 1) for n in range(len(numbers))]:
        return Verdict.HEADINGS
    return Verdict.PERHAPS_ITEM if keys == [str(n) for n in range(len(keys))] else None


def _with_captions(sheet: Sheet, position: int) -> tuple[int, ...]:
    """Where headings repeat, the captions in the row above tell them apart."""
    names = [column.key(position) for column in sheet.columns if column.filled[position]]
    has_captions = position > 0 and sum(c.filled[position - 1] for c in sheet.columns) > 1
    start = position - 1 if has_captions and len(set(names)) < len(names) else position
    return tuple(sheet.rows[start : position + 1].tolist())
