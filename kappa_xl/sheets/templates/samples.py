"""Made-up studies that fill the example of each template."""

from collections.abc import Sequence

from kappa_xl.sheets.templates.assembly import Study
from kappa_xl.sheets.templates.data import MADE_UP

_STRIDE = 37  # coprime to each sample's size, so that stepping by it visits every row


def rows_from(
    table: Sequence[Sequence[int]], labels: Sequence[str], prefix: str = MADE_UP
) -> list[tuple[str, str, str]]:
    """Numbered rows that give this table, in a mixed but fixed order."""
    pairs = [
        (first, second)
        for first, counts in zip(labels, table, strict=True)
        for second, count in zip(labels, counts, strict=True)
        for _ in range(count)
    ]
    mixed = sorted(range(len(pairs)), key=lambda index: index * _STRIDE % len(pairs))
    return [(f"{prefix}{number:03}", *pairs[index]) for number, index in enumerate(mixed, 1)]


METHOD_COMPARISON = Study(
    plan={
        "study": "Example with made-up data: a rapid antigen test against the routine immunoassay",
        "planned_by": "Laboratory, before testing",
        "candidate": "Rapid antigen test",
        "comparator": "Routine immunoassay",
        "laboratory": "Example laboratory",
        "specimen_type": "Nasal swabs",
        "test_dates": "Ten working days",
        "candidate_equipment": "Read by eye; lots A1 and A2",
        "comparator_equipment": "Analyser 1, serial 0001; lot B1",
        "least_positives": 50,
        "least_negatives": 50,
        "ppa_limit": 85,
        "npa_limit": 90,
    },
    rows=[
        row if row[1] == row[2] else (*row, "Tested again, with the same results")
        for row in rows_from(
            [[76, 2, 0, 0], [2, 117, 0, 0], [1, 1, 0, 0], [0, 1, 0, 0]],
            ("Positive", "Negative", "Equivocal", "Invalid"),
        )
    ],
)

_GRADES = ("Negative", "Trace", "1+", "2+", "3+")
ORDINAL_GRADING = Study(
    plan={
        "study": "Example with made-up data: urine protein strips, read by eye and by analyser",
        "planned_by": "Laboratory, before testing",
        "first_rater": "Strip analyser",
        "second_rater": "Visual reading",
        "laboratory": "Example laboratory",
        "specimen_type": "Fresh urine",
        "weighting": "Linear",
        "least_items": 100,
        "within_one_limit": 90,
        "exact_limit": 70,
        "first_positive": "1+",
        "ppa_limit": 80,
        "npa_limit": 85,
    },
    categories=[[grade] for grade in _GRADES],
    rows=rows_from(
        [[38, 4, 0, 0, 0], [3, 17, 3, 0, 0], [0, 2, 18, 2, 0], [0, 1, 2, 15, 1], [0, 0, 0, 2, 12]],
        _GRADES,
    ),
)

_CODEBOOK = (
    ("Access", "Getting an appointment, travel, opening hours."),
    ("Cost", "Fees, insurance, the price of medicines."),
    ("Treatment", "What was done, and how well it worked."),
    ("Communication", "Being told what is happening, and being listened to."),
    ("Waiting", "Time spent waiting once the visit has begun."),
    ("Other", "Nothing above applies."),
)
CODING_STUDY = Study(
    plan={
        "study": "Example with made-up data: the main theme of comments on a clinic",
        "planned_by": "Study team, before coding",
        "first_rater": "First coder",
        "second_rater": "Second coder",
        "least_items": 100,
        "kappa_limit": 0.6,
    },
    categories=_CODEBOOK,
    rows=rows_from(
        [
            [26, 1, 0, 0, 5, 0],
            [1, 22, 0, 0, 0, 0],
            [0, 0, 28, 3, 0, 1],
            [0, 0, 2, 21, 0, 1],
            [4, 0, 0, 1, 19, 0],
            [0, 1, 0, 2, 0, 12],
        ],
        [code for code, _ in _CODEBOOK],
    ),
)

_SMEARS = ["Positive", "Negative", "Negative"] * 20


def _reading(misses: Sequence[int]) -> list[str]:
    other = {"Positive": "Negative", "Negative": "Positive"}
    return [other[key] if at in misses else key for at, key in enumerate(_SMEARS)]


_READINGS = [_reading(misses) for misses in ((), (4,), (9, 31), (0, 6, 20))]
COMPETENCY = Study(
    plan={
        "study": "Example with made-up data: four readers of stained smears",
        "planned_by": "Laboratory, before testing",
        "key_name": "Reference panel",
        "laboratory": "Example laboratory",
        "specimen_type": "Stained smears",
        "least_items": 60,
        "exact_limit": 85,
    },
    categories=[["Positive"], ["Negative"]],
    people=[[f"Reader {number}", "First week"] for number in range(1, len(_READINGS) + 1)],
    rows=[
        (f"{MADE_UP}{number:03}", *results)
        for number, results in enumerate(zip(_SMEARS, *_READINGS, strict=True), 1)
    ],
)

LOT_CHECK = Study(
    plan={
        "study": "Example with made-up data: antigen test",
        "new_lot": "Lot A2",
        "old_lot": "Lot A1",
        "laboratory": "Example laboratory",
        "specimen_type": "Stored nasal swabs",
        "least_positives": 2,
        "least_negatives": 2,
    },
    rows=[
        (f"{MADE_UP}001", "Positive", "Positive"),
        (f"{MADE_UP}002", "Positive", "Positive", "Near the cut-off"),
        (f"{MADE_UP}003", "Negative", "Negative"),
        (f"{MADE_UP}004", "Positive", "Positive"),
        (f"{MADE_UP}005", "Negative", "Negative"),
    ],
)

_TARGETS = ("Influenza A", "Influenza B", "RSV")
_DETECTED, _NOT_DETECTED = "Detected", "Not detected"


def _panel_row(specimen: int, target: int) -> tuple[str, ...]:
    """Each specimen has one target or none. The candidate misses one, and finds one more."""
    is_positive = specimen % 4 == target
    is_discordant = (specimen, target) in ((9, 1), (23, 2))
    results = (
        _DETECTED if each else _NOT_DETECTED for each in (is_positive != is_discordant, is_positive)
    )
    note = ["Tested again, with the same results"] if is_discordant else []
    return (f"{MADE_UP}{specimen:03}", _TARGETS[target], *results, *note)


PANEL = Study(
    plan={
        "study": "Example with made-up data: a respiratory panel against single PCRs",
        "planned_by": "Laboratory, before testing",
        "candidate": "Respiratory panel",
        "comparator": "Single PCRs",
        "laboratory": "Example laboratory",
        "specimen_type": "Nasopharyngeal swabs",
        "least_positives": 15,
        "least_negatives": 30,
        "ppa_limit": 90,
        "npa_limit": 95,
        "judged_on": "Estimate",
    },
    categories=[(_DETECTED, "Positive"), (_NOT_DETECTED, "Negative")],
    groups=[[target] for target in _TARGETS],
    rows=[_panel_row(specimen, target) for specimen in range(1, 61) for target in range(3)],
)

# Each level's expected result, its least hit rate, and the replicates that miss.
_LEVELS = {
    "Negative": ("Negative", "100", ()),
    "Near the cut-off": ("Positive", "None", (1, 4, 5, 8, 11, 12, 17, 18)),
    "Low positive": ("Positive", "95", (13,)),
}


def _replicate(number: int, level: str) -> tuple[str, ...]:
    """Two operators each test every level twice a day."""
    expected, _, misses = _LEVELS[level]
    result = "Negative" if number in misses else expected
    identifier = f"{MADE_UP}{20 * list(_LEVELS).index(level) + number + 1:03}"
    day, operator = f"Day {number // 4 + 1}", f"Operator {number // 2 % 2 + 1}"
    return identifier, level, result, day, operator, "Analyser 1"


PRECISION = Study(
    plan={
        "study": "Example with made-up data: three levels, over five days",
        "planned_by": "Laboratory, before testing",
        "method": "Rapid antigen test",
        "laboratory": "Example laboratory",
        "specimen_type": "Pooled swab eluates",
        "least_replicates": 20,
    },
    groups=[(level, expected, least) for level, (expected, least, _) in _LEVELS.items()],
    rows=[_replicate(number, level) for number in range(20) for level in _LEVELS],
)
