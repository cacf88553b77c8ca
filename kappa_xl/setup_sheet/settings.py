"""The settings that have one cell each: their captions, their hints and their choices."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from kappa_xl.core.icc import FORMS
from kappa_xl.core.many_raters import METRICS
from kappa_xl.reading.setup import Join, Layout, Repeats

MEASUREMENTS = "measurements"
APART, AS_SETS = "apart", "as sets"
USUAL_ICC = "2"
_NO_OR_YES = {"no": False, "yes": True}


class Setting(NamedTuple):
    key: str
    caption: str
    hint: str
    # What each choice stands for. An empty cell stands for `default`.
    choices: Mapping[str, Any] = {}
    default: Any = None

    def choice_for(self, value: object) -> str:
        return next((choice for choice, each in self.choices.items() if each == value), "")


def _as_they_are(*choices: str) -> dict[str, str]:
    return {str(choice): choice for choice in choices}


KIND = Setting(
    "kind",
    "The ratings are",
    "Categories have no order, as yes and no. With grades, as low, medium and high, a near miss "
    "counts in part. Measurements get the ICC and limits of agreement.",
    {
        "categories": "none",
        "grades, linear weights": "linear",
        "grades, quadratic weights": "quadratic",
        MEASUREMENTS: MEASUREMENTS,
    },
    default="none",
)
POSITIVE = Setting(
    "positive",
    "Positive label",
    "For positive and negative agreement; against a reference, for sensitivity and specificity.",
)
LEVEL = Setting("level", "Confidence level", "Usually 95%.")
MINIMUM = Setting(
    "minimum", "Lower limit must reach", "A number such as 0.6, if you want a PASS or a FAIL."
)
FIRST_RATER = Setting(
    "first rater",
    "First rater",
    "Where a column names the raters: the candidate. Differences are the first minus the second.",
)
LAYOUT = Setting(
    "layout",
    "The cells hold",
    "A list has a row for each item, or for each rating. A count table has one rater's categories "
    "down and the other's across.",
    {
        "a list of ratings": Layout.LIST,
        "a count table": Layout.TABLE,
        "a count for each category": Layout.COUNTS,
        "a row for each rater": Layout.RATERS_IN_ROWS,
    },
)
COMPLETE = Setting(
    "complete",
    "Only items that all rated",
    "With no, every item that has two or more ratings is used.",
    _NO_OR_YES,
    default=False,
)
REPEATS = Setting(
    "repeats",
    "An item rated twice",
    "Which of its rows counts, as they are sorted when you update. It needs an item id.",
    {"first row counts": Repeats.FIRST, "last row counts": Repeats.LAST},
)
JOIN = Setting(
    "join",
    "Join the sheets",
    "Where each rater has a sheet or a file.",
    {"by item id": Join.IDS, "row by row": Join.ROWS},
)
SEVERAL_CODES = Setting(
    "several codes",
    "Several codes in a cell",
    "For cells such as cost; time. Analyse each code apart, or compare the whole sets.",
    {"analyse each code": APART, "compare the sets": AS_SETS},
)
CODE_MARK = Setting("code mark", "Mark between those codes", "Such as ; or (line break).")
PREVALENCE = Setting(
    "prevalence",
    "Prevalence",
    "Such as 10%, for predictive values. It needs a reference and a positive label.",
)
ICC_FORM = Setting(
    "icc",
    "Form of the ICC",
    "For measurements. Usually 2, absolute agreement; 3 is consistency, and k the mean of all.",
    _as_they_are(*FORMS),
)
METRIC = Setting(
    "metric",
    "Krippendorff's alpha",
    "Gives alpha with this metric. Interval and ratio are for measurements, which may have gaps.",
    _as_they_are(*METRICS),
)
METHOD = Setting(
    "method",
    "Kind of interval",
    "Change it only to match another program.",
    {"(automatic)": "auto", "Wald": "wald", **_as_they_are("score", "beta", "t")},
    default="auto",
)
CONFIRMED = Setting(
    "confirmed",
    "Take the data as they stand",
    "With yes, a doubtful row or label stays in, and the report has a caution in place of a stop.",
    _NO_OR_YES,
    default=False,
)
TYPED_COUNTS = Setting(
    "typed counts", "Typed counts", "Such as 20 5; 10 15, in place of the sheets under Data."
)

OF_THE_ANALYSIS = (KIND, POSITIVE, LEVEL, MINIMUM)
RARER = (
    *(FIRST_RATER, COMPLETE, REPEATS, JOIN, SEVERAL_CODES, CODE_MARK),
    *(PREVALENCE, ICC_FORM, METRIC, METHOD, CONFIRMED, TYPED_COUNTS),
)
