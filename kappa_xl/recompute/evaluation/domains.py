"""The arguments on which programs differ, for functions on which they otherwise agree."""

import math
import re
from collections.abc import Callable, Iterator
from decimal import ROUND_HALF_UP, Decimal

from kappa_xl.recompute.evaluation.operands import Operands
from kappa_xl.recompute.evaluation.spelling import common_capitals
from kappa_xl.recompute.evaluation.traits import Trait
from kappa_xl.recompute.formulas.precedents import precedents
from kappa_xl.recompute.formulas.syntax import Call, Constant, sole

Test = Callable[[float], bool]


def _between(least: float, most: float) -> Test:
    return lambda number: least <= number <= most


def _whole(least: int, most: int) -> Test:
    return lambda number: number.is_integer() and least <= number <= most


# Excel has a 29 February 1900, and Calc has not, so their days differ before the 61st.
_DAY = _between(61, 2_958_465)
_DIGITS = _whole(-15, 15)
_LENGTH = _between(-1, 32_767)
_MONTHS = _whole(-700, 1_200)
_CHANCE = _between(0, 1)
# A test for each argument that has one, by position.
_DOMAINS: dict[str, dict[int, Test]] = {
    "CHAR": {0: _between(1, 127)},  # beyond that it depends on the computer's code page
    "DATE": {0: _whole(1_960, 9_000), 1: _MONTHS, 2: _whole(-300, 20_000)},
    **{name: {0: _DAY} for name in ("DAY", "MONTH", "WEEKDAY", "YEAR")},
    **{name: {0: _between(22_000, 2_000_000), 1: _MONTHS} for name in ("EDATE", "EOMONTH")},
    **{name: {1: _DIGITS} for name in ("FIXED", "ROUND", "ROUNDDOWN", "ROUNDUP", "TRUNC")},
    **{name: {1: _LENGTH} for name in ("LEFT", "REPT", "RIGHT")},
    **{name: {1: _LENGTH, 2: _LENGTH} for name in ("MID", "REPLACE")},
    **{name: {0: _CHANCE} for name in ("T.INV.2T", "TINV")},
    **{name: {1: float.is_integer} for name in ("LARGE", "SMALL")},
    "MOD": {1: _whole(-(10**12), 10**12)},
    "POWER": {1: _between(-100, 100)},
}
_DECIMALS = re.compile(r"\.([0#]+)")
_TRUTH_OR_NOTHING = Trait.TRUTH | Trait.BLANK | Trait.EMPTY
_COUNT_CHARACTERS = ("FIND", "LEFT", "LEN", "MID", "REPLACE", "RIGHT", "SEARCH")


def unusual_arguments(call: Call, operands: Operands) -> Iterator[str]:
    """Yield in words each argument of the call on which programs differ."""
    name, arguments = call.name, call.arguments
    for position, is_usual in _DOMAINS.get(name, {}).items():
        if position < len(arguments):
            yield from _outside(is_usual, position, call, operands)
    if name in _COUNT_CHARACTERS and operands.inputs((call,)).traits & Trait.BEYOND_16_BITS:
        yield "a character that they count differently"
    match name:
        case "FIND" | "SEARCH" | "NUMBERVALUE" | "UNICODE":
            if operands.traits(arguments[0]) & _TRUTH_OR_NOTHING:
                yield "an empty text, TRUE or FALSE"
        case "LOWER" | "UPPER":
            yield from _with_uncertain_case(call, operands)
        case "FIXED" | "TEXT":
            yield from _shown_differently(call, operands)
        case "INDEX":
            if _forces_an_array(call):
                yield "a calculation over a range"
        case "IFS":
            if any(operands.traits(test) & Trait.TEXT for test in arguments[::2]):
                yield "a text as a condition"
        case "SWITCH":
            kinds = Trait.NONE
            for value in (arguments[0], *arguments[1:-1:2]):
                kinds |= operands.traits(value)
            if kinds & (Trait.BLANK | Trait.ERROR) or (
                kinds & Trait.TEXT and kinds & (Trait.NUMBER | Trait.TRUTH)
            ):
                yield "values of several kinds"
        case "FREQUENCY":
            if not operands.traits(arguments[0]) & Trait.NUMBER:
                yield "no numbers"
            elif not operands.is_in_order(arguments[1], descending=False, ties=False):
                yield "bins that do not rise"
        case "MODE" | "MODE.SNGL":
            least = (Call("MIN", ((Call("MODE.MULT", arguments),),)),)
            if operands.number((call,)) != operands.number(least):
                yield "several values that are equally common"


def has_only_usual_constants(call: Call) -> bool:
    """Whether the call's text alone shows that `unusual_arguments` will find nothing in numbers."""
    if call.name in ("FREQUENCY", "IFS", "MODE", "MODE.MULT", "MODE.SNGL", "SWITCH"):
        return False
    for position, is_usual in _DOMAINS.get(call.name, {}).items():
        for argument in call.arguments[position : position + 1]:
            match sole(argument):
                case Constant(float(number)) if is_usual(number):
                    continue
            return False
    return True


def _forces_an_array(index: Call) -> bool:
    """INDEX((A1:A9>4)*1,0) is an array in Excel, and in Calc only in an array formula."""
    array, *places = index.arguments
    is_whole = all(not place or sole(place) == Constant(0.0) for place in places)
    return is_whole and sole(array) is None and any(area.size > 1 for area in precedents(array))


def _outside(is_usual: Test, position: int, call: Call, operands: Operands) -> Iterator[str]:
    given = operands.contents(call.arguments[position])
    numbers = list(given.numbers())
    if given.traits & Trait.BLANK:
        numbers.append(0.0)
    if given.traits & Trait.TRUTH:
        numbers += [0.0, 1.0]
    read = map(operands.as_number, given.texts())
    numbers += [number for number in read if number is not None]
    return (f"the number {number:.15g}" for number in numbers if not is_usual(number))


def _with_uncertain_case(call: Call, operands: Operands) -> Iterator[str]:
    """Programs differ on İ and ß, on Greek accents, and on the rarer alphabets."""
    if not operands.inputs((call,)).traits & Trait.BEYOND_ASCII:
        return
    pairs = common_capitals()
    for letter in set("".join(operands.contents(call.arguments[0]).texts())):
        if call.name == "LOWER":
            is_certain = letter == letter.lower() or ord(letter) in pairs
        else:
            capital = letter.upper()
            is_paired = len(capital) == 1 and pairs.get(ord(capital)) == letter
            is_certain = letter == capital or (is_paired and capital not in "ΆΈΉΊΌΎΏ")
        if not is_certain:
            yield f"the letter {letter}"


def _shown_differently(call: Call, operands: Operands) -> Iterator[str]:
    """Excel rounds 1.005 up, and Calc rounds down the 1.00499... that a computer holds for it."""
    given = operands.contents(call.arguments[0])
    if given.traits & (Trait.CONVERTIBLE | Trait.TRUTH):
        yield "a text, TRUE or FALSE in place of a number"
    formats = operands.contents(call.arguments[1] if call.arguments[1:] else (Constant(2.0),))
    places = [int(number) for number in formats.numbers()]
    for code in formats.texts():
        decimals = _DECIMALS.search(code)
        places.append((len(decimals[1]) if decimals else 0) + 2 * code.count("%"))
    for number in map(abs, given.numbers()):
        for count in places:
            by_excel = Decimal(f"{number:.15g}").scaleb(count).to_integral_value(ROUND_HALF_UP)
            if by_excel >= 10**15 or by_excel != math.floor(number * 10**count + 0.5):
                yield f"the number {number:.15g}"
