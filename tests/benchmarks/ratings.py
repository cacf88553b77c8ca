"""Speed and memory on raw ratings, as ratios to a peer: python -m tests.benchmarks.ratings

It needs GNU time, for the memory of whole processes.
"""

import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import krippendorff
import numpy as np
import pandas as pd
from sklearn.metrics import cohen_kappa_score

import kappa_xl
from tests.benchmarks.timing import compare

MILLION = 1_000_000
LABELS = np.array(["access", "cost", "treatment", "staff", "other"])
PEER = """
import sys, pandas, sklearn.metrics
frame = pandas.read_csv(sys.argv[1])
print(sklearn.metrics.cohen_kappa_score(frame.rater1, frame.rater2))
"""


def made_up_codes(items, raters):
    random = np.random.default_rng(0)
    truth, noise = random.integers(0, 5, (items, 1)), random.integers(0, 5, (items, raters))
    return np.where(random.random((items, raters)) < 0.8, truth, noise)


def process(*arguments):
    """Run Python, and give its output, its seconds and its peak megabytes."""
    start = time.perf_counter()
    command = ["time", "-f", "%M", sys.executable, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return done.stdout, time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024


def report(path):
    output, seconds, megabytes = process("-m", "kappa_xl", "report", "--json", path)
    return json.loads(output)["analyses"][0]["coefficients"], seconds, megabytes


def two_raters(first, second):
    return kappa_xl.cohen_kappa(kappa_xl.cross_table(first, second)).estimate


def in_process():
    codes = made_up_codes(MILLION, 2).T.copy()
    arrays = {"integer arrays": codes, "text arrays": LABELS[codes]}
    lists = {"integer lists": codes.tolist(), "text lists": LABELS[codes].tolist()}
    for kind, pair in (arrays | lists).items():
        title = f"1,000,000 pairs in {kind}, against scikit-learn"
        results = compare(title, partial(two_raters, *pair), partial(cohen_kappa_score, *pair))
        np.testing.assert_allclose(*results)
    ratings = made_up_codes(MILLION // 4, 4).astype(float)
    results = compare(
        "Alpha of 1,000,000 ratings, against krippendorff",
        lambda: kappa_xl.krippendorff_alpha(kappa_xl.read_ratings(ratings)).estimate,
        lambda: krippendorff.alpha(ratings.T, level_of_measurement="nominal"),
    )
    np.testing.assert_allclose(*results)


def wide_file(path, labels):
    frame = pd.DataFrame(labels[made_up_codes(MILLION, 2)], columns=["rater1", "rater2"])
    frame.to_csv(path, index_label="id")
    runs = [(report(path), process("-c", PEER, path)) for _ in range(5)]
    (ours, seconds, megabytes), (theirs, peer_seconds, peer_megabytes) = (
        min(each, key=lambda run: run[1]) for each in zip(*runs, strict=True)
    )
    np.testing.assert_allclose(ours["cohen"]["estimate"], float(theirs))
    print(
        f"A CSV of 1,000,000 items such as {labels[0]}, against pandas and scikit-learn: "
        f"{peer_seconds / seconds:.1f} "
        f"times as fast ({seconds:.2f} s against {peer_seconds:.2f} s), "
        f"in {megabytes:.0f} MB against {peer_megabytes:.0f} MB",
        flush=True,
    )


def long_files(path):
    runs = []
    for rows in (MILLION, 10 * MILLION):
        item, rater = np.divmod(np.arange(rows), 4)
        label = LABELS[made_up_codes(rows // 4, 4).ravel()]
        pd.DataFrame({"item": item, "rater": rater, "label": label}).to_csv(path, index=False)
        runs.append(report(path)[1:])
    (small, small_memory), (large, large_memory) = runs
    print(
        f"10,000,000 long rows against 1,000,000: {large / small:.1f} times the time "
        f"({large:.1f} s and {small:.1f} s), and {large_memory / small_memory:.1f} times the "
        f"memory ({large_memory:.0f} MB and {small_memory:.0f} MB)"
    )


if __name__ == "__main__":
    in_process()
    with tempfile.TemporaryDirectory() as folder:
        wide_file(Path(folder) / "wide.csv", LABELS)
        wide_file(Path(folder) / "wide.csv", np.array(list("abcde")))
        long_files(Path(folder) / "long.csv")
