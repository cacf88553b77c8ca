"""Known results of every function, for the self-check workbook and the doctor.

None was calculated by kappa_xl: each comes from a paper, another program or exact arithmetic.
"""

from collections.abc import Sequence
from dataclasses import dataclass

TOLERANCE = 1e-6
ERROR_TYPES = {"#DIV/0!": 2, "#VALUE!": 3, "#NUM!": 6}


@dataclass(frozen=True)
class Sample:
    """Input cells. `name` is their defined name in the workbook."""

    name: str
    caption: str
    rows: tuple[tuple[float | str | None, ...], ...]
    whole_column: bool = False


@dataclass(frozen=True)
class KnownValue:
    function: str
    arguments: tuple[Sample | float | str, ...]
    expected: float | str
    source: str
    # The row and column, from 1, where the result is an array.
    at: tuple[int, int] | None = None
    # Whether it is enough that the result contains the expected text.
    in_part: bool = False

    @property
    def values(self) -> list[object]:
        """The arguments, with rows in place of each sample."""
        return [each.rows if isinstance(each, Sample) else each for each in self.arguments]

    def pick(self, answer: object) -> object:
        """The checked entry of an answer. From xlwings, a single row comes as a flat list."""
        if self.at is None or isinstance(answer, str) or not isinstance(answer, Sequence):
            return answer
        row, column = self.at
        rows = answer if isinstance(answer[0], list | tuple) else [answer]
        return rows[row - 1][column - 1]

    def is_met_by(self, result: object) -> bool:
        if not isinstance(self.expected, str):
            return isinstance(result, int | float) and abs(result - self.expected) <= TOLERANCE
        if self.in_part:
            return isinstance(result, str) and self.expected in result
        return result == self.expected


PROPOSALS = Sample(
    "proposals", 'Grant proposals (Wikipedia, "Cohen\'s kappa")', ((20, 5), (10, 15))
)
READINGS = Sample("readings", "McHugh (2012), Biochem Med 22:276", ((147, 3), (10, 62)))
ANXIETY = Sample(
    "anxiety", "Four anxiety levels", ((11, 3, 1, 0), (1, 9, 0, 1), (0, 1, 10, 0), (1, 2, 0, 10))
)
ASSAYS = Sample("assays", "Agreement example in the FDA's 2007 guidance", ((40, 5), (4, 171)))
DIAGNOSES = Sample("diagnoses", "Accuracy example in the FDA's 2007 guidance", ((44, 1), (7, 168)))
ONE_CATEGORY = Sample("one_category", "Made up: kappa is 0/0", ((7, 0), (0, 0)))
NEGATIVE = Sample("negative_count", "Made up: a count that cannot be", ((7, -1), (2, 5)))
OBSERVERS = Sample(
    "observers",
    "Krippendorff (2011), Computing Krippendorff's Alpha-Reliability",
    (
        (1, 1, None, 1),
        (2, 2, 3, 2),
        (3, 3, 3, 3),
        (3, 3, 3, 3),
        (2, 2, 2, 2),
        (1, 2, 3, 4),
        (4, 4, 4, 4),
        (1, 1, 2, 1),
        (2, 2, 2, 2),
        (None, 5, 5, 5),
        (None, None, 1, 1),
        (None, 3, None, None),
    ),
)
JUDGES = Sample(
    "judges",
    "Shrout and Fleiss (1979), Psychol Bull 86:420",
    ((9, 2, 5, 8), (6, 1, 3, 2), (8, 4, 6, 8), (7, 1, 2, 6), (10, 5, 6, 9), (6, 2, 4, 7)),
)


def _peak_flows(name: str, flows: str) -> Sample:
    rows = tuple((int(flow),) for flow in flows.split())
    return Sample(name, "Bland and Altman (1986), Lancet 1:307", rows)


METERS = (
    _peak_flows("wright", "494 395 516 434 476 557 413 442 650 433 417 656 267 478 178 423 427"),
    _peak_flows("mini", "512 430 520 428 500 600 364 380 658 445 432 626 260 477 259 350 451"),
)


def _codes(name: str, heading: str, codes: str) -> Sample:
    rows = tuple((cell,) for cell in (heading, *codes.split()))
    return Sample(name, "Made up", rows, whole_column=True)


CODER_A = _codes("coder_a", "Coder A", "accès accès coût coût coût délai délai délai")
CODER_B = _codes("coder_b", "Coder B", "accès accès accès coût coût coût coût accès")
CODERS = (CODER_A, CODER_B)

# Against the key, the first model has 9 of 10 right in each category, and the second 7 of 10.
MODELS = tuple(
    Sample(name, "Made up", tuple((cell,) for cell in labels.split()))
    for name, labels in (
        ("model_a", "yes " * 9 + "no " * 10 + "yes"),
        ("model_b", "no " * 3 + "yes " * 10 + "no " * 7),
        ("model_key", "yes " * 10 + "no " * 10),
    )
)

KNOWN_VALUES = (
    KnownValue("KAPPA", (PROPOSALS,), 0.4, "Wikipedia"),
    KnownValue("KAPPA", (ONE_CATEGORY,), "#DIV/0!", "An error is right here"),
    KnownValue("KAPPA", (NEGATIVE,), "#NUM!", "An error is right here"),
    KnownValue("KAPPA_WEIGHTED", (ANXIETY,), 0.7474747475, "R vcd"),
    KnownValue("KAPPA_WEIGHTED", (ANXIETY, "quadratic"), 0.7663551402, "R vcd"),
    KnownValue("KAPPA_SE", (READINGS,), 0.0367493316, "R vcd"),
    KnownValue("KAPPA_CI", (ASSAYS, 0.95, "none", "wald"), 0.7923820156, "statsmodels", at=(1, 1)),
    KnownValue("KAPPA_CI", (ANXIETY, 0.95, "linear"), 0.8636623578, "SciPy's SLSQP", at=(1, 2)),
    KnownValue("KAPPA_BAND", (PROPOSALS,), "Fair", "Landis and Koch"),
    KnownValue("KAPPA_CHECK", (PROPOSALS,), "OK", "A sound table"),
    KnownValue("KAPPA_STAT", (READINGS, "z"), 12.8924433123, "R irr"),
    KnownValue("KAPPA_REPORT", (READINGS,), 0.8629239099, "R vcd", at=(6, 2)),
    KnownValue("KAPPA_SENTENCE", (READINGS,), "0.86", "R vcd; in the text", in_part=True),
    KnownValue("KAPPA_CATEGORIES", (PROPOSALS,), 40 / 55, "2 x 20 / (25 + 30)", at=(2, 5)),
    KnownValue("KAPPA_PPA_NPA", (ASSAYS,), 0.7884076083, "statsmodels", at=(1, 2)),
    KnownValue("KAPPA_ACCURACY", (DIAGNOSES,), 26.2695717645, "R PropCIs", at=(3, 2)),
    KnownValue("KAPPA_STAT", (ANXIETY, "within1"), 45 / 50, "Counted"),
    KnownValue("KAPPA_DIFFERENCE", (PROPOSALS, READINGS), -0.7220435529, "R vcd", at=(1, 2)),
    KnownValue("KAPPA_SAMPLE_SIZE", (0.8, 0.6, 0.1), 309, "R irr"),
    KnownValue("KAPPA_PPA_SIZE", (0.95, 0.85), 83, "R prop.test, pbinom", at=(1, 1)),
    KnownValue("KAPPA_TABLE", CODERS, 2, "Counted", at=(4, 3)),
    KnownValue("KAPPA_TABLE", CODERS, "coût", "The second code", at=(3, 1)),
    KnownValue("KAPPA_FLEISS", (OBSERVERS,), 0.7624831309, "R, on 11 items"),
    KnownValue("KAPPA_ALPHA", (OBSERVERS, "ordinal"), 0.8153875038, "R irr"),
    KnownValue("KAPPA_ICC", (JUDGES, 3), 0.7148407148, "R psych"),
    KnownValue("KAPPA_RELIABILITY", (JUDGES,), 2.5027762363, "R lm", at=(3, 2)),
    KnownValue("KAPPA_COMPARE", MODELS, 0.8 - 0.4, "Counted", at=(4, 2)),
    KnownValue("KAPPA_BLAND_ALTMAN", METERS, 119.925504177, "R qt", at=(3, 3)),
    KnownValue("KAPPA_RATERS", (OBSERVERS,), 0.4185074808, "R, on 11 items", at=(4, 4)),
    KnownValue("KAPPA_CHECK_RATINGS", CODERS, "Items used: 8.", "Counted", in_part=True),
)
