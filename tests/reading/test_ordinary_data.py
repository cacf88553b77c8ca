"""Ordinary made-up ratings give the textbook figure, and are hardly ever refused."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kappa_xl.catalogue import FUNCTIONS

FLEISS, ICC = FUNCTIONS["KAPPA_FLEISS"], FUNCTIONS["KAPPA_ICC"]
SCALES = (
    [0.0, 1.0],
    [1.0, 2.0, 3.0, 4.0, 5.0],
    [float(grade) for grade in range(11)],
    ["Reactive", "Non-reactive"],
    ["A", "B", "C", "D"],
    ["Benign", "PIN1", "PIN2", "PIN3", "Malignant"],
    ["Neg", "Trace", "1+", "2+", "3+"],
    [
        f"{virus} virus"
        for virus in [
            "rhino",
            "adeno",
            "boca",
            "noro",
            "rota",
            "astro",
            "sapo",
            "entero",
            "polyoma",
        ]
    ],
)
HEADINGS = ([f"Rater {n}" for n in range(1, 7)], ["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak"])


def graded(draw, items):
    """Rows of raters of any skill, some labels rare, perhaps sorted and with gaps."""
    scale, raters, skill = draw.choice(SCALES), draw.randint(2, 6), draw.uniform(0, 1)
    shares = [draw.random() ** 2 + 0.02 for _ in scale]
    truths = draw.choices(scale, shares, k=items)
    if draw.random() < 0.2:
        truths.sort()
    gaps = draw.choice([0, 0, 0.1])

    def rating(truth):
        if draw.random() < gaps:
            return None
        return truth if draw.random() < skill else draw.choices(scale, shares)[0]

    return [[rating(truth) for _ in range(raters)] for truth in truths]


def textbook_fleiss(rows):
    votes = [Counter(label for label in row if label is not None) for row in rows]
    votes = [each for each in votes if each.total() > 1]
    shares = Counter()
    po = 0
    for each in votes:
        pairs = each.total() * (each.total() - 1)
        po += sum(times * (times - 1) for times in each.values()) / pairs / len(votes)
        shares.update({label: n / each.total() / len(votes) for label, n in each.items()})
    pe = sum(share**2 for share in shares.values())
    return pytest.approx((po - pe) / (1 - pe), abs=1e-9) if len(shares) > 1 else "#DIV/0!"


@settings(max_examples=400)
@given(st.integers(0, 10**6), st.integers(5, 60), st.sampled_from(HEADINGS))
def test_a_range_with_headings_never_gives_another_figure(seed, items, headings):
    rows = graded(Random(seed), items)
    assert FLEISS([headings[: len(rows[0])], *rows]) in ("#VALUE!", textbook_fleiss(rows))


def test_from_20_items_under_one_in_a_hundred_is_refused():
    refused = 0
    for seed in range(1_000):
        draw = Random(seed)
        rows = graded(draw, draw.choice([20, 30, 50, 100]))
        headings = [each[: len(rows[0])] for each in draw.choice([[], HEADINGS[:1], HEADINGS[1:]])]
        refused += FLEISS([*headings, *rows]) == "#VALUE!"
    assert refused < 10


@given(st.integers(0, 10**6), st.sampled_from([0, 5, 40, 400]), st.sampled_from([1, 15, 60]))
def test_no_device_is_refused_for_reading_high_or_for_disagreeing(seed, bias, noise):
    generator = np.random.default_rng(seed)
    truths = generator.normal(300, 15, (30, 1))
    readings = np.round(truths + generator.normal(0, noise, (30, 3)) + [0, 0, bias])
    between_items = 3 * readings.mean(axis=1).var(ddof=1)
    within_items = readings.var(axis=1, ddof=1).mean()
    right = (between_items - within_items) / (between_items + 2 * within_items)
    assert ICC([HEADINGS[1][:3], *readings.tolist()], 1) == pytest.approx(right)
