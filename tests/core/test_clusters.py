"""Sums over clusters, differences on the same items, trials, and the error of measurement.

The reference data are from R's packages, and so are kept outside the project.
"""

import json
from itertools import combinations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx

import kappa_xl
from kappa_xl.core import pairs
from kappa_xl.core.units import Difference, rate
from tests.support import SHARED


@pytest.fixture(scope="module")
def cases():
    return json.loads((SHARED / "reference" / "clusters.json").read_text("utf-8"))


def ratings_of(case):
    ratings = kappa_xl.read_ratings(np.array([list(map(int, c)) for c in case["columns"]]).T)
    sizes = case.get("unit_sizes")
    return ratings.in_clusters(np.repeat(range(len(sizes)), sizes)) if sizes else ratings


def assert_figure(found, expected):
    figures = [found.estimate, found.standard_error(), *found.confidence_interval()[:2]]
    own = expected["own"]
    assert figures == approx(
        [expected["estimate"], expected["se"], own["low"], own["high"]], abs=1e-7
    )


def assert_difference(found, case):
    for figure, key in ((found.first, "first"), (found.second, "second"), (found, "difference")):
        assert_figure(figure, case[key])


@pytest.mark.shared
def test_kappa_and_rates_in_clusters(cases):
    cohen, shares, conger = cases["clusters"]
    assert_figure(pairs.kappa_of_pairs(ratings_of(cohen), [(0, 1)]), cohen)
    ratings = ratings_of(shares)
    rates = (rate(1.0 - own, np.ones(len(own))).by(ratings.clusters) for own in ratings.by_rater)
    assert_difference(Difference(*rates), shares)
    panels = (list(combinations(columns, 2)) for columns in (range(4), range(4, 8)))
    kappas = (pairs.kappa_of_pairs(ratings_of(conger), each, spoiled=0.5) for each in panels)
    assert_difference(Difference(*kappas), conger)
    experts = kappa_xl.conger_kappa(ratings_of(conger).by_rater[:4].T)
    interval = experts.confidence_interval(clusters=ratings_of(conger).clusters)
    assert interval[:2] == approx(
        [conger["first"]["own"][end] for end in ("low", "high")], abs=1e-7
    )


@pytest.mark.shared
def test_differences_on_the_same_items(cases):
    plain, weighted = cases["same_items"]
    reference, first, second = ratings_of(plain).by_rater
    assert_difference(kappa_xl.compare_raters(first, second, reference), plain)
    kappas = (pairs.kappa_of_pairs(ratings_of(weighted), [p], "linear") for p in ((0, 1), (2, 3)))
    assert_difference(Difference(*kappas), weighted)


@pytest.mark.shared
def test_each_rater_against_the_rest(cases):
    for case in cases["one_against_the_rest"]:
        for rater, expected in enumerate(case["raters"]):
            assert_difference(pairs.against_the_rest(ratings_of(case), rater).difference, expected)


@pytest.mark.shared
def test_repeated_trials(cases):
    [case] = cases["repeated_trials"]
    arguments = (ratings_of(case), [[0, 1], [2, 3], [4, 5]])
    found = Difference(pairs.within_raters(*arguments), pairs.between_raters(*arguments))
    assert_difference(found, case)


@pytest.mark.shared
def test_the_icc_for_these_raters_and_the_error_of_measurement(cases):
    for case in cases["icc_and_sem"]:
        icc, own = kappa_xl.icc(case["rows"], 2), case["own"]
        assert icc.estimate == approx(case["icc2"])
        assert icc.confidence_interval()[:2] == approx(case["f_interval"], abs=1e-7)
        fixed = icc.confidence_interval(0.95, "fixed-raters")
        assert fixed[:2] == approx(own["these_raters"], abs=1e-7)
        for form, key in ((2, "sem_agreement"), (3, "sem_consistency")):
            error = kappa_xl.measurement_error(case["rows"], form)
            assert [error.estimate, *error.confidence_interval()[:2]] == approx(
                [case[key], *own[key]]
            )
        change = kappa_xl.measurement_error(case["rows"]).smallest_detectable_change()
        assert change.estimate == approx(case["sdc_agreement"])


@pytest.mark.shared
def test_limits_of_agreement_with_several_pairs(cases):
    [case] = cases["limits_with_several_pairs"]
    patients, first, second = zip(*case["rows"], strict=True)
    found = kappa_xl.bland_altman(first, second, clusters=patients)
    assert found.bias.estimate == approx(case["bias"])
    for limit, key in ((found.lower_limit, "lower"), (found.upper_limit, "upper")):
        assert [limit.estimate, *limit.confidence_interval()[:2]] == approx(case[key], abs=1e-7)


def test_the_icc_with_gaps_is_that_of_least_squares():
    """Henderson's method III, from the residuals of the three regressions."""
    rng = np.random.default_rng(3)
    scores = rng.normal(0, 3, (15, 1)) + np.array([0, 1, 3, 1]) + rng.normal(0, 1, (15, 4))
    scores[[0, 3, 3, 7, 9], [1, 0, 2, 3, 3]] = np.nan
    item, rater = np.nonzero(~np.isnan(scores))
    values, by_item, by_rater = scores[item, rater], np.eye(15)[item], np.eye(4)[rater]

    def left(*effects):
        design = np.hstack(effects)
        return ((values - design @ np.linalg.lstsq(design, values)[0]) ** 2).sum()

    count, residual = len(values), left(by_item, by_rater)
    error = residual / (count - 15 - 4 + 1)
    items = (left(by_rater) - residual - 14 * error) / (count - 4)
    raters = (left(by_item) - residual - 3 * error) / (count - 15)
    assert kappa_xl.icc(scores, 2).estimate == approx(items / (items + raters + error))
    assert kappa_xl.icc(scores, 3).estimate == approx(items / (items + error))


RATINGS = st.lists(st.tuples(*[st.integers(0, 2)] * 3), min_size=4, max_size=25)
COEFFICIENTS = st.sampled_from(
    [kappa_xl.fleiss_kappa, kappa_xl.conger_kappa, kappa_xl.gwet_ac, kappa_xl.krippendorff_alpha]
)


@given(RATINGS, COEFFICIENTS)
def test_clusters_of_one_item_give_the_beta_interval(rows, coefficient):
    assume(len(np.unique(rows)) > 1)
    found = coefficient(rows)
    alone = found.confidence_interval(clusters=range(len(rows)))
    assert alone[:2] == approx(found.confidence_interval()[:2])


@given(RATINGS, COEFFICIENTS)
def test_copies_within_a_cluster_do_not_narrow_the_interval(rows, coefficient):
    assume(len(np.unique(rows)) > 1)
    original = coefficient(rows).confidence_interval()
    clusters = np.repeat(range(len(rows)), 4)
    copied = coefficient(np.repeat(rows, 4, axis=0)).confidence_interval(clusters=clusters)
    assert copied.high - copied.low >= original.high - original.low - 1e-9


def test_cluster_ids_must_be_there_for_every_item():
    found = kappa_xl.fleiss_kappa([[0, 0], [1, 1], [0, 1]])
    for ids, words in (([1, 2], "2 cluster ids"), ([1, None, 2], "Item 2 has no cluster id")):
        with pytest.raises(kappa_xl.InputError, match=words):
            found.confidence_interval(clusters=ids)
    with pytest.raises(kappa_xl.UndefinedError, match="at least 2"):
        found.confidence_interval(clusters="aaa")
