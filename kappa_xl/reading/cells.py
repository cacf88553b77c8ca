"""Cell values as xlwings passes them, and the arguments that are one cell or a small range."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from functools import reduce
from numbers import Real
from operator import iadd
from typing import TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from kappa_xl.core.errors import CellError, InputError
from kappa_xl.core.intervals import DEFAULT_LEVEL, as_level
from kappa_xl.core.options import quoted
from kappa_xl.core.weights import WeightsLike

Grid: TypeAlias = list[list[object]]
# Names a cell for a message, from its row and column counted from 0.
Place: TypeAlias = Callable[[int, int], str]

# Excel's error values, by the number that VBA's CVErr takes.
ERROR_NUMBERS = {
    2000: "#NULL!",
    2007: "#DIV/0!",
    2015: "#VALUE!",
    2023: "#REF!",
    2029: "#NAME?",
    2036: "#NUM!",
    2042: "#N/A",
    2043: "#GETTING_DATA",
    2045: "#SPILL!",
    2046: "#CONNECT!",
    2047: "#BLOCKED!",
    2048: "#UNKNOWN!",
    2049: "#FIELD!",
    2050: "#CALC!",
    2051: "#BUSY!",
}
ERROR_VALUES = frozenset(ERROR_NUMBERS.values())
# xlwings passes the newer errors as COM does: as this integer plus their number.
_COM_ERROR_BASE = -2146828288

DATES = (date, time, timedelta)
_DECIMAL = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
# With the spaces of no width that come with text pasted from the web, and an export's padding.
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\ufeff\0"


def in_selection(row: int, column: int) -> str:
    return f"row {row + 1}, column {column + 1} of the selection"


def as_grid(value: object) -> Grid:
    """A range as rows of equal length. One value is one cell, and a flat list is one row."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if hasattr(value, "columns"):
        raise InputError("Give the cells as a list of rows, not as a data frame.")
    if not isinstance(value, list | tuple):
        return [[value]]
    kinds = set(map(type, value))
    if not kinds or not all(issubclass(kind, list | tuple) for kind in kinds):
        value, kinds = [value], {type(value)}
    if len(set(map(len, value))) > 1:
        raise InputError("The rows of a range must all have the same length.")
    if not value[0]:
        return [[None]]
    return cast(Grid, list(value)) if kinds == {list} else list(map(list, value))


def as_vector(value: object, argument: str) -> list[object]:
    grid = as_grid(value)
    if len(grid) > 1 and len(grid[0]) > 1:
        raise InputError(f"{argument} must be one column or one row; select less.")
    return flattened(grid)


def flattened(grid: Grid) -> list[object]:
    """Return the cells row by row. This is twice as quick as chaining the rows."""
    return reduce(iadd, grid, [])


def trimmed(text: str) -> str:
    return text.strip(_SPACES)


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip(_SPACES))


def which_filled(cells: Sequence[object]) -> NDArray[np.bool_]:
    # A million measurements or ids, without a Python call for each.
    with suppress(TypeError):
        if all(cells) and not any(map("".join(cast(list[str], cells)).__contains__, _SPACES)):
            return np.ones(len(cells), bool)
    if set(map(type, cells)) <= {float, int}:
        return np.ones(len(cells), bool)
    return ~np.fromiter(map(is_blank, cells), bool, len(cells))


def is_omitted(argument: object) -> bool:
    """Whether an argument is left out, or is one blank cell."""
    while isinstance(argument, list | tuple) and len(argument) == 1:
        argument = argument[0]
    return is_blank(argument)


def all_blank(cells: Sequence[object]) -> bool:
    return cells.count(None) == len(cells) or all(map(is_blank, cells))


def error_in(cell: object) -> str | None:
    if isinstance(cell, str):
        return cell if cell in ERROR_VALUES else None
    return ERROR_NUMBERS.get(cell - _COM_ERROR_BASE) if type(cell) is int else None


def pass_on_errors(grid: Grid, place: Place) -> None:
    for row, cells in enumerate(grid):
        for column, cell in enumerate(cells):
            if type(cell) is not float and (code := error_in(cell)):
                raise CellError(code, place(row, column))


def number_in(cell: object) -> float | None:
    """The number in a cell, also when it is stored as text. TRUE and dates are not numbers."""
    if type(cell) is float:
        return cell
    if isinstance(cell, str):
        text = trimmed(cell).replace("\N{MINUS SIGN}", "-")
        return float(text) if _DECIMAL.fullmatch(text) else None
    if isinstance(cell, bool) or not isinstance(cell, Real | Decimal):
        return None
    try:
        return float(cell)
    except OverflowError:
        return math.inf


def describe(cell: object) -> str:
    """A cell's content as a user sees it, to start a sentence about it."""
    if isinstance(cell, bool):
        return f"The value {str(cell).upper()}"
    if isinstance(cell, DATES):
        return "The date or time"
    return "The blank" if is_blank(cell) else f"The text {quoted(cell)}"


def read_scalar(value: object, argument: str) -> object:
    """One cell's value, or None where the argument is omitted or blank."""
    grid = as_grid(value)
    pass_on_errors(grid, lambda row, column: f"the {argument} argument")
    if len(grid) > 1 or len(grid[0]) > 1:
        raise InputError(f"The {argument} argument must be one value, not a range.")
    return None if is_blank(grid[0][0]) else grid[0][0]


def read_word(value: object, argument: str) -> str:
    cell = read_scalar(value, argument)
    if cell is None:
        return ""
    return f"{cell:g}" if isinstance(cell, float) else trimmed(str(cell))


def read_number(value: object, name: str = "number") -> float:
    cell = read_scalar(value, name)
    percent = isinstance(cell, str) and trimmed(cell).endswith("%")
    number = number_in(trimmed(str(cell))[:-1] if percent else cell)
    if number is None:
        raise InputError(f"{describe(cell)} is not a {name}; use a number such as 0.95.")
    return number / 100 if percent else number


def read_truth(value: object) -> bool:
    """Return TRUE or FALSE. Calc passes them as 1 and 0."""
    word = read_word(value, "labels").casefold()
    if word not in ("true", "false", "1", "0"):
        raise InputError(f"{quoted(word)} is neither TRUE nor FALSE.")
    return word in ("true", "1")


def read_level(value: object) -> float:
    is_unsaid = read_scalar(value, "level") is None
    return DEFAULT_LEVEL if is_unsaid else as_level(read_number(value, "confidence level"))


def read_weights(value: object) -> WeightsLike:
    grid = as_grid(value)
    if len(grid) == len(grid[0]) == 1:
        return read_word(grid, "weights") or "none"

    def place(row: int, column: int) -> str:
        return f"row {row + 1}, column {column + 1} of the weights"

    def weight(row: int, column: int, cell: object) -> float:
        number = number_in(cell)
        if number is None:
            raise InputError(
                f"{describe(cell)} in {place(row, column)} is not a number; "
                "fill in every weight, and leave out any headings."
            )
        return number

    pass_on_errors(grid, place)
    return [[weight(i, j, cell) for j, cell in enumerate(row)] for i, row in enumerate(grid)]
