"""Giving the engine less to read, where a formula in every row would have it read whole columns.

Nothing here decides what matches a criterion. A shortcut only leaves out the rows that cannot
match, lets one row stand for those that are the same, or uses an earlier answer of the engine.
"""

import re
from collections.abc import Callable, Hashable, Sequence
from operator import is_
from typing import TypeAlias

from kappa_xl.recompute.evaluation.contents import RangeReader, Row, Tally
from kappa_xl.recompute.evaluation.traits import Trait, as_entry, traits_of
from kappa_xl.recompute.formulas.functions import (
    COUNT_OR_SUM_IF,
    FIND_EXACTLY,
    RUN_DOWN,
    TALL,
    WITH_SHORTCUT,
    criteria_positions,
    is_exact_lookup,
)
from kappa_xl.recompute.formulas.syntax import (
    BRACKETS,
    Array,
    Call,
    Constant,
    Expression,
    Node,
    Parameter,
    Reference,
    sole,
    walk,
)
from kappa_xl.xlsx.cells import Area, Grid, Value

Evaluate: TypeAlias = Callable[[Expression], Grid]

# The engine takes a formula of some thousands of characters.
_MOST_TERMS = 40
_BLOCK_HEIGHT = 64
_WILDCARD = re.compile(r"[*?~]")
_NUMBER_OR_DIGITS = Trait.NUMBER | Trait.DIGITS
_NUMBER_OR_ERROR = Trait.NUMBER | Trait.ERROR
_NO_MERE_LABEL = Trait.CONVERTIBLE | Trait.MORE_THAN_A_LABEL


class Shortcuts:
    def __init__(self, ranges: RangeReader) -> None:
        self._ranges = ranges
        self._asked: set[Hashable] = set()
        self._answers: dict[Hashable, Value] = {}
        self._block_totals: dict[tuple[str, Area], list[Value]] = {}
        self._totals_so_far: dict[Hashable, tuple[int, Value]] = {}

    def applied(self, expression: Expression, evaluate: Evaluate, region: str) -> Expression:
        """Return an expression with the same value, which is this one if it has no shortcut."""
        if Call not in map(type, expression):
            return expression
        nodes = [
            self._call(node, evaluate, region) if isinstance(node, Call) else node
            for node in expression
        ]
        return expression if all(map(is_, nodes, expression)) else tuple(nodes)

    def _call(self, call: Call, evaluate: Evaluate, region: str) -> Node:
        arguments = tuple([self.applied(each, evaluate, region) for each in call.arguments])
        if not all(map(is_, arguments, call.arguments)):
            call = Call(call.name, arguments)
        if call.name not in WITH_SHORTCUT:
            return call
        tall = next(filter(None, map(_tall_range, arguments)), None)
        if tall and call.name in RUN_DOWN and _is_running(call):
            return self._continued(call, tall, evaluate)
        if tall is None or self._ranges.filled_height(tall) < TALL:
            return call
        if call.name in FIND_EXACTLY:
            return self._narrowed_lookup(call, evaluate)
        question = self._question(call, region)
        if question in self._answers:
            return Constant(self._answers[question])
        if call.name in COUNT_OR_SUM_IF:
            call = self._tallied(call, evaluate, region)
        # To ask for it alone costs more than it saves, unless it is asked again.
        if question in self._asked:
            self._answers[question] = evaluate((call,))[0][0]
            return Constant(self._answers[question])
        if question:
            self._asked.add(question)
        return call

    def _question(self, call: Call, region: str) -> Hashable:
        """Return what a call's one value depends on, or None if that is not plain to see."""
        criteria = [criterion for _, criterion in criteria_positions(call)]
        given: list[Hashable] = [region, call.name]
        for position, argument in enumerate(call.arguments):
            match sole(argument):
                case Constant(value):
                    given.append(as_entry(value))
                case Reference(area, 1) if position not in criteria:
                    given.append(area)
                case Reference(area, 1) if area.is_cell:
                    given.append(as_entry(self._ranges.value_of(area.corner)))
                case _:
                    return None
        return tuple(given)

    def _one_value(self, argument: Expression, evaluate: Evaluate) -> Constant | None:
        node = sole(argument)
        if isinstance(node, Reference) and node.sheets == 1 and node.area.is_cell:
            return Constant(self._ranges.value_of(node.area.corner))
        if isinstance(node, Constant):
            return node
        if isinstance(node, Reference | Array):
            return None
        if not argument or any(isinstance(node, Parameter) for node in walk(argument)):
            return None
        grid = evaluate(argument)
        return Constant(grid[0][0]) if len(grid) == len(grid[0]) == 1 else None

    def _tallied(self, call: Call, evaluate: Evaluate, region: str) -> Call:
        """Return COUNTIF or its like as a sum over the distinct rows that may match."""
        criteria = {criterion: tested for tested, criterion in criteria_positions(call)}
        positions = [at for at in range(len(call.arguments)) if at not in criteria]
        columns = [area for at in positions if (area := _tall_range(call.arguments[at]))]
        shapes = {(column.height, column.width) for column in columns}
        if not criteria or len(columns) < len(positions) or shapes != {(columns[0].height, 1)}:
            return call
        wanted = {}
        for criterion, tested in criteria.items():
            if (constant := self._one_value(call.arguments[criterion], evaluate)) is None:
                return call
            wanted[positions.index(tested)] = constant.value
        tally, height = self._ranges.tally(columns), columns[0].height
        rows = self._rows_that_may_match(tally, columns, wanted)
        if len(rows) > _MOST_TERMS:
            key = (region, call.name, *map(as_entry, wanted.values()))
            return self._resumed(call, dict(zip(positions, columns, strict=True)), key, evaluate)
        terms: list[Expression] = [("0",)]
        for row in rows:
            if count := tally.count(row, height):
                arguments, offset = list(call.arguments), tally.first_offsets[row]
                for position, column in zip(positions, columns, strict=True):
                    arguments[position] = (_rows_of(column, offset, offset),)
                terms.append((f"{count}*", Call(call.name, tuple(arguments))))
        return Call("SUM", tuple(terms))

    def _resumed(
        self, call: Call, columns: dict[int, Area], criteria: Hashable, evaluate: Evaluate
    ) -> Call:
        """Return a group's running SUMIF as its last total and the rows that have come since."""
        if not all(_is_running_range(call.arguments[at]) for at in columns):
            return call
        [height] = {column.height for column in columns.values()}
        key = (criteria, *(column.corner for column in columns.values()))
        done, total = self._totals_so_far.get(key, (0, 0.0))
        if done > height:
            return call
        if done < height:
            rest = list(call.arguments)
            for position, column in columns.items():
                rest[position] = (_rows_of(column, done, height - 1),)
            terms = (Constant(total),), (Call(call.name, tuple(rest)),)
            total = evaluate((Call("SUM", terms),))[0][0]
            self._totals_so_far[key] = height, total
        return Call("SUM", ((Constant(total),),))

    def _rows_that_may_match(
        self, tally: Tally, columns: Sequence[Area], wanted: dict[int, Value]
    ) -> Sequence[Row]:
        choices = [
            tally.rows_like(at, value)
            for at, value in wanted.items()
            if self._matches_only_its_like(value, columns[at])
        ]
        if not choices:
            return list(tally.first_offsets)
        fewest, *others = sorted(choices, key=len)
        if len(fewest) > _MOST_TERMS:
            for other in map(set, others):
                fewest = [row for row in fewest if row in other]
        return fewest

    def _matches_only_its_like(self, criterion: Value, column: Area) -> bool:
        traits = traits_of(criterion)
        if traits & _NUMBER_OR_DIGITS:
            return not self._ranges.traits(column) & Trait.CONVERTIBLE
        is_text = isinstance(criterion, str) and criterion != ""
        return is_text and not traits & _NO_MERE_LABEL

    def _narrowed_lookup(self, call: Call, evaluate: Evaluate) -> Call:
        """Return an exact lookup over just the rows where the first match may be."""
        table = _tall_range(call.arguments[1]) if is_exact_lookup(call) else None
        if table is None or (table.width > 1 and call.name != "VLOOKUP"):
            return call
        results = _tall_range(call.arguments[2]) if call.name == "XLOOKUP" else table
        if results is None or results.height != table.height:
            return call
        wanted = self._one_value(call.arguments[0], evaluate)
        if wanted is None or not wanted.value or _WILDCARD.search(str(wanted.value)):
            return call
        tally = self._ranges.tally([table.resized(table.height, 1)])
        offsets = [tally.first_offsets[row] for row in tally.rows_like(0, wanted.value)]
        offsets = [offset for offset in offsets if offset < table.height] or [0]
        # At least two rows, since the engine reads a single cell as a value and not as a table.
        first = min(*offsets, table.height - 2)
        last = max(*offsets, first + 1)
        arguments = list(call.arguments)
        arguments[1] = (_rows_of(table, first, last),)
        if call.name == "XLOOKUP":
            arguments[2] = (_rows_of(results, first, last),)
        narrowed = Call(call.name, tuple(arguments))
        return Call(BRACKETS, ((f"{first}+", narrowed),)) if call.name == "MATCH" else narrowed

    def _continued(self, call: Call, area: Area, evaluate: Evaluate) -> Call:
        """Return a running total as that of whole blocks, which is remembered, and the rest."""
        totals = self._block_totals.setdefault((call.name, area.resized(1, area.width)), [0.0])
        blocks = (area.height - 1) // _BLOCK_HEIGHT
        while len(totals) <= blocks:
            down_to_block = area.resized(len(totals) * _BLOCK_HEIGHT, area.width)
            total = self._continued(call, down_to_block, evaluate)
            totals.append(evaluate((total,))[0][0])
        done = blocks * _BLOCK_HEIGHT
        earlier, rest = (Constant(totals[blocks]),), (_rows_of(area, done, area.height - 1),)
        if call.name not in ("MAX", "MIN"):
            return Call("SUM", (earlier, (Call(call.name, (rest,)),)))
        # Over no numbers these give 0, which must not be taken for one of them.
        if done and self._ranges.traits(area.resized(done, area.width)) & _NUMBER_OR_ERROR:
            return Call(call.name, (earlier, rest))
        return Call(call.name, (rest,))


def _is_running(call: Call) -> bool:
    return len(call.arguments) == 1 and _is_running_range(call.arguments[0])


def _is_running_range(argument: Expression) -> bool:
    reference = sole(argument)
    return isinstance(reference, Reference) and reference.is_running


def _tall_range(argument: Expression) -> Area | None:
    node = sole(argument)
    is_tall = isinstance(node, Reference) and node.sheets == 1 and node.area.height >= TALL
    return node.area if isinstance(node, Reference) and is_tall else None


def _rows_of(area: Area, first: int, last: int) -> Reference:
    """Return the rows of an area from one offset to another."""
    return Reference(Area(area.sheet, area.top + first, area.left, area.top + last, area.right))
