"""Evaluating one formula: our functions and hidden references here, the rest in the engine."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from operator import is_not

from kappa_xl.reading.cells import number_in
from kappa_xl.recompute.cell_map import CellMap
from kappa_xl.recompute.errors import UnsupportedError, UnvouchedError
from kappa_xl.recompute.evaluation.arguments import Argument, call_function, values_in
from kappa_xl.recompute.evaluation.arrays import element
from kappa_xl.recompute.evaluation.contents import RangeReader
from kappa_xl.recompute.evaluation.engine_book import EngineBook, place_of
from kappa_xl.recompute.evaluation.regions import REGIONAL
from kappa_xl.recompute.evaluation.subtotals import check_subtotal
from kappa_xl.recompute.formulas.binding import LINKS_OUT, Binder
from kappa_xl.recompute.formulas.functions import (
    DYNAMIC_REFERENCES,
    LOOK_UP_A_CELL,
    SKIP_TEXT_IN_CELLS,
    SUBTOTALS,
)
from kappa_xl.recompute.formulas.intersection import GIVE_REFERENCES, in_line
from kappa_xl.recompute.formulas.precedents import precedents
from kappa_xl.recompute.formulas.references import r1c1_as_a1
from kappa_xl.recompute.formulas.syntax import (
    BAD_REFERENCE,
    BAD_VALUE,
    BRACKETS,
    IN_LINE,
    NAMED,
    SPAN,
    Array,
    Call,
    Constant,
    Expression,
    Node,
    Operand,
    Parameter,
    Reference,
    Unsupported,
    calls,
    calls_ours,
    has_open_parameter,
    parse,
    sole,
)
from kappa_xl.recompute.formulas.volatile import Moment, at_moment
from kappa_xl.xlsx.cells import Address, Area, ErrorValue, Grid, Value
from kappa_xl.xlsx.workbook import Workbook

# Texts that no cell holds.
_BLANK_MARK, _OMITTED = "\ue000blank", "\ue000omitted"
# In Excel these give references, whose dates reach our functions as dates. In the engine, no.
_CUT_RANGES = {"DROP", "TAKE", "TRIMRANGE", "_TRO_ALL", "_TRO_LEADING", "_TRO_TRAILING"}


class _NoReferenceError(Exception):
    """A function that gives a reference gives this error value instead."""

    def __init__(self, node: Constant) -> None:
        self.node = node


class Evaluator:
    """`need` hears of each area before it is read, and raises if any of its cells is `waiting`."""

    def __init__(
        self,
        book: Workbook,
        binder: Binder,
        subtotals: CellMap,
        waiting: CellMap,
        need: Callable[[Area], None],
    ) -> None:
        self._book, self._binder, self._subtotals, self._need = book, binder, subtotals, need
        self.ranges = RangeReader(book, self.value_of, waiting)
        self.engine = EngineBook(book, self.ranges)
        self._results: dict[Hashable, Array | Constant] = {}
        self._at, self._moment = Address(0, 1, 1), Moment()
        self.fresh: dict[Address, Value] = {}  # where it is not the stored value
        self.filled: dict[Address, Area] = {}  # by each array, now
        # What the engine was asked on the way to the present formula's value, with its answers.
        self.steps: list[tuple[Expression, Grid | None]] = []
        self.passed: list[Area] = []  # to our functions
        self.refusal: ErrorValue | None = None  # that one of our functions gave

    def value_of(self, cell: Address) -> Value:
        return self.fresh[cell] if cell in self.fresh else self._book.stored(cell)

    def close(self) -> None:
        self.engine.close()

    def store(self, cell: Address, value: Value) -> None:
        stored = self._book.stored(cell)
        if type(value) is not type(stored) or value != stored:
            self.fresh[cell] = value
            self.engine.set(cell, value)

    def resolve(self, expression: Expression, at: Address, moment: Moment) -> Expression:
        """The expression with our calls made and its dynamic references followed."""
        self._at, self._moment = at, moment
        self.steps, self.passed, self.refusal = [], [], None
        resolved = self._resolve(expression)
        for area in precedents(resolved):
            self._need(area)
        return resolved

    def evaluate(self, resolved: Expression) -> Grid:
        match sole(resolved):
            case Constant(value):
                return [[value]]
            case Array(grid):
                return grid
            case Reference(area, 1):
                self._need(area)
                return values_in(area, self._book, self.fresh)
        self._check_for_engine(resolved)
        grid = self.engine.evaluate(resolved, self._at)
        self.steps.append((resolved, grid))
        return grid

    def _check_for_engine(self, resolved: Expression) -> None:
        for area in precedents(resolved):
            self._need(area)
        for call in calls(resolved):
            if call.name in SUBTOTALS and call.arguments:
                check_subtotal(call, self._book, self._subtotals)

    def _resolve(self, expression: Expression) -> Expression:
        return tuple(map(self._resolve_node, expression))

    def _resolve_node(self, node: Node) -> Node:
        if not isinstance(node, Call | Unsupported):
            return node
        if isinstance(node, Call) and node.name == "IF":
            node = self._without_idle_calls(node)
        arguments = tuple(map(self._resolve, node.arguments))
        if any(map(is_not, chain(*arguments), chain(*node.arguments))):
            node = replace(node, arguments=arguments)
        if isinstance(node, Unsupported):
            return node
        if node.is_ours or node.name in DYNAMIC_REFERENCES:
            if has_open_parameter(node):
                if node.name == SPAN:
                    return node
                raise UnsupportedError(
                    f"has {node.name} inside a LAMBDA that MAP, BYROW or the like calls"
                )
            try:
                return self._call_ours(node) if node.is_ours else self._resolve_reference(node)
            except _NoReferenceError as instead:
                return instead.node
        if node.name in (BRACKETS, NAMED) and isinstance(inner := sole((node,)), Reference):
            return inner
        if node.name in ("INDEX", "SINGLE", IN_LINE):
            return _picked(node, self._at)
        if node.name in SKIP_TEXT_IN_CELLS and not has_open_parameter(node):
            return replace(node, arguments=tuple(map(self._as_cell, node.arguments)))
        return at_moment(node, self._moment, self._book.epoch)

    def _without_idle_calls(self, call: Call) -> Call:
        """As in Excel, our functions are not called in the branch that IF does not take."""
        branches = call.arguments[1:]
        if not any(map(calls_ours, branches)):
            return call
        if len(branches) > 2 or not call.arguments[0] or has_open_parameter(call):
            return call
        match self.evaluate(self._resolve(call.arguments[0])):
            case [[bool(holds)]]:
                kept = (b if holds != at else (BAD_VALUE,) for at, b in enumerate(branches))
                return replace(call, arguments=((Constant(holds),), *kept))
        return call

    def _as_cell(self, argument: Expression) -> Expression:
        """The engine gives a looked-up cell as its value, so SUM would add a "5" stored as text."""
        if any(call.name in LOOK_UP_A_CELL for call in calls(argument)):
            node = sole(argument)
            if isinstance(node, Call) and (area := self._locate(argument)) and area.size == 1:
                return (Reference(area),)
        return argument

    def _call_ours(self, call: Call) -> Node:
        arguments = [self._argument(argument) for argument in call.arguments]
        # Python takes TRUE for 1, and their texts tell them apart.
        key = (call.name, *(repr(a) if isinstance(a, Constant) else a for a in arguments))
        if key not in self._results:
            self._results[key] = call_function(call.name, arguments, self._book, self.fresh)
        result = self._results[key]
        if isinstance(result, Constant) and isinstance(result.value, ErrorValue):
            self.refusal = result.value
        return result

    def _argument(self, expression: Expression) -> Argument:
        node = sole(expression) if expression else Constant(None)
        if isinstance(node, Constant | Array):
            return node
        if area := self._locate(expression):
            self._need(area)
            self.passed.append(area)
            return area
        if isinstance(node, Call) and node.name in _CUT_RANGES:
            self._refuse_dates(node)
        # The engine would turn the blanks of an array into zeros.
        each = Parameter(0)  # the binder counts from 1
        marked = Call("IF", ((Call("ISBLANK", ((each,),)),), (Constant(_BLANK_MARK),), (each,)))
        grid = self.evaluate((Call("LET", ((each,), expression, (marked,))),))
        if grid == [[ErrorValue("#SPILL!")]]:
            raise UnsupportedError("calculates with whole columns inside a KAPPA function")
        if len(grid) == len(grid[0]) == 1 and grid[0][0] != _BLANK_MARK:
            return Constant(grid[0][0])
        return Array([[None if value == _BLANK_MARK else value for value in row] for row in grid])

    def _refuse_dates(self, call: Call) -> None:
        for area in precedents((call,)):
            if any(area.overlaps(cell.area) for cell in self._book.sheets[area.sheet].cells.dates):
                raise UnsupportedError("passes on part of a range that has cells shown as dates")

    def _locate(self, expression: Expression) -> Area | None:
        match sole(expression):
            case Reference(area, 1):
                return area
            case Reference():
                raise UnsupportedError("has a range across sheets where one range is needed")
            case Call(name) if name not in GIVE_REFERENCES and name not in ("SINGLE", IN_LINE):
                return None
            case Constant() | Array():
                return None
            case None if _is_union(expression):
                raise UnsupportedError("has separate blocks of cells where one range is needed")
        self._check_for_engine(expression)
        self.steps.append((place_of(expression), None))
        return self.engine.locate(expression, self._at)

    def _resolve_reference(self, call: Call) -> Node:
        match call.name, call.arguments:
            case ":", (first, last):
                one, other = self._area(first), self._area(last)
                return Reference(one.joined(other)) if one.sheet == other.sheet else BAD_VALUE
            case "ANCHORARRAY", (anchor,):
                cell = self._area(anchor).corner
                self._need(cell.area)
                formula = self._book.formulas.get(cell)
                return Reference(self.filled.get(cell, formula.area)) if formula else BAD_REFERENCE
            case "OFFSET", (start, *numbers) if 2 <= len(numbers) <= 4:
                return self._for_each(call.name, partial(_offset, self._area(start)), numbers)
            case "INDIRECT", (_,) | (_, _):
                return self._for_each(call.name, self._indirect, call.arguments)
        raise UnsupportedError(f"calls {call.name} with the wrong number of arguments")

    def _for_each(
        self, name: str, refer: Callable[..., Node], arguments: Sequence[Expression]
    ) -> Node:
        """Given arrays, OFFSET and INDIRECT make many references, which we can only list."""
        grids: list[Grid] = [self.evaluate(each) if each else [[_OMITTED]] for each in arguments]
        found = []
        for row in range(max(map(len, grids))):
            for column in range(max(len(grid[0]) for grid in grids)):
                values = [element(grid, row, column) for grid in grids]
                error = next((value for value in values if isinstance(value, ErrorValue)), None)
                found.append(Constant(error) if error else refer(*values))
        if len(found) == 1:
            return found[0]
        return Unsupported(f"gives {name} an array", tuple((node,) for node in found))

    def _indirect(self, text: Value, is_a1: Value = True) -> Node:
        if not isinstance(text, str) or text == _OMITTED:
            return BAD_REFERENCE
        if isinstance(is_a1, str) and is_a1 != _OMITTED:
            raise UnsupportedError("gives INDIRECT text in place of TRUE or FALSE")
        if is_a1 in (False, _OMITTED):
            text = r1c1_as_a1(text, self._at)
        try:
            is_one_word = [type(node) for node in parse(text)] == [Operand]
        except UnsupportedError:
            is_one_word = False
        if not is_one_word:
            return BAD_REFERENCE
        match sole(self._binder.bind(text, self._at, self._at)):
            case Unsupported(cause) if not cause.startswith(LINKS_OUT):
                return BAD_REFERENCE
            case Reference() | Unsupported() as found:
                return found
            case Call(":") as span:
                return self._resolve_node(span)
        return BAD_REFERENCE

    def _area(self, expression: Expression) -> Area:
        if area := self._locate(expression):
            return area
        value = self.evaluate(expression)[0][0] if expression else None
        raise _NoReferenceError(Constant(value) if isinstance(value, ErrorValue) else BAD_VALUE)


def _offset(start: Area, *given: Value) -> Node:
    numbers = [0, 0, start.height, start.width]
    for index, value in enumerate(given):
        if value != _OMITTED:
            if isinstance(value, str) and not value.strip().lstrip("-").isalnum():
                raise UnvouchedError(REGIONAL)
            number = value if isinstance(value, float | bool) else number_in(value)
            if number is None:
                return BAD_VALUE
            numbers[index] = int(number)
    down, across, height, width = numbers
    if height < 0 or width < 0:
        raise UnsupportedError("gives OFFSET a negative height or width")
    corner = Address(start.sheet, start.top + down, start.left + across)
    area = corner.area.resized(height, width)
    return Reference(area) if area.is_on_sheet else BAD_REFERENCE


def _is_union(expression: Expression) -> bool:
    match expression:
        case (Call(name, (inner,)),) if name in (BRACKETS, NAMED):
            return _is_union(inner)
    return "," in expression


def _picked(call: Call, at: Address) -> Node:
    """INDEX(KAPPA_CI(t),1,2) and @ without the engine, which would have to be given the array."""
    match call.name, [sole(argument) for argument in call.arguments]:
        case "INDEX", [Constant(ErrorValue()) as error, *_]:
            return error
        case "INDEX", [Array(grid), Constant(float(row)), Constant(float(column))]:
            if int(row) > len(grid) or int(column) > len(grid[0]):
                return BAD_REFERENCE
            if row >= 1 and column >= 1:
                return Constant(grid[int(row) - 1][int(column) - 1])
        case ("SINGLE", [Constant() as value]) | ("@", [Constant() | Array() as value]):
            return value
        case "SINGLE", [Array(grid)]:
            return Constant(grid[0][0])
        case "SINGLE" | "@", [Reference(area, 1)]:
            return in_line(area, at)
    return call
