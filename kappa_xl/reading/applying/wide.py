"""A row for each item, or for each combination of ratings, and a column for each rater."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from kappa_xl.core.errors import InputError
from kappa_xl.core.ratings import Ratings
from kappa_xl.reading.applying.items import Items, by_group, in_all_groups
from kappa_xl.reading.applying.relabelling import Relabelled, check_merges_occur, relabelled
from kappa_xl.reading.applying.repeats import without_repeats
from kappa_xl.reading.applying.trials import trials_in
from kappa_xl.reading.coding import ratings_from_columns
from kappa_xl.reading.columns import Column
from kappa_xl.reading.counted import counts_in
from kappa_xl.reading.datasets import Coded, Dataset, Study
from kappa_xl.reading.frame import Frame, in_words, names_of
from kappa_xl.reading.labels import label_key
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
        key = frame.having(source, Role.ITEM, Role.GROUP, Role.CLUSTER, Role.TRIAL)
        if not source.having(Role.ITEM):
            raise InputError("To tell which rows repeat an item, name the column of item ids.")
        frame = without_repeats(frame, key, setup.repeats)
    for frequencies in frame.having(source, Role.FREQUENCY):
        frame = _expanded(frame, frequencies)
    if setup.only_complete_items and source.having(Role.REFERENCE):
        frame = _rated_by_all(frame, setup)
    codes = list(columns_by_code(frame, source).items())
    notes = [*frame.notes[known_notes:], *(f"The raters are {names_of(c)}." for _, c in codes)]
    if source.having(Role.TRIAL) or _has_columns_of_trials(source):
        return replace(_study_of_trials(frame, setup), notes=notes)
    items = Items.in_rows(frame, source)

    def study_for(compared: Iterable[tuple[str, list[Column]]]) -> Study:
        parts = [(code, relabelled(columns, setup.labels_of(code))) for code, columns in compared]
        return study_of(parts, setup, items)

    if not (reference := frame.having(source, Role.REFERENCE)):
        _check_two_raters(codes)
        return replace(study_for(codes), notes=notes)
    study = study_for((code, [rater, *reference]) for code, raters in codes for rater in raters)
    panels = [(code, [*raters, *reference]) for code, raters in codes if len(raters) > 1]
    together = study_for(panels).datasets if panels else []
    # In a group that the reference did not rate, there is nothing to compare with.
    together = [each for each in together if _raters_of(each)[-1] == reference[0].name]
    return replace(study, notes=notes, panels=together)


def _raters_of(dataset: Dataset) -> tuple[str, ...]:
    assert isinstance(dataset.data, Ratings)
    return dataset.data.raters


def _has_columns_of_trials(source: Source) -> bool:
    named = [(c.code, label_key(c.rater)) for c in source.having(Role.RATINGS) if c.rater]
    return len(set(named)) < len(named)


def _study_of_trials(frame: Frame, setup: Setup) -> Study:
    """Return each code's trials, and with a reference first each rater's trials against it."""
    [source] = setup.sources
    spread, item_frame = None, frame
    for trial in frame.having(source, Role.TRIAL):
        if not source.having(Role.ITEM):
            raise InputError("To tell which trials are of one item, name the column of item ids.")
        spread = trials_in(trial, frame.having(source, Role.GROUP, Role.CLUSTER, Role.ITEM))
        item_frame = frame.take(spread.item_rows)
    reference = frame.having(source, Role.REFERENCE)
    persons: dict[str, str | None] = {column.name: None for column in reference}
    by_code: dict[str, dict[str, list[Column]]] = {}
    spellings: dict[str, str] = {}
    for role, column in zip(
        source.having(Role.RATINGS), frame.having(source, Role.RATINGS), strict=True
    ):
        name = role.rater or column.name
        person = spellings.setdefault(label_key(name), name)
        by_code.setdefault(role.code, {}).setdefault(person, []).append(column)

    def ready(
        code: str, own: dict[str, list[Column]], with_reference: bool
    ) -> Iterator[Relabelled]:
        whose = [person for person, columns in own.items() for _ in columns]
        columns = [*chain(*own.values()), *(reference if with_reference else ())]
        # Before they are spread, so that a trial which an item lacks is not read as a blank.
        for part in relabelled(columns, setup.labels_of(code)):
            found: list[Column] = []
            for person, column in zip(whose, part.columns, strict=False):
                for each in spread.spread(column) if spread else [column]:
                    # Two trials may have one heading.
                    if each.name in (other.name for other in found):
                        each = replace(each, heading=f"{each.name} ({each.letter})")
                    persons[each.name] = person
                    found.append(each)
            rest = part.columns[len(whose) :]
            yield part._replace(columns=[*found, *(map(spread.once, rest) if spread else rest)])

    parts = []
    for code, own in by_code.items():
        if reference:
            parts += [(code, ready(code, {person: own[person]}, True)) for person in own]
        if len(own) > 1 or not reference:
            parts.append((code, ready(code, own, False)))
    return study_of(parts, setup, Items.in_rows(item_frame, source), persons=persons)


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
    items: Items,
    *,
    code_in_name: bool = False,
    persons: Mapping[str, str | None] | None = None,
) -> Study:
    """Return the datasets of some codes, each with a column for each rater."""
    datasets: list[Dataset] = []
    coded, changes, totals = [], [], []
    for code, parts in codes:
        for part in parts:
            ratings = ratings_from_columns(part.columns, part.book)
            raters = [column.name for column in part.columns]
            named = part.code or code_name(code)
            whose = [persons[rater] for rater in raters] if persons else raters
            has_reference = setup.has(Role.REFERENCE) and (not persons or None in whose)
            names = [person or rater for person, rater in zip(whose, raters, strict=True)]
            name = _name(list(dict.fromkeys(names)) if persons else raters, has_reference)
            if part.code or (named and code_in_name):
                name = f"{named}: {name}"
            cautions = [
                f"{rater} has no rating on a used item, and is left out."
                for rater in raters
                if rater not in ratings.raters
            ]
            whole = Dataset(
                name, ratings, items.name, named, "", cautions, part.changes, persons=persons
            )
            datasets += by_group(whole, items, only_complete=setup.only_complete_items)
            if has_reference and items.group:
                totals.append(in_all_groups(whole, items))
            coded.append(Coded(ratings, part.columns, part.book, code))
            changes.append(part.changes)
    check_merges_occur(setup.labels, changes)
    return Study("", [], datasets, coded, totals=totals)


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
