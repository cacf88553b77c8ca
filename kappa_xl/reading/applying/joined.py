"""A file or a sheet for each rater."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import listed, quoted
from kappa_xl.core.table import Codes
from kappa_xl.reading.applying.items import Items, aligned, check_filled, id_in
from kappa_xl.reading.applying.relabelling import Relabelled, relabelled
from kappa_xl.reading.applying.repeats import (
    RepeatError,
    first_repeat,
    numbered_together,
    without_repeats,
)
from kappa_xl.reading.applying.wide import columns_by_code, study_of
from kappa_xl.reading.columns import Column, Encoder, encode
from kappa_xl.reading.datasets import Study
from kappa_xl.reading.frame import Frame, names_of
from kappa_xl.reading.labels import label_key
from kappa_xl.reading.setup import Join, Role, Setup

ONE_COLUMN_FOR_EACH_CODE = "Each rater's file or sheet needs one column of ratings for each code."
_MOST_IDS_NAMED = 10


def rater_names(setup: Setup) -> list[str]:
    """Return the name of each source's rater: that of its sheet, or of its file."""
    sources = setup.sources
    for names in (
        [source.sheet or "" for source in sources if source.file == sources[0].file],
        [Path(source.file).stem for source in sources],
    ):
        if len(set(names)) == len(sources):
            return names
    return [f"{source.file} {source.sheet or ''}".strip() for source in sources]


def read(frames: Sequence[Frame], setup: Setup) -> Study:
    raters, notes = rater_names(setup), []
    if setup.join is Join.ROWS:
        positions, item_names = _by_row(frames, raters)
        notes.append("The ratings were joined row by row.")
    else:
        frames, notes = _without_repeats(frames, setup, raters)
        positions, item_names = _by_id(frames, setup, raters)
        ids = frames[0].having(setup.sources[0], Role.ITEM)
        notes += [f"Joined on {names_of(ids)}.", *_unmatched(raters, positions, item_names)]

    def side_by_side(columns: Sequence[Column]) -> list[Column]:
        parts = zip(columns, raters, positions, strict=True)
        return [aligned(column, rater, items, len(item_names)) for column, rater, items in parts]

    def ready(code: str, columns: Sequence[Column]) -> Iterator[Relabelled]:
        if setup.join is Join.ROWS and not setup.where:
            yield from relabelled(side_by_side(columns), setup.labels_of(code))
            return
        # Before they are aligned, so that an item which a rater lacks is not read as a blank.
        for part in relabelled(columns, setup.labels_of(code)):
            yield part._replace(columns=side_by_side(part.columns))

    each = list(map(columns_by_code, frames, setup.sources))
    if any(own.keys() != each[0].keys() or max(map(len, own.values())) > 1 for own in each):
        raise InputError(ONE_COLUMN_FOR_EACH_CODE)
    codes = [(code, ready(code, [own[code][0] for own in each])) for code in each[0]]

    def of_items(role: Role) -> list[Column]:
        """Return each column of a role, as the raters who have it agree on it."""
        own = [
            frame.having(source, role) for frame, source in zip(frames, setup.sources, strict=True)
        ]
        if len(set(map(len, own))) > 1:
            raise InputError(f'Each rater\'s file or sheet needs the same columns as "{role}".')
        return [
            _agreed(side_by_side(columns), columns[0].name) for columns in zip(*own, strict=True)
        ]

    group, cluster = (next(iter(of_items(role)), None) for role in (Role.GROUP, Role.CLUSTER))
    items = Items(item_names.__getitem__, of_items(Role.ITEM) if group else (), group, cluster)
    study = study_of(codes, setup, items, code_in_name=True)
    return replace(study, notes=notes)


def _without_repeats(
    frames: Sequence[Frame], setup: Setup, raters: Sequence[str]
) -> tuple[Sequence[Frame], list[str]]:
    if not setup.repeats:
        return frames, []
    kept, notes = [], []
    for frame, source, rater in zip(frames, setup.sources, raters, strict=True):
        key = frame.having(source, Role.GROUP, Role.CLUSTER, Role.ITEM)
        kept.append(without_repeats(frame, key, setup.repeats))
        notes += [f"{rater}: {note}" for note in kept[-1].notes[len(frame.notes) :]]
    return kept, notes


def _by_id(
    frames: Sequence[Frame], setup: Setup, raters: Sequence[str]
) -> tuple[list[Codes], list[str]]:
    """Return each rater's item for each of their rows, and the items' names."""
    items, positions = Encoder(), []
    names: dict[object, str] = {}
    keys = [frame.having(s, Role.ITEM) for frame, s in zip(frames, setup.sources, strict=True)]
    if not all(keys):
        raise InputError("Each rater's file needs a column of item ids, or they are joined by row.")
    if not all(column.is_unique for key in keys for column in key):  # they restart in each group
        keys = [
            [*f.having(s, Role.GROUP, Role.CLUSTER), *k]
            for f, s, k in zip(frames, setup.sources, keys, strict=True)
        ]
    for key, rater in zip(keys, raters, strict=True):
        try:
            check_filled(key[-1:])
        except InputError as error:
            raise InputError(f"{rater}: {error}") from error
        if repeat := first_repeat(numbered_together(key)[0]):
            raise RepeatError(
                f"{rater}: The id {quoted(id_in(repeat[0], key))} is in {key[-1].place(repeat[0])} "
                f"and again in {key[-1].place(repeat[1])}."
            )
        own = list(zip(*(column.keys_by_row() for column in key), strict=True))
        names |= {each: id_in(row, key) for row, each in enumerate(own) if each not in names}
        positions.append(items.index(own))
    return positions, list(names.values())


def _by_row(frames: Sequence[Frame], raters: Sequence[str]) -> tuple[list[Codes], list[str]]:
    """An empty row is an item that its rater left out. A filter shifts no row."""
    positions = [_positions(frame, frame.rows) for frame in frames]
    filtered = [_positions(frame, np.array(frame.filtered, dtype=np.intp)) for frame in frames]
    lengths = [int(np.append(*each).max()) + 1 for each in zip(positions, filtered, strict=True)]
    if len(set(lengths)) > 1:
        sizes = ", ".join(f"{name} has {n:,}" for name, n in zip(raters, lengths, strict=True))
        raise InputError(f"To be joined by row, the numbers of rows must be equal, but {sizes}.")
    items = np.setdiff1d(np.arange(lengths[0]), reduce(np.intersect1d, filtered))
    return list(map(items.searchsorted, positions)), [f"item {at + 1}" for at in items.tolist()]


def _positions(frame: Frame, rows: Codes) -> Codes:
    left_out = np.array(sorted(row for row in frame.left_out if row > frame.heading_row))
    return rows - frame.heading_row - 1 - left_out.searchsorted(rows)


def _unmatched(raters: Sequence[str], positions: list[Codes], names: list[str]) -> Iterator[str]:
    for rater, own in zip(raters, positions, strict=True):
        if (absent := np.setdiff1d(np.arange(len(names)), own)).size:
            ids = listed((names[at] for at in absent), _MOST_IDS_NAMED)
            yield f"Ids that {rater} lacks: {ids}."


def _agreed(columns: list[Column], heading: str) -> Column:
    """Return each item's group, from whichever raters have the item."""
    cells = []
    for row in range(len(columns[0])):
        given = {label_key(c[row]): c[row] for c in columns if c.filled[row]}
        if len(given) > 1:
            raise InputError(
                f"{quoted(heading)} differs between the raters, as in {listed(given)}."
            )
        cells.append(next(iter(given.values()), None))
    return replace(encode(cells, heading), place=columns[0].place)
