"""Reading labels as a Setup says: merged, not rated, or as several codes in a cell."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kappa_xl.core.errors import InputError, OutOfRangeError
from kappa_xl.core.options import listed
from kappa_xl.core.table import MAX_CATEGORIES
from kappa_xl.reading.cells import error_in, trimmed
from kappa_xl.reading.coding import Codebook, codebook
from kappa_xl.reading.columns import Column
from kappa_xl.reading.datasets import Relabelling
from kappa_xl.reading.labels import BLANK, codes_in, label_key, shown, spelling
from kappa_xl.reading.setup import Labels

_ABSENT, _PRESENT = "absent", "present"


class Relabelled(NamedTuple):
    # The one code of several in a cell that the columns now mark, or nothing.
    code: str
    columns: list[Column]
    book: Codebook
    changes: Relabelling


def relabelled(columns: Sequence[Column], labels: Labels) -> Iterator[Relabelled]:
    """Yield the columns ready to be coded: once, or once for each of several codes in a cell."""
    book = codebook(labels.categories, labels.missing)
    mark = labels.split or labels.sets
    found = _labels_in(columns, mark)
    partners = _partners(labels)
    merged = [(found[key] or BLANK, partner) for key, partner in partners.items() if key in found]
    if merged:
        columns = [column.mapped(lambda cell: _merged(cell, partners, mark)) for column in columns]
        found = _labels_in(columns, mark)
    not_rated = [
        text for key, text in found.items() if key and book.key(text, key) in book.not_rated
    ]
    changes = Relabelling(merged, not_rated, as_sets=bool(labels.sets))
    if labels.split:
        for code, marked in _by_code(columns, labels.split, book):
            yield Relabelled(code, marked, codebook((_ABSENT, _PRESENT)), changes)
    elif labels.sets:
        as_sets = [column.mapped(lambda c: _as_set(c, labels.sets, book)) for column in columns]
        yield Relabelled("", as_sets, book, changes)
    else:
        yield Relabelled("", list(columns), book, changes)


def check_merges_occur(labels: Labels, changes: Iterable[Relabelling]) -> None:
    """Raise InputError for a label to be merged that no code has, since it is likely a typo."""
    used = {label_key(label) for each in changes for label, _ in each.merged} | {BLANK}
    if unused := [label for label, _ in labels.same if label_key(label) not in used]:
        raise InputError(f"{listed(unused)} is to be merged, but is no rating here.")


def _partners(labels: Labels) -> dict[str, str]:
    keys = {label_key(label): partner for label, partner in labels.same}
    return {"" if key == BLANK else key: partner for key, partner in keys.items()}


def _labels_in(columns: Sequence[Column], mark: str | None) -> dict[str, str]:
    """Return a spelling of each label that occurs, by its key."""
    found: dict[str, str] = {}
    for column in columns:
        for at, key in column.keys.items():
            cell = column.values[at]
            if mark and key:
                found = {label_key(code): trimmed(code) for code in codes_in(cell, mark)} | found
            elif key not in found:
                found[key] = trimmed(spelling(cell))
    return found


def _merged(cell: object, partners: dict[str, str], mark: str | None) -> object:
    key = label_key(cell)
    if not (mark and key):
        return partners.get(key, cell)
    return mark.join(partners.get(label_key(code), code) for code in codes_in(cell, mark))


def _rated_codes(cell: object, mark: str, book: Codebook) -> dict[str, str]:
    codes = {label_key(code): trimmed(code) for code in codes_in(cell, mark)}
    return {key: code for key, code in codes.items() if key and key not in book.not_rated}


def _as_set(cell: object, mark: str | None, book: Codebook) -> object:
    if error_in(cell) or not mark:
        return cell
    codes = _rated_codes(cell, mark, book)
    return mark.join(codes[key] for key in sorted(codes))


def _by_code(
    columns: Sequence[Column], mark: str, book: Codebook
) -> Iterator[tuple[str, list[Column]]]:
    """Yield each code that occurs, with columns that say whether it is present."""
    cells = {column.values[at] for column in columns for at in column.keys}
    sets = {cell: _rated_codes(cell, mark, book) for cell in sorted(cells, key=spelling)}
    codes = {key: code for each in sets.values() for key, code in each.items()}
    if unknown := book.declared and codes.keys() - book.declared.keys():
        raise InputError(f"The categories do not list {listed(sorted(unknown))}.")
    if not 0 < len(codes) <= MAX_CATEGORIES:
        raise OutOfRangeError(
            f"The cells hold {len(codes):,} codes, and there must be 1 to {MAX_CATEGORIES:,}."
        )
    for key in sorted(codes):
        marks = {
            cell: cell if error_in(cell) else _PRESENT if key in found else _ABSENT
            for cell, found in sets.items()
            if found
        }
        yield str(shown(codes[key])), [column.mapped(marks.get) for column in columns]
