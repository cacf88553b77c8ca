"""Whether a result of the engine may be written. The engine is not Excel, and has its own region.

A new result must pass three tests: every spreadsheet program would give it, every region would,
and it rests on no error that the engine made.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from kappa_xl.recompute.errors import UnvouchedError
from kappa_xl.recompute.evaluation.contents import RangeReader
from kappa_xl.recompute.evaluation.differences import differences, differences_in_criteria
from kappa_xl.recompute.evaluation.engine_book import EngineBook
from kappa_xl.recompute.evaluation.operands import Operands
from kappa_xl.recompute.evaluation.regions import REGIONAL, REGIONS, agree, in_region
from kappa_xl.recompute.evaluation.traits import Trait, traits_of_all
from kappa_xl.recompute.formulas.functions import (
    AGREE_ON_ERRORS,
    HIDE_ERRORS,
    NEUTRAL,
)
from kappa_xl.recompute.formulas.precedents import precedents
from kappa_xl.recompute.formulas.syntax import (
    BAD_REFERENCE,
    Array,
    Call,
    Constant,
    Expression,
    Node,
    Reference,
    calls,
    has_open_parameter,
    sole,
    substituted,
    walk,
)
from kappa_xl.xlsx.cells import CLASSIC_ERRORS, LAST_ROW, Address, Area, ErrorValue, Grid, Value

_EXTREME = re.compile(r"\dE[+-]\d+|\d{16,}")
_MAY_BE_A_NUMBER = Trait.CONVERTIBLE | Trait.WORD_AND_DIGIT


class Vouching:
    """Each check raises UnvouchedError, with the reason, if the result may not be written."""

    def __init__(self, engine: EngineBook, ranges: RangeReader) -> None:
        self._engine, self._ranges = engine, ranges
        self._operands = Operands(engine, ranges)
        self._passed: set[Expression] = set()
        # Texts that we wrote, and that other regions spell with other marks between the digits.
        self.spellings: dict[Address, dict[str, Value]] = {}

    def check_step(self, expression: Expression, at: Address, grid: Grid | None) -> None:
        """Check a value on the way to a result, such as an argument of one of our functions."""
        if expression not in self._passed:
            self.check(expression, at, grid, marks_aside=False)
            self._passed.add(expression)

    def check(
        self, expression: Expression, at: Address, grid: Grid | None, *, marks_aside: bool = True
    ) -> dict[str, Grid]:
        """Return the result in each region where it differs, which may be in its marks alone."""
        others, areas = {}, list(dict.fromkeys(precedents(expression)))
        if not is_neutral(expression) or self.traits(areas) & Trait.CONVERTIBLE:
            grid = grid or self._engine.evaluate(expression, at)
            respelled = list(self.regional_cells(areas))
            others = {each: self._in_region(expression, at, each, respelled) for each in REGIONS}
            if not all(agree(grid, other, marks_aside=marks_aside) for other in others.values()):
                raise UnvouchedError(REGIONAL)
        self._check_for_engine_errors(expression, at, grid, _is_large(areas))
        self._operands.turn_to(expression, at)
        self._check_spelled_numbers(expression, grid or [])
        if next(differences(expression, self._operands), None):
            taken = self._without_idle_branches(expression, at)
            if reason := next(differences(taken, self._operands), None):
                raise UnvouchedError(reason)
        return {region: other for region, other in others.items() if other != grid}

    def doubt_on_criteria(self, expression: Expression, at: Address) -> str | None:
        """Return why a count may be wrong although the engine gives the stored one, if it may."""
        self._operands.turn_to(expression, at)
        if not next(differences_in_criteria(expression, self._operands), None):
            return None
        taken = self._without_idle_branches(expression, at)
        return next(differences_in_criteria(taken, self._operands), None)

    def traits(self, areas: Iterable[Area]) -> Trait:
        found = Trait.NONE
        for area in areas:
            found |= self._ranges.traits(area)
        return found

    def regional_cells(self, areas: Iterable[Area]) -> Iterator[Address]:
        for area in areas if self.spellings else ():
            cells = area.cells() if area.size < len(self.spellings) else self.spellings
            yield from (c for c in cells if c in self.spellings and area.overlaps(c.area))

    def _check_spelled_numbers(self, expression: Expression, grid: Grid) -> None:
        """Programs spell a tiny or a huge number in their own ways, and round 1-0.8-0.2 apart."""
        texts = (value for value in chain(*grid) if isinstance(value, str))
        for number in {number for text in texts for number in _EXTREME.findall(text)}:
            if not any(number in text for text in self._operands.inputs(expression).texts()):
                raise UnvouchedError(f"puts {number} in a text, which programs spell differently")

    def _without_idle_branches(self, expression: Expression, at: Address) -> Expression:
        """Return the expression with 0 for each branch that an IF does not take."""
        return tuple(self._without_idle(node, at) for node in expression)

    def _without_idle(self, node: Node, at: Address) -> Node:
        if not isinstance(node, Call):
            return node
        arguments = list(node.arguments)
        if node.name == "IF" and len(arguments) > 1 and not has_open_parameter(node):
            match self._engine.evaluate(arguments[0], at):
                case [[bool(holds) | float(holds)]]:
                    idle = 2 if holds else 1
                    arguments[idle : idle + 1] = [("0",)]
        return Call(node.name, tuple(self._without_idle_branches(each, at) for each in arguments))

    def _in_region(
        self, expression: Expression, at: Address, region: str, respelled: list[Address]
    ) -> Grid:
        spelled = {cell: self.spellings[cell].get(region) for cell in respelled}
        with self._engine.supposing({cell: text for cell, text in spelled.items() if text}):
            return self._engine.evaluate(in_region(expression, region), at, region)

    def _check_for_engine_errors(
        self, expression: Expression, at: Address, grid: Grid | None, is_large: bool
    ) -> None:
        # Where the engine runs out of memory, any formula comes to 0.
        if grid == [[0]] and self._engine.evaluate(("1+COUNTA((", *expression, "))"), at) == [[0]]:
            raise UnvouchedError("makes an array that is too large for the formula engine")
        self._check_errors(expression, at, errors_in(grid or []))
        for call in calls(expression):
            if call.name in AGREE_ON_ERRORS and call.name not in HIDE_ERRORS and not is_large:
                continue
            # An error counts too where the rest of the formula hides it.
            errors = self._errors_within(call, at)
            if errors and self._matters(call, expression, at):
                self._check_errors((call,), at, errors)

    def _errors_within(self, call: Call, at: Address) -> set[str]:
        """Return the errors that may be the engine's own, as a failed MATCH in IFERROR is not."""
        if has_open_parameter(call) or call.name == "LAMBDA":
            return set()
        found = set() if call.name in AGREE_ON_ERRORS else self._errors_of((call,), at)
        for argument in call.arguments:
            if isinstance(sole(argument), Reference | Constant):
                continue
            areas = list(precedents(argument))
            if _is_large(areas):
                total = self._engine.evaluate(("SUM(", *argument, ")"), at)
                found |= errors_in(total) & {"#NUM!", "#CALC!"}  # past the engine's largest array
            # The engine knows the months and the currencies of only a few languages.
            if (
                call.name in HIDE_ERRORS
                and (self.traits(areas) | _typed(argument)) & _MAY_BE_A_NUMBER
            ):
                searches = (each for each in calls(argument) if each.name in ("FIND", "SEARCH"))
                always_found = substituted(argument, dict.fromkeys(searches, "1"))
                found |= self._errors_of(always_found, at) & {"#VALUE!"}
        return found

    def _matters(self, call: Call, expression: Expression, at: Address) -> bool:
        """Whether the result changes with this call's value: in a branch not taken, it cannot."""
        results = [
            self._engine.evaluate(substituted(expression, {call: node}), at)
            for node in (call, BAD_REFERENCE, "{2,3}")
        ]
        return results.count(results[0]) < len(results)

    def _check_errors(self, expression: Expression, at: Address, errors: set[str]) -> None:
        """What the formula is given, spells out or gets by dividing is no error of the engine."""
        for node in walk(expression) if errors else ():
            match node:
                case Constant(ErrorValue(code)):
                    errors = errors - {code}
                case "/":
                    errors = errors - {"#DIV/0!"}
                case Call("NA"):
                    errors = errors - {"#N/A"}
                case Array(grid):
                    errors = errors - errors_in(grid)
                case Reference() if errors and self.traits(node.areas) & Trait.ERROR:
                    for area in node.areas:
                        entries = self._ranges.contents(area).distinct()
                        errors = errors - {e.code for e in entries if isinstance(e, ErrorValue)}
        if errors:
            raise UnvouchedError(
                f"comes to {min(errors)} in the formula engine, and may not in Excel"
            )

    def _errors_of(self, expression: Expression, at: Address) -> set[str]:
        types = ("UNIQUE(TOCOL(IFERROR(ERROR.TYPE((", *expression, ")),0)))")
        codes = dict(enumerate(CLASSIC_ERRORS, 1)) | {14: "#CALC!"}
        numbers = chain(*self._engine.evaluate(types, at))
        return {codes.get(n, "#NUM!") for n in numbers if n}  # type: ignore[arg-type]


def is_neutral(expression: Expression) -> bool:
    """Whether every region reads it alike, as long as its precedents hold no convertible text."""
    return (
        "&" not in walk(expression)
        and all(call.name in NEUTRAL for call in calls(expression))
        and not traits_given(expression) & Trait.CONVERTIBLE
    )


def traits_given(expression: Expression) -> Trait:
    """Return the traits of the values in the expression, with the results of our functions."""
    grids = (node.grid for node in walk(expression) if isinstance(node, Array))
    return _typed(expression) | traits_of_all(value for grid in grids for value in chain(*grid))


def _typed(expression: Expression) -> Trait:
    """Return the traits of the values that are typed in the expression."""
    values: list[Value] = []
    for node in walk(expression):
        if isinstance(node, Constant):
            values.append(node.value)
        elif isinstance(node, str) and node.startswith("{"):
            values += re.findall(r'"([^"]*)"', node)
    return traits_of_all(values)


def _is_large(areas: list[Area]) -> bool:
    """Whether an array made of them could have more values than a column has rows."""
    return bool(areas) and max(a.height for a in areas) * max(a.width for a in areas) > LAST_ROW


def errors_in(grid: Grid) -> set[str]:
    return {value.code for row in grid for value in row if isinstance(value, ErrorValue)}
