"""No false PASS: the known ones, and random studies with random slips."""

from functools import partial
from random import Random

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from kappa_xl.sheets.templates.assembly import Study
from kappa_xl.sheets.templates.competency import competency
from kappa_xl.sheets.templates.lot_check import lot_check
from kappa_xl.sheets.templates.panel import panel
from kappa_xl.sheets.templates.precision import precision
from tests.sheets.cases import FALSE_PASSES, GRADES, LOT, PANEL, PRECISION, N, P, compare, grade
from tests.sheets.filling import computed, filled, listing, numbered


@pytest.mark.parametrize("case", FALSE_PASSES)
def test_what_passed_before_and_should_not(case):
    build, verdict, words = FALSE_PASSES[case]
    results = computed(build())
    assert (results.verdict[0], words in results.text()) == (verdict, True), results.verdict


def meets(hits, total, limit, judged_on):
    low = binomtest(hits, total).proportion_ci(method="wilson").low
    if judged_on != "Estimate" and 100 * hits >= limit * total:
        # With so few that even no miss would fall short, there is no verdict.
        assume(binomtest(total, total).proportion_ci(method="wilson").low >= limit / 100)
    return (hits / total if judged_on == "Estimate" else low) >= limit / 100 - 1e-12


def made_up(chance, labels, rare=(), raters=2):
    """The last rater is right. The others err at a rate that the study draws."""
    rate, rows = chance.choice([0, 0.02, 0.05, 0.15]), []
    for truth in chance.choices(labels, k=chance.randint(60, 160)):
        given = [
            chance.choice([*labels, *rare]) if chance.random() < rate else truth
            for _ in range(raters)
        ]
        rows.append((*given[:-1], given[-1] if rare else truth))
    return rows


def method_study(chance, judged_on):
    pairs = made_up(chance, (P, N), ("Equivocal", "Invalid"))
    plan = {"ppa_limit": chance.choice([80, 90, 95]), "npa_limit": chance.choice([80, 90])}
    plan |= {"invalid_limit": chance.choice([2, 10]), "least_positives": 10, "least_negatives": 10}
    plan["equivocal_rule"] = chance.choice(["Discordant", "Left out"])
    opposite, counted = {P: N, N: P}, []
    for a, b in pairs:
        if plan["equivocal_rule"] == "Discordant":
            a, b = (opposite.get(y) if x == "Equivocal" else x for x, y in ((a, b), (b, a)))
        counted += [(a, b)] * ({a, b} <= {P, N})
    rates = [
        meets(counted.count((own, own)), sum(b == own for _, b in counted), plan[name], judged_on)
        for own, name in ((P, "ppa_limit"), (N, "npa_limit"))
    ]
    is_met = all(rates) and all(
        100 * results.count("Invalid") <= plan["invalid_limit"] * len(pairs)
        and 10 * results.count("Equivocal") <= len(pairs)
        for results in zip(*pairs, strict=True)
    )
    return compare, plan, pairs, ("New", "Old"), is_met


def grading_study(chance, judged_on):
    pairs = made_up(chance, GRADES)
    plan = {
        "kappa_limit": None,
        "within_one_limit": chance.choice([85, 95]),
        "least_each": 1,
        "each_limit": None,
    }
    plan |= {"gross_limit": chance.choice([0, 2, 8]), "gross_distance": chance.choice([2, 3])}
    gaps = [abs(GRADES.index(a) - GRADES.index(b)) for a, b in pairs]
    gross = sum(gap >= plan["gross_distance"] for gap in gaps)
    is_met = meets(sum(gap <= 1 for gap in gaps), len(gaps), plan["within_one_limit"], judged_on)
    return (
        grade,
        plan,
        pairs,
        ("New", "Old"),
        is_met and 100 * gross <= plan["gross_limit"] * len(gaps),
    )


def competency_study(chance, judged_on):
    rows = [row[::-1] for row in made_up(chance, (P, N), raters=4)]
    plan = {"exact_limit": chance.choice([80, 90]), "each_limit": chance.choice([85, 95])}
    is_met = all(
        meets(sum(row[0] == row[at] for row in rows), len(rows), plan["exact_limit"], judged_on)
        and meets(sum(own), len(own), plan["each_limit"], "Estimate")
        for at in (1, 2, 3)
        for own in ([row[at] == key for row in rows if row[0] == key] for key in (P, N))
    )
    study = Study(
        {"study": "S", "key_name": "K", "least_items": 50}, (), listing(P, N), listing(*"XYZ")
    )
    return lambda **changes: filled(competency, study, **changes), plan, rows, "KXYZ", is_met


def panel_study(chance, judged_on):
    plan = {"ppa_limit": chance.choice([75, 85]), "npa_limit": 80}
    rows, met = [], []
    for target in ("Flu", "RSV"):
        pairs = made_up(chance, (P, N), ("Invalid",))
        rows += [(target, *pair) for pair in pairs]
        valid = [pair for pair in pairs if "Invalid" not in pair]
        met.append(10 * (len(pairs) - len(valid)) <= len(pairs))
        for own, name in ((P, "ppa_limit"), (N, "npa_limit")):
            total = sum(b == own for _, b in valid)
            met.append(meets(valid.count((own, own)), total, plan[name], judged_on))
    return partial(filled, panel, PANEL), plan, rows, ("Target", "New", "Old"), all(met)


def precision_study(chance, judged_on):
    pairs = made_up(chance, (P, N), raters=3)
    rows = [({P: "High", N: "Blank"}[truth], result) for result, _, truth in pairs]
    limit = chance.choice([75, 85])
    met = [
        meets(rows.count((level, own)), sum(row[0] == level for row in rows), limit, judged_on)
        for level, own in (("High", P), ("Blank", N))
    ]
    plan = {"groups": [("High", P, limit), ("Blank", N, f"{limit}%")], "least_replicates": 10}
    return partial(filled, precision, PRECISION), plan, rows, ("Level", "Result"), all(met)


def changed(rows, chance, change):
    at = chance.randrange(len(rows))
    return [*rows[:at], change(rows[at]), *rows[at + 1 :]]


HARMLESS = (
    lambda rows, names, chance: rows,
    lambda rows, names, chance: [("Id", *names), *rows],
    lambda rows, names, chance: [(i, f" {a.upper()}\xa0", *rest) for i, a, *rest in rows],
    lambda rows, names, chance: [(), *rows[:9], (), ("", " "), *rows[9:]],
)
SLIPS = (
    lambda rows, names, chance: [*rows, *chance.sample(rows, 3)],
    lambda rows, names, chance: [("Id", *names[::-1]), *((i, *rest[::-1]) for i, *rest in rows)],
    lambda rows, names, chance: [row[1:] for row in rows],
    lambda rows, names, chance: [(row[0], row[1], *row[1:]) for row in rows],
    lambda rows, names, chance: [("Id", *names), *rows[:9], ("Id", *names), *rows[9:]],
    lambda rows, names, chance: changed(rows, chance, lambda row: row[:-1]),
    lambda rows, names, chance: changed(rows, chance, lambda row: (row[0], row[1][:-1], *row[2:])),
    lambda rows, names, chance: changed(rows, chance, lambda row: (None, *row[1:])),
)
ONE_BLANK = SLIPS[5]


@pytest.mark.parametrize(
    "kind", [method_study, grading_study, competency_study, panel_study, precision_study]
)
@settings(max_examples=16)
@given(st.integers(0, 10**6))
def test_the_verdict_is_the_right_one_or_after_a_slip_incomplete(kind, seed):
    chance = Random(seed)
    judged_on = chance.choice(["Estimate", "Lower confidence limit"])
    build, plan, results, names, is_met = kind(chance, judged_on)
    typed = chance.choice(HARMLESS * 3 + SLIPS)
    rows = typed(numbered(*((*row, 1) for row in results)), names, chance)
    verdict, reason = computed(build(rows=rows, judged_on=judged_on, **plan)).verdict
    if kind is competency_study and typed is ONE_BLANK:  # which leaves the others' verdicts
        assert verdict in ("INCOMPLETE", "INCOMPLETE" if is_met else "FAIL"), reason
    else:
        assert verdict == ("INCOMPLETE" if typed in SLIPS else "PASS" if is_met else "FAIL"), reason


@settings(max_examples=30)
@given(st.integers(0, 10**6))
def test_a_lot_passes_only_if_every_specimen_matches(seed):
    chance = Random(seed)
    pairs = made_up(chance, (P, N), ("Invalid",))[: chance.randint(10, 14)]
    assume({P, N} <= {old for _, old in pairs})
    typed = chance.choice([HARMLESS[0], *HARMLESS[2:]] * 3 + [SLIPS[0], SLIPS[2], *SLIPS[5:]])
    rows = typed(numbered(*((*pair, 1) for pair in pairs)), (), chance)
    verdict, reason = computed(filled(lot_check, LOT, rows=rows)).verdict
    is_met = set(pairs) <= {(P, P), (N, N)}
    assert verdict == ("INCOMPLETE" if typed in SLIPS else "PASS" if is_met else "FAIL"), reason
