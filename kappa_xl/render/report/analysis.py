"""The tab of one analysis. Its first screen has the main figures and the counts."""

from collections.abc import Sequence
from dataclasses import replace

from kappa_xl.render.document import Document, Highlight, Section, Table
from kappa_xl.render.report.plots import Line, Plots
from kappa_xl.render.report.tables import add_counts, add_table
from kappa_xl.render.report.tabs import LINE, Tabs
from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Page, area

_WIDTHS = (30, 12, 12, 12, 12, 13, 15, 12)
# A wider count table, with its names and totals, gets a tab of its own.
_MOST_COLUMNS = 14
_CAPTION = look.Style(colour=look.GREY, fill=look.MIST, vertical="bottom", indent=1, fit="shrink")
_LARGE = replace(_CAPTION, size=24, bold=True, colour=look.NAVY, vertical="center")
# The first and the last column of each highlight, by how many there are.
_HIGHLIGHT_COLUMNS = {2: ((1, 6), (7, 8)), 3: ((1, 4), (5, 6), (7, 8))}


def add_analysis(name: str, section: Section, document: Document, tabs: Tabs, plots: Plots) -> None:
    counts = section.counts
    has_room = counts is not None and len(counts.columns) <= _MOST_COLUMNS
    more_columns = len(counts.columns) - len(_WIDTHS) if counts and has_room else 0
    widths = [*_WIDTHS, *[12] * more_columns]
    page = tabs.add(name, widths, document.title, document.what_was_read)
    page.section(3, section.title)
    _add_highlights(page, 4, section.highlights)
    row = _add_conclusions(page, 6, section)
    if counts and has_room:
        row = add_counts(page, row, counts, section.crossed)
    elif counts:
        _add_wide_counts(f"Counts, {name}" if document.summary else "Counts", section, counts, tabs)
    if section.plot:
        row = plots.add_scatter(page, row, section.plot())
    row = add_table(page, row, section.overview)
    main, *others = section.coefficients
    lines = [Line(main.label, main, section.verdict), *(Line(f.label, f, None) for f in others)]
    row = plots.add_intervals(page, row, lines)
    for table in section.tables:
        if table.title and table.rows:
            row = add_table(page, row, table)
    page.section(row, "Methods")
    page.write(page.across(row + 1), document.methods, replace(look.NOTE, vertical="center"))
    page.keep_sections_together()


def _add_highlights(page: Page, top: int, highlights: Sequence[Highlight]) -> None:
    places = _HIGHLIGHT_COLUMNS[len(highlights)]
    for (caption, text), (first, last) in zip(highlights, places, strict=True):
        page.write(area(top, first, top, last), caption, _CAPTION)
        page.write(area(top + 1, first, top + 1, last), text, _LARGE)
    page.make_room(top, 22)
    page.make_room(top + 1, 42)


def _add_conclusions(page: Page, top: int, section: Section) -> int:
    """Write the verdict, the cautions and what was counted. Return the row after them."""
    paragraphs = []
    if verdict := section.verdict:
        tone = look.GOOD if verdict.holds else look.BAD
        paragraphs.append((verdict.text, replace(LINE.toned(tone), bold=True)))
    paragraphs += [(f"Caution: {text}", LINE.toned(look.CAUTION)) for text in section.cautions]
    paragraphs.append((" ".join(section.facts), LINE))
    for row, (text, style) in enumerate(paragraphs, top):
        page.write(page.across(row), text, style)
    return top + len(paragraphs)


def _add_wide_counts(name: str, section: Section, counts: Table, tabs: Tabs) -> None:
    headings = [str(column.heading) for column in counts.columns[1:]]
    longest = max(len(word) for heading in headings for word in heading.split() or [""])
    digits = len(f"{counts.rows[-1][-1]:,}")
    width = max(min(longest, 20) + 3, digits + 3, 9)
    widths = [26] + [width] * len(headings)
    page = tabs.add(tabs.free_name(name), widths, "Counts", f"{section.title}.")
    add_counts(page, 3, counts, section.crossed)
