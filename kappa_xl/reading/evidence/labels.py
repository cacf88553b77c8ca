"""Labels that may not mean what they would be taken for."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from kappa_xl.core.errors import Question, Reading
from kappa_xl.core.many_raters import pairwise_agreement
from kappa_xl.core.options import listed, quoted
from kappa_xl.core.ratings import Ratings, Scale
from kappa_xl.core.table import MAX_CATEGORIES, Floats
from kappa_xl.reading.coding import Codebook, Use
from kappa_xl.reading.evidence import spellings, strangers
from kappa_xl.reading.evidence.likeness import MOST_GRADES
from kappa_xl.reading.labels import BLANK, NO_RATING, is_text, spelling

_CODE_FOR_MISSING = re.compile(r"-1|-?9+[78]?|-?(77+|88+)")
# Abbreviations such as n.d. and k.A. are alike in many languages.
_WORD_FOR_MISSING = re.compile(
    NO_RATING.pattern + r"|null|missing|not (rated|coded|assessed)|\\n|\D(\. ?|/)\D\.?"
)
# Such as 4a, or <0.5.
_GRADE = re.compile(r"[<>≤≥= ]*\d")
_MOST_COMPARED = 50


def doubts(ratings: Ratings, book: Codebook, naming: Sequence[object] = ()) -> Iterator[Question]:
    """Declared categories leave none. `naming` are the options that name the columns."""
    scale = ratings.scale
    if book.declared or not ratings.n_used:
        return
    texts = [str(scale.labels[code]) for code in np.flatnonzero(np.isnan(scale.values))]
    yield from _stray_text(texts, scale)
    yield from _codes_for_missing(scale, is_clear=book.use is Use.NUMBERS)
    yield from _thousands(scale.values[np.isfinite(scale.values)])
    if book.use is Use.NUMBERS:
        return
    if len(texts) < 2 and _are_measurements(ratings):
        yield Question(
            f"These {scale.size:,} different numbers look like measurements, and kappa would take "
            "each for a category of its own.",
            'Use KAPPA_ICC, or KAPPA_ALPHA with the "interval" metric.',
            Reading("For the intraclass correlation, if there are no gaps", ("--icc", "2")),
            Reading("For Krippendorff's alpha", ("--metric", "interval")),
            is_clear=book.use is Use.UNSAID,
        )
    elif scale.size <= MAX_CATEGORIES and len(ratings.raters) <= _MOST_COMPARED:
        yield from spellings.doubts(ratings, texts, book, naming)
        yield from strangers.consensus(ratings)
    if scale.size == 1 and 10 * ratings.n_dropped >= ratings.n_items:
        yield Question(
            f"The only label is {quoted(scale.labels[0])}, so a blank may mean no.",
            f"If it does, declare the categories as that label and {BLANK}.",
            Reading("If it does", ("--categories", (spelling(scale.labels[0]), BLANK))),
            is_clear=False,
        )


def may_mean_not_rated(labels: Sequence[str]) -> list[str]:
    """Of three or more labels that are mostly words."""
    codes = [label for label in labels if _WORD_FOR_MISSING.fullmatch(label.casefold())]
    if len(numbers := [label for label in labels if not is_text(label)]) == 1:
        codes += filter(_CODE_FOR_MISSING.fullmatch, numbers)
    codes = codes or [label for label in labels if not any(map(str.isalnum, label))]
    is_signed = any("+" in label for label in labels)  # a scale of minus and plus
    return codes * (2 * len(codes) < len(labels) and not is_signed)


def _not_rated(labels: list[str], place: str, is_clear: bool) -> Question:
    return Question(
        f"{place}, {listed(labels)} may mean not rated, but would count as a rating.",
        "If it means not rated, clear those cells.",
        Reading("If it means not rated", ("--missing", tuple(labels))),
        is_clear=is_clear,
    )


def _stray_text(texts: list[str], scale: Scale) -> Iterator[Question]:
    if any("+" in text for text in texts):
        return  # a scale of minus and plus
    words = [text for text in texts if not _GRADE.match(text)]
    if 0 < len(words) < 3 and scale.size - len(texts) > 1:
        is_sign = not all(any(map(str.isalnum, word)) for word in words)
        yield _not_rated(words, "Among numbers", is_clear=is_sign)
    elif texts and (codes := may_mean_not_rated(list(map(spelling, scale.labels)))):
        yield _not_rated(codes, "Among words", is_clear=False)


def _codes_for_missing(scale: Scale, is_clear: bool) -> Iterator[Question]:
    """Such as 99 beside a scale of 1 to 5. The numbers of an undeclared scale are in order."""
    values = scale.values[np.isfinite(scale.values)]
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
                yield _not_rated(labels, f"Beside {rest[0]:g} to {rest[-1]:g}", is_clear)
                return


def _thousands(values: Floats) -> Iterator[Question]:
    """Beside 757, the 1.069 that a program wrote for 1069 would be read as the least."""
    if not (values.size and 100 <= values[-1] < 1000):
        return
    fractions = values[values % 1 > 0]
    if fractions.size and 1 < fractions[0] <= fractions[-1] < 100:
        places = [len(spelling(each).partition(".")[2]) for each in fractions[:50].tolist()]
        if np.median(places) == max(places) == 3:
            yield Question(
                f"Beside {values[-1]:g}, numbers such as {fractions[0]:.3f} may mark thousands.",
                "If they do, write them with digits only.",
            )


def _are_measurements(ratings: Ratings) -> bool:
    """Numbers that serve as codes are matched exactly more often than not."""
    size = ratings.scale.size
    if size <= min(MOST_GRADES, max(ratings.n_used, 4)):
        return False
    has_fractions = bool((ratings.scale.values % 1 > 0).any())
    return (has_fractions and 2 * size > ratings.n_used) or pairwise_agreement(ratings) < 0.5
