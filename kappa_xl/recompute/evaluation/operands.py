"""What the parts of one formula come to, as far as is needed to judge it."""

import math
import re
from collections.abc import Iterator
from itertools import chain, pairwise

from kappa_xl.recompute.evaluation.contents import Contents, RangeReader
from kappa_xl.recompute.evaluation.engine_book import EngineBook
from kappa_xl.recompute.evaluation.regions import REGIONS
from kappa_xl.recompute.evaluation.traits import Trait, traits_of
from kappa_xl.recompute.formulas.functions import GIVE_NUMBERS, GIVE_TRUTH
from kappa_xl.recompute.formulas.precedents import precedents
from kappa_xl.recompute.formulas.syntax import (
    BRACKETS,
    COMPARISONS,
    NAMED,
    Array,
    Call,
    Constant,
    Expression,
    Reference,
    calls,
    has_open_parameter,
    sole,
    walk,
)
from kappa_xl.xlsx.cells import Address, ErrorValue, Value

ARITHMETIC = {"+", "-", "*", "/", "^", "%"}
# Calc reads a grade such as 2+ as the number 2.
_SIGN_LAST = re.compile(r" *([0-9]{1,15}) *([+-]) *")
_MOST_REMEMBERED = 2_000


def comparisons_in(expression: Expression) -> Iterator[tuple[Expression, str, Expression]]:
    """Yield the left side, the sign and the right side of each comparison, at any depth."""
    for part in (expression, *(each for call in calls(expression) for each in call.arguments)):
        signs = [
            at for at, node in enumerate(part) if isinstance(node, str) and node in COMPARISONS
        ]
        for at, end in pairwise([*signs, len(part)]):
            yield part[:at], str(part[at]), part[at + 1 : end]


class Operands:
    """`turn_to` names the formula whose parts are asked about next."""

    def __init__(self, engine: EngineBook, ranges: RangeReader) -> None:
        self._engine, self._ranges = engine, ranges
        self._formula: Expression = ()
        self._at = Address(0, 1, 1)
        self._contents: dict[tuple[Expression, Address | None], Contents] = {}
        self._orders: dict[tuple[Expression, Address | None, bool, bool], bool] = {}
        self._numbers: dict[str, float | None] = {}

    def turn_to(self, formula: Expression, at: Address) -> None:
        self._formula, self._at = formula, at
        if len(self._contents) > _MOST_REMEMBERED:
            self._contents.clear()

    def traits(self, part: Expression) -> Trait:
        """Return the traits of a part's values. Its text often tells them."""
        part = _unbracketed(part)
        signs = {node for node in part if isinstance(node, str)}
        if signs & COMPARISONS:
            return Trait.TRUTH
        if signs & ARITHMETIC and "&" not in signs and part[:1] != ("+",):
            return Trait.NUMBER
        match sole(part):
            case Constant(value):
                return traits_of(value)
            case Reference(area, 1):
                return self._ranges.traits(area)
            case Call(name) if name in GIVE_NUMBERS:
                return Trait.NUMBER
            case Call(name) if name in GIVE_TRUTH:
                return Trait.TRUTH
        return self.contents(part).traits

    def contents(self, part: Expression) -> Contents:
        key = (part, self._place_for(part))
        if key not in self._contents:
            self._contents[key] = self._find_contents(part)
        return self._contents[key]

    def _place_for(self, part: Expression) -> Address | None:
        if isinstance(sole(part), Reference | Constant):
            return None
        by_place = ("SINGLE", "@", "ROW", "COLUMN")
        return self._at if _is_open(part) or any(c.name in by_place for c in calls(part)) else None

    def _find_contents(self, part: Expression) -> Contents:
        if not part:
            return Contents.of_values([])
        if isinstance(sole(part), Reference | Constant | Array):
            return self.inputs(part)
        if _is_open(part):
            # A LAMBDA's parameter may hold anything that the formula reads.
            return self.inputs(self._formula)
        inputs = self.inputs(part)
        is_array = any(not area.is_cell for area in precedents(part))
        # UNIQUE spares us reading a long array, but would hide two spellings of a label.
        if is_array and not inputs.traits & Trait.ODD_LETTERS:
            part = (Call("UNIQUE", ((Call("TOCOL", (part,)),),)),)
        grid = self._engine.evaluate(part, self._at)
        if grid == [[ErrorValue("#SPILL!")]]:
            return inputs
        return Contents.of_values(list(chain(*grid)))

    def inputs(self, part: Expression) -> Contents:
        """Return the values that a part spells out or reads from cells."""
        given: list[Value] = []
        for node in walk(part):
            if isinstance(node, Constant):
                given.append(node.value)
            elif isinstance(node, Array):
                given += chain(*node.grid)
            elif isinstance(node, str) and node.startswith("{"):
                given += chain(*self._engine.evaluate((node,), self._at))
        ranges = map(self._ranges.contents, dict.fromkeys(precedents(part)))
        return Contents.joined([Contents.of_values(given), *ranges] if given else ranges)

    def keys_of(self, lookup: Call) -> Expression:
        """Return the part of its table in which a lookup searches."""
        table = lookup.arguments[1]
        reference = sole(table)
        is_across = lookup.name == "HLOOKUP"
        if isinstance(reference, Reference):
            area = reference.area
            if is_across or (lookup.name != "VLOOKUP" and area.width > area.height):
                return (Reference(area.resized(1, area.width)),)
            return (Reference(area.resized(area.height, 1)),)
        if lookup.name in ("VLOOKUP", "HLOOKUP"):
            return (Call("CHOOSEROWS" if is_across else "CHOOSECOLS", (table, (Constant(1.0),))),)
        return table

    def is_in_order(self, keys: Expression, *, descending: bool, ties: bool = True) -> bool:
        """Whether they are numbers in order, with at most a heading before and blanks after."""
        key = (keys, self._place_for(keys), descending, ties)
        if key not in self._orders:
            values = self._in_order(keys)
            while values and values[-1] is None:
                values.pop()
            if values and isinstance(values[0], str):
                values.pop(0)
            if len({value for value in values if not isinstance(value, ErrorValue)}) == 1:
                # As in LOOKUP(2,1/(test),values), which finds the last that passes.
                values = [value for value in values if not isinstance(value, ErrorValue)]
            numbers = [value for value in values if isinstance(value, float)]
            self._orders[key] = bool(values) and values == sorted(
                numbers if ties else set(numbers), reverse=descending
            )
        return self._orders[key]

    def _in_order(self, part: Expression) -> list[Value]:
        if isinstance(reference := sole(part), Reference):
            return self._ranges.in_order(reference.area)
        return [] if _is_open(part) else list(chain(*self._engine.evaluate(part, self._at)))

    def is_sum_of_single_values(self, part: Expression) -> bool:
        has_sum = any(node in ("+", "-") for node in walk(part)[1:] if isinstance(node, str))
        return has_sum and all(area.is_cell for area in precedents(part))

    def number(self, part: Expression) -> float | None:
        """Return the one number that a part comes to, if it does."""
        if _is_open(part):
            return None
        match self._engine.evaluate(part, self._at):
            case [[float(number)]]:
                return number
        return None

    def largest_input(self, part: Expression) -> float:
        return max(map(abs, self.inputs(part).numbers()), default=0.0)

    def is_number(self, text: str) -> bool:
        return self.as_number(text) is not None

    def is_number_here(self, text: str) -> bool:
        """Whether the engine, and not only Calc, reads a number in a text."""
        return self.is_number(text) and not _SIGN_LAST.fullmatch(text)

    def as_number(self, text: str) -> float | None:
        """Return the number or the date that some region reads in a text."""
        traits = traits_of(text)
        if traits & Trait.DIGITS:
            number = float(text)
            return number if math.isfinite(number) else None
        if traits & Trait.CONVERTIBLE and (signed := _SIGN_LAST.fullmatch(text)):
            return float(signed[2] + signed[1])
        if traits & Trait.CONVERTIBLE and text not in self._numbers:
            value = (Call("VALUE", ((Constant(text),),)),)
            regions = (None, *REGIONS)
            read = (self._engine.evaluate(value, self._at, region)[0][0] for region in regions)
            self._numbers[text] = next((each for each in read if isinstance(each, float)), None)
        return self._numbers.get(text)

    def text_read_as(
        self, number: float | None, cells: Contents, apart_from: str | None = None
    ) -> str | None:
        """Return a text among the cells, such as "5.0", that can be read as the number."""
        if not cells.traits & Trait.CONVERTIBLE:
            return None
        texts = (text for text in cells.texts() if text != apart_from)
        return next((text for text in texts if self.as_number(text) == number), None)


def _is_open(part: Expression) -> bool:
    return has_open_parameter(Call(BRACKETS, (part,)))


def _unbracketed(part: Expression) -> Expression:
    while len(part) == 1 and isinstance(call := part[0], Call) and call.name in (BRACKETS, NAMED):
        part = call.arguments[0]
    return part
