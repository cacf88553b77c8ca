"""What a proposal's cells hold: the labels of each code, and a digest of all that is used."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kappa_xl.core.errors import KappaError
from kappa_xl.core.table import MAX_CATEGORIES, CountTable
from kappa_xl.reading.applying.table import table_in, typed_table
from kappa_xl.reading.cells import DATES, error_in, trimmed
from kappa_xl.reading.coding import codebook
from kappa_xl.reading.columns import Column
from kappa_xl.reading.frame import frame_of
from kappa_xl.reading.labels import BLANK, codes_in, in_natural_order, is_text, label_key, spelling
from kappa_xl.reading.proposing import Proposal
from kappa_xl.reading.setup import Labels, Layout, Role, Setup
from kappa_xl.reading.sources.store import Store, cells_of

# More different numbers than this are too many to look through.
_MOST_NUMBERS_LISTED = 101
_MOST_NAMES_REMEMBERED = 500
_DIGEST_LENGTH = 12


class Found(NamedTuple):
    label: str
    # In how many cells. The categories of counts have none.
    times: int | None = None


class Names(NamedTuple):
    """The values in a column that names the raters or the groups, or that filters the rows."""

    column: Column
    source: int
    # A spelling of each, by its key.
    spellings: dict[str, str]

    def entry(self, key: str | None = None) -> str:
        """Return the text by which a Setup remembers one value, or else the column."""
        return f"{label_key(self.column.name)}\0{key!r}"

    @property
    def as_seen(self) -> list[str]:
        return [self.entry(), *map(self.entry, self.spellings)]


def names_found(proposal: Proposal, store: Store) -> Iterator[Names]:
    setup = proposal.setup
    for at, (source, frame) in enumerate(zip(setup.sources, proposal.frames, strict=False)):
        letters = {each.name for each in source.having(Role.RATER, Role.GROUP, Role.TRIAL)}
        columns = [column for column in frame.columns if column.letter in letters]
        if setup.where:
            whole = frame_of(cells_of(source, store), source)
            columns += [whole.find([name])[0] for name, _ in setup.where]
        for column in columns:
            if column.distinct <= _MOST_NAMES_REMEMBERED:
                spellings = {k: spelling(column.values[i]) or BLANK for i, k in column.keys.items()}
                yield Names(column, at, spellings)


def first_rater_in(proposal: Proposal) -> str | None:
    """Return the name in the first row, where a column names just two raters."""
    for source, frame in zip(proposal.setup.sources, proposal.frames, strict=False):
        letters = {each.name for each in source.having(Role.RATER)}
        for column in frame.columns:
            if column.letter in letters and column.distinct == 2:
                return column.text(0) or None
    return None


def labels_found(proposal: Proposal, code: str, store: Store) -> list[Found]:
    """Return a code's labels in their natural order. Measured numbers are not labels."""
    setup = proposal.setup
    if table := count_table_of(setup, store):
        return [Found(spelling(label)) for label in table.labels or ()]
    if setup.layout is Layout.COUNTS:
        headings = (column.heading for column in setup.sources[0].having(Role.CATEGORY))
        return [Found(heading) for heading in headings if heading]
    spellings = _spellings(list(_columns_of(code, proposal)), setup.labels_of(code))
    texts = list(filter(is_text, spellings))
    keys = list(spellings)
    if setup.analysis.are_measurements or len(keys) - len(texts) > _MOST_NUMBERS_LISTED:
        keys = texts
    if len(keys) > MAX_CATEGORIES:
        return []
    ordered = sorted(in_natural_order(keys), key=lambda key: key == BLANK)
    return [Found(spellings[key].most_common(1)[0][0], spellings[key].total()) for key in ordered]


def count_table_of(setup: Setup, store: Store) -> CountTable | None:
    """Return the Setup's count table as it stands, or None if it has none that can be read."""
    try:
        if setup.typed_counts is not None:
            return typed_table(setup.typed_counts)
        if setup.layout is Layout.TABLE:
            return table_in(cells_of(setup.sources[0], store), setup.sources[0])
    except KappaError:  # the proposal's obstacle says why
        return None
    return None


def _columns_of(code: str, proposal: Proposal) -> Iterator[Column]:
    for source, frame in zip(proposal.setup.sources, proposal.frames, strict=False):
        letters = {each.name for each in source.having(Role.RATINGS) if each.code == code}
        letters |= {each.name for each in source.having(Role.REFERENCE)}
        yield from (column for column in frame.columns if column.letter in letters)


def _spellings(columns: Sequence[Column], labels: Labels) -> dict[str, Counter[str]]:
    """Return how often each label is spelt in each way, by its key."""
    book, mark = codebook(labels.categories), labels.split or labels.sets
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for column in columns:
        for at, key in column.keys.items():
            cell = column.values[at]
            if error_in(cell) or isinstance(cell, DATES):
                continue
            texts = codes_in(cell, mark) if mark and key else [spelling(cell) if key else BLANK]
            for text in texts:
                found[book.key(text, label_key(text))][trimmed(text)] += int(column.uses[at])
    return found


def digest_of_cells(proposal: Proposal, store: Store) -> str:
    """Return a short text that changes if any cell that the analysis uses does."""
    digest = hashlib.sha256()
    if table := count_table_of(proposal.setup, store):
        digest.update(repr((table.labels, table.counts.tolist())).encode())
    for source, frame in zip(proposal.setup.sources, proposal.frames, strict=False):
        used = {each.name for each in source.columns if each.role is not Role.NOT_USED}
        for column in frame.columns:
            if column.letter in used:
                texts = np.array(list(map(spelling, column.values)), dtype=object)[column.index]
                digest.update("\0".join([*texts, "\n"]).encode(errors="replace"))
    return digest.hexdigest()[:_DIGEST_LENGTH]
