"""Every function through each interface, at two sizes: python -m tests.benchmarks.functions

Sizes are 5 and 50 categories for a table, and 1,000 and 10,000 items by 3 raters for ratings.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import kappa_xl as k
from kappa_xl.catalogue import FUNCTIONS
from kappa_xl.core import score_interval
from tests.benchmarks.ratings import made_up_codes
from tests.benchmarks.timing import best_time
from tests.support import GRANTS


def table(scale, size=None):

    size = size or 5 * scale
    shares = 0.7 * np.eye(size) / size + 0.3 / size**2
    drawn = np.random.default_rng(0).multinomial(500 * scale, shares.ravel())
    return drawn.reshape(size, size).astype(float)


def grades(scale):
    return made_up_codes(1_000 * scale, 3) + 1.0


def measurements(scale):
    return grades(scale) + np.random.default_rng(0).normal(0, 0.1, (1_000 * scale, 3))


def interval(counts):
    return k.cohen_kappa(counts).confidence_interval()


def all_intervals(rows):
    ratings = k.read_ratings(rows)
    computes = (k.fleiss_kappa, k.conger_kappa, k.gwet_ac, k.brennan_prediger, k.weighted_alpha)
    return [compute(ratings).confidence_interval() for compute in computes]


# For each function: its data, its other arguments, and the same job in Python.
JOBS = {
    "KAPPA": (table, (), lambda t: k.cohen_kappa(t).estimate),
    "KAPPA_WEIGHTED": (table, (), lambda t: k.cohen_kappa(t, "linear").estimate),
    "KAPPA_SE": (table, (), lambda t: k.cohen_kappa(t).standard_error()),
    "KAPPA_CI": (table, (), interval),
    "KAPPA_BAND": (table, (), lambda t: k.cohen_kappa(t).band()),
    "KAPPA_STAT": (table, ("p",), lambda t: k.cohen_kappa(t).p_value),
    "KAPPA_REPORT": (table, (), lambda t: k.report_rows(k.cohen_kappa(t))),
    "KAPPA_SENTENCE": (table, (), lambda t: k.methods_sentence(k.cohen_kappa(t))),
    "KAPPA_PPA_NPA": (partial(table, size=2), (), k.agreement_rates),
    "KAPPA_RELIABILITY": (measurements, (), lambda r: k.measurement_error(r).confidence_interval()),
    "KAPPA_CATEGORIES": (table, (), k.category_agreement),
    "KAPPA_CHECK": (table, (), k.read_count_table),
    "KAPPA_TABLE": (grades, (), lambda r: k.cross_table(r[:, 0], r[:, 1])),
    "KAPPA_FLEISS": (grades, (), lambda r: k.fleiss_kappa(r).estimate),
    "KAPPA_ALPHA": (grades, ("interval",), lambda r: k.krippendorff_alpha(r, "interval").estimate),
    "KAPPA_RATERS": (grades, (), all_intervals),
    "KAPPA_ICC": (grades, (), lambda r: k.icc(r).estimate),
    "KAPPA_CHECK_RATINGS": (grades, (), k.read_ratings),
}

# These are timed against a score interval, since some of them solve a few.
FURTHER = {
    "KAPPA_SAMPLE_SIZE": lambda scale: (0.8, 0.6, [1 / (2 * scale)] * 2 * scale),
    "KAPPA_PPA_SIZE": lambda scale: (0.85 + 0.1 / scale**0.5, 0.85),
    "KAPPA_DIFFERENCE": lambda scale: [(table(scale, 2) // part).tolist() for part in (10, 20)],
    "KAPPA_ACCURACY": lambda scale: (table(scale, 2).tolist(), None, 0.1),
    "KAPPA_BLAND_ALTMAN": lambda scale: measurements(scale).T[:2, :, None].tolist(),
    "KAPPA_COMPARE": lambda scale: grades(scale).T[:, :, None].tolist(),
}


def against_a_score_interval():
    def afresh(name, *arguments):
        def run():
            score_interval._limits.cache_clear()
            assert not str(FUNCTIONS[name](*arguments)).startswith("#"), name

        return best_time(run, 15)

    unit = afresh("KAPPA_CI", GRANTS, None, None, "score")
    print(f"In 2 x 2 score intervals of {unit * 1e3:.1f} ms, at the usual size and ten times that")
    for name, make in FURTHER.items():
        print(f"{name:20}" + "".join(f"{afresh(name, *make(s)) / unit:9.2f}" for s in (1, 10)))


def in_cells(name, data, options):
    cells = [data[:, [0]], data[:, [1]]] if name == "KAPPA_TABLE" else [data]
    run = partial(FUNCTIONS[name], *(each.tolist() for each in cells), *options)
    assert not str(run()).startswith("#"), name
    return run


def through_cells_and_python():
    print(f"{'ms':20}{'cells':>9}{'x 10':>9}{'Python':>9}{'x 10':>9}")
    for name in (name for name in FUNCTIONS if name not in FURTHER):
        make, options, python = JOBS[name]
        runs = [in_cells(name, make(scale), options) for scale in (1, 10)]
        runs += [partial(python, make(scale)) for scale in (1, 10)]
        print(f"{name:20}" + "".join(f"{best_time(run, 7) * 1e3:9.2f}" for run in runs))


def measurements_against_grades():
    for name in ("KAPPA_ICC", "KAPPA_ALPHA"):
        _, options, python = JOBS[name]
        for route, job in (("cells", partial(in_cells, name, options=options)), ("Python", None)):
            slow, fast = (
                best_time(job(data) if job else partial(python, data), 5)
                for data in (measurements(100), grades(100))
            )
            print(f"{name}, {route}, 100,000 items: measurements take {slow / fast:.1f} times")


def repeated_interval():
    run = partial(FUNCTIONS["KAPPA_CI"], table(20).tolist(), 0.95, "linear")
    first, again = best_time(run, 1), best_time(run)
    print(f"A weighted interval of 100 categories: {first:.2f} s, then {again * 1e3:.0f} ms")


def through_the_command(folder):
    def report(data, *options):
        path = folder / "data.csv"
        frame = pd.DataFrame(data).add_prefix("rater")
        if "--by=site" in options:
            frame["site"] = [f"site {row // 100}" for row in range(len(frame))]
        frame.to_csv(path, index=False, header="--layout=table" not in options)
        command = [sys.executable, "-m", "kappa_xl", "report", path, *options]
        return best_time(partial(subprocess.run, command, check=True, capture_output=True), 2)

    out = ("--out", folder / "report.xlsx", "--overwrite")
    for title, make, options in (
        ("a table", lambda scale: table(scale).astype(int), ("--layout=table",)),
        ("two raters", lambda scale: grades(scale)[:, :2], ()),
        ("three raters", grades, ()),
        ("three raters, --out", grades, out),
        ("ICC and alpha", measurements, ("--icc=2", "--metric=interval", "--raters=A,B,C")),
        ("30 groups, --out", lambda scale: grades(3 * scale)[:, :2], ("--by=site", *out)),
    ):
        small, large = (report(make(scale), *options) for scale in (1, 10))
        print(f"report on {title}: {small:.1f} s, and {large:.1f} s at ten times the size")


if __name__ == "__main__":
    through_cells_and_python()
    against_a_score_interval()
    measurements_against_grades()
    repeated_interval()
    with tempfile.TemporaryDirectory() as name:
        through_the_command(Path(name))
