"""Proposing the headings and the rows to leave out.

A row is left out unasked only if it cannot be an item: it is a title or a remark, it repeats the
headings, it is text above numbers, or it has a caption and the exact sums or means of the rest.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import listed, quoted
from kappa_xl.core.table import Codes
from kappa_xl.reading.applying.wide import empty_items
from kappa_xl.reading.checks.arithmetic import summary_in
from kappa_xl.reading.checks.counts import judge_numbered_categories
from kappa_xl.reading.checks.headings import Verdict, judge_first_row, repeated_headings
from kappa_xl.reading.checks.rows import LAST_ROWS, odd_rows, rows_of_units, uncaptioned_summary
from kappa_xl.reading.columns import MOST_GRADES, Column
from kappa_xl.reading.doubts import Topic
from kappa_xl.reading.frame import in_words
from kappa_xl.reading.labels import is_text, label_key
from kappa_xl.reading.proposing.draft import Draft
from kappa_xl.reading.setup import Layout, Source
from kappa_xl.reading.sheet import Sheet

# The headings are looked for in so many filled rows.
_TOP_ROWS = 30
_MOST_IDS_SEARCHED = 50_000
_LETTERS = re.compile(r"\s*[A-Za-z]{1,3}(:[A-Za-z]{1,3})?\s*")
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
        source = replace(source, heading_rows=_heading_rows(sheet, source, draft))
    top = int(sheet.rows.searchsorted(max(source.heading_rows or (), default=0), side="right"))
    copies = _repeated_headings(sheet, top)
    body = sheet.take(np.delete(np.arange(top, len(sheet.rows)), copies - top))
    skipped = [*(source.skipped_rows or ()), *sheet.rows[copies].tolist()]
    if len(body.rows) > 1 and len(body.columns) > 1:
        is_settled = source.skipped_rows is not None or draft.setup.is_confirmed
        skipped += _rows_that_are_no_items(body, top > 0, None if is_settled else draft)
        if sheet.separator and top:
            _check_last_heading(sheet, top - 1)
    return replace(source, skipped_rows=tuple(sorted(skipped)))


def doubt_empty_rows(draft: Draft) -> None:
    """Where a blank is a rating, an empty row may be an item or only spacing."""
    if rows := empty_items(draft.frames[0], draft.setup):
        cause = f"A blank is a rating, so these empty rows would count as items: {in_words(rows)}."
        draft.doubt(Topic.CONFIRMATION, cause, rows=rows)


def _heading_rows(sheet: Sheet, source: Source, draft: Draft) -> tuple[int, ...]:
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


def _repeated_headings(sheet: Sheet, top: int) -> Codes:
    if not top:
        return np.zeros(0, dtype=np.intp)
    return top - 1 + repeated_headings([c.between(top - 1, len(c)) for c in sheet.columns])


def _rows_that_are_no_items(body: Sheet, has_headings: bool, draft: Draft | None) -> list[int]:
    """Return the rows to leave out. With no draft to take a doubt, only the sure ones."""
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
    if draft is None:
        return left_out
    rest = body.take(np.delete(np.arange(len(body.rows)), sorted(sure))) if sure else body
    footer_start = start + end - sum(at < start + end for at in sure)
    for positions, cause in _doubtful_rows(rest, footer_start):
        if numbers := [row for row in rest.rows[positions].tolist() if row not in left_out]:
            said = in_words(numbers)
            draft.doubt(
                Topic.ROWS, f"{said[0].upper()}{said[1:]} may be no item: {cause}.", rows=numbers
            )
            left_out += numbers
    return left_out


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
