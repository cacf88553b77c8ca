"""What must be known of a workbook's sheets before their cells are read.

Parsing every cell would take five times as long as reading the values, so this scans the bytes.
"""

import re
import string
from typing import NamedTuple

from openpyxl.utils import column_index_from_string

from kappa_xl.xlsx.package import Package

_END = re.compile(rb"</(\w+:)?c>")
_ADDRESS = re.compile(rb""" r=["']([A-Z]+)([0-9]+)""")
_FAR_RIGHT = re.compile(rb' r="([A-Z]{2,3})([0-9]+)"[^>]*(?<!/)>')
# A formula, and the value stored after it.
_FORMULA = rb"<%(p)bf(?:>[^<]*</%(p)bf>| [^>]*/>| [^>]*>[^<]*</%(p)bf>)\s*(?:<%(p)bv>([^<]*))?"
_HIDDEN = re.compile(rb' hidden="(1|true)"')


class Survey(NamedTuple):
    height: int
    width: int
    filled: int
    farthest: str
    uncalculated: str | None
    hides_cells: bool
    merges_cells: bool


def survey(package: Package) -> dict[str, Survey]:
    is_stale = package.setting("calcPr", "fullCalcOnLoad") in ("1", "true")
    return {name: _survey(package.read(part), is_stale) for name, part in package.sheets() if part}


def _survey(xml: bytes, is_stale: bool) -> Survey:
    if not (first := _END.search(xml)):
        return Survey(0, 0, 0, "", None, False, False)
    prefix = first[1] or b""

    def cell_at(position: int) -> bytes:
        return xml[xml.rfind(b"<" + prefix + b"c ", 0, position) : position]

    filled, last = xml.count(first[0]), _ADDRESS.search(cell_at(xml.rfind(first[0])))
    height = int(last[2]) if last else xml.count(b"</" + prefix + b"row>")
    width = 0 if last else -(-filled // max(height, 1))
    # Rows are alike enough that the first few show how many of the first 26 columns are used.
    top = xml[: first.start() + 100_000]
    near = [
        at for at, letter in enumerate(string.ascii_uppercase, 1) if f' r="{letter}'.encode() in top
    ]
    far = [(column_index_from_string(m[1].decode()), m[1] + m[2]) for m in _FAR_RIGHT.finditer(xml)]
    right, cell = max(far, default=(0, b""))
    own = column_index_from_string(last[1].decode()) if last else 0
    farthest = cell if right > 26 * 4 else last[1] + last[2] if last else b""
    uncalculated = None
    for formula in re.finditer(_FORMULA % {b"p": prefix}, xml):
        # XlsxWriter stores 0 for every formula, and asks Excel to calculate on opening.
        is_zero = is_stale and formula[1] == b"0"
        if is_zero or (not formula[1] and b't="str"' not in cell_at(formula.start())):
            address = _ADDRESS.search(cell_at(formula.start()))
            uncalculated = (address[1] + address[2]).decode() if address else "a cell"
            break
    width = max(width, right, own, *near)
    hides, merges = bool(_HIDDEN.search(xml)), b"mergeCell " in xml
    return Survey(height, width, filled, farthest.decode(), uncalculated, hides, merges)
