"""Figures that are summed over independent units, such as patients with several lesions each.

Every coefficient and rate is 1 - observed / chance disagreement. Both are added up within each
unit, and the beta interval then takes a unit for an item. It is this project's own construction.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from kappa_xl.core.beta_interval import PSEUDO_ITEM_WEIGHT, PseudoItems, beta_interval
from kappa_xl.core.errors import UndefinedError
from kappa_xl.core.intervals import DEFAULT_LEVEL, Interval, as_level, t_interval
from kappa_xl.core.options import choose
from kappa_xl.core.table import Codes, Floats

INTERVALS = ("beta", "t")


@dataclass(frozen=True, eq=False)
class UnitSums:
    """For each unit: its observed and its linearised chance disagreement, and its size.

    A unit of size 0 is not in the figure, and only keeps the others in their places.
    """

    estimate: float
    observed: Floats
    chance: Floats
    sizes: Floats
    # Those of one item.
    pseudo: PseudoItems
    is_rate: bool = False
    # How many units are like each, where they come from a table of counts.
    times: Floats | None = None

    def by(self, units: Codes | None, count: int | None = None) -> Self:
        """Return the sums within each unit. With `count`, the units keep their numbers."""
        if units is None:
            return self
        if count is None and units.max(initial=0) > 2 * len(units):
            units = np.unique(units, return_inverse=True)[1]
        observed, chance, sizes = (
            np.asarray(np.bincount(units, each, count or 0), dtype=np.float64)
            for each in (self.observed, self.chance, self.sizes)
        )
        return replace(self, observed=observed, chance=chance, sizes=sizes)

    @cached_property
    def n_units(self) -> int:
        return int(self._times @ (self.sizes > 0))

    @cached_property
    def residuals(self) -> Floats:
        return self.observed - (1 - self.estimate) * self.chance

    @cached_property
    def pseudo_unit(self) -> PseudoItems:
        """The pseudo-items, as large as a typical unit, since a whole unit can go wrong."""
        size = float(self._times @ self.sizes**2 / (self._times @ self.sizes))
        return PseudoItems(size * self.pseudo.disputed, size * self.pseudo.unanimous)

    def standard_error(self) -> float:
        self._need_two_units()
        squares = float(self._times @ self.residuals**2) * self.n_units / (self.n_units - 1)
        error = math.sqrt(squares) / float(self._times @ self.chance)
        return error if error > 1e-14 else 0.0

    def confidence_interval(self, level: float = DEFAULT_LEVEL, method: str = "beta") -> Interval:
        """Return the `"beta"` interval, or the `"t"` interval that other programs give."""
        level = as_level(level)
        self._need_two_units()
        if choose(method, INTERVALS, "method") == "t":
            interval = t_interval(self.estimate, self.standard_error(), self.n_units - 1, level)
            return interval._replace(low=max(interval.low, 0.0)) if self.is_rate else interval
        span = 1.0 if self.is_rate else None
        parts = (self.observed, self.chance, self._times)
        return beta_interval(self.estimate, *parts, self.pseudo_unit, level, span)

    @cached_property
    def _times(self) -> Floats:
        return np.ones(len(self.sizes)) if self.times is None else self.times

    def _need_two_units(self) -> None:
        if self.n_units < 2:
            raise UndefinedError("An interval needs at least 2 independent items or clusters.")


def rate(
    misses: Floats, totals: Floats, sizes: Floats | None = None, times: Floats | None = None
) -> UnitSums:
    """Return the share of the totals that are no misses, from each item's part in both."""
    weights = np.ones(len(totals)) if times is None else times
    if not (total := float(weights @ totals)):
        raise UndefinedError("This rate is not defined, because it has no items.")
    estimate = (total - float(weights @ misses)) / total
    sizes = totals if sizes is None else sizes
    return UnitSums(estimate, misses, totals, sizes, PseudoItems(1, 1), True, times)


class Difference(NamedTuple):
    """The first figure minus the second. Both have the same units, in the same places."""

    first: UnitSums
    second: UnitSums

    @property
    def estimate(self) -> float:
        return round(self.first.estimate - self.second.estimate, 14) + 0.0

    def standard_error(self) -> float:
        first, second = (each.residuals / each.chance.sum() for each in self)
        units = int(np.count_nonzero(self.first.sizes + self.second.sizes))
        return math.sqrt(float(((first - second) ** 2).sum()) * units / max(units - 1, 1))

    def confidence_interval(self, level: float = DEFAULT_LEVEL, method: str = "beta") -> Interval:
        """Return Zou and Donner's (2008) interval from the two beta intervals, or a paired t."""
        one, other = (each.confidence_interval(level) for each in self)
        if choose(method, INTERVALS, "method") == "t":
            degrees = max(self.first.n_units, self.second.n_units) - 1
            return t_interval(self.estimate, self.standard_error(), degrees, one.level, most=2)
        correlation = self._correlation()

        def combined(x: float, y: float) -> float:
            return math.sqrt(max(x**2 + y**2 - 2 * correlation * x * y, 0))

        below = combined(self.first.estimate - one.low, other.high - self.second.estimate)
        above = combined(one.high - self.first.estimate, self.second.estimate - other.low)
        return Interval(self.estimate - below, self.estimate + above, one.level, "beta")

    def _correlation(self) -> float:
        """Each figure's pseudo-item is taken to be unrelated to the other's."""
        first, second = (
            each.residuals @ each.residuals + PSEUDO_ITEM_WEIGHT * each.pseudo_unit.disputed**2
            for each in self
        )
        return float(self.first.residuals @ self.second.residuals / math.sqrt(first * second))
