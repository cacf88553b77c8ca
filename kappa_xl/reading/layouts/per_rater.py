"""A file or a sheet for each rater."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product

import numpy as np

from kappa_xl.core.errors import InputError, Question, Reading
from kappa_xl.core.options import listed, quoted
from kappa_xl.core.table import Codes
from kappa_xl.reading.columns import Column, Encoder, encode
from kappa_xl.reading.datasets import Dataset, not_rated_notes, settled, with_same
from kappa_xl.reading.evidence.ids import holds_ids
from kappa_xl.reading.evidence.likeness import MOST_GRADES
from kappa_xl.reading.frame import Frame, find_frame
from kappa_xl.reading.labels import label_key
from kappa_xl.reading.layouts import wide
from kappa_xl.reading.layouts.raters import could_hold_ratings
from kappa_xl.reading.request import Request
from kappa_xl.reading.sheet import Sheet


def frame_of(sheet: Sheet, request: Request) -> Frame:
    try:
        return find_frame(sheet, request.book, request.named)
    except Question as question:  # here a column of ratings is named by --label
        for at, (meaning, (option, names, *_)) in enumerate(question.readings):
            if option == "--raters" and isinstance(names, tuple):
                question.readings[at] = Reading(meaning, ("--label", names[-1]))
        raise


def read(frames: Mapping[str, Frame], request: Request) -> tuple[list[str], list[Dataset]]:
    """`frames` has each rater's, under the name of its file or sheet."""
    ids = _ids(frames, request)
    codes = _codes(frames, ids, request)
    if request.by and not all(column.is_unique for column in ids):  # they restart in each group
        pairs = zip(_in_each(frames, request.by), ids, strict=True)
        ids = [
            c.holding([c.text(at) and f"{by.text(at)}, {c.text(at)}" for at in range(len(c))])
            for by, c in pairs
        ]
    if ids:
        positions, item_names = _joined_by_id(dict(zip(frames, ids, strict=True)))
        notes = [f"Joined on {quoted(ids[0].name)}.", *_unmatched(frames, positions, item_names)]
    else:
        settled(_other_orders(frames, codes), request.book)
        positions, item_names = _joined_by_row(frames)
        notes = ["There are no ids, so the ratings were joined row by row."]
    notes += [f"{name}: {note}" for name, frame in frames.items() for note in frame.notes[1:]]

    def joined(columns: list[Column]) -> list[Column]:
        parts = zip(frames, columns, positions, strict=True)
        return [_aligned(column, name, at, len(item_names)) for name, column, at in parts]

    by = _agreed(joined(_in_each(frames, request.by)), request.by) if request.by else None
    rated = with_same([column for columns in codes for column in joined(columns)], request)
    datasets = []
    for at, columns in enumerate(codes):
        raters = rated[at * len(frames) : (at + 1) * len(frames)]
        code = columns[0].heading if len({label_key(c.heading) for c in columns}) == 1 else ""
        for dataset in wide.read(raters, request, by, item_names.__getitem__):
            name = f"{code}: {dataset.name}" if code else dataset.name
            datasets.append(
                replace(dataset, name=name, code=dataset.code if request.split else code)
            )
    return notes + not_rated_notes(rated, request.book), datasets


def _in_each(frames: Mapping[str, Frame], heading: str) -> list[Column]:
    found = []
    for name, frame in frames.items():
        try:
            found += frame.find([heading])[:1]
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
    return found


def _ids(frames: Mapping[str, Frame], request: Request) -> list[Column]:
    if request.item:
        return _in_each(frames, request.item)
    found = []
    for frame in frames.values():
        rated = [*could_hold_ratings(frame.columns), *(frame.find([n])[0] for n in request.labels)]
        found.append([c for c in frame.columns if c not in rated and c.tally and not c.holds_dates])
    if all(len(columns) == 1 for columns in found) or not any(found):
        return [column for columns in found for column in columns]
    frame = next(iter(frames.values()))
    raise Question(
        "It is not clear which column names the items.",
        "Give each rater one column of ids.",
        *(Reading(f"To join on {quoted(c.name)}", ("--item", *frame.names([c]))) for c in found[0]),
    )


def _codes(frames: Mapping[str, Frame], ids: list[Column], request: Request) -> list[list[Column]]:
    if request.labels:
        return [_in_each(frames, label) for label in request.labels]
    taken = ids + (_in_each(frames, request.by) if request.by else [])
    found = [could_hold_ratings([c for c in f.columns if c not in taken]) for f in frames.values()]
    if all(len(columns) == 1 for columns in found):
        return [[columns[0] for columns in found]]
    frame = next(iter(frames.values()))

    def name(column: Column) -> str:
        is_shared = all(column.heading in (c.heading for c in f.columns) for f in frames.values())
        return frame.names([column])[0] if is_shared else column.letter

    varied = [c for c in found[0] if c.distinct > 1 and not holds_ids(c, frame.columns)]
    choices = [varied] * (len(varied) > 1) + [[column] for column in varied[:8]]
    raise Question(
        "It is not clear which columns hold the ratings.",
        "Give each rater one column of ratings.",
        *(
            Reading(
                f"For {listed(column.name for column in chosen)}",
                tuple(word for c in chosen for word in ("--label", name(c))),
            )
            for chosen in choices
        ),
    )


def _joined_by_id(ids: Mapping[str, Column]) -> tuple[list[Codes], list[str]]:
    """Each rater's item for each of their rows, and the items' names."""
    items, positions = Encoder(), []
    names: dict[str, str] = {}
    for rater, column in ids.items():
        numbers, first_rows = column.numbered()
        for row in np.flatnonzero((first_rows[numbers] != np.arange(len(column))) | ~column.filled)[
            :1
        ]:
            fault = (
                f"{quoted(column.text(row))} is repeated" if column.filled[row] else "is missing"
            )
            raise InputError(
                f"{rater}: The id {fault} in {column.place(row)}; give each row its own."
            )
        keys = column.keys_by_row()
        names |= dict(zip(keys, map(column.text, range(len(column))), strict=True))
        positions.append(items.index(keys))
    return positions, list(names.values())


def _other_orders(frames: Mapping[str, Frame], codes: list[list[Column]]) -> Iterator[Question]:
    """Dates, or titles of which a few repeat, pass for no ids but show that the rows differ."""
    first, *others = frames.values()
    unrated = {
        column: column.keys_by_row()
        for frame in frames.values()
        for column in frame.columns
        if not (column.is_measured or any(column in code for code in codes))
        and 2 * column.distinct >= len(column)
        and column.distinct > MOST_GRADES * column.is_numeric
    }
    for own, theirs in product(first.columns, (c for frame in others for c in frame.columns)):
        keys, their_keys = unrated.get(own, []), unrated.get(theirs, [])
        if keys != their_keys and 2 * len(set(keys) & set(their_keys)) > own.distinct:
            yield Question(
                f"The raters have the same values in {quoted(own.name)}, but in other rows.",
                "Give each rater one column of ids.",
                Reading("To join on it", ("--item", *first.names([own]))),
            )


def _joined_by_row(frames: Mapping[str, Frame]) -> tuple[list[Codes], list[str]]:
    """An empty row is an item that its rater left out."""
    positions = [frame.rows - (frame.heading_row + 1) for frame in frames.values()]
    lengths = [int(rows[-1]) + 1 for rows in positions]
    if len(set(lengths)) > 1:
        sizes = ", ".join(f"{name} has {n:,}" for name, n in zip(frames, lengths, strict=True))
        raise InputError(f"There are no ids, and the numbers of rows differ: {sizes}. Add ids.")
    return positions, [f"item {number + 1}" for number in range(lengths[0])]


def _unmatched(
    frames: Mapping[str, Frame], positions: list[Codes], names: list[str]
) -> Iterator[str]:
    for rater, own in zip(frames, positions, strict=True):
        if (absent := np.setdiff1d(np.arange(len(names)), own)).size:
            yield f"Ids that {rater} lacks: {listed((names[at] for at in absent), most=10)}."


def _aligned(column: Column, rater: str, items: Codes, count: int) -> Column:
    rows = np.full(count, -1)
    rows[items] = np.arange(len(items))
    index = np.where(rows < 0, len(column.values), column.index[rows])
    values = [*column.values, None]
    return Column.of(rater, values, index, lambda at: f"{column.place(rows[at])} of {rater}")


def _agreed(columns: list[Column], heading: str) -> Column:
    """Each item's group, from whichever raters have the item."""
    cells = []
    for row in range(len(columns[0])):
        given = {label_key(c[row]): c[row] for c in columns if c.filled[row]}
        if len(given) > 1:
            raise InputError(
                f"{quoted(heading)} differs between the raters, as in {listed(given)}."
            )
        cells.append(next(iter(given.values()), None))
    return replace(encode(cells, heading), place=columns[0].place)
