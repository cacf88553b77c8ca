"""Runs in the system's Python, which has uno: carries out a test's lines in a running Calc."""

import json
import os
import sys
import time
import traceback
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.util import URL


def connect(pipe):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    for _ in range(1200):
        try:
            return resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
        except NoConnectException:
            time.sleep(0.1)
    sys.exit("Calc did not start.")


def options(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def load(path=None, **values):
    """Close all else, and make this workbook or a new one `book`."""
    earlier = list(desktop.Components)
    url = Path(path).as_uri() if path else "private:factory/scalc"
    use(desktop.loadComponentFromURL(url, "_blank", 0, options(**values)))
    for each in earlier:
        each.close(True)


def use(document):
    globals().update(book=document, sheet=document.Sheets[0])


def save(path):
    kind = "calc8" if path.endswith(".ods") else "Calc MS Excel 2007 XML"
    globals()["book"].storeToURL(Path(path).as_uri(), options(FilterName=kind))


def menu_entries():
    """The Kappa menu's URLs by their titles, as LibreOffice has registered them."""
    provider = context.getValueByName("/singletons/com.sun.star.configuration.theDefaultProvider")
    path = "/org.openoffice.Office.Addons/AddonUI/OfficeMenuBar/org.kappaxl.Menu/Submenu"
    menu = provider.createInstanceWithArguments(
        "com.sun.star.configuration.ConfigurationAccess", options(nodepath=path)
    )
    entries = (menu[name] for name in sorted(menu.ElementNames))
    return {entry.Title: entry.URL for entry in entries if entry.Title}


def select(*addresses):
    book, sheet = globals()["book"], globals()["sheet"]
    ranges = book.createInstance("com.sun.star.sheet.SheetCellRanges")
    ranges.addRangeAddresses([sheet[address].RangeAddress for address in addresses], False)
    book.CurrentController.select(ranges)


def choose(title):
    """Choose from the menu. If a workbook opens, it becomes `book`."""
    before, frame = list(desktop.Components), globals()["book"].CurrentController.Frame
    frame.activate()
    parser = context.ServiceManager.createInstance("com.sun.star.util.URLTransformer")
    url = parser.parseStrict(URL(Complete=menu_entries()[title]))[1]
    frame.queryDispatch(url, "_self", 0).dispatch(url, ())
    opened = [each for each in desktop.Components if each not in before]
    for each in opened:
        use(each)
    return len(opened)


def rows_of(name):
    """All the cells in use on a sheet of `book`."""
    cursor = globals()["book"].Sheets[name].createCursor()
    cursor.gotoEndOfUsedArea(True)
    return cursor.getDataArray()


def shown(*addresses):
    """Each cell's number, or else its text."""
    cells = [globals()["sheet"][address] for address in addresses]
    values = [cell.getDataArray()[0][0] for cell in cells]
    return [c.String if v is None else v for c, v in zip(cells, values, strict=True)]


context = connect(sys.argv[1])
desktop = context.getValueByName("/singletons/com.sun.star.frame.theDesktop")
answers = os.fdopen(os.dup(1), "w")
for line in sys.stdin:
    *statements, last = json.loads(line)
    try:
        exec("\n".join([*statements, f"value = {last}"]))
        answer = {"value": globals()["value"]}
    except Exception:
        answer = {"fault": traceback.format_exc()}
    print(json.dumps(answer, default=str), file=answers, flush=True)
