"""The templates, as whole processes: python -m tests.benchmarks.templates

It needs Linux and the git history, and fails if a target is missed.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from kappa_xl.render.sheet.saving import saved
from tests.benchmarks.recompute import best_in_turns, check, folder_of, last_release, ours, run
from tests.sheets.cases import compare, table
from tests.support import ROOT


def write_workbooks(**options):
    with tempfile.TemporaryDirectory() as out:
        return run([sys.executable, "-m", "kappa_xl", "workbooks", out], **options)


def main(root):
    def timed(name, content):
        return partial(ours, folder_of(root, name, [content]))

    smallest = timed("small", (ROOT / "workbooks/examples/grant-proposals.xlsx").read_bytes())
    met = []
    for path in sorted(ROOT.glob("workbooks/templates/*-example.xlsx")):
        filled, small = best_in_turns(timed(path.stem, path.read_bytes()), smallest)
        met.append(check(f"{path.stem}, to the smallest example", filled[0], small[0], "s", 2.5))
    studies = (saved(compare(rows=table(48 * n, n, n, 50 * n))) for n in (100, 10))
    more, fewer = best_in_turns(*map(timed, ("more", "fewer"), studies))
    met.append(check("10,000 rows with no stored results, to 1,000", more[0], fewer[0], "s", 10))
    now, then = best_in_turns(write_workbooks, partial(write_workbooks, cwd=last_release(root)))
    # It has seven templates to the four of that release, and they are larger.
    met.append(check("kappa-xl workbooks, to the last release", now[0], then[0], "s", 3))
    return all(met)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else 1)
