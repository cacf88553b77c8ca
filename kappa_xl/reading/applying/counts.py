"""A row for each item and a column for each category, which counts the raters who chose it."""

from kappa_xl.core.options import listed
from kappa_xl.reading.applying.items import Items, by_group
from kappa_xl.reading.coding import codebook
from kappa_xl.reading.counted import ratings_from_counts
from kappa_xl.reading.datasets import Dataset, Study
from kappa_xl.reading.frame import Frame
from kappa_xl.reading.setup import Role, Setup


def read(frame: Frame, setup: Setup) -> Study:
    [source] = setup.sources
    columns = frame.having(source, Role.CATEGORY)
    ratings = ratings_from_counts(columns, codebook(setup.labels.categories))
    items = Items.in_rows(frame, source)
    whole = Dataset("Counts by category", ratings, items.name)
    note = f"Read as counts of raters for: {listed(ratings.scale.labels, most=30)}."
    return Study("", [note], list(by_group(whole, items, only_complete=False)))
