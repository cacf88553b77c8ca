"""What Excel's language and region change: how text becomes a number or a date, and the reverse."""

import re
from collections.abc import Sequence
from itertools import chain

from kappa_xl.recompute.errors import UnvouchedError
from kappa_xl.recompute.formulas.syntax import (
    Call,
    Constant,
    Expression,
    Node,
    calls,
    sole,
    substituted,
)
from kappa_xl.recompute.values import still_holds
from kappa_xl.xlsx.cells import Grid, Value

# With the United States, these have every order of a date and every decimal and thousands mark.
REGIONS = {"de_DE": ",.", "fr_FR": ", ", "ja_JP": ".,"}
REGIONAL = "turns text into a number or a date, or the reverse, so it depends on Excel's region"

_MARK = re.compile(r"(?<=\d)[.,'\s](?=\d)")
_MARKED_NUMBER = re.compile(r"\d+(?:[.,'\s]\d+)+")
_LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|\\.')
_DECIMALS_FORMAT = re.compile(r"(#,##)?0\.0+ ?%?")


def in_region(expression: Expression, region: str) -> Expression:
    """As a user there would have written it: TEXT's format 0.00 is 0,00 in Germany."""
    marks = str.maketrans(".,", REGIONS[region])
    formats: dict[Node, Node] = {}
    for call in (call for call in calls(expression) if call.name == "TEXT"):
        code = sole(call.arguments[1])
        text = code.value if isinstance(code, Constant) else None
        # Each language has its own letters for days and years, and the engine knows few.
        if not isinstance(text, str) or re.search(r"[^\W\d]", _LITERAL_IN_FORMAT.sub("", text)):
            raise UnvouchedError(REGIONAL)
        if _DECIMALS_FORMAT.fullmatch(text):
            formats[call] = Call("TEXT", (call.arguments[0], (Constant(text.translate(marks)),)))
    return substituted(expression, formats) if formats else expression


def agree(grid: Grid, other: Grid, *, marks_aside: bool) -> bool:
    return list(map(len, grid)) == list(map(len, other)) and all(
        still_holds(one, two) or (marks_aside and _unmarked(one) == _unmarked(two))
        for one, two in zip(chain(*grid), chain(*other), strict=True)
    )


def spelled_like(stored: Value, spellings: Sequence[Value]) -> Value:
    """Of texts such as "k = 0.4" and "k = 0,4", the one with the marks that the workbook has."""
    if _unmarked(stored) == _unmarked(spellings[0]):
        return stored
    # What every region spells alike, such as a typed "1,2", tells nothing.
    typed = set.intersection(*map(_marked_numbers, spellings))
    fitting = (each for each in spellings if _marks(each, typed) == _marks(stored, typed))
    return next(fitting, spellings[0])


def _marked_numbers(value: Value) -> set[str]:
    return set(_MARKED_NUMBER.findall(value)) if isinstance(value, str) else set()


def _marks(value: Value, typed: set[str]) -> list[str]:
    numbers = _MARKED_NUMBER.findall(value) if isinstance(value, str) else []
    marks = (_MARK.findall(number) for number in numbers if number not in typed)
    return list(dict.fromkeys(chain(*marks)))


def _unmarked(value: Value) -> object:
    return _MARK.sub(".", value) if isinstance(value, str) else (type(value), value)
