"""New report and Update report, for every spreadsheet program that has the menu."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap
from pathlib import PurePath
from typing import Any, NamedTuple

from kappa_xl.catalogue.report import report
from kappa_xl.core.errors import InputError, KappaError
from kappa_xl.reading.doubts import Seen
from kappa_xl.reading.proposing import Proposal
from kappa_xl.reading.proposing.selection import Area, propose_for_areas, propose_for_sheet
from kappa_xl.reading.setup import Source
from kappa_xl.reading.sources.open_workbooks import (
    Delivery,
    NotOpenError,
    OpenWorkbook,
    OpenWorkbooks,
    Request,
)
from kappa_xl.setup_sheet import form
from kappa_xl.setup_sheet.drawing import Offers
from kappa_xl.setup_sheet.form import Form, is_setup, read_form
from kappa_xl.setup_sheet.parsing import parse
from kappa_xl.setup_sheet.rerun import rerun
from kappa_xl.setup_sheet.workbook import (
    form_workbook,
    proposal_workbook,
    report_workbook,
    tabs_memo,
)

_LONGEST_STEM = 40


class Desktop(NamedTuple):
    """What the user has open and selected. With one cell selected, there are no areas."""

    store: OpenWorkbooks
    sheet: str
    areas: Sequence[Area] = ()


class Made(NamedTuple):
    content: bytes
    # What to call the file, without its ending.
    name: str
    # The number of the open workbook whose place it takes, and which may be closed.
    replaces: int | None = None


def desktop_of(
    workbooks: Sequence[Any], active: int, sheet: str, areas: Sequence[Any], sent: Sequence[Any]
) -> Desktop:
    """Return the desktop that a host describes in plain tuples."""
    deliveries = [Delivery(Request(*request), *rest) for request, *rest in sent]
    store = OpenWorkbooks(list(starmap(OpenWorkbook, workbooks)), active, deliveries)
    return Desktop(store, sheet, list(starmap(Area, areas)))


def new_report(desktop: Desktop) -> Made:
    """Return the results for the selection, or on a doubt the Setup alone."""
    store = desktop.store
    source = Source(store.workbooks[store.active].name, desktop.sheet)
    if not desktop.sheet:
        raise InputError("Go to the sheet that holds the ratings first.")
    if desktop.areas:
        proposal = propose_for_areas(source, desktop.areas, store)
    else:
        proposal = propose_for_sheet(source, store)
    return Made(_workbook(proposal, store, None)[0], _name_for([source]))


def update_report(desktop: Desktop) -> Made:
    """Return the results for a report's Setup as it stands now, or on a doubt the Setup alone."""
    store = desktop.store
    number, sheet = _report_to_update(store)
    saved = parse(sheet)
    # The spreadsheet program has read any text file already.
    sources = [
        replace(each, encoding=None, separator=None, decimal=None) for each in saved.setup.sources
    ]
    try:
        requests = list(map(store.request_for, sources))
    except NotOpenError as error:
        sheet.one(form.SOURCE).notes.append(str(error))
        return Made(form_workbook(sheet, _offers(sources, store)), _name_for(sources))
    store.fetch(requests)
    saved = replace(saved, setup=replace(saved.setup, sources=tuple(sources)))
    content, has_results = _workbook(rerun(saved, store), store, saved.seen)
    old = store.workbooks[number]
    is_only_a_report = tabs_memo(old.sheets) == sheet.one(form.TABS).memo
    holds_data = any(request.workbook == number for request in requests)
    may_close = has_results and is_only_a_report and not (old.was_saved or holds_data)
    return Made(content, _name_for(sources), number if may_close else None)


def _workbook(proposal: Proposal, store: OpenWorkbooks, seen: Seen | None) -> tuple[bytes, bool]:
    """Return a proposal's workbook, and whether it has results."""
    offers = _offers(proposal.setup.sources, store)
    if proposal.study:
        try:
            document = report(proposal.study, proposal.setup.analysis)
        except KappaError as error:
            proposal = replace(proposal, obstacle=str(error))
        else:
            return report_workbook(proposal, document, store, offers, seen), True
    return proposal_workbook(proposal, store, offers, seen), False


def _name_for(sources: Sequence[Source]) -> str:
    """Return a name after the data's workbook, of letters that any file system takes."""
    words = re.findall(r"[\w-]+", PurePath(sources[0].file).stem) if sources else []
    return " ".join([" ".join(words)[:_LONGEST_STEM], "report"]).strip()


def _offers(sources: Sequence[Source], store: OpenWorkbooks) -> Offers:
    """Return the names for the Setup's lists.

    Other workbooks are offered only where the data's is not open, since a report is passed on.
    """
    named = {source.file.casefold() for source in sources}
    books = [each for each in store.workbooks if each.name.casefold() in named] or store.workbooks
    return Offers([each.name for each in books], [name for each in books for name in each.sheets])


def _report_to_update(store: OpenWorkbooks) -> tuple[int, Form]:
    """Return the active report, or else the one open report that names the active workbook."""
    requests = [
        Request(number, form.SHEET)
        for number, workbook in enumerate(store.workbooks)
        if form.SHEET in workbook.sheets
    ]
    own = Request(store.active, form.SHEET)
    if own in requests and _is_setup(own, store):
        return store.active, read_form(store.cells(own))
    store.fetch(requests)
    name = store.workbooks[store.active].name.casefold()
    forms = {r.workbook: read_form(store.cells(r)) for r in requests if _is_setup(r, store)}
    naming_it = [
        (number, sheet)
        for number, sheet in forms.items()
        if any(row[form.FILE].casefold() == name for row in sheet.all(form.SOURCE))
    ]
    if len(naming_it) == 1:
        return naming_it[0]
    cause = "More than one open report is" if naming_it else "No open report is"
    raise InputError(
        f"{cause} of this workbook. Go to the report that you want to update, which has a tab "
        f"called {form.SHEET}, and choose Update report there. For a first one, choose New report."
    )


def _is_setup(request: Request, store: OpenWorkbooks) -> bool:
    try:
        return is_setup(store.cells(request))
    except KappaError:  # it is too large to be one
        return False
