"""Raw ratings, held as one entry per rating so that gaps cost nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from kappa_xl.core.distances import Tally, tally
from kappa_xl.core.errors import InputError
from kappa_xl.core.options import quoted
from kappa_xl.core.table import Codes, CountTable, Floats, Label, count_pairs

MISSING = -1
_NO_IDS = frozenset({"", "None", "nan", "<NA>", "NA"})


@dataclass(frozen=True, eq=False)
class Scale:
    """The categories. A category's code is its position here."""

    labels: tuple[Label, ...]
    # Each label's value, or NaN where it is not a number.
    values: Floats
    declared: bool = False
    # How each label was spelled, where that is known.
    spellings: tuple[tuple[str, ...], ...] = ()

    @property
    def merged(self) -> list[tuple[str, ...]]:
        return [each for each in self.spellings if len(each) > 1]

    @property
    def size(self) -> int:
        return len(self.labels)

    @cached_property
    def ranked(self) -> bool:
        """The order is known, though perhaps not every step of the scale."""
        return self.declared or bool(np.isfinite(self.values).all() and (self._steps > 0).all())

    @property
    def ordered(self) -> bool:
        """Positions stand for equal steps: the scale was declared, or is evenly spaced numbers."""
        if self.declared or not self.ranked:
            return self.declared
        first = self._steps[:1]
        return bool((abs(self._steps - first) <= 1e-9 * first).all())

    @cached_property
    def _steps(self) -> Floats:
        return np.diff(self.values / 2)  # halved, so that no difference overflows

    def numbers(self, purpose: str) -> Floats:
        """The labels' values, scaled by a power of 2 so that no square overflows."""
        for code in np.flatnonzero(np.isnan(self.values))[:1]:
            raise InputError(f"{purpose} needs numbers, but {quoted(self.labels[code])} is text.")
        exponent = np.frexp(np.abs(self.values).max(initial=0))[1]
        return np.asarray(np.ldexp(self.values, -exponent))

    def narrowed(self, used: NDArray[np.bool_]) -> tuple["Scale", Codes]:
        """The scale less the categories that are not used, and each old code's new one.

        A declared category stays, and so does a step between two used ones on an even scale.
        """
        if self.declared or used.all():
            return self, np.arange(self.size, dtype=np.int32)
        between = np.logical_or.accumulate(used) & np.logical_or.accumulate(used[::-1])[::-1]
        kept = between if self._only(between).ordered else used
        return self._only(kept), np.cumsum(kept, dtype=np.int32) - 1

    def _only(self, kept: NDArray[np.bool_]) -> "Scale":
        labels, spellings = (
            tuple(compress(self.labels, kept)),
            tuple(compress(self.spellings, kept)),
        )
        return replace(self, labels=labels, values=self.values[kept], spellings=spellings)

    def table(self, first: Codes, second: Codes) -> CountTable:
        """Count two raters' codes for the same items."""
        return CountTable(count_pairs(first, second, self.size), self.labels, self.ordered)


@dataclass(frozen=True, eq=False)
class Ratings:
    """Raw ratings, as `read_ratings` returns them.

    Rating i is rater[i]'s code[i] for item[i]. An item's only rating shows no agreement, and is
    not held.

    Attributes
    ----------
    n_used, n_dropped : int
        The items with two or more ratings, and with fewer.
    raters : tuple of str

    Examples
    --------
    >>> ratings = read_ratings([[1, 1], [2, 2], [2, None]])
    >>> ratings.n_used, ratings.n_dropped
    (2, 1)
    """

    item: Codes
    rater: Codes
    code: Codes
    n_items: int
    raters: tuple[str, ...]
    scale: Scale
    # Counts by category do not say who gave which rating.
    knows_raters: bool = True
    # Each item's independent unit, such as its patient, where the items are not independent.
    clusters: Codes | None = None

    @cached_property
    def per_item(self) -> Codes:
        """How many ratings each item has."""
        return np.bincount(self.item, minlength=self.n_items)

    @cached_property
    def n_used(self) -> int:
        """Items with two or more ratings: only those show agreement."""
        return int(np.count_nonzero(self.per_item >= 2))

    @property
    def n_dropped(self) -> int:
        return self.n_items - self.n_used

    @cached_property
    def paired(self) -> "Ratings":
        """The items that are used, numbered afresh."""
        if not self.n_dropped:
            return self
        return self.of_items(self.per_item > 0)

    def of_items(self, is_kept: NDArray[np.bool_]) -> "Ratings":
        """Return the ratings of these items, numbered afresh."""
        own = is_kept[self.item]
        return replace(
            self,
            item=(np.cumsum(is_kept) - 1)[self.item[own]],
            rater=self.rater[own],
            code=self.code[own],
            n_items=int(np.count_nonzero(is_kept)),
            clusters=None if self.clusters is None else self.clusters[is_kept],
        )

    def of_pair(self, first: int, second: int) -> "Ratings":
        """Return two raters' ratings of the items that both rated, on the same scale."""
        codes = self.by_rater[[first, second]]
        items = np.flatnonzero((codes != MISSING).all(axis=0))
        return replace(
            self,
            item=np.tile(items, 2),
            rater=np.repeat([0, 1], len(items)),
            code=codes[:, items].ravel(),
            raters=(self.raters[first], self.raters[second]),
        )

    def in_clusters(self, ids: Iterable[object] | None) -> "Ratings":
        """Return the ratings with the independent unit that each item has an id of, if any."""
        if ids is None:
            return self
        if isinstance(ids, np.ndarray) and ids.dtype.kind in "iu":  # which have no gaps
            clusters, gaps = np.unique(ids.ravel(), return_inverse=True)[1], []
        else:
            listed = ids.tolist() if hasattr(ids, "tolist") else list(ids)
            numbers = {each: number for number, each in enumerate(dict.fromkeys(listed))}
            clusters = np.fromiter(map(numbers.__getitem__, listed), np.intp)
            # As text, so that NaN and a data frame's NA need no comparing.
            gaps = [number for each, number in numbers.items() if str(each) in _NO_IDS]
        if len(clusters) != self.n_items:
            raise InputError(
                f"There are {self.n_items:,} items, but {len(clusters):,} cluster ids."
            )
        for item in np.flatnonzero(np.isin(clusters, gaps) & (self.per_item > 0))[:1]:
            raise InputError(f"Item {item + 1} has no cluster id; give every item one.")
        return replace(self, clusters=clusters)

    @property
    def n_clusters(self) -> int | None:
        """How many clusters have an item that is used."""
        if self.clusters is None:
            return None
        return int(np.count_nonzero(np.bincount(self.clusters[self.per_item > 0])))

    @cached_property
    def by_rater(self) -> Codes:
        """Each rater's code for every item."""
        codes = np.full((len(self.raters), self.n_items), MISSING, dtype=self.code.dtype)
        codes[self.rater, self.item] = self.code
        return codes

    @cached_property
    def by_item(self) -> Tally:
        return tally(self.item, self.code, self.scale.size)

    @cached_property
    def uses(self) -> Codes:
        """How many ratings each category has."""
        return np.bincount(self.code, minlength=self.scale.size)

    @cached_property
    def shares(self) -> Floats:
        """Each category's share of an item's ratings, averaged over the items."""
        entries = self.by_item
        portions = entries.times / self.per_item[entries.group]
        return np.bincount(entries.code, portions, self.scale.size) / self.n_used

    @cached_property
    def totals_by_rater(self) -> Codes:
        size, raters = self.scale.size, len(self.raters)
        cells = self.rater.astype(np.intp)
        cells *= size
        cells += self.code
        return np.bincount(cells, minlength=raters * size).reshape(raters, size)

    def codes_of(self, rater: int) -> Codes:
        """One rater's code for every item."""
        codes = np.full(self.n_items, MISSING, dtype=self.code.dtype)
        own = self.rater == rater
        codes[self.item[own]] = self.code[own]
        return codes

    def table(self, first: int = 0, second: int = 1) -> CountTable:
        """The count table of two raters, over the items that both rated."""
        return self.scale.table(self.codes_of(first), self.codes_of(second))

    @cached_property
    def pair_tables(self) -> dict[tuple[int, int], CountTable]:
        """The count table of every pair of raters."""
        own, tables = group_members(self.rater, len(self.raters)), {}
        for first in range(len(own) - 1):
            codes = self.codes_of(first)
            for second, theirs in enumerate(own[first + 1 :], first + 1):
                tables[first, second] = self.scale.table(
                    codes[self.item[theirs]], self.code[theirs]
                )
        return tables

    def disputed_items(self) -> Codes:
        """The items whose ratings are not all the same."""
        any_code = np.empty(self.n_items, dtype=self.code.dtype)
        any_code[self.item] = self.code
        disputed = np.zeros(self.n_items, dtype=bool)
        disputed[self.item[self.code != any_code[self.item]]] = True
        return np.flatnonzero(disputed)

    def of_each(self, items: Codes) -> Iterator[tuple[int, dict[int, int]]]:
        """Each of these items, with its code from each rater who rated it."""
        found: dict[int, dict[int, int]] = {item: {} for item in items.tolist()}
        for at in np.flatnonzero(np.isin(self.item, items)).tolist():
            found[int(self.item[at])][int(self.rater[at])] = int(self.code[at])
        return iter(found.items())


def paired_ratings(
    item: Codes, rater: Codes, code: Codes, n_items: int, raters: tuple[str, ...], scale: Scale
) -> Ratings:
    """Items with one rating count for nothing, nor do a category or a rater that only they have."""
    ratings = Ratings(item, rater, code, n_items, raters, scale)
    if (ratings.per_item == 1).any():
        kept = ratings.per_item[item] > 1
        scale, new_codes = scale.narrowed(np.bincount(code[kept], minlength=scale.size) > 0)
        ratings = Ratings(item[kept], rater[kept], new_codes[code[kept]], n_items, raters, scale)
    return with_active_raters(ratings)


def with_active_raters(ratings: Ratings) -> Ratings:
    """Without the raters who have no rating. With no ratings at all, the raters stay."""
    if len(ratings.raters) == 2:
        return ratings
    is_active = np.bincount(ratings.rater, minlength=len(ratings.raters)) > 0
    if is_active.all() or not is_active.any():
        return ratings
    rater = (np.cumsum(is_active) - 1)[ratings.rater]
    return replace(ratings, rater=rater, raters=tuple(compress(ratings.raters, is_active)))


def group_members(groups: Codes, count: int) -> list[Codes]:
    """The positions that hold each of the numbers below `count`."""
    ends = np.cumsum(np.bincount(groups, minlength=count))
    return np.split(np.argsort(groups, kind="stable"), ends[:-1])
