"""Columns among the raters' that were made from their ratings, or hold none at all."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from kappa_xl.core.errors import Question, Reading
from kappa_xl.core.ratings import Ratings
from kappa_xl.reading.columns import SAMPLE_ROWS, Column
from kappa_xl.reading.evidence import words
from kappa_xl.reading.evidence.likeness import (
    FEWEST_ITEMS,
    agrees_well,
    beats_chance,
    is_on_the_scale,
    share_labels,
)

# With fewer items, one rater often falls behind the others by chance.
_FEWEST_TO_JUDGE = 20
# Other columns get into a selection at its ends.
_END = 3


def doubts(raters: Sequence[Column]) -> Iterator[Question]:
    if len(raters) < 3 or len(raters[0]) < FEWEST_ITEMS:
        return
    for at in range(max(len(raters) - _END, 2), len(raters)):
        if derivation := _derivation(raters[at], raters[:at]):
            cause = f"{raters[at].name} {derivation} other columns."
            yield Question(cause, "Leave it out.", *_only(raters[:at], "To end before it"))
    stems = Counter(words.stem(column.heading) for column in raters)
    named = [column for column in raters if words.rater_named(column.heading)]
    alike = {*named, *(c for c in raters if c.heading and stems[words.stem(c.heading)] > 1)}
    for column in raters if alike else dict.fromkeys([*raters[:2], *raters[-2:]]):
        if column in alike:
            continue
        others = [other for other in raters if other is not column]
        if (is_clear := _stands_out(column, others, named)) is None:
            continue
        if is_clear or len(alike) > 1 or len(column) >= _FEWEST_TO_JUDGE:
            yield Question(
                f"{column.name} is not headed as a rater, and does not agree with the others.",
                "If it is no rater, leave that column out.",
                *_only(others, "To leave it out"),
                is_clear=is_clear or len(alike) > 1,
            )


def _only(raters: Sequence[Column], meaning: str) -> list[Reading]:
    letters = tuple(column.letter for column in raters)
    return [Reading(meaning, ("--raters", letters))] * all(letters)


def _derivation(column: Column, others: Sequence[Column]) -> str | None:
    labels = np.array([other.hashes for other in others])
    rated = (labels != hash("")).all(axis=0)
    labels, marks = labels[:, rated], column.hashes[rated]
    agreed = (labels == labels[0]).all(axis=0)
    if agreed.any() and np.array_equal(agreed, marks == marks[agreed][0]):
        # A rater may side with the same label in every dispute, but not against unanimous others.
        overrules = sum(times > 1 for times in Counter(labels[0, agreed]).values()) > 1
        if overrules and len(set(marks)) == 2:
            return "marks the agreement of"
    if not column.is_numeric:
        return None
    cells = np.array([each.numbers for each in (*others, column)])
    cells = cells[:, ~np.isnan(cells).any(axis=0)]
    rest, own, apart = cells[:-1], cells[-1], cells[0] - cells[1]
    if np.count_nonzero(apart) < FEWEST_ITEMS / 2:
        return None
    names = ("mean", "sum", "deviation", *["difference"] * 3)
    derived = np.array([rest.mean(0), rest.sum(0), rest.std(0, ddof=1), apart, -apart, abs(apart)])
    misses, rounding = abs(derived - own).max(axis=1), min(abs(apart).mean() / 10, 0.5)
    return f"is the {names[misses.argmin()]} of" if misses.min() <= rounding else None


def _stands_out(column: Column, others: Sequence[Column], named: Sequence[Column]) -> bool | None:
    """None if it is like a rater. A poor rater is one too, so it is clear only on more evidence."""
    others = named if named[1:] else others
    # A rater who has hardly begun cannot have used the whole scale.
    is_beginning = column.tally.total() < FEWEST_ITEMS and all(
        any(label in other.tally for other in others) for label in column.tally
    )
    is_foreign = not (is_beginning or any(is_on_the_scale(column, other) for other in others))
    if not is_foreign and (beats_chance(column, others[:1]) or beats_chance(column, others)):
        return None
    are_raters = (
        named[1:]
        or (is_foreign and column.distinct > 1 and share_labels(others[0], others[1]))
        or any(agrees_well(other, others) for other in others[:_END])
    )
    if not are_raters or agrees_well(column, others):
        return None
    is_sorted = column.is_whole and column.distinct > 2 and (np.diff(column.numbers) >= 0).all()
    return bool(is_foreign or is_sorted)


def consensus(ratings: Ratings) -> Iterator[Question]:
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
