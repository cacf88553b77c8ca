"""Most formulas are copies of one above them, and need not be parsed and bound again."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from kappa_xl.recompute.errors import UnsupportedError
from kappa_xl.recompute.formulas.engine_text import brackets, literal
from kappa_xl.recompute.formulas.functions import (
    DYNAMIC_REFERENCES,
    LOOK_UP_A_CELL,
    SKIP_TEXT_IN_CELLS,
    SUBTOTALS,
    TALL,
    WITH_SHORTCUT,
)
from kappa_xl.recompute.formulas.precedents import READ_OTHER_THAN_WRITTEN
from kappa_xl.recompute.formulas.references import a1_reference, moved
from kappa_xl.recompute.formulas.syntax import (
    BAD_REFERENCE,
    BAD_VALUE,
    Call,
    Constant,
    Expression,
    Node,
    Reference,
    Unsupported,
    sole,
    walk,
)
from kappa_xl.recompute.formulas.volatile import VOLATILE
from kappa_xl.xlsx.cells import Address
from kappa_xl.xlsx.worksheet import Formula, Kind

_NOT_FOR_THE_ENGINE_ALONE = DYNAMIC_REFERENCES | SUBTOTALS | VOLATILE
_WITHOUT_DIGITS = str.maketrans("", "", "0123456789")
# Quoted text; else a word that may be a cell with a relative row; else a row of 3:5; else any word.
_WORD = re.compile(
    r""""[^"]*"|'[^']*'"""
    r"|(?P<column>\$?[A-Za-z]{1,3})(?P<row>\d+)(?![\w.\\?(!])"
    r"|(?P<rows>(?<=:)\d+(?![\w.])|\d+(?=:))"
    r"|[\w.\\?$]+"
)


@dataclass(eq=False)
class Original:
    cell: Address
    formula: Formula
    expression: Expression
    is_kappa: bool
    functions: set[str]

    def can_be_copied(self) -> bool:
        """Not where the cell's place went into the expression, as with tables and intersection."""
        return self.formula.kind is Kind.PLAIN and not any(
            isinstance(node, Unsupported)
            or (isinstance(node, Reference) and node.moves is None)
            or node is BAD_VALUE
            or node is BAD_REFERENCE
            for node in walk(self.expression)
        )

    def copied_to(self, cell: Address) -> Expression:
        if cell == self.cell:
            return self.expression
        return _moved(self._compact, cell.row - self.cell.row, cell.column - self.cell.column)

    def tree_at(self, cell: Address) -> Expression:
        """The copy with its calls, which `copied_to` may spell out as text."""
        return _moved(self.expression, cell.row - self.cell.row, cell.column - self.cell.column)

    @cached_property
    def is_for_the_engine_alone(self) -> bool:
        names = self.functions
        looks_up_a_number = names & LOOK_UP_A_CELL and names & SKIP_TEXT_IN_CELLS
        return not (self.is_kappa or names & _NOT_FOR_THE_ENGINE_ALONE or looks_up_a_number)

    def text_in_row(self, row: int) -> str:
        down = row - self.formula.origin.row
        return "".join([each if isinstance(each, str) else str(each + down) for each in self._text])

    @cached_property
    def _text(self) -> list[str | int]:
        """The formula's text, with each relative row as a number."""
        text, start = self.formula.text, 0
        pieces: list[str | int] = []
        for word in _WORD.finditer(text):
            if word["rows"] or (word["row"] and a1_reference(word[0], range(1))):
                group = "rows" if word["rows"] else "row"
                pieces += [text[start : word.start(group)], int(word[group])]
                start = word.end()
        return [*pieces, text[start:]]

    @cached_property
    def _compact(self) -> Expression:
        """References with plain text between them, if nothing else needs our attention."""
        if self.is_for_the_engine_alone:
            with contextlib.suppress(UnsupportedError):  # evaluating it will report that
                return _joined(_spelled_out(self.expression))
        return self.expression


class Originals:
    def __init__(self) -> None:
        self._shared: dict[Address, Original] = {}
        self._filled_down: dict[tuple[int, int, str], Original] = {}

    def add(self, original: Original) -> None:
        if original.can_be_copied():
            self._shared[original.formula.origin] = original
            if "[" not in original.formula.text:
                self._filled_down[_outline(original.formula)] = original

    def find(self, cell: Address, formula: Formula) -> Original | None:
        if formula.origin != cell:
            return self._shared.get(formula.origin)
        original = self._filled_down.get(_outline(formula))
        if (
            original
            and formula.kind is Kind.PLAIN
            and original.text_in_row(cell.row) == formula.text
        ):
            self._shared[cell] = original
            return original
        return None


def _outline(formula: Formula) -> tuple[int, int, str]:
    return formula.origin.sheet, formula.origin.column, formula.text.translate(_WITHOUT_DIGITS)


def _moved(expression: Expression, down: int, across: int) -> Expression:
    def move(node: Node) -> Node:
        if isinstance(node, Reference):
            return moved(node, down, across)
        if isinstance(node, Call):
            return Call(
                node.name, tuple([_moved(a, down, across) for a in node.arguments]), node.is_ours
            )
        return node

    return tuple([node if isinstance(node, str) else move(node) for node in expression])


def _spelled_out(expression: Expression) -> Iterator[Node]:
    for node in expression:
        if isinstance(node, Constant):
            yield literal(node.value) or node
        elif isinstance(node, Call) and not _must_stay_a_call(node):
            opening, closing = brackets(node)
            yield opening
            for index, argument in enumerate(node.arguments):
                yield "," if index else ""
                yield from _spelled_out(argument)
            yield closing
        else:
            yield node


def _must_stay_a_call(call: Call) -> bool:
    if call.name in READ_OTHER_THAN_WRITTEN:
        return bool(call.arguments)
    ranges = (node for node in map(sole, call.arguments) if isinstance(node, Reference))
    return call.name in WITH_SHORTCUT and any(
        each.is_running or each.area.height >= TALL for each in ranges
    )


def _joined(nodes: Iterator[Node]) -> Expression:
    joined: list[Node] = []
    for is_text, run in itertools.groupby(nodes, lambda node: isinstance(node, str)):
        together = list(run)
        joined += ["".join(map(str, together))] if is_text else together
    return tuple(joined)
