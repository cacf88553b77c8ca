"""Whether a table's categories stand in an order that somebody chose, as weights need."""

from collections.abc import Sequence

import numpy as np

from kappa_xl.core.table import Integers
from kappa_xl.reading.evidence import words
from kappa_xl.reading.labels import in_natural_order, is_text

_FEWEST_CONFUSIONS, _SURPRISING_Z = 3, 1.5


def is_alphabetical(keys: Sequence[str], counts: Integers) -> bool:
    """A program sorted them as text: 1, 10, 2, or high, low, mid.

    Mild, moderate, severe is in that order too, but there neighbours are confused most.
    """
    if len(keys) < 3 or list(keys) != sorted(keys):
        return False
    if not any(map(is_text, keys)) or len(set(map(words.stem, keys))) == 1:
        return not any(map(is_text, keys)) and list(keys) != in_natural_order(keys)
    table = counts.astype(np.float64)
    by_chance = np.outer(table.sum(axis=1), table.sum(axis=0))
    seen, expected = table + table.T, by_chance + by_chance.T
    row, column = np.nonzero(abs(np.subtract.outer(*[np.arange(len(keys))] * 2)) > 1)
    far, near = (row, column), (row, column + np.sign(row - column))
    n, share = seen[far] + seen[near], expected[far] / np.maximum(expected[far] + expected[near], 1)
    is_surprising = seen[far] - n * share > _SURPRISING_Z * np.sqrt(n * share * (1 - share))
    return bool((is_surprising & (seen[far] >= _FEWEST_CONFUSIONS)).any())
