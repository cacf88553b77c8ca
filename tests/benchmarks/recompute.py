"""kappa-xl recompute, as a whole process, beside LibreOffice and beside the last release.

    python -m tests.benchmarks.recompute

It needs LibreOffice, Linux and the git history. It takes a few minutes, and
fails if a target is missed.
"""

import io
import os
import random
import subprocess
import sys
import tarfile
import tempfile
import timeit
from functools import partial
from pathlib import Path

from openpyxl import Workbook, load_workbook
from sklearn.metrics import cohen_kappa_score

from kappa_xl.recompute.engine import runtime
from kappa_xl.recompute.engine.loading import package_of
from kappa_xl.xlsx.cells import Address
from tests.support import ROOT

LAST_RELEASE = "11acb06"
LABELS = ("Low", "Middle", "High")
ROUNDS = 3
# Two runs of one program differ by this much.
NO_SLOWER = 1.05
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def saved(workbook):
    stream = io.BytesIO()
    workbook.save(stream)
    return stream.getvalue()


def study(items, seed):
    """Made-up ratings behind COUNTIFS, with kappa in B6, an interval, a band and a verdict."""
    chance = random.Random(seed)
    first = chance.choices(LABELS, k=items)
    second = [label if chance.random() < 0.7 else chance.choice(LABELS) for label in first]
    workbook = Workbook(write_only=True)
    results, ratings = workbook.create_sheet("Results"), workbook.create_sheet("Ratings")
    for pair in zip(first, second, strict=True):
        ratings.append(pair)
    results.append([None, *LABELS])
    for row, label in enumerate(LABELS, 2):
        counts = (f"=COUNTIFS(Ratings!$A:$A,$A{row},Ratings!$B:$B,{each}$1)" for each in "BCD")
        results.append([label, *counts])
    results.append([])
    results.append(["Kappa", "=KAPPA(B2:D4)", "=KAPPA_BAND(B6)"])
    results.append(["Interval", "=INDEX(KAPPA_CI(B2:D4),1,1)", "=INDEX(KAPPA_CI(B2:D4),1,2)"])
    results.append(["Verdict", '=IF(B7>=0.6,"PASS","FAIL")'])
    return saved(workbook), cohen_kappa_score(first, second)


def many_tables(count):
    """A table and its kappa in every second row."""
    chance = random.Random(count)
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Results")
    for row in range(1, 2 * count, 2):
        sheet.append([chance.randint(1, 99), chance.randint(1, 99), f"=KAPPA(A{row}:B{row + 1})"])
        sheet.append([chance.randint(1, 99), chance.randint(1, 99)])
    return saved(workbook)


def many_formulas(rows):
    """Made-up measurements, each turned into a label by a formula."""
    chance, workbook = random.Random(rows), Workbook(write_only=True)
    results, data = workbook.create_sheet("Results"), workbook.create_sheet("Data")
    for row in range(1, rows + 1):
        value = chance.gauss(5, 2)
        labels = (f'=IF({column}{row}>=5,"pos","neg")' for column in "AB")
        data.append([value, value + chance.gauss(0, 1), *labels])
    results.append(["=KAPPA(KAPPA_TABLE(Data!C:C,Data!D:D))"])
    return saved(workbook)


IN_EACH_ROW = {
    "A COUNTIF": '=IF(COUNTIF($A:$A,A{row})>1,"repeated",B{row})',
    "A VLOOKUP": "=VLOOKUP(A{row},Second!$A:$B,2,FALSE)",
    "A running COUNTA": '=IF(COUNTA($A$1:A{row})>0,B{row},"")',
}


def in_each_row(formula, rows):
    """Made-up ratings with ids, where one rater's come through a formula over a whole column."""
    chance, workbook = random.Random(rows), Workbook(write_only=True)
    results, data, second = (workbook.create_sheet(name) for name in ("Results", "Data", "Second"))
    ids = [f"S{number:06}" for number in chance.sample(range(10**6), rows)]
    for row, name in enumerate(ids, 1):
        data.append([name, *chance.choices(LABELS, k=2), formula.format(row=row)])
    for name in sorted(ids):
        second.append([name, chance.choice(LABELS)])
    results.append([None, *LABELS])
    for row, label in enumerate(LABELS, 2):
        counts = (f"=COUNTIFS(Data!$C:$C,$A{row},Data!$D:$D,{each}$1)" for each in "BCD")
        results.append([label, *counts])
    results.append(["Kappa", "=KAPPA(B2:D4)"])
    return saved(workbook)


def last_release(root):
    """A folder in which `python -m kappa_xl` runs the last release."""
    archive = subprocess.check_output(["git", "archive", LAST_RELEASE, "kappa_xl"], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(root / "released")
    return root / "released"


def engine_calls():
    """What the private way into the engine saves on each formula."""
    loaded = runtime.load(package_of([b""], is_1904=False))
    ways = (
        lambda: loaded.evaluate("1+2", Address(0, 1, 1)),
        lambda: loaded._workbook.evaluate_formula_array(0, 0, 0, "=1+2"),
    )
    own, public = (min(timeit.repeat(way, number=1000, repeat=3)) * 1e3 for way in ways)
    print(f"One formula in the engine: {own:.0f} µs, against {public:.0f} µs by its public calls")


def folder_of(root, name, contents):
    folder = root / name
    folder.mkdir()
    for number, content in enumerate(contents):
        (folder / f"{number:04}.xlsx").write_bytes(content)
    return folder


def run(command, **options):
    """Seconds, and the peak memory in MB."""
    # From a small process, since a child's peak includes the memory that it was forked with.
    meter = [sys.executable, "-S", "-c", METER, *command]
    output = subprocess.run(meter, check=True, capture_output=True, text=True, **options).stdout
    seconds, peak = map(float, output.split())
    return seconds, peak / 1e3


def ours(folder, first_kappa=None, **options):
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "kappa_xl", "recompute", folder, "--out", out]
        measured = run(command, **options)
        assert len(list(Path(out).iterdir())) == len(list(folder.iterdir()))
        if first_kappa is not None:
            copy = load_workbook(Path(out, "0000.xlsx"), data_only=True, read_only=True)
            assert abs(copy["Results"]["B6"].value - first_kappa) < 1e-12
    return measured


def libreoffice(folder):
    profile = f"-env:UserInstallation={(folder.parent / 'profile').as_uri()}"
    files = sorted(folder.iterdir())
    with tempfile.TemporaryDirectory() as out:
        measured = run(
            ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", out, *files]
        )
        assert len(list(Path(out).iterdir())) == len(files)
    return measured


def best_in_turns(one, other, rounds=ROUNDS):
    rounds = [(one(), other()) for _ in range(rounds)]
    return [min(side) for side in zip(*rounds, strict=True)]


def check(title, one, other, unit, most):
    ratio = one / other
    verdict = "met" if ratio <= most else "MISSED"
    figures = f"{one:.2f} {unit} against {other:.2f} {unit}"
    print(f"{title}: {ratio:.2f} times ({figures}); at most {most}: {verdict}", flush=True)
    return ratio <= most


def main(root):
    studies = [study(50, seed) for seed in range(200)]
    few = folder_of(root, "few", [content for content, _ in studies[:20]])
    many = folder_of(root, "many", [content for content, _ in studies])
    content, large_kappa = study(100_000, 0)
    large = folder_of(root, "large", [content])
    thousand = folder_of(root, "thousand", [many_tables(1_000)])
    ten_thousand = folder_of(root, "ten thousand", [many_tables(10_000)])

    # Each side's first start sets it up: a profile for LibreOffice, compiled code for us.
    libreoffice(few)
    ours(few)
    on_many, peer = best_in_turns(lambda: ours(many, studies[0][1]), lambda: libreoffice(many))
    met = [check("200 small workbooks, to LibreOffice", on_many[0], peer[0], "s", 0.5)]
    on_large, peer = best_in_turns(lambda: ours(large, large_kappa), lambda: libreoffice(large))
    met.append(check("100,000 pairs of ratings, to LibreOffice", on_large[0], peer[0], "s", 0.5))
    released, formulas = last_release(root), folder_of(root, "formulas", [many_formulas(50_000)])
    for title, formula in IN_EACH_ROW.items():
        for rows in (500, 5_000):
            folder = folder_of(root, f"{title} {rows}", [in_each_row(formula, rows)])
            now, peer = best_in_turns(partial(ours, folder), partial(libreoffice, folder))
            met.append(check(f"{title} in {rows:,} rows, to LibreOffice", now[0], peer[0], "s", 1))
    for title, folder, rounds in (
        ("200 small workbooks", many, ROUNDS),
        ("100,000 pairs of ratings", large, ROUNDS),
        ("10,000 KAPPA cells", ten_thousand, ROUNDS),
        ("100,000 formulas that feed KAPPA", formulas, 1),
    ):
        now, then = best_in_turns(
            partial(ours, folder), partial(ours, folder, cwd=released), rounds
        )
        met.append(check(f"{title}, to the last release", now[0], then[0], "s", NO_SLOWER))
        print(f"  in {now[1]:.0f} MB against {then[1]:.0f} MB")
    on_few = ours(few)
    met.append(check("200 files, to 20", on_many[0], on_few[0], "s", 12))
    met.append(check("Memory for 200 files, to 20", on_many[1], on_few[1], "MB", 1.05))
    more, fewer = best_in_turns(lambda: ours(ten_thousand), lambda: ours(thousand))
    met.append(check("10,000 KAPPA cells, to 1,000", more[0], fewer[0], "s", 12))
    cold = ours(few, env=os.environ | {"XDG_CACHE_HOME": str(root / "cache")})
    print(f"The very first run, which compiles the engine: {cold[0] - on_few[0]:.1f} s more")
    engine_calls()
    return all(met)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else 1)
