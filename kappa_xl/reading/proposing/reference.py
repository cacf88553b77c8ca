"""Proposing who is judged against a reference standard."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import quoted
from kappa_xl.reading import words
from kappa_xl.reading.coding import codebook
from kappa_xl.reading.columns import Column
from kappa_xl.reading.doubts import Topic
from kappa_xl.reading.frame import names_of
from kappa_xl.reading.labels import BLANK, label_key
from kappa_xl.reading.proposing.candidates import share_labels
from kappa_xl.reading.proposing.draft import Draft, Roles
from kappa_xl.reading.setup import Labels, Role


def propose_against_reference(candidates: Sequence[Column], roles: Roles, draft: Draft) -> None:
    """A rater who is left out could not fail, so each candidate that is left out is a doubt."""
    [reference] = roles.having(Role.REFERENCE)
    if not candidates:
        raise InputError(f"No rater is found beside {quoted(reference.name)}; name the raters.")
    is_merged = bool(draft.setup.labels.same)
    raters = [column for column in candidates if is_merged or share_labels(column, reference)]
    raters = raters or list(candidates)
    roles.give(Role.RATINGS, raters)
    others = [column for column in candidates if column not in raters]
    if others:
        cause = f"The labels of {names_of(others)} are not those of the reference."
        draft.doubt(Topic.COLUMNS, cause, others)
    # With a row for each rating, one column holds everybody's results.
    names = [column for column in others if words.is_just(column.heading, words.RATER)]
    if len(raters) == 1 and not roles.having(Role.GROUP):
        roles.give(Role.GROUP, names[:1])


def leave_reference_out(roles: Roles) -> None:
    """A run of raters such as B:G may take in the reference, which is not judged."""
    [reference] = roles.having(Role.REFERENCE)
    codes = roles.codes()
    roles.take_back(Role.RATINGS)
    for code, raters in codes.items():
        roles.give(Role.RATINGS, [rater for rater in raters if rater is not reference], code)
    if not roles.having(Role.RATINGS):
        raise InputError(f"No rater is named beside {quoted(reference.name)}.")


def _is_rated(column: Column, labels: Labels) -> NDArray[np.bool_]:
    not_rated = codebook(labels.categories, labels.missing).not_rated
    merged = {label_key(label): label_key(partner) for label, partner in labels.same}
    merged[""] = merged.get(BLANK, "")
    rated = [at for at, key in column.keys.items() if merged.get(key, key) not in not_rated]
    return np.isin(column.index, rated)


def check_gaps(roles: Roles, draft: Draft) -> None:
    """A rater could pass by leaving out the hard items."""
    [reference] = roles.having(Role.REFERENCE)
    for code, rater in ((code, each) for code, raters in roles.codes().items() for each in raters):
        labels = draft.setup.labels_of(code)
        is_skipped = _is_rated(reference, labels) & ~_is_rated(rater, labels)
        if (skipped := np.flatnonzero(is_skipped)).size:
            cause = (
                f"{quoted(rater.name)} has no rating for {skipped.size:,} of the reference's "
                f"items, the first in {rater.place(int(skipped[0]))}, and would be judged on the "
                "others alone. If those count as misses, give them a label of their own."
            )
            draft.doubt(Topic.CONFIRMATION, cause, [rater])
