"""Labels that would count as several categories but may be one, or the other way round."""

import re
import unicodedata
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from kappa_xl.core.errors import Question, Reading
from kappa_xl.core.options import listed, quoted
from kappa_xl.core.ratings import Ratings, Scale
from kappa_xl.core.table import Codes, Label
from kappa_xl.reading.cells import trimmed
from kappa_xl.reading.coding import Codebook, Use
from kappa_xl.reading.evidence import words
from kappa_xl.reading.labels import codes_in, label_key, spelling

_GENOTYPE = re.compile(r"(([a-z])\2)+")
# Markup, accents, a last full stop, and what joins two words.
_DRESSING = re.compile(
    r"</?[a-z][^>]*>|&nbsp;|\x1b\[[\d;]*m|^([*_`]+)(\w.*)\1$|[\u0300-\u036f]|[.,;:!]+$"
    r"|(?<=[^\W\d])[-_](?=[^\W\d])|(?<=\D) | (?=\D)"
)
_DASH = re.compile("[\u2010-\u2014]")
_MOST_MERGED = 50


def doubts(
    ratings: Ratings, texts: list[str], book: Codebook, naming: Sequence[object]
) -> Iterator[Question]:
    """`texts` are the labels that are no numbers."""
    scale, totals = ratings.scale, ratings.totals_by_rater
    yield from several_codes(texts, naming)
    yield from _equal_numbers(scale, totals)
    yield from _unshared(ratings, totals)
    yield from _respelled(texts)
    yield from _cut_short(texts, scale, totals)
    yield from _genotypes(scale, book)


def several_codes(texts: list[str], naming: Sequence[object] | None) -> Iterator[Question]:
    """With the options that name the columns, it also offers to compare whole cells."""
    for mark in ";,|\n\N{IDEOGRAPHIC COMMA}+/":
        # The Gleason scores 3+4 and 4+3 are two categories.
        cells = (text for text in texts if not (mark in "+/" and text[0].isdigit()))
        parts = {text: codes_in(text, mark) for text in cells}
        sets = {text: frozenset(map(label_key, codes)) for text, codes in parts.items()}
        several = [text for text, codes in sets.items() if len(codes) > 1]
        single = {key for text in sets if len(parts[text]) == 1 for key in sets[text]}
        is_reordered = len({sets[text] for text in several}) < len(several)
        if is_reordered or sum(not sets[text].isdisjoint(single) for text in several) > 1:
            option = ("--split", mark.replace("\n", r"\n"))
            readings = [Reading("To analyse each code as present or absent", option)]
            pairs = _alike(sets)
            if naming is not None and 0 < len(pairs) <= _MOST_MERGED:
                readings += [Reading("To compare whole cells", (*naming, *_merging(pairs).options))]
            yield Question(
                f"Cells such as {quoted(several[0])} seem to hold several codes.",
                "Give each code its own columns, with 1 for present and 0 for absent.",
                *readings,
                is_clear=is_reordered,
            )
            return


def _equal_numbers(scale: Scale, totals: Codes) -> Iterator[Question]:
    """The codes 1.1 and 1.10 may be two, but not if each rater keeps to one spelling."""
    if (codes := np.flatnonzero(np.diff(scale.values) == 0)).size:
        pairs = [(scale.labels[code + 1], scale.labels[code]) for code in codes]
        is_habit = not np.minimum(totals[:, codes], totals[:, codes + 1]).any()
        yield _two_spellings(pairs, is_clear=is_habit)


def _unshared(ratings: Ratings, totals: Codes) -> Iterator[Question]:
    """One rater's Y and the other's Yes would count as a disagreement every time."""
    labels, is_number = ratings.scale.labels, np.isfinite(ratings.scale.values)
    for rater, (mine, theirs) in enumerate(zip(totals, totals.sum(0) - totals, strict=True)):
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


def _respelled(texts: list[str]) -> Iterator[Question]:
    bare = {t: _DRESSING.sub(r"\2", unicodedata.normalize("NFD", label_key(t))) for t in texts}
    if pairs := _alike({text: _DASH.sub("-", form) for text, form in bare.items() if form}):
        yield _two_spellings(pairs, is_clear=True)


def _cut_short(texts: list[str], scale: Scale, totals: Codes) -> Iterator[Question]:
    """By a rater who changed habit partway."""
    plain = {label_key(text): text for text in texts}
    raters = dict(zip(scale.labels, np.count_nonzero(totals, axis=0), strict=True))
    keys = sorted(filter(str.isalpha, plain))
    cut = [
        (plain[short], plain[long])
        for short, long in pairwise(keys)
        if long.startswith(short) and not words.ROMAN.fullmatch(long)
    ]
    is_habit = len(cut) > 1 and 2 * len(cut) == scale.size
    # The blood groups A and AB are such a pair too, and so are other abbreviations.
    cut = [pair for pair in cut if is_habit or len(pair[1]) > 3 or not pair[1].isupper()]
    if pairs := [
        (short, long)
        for short, long in cut
        if is_habit or len(short) == 1 < len(long) - 1 or min(raters[short], raters[long]) == 1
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


def _alike(forms: Mapping[str, Hashable]) -> list[tuple[str, str]]:
    """Each text that has the form of a shorter or an earlier one, with that one."""
    first: dict[Hashable, str] = {}
    pairs = ((text, first.setdefault(forms[text], text)) for text in sorted(forms, key=len))
    return [(text, model) for text, model in pairs if text != model]


def _merging(pairs: Sequence[tuple[Label, Label]]) -> Reading:
    options = (
        word
        for a, b in pairs
        for word in ("--same", " ".join(f"{spelling(a)}={spelling(b)}".splitlines()))
    )
    return Reading("If they mean the same", tuple(options))


def _two_spellings(pairs: Sequence[tuple[Label, Label]], is_clear: bool) -> Question:
    cause = f"{listed(pairs[0][::-1])} would count as two categories."
    return Question(cause, "If they are one, spell them alike.", _merging(pairs), is_clear=is_clear)
