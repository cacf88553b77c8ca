"""Which columns of a list are the raters, and of which codes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, TypeAlias

from kappa_xl.core.errors import Question, Reading
from kappa_xl.core.options import listed, quoted
from kappa_xl.reading.columns import Column
from kappa_xl.reading.evidence import words
from kappa_xl.reading.evidence.ids import holds_ids
from kappa_xl.reading.evidence.likeness import (
    agrees_well,
    beats_chance,
    share_labels,
    stacks_raters,
)

# The raters' columns of each code.
Codes: TypeAlias = list[list[Column]]
_MOST_LEFT_OUT_IN_TURN = 5
_SEVERAL_CODES = "the columns that share labels may hold more than one code"


class Proposal(NamedTuple):
    """The readings that fit, the likeliest first, and why that one is not taken unasked."""

    readings: list[Codes]
    doubt: str | None = None


def could_hold_ratings(columns: Sequence[Column]) -> list[Column]:
    """Ratings are numbers, or labels that repeat. Ids, dates and remarks are neither."""
    return [
        column
        for column in columns
        if not (holds_ids(column, columns) or column.holds_dates)
        and column.tally
        and not (words.names_items(column.heading) and 2 * column.distinct >= len(column) > 4)
        and (column.is_numeric or not column.is_unique or words.rater_named(column.heading))
    ]


def propose(columns: Sequence[Column], are_selected: bool) -> Proposal:
    """From columns that could hold ratings, by their headings and their shared labels."""
    linked = _linked(columns)
    proposal = _paired_by_name(columns) or _of_one_stem(columns)
    if are_selected and linked == [columns] and not (proposal and proposal.readings[0][1:]):
        return Proposal([linked])
    proposal = proposal or _unlike(columns, linked)
    if proposal.doubt:
        return proposal
    codes = proposal.readings[0]
    used = [column for raters in codes for column in raters]
    rest = [column for column in columns if column not in used]
    for raters in codes:
        more = [column for column in rest if share_labels(column, raters[0])]
        if any(words.rater_named(c.heading) or beats_chance(c, raters) for c in more):
            wider = [[column for column in columns if column in (*raters, *more)]]
            return Proposal([codes, wider], f"{listed(c.name for c in more)} may be raters too")
    if not are_named(codes) and (rivals := [group for group in linked if set(group) <= set(rest)]):
        return Proposal([codes, *([group] for group in rivals)], "several sets share their labels")
    return proposal


def are_named(codes: Codes) -> bool:
    return all(words.name_raters([column.heading for column in raters]) for raters in codes)


def against_chance(codes: Codes) -> str | None:
    """A guess must survive the data, unless the headings say that these are raters."""
    for raters in codes if not are_named(codes) else ():
        if strangers := [column.name for column in raters if not beats_chance(column, raters)]:
            return f"the agreement of {listed(strangers)} is no better than chance"
    return None


def against_others(rated: Sequence[Column], others: Sequence[Column]) -> str | None:
    """Where another column tells who rated each row, the chosen ones are codes."""
    for column in others:
        if not rated and not column.distinct and words.rater_named(column.heading):
            return f"{quoted(column.name)} is empty"
        says_rater = words.is_just(column.heading, words.RATER)
        if says_rater and column.distinct == 1:
            return f"{quoted(column.name)} names only one rater"
        if says_rater or (rated and stacks_raters(column, rated)):
            return f"{quoted(column.name)} names the raters, it seems, so the others may be codes"
    return None


def mixed_codes(columns: Sequence[Column]) -> Iterator[Question]:
    """The headings pair up by code, and one code's columns do not agree with another's."""
    if len(columns) > 3 and (proposal := _paired_by_name(columns)) and not proposal.doubt:
        codes = proposal.readings[0]
        if agrees_well(codes[0][0], codes[0]) and not beats_chance(codes[0][0], codes[1]):
            options = (word for code in codes for word in ("--raters", tuple(c.name for c in code)))
            yield Question(
                f"{listed(code[0].name for code in codes)} seem to be ratings of different codes.",
                "Select the raters of one code.",
                Reading("For each code by itself", tuple(options)),
            )


def headed_apart(columns: Sequence[Column]) -> Iterator[Question]:
    """By these headings, a report would not take all of the columns for the raters of one code."""
    columns = [column for column in columns if column.tally]
    proposal = columns[2:] and (_paired_by_name(columns) or _of_one_stem(columns))
    if proposal and (others := [c.name for c in columns if c not in proposal.readings[0][0]]):
        cause = f"The headings set {listed(others)} apart from the other raters."
        yield Question(cause, "Select only the raters of one code.", is_clear=False)


def _linked(columns: Sequence[Column]) -> Codes:
    groups: Codes = []
    for column in columns:
        group = next((g for g in groups if any(share_labels(column, c) for c in g[:3])), None)
        groups.append([column]) if group is None else group.append(column)
    return [group for group in groups if len(group) > 1]


def _paired_by_name(columns: Sequence[Column]) -> Proposal | None:
    """Headings such as cost_coder1 make a grid, of which one side is the raters."""
    grid = max(_grids(columns), key=lambda rows: len(rows) * len(rows[0]), default=None)
    if grid is None:
        return None
    readings = [grid, [list(each) for each in zip(*grid, strict=True)]]
    fitting = [codes for codes in readings if all(share_labels(*raters[:2]) for raters in codes)]
    named = [codes for codes in readings if are_named(codes)]
    if len(evident := named or fitting) == 1:
        return Proposal(evident)
    if not fitting:
        return None
    # Raters go by a number or a letter where codes go by a word, unless the data say otherwise.
    fitting.sort(key=lambda codes: not _has_one_stem(codes[0]))
    first, second = fitting
    if _has_one_stem(first[0]) and not _has_one_stem(second[0]) and against_chance(second):
        return Proposal([first])
    return Proposal(fitting, _SEVERAL_CODES)


def _grids(columns: Sequence[Column]) -> Iterator[Codes]:
    for cut in (-1, -2, -3, 1, 2, 3):
        ends: dict[tuple[str, ...], dict[tuple[str, ...], Column]] = defaultdict(dict)
        for column in columns:
            if len(tokens := words.tokens(column.heading)) > abs(cut):
                ends[tokens[:cut]][tokens[cut:]] = column
        grids: dict[frozenset[tuple[str, ...]], Codes] = defaultdict(list)
        for row in ends.values():
            grids[frozenset(row)].append([row[end] for end in sorted(row)])
        yield from (grid for grid in grids.values() if len(grid) > 1 and len(grid[0]) > 1)


def _has_one_stem(columns: Sequence[Column]) -> bool:
    return len({words.stem(column.heading) for column in columns}) == 1


def _of_one_stem(columns: Sequence[Column]) -> Proposal | None:
    """Such as Coder 1 and Coder 2, or tone_a and tone_b."""
    stems = defaultdict(list)
    for column in columns:
        stems[words.stem(column.heading)].append(column)
    groups = [
        group
        for stem, group in stems.items()
        if stem and len(group) > 1 and (are_named([group]) or _linked(group))
    ]
    groups = [group for group in groups if are_named([group])] or groups
    if not groups:
        return None
    tokens = [words.tokens(column.heading) for column in groups[0]]
    places = sum(len(set(place)) > 1 for place in zip(*tokens, strict=True))
    is_one_rater = not are_named(groups) and words.rater_named(groups[0][0].heading)
    readings, size = [groups], len(set(tokens))
    if 1 < size < len(tokens) and tokens == tokens[:size] * (len(tokens) // size):
        readings = [[groups[0][at : at + size] for at in range(0, len(tokens), size)]]
    is_doubtful = groups[1:] or is_one_rater or size < len(tokens) or (places > 1 and tokens[2:])
    return Proposal(readings, _SEVERAL_CODES if is_doubtful else None)


def _unlike(columns: Sequence[Column], linked: Codes) -> Proposal:
    if not linked:
        pair = [[list(columns)]] if len(columns) == 2 else []
        return Proposal(pair, "no two columns share their labels")
    if len(linked) > 1:
        return Proposal([[group] for group in linked], "several sets share their labels")
    [group] = linked
    if len(group) == 2 or are_named(linked):
        return Proposal([linked])
    names = listed(column.name for column in group)
    parts: list[Codes] = [[group[1:]], [group[:-1]]]
    if len(group) <= _MOST_LEFT_OUT_IN_TURN:
        parts = [[list(others)] for others in combinations(group, len(group) - 1)]
    if len(group) % 2 == 0 and not group[0].heading:
        parts = [[group[at : at + 2] for at in range(0, len(group), 2)]]
    elif len(group) > 3 and not any(beats_chance(column, group) for column in group):
        return Proposal(
            [linked], f"{names} agree no better than chance, as one rater's codes would"
        )
    return Proposal([linked, *parts], f"{names} share their labels, but one may be no rater")
