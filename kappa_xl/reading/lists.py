"""A frame into datasets, by the one layout that fits it. Where none or several do, ask."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

from kappa_xl.core.errors import InputError, Question, Reading
from kappa_xl.core.options import listed, quoted
from kappa_xl.reading.columns import Column
from kappa_xl.reading.datasets import Dataset, by_group, not_rated_notes, settled, with_same
from kappa_xl.reading.evidence import ids
from kappa_xl.reading.frame import Frame
from kappa_xl.reading.layouts import (
    frequencies,
    long,
    raters,
    raters_in_rows,
    reference,
    votes,
    wide,
)
from kappa_xl.reading.request import Request

# The notes on what was picked, and the datasets.
Read: TypeAlias = tuple[list[str], list[Dataset]]


def read_votes(frame: Frame, request: Request, by: Column | None) -> Read:
    rest = _free(frame, request, by)
    # A column that is mostly words is a remark, but one mistyped count must not hide a category.
    rest = [
        column
        for column in rest
        if not ids.holds_ids(column, rest)
        and 2 * (column.numbers >= 0).sum() >= column.tally.total()
    ]
    if not (rest or request.raters):
        raise InputError("There are no columns of counts.")
    columns = [column for names in request.raters for column in frame.find(names)]
    if not columns:
        strays = votes.strays(rest)
        columns = [column for column in rest if column not in strays]
    ratings = votes.read(columns, request.book)
    whole = Dataset("Counts by category", ratings, _item_names(frame, request, columns))
    note = f"Read as counts of raters for: {listed(ratings.scale.labels, most=30)}."
    return [note], list(by_group(whole, by))


def read(frame: Frame, request: Request, by: Column | None) -> Read:
    if request.rater and request.item:
        return _read_long(
            frame, frame.find([request.item, request.rater, *request.labels]), request, by
        )
    others = [column for column in frame.columns if column is not by]
    is_wide = request.raters or request.count or request.reference
    if not is_wide and (found := long.by_headings(others)):
        return _read_long(frame, found, request, by)
    return _read_wide(frame, request, by)


def _read_long(frame: Frame, columns: list[Column], request: Request, by: Column | None) -> Read:
    item, rater, *labels = columns
    note = f"Read as one rating in each row: item {quoted(item.name)}, rater {quoted(rater.name)}"
    naming = () if request.rater else long.options(frame, columns)
    datasets = long.read(frame, [item, rater, *with_same(labels, request)], request, by, naming)
    notes = [f"{note}, label {_names(labels)}.", *not_rated_notes(labels, request.book)]
    others = [column for column in frame.columns if column not in (*columns, by)]
    return notes + [f"Not taken as ratings: {_names(others)}."] * bool(others), list(datasets)


def _read_wide(frame: Frame, request: Request, by: Column | None) -> Read:
    named = [column for names in request.raters for column in frame.find(names)]
    rated = named or raters.could_hold_ratings(_free(frame, request, by))
    standard = frame.find([request.reference])[:1] if request.reference else []
    rated = list(dict.fromkeys([*rated, *standard]))
    merged = dict(zip(rated, with_same(rated, request), strict=True))
    frame = replace(frame, columns=[merged.get(column, column) for column in frame.columns])
    codes, question = [frame.find(names) for names in request.raters], None
    if standard:
        codes = reference.pairs(frame, list(merged.values()), merged[standard[0]], bool(named))
    elif not named:
        codes, question = _chosen(frame, list(merged.values()), request, by)
    picked = [[code[0] for code in codes]] if standard else codes
    naming = () if named or (request.is_selection and not question) else _naming(frame, picked)
    used = list(dict.fromkeys(column for code in codes for column in code))
    others = [column for column in frame.columns if column not in (*used, by)]
    repeats = [] if request.count else [*ids.words_among(others), *ids.repeats(others, by)]
    datasets: list[Dataset] = []
    for code in codes:
        # A doubt that names another layout, or other labels, tells more than our question.
        counts = () if request.count else frequencies.doubts(frame, code, naming)
        doubts = [*wide.layout_doubts(code, request.book, request.is_turned), *counts]
        doubts += reference.doubts(code[0], code[1], request.book) if standard else ()
        cautions = settled(doubts + repeats * (not question), request.book, naming)
        if question and len(used) > 2:
            break
        item_name = _item_names(frame, request, used)
        datasets += wide.read(code, request, by, item_name, naming, cautions, len(picked) > 1)
    if question:
        raise question
    notes = [f"Picked as the raters: {_names(code)}." for code in picked]
    notes += [f"Not taken as raters: {_names(others)}."] * bool(others)
    return ([] if named else notes) + not_rated_notes(used, request.book), datasets


def _chosen(
    frame: Frame, rated: list[Column], request: Request, by: Column | None
) -> tuple[raters.Codes, Question | None]:
    """The likeliest raters, and the question to ask unless they are evident."""
    readings, cause = raters.propose(rated, request.is_selection)
    codes = readings[0] if readings else []
    if codes and raters.are_named(codes) and not cause:
        return codes, None
    rest = [column for column in frame.columns if column is not by]
    is_meant = request.is_selection and codes == [rated]
    if not (is_meant or request.book.is_confirmed or request.split):
        chosen = codes[0] if codes else []
        unused = [column for column in rest if column not in chosen]
        cause = raters.against_others(chosen, unused) or cause or raters.against_chance(codes)
    others = [] if request.count else long.readings(frame, rest)
    if may_be_long := bool(others):
        cause, readings = "each row may be one rating", readings * (not cause)
    if not request.book.is_confirmed:
        whole = [column for column in rated if column.is_whole]
        others += [r for doubt in votes.doubts(whole) if [whole] != codes for r in doubt.readings]
        others += raters_in_rows.readings(frame, is_doubtful=bool(cause))
    if not (cause or others):
        return codes, None
    for each in readings:
        meaning = f"If the raters are {_names(each[0], 6)}" + ", and so on" * (len(each) > 1)
        others.append(Reading(meaning, _naming(frame, each)))
    question = Question(
        f"It is not clear which columns are the raters: {cause or 'another layout fits too'}.",
        "Select only the raters' columns of one code, with their headings; hold Ctrl to pick "
        "columns that lie apart. For a table of counts, select its cells alone.",
        *others,
        hint=f"The columns are:\n{frame.catalogue()}\nName the raters with --raters, once for each "
        "code. If this file holds one rater's codes, give the other raters' files too. For a table "
        "of counts, give --range with its cells.",
    )
    if may_be_long or not readings:
        for code in codes:
            naming = _naming(frame, codes)
            settled(frequencies.doubts(frame, code, naming), request.book, naming)
        raise question
    return codes, question


def _free(frame: Frame, request: Request, by: Column | None) -> list[Column]:
    taken = (by, *frame.find([request.item] if request.item else []))
    return [column for column in frame.columns if column not in taken]


def _names(columns: Sequence[Column], most: int = 30) -> str:
    return listed((column.name for column in columns), most)


def _naming(frame: Frame, codes: raters.Codes) -> tuple[object, ...]:
    return tuple(word for code in codes for word in ("--raters", frame.names(code)))


def _item_names(frame: Frame, request: Request, used: Sequence[Column]) -> Callable[[int], str]:
    if request.is_turned:
        return frame.columns[0].text
    unique = (c for c in frame.columns if c not in used and c.is_unique and c.filled.all())
    if column := frame.find([request.item])[0] if request.item else next(unique, None):
        return lambda at: f"{column.text(at)} (row {frame.rows[at]})"
    return lambda at: f"row {frame.rows[at]}"
