"""Whether a row holds headings. They are texts that all differ and occur nowhere else."""

from collections.abc import Sequence
from enum import Enum, auto
from string import ascii_lowercase

import numpy as np

from kappa_xl.core.table import MAX_CATEGORIES, Codes
from kappa_xl.reading import words
from kappa_xl.reading.columns import MOST_GRADES, Column
from kappa_xl.reading.labels import NOT_RATED, is_text, label_key, label_value

# From this share of once-only labels below it, a row of them may well be an item.
_COMMON = 0.15
# Where a greater share of the rows repeats the first, those may be items and no headings.
_FEW_COPIES = 0.05


class Verdict(Enum):
    HEADINGS = auto()
    # As above, and by their words or the numbers under them, not only by being new.
    NAMED_HEADINGS = auto()
    PERHAPS_HEADINGS = auto()
    PERHAPS_ITEM = auto()
    ITEM = auto()

    @property
    def is_headings(self) -> bool:
        return self not in (Verdict.ITEM, Verdict.PERHAPS_ITEM)


def judge_first_row(columns: Sequence[Column]) -> Verdict:
    """Return what the first row of these columns is, judged by the rows below it."""
    filled = [column for column in columns if column.filled[0]]
    keys = [label_key(column[0]) for column in filled]
    if len(columns[0]) < 2 or not keys:
        return Verdict.ITEM
    texts = [column for column, key in zip(filled, keys, strict=True) if is_text(key)]
    if not texts:
        return _judge_numbers(columns, keys)
    copies = copies_of_first_row(columns)
    new = [column for column in texts if _is_new(column, columns, len(copies))]
    headings = [column.text(0) for column in new]
    if any(map(words.names_items, headings)) and not _looks_like_an_id(new):
        return Verdict.NAMED_HEADINGS
    if len(new) == len(filled):
        return _judge_new_texts(filled, keys, len(copies))
    if "".join(keys) == ascii_lowercase[: len(keys)] and len(keys) > 1:
        return Verdict.PERHAPS_ITEM
    if len(new) > 1 and 2 * len(new) > len(filled) and _have_words_or_stem(headings):
        return Verdict.NAMED_HEADINGS
    if any(words.rater_named(c.text(0)) or _is_over_numbers(c, len(copies)) for c in new):
        return Verdict.PERHAPS_HEADINGS
    return Verdict.ITEM


def copies_of_first_row(columns: Sequence[Column]) -> Codes:
    """Return the positions of the rows that repeat it, as where lists were pasted together."""
    if any(column.is_alone(0) for column in columns):
        return np.zeros(0, dtype=np.intp)
    is_copy = np.logical_and.reduce([column.index == column.index[0] for column in columns])
    return np.flatnonzero(is_copy)[1:]


def repeated_headings(columns: Sequence[Column]) -> Codes:
    """Return the copies of the first row, unless its texts are labels too, as A and B may be."""
    copies = copies_of_first_row(columns)
    texts = (column for column in columns if is_text(label_key(column[0])) and column.filled[0])
    is_heading = copies.size and any(_is_new(column, columns, len(copies)) for column in texts)
    return copies if is_heading else copies[:0]


def _is_new(column: Column, columns: Sequence[Column], copies: int) -> bool:
    """Whether the column's first text occurs in no other row, apart from copies of that row."""
    # Many copies are no lists pasted together, but items on which the raters agree or differ alike.
    if copies and (len({each.key(0) for each in columns}) < len(columns) or _is_short(column)):
        copies = 0
    if column.uses[column.index[0]] > 1 + copies:
        return False
    key = label_key(column[0])
    for other in columns:
        if other is column or other.distinct <= MAX_CATEGORIES:
            own = 1 + copies if label_key(other[0]) == key else 0
            if other.distinct <= MAX_CATEGORIES and other.times(key) > own:
                return False
    return True


def _is_short(column: Column) -> bool:
    """Whether a text is too plain to be known for a heading by its words."""
    heading = column.text(0)
    return not (words.rater_named(heading) or words.is_heading_word(heading) or len(heading) > 1)


def _looks_like_an_id(new: Sequence[Column]) -> bool:
    """Whether the words that name items are such as "Case 1", over "Case 2"."""
    named = [column for column in new if words.names_items(column.text(0))]
    return all(words.stem(column.text(0)) == words.stem(column.text(1)) for column in named)


def _judge_new_texts(filled: Sequence[Column], keys: Sequence[str], copies: int) -> Verdict:
    if any(_is_over_numbers(column, copies) for column in filled):
        return Verdict.NAMED_HEADINGS
    headings = [column.text(0) for column in filled]
    if len(set(keys)) == 1 < len(keys):
        return Verdict.PERHAPS_HEADINGS
    # Labels such as CIN1 and CIN3 have one stem too, but share it with those below.
    stems_below = {words.stem(key) for column in filled for key in _labels_below(column)}
    is_like_labels = any(words.stem(heading) in stems_below for heading in headings)
    if _have_words_or_stem(headings) and not is_like_labels:
        return Verdict.NAMED_HEADINGS
    if copies > _FEW_COPIES * len(filled[0]) or _once_only_labels_are_common(filled):
        return Verdict.PERHAPS_HEADINGS
    return Verdict.HEADINGS


def _labels_below(column: Column) -> list[str]:
    own = label_key(column[0])
    return [key for key in column.tally if key != own][:MOST_GRADES]


def _have_words_or_stem(headings: Sequence[str]) -> bool:
    stems = [stem for stem in map(words.stem, headings) if "#" in stem]
    has_words = any(words.rater_named(each) or words.is_heading_word(each) for each in headings)
    return has_words or len(set(stems)) < len(stems)


def _is_over_numbers(column: Column, copies: int) -> bool:
    own = label_key(column[0])
    others = [key for key in column.tally if key != own]
    return bool(others) and own not in NOT_RATED and not any(map(is_text, others))


def _once_only_labels_are_common(columns: Sequence[Column]) -> bool:
    # Where some columns repeat their labels, one that does not holds ids or remarks.
    repeating = [column for column in columns if not column.is_unique]
    judged = repeating if len(repeating) > 1 or len(columns[0]) > MOST_GRADES else columns
    if not judged:
        return True
    tally = sum((column.tally for column in judged[1:]), judged[0].tally)
    first = {label_key(column[0]) for column in judged}
    below = [times for key, times in tally.items() if key not in first]
    return bool(below) and below.count(1) >= _COMMON * sum(below)


def _judge_numbers(columns: Sequence[Column], keys: Sequence[str]) -> Verdict:
    """Raters may be headed 1 and 2, or by their years."""
    numbers = list(map(label_value, keys))
    is_whole = all(number.is_integer() for number in numbers)
    if len(numbers) < 2 or not is_whole or numbers != sorted(set(numbers)):
        return Verdict.ITEM
    is_run = numbers[-1] - numbers[0] == len(numbers) - 1
    corner = columns[0]
    has_ids = corner.is_unique and corner.filled[1:].all() and not corner.filled[0]
    if is_run and has_ids and (corner.distinct > MOST_GRADES or not corner.is_numeric):
        return Verdict.NAMED_HEADINGS  # as pandas writes them, with no heading over the ids
    below = np.concatenate([column.all_numbers()[1:] for column in columns if column.filled[0]])
    if len(columns[0]) <= MOST_GRADES // 2 or np.isnan(below).all():
        return Verdict.PERHAPS_HEADINGS if is_run and np.isnan(below).all() else Verdict.ITEM
    least, most = float(np.nanmin(below)), float(np.nanmax(below))
    span = most - least
    is_far = numbers[0] > most + span or numbers[-1] < least - span
    is_outside = is_run and numbers[0] in (0, 1) and (numbers[-1] > most or numbers[-1] < least)
    return Verdict.PERHAPS_ITEM if is_far or is_outside else Verdict.ITEM
