"""The functions, workbooks that travel and the menu, in a real Calc. One Calc serves them all."""

import io
import os
import signal

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.worksheet.formula import ArrayFormula
from pyopenvba import ExcelFile

from kappa_xl.catalogue import FUNCTIONS
from kappa_xl.hosts.menu import ACTIONS
from kappa_xl.recompute import refresh
from kappa_xl.render.sheet.saving import saved
from kappa_xl.sheets.workbooks import TEMPLATES
from tests.hosts.conformance import CASES, CODES, results_in, workbook_of_cases
from tests.recompute import books
from tests.recompute.books import HIGH, LOW, Formula
from tests.sheets.committed import EXAMPLES, FILLED, FOLDER, cells_of, opened
from tests.support import GRANTS

pytestmark = pytest.mark.libreoffice

OUR_LINK = r"file:///C:\Users\a\AppData\Roaming\Microsoft\Excel\XLSTART\kappa_xl.xlam"
# With 30 in place of 20: po = 45/60 and pe = (35 x 40 + 25 x 20) / 60^2.
EDITED = pytest.approx(8 / 17)


def stored(content):
    return load_workbook(io.BytesIO(content), data_only=True)


def with_rows(calc, rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    calc.open(saved(book))


def results_of(calc, *formulas):
    """Enter formulas beside the grant proposals in B2:C3."""
    with_rows(calc, [[], *([None, *row] for row in GRANTS)])
    cells = [f"H{row}" for row in range(1, len(formulas) + 1)]
    entries = (f"sheet[{c!r}].FormulaLocal = {f!r}" for c, f in zip(cells, formulas, strict=True))
    return calc(*entries, f"shown(*{cells})")


@pytest.fixture(scope="module")
def conformance(calc):
    calc.open(workbook_of_cases())
    return results_in(stored(calc.saved()))


@pytest.mark.parametrize("name", CASES)
def test_conformance(conformance, name):
    assert conformance[name] == CASES[name].expected("calc")


def test_a_typed_formula_follows_an_edited_count(calc):
    with_rows(calc, [[], *([None, *row] for row in GRANTS)])
    calc.screen.focus("LibreOffice Calc")
    calc.screen.enter("=KAPPA(B2:C3)")
    assert calc.soon("shown('A1') == [0.4]")
    calc("select('B2')")
    calc.screen.enter("30")
    assert calc.soon("shown('B2') == [30]")
    assert calc("shown('A1')") == [EDITED]


def test_errors_are_real(calc):
    assert results_of(
        calc,
        "=ERROR.TYPE(KAPPA({7,0;0,0}))",
        '=IFERROR(INDEX(KAPPA_PPA_NPA({9,0;1,0}),2,1),"none")',
        "=KAPPA_FLEISS(KAPPA_PPA_NPA({9,0;1,0}))",
        "=ISERROR(KAPPA_STAT(,))",
    ) == [2, "none", "#DIV/0!", 1]


def test_words_compare_as_words(calc):
    assert results_of(
        calc,
        "=KAPPA_BAND(B2:C3)",
        "=KAPPA_BAND(0.9)",
        '=H1="Fair"',
        "=H1=H2",
        '=COUNTIF(H1:H2,"Fair")',
        '=INDEX(KAPPA_REPORT(B2:C3),12,2)="Fair"',
    ) == ["Fair", "Almost perfect", 1, 0, 1, 1]


def test_the_function_wizard_has_every_function_with_its_help(calc):
    listed = calc(
        "service = 'com.sun.star.sheet.FunctionDescriptions'",
        "all_functions = context.ServiceManager.createInstance(service)",
        "found = [{each.Name: each.Value for each in entry} for entry in all_functions]",
        "{f['Name']: [f['Description'], [[a.Name, a.Description, a.IsOptional]"
        " for a in f['Arguments']]]"
        " for f in found if f['Name'].startswith('KAPPA')}",
    )
    assert listed == {
        name: [
            function.help,
            [[each.name, each.help, each.optional] for each in function.arguments],
        ]
        for name, function in FUNCTIONS.items()
    }


def test_a_python_that_dies_is_started_again(calc):
    assert results_of(calc, "=KAPPA(B2:C3)") == [0.4]
    (first,) = calc.python_processes()
    os.kill(first, signal.SIGKILL)
    assert calc("sheet['B2'].Value = 30", "shown('H1')") == [EDITED]
    (second,) = calc.python_processes()
    assert second != first


def test_modules_beside_a_workbook_are_not_imported(calc):
    for name in ("kappa_xl", "numpy", "sitecustomize"):
        calc.user.given(f"{name}.py", b"raise SystemExit(1)")
    for process in calc.python_processes():
        os.kill(process, signal.SIGKILL)
    assert results_of(calc, "=KAPPA(B2:C3)") == [0.4]


def test_the_self_check_passes(calc):
    calc.open((FOLDER / "self-check.xlsx").read_bytes())
    assert calc("shown('A3')") == ["PASS"]


@pytest.mark.parametrize("name", [*EXAMPLES, *FILLED])
def test_a_hard_recalculation_gives_the_stored_values_and_a_save_is_current(calc, name):
    def values(book):
        cells = (cell for cell in cells_of(book) if cell.value not in (None, ""))
        return {(cell.parent.title, cell.coordinate): cell.value for cell in cells}

    calc.open((FOLDER / name).read_bytes())
    assert calc("book.isModified(), book.UndoManager.isUndoPossible()") == [False, False]
    calc("book.calculateAll()")
    content = calc.saved()
    after = stored(content)
    assert values(after) == pytest.approx(values(opened(name, values=True)), abs=1e-12)
    for sheet, original in zip(after, opened(name), strict=True):
        for option in ("sheet", "formatColumns", "formatRows", "insertRows", "sort"):
            assert getattr(sheet.protection, option) == getattr(original.protection, option)
    refreshed = refresh(content)
    assert (refreshed.stale, refreshed.problems, refreshed.left_alone) == ([], [], None)


def test_an_edited_result_changes_a_templates_verdict(calc):
    calc.open((FOLDER / "templates/method-comparison-example.xlsx").read_bytes())
    verdict = "book.NamedRanges['verdict'].ReferredCells.getDataArray()[0][0]"
    assert calc(verdict) == "PASS"
    spoil = "book.Sheets['Data']['B5:B44'].setDataArray((('Negative',),) * 40)"
    assert calc(spoil, verdict) == "FAIL"


def from_excel(cells, **options):
    names = {"grid": "S!$B$2:$C$3"} | options.pop("names", {})
    table = books.table("Counts", "A1:C3", ["Rater", "Yes", "No"])
    options["settings"] = books.SAVED_AS_CALCULATED
    return books.book(cells | {"A1": "Rater"}, names=names, tables=[table], **options)


AS_EXCEL_SAVES = [
    "[1]!KAPPA(B2:C3)",
    "KAPPA(grid)",
    "_xludf.KAPPA(B2:C3)",
    r"'C:\Users\a\kappa_xl.xlam'!KAPPA(B2:C3)",
    "[1]!KAPPA(Counts[[Yes]:[No]])",
    'IF("[1]!KAPPA(" = "x", 1.5, [1]!KAPPA_WEIGHTED(S!$B$2:$C$3,"none")) + 0 * SUM({1,2;3,4})',
    'INDEX([1]!KAPPA_REPORT(B2:C3,,"none"),6,2)',
    "E1 * 1",
]


@pytest.mark.parametrize("options", [{}, {"Hidden": True}, {"ReadOnly": True}], ids=str)
@pytest.mark.parametrize("names", [{}, {"named": "[1]!KAPPA(S!$B$2:$C$3)"}], ids=len)
def test_formulas_saved_by_excel_bind(calc, options, names):
    cells = {f"E{n}": Formula(text, 0.1) for n, text in enumerate([*AS_EXCEL_SAVES, *names], 1)}
    block = {"G1": books.spill("[1]!KAPPA_CI(B2:C3)", "G1:H1"), "H1": 0.1}
    calc.open(from_excel(cells | block, names=names, link=OUR_LINK), **options)
    assert calc("shown('G1', 'H1'), book.isModified()") == [pytest.approx([LOW, HIGH]), False]
    assert calc("shown('E1', 'E8')") == [0.4, 0.4]
    if not options.get("ReadOnly"):
        assert calc("sheet['B2'].Value = 30", f"shown(*{list(cells)})") == [EDITED] * len(cells)
        assert '"[1]!KAPPA("' in calc("sheet['E6'].Formula")
        refreshed = refresh(calc.saved())
        assert (refreshed.stale, refreshed.problems, refreshed.left_alone) == ([], [], None)


def test_another_add_ins_kappa_is_not_touched(calc):
    cells = {"E1": Formula("[1]!KAPPA(B2:C3)", 0.7), "E2": Formula("KAPPA(B2:C3)", 0.4)}
    calc.open(from_excel(cells, link=r"file:///C:\Add-ins\XRealStats.xlam"))
    assert calc("sheet['E1'].Formula.upper(), shown('E1')") == ["=[1]!KAPPA(B2:C3)", [0.7]]
    assert calc("sheet['B2'].Value = 30", "shown('E1', 'E2')") == ["#NAME?", EDITED]


def test_nor_is_it_when_a_name_is_bound(calc):
    cells, names = {"E1": Formula("[1]!KAPPA(B2:C3)", 0.7)}, {"ours": "_xludf.KAPPA(grid)"}
    calc.open(from_excel(cells | {"E2": "=ours"}, names=names, link="XRealStats.xlam"))
    assert calc("sheet['E1'].Formula.upper(), shown('E2')") == ["=[1]!KAPPA(B2:C3)", [0.4]]


def test_a_workbooks_own_macro_keeps_its_name(calc, tmp_path):
    with ExcelFile.create_new(tmp_path / "own.xlsm") as own:
        own.set_module("Module1", "Function KAPPA(x)\r\nKAPPA = 7\r\nEnd Function\r\n")
        own.save()
    vba = books.unzipped((tmp_path / "own.xlsm").read_bytes())["xl/vbaProject.bin"]
    cells = {"E1": Formula("KAPPA(B2:C3)", 7), "E2": Formula("KAPPA_WEIGHTED(B2:C3)", 0.4)}
    calc.open(from_excel(cells, vba=vba), ".xlsm")
    own, ours = calc("sheet['B2'].Value = 30", "shown('E1', 'E2')")
    assert (own != EDITED, ours) == (True, EDITED)


@pytest.mark.parametrize("password", [None, "secret"])
def test_protection_and_its_options_are_kept(calc, password):
    book = Workbook()
    sheet = book.active
    for row in GRANTS:
        sheet.append(row)
    sheet["D1"], sheet["D2"] = (
        "=_xludf.KAPPA(A1:B2)",
        ArrayFormula("D2:E2", "=_xludf.KAPPA_CI(A1:B2)"),
    )
    sheet.protection.sheet = sheet.protection.selectLockedCells = True
    sheet.protection.insertRows = sheet.protection.deleteColumns = False
    if password:
        sheet.protection.password = password
    calc.open(saved(book))
    assert calc("shown('D1', 'E2')") == [0.4, "#NAME?" if password else pytest.approx(HIGH)]
    after = stored(calc.saved()).active.protection
    assert str(after.password).upper() == str(sheet.protection.password).upper()
    for option in ("sheet", "selectLockedCells", "insertRows", "deleteColumns", "sort"):
        assert getattr(after, option) == getattr(sheet.protection, option)


def test_an_array_under_a_password_is_left_as_it_is(calc):
    cells = {"G1": books.fixed_array("[1]!KAPPA_CI(B2:C3)", "G1:H1"), "H1": 0.1}
    content = from_excel(cells, names={"named": "[1]!KAPPA(grid)"}, link=OUR_LINK)
    lock = '</sheetData><sheetProtection sheet="1" password="DAA7"/>'
    calc.open(books.edited(content, "</sheetData>", lock))
    assert calc("sheet['G1'].Formula, shown('G1')") == ["{=[1]!KAPPA_CI(B2:C3)}", ["#NAME?"]]


def test_an_ods_file_keeps_working(calc):
    results_of(calc, "=KAPPA(B2:C3)")
    calc.open(calc.saved(".ods"), ".ods")
    assert calc("sheet['B2'].Value = 30", "shown('H1')") == [EDITED]


def text_of(calc):
    return " ".join(str(cell.value) for cell in cells_of(stored(calc.saved())) if cell.value)


def choose(calc, key):
    """The item must open one new workbook beside the user's, and leave no file behind."""
    assert calc(f"choose({ACTIONS[key].label!r})") == 1
    assert calc("book.URL, len(list(desktop.Components))") == ["", 2]
    assert not list(calc.user.temporary.glob("kappa_xl*"))


def test_the_menu_lists_the_actions(calc):
    assert list(calc("menu_entries()")) == [action.label for action in ACTIONS.values()]


def test_a_block_that_a_new_category_has_outgrown_is_refused(calc):
    with_rows(calc, CODES)
    calc("sheet['E1:G3'].setArrayFormula('=KAPPA_TABLE(A1:A9;B1:B9)')")
    calc("sheet['E5:E6'].setFormulaArray((('=KAPPA(E1:G3)',), ('=KAPPA_CHECK(E1:G3)',)))")
    assert calc("shown('E5', 'E6')") == [0.5, "OK"]
    kappa, check = calc("sheet['A5:B5'].setDataArray((('z', 'y'),))", "shown('E5', 'E6')")
    assert (kappa, "found 3 categories, but these cells hold 2" in check) == ("#VALUE!", True)


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_new_template_is_live_and_protected(calc, name):
    calc("load()")
    choose(calc, name)
    new, issued = stored(calc.saved()), opened(f"templates/{name}.xlsx", values=True)
    assert new.sheetnames == issued.sheetnames
    assert all(sheet.protection.sheet for sheet in new if sheet.title != "Data")
    assert [new["Summary"][cell].value for cell in ("A3", "B3")] == [
        issued["Summary"][cell].value for cell in ("A3", "B3")
    ]
    assert calc("book.NamedRanges['add_in_answers'].ReferredCells.getDataArray()") == [[1]]


def test_the_self_check_from_the_menu(calc):
    calc("load()")
    choose(calc, "self-check")
    assert calc("shown('A3')") == ["PASS"]


def test_help_from_the_menu(calc):
    calc("load()")
    choose(calc, "help")
    text = text_of(calc)
    assert all(function.usage in text for function in FUNCTIONS.values())
    assert all(action.help in text for action in ACTIONS.values())
