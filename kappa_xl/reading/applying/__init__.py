"""Doing what a whole Setup says. Nothing here guesses, and an error names its cell."""

from collections.abc import Sequence
from dataclasses import replace

from kappa_xl.reading.applying import counts, joined, long, table, turned, wide
from kappa_xl.reading.applying.repeats import RepeatError
from kappa_xl.reading.contradictions import check_setup
from kappa_xl.reading.datasets import Study
from kappa_xl.reading.frame import Frame, frame_of, names_of
from kappa_xl.reading.setup import Layout, Role, Setup, Source
from kappa_xl.reading.sources.store import Store, cells_of

__all__ = ["RepeatError", "apply", "apply_to_frames"]


def apply(setup: Setup, store: Store) -> Study:
    """Return the datasets that a whole Setup describes, with notes on what was read."""
    check_setup(setup)
    if setup.typed_counts is not None:
        return table.read_typed(setup.typed_counts, setup.labels)
    if setup.layout is Layout.TABLE:
        [source] = setup.sources
        return table.read(cells_of(source, store), source, setup.labels, store)
    frames = [frame_of(cells_of(source, store), source, setup.where) for source in setup.sources]
    return apply_to_frames(setup, frames, store)


def apply_to_frames(setup: Setup, frames: Sequence[Frame], store: Store) -> Study:
    """As `apply`, for a list whose sources are already cut down to the Setup's rows."""
    if len(frames) > 1:
        study = joined.read(frames, setup)
    elif setup.layout is Layout.COUNTS:
        study = counts.read(frames[0], setup)
    elif setup.layout is Layout.RATERS_IN_ROWS:
        study = turned.read(frames[0], setup)
    elif setup.has(Role.RATER):
        study = long.read(frames[0], setup)
    else:
        study = wide.read(frames[0], setup)
    notes = []
    for name, source, frame in zip(joined.rater_names(setup), setup.sources, frames, strict=True):
        own = [*store.read(source).notes, *frame.notes, *_unused_columns(frame, source)]
        notes += [f"{name}: {note}" for note in own] if len(frames) > 1 else own
    described = "; ".join(map(store.describe, setup.sources))
    datasets = [replace(each, condition=frames[0].condition) for each in study.datasets]
    return replace(study, datasets=datasets, source=described, notes=notes + study.notes)


def _unused_columns(frame: Frame, source: Source) -> list[str]:
    used = {column.name for column in source.columns if column.role is not Role.NOT_USED}
    unused = [column for column in frame.columns if column.letter not in used]
    return [f"Columns not used: {names_of(unused, len(unused))}."] if unused else []
