"""The beta interval, for a coefficient of the form 1 - observed / chance disagreement.

It is this project's own construction: Korn and Graubard's (1998) beta interval with an effective
sample size, and Fay and Feuer's (1997) extra observation. That pseudo-item stands for what the
sample may have missed, so perfect agreement has an interval too.
"""

from typing import NamedTuple

from kappa_xl.core.distances import Distance
from kappa_xl.core.intervals import Interval, within_range
from kappa_xl.core.table import Floats

# In simulations the least coverage of a 95% interval was 0.92 with a weight of 0.5, and 0.93 here.
PSEUDO_ITEM_WEIGHT = 0.6


class PseudoItems(NamedTuple):
    disputed: float  # the observed disagreement of the one that lowers the coefficient
    unanimous: float  # the chance disagreement of the one that raises it


def pseudo_items(distance: Distance, guess: Floats, ratings_per_item: float) -> PseudoItems:
    """Size both from `guess`, the shares of the categories for a rater who guesses."""
    from_each = distance.from_each(guess)
    mean = float(guess @ from_each)
    typical = distance.mean_square(guess) / mean
    return PseudoItems(
        disputed=mean + (typical - mean) * 2 / ratings_per_item,
        unanimous=float(guess @ (2 * from_each - mean) ** 2) / mean,
    )


def beta_interval(
    estimate: float,
    observed: Floats,
    chance: Floats,
    times: Floats,
    pseudo: PseudoItems,
    level: float,
    span: float | None = None,
) -> Interval:
    """Each kind of item has an observed and a linearised chance disagreement, and a frequency.

    `span` is the most that the ratio of the two can be: 1 for a rate, and 2 for a coefficient.
    """
    from scipy.special import betaincinv  # slow to import, and most runs never need it

    span = span or max(2.0, 2 - estimate)

    def limit(extra_observed: float, extra_chance: float, quantile: float) -> float:
        total = times @ chance + PSEUDO_ITEM_WEIGHT * extra_chance
        ratio = (times @ observed + PSEUDO_ITEM_WEIGHT * extra_observed) / total
        squares = times @ (observed - ratio * chance) ** 2
        squares += PSEUDO_ITEM_WEIGHT * (extra_observed - ratio * extra_chance) ** 2
        if ratio == 0 or ratio >= span or squares == 0:
            return float(1 - ratio)
        size, share = ratio * (span - ratio) * total**2 / squares, ratio / span
        return 1 - span * float(betaincinv(size * share, size * (1 - share), quantile))

    low = limit(pseudo.disputed, pseudo.disputed / span, (1 + level) / 2)
    high = limit(0, pseudo.unanimous, (1 - level) / 2)
    return within_range(estimate, low, high, level, "beta")
