"""A formula as a tree of calls. Operators stay in line, as the engine knows their precedence."""

import functools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError

from kappa_xl.recompute.errors import UnsupportedError
from kappa_xl.xlsx.cells import Area, ErrorValue, Grid, Value

# Calls that no formula spells this way.
BRACKETS = ""
SPAN = ":"  # the range between two references, as in B2:INDEX(...)
NAMED = "name"  # what a name or LET stands for, which Excel always calculates as an array
IN_LINE = "@"  # implicit intersection, which unlike SINGLE lets an array pass whole

COMPARISONS = frozenset({"=", "<>", "<", ">", "<=", ">="})

_MAX_NODES = 50_000


@dataclass(frozen=True, slots=True)
class Constant:
    value: Value


@dataclass(frozen=True, slots=True, eq=False)
class Array:
    """What one of our functions gave."""

    grid: Grid


@dataclass(frozen=True, slots=True)
class Operand:
    """A reference, a name or a table's columns, as written."""

    text: str


@dataclass(frozen=True, slots=True)
class Reference:
    """One area, or the same area on each of a run of sheets."""

    area: Area
    sheets: int = 1
    # Whether top, left, bottom and right move when the formula is copied. None if it is not A1.
    moves: tuple[bool, bool, bool, bool] | None = None

    @property
    def is_range(self) -> bool:
        """True also of $A$1:A1, which is one cell only in its first copy."""
        return self.area.size > 1 or (self.moves is not None and self.moves[:2] != self.moves[2:])

    @property
    def is_running(self) -> bool:
        """Whether it grows by a row in each copy below, as $A$1:A1 does."""
        return self.moves is not None and self.moves[2] and not self.moves[0]

    @property
    def areas(self) -> list[Area]:
        if self.sheets == 1:
            return [self.area]
        first = self.area.sheet
        return [Area(sheet, *self.area[1:]) for sheet in range(first, first + self.sheets)]


@dataclass(frozen=True, slots=True)
class Parameter:
    """A parameter of a LAMBDA, numbered so that no two are confused."""

    number: int


@dataclass(frozen=True, slots=True)
class Unsupported:
    """Stands for something that we cannot evaluate, with the arguments that it reads."""

    cause: str
    arguments: "tuple[Expression, ...]" = ()

    @property
    def holds_ours(self) -> bool:
        return any(map(calls_ours, self.arguments))


@dataclass(frozen=True, slots=True)
class Call:
    name: str
    arguments: "tuple[Expression, ...]"
    is_ours: bool = False
    size: int = field(init=False, compare=False)
    holds_ours: bool = field(init=False, compare=False)  # at any depth

    def __post_init__(self) -> None:
        size, holds_ours = 1, self.is_ours
        for argument in self.arguments:
            for node in argument:
                size += node.size if isinstance(node, Call) else 1
                if isinstance(node, _WITH_ARGUMENTS) and node.holds_ours:
                    holds_ours = True
        # Writing out names and LET can double a formula at every step.
        if size > _MAX_NODES:
            raise UnsupportedError("is too long once its names are written out")
        object.__setattr__(self, "size", size)
        object.__setattr__(self, "holds_ours", holds_ours)


# A str is an operator or an array constant, which goes to the engine as it is.
Node: TypeAlias = str | Constant | Array | Operand | Reference | Parameter | Unsupported | Call
Expression: TypeAlias = tuple[Node, ...]

_WITH_ARGUMENTS = (Call, Unsupported)
BAD_REFERENCE = Constant(ErrorValue("#REF!"))
BAD_VALUE = Constant(ErrorValue("#VALUE!"))

_UNREADABLE = "has a formula that cannot be read"
_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)(E[+-]?\d+)?", re.IGNORECASE)
# The tokenizer leaves the left side of A1:INDEX( on the function's name.
_SPAN_TO_CALL = re.compile(r"((?:'[^']*'|[^'])*):([\w.]+)")


def walk(expression: Expression) -> list[Node]:
    """Every node, outermost first."""
    nodes = list(expression)
    for node in nodes:
        if isinstance(node, _WITH_ARGUMENTS):
            for argument in node.arguments:
                nodes += argument
    return nodes


def sole(expression: Expression) -> Node | None:
    """The one node that an expression consists of, brackets aside."""
    if len(expression) != 1:
        return None
    node = expression[0]
    if isinstance(node, Call) and node.name in (BRACKETS, NAMED):
        return sole(node.arguments[0])
    return node


def calls(expression: Expression) -> Iterator[Call]:
    return (node for node in walk(expression) if isinstance(node, Call))


def calls_ours(expression: Expression) -> bool:
    return any(node.holds_ours for node in expression if isinstance(node, _WITH_ARGUMENTS))


def substituted(expression: Expression, meanings: Mapping[Node, Node]) -> Expression:
    def filled(node: Node) -> Node:
        if node in meanings or not isinstance(node, Call | Unsupported):
            return meanings.get(node, node)
        return replace(node, arguments=tuple(substituted(a, meanings) for a in node.arguments))

    return tuple(map(filled, expression))


def has_open_parameter(call: Call) -> bool:
    """Whether it uses a parameter of a LAMBDA around it, and so cannot be evaluated alone."""
    used = {node for node in walk((call,)) if isinstance(node, Parameter)}
    declared = (each.arguments[:-1] for each in calls((call,)) if each.name == "LAMBDA")
    return bool(used) and bool(used - {name[0] for names in declared for name in names})


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


@functools.lru_cache(maxsize=1024)
def parse(text: str) -> Expression:
    tokens = iter(tokenize(text))
    expression, closer = _parse_expression(tokens)
    if closer is not None or not expression:
        raise UnsupportedError(_UNREADABLE)
    return expression


def tokenize(text: str) -> list[Token]:
    try:
        return list(_Tokenizer(f"={text}").items)
    except (TokenizerError, IndexError) as error:
        raise UnsupportedError(_UNREADABLE) from error


class _Tokenizer(Tokenizer):
    ERROR_CODES = (*Tokenizer.ERROR_CODES, "#SPILL!", "#CALC!")  # type: ignore[misc]

    def _parse_brackets(self) -> int:
        """As openpyxl's, but a heading may hold a bracket of its own, after an apostrophe."""
        depth = 0
        for mark in re.finditer(r"'.|[\[\]]", self.formula[self.offset :]):
            depth += {"[": 1, "]": -1}.get(mark[0], 0)
            if depth == 0:
                self.token.append(self.formula[self.offset : self.offset + mark.end()])
                return mark.end()
        raise TokenizerError("unmatched [")


def _parse_expression(tokens: Iterator[Token]) -> tuple[Expression, Token | None]:
    """Read up to a separator or a closing bracket, and return that as well."""
    nodes: list[Node] = []
    after_space = False
    for token in tokens:
        if token.type == Token.SEP or token.subtype == Token.CLOSE:
            return _join_spans(nodes), token
        if token.type == Token.WSPACE or token.value.isspace():
            after_space = True
            continue
        found = _parse_token(token, tokens)
        if nodes and not isinstance(nodes[-1], str) and not isinstance(found[0], str):
            if after_space:
                nodes.append(" ")  # the intersection operator
            elif nodes[-1] == BAD_REFERENCE:
                continue  # #REF!A1, where the sheet was deleted
        nodes += found
        after_space = False
    return _join_spans(nodes), None


def _parse_token(token: Token, tokens: Iterator[Token]) -> list[Node]:
    text = token.value.strip()
    if token.type == Token.ARRAY:
        for inner in tokens:
            text += inner.value
            if inner.type == Token.ARRAY:
                return [text]
        raise UnsupportedError(_UNREADABLE)
    if token.subtype == Token.OPEN:
        name, arguments = text[:-1], _parse_arguments(tokens)
        if span := _SPAN_TO_CALL.fullmatch(name):
            return [*_parse_operand(span[1]), SPAN, Call(span[2], arguments)]
        return [Call(name, arguments or (() if name else ((),)))]
    return _parse_operand(text) if token.type == Token.OPERAND else [text]


def _parse_arguments(tokens: Iterator[Token]) -> tuple[Expression, ...]:
    arguments = []
    while True:
        argument, closer = _parse_expression(tokens)
        if closer is None or closer.value == ";":
            raise UnsupportedError(_UNREADABLE)
        arguments.append(argument)
        if closer.subtype == Token.CLOSE:
            return () if arguments == [()] else tuple(arguments)


def _parse_operand(text: str) -> list[Node]:
    if not text:
        return []
    if text.startswith('"'):
        return [Constant(text[1:-1].replace('""', '"'))]
    if text.startswith(SPAN):
        return [SPAN, *_parse_operand(text[1:])]
    if text.endswith("#REF!"):
        return [BAD_REFERENCE]
    if text.startswith("#"):
        return [Constant(ErrorValue(text))]
    if text.upper() in ("TRUE", "FALSE"):
        return [Constant(text.upper() == "TRUE")]
    return [Constant(float(text)) if _NUMBER.fullmatch(text) else Operand(text)]


def _join_spans(nodes: list[Node]) -> Expression:
    joined: list[Node] = []
    for node in nodes:
        if len(joined) > 1 and isinstance(joined[-1], str) and joined[-1] == SPAN:
            joined[-2:] = [Call(SPAN, ((joined[-2],), (node,)))]
        else:
            joined.append(node)
    return tuple(joined)
