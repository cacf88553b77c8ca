"""The Kappa tab: its XML, and its callbacks in the interpreter, through the real CallUDF."""

import io
import zipfile
from pathlib import Path

import pytest
from lxml import etree
from openpyxl import load_workbook
from pyopenvba.interpreter import VBAObject, member

from kappa_xl.hosts.menu import ACTIONS
from tests.hosts.excel.simulated_excel import E_FAIL
from tests.hosts.test_menu import PAIRS
from tests.report.support import WIDE
from tests.sheets.committed import cells_of
from tests.support import GRANTS

# The rules of Office's customUI schema, for the elements and attributes that we use.
RULES = """
<element name="customUI" ns="http://schemas.microsoft.com/office/2006/01/customui"
    xmlns="http://relaxng.org/ns/structure/1.0"
    datatypeLibrary="http://www.w3.org/2001/XMLSchema-datatypes">
  <element name="ribbon"><element name="tabs"><oneOrMore><element name="tab">{named}
    <zeroOrMore><element name="group">{named}
      <zeroOrMore><element name="button">{named}
        <attribute name="tag">{text}</attribute>
        <attribute name="supertip">{text}</attribute>
        <attribute name="onAction">{text}</attribute>
        <attribute name="imageMso"><data type="NCName"/></attribute>
        <attribute name="size">
          <choice><value>normal</value><value>large</value></choice>
        </attribute>
      </element></zeroOrMore>
    </element></zeroOrMore>
  </element></oneOrMore></element></element>
</element>"""
TEXT = """<data type="string">
  <param name="minLength">1</param><param name="maxLength">1024</param></data>"""
NAMED = f"""<attribute name="id"><data type="NCName"/></attribute>
  <attribute name="label">{TEXT}</attribute>"""


class Control(VBAObject):
    def __init__(self, tag):
        self.tag = tag

    @member
    def Tag(self):  # noqa: N802
        return self.tag


@pytest.fixture(scope="module")
def ribbon(add_in):
    with zipfile.ZipFile(add_in) as archive:
        kind = "http://schemas.microsoft.com/office/2006/relationships/ui/extensibility"
        (link,) = etree.fromstring(archive.read("_rels/.rels")).iterfind(f"*[@Type='{kind}']")
        return etree.fromstring(archive.read(link.get("Target")))


@pytest.fixture
def click(excel, ribbon):
    """Gives the values of the workbook that opened, or else the message that was shown."""

    def click(key):
        opened, books = [], excel.application.vba_get("Workbooks")

        def add(_, path):
            opened.append((Path(path), Path(path).read_bytes()))
            return excel.add_from_template(opened[-1][1])

        excel.dll.deleted.clear()
        (button,) = ribbon.iterfind(f".//*[@label='{ACTIONS[key].label}']")
        with excel.replacing(type(books), "Add", add, "Template"):
            excel.app.interpreter.run(button.get("onAction"), [Control(button.get("tag"))])
        assert excel.application.vba_get("Cursor") == -4143
        if not opened:
            (dialog,) = excel.app.dialogs
            return str(dialog)
        ((path, content),) = opened
        assert (excel.app.dialogs, excel.dll.deleted) == ([], [str(path), str(path.parent)])
        book = load_workbook(io.BytesIO(content), data_only=True)
        return [cell.value for cell in cells_of(book) if cell.value]

    return click


def says(found, words):
    return any(words in str(each) for each in found)


def test_the_xml_keeps_the_schemas_rules(ribbon):
    rules = etree.RelaxNG(etree.fromstring(RULES.format(named=NAMED, text=TEXT)))
    rules.assertValid(ribbon)
    ids = ribbon.xpath("//@id")
    assert len(set(ids)) == len(ids) > len(ACTIONS)
    assert ribbon.xpath("//*[@onAction]/@label") == [action.label for action in ACTIONS.values()]
    assert not rules.validate(etree.fromstring(etree.tostring(ribbon).replace(b"large", b"big")))


@pytest.mark.parametrize(
    ("key", "title"),
    [
        ("help", "kappa_xl help"),
        ("self-check", "kappa_xl self-check"),
        ("two-coder-study", "Two-coder study"),
    ],
)
def test_a_button_opens_its_workbook(click, key, title):
    assert title in click(key)


@pytest.mark.parametrize("selection", ["B2:C3", "F9", "B:C", "A:C"])
def test_a_report_on_counts(excel, click, selection):
    excel.range("B2", GRANTS)
    excel.range(selection).vba_get("Select")
    assert 0.4 in click("report")


def test_a_report_on_columns_that_lie_apart(excel, click):
    excel.range("B3", [[ann, "note", ben] for ann, ben in PAIRS])
    excel.range("B3:B23,D3:D23").vba_get("Select")
    found = click("report")
    assert (says(found, 'The raters are "Ann", "Ben".'), 0.5 in found) == (True, True)
    assert not says(found, "hidden")


def open_workbooks(excel):
    return [book.vba_get("Name") for book in excel.application.vba_get("Workbooks").vba_items()]


def test_a_report_is_updated_from_its_setup_and_from_the_data(excel, click):
    excel.range("A1", WIDE)
    assert 0.4 in click("report")
    before = open_workbooks(excel)
    setup = excel.application.vba_get("ActiveWorkbook").sheets_[0]
    excel.range("C6", [["yes"]], sheet=setup)
    assert says(click("update"), 'with "Rater 2" was 66.7%')
    assert open_workbooks(excel)[:-1] == before[:-1]
    assert before[-1] not in open_workbooks(excel)
    excel.range("C22", [["yes"]])  # 21 4; 10 15
    excel.book.vba_get("Activate")
    assert 0.44 in click("update")


def test_a_sheet_for_each_coder(excel, click):
    excel.range("A1", [["id", "code"], *([n, a] for n, a, _ in WIDE[1:])])
    second = excel.book.vba_get("Worksheets").vba_get("Add")
    excel.range("A1", [["id", "code"], *([n, b] for n, _, b in reversed(WIDE[1:]))], sheet=second)
    assert says(click("report"), "may each be one rater's")
    assert 0.4 in click("update")


def test_update_with_no_report(excel, click):
    assert "No open report" in click("update")


def test_hidden_rows_are_read_and_the_report_says_so(excel, click):
    excel.range("A1", PAIRS)
    excel.range("3:3").vba_set("Hidden", True)
    found = click("report")
    assert (says(found, "hidden or filtered out"), 0.5 in found) == (True, True)


def test_an_error_cell_is_named(excel, click):
    excel.range("B3", [*PAIRS, ["x", "=1/0"]])
    excel.range("B:C").vba_get("Select")
    assert says(click("report"), "#DIV/0! error in cell C24")


def test_a_selection_beyond_the_data(excel, click):
    excel.range("B2", GRANTS)
    excel.range("F5:G9").vba_get("Select")
    assert "nothing in the selected cells" in click("report")


def test_a_sheet_that_is_too_large_is_not_read(excel, click):
    excel.range("Z1000000", [[1]])
    assert "in use as far as cell Z1000000" in click("report")
    assert excel.dll.calls[-1][-1] == 0


def test_a_python_that_does_not_start(excel, click):
    excel.dll.can_start = False
    assert "cannot reach Python" in click("help")


def test_a_fault_here_leaves_the_functions_working(excel, click):
    excel.dll.call_errors = [E_FAIL]
    assert "The call failed" in click("help")
    excel.app.dialogs.clear()
    assert excel.call("KAPPA", excel.range("B2:C3", GRANTS)) == 0.4
