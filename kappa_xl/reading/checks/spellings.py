"""Labels that would count as several categories but may be one, or the other way round."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kappa_xl.core.options import listed, quoted
from kappa_xl.core.ratings import Ratings, Scale
from kappa_xl.core.table import Codes, Label
from kappa_xl.reading import words
from kappa_xl.reading.cells import trimmed
from kappa_xl.reading.columns import MOST_GRADES
from kappa_xl.reading.doubts import Doubt, Topic
from kappa_xl.reading.labels import codes_in, label_key, spelling
from kappa_xl.reading.setup import Labels

_GENOTYPE = re.compile(r"(([a-z])\2)+")
# Markup, accents, a last full stop, and what joins two words.
_DRESSING = re.compile(
    r"</?[a-z][^>]*>|&nbsp;|\x1b\[[\d;]*m|^([*_`]+)(\w.*)\1$|[\u0300-\u036f]|[.,;:!]+$"
    r"|(?<=[^\W\d])[-_](?=[^\W\d])|(?<=\D) | (?=\D)"
)
_DASH = re.compile("[\u2010-\u2014]")
_MARKS_BETWEEN_CODES = ";,|\n\N{IDEOGRAPHIC COMMA}+/#"
# A label that is used less often may be one rater's alone by chance.
_FEWEST_USES = 5


class LabelDoubt(NamedTuple):
    doubt: Doubt
    # What to add to the Setup's labels, or None if they are proposed as they stand.
    proposed: Labels | None


def label_doubt(cause: str, labels: Iterable[Label], proposed: Labels | None) -> LabelDoubt:
    topic = Topic.LABELS if proposed else Topic.CONFIRMATION
    return LabelDoubt(Doubt(topic, cause, labels=tuple(map(spelling, labels))), proposed)


def spelling_doubts(ratings: Ratings, texts: list[str]) -> Iterator[LabelDoubt]:
    """`texts` are the labels that are no numbers."""
    scale, totals = ratings.scale, ratings.totals_by_rater
    if texts:
        yield from _several_codes(list(map(spelling, scale.labels)))
        if pairs := respellings(texts):
            yield _two_spellings(pairs)
        yield from _cut_short(texts, scale, totals)
        yield from _genotypes(scale)
    yield from _equal_numbers(scale)
    if not totals.all() and (texts or scale.size <= MOST_GRADES):
        yield from _unshared(ratings, totals)


def _several_codes(labels: list[str]) -> Iterator[LabelDoubt]:
    everything = "".join(labels)
    for mark in _MARKS_BETWEEN_CODES:
        if mark not in everything and everything.isascii():
            continue
        # The Gleason scores 3+4 and 4+3 are two categories.
        cells = (label for label in labels if not (mark in "+/" and label[0].isdigit()))
        parts = {label: list(map(label_key, codes_in(label, mark))) for label in cells}
        several = {label: frozenset(codes) for label, codes in parts.items() if len(codes) > 1}
        if any(len(codes) < len(parts[label]) for label, codes in several.items()):
            continue  # a list such as 1,0,0 is no set
        single = {codes[0] for codes in parts.values() if len(codes) == 1}
        is_reordered = len(set(several.values())) < len(several)
        if is_reordered or sum(not codes.isdisjoint(single) for codes in several.values()) > 1:
            example = next(iter(several))
            cause = f"Cells such as {quoted(example)} seem to hold several codes."
            yield label_doubt(cause, [example], Labels(split=mark))
            return


def _equal_numbers(scale: Scale) -> Iterator[LabelDoubt]:
    """The texts 1.1 and 1.10 may be two codes, or one number."""
    if (codes := np.flatnonzero(np.diff(scale.values) == 0)).size:
        yield _two_spellings([(scale.labels[code + 1], scale.labels[code]) for code in codes])


def _unshared(ratings: Ratings, totals: Codes) -> Iterator[LabelDoubt]:
    """One rater's Reactive and the other's Positive would count as a disagreement every time."""
    labels, is_number = ratings.scale.labels, np.isfinite(ratings.scale.values)
    for rater, (mine, theirs) in enumerate(zip(totals, totals.sum(0) - totals, strict=True)):
        own = np.flatnonzero((mine >= _FEWEST_USES) & (theirs == 0))
        lacking = np.flatnonzero((theirs >= _FEWEST_USES) & (mine == 0))
        shares_none = np.count_nonzero(mine) > 1 and not np.minimum(mine, theirs).any()
        if shares_none:
            own, lacking = np.flatnonzero(mine), np.flatnonzero(theirs)
        # On a scale of numbers, a strict rater and a lenient one use different ends.
        are_grades = is_number[own].all() and is_number[lacking].all() and len(labels) > 3
        if not (own.size and lacking.size) or are_grades:
            continue
        pairs = _partners(ratings, rater, own, lacking)
        if shares_none or pairs:
            cause = (
                f"Only {ratings.raters[rater]} uses {listed(labels[code] for code in own)}, and "
                f"never {listed(labels[code] for code in lacking)}."
            )
            yield label_doubt(cause, (labels[code] for code in own), _merging(pairs))
            return


def _partners(
    ratings: Ratings, rater: int, own: Codes, lacking: Codes
) -> list[tuple[Label, Label]]:
    """Return each of a rater's own labels with the one that mostly stands beside it, or none."""
    labels, codes, pairs = ratings.scale.labels, ratings.codes_of(rater), []
    for code in own:
        beside = ratings.code[(codes[ratings.item] == code) & (ratings.rater != rater)]
        times = np.bincount(beside, minlength=len(labels))
        if 2 * times[lacking].max() > times.sum():
            pairs.append((labels[code], labels[lacking[times[lacking].argmax()]]))
    return pairs if len({partner for _, partner in pairs}) == len(own) else []


def respellings(texts: Iterable[str]) -> list[tuple[str, str]]:
    """Return the pairs that differ only in accents, markup, hyphens, spaces or a last full stop."""
    bare = {t: _DRESSING.sub(r"\2", unicodedata.normalize("NFD", label_key(t))) for t in texts}
    return _alike({text: _DASH.sub("-", form) for text, form in bare.items() if form})


def _cut_short(texts: list[str], scale: Scale, totals: Codes) -> Iterator[LabelDoubt]:
    """Yield a doubt if one label abbreviates another, as Y does Yes."""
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
        yield _two_spellings(pairs)


def _genotypes(scale: Scale) -> Iterator[LabelDoubt]:
    """Letter case does not count, but DD and Dd are two."""
    for spellings in scale.merged:
        if _GENOTYPE.fullmatch(label_key(spellings[0])) and len(set(map(trimmed, spellings))) > 1:
            every = tuple(sorted({trimmed(each) for texts in scale.spellings for each in texts}))
            cause = f"{listed(spellings)} differ only in letter case, and would be one category."
            yield label_doubt(cause, spellings, Labels(categories=every))
            return


def _alike(forms: Mapping[str, Hashable]) -> list[tuple[str, str]]:
    """Return each text that has the form of a shorter or an earlier one, with that one."""
    first: dict[Hashable, str] = {}
    pairs = ((text, first.setdefault(forms[text], text)) for text in sorted(forms, key=len))
    return [(text, model) for text, model in pairs if text != model]


def _merging(pairs: Sequence[tuple[Label, Label]]) -> Labels | None:
    same = tuple((spelling(label), spelling(partner)) for label, partner in pairs)
    return Labels(same=same) if same else None


def _two_spellings(pairs: Sequence[tuple[Label, Label]]) -> LabelDoubt:
    cause = f"{listed(pairs[0][::-1])} would count as two categories."
    return label_doubt(cause, pairs[0], _merging(pairs))
