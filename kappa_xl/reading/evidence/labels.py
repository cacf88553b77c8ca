"""Labels that may not mean what they would be taken for."""

import re
import unicodedata
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from kappa_xl.core.errors import Question, Reading
from kappa_xl.core.many_raters import pairwise_agreement
from kappa_xl.core.options import listed, quoted
from kappa_xl.core.ratings import Ratings, Scale
from kappa_xl.core.table import MAX_CATEGORIES, Codes, Label
from kappa_xl.reading.cells import trimmed
from kappa_xl.reading.coding import Codebook, Use
from kappa_xl.reading.columns import SAMPLE_ROWS
from kappa_xl.reading.evidence import words
from kappa_xl.reading.evidence.likeness import MOST_GRADES
from kappa_xl.reading.labels import BLANK, NO_RATING, is_text, label_key, spelling

_CODE_FOR_MISSING = re.compile(r"-1|-?9+[78]?|-?(77+|88+)")
# Abbreviations such as n.d. and k.A. are alike in many languages.
_WORD_FOR_MISSING = re.compile(
    NO_RATING.pattern + r"|null|missing|not (rated|coded|assessed)|\\n|\D(\. ?|/)\D\.?"
)
_SUBGRADE = re.compile(r"\d+ ?[a-z]")
_GENOTYPE = re.compile(r"(([a-z])\2)+")
# Markup, accents, a last full stop, and what joins two words.
_DRESSING = re.compile(
    r"</?[a-z][^>]*>|\x1b\[[\d;]*m|^([*_`]+)(.+)\1$|[\u0300-\u036f]|[.,;:!]+$"
    r"|(?<=[^\W\d])[-_](?=[^\W\d])|(?<=\D) | (?=\D)"
)
_DASH = re.compile("[\u2010-\u2014]")
_MOST_COMPARED = 50


def doubts(ratings: Ratings, book: Codebook, naming: Sequence[object] = ()) -> Iterator[Question]:
    """Declared categories leave none. `naming` are the options that name the columns."""
    scale = ratings.scale
    if book.declared or not ratings.n_used:
        return
    texts = [str(scale.labels[code]) for code in np.flatnonzero(np.isnan(scale.values))]
    yield from _stray_text(texts, scale)
    yield from _codes_for_missing(scale, is_clear=book.use is Use.NUMBERS)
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
        totals = ratings.totals_by_rater
        yield from _several_codes(texts, naming)
        yield from _equal_numbers(scale, totals)
        yield from _unshared(ratings, totals)
        yield from _respelled(texts)
        yield from _cut_short(texts, scale, totals)
        yield from _genotypes(scale, book)
        yield from _consensus(ratings)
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
    if any("+" in text or _SUBGRADE.fullmatch(text) for text in texts):
        return  # a scale of minus and plus, or with grades such as 4a
    if 0 < len(texts) < min(scale.size - 1, 3):
        is_sign = not all(any(map(str.isalnum, text)) for text in texts)
        yield _not_rated(texts, "Among numbers", is_clear=is_sign)
    elif codes := may_mean_not_rated(list(map(spelling, scale.labels))):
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


def _are_measurements(ratings: Ratings) -> bool:
    """Numbers that serve as codes are matched exactly more often than not."""
    size = ratings.scale.size
    if size <= min(MOST_GRADES, max(ratings.n_used, 4)):
        return False
    has_fractions = bool((ratings.scale.values % 1 > 0).any())
    return (has_fractions and 2 * size > ratings.n_used) or pairwise_agreement(ratings) < 0.5


def _several_codes(texts: list[str], naming: Sequence[object]) -> Iterator[Question]:
    keys = set(map(label_key, texts))
    for mark in ";,|+/":
        # The Gleason scores 3+4 and 4+3 are two categories.
        several = [t for t in texts if mark in t and not (mark in "+/" and t[0].isdigit())]
        sets = {text: frozenset(map(label_key, text.split(mark))) for text in several}
        sets = {text: codes for text, codes in sets.items() if len(codes) > 1 and "" not in codes}
        reordered = _alike(sets)
        if reordered or sum(not codes.isdisjoint(keys) for codes in sets.values()) > 1:
            whole = Reading("To compare whole cells", (*naming, *_merging(reordered).options))
            yield Question(
                f"Cells such as {quoted(several[0])} seem to hold several codes.",
                "Give each code its own columns, with 1 for present and 0 for absent.",
                Reading("To analyse each code as present or absent", ("--split", mark)),
                *[whole] * (0 < len(reordered) <= _MOST_COMPARED),
                is_clear=bool(reordered),
            )
            return


def _alike(forms: Mapping[str, Hashable]) -> list[tuple[str, str]]:
    """Each text that has the form of a shorter or an earlier one, with that one."""
    first: dict[Hashable, str] = {}
    pairs = ((text, first.setdefault(forms[text], text)) for text in sorted(forms, key=len))
    return [(text, model) for text, model in pairs if text != model]


def _merging(pairs: Sequence[tuple[Label, Label]]) -> Reading:
    options = (word for a, b in pairs for word in ("--same", f"{spelling(a)}={spelling(b)}"))
    return Reading("If they mean the same", tuple(options))


def _two_spellings(pairs: Sequence[tuple[Label, Label]], is_clear: bool) -> Question:
    cause = f"{listed(pairs[0][::-1])} would count as two categories."
    return Question(cause, "If they are one, spell them alike.", _merging(pairs), is_clear=is_clear)


def _equal_numbers(scale: Scale, totals: Codes) -> Iterator[Question]:
    """The codes 1.1 and 1.10 may be two, but not if each rater keeps to one spelling."""
    if (codes := np.flatnonzero(np.diff(scale.values) == 0)).size:
        pairs = [(scale.labels[code + 1], scale.labels[code]) for code in codes]
        is_habit = not np.minimum(totals[:, codes], totals[:, codes + 1]).any()
        yield _two_spellings(pairs, is_clear=is_habit)


def _respelled(texts: list[str]) -> Iterator[Question]:
    bare = {t: _DRESSING.sub(r"\2", unicodedata.normalize("NFD", label_key(t))) for t in texts}
    if pairs := _alike({text: _DASH.sub("-", form) for text, form in bare.items() if form}):
        yield _two_spellings(pairs, is_clear=True)


def _cut_short(texts: list[str], scale: Scale, totals: Codes) -> Iterator[Question]:
    """By a rater who changed habit partway."""
    plain = {label_key(text): text for text in texts}
    raters = dict(zip(scale.labels, np.count_nonzero(totals, axis=0), strict=True))
    keys = sorted(filter(str.isalpha, plain))
    cut = [(plain[a], plain[b]) for a, b in pairwise(keys) if b.startswith(a)]
    is_habit = len(cut) > 1 and 2 * len(cut) == scale.size
    # The blood groups A and AB are such a pair too, and so are I and III.
    if pairs := [
        (short, long)
        for short, long in cut
        if is_habit
        or min(raters[short], raters[long]) == 1
        or (len(short) == 1 and len(long) > 2 and long.strip("IVXivx"))
    ]:
        yield _two_spellings(pairs, is_clear=False)


def _genotypes(scale: Scale, book: Codebook) -> Iterator[Question]:
    """Letter case does not count, but DD and Dd are two."""
    for spellings in scale.merged:
        if _GENOTYPE.fullmatch(label_key(spellings[0])) and len(set(map(trimmed, spellings))) > 1:
            every = tuple(sorted({trimmed(each) for texts in scale.spellings for each in texts}))
            yield Question(
                f"{listed(spellings)} would count as one category.",
                "If letter case tells them apart, declare the categories.",
                *[Reading("If they differ", ("--categories", every))] * (book.use is Use.UNSAID),
                is_clear=False,
            )
            return


def _consensus(ratings: Ratings) -> Iterator[Question]:
    """A verdict that was made from the others' ratings never stands alone."""
    if (count := len(ratings.raters)) < 3 or not ratings.knows_raters:
        return
    early = ratings.item < SAMPLE_ROWS
    rater, cells = ratings.rater[early], ratings.item[early] * ratings.scale.size
    cells = cells + ratings.code[early]
    rated = np.bincount(rater, minlength=count)
    alone = np.bincount(rater, np.bincount(cells)[cells] == 1, count)
    shares = alone / np.maximum(rated, 1)
    for at in np.flatnonzero(alone == 0):
        name, others = ratings.raters[at], np.delete(shares, at) * rated[at]
        says_so = bool(others.any()) and not words.VERDICT.isdisjoint(words.tokens(name))
        if says_so or (others.min() >= 5 and not words.rater_named(name)):
            yield Question(
                f"{name} always sides with another rater, as a consensus does.",
                "If it is one, leave it out: it would overstate the agreement.",
                is_clear=says_so,
            )


def _unshared(ratings: Ratings, totals: Codes) -> Iterator[Question]:
    """One rater's Y and the other's Yes would count as a disagreement every time."""
    labels, is_number = ratings.scale.labels, np.isfinite(ratings.scale.values)
    for rater, mine in enumerate(totals):
        theirs = ratings.uses - mine
        own, lacking = (
            np.flatnonzero((some >= max(2, some.sum() / 10)) & (none == 0))
            for some, none in ((mine, theirs), (theirs, mine))
        )
        is_disjoint = np.count_nonzero(mine) > 1 and not np.minimum(mine, theirs).any()
        # On a scale of numbers, a strict rater and a lenient one use different ends.
        are_grades = is_number[own].all() and is_number[lacking].all() and len(labels) > 3
        if not lacking.size or not (is_disjoint or (own.size and not are_grades)):
            continue
        own = np.flatnonzero(mine) if is_disjoint else own
        codes, pairs = ratings.codes_of(rater), []
        for code in own:
            beside = ratings.code[(codes[ratings.item] == code) & (ratings.rater != rater)]
            times = np.bincount(beside, minlength=len(labels))
            # Where 0 and 1 stand beside 1 and 2, the 0 does not mean 2.
            if 2 * times[lacking].max() >= times.max():
                pairs.append((labels[code], labels[lacking[times[lacking].argmax()]]))
        yield Question(
            f"Only {ratings.raters[rater]} uses {listed(labels[code] for code in own)}, and never "
            f"{listed(labels[code] for code in lacking)}.",
            "If they mean the same, spell them alike; if that column is no rater, leave it out.",
            *([_merging(pairs)] if len({b for _, b in pairs}) == len(own) else []),
            is_clear=bool(is_disjoint),
        )
        return
