"""Made-up ratings in a random layout give the right figure or a question, never another figure."""

import json
import random
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.report.support import as_text, command_in, main_figures, saved
from tests.support import run_command

SCALES = (
    ["ja", "nein"],
    [0, 1],
    [1, 2, 3, 4, 5],
    ["леч", "цена", "доступ"],
    ["+", "-"],
    list("ABCD"),
)
RATERS = (
    ["rater1", "rater2", "rater3", "rater4"],
    ["Bewerter A", "Bewerter B", "Bewerter C", "Bewerter D"],
    ["Ash", "Birch", "Cedar", "Elm"],
    ["評価者1", "評価者2", "評価者3", "評価者4"],
)
ID_HEADINGS = ("id", "Probe", "Próbka", "番号", "")


def right_figure(rows):
    """Cohen's kappa for two raters and Fleiss' for more, from their definitions."""
    n, m = len(rows), len(rows[0])
    po = sum(t * (t - 1) for row in rows for t in Counter(row).values()) / (n * m * (m - 1))
    first, second = (Counter(row[at] for row in rows) for at in (0, 1))
    pooled = Counter(label for row in rows for label in row)
    cohen = sum(first[label] * second[label] for label in first) / n**2
    pe = cohen if m == 2 else sum(times**2 for times in pooled.values()) / (n * m) ** 2
    return (po - pe) / (1 - pe)


def other_columns(draw, n, scale):
    """Things that are known of each item, and are no ratings."""
    kinds = {
        "Station": lambda at: draw.choice(["Nord", "Süd", "West"]),
        "Alter": lambda at: draw.randint(18, 90),
        "Raucher": lambda at: draw.choice(scale[:2]),
        "Datum": lambda at: f"2026-03-{at % 4 + 1:02}",
        "geändert": lambda at: f"2026-03-{at % 4 + 1:02}",
        "Dauer": lambda at: round(draw.uniform(2, 40), 2),
        "Notiz": lambda at: draw.choice(["", "", f"siehe Blatt {at}"]),
    }
    names = draw.sample(sorted(kinds), draw.randint(0, 3))
    return {name: [kinds[name](at) for at in range(n)] for name in names}


def laid_out(draw, rows, scale):
    n, raters = len(rows), draw.choice(RATERS)[: len(rows[0])]
    ids = draw.choice(
        [range(1, n + 1), [f"P{at:03}" for at in range(n)], draw.sample(range(1000, 9999), n)]
    )
    heading, others = draw.choice(ID_HEADINGS), other_columns(draw, n, scale)
    layout = draw.choice(["wide", "wide", "long", "votes", "frequencies", "rows"])
    if layout == "long":
        known = [[values[at] for values in others.values()] for at in range(n)]
        body = [
            [ids[at], who, row[r], *known[at]]
            for at, row in enumerate(rows)
            for r, who in enumerate(raters)
        ]
        return [
            [
                heading or "x",
                draw.choice(["rater", "wer"]),
                draw.choice(["label", "Urteil"]),
                *others,
            ],
            *body,
        ]
    if layout == "votes" and len(raters) > 2:
        body = [[ids[at], *(row.count(label) for label in scale)] for at, row in enumerate(rows)]
        return [[heading or "x", *(f"{label} gewählt" for label in scale)], *body]
    if layout == "frequencies":
        counted = Counter(map(tuple, rows))
        return [
            [*raters, draw.choice(["n", "Anzahl", "件数"])],
            *([*k, t] for k, t in counted.items()),
        ]
    if layout == "rows":
        return [
            [heading or "x", *ids],
            *([who, *(row[r] for row in rows)] for r, who in enumerate(raters)),
        ]
    columns = [[who, *(row[r] for row in rows)] for r, who in enumerate(raters)]
    for name, values in others.items():
        columns.insert(draw.randint(0, len(columns)), [name, *values])
    columns = [[heading, *ids]] * (draw.random() < 0.8) + columns
    return [list(row) for row in zip(*columns, strict=True)]


def outcome(seed, folder):
    """The right figure, those given unasked, and those of the printed command."""
    draw = random.Random(seed)
    scale, m, skill = draw.choice(SCALES), draw.randint(2, 4), draw.uniform(0.6, 0.95)
    truths = [*scale, *draw.choices(scale, k=draw.randint(15, 90))]
    rows = [[t if draw.random() < skill else draw.choice(scale) for _ in range(m)] for t in truths]
    table = [["Studie 7"], []] * (draw.random() < 0.2) + laid_out(draw, rows, scale)
    path = saved(folder, as_text(table, draw.choice(",;\t")))

    def figures(result):
        return main_figures(json.loads(result.stdout)["analyses"]) if result.stdout else []

    first = run_command("report", path, "--json")
    second = run_command(*command_in(first.stderr)) if "  kappa-xl" in first.stderr else first
    assert "Doubt" not in second.stderr or second is first
    return pytest.approx([right_figure(rows)]), figures(first), figures(second)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 10**6))
def test_the_right_figure_or_a_question(tmp_path, seed):
    right, unasked, _ = outcome(seed, tmp_path)
    assert unasked in ([], right)


def test_most_proposals_are_right(tmp_path):
    outcomes = [outcome(seed, tmp_path) for seed in range(200)]
    assert sum(right == accepted for right, _, accepted in outcomes) >= 170
