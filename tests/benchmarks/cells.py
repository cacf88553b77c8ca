"""Functions of ratings from cell values, as ratios to a peer: python -m tests.benchmarks.cells

Each peer gets the same cell values, less the headings, and does its own coding of the labels.
"""

import krippendorff
import numpy as np
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from kappa_xl.catalogue import FUNCTIONS
from tests.benchmarks.ratings import LABELS, made_up_codes
from tests.benchmarks.timing import compare

HEADINGS = ["Ann", "Bo", "Cy"]


def kappa_of_table(rows):
    first, second = ([[row[at]] for row in [HEADINGS, *rows]] for at in (0, 1))
    return (
        lambda: FUNCTIONS["KAPPA"](FUNCTIONS["KAPPA_TABLE"](first, second)),
        lambda: cohen_kappa_score([c for [c] in first[1:]], [c for [c] in second[1:]]),
    )


def fleiss(rows):
    cells = [HEADINGS, *rows]
    return lambda: FUNCTIONS["KAPPA_FLEISS"](cells), lambda: fleiss_kappa(aggregate_raters(rows)[0])


def alpha(rows):
    cells = [HEADINGS, *rows]
    return (
        lambda: FUNCTIONS["KAPPA_ALPHA"](cells),
        lambda: krippendorff.alpha(np.array(rows).T, level_of_measurement="nominal"),
    )


JOBS = {
    "KAPPA of KAPPA_TABLE, against scikit-learn": kappa_of_table,
    "KAPPA_FLEISS, against statsmodels": fleiss,
    "KAPPA_ALPHA, against krippendorff": alpha,
}


def made_up_cells(items):
    codes = made_up_codes(items, len(HEADINGS))
    return {"words": LABELS[codes].tolist(), "numbers": (codes + 1.0).tolist()}


def main():
    for title, job in JOBS.items():
        for items in (50, 1_000, 100_000):
            for kind, rows in made_up_cells(items).items():
                calls = 1 if items > 1_000 else 20
                results = compare(f"{title}, {items:,} items, {kind}", *job(rows), calls, rounds=7)
                np.testing.assert_allclose(*results)


if __name__ == "__main__":
    main()
