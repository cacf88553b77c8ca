"""A row for each combination of ratings, with a column that says how many items had it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from kappa_xl.core.errors import InputError, Question, Reading
from kappa_xl.core.options import listed, quoted
from kappa_xl.core.table import Codes
from kappa_xl.reading.columns import Column, rows_differ
from kappa_xl.reading.evidence import ids, words
from kappa_xl.reading.frame import Frame
from kappa_xl.reading.layouts.votes import counts_in

_MOST_TRIED = 30


def doubts(frame: Frame, raters: Sequence[Column], naming: Sequence[object]) -> Iterator[Question]:
    others = [column for column in frame.columns if column not in raters][:_MOST_TRIED]
    if counts := [column for column in others if _counts_items(column, raters, others)]:
        answers = [(*naming, "--count", *frame.names([column])) for column in counts]
        yield _question(counts, answers * (len(counts) < 4))


def among_raters(columns: Sequence[Column]) -> Iterator[Question]:
    """The last of the chosen columns may be the frequencies, if it has far larger numbers."""
    *raters, last = columns
    if not raters[1:] or words.rater_named(last.heading) or not _counts_items(last, raters, [last]):
        return
    if not any((column.numbers >= last.numbers.max() / 2).any() for column in raters):
        answer = ("--raters", tuple(column.letter for column in raters), "--count", last.letter)
        yield _question([last], [answer] * bool(last.letter))


def _question(counts: Sequence[Column], answers: Sequence[tuple[object, ...]]) -> Question:
    return Question(
        f"No two rows have the same ratings, so {listed(c.name for c in counts)} may say how many "
        "items each row stands for.",
        "Arrange those counts as a square table.",
        *(Reading("If it does", answer) for answer in answers),
    )


def _counts_items(column: Column, raters: Sequence[Column], others: Sequence[Column]) -> bool:
    """Real items repeat a combination long before they have used them all."""
    height, says_count = len(column), words.is_just(column.heading, words.COUNT)
    is_id = (words.names_items(column.heading) and not says_count) or ids.is_run(column)
    are_counts = not is_id and column.is_whole and column.numbers.min() >= 0
    if height < 3 or not are_counts or column.numbers.max() < 2:
        return False
    strata = [c for c in others if c is not column and not c.is_unique]
    is_dense = height >= 0.3 * math.prod(c.distinct for c in (*raters, *strata))
    are_labels = all(c.distinct <= max(height / 2, min(height - 2, 7)) for c in raters)
    is_sparse = are_labels and (len(others) == 1 or _peaks_on_agreement(column, raters))
    is_likely = is_dense or ((is_sparse or says_count) and len(strata) < 3)
    are_pairs = are_labels and len(raters) == 2 and rows_differ(raters)
    return are_pairs or (is_likely and rows_differ([*raters, *strata]))


def _peaks_on_agreement(column: Column, raters: Sequence[Column]) -> bool:
    """Among many raters, most disputed combinations occur once and unanimous ones more often."""
    agreed = np.all([rater.labels == raters[0].labels for rater in raters], axis=0)
    if agreed.sum() < 2 or agreed.all():
        return False
    disputed = column.numbers[~agreed]
    return bool(np.median(disputed) <= 2 and column.numbers[agreed].mean() > 1.5 * disputed.mean())


def _check_listed_once(columns: Sequence[Column], counts: Codes) -> None:
    """A pivot table writes a label only once for its block, and adds rows of sums."""
    for column, other in zip(columns, (*columns[1:], *columns[:1]), strict=True):
        if (
            column.filled[0]
            and column is not columns[-1]
            and not (column.filled.all() or rows_differ(columns))
        ):
            place = column.place(int(np.argmin(column.filled)))
            raise InputError(
                f"{quoted(column.name)} is blank in {place}; repeat the label above it there, or "
                "type NA if it is not rated."
            )
        sums = np.bincount(column.index, counts)
        halves = np.flatnonzero(2 * sums == counts.sum()).tolist()
        for at in halves if np.count_nonzero(sums) > 2 else ():
            signed = np.where(column.index == at, counts, -counts)
            if other.distinct > 1 and not np.bincount(other.index, signed).any():
                raise InputError(
                    f"The rows of {quoted(column.values[at])}, from {column.place_of(at)}, hold "
                    "the sums of the others; delete them."
                )


def expanded(frame: Frame, count: Column) -> Frame:
    """Each row as many times as it counts."""
    counts = counts_in(count)
    _check_listed_once([column for column in frame.columns if column is not count], counts)
    rows = np.repeat(np.arange(len(frame.rows)), counts)
    if not rows.size:
        raise InputError(f"{count.name} counts no items.")
    columns = [column.take(rows) for column in frame.columns if column is not count]
    notes = [*frame.notes, f"Each row stands for as many items as {count.name} says."]
    return replace(frame, columns=columns, rows=frame.rows[rows], notes=notes)
