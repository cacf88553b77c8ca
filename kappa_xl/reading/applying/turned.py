"""A row for each rater and a column for each item."""

from dataclasses import replace
from functools import partial

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import listed, quoted
from kappa_xl.reading.applying.items import Items, rater_order
from kappa_xl.reading.applying.relabelling import relabelled
from kappa_xl.reading.applying.wide import columns_by_code, study_of
from kappa_xl.reading.columns import Column, encode
from kappa_xl.reading.datasets import Study
from kappa_xl.reading.frame import Frame
from kappa_xl.reading.labels import label_key
from kappa_xl.reading.setup import Role, Setup


def read(frame: Frame, setup: Setup) -> Study:
    """Return a dataset for each code."""
    [source] = setup.sources
    names = [f"row {number}" for number in frame.rows]
    for column in frame.having(source, Role.RATER):
        names = [column.text(row) or name for row, name in enumerate(names)]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"The rater {quoted(twice)} has two rows; leave one out.")
    order = rater_order(list(map(label_key, names)), setup)
    studies = []
    for code, items in columns_by_code(frame, source).items():
        raters = [_row_of(items, row, names[row]) for row in order]
        parts = [(code, relabelled(raters, setup.labels_of(code)))]
        item_names = [item.name for item in items]
        studies.append(study_of(parts, setup, Items(item_names.__getitem__), code_in_name=True))
    return Study(
        "",
        [f"Read with a row for each rater: {listed(names, 30)}."],
        [dataset for study in studies for dataset in study.datasets],
        [coded for study in studies for coded in study.coded],
    )


def _row_of(items: list[Column], row: int, name: str) -> Column:
    column = encode([item[row] for item in items], name)
    return replace(column, place=partial(_place, items, row))


def _place(items: list[Column], row: int, item: int) -> str:
    return items[item].place(row)
