"""Proposing the rows to leave out.

A row is left out unasked only if it cannot be an item: it is a title or a remark, it repeats the
headings, it is text above numbers, or it has a caption and the exact sums or means of the rest.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import quoted
from kappa_xl.core.table import Codes
from kappa_xl.reading.applying.wide import empty_items
from kappa_xl.reading.checks.arithmetic import summary_in
from kappa_xl.reading.checks.headings import repeated_headings
from kappa_xl.reading.checks.rows import LAST_ROWS, odd_rows, rows_of_units, uncaptioned_summary
from kappa_xl.reading.columns import Column
from kappa_xl.reading.doubts import Doubt, Topic
from kappa_xl.reading.frame import in_words
from kappa_xl.reading.labels import is_text
from kappa_xl.reading.proposing.draft import Draft
from kappa_xl.reading.proposing.headings import propose_headings
from kappa_xl.reading.setup import Source
from kappa_xl.reading.sheet import Sheet

_MOST_IDS_SEARCHED = 50_000
_DIGIT = re.compile(r"\d")


def propose_rows(sheet: Sheet, source: Source, draft: Draft) -> Source:
    """Return the source with its heading rows and its skipped rows."""
    sheet = replace(sheet, columns=[column for column in sheet.columns if column.filled.any()])
    filled = sheet.filled_rows()
    if len(filled) < 2:
        problem = "is only one row" if filled.size else "is nothing in it"
        raise InputError(f"There {problem}; agreement needs a row for each item.")
    if source.skipped_rows:
        filled = filled[~np.isin(sheet.rows[filled], source.skipped_rows)]
    sheet = sheet.take(filled)
    if source.heading_rows is None:
        source = replace(source, heading_rows=propose_headings(sheet, source, draft))
    top = int(sheet.rows.searchsorted(max(source.heading_rows or (), default=0), side="right"))
    copies = _repeated_headings(sheet, top)
    body = sheet.take(np.delete(np.arange(top, len(sheet.rows)), copies - top))
    skipped = [*(source.skipped_rows or ()), *sheet.rows[copies].tolist()]
    if len(body.rows) > 1 and len(body.columns) > 1:
        sure, doubts = _rows_that_are_no_items(body, has_headings=top > 0)
        skipped += sure
        for doubt in () if draft.setup.is_confirmed else doubts:
            if _is_settled(doubt, source, draft):
                draft.settled.append(doubt.cause)
            else:
                draft.add(doubt)
                skipped += doubt.rows
        if sheet.separator and top:
            _check_last_heading(sheet, top - 1)
    return replace(source, skipped_rows=tuple(sorted(skipped)))


def doubt_empty_rows(draft: Draft) -> None:
    """Where a blank is a rating, an empty row may be an item or only spacing."""
    if rows := empty_items(draft.frames[0], draft.setup):
        cause = f"A blank is a rating, so these empty rows would count as items: {in_words(rows)}."
        draft.doubt(Topic.CONFIRMATION, cause, rows=rows)


def _is_settled(doubt: Doubt, source: Source, draft: Draft) -> bool:
    """A Setup sheet may meet other data, so its rows settle only the doubts that were seen."""
    if draft.seen is None:
        return source.skipped_rows is not None
    return draft.seen.has_same_rows and draft.accepts(doubt.cause)


def _repeated_headings(sheet: Sheet, top: int) -> Codes:
    if not top:
        return np.zeros(0, dtype=np.intp)
    return top - 1 + repeated_headings([c.between(top - 1, len(c)) for c in sheet.columns])


def _rows_that_are_no_items(
    body: Sheet, *, has_headings: bool
) -> tuple[list[int], Iterator[Doubt]]:
    """Return the rows that are sure to be no items, and the doubts on others."""
    start = rows_of_units(body.columns) if has_headings else 0
    while not has_headings and start < len(body.rows) - 1 and _is_remark(body, start):
        start += 1
    columns = [column.between(start, len(column)) for column in body.columns]
    inner = replace(body, columns=columns, rows=body.rows[start:])
    footer = _captioned_summaries(inner)
    end = min(footer, default=len(inner.rows))
    remarks = [at for at in range(len(inner.rows))[-LAST_ROWS:] if _is_remark(inner, at)]
    sure = {*range(start), *(start + at for at in (*footer, *remarks))}
    left_out: list[int] = body.rows[sorted(sure)].tolist()
    rest = body.take(np.delete(np.arange(len(body.rows)), sorted(sure))) if sure else body
    footer_start = start + end - sum(at < start + end for at in sure)
    return left_out, _doubts_on_rows(rest, footer_start)


def _doubts_on_rows(body: Sheet, footer_start: int) -> Iterator[Doubt]:
    doubted: set[int] = set()
    for positions, cause in _doubtful_rows(body, footer_start):
        if rows := tuple(row for row in body.rows[positions].tolist() if row not in doubted):
            doubted.update(rows)
            named = in_words(rows).capitalize()
            yield Doubt(Topic.ROWS, f"{named} may be no item: {cause}.", rows=rows)


def _doubtful_rows(body: Sheet, footer_start: int) -> Iterator[tuple[list[int], str]]:
    if len(body.rows) < 2:
        return
    yield from _unnumbered(body.columns)
    yield from odd_rows(body.columns)
    if summary := uncaptioned_summary(body.columns):
        yield summary
    if footer_start < len(body.rows):
        yield list(range(footer_start, len(body.rows))), "it stands below a summary"


def _is_remark(body: Sheet, row: int) -> bool:
    """Whether a row is one text alone, that is neither a label nor an id like the others."""
    filled = [column for column in body.columns if column.filled[row]]
    if len(filled) != 1 or not (is_text(filled[0].key(row)) and filled[0].is_alone(row)):
        return False
    neighbour = row + 1 if row == 0 else row - 1
    is_set_apart = abs(int(body.rows[row]) - int(body.rows[neighbour])) > 1
    is_sentence = " " in filled[0].key(row) and " " not in filled[0].key(len(body.rows) // 2)
    return is_set_apart or is_sentence or _is_caption(filled[0], row)


def _is_caption(column: Column, row: int) -> bool:
    """Whether a cell has a word of its own, where the middle row has a number in its id."""
    key = column.key(row)
    is_own_word = is_text(key) and column.is_alone(row) and not _DIGIT.search(key)
    return bool(key) and is_own_word and bool(_DIGIT.search(column.key(len(column) // 2)))


def _captioned_summaries(body: Sheet) -> list[int]:
    """Return the last rows that have a caption, and the sums or means of the rows above them."""
    found: list[int] = []
    for row in range(len(body.rows))[-LAST_ROWS:]:
        caption, *numbers = [column for column in body.columns if column.filled[row]]
        key = caption.key(row)
        has_caption = is_text(key) and caption.is_alone(row) and not _DIGIT.search(key)
        if has_caption and summary_in(row, numbers, found[0] if found else row, has_caption=True):
            found.append(row)
    return found


def _unnumbered(columns: Sequence[Column]) -> Iterator[tuple[list[int], str]]:
    """Among numbered items, a row with a word or nothing for an id may be a subtotal or a key."""
    ids = columns[0]
    numbered = sum(map(bool, map(_DIGIT.search, ids.labels)))
    if 5 * ids.distinct <= 4 * len(ids) or 5 * numbered < 4 * len(ids.labels):
        return
    if any(2 * other.distinct > len(other) for other in columns[1:]) and ids.is_measured:
        return
    is_short = len(ids) <= _MOST_IDS_SEARCHED
    rows = range(len(ids)) if is_short else [*range(LAST_ROWS), *range(len(ids))[-LAST_ROWS:]]
    keys = {row: ids.key(row) for row in rows}
    if worded := [row for row, key in keys.items() if key and not _DIGIT.search(key)]:
        cell = f"{quoted(ids[worded[0]])} in {ids.place(worded[0])}"
        yield worded, f"{cell} stands among numbered items"
    blank = (row for row, key in keys.items() if not key)
    if captions := [row for row in blank if any(_is_new_text(c, row) for c in columns[1:])]:
        yield captions, "it has no id, and a text that no other row has"


def _is_new_text(column: Column, row: int) -> bool:
    is_label = 2 * column.distinct <= len(column)
    return is_label and column.filled[row] and column.is_alone(row) and is_text(column.key(row))


def _check_last_heading(sheet: Sheet, heading: int) -> None:
    """A separator inside an unquoted value shifts the rest of its row into the wrong columns."""
    last = sheet.columns[-1]
    below = np.flatnonzero(last.filled[heading:])
    if below.size and not last.filled[heading]:
        raise InputError(
            f"There is a value in {last.place(heading + int(below[0]))}, past the last heading; "
            f"give that column a heading, or put quotation marks around any value that holds "
            f"{sheet.separator!r}."
        )
