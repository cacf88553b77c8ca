"""How values, references and calls are spelled for the engine."""

import functools

from kappa_xl.recompute.engine import runtime
from kappa_xl.recompute.formulas.syntax import BRACKETS, IN_LINE, NAMED, SPAN, Call, quoted
from kappa_xl.xlsx.cells import Area, Value

# Excel's INT looks at 15 digits, so that INT(0.57*100) is 57. In the engine only FLOOR does.
_ENGINE_NAMES = {"INT": "FLOOR.MATH", "SINGLE": "_xlfn.SINGLE"}


def literal(value: Value) -> str | None:
    """A value as formula text, if that is exact: a number in a formula keeps only 15 digits."""
    if isinstance(value, float):
        is_exact = value >= 0 and float(f"{value:.15g}") == value
        return repr(value).upper() if is_exact else None
    if isinstance(value, bool):
        return repr(value).upper()
    if isinstance(value, str):
        return quoted(value)
    return None if value is None else value.code


def brackets(call: Call) -> tuple[str, str]:
    """The text of a call before its arguments, and after them."""
    if call.name in (BRACKETS, NAMED, SPAN):
        return "(", ")"
    if call.name == IN_LINE:
        # Within LET, the engine's SINGLE fails on a reference to one cell.
        is_range = "IF(ISREF(given),ROWS(given)*COLUMNS(given)>1)"
        return "LET(given,", f",IF({is_range},_xlfn.SINGLE(given),given))"
    runtime.check_function(call.name, len(call.arguments))
    if call.name == "LOOKUP":  # the engine's looks up one value, and Excel's any number
        lists = ",".join(("keys", "results")[: len(call.arguments) - 1])
        each = f"LAMBDA(wanted,{lists},MAP(wanted,LAMBDA(one,LOOKUP(one,{lists}))))"
        return f"HSTACK({each}(", "))"  # without HSTACK, its SUMPRODUCT would be 0
    return f"{_ENGINE_NAMES.get(call.name, call.name)}(", ")"


@functools.lru_cache(maxsize=1024)
def reference_text(area: Area, sheets: int) -> str:
    last = f":s_{area.sheet + sheets - 1}" if sheets > 1 else ""
    return f"s_{area.sheet}{last}!{area.a1}"
