"""Nine ordinary jobs on made-up data: what a user does in the menu, and the same as a command."""

import random
from typing import NamedTuple

from openpyxl import load_workbook

from tests.setup_sheet.support import figures_in, workbook_of
from tests.support import run_command

draw = random.Random(22)
LIKERT = ["never", "rarely", "sometimes", "often", "always"]
THEMES = ["access", "cost", "trust"]
CODES = {"dance": [0, 1], "gender": [0, 1, 2, 3], "observers": [1, 2, 3], "location": [0, 1]}


def rated(scale, raters, items=60, slips=0.2):
    """Each item's ratings. A slip is to a neighbouring category."""
    rows = []
    for _ in range(items):
        truth = draw.randrange(len(scale))
        steps = (draw.choice([-1, 1]) if draw.random() < slips else 0 for _ in range(raters))
        rows.append([scale[min(max(truth + step, 0), len(scale) - 1)] for step in steps])
    return rows


def numbered(headings, rows):
    return [headings, *([f"S{at:03}", *row] for at, row in enumerate(rows, 1))]


def four_codes():
    headings = [f"{code}_c{coder}" for code in CODES for coder in (1, 2, 3)]
    parts = zip(*(rated(scale, 3) for scale in CODES.values()), strict=True)
    rows = [[99 if draw.random() < 0.08 else x for part in row for x in part] for row in parts]
    return numbered(["id", *headings], rows)


def sheet_for_each_coder():
    rows = numbered(["id", "Ann", "Bo"], rated(THEMES, 2))[1:]
    return {
        "Ann": [["id", "theme"], *([item, ann] for item, ann, _ in rows)],
        "Bo": [["id", "theme"], *draw.sample([[item, bo] for item, _, bo in rows], len(rows))],
    }


def row_for_each_rating():
    rows = numbered([], rated([1, 2, 3], 3, items=40))[1:]
    ratings = (
        [item, f"Dr {name}", x] for item, *own in rows for name, x in zip("KLM", own, strict=True)
    )
    return [["slide", "pathologist", "grade"], *ratings]


def by_site():
    rows = rated(["negative", "positive"], 2, items=120)
    rows = [
        [f"Made-up name {at}", draw.choice(["North", "South"]), *row] for at, row in enumerate(rows)
    ]
    return numbered(["specimen", "patient", "site", "PCR", "Antigen"], rows)


def measurements():
    truths = [draw.gauss(120, 15) for _ in range(45)]
    rows = [[round(x + draw.gauss(0, 3), 1), round(x + draw.gauss(2, 3), 1)] for x in truths]
    return numbered(["id", "Cuff", "Monitor"], rows)


class Job(NamedTuple):
    sheets: dict
    options: str
    # Whether New report gives results at once, and what the user then types on the Setup.
    runs_at_once: bool
    edits: dict | None = None
    selection: str = ""
    # A cell of the data that is corrected before the update, and its new value.
    correction: tuple | None = None


TWO_CODERS = {"Data": numbered(["id", "Ann", "Bo"], rated(THEMES, 2))}
JOBS = {
    "two coders": Job(TWO_CODERS, "", True),
    "Likert words": Job(
        {"Data": numbered(["id", "Nurse", "Patient"], rated(LIKERT, 2, slips=0.4))},
        f"--weights linear --categories {','.join(LIKERT)}",
        True,
        {"The ratings are": "grades, linear weights"}
        | {(word, "Order"): str(at) for at, word in enumerate(LIKERT, 1)},
        selection="B1:C61",
    ),
    "four codes and 99": Job(
        {"Data": four_codes()},
        "--raters B:D --raters E:G --raters H:J --raters K:M --missing 99",
        False,
        {},
    ),
    "a sheet for each coder": Job(sheet_for_each_coder(), "--sheet Ann --sheet Bo", False, {}),
    "a row for each rating": Job({"Data": row_for_each_rating()}, "", True),
    "a reference, by site": Job(
        {"Data": by_site()},
        "--reference PCR --raters Antigen --by site --positive positive",
        True,
        {("PCR", "Role"): "reference", ("site", "Role"): "group", "Positive label": "positive"},
    ),
    "measurements": Job({"Data": measurements()}, "--icc 2", False, {}),
    "a count table": Job(
        {"Data": [["Pilot"], [], [None, "yes", "no"], ["yes", 20, 5], ["no", 10, 15]]},
        "--range A3:C5",
        True,
        selection="A3:C5",
    ),
    "a corrected rating": Job(TWO_CODERS, "", True, {}, correction=("C2", "trust")),
}


def figures_of_the_command(job, folder):
    book = workbook_of(job.sheets)
    if job.correction:
        address, value = job.correction
        assert book.active[address].value != value
        book.active[address] = value
    book.save(folder / "study.xlsx")
    out = folder / "report.xlsx"
    result = run_command("report", folder / "study.xlsx", *job.options.split(), "--out", out)
    assert result.exit_code == 0, result.stderr
    return figures_in(load_workbook(out, data_only=True))
