"""A report's charts, with the hidden tab that holds their points."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from openpyxl import Workbook

from kappa_xl.render.document import Document, Figure, Scatter, Unit, Verdict
from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.chart import (
    CHART_KEY,
    Estimate,
    Scale,
    add_interval_chart,
    add_scatter_chart,
)
from kappa_xl.render.sheet.page import Page, area

# Each line takes up to three series and each band one, and a chart in Excel holds 255.
MOST_CHART_LINES = 80
# The axis starts here, so that plots can be compared, unless a figure lies below.
_USUAL_START = -0.2


class Line(NamedTuple):
    label: str
    figure: Figure
    verdict: Verdict | None


class Plots:
    def __init__(self, workbook: Workbook, document: Document) -> None:
        self._document = document
        self._points = Page(workbook, "Chart data", [30] + [12] * 8, landscape=True)
        self._points.sheet.sheet_state = "hidden"
        self._next_row = 1

    def move_data_to_the_end(self) -> None:
        workbook, sheet = self._points.workbook, self._points.sheet
        workbook.move_sheet(sheet, len(workbook.worksheets) - 1 - workbook.index(sheet))

    def add_intervals(self, page: Page, top: int, lines: Sequence[Line]) -> int:
        """Draw the figures that are defined and share an axis. Return the row after the chart."""
        unit = lines[0].figure.unit
        estimates = [
            Estimate(
                label,
                figure.estimate,
                figure.low,
                figure.high,
                verdict and verdict.limit,
                is_pooled=figure is self._document.pooled,
            )
            for label, figure, verdict in lines
            if figure.estimate is not None and figure.unit.axis == unit.axis
        ]
        if not estimates:
            return top
        scale = _scale(unit, estimates)
        bottom = top + 2 * len(estimates) + (4 if scale.bands else 3)
        cells = area(top + 1, 1, bottom, len(page.widths))
        title = f"{unit.axis}, with its {self._document.interval}"
        add_interval_chart(page, cells, estimates, self._points, self._next_row, title, scale)
        self._next_row += 1 + len(estimates) + len(scale.bands)
        if any(estimate.limit is not None for estimate in estimates):
            bottom += 1
            page.write(page.across(bottom), CHART_KEY, look.NOTE)
        return bottom + 1

    def add_scatter(self, page: Page, top: int, plot: Scatter) -> int:
        """Draw a titled plot, and return the row after it."""
        first, last = self._next_row, self._next_row + len(plot.points) - 1
        self._points.write_rows(first, plot.points, look.BODY)
        dots = [self._points.reference(area(first, column, last, column)) for column in (1, 2)]
        ends = (min(plot.points)[0], max(plot.points)[0])
        page.section(top, plot.title)
        page.make_room(top + 1, 240)
        cells = page.across(top + 1)
        add_scatter_chart(page, cells, plot.axes, dots, ends, plot.lines, self._points, last + 1)
        self._next_row = last + 1 + len(plot.lines)
        page.write(page.across(top + 2), plot.note, look.NOTE)
        return top + 3


def _scale(unit: Unit, estimates: Sequence[Estimate]) -> Scale:
    """Return the first fixed axis that holds every figure, or one that follows the data."""
    figures = (figure for each in estimates for figure in (each.value, each.low, each.limit))
    lowest = min(figure for figure in figures if isinstance(figure, int | float))
    for start in (_USUAL_START, unit.least):
        if math.isfinite(unit.least) and start <= lowest:
            return Scale(start, unit.most, unit.bands)
    return Scale(most=unit.most)
