"""A report's workbook: the Setup sheet, and after it any results."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import replace

from openpyxl import Workbook

from kappa_xl.core.errors import KappaError
from kappa_xl.reading.applying.table import not_rated_in
from kappa_xl.reading.doubts import Seen, fingerprint
from kappa_xl.reading.frame import in_words
from kappa_xl.reading.inventory import (
    count_table_of,
    digest_of_cells,
    first_rater_in,
    labels_found,
    names_found,
)
from kappa_xl.reading.proposing import Proposal
from kappa_xl.reading.setup import Layout, Source
from kappa_xl.reading.sources.store import Store
from kappa_xl.render.document import Document
from kappa_xl.render.report import add_report
from kappa_xl.render.report.tabs import OUT_OF_DATE, Tabs
from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import new_workbook, quoted
from kappa_xl.render.sheet.saving import saved, with_chart_points
from kappa_xl.setup_sheet import form
from kappa_xl.setup_sheet.drawing import CHANGES, Offers, SetupPage
from kappa_xl.setup_sheet.filling import Contents, fill_in
from kappa_xl.setup_sheet.form import Form, Row
from kappa_xl.setup_sheet.memory import Memory, in_sheet_order, memory_of
from kappa_xl.setup_sheet.notes import add_notes

_MOST_SPARE_SOURCES = 3
# The banner repeats the first few doubts that lie below the first screen.
_ROWS_IN_SIGHT, _MOST_DOUBTS_REPEATED = 18, 3
# Their fingerprints must fit in one cell.
_MOST_DOUBTS_KEPT = 3_000


def report_workbook(
    proposal: Proposal, document: Document, store: Store, offers: Offers, seen: Seen | None
) -> bytes:
    """Return a workbook that opens on the results."""
    workbook = new_workbook(f"{document.title}: {document.source}")
    sheet = _form_for(proposal, store, offers, seen, has_results=True)
    setup_page = SetupPage(workbook, sheet, offers)
    made = datetime.datetime.now().astimezone()
    stamp = (
        f"Made on {made:%Y-%m-%d at %H:%M} from cells whose digest is "
        f"{digest_of_cells(proposal, store)}."
    )
    tabs = Tabs(workbook, f"{CHANGES}>0", stamp)
    add_report(workbook, document, tabs)
    page = setup_page.page
    page.write(page.across(1), tabs.title_formula(form.SHEET), look.TITLE)
    page.make_room(1, 30)
    page.highlight("A1", f"A1={quoted(OUT_OF_DATE)}", look.BAD)
    banner = f"The results are in the next tabs. {stamp} If the data change, update the report."
    setup_page.banner(banner, look.GOOD, tabs_memo(_visible_tabs(workbook)))
    page.sheet.sheet_view.tabSelected = False
    workbook.active = 1
    workbook.worksheets[1].sheet_view.tabSelected = True
    return with_chart_points(saved(workbook), {**tabs.titles, setup_page.counting_formula: 0})


def proposal_workbook(proposal: Proposal, store: Store, offers: Offers, seen: Seen | None) -> bytes:
    """Return a workbook of the Setup sheet alone, with the doubts beside their cells."""
    sheet = _form_for(proposal, store, offers, seen, has_results=False)
    return form_workbook(sheet, offers, proposal.obstacle)


def form_workbook(sheet: Form, offers: Offers, obstacle: str | None = None) -> bytes:
    workbook = new_workbook(form.SHEET)
    setup_page = SetupPage(workbook, sheet, offers)
    page = setup_page.page
    page.write(page.across(1), form.SHEET, look.TITLE)
    page.make_room(1, 30)
    setup_page.banner(
        _what_to_do(setup_page.doubts_by_row, obstacle),
        look.BAD if obstacle else look.CAUTION,
        tabs_memo([form.SHEET]),
    )
    return with_chart_points(saved(workbook), {setup_page.counting_formula: 0})


def tabs_memo(names: Sequence[str]) -> str:
    """Return what tells a report from a workbook to which its user has added a sheet."""
    return fingerprint("\0".join(sorted(names)))


def _visible_tabs(workbook: Workbook) -> list[str]:
    return [sheet.title for sheet in workbook.worksheets if sheet.sheet_state == "visible"]


def _what_to_do(doubts: Mapping[int, str], obstacle: str | None) -> str:
    sentences = ["No results yet."]
    if obstacle:
        sentences.append(obstacle)
    if rows := list(doubts):
        sentences.append(f"Check the amber note{'s' if rows[1:] else ''} in {in_words(rows)}.")
    out_of_sight = [f"Row {row}: {text}" for row, text in doubts.items() if row > _ROWS_IN_SIGHT]
    sentences += out_of_sight[:_MOST_DOUBTS_REPEATED]
    if obstacle:
        sentences.append("Correct the Setup or the data, then choose Update report.")
    else:
        sentences.append("This Setup is a proposal: Update report accepts it as it then stands.")
    return " ".join(sentences)


def _form_for(
    proposal: Proposal, store: Store, offers: Offers, seen: Seen | None, *, has_results: bool
) -> Form:
    setup = proposal.setup
    contents = Contents(
        proposal.frames,
        {code: labels_found(proposal, code, store) for code in setup.codes},
        [_memory(source, setup.layout, store).memo for source in setup.sources],
        spare_sources=min(max(len(offers.sheets) - len(setup.sources), 1), _MOST_SPARE_SOURCES),
        shows_unused_values=not has_results,
    )
    if table := count_table_of(setup, store):
        missing = tuple(not_rated_in(table, setup.labels))
        setup = replace(setup, labels=replace(setup.labels, missing=missing))
        if table.labels is None and not setup.labels.categories:
            contents = replace(contents, spare_labels=table.size)
    if not setup.first_rater:  # or sorting the rows would change the candidate
        setup = replace(setup, first_rater=first_rater_in(proposal))
    sheet = fill_in(setup, contents)
    add_notes(sheet, proposal.doubts, setup)
    causes = [*(doubt.cause for doubt in proposal.doubts), *proposal.settled]
    causes += [text for names in names_found(proposal, store) for text in names.as_seen]
    shown = dict.fromkeys([*map(fingerprint, causes), *sorted(seen.doubts if seen else ())])
    sheet.rows.append(Row(form.SEEN, memo=" ".join(list(shown)[:_MOST_DOUBTS_KEPT])))
    return sheet


def _memory(source: Source, layout: Layout | None, store: Store) -> Memory:
    letters = None if layout is Layout.TABLE else in_sheet_order(c.name for c in source.columns)
    try:
        return memory_of(source, store.read(source), letters)
    except (KappaError, ValueError):  # a range that cannot be read is the proposal's obstacle
        return Memory()
