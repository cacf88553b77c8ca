"""Formulas so plain that, on plain numbers and words, every spreadsheet gives the same value.

A sheet may have thousands of copies of one. They need no checks but a look at their precedents.
"""

from collections.abc import Sequence
from typing import NamedTuple

from kappa_xl.recompute.evaluation.domains import has_only_usual_constants
from kappa_xl.recompute.evaluation.operands import ARITHMETIC, comparisons_in
from kappa_xl.recompute.evaluation.traits import Trait
from kappa_xl.recompute.evaluation.vouching import is_neutral, traits_given
from kappa_xl.recompute.formulas import functions
from kappa_xl.recompute.formulas.syntax import (
    Call,
    Constant,
    Expression,
    Reference,
    calls,
    sole,
    walk,
)

_UNUSUAL = Trait.TRUTH | Trait.CONVERTIBLE | Trait.DIGITS | Trait.ODD_LETTERS


class Conditions(NamedTuple):
    """The traits that a plain formula's precedents must not have."""

    cells: Trait
    ranges: Trait


def conditions_of(expression: Expression) -> Conditions | None:
    """Return what a formula's precedents must be like, or None if it is not plain."""
    if _may_make_an_array(expression) or not is_neutral(expression):
        return None
    if not all(map(_is_plain_call, calls(expression))):
        return None
    cells = ranges = _UNUSUAL
    names = {call.name for call in calls(expression)}
    if names & (functions.WITH_CRITERIA | functions.LOOK_UP):
        cells |= Trait.MORE_THAN_A_LABEL | Trait.BLANK | Trait.EMPTY | Trait.ERROR
    if names & functions.LOOK_UP:
        cells |= Trait.ZERO
    if names & functions.HIDE_ERRORS and _converts_text(expression):
        cells, ranges = cells | Trait.WORD_AND_DIGIT, ranges | Trait.WORD_AND_DIGIT
    if traits_given(expression) & _UNUSUAL & ~Trait.TRUTH:
        return None
    for left, sign, right in comparisons_in(expression):
        if not all(_is_given(side) or _is_one_number(side) for side in (left, right)):
            return None
        if sign not in ("=", "<>") and not (_is_one_number(left) or _is_one_number(right)):
            cells, ranges = cells | Trait.TEXT, ranges | Trait.TEXT
    return Conditions(cells, ranges)


def _is_plain_call(call: Call) -> bool:
    arguments = call.arguments
    if call.name in functions.LOOK_UP:
        is_table = len(arguments) > 1 and isinstance(sole(arguments[1]), Reference)
        return is_table and functions.is_exact_lookup(call) and _is_label(arguments[0])
    if call.name in functions.WITH_CRITERIA:
        if call.name in functions.SUM_BESIDE and not _are_alike(arguments[::2]):
            return False
        criteria = [arguments[at] for _, at in functions.criteria_positions(call)]
        return all(map(_is_given, arguments)) and all(map(_is_label, criteria))
    may_have_truth = not all(_is_given(each) or _is_one_number(each) for each in arguments)
    if call.name in functions.SKIP_TRUTH and may_have_truth:
        return False
    return call.name in functions.AGREE_ON_ERRORS and has_only_usual_constants(call)


def _are_alike(parts: Sequence[Expression]) -> bool:
    """Whether they are ranges of one size, and stay so in every copy."""
    ranges = [node for node in map(sole, parts) if isinstance(node, Reference)]
    shapes = {(each.area.height, each.area.width, _growth(each)) for each in ranges}
    return len(ranges) == len(parts) and len(shapes) == 1


def _growth(reference: Reference) -> tuple[int, int]:
    """Return the rows and columns that a range gains in a copy one step down and to the right."""
    top, left, bottom, right = reference.moves or (False,) * 4
    return bottom - top, right - left


def _is_given(part: Expression) -> bool:
    """Whether it is a reference, or a constant other than TRUE and FALSE."""
    node = sole(part)
    return isinstance(node, Reference) or (
        isinstance(node, Constant) and not isinstance(node.value, bool)
    )


def _is_label(part: Expression) -> bool:
    """Whether it is one cell, or a constant that stands for nothing but itself."""
    node = sole(part)
    if isinstance(node, Reference):
        return not node.is_range
    return traits_given(part) in (Trait.NUMBER, Trait.TEXT) and isinstance(node, Constant)


def _is_one_number(part: Expression) -> bool:
    """Whether it is a number that no addition or subtraction has left a little off."""
    match sole(part):
        case Constant(float()):
            return True
        case Call(name):
            return name in functions.GIVE_NUMBERS and not {"+", "-"} & _signs(part)
    return False


def _may_make_an_array(expression: Expression) -> bool:
    parts = (expression, *(part for call in calls(expression) for part in call.arguments))
    nodes = (node for part in parts if len(part) > 1 for node in part)
    return any(isinstance(node, Reference) and node.is_range for node in nodes)


def _converts_text(expression: Expression) -> bool:
    names = {call.name for call in calls(expression)}
    return bool(_signs(expression) & ARITHMETIC or names & functions.CONVERT_TEXT)


def _signs(expression: Expression) -> set[str]:
    return {node for node in walk(expression) if isinstance(node, str)}
