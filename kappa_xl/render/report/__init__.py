"""A document as the tabs of a workbook. They hold values, so they read without the add-in."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from openpyxl import Workbook

from kappa_xl.render.document import Document, Table
from kappa_xl.render.report.analysis import add_analysis
from kappa_xl.render.report.plots import MOST_CHART_LINES, Line, Plots
from kappa_xl.render.report.tables import add_table
from kappa_xl.render.report.tabs import LINE, Tabs
from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Content, Page, area

SUMMARY, FOR_A_PAPER, DISAGREEMENTS = "Summary", "For a paper", "Disagreements"
# About one page.
PRINTED_ROWS = 40
_FEWEST_ROWS_UNPRINTED = 5


def add_report(workbook: Workbook, document: Document, tabs: Tabs) -> None:
    """Add a summary if there are several analyses, a tab for each, and the two that they share."""
    plots = Plots(workbook, document)
    tabs.reserve(SUMMARY, FOR_A_PAPER, DISAGREEMENTS)
    if document.summary:
        _add_summary(document, document.summary, tabs, plots)
    for section in document.sections:
        name = tabs.free_name(section.short_title) if document.summary else "Report"
        add_analysis(name, section, document, tabs, plots)
    _add_for_a_paper(document, tabs)
    _add_disagreements(document, tabs)
    plots.move_data_to_the_end()


def _add_summary(document: Document, summary: Table, tabs: Tabs, plots: Plots) -> None:
    others = [10 if column.unit.number_format else 16 for column in summary.shown_columns[1:]]
    page = tabs.add(SUMMARY, [30, *others], document.title, document.what_was_read)
    row = add_table(page, 3, summary)
    if summary.note:
        page.write(page.across(row), summary.note, LINE)
        row += 1
    lines = [Line(each.title, each.main, each.verdict) for each in document.sections]
    if document.pooled:
        lines.append(Line(document.pooled.label, document.pooled, None))
    if len(lines) <= MOST_CHART_LINES:
        row = plots.add_intervals(page, row, lines)
    if document.differences and document.differences.rows:
        row = add_table(page, row, document.differences)
        page.write(page.across(row), document.differences.note, LINE)


def _add_for_a_paper(document: Document, tabs: Tabs) -> None:
    table = document.for_a_paper
    others = len(table.shown_columns) - 1
    widths = [34, 30, 30] if others == 1 else [30, 8, *[24] * (others - 1)]
    page = tabs.add(FOR_A_PAPER, widths, FOR_A_PAPER, "Copy the table and the text as they stand.")
    row = add_table(page, 3, table)
    page.section(row, "Text")
    sentences = [section.sentence for section in document.sections if section.sentence]
    for at, sentence in enumerate(sentences, row + 1):
        page.write(page.across(at), sentence, LINE)


def _add_disagreements(document: Document, tabs: Tabs) -> None:
    listings = [(each.title, each.listing()) for each in document.sections if each.listing]
    if not listings:
        return
    raters = max(len(listing.columns) for _, listing in listings) - 1
    widths = [32] + [max(60 / raters, 16)] * raters
    height = sum(len(listing.rows) + 3 for _, listing in listings)
    is_long = height > PRINTED_ROWS + _FEWEST_ROWS_UNPRINTED
    note = "The items on which the ratings differ."
    if is_long:
        note += (
            f" Only the first {PRINTED_ROWS} rows are printed. To print them all, clear the "
            "print area of this tab."
        )
    page = tabs.add(DISAGREEMENTS, widths, DISAGREEMENTS, note)
    row = 3
    for title, listing in listings:
        row = _add_listing(page, row, title, listing)
    if len(listings) == 1:
        page.keep_in_view(5)
    if is_long:
        page.sheet.print_area = area(1, 1, PRINTED_ROWS, len(widths))


def _add_listing(page: Page, top: int, title: str, listing: Table) -> int:
    """Write one analysis' disagreements, and return the row after them."""
    page.section(top, title)
    page.write(page.across(top + 1), listing.note, replace(look.NOTE, vertical="center"))
    headings = [column.heading for column in listing.columns]
    page.write_rows(top + 2, [headings], look.LEFT_HEADING)
    page.write_rows(top + 3, cast(Sequence[Sequence[Content]], listing.rows), look.LABEL)
    return top + 3 + len(listing.rows)
