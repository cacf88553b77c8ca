"""Rates of agreement from each item's two ratings, so that they can be summed over clusters."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kappa_xl.core.binary import Rate
from kappa_xl.core.ratings import MISSING, Ratings
from kappa_xl.core.table import Codes, CountTable, Floats
from kappa_xl.core.units import UnitSums, rate


class RatedPairs(NamedTuple):
    """Two raters' codes: for each item, or for each cell of a table with its count."""

    first: Codes
    second: Codes
    is_complete: NDArray[np.bool_]
    clusters: Codes | None = None
    times: Floats | None = None

    @classmethod
    def of_ratings(cls, ratings: Ratings, first: int = 0, second: int = 1) -> Self:
        codes = ratings.by_rater[[first, second]]
        return cls(codes[0], codes[1], (codes != MISSING).all(axis=0), ratings.clusters)

    @classmethod
    def of_table(cls, table: CountTable) -> Self:
        rows, columns = np.nonzero(table.counts)
        times = table.counts[rows, columns].astype(np.float64)
        return cls(rows, columns, np.ones(len(rows), dtype=bool), None, times)

    def sums(self, is_hit: NDArray[np.bool_], among: NDArray[np.bool_] | bool = True) -> UnitSums:
        """Return the share of hits among these items, by cluster or by item."""
        totals = (self.is_complete & among).astype(np.float64)
        return rate(totals * ~is_hit, totals, times=self.times).by(self.clusters)

    def share(
        self, is_hit: NDArray[np.bool_], among: NDArray[np.bool_] | bool = True
    ) -> Rate | UnitSums:
        """Return that share with Wilson's interval, or with clusters the beta interval."""
        if self.clusters is not None:
            return self.sums(is_hit, among)
        times = np.ones(len(is_hit)) if self.times is None else self.times
        counted = self.is_complete & among
        return Rate(int(times[counted & is_hit].sum()), int(times[counted].sum()))

    def raw_agreement(self) -> Rate | UnitSums:
        return self.share(self.first == self.second)

    def sensitivity(self, category: int) -> Rate | UnitSums:
        """Return the share of the second rater's items of a category that the first gave it too."""
        return self.share(self.first == category, self.second == category)

    def precision(self, category: int) -> Rate | UnitSums:
        """Return the share of the first rater's items of a category that the second gave it too."""
        return self.share(self.second == category, self.first == category)

    def specific_agreement(self, category: int) -> UnitSums:
        """Return the chance that the other rater gives a category where one of them does."""
        first, second = (
            (codes == category) & self.is_complete for codes in (self.first, self.second)
        )
        ratings = (first.astype(np.float64) + second) / 2
        sizes = self.is_complete.astype(np.float64)
        return rate((first != second) / 2, ratings, sizes, self.times).by(self.clusters)
