"""When two cells name the same category."""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from kappa_xl.core.ratings import Scale
from kappa_xl.core.table import Label
from kappa_xl.reading.cells import number_in, trimmed

NOT_RATED = frozenset({"", "na", "n/a", "nan", "<na>"})
# What a pivot table calls a blank. Declared as a category, it makes blanks count.
BLANK = "(blank)"
# That in any language, and R's mark.
NO_RATING = re.compile(r"\([^\W\d]+( [^\W\d]+)?\)|<na>")

_WHOLE = re.compile(r"([+-]?)0*([0-9]+?)(\.0*)?")
_SCIENTIFIC = re.compile(r"-?[0-9](\.[0-9]+)?e[+-][0-9]+")
_FULL_WIDTH = 0xFEE0
# The minus sign, the no-break space, the full-width forms of East Asian keyboards, and Turkish's
# dotless i, whose capital is I.
_LOOK_ALIKES = {0x2212: 0x2D, 0xA0: 0x20} | {code + _FULL_WIDTH: code for code in range(0x21, 0x7F)}
_LOOK_ALIKES[0x131] = 0x69
# A few labels are asked about again and again.
_MOST_REMEMBERED = 1024
_TRUTH = {"true": "1", "false": "0"}


def spelling(cell: object) -> str:
    """A cell's content as text."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool | np.bool_):
        return str(cell).upper()
    number = None if isinstance(cell, int) else number_in(cell)
    if number is None:
        return "" if cell is None else str(cell)
    # Excel shows 15 digits, so 0.1 + 0.2 and 0.3 are one label to a user.
    return str(int(number)) if number.is_integer() else f"{number:.15g}"


def label_key(cell: object) -> str:
    """Equal for cells that name one category: 1, "1.0" and TRUE, or "Cost" and "cost "."""
    if type(cell) is float and 1e-4 < abs(cell) < 1e14:
        return f"{cell:.15g}"  # as below, but there may be many
    return _key_of(spelling(cell))


@lru_cache(maxsize=_MOST_REMEMBERED)
def _key_of(spelled: str) -> str:
    text = trimmed(spelled).casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_LOOK_ALIKES)
        text = text.replace("i\N{COMBINING DOT ABOVE}", "i")  # the folded form of İ
    if "  " in text or not text.isprintable():  # a line break or a tab is a space
        text = " ".join(text.split())
    if text.isdigit() and text[0] != "0":
        return text  # the commonest kind of id, of which there may be millions
    if text[:1].isalpha():  # and so is no number
        return _TRUTH.get(text, text)
    if _SCIENTIFIC.fullmatch(text) and math.isfinite(float(text)):
        text = spelling(float(text))
    # Only whole numbers are respelled, because the codes "1.1" and "1.10" are different.
    if whole := _WHOLE.fullmatch(text):
        return f"-{whole[2]}" if whole[1] == "-" and whole[2] != "0" else whole[2]
    return _TRUTH.get(text, text)


def codes_in(cell: object, mark: str) -> list[str]:
    """The mark may be full-width, and the cell a list such as ['a', 'b']."""
    text = trimmed(spelling(cell))
    if text[:1] + text[-1:] == "[]" and text[1:-1]:
        return [part.strip("'\" ") for part in text[1:-1].split(mark)]
    wide = chr(ord(mark) + _FULL_WIDTH) if len(mark) == 1 and mark.isascii() else mark
    return list(filter(trimmed, text.replace(wide, mark).split(mark)))


@lru_cache(maxsize=_MOST_REMEMBERED)
def label_value(key: str) -> float:
    """The label's value, or NaN if it is not a number."""
    number = number_in(key)
    return number if number is not None and math.isfinite(number) else math.nan


def is_text(key: str) -> bool:
    return math.isnan(label_value(key))


def shown(cell: object) -> Label:
    """The label to write for a cell: a number where that spells the same, or else its text."""
    text, key = trimmed(spelling(cell)), label_key(cell)
    value = label_value(key)
    if math.isnan(value) or label_key(value) != key or not text.startswith(spelling(value)):
        return text
    return int(value) if value.is_integer() else value


def in_natural_order(keys: Iterable[str]) -> list[str]:
    """Numbers by value, then text in alphabetical order."""
    values = {key: label_value(key) for key in keys}
    numbers = sorted((value, key) for key, value in values.items() if not math.isnan(value))
    texts = sorted(key for key, value in values.items() if math.isnan(value))
    return [key for _, key in numbers] + texts


def scale_of(
    cells: Iterable[object], *, declared: bool = False, spellings: tuple[tuple[str, ...], ...] = ()
) -> Scale:
    """The scale whose categories these cells name, in this order."""
    labels = tuple(map(shown, cells))
    values = np.array([label_value(label_key(label)) for label in labels], dtype=np.float64)
    return Scale(labels, values, declared, spellings)
