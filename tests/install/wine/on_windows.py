"""Trials that the tests run in the installed Windows Python. Each prints its result as JSON."""

import datetime
import json
import msvcrt
import os
import subprocess
import sys
from decimal import Decimal

import pythoncom
import win32gui
from openpyxl import load_workbook
from win32com.client import VARIANT
from win32com.shell import shell

from kappa_xl.hosts.excel import windows
from kappa_xl.hosts.excel.dll_probe import connect
from kappa_xl.hosts.excel.places import Environment, Places


def cell_kinds():
    """Each kind of cell, through the real DLL and server."""
    call = connect(Environment.running())
    cells = {
        "currency": Decimal("15.0000"),
        "date": datetime.datetime(2026, 1, 5, tzinfo=datetime.UTC),
        "boolean": True,
        "blank": VARIANT(pythoncom.VT_EMPTY, None),
        # pywin32 cannot send an error value. These are the integers that it receives them as.
        "#N/A": -2146826246,
        "#SPILL!": -2146826243,
    }
    results = {kind: call("KAPPA", [((20.0, 5.0), (10.0, cell))]) for kind, cell in cells.items()}
    results["column"] = call("KAPPA_BAND", [((0.1,), (0.9,))])
    codes = (("κ",), ("是",)) * 2
    results["labels"] = call("KAPPA_TABLE", [codes, codes])[0][1:]
    try:
        call("NO_SUCH_FUNCTION", [1.0])
    except pythoncom.com_error:
        results["after an exception"] = call("KAPPA", [((20.0, 5.0), (10.0, 15.0))])
    return results


def first_call(temp=None):
    if temp:
        os.environ.update(TEMP=temp, TMP=temp)
    try:
        return connect(Environment.running())("KAPPA", [((20.0, 5.0), (10.0, 15.0))])
    except ValueError as error:
        return str(error)


def report_from_the_ribbon():
    """The report's texts, for a table in B2:C3, asked for as KappaRibbon.bas does."""
    call = connect(Environment.running(), "kappa_xl.hosts.excel.ribbon")
    cells = ((None, None, None), (None, 20.0, 5.0), (None, 10.0, 15.0))
    request = ["report", 1, "Sheet1", "2 2 3 3:", 1, "Book1", False, "Sheet1:"]
    while (answer := call("click", request)).startswith("?"):
        workbook, sheet, rows = answer[1:].split(":")
        request += [int(workbook), sheet, int(rows), 3, 3, False, cells]
    assert answer.startswith("+0:"), answer
    return str([list(sheet.values) for sheet in load_workbook(answer.removeprefix("+0:"))])


def while_excel_is_open(*command):
    window_class = win32gui.WNDCLASS()
    window_class.lpszClassName = "XLMAIN"
    win32gui.CreateWindow(win32gui.RegisterClass(window_class), "", 0, 0, 0, 0, 0, 0, 0, 0, None)
    return subprocess.run([sys.executable, "-I", "-m", "kappa_xl", *command]).returncode


def while_an_installer_runs(script):
    with (Places.of_this_user().home / "install.lock").open("a") as lock:
        msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
        return "already running" in subprocess.run(
            [script], input=b"\n", capture_output=True
        ).stderr.decode("ansi")


def shortcut_targets():
    link = pythoncom.CoCreateInstance(
        shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
    )
    targets = []
    for path in sorted(Places.of_this_user().start_menu.iterdir()):
        link.QueryInterface(pythoncom.IID_IPersistFile).Load(str(path))
        targets.append(link.GetPath(0)[0])
    return targets


def end_a_process_that_hangs():
    process = subprocess.Popen([sys._base_executable, "-c", "import time; time.sleep(600)"])
    windows.end_process(process.pid, after_seconds=1)
    return process.wait(60)


print("\n" + json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
