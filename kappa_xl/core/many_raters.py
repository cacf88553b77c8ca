"""Chance-corrected agreement among any number of raters, with gaps, after Gwet (2014).

Every coefficient is 1 - observed disagreement / chance disagreement. They differ only in their
model of chance, which each gives item by item for the standard error and the interval.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kappa_xl.core.beta_interval import pseudo_items
from kappa_xl.core.distances import Distance, Nominal, SquaredDifference, SquaredRatio, tally
from kappa_xl.core.errors import InputError, UndefinedError
from kappa_xl.core.intervals import DEFAULT_LEVEL, Interval, as_level, t_interval
from kappa_xl.core.options import choose
from kappa_xl.core.ratings import Ratings
from kappa_xl.core.table import Codes, Floats
from kappa_xl.core.units import INTERVALS, UnitSums, rate
from kappa_xl.core.weights import Weights, WeightsLike, as_weights

METRICS = ("nominal", "ordinal", "interval", "ratio")
# Beyond these places lies only noise, which must not move a result across a cut-off.
PLACES = 14
NOTHING_TO_COMPARE = "No item has two ratings, so there is nothing to compare."


@dataclass(frozen=True, eq=False, repr=False)
class Coefficient:
    """A coefficient of agreement among many raters, as `fleiss_kappa` and its kin return it.

    Attributes
    ----------
    estimate : float
    n : int
        The items with two or more ratings. No other item counts.

    Examples
    --------
    >>> result = fleiss_kappa([["a", "a", "a"], ["b", "b", "b"]] * 10)
    >>> result
    Coefficient(estimate=1.0, n=20)
    >>> round(result.confidence_interval().low, 2)
    0.78
    """

    _given: Ratings
    _distance: Distance
    _chance: Floats  # each item's chance disagreement
    _guess: Floats  # the shares of a rater who guesses
    # Alpha weighs ratings equally, not items, and draws its chance pairs without replacement.
    _weighs_ratings: bool = False

    def __post_init__(self) -> None:
        if not self._expected > 0:
            raise UndefinedError(
                "The coefficient is not defined, because all raters used one and the same "
                "category; report the raw agreement, or add items from other categories."
            )

    def __repr__(self) -> str:
        return f"Coefficient(estimate={self.estimate}, n={self.n})"

    @property
    def _ratings(self) -> Ratings:
        return self._given.paired

    @property
    def n(self) -> int:
        return self._ratings.n_items

    @cached_property
    def estimate(self) -> float:
        return without_noise(1 - self._correction * float(self._observed.mean()) / self._expected)

    def standard_error(self) -> float:
        """Gwet's linearised standard error."""
        self._need_two_items("A standard error")
        mean, excess = float(self._observed.mean()), self._item_weights - 1
        observed = self._observed - mean * self._correction * excess
        chance = self._item_weights * self._chance - self._expected * excess
        influence = (observed - 2 * mean / self._expected * chance) / self._expected
        error = float(influence.std(ddof=1)) / math.sqrt(self.n)
        return error if error >= 10.0**-PLACES else 0.0

    def confidence_interval(
        self,
        level: float = DEFAULT_LEVEL,
        method: str = "beta",
        clusters: Iterable[object] | None = None,
    ) -> Interval:
        """Return the confidence interval.

        Parameters
        ----------
        level : float
        method : {"beta", "t"}
            The beta interval is this project's own. Gwet's t matches other programs, and is too
            narrow when disagreements are few.
        clusters : list, array or series, optional
            An id for each item, of its patient or other independent unit.
        """
        level = as_level(level)
        self._need_two_items("An interval")
        ratings = self._given.in_clusters(clusters)
        if choose(method, INTERVALS, "method") == "t" and ratings.clusters is None:
            return t_interval(self.estimate, self.standard_error(), self.n - 1, level)
        return self.sums(ratings.paired.clusters).confidence_interval(level, method)

    def sums(self, clusters: Codes | None) -> UnitSums:
        """Return the sums in these clusters of the items that are used, or for each such item."""
        return UnitSums(
            self.estimate,
            self._correction * self._observed,
            self._item_weights * (2 * self._chance - self._expected),
            np.ones(self.n),
            pseudo_items(self._distance, self._guess, len(self._ratings.code) / self.n),
        ).by(clusters)

    def _need_two_items(self, what: str) -> None:
        if self.n < 2:
            raise UndefinedError(f"{what} needs at least 2 items.")

    @cached_property
    def _item_weights(self) -> Floats | float:
        each = self._ratings.per_item
        return np.asarray(each / each.mean()) if self._weighs_ratings else 1.0

    @property
    def _correction(self) -> float:
        return 1 - 1 / len(self._ratings.code) if self._weighs_ratings else 1.0

    @cached_property
    def _observed(self) -> Floats:
        return self._item_weights * _disagreement(self._ratings, self._distance)

    @cached_property
    def _expected(self) -> float:
        return float((self._item_weights * self._chance).mean())


def fleiss_kappa(ratings: Ratings, weights: WeightsLike = None) -> Coefficient:
    """Fleiss (1971): by chance, all raters draw from the pooled shares of the categories."""
    rated, distance = _paired(ratings), rating_weights(ratings, weights).distance
    chance = _item_means(rated, distance.from_each(rated.shares))
    return Coefficient(ratings, distance, chance, rated.shares)


def conger_kappa(ratings: Ratings, weights: WeightsLike = None) -> Coefficient:
    """Conger (1980): by chance, each rater draws from their own shares."""
    if not ratings.knows_raters:
        raise UndefinedError("Conger's kappa needs to know who gave each rating.")
    rated, distance = _paired(ratings), rating_weights(ratings, weights).distance
    size = rated.scale.size
    own = tally(rated.rater, rated.code, size)
    per_rater = np.bincount(rated.rater)
    shares = own.times / per_rater[own.group]
    # From each code of a rater to the other raters' shares: to everyone's, less their own.
    to_others = (
        distance.from_each(np.bincount(own.code, shares, size).astype(np.float64))[own.code]
        - distance.to_own_group(own) / per_rater[own.group]
    )
    rater_means = np.bincount(own.group, shares * to_others)
    influence = (to_others - rater_means[own.group]) * rated.n_items / per_rater[own.group]
    entry = np.searchsorted(own.group * size + own.code, rated.rater * np.int64(size) + rated.code)
    raters = np.count_nonzero(per_rater)
    chance = rater_means.sum() + np.bincount(rated.item, influence[entry])
    return Coefficient(ratings, distance, chance / (raters * (raters - 1)), rated.shares)


def gwet_ac(ratings: Ratings, weights: WeightsLike = None) -> Coefficient:
    """Gwet's (2008) AC1, which with weights is AC2."""
    rated, checked = _paired(ratings), rating_weights(ratings, weights)
    chance = 1 - float(checked.gwet_factor) * _item_means(rated, 1 - rated.shares)
    return Coefficient(ratings, checked.distance, chance, np.full(checked.size, 1 / checked.size))


def brennan_prediger(ratings: Ratings, weights: WeightsLike = None) -> Coefficient:
    """Brennan and Prediger (1981): by chance, all categories are equally likely."""
    rated, checked = _paired(ratings), rating_weights(ratings, weights)
    chance = np.full(rated.n_items, float(1 - checked.uniform_chance))
    return Coefficient(ratings, checked.distance, chance, np.full(checked.size, 1 / checked.size))


def krippendorff_alpha(ratings: Ratings, metric: str = "nominal") -> Coefficient:
    """Krippendorff (2011). The standard error takes the ordinal metric's ranks as fixed."""
    metric = choose(metric, METRICS, "metric")
    _paired(ratings)  # which refuses ratings with nothing to compare
    return _alpha(ratings, _metric(metric, ratings))


def weighted_alpha(ratings: Ratings, weights: WeightsLike = None) -> Coefficient:
    """Krippendorff's alpha with the weights that the other coefficients take."""
    return _alpha(ratings, rating_weights(ratings, weights).distance)


def pairwise_agreement(ratings: Ratings) -> float:
    """The share of an item's pairs of ratings that are the same, averaged over the items."""
    return 1 - float(_disagreement(_paired(ratings), Nominal()).mean())


def pairwise_sums(ratings: Ratings) -> UnitSums:
    """Return that share with its interval, by cluster or by item."""
    rated = _paired(ratings)
    return rate(_disagreement(rated, Nominal()), np.ones(rated.n_items)).by(rated.clusters)


def fleiss_z(ratings: Ratings, weights: WeightsLike = None) -> float:
    """The statistic that tests Fleiss' kappa = 0 (Fleiss, Nee and Landis 1979).

    If all ratings are independent, each pair adds the same variance, and no two pairs are
    correlated. That extends their formula to gaps and to weights.
    """
    estimate, rated = fleiss_kappa(ratings, weights).estimate, _paired(ratings)
    distance, shares = rating_weights(ratings, weights).distance, rated.shares
    from_each = distance.from_each(shares)
    mean = float(shares @ from_each)
    of_a_pair = distance.mean_square(shares) - 2 * float(shares @ from_each**2) + mean**2
    variance = of_a_pair * float((1 / _pairs(rated)).sum()) * 2 / (mean * rated.n_items) ** 2
    return estimate / math.sqrt(variance)


def rating_weights(ratings: Ratings, weights: WeightsLike) -> Weights:
    """Built-in weights need every step of the scale. A matrix needs only the order."""
    scale = ratings.scale
    ordered = scale.ordered if isinstance(weights, str) else scale.ranked
    return as_weights(weights, scale.size, ordered=ordered)


def without_noise(estimate: float) -> float:
    return round(estimate, PLACES) + 0.0  # adding 0 turns -0.0 into 0.0


def _paired(ratings: Ratings) -> Ratings:
    if ratings.n_used == 0:
        raise UndefinedError(NOTHING_TO_COMPARE)
    return ratings.paired


def _pairs(rated: Ratings) -> Floats:
    """Each item's ordered pairs of ratings."""
    return rated.per_item * (rated.per_item - 1.0)


def _item_means(rated: Ratings, by_category: Floats) -> Floats:
    """Average a figure of the categories over each item's ratings."""
    entries = rated.by_item
    return np.bincount(entries.group, entries.times * by_category[entries.code]) / rated.per_item


def _disagreement(rated: Ratings, distance: Distance) -> Floats:
    """The mean distance between two ratings of each item."""
    entries = rated.by_item
    sums = np.bincount(entries.group, entries.times * distance.to_own_group(entries))
    return sums / _pairs(rated)


def _alpha(ratings: Ratings, distance: Distance) -> Coefficient:
    rated = _paired(ratings)
    shares = rated.uses / len(rated.code)
    chance = _item_means(rated, distance.from_each(shares))
    return Coefficient(ratings, distance, chance, shares, True)


def _metric(metric: str, ratings: Ratings) -> Distance:
    scale = ratings.scale
    if metric == "nominal":
        return Nominal()
    if metric == "ordinal":
        if not scale.ranked and scale.size > 2:
            raise InputError("The ordinal metric needs an order; list the categories in order.")
        return SquaredDifference(np.cumsum(ratings.uses) - ratings.uses / 2)
    values = scale.numbers(f"The {metric} metric")
    return SquaredDifference(values) if metric == "interval" else SquaredRatio(values)
