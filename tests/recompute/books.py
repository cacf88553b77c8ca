"""Small workbooks written as XML, to control their stored values, spills and shared formulas."""

import io
import re
import zipfile
from dataclasses import dataclass
from xml.sax.saxutils import escape, quoteattr

from openpyxl import load_workbook
from openpyxl.utils.cell import coordinate_to_tuple
from python_calamine import CalamineWorkbook

from kappa_xl.catalogue import FUNCTIONS
from kappa_xl.recompute import refresh

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
SHEET = "xl/worksheets/sheet1.xml"

STALE = -9
MANUAL_MODE = '<calcPr calcMode="manual"/>'
SAVED_AS_CALCULATED = '<calcPr calcId="191029"/>'
# Kappa is (0.7 - 0.5) / (1 - 0.5). Its SE is from R's vcd, and the interval is 0.4 -/+ 1.96 SE.
GRANTS = {"B1": "Yes", "C1": "No", "A2": "Yes", "A3": "No", "B2": 20, "C2": 5, "B3": 10, "C3": 15}
SE = 0.12699606293110036
LOW, HIGH = 0.4 - 1.959963984540054 * SE, 0.4 + 1.959963984540054 * SE


@dataclass
class Formula:
    text: str
    stored: object = STALE
    attributes: str = ""
    cell_attributes: str = ""


@dataclass
class Raw:
    """All of a cell's XML after its address."""

    xml: str


def fixed_array(text, area, stored=STALE):
    return Formula(text, stored, f' t="array" ref="{area}"')


def spill(text, area, stored=STALE):
    return Formula(text, stored, f' t="array" ref="{area}"', ' cm="1"')


def date(days):
    return Raw(f' s="1"><v>{days}</v></c>')


def _cell(address, value):
    if isinstance(value, str) and value.startswith("="):
        value = Formula(value[1:])
    if isinstance(value, Raw):
        return f'<c r="{address}"{value.xml}'
    formula, extra = "", ""
    if isinstance(value, Formula):
        formula = f"<f{value.attributes}>{escape(value.text)}</f>"
        extra, value = value.cell_attributes, value.stored
    if value is None:
        kind, stored = "", ""
    elif isinstance(value, bool):
        kind, stored = ' t="b"', f"<v>{value:d}</v>"
    elif not isinstance(value, str):
        kind, stored = "", f"<v>{value!r}</v>"
    elif value.startswith("#") or formula:
        kind, stored = f' t="{"e" if value.startswith("#") else "str"}"', f"<v>{escape(value)}</v>"
    else:
        kind, stored = ' t="inlineStr"', f'<is><t xml:space="preserve">{escape(value)}</t></is>'
    return f'<c r="{address}"{kind}{extra}>{formula}{stored}</c>'


def _sheet(cells, tables):
    rows = {}
    for address in sorted(cells, key=coordinate_to_tuple):
        rows.setdefault(coordinate_to_tuple(address)[0], []).append(_cell(address, cells[address]))
    data = "".join(f'<row r="{number}">{"".join(row)}</row>' for number, row in rows.items())
    listed = "".join(f'<tablePart r:id="r{index}"/>' for index in range(len(tables)))
    return (
        f'<worksheet xmlns="{MAIN}" xmlns:r="{OFFICE}"><sheetData>{data}</sheetData>'
        f"{listed and f'<tableParts>{listed}</tableParts>'}</worksheet>"
    )


def _relationships(targets, mode=""):
    items = "".join(
        f'<Relationship Id="r{index}" Type="{OFFICE}/{kind}" Target={quoteattr(target)}{mode}/>'
        for index, (kind, target) in enumerate(targets)
    )
    return f'<Relationships xmlns="{PACKAGE}/relationships">{items}</Relationships>'


def table(name, area, headings, totals=0):
    columns = "".join(
        f'<tableColumn id="{index}" name={quoteattr(heading)}/>'
        for index, heading in enumerate(headings, 1)
    )
    return (
        f'<table xmlns="{MAIN}" id="1" displayName="{name}" ref="{area}" '
        f'totalsRowCount="{totals}"><tableColumns>{columns}</tableColumns></table>'
    )


def book(cells, *, sheets=(), names=(), tables=(), link=None, vba=None, settings=MANUAL_MODE):
    """Sheet S has the grant proposals in A1:C3, and these cells. "=..." stores a stale value.

    A name is a key of `names`, or (name, sheet index). Tables lie on S. The workbook is in manual
    mode, and so does not claim that its values are current.
    """
    sheets = {"S": GRANTS | cells, **dict(sheets)}
    related = [("worksheet", f"worksheets/sheet{at + 1}.xml") for at in range(len(sheets))]
    parts = {
        f"xl/{target}": _sheet(content, tables if at == 0 else ())
        for at, ((_, target), content) in enumerate(zip(related, sheets.values(), strict=True))
    }
    types = dict.fromkeys(parts, "worksheet") | {"xl/workbook.xml": "sheet.main"}
    if tables:
        parts |= {f"xl/tables/table{at}.xml": xml for at, xml in enumerate(tables)}
        parts["xl/worksheets/_rels/sheet1.xml.rels"] = _relationships(
            ("table", f"../tables/table{at}.xml") for at in range(len(tables))
        )
    links = ""
    if link:
        links = (
            f'<externalReferences><externalReference r:id="r{len(related)}"/></externalReferences>'
        )
        related.append(("externalLink", "externalLink1.xml"))
        called = "".join(f'<definedName name="{name}"/>' for name in FUNCTIONS)
        parts["xl/externalLink1.xml"] = (
            f'<externalLink xmlns="{MAIN}"><externalBook xmlns:r="{OFFICE}" r:id="r0">'
            f"<definedNames>{called}</definedNames></externalBook></externalLink>"
        )
        parts["xl/_rels/externalLink1.xml.rels"] = _relationships(
            [("externalLinkPath", link)], ' TargetMode="External"'
        )
    if vba:
        related.append(("vbaProject", "vbaProject.bin"))
        parts["xl/vbaProject.bin"] = vba
    defined = "".join(
        f'<definedName name="{key}">{escape(text)}</definedName>'
        if isinstance(key, str)
        else f'<definedName name="{key[0]}" localSheetId="{key[1]}">{escape(text)}</definedName>'
        for key, text in dict(names).items()
    )
    listed = "".join(
        f'<sheet name={quoteattr(name)} sheetId="{at + 1}" r:id="r{at}"/>'
        for at, name in enumerate(sheets)
    )
    overrides = "".join(
        f'<Override PartName="/{name}" ContentType="{TYPE}.{kind}+xml"/>'
        for name, kind in types.items()
    )
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{PACKAGE}/content-types">{overrides}</Types>',
            "_rels/.rels": _relationships([("officeDocument", "xl/workbook.xml")]),
            "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{OFFICE}">'
            f"<sheets>{listed}</sheets>{links}<definedNames>{defined}</definedNames>{settings}"
            "</workbook>",
            "xl/_rels/workbook.xml.rels": _relationships([*related, ("styles", "styles.xml")]),
            "xl/styles.xml": f'<styleSheet xmlns="{MAIN}"><fonts><font/></fonts>'
            "<fills><fill><patternFill/></fill></fills><borders><border/></borders>"
            '<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/>'
            '</cellXfs><cellStyles><cellStyle name="Normal" xfId="0"/></cellStyles></styleSheet>',
            **parts,
        }
    )


def zipped(parts):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return stream.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(content, old, new, part=SHEET):
    """Replace a regular expression in one part."""
    parts = unzipped(content)
    text, count = re.subn(old, new, parts[part].decode())
    assert count
    return zipped(parts | {part: text})


def stored_values(content, sheet="S"):
    """As openpyxl reads them."""
    opened = load_workbook(io.BytesIO(content), data_only=True, keep_links=False, read_only=True)
    opened[sheet].reset_dimensions()
    cells = (cell for row in opened[sheet].iter_rows() for cell in row)
    return {cell.coordinate: cell.value for cell in cells if cell.value is not None}


def recomputed(content, sheet="S"):
    """The values after a refresh that had no problems, and after which a second changes nothing."""
    first = refresh(content)
    assert first.problems == [], [f"{each} {each.formula}" for each in first.problems[:5]]
    assert first.left_alone is None
    second = refresh(first.content)
    assert (second.stale, second.problems, second.content) == ([], [], first.content)
    return stored_values(first.content, sheet)


def calamine_rows(content, sheet="S"):
    opened = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return opened.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False)


def causes(refreshed):
    return {each.cell: each.cause for each in refreshed.problems if each.affects_results}
