"""The analysis of variance of items by raters. With gaps it is Henderson's (1953) method III."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kappa_xl.core.errors import InputError, UndefinedError
from kappa_xl.core.ratings import Ratings
from kappa_xl.core.table import Codes, Floats


@dataclass(frozen=True, eq=False)
class Scores:
    """Rating i is rater[i]'s value[i] for item[i]. The values are about their mean, in `unit`s."""

    item: Codes
    rater: Codes
    value: Floats
    unit: float

    @cached_property
    def per_item(self) -> Codes:
        return np.bincount(self.item)

    @cached_property
    def per_rater(self) -> Codes:
        return np.bincount(self.rater)

    @property
    def is_complete(self) -> bool:
        return len(self.value) == len(self.per_item) * len(self.per_rater)

    @cached_property
    def item_means(self) -> Floats:
        return np.bincount(self.item, self.value) / self.per_item

    @cached_property
    def within_items(self) -> Floats:
        """Each rating minus its item's mean."""
        return self.value - self.item_means[self.item]

    @cached_property
    def within_raters(self) -> Floats:
        """Each rating minus its rater's mean."""
        return self.value - (np.bincount(self.rater, self.value) / self.per_rater)[self.rater]

    @cached_property
    def residuals(self) -> Floats:
        """What is left of each rating once both its item and its rater are allowed for."""
        offsets = self._rater_offsets()[self.rater]
        item_offsets = np.bincount(self.item, offsets) / self.per_item
        return np.asarray(self.within_items - offsets + item_offsets[self.item])

    def squares(self, deviations: Floats) -> float:
        """Return their sum of squares, which is 0 where it is only the noise of decimals."""
        total = float(deviations @ deviations)
        return total if total > 1e-26 * float(self.value @ self.value) else 0.0

    def _rater_offsets(self) -> Floats:
        sums = np.bincount(self.rater, self.within_items)
        if self.is_complete:
            return sums / self.per_rater
        from scipy.sparse import csr_array  # slow to import, and most runs never need it

        shares = csr_array((self.per_item[self.item] ** -0.5, (self.item, self.rater)))
        equations = np.diag(self.per_rater) - (shares.T @ shares).toarray()
        offsets, _, rank, _ = np.linalg.lstsq(equations, sums, rcond=1e-10)
        if rank < len(sums) - 1:
            raise InputError(
                "Some raters share no item with the others, so their offsets cannot be told from "
                "those of their items; use form 1 of the ICC."
            )
        return np.asarray(offsets)


def scores_of(ratings: Ratings) -> Scores:
    """Return the measurements of the items that have two or more."""
    values, rated = ratings.scale.numbers("The ICC"), ratings.paired
    raters = np.cumsum(np.bincount(rated.rater) > 0) - 1
    if rated.n_items < 2 or raters[-1] < 1:
        raise UndefinedError("The ICC needs at least 2 items and 2 raters.")
    largest = np.abs(values).max()
    unit = float(np.abs(ratings.scale.values).max() / largest) if largest else 1.0
    scores = values[rated.code]
    scores = scores - scores[0]  # equal ratings become exactly 0
    return Scores(rated.item, raters[rated.rater], scores - scores.mean(), unit)
