"""The standard error of measurement, and the smallest change that exceeds it."""

import math
from typing import NamedTuple

import numpy as np

from kappa_xl.core.errors import UndefinedError
from kappa_xl.core.intervals import (
    DEFAULT_LEVEL,
    Interval,
    as_level,
    normal_quantile,
    variance_limits,
)
from kappa_xl.core.ratings import Ratings
from kappa_xl.core.table import Floats
from kappa_xl.core.variance import scores_of


class MeasurementError(NamedTuple):
    """`factor` times the root of the items' summed squares over their summed degrees of freedom."""

    squares: Floats
    degrees: Floats
    factor: float

    @property
    def estimate(self) -> float:
        return self.factor * math.sqrt(self.squares.sum() / self.degrees.sum())

    def confidence_interval(self, level: float = DEFAULT_LEVEL) -> Interval:
        """Return this project's own interval, which allows for errors that are not normal.

        It is chi-square on no more degrees than the items' squares show. The upper limit adds one
        item as bad as the worst.
        """
        level, count = as_level(level), len(self.squares)
        total, degrees = float(self.squares.sum()), float(self.degrees.sum())
        if total == 0:
            raise UndefinedError("The measurement error has no interval, because none was seen.")
        spread = float(((self.squares - self.degrees * total / degrees) ** 2).sum())
        spread *= count / (count - 1)
        worst = degrees / count * float((self.squares / self.degrees).max())
        shown_degrees = min(degrees, 2 * total**2 / spread) if spread else degrees
        low, _ = variance_limits(total / degrees, shown_degrees, level)
        padded_degrees = min(degrees, 2 * (total + worst) ** 2 / (spread + worst**2))
        padded = (total + worst) / (degrees + degrees / count)
        _, high = variance_limits(padded, padded_degrees, level)
        return Interval(
            self.factor * math.sqrt(low), self.factor * math.sqrt(high), level, "robust"
        )

    def smallest_detectable_change(self, level: float = DEFAULT_LEVEL) -> "MeasurementError":
        """Return the difference of two measurements within which error stays, at this level."""
        return self._replace(factor=self.factor * normal_quantile(as_level(level)) * math.sqrt(2))


def measurement_error(ratings: Ratings, *, of_consistency: bool = False) -> MeasurementError:
    """Return the error of one measurement. That of consistency leaves out the raters' offsets."""
    scores = scores_of(ratings)
    deviations, degrees = scores.within_items, scores.per_item - 1.0
    if of_consistency:
        if not scores.is_complete:
            raise UndefinedError(
                "The measurement error of form 3 needs every rating of every item."
            )
        deviations, degrees = scores.residuals, degrees * (1 - 1 / len(degrees))
    if not scores.squares(deviations):
        deviations = np.zeros(len(deviations))
    squares = np.asarray(np.bincount(scores.item, deviations**2), dtype=np.float64)
    return MeasurementError(squares, np.asarray(degrees, dtype=np.float64), scores.unit)
