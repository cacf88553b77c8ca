"""Filling in what a user has left out of a Setup. It may be wrong, because it is shown.

A proposal goes by headings, repetition, shared labels and exact arithmetic. What the user has set
is never doubted.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kappa_xl.core.errors import KappaError
from kappa_xl.reading.applying import RepeatError, apply, apply_to_frames
from kappa_xl.reading.contradictions import check_setup
from kappa_xl.reading.datasets import Study
from kappa_xl.reading.doubts import Doubt, Seen
from kappa_xl.reading.frame import Frame, frame_of
from kappa_xl.reading.proposing.draft import Draft
from kappa_xl.reading.proposing.joins import propose_join
from kappa_xl.reading.proposing.labels import propose_labels, with_cautions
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
    # The causes of the doubts that the Setup has settled.
    settled: tuple[str, ...] = ()

    def with_doubts(self, doubts: Sequence[Doubt]) -> "Proposal":
        """Return the proposal with these doubts before its own, and so without a study."""
        causes = {doubt.cause for doubt in doubts}
        own = [doubt for doubt in self.doubts if doubt.cause not in causes]
        return replace(self, doubts=[*doubts, *own], study=None) if doubts else self


def propose(given: Setup, store: Store, seen: Seen | None = None) -> Proposal:
    """Return a whole Setup with its doubts, or as much as was proposed up to an obstacle.

    A Setup from a Setup sheet comes with what was `seen` there, and names its columns by letter.
    Raises KappaError if the Setup contradicts itself, or its sources cannot be read.
    """
    check_setup(given)
    if given.typed_counts is not None:
        return Proposal(given, [], [], apply(given, store))
    draft = Draft(given, store, seen)
    propose_sources(draft)
    study, obstacle = None, None
    try:
        study = _propose_data(draft)
    except KappaError as error:
        obstacle = str(error)
    settled = (*draft.cautions, *draft.settled)
    study = None if draft.doubts else study
    return Proposal(draft.setup, draft.doubts, draft.frames, study, obstacle, settled)


def _propose_data(draft: Draft) -> Study:
    if len(draft.setup.sources) == 1:
        with naming(draft.setup.sources[0].file, draft.store):
            propose_table(draft)
            if draft.setup.layout is Layout.TABLE:
                return with_cautions(propose_table_labels(draft), draft)
    propose_decimal_marks(draft)
    respell_decimal_labels(draft)
    sources = []
    for at, source in enumerate(draft.setup.sources):
        known = len(draft.doubts)
        with naming(source.file, draft.store):
            sheet = cells_of(source, draft.store)
            sources.append(propose_rows(sheet, source, draft))
            draft.frames.append(frame_of(sheet, sources[-1], draft.setup.where))
        draft.doubts[known:] = [replace(doubt, source=at) for doubt in draft.doubts[known:]]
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
    for _ in range(_MOST_ROUNDS * max(len(draft.setup.labels_by_code), 1)):
        if not propose_labels(study, draft):
            break
        check_setup(draft.setup)
        study = apply_to_frames(draft.setup, draft.frames, draft.store)
    if len(draft.frames) == 1 and draft.setup.layout is Layout.LIST:
        doubt_empty_rows(draft)
    return with_cautions(study, draft)
