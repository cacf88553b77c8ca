"""How often the intervals over clusters, trials and measurements hold the truth.

Run it as python -m tests.benchmarks.cluster_coverage. A rater copies an item's true category with
some chance, and else guesses from the same shares. Two raters' kappa is then exactly the product of
their chances, whatever the weights. An interval that is missing counts as a miss.
"""

import math
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
from scipy.stats import norm

import kappa_xl
from kappa_xl.core import pairs
from kappa_xl.core.item_rates import RatedPairs
from kappa_xl.core.units import Difference

DRAWS, TARGET = 1_000, 0.92
# The weaker rater's chance, as a share of the others'; and that of a trial to repeat its rater.
WEAKER, STEADY = 0.8, 0.95
TRIALS = [[0, 1], [2, 3]]


def holds(interval_of, truth):
    try:
        low, high = interval_of()[:2]
    except kappa_xl.UndefinedError:
        return False
    return low <= truth <= high


def copied(rng, labels, chance, shares):
    guesses = rng.choice(len(shares), len(labels), p=shares)
    return np.where(rng.random(len(labels)) < chance, labels, guesses)


def study(rng, units, most, shares, mean, dependence):
    """The truth, three raters, three weaker ones, and two trials of the first two; and clusters."""
    clusters = np.repeat(np.arange(units), rng.integers(1, most + 1, units))
    chance = mean
    if dependence == "hard patients":
        chance = rng.beta(4 * mean, 4 * (1 - mean), units)[clusters]
    truth = rng.choice(len(shares), len(clusters), p=shares)
    raters = [copied(rng, truth, chance * each, shares) for each in (1, 1, 1, *[WEAKER] * 3)]
    trials = [copied(rng, raters[at], STEADY, shares) for at in (0, 0, 1, 1)]
    rows = np.column_stack([truth, *raters, *trials])
    if dependence == "copies":
        is_copy = rng.random(len(rows)) < 0.7
        rows[is_copy] = rows[np.searchsorted(clusters, clusters)][is_copy]
    return rows, clusters


def category_figures(rows, clusters, shares, mean, kappa):
    """Each figure's name, the way to its sums, and its true value."""

    def of(*columns):
        read = kappa_xl.read_ratings(rows[:, columns], list(range(len(shares))))
        return read.in_clusters(clusters)

    def sums(coefficient):
        return coefficient.sums(clusters)

    def sensitivity(column):
        pair = RatedPairs.of_ratings(against, column, 2)
        return pair.sensitivity(0)

    three, weaker, against, trials = of(1, 2, 3), of(4, 5, 6), of(1, 4, 0), of(7, 8, 9, 10, 0)
    two, first = RatedPairs.of_ratings(three), shares[0]
    by_chance = sum(share**2 for share in shares)
    raw, gwet_chance = kappa + (1 - kappa) * by_chance, (1 - by_chance) / (len(shares) - 1)
    fleiss = kappa_xl.fleiss_kappa
    return {
        "Cohen's kappa": (lambda: pairs.kappa_of_pairs(three, [(0, 1)]), kappa),
        "Quadratic kappa": (lambda: pairs.kappa_of_pairs(three, [(0, 1)], "quadratic"), kappa),
        "Fleiss' kappa": (lambda: sums(fleiss(three)), kappa),
        "Nominal alpha": (lambda: sums(kappa_xl.krippendorff_alpha(three)), kappa),
        "Ordinal alpha": (lambda: sums(kappa_xl.krippendorff_alpha(three, "ordinal")), kappa),
        "AC1": (lambda: sums(kappa_xl.gwet_ac(three)), (raw - gwet_chance) / (1 - gwet_chance)),
        "Raw agreement": (two.raw_agreement, raw),
        "Specific agreement": (lambda: two.specific_agreement(0), kappa + (1 - kappa) * first),
        "Sensitivity": (lambda: sensitivity(0), mean + (1 - mean) * first),
        "Difference of two kappas": (
            lambda: pairs.kappas_against(against, (0, 1), 2),
            mean * (1 - WEAKER),
        ),
        "Difference of two sensitivities": (
            lambda: Difference(sensitivity(0), sensitivity(1)),
            mean * (1 - WEAKER) * (1 - first),
        ),
        "Difference of two groups": (
            lambda: Difference(sums(fleiss(three)), sums(fleiss(weaker))),
            kappa * (1 - WEAKER**2),
        ),
        "One rater minus the rest": (
            lambda: pairs.against_the_rest(of(4, 1, 2, 3), 0).difference,
            kappa * (WEAKER - 1),
        ),
        "Within raters": (lambda: pairs.within_raters(trials, TRIALS), STEADY**2),
        "Between raters": (lambda: pairs.between_raters(trials, TRIALS), kappa * STEADY**2),
        "Trials against a reference": (
            lambda: pairs.kappa_of_pairs(trials, [(at, 4) for at in range(4)]),
            mean * STEADY,
        ),
    }


def categories(case):
    seed, ((units, most), shares, mean, dependence) = case
    rng, hits = np.random.default_rng(seed), defaultdict(int)
    kappa = mean**2 + (mean * (1 - mean) / 5 if dependence == "hard patients" else 0)
    for _ in range(DRAWS):
        rows, clusters = study(rng, units, most, shares, mean, dependence)
        for name, (sums, truth) in category_figures(rows, clusters, shares, mean, kappa).items():
            hits[name] += holds(lambda sums=sums: sums().confidence_interval(), truth)
    return {name: count / DRAWS for name, count in hits.items()}


def measurement_figures(rng, items, raters, offset, gaps):
    offsets = offset * np.linspace(-1, 1, raters)
    scores = rng.normal(0, 3, (items, 1)) + offsets + rng.normal(0, 1, (items, raters))
    scores[rng.random(scores.shape) < gaps * (raters > 2)] = np.nan
    ratings, error = kappa_xl.read_ratings(scores), 1 + offsets.var(ddof=1)
    clusters = np.repeat(np.arange(items // 2), rng.integers(1, 7, items // 2))
    differences = rng.normal(0, offset, items // 2)[clusters] + rng.normal(0, 1, len(clusters))
    limits = kappa_xl.bland_altman(differences, 0 * differences, clusters=clusters)
    return {
        "ICC for these raters": (
            lambda: kappa_xl.icc(ratings, 2).confidence_interval(0.95, "fixed-raters"),
            9 / (9 + error),
        ),
        "Standard error of measurement": (
            kappa_xl.measurement_error(ratings).confidence_interval,
            math.sqrt(error),
        ),
        "Limit of agreement, in clusters": (
            limits.upper_limit.confidence_interval,
            norm.ppf(0.975) * math.hypot(offset, 1),
        ),
    }


def measurements(case):
    seed, population = case
    rng, hits = np.random.default_rng(seed), defaultdict(int)
    for _ in range(DRAWS):
        for name, (interval, truth) in measurement_figures(rng, *population).items():
            hits[name] += holds(interval, truth)
    return {name: count / DRAWS for name, count in hits.items()}


def main():
    designs = product(
        ((20, 8), (50, 3)),
        ((0.25, 0.75), (0.5, 0.3, 0.2)),
        (0.7, 0.95),
        ("copies", "hard patients"),
    )
    scales = product((20, 80), (2, 4), (0.3, 1.5), (0, 0.2))
    found = defaultdict(list)
    with ProcessPoolExecutor() as pool:
        for job, populations in ((categories, designs), (measurements, scales)):
            for result in pool.map(job, enumerate(populations)):
                for name, share in result.items():
                    found[name].append(share)
    for name, shares in found.items():
        print(f"{name:36} {min(shares):.3f} / {np.mean(shares):.3f}, {len(shares)} populations")
    is_met = all(min(shares) >= TARGET for shares in found.values())
    raise SystemExit(0 if is_met else "An interval misses the target.")


if __name__ == "__main__":
    main()
