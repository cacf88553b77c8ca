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
    """Return the study of counts such as "20 5; 10 15"."""
    lines = text.replace(";", "\n").splitlines()
    rows = [cells for line in lines if (cells := line.replace(",", " ").split())]
    if len({len(row) for row in rows}) != 1:
        raise InputError('Give each row the same number of counts, as in "20 5; 10 15".')
    table = read_count_table(rows, lambda row, column: f"row {row + 1}, column {column + 1}")
    return Study("Typed counts", [], [_in_declared_order(table, labels)])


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
    table = table_on(sheet.take(np.flatnonzero(~is_skipped)))
    return Study(store.describe(source), notes, [_in_declared_order(table, labels)])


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


def _in_declared_order(table: CountTable, labels: Labels) -> Dataset:
    """Arrange a table by the declared categories, or name its categories if it has no headings.

    A category that means not rated is left out by not declaring it.
    """
    declared = codebook(labels.categories).declared
    if not declared:
        return Dataset(TABLE_NAME, table)
    categories = scale_of(declared.values()).labels
    if table.labels is None:
        if len(categories) != table.size:
            raise InputError(
                f"The table has {table.size} categories, but {len(categories)} are named."
            )
        return Dataset(TABLE_NAME, CountTable(table.counts, categories))
    names = list(map(spelling, table.labels))
    order = {key: position for position, key in enumerate(declared)}
    not_rated = [name for name in may_be_not_rated(table) if label_key(name) not in order]
    rated = [at for at, name in enumerate(names) if name not in not_rated]
    if unknown := [names[at] for at in rated if label_key(names[at]) not in order]:
        raise InputError(f"The table has {listed(unknown)}, which the categories do not list.")
    positions = [order[label_key(names[at])] for at in rated]
    counts = np.zeros((len(categories), len(categories)), dtype=object)
    counts[np.ix_(positions, positions)] = table.counts[np.ix_(rated, rated)]
    changes = Relabelling(not_rated=not_rated)
    return Dataset(TABLE_NAME, CountTable(counts, categories), relabelling=changes)
