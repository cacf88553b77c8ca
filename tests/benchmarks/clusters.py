"""What clusters cost, and how the comparisons grow: python -m tests.benchmarks.clusters

It fails if clusters double a time, or if ten times the items take over 12 times as long.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import kappa_xl
from kappa_xl.catalogue import FUNCTIONS
from tests.benchmarks.ratings import made_up_codes
from tests.benchmarks.timing import best_time
from tests.support import run_command


def jobs(items, folder):
    """Each job's name, and how to run it without clusters and with them."""
    codes, patients = made_up_codes(items, 3), np.arange(items) // 4
    rows = (codes + 1.0).tolist()
    columns = [[[cell] for cell in column] for column in zip(*rows, strict=True)]
    measured = np.random.default_rng(0).normal(100, 15, (2, items, 1)).round(1).tolist()
    ids = [[f"P{each}"] for each in patients]
    path = folder / f"{items}.csv"
    pd.DataFrame(codes, columns=["x", "y", "z"]).assign(patient=patients).to_csv(path, index=False)

    def in_cells(name, *arguments):
        function = FUNCTIONS[name]
        blanks = [None] * (len(function.arguments) - len(arguments) - 1)
        assert isinstance(function(*arguments, *blanks, ids), list)
        return partial(function, *arguments), partial(function, *arguments, *blanks, ids)

    def command(*options):
        run = partial(run_command, "report", path, "--json", *options)
        assert run("--layout", "ratings").exit_code == run("--cluster", "patient").exit_code == 0
        return partial(run, "--layout", "ratings"), partial(run, "--cluster", "patient")

    def fleiss(clusters=None):
        return kappa_xl.fleiss_kappa(codes).confidence_interval(clusters=clusters)

    return {
        "KAPPA_RATERS": in_cells("KAPPA_RATERS", rows),
        "KAPPA_COMPARE": in_cells("KAPPA_COMPARE", *columns),
        "KAPPA_BLAND_ALTMAN": in_cells("KAPPA_BLAND_ALTMAN", *measured),
        "Fleiss' interval, in Python": (fleiss, partial(fleiss, patients)),
        "report, of three raters": command("--raters", "x,y,z"),
        "report, of two against a reference": command("--raters", "x,y", "--reference", "z"),
    }


def main():
    with tempfile.TemporaryDirectory() as folder:
        usual, larger = (jobs(items, Path(folder)) for items in (1_000, 10_000))
        met = []
        for name in usual:
            times = [best_time(run, 40) for run in (*usual[name], *larger[name])]
            costs, growth = (times[1] / times[0], times[3] / times[2]), times[3] / times[1]
            print(f"{name:36} clusters {costs[0]:.1f} and {costs[1]:.1f}; growth {growth:.1f}")
            met.append(max(costs) <= 2 and growth <= 12)
    raise SystemExit(0 if all(met) else "A target is missed.")


if __name__ == "__main__":
    main()
