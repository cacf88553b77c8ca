"""Whether a table's categories stand in an order that somebody chose, as weights need."""

from collections.abc import Sequence

import numpy as np

from kappa_xl.core.table import Integers
from kappa_xl.reading import words
from kappa_xl.reading.labels import in_natural_order, is_text

_STEPS = (
    "absent negative",
    "low mild weak",
    "equivocal intermediate medium mid moderate",
    "high positive severe strong",
)
_RANKS = {word: rank for rank, step in enumerate(_STEPS) for word in step.split()}


def is_alphabetical(keys: Sequence[str], counts: Integers) -> bool:
    """A program sorted them as text: 1, 10, 2, or high, low, mid.

    Some scales run in that order too, but on those it is neighbours that are confused most.
    """
    if len(keys) < 3 or list(keys) != sorted(keys):
        return False
    if not any(map(is_text, keys)):
        return list(keys) != in_natural_order(keys)
    if len(set(map(words.stem, keys))) == 1 or all(map(words.ROMAN.fullmatch, keys[1:])):
        return False
    if len(ranks := [_RANKS[key] for key in keys if key in _RANKS]) > 2:
        return ranks not in (sorted(ranks), sorted(ranks, reverse=True))
    table = counts.astype(np.float64)
    by_chance = np.outer(table.sum(axis=1), table.sum(axis=0))
    seen, expected = table + table.T, by_chance + by_chance.T
    row, column = np.nonzero(abs(np.subtract.outer(*[np.arange(len(keys))] * 2)) > 1)
    far, near = (row, column), (row, column + np.sign(row - column))
    n, share = seen[far] + seen[near], expected[far] / np.maximum(expected[far] + expected[near], 1)
    z = 1.25 + len(keys) / 4  # more categories give chance more tries
    return bool((seen[far] - n * share > z * np.sqrt(n * share * (1 - share))).any())
