"""A row for each rating: its item, its rater and its label."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from kappa_xl.core.errors import InputError, Question, Reading
from kappa_xl.core.options import listed, quoted
from kappa_xl.core.ratings import MISSING, paired_ratings
from kappa_xl.core.table import Codes
from kappa_xl.reading.coding import code_columns
from kappa_xl.reading.columns import Column, repeating, rows_differ
from kappa_xl.reading.datasets import Dataset, by_code, by_group, settled
from kappa_xl.reading.evidence import labels, words
from kappa_xl.reading.evidence.likeness import beats_chance
from kappa_xl.reading.frame import Frame
from kappa_xl.reading.layouts.raters import could_hold_ratings
from kappa_xl.reading.request import Request

_MOST_TRIED = 30
# Pairs of item and rater that would repeat by chance, if the two columns had nothing in common.
_FEWEST_COLLISIONS = 3


def by_headings(columns: Sequence[Column]) -> list[Column] | None:
    """The item, rater and label columns, if the headings say that each row is one rating."""
    raters = [column for column in columns if words.is_just(column.heading, words.RATER)]
    others = [column for column in columns if column not in raters]
    items = [c for c in others if words.names_items(c.heading) and not c.is_unique]
    rated = [
        c
        for c in others
        if words.is_just(c.heading, words.LABEL) and not words.names_items(c.heading)
    ]
    if len(others) == 2:
        items = items or [c for c in others if c not in rated and not c.is_unique]
        rated = rated or [column for column in others if column not in items]
    if not len(items) == len(raters) == len(rated) == 1:
        return None
    # A column headed "category" may be a fact about the item, beside the real ratings.
    rivals = could_hold_ratings([c for c in others if c not in (*items, *rated)])
    if rivals and not _is_rated(rated[0], items[0]) and any(_is_rated(c, items[0]) for c in rivals):
        return None
    return [*items, *raters, *rated]


def _is_rated(column: Column, item: Column) -> bool:
    """An item's values agree, but not always."""
    first, second = map(column.take, repeating(item.index))
    return bool((first.index != second.index).any()) and beats_chance(first, [second])


def readings(frame: Frame, columns: Sequence[Column]) -> list[Reading]:
    """Two columns that repeat, but never together, may be the item and the rater."""
    height, fits = len(frame.rows), []
    repeated = [c for c in columns[:_MOST_TRIED] if 2 <= c.distinct <= height / 1.2]
    for item, rater in permutations(repeated, 2):
        hints = words.names_items(item.heading) + words.is_just(rater.heading, words.RATER)
        if not (rater.distinct <= item.distinct or hints) or not rows_differ([item, rater]):
            continue
        collisions = item.uses @ (item.uses - 1.0) / 2 * ((rater.uses / height) ** 2).sum()
        if hints == 2 or collisions >= _FEWEST_COLLISIONS:
            fits.append((hints, item, rater))
    if not fits:
        return []
    _, item, rater = max(fits, key=lambda fit: fit[0])
    rest = could_hold_ratings([c for c in columns if c not in (item, rater)])
    rest = [c for c in rest if c.distinct != item.distinct or c.distinct < 5 or c.is_numeric]
    rest = [column for column in rest if not column.is_measured] or rest
    found = []
    for chosen in [[column] for column in rest[:8]] + [rest] * (1 < len(rest) <= 8):
        meaning = f"If each row is one rating of the item in {quoted(item.name)}"
        meaning += f", given in {listed(column.name for column in chosen)}"
        found.append(Reading(meaning, options(frame, [item, rater, *chosen])))
    return found


def options(frame: Frame, columns: Sequence[Column]) -> tuple[str, ...]:
    names = [frame.names([column])[0] for column in columns]
    if any(name == c.letter for name, c in zip(names, columns, strict=True)):
        names = [column.letter for column in columns]
    flags = ["--item", "--rater", *["--label"] * (len(columns) - 2)]
    return tuple(word for pair in zip(flags, names, strict=True) for word in pair)


def read(
    frame: Frame,
    columns: Sequence[Column],
    request: Request,
    by: Column | None,
    naming: Sequence[str],
) -> Iterator[Dataset]:
    """`columns` are the item, the rater and the labels. The same id in two groups is two items."""
    item, rater, *rated = columns
    for column in (item, rater):
        if not column.filled.all():
            place = column.place(int(np.argmin(column.filled)))
            raise InputError(f"{quoted(column.name)} is blank in {place}; fill it in on every row.")
    (items, item_rows), (raters, rater_rows) = item.numbered(), rater.numbered()
    if len(rater_rows) < 2:
        raise InputError(f"{quoted(rater.name)} names one rater, and agreement needs two.")
    if by:
        pairs = by.numbered()[0].astype(np.int64) * len(item_rows) + items
        _, item_rows, items = np.unique(pairs, return_index=True, return_inverse=True)
    _check_no_repeat(items.astype(np.int64) * len(rater_rows) + raters, frame, columns)
    names = tuple(map(rater.text, rater_rows.tolist()))
    for label in rated:
        for code, cells, book in by_code([label], request):
            scale, (codes,) = code_columns(cells, book)
            kept = codes != MISSING
            ratings = paired_ratings(
                items[kept], raters[kept], codes[kept], len(item_rows), names, scale
            )
            cautions = settled(labels.doubts(ratings, book, naming), book, naming)
            name = code or label.name
            whole = Dataset(
                name, ratings, lambda at: item.text(item_rows[at]), name, cautions=cautions
            )
            yield from by_group(whole, by, item_rows)


def _check_no_repeat(pairs: Codes, frame: Frame, columns: Sequence[Column]) -> None:
    item, rater, ordered = columns[0], columns[1], np.sort(pairs)
    for repeated in ordered[1:][ordered[1:] == ordered[:-1]][:1]:
        first, second = np.flatnonzero(pairs == repeated)[:2].tolist()
        groups = [c for c in frame.columns if c not in columns and 2 * c.distinct <= len(c)]
        raise Question(
            f"Rater {quoted(rater.text(first))} rates item {quoted(item.text(first))} twice, "
            f"in {rater.place(first)} and {rater.place(second)}.",
            "Remove one of the rows, or take the rows of one code or group.",
            *(
                Reading(f"For each {quoted(c.name)} by itself", ("--by", *frame.names([c])))
                for c in groups[:_MOST_TRIED]
                if rows_differ([item, rater, c])
            ),
        )
