"""What the docs show is what the product does."""

import doctest
import inspect
import io
import re
import shlex

import pytest
from openpyxl import Workbook, load_workbook
from scipy.stats import binomtest

import kappa_xl
from kappa_xl.recompute import refresh
from tests.docs import pictures
from tests.docs.function_reference import PAGE, page_with_current_reference
from tests.report.support import LONG, WIDE, saved
from tests.support import GRANTS, ROOT, run_command

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(*names):
    return "\n".join(page.read_text("utf-8") for page in PAGES if page.stem in names)


def test_the_function_reference_is_current():
    assert PAGE.read_text("utf-8") == page_with_current_reference()


def test_formulas_give_the_results_shown():
    text = text_of("functions", "reading-kappa", "which-figure", "README")
    book = Workbook()
    for row in re.findall(r"^\| \d \|(.*)\|$", text, re.MULTILINE):
        cells = (cell.strip() for cell in row.split("|"))
        book.active.append([int(cell) if cell.isdigit() else cell or None for cell in cells])
    examples = re.findall(r"^\| `(=.*)` \| (.*) \|$", text, re.MULTILINE)
    assert len(examples) == text.count("| `=") > 10
    for row, (formula, _) in enumerate(examples, 1):
        book.active.cell(row, 10, formula)
    book.save(stream := io.BytesIO())
    sheet = load_workbook(io.BytesIO(refresh(stream.getvalue()).content), data_only=True).active
    for row, (formula, shown) in enumerate(examples, 1):
        value = sheet.cell(row, 10).value
        places = len(shown.partition(".")[2])
        assert (value if isinstance(value, str) else f"{value:.{places}f}") == shown, formula


def test_the_python_examples():
    failed, attempted = doctest.testfile(str(ROOT / "docs" / "python.md"), module_relative=False)
    assert (failed, attempted > 5) == (0, True)


@pytest.mark.parametrize("name", sorted(set(kappa_xl.__all__) - {"__version__"}))
def test_every_exported_name_has_an_example_that_holds(name):
    text = inspect.cleandoc(getattr(kappa_xl, name).__doc__)
    assert "\nExamples\n--------\n" in text
    example = doctest.DocTestParser().get_doctest(text, dict(vars(kappa_xl)), name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 0) == (0, True)


GRADES = [["id", "Ann", "Bo", "ward"]] + [
    [n + 1, n % 4 + 1, 99 if n == 1 else n % 4 + 1, "East" if n % 3 else "West"] for n in range(24)
]


def test_the_proposal_is_shown_as_it_is_printed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, GRADES, "grades.csv")
    _, proposal = run_command("report", "grades.csv").stderr.split("\n\n", 1)
    assert proposal.strip() in text_of("report")


@pytest.mark.parametrize(
    "command", sorted(set(re.findall(r"kappa-xl (report [^`\n]+)", text_of("report", "README"))))
)
def test_the_report_commands(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    grades = [[n, a.replace("yes", "low"), b.replace("yes", "low")] for n, a, b in WIDE[1:]]
    saved(tmp_path, [WIDE[0], *([str(c).replace("no", "high") for c in row] for row in grades)])
    codes = [["AB"[n % 2], n % 3, n % 4, n % 5 or 99, n % 3] for n in range(80)]
    saved(tmp_path, [["site", "tone1", "tone2", "topic1", "topic2"], *codes], "codes.csv")
    saved(tmp_path, [["specimen", "reader", "grade"], *LONG[1:]], "long.csv")
    for at, name in enumerate(("first.csv", "second.csv"), 1):
        saved(tmp_path, [["id", "verdict"], *([row[0], row[at]] for row in WIDE[1:])], name)
    saved(tmp_path, [["Key", "Ann", "Bo"], *([a, a, b] for _, a, b in WIDE[1:])], "staff.csv")
    saved(tmp_path, "a,b,n\ny,y,20\ny,n,5\nn,y,10\nn,n,15\n", "tally.csv")
    lesions = ([f"P{n // 2}", a, b] for n, a, b in WIDE[1:])
    saved(tmp_path, [["patient", "Ann", "Bo"], *lesions], "lesions.csv")
    trials = ([f"P{n % 25}", 1 + n // 26, a, b] for n, a, b in WIDE[1:])
    saved(tmp_path, [["part", "round", "Ann", "Bo"], *trials], "trials.csv")
    saved(tmp_path, "yes,no\n" + "3,0\n1,2\n0,3\n" * 4, "votes.csv")
    saved(tmp_path, "a,b\n" + "cost;time,time;price\ntime,cost\ncost,cost\n" * 4, "themes.csv")
    saved(tmp_path, GRADES, "grades.csv")
    book = Workbook()
    book.active.title = "Counts"
    for row in [["Pilot"], *([None, *row] for row in GRANTS)]:
        book.active.append(row)
    book.save(tmp_path / "study.xlsx")
    if "may.xlsx" in command:
        run_command("report", "ratings.csv", "--out", "may.xlsx")
    result = run_command(*shlex.split(command))
    assert result.exit_code == (1 if "--min" in command else 0), result.stderr
    assert "--help" in command or " CI " in result.stdout or (tmp_path / "proposal.xlsx").exists()


def test_the_script_makes_every_picture():
    shown = set(re.findall(r"images/([\w.-]+)", text_of(*(page.stem for page in PAGES))))
    assert shown == {path.name for path in pictures.FOLDER.iterdir()}
    assert shown == {pictures.SCREENSHOT, *pictures.REPORTS, *pictures.SUMMARIES}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_worked_plan():
    rows = re.findall(r"^\| (\d+) \| (\d) \| ([\d.]+)% \|$", text_of("validating-a-method"), re.M)
    assert len(rows) == 3

    def passes(total, misses):
        return binomtest(total - misses, total).proportion_ci(method="wilson").low >= 0.9

    for positives, misses, observed in ((int(a), int(b), float(c)) for a, b, c in rows):
        assert (passes(positives, misses), passes(positives - 1, misses)) == (True, False)
        assert round(100 * (1 - misses / positives), 1) == observed
