"""One edit in each template, in a running Calc: python -m tests.benchmarks.edits

It needs the git history, and fails if a target is missed.
"""

import subprocess
import sys
from itertools import cycle, islice

from kappa_xl.sheets.workbooks import TEMPLATES
from tests.benchmarks.recompute import LAST_RELEASE, check
from tests.hosts.calc import office
from tests.sheets.committed import FOLDER
from tests.support import ROOT

EDIT = (
    "cell.String, other = other, cell.String",
    "book.NamedRanges['verdict'].ReferredCells.String",
)


def seconds_for_an_edit(calc, content, example, count):
    """The best of five, from changing a result until the verdict is there."""
    width = min(map(len, example.rows))
    rows = tuple(
        (f"X{at:05}", *row[1:width]) for at, row in enumerate(islice(cycle(example.rows), count))
    )
    column = 2 if example.groups else 1
    other = next(row[column] for row in rows if row[column] != rows[0][column])
    calc.open(content)
    calc(
        "book.NamedRanges['enter_study'].ReferredCells.String = 'A study'",
        f"cells = book.Sheets['Data'].getCellRangeByPosition(0, 4, {width - 1}, {count + 3})",
        f"cells.setDataArray({rows})",
        f"cell, other = book.Sheets['Data'].getCellByPosition({column}, 4), {other!r}",
        "None",
    )
    assert calc(*EDIT) in ("PASS", "FAIL", "INCOMPLETE")
    return min(
        calc("start = time.perf_counter()", *EDIT, "time.perf_counter() - start") for _ in range(5)
    )


def main(calc):
    met = []
    for name, template in TEMPLATES.items():
        if name == "lot-check":  # which has 20 rows
            continue
        path = f"templates/{name}-example.xlsx"
        content = (FOLDER / path).read_bytes()
        fewer, more = (
            seconds_for_an_edit(calc, content, template.example, n) for n in (1_000, 10_000)
        )
        met.append(check(f"{name}: 10,000 rows, to 1,000", more, fewer, "s", 12))
        command = ["git", "-C", ROOT, "show", f"{LAST_RELEASE}:workbooks/{path}"]
        if released := subprocess.run(command, capture_output=True).stdout:
            then = seconds_for_an_edit(calc, released, template.example, 1_000)
            met.append(check(f"{name}: 1,000 rows, to the last release", fewer, then, "s", 1))
    return all(met)


if __name__ == "__main__":
    with office.running_calc(office.installed_programs()) as running:
        sys.exit(0 if main(running) else 1)
