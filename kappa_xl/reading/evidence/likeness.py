"""Whether two columns could be two raters. Agreement only ever casts doubt: it picks no column."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from kappa_xl.core.cohen import cohen_kappa
from kappa_xl.core.errors import UndefinedError
from kappa_xl.core.table import CountTable, count_pairs
from kappa_xl.reading.columns import Column

# A scale of 0 to 10 is still grades.
MOST_GRADES = 11
# With fewer, real ratings show any pattern by chance.
FEWEST_ITEMS = 8
# In a small sample, this much passes for agreement although it is not significant.
_FAIR = 0.35
_GOOD = 0.6
_MOST_COMPARED, _MOST_TABULATED = 8, 50


def share_labels(first: Column, second: Column) -> bool:
    """A fifth of each one's labels occur in the other, or their measurements overlap."""
    pair = (first, second)
    if all(
        c.is_measured or (c.is_whole and c.distinct > min(MOST_GRADES, len(c) / 2)) for c in pair
    ):
        return bool(
            max(np.nanmin(c.numbers) for c in pair) <= min(np.nanmax(c.numbers) for c in pair)
        )
    common = first.tally.keys() & second.tally.keys()
    return all(5 * sum(c.tally[key] for key in common) >= c.tally.total() > 0 for c in pair)


def is_on_the_scale(column: Column, other: Column) -> bool:
    """As `share_labels`, but of measurements a mere overlap is not enough."""
    if column.is_numeric and other.is_numeric and other.distinct > MOST_GRADES:
        middle = np.median(column.numbers[~np.isnan(column.numbers)])
        return bool((other.numbers <= middle).any() and (other.numbers >= middle).any())
    return share_labels(column, other)


def beats_chance(column: Column, others: Sequence[Column]) -> bool:
    pairs = list(_agreements(column, others))
    if not pairs:
        return True  # nothing speaks against it
    agreement, items = np.mean(pairs, axis=0)
    return bool(agreement >= min(_FAIR, 2 / math.sqrt(items)))


def agrees_well(column: Column, others: Sequence[Column]) -> bool:
    """With at least one of the others."""
    return any(agreement >= _GOOD for agreement, _ in _agreements(column, others))


def stacks_raters(column: Column, rated: Sequence[Column]) -> bool:
    """Its values split the rows into equal lists, which agree row by row as raters' would."""
    if not 2 <= column.distinct <= len(column) / FEWEST_ITEMS:
        return False
    parts = np.flatnonzero(column.uses)
    if np.ptp(column.uses[parts]):
        return False
    first, second = (np.flatnonzero(column.index == part) for part in parts[:2])
    pairs = [_agreement(each.take(first), each.take(second)) for each in rated]
    return all(pair and pair[0] >= max(_FAIR, 2 / math.sqrt(pair[1])) for pair in pairs)


def _agreements(column: Column, others: Sequence[Column]) -> Iterator[tuple[float, float]]:
    rest = [other for other in others if other is not column][:_MOST_COMPARED]
    return filter(None, (_agreement(column, other) for other in rest))


def _agreement(first: Column, second: Column) -> tuple[float, float] | None:
    """Kappa, or for numbers their correlation if that is more, and on how many items."""
    both = (first.hashes != hash("")) & (second.hashes != hash(""))
    n: float = int(both.sum())
    labels, codes = np.unique([first.hashes[both], second.hashes[both]], return_inverse=True)
    a, b = codes.reshape(2, int(n))
    if len(labels) > _MOST_TABULATED:
        agreement = float(np.mean(a == b))
    else:
        try:
            kappa = cohen_kappa(CountTable(count_pairs(a, b, len(labels))))
        except UndefinedError:
            return None
        agreement = kappa.estimate
        # With more categories an item tells more, so count it as kappa's own test does.
        n = max(n, (kappa.z / agreement) ** 2) if agreement > 0 else n
    if first.is_numeric and second.is_numeric and np.ptp(a) and np.ptp(b):
        agreement = max(agreement, np.corrcoef(first.numbers[both], second.numbers[both])[0, 1])
    return agreement, n
