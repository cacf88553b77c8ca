"""A document's tables on a sheet."""

import math
from dataclasses import replace
from typing import cast

from kappa_xl.render.document import AS_WRITTEN, Table
from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.agreement import SHADING_KEY, add_agreement_table
from kappa_xl.render.sheet.page import Content, Page, area


def add_table(page: Page, top: int, table: Table) -> int:
    """Write a titled table, and return the row after it."""
    page.section(top, str(table.title))
    for at, column in enumerate(table.shown_columns, 1):
        page.write(area(top + 1, at), column.heading, look.HEADING if at > 1 else look.LEFT_HEADING)
    for row, cells in enumerate(table.shown_rows(), top + 2):
        for at, (value, unit) in enumerate(cells, 1):
            text, shape = "\N{EN DASH}" if value is None else unit.text(value), unit.number_format
            if value in (None, math.inf) or not shape:
                value, shape = text, "General"
            elif shape == AS_WRITTEN:
                shape = f"{0:.{len(text.partition('.')[2])}f}"
            style = look.FIGURE.showing(shape) if at > 1 else look.LABEL
            if len(text) > page.widths[at - 1] and not unit.number_format:
                style = replace(style, fit="wrap")
            page.write(area(row, at), cast(Content, value), style)
    return top + 2 + len(table.rows)


def add_counts(page: Page, top: int, counts: Table, crossed: tuple[str, str] | None) -> int:
    """Write two raters' shaded table, or many raters' totals. Return the row after it."""
    if crossed is None:
        return add_table(page, top, counts)
    page.section(top, "Counts")
    categories = [str(column.heading) for column in counts.columns[1:-1]]
    body = cast(list[list[Content]], [row[1:-1] for row in counts.rows[:-1]])
    placed = add_agreement_table(page, top + 1, 1, categories, body, crossed)
    page.write(page.across(placed.last_row + 1), SHADING_KEY, look.NOTE)
    return placed.last_row + 2
