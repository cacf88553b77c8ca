"""Vouching for each cell's result, with as few checks as the copies of one formula need."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cache

from kappa_xl.recompute.errors import UnvouchedError
from kappa_xl.recompute.evaluation.evaluator import Evaluator
from kappa_xl.recompute.evaluation.plain_formulas import conditions_of
from kappa_xl.recompute.evaluation.regions import REGIONAL
from kappa_xl.recompute.evaluation.traits import as_entry
from kappa_xl.recompute.evaluation.vouching import Vouching, errors_in
from kappa_xl.recompute.formulas.functions import WITH_CRITERIA
from kappa_xl.recompute.formulas.syntax import Array, Constant, Expression, sole
from kappa_xl.recompute.graph.dependencies import DependencyGraph
from kappa_xl.xlsx.cells import Address, Area, Grid, Value
from kappa_xl.xlsx.worksheet import Kind


class Verifier:
    """Each method is called just after the evaluator has calculated the cell.

    `resolved` is then its expression, or None for a copy that went straight to the engine.
    """

    def __init__(
        self,
        graph: DependencyGraph,
        evaluator: Evaluator,
        precedents: Mapping[Address, Iterable[Area]],
    ) -> None:
        self._graph, self._evaluator, self._precedents = graph, evaluator, precedents
        self._vouching = Vouching(evaluator.engine, evaluator.ranges)
        self._conditions = cache(lambda original: conditions_of(original.expression))
        self._vouched: set[Hashable] = set()

    def other_regions(
        self, cell: Address, resolved: Expression | None, grid: Grid
    ) -> dict[str, Grid]:
        """Return the result in each region that spells it with other marks.

        Raises UnvouchedError unless every spreadsheet would give it.
        """
        if self._is_plain(cell) and not errors_in(grid):
            return {}
        if resolved is None:
            return self._check_copy(cell, grid)
        if any(self._vouching.regional_cells(self._evaluator.passed)):
            raise UnvouchedError(REGIONAL)
        for expression, answer in self._evaluator.steps:
            if expression is not resolved:
                self._vouching.check_step(expression, cell, answer)
        if isinstance(sole(resolved), Constant | Array):
            return {}
        return self._vouching.check(resolved, cell, grid)

    def doubt_on_criteria(self, cell: Address, resolved: Expression | None) -> str | None:
        """Return why the engine's agreement with a stored count is no proof, if it is none."""
        original = self._graph.originals[cell]
        if not original.functions & WITH_CRITERIA or self._is_plain(cell):
            return None
        if resolved is None:
            asked = [original.tree_at(cell)]
        else:
            asked = [expression for expression, _ in self._evaluator.steps]
        doubts = (self._vouching.doubt_on_criteria(expression, cell) for expression in asked)
        return next(filter(None, doubts), None)

    def note_spellings(self, cell: Address, spellings: dict[str, Value]) -> None:
        """Remember how other regions spell a text that we wrote, for the cells that read it."""
        self._vouching.spellings[cell] = spellings

    def _is_plain(self, cell: Address) -> bool:
        """Whether it is a plain formula over plain values, which needs no check."""
        original = self._graph.originals[cell]
        is_simple = original.is_for_the_engine_alone and original.formula.kind is Kind.PLAIN
        conditions = is_simple and self._conditions(original)
        if not conditions:
            return False
        traits = self._evaluator.ranges.traits
        return not any(
            traits(area) & (conditions.cells if area.is_cell else conditions.ranges)
            for area in self._precedents[cell]
        )

    def _check_copy(self, cell: Address, grid: Grid) -> dict[str, Grid]:
        """Many copies only repeat what an earlier one did."""
        original, areas = self._graph.originals[cell], self._precedents[cell]
        value_of = self._evaluator.value_of
        given = (as_entry(value_of(area.corner)) if area.is_cell else area for area in areas)
        case = (original, grid[0][0], *given)
        if case in self._vouched and not any(self._vouching.regional_cells(areas)):
            return {}
        others = self._vouching.check(original.tree_at(cell), cell, grid)
        if not others:
            self._vouched.add(case)
        return others
