"""Filling in what a user has left out of a Setup. It may be wrong, because it is shown.

A proposal goes by headings, repetition, shared labels and exact arithmetic. What the user has set
is never doubted.
"""

from dataclasses import dataclass, replace

from kappa_xl.core.errors import KappaError
from kappa_xl.reading.applying import RepeatError, apply, apply_to_frames
from kappa_xl.reading.contradictions import check_setup
from kappa_xl.reading.datasets import Study
from kappa_xl.reading.doubts import Doubt
from kappa_xl.reading.frame import Frame, frame_of
from kappa_xl.reading.proposing.draft import Draft
from kappa_xl.reading.proposing.joins import propose_join
from kappa_xl.reading.proposing.labels import cautions_on, propose_labels
from kappa_xl.reading.proposing.long_rows import propose_repeats
from kappa_xl.reading.proposing.roles import propose_roles
from kappa_xl.reading.proposing.rows import doubt_empty_rows, propose_rows
from kappa_xl.reading.proposing.sources import (
    propose_decimal_marks,
    propose_sources,
    respell_decimal_labels,
)
from kappa_xl.reading.proposing.table import propose_table, propose_table_labels
from kappa_xl.reading.setup import Layout, Setup
from kappa_xl.reading.sources.store import Store, cells_of, naming

# One answer may bring the next doubt to light, as merging two spellings may bring a third.
_MOST_ROUNDS = 4


@dataclass(frozen=True)
class Proposal:
    """A whole Setup. With no doubts, `study` is what `apply` gives for it."""

    setup: Setup
    doubts: list[Doubt]
    # The columns of each source, to be shown. A count table has none.
    frames: list[Frame]
    study: Study | None = None
    # Why this Setup cannot be applied, so that the user must change it.
    obstacle: str | None = None


def propose(given: Setup, store: Store) -> Proposal:
    """Return a whole Setup with its doubts. Raises KappaError if there is nothing to propose."""
    check_setup(given)
    if given.typed_counts is not None:
        return Proposal(given, [], [], apply(given, store))
    draft = Draft(given, store)
    propose_sources(draft)
    try:
        study = _propose_data(draft)
    except KappaError as error:
        # Under a doubtful proposal, the fault may be the proposal's.
        if not draft.doubts:
            raise
        return Proposal(draft.setup, draft.doubts, draft.frames, obstacle=str(error))
    return Proposal(draft.setup, draft.doubts, draft.frames, None if draft.doubts else study)


def _propose_data(draft: Draft) -> Study:
    if len(draft.setup.sources) == 1:
        with naming(draft.setup.sources[0].file, draft.store):
            propose_table(draft)
            if draft.setup.layout is Layout.TABLE:
                return propose_table_labels(draft)
    propose_decimal_marks(draft)
    respell_decimal_labels(draft)
    sources = []
    for source in draft.setup.sources:
        with naming(source.file, draft.store):
            sheet = cells_of(source, draft.store)
            sources.append(propose_rows(sheet, source, draft))
            draft.frames.append(frame_of(sheet, sources[-1], draft.setup.where))
    draft.setup = replace(draft.setup, sources=tuple(sources))
    if len(sources) > 1:
        propose_join(draft)
        return _propose_for_list(draft)
    with naming(sources[0].file, draft.store):
        propose_roles(draft)
        return _propose_for_list(draft)


def _propose_for_list(draft: Draft) -> Study:
    try:
        study = apply_to_frames(draft.setup, draft.frames, draft.store)
    except RepeatError as error:
        propose_repeats(draft, str(error))
        study = apply_to_frames(draft.setup, draft.frames, draft.store)
    if draft.setup.is_confirmed:
        study = cautions_on(study, draft)
    for _ in range(_MOST_ROUNDS):
        if not propose_labels(study, draft):
            break
        check_setup(draft.setup)
        study = apply_to_frames(draft.setup, draft.frames, draft.store)
    if len(draft.frames) == 1 and draft.setup.layout is Layout.LIST:
        doubt_empty_rows(draft)
    return study
