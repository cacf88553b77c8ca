"""Proposing what labels count as, and whether they are categories or measurements."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from kappa_xl.core.many_raters import pairwise_agreement
from kappa_xl.core.ratings import Ratings
from kappa_xl.reading.checks.labels import label_doubts, ticks
from kappa_xl.reading.checks.spellings import LabelDoubt
from kappa_xl.reading.columns import MOST_GRADES
from kappa_xl.reading.datasets import Coded, Study
from kappa_xl.reading.doubts import Doubt, Topic
from kappa_xl.reading.labels import label_key
from kappa_xl.reading.proposing.draft import Draft
from kappa_xl.reading.setup import Analysis, Labels, Setup


def propose_labels(study: Study, draft: Draft) -> bool:
    """Add the doubts on the labels, up to the first that changes the Setup. Return if one did."""
    for coded in study.coded:
        for doubt, proposed in _doubts_on(coded, draft):
            if draft.seen is not None:
                doubt = replace(doubt, code=coded.code)
            if _is_corrected(doubt, draft):
                draft.cautions.append(doubt.cause)
            elif proposed and _may_change(doubt, proposed, len(study.coded), draft):
                draft.add(doubt)
                draft.setup = _with_proposed(proposed, coded.code, draft.setup)
                return True
            else:
                draft.add(replace(doubt, topic=Topic.CONFIRMATION))
    return False


def _is_corrected(doubt: Doubt, draft: Draft) -> bool:
    """Whether the user has just said on a Setup sheet what one of the labels counts as."""
    corrected = draft.seen.corrected_labels if draft.seen else frozenset()
    return not corrected.isdisjoint(map(label_key, doubt.labels))


def _may_change(doubt: Doubt, proposed: Labels, codes: int, draft: Draft) -> bool:
    """Labels that the user has confirmed or seen stay as they are."""
    if draft.setup.is_confirmed:
        return False
    if draft.seen is None:
        # One list of categories would not fit the other codes.
        return not (proposed.categories and codes > 1)
    listed = draft.seen.labels.get(doubt.code or "", frozenset())
    return not listed.issuperset(map(label_key, doubt.labels))


def _with_proposed(proposed: Labels, code: str, setup: Setup) -> Setup:
    if code not in setup.labels_by_code or proposed.split:
        return setup.with_labels(lambda labels: _added(labels, proposed))
    own = _added(setup.labels_of(code), proposed)
    return replace(setup, labels_by_code=setup.labels_by_code | {code: own})


def with_cautions(study: Study, draft: Draft) -> Study:
    """Return the study with the doubts that the user has settled by confirming the data."""
    cautions = list(dict.fromkeys(draft.cautions))
    datasets = [replace(each, cautions=[*cautions, *each.cautions]) for each in study.datasets]
    return replace(study, datasets=datasets)


def _doubts_on(coded: Coded, draft: Draft) -> Iterator[LabelDoubt]:
    analysis, labels = draft.setup.analysis, draft.setup.labels_of(coded.code)
    are_measured = analysis.uses_numbers or _are_measurements(coded)
    for each in label_doubts(coded.ratings, coded.columns, coded.book, uses_numbers=are_measured):
        if not (labels.sets and each.proposed and each.proposed.split):
            yield each
    if not labels.count_blanks:
        yield from ticks(coded.ratings, coded.book)
    is_unsaid = not (analysis.metric or analysis.icc_form) and analysis.weights == "none"
    if are_measured and is_unsaid:
        _propose_measurements(coded.ratings, analysis, draft)


def _propose_measurements(ratings: Ratings, analysis: Analysis, draft: Draft) -> None:
    cause = (
        f"These {ratings.scale.size:,} different numbers look like measurements, and kappa would "
        "take each for a category of its own."
    )
    if draft.accepts(cause):
        draft.doubt(Topic.CONFIRMATION, cause)
        return
    draft.doubt(Topic.ANALYSIS, cause)
    has_gaps = len(ratings.code) < ratings.n_used * len(ratings.raters)
    proposed = replace(analysis, metric="interval") if has_gaps else replace(analysis, icc_form="2")
    draft.setup = replace(draft.setup, analysis=proposed)


def _are_measurements(coded: Coded) -> bool:
    """Numbers that serve as codes are matched exactly more often than not."""
    ratings, scale = coded.ratings, coded.ratings.scale
    if coded.book.declared or np.count_nonzero(np.isnan(scale.values)) > 1 or not ratings.n_used:
        return False
    if scale.size <= min(MOST_GRADES, max(ratings.n_used, 4)):
        return False
    has_fractions = bool((scale.values % 1 > 0).any())
    return (has_fractions and 2 * scale.size > ratings.n_used) or pairwise_agreement(ratings) < 0.5


def _added(labels: Labels, more: Labels) -> Labels:
    return replace(
        labels,
        categories=more.categories or labels.categories,
        missing=labels.missing + more.missing,
        same=labels.same + more.same,
        split=more.split or labels.split,
    )
