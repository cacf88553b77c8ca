"""Proposing the layout of one list, and a role for each of its columns."""

from collections.abc import Sequence
from dataclasses import replace

from kappa_xl.core.errors import InputError
from kappa_xl.reading import words
from kappa_xl.reading.checks import arithmetic
from kappa_xl.reading.checks.counts import strays, total_of_a_run
from kappa_xl.reading.columns import Column
from kappa_xl.reading.doubts import Topic
from kappa_xl.reading.frame import names_of
from kappa_xl.reading.proposing.candidates import could_hold_ratings
from kappa_xl.reading.proposing.draft import Draft, Roles
from kappa_xl.reading.proposing.frequencies import check_frequencies, propose_frequencies
from kappa_xl.reading.proposing.ids import (
    propose_clusters,
    propose_ids_and_clusters,
    propose_item_ids,
)
from kappa_xl.reading.proposing.long_rows import propose_long_rows
from kappa_xl.reading.proposing.raters import named_codes, propose_raters
from kappa_xl.reading.proposing.reference import (
    check_gaps,
    leave_reference_out,
    propose_against_reference,
)
from kappa_xl.reading.proposing.turned import propose_items_in_columns
from kappa_xl.reading.setup import Layout, Role


def propose_roles(draft: Draft) -> None:
    [source], [frame] = draft.setup.sources, draft.frames
    if len(frame.columns) < 2:
        raise InputError(
            "There is only one column; agreement needs a column or a file for each rater. If "
            "spaces or another mark separate the columns of a text file, set its separator."
        )
    roles = Roles(frame, source.columns, by_letter=draft.seen is not None)
    filters = [frame.find([name])[0] for name, _ in draft.setup.where]
    roles.give(
        Role.NOT_USED,
        [column for column in roles.free() if column in filters and column.distinct < 2],
    )
    try:
        _propose(roles, draft)
    finally:  # so that an obstacle is shown with what was proposed up to it
        analysis = replace(draft.setup.analysis, has_reference=bool(roles.having(Role.REFERENCE)))
        setup = draft.setup.with_source(replace(source, columns=roles.as_setup()))
        draft.setup = replace(setup, analysis=analysis)


def _propose(roles: Roles, draft: Draft) -> None:
    if len(roles.frame.rows) == 1:
        draft.doubt(Topic.COLUMNS, "There is only one row, which is no study of agreement.")
        raise InputError("For a table of counts, arrange them as a square.")
    layout = draft.setup.layout or _likeliest_layout(roles, draft)
    draft.setup = replace(draft.setup, layout=layout)
    if layout is Layout.COUNTS:
        _propose_categories(roles, draft)
    elif layout is Layout.RATERS_IN_ROWS:
        propose_items_in_columns(roles, draft)
    else:
        if not roles.having(Role.FREQUENCY, Role.RATER):
            propose_frequencies(roles, draft)
        if _may_be_long(roles) and propose_long_rows(roles, draft):
            propose_clusters(roles, draft)
        else:
            _propose_wide(roles, draft)


def _may_be_long(roles: Roles) -> bool:
    if roles.having(Role.RATER):
        return True
    if roles.having(Role.REFERENCE, Role.FREQUENCY):
        return False
    codes = roles.codes().values()
    # Labels that were named one by one are codes, and so need a column of raters.
    return all(len(columns) == 1 for columns in codes) and (
        not codes or bool(roles.having(Role.ITEM))
    )


def _likeliest_layout(roles: Roles, draft: Draft) -> Layout:
    if roles.having(Role.RATINGS, Role.RATER, Role.REFERENCE, Role.FREQUENCY):
        return Layout.LIST
    first, *others = columns = roles.frame.columns
    has_names = first.is_unique and (
        words.is_just(first.heading, words.RATER) or words.name_raters(list(first.tally))
    )
    may_be_turned = len(others) > 2 and not roles.having(Role.ITEM, Role.GROUP)
    is_wide = arithmetic.has_more_columns_than_rows(others, [c.heading for c in others])
    if may_be_turned and (has_names or is_wide):
        draft.doubt(Topic.COLUMNS, "The raters seem to be in rows, and the items in columns.")
        return Layout.RATERS_IN_ROWS
    whole = [column for column in roles.free() if column.is_whole]
    counts = _categories_among(whole) if len(whole) > 1 else []
    are_raters = words.name_raters([column.heading for column in counts])
    if not are_raters and (total := arithmetic.common_sum(counts)):
        cause = f"Every row adds up to {total:g}, so {names_of(counts)} may count raters."
        draft.doubt(Topic.COLUMNS, cause, columns)
        return Layout.COUNTS
    return Layout.LIST


def _categories_among(columns: Sequence[Column]) -> list[Column]:
    """Return the columns of counts without the ids and the total."""
    if found := total_of_a_run(columns):
        return found[1]
    left_out = strays(columns)
    return [column for column in columns if column not in left_out]


def _propose_categories(roles: Roles, draft: Draft) -> None:
    if not roles.having(Role.CATEGORY):
        # A column of mostly words is a remark, but one mistyped count must not hide a category.
        numeric = [c for c in roles.free() if 2 * (c.numbers >= 0).sum() >= c.tally.total()]
        if not numeric:
            raise InputError("There are no columns of counts.")
        categories = _categories_among(numeric)
        roles.give(Role.CATEGORY, categories)
        summed = total_of_a_run(numeric)
        others = [c for c in numeric if c not in categories and summed and c is not summed[0]]
        if others := [column for column in others if not arithmetic.holds_ids(column, numeric)]:
            cause = f"{names_of(others)} may count a category too, but is proposed as not used."
            draft.doubt(Topic.COLUMNS, cause, others)
    propose_item_ids(roles)


def _propose_wide(roles: Roles, draft: Draft) -> None:
    if roles.having(Role.FREQUENCY):
        check_frequencies(roles)
    candidates = could_hold_ratings(roles.free())
    if not roles.having(Role.RATINGS):
        if roles.having(Role.REFERENCE):
            propose_against_reference(candidates, roles, draft)
        else:
            propose_raters(candidates, roles, draft)
    if roles.having(Role.REFERENCE):
        leave_reference_out(roles)
        if not draft.setup.only_complete_items:
            check_gaps(roles, draft)
    elif not draft.setup.labels_by_code:  # which go by the codes' present names
        named_codes(roles)
    if not roles.having(Role.FREQUENCY):
        propose_ids_and_clusters(roles, draft)
