"""Calculating formulas in the order of their needs, and tracking what each one rests on."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from kappa_xl.recompute.cell_map import CellMap
from kappa_xl.recompute.errors import UnsupportedError, UnvouchedError
from kappa_xl.recompute.evaluation.arrays import element, is_stored, lay_out
from kappa_xl.recompute.evaluation.evaluator import Evaluator
from kappa_xl.recompute.evaluation.regions import spelled_like
from kappa_xl.recompute.formulas.syntax import Expression
from kappa_xl.recompute.formulas.volatile import (
    OTHER_MOMENTS,
    VOLATILE,
    Moment,
    could_have_been,
    is_random,
)
from kappa_xl.recompute.graph.dependencies import DependencyGraph
from kappa_xl.recompute.graph.verifier import Verifier
from kappa_xl.recompute.values import shown, shown_apart
from kappa_xl.xlsx.cells import Address, Area, ErrorValue, Grid, Value
from kappa_xl.xlsx.worksheet import Kind


class Doubt(NamedTuple):
    """Why a cell's value cannot be vouched for: the cell at fault, and what is wrong with it."""

    source: Address
    cause: str
    has_value: bool  # computed from a stored value that we cannot check, or is that value


class _NotReadyError(Exception):
    """An area turned out to be needed, and has formulas that are still to be calculated."""

    def __init__(self, area: Area) -> None:
        self.area = area


class _InheritedError(Exception):
    """A cell that is needed has no value that can be used."""

    def __init__(self, doubt: Doubt) -> None:
        self.doubt = doubt


class _UnconfirmedError(Exception):
    """The stored value stays and is used by other cells, but we cannot confirm it."""


class Calculation:
    """`reach` gives the cells that each formula fills, or may come to fill."""

    def __init__(self, graph: DependencyGraph, reach: Mapping[Address, Area]) -> None:
        self._graph, self._book, self._reach = graph, graph.book, reach
        self.precedents: dict[Address, dict[Area, None]] = {}  # sets that keep their order
        self.doubts: dict[Address, Doubt] = {}
        self.changes: dict[Address, dict[Address, Value]] = {}  # by formula, then by cell
        self.results: set[Address] = set()  # KAPPA cells, and all cells downstream
        self.resolved: set[Address] = set()  # all their precedents are known
        self.moving: dict[Address, str] = {}  # kept, because this volatile function moves them
        self._formula_cells = CellMap((cell.area, cell) for cell in reach)
        for cell, area in reach.items():
            if not area.is_cell:
                self._formula_cells.add(area, cell)
        self._waiting = self.formula_cells()
        rich = graph.book.rich_values
        self._rich = CellMap((c.area, c) for c in rich if not self._waiting.any_in(c.area))
        self._without_value, self._doubtful = CellMap(), CellMap()
        self._changed, self._result_cells = CellMap(), CellMap()
        self._reading: dict[Area, None] = {}
        self.evaluator = Evaluator(
            graph.book, graph.binder, graph.subtotals, self._waiting, self._need
        )
        self._verifier = Verifier(graph, self.evaluator, self.precedents)

    def formula_cells(self) -> CellMap:
        return self._formula_cells.copy()

    def settle(self, cell: Address) -> None:
        """Calculate a formula after all it needs. Chains are long, so this does not recurse."""
        if cell in self.precedents:
            return
        stack = [self._steps(cell)]
        while stack:
            needed = next(stack[-1], None)
            if needed is None:
                stack.pop()
            else:
                stack.append(self._steps(needed))

    def _steps(self, cell: Address) -> Iterator[Address]:
        """Calculates one formula, and yields each other formula that must be calculated first."""
        expression = self._graph.expressions[cell]
        reads = self.precedents[cell] = {}
        try:
            wanted: Iterable[Area] = self._graph.precedents[cell]
            while True:
                reads.update(dict.fromkeys(wanted))
                yield from self._wait_for(wanted, cell)
                try:
                    self._calculate(cell, expression)
                    break
                except _NotReadyError as pending:
                    wanted = [pending.area]
        except _InheritedError as inherited:
            self._doubt(cell, inherited.doubt)
        except UnsupportedError as error:
            self._doubt(cell, Doubt(cell, str(error), self._may_keep(cell)))
        except _UnconfirmedError as error:
            self._doubt(cell, Doubt(cell, str(error), True))
        except UnvouchedError as error:
            self._doubt(cell, Doubt(cell, str(error), False))
        if self._is_result(cell):
            self.results.add(cell)
            self._result_cells.add(self._reach[cell], cell)
        self._waiting.remove(self._reach[cell], cell)

    def _wait_for(self, areas: Iterable[Area], cell: Address) -> Iterator[Address]:
        is_circular = False
        for area in areas:
            while needed := self._waiting.any_in(area):
                if needed in self.precedents:
                    is_circular = True
                    break
                yield needed
        if is_circular:
            raise _InheritedError(Doubt(cell, "is part of a circular reference", False))

    def _need(self, area: Area) -> None:
        if area not in self._reading:
            raise _NotReadyError(area)

    def _calculate(self, cell: Address, expression: Expression) -> None:
        reads = self._reading = self.precedents[cell]
        if lost := self._without_value.any_in_all(reads):
            raise _InheritedError(self.doubts[lost])
        original = self._graph.originals[cell]
        is_plain_copy = cell != original.cell and original.is_for_the_engine_alone
        resolved = (
            expression if is_plain_copy else self.evaluator.resolve(expression, cell, Moment())
        )
        self.resolved.add(cell)
        if rich := self._rich.any_in_all(reads):
            raise UnsupportedError(f"reads a picture or data type in {self._book.place(rich)}")
        function = min(original.functions & VOLATILE, default=None)
        if function and self._keeps_moving_value(cell, expression, function):
            self.moving[cell] = function
        elif is_plain_copy:
            self._store(cell, None, self.evaluator.engine.evaluate(expression, cell))
        else:
            self._store(cell, resolved, self.evaluator.evaluate(resolved))
        if doubtful := self._doubtful.any_in_all(reads):
            self._doubt(cell, self.doubts[doubtful])

    def _keeps_moving_value(self, cell: Address, expression: Expression, function: str) -> bool:
        """A volatile formula is renewed with its inputs, and not because time has passed."""
        if self._graph.is_missing(cell) or self._changed.any_in_all(self.precedents[cell]):
            return False
        is_result = self._is_result(cell)
        is_one_cell = self._reach[cell].size == 1 and cell not in self._graph.kappa_cells
        if not is_result and (is_random(expression) or not is_one_cell):
            return True
        grids = [
            self.evaluator.evaluate(self.evaluator.resolve(expression, cell, moment))
            for moment in (Moment(), *OTHER_MOMENTS)
        ]
        if is_result and grids.count(grids[0]) == len(grids):
            return False
        if is_one_cell and could_have_been(self._book.stored(cell), [g[0][0] for g in grids]):
            return True
        raise UnsupportedError(f"depends on {function}, so its stored value cannot be checked")

    def _store(self, cell: Address, resolved: Expression | None, grid: Grid) -> None:
        """`resolved` is None for a copy that went straight to the engine."""
        formula = self._book.formulas[cell]
        area, values = lay_out(grid, formula, self._book, self.evaluator.fresh)
        is_disturbed = bool(self._changed.any_in_all(self.precedents[cell]))
        differing = self._differing(values)
        if is_disturbed or differing:
            try:
                others = self._verifier.other_regions(cell, resolved, grid)
            except UnvouchedError:
                if self._stored_value_stands(cell, is_disturbed):
                    self._refuse_to_overrule(cell, differing)
                raise
            if others:
                values = self._spelled_as_stored(area, values, others)
                differing = self._differing(values)
            self._check_may_replace(cell, differing, is_disturbed)
        elif reason := self._verifier.doubt_on_criteria(cell, resolved):
            raise _UnconfirmedError(reason)
        if formula.kind is not Kind.PLAIN:
            self.evaluator.filled[cell] = area
        for each, value in values.items():
            self.evaluator.store(each, value)
        if differing:
            self.changes[cell] = differing
            for each in differing:
                self._changed.add(each.area, cell)

    def _spelled_as_stored(
        self, area: Area, values: dict[Address, Value], others: dict[str, Grid]
    ) -> dict[Address, Value]:
        """Return the values, with the workbook's own decimal mark in each text."""
        values = values.copy()
        for each in area.cells():
            row, column = each.row - area.top, each.column - area.left
            spellings = {region: element(grid, row, column) for region, grid in others.items()}
            stored = self._book.stored(each)
            values[each] = spelled_like(stored, [values[each], *spellings.values()])
            if values[each] != stored and len({values[each], *spellings.values()}) > 1:
                self._verifier.note_spellings(each, spellings)
        return values

    def _stored_value_stands(self, cell: Address, is_disturbed: bool) -> bool:
        """Whether a plain formula's value is the spreadsheet's own word on the present inputs."""
        return self._book.was_saved_as_calculated and not (
            is_disturbed or cell in self._graph.kappa_cells or self._graph.is_missing(cell)
        )

    def _check_may_replace(
        self, cell: Address, differing: dict[Address, Value], is_disturbed: bool
    ) -> None:
        if self._stored_value_stands(cell, is_disturbed):
            self._refuse_to_overrule(cell, differing)
        if not (self._book.was_saved_as_calculated and cell in self._graph.kappa_cells):
            return
        for each, fresh in differing.items():
            stored = self._book.stored(each)
            # The formula may hide the error, as IFERROR does.
            error = fresh if isinstance(fresh, ErrorValue) else self.evaluator.refusal
            if error and stored is not None and not isinstance(stored, ErrorValue):
                raise UnvouchedError(
                    f"stores {shown(stored)}{_within(cell, each)}, but now comes to {error.code}. "
                    "A saved result is never replaced by an error"
                )

    def _refuse_to_overrule(self, cell: Address, differing: dict[Address, Value]) -> None:
        """Raise if any value differs from the stored one."""
        for each, fresh in differing.items():
            stored_text, fresh_text = shown_apart(self._book.stored(each), fresh)
            raise _UnconfirmedError(
                f"stores {stored_text}{_within(cell, each)}, where the formula engine gives "
                f"{fresh_text}. The workbook was saved as calculated, so its own value stays"
            )

    def _differing(self, values: dict[Address, Value]) -> dict[Address, Value]:
        """Return the values that the file does not hold already."""
        return {at: value for at, value in values.items() if not is_stored(value, at, self._book)}

    def _is_result(self, cell: Address) -> bool:
        return cell in self._graph.kappa_cells or bool(
            self._result_cells.any_in_all(self.precedents[cell])
        )

    def _may_keep(self, cell: Address) -> bool:
        """Whether a stored value that we cannot check may still be used by other cells."""
        return not (
            self._graph.is_missing(cell)
            or self._is_result(cell)
            or self._changed.any_in_all(self.precedents[cell])
        )

    def _doubt(self, cell: Address, doubt: Doubt) -> None:
        self.doubts[cell] = doubt
        (self._doubtful if doubt.has_value else self._without_value).add(self._reach[cell], cell)


def _within(formula: Address, cell: Address) -> str:
    return "" if cell == formula else f" in {cell.a1}"
