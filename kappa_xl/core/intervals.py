"""Confidence levels, and the intervals that several statistics share."""

import math
from statistics import NormalDist
from typing import NamedTuple, TypeVar

from kappa_xl.core.errors import OutOfRangeError, UndefinedError
from kappa_xl.core.table import Floats

DEFAULT_LEVEL = 0.95

Share = TypeVar("Share", float, Floats)


class Interval(NamedTuple):
    """A confidence interval.

    Attributes
    ----------
    low, high, level : float
    method : str

    Examples
    --------
    >>> interval = cohen_kappa([[20, 5], [10, 15]]).confidence_interval()
    >>> round(interval.low, 3), round(interval.high, 3), interval.method
    (0.151, 0.649, 'wald')
    """

    low: float
    high: float
    level: float
    method: str


def as_level(level: float, name: str = "confidence level") -> float:
    """0.95 and 95 mean the same. Someone who types 0.05 means alpha, so that is refused."""
    share = level / 100 if 50 <= level < 100 else level
    if not 0.5 <= share < 1:
        raise OutOfRangeError(
            f"The {name} {level:g} is out of range; "
            "use 0.5 up to but not including 1, such as 0.95 (or 95)."
        )
    return share


def normal_quantile(level: float) -> float:
    return -NormalDist().inv_cdf((1 - level) / 2)


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def within_range(
    estimate: float, low: float, high: float, level: float, method: str, most: float = 1.0
) -> Interval:
    """Cut a figure's limits to [-most, most], unless the figure itself lies below that."""
    floor = -most if estimate >= -most else -math.inf
    return Interval(max(min(low, estimate), floor), min(max(high, estimate), most), level, method)


def wilson_upper(share: Share, allowance: float) -> Share:
    """Wilson's (1927) upper limit for a share of n items, where `allowance` is z^2 / n."""
    spread = (allowance * share * (1 - share) + allowance**2 / 4) ** 0.5
    upper: Share = (share + allowance / 2 + spread) / (1 + allowance)
    return upper


def wilson_interval(hits: int, n: int, level: float = DEFAULT_LEVEL) -> Interval:
    level = as_level(level)
    if n == 0:
        raise UndefinedError("A rate of no items is not defined.")
    share, allowance = hits / n, normal_quantile(level) ** 2 / n
    high = 1.0 if hits == n else min(wilson_upper(share, allowance), 1.0)
    # The limits are the roots of one quadratic, and their product avoids a cancellation.
    return Interval(share**2 / (1 + allowance) / high, high, level, "wilson")


def t_interval(
    estimate: float, error: float, degrees: int, level: float, most: float = 1.0
) -> Interval:
    """Return the estimate plus and minus t standard errors, for a figure that is at most `most`."""
    from scipy.special import stdtrit  # slow to import, and most runs never need it

    if error == 0:
        raise UndefinedError("No interval can be estimated, because the standard error is 0.")
    margin = -float(stdtrit(degrees, (1 - level) / 2)) * error
    return within_range(estimate, estimate - margin, estimate + margin, level, "t", most)


def variance_limits(variance: float, degrees: float, level: float) -> tuple[float, float]:
    """Return the chi-square limits of a variance."""
    from scipy.special import chdtri  # slow to import, and most runs never need it

    low, high = variance * degrees / chdtri(degrees, [(1 - level) / 2, (1 + level) / 2])
    return float(low), float(high)
