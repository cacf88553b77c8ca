"""Proposing how to join a file or a sheet for each rater, and which columns hold the ratings."""

from collections.abc import Sequence
from dataclasses import replace

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import quoted
from kappa_xl.reading import words
from kappa_xl.reading.applying.joined import ONE_COLUMN_FOR_EACH_CODE, rater_names
from kappa_xl.reading.applying.wide import nameless_code
from kappa_xl.reading.columns import MOST_GRADES, Column
from kappa_xl.reading.doubts import Topic
from kappa_xl.reading.frame import names_of
from kappa_xl.reading.labels import label_key
from kappa_xl.reading.proposing.candidates import (
    agree_by_chance_only,
    could_hold_ratings,
    id_column,
)
from kappa_xl.reading.proposing.draft import Draft, Roles
from kappa_xl.reading.setup import Join, Layout, Role


def propose_join(draft: Draft) -> None:
    setup, everyone = draft.setup, []
    for name, source, frame in zip(rater_names(setup), setup.sources, draft.frames, strict=True):
        try:
            everyone.append(Roles(frame, source.columns, by_letter=draft.seen is not None))
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
    try:
        _propose(everyone, draft)
    finally:  # so that an obstacle is shown with what was proposed up to it
        pairs = zip(setup.sources, everyone, strict=True)
        sources = tuple(replace(source, columns=roles.as_setup()) for source, roles in pairs)
        draft.setup = replace(draft.setup, sources=sources, layout=Layout.LIST)


def _propose(everyone: Sequence[Roles], draft: Draft) -> None:
    given = draft.setup
    if given.join is not Join.ROWS and not given.has(Role.ITEM):
        _propose_ids(everyone, draft)
    has_ids = any(roles.having(Role.ITEM) for roles in everyone)
    join = given.join or (Join.IDS if has_ids else Join.ROWS)
    draft.setup = replace(given, join=join)
    if not given.has(Role.RATINGS):
        _propose_codes(everyone, draft)
    if len({len(roles.having(Role.RATINGS)) for roles in everyone}) > 1:
        raise InputError(ONE_COLUMN_FOR_EACH_CODE)
    if not given.labels_by_code:  # which go by the codes' present names
        _name_codes(everyone)
    if join is Join.ROWS and given.join is None:
        _check_rows_match(everyone, draft)


def _propose_ids(everyone: Sequence[Roles], draft: Draft) -> None:
    """Take the one column in each file that could name the items."""
    found = [_could_name_items(roles) for roles in everyone]
    if not all(found):
        return
    ids = [id_column(columns) or columns[0] for columns in found]
    shared = set.intersection(*(set(column.keys.values()) for column in ids))
    if not shared:
        cause = f"No id in {quoted(ids[0].name)} is in every file, so they may be in one order."
        draft.doubt(Topic.JOIN, cause, ids[:1])
        return
    for roles, column in zip(everyone, ids, strict=True):
        roles.give(Role.ITEM, [column])
    if any(len(columns) > 1 for columns in found):
        cause = f"More than one column could name the items: {names_of(_longest(found))}."
        draft.doubt(Topic.COLUMNS, cause, found[0])
    elif ids[0].holds_dates or not ids[0].is_unique:
        cause = f"The files seem to name their items in {quoted(ids[0].name)}."
        draft.doubt(Topic.COLUMNS, cause, ids[:1])
    elif "name" in words.tokens(ids[0].heading):
        cause = f"To join on {quoted(ids[0].name)} puts its values in the list of disagreements."
        draft.doubt(Topic.COLUMNS, cause, ids[:1])


def _longest(found: list[list[Column]]) -> list[Column]:
    return max(found, key=len)


def _could_name_items(roles: Roles) -> list[Column]:
    """Return the columns whose values mostly differ, and are no measurements."""
    columns = [c for c in roles.free() if 2 * c.distinct > len(c) and not c.is_measured]
    rated = could_hold_ratings(roles.frame.columns)
    may_be_rated = [c for c in rated if c.is_numeric and not (c.is_unique and len(rated) > 1)]
    found = [
        c for c in columns if c not in rated or (c.distinct > MOST_GRADES and c not in may_be_rated)
    ]
    undated = [column for column in found if not column.holds_dates]
    return undated or [column for column in found if column.is_unique][:1]


def _propose_codes(everyone: Sequence[Roles], draft: Draft) -> None:
    found = [could_hold_ratings(roles.free()) for roles in everyone]
    if not all(found):
        raise InputError("Not every rater's file has a column that could hold ratings; name it.")
    if any(len(columns) > 1 for columns in found):
        cause = f"More than one column could hold the ratings: {names_of(_longest(found))}."
        draft.doubt(Topic.COLUMNS, cause, found[0])
        found = [[c for c in columns if c.distinct > 1] or columns for columns in found]
        headings = set.intersection(*({label_key(c.heading) for c in each} for each in found))
        if headings - {""}:
            order = [label_key(c.heading) for c in found[0] if label_key(c.heading) in headings]
            by_heading = [{label_key(c.heading): c for c in columns} for columns in found]
            found = [[own[heading] for heading in order] for own in by_heading]
        elif letters := set.intersection(*({c.letter for c in each} for each in found)):
            found = [[c for c in columns if c.letter in letters] for columns in found]
    for number, columns in enumerate(zip(*found, strict=False), 1):
        for roles, column in zip(everyone, columns, strict=True):
            roles.give(Role.RATINGS, [column], nameless_code(number))


def _name_codes(everyone: Sequence[Roles]) -> None:
    """Call each code by its heading, where all the raters' files have the same one."""
    codes = list(zip(*(roles.having(Role.RATINGS) for roles in everyone), strict=True))
    for roles in everyone:
        roles.take_back(Role.RATINGS)
    headings = [columns[0].heading for columns in codes]
    for number, columns in enumerate(codes, 1):
        heading = columns[0].heading
        is_shared = {label_key(column.heading) for column in columns} == {label_key(heading)}
        is_own = heading and is_shared and headings.count(heading) == 1
        for roles, column in zip(everyone, columns, strict=True):
            roles.give(Role.RATINGS, [column], heading if is_own else nameless_code(number))


def _check_rows_match(everyone: Sequence[Roles], draft: Draft) -> None:
    if len({len(roles.frame.rows) for roles in everyone}) > 1 or draft.setup.is_confirmed:
        return
    codes = zip(*(roles.having(Role.RATINGS) for roles in everyone), strict=True)
    if all(map(agree_by_chance_only, codes)):
        cause = (
            "Joined row by row, the files agree no better than chance, so their order may differ."
        )
        draft.doubt(Topic.JOIN, cause)
