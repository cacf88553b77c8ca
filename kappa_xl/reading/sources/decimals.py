"""Numbers that are written with a decimal comma, or with marks for thousands."""

import re
from dataclasses import replace

from kappa_xl.reading.columns import Column
from kappa_xl.reading.setup import DecimalMark
from kappa_xl.reading.sheet import Sheet

_NUMBER = {
    DecimalMark.POINT: re.compile(r"[+-]?(\d{1,3}(,\d{3})+|\d*)(\.\d*)?"),
    DecimalMark.COMMA: re.compile(r"[+-]?(\d{1,3}(\.\d{3})+|\d*)(,\d+)?"),
}
_AS_PLAIN = {
    DecimalMark.POINT: str.maketrans({",": ""}),
    DecimalMark.COMMA: str.maketrans({".": "", ",": "."}),
}
# Digits and signs only. A heading, or a label such as NA or ?, has no say.
_NUMERAL = re.compile(r"[\W\d]*\d[\W\d]*")


def numerals_with_commas(column: Column) -> list[str]:
    """Return the texts in a column that are made of digits and signs, and have a comma."""
    texts = (value.strip() for value in column.values if isinstance(value, str) and "," in value)
    return list(filter(_NUMERAL.fullmatch, texts))


def reads_as_number(text: str, mark: DecimalMark) -> bool:
    return bool(_NUMBER[mark].fullmatch(text))


def as_plain(text: str, mark: DecimalMark) -> str:
    """Return a number as a column of numbers has it once it is read, and other text as it is."""
    is_number = _NUMERAL.fullmatch(text) and reads_as_number(text.strip(), mark)
    return text.translate(_AS_PLAIN[mark]) if is_number else text


def with_decimal_points(sheet: Sheet, mark: DecimalMark) -> Sheet:
    """Return the sheet with plain numbers in each column that has numbers throughout."""
    if mark is DecimalMark.POINT and not sheet.may_hold_commas:
        return sheet
    return replace(sheet, columns=[_converted(column, mark) for column in sheet.columns])


def _converted(column: Column, mark: DecimalMark) -> Column:
    texts = [value for value in column.values if isinstance(value, str)]
    everything = "".join(texts)
    if "," not in everything and (mark is DecimalMark.POINT or "." not in everything):
        return column
    numerals = [text for text in texts if _NUMERAL.fullmatch(text)]
    if not all(reads_as_number(text.strip(), mark) for text in numerals):
        return column
    plain: dict[object, str] = {text: text.translate(_AS_PLAIN[mark]) for text in numerals}
    return column.mapped(lambda value: plain.get(value, value))
