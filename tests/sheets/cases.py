"""Studies that an earlier version judged wrongly: how each is filled in, and what is due."""

from functools import partial

from kappa_xl.sheets.templates import samples
from kappa_xl.sheets.templates.assembly import Study
from kappa_xl.sheets.templates.competency import competency
from kappa_xl.sheets.templates.method_comparison import method_comparison
from kappa_xl.sheets.templates.ordinal_grading import ordinal_grading
from kappa_xl.sheets.templates.panel import panel
from kappa_xl.sheets.templates.precision import precision
from tests.sheets.filling import filled, listing, numbered

P, N = "Positive", "Negative"
METHODS = {"study": "A study", "candidate": "New", "comparator": "Old"}
METHODS |= {"least_positives": 50, "least_negatives": 50, "ppa_limit": 90, "npa_limit": 90}
GRADES = ("Negative", "Trace", "1+", "2+", "3+")
GRADING = {"study": "A study", "first_rater": "New", "second_rater": "Old", "least_items": 50}
GRADING |= {"weighting": "Linear", "kappa_limit": 0.6, "judged_on": "Estimate"}
compare = partial(filled, method_comparison, Study(METHODS))
grade = partial(filled, ordinal_grading, Study(GRADING, categories=listing(*GRADES)))

PANEL = Study(
    METHODS | {"least_positives": 10, "least_negatives": 10}, groups=listing("Flu", "RSV")
)
PRECISION = Study({"study": "A study", "method": "New", "least_replicates": 10})
LOT = Study({"study": "A test", "new_lot": "B", "old_lot": "A"})
SLIDES = Study(
    {"study": "A study", "key_name": "Key", "least_items": 5, "least_each": 1, "exact_limit": 80}
    | {"each_limit": None, "judged_on": "Estimate"},
    rows=numbered(*((each, each, each, 1) for each in "abcd"), ("e", "a", "e", 1)),
    categories=listing(*"abcde"),
    people=listing("One", "Two"),
)


def table(a, b, c, d):
    return numbered((P, P, a), (P, N, b), (N, P, c), (N, N, d))


def _on_kappa(*counts):
    return compare(rows=table(*counts), ppa_limit=85, npa_limit=85, kappa_limit=0.8)


def _over_the_example():
    return filled(
        method_comparison,
        samples.METHOD_COMPARISON,
        rows=[*table(20, 0, 0, 20), *samples.METHOD_COMPARISON.rows[40:]],
        study="Our own study",
    )


YES, NO = "Detected", "Not Detected"
# Each has the verdict that is due, and words that the signed page must hold.
FALSE_PASSES = {
    "nine disagreements": (partial(_on_kappa, 78, 5, 4, 77), "FAIL", "Kappa:"),
    "one more miss": (partial(_on_kappa, 77, 5, 5, 77), "FAIL", "Kappa:"),
    "a dash for not run": (
        partial(
            compare,
            categories=[(YES, P), (NO, N)],
            rows=numbered((YES, YES, 60), (NO, NO, 22), (YES, NO, 1), ("-", "-", 35)),
        ),
        "INCOMPLETE",
        "Not listed: “-”.",
    ),
    "many invalid": (
        partial(compare, rows=numbered((P, P, 60), (N, N, 60), ("Invalid", P, 80))),
        "FAIL",
        "Invalid, candidate: 40.0% is above 10.0%.",
    ),
    "gross errors": (
        partial(
            grade,
            rows=numbered(*((g, g, 26) for g in GRADES), (N, "2+", 4), (N, "3+", 3)),
        ),
        "FAIL",
        "Gross errors: 5.1% is above 2.0%.",
    ),
    "the hard items left out": (
        partial(grade, rows=numbered(*((g, g, 12) for g in GRADES), ("NA", "3+", 120))),
        "FAIL",
        "Left out: 66.7% is above 10.0%.",
    ),
    "one grade always missed": (
        partial(grade, rows=numbered(*((g, g, 70) for g in GRADES[:4]), (N, "3+", 5))),
        "FAIL",
        "Within one, worst grade: 3+: 0.0% is below 80.0%.",
    ),
    "grades never tested": (
        partial(grade, rows=numbered((N, N, 30), ("3+", "3+", 30))),
        "INCOMPLETE",
        "Too few items of grade “Trace”",
    ),
    "pasted over the example": (_over_the_example, "INCOMPLETE", "Data row 45 is made up"),
    "the example under another title": (
        partial(filled, method_comparison, samples.METHOD_COMPARISON, study="Our own study"),
        "INCOMPLETE",
        "Data row 5 is made up",
    ),
    "the reference in the notes": (
        partial(compare, rows=numbered((P, P, P, 55), (N, N, P, 20), (N, N, N, 60))),
        "INCOMPLETE",
        "a column too many",
    ),
    "pasted twice with no ids": (
        partial(compare, rows=[(None, *row[1:]) for row in table(58, 0, 2, 60) * 2]),
        "INCOMPLETE",
        "has no id",
    ),
    "pasted twice": (
        partial(compare, rows=table(58, 0, 2, 60) * 2),
        "INCOMPLETE",
        "repeats an earlier id",
    ),
    "swapped columns": (
        partial(compare, rows=[("Id", "Old", "New"), *table(60, 9, 1, 400)]),
        "INCOMPLETE",
        "column B is headed “Old”, but is for “New”",
    ),
    "swapped columns with no headings": (
        partial(compare, rows=table(60, 9, 1, 400)),
        "PASS",
        "check their order. For id61: candidate “Positive”, comparator “Negative”.",
    ),
    "a plan that cannot pass": (
        partial(compare, rows=table(10, 0, 0, 60), least_positives=10),
        "INCOMPLETE",
        "PPA cannot pass on 10: even with no miss it takes 35.",
    ),
    "words as laboratories type them": (
        partial(compare, rows=numbered(("POS", "+", 5), ("Reactive", "pos", 5), (P, "N/R", 5))),
        "INCOMPLETE",
        "Not listed: “POS”, “+”, “Reactive”, “N/R”.",
    ),
    "most positives equivocal, and left out": (
        partial(
            compare,
            rows=numbered((P, P, 20), ("Equivocal", P, 60), (N, N, 60)),
            equivocal_rule="Left out",
            least_positives=20,
            ppa_limit=80,
        ),
        "FAIL",
        "80, less 60 left out: 20 (minimum 20).",
    ),
    "three numbers of positives": (
        partial(
            compare, rows=numbered((P, P, 60), ("Invalid", P, 1), (N, "Equivocal", 1), (N, N, 60))
        ),
        "PASS",
        "61, less 1 left out: 60 (minimum 50). With 1 that it called equivocal, PPA is of 61.",
    ),
    "a negative word counted as positive": (
        partial(
            compare, categories=[("NEG", P)], rows=numbered((P, P, 30), ("NEG", P, 30), (N, N, 60))
        ),
        "INCOMPLETE",
        "“NEG” counts as the opposite of what it says",
    ),
    "the words the wrong way round": (
        partial(
            compare, categories=[(NO, P), (YES, N)], rows=numbered((YES, YES, 60), (NO, NO, 60))
        ),
        "INCOMPLETE",
        "“Not Detected” counts as the opposite",
    ),
    "one column pasted twice": (
        partial(compare, rows=table(60, 0, 0, 60)),
        "PASS",
        "No result differs between the two columns",
    ),
    "the scale sorted from A to Z": (
        partial(
            grade,
            categories=listing(*sorted(GRADES)),
            rows=numbered(*((g, g, 30) for g in GRADES), (N, "3+", 2)),
        ),
        "INCOMPLETE",
        "“Negative” stands after a higher grade",
    ),
    "every positive one grade low": (
        partial(
            grade,
            categories=listing(N, *GRADES[2:]),
            rows=numbered((N, N, 60), (N, "1+", 20), ("1+", "2+", 20), ("2+", "3+", 20)),
            kappa_limit=None,
            within_one_limit=90,
        ),
        "FAIL",
        "Higher by rater A: 0. Higher by rater B: 60. Exact agreement: 50.0%",
    ),
    "weak positives missed at the cut": (
        partial(
            grade,
            rows=numbered(*((g, g, 20) for g in GRADES), ("Trace", "1+", 15)),
            first_positive="1+",
            ppa_limit=90,
            npa_limit=90,
        ),
        "FAIL",
        "PPA at the cut: the estimate, 80.0%, is below 90.0%.",
    ),
    "resistant isolates called susceptible": (
        partial(
            grade,
            categories=listing("S", "I", "R"),
            rows=numbered(("S", "S", 170), ("I", "I", 10), ("R", "R", 16), ("S", "R", 4)),
        ),
        "FAIL",
        "Very major errors: 20.0% is above 3.0%.",
    ),
    "numbers pasted for a typed scale": (
        partial(
            grade,
            categories=listing("1.005", "1.010", "5.0"),
            rows=numbered((1.005, 1.005, 20), (1.01, 1.01, 20), (5, "5.0", 20), (1.01, 5, 1)),
        ),
        "PASS",
        "on 61 items",
    ),
    "synonyms of grades": (
        partial(
            grade,
            synonyms=[("neg", N), ("+++", "3+")],
            rows=numbered(*((g, g, 10) for g in GRADES), ("NEG", N, 5), ("3+", "+++", 5)),
        ),
        "PASS",
        "The same: 60.",
    ),
    "four of five different slides": (partial(filled, competency, SLIDES), "PASS", "4 of 5"),
    "one person absent": (
        partial(filled, competency, SLIDES, people=listing("One", "Two", "Three")),
        "INCOMPLETE",
        "e: 0 of 1 PASS Two 5 of 5",
    ),
    "one cell blank": (
        partial(filled, competency, SLIDES, rows=[*SLIDES.rows[:4], ("id5", "e", None, "e")]),
        "INCOMPLETE",
        "One 1 blank INCOMPLETE Two 5 of 5",
    ),
    "a weak target among good ones": (
        partial(
            filled,
            panel,
            PANEL,
            rows=numbered(
                *(("Flu", P, P, 48), ("Flu", N, N, 40)),
                *(("RSV", P, P, 12), ("RSV", N, P, 4), ("RSV", N, N, 72)),
            ),
            judged_on="Estimate",
        ),
        "FAIL",
        "1 of 2 did not meet every limit: RSV.",
    ),
    "a low positive that is missed": (
        partial(
            filled,
            precision,
            PRECISION,
            groups=[("Low", P, "95"), ("High", P, "95")],
            rows=numbered(("Low", P, 6), ("Low", N, 4), ("High", P, 40)),
        ),
        "FAIL",
        "Low Positive 6 of 10 60.0% (31.3% to 83.2%)",
    ),
}
