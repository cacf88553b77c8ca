"""Kappa over a chosen set of pairs of columns, each of which guesses from its own shares.

With no gaps, one pair gives Cohen's kappa and all pairs give Conger's.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from kappa_xl.core.beta_interval import pseudo_items
from kappa_xl.core.errors import UndefinedError
from kappa_xl.core.many_raters import NOTHING_TO_COMPARE, rating_weights, without_noise
from kappa_xl.core.ratings import MISSING, Ratings
from kappa_xl.core.table import Codes
from kappa_xl.core.units import Difference, UnitSums
from kappa_xl.core.weights import WeightsLike

Pairs = Sequence[tuple[int, int]]
# The chance that anyone among equal raters is named as an outlier is at most half of this.
_OUTLIER_ALPHA = 0.1


def kappa_of_pairs(
    ratings: Ratings,
    pairs: Pairs,
    weights: WeightsLike = None,
    *,
    spoiled: float = 1,
    among: Codes | None = None,
) -> UnitSums:
    """Return the kappa by cluster, or by item.

    `spoiled` is the share of the pairs that one slip spoils, and `among` marks the items to use.
    """
    checked = rating_weights(ratings, weights)
    distances, codes = checked.scaled, ratings.by_rater
    is_rated = codes != MISSING if among is None else (codes != MISSING) & among
    complete = [is_rated[a] & is_rated[b] for a, b in pairs]
    is_counted = np.zeros(codes.shape, dtype=bool)
    for (a, b), both in zip(pairs, complete, strict=True):
        is_counted[a] |= both
        is_counted[b] |= both
    if not is_counted.any():
        raise UndefinedError(NOTHING_TO_COMPARE)
    totals = np.array(
        [
            np.bincount(own[kept], minlength=checked.size)
            for own, kept in zip(codes, is_counted, strict=True)
        ]
    )
    counts = np.maximum(totals.sum(axis=1), 1)
    shares = totals / counts[:, None]
    from_each = shares @ distances
    observed, chance, sizes = np.zeros((3, ratings.n_items))
    # What each category of a column adds to the chance disagreement of its partners.
    influence, pooled = np.zeros(shares.shape), np.zeros(checked.size)
    for (a, b), both in zip(pairs, complete, strict=True):
        shared, expected = np.count_nonzero(both), float(shares[a] @ from_each[b])
        observed += both * distances[codes[a], codes[b]]
        chance += both * expected
        sizes += both
        influence[a] += shared / counts[a] * (from_each[b] - expected)
        influence[b] += shared / counts[b] * (from_each[a] - expected)
        pooled += shared * (shares[a] + shares[b])
    if not (by_chance := chance.sum()) > 0:
        raise UndefinedError("Kappa is not defined, because only one category was used.")
    for column in {each for pair in pairs for each in pair}:
        chance += is_counted[column] * influence[column][codes[column]]
    estimate = without_noise(1 - float(observed.sum() / by_chance))
    pseudo = pseudo_items(checked.distance, pooled / pooled.sum(), 2 / spoiled)
    return UnitSums(estimate, observed, chance, sizes, pseudo).by(ratings.clusters)


def kappas_against(
    ratings: Ratings, raters: tuple[int, int], reference: int, weights: WeightsLike = None
) -> Difference:
    """Return two raters' kappas against a reference, on the items that all three rated."""
    has_all = (ratings.by_rater[[*raters, reference]] != MISSING).all(axis=0)
    first, second = (
        kappa_of_pairs(ratings, [(at, reference)], weights, among=has_all) for at in raters
    )
    return Difference(first, second)


class AgainstTheRest(NamedTuple):
    """One rater's kappa with the others, and that minus the others' kappa among themselves."""

    items: int
    difference: Difference
    raters: int

    @property
    def is_outlier(self) -> bool:
        """Whether the rater agrees less, at a level that allows for looking at every rater."""
        return self.difference.confidence_interval(1 - _OUTLIER_ALPHA / self.raters).high < 0


def against_the_rest(ratings: Ratings, rater: int, weights: WeightsLike = None) -> AgainstTheRest:
    """Return the comparison on the items that this rater and two others rated."""
    others = [at for at in range(len(ratings.raters)) if at != rater]
    kept = (ratings.by_rater[rater] != MISSING) & (ratings.per_item > 2)
    own = kappa_of_pairs(ratings, [(rater, at) for at in others], weights, among=kept)
    among_others = list(combinations(others, 2))
    rest = kappa_of_pairs(ratings, among_others, weights, spoiled=2 / len(others), among=kept)
    return AgainstTheRest(int(kept.sum()), Difference(own, rest), len(ratings.raters))


def within_raters(
    ratings: Ratings, trials: Sequence[Sequence[int]], weights: WeightsLike = None
) -> UnitSums:
    """Return the agreement of each rater's trials with each other. `trials` has their columns."""
    repeated = [columns for columns in trials if len(columns) > 1]
    if not repeated:
        raise UndefinedError("Agreement within a rater needs two trials.")
    pairs = [pair for columns in repeated for pair in combinations(columns, 2)]
    spoiled = 2 * len(repeated) / sum(map(len, repeated))
    return kappa_of_pairs(ratings, pairs, weights, spoiled=spoiled)


def between_raters(
    ratings: Ratings, trials: Sequence[Sequence[int]], weights: WeightsLike = None
) -> UnitSums:
    """Return the agreement of different raters' trials."""
    pairs = [(a, b) for one, other in combinations(trials, 2) for a in one for b in other]
    return kappa_of_pairs(ratings, pairs, weights, spoiled=2 / len(trials))
