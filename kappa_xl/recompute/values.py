"""When a stored value counts as the fresh one, and how the two are shown."""

import math

from kappa_xl.reading.count_tables.table import STATED_SIZE
from kappa_xl.reading.count_tables.table_cells import OWN_CORNER
from kappa_xl.xlsx.cells import ErrorValue, Value


def still_holds(stored: Value, fresh: Value) -> bool:
    """Whether a stored value is the fresh one, apart from noise."""
    if isinstance(stored, float) and isinstance(fresh, float):
        if stored.is_integer() and fresh.is_integer():
            return stored == fresh
        return math.isclose(stored, fresh, rel_tol=1e-9) or (_is_nil(stored) and _is_nil(fresh))
    if isinstance(stored, str) and isinstance(fresh, str) and fresh.startswith(OWN_CORNER):
        # The corner of a KAPPA_TABLE from version 0.1.0 does not state the table's size.
        return stored in (fresh, STATED_SIZE.sub("", fresh))
    return type(stored) is type(fresh) and stored == fresh


def _is_nil(number: float) -> bool:
    """Zero, or what is left when two numbers near 1 cancel. A smaller one may be a p value."""
    return number == 0 or 1e-18 < abs(number) < 1e-14


def shown(value: Value, digits: int = 6) -> str:
    """Return a value as a message shows it."""
    match value:
        case None:
            return "nothing"
        case bool():
            return str(value).upper()
        case str():
            return f'"{value}"'
        case ErrorValue(code):
            return code
    return f"{value + 0.0:.{15 if value.is_integer() else digits}g}"


def shown_apart(stored: Value, fresh: Value) -> tuple[str, str]:
    """Return both values, with as many digits as it takes to see that they differ."""
    digits = next((n for n in (6, 12) if shown(stored, n) != shown(fresh, n)), 17)
    return shown(stored, digits), shown(fresh, digits)
