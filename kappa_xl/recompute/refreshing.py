"""One workbook in, and out come its fresh bytes and an account of every cell."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from kappa_xl.core.errors import InputError
from kappa_xl.files import markers
from kappa_xl.recompute.engine.runtime import reporting_crashes
from kappa_xl.recompute.formulas.references import moved_text
from kappa_xl.recompute.formulas.syntax import Reference
from kappa_xl.recompute.graph.dependencies import DependencyGraph
from kappa_xl.recompute.graph.scope import Scope, calculate
from kappa_xl.xlsx.cells import Address, Value
from kappa_xl.xlsx.package import Package, reading_xml
from kappa_xl.xlsx.patching import Patch, patch_sheet
from kappa_xl.xlsx.workbook import Sheet, Workbook
from kappa_xl.xlsx.worksheet import Kind

_NO_KAPPA = "it has no KAPPA formula"
_VERDICT = re.compile(r"(not )?(pass|fail|incomplete|accept|reject)\w*|true|false", re.I)


class CellResult(NamedTuple):
    """A KAPPA cell, or another cell whose stored value does not hold."""

    sheet: str
    cell: str
    formula: str
    stored: Value  # None where the file has no value
    fresh: Value  # None where a spill no longer reaches
    is_stale: bool
    is_kappa: bool
    is_verdict: bool


@dataclass(frozen=True)
class Problem:
    """A cell that could not be checked. `cause` reads on from "the cell ..."."""

    sheet: str
    cell: str
    formula: str
    cause: str
    affects_results: bool  # else it lies outside all that KAPPA cells read and feed
    is_inherited: bool  # from another cell that it rests on

    def __str__(self) -> str:
        return f"{self.sheet}!{self.cell} {self.cause}"


@dataclass(frozen=True)
class Refreshed:
    original: bytes = field(repr=False)
    cells: list[CellResult] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    left_alone: str | None = None  # why nothing was calculated
    is_signed: bool = False
    verdict: str | None = None  # of one of our templates, with its reason
    patches: dict[Sheet, Patch] = field(default_factory=dict, repr=False)
    is_changed: bool = False  # whether `content` has any new value

    @cached_property
    def stale(self) -> list[CellResult]:
        return [cell for cell in self.cells if cell.is_stale]

    @cached_property
    def content(self) -> bytes:
        """The workbook with fresh values, which is the original if all of them held."""
        if not self.patches:
            return self.original
        with reading_xml():
            parts = {s.part or "": patch_sheet(s.xml, s.cells, p) for s, p in self.patches.items()}
        return Package(self.original).with_parts(parts)


def refresh(content: bytes) -> Refreshed:
    """Recompute a saved workbook. Raises KappaError if the file as a whole cannot be done."""
    with reading_xml():
        book = Workbook(Package(content))
        if any(name == markers.SELF_CHECK for _, name in book.names):
            reason = "it is the self-check workbook, which only a live spreadsheet may calculate"
            return Refreshed(content, left_alone=reason)
        if not book.mentions(b"kappa"):
            return Refreshed(content, left_alone=_NO_KAPPA)
        book.read_formulas()
    with reporting_crashes():
        graph = DependencyGraph(book)
        notes = [f"{book.place(at)} {what}." for at, what in graph.binder.namesakes.items()]
        if not graph.kappa_cells:
            return Refreshed(content, notes=notes, left_alone=_NO_KAPPA)
        if book.rounds_as_displayed:
            raise InputError(
                'The workbook uses "Set precision as displayed", so Excel rounds every result to '
                "its cell's format, which is not imitated here. Recalculate it in Excel."
            )
        scope = calculate(graph)
    patches = _patches(graph, scope)
    return Refreshed(
        content,
        cells=list(_cell_results(graph, scope)),
        problems=[*_problems(graph, scope), *_withheld(graph, scope)],
        notes=notes + _moving_notes(book, scope),
        is_signed=book.package.is_signed,
        verdict=_verdict(graph, scope),
        patches=patches,
        is_changed=bool(patches),
    )


def _verdict(graph: DependencyGraph, scope: Scope) -> str | None:
    if graph.book.definition(markers.GENERATED, None) is None:
        return None
    words = []
    for name in ("verdict", "verdict_reason"):
        match graph.binder.bind(name, first := Address(0, 1, 1), first):
            case (Reference(area),) if area.corner not in scope.calculation.doubts:
                words.append(scope.calculation.evaluator.value_of(area.corner))
    return "{}. {}".format(*words) if len(words) == 2 else None


def _formula_text(book: Workbook, cell: Address) -> str:
    formula = book.formulas[cell]
    if formula.kind is Kind.DATA_TABLE:
        return "=TABLE()"
    return f"={moved_text(formula.text, formula.origin, cell)}"


def _cell_results(graph: DependencyGraph, scope: Scope) -> Iterator[CellResult]:
    book, calculation = graph.book, scope.calculation
    for cell in sorted(scope.cells):
        if cell in scope.withheld and cell not in scope.essential:
            continue
        changes = calculation.changes.get(cell, {})
        is_kappa = cell in graph.kappa_cells
        listed = set(changes)
        if is_kappa and cell not in calculation.doubts:
            listed.update(calculation.evaluator.filled.get(cell, cell.area).cells())
        for each in sorted(listed):
            stored, fresh = book.stored(each), calculation.evaluator.value_of(each)
            is_verdict = cell in calculation.results and any(
                _VERDICT.fullmatch(str(value)) for value in (stored, fresh)
            )
            place = book.sheets[cell.sheet].name, each.a1, _formula_text(book, cell)
            yield CellResult(*place, stored, fresh, each in changes, is_kappa, is_verdict)


def _problems(graph: DependencyGraph, scope: Scope) -> Iterator[Problem]:
    book = graph.book
    for cell, doubt in sorted(scope.calculation.doubts.items()):
        if cell not in scope.cells and cell not in scope.opaque:
            continue
        cause = doubt.cause
        if doubt.source != cell:
            rests_on = "the stored value of " if doubt.has_value else ""
            cause = f"rests on {rests_on}{book.place(doubt.source)}, which {cause}"
        if cell in scope.opaque and cell not in scope.essential:
            cause += ", so it cannot be told whether it reads a KAPPA result"
        matters = cell in scope.essential or cell in scope.opaque
        sheet = book.sheets[cell.sheet].name
        yield Problem(
            sheet, cell.a1, _formula_text(book, cell), cause, matters, doubt.source != cell
        )


def _withheld(graph: DependencyGraph, scope: Scope) -> Iterator[Problem]:
    book = graph.book
    for cell, barring in sorted(scope.withheld.items()):
        if cell in scope.essential:
            cause = (
                f"is stale, but stays as it is because {book.place(barring)} cannot be "
                "refreshed with it. Recalculate the workbook in your spreadsheet"
            )
            sheet = book.sheets[cell.sheet].name
            yield Problem(sheet, cell.a1, _formula_text(book, cell), cause, True, True)


def _moving_notes(book: Workbook, scope: Scope) -> list[str]:
    return [
        f"{book.place(cell)} keeps its stored value, since {function} differs every time."
        for cell, function in sorted(scope.calculation.moving.items())
        if cell in scope.essential
    ]


def _patches(graph: DependencyGraph, scope: Scope) -> dict[Sheet, Patch]:
    book, patches = graph.book, defaultdict[Sheet, Patch](Patch)
    for cell, changes in scope.calculation.changes.items():
        if cell in scope.cells and cell not in scope.withheld:
            patch, area = patches[book.sheets[cell.sheet]], book.formulas[cell].area
            patch.values.update(changes)
            if (filled := scope.calculation.evaluator.filled.get(cell, area)) != area:
                patch.arrays[cell] = filled
            if cell in graph.kappa_cells:
                patch.unmarked.update(area.cells())
    return patches
