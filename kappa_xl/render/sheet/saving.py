"""A workbook as bytes: the same bytes each time, with the values that a preview needs."""

import datetime
import io
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from lxml import etree
from openpyxl import Workbook, load_workbook
from openpyxl.utils.cell import range_to_tuple
from openpyxl.writer.excel import ExcelWriter
from openpyxl.xml.constants import CHART_NS, SHEET_MAIN_NS

from kappa_xl.render.sheet.page import fix_formats_of_formulas

_FIXED_DATE = datetime.datetime(2000, 1, 1)
# Excel calculates a file again on opening if its own engine is newer than this, which none is.
_ENGINE = 999_999


def to_bytes(workbook: Workbook) -> bytes:
    """Save a workbook as it stands. Its formulas, if any, are calculated when it opens."""
    return with_chart_points(saved(workbook, calculate_on_load=True))


def saved(workbook: Workbook, *, calculate_on_load: bool = False) -> bytes:
    for sheet in workbook:
        if sheet.conditional_formatting:
            fix_formats_of_formulas(sheet)
    workbook.properties.created = workbook.properties.modified = _FIXED_DATE
    # Calculating on load would cost a reader without the add-in the stored values.
    workbook.calculation.fullCalcOnLoad = calculate_on_load or None
    workbook.calculation.calcId = _ENGINE
    buffer = io.BytesIO()
    # Workbook.save would stamp the time.
    ExcelWriter(workbook, ZipFile(buffer, "w")).save()
    return buffer.getvalue()


def with_chart_points(content: bytes, results: Mapping[str, str | int] | None = None) -> bytes:
    """Store in each chart the values of the cells that it plots, and pack with fixed dates.

    `results` gives the value to store with each formula, by the formula's text.
    """
    with ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for name in parts:
        if results and name.startswith("xl/worksheets/sheet"):
            parts[name] = _with_results(parts[name], results)
    if charts := [name for name in parts if name.startswith("xl/charts/chart")]:
        values = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        rows_of = cache(lambda sheet: list(values[sheet].iter_rows(1, None, 1, values_only=True)))
        parts |= {name: _with_points(parts[name], rows_of) for name in charts}
    return packed(parts)


def _with_results(sheet: bytes, results: Mapping[str, str | int]) -> bytes:
    root = etree.fromstring(sheet)
    for cell in root.iterfind(f".//{{{SHEET_MAIN_NS}}}f/.."):
        formula, value = cell
        result = results[f"={formula.text}"]
        value.text = str(result)
        cell.set("t", "str" if isinstance(result, str) else "n")
    return etree.tostring(root)


def _with_points(chart: bytes, rows_of: Callable[[str], list[Any]]) -> bytes:
    root = etree.fromstring(chart)
    for kind in ("num", "str"):
        for source in root.iter(f"{{{CHART_NS}}}{kind}Ref"):
            sheet, (left, top, right, bottom) = range_to_tuple(source[0].text or "")
            assert top and left
            plotted = [v for row in rows_of(sheet)[top - 1 : bottom] for v in row[left - 1 : right]]
            stored = etree.SubElement(source, f"{{{CHART_NS}}}{kind}Cache")
            etree.SubElement(stored, f"{{{CHART_NS}}}ptCount", val=str(len(plotted)))
            for index, value in enumerate(plotted):
                if value is not None:
                    point = etree.SubElement(stored, f"{{{CHART_NS}}}pt", idx=str(index))
                    etree.SubElement(point, f"{{{CHART_NS}}}v").text = str(value)
    return etree.tostring(root)


def packed(parts: Mapping[str, bytes]) -> bytes:
    """A zip file with fixed dates."""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, part in parts.items():
            entry = ZipInfo(name, _FIXED_DATE.timetuple()[:6])
            entry.create_system = 0  # otherwise it names the platform
            archive.writestr(entry, part, ZIP_DEFLATED)
    return buffer.getvalue()
