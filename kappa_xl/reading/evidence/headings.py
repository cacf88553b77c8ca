"""Which row of a list holds its headings. Taken for an item, that row would change the result."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from string import ascii_lowercase

import numpy as np

from kappa_xl.core.errors import Question, Reading
from kappa_xl.core.options import listed, quoted
from kappa_xl.core.table import Codes
from kappa_xl.reading.cells import error_in
from kappa_xl.reading.coding import Codebook, Use
from kappa_xl.reading.columns import SAMPLE_ROWS, Column
from kappa_xl.reading.evidence import words
from kappa_xl.reading.evidence.ids import FEWEST_IDS
from kappa_xl.reading.evidence.likeness import FEWEST_ITEMS, agrees_well, beats_chance
from kappa_xl.reading.labels import is_text, label_key, spelling
from kappa_xl.reading.sheet import Sheet

# Titles and remarks are looked for among this many rows at either end.
MARGIN_ROWS = 30
_MOST_DECLARED = 60


def heading_rows(
    whole: Sheet, filled: Codes, book: Codebook, named: Collection[str] | None
) -> Codes:
    """Which of the `filled` rows hold the headings, and any units under them.

    `named` are the columns that the user asked for, or None where the user selected the raters.
    """
    if len(filled) < 2 or (named is None and type(whole.columns[0][filled[0]]) is float):
        return filled[:0]
    top = _Top(whole.take(filled[:SAMPLE_ROWS]), book)
    wanted = {label_key(name) for name in named or ()}
    has_wanted = [row for row in top.positions if wanted and wanted <= set(top.rows[row])]
    # A single letter may be meant as a column's letter, and be a label too.
    by_name = has_wanted and any(len(key) > 1 for key in wanted)
    heading = has_wanted[0] if by_name else top.widest_headings()
    if heading is None and (top.first_stands_out() or 0 in has_wanted):
        heading = 0
    if heading is None:
        if not (named or book.declared) and top.first_is_doubtful(is_selected=named is None):
            raise _headings_or_item(whole.take(filled), book, is_novel=False)
        return filled[:0]
    below = heading + 1
    while top.explains(below, heading, is_certain=bool(by_name) or top.says_headings(heading)):
        below += 1
    if top.is_rival(below, heading):
        raise Question(
            f"Rows {whole.rows[filled[heading]]} and {whole.rows[filled[below]]} both look like "
            "headings.",
            "Start the selection at the lower one; if it is an item, declare the categories.",
            Reading("To start at the lower one", ("--range", whole.area(filled[below], -1))),
        )
    if not (has_wanted or book.declared) and top.could_be_an_item(heading):
        raise _headings_or_item(whole.take(filled[heading:]), book, is_novel=True)
    return filled[heading:below]


def _headings_or_item(sheet: Sheet, book: Codebook, is_novel: bool) -> Question:
    """About the first row. One whose texts occur nowhere else is an item only if declared so."""
    filled = [column for column in sheet.columns if column.filled[0]]
    repeating = [column for column in filled if not column.is_unique]
    raters = repeating if repeating[1:] else filled
    cells, letters = tuple(c.text(0) for c in raters), tuple(c.letter for c in raters)
    as_headings = ("--raters", cells) if _all_differ(cells) else ("--range", sheet.area(1, -1))
    readings = [Reading("If it is headings", as_headings)]
    if not is_novel:
        run = (f"{letters[0]}:{letters[-1]}",) if letters == cells else letters
        readings.insert(0, Reading("If it is an item", ("--raters", run)))
    elif book.use is Use.UNSAID and sum(column.distinct for column in raters) <= _MOST_DECLARED:
        texts = {key: spelling(c.values[at]) for c in raters for at, key in c.keys.items()}
        labels = tuple(texts[key] for key in sorted(texts) if key not in book.not_rated)
        readings.insert(0, Reading("If it is an item", ("--categories", labels)))
    return Question(
        f"Row {sheet.rows[0]} ({listed(cells)}) could be headings or an item.",
        "If it is headings, leave it out or write them as Rater 1 and Rater 2; if it is an item, "
        "declare the categories.",
        *readings,
    )


def repeats_of(sheet: Sheet, heading: int, repeats: Codes) -> Codes:
    """Those of the rows that are its copies: lists pasted together repeat their headings."""
    for column in sheet.columns:
        repeats = repeats[column.index[repeats] == column.index[heading]]

    def is_only_a_heading(column: Column) -> bool:
        key = label_key(column[heading])
        others = (other for other in sheet.columns if other is not column)
        return (
            len(key) > 1
            and is_text(key)
            and column.uses[column.index[heading]] == len(repeats) + 1
            and not any(column[heading] in other.values for other in others)
        )

    # Under raters named A and B, a row of the labels A and B is a disagreement.
    return repeats if repeats.size and any(map(is_only_a_heading, sheet.columns)) else repeats[:0]


def doubts(raters: Sequence[Column]) -> Iterator[Question]:
    """Headings that were read as the first item, since they look like ratings."""
    if len(raters[0]) < FEWEST_ITEMS:
        return
    if all(column.is_numeric for column in raters):
        yield from _numbers(raters)
    elif not raters[0].heading:
        first = [column.labels[0] for column in raters]
        if set(map(len, first)) == {1} and "".join(first) in ascii_lowercase:
            cause = f"The letters from {raters[0].place(0)} may be headings, but count as ratings."
            yield Question(cause, "If they are headings, leave them out.", is_clear=False)
        yield from _on_one_side(raters[0], raters[1])
        yield from _on_one_side(raters[1], raters[0])


def _numbers(raters: Sequence[Column]) -> Iterator[Question]:
    """Such as 1 and 2, or two years, far from the measurements under them."""
    first, rest = np.hsplit(np.array([column.numbers for column in raters]), [1])
    steps = np.diff(first[:, 0])
    if (first % 1 == 0).all() and (steps > 0).all() and not np.isnan(rest).all():
        least, most, is_run = np.nanmin(rest), np.nanmax(rest), (steps == 1).all()
        gap = max(least - first.max(), first.min() - most) / max(most - least, 4)
        is_clear = bool(gap > (1 / 4 if is_run else 3))
        may_be = gap > 1 or (is_run and first.min() == 1 and first.max() > most)
        if (is_run and is_clear) or (may_be and not raters[0].heading):
            cause = f"The numbers from {raters[0].place(0)} look like headings."
            yield Question(cause, "If they are, leave them out.", is_clear=is_clear)


def _on_one_side(own: Column, other: Column) -> Iterator[Question]:
    """A heading that only one range has shifts it by a row."""
    if own.labels[0] and is_text(own.labels[0]) and own.is_alone(0) and not other.is_alone(0):
        rows = np.arange(min(len(own), SAMPLE_ROWS))
        is_shifted = agrees_well(own.take(rows[1:]), [other.take(rows[:-1])])
        if words.rater_named(own.text(0)) or (is_shifted and not beats_chance(own, [other])):
            yield Question(
                f"{quoted(own[0])} in {own.place(0)} looks like a heading, but stands beside a "
                "rating.",
                "Start each rater's cells in the same row.",
            )


class _Top:
    """The first rows of a list, as label keys."""

    def __init__(self, sheet: Sheet, book: Codebook) -> None:
        self.columns = [column.keys_by_row() for column in sheet.columns]
        self.rows = list(zip(*self.columns, strict=True))
        self.positions = range(min(len(self.rows) - 1, MARGIN_ROWS))
        # Repeated headings must not pass for labels, so copies of such a row count once.
        uses = Counter(
            key
            for row, copies in Counter(self.rows).items()
            for key in list(set(row))
            * (1 if _all_differ(row) and 10 * copies < 20 + len(self.rows) else copies)
        )
        self.known = {*book.not_rated, *book.declared, ""}
        self.rare = {key for key, rows in uses.items() if rows == 1} - self.known
        self.rare -= {key for key in self.rare if error_in(key.upper())}

    def filled(self, row: int) -> list[str]:
        return [key for key in self.rows[row] if key]

    def is_novel(self, row: int) -> bool:
        return all(key in self.rare and is_text(key) for key in self.filled(row))

    def is_over_numbers(self, row: int, column: int) -> bool:
        below = set(self.columns[column][row + 1 :]) - self.known - {self.rows[row][column]}
        return bool(below) and not any(map(is_text, below))

    def numbers_items(self, row: int) -> bool:
        """Over raters in rows, the headings are ids."""
        across = self.rows[row][1:]
        if not len(set(across)) == len(across) > 2 * FEWEST_IDS:
            return False
        below = {key for cells in self.rows[row + 1 :] for key in cells[1:]}
        return len(across) > 2 * len(below) or across == tuple(map(str, range(1, len(across) + 1)))

    def _names_raters(self, row: int) -> bool:
        return sum(bool(words.rater_named(key)) for key in self.rows[row]) > 1

    def says_headings(self, row: int) -> bool:
        return (
            not (words.ID | words.ITEM | words.LABEL).isdisjoint(self.rows[row])
            or self._names_raters(row)
            or any(key and self.is_over_numbers(row, at) for at, key in enumerate(self.rows[row]))
        )

    def widest_headings(self) -> int | None:
        """The widest row of texts found nowhere else, above the first item."""
        widths = {row: len(self.filled(row)) for row in self.positions}
        candidates = [
            row for row in self.positions if self.is_novel(row) or self.numbers_items(row)
        ]
        for row in sorted(candidates, key=lambda row: -widths[row]):
            is_first = all(
                widths[above] < widths[row] or above in candidates for above in range(row)
            )
            if is_first or (self.says_headings(row) and _all_differ(self.rows[row])):
                has_letters = any(map(str.isalpha, "".join(self.rows[row])))
                return row if has_letters or self.numbers_items(row) else None
        return None

    def could_be_an_item(self, row: int) -> bool:
        """Raters may agree on a rare label, or where such labels are many, each give another."""
        keys = self.filled(row)
        if len(keys) < 2 or self.says_headings(row) or any(map(words.names_items, keys)):
            return False
        shares = [
            np.mean([key in self.rare for key in column[row + 1 :]]) for column in self.columns
        ]
        usual = np.median([share for share in shares if share < 1] or shares)  # not of the ids
        return len(set(keys)) == 1 or bool(np.prod(np.maximum(shares, usual)) > 0.04)

    def _is_odd(self, row: int) -> bool:
        is_single = row in self.positions and self.rows.count(self.rows[row]) == 1
        return is_single and self.is_novel(row) and len(self.filled(row)) > 1

    def explains(self, row: int, heading: int, is_certain: bool) -> bool:
        """The row gives the headings' units, or repeats them in other words."""
        if not (self._is_odd(row) and _all_differ(self.rows[heading])):
            return False
        first, *ids = self.columns[0][row:]
        lacks_id = not first and len(set(ids)) == len(ids) >= FEWEST_IDS
        is_bracketed = all(key[0] in "([{" for key in self.filled(row)[-2:])
        return is_bracketed or (is_certain and (lacks_id or words.names_items(first)))

    def is_rival(self, below: int, heading: int) -> bool:
        """The row could be the headings, or a second row of them."""
        keys = self.filled(below)
        return self._is_odd(below) and (
            len(keys) < len(self.filled(heading))
            or _all_differ(self.rows[below])
            or all(self.is_over_numbers(below, at) for at in range(len(self.columns)))
            or keys[0] in words.LABEL
            or (len(self.rows) > 20 and self.rare <= {*keys, *self.rows[heading]})
        )

    def first_stands_out(self) -> bool:
        """The first row heads a column of ids, or has words and no label over numbers."""
        has_labels = not all(key in self.rare or key in self.known for key in self.rows[0])
        for at, (first, *rest) in enumerate(self.columns):
            is_word = first in self.rare and any(map(str.isalpha, first))
            are_ids = len(set(rest)) == len(rest) >= FEWEST_IDS and "." not in "".join(rest)
            if is_word and self.is_over_numbers(0, at) and (are_ids or not has_labels):
                return True
            if is_word and (words.is_just(first, words.RATER) or self._names_raters(0)):
                return True
            if are_ids and (first in words.ITEM | words.ID | words.RATER or (at, first) == (0, "")):
                return True
        return False

    def first_is_doubtful(self, is_selected: bool) -> bool:
        keys = self.filled(0)
        novel = [key for key in keys if key in self.rare and is_text(key)]
        letters = all(len(key) == 1 and key.isalpha() for key in keys)
        numbered = keys == [str(position) for position in range(len(keys))]  # as pandas writes
        if is_selected:
            is_alphabet = len(keys) > 2 and ascii_lowercase.startswith("".join(keys))
            return is_alphabet or 1 < len(set(novel)) == len(self.rare)
        is_odd = (novel and all(map(is_text, keys))) or letters or numbered
        return bool(is_odd) and _all_differ(self.rows[0])


def _all_differ(row: tuple[str, ...]) -> bool:
    filled = [key for key in row if key]
    return len(set(filled)) == len(filled) > 1
