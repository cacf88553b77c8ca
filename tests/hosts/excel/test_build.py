"""The built file, read back by oletools, and its VBA checked for what a compiler would refuse."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path, PureWindowsPath
from typing import Annotated

import olefile
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyopenvba import ExcelFile
from pyopenvba.interpreter import Interpreter
from pyvbaanalysis import analyze_office_file
from pyvbaanalysis.lexer.keyword_table import RESERVED_IDENTIFIERS

from kappa_xl.catalogue import FUNCTIONS
from kappa_xl.catalogue.declaration import worksheet_function
from kappa_xl.catalogue.inputs import Cells
from kappa_xl.core.errors import InputError
from kappa_xl.files.markers import GENERATED, SELF_CHECK
from kappa_xl.hosts.excel import sources
from kappa_xl.hosts.excel.places import XLWINGS_VERSION, Environment
from kappa_xl.hosts.excel.vba_names import vba_name
from tests.hosts.excel import stand_in_server
from tests.hosts.excel.simulated_excel import modules_of
from tests.support import ROOT, run_command


@pytest.fixture(scope="module")
def modules(add_in):
    return modules_of(add_in)


def statements(source):
    """The lines of code, joined where they continue, without texts and comments."""
    code = re.sub(r'"[^"\r\n]*"|\'.*', '""', source).replace(" _\r\n", " ")
    return [line.strip() for line in code.splitlines() if not line.startswith("Attribute ")]


def declared_names(source):
    """Every procedure, parameter, variable, constant and label."""
    names = set()
    for line in statements(source):
        names.update(re.findall(r"(\w+)(?:\(\))? As \w+", line))
        names.update(re.findall(r"^(\w+):$", line))
        if procedure := re.match(r"(?:\w+ )*?(?:Sub|Function) (\w+)[^(]*\((.*)\)", line):
            names.add(procedure[1])
            names.update(re.findall(r"(\w+)(?:\(\))?(?: As \w+)?(?:,|$)", procedure[2]))
    return {name.lower() for name in names}


def test_an_independent_reader_finds_the_sources(modules, environment):
    expected = sources.vba_modules(environment)
    assert modules.keys() == {*expected, "Sheet1"}
    for name, source in expected.items():
        assert modules[name].endswith(source)
    # This attribute is what binds the module to the workbook's events.
    assert '"0{00020819-0000-0000-C000-000000000046}"' in modules["ThisWorkbook"]


def test_the_file_is_an_add_in(add_in):
    with zipfile.ZipFile(add_in) as archive:
        assert archive.testzip() is None
        assert b"application/vnd.ms-excel.addin.macroEnabled" in archive.read("[Content_Types].xml")


def test_the_author_is_the_project(add_in):
    with zipfile.ZipFile(add_in) as archive:
        names = re.findall(rb"(?:creator|ModifiedBy)>([^<]+)", archive.read("docProps/core.xml"))
    assert names == [b"kappa_xl"] * 2


def test_no_entry_of_the_projects_directory_is_red(add_in):
    with zipfile.ZipFile(add_in) as archive:
        entries = olefile.OleFileIO(archive.read("xl/vbaProject.bin")).direntries
    assert {entry.color for entry in entries if entry} == {1}


def test_the_search_for_names_finds_each_kind():
    source = (
        "Private Const one As Long = 1\r\nPrivate Sub Two(ByVal three As Long, _\r\n"
        "Optional four)\r\n    Dim five() As Variant\r\nSix:\r\nEnd Sub\r\n"
    )
    assert declared_names(source) == {"one", "two", "three", "four", "five", "six"}


def test_no_identifier_is_a_reserved_word(modules):
    assert {"scale", "option", "local"} <= RESERVED_IDENTIFIERS
    names = {name.lower() for name in modules}.union(*map(declared_names, modules.values()))
    assert {"kappa_ci", "ratings_a", "breakdown", "giveup", "host", "commandline"} <= names
    assert not names & RESERVED_IDENTIFIERS


def test_no_identifier_of_the_stock_route_is_a_reserved_word(server):
    names = declared_names(server.submit(stand_in_server.stock_vba).result())
    assert {"kappa_ci", "level"} <= names
    assert not names & RESERVED_IDENTIFIERS


def test_our_list_of_reserved_words_is_complete():
    reserved = {word for word in RESERVED_IDENTIFIERS if not word.startswith("vb_")}
    assert {word for word in reserved if vba_name(word) in RESERVED_IDENTIFIERS} == set()
    assert vba_name("table") == "table"


def test_a_new_function_needs_no_vba_work(monkeypatch, environment):
    @worksheet_function
    def kappa_later(scale: Annotated[Cells, 'Such as "1 to 5".'], type: Cells = None):
        """Says "hello"."""

    monkeypatch.setitem(FUNCTIONS, "KAPPA_LATER", kappa_later)
    built = sources.vba_modules(environment)
    assert "KAPPA_LATER(scale_ As Variant, Optional type_ As Variant)" in built["KappaFunctions"]
    assert 'Attribute KAPPA_LATER.VB_Description = "Says ""hello""."' in built["KappaFunctions"]
    assert '"Such as ""1 to 5""."' in built["KappaHelp"]
    assert "KAPPA_LATER" in built["KappaMend"]


def test_a_static_analyser_finds_nothing(add_in):
    problems = analyze_office_file(str(add_in))
    assert "KappaMend" in problems
    assert [(name, each.message) for name, found in problems.items() for each in found] == []


def test_the_analyser_would_find_a_slip(add_in, tmp_path):
    with ExcelFile(add_in) as copy:
        slips = (
            "Sub A(book As Workbook)\r\n    undeclared = 1\r\n    Absent book.Saved\r\nEnd Sub\r\n"
        )
        copy.set_module("KappaMend", copy.get_module("KappaMend") + slips)
        copy.save(tmp_path / "slips.xlam")
    found = " ".join(
        each.message for each in analyze_office_file(tmp_path / "slips.xlam")["KappaMend"]
    )
    assert "undeclared" in found
    assert "Absent" in found


def test_the_limits_of_vba_are_kept(modules):
    for source in modules.values():
        assert source.isascii()
        assert "\n" not in source.replace("\r\n", "")
        assert max(map(len, source.splitlines())) <= 1023
        assert not re.search(r"(.* _\r\n){25}", source)


def test_help_is_whole_in_the_insert_function_dialog(modules):
    for name, function in FUNCTIONS.items():
        attribute = rf'(?m)^Public Function {name}\(.*\r\nAttribute {name}\.VB_Description = "(.*)"'
        assert (
            re.search(attribute, modules["KappaFunctions"])[1].replace('""', '"') == function.help
        )
        assert all(len(argument.help) <= 255 for argument in function.arguments)


def test_only_the_functions_are_offered_to_cells(modules):
    for name, source in modules.items():
        if name.startswith("Kappa") and name != "KappaFunctions":
            assert "Option Private Module" in source
    public = re.findall(r"(?m)^(?:Public )?(?:Function|Sub) (\w+)", modules["KappaFunctions"])
    assert public == list(FUNCTIONS)


def test_nothing_else_has_a_functions_name(modules):
    others = {name.upper() for name in (*modules, "VBAProject", GENERATED, SELF_CHECK)}
    for path in (ROOT / "workbooks").rglob("*.xlsx"):
        with zipfile.ZipFile(path) as archive:
            listing = archive.read("xl/workbook.xml").decode().upper()
        others.update(re.findall(r'<DEFINEDNAME [^>]*?NAME="(.+?)"', listing))
    assert "VERDICT" in others
    assert not others & FUNCTIONS.keys()


def test_the_vba_shows_no_dialog_unasked_saves_nothing_and_reads_no_setting(modules):
    banned = (
        r"\b(MsgBox|InputBox|Stop|Raise|Save|SaveAs|Shell|Environ|GetSetting|CurDir|SendKeys)\b"
    )
    for name, source in modules.items():
        found = set(re.findall(banned, "\n".join(statements(source))))
        assert found == ({"MsgBox"} if name == "KappaRibbon" else set())
    assert not re.search("Workbook|Sheet", "\n".join(statements(modules["KappaServer"])))


def test_no_span_of_time_is_counted_in_a_long(modules):
    # The seconds since VBA's first day overflow DateDiff's result, which the interpreter allows.
    assert not [name for name, source in modules.items() if "DateDiff" in source]


def test_the_declares_match_those_of_xlwings(modules):
    def signatures(source, function):
        pattern = (
            rf'Declare PtrSafe Function {function} Lib "(.+?)" (Alias "\w+" )?\((.*)\) As (\w+)'
        )
        return {
            (library.lower(), alias, *re.findall(r"(By\w+) \w+ As (\w+)", parameters), result)
            for library, alias, parameters, result in re.findall(pattern, source)
        }

    import xlwings

    theirs = modules_of(Path(xlwings.__file__).parent / "addin" / "xlwings.xlam")["Main"]
    ours = modules["KappaServer"]
    activate = signatures(ours, "XLPyDLLActivateAuto")
    assert activate == signatures(theirs, "XLPyDLLActivateAuto")
    assert {each[0] for each in activate} == {
        f"xlwings{bits}-{XLWINGS_VERSION}.dll" for bits in (32, 64)
    }
    # A handle is as wide as a pointer. xlwings keeps only its lower half.
    (load,), (their_load,) = signatures(ours, "LoadLibrary"), signatures(theirs, "LoadLibrary")
    assert load == (*their_load[:-1], "LongPtr")
    wide, narrow = re.search(r"(?s)#If Win64 Then(.*)#Else(.*)#End If", ours).groups()
    assert (wide.count("xlwings64-"), narrow.count("xlwings32-")) == (2, 2)


@settings(max_examples=25)
@given(st.text(st.characters(exclude_characters='"$\\/', exclude_categories=["C"]), max_size=60))
def test_any_folder_name_stays_text(name):
    environment = Environment(PureWindowsPath(f"C:\\Users\\a{name}z\\env"))
    source = sources.vba_modules(environment)["KappaServer"]
    assert source.isascii()
    vba = Interpreter()
    vba.add_module(source.partition("\n")[2], name="KappaServer")
    # VBA's text is UTF-16, in which one character may take two places.
    command = vba.run("ServerCommand").encode("utf-16", "surrogatepass").decode("utf-16")
    assert command == environment.server_command


@pytest.mark.parametrize("folder", ["env", r"\env", r"C:env", r'C:\a"b', r"C:\$(x)", "C:\\" * 99])
def test_a_folder_that_cannot_be_started_safely_is_refused(folder):
    with pytest.raises(InputError):
        Environment(PureWindowsPath(folder))


def test_build_only(tmp_path):
    target = tmp_path / "kappa_xl.xlam"
    for folder in (r"D:\First", r"D:\Lab tools\kappa"):
        result = run_command("install", "--build-only", target, "--environment", folder)
        assert result.exit_code == 0
        assert rf"starts {folder}\Scripts\pythonw.exe" in result.stdout
        assert folder in modules_of(target)["KappaServer"]
    assert run_command("install", "--build-only", target).exit_code == 0
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("mine.xlam", "not built by kappa_xl"), ("a.xlsx", ".xlam"), ("no/a.xlam", "no such folder")],
)
def test_build_only_refuses(tmp_path, name, cause):
    (tmp_path / "mine.xlam").write_text("precious")
    result = run_command("install", "--build-only", tmp_path / name)
    assert (result.exit_code, cause in result.stderr) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_the_commands_do_not_import_xlwings():
    # On Windows, importing it would kill any Excel without a workbook as the command ends.
    code = (
        "import sys, kappa_xl.cli, kappa_xl.hosts.excel.doctor, kappa_xl.hosts.excel.installation;"
        "sys.exit('xlwings' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_cmd_files_have_windows_line_ends_and_plain_letters():
    scripts = [*(ROOT / "install").glob("*.cmd"), *(ROOT / "kappa_xl").rglob("*.cmd")]
    assert len(scripts) == 4
    for script in scripts:
        content = script.read_bytes()
        assert content.isascii()
        assert content.count(b"\n") == content.count(b"\r\n") > 0
