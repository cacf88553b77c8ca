"""Rows and columns among the ratings that were made from them, or are none at all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from string import ascii_lowercase

import numpy as np

from kappa_xl.core.errors import Question, Reading
from kappa_xl.core.options import quoted
from kappa_xl.core.table import Floats
from kappa_xl.reading.cells import number_in
from kappa_xl.reading.columns import SAMPLE_ROWS, Column
from kappa_xl.reading.evidence import words
from kappa_xl.reading.evidence.likeness import MOST_GRADES, agrees_well, beats_chance, share_labels
from kappa_xl.reading.evidence.totals import lie_apart, summary_in
from kappa_xl.reading.labels import is_text, spelling

# With fewer items, real ratings may show these patterns by chance.
_FEWEST_ROWS, _FEWEST_TO_JUDGE = 8, 20
_LAST_ROWS = 6
_MOST_COLUMNS = 12
_RARE = 3e-4


def doubts(raters: Sequence[Column]) -> Iterator[Question]:
    if len(raters[0]) < _FEWEST_ROWS:
        return
    if not raters[0].heading:
        yield from _headings_among_items(raters)
    yield from _derived_columns(raters[:_MOST_COLUMNS])
    yield from _odd_columns(raters)
    if all(column.is_numeric for column in raters):
        cells = np.array([column.numbers for column in raters])
        yield from _numbered_headings(raters, cells)
        yield from _summary_rows(raters, cells)
        yield from _thousands(raters, cells)


def _headings_among_items(raters: Sequence[Column]) -> Iterator[Question]:
    """The letters A and B, or a heading that only one range has, which shifts it by a row."""
    if (
        all(len(c.labels[0]) == 1 for c in raters)
        and "".join(c.labels[0] for c in raters) in ascii_lowercase
    ):
        cause = f"The letters from {raters[0].place(0)} may be headings, but count as ratings."
        yield Question(cause, "If they are headings, leave them out.", is_clear=False)
    rows = np.arange(min(len(raters[0]), SAMPLE_ROWS))
    for own, other in (raters[:2], raters[1::-1]):
        if own.labels[0] and own.is_alone(0) and is_text(own.labels[0]) and not other.is_alone(0):
            is_shifted = agrees_well(own.take(rows[1:]), [other.take(rows[:-1])])
            if words.rater_named(own.text(0)) or (is_shifted and not beats_chance(own, [other])):
                yield Question(
                    f"{quoted(own[0])} in {own.place(0)} looks like a heading, but stands beside "
                    "a rating.",
                    "Start each rater's cells in the same row.",
                )


def _naming(raters: Sequence[Column], meaning: str) -> list[Reading]:
    letters = tuple(column.letter for column in raters)
    return [Reading(meaning, ("--raters", letters))] * all(letters)


def _derived_columns(raters: Sequence[Column]) -> Iterator[Question]:
    for at, column in enumerate(raters[2:], 2):
        if derivation := _derivation(column, raters[:at]):
            cause = f"{column.name} {derivation} other columns."
            yield Question(
                cause, "Leave it out.", *_naming(raters[:at], "If the raters end before it")
            )


def _derivation(column: Column, others: Sequence[Column]) -> str | None:
    labels = np.array([other.labels for other in others])
    rated = (labels != "").all(axis=0)
    agreed, marks = (labels == labels[0]).all(axis=0)[rated], column.labels[rated]
    are_two_marks = len(set(marks[agreed])) == len(set(marks[~agreed])) == len(set(marks)) - 1 == 1
    # A rater may side with the same label in every dispute, but not against unanimous others.
    if are_two_marks and sum(n > 1 for n in Counter(labels[0, rated][agreed]).values()) > 1:
        return "marks the agreement of"
    cells = np.array([each.numbers for each in (*others, column)])
    *rest, own = cells[:, ~np.isnan(cells).any(axis=0)]
    if np.count_nonzero(apart := rest[0] - rest[1]) < _FEWEST_ROWS / 2:
        return None
    rounding = min(abs(apart).mean() / 10, 0.5)
    derived = [("mean", np.mean(rest, axis=0)), ("sum", np.sum(rest, axis=0))]
    derived += [("deviation", np.std(rest, axis=0, ddof=1))]
    derived += [("difference", values) for values in (apart, -apart, abs(apart))]
    return next((f"is the {name} of" for name, d in derived if max(abs(own - d)) <= rounding), None)


def _odd_columns(raters: Sequence[Column]) -> Iterator[Question]:
    """A poor rater is still a rater, so it is clear only with more against the column."""
    stems = Counter(words.stem(column.heading) for column in raters)
    named = [column for column in raters if words.rater_named(column.heading)]
    alike = named + [c for c in raters if c.heading and stems[words.stem(c.heading)] > 1]
    for column in raters[:_MOST_COLUMNS] if len(raters) > 2 else ():
        rest = named if named[1:] else [other for other in raters if other is not column]
        if column in alike or agrees_well(column, rest):
            continue
        is_foreign = not any(_is_on_the_scale(column, other) for other in rest)
        is_sorted = column.is_whole and column.distinct > 2 and (np.diff(column.numbers) >= 0).all()
        is_clear = bool(alike[1:] or is_foreign or is_sorted)
        if (
            (is_clear or len(column) >= _FEWEST_TO_JUDGE)
            and (is_foreign or not beats_chance(column, rest))
            and (
                named[1:]
                or (is_foreign and column.distinct > 1 and share_labels(*rest[:2]))
                or any(agrees_well(other, rest) for other in rest[:3])
            )
        ):
            yield Question(
                f"{column.name} is not headed as a rater, and does not agree with the others.",
                "If it is no rater, leave that column out.",
                *_naming([c for c in raters if c is not column], "To leave it out"),
                is_clear=is_clear,
            )


def _is_on_the_scale(column: Column, other: Column) -> bool:
    if column.is_numeric and other.is_numeric and other.distinct > MOST_GRADES:
        return bool(
            np.nanmin(other.numbers) <= np.nanmedian(column.numbers) <= np.nanmax(other.numbers)
        )
    return share_labels(column, other)


def _numbered_headings(raters: Sequence[Column], cells: Floats) -> Iterator[Question]:
    """Such as 1 and 2, or two years, far from the measurements under them."""
    first, rest = cells[:, 0], cells[:, 1:]
    if (first % 1 == 0).all() and (np.diff(first) > 0).all() and not np.isnan(rest).all():
        least, most = np.nanmin(rest), np.nanmax(rest)
        gap = max(least - first[-1], first[0] - most) / max(most - least, 4)
        is_run = (np.diff(first) == 1).all()
        is_clear = bool(gap > (1 / 4 if is_run else 3))
        may_be = gap > 1 or (is_run and first[0] == 1 and first[-1] > most)
        if (is_run and is_clear) or (may_be and not raters[0].heading):
            cause = f"The numbers from {raters[0].place(0)} look like headings."
            yield Question(cause, "If they are, leave them out.", is_clear=is_clear)


def _summary_rows(raters: Sequence[Column], cells: Floats) -> Iterator[Question]:
    """Sums, means and the like under the ratings, with no caption."""
    height = len(raters[0])
    for row in range(max(height - _LAST_ROWS, _FEWEST_ROWS // 2), height):
        figures, above = [column[row] for column in raters], cells[:, raters[0].sampled_rows < row]
        if not any(column.is_alone(row) for column in raters) or np.isnan(above).all(axis=1).any():
            continue
        values = np.array(list(map(number_in, figures)), dtype=np.float64)
        step = 10.0 ** -max(len(spelling(figure).partition(".")[2]) for figure in figures)
        middle, spread = np.nanmean(above, axis=1), np.nanstd(above, axis=1)
        # A real item equals the means to one decimal too often.
        is_precise = step < 1 and np.prod(step / np.maximum(spread, step)) < _RARE
        if (
            lie_apart(figures, above)
            or (values > np.nanmax(above, axis=1) + spread + 1).all()
            or (step < 1 and (values < np.nanmin(above, axis=1)).all())
            or (is_precise and (abs(values - middle) < spread / 2).all())
        ):
            summary = summary_in(figures, [column.take(np.arange(row)) for column in raters])
            if summary in (None, "median"):
                continue
            place = raters[0].place(row)
            yield Question(
                f"The row from {place} holds the {summary}s of the others.", "Leave it out."
            )
            return


def _thousands(raters: Sequence[Column], cells: Floats) -> Iterator[Question]:
    """Beside 757, the 1.069 that a program wrote for 1069 would be read as the least."""
    fractions, hundreds = cells[cells % 1 > 0], cells[cells >= 100]
    if not (fractions.size and hundreds.size and fractions.min() > 1):
        return
    places = [len(spelling(number).partition(".")[2]) for number in fractions.tolist()]
    if fractions.max() < 100 and hundreds.max() < 1000 and np.median(places) == max(places) == 3:
        yield Question(
            f"Beside {hundreds[0]:g}, numbers such as {fractions[0]:.3f} may mark thousands.",
            "If they do, write them with digits only.",
        )
