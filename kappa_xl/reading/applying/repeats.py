"""Rows that name the same item twice."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kappa_xl.core.errors import InputError
from kappa_xl.core.table import Codes
from kappa_xl.reading.columns import Column, repeating
from kappa_xl.reading.frame import Frame, in_words
from kappa_xl.reading.setup import Repeats


class RepeatError(InputError):
    """A rater rated an item twice, and the Setup does not say which row counts."""


def numbered_together(columns: Sequence[Column]) -> tuple[Codes, Codes]:
    """Number the combinations of labels. Return each row's number, and each number's first row."""
    numbers, first_rows = columns[0].numbered()
    for column in columns[1:]:
        own, own_rows = column.numbered()
        pairs = numbers.astype(np.int64) * len(own_rows) + own
        _, first_rows, numbers = np.unique(pairs, return_index=True, return_inverse=True)
    return numbers, first_rows


def without_repeats(frame: Frame, key: Sequence[Column], repeats: Repeats) -> Frame:
    """Return the frame with one row for each combination in these columns, and a note of it.

    A row in which all of them are blank names no item, and stays.
    """
    earlier, later = repeating(numbered_together(key)[0])
    dropped = later if repeats is Repeats.FIRST else earlier
    is_named = np.logical_or.reduce([column.filled for column in key])
    dropped = np.sort(dropped[is_named[dropped]])
    if not dropped.size:
        return frame
    kept = frame.take(np.setdiff1d(np.arange(len(frame.rows)), dropped, assume_unique=True))
    note = f"Where an item was rated twice, the {repeats} row counts. Left out: "
    note += f"{in_words(frame.rows[dropped].tolist())}."
    return replace(kept, notes=[*frame.notes, note])


def first_repeat(keys: Codes) -> tuple[int, int] | None:
    """Return the positions of the first key that occurs again, and of that next time."""
    ordered = np.sort(keys)
    if not (ordered[1:] == ordered[:-1]).any():
        return None
    earlier, later = repeating(keys)
    first = int(np.argmin(later))
    return int(earlier[first]), int(later[first])
