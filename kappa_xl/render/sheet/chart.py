"""Native charts: estimates with their intervals and acceptance limits, and a scatter plot."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, cast

from openpyxl.chart import ScatterChart
from openpyxl.chart.axis import ChartLines, NumericAxis, TextAxis
from openpyxl.chart.data_source import AxDataSource, NumDataSource, NumRef, StrRef
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.layout import Layout, ManualLayout
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.fill import GradientFillProperties, GradientStop, LinearShadeProperties
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.drawing.text import (
    CharacterProperties,
    Paragraph,
    ParagraphProperties,
    RegularTextRun,
    RichTextProperties,
)
from openpyxl.worksheet.cell_range import CellRange

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Content, Formula, Page, area, legal_xml

CHART_KEY = "Dots are estimates and bars their intervals; a red mark is an acceptance limit."
POINT_HEADINGS = (
    *("Chart line", "Estimate", "Lower", "Upper", "Limit"),
    *("Estimate's height", "Lower's height", "Upper's height", "Limit's height"),
)
_LABEL, _ESTIMATE, _LOW, _HIGH, _LIMIT = range(1, 6)
_TO_HEIGHT = 4  # columns from a figure to its height
# A chart plots empty text as 0, and #N/A would show in the sheet. So a point with no value
# is parked below the visible heights.
_PARKED_AT, _PARKED_HEIGHT = 1, -9
_LOWEST_HEIGHT = 0.5
_EMU_PER_POINT = 12700
_BAND_FILLS = ("F7F9FB", "EFF3F7", "E6ECF4", "DDE5F0", "D4DFEC", "CBD8E8")
_ROOM_FOR_BAND_NAMES = 0.6


@dataclass(frozen=True)
class Estimate:
    """One line of the chart. A figure is a number, None, or a Formula such as "=Sheet!$B$2".

    Give both ends of the interval, or neither.
    """

    label: str
    value: Content
    low: Content = None
    high: Content = None
    limit: Content = None
    is_pooled: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class Scale:
    """The axis of the estimates. An infinite end follows the data."""

    least: float = -math.inf
    most: float = 1
    # The name and the upper end of each band. They need both ends of the axis.
    bands: Sequence[tuple[str, float]] = ()

    @property
    def spans(self) -> list[tuple[str, float, float]]:
        """Each band's name, start and end."""
        starts = (self.least, *(end for _, end in self.bands))
        return [(name, start, end) for (name, end), start in zip(self.bands, starts, strict=False)]


UP_TO_ONE = Scale()


def add_interval_chart(
    page: Page,
    cells: str,
    estimates: Sequence[Estimate],
    points: Page,
    top: int,
    axis_title: str,
    scale: Scale = UP_TO_ONE,
) -> None:
    """Draw over `cells`; allow two rows for each estimate and three for the axis.

    The chart's data go in columns A to I of `points`, from row `top`: a heading, then a row for
    each estimate and for each band.
    """
    chart = ScatterChart(scatterStyle="lineMarker", varyColors=False)
    for column, heading in enumerate(POINT_HEADINGS, 1):
        points.write(area(top, column), heading, look.HEADING)
    height = len(estimates) + (_ROOM_FOR_BAND_NAMES if scale.bands else 0) + 0.9
    chart.series.extend(_band_names(scale, height, points, top + 1 + len(estimates)))
    for index, estimate in enumerate(estimates):
        row = top + 1 + index
        points.write(area(row, _LABEL), estimate.label, look.LABEL)
        figures = (estimate.value, estimate.low, estimate.high, estimate.limit)
        for column, figure in enumerate(figures, _ESTIMATE):
            across, up = _point(figure, len(estimates) - index)
            points.write(area(row, column), across, look.FIGURE.showing(look.DECIMAL))
            points.write(area(row, column + _TO_HEIGHT), up, look.FIGURE)
        if estimate.limit is not None:
            chart.series.append(_limit_series(points, row))
        chart.series.append(_interval_series(points, row))
        chart.series.append(_estimate_series(points, row, estimate.is_pooled))
    _format(chart, height, axis_title, scale)
    _place(chart, page, cells)


def add_scatter_chart(
    page: Page,
    cells: str,
    axes: Sequence[str],
    dots: Sequence[str],
    ends: Sequence[Content],
    lines: Mapping[str, Content],
    points: Page,
    top: int,
) -> None:
    """Draw the `dots`, two references for x and y, and level `lines` between the x of two `ends`.

    Each line has its label, the first is solid and the others are dashed. Each takes a row of
    `points`, from row `top`.
    """
    chart = ScatterChart(scatterStyle="lineMarker", varyColors=False)
    chart.series.append(series := _series_of(*dots))
    series.marker = _marker("circle", 5)
    for row, (label, height) in enumerate(lines.items(), top):
        for column, value in enumerate((*ends, height, height), 1):
            points.write(area(row, column), value, look.FIGURE)
        line = _series_of(*(points.reference(area(row, at, row, at + 1)) for at in (1, 3)))
        line.spPr = _line(look.GREY, 1.25, "solid" if row == top else "dash")
        right_end = _series_of(*(points.reference(area(row, at)) for at in (2, 4)))
        _label(right_end, SeriesLabel(v=legal_xml(label)), "r", look.INK)
        chart.series.extend([line, right_end])
    # The right margin holds the labels.
    plot = ManualLayout("inner", "edge", "edge", x=0.1, y=0.04, w=0.74, h=0.78)
    chart.layout = Layout(manualLayout=plot)
    for axis, title in zip((chart.x_axis, chart.y_axis), axes, strict=True):
        _show_axis(axis, title, "General")
    chart.y_axis.crosses = "min"
    _place(chart, page, cells)


def _place(chart: ScatterChart, page: Page, cells: str) -> None:
    chart.legend = None
    chart.roundedCorners = False
    chart.visible_cells_only = False
    chart.graphical_properties = GraphicalProperties(noFill=True, ln=LineProperties(noFill=True))
    chart.x_axis.axPos = "b"
    chart.x_axis.crosses = "min"
    block = CellRange(cells)
    chart.anchor = TwoCellAnchor(
        _from=AnchorMarker(col=block.min_col - 1, row=block.min_row - 1),
        to=AnchorMarker(col=block.max_col, row=block.max_row),
    )
    page.sheet.add_chart(chart)


def _point(figure: Content, height: int) -> tuple[Content, Content]:
    if isinstance(figure, Formula):
        known = f"=IF(ISNUMBER({figure[1:]})"
        return (
            Formula(f"{known},{figure[1:]},{_PARKED_AT})"),
            Formula(f"{known},{height},{_PARKED_HEIGHT})"),
        )
    return (_PARKED_AT, _PARKED_HEIGHT) if figure is None else (figure, height)


def _series(points: Page, row: int, first: int, last: int) -> XYSeries:
    across = area(row, first, row, last)
    heights = area(row, first + _TO_HEIGHT, row, last + _TO_HEIGHT)
    return _series_of(points.reference(across), points.reference(heights))


def _series_of(across: str, heights: str) -> XYSeries:
    return XYSeries(
        xVal=AxDataSource(numRef=NumRef(f=across)),
        yVal=NumDataSource(numRef=NumRef(f=heights)),
        spPr=GraphicalProperties(ln=LineProperties(noFill=True)),
        marker=Marker("none"),
        smooth=False,
    )


def _interval_series(points: Page, row: int) -> XYSeries:
    # A line, not error bars: an axis scales to hold points, but cuts error bars off.
    series = _series(points, row, _LOW, _HIGH)
    series.tx = SeriesLabel(v="Interval")
    series.spPr = _line(look.NAVY, 1.75)
    return series


def _estimate_series(points: Page, row: int, is_pooled: bool) -> XYSeries:
    series = _series(points, row, _ESTIMATE, _ESTIMATE)
    series.marker = _marker("diamond", 12) if is_pooled else _marker("circle", 7)
    _label(series, SeriesLabel(strRef=StrRef(points.reference(area(row, _LABEL)))), "t", look.INK)
    return series


def _band_names(scale: Scale, height: float, points: Page, top: int) -> list[XYSeries]:
    """Return a point at the top of each band, which carries the band's name."""
    found = []
    for row, (name, start, end) in enumerate(scale.spans, top):
        points.write_rows(row, [[(start + end) / 2, height]], look.FIGURE)
        found.append(_series_of(*(points.reference(area(row, column)) for column in (1, 2))))
        _label(found[-1], SeriesLabel(v=name), "b", look.GREY)
    return found


def _band_fill(scale: Scale) -> GraphicalProperties:
    """Return a fill that changes at each band's end. Before 7.6, Calc blends its colours."""
    stops = []
    for (_, *ends), colour in zip(scale.spans, _BAND_FILLS, strict=False):
        shares = ((end - scale.least) / (scale.most - scale.least) for end in ends)
        # The stubs are wrong about the type of a colour.
        stops += [
            GradientStop(round(100_000 * share), srgbClr=cast(Any, colour)) for share in shares
        ]
    # Excel keeps ten stops. The first and the last colour run on to the edges without one.
    gradient = GradientFillProperties(gsLst=stops[1:-1], lin=LinearShadeProperties(0, False))
    return GraphicalProperties(gradFill=gradient)


def _label(series: XYSeries, name: SeriesLabel, side: Literal["t", "b", "r"], colour: str) -> None:
    """Write a series' name beside each of its points."""
    series.tx = name
    series.dLbls = DataLabelList(
        dLblPos=side,
        txPr=_lettering(colour),
        showSerName=True,
        showVal=False,
        showCatName=False,
        showLegendKey=False,
        showPercent=False,
        showBubbleSize=False,
    )


def _limit_series(points: Page, row: int) -> XYSeries:
    series = _series(points, row, _LIMIT, _LIMIT)
    series.tx = SeriesLabel(v="Limit")
    mark = _line(look.BAD.colour, 1.75)
    series.errBars = ErrorBars("y", "both", "fixedVal", noEndCap=True, val=0.2, spPr=mark)
    return series


def _marker(shape: Literal["circle", "diamond"], size: int) -> Marker:
    filled = GraphicalProperties(solidFill=look.NAVY, ln=LineProperties(solidFill=look.NAVY))
    return Marker(shape, size=size, spPr=filled)


def _line(
    colour: str, points: float, dash: Literal["solid", "dash"] = "solid"
) -> GraphicalProperties:
    width = int(points * _EMU_PER_POINT)
    return GraphicalProperties(ln=LineProperties(solidFill=colour, w=width, prstDash=dash))


def _lettering(colour: str) -> RichText:
    font = CharacterProperties(sz=1000, solidFill=colour)
    paragraph = Paragraph(pPr=ParagraphProperties(defRPr=font), endParaRPr=font, r=[])
    body = RichTextProperties()
    vars(body)["wrap"] = "none"  # openpyxl's setter takes "none" to mean unset
    return RichText(bodyPr=body, p=[paragraph])


def _show_axis(axis: NumericAxis | TextAxis, title: str, number_format: str) -> None:
    axis.delete = False
    axis.number_format = number_format
    font = CharacterProperties(sz=1000, b=False, solidFill=look.GREY)
    words = Paragraph(ParagraphProperties(defRPr=font), r=[RegularTextRun(font, legal_xml(title))])
    axis.title = Title(Text(rich=RichText(p=[words])), overlay=False)
    axis.majorGridlines = ChartLines(_line(look.MIST, 0.75))
    axis.spPr = _line(look.RULE, 0.75)
    axis.txPr = _lettering(look.GREY)


def _format(chart: ScatterChart, height: float, axis_title: str, scale: Scale) -> None:
    # The margins hold the labels of points at either end of the axis.
    axis_share = 1.25 / (height + 0.75)
    plot = ManualLayout("inner", "edge", "edge", x=0.07, y=0.02, w=0.83, h=0.98 - axis_share)
    chart.layout = Layout(manualLayout=plot)
    across, heights = chart.x_axis, chart.y_axis
    _show_axis(across, axis_title, "0.00")
    across.scaling.min = scale.least if math.isfinite(scale.least) else None
    across.scaling.max = scale.most if math.isfinite(scale.most) else None
    if scale.bands and isinstance(across, NumericAxis):
        across.majorUnit = 0.2
        across.majorGridlines = ChartLines(_line(look.WHITE, 1.5))
        chart.plot_area.graphicalProperties = _band_fill(scale)
    heights.delete = True
    heights.majorGridlines = None
    heights.scaling.min, heights.scaling.max = _LOWEST_HEIGHT, height
