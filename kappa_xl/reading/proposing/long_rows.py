"""Proposing the item, the rater and the label, where each row is one rating."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import listed, quoted
from kappa_xl.reading import words
from kappa_xl.reading.checks.arithmetic import FEWEST_ROWS
from kappa_xl.reading.checks.spellings import respellings
from kappa_xl.reading.columns import Column, repeating, rows_differ
from kappa_xl.reading.doubts import Topic
from kappa_xl.reading.frame import names_of
from kappa_xl.reading.proposing.candidates import could_hold_ratings, linked
from kappa_xl.reading.proposing.draft import Draft, Roles
from kappa_xl.reading.setup import Repeats, Role

_MOST_TRIED = 30
# Of all pairs of an item and a rater, the share that must occur if no heading says rater.
_DENSE = 0.5


def propose_long_rows(roles: Roles, draft: Draft) -> bool:
    """Give the roles if the rows are, or seem to be, one rating each. Return whether they are."""
    groups, free = roles.having(Role.GROUP, Role.CLUSTER, Role.TRIAL), roles.free()
    is_given = bool(roles.having(Role.RATER))
    raters = roles.having(Role.RATER) or [c for c in free if _says_rater(c)][:1]
    if raters:
        ids = roles.having(Role.ITEM) or _ids_for(raters[0], groups, free)
    elif (
        draft.setup.is_confirmed
        or roles.having(Role.CLUSTER)
        or len(roles.frame.rows) < FEWEST_ROWS
    ):
        return False
    else:
        ids, raters = _by_repetition(roles.having(Role.ITEM), groups, free)
    rest = [column for column in free if column not in (*ids, *raters)]
    labels = roles.having(Role.RATINGS) or _labels_among(rest, ids)
    if not (ids and labels):
        if is_given:
            raise InputError("With one rating in each row, name the item, the rater and the label.")
        return False
    proposed = []
    for role, columns in ((Role.ITEM, ids), (Role.RATER, raters), (Role.RATINGS, labels)):
        if not roles.having(role):
            proposed += columns
            for column in columns:
                roles.give(role, [column], column.name if role is Role.RATINGS else "")
    if proposed and not _headings_say_so(ids, raters[0], labels, rest):
        cause = (
            f"Each row may be one rating of the item in {names_of(ids)}, by the rater in "
            f"{names_of(raters)}, given in {names_of(labels)}."
        )
        draft.doubt(Topic.COLUMNS, cause, proposed)
    if not (is_given or draft.setup.where):
        for name in (key for key in raters[0].tally if words.is_just(key, words.VERDICT)):
            cause = f"{quoted(name)} in {names_of(raters)} may be a verdict and no rater."
            draft.doubt(Topic.COLUMNS, cause, raters)
    for pair in respellings(raters[0].tally)[:1]:
        cause = f"{listed(pair)} in {names_of(raters)} would count as two raters."
        draft.doubt(Topic.CONFIRMATION, cause, raters)
    return True


def _says_rater(column: Column) -> bool:
    return words.is_just(column.heading, words.RATER) and not (column.is_unique and len(column) > 4)


def _headings_say_so(
    ids: Sequence[Column], rater: Column, labels: Sequence[Column], rest: Sequence[Column]
) -> bool:
    if len(ids) > 1 or len(labels) > 1 or not _says_rater(rater):
        return False
    says_item = words.names_items(ids[0].heading)
    says_label = words.is_just(labels[0].heading, words.LABEL)
    if len(rest) <= 1:
        return says_item or says_label
    return says_item and says_label and sum(words.is_just(c.heading, words.LABEL) for c in rest) < 2


def _ids_for(rater: Column, groups: Sequence[Column], columns: Sequence[Column]) -> list[Column]:
    """Return the column, or the fewest first ones, with which no rater has an item twice."""
    others = [c for c in columns if c is not rater and c.distinct > 1][:_MOST_TRIED]
    repeated = [column for column in others if not column.is_unique]
    headed = [column for column in repeated if words.names_items(column.heading)]
    unlabelled = [c for c in repeated if not words.is_just(c.heading, words.LABEL)]
    for column in (*headed, *unlabelled):
        if rows_differ([*groups, column, rater]):
            return [column]
    for count in range(2, len(unlabelled) + 1):
        if count < len(others) and rows_differ([*groups, *unlabelled[:count], rater]):
            return unlabelled[:count]
    # Applying these will name the repeat, or say that no item has two ratings.
    return (headed or [column for column in others if words.names_items(column.heading)])[:1]


def _by_repetition(
    given: Sequence[Column], groups: Sequence[Column], columns: Sequence[Column]
) -> tuple[list[Column], list[Column]]:
    """Return two columns that each repeat, but never together: the item and the rater."""
    unnamed = [column for column in columns[:_MOST_TRIED] if not words.rater_named(column.heading)]
    repeated = [column for column in unnamed if 2 <= column.distinct <= len(column) / 1.2]
    pairs = [(given[0], rater) for rater in repeated] if given else permutations(repeated, 2)
    for item, rater in pairs:
        is_dense = len(item) >= _DENSE * item.distinct * rater.distinct
        is_headed = words.names_items(item.heading) and not words.names_items(rater.heading)
        if rater.distinct <= item.distinct and (is_dense or is_headed):
            rest = could_hold_ratings([c for c in columns if c not in (item, rater)])
            # Beside two raters' columns, the pair is more likely a patient and a lesion.
            is_rater = not linked(rest) or words.name_raters(list(rater.tally))
            if is_rater and rows_differ([*groups, item, rater]):
                return list(given) or [item], [rater]
    return [], []


def _labels_among(columns: Sequence[Column], ids: Sequence[Column]) -> list[Column]:
    """Return the columns of labels. One that never varies within an item is a fact about it."""
    if len(columns) == 1 or not ids:
        return list(columns)
    found = could_hold_ratings(columns)
    first, second = repeating(ids[0].index)
    varying = [c for c in found if (c.index[first] != c.index[second]).any()]
    headed = [column for column in found if words.is_just(column.heading, words.LABEL)]
    if chosen := [column for column in headed if column in varying]:
        return chosen
    found = [column for column in varying if not column.is_measured] or varying or headed or found
    return next((group for group in linked(found) if found[0] in group), found[:1])


def propose_repeats(draft: Draft, cause: str) -> None:
    """Where a rater rated an item twice, propose the groups that explain it, or the last row."""
    source, frame = draft.setup.sources[0], draft.frames[0]
    key = frame.having(source, Role.ITEM, Role.RATER, Role.CLUSTER, Role.TRIAL)
    groups = [
        column
        for column in frame.having(source, Role.NOT_USED)[:_MOST_TRIED]
        if 2 * column.distinct <= len(column) and rows_differ([*key, column])
    ]
    if groups and source.having(Role.RATER) and not source.having(Role.GROUP):
        draft.doubt(
            Topic.COLUMNS, f"{cause} Each {quoted(groups[0].name)} has it once.", groups[:1]
        )
        columns = [
            replace(each, role=Role.GROUP) if each.name == groups[0].letter else each
            for each in source.columns
        ]
        draft.setup = draft.setup.with_source(replace(source, columns=tuple(columns)))
    else:
        draft.doubt(Topic.REPEATS, cause, key)
        draft.setup = replace(draft.setup, repeats=Repeats.LAST)
