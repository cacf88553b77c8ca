"""Speed of the functions and the menu in a running Calc: python -m tests.benchmarks.calc"""

import random
from functools import partial
from subprocess import DEVNULL

from statsmodels.stats.inter_rater import cohens_kappa

from tests.benchmarks.timing import compare
from tests.hosts.calc import menu, office
from tests.setup_sheet.jobs import THEMES, numbered, rated
from tests.support import ANXIETY

CELLS = 500


def count_tables(calc):
    """Each cell has its own table, so nothing can be served from a cache."""
    tables = [[[n + count for count in row] for row in ANXIETY] for n in range(CELLS)]
    rows = tuple(tuple(row) for table in tables for row in table)
    calc("load()", f"sheet['A1:D{len(rows)}'].setDataArray({rows})")
    for function in ("KAPPA", "KAPPA_CI"):
        formulas = tuple((f"={function}(A{4 * n + 1}:D{4 * n + 4})",) for n in range(CELLS))
        calc(f"sheet['F1:F{CELLS}'].setFormulaArray({formulas})")
        _, theirs = compare(
            f"{CELLS} cells of {function} on 4 x 4 tables, against statsmodels in process",
            lambda: calc("book.calculateAll()"),
            lambda: [cohens_kappa(table) for table in tables],
        )
        (ours,) = calc(f"shown('F{CELLS}')")
        assert abs(ours - theirs[-1]["kappa" if function == "KAPPA" else "kappa_low"]) < 1e-9


def raw_ratings(calc):
    draw = random.Random(0)
    for rows in (10_000, 100_000):
        cells = tuple(tuple(draw.choices(["low", "mid", "high"], k=2)) for _ in range(rows))
        calc("load()", f"sheet['A1:B{rows}'].setDataArray({cells})")
        for a, b in ((f"A1:A{rows}", f"B1:B{rows}"), ("A:A", "B:B")):
            calc(f"sheet['D1'].Formula = '=KAPPA(KAPPA_TABLE({a};{b}))'")
            (ours,) = calc("shown('D1')")
            assert abs(ours) < 0.05
            seconds = min(calc(*_TIMED) for _ in range(3))
            print(f"{rows:,} pairs as {a}: {seconds:.3f} s, {1e6 * seconds / rows:.1f} µs a row")


def reports(calc):
    """From the click until the report is open, against the whole process of the command."""
    for items in (10_000, 100_000):
        menu.open_data(calc, {"Data": numbered(["id", "Ann", "Bo"], rated(THEMES, 2, items))})
        command = ("report", "study.xlsx", "--out", "report.xlsx", "--overwrite")

        def by_command(command=command):
            with calc.user.start(
                calc.user.python, "-m", "kappa_xl", *command, stdout=DEVNULL, stderr=DEVNULL
            ) as run:
                assert run.wait() == 0

        def new_report():
            calc("use(data)")
            menu.choose(calc, "report")

        compare(f"New report on {items:,} items, against report --out", new_report, by_command)
        update = partial(menu.choose, calc, "update")
        compare(f"Update report on {items:,} items, against report --out", update, by_command)


_TIMED = ("start = time.perf_counter()", "book.calculateAll()", "time.perf_counter() - start")


def main():
    with office.running_calc(office.installed_programs()) as calc:
        count_tables(calc)
        raw_ratings(calc)
        reports(calc)


if __name__ == "__main__":
    main()
