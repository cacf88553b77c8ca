"""Ratings into what the analyses take: one dataset for each code, and for each group."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kappa_xl.core.errors import InputError, OutOfRangeError, Question, Reading
from kappa_xl.core.options import listed, quoted
from kappa_xl.core.ratings import Ratings, group_members, with_active_raters
from kappa_xl.core.table import MAX_CATEGORIES, Codes, CountTable
from kappa_xl.reading.coding import Codebook, codebook
from kappa_xl.reading.columns import Column
from kappa_xl.reading.evidence.spellings import several_codes
from kappa_xl.reading.labels import BLANK, NOT_RATED, codes_in, label_key, shown, spelling
from kappa_xl.reading.request import Request

MAX_GROUPS = 1_000


@dataclass(frozen=True)
class Dataset:
    """What one analysis takes. `item_name` tells a user which item has a given number."""

    name: str
    data: Ratings | CountTable
    item_name: Callable[[int], str] = str
    # What was rated, if the file names it, and in which group, as in "site = North".
    code: str = ""
    group: str = ""
    cautions: Sequence[str] = ()


@dataclass(frozen=True)
class Study:
    source: str
    notes: list[str]
    datasets: list[Dataset]


def settled(doubts: Iterable[Question], book: Codebook, naming: Sequence[object] = ()) -> list[str]:
    """Ask where another reading clearly fits, or where we chose the columns. The rest are cautions.

    `naming` are the options that name the columns that we chose.
    """
    cautions = []
    for doubt in doubts:
        if (doubt.is_clear or naming) and not book.is_confirmed:
            if doubt.is_clear or not doubt.readings:
                doubt.hint = "If they are ratings as they stand, add --layout ratings."
            else:
                doubt.readings.append(Reading("If they are ratings as they stand", tuple(naming)))
            raise doubt
        cautions.append(str(doubt))
    return cautions


def not_rated_notes(columns: Sequence[Column], book: Codebook) -> list[str]:
    """NA means not rated by convention, but Na is sodium too."""
    found: Counter[str] = Counter()
    for column in columns:
        for at, key in column.keys.items() if column.distinct <= MAX_CATEGORIES else ():
            if key and book.key(column.values[at], key) in book.not_rated:
                found[spelling(column.values[at]).strip()] += int(column.uses[at])
    note = f"Read as not rated, unless --categories lists it: {listed(found)}."
    note += f" Cells: {found.total():,}."
    return [note] * bool(found.keys() and set(map(label_key, found)) & NOT_RATED)


def with_same(columns: Sequence[Column], request: Request) -> list[Column]:
    """Read each label of --same as its partner, also among the several codes of a cell."""
    partners, mark = request.partners, request.split
    if not partners:
        return list(columns)
    if chained := partners.keys() & map(label_key, partners.values()):
        raise InputError(f"--same has {listed(chained)} on both sides; name the final label.")
    used = {key for column in columns for key in column.keys.values()}
    if mark:
        cells = (column.values[at] for column in columns for at in column.keys)
        used = {label_key(code) for cell in cells for code in codes_in(cell, mark)}
    if unused := partners.keys() - used:
        raise InputError(f"--same names {listed(sorted(unused))}, which is no rating here.")

    def merged(cell: object) -> object:
        if not mark:
            return partners.get(label_key(cell), cell)
        return mark.join(partners.get(label_key(c), c) for c in codes_in(cell, mark))

    return [column.mapped(merged) for column in columns]


def by_code(
    columns: Sequence[Column], request: Request
) -> Iterator[tuple[str, list[Column], Codebook]]:
    """The columns as they are, or with --split one set for each code: present or absent."""
    mark, book = request.split, request.book
    if not mark:
        yield "", list(columns), book
        return

    def rated(cell: object) -> dict[str, str]:
        parts = codes_in(cell, mark)
        return {label_key(part): part for part in parts if label_key(part) not in book.not_rated}

    sets = {c.values[at]: rated(c.values[at]) for c in columns for at in c.keys}
    codes = {key: part for each in sets.values() for key, part in each.items() if key}
    if unknown := book.declared and codes.keys() - book.declared.keys():
        raise InputError(f"--categories does not list {listed(sorted(unknown))}.")
    if not 0 < len(codes) <= MAX_CATEGORIES:
        raise OutOfRangeError(
            f"--split finds {len(codes):,} codes, and takes 1 to {MAX_CATEGORIES:,}."
        )
    settled(several_codes(list(codes.values()), None), book)  # the cells may have another mark
    for key in sorted(codes):
        marks = {cell: ("absent", "present")[key in found] for cell, found in sets.items() if found}
        yield (
            str(shown(codes[key])),
            [c.mapped(marks.get) for c in columns],
            codebook(("absent", "present")),
        )


def by_group(
    whole: Dataset, by: Column | None, item_rows: Codes | None = None
) -> Iterator[Dataset]:
    """`item_rows` has a row of each item. Groups keep the whole scale, so weights mean the same."""
    ratings = whole.data
    if by is None or not isinstance(ratings, Ratings):
        yield whole
        return
    if by.is_unique and by.filled[0] and 2 * by.distinct < len(by):
        raise InputError(f"{quoted(by.name)} names each group only once; fill it in on every row.")
    by = by if item_rows is None else by.take(item_rows)
    groups, first_rows = by.numbered()
    if (count := len(first_rows)) > MAX_GROUPS:
        raise OutOfRangeError(
            f"{quoted(by.name)} has {count:,} different values and the limit is {MAX_GROUPS:,} "
            "groups; give --by a column that sorts the items into a few."
        )
    for items, entries in zip(
        group_members(groups, count), group_members(groups[ratings.item], count), strict=True
    ):
        item = np.searchsorted(items, ratings.item[entries])
        rater, code = ratings.rater[entries], ratings.code[entries]
        part = with_active_raters(
            replace(ratings, item=item, rater=rater, code=code, n_items=len(items))
        )
        group = f"{by.name} = {by.text(items[0]) or BLANK}"
        name, item_name = f"{whole.name}, {group}", _renamed(whole, items)
        yield replace(whole, name=name, data=part, item_name=item_name, group=group)


def _renamed(whole: Dataset, items: Codes) -> Callable[[int], str]:
    return lambda number: whole.item_name(int(items[number]))
