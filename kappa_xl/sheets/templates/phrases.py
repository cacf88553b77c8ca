"""Pieces of formulas that the templates use again and again."""

from collections.abc import Callable, Iterable, Sequence

from kappa_xl.render.sheet.page import quoted

NO_VALUE = quoted("\N{EN DASH}")
# The number of 1 January 2000.
FIRST_DAY = 36_526
BLANK_KEY = '"|"'
# The wildcards, and the decimal mark that a number gets in some regions.
_STAND_INS = {"*": "|S", "?": "|Q", "~": "|T", ",": "."}
_NO_BREAK_SPACE = "_xlfn.UNICHAR(160)"
_LONGEST_CONSTANT = 250  # Excel refuses a file with over 255 characters in one constant


def tidied(cells: str) -> str:
    """Cells as text, without the stray spaces and line breaks that come with pasting."""
    return f'TRIM(CLEAN(SUBSTITUTE({cells}&"",{_NO_BREAK_SPACE}," ")))'


def key_of(cells: str) -> str:
    """Text that MATCH takes for neither a pattern, a number nor a blank."""
    text = f"LOWER({tidied(cells)})"
    for sign, stand_in in _STAND_INS.items():
        text = f'SUBSTITUTE({text},"{sign}","{stand_in}")'
    return f"{BLANK_KEY}&{text}"


def keys(words: Iterable[str]) -> str:
    """Return an array constant of the keys of plain words."""
    return "{" + ",".join(quoted(f"|{word.lower()}") for word in words) + "}"


def text_or_date(cell: str) -> str:
    """Return a cell's text. A date that is pasted in is a number, and is written as 2026-03-04."""
    parts = (f"RIGHT(0&{part}({cell}),2)" for part in ("MONTH", "DAY"))
    date = '&"-"&'.join((f"YEAR({cell})", *parts))
    return f"IF(AND(N({cell})>{FIRST_DAY},N({cell})<{2 * FIRST_DAY}),{date},{tidied(cell)})"


def between(cells: str, first: int | str, last: int | str) -> str:
    """Part of a row or a column. Cutting and pasting cannot drag such a reference along."""
    return f"INDEX({cells},{first}):INDEX({cells},{last})"


def in_quotes(text: str) -> str:
    return f"\u201c{text}\u201d"


def first_of(*cases: tuple[str, str], otherwise: str = '""') -> str:
    """The result of the first (condition, result) whose condition holds."""
    opened = "".join(f"IF({condition},{result}," for condition, result in cases)
    return opened + otherwise + ")" * len(cases)


def sentence(text: str) -> str:
    """Text with formulas in braces, as in "Row {first_row} is blank.", as a formula."""
    pieces = text.replace("}", "{").split("{")
    parts = []
    for index, piece in enumerate(pieces):
        if index % 2:
            parts.append(piece)
        else:
            starts = range(0, len(piece), _LONGEST_CONSTANT)
            parts += [quoted(piece[start : start + _LONGEST_CONSTANT]) for start in starts]
    return "&".join(parts)


def or_dash(name: str) -> str:
    return f'IF({name}="",{NO_VALUE},{name})'


# FIXED, unlike the patterns of TEXT, works whatever the decimal separator is.
def as_percent(number: str) -> str:
    return f'FIXED(100*{number},1)&"%"'


def exact_percent(number: str) -> str:
    return f'ROUND(100*{number},4)&"%"'


def as_decimal(number: str) -> str:
    return f"FIXED({number},3)"


def with_interval(key: str, as_text: Callable[[str], str]) -> str:
    """KEY_estimate as text, with KEY_low and KEY_high if there are any."""
    return with_limits([f"{key}_{part}" for part in ("estimate", "low", "high")], as_text)


def with_limits(cells: Sequence[str], as_text: Callable[[str], str]) -> str:
    """Return the text of the cells of an estimate and its two limits."""
    estimate, low, high = cells
    limits = f'IF(COUNT({low},{high})=2," ("&{as_text(low)}&" to "&{as_text(high)}&")","")'
    return f"IF(ISNUMBER({estimate}),{as_text(estimate)}&{limits},{NO_VALUE})"
