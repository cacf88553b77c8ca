"""Two raters' kappa pooled over groups of items, over the codes of a codebook, or over both.

It is 1 less the summed disagreement over that expected by chance within each group and code,
which for codes is the pooled kappa of De Vries et al. (2008).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from kappa_xl.core.beta_interval import PseudoItems
from kappa_xl.core.cohen import CohenKappa, cohen_kappa
from kappa_xl.core.errors import UndefinedError
from kappa_xl.core.intervals import DEFAULT_LEVEL, Interval
from kappa_xl.core.planning import item_deviation
from kappa_xl.core.ratings import MISSING, Ratings
from kappa_xl.core.table import Codes
from kappa_xl.core.units import UnitSums
from kappa_xl.core.weights import WeightsLike


class Homogeneity(NamedTuple):
    q: float
    df: int
    p: float


@dataclass(frozen=True)
class PooledKappa:
    """For each group, the ratings and the kappa of each code that has one."""

    groups: Sequence[Sequence[tuple[Ratings, CohenKappa]]]

    @cached_property
    def kappas(self) -> list[CohenKappa]:
        return [kappa for codes in self.groups for _, kappa in codes]

    @cached_property
    def estimate(self) -> float:
        total = sum(kappa.chance_disagreements * kappa.exact for kappa in self.kappas)
        return float(total / sum(kappa.chance_disagreements for kappa in self.kappas))

    def confidence_interval(self, level: float = DEFAULT_LEVEL) -> Interval:
        """The beta interval. The codes of an item, and the items of a cluster, are summed."""
        items, pseudo, sizes = [], [], []
        for codes in self.groups:
            items.append(sums := np.zeros((3, codes[0][0].n_items)))
            chances = np.array([1 - kappa.pe for _, kappa in codes])
            # The item that is disputed on one code stands at chance on the others.
            on_others = chances.sum() - chances @ chances / chances.sum()
            for ratings, kappa in codes:
                first, second = ratings.codes_of(0), ratings.codes_of(1)
                rated = first != MISSING
                cells = first[rated], second[rated]
                sums[2, rated] = 1
                sums[:2, rated] += kappa.weights.scaled[cells], kappa.chance_by_cell[cells]
                disputed, unanimous = kappa.pseudo_items
                pseudo.append((disputed + on_others, unanimous))
                shares = kappa.table.shares
                sizes.append(kappa.n * shares @ kappa.weights.scaled @ shares)
        extra = PseudoItems(*np.average(pseudo, axis=0, weights=sizes).tolist())
        observed, chance, is_used = np.hstack(items)
        by_item = UnitSums(self.estimate, observed, chance, is_used, extra)
        return by_item.by(self.clusters).confidence_interval(level)

    @cached_property
    def clusters(self) -> Codes | None:
        """The cluster of each item of each group in turn, if they have any."""
        found = [codes[0][0].clusters for codes in self.groups]
        return None if found[0] is None else np.concatenate(cast(list[Codes], found))

    def homogeneity(self) -> Homogeneity:
        """The test that all groups have one kappa, with each variance taken at the pooled one."""
        from scipy.special import chdtrc  # slow to import, and most runs never need it

        if self.clusters is not None:
            raise UndefinedError("it assumes independent items")
        if not all(kappa.weights.is_unweighted for kappa in self.kappas):
            raise UndefinedError("it is for unweighted kappa only")
        if len(self.kappas) > len(self.groups):
            raise UndefinedError("it is for the groups of one code only")
        if len(self.groups) < 2 or self.estimate == 1:
            raise UndefinedError("it needs two groups that have a kappa, and some disagreement")
        common = max(self.estimate, 0)
        precisions = [k.n / item_deviation(k.table.shares, common) ** 2 for k in self.kappas]
        estimates = np.array([kappa.estimate for kappa in self.kappas])
        q = float(precisions @ (estimates - np.average(estimates, weights=precisions)) ** 2)
        return Homogeneity(q, len(estimates) - 1, float(chdtrc(len(estimates) - 1, q)))


def pooled_kappa(groups: Sequence[Sequence[Ratings]], weights: WeightsLike = None) -> PooledKappa:
    """Each group has two raters' ratings of its items for each code.

    A code or a group with no kappa has no disagreement, seen or expected, and so adds nothing.
    """
    found = []
    for codes in groups:
        kappas = []
        for ratings in codes:
            try:
                kappas.append((ratings, cohen_kappa(ratings.table(), weights)))
            except UndefinedError:
                continue
        found += [kappas] * bool(kappas)
    if not found:
        raise UndefinedError("There is no kappa to pool.")
    return PooledKappa(found)
