"""The built add-in's VBA, run by pyopenvba's interpreter against its model of Excel.

The interpreter cannot call a DLL, so the two Declare lines are answered by `Dll`. From CallUDF
onward everything is xlwings' own code and ours. Members that the model lacks are added here.
"""

import contextlib
import io
import os
import re
import warnings
from decimal import Decimal
from pathlib import Path

from openpyxl import load_workbook
from pyopenvba.apps.excel import (
    Application,
    ExcelApplication,
    Range,
    Workbook,
    _worksheet_functions,
)
from pyopenvba.interpreter import (
    EMPTY,
    MISSING,
    VBAArray,
    VBADate,
    VBAErrorValue,
    VBAInt,
    VBAObject,
    VBARuntimeError,
    method,
)
from pyopenvba.interpreter._objects import MemberSpec

from tests.hosts.excel import stand_in_server as com

with warnings.catch_warnings(action="ignore"):  # about its own use of pyparsing
    from oletools.olevba import VBA_Parser

E_FAIL = -2147467259

_IN_PLACE_OF_DECLARES = """
Private dll As Object
Sub UseDll(given)
    Set dll = given
End Sub
Function LoadLibrary(dllPath)
    LoadLibrary = dll.Load(dllPath)
End Function
Function XLPyDLLActivateAuto(ByRef outcome, commandLine, mode)
    XLPyDLLActivateAuto = dll.Activate(commandLine, mode)
    If XLPyDLLActivateAuto = 0 Then Set outcome = dll Else outcome = "Python process exited."
End Function
Sub DeleteFromDisk(path)
    dll.Delete path
End Sub
Function Now()
    Now = CDate(46000 + dll.Seconds() / 86400)
End Function
"""


def modules_of(path):
    """The VBA in a file, as oletools reads it."""
    parser = VBA_Parser(str(path))
    try:
        return {stream.split("/")[-1]: code for _, stream, _, code in parser.extract_macros()}
    finally:
        parser.close()


class Dll(VBAObject):
    """Stands for the DLL, the COM object that it hands out, the disk and the clock."""

    def __init__(self, server):
        self.server = server
        self.loads, self.starts, self.calls = [], [], []
        self.can_load = self.can_start = True
        self.call_errors, self.deleted, self.seconds = [], [], 0.0

    @method
    def Delete(self, path):  # noqa: N802
        (os.rmdir if Path(path).is_dir() else os.remove)(path)
        self.deleted.append(path)

    @method
    def Seconds(self):  # noqa: N802
        return self.seconds

    @method
    def Load(self, path):  # noqa: N802
        self.loads.append(path)
        return VBAInt(int(self.can_load), "Long")

    @method
    def Activate(self, command, mode):  # noqa: N802
        self.starts.append((command, mode))
        return VBAInt(0 if self.can_start else E_FAIL, "Long")

    @method
    def CallUDF(self, module, name, arguments):  # noqa: N802
        self.calls.append(to_com(arguments))
        if self.call_errors and (number := self.call_errors.pop(0)):
            raise VBARuntimeError(number, "The call failed.")
        return from_com(self.server.submit(com.call_udf, module, name, self.calls[-1]).result())


def to_com(value):
    if isinstance(value, VBAArray):
        return tuple(
            tuple(map(to_com, row)) if isinstance(row, list) else to_com(row)
            for row in _as_lists(value)
        )
    if isinstance(value, VBAErrorValue):
        return com.com_error(value.number)
    if isinstance(value, VBADate):
        return com.com_date(*value.to_datetime().timetuple()[:3])
    if isinstance(value, Decimal):
        return com.com_currency(str(value))
    if isinstance(value, VBAInt):
        return float(value)
    assert not isinstance(value, VBAObject), "only values may be sent to Python"
    return com.OMITTED if value is MISSING else None if value is EMPTY else value


def from_com(value):
    if not isinstance(value, list):
        assert isinstance(value, float | str), "only doubles and text suit every Excel"
        return value
    if not isinstance(value[0], list):
        return VBAArray([(0, len(value) - 1)], items=list(map(from_com, value)))
    by_column = [from_com(cell) for column in zip(*value, strict=True) for cell in column]
    return VBAArray([(0, len(value) - 1), (0, len(value[0]) - 1)], items=by_column)


def _as_lists(array):
    if array.dimensions == 1:
        return array.elements()
    rows, columns = (range(low, high + 1) for low, high in array.bounds)
    return [[array.get([row, column]) for column in columns] for row in rows]


def _add(host, name, function, *parameters):
    kind = "method" if parameters else "property"
    host._vba_members[name.lower()] = MemberSpec(name, kind, function, parameters=parameters)


def _link_sources(book, kind):
    links = getattr(book, "links", [])
    return VBAArray([(1, len(links))], items=list(links)) if links else EMPTY


def _change_link(book, old, new, kind):
    assert not book.application.vba_get("DisplayAlerts")
    if any(sheet.vba_get("ProtectContents") for sheet in book.sheets_):
        raise VBARuntimeError(1004, "Method 'ChangeLink' failed.")
    book.links[book.links.index(old)] = new
    book.vba_set("Saved", False)


def _macro_options(application, macro, description, category, argument_help):
    application.help_attempts += 1
    if application.refuses_help:
        raise VBARuntimeError(1004, "Cannot edit a macro on a hidden workbook.")
    application.help[macro] = [description, *argument_help.elements()]


def _values(block, *, raw):
    """Value and Value2 of all cells, as in Excel. The model's own stop at the last one in use."""
    area = block.first
    if block.single:
        return block._read(area.top, area.left, raw=raw)
    rows, columns = range(area.top, area.bottom + 1), range(area.left, area.right + 1)
    cells = [block._read(row, column, raw=raw) for column in columns for row in rows]
    return VBAArray([(1, len(rows)), (1, len(columns))], items=cells)


def _call_in_any_workbook(
    application, name, arguments, *rest, call=_worksheet_functions.call, **more
):
    """Excel's worksheet functions take a range of any workbook, and the model's only the active."""
    active = application.active_book
    ranges = [each for each in arguments if isinstance(each, Range)]
    application.active_book = ranges[0].sheet.book if ranges else active
    try:
        return call(application, name, arguments, *rest, **more)
    finally:
        application.active_book = active


_worksheet_functions.call = _call_in_any_workbook
Range._values = _values
_add(Workbook, "LinkSources", _link_sources, "Type")
_add(Workbook, "ChangeLink", _change_link, "Name", "NewName", "Type")
_add(Workbook, "IsAddin", lambda book: book.vba_get("Name").endswith(".xlam"))
Application._vba_members["cursor"] = MemberSpec(
    "Cursor",
    "property",
    lambda application: application.cursor,
    setter=lambda application, value: setattr(application, "cursor", value),
)
_add(Application, "PathSeparator", lambda _: os.sep)
_add(Application, "Path", lambda application: application.folder)
_add(
    Application,
    "MacroOptions",
    _macro_options,
    *("Macro", "Description", "Category", "ArgumentDescriptions"),
)


class SimulatedExcel:
    def __init__(self, add_in, server, *, bits=64, without=()):
        self.app = ExcelApplication.open(add_in, with_vba=False)
        self.add_in = self.app.workbook
        self.application = self.app.application
        self.application.folder = r"C:\Program Files\Microsoft Office\root\Office16"
        self.application.help, self.application.help_attempts = {}, 0
        self.application.refuses_help = False
        for name, source in modules_of(add_in).items():
            if name not in without:
                code = re.sub(r"(?m)^(Attribute |\s*Private Declare ).*$|WithEvents ", "", source)
                code = re.sub(r"\b(Kill|RmDir) ", "DeleteFromDisk ", code)
                kind = "document" if name in ("ThisWorkbook", "Sheet1") else "standard"
                self.app.add_module(f"#Const Win64 = {bits == 64}\n{code}", name=name, kind=kind)
        self.app.add_module(_IN_PLACE_OF_DECLARES, name="Declares")
        self.dll = Dll(server)
        self.app.run("UseDll", self.dll)
        self.book = self.app.add_workbook()
        self._add_workbook = type(self.application.vba_get("Workbooks")).Add

    def range(self, address, rows=(), *, sheet=None):
        """A range, filled from its top left with any rows given."""
        block = (sheet or self.book.sheets_[0]).vba_get("Range", [address])
        for row, values in enumerate(rows, 1):
            for column, value in enumerate(values, 1):
                if value is not None:
                    block.vba_get("Cells", [row, column]).vba_set("Value", value)
        return block

    def add_from_template(self, content):
        """A new, active workbook with the values of a file's visible sheets."""
        book = self._add_workbook(self.application.vba_get("Workbooks"))
        sheets = load_workbook(io.BytesIO(content), data_only=True).worksheets
        for at, given in enumerate(each for each in sheets if each.sheet_state == "visible"):
            if at:
                book.vba_get("Worksheets").vba_get("Add", [MISSING, book.sheets_[-1]])
            book.sheets_[-1].vba_set("Name", given.title)
            if given.title == "Setup":
                texts = ([f"'{cell}" if cell else None for cell in row] for row in given.values)
                self.range("A1", list(texts), sheet=book.sheets_[-1])
        return book

    @contextlib.contextmanager
    def replacing(self, host, name, function, *parameters):
        original = host._vba_members[name.lower()]
        _add(host, name, function, *parameters)
        try:
            yield
        finally:
            host._vba_members[name.lower()] = original

    def call(self, name, *arguments):
        """What a cell would get: a value, a row or a list of rows. Errors are VBAErrorValue."""
        result = self.app.interpreter.run(name, list(arguments))
        assert self.app.dialogs == []
        return _as_lists(result) if isinstance(result, VBAArray) else result
