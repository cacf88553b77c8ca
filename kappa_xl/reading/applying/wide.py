"""A row for each item, or for each combination of ratings, and a column for each rater."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from kappa_xl.core.errors import InputError
from kappa_xl.reading.applying.items import by_group, row_names
from kappa_xl.reading.applying.relabelling import Relabelled, check_merges_occur, relabelled
from kappa_xl.reading.applying.repeats import without_repeats
from kappa_xl.reading.coding import ratings_from_columns
from kappa_xl.reading.columns import Column
from kappa_xl.reading.counted import counts_in
from kappa_xl.reading.datasets import Coded, Dataset, Study
from kappa_xl.reading.frame import Frame, in_words, names_of
from kappa_xl.reading.setup import Role, Setup, Source

_MOST_NAMED = 6
# What a Setup calls a code that has no name of its own.
_NAMELESS = re.compile(r"code \d+")


def read(frame: Frame, setup: Setup) -> Study:
    [source] = setup.sources
    known_notes = len(frame.notes)
    if empty := empty_items(frame, setup):
        note = f"A blank is a rating, so the empty rows count as items: {in_words(empty)}."
        frame = replace(frame.with_empty_rows(), notes=[*frame.notes, note])
    if setup.repeats:
        key = frame.having(source, Role.ITEM, Role.GROUP)
        if not source.having(Role.ITEM):
            raise InputError("To tell which rows repeat an item, name the column of item ids.")
        frame = without_repeats(frame, key, setup.repeats)
    for frequencies in frame.having(source, Role.FREQUENCY):
        frame = _expanded(frame, frequencies)
    if setup.only_complete_items and source.having(Role.REFERENCE):
        frame = _rated_by_all(frame, setup)
    codes = list(columns_by_code(frame, source).items())
    if not source.having(Role.REFERENCE):
        _check_two_raters(codes)
    notes = [f"The raters are {names_of(columns)}." for _, columns in codes]
    for reference in frame.having(source, Role.REFERENCE):
        codes = [(code, [rater, reference]) for code, raters in codes for rater in raters]
    by = next(iter(frame.having(source, Role.GROUP)), None)
    item_name = row_names(frame, frame.having(source, Role.ITEM))
    parts = [(code, relabelled(columns, setup.labels_of(code))) for code, columns in codes]
    study = study_of(parts, setup, by, item_name)
    return replace(study, notes=[*frame.notes[known_notes:], *notes])


def _check_two_raters(codes: Sequence[tuple[str, Sequence[Column]]]) -> None:
    for _, columns in codes:
        if len(columns) == 1:
            raise InputError(
                f"Agreement needs two or more raters, but {names_of(columns)} is the only column "
                "of ratings for its code. The columns that are compared need the same code."
            )


def empty_items(frame: Frame, setup: Setup) -> tuple[int, ...]:
    """Return the empty rows if they are items: a blank is a rating, and items have nothing else."""
    [source] = setup.sources
    rated = frame.having(source, Role.RATINGS, Role.REFERENCE)
    has_more = any(column.filled.all() for column in frame.columns if column not in rated)
    count_blanks = any(setup.labels_of(each.code).count_blanks for each in source.columns)
    return frame.empty if count_blanks and not (has_more or setup.where) else ()


def _rated_by_all(frame: Frame, setup: Setup) -> Frame:
    """Each rater is judged alone, but on the same items as the others."""
    [source] = setup.sources
    is_complete = np.ones(len(frame.rows), dtype=bool)
    for code, raters in columns_by_code(frame, source).items():
        columns = [*raters, *frame.having(source, Role.REFERENCE)]
        part = next(relabelled(columns, setup.labels_of(code)))
        is_complete &= ratings_from_columns(part.columns, part.book).per_item == len(columns)
    if not is_complete.any():
        raise InputError("No item was rated by every rater.")
    note = f"Items left out because not every rater rated them: {np.sum(~is_complete):,}."
    return replace(frame.take(np.flatnonzero(is_complete)), notes=[*frame.notes, note])


def columns_by_code(frame: Frame, source: Source) -> dict[str, list[Column]]:
    """Return the columns of ratings of each code, in the Setup's order."""
    letters: dict[str, list[str]] = {}
    for column in source.having(Role.RATINGS):
        letters.setdefault(column.code, []).append(column.name)
    if not letters:
        raise InputError("No column holds ratings; say which do.")
    return {code: frame.lettered(names) for code, names in letters.items()}


def study_of(
    codes: Iterable[tuple[str, Iterable[Relabelled]]],
    setup: Setup,
    by: Column | None,
    item_name: Callable[[int], str],
    *,
    code_in_name: bool = False,
) -> Study:
    """Return the datasets of some codes, each with a column for each rater."""
    datasets: list[Dataset] = []
    coded, changes = [], []
    for code, parts in codes:
        for part in parts:
            ratings = ratings_from_columns(part.columns, part.book)
            raters = [column.name for column in part.columns]
            named = part.code or code_name(code)
            name = _name(raters, setup.has(Role.REFERENCE))
            if part.code or (named and code_in_name):
                name = f"{named}: {name}"
            cautions = [
                f"{rater} has no rating on a used item, and is left out."
                for rater in raters
                if rater not in ratings.raters
            ]
            whole = Dataset(name, ratings, item_name, named, "", cautions, part.changes)
            datasets += by_group(whole, by, only_complete=setup.only_complete_items)
            coded.append(Coded(ratings, part.columns, part.book, code))
            changes.append(part.changes)
    check_merges_occur(setup.labels, changes)
    return Study("", [], datasets, coded)


def nameless_code(number: int) -> str:
    return f"code {number}"


def code_name(code: str) -> str:
    """Return a code's own name, or nothing if it only has a number."""
    return "" if _NAMELESS.fullmatch(code) else code


def _name(raters: Sequence[str], has_reference: bool) -> str:
    if len(raters) > _MOST_NAMED:
        return f"{raters[0]} to {raters[-1]}"
    return (" against " if has_reference else ", ").join(raters)


def _expanded(frame: Frame, frequencies: Column) -> Frame:
    """Return each row as many times as it counts."""
    rows = np.repeat(np.arange(len(frame.rows)), counts_in(frequencies))
    if not rows.size:
        raise InputError(f"{frequencies.name} counts no items.")
    note = f"Each row stands for as many items as {frequencies.name} says."
    return replace(frame.take(rows), notes=[*frame.notes, note])
