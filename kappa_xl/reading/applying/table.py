"""A table of counts, on a sheet or typed."""

import numpy as np

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import listed
from kappa_xl.core.table import MAX_CATEGORIES, CountTable
from kappa_xl.reading.checks.labels import may_mean_not_rated
from kappa_xl.reading.coding import codebook
from kappa_xl.reading.count_tables.table import MARGIN, count_table, read_count_table
from kappa_xl.reading.datasets import TABLE_NAME, Dataset, Relabelling, Study
from kappa_xl.reading.frame import in_words
from kappa_xl.reading.labels import NOT_RATED, label_key, scale_of, spelling
from kappa_xl.reading.setup import Labels, Source
from kappa_xl.reading.sheet import Sheet
from kappa_xl.reading.sources.store import Store


def read_typed(text: str, labels: Labels) -> Study:
    return Study("Typed counts", [], [_relabelled(typed_table(text), labels)])


def typed_table(text: str) -> CountTable:
    """Return the table of counts such as "20 5; 10 15"."""
    lines = text.replace(";", "\n").splitlines()
    rows = [cells for line in lines if (cells := line.replace(",", " ").split())]
    if len({len(row) for row in rows}) != 1:
        raise InputError('Give each row the same number of counts, as in "20 5; 10 15".')
    return read_count_table(rows, lambda row, column: f"row {row + 1}, column {column + 1}")


def table_in(sheet: Sheet, source: Source) -> CountTable:
    """Return the table in a source's cells, without the rows that it leaves out."""
    return table_on(sheet.take(np.flatnonzero(~np.isin(sheet.rows, source.skipped_rows or ()))))


def read(sheet: Sheet, source: Source, labels: Labels, store: Store) -> Study:
    notes = [
        *sheet.notes,
        "Read as a table of counts, with rater A in rows and rater B in columns.",
    ]
    if source.cells:
        notes.append(f"The table is in {source.cells.upper()}.")
    is_skipped = np.isin(sheet.rows, source.skipped_rows or ())
    if left_out := [int(sheet.rows[at]) for at in sheet.filled_rows() if is_skipped[at]]:
        notes.append(f"Left out: {in_words(left_out)}.")
    table = table_in(sheet, source)
    return Study(store.describe(source), notes, [_relabelled(table, labels)])


def table_on(sheet: Sheet) -> CountTable:
    """Return the table, read as a worksheet function would read these cells."""
    rows = sheet.filled_rows()
    if not rows.size:
        raise InputError("There is nothing in it.")
    if len(rows) > min(len(sheet.columns), MAX_CATEGORIES) + MARGIN:
        raise InputError(f"A count table is square, but this has {len(rows):,} rows.")
    sheet = sheet.take(np.arange(rows[-1] + 1))
    return count_table(sheet.grid(), sheet.place, refuses_unrated=False)


def may_be_not_rated(table: CountTable) -> list[str]:
    """Return the table's categories that may stand for no rating."""
    names = [spelling(label) for label in table.labels or ()]
    doubtful = may_mean_not_rated(names)
    return [name for name in names if name in doubtful or label_key(name) in NOT_RATED]


def _relabelled(table: CountTable, labels: Labels) -> Dataset:
    """Return the table with its categories merged, left out and ordered as the labels say.

    Declared categories name those of a table that has no headings.
    """
    book = codebook(labels.categories, labels.missing)
    if not (book.declared or labels.missing or labels.same):
        return Dataset(TABLE_NAME, table)
    if table.labels is None:
        return Dataset(TABLE_NAME, _named(table, labels))
    names = list(map(spelling, table.labels))
    finals = list(map(labels.final_label, names))
    left_out = {label_key(name) for name in not_rated_in(table, labels)}
    rated = [at for at, name in enumerate(finals) if label_key(name) not in left_out]
    # Each category's label by its key, in order.
    order = book.declared or {label_key(finals[at]): finals[at] for at in rated}
    if unknown := [finals[at] for at in rated if label_key(finals[at]) not in order]:
        raise InputError(f"The table has {listed(unknown)}, which the categories do not list.")
    position = {key: at for at, key in enumerate(order)}
    positions = [position[label_key(finals[at])] for at in rated]
    counts = np.zeros((len(order), len(order)), dtype=object)
    np.add.at(counts, np.ix_(positions, positions), table.counts[np.ix_(rated, rated)])
    if not counts.any():
        raise InputError("No counts are left in the table's rated categories.")
    changes = Relabelling(
        merged=[(name, final) for name, final in zip(names, finals, strict=True) if name != final],
        not_rated=[name for name in names if label_key(name) in left_out],
    )
    # Where a merged category stands in the order is the user's to say.
    is_ordered = bool(book.declared) or (table.ordered and not changes.merged)
    result = CountTable(counts, scale_of(order.values()).labels, is_ordered)
    return Dataset(TABLE_NAME, result, relabelling=changes)


def not_rated_in(table: CountTable, labels: Labels) -> list[str]:
    """Return the missing labels, and any that may mean not rated and that the categories omit."""
    declared = set(map(label_key, labels.categories))
    omitted = [name for name in may_be_not_rated(table) if label_key(name) not in declared]
    return [*labels.missing, *(omitted if declared else ())]


def _named(table: CountTable, labels: Labels) -> CountTable:
    if labels.missing or labels.same:
        raise InputError("The table has no headings, so no label can be merged or left out.")
    categories = scale_of(codebook(labels.categories).declared.values()).labels
    if len(categories) != table.size:
        raise InputError(f"The table has {table.size} categories, but {len(categories)} are named.")
    return CountTable(table.counts, categories)
