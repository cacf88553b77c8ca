"""Columns of labels into category codes on one scale."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from kappa_xl.core.errors import CellError, InputError
from kappa_xl.core.options import listed, quoted
from kappa_xl.core.ratings import MISSING, Ratings, Scale, paired_ratings
from kappa_xl.core.table import Codes
from kappa_xl.reading.cells import DATES, error_in, is_blank, pass_on_errors, trimmed
from kappa_xl.reading.columns import Column
from kappa_xl.reading.labels import (
    BLANK,
    NOT_RATED,
    in_natural_order,
    is_text,
    label_key,
    scale_of,
    shown,
    spelling,
)
from kappa_xl.reading.measurements import code_measurements


@dataclass(frozen=True)
class Codebook:
    """What the user said of the labels: the categories in order, and what means not rated."""

    declared: dict[str, object]
    not_rated: Collection[str]
    # The labels that were declared in several letter cases, which then count.
    cased: Collection[str] = ()
    # Those of `not_rated` that the user named.
    named_missing: frozenset[str] = frozenset()

    def key(self, cell: object, key: str) -> str:
        return trimmed(spelling(cell)) if key in self.cased else key


def codebook(categories: Iterable[object] | None, missing: Iterable[object] = ()) -> Codebook:
    cells = [] if categories is None else _several(categories)
    pass_on_errors([cells], lambda _, at: f"cell {at + 1} of the categories")
    declared: dict[str, object] = {}
    texts = {trimmed(cell) for cell in cells if isinstance(cell, str)}
    cased = {key for key, times in Counter(map(label_key, texts)).items() if times > 1}
    cased = set(filter(is_text, cased))
    for cell in cells:
        if isinstance(cell, DATES):
            raise InputError("A date or time cannot be a category; type the categories as text.")
        if is_blank(cell):
            continue
        key = "" if label_key(cell) == BLANK else label_key(cell)
        key = trimmed(str(cell)) if key in cased else key
        if key in declared:
            raise InputError(f"The category {quoted(shown(cell))} is declared twice; remove one.")
        declared[key] = cell
    missing = _several(missing)
    pass_on_errors([missing], lambda _, at: f"cell {at + 1} of the missing labels")
    named_missing = frozenset(label_key(cell) for cell in missing if not is_blank(cell))
    if both := named_missing & declared.keys():
        raise InputError(f"{listed(sorted(both))} cannot be both a category and missing.")
    return Codebook(
        declared, (NOT_RATED - declared.keys() - cased) | named_missing, cased, named_missing
    )


def code_columns(columns: Sequence[Column], book: Codebook) -> tuple[Scale, list[Codes]]:
    """Find the scale that the columns share, and each row's code on it."""
    measured = None if book.declared else code_measurements(columns, book.not_rated)
    scale, codes_of_values = measured or _code_labels(columns, book)
    return scale, [codes.take(c.index) for codes, c in zip(codes_of_values, columns, strict=True)]


def _code_labels(columns: Sequence[Column], book: Codebook) -> tuple[Scale, list[Codes]]:
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    own_keys = [{at: book.key(c.values[at], key) for at, key in c.keys.items()} for c in columns]
    for column, found in zip(columns, own_keys, strict=True):
        for at, key in found.items():
            if key not in book.not_rated:
                _check_rating(column, at, key, book)
                spellings[key][spelling(column.values[at])] += int(column.uses[at])
    keys = list(book.declared) or in_natural_order(spellings)
    scale = scale_of(
        book.declared.values()
        or (max(spellings[key], key=spellings[key].__getitem__) for key in keys),
        declared=bool(book.declared),
        spellings=tuple(tuple(spellings[key]) for key in keys),
    )
    codes = {key: code for code, key in enumerate(keys)}
    coded = []
    for column, found in zip(columns, own_keys, strict=True):
        lookup = np.full(len(column.values), MISSING, dtype=np.int32)
        lookup[list(found)] = [codes.get(key, MISSING) for key in found.values()]
        coded.append(lookup)
    return scale, coded


def ratings_from_columns(columns: Sequence[Column], book: Codebook) -> Ratings:
    """One column for each rater, one row for each item."""
    scale, coded = code_raters(columns, book)
    rows = np.arange(len(columns[0]), dtype=np.int32)
    rated = [
        slice(None) if codes.min(initial=0) != MISSING else codes != MISSING for codes in coded
    ]
    items = [rows[each] for each in rated]
    return paired_ratings(
        item=np.concatenate(items),
        rater=np.repeat(np.arange(len(columns), dtype=np.int32), list(map(len, items))),
        code=np.concatenate([codes[each] for codes, each in zip(coded, rated, strict=True)]),
        n_items=len(columns[0]),
        raters=tuple(column.name for column in columns),
        scale=scale,
    )


def code_raters(columns: Sequence[Column], book: Codebook) -> tuple[Scale, list[Codes]]:
    if len(columns) < 2:
        raise InputError("Agreement needs two or more raters; select one column for each.")
    check_same_length(columns)
    return code_columns(columns, book)


def check_same_length(columns: Sequence[Column]) -> None:
    for column in columns:
        if len(column) != len(columns[0]):
            raise InputError(
                f"There are {len(columns[0]):,} cells for {columns[0].name} but {len(column):,} "
                f"for {column.name}; select the same items for each rater."
            )


def _several(labels: object) -> list[object]:
    """One label by itself must not be taken apart into its characters."""
    return (
        list(labels) if isinstance(labels, Iterable) and not isinstance(labels, str) else [labels]
    )


def _check_rating(column: Column, at: int, key: str, book: Codebook) -> None:
    cell = column.values[at]
    if code := error_in(cell):
        raise CellError(code, column.place_of(at))
    if isinstance(cell, float) and math.isinf(cell):
        raise InputError(f"The infinity in {column.place_of(at)} is no rating; use None for a gap.")
    if isinstance(cell, DATES):
        raise InputError(
            f"The date or time in {column.place_of(at)} is not a rating; "
            "format the column as Text and type the rating again."
        )
    if book.declared and key not in book.declared:
        raise InputError(
            f"The rating {quoted(shown(cell))} in {column.place_of(at)} is not among the "
            f"categories ({listed(map(shown, book.declared.values()))}); correct it or declare it."
        )
