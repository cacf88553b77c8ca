"""Calc calculates and prints the templates, with the extension and without it."""

import subprocess
from dataclasses import replace
from functools import partial

import pytest
from lxml import etree

from kappa_xl.render.sheet.saving import saved, with_chart_points
from kappa_xl.sheets.templates.competency import competency
from kappa_xl.sheets.templates.method_comparison import method_comparison
from kappa_xl.sheets.workbooks import TEMPLATES
from tests.hosts.calc import office
from tests.sheets import test_competency as staff
from tests.sheets import test_method_comparison as method
from tests.sheets import test_rated_templates as rated
from tests.sheets.cases import FALSE_PASSES, compare, grade
from tests.sheets.committed import FOLDER
from tests.sheets.filling import Results, computed, filled, listing, numbered, put
from tests.support import convert_with_libreoffice

pytestmark = pytest.mark.libreoffice

_AWKWARD = numbered(*((name, f" {name.lower()}\xa0", 6) for name in rated.AWKWARD), ("?", "*", 3))
CASES = {
    **{f"blank {name}": template.build for name, template in TEMPLATES.items()},
    **{name: template.filled for name, template in TEMPLATES.items()},
    **{name: build for name, (build, _, _) in FALSE_PASSES.items()},
    "equivocal": partial(filled, method_comparison, replace(method.PASSING, rows=method.MIXED)),
    "counts": partial(
        compare,
        **method.counts("40", 1, 19, 512),
        ppa_limit="90 %",
        comparator_kind="A reference standard",
        prevalence="2,5%",
    ),
    "typed grades": partial(grade, **rated.typed(rated.PEERS["anxiety"]["table"])),
    "awkward labels": partial(grade, rows=_AWKWARD, categories=listing(*rated.AWKWARD)),
    "an error value": partial(compare, rows=method.PASSING.rows, edit=put("Data", "C7", "#N/A")),
    "staff": partial(filled, competency, staff.STAFF, kappa_limit=0.6),
}
NEEDS_THE_ADD_IN = {"two-coder-study", "nine disagreements", "one more miss"}
PLAIN_FIGURES = {"kappa_estimate", "ppa_low", "npa_high", "exact_low", "lr_positive_estimate"}
VERDICT = (
    "[book.NamedRanges[n].ReferredCells.getDataArray()[0][0] for n in ('verdict', "
    "'add_in_answers')]"
)


@pytest.fixture(scope="module")
def bare_calc(programs, python):
    with office.open_folder() as folder, office.User(folder, programs, python).calc() as running:
        yield running


def calculated(calc, workbook):
    calc.open(saved(workbook, calculate_on_load=True))
    calc("book.calculateAll()")
    return Results(calc.saved(), workbook.defined_names)


def values(results):
    return {
        (sheet, row, column): round(value, 9) if isinstance(value, float) else value
        for sheet, rows in results.sheets.items()
        for row, cells in enumerate(rows, 1)
        for column, value in enumerate(cells, 1)
        if value != "" and sheet != "Workings"
    }


@pytest.mark.parametrize("case", CASES)
def test_calc_gives_what_the_recompute_gives(calc, bare_calc, case):
    workbook = CASES[case]()
    ours = computed(workbook)
    live = calculated(calc, workbook)
    if case != "pasted twice":  # where each names another of the rows that repeat
        assert values(live) == values(ours)
    assert live.verdict[0] == ours.verdict[0]

    alone = calculated(bare_calc, workbook)
    assert ("plain formulas alone" in alone.text()) == bool(ours["can_compute"])
    if case in NEEDS_THE_ADD_IN:
        assert alone.verdict[0] == "INCOMPLETE"
        assert "needs the kappa_xl add-in" in alone.verdict[1]
    elif case == "staff":
        assert [alone.line(name)[-1] for name in ("One", "Two")] == ["INCOMPLETE", "FAIL"]
    else:
        assert (alone.verdict[0], alone.verdict[1][:8]) == (ours.verdict[0], ours.verdict[1][:8])
        for name in PLAIN_FIGURES & workbook.defined_names.keys():
            assert alone[name] == (ours[name] and pytest.approx(ours[name]))


@pytest.mark.parametrize(
    ("name", "edit", "verdict"),
    [
        ("method-comparison", "NamedRanges['enter_ppa_limit'].ReferredCells.Value = 86", "PASS"),
        (
            "method-comparison",
            "Sheets['Data']['B5:B44'].setDataArray((('Negative',),) * 40)",
            "FAIL",
        ),
        (
            "method-comparison",
            "NamedRanges['enter_overall_limit'].ReferredCells.Value = 99",
            "FAIL",
        ),
        ("lot-check", "NamedRanges['data_start'].ReferredCells.String = ''", "INCOMPLETE"),
        ("panel", "Sheets['Data']['C5:C44'].setDataArray((('Invalid',),) * 40)", "INCOMPLETE"),
        ("precision", "Sheets['Levels']['D7'].String = '100'", "FAIL"),
        ("competency", "Sheets['Data']['C5:C44'].setDataArray((('NA',),) * 40)", "FAIL"),
        ("ordinal-grading", "Sheets['Scale and counts']['B5'].String = 'None'", "INCOMPLETE"),
        ("two-coder-study", "Sheets['Data']['B5'].String = 'Other'", "INCOMPLETE"),
        (
            "two-coder-study",
            "NamedRanges['enter_confidence_level'].ReferredCells.Value = 99",
            "INCOMPLETE",
        ),
    ],
)
@pytest.mark.parametrize("is_saved_again", [False, True])
def test_stored_results_do_not_outlive_an_edit(bare_calc, name, edit, verdict, is_saved_again):
    bare_calc.open((FOLDER / f"templates/{name}-example.xlsx").read_bytes())
    if is_saved_again:
        bare_calc.open(bare_calc.saved())
    assert bare_calc(f"book.{edit}", VERDICT) == [verdict, 0]


@pytest.mark.parametrize("name", TEMPLATES)
def test_the_record_can_be_made_after_saving_and_editing(bare_calc, name):
    """A list that grows after a save made Calc crash."""
    content = (FOLDER / f"templates/{name}-example.xlsx").read_bytes()
    path, pdf = bare_calc.user.given(f"{name}.xlsx", content), bare_calc.user.home / "record.pdf"
    word = "NA" if name in ("ordinal-grading", "two-coder-study", "competency") else "Invalid"
    column = 2 if name in ("panel", "precision", "competency") else 1
    bare_calc(
        f"load({str(path)!r})",
        "book.store()",
        "start = book.NamedRanges['data_start'].ReferredCells",
        "at = start.RangeAddress",
        f"cell = start.Spreadsheet.getCellByPosition({column}, at.StartRow)",
        f"cell.String = {word!r}",
        f"book.storeToURL({pdf.as_uri()!r}, options(FilterName='calc_pdf_Export'))",
    )
    assert word in "".join(pages_of(pdf))


def pages_of(pdf):
    text = subprocess.run(["pdftotext", "-layout", pdf, "-"], check=True, capture_output=True)
    return text.stdout.decode().split("\f")[:-1]


def smallest_text(pdf):
    """Its size in points, its page and its words."""
    command = ["pdftohtml", "-xml", "-stdout", "-i", "-zoom", "3", pdf]
    root = etree.fromstring(subprocess.run(command, check=True, capture_output=True).stdout)
    sizes = {font.get("id"): int(font.get("size")) / 3 for font in root.iter("fontspec")}
    texts = ((text, "".join(text.itertext())) for text in root.iter("text"))
    return min(
        (sizes[t.get("font")], t.getparent().get("number"), words)
        for t, words in texts
        if words.strip()
    )


LONG_NOTE = (
    "Retested the next morning on a fresh aliquot by a second operator, with the same result; sent "
    "to the reference laboratory"
)


def test_a_long_note_that_is_typed_in_prints_whole(calc):
    pdf = calc.user.home / "noted.pdf"
    calc.open((FOLDER / "templates" / "method-comparison-example.xlsx").read_bytes())
    calc(
        f"book.Sheets['Data'].getCellRangeByName('D17').String = {LONG_NOTE!r}",
        f"book.storeToURL({pdf.as_uri()!r}, options(FilterName='calc_pdf_Export'))",
    )
    assert smallest_text(pdf) >= (8,)
    # That specimen is discordant, so the note is on Data and in the list.
    noted = [page for page in pages_of(pdf) if "Retested the next" in page]
    assert [" laboratory" in page for page in noted] == [True, True]


@pytest.mark.parametrize("paper", ["1", "9"], ids=["Letter", "A4"])
def test_each_template_prints_as_a_short_and_legible_packet(tmp_path, paper):
    builds = {f"{name}-example": template.filled for name, template in TEMPLATES.items()}
    if paper == "1":  # which is the shorter
        builds |= {name: template.build for name, template in TEMPLATES.items()}
    for name, build in builds.items():
        workbook = build()
        for sheet in workbook:
            sheet.page_setup.paperSize = paper
        (tmp_path / f"{name}.xlsx").write_bytes(with_chart_points(computed(workbook).content))
    for pdf in convert_with_libreoffice(sorted(tmp_path.glob("*.xlsx")), "pdf", tmp_path):
        summary, *pages = pages_of(pdf)
        text, is_filled = "".join([summary, *pages]), pdf.stem.endswith("example")
        assert smallest_text(pdf) >= (8,), pdf.name
        assert ("PASS" in summary, "is the record" in summary) == (is_filled, True), pdf.name
        assert len(pages) == 0 if pdf.stem.startswith("lot-check") else len(pages) < 15
        # No page has only its footer, which is 11 words.
        assert all(len(page.split()) > (20 if is_filled else 14) for page in pages), pdf.name
        assert not any(word in text for word in ("###", "Workings", "#NAME", "check failed"))
        for page in (page for page in pages if ", Data, " in page and is_filled):
            assert ("Example with made-up data" in page, "printed on" in page) == (True, True)
