"""Bland and Altman's (1986) bias and limits of agreement, for two methods' measurements."""

import math
from typing import NamedTuple

import numpy as np

from kappa_xl.core.errors import OutOfRangeError, UndefinedError
from kappa_xl.core.intervals import (
    DEFAULT_LEVEL,
    Interval,
    as_level,
    normal_quantile,
    variance_limits,
)
from kappa_xl.core.ratings import Ratings
from kappa_xl.core.table import Codes, Floats

# The squares of larger numbers could overflow.
_LARGEST = 1e100
# With both, about 1% of sound samples get a caution.
_NOTABLE_CORRELATION, _SMALL_P = 0.3, 0.01


class NormalQuantile(NamedTuple):
    """The point z standard deviations from the mean of n normal differences."""

    mean: float
    sd: float
    n: int
    z: float

    @property
    def estimate(self) -> float:
        return self.mean + self.z * self.sd

    def confidence_interval(self, level: float = DEFAULT_LEVEL) -> Interval:
        """Exact, from the noncentral t (Carkeet 2015). At the mean that is Student's t."""
        from scipy.special import nctdtrit  # slow to import, and most runs never need it

        level, root = as_level(level), math.sqrt(self.n)
        quantiles = nctdtrit(self.n - 1, abs(self.z) * root, [(1 - level) / 2, (1 + level) / 2])
        low, high = sorted(self.mean + math.copysign(self.sd, self.z) * quantiles / root)
        return Interval(float(low), float(high), level, "exact" if self.z else "t")


class ClusteredLimit(NamedTuple):
    """A limit of agreement where each cluster has several pairs (Zou 2013).

    `bias` is that of the clusters' mean differences, and `within` the variance that they hide.
    """

    bias: NormalQuantile
    within: float
    within_degrees: int
    z: float

    @property
    def sd(self) -> float:
        return math.sqrt(self.bias.sd**2 + self.within)

    @property
    def estimate(self) -> float:
        return self.bias.mean + self.z * self.sd

    def confidence_interval(self, level: float = DEFAULT_LEVEL) -> Interval:
        level, between = as_level(level), self.bias.sd**2
        low_between, high_between = variance_limits(between, self.bias.n - 1, level)
        low_within, high_within = variance_limits(self.within, self.within_degrees, level)
        fall = math.hypot(between - low_between, self.within - low_within)
        rise = math.hypot(high_between - between, high_within - self.within)
        of_mean = normal_quantile(level) * self.bias.sd / math.sqrt(self.bias.n)
        inwards = math.hypot(of_mean, self.z * (self.sd - math.sqrt(max(self.sd**2 - fall, 0))))
        outwards = math.hypot(of_mean, self.z * (math.sqrt(self.sd**2 + rise) - self.sd))
        below, above = (inwards, outwards) if self.z > 0 else (outwards, inwards)
        return Interval(self.estimate - below, self.estimate + above, level, "mover")


class BlandAltman(NamedTuple):
    bias: NormalQuantile
    lower_limit: NormalQuantile | ClusteredLimit
    upper_limit: NormalQuantile | ClusteredLimit


def bland_altman(ratings: Ratings, level: float = DEFAULT_LEVEL) -> BlandAltman:
    """The first rater less the second. The limits hold the share `level` of the differences."""
    z = normal_quantile(as_level(level))
    means, differences = means_and_differences(ratings)
    if len(differences) < 2:
        raise UndefinedError("Limits of agreement need at least 2 items with both measurements.")
    # Less than this is left by decimals that a float cannot hold.
    noise = 1e-15 * np.abs(means).max()
    clusters = ratings.paired.clusters
    if clusters is not None and ratings.n_clusters != len(differences):
        return _by_cluster(differences, np.unique(clusters, return_inverse=True)[1], z, noise)
    bias = _mean_of(differences, noise)
    return BlandAltman(bias, bias._replace(z=-z), bias._replace(z=z))


def _mean_of(differences: Floats, noise: float) -> NormalQuantile:
    mean, sd = (
        float(each) if abs(each) > noise else 0.0
        for each in (differences.mean(), differences.std(ddof=1))
    )
    return NormalQuantile(mean, sd, len(differences), 0)


def _by_cluster(differences: Floats, clusters: Codes, z: float, noise: float) -> BlandAltman:
    sizes = np.bincount(clusters)
    if len(sizes) < 2:
        raise UndefinedError("Limits of agreement need at least 2 clusters.")
    means, degrees = np.bincount(clusters, differences) / sizes, len(differences) - len(sizes)
    pooled = float(((differences - means[clusters]) ** 2).sum()) / degrees
    bias, within = _mean_of(means, noise), pooled * (1 - float((1 / sizes).mean()))
    return BlandAltman(bias, *(ClusteredLimit(bias, within, degrees, side) for side in (-z, z)))


def has_trend_and_fan(ratings: Ratings) -> tuple[bool, bool]:
    """Return whether the differences change with the means, and whether their spread does."""
    means, differences = means_and_differences(ratings)
    noise = 1e-12 * np.abs(means).max()
    if min(means.std(), differences.std()) <= noise:
        return False, False
    means, differences = means - means.mean(), differences - differences.mean()
    residuals = np.abs(differences - means * (means @ differences) / (means @ means))
    units = ratings.n_clusters or len(means)
    has_fan = residuals.std() > noise and _are_correlated(means, residuals, units)
    return _are_correlated(means, differences, units), bool(has_fan)


def _are_correlated(first: Floats, second: Floats, units: int) -> bool:
    from scipy.special import betainc  # slow to import, and most runs never need it

    r = float(np.corrcoef(first / first.std(), second / second.std())[0, 1])
    is_notable = units > 2 and abs(r) > _NOTABLE_CORRELATION
    return is_notable and float(betainc((units - 2) / 2, 0.5, max(1 - r**2, 0))) < _SMALL_P


def means_and_differences(ratings: Ratings) -> tuple[Floats, Floats]:
    """Of the items that have both measurements."""
    ratings.scale.numbers("Bland and Altman's analysis")  # refuses text
    if np.abs(ratings.scale.values).max(initial=0) > _LARGEST:
        raise OutOfRangeError(f"A measurement is larger than {_LARGEST:g}; change the unit.")
    first, second = (ratings.scale.values[ratings.paired.codes_of(rater)] for rater in (0, 1))
    return (first + second) / 2, first - second
