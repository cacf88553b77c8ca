"""No half-refreshed record: a new value is not written beside an old one that rests on it."""

from collections.abc import Iterable, Mapping

from kappa_xl.recompute.cell_map import CellMap
from kappa_xl.recompute.graph.calculation import Calculation
from kappa_xl.recompute.graph.dependencies import DependencyGraph
from kappa_xl.recompute.graph.dependents import Dependents
from kappa_xl.xlsx.cells import Address, Area


def withheld_changes(
    graph: DependencyGraph,
    calculation: Calculation,
    reach: Mapping[Address, Area],
    opaque: Iterable[Address],
) -> dict[Address, Address]:
    """Return each changed formula that must keep its old value, with the formula that forces it.

    That one stores a value, gets no new one, and rests on a change. An `opaque` formula may rest
    on any. Whatever shares a change with it stays too, or that would be half refreshed instead.
    """
    changed = calculation.changes.keys()
    for cell in sorted(opaque):
        if _stores_a_value(graph, cell):
            return dict.fromkeys(changed, cell)
    without_value = {cell for cell, doubt in calculation.doubts.items() if not doubt.has_value}
    stuck = sorted(cell for cell in without_value if _stores_a_value(graph, cell))
    if not (stuck and changed):
        return {}
    unsettled = _reached(changed, without_value, calculation, reach)
    sources = CellMap((reach[cell], cell) for cell in unsettled)
    readers = _readers(calculation)
    forced: dict[Address, Address] = {}
    changed_results = Dependents(
        (area, cell)
        for cell in changed
        if cell in graph.kappa_cells
        for area in calculation.precedents[cell]
    )
    for start in stuck:
        stack = [start] if start in unsettled else []
        if start in graph.kappa_cells:
            # The counts may have been typed over, so that it is as stale as the others on them.
            areas = (area for area in calculation.precedents[start] if not area.is_cell)
            stack += (cell for area in areas for cell in changed_results.take(area))
        while stack:
            cell = stack.pop()
            if cell in forced:
                continue
            forced[cell] = start
            if cell in unsettled:
                stack += readers.take(reach[cell])
            for area in calculation.precedents[cell]:
                while source := sources.any_in(area):
                    sources.remove(reach[source], source)
                    stack.append(source)
    return {cell: forced[cell] for cell in changed if cell in forced}


def _stores_a_value(graph: DependencyGraph, cell: Address) -> bool:
    return not graph.is_missing(cell) or (
        graph.book.formulas[cell].area.size > 1 and graph.book.stored(cell) not in (None, 0)
    )


def _readers(calculation: Calculation) -> Dependents:
    return Dependents(
        (area, cell) for cell, areas in calculation.precedents.items() for area in areas
    )


def _reached(
    changed: Iterable[Address],
    without_value: set[Address],
    calculation: Calculation,
    reach: Mapping[Address, Area],
) -> set[Address]:
    """Return the changed formulas, and those without a new value that a change reaches."""
    readers = _readers(calculation)
    found = set(changed)
    stack = list(found)
    while stack:
        reached = without_value.intersection(readers.take(reach[stack.pop()])) - found
        found |= reached
        stack += reached
    return found
