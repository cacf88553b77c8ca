"""What LibreOffice sees of the extension: the functions, the menu, and a job on opening."""

# mypy: disable-error-code="misc"
# ruff: noqa: N802

from __future__ import annotations

import contextlib
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import uno
import unohelper
from com.sun.star.beans import PropertyValue
from com.sun.star.lang import Locale, XServiceInfo, XServiceName
from com.sun.star.sheet import LocalizedName, XAddIn, XCompatibilityNames
from com.sun.star.task import XJob, XJobExecutor
from com.sun.star.uno import Exception as UnoError
from org.kappaxl import XKappa

from .binding import Binder, possible_callers
from .connection import Connection, RefusedError, UnreachableError
from .dates import mark_dates
from .desktop import Desktop
from .values import arguments_of, result_of

# Written when the extension is built. No workbook or setting can change what is started.
SETTINGS = json.loads(Path(__file__).with_name("settings.json").read_text("ascii"))
FUNCTIONS, ERRORS, SECONDS = SETTINGS["functions"], SETTINGS["errors"], SETTINGS["seconds"]
PYTHON = Connection(SETTINGS["command"])
ADD_IN, MENU, BINDING = SETTINGS["add_in"], "org.kappaxl.Menu", "org.kappaxl.Binding"
_ENGLISH = Locale("en", "US", "")


class AddIn(unohelper.Base, XKappa, XAddIn, XCompatibilityNames, XServiceInfo, XServiceName):
    def __init__(self, context: Any) -> None:
        self._locale = _ENGLISH

    def getServiceName(self) -> str:
        return str(ADD_IN)

    getImplementationName = getServiceName  # noqa: N815

    def getSupportedServiceNames(self) -> tuple[str, ...]:
        return ("com.sun.star.sheet.AddIn", ADD_IN)

    def supportsService(self, name: str) -> bool:
        return name in self.getSupportedServiceNames()

    def getLocale(self) -> Any:
        return self._locale

    def setLocale(self, locale: Any) -> None:
        self._locale = locale

    def getDisplayFunctionName(self, name: str) -> str:
        return name

    getProgrammaticFuntionName = getDisplayFunctionName  # noqa: N815 - spelt so in XAddIn

    def getCompatibilityNames(self, name: str) -> tuple[Any]:
        """The name in an .xlsx file."""
        return (LocalizedName(_ENGLISH, name),)

    def getProgrammaticCategoryName(self, name: str) -> str:
        return "Statistical"

    getDisplayCategoryName = getProgrammaticCategoryName  # noqa: N815

    def getFunctionDescription(self, name: str) -> Any:
        return FUNCTIONS[name]["help"]

    # Argument 0 is the document, which Calc supplies.
    def getDisplayArgumentName(self, name: str, number: int) -> Any:
        return FUNCTIONS[name]["arguments"][number - 1]["name"]

    def getArgumentDescription(self, name: str, number: int) -> Any:
        return FUNCTIONS[name]["arguments"][number - 1]["help"]


def _method(name: str) -> Callable[..., Any]:
    def calculate(self: AddIn, document: Any, *given: Any) -> Any:
        arguments = arguments_of(given)
        for argument in arguments:
            if isinstance(argument, list):
                mark_dates(argument, document)
        try:
            result = PYTHON.ask("call", name, arguments, seconds=SECONDS)
        except RefusedError as error:
            code = "#N/A" if isinstance(error, UnreachableError) else "#VALUE!"
            result = str(error) if FUNCTIONS[name]["explains"] else code
        return result_of(result, FUNCTIONS[name]["is_array"], ERRORS)

    return calculate


for _name in FUNCTIONS:
    setattr(AddIn, _name, _method(_name))


class Menu(unohelper.Base, XJobExecutor):
    def __init__(self, context: Any) -> None:
        self._desktop = context.getValueByName("/singletons/com.sun.star.frame.theDesktop")

    def trigger(self, key: str) -> None:
        frame, action = self._desktop.CurrentFrame, SETTINGS["actions"][key]
        progress = frame.createStatusIndicator()
        progress.start(f"{action['label']}...", 0)
        try:
            replaced = self._carry_out(key, frame.Controller.Model, action["reads_workbooks"])
        except RefusedError as error:
            replaced, window = None, frame.ContainerWindow
            kind = uno.Enum("com.sun.star.awt.MessageBoxType", "WARNINGBOX")
            window.Toolkit.createMessageBox(window, kind, 1, "kappa_xl", str(error)).execute()
        finally:
            progress.end()
        if replaced:
            replaced.close(True)

    def _carry_out(self, key: str, active: Any, reads_workbooks: bool) -> Any:
        """Open the action's workbook. Return the document whose place it takes, if any."""
        if not reads_workbooks:
            self._open(Path(PYTHON.ask("menu", key, seconds=5 * SECONDS)[0]))
            return None
        desktop = Desktop(self._desktop.Components, active, ERRORS)
        while True:
            path, closes, requests = PYTHON.ask("menu", key, *desktop.seen, seconds=5 * SECONDS)
            if not requests:
                self._open(Path(path))
                return None if closes is None else desktop.documents[closes]
            for request in requests:
                desktop.read(request)

    def _open(self, path: Path) -> None:
        options = {"AsTemplate": True, "SuggestedSaveAsName": path.name}
        try:
            self._desktop.loadComponentFromURL(
                path.as_uri(),
                "_blank",
                0,
                tuple(PropertyValue(Name=name, Value=value) for name, value in options.items()),
            )
        finally:
            shutil.rmtree(path.parent, ignore_errors=True)


class Binding(unohelper.Base, XJob):
    def __init__(self, context: Any) -> None:
        self._context = context

    def execute(self, arguments: Any) -> None:
        environment = next(each.Value for each in arguments if each.Name == "Environment")
        document = next((each.Value for each in environment if each.Name == "Model"), None)
        if document and document.supportsService("com.sun.star.sheet.SpreadsheetDocument"):
            names, cells = possible_callers(document)
            if names or cells:
                Binder(ADD_IN, FUNCTIONS, *self._owners(document)).bind(document, names, cells)

    def _owners(self, document: Any) -> Any:
        """Only the file says where its links lead. If it cannot be read, none is ours."""
        files = self._context.ServiceManager.createInstance("com.sun.star.ucb.SimpleFileAccess")
        with contextlib.suppress(RefusedError, UnoError):
            stream = files.openFileRead(document.URL)
            content = stream.readBytes(None, files.getSize(document.URL))[1].value
            stream.closeInput()
            # The names of a zip file's parts are not compressed.
            if b"externalLink" in content or b"vbaProject" in content:
                return PYTHON.ask("owners", content, seconds=SECONDS)
        return (), ()


g_ImplementationHelper = unohelper.ImplementationHelper()  # noqa: N816 - the loader's name for it
g_ImplementationHelper.addImplementation(AddIn, ADD_IN, ("com.sun.star.sheet.AddIn", ADD_IN))
g_ImplementationHelper.addImplementation(Menu, MENU, (MENU,))
g_ImplementationHelper.addImplementation(Binding, BINDING, (BINDING,))
