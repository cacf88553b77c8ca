"""Which formulas are calculated: KAPPA cells, cells with no value, and those linked to them."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass

from kappa_xl.core.errors import InputError
from kappa_xl.recompute.cell_map import CellMap
from kappa_xl.recompute.graph.calculation import Calculation
from kappa_xl.recompute.graph.dependencies import DependencyGraph
from kappa_xl.recompute.graph.dependents import Dependents
from kappa_xl.recompute.graph.withholding import withheld_changes
from kappa_xl.xlsx.cells import Address, Area

_MAX_ROUNDS = 20


@dataclass(frozen=True)
class Scope:
    calculation: Calculation
    cells: set[Address]  # every formula whose value we answer for
    essential: set[Address]  # KAPPA cells, the cells downstream, and all that those read
    opaque: set[Address]  # formulas that may be downstream, for all we can tell
    withheld: dict[Address, Address]  # changes that are not written, and the formula that bars each


def calculate(graph: DependencyGraph) -> Scope:
    """A spill that grows may fill cells that were read as blank, and then we start again."""
    reach = {cell: formula.area for cell, formula in graph.book.formulas.items()}
    for _ in range(_MAX_ROUNDS):
        calculation = Calculation(graph, reach)
        with contextlib.closing(calculation.evaluator):
            scope = _one_round(graph, calculation, reach)
        filled = calculation.evaluator.filled
        grown = reach | {cell: reach[cell].joined(area) for cell, area in filled.items()}
        if grown == reach:
            return scope
        for area in map(grown.__getitem__, filled):
            sheet = graph.book.sheets[area.sheet].cells
            sheet.last_row = max(sheet.last_row, area.bottom)
            sheet.last_column = max(sheet.last_column, area.right)
        reach = grown
    raise InputError("The workbook's spilled arrays keep growing. Recalculate it in Excel.")


def _one_round(
    graph: DependencyGraph, calculation: Calculation, reach: dict[Address, Area]
) -> Scope:
    # Only by evaluating INDIRECT and OFFSET can we tell whether they lead to a KAPPA cell.
    for cell in graph.with_dynamic_references:
        calculation.settle(cell)
    dependents = Dependents(
        (area, cell)
        for cell, named in graph.precedents.items()
        for area in calculation.precedents.get(cell) or named
    )
    results = _downstream(graph.kappa_cells, dependents, reach)
    unvisited = calculation.formula_cells()
    essential = _upstream(results, calculation, unvisited, reach)
    missing = filter(graph.is_missing, graph.expressions.keys() - essential)
    cells = essential | _upstream(missing, calculation, unvisited, reach)
    spreading = cells if len(cells) < len(reach) else set()
    while spreading:
        reached = _downstream(spreading, dependents, reach) - cells
        found = _upstream(reached, calculation, unvisited, reach)
        cells |= found
        spreading = found & calculation.changes.keys()
    opaque = graph.unreadable | (set(graph.with_dynamic_references) - calculation.resolved)
    for cell in opaque:
        calculation.settle(cell)
    withheld = withheld_changes(graph, calculation, reach, opaque)
    return Scope(calculation, cells, essential, opaque, withheld)


def _downstream(
    cells: Iterable[Address], dependents: Dependents, reach: dict[Address, Area]
) -> set[Address]:
    found = set(cells)
    stack = list(found)
    while stack:
        fresh = set(dependents.take(reach[stack.pop()])) - found
        found |= fresh
        stack += fresh
    return found


def _upstream(
    cells: Iterable[Address],
    calculation: Calculation,
    unvisited: CellMap,
    reach: dict[Address, Area],
) -> set[Address]:
    """Calculate these cells. Give them, and the unvisited formulas that they rest on."""
    found = set(cells)
    stack = sorted(found)
    for cell in stack:
        calculation.settle(cell)
    while stack:
        for area in calculation.precedents[stack.pop()]:
            while precedent := unvisited.any_in(area):
                unvisited.remove(reach[precedent], precedent)
                if precedent not in found:
                    calculation.settle(precedent)
                    found.add(precedent)
                    stack.append(precedent)
    return found
