"""Labels that may not mean what they would be taken for."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from kappa_xl.core.options import listed, quoted
from kappa_xl.core.ratings import Ratings, Scale
from kappa_xl.core.table import MAX_CATEGORIES, Floats
from kappa_xl.reading.checks.spellings import LabelDoubt, label_doubt, spelling_doubts
from kappa_xl.reading.coding import Codebook
from kappa_xl.reading.columns import Column
from kappa_xl.reading.labels import BLANK, NO_RATING, NOT_RATED, is_text, spelling
from kappa_xl.reading.setup import Labels

_CODE_FOR_MISSING = re.compile(r"-1|-?9+[78]?|-?(77+|88+)")
# Abbreviations such as n.d. and k.A. are alike in many languages.
_WORD_FOR_MISSING = re.compile(
    NO_RATING.pattern + r"|null|missing|not (rated|coded|assessed)|\\n|\D(\. ?|/)\D\.?"
)
# Such as 4a, or <0.5.
_GRADE = re.compile(r"[<>≤≥= ]*\d")
_MOST_RATERS_COMPARED = 50
_MOST_WORDS_AMONG_NUMBERS = 2


def label_doubts(
    ratings: Ratings, columns: Sequence[Column], book: Codebook, *, uses_numbers: bool
) -> Iterator[LabelDoubt]:
    """Yield the doubts on the labels of these columns. Declared categories leave none."""
    scale = ratings.scale
    if book.declared:
        return
    yield from _mostly_not_rated(columns, book, scale)
    if not ratings.n_used:
        return
    texts = [str(scale.labels[code]) for code in np.flatnonzero(np.isnan(scale.values))]
    numbers = scale.values[np.isfinite(scale.values)]
    is_short = scale.size <= MAX_CATEGORIES and len(ratings.raters) <= _MOST_RATERS_COMPARED
    spellings = list(spelling_doubts(ratings, texts)) if is_short and not uses_numbers else []
    # Cells such as 1,2 beside 1 and 2 are several codes, and no strays among numbers.
    if not any(each.proposed and each.proposed.split for each in spellings):
        yield from _stray_text(texts, scale)
    # Once the user has named the code for missing, a -1 is more likely the end of the scale.
    yield from _codes_for_missing(numbers[numbers != -1] if book.named_missing else numbers)
    yield from _thousands(numbers)
    yield from spellings


def ticks(ratings: Ratings, book: Codebook) -> Iterator[LabelDoubt]:
    """Yield a doubt where there is one label and many blanks, which no kappa could come from."""
    scale = ratings.scale
    if scale.size == 1 and not book.declared and 10 * ratings.n_dropped >= ratings.n_items:
        label = spelling(scale.labels[0])
        cause = f"The only label is {quoted(label)}, so a blank may mean no."
        yield label_doubt(cause, [label], Labels(categories=(label, BLANK)))


def may_mean_not_rated(labels: Sequence[str]) -> list[str]:
    """Return those that may, of three or more labels that are mostly words."""
    codes = [label for label in labels if _WORD_FOR_MISSING.fullmatch(label.casefold())]
    if len(numbers := [label for label in labels if not is_text(label)]) == 1:
        codes += filter(_CODE_FOR_MISSING.fullmatch, numbers)
    codes = codes or [label for label in labels if not any(map(str.isalnum, label))]
    is_signed = any("+" in label for label in labels)  # a scale of minus and plus
    return codes if 2 * len(codes) < len(labels) and not is_signed else []


def _mostly_not_rated(
    columns: Sequence[Column], book: Codebook, scale: Scale
) -> Iterator[LabelDoubt]:
    """In screening, NA often stands for "no reason to exclude", and so is the commonest label."""
    if any(column.distinct > MAX_CATEGORIES for column in columns):
        return
    for key in NOT_RATED - book.named_missing - {""}:
        if all(2 * column.times(key) > len(column) for column in columns):
            at = next(at for at, each in columns[0].keys.items() if each == key)
            label = spelling(columns[0].values[at]).strip()
            found = {k: spelling(c.values[at]) for c in columns for at, k in c.keys.items()}
            others = [found[each] for each in sorted(found) if each not in book.not_rated]
            cause = f"{quoted(label)} is in most rows of every rater, so it may be a category."
            yield label_doubt(cause, [label], Labels(categories=(label, *others)))


def _not_rated(labels: list[str], place: str) -> LabelDoubt:
    cause = f"{place}, {listed(labels)} may mean not rated."
    return label_doubt(cause, labels, Labels(missing=tuple(labels)))


def _stray_text(texts: list[str], scale: Scale) -> Iterator[LabelDoubt]:
    if any("+" in text for text in texts):
        return  # a scale of minus and plus
    words = [text for text in texts if not _GRADE.match(text)]
    if 0 < len(words) <= _MOST_WORDS_AMONG_NUMBERS and scale.size - len(texts) > 1:
        yield _not_rated(words, "Among numbers")
    elif texts and (codes := may_mean_not_rated(list(map(spelling, scale.labels)))):
        yield _not_rated(codes, "Among words")


def _codes_for_missing(values: Floats) -> Iterator[LabelDoubt]:
    """Such as 99 beside a scale of 1 to 5. The values are in order."""
    for ends, rest in (
        (values[-2:], values[:-2]),
        (values[-1:], values[:-1]),
        (values[:1], values[1:]),
    ):
        labels = list(map(spelling, ends.tolist()))
        if len(rest) > 1 and all(map(_CODE_FOR_MISSING.fullmatch, labels)):
            gap = max(ends[0] - rest[-1], rest[0] - ends[0])
            is_far = 4 * gap >= 3 * (rest[-1] - rest[0]) or ends[0] < 0 < rest[0]
            if is_far and gap > np.diff(rest).max():
                yield _not_rated(labels, f"Beside {rest[0]:g} to {rest[-1]:g}")
                return


def _thousands(values: Floats) -> Iterator[LabelDoubt]:
    """Beside 757, the 1.069 that a program wrote for 1069 would be read as the least."""
    if not (values.size and 100 <= values[-1] < 1000):
        return
    fractions = values[values % 1 > 0]
    if fractions.size and 1 < fractions[0] <= fractions[-1] < 100:
        places = [len(spelling(each).partition(".")[2]) for each in fractions[:50].tolist()]
        if np.median(places) == max(places) == 3:
            label = f"{fractions[0]:.3f}"
            cause = (
                f"Beside {values[-1]:g}, the point in numbers such as {label} may mark thousands."
            )
            yield label_doubt(cause, [label], None)
