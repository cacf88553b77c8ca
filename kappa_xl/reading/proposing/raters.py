"""Proposing which columns are the raters, and of which codes, where each row is an item."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import quoted
from kappa_xl.reading import words
from kappa_xl.reading.applying.wide import nameless_code
from kappa_xl.reading.checks.arithmetic import FEWEST_ROWS
from kappa_xl.reading.columns import Column
from kappa_xl.reading.doubts import Topic
from kappa_xl.reading.frame import names_of
from kappa_xl.reading.proposing.candidates import agree_by_chance_only, linked, share_labels
from kappa_xl.reading.proposing.draft import Draft, Roles
from kappa_xl.reading.setup import Role

# The raters' columns of each code.
Codes: TypeAlias = list[list[Column]]


def propose_raters(candidates: Sequence[Column], roles: Roles, draft: Draft) -> None:
    """Give the role of ratings to the likeliest of the candidates."""
    codes = _by_headings(candidates, draft)
    if draft.store.is_chosen and len(codes) < 2 and linked(candidates) == [list(candidates)]:
        roles.give(Role.RATINGS, candidates)
        return
    codes = codes or _by_labels(candidates, roles, draft)
    for number, raters in enumerate(codes, 1):
        roles.give(Role.RATINGS, raters, nameless_code(number))
    used = [column for raters in codes for column in raters]
    unused = [column for column in roles.free() if not column.holds_dates]
    if alike := [c for c in unused if any(_could_join(c, raters) for raters in codes)]:
        cause = f"{names_of(alike)} may hold ratings too, but is proposed as not used."
        draft.doubt(Topic.COLUMNS, cause, alike)
    counts = [column for column in unused if column in candidates and column.is_whole]
    if counts and len(roles.frame.rows) < FEWEST_ROWS and not roles.having(Role.FREQUENCY):
        cause = f"With so few rows, {names_of(counts)} may say how many items each row stands for."
        draft.doubt(Topic.COLUMNS, cause, counts)
    if are_named(codes):
        return
    if rivals := [column for group in linked(unused) for column in group if column in candidates]:
        cause = f"{names_of(rivals)} share their labels too, but are proposed as not used."
        draft.doubt(Topic.COLUMNS, cause, rivals)
    for column in (each for each in unused if words.is_just(each.heading, words.RATER)):
        cause = f"{quoted(column.name)} seems to name the raters, so the others may be codes."
        draft.doubt(Topic.COLUMNS, cause, [column])
    strangers = [column for raters in codes for column in agree_by_chance_only(raters)]
    labels = draft.setup.labels
    is_settled = draft.setup.is_confirmed or labels.split or labels.sets or labels.same
    if strangers and not (is_settled or roles.having(Role.FREQUENCY)):
        cause = f"The agreement of {names_of(strangers)} is no better than chance, as that of "
        draft.doubt(Topic.COLUMNS, cause + "one rater's codes would be.", used)


def _could_join(column: Column, raters: Sequence[Column]) -> bool:
    if not column.tally:
        return False
    is_id = column.is_unique and words.names_items(column.heading)
    has_new_rater = words.rater_named(column.heading) not in (
        "",
        *(words.rater_named(rater.heading) for rater in raters),
    )
    is_measured = any(rater.is_measured or rater.is_unique for rater in raters)
    shares = share_labels(column, raters[0]) and (is_measured or not column.is_unique)
    return has_new_rater or (shares and not is_id)


def are_named(codes: Codes) -> bool:
    """Whether the headings call each column a rater."""
    return all(words.name_raters([column.heading for column in raters]) for raters in codes)


def _by_headings(columns: Sequence[Column], draft: Draft) -> Codes:
    """Return the sets of columns whose headings differ in one word, as cost_1 and cost_2 do."""
    if in_turn := _repeated_in_turn(columns):
        cause = "The same headings stand more than once, so they may be those of several codes."
        draft.doubt(Topic.COLUMNS, cause, columns)
        return in_turn
    readings = sorted(_readings(columns), key=_likelihood, reverse=True)
    if not readings:
        return []
    best = readings[0]
    used = {column for raters in best for column in raters}
    rivals = [r for r in readings[1:] if len(r) > 1 and used.issuperset(r[0])]
    if not are_named(best) and any(not agree_by_chance_only(rival[0]) for rival in rivals):
        cause = "The columns that share labels hold more than one code, and may pair up otherwise."
        draft.doubt(Topic.COLUMNS, cause, columns)
    elif len(best) == 1 and not are_named(best) and words.rater_named(best[0][0].heading):
        draft.doubt(Topic.COLUMNS, f"{names_of(best[0])} may be one rater's codes.", best[0])
    elif not _are_numbered(best) and not are_named(best) and len(best[0]) > 2:
        cause = f"{names_of(best[0])} share their labels, but one may be no rater."
        draft.doubt(Topic.COLUMNS, cause, best[0])
    return best


def _repeated_in_turn(columns: Sequence[Column]) -> Codes:
    headings = [words.tokens(column.heading) for column in columns]
    size = len(set(headings))
    if not (1 < size < len(headings) and headings == headings[:size] * (len(headings) // size)):
        return []
    return [list(columns[at : at + size]) for at in range(0, len(columns), size)]


def _readings(columns: Sequence[Column]) -> list[Codes]:
    """Return each way to take the one word in which headings differ for the rater's name."""
    families: dict[tuple[str, ...], dict[Column, str]] = defaultdict(dict)
    for column in columns:
        tokens = words.tokens(column.heading)
        for at, word in enumerate(tokens):
            if len(tokens) > 1 or words.is_a_number_or_letter(word):
                families[(*tokens[:at], "", *tokens[at + 1 :])][column] = word
    for column in columns:  # the first rater may have no number, as in GRADE and GRADE2
        family = families.get((*words.tokens(column.heading), ""), {})
        if column.heading and family and all(word.isdigit() for word in family.values()):
            family[column] = "1"
    readings: list[tuple[set[str], Codes]] = []
    for family in families.values():
        raters, names = [column for column in columns if column in family], set(family.values())
        if len(names) < max(len(raters), 2) or not (are_named([raters]) or linked(raters)):
            continue
        for others, codes in readings:
            is_apart = not any(column in code for code in codes for column in raters)
            if is_apart and len(others & names) > 1:
                codes.append(raters)
                break
        else:
            readings.append((names, [raters]))
    return [codes for _, codes in readings]


def _likelihood(codes: Codes) -> tuple[bool, bool, int, int]:
    """Raters go by a word for rater, or else by a number or a letter, most often at the end."""
    first, second = (words.tokens(column.heading) for column in codes[0][:2])
    differs_last = first[:-1] == second[:-1]
    return are_named(codes), _are_numbered(codes), sum(map(len, codes)), differs_last


def _are_numbered(codes: Codes) -> bool:
    stems = {tuple(word for word in words.stem(c.heading) if word != "#") for c in codes[0]}
    return len(stems) == 1


def _by_labels(candidates: Sequence[Column], roles: Roles, draft: Draft) -> Codes:
    """Return the columns that share their labels, where the headings do not tell."""
    groups = linked(candidates)
    if not groups and len(candidates) != 2:
        raise InputError(_no_raters(roles))
    if not groups:
        if not draft.setup.labels.same:
            cause = f"{names_of(candidates)} do not share their labels, and may be no raters."
            draft.doubt(Topic.COLUMNS, cause, candidates)
        return [list(candidates)]
    group = max(groups, key=len)
    raters = [c for c in group if words.VERDICT.isdisjoint(words.tokens(c.heading))]
    if len(group) == 2 or len(raters) < 2:
        raters = group
    if len(raters) > 2 and not are_named([raters]):
        cause = f"{names_of(raters)} share their labels, but one may be no rater."
        draft.doubt(Topic.COLUMNS, cause, raters)
    return [raters]


def _no_raters(roles: Roles) -> str:
    columns = roles.frame.columns
    for column in columns:
        if not column.distinct and words.rater_named(column.heading):
            return f"{quoted(column.name)} is empty, and agreement needs two raters."
    return (
        f"No two of the columns {names_of(columns)} share their labels, so it is not clear which "
        "are the raters. Name them; or if this is one rater's work, give the other raters' "
        "files too."
    )


def named_codes(roles: Roles) -> None:
    """Call each code by the words that its raters' headings share, if they tell the codes apart."""
    codes = list(roles.codes().values())
    names = []
    for raters in codes:
        headings = [column.heading for column in raters]
        # By itself, a stem such as Bewerter or Instrument may be the raters' and no code.
        is_telling = len(raters) > 1 and (len(codes) > 1 or words.name_raters(headings))
        names.append(words.shared_code(headings) if is_telling else "")
    given = list(roles.codes())
    roles.take_back(Role.RATINGS)
    for number, (raters, name, own) in enumerate(zip(codes, names, given, strict=True), 1):
        if own in ("", nameless_code(number)):
            own = name if name and names.count(name) == 1 else nameless_code(number)
        roles.give(Role.RATINGS, raters, own)
