"""The cases in which Excel, Calc and the engine may give a formula different values.

A formula passes only if all its functions are known to agree, on arguments such as these.
"""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from kappa_xl.recompute.evaluation.contents import Contents
from kappa_xl.recompute.evaluation.domains import unusual_arguments
from kappa_xl.recompute.evaluation.operands import Operands, comparisons_in
from kappa_xl.recompute.evaluation.regions import REGIONAL
from kappa_xl.recompute.evaluation.spelling import is_word_for_truth, loose_form, strict_form
from kappa_xl.recompute.evaluation.traits import Entry, Trait, Truth, traits_of
from kappa_xl.recompute.formulas import functions
from kappa_xl.recompute.formulas.syntax import Call, Constant, Expression, Reference, calls, sole

_CRITERION = re.compile(r"(<>|<=|>=|<|>|=|)(.*)", re.DOTALL)
_MATCHES_BLANK = re.compile(r"=?|<>.+", re.DOTALL)
_ERROR_NAME = re.compile(r"\s*#\D")
_NUMBER_OR_ISO_DATE = re.compile(r" *(-?[0-9]*\.?[0-9]+(E[+-]?[0-9]+)?%?|\d{4}-\d\d-\d\d) *", re.I)
_TYPED_FRACTION = re.compile(r"[<>]=? *-?[0-9]*\.[0-9]+ *")
_WILDCARD = re.compile(r"[*?]")
_ESCAPED = re.compile(r"~([*?~])")
_ORDERINGS = ("<", ">", "<=", ">=")
# Two numbers that differ by this share are equal to one program and unequal to another.
_LEAST_NEAR_TIE, _MOST_NEAR_TIE = 3e-16, 1e-13

_TRUTH_AS_NUMBER = "has TRUE or FALSE where Calc takes them for 1 and 0, and Excel does not"
_TEXT_IN_ORDER = "puts texts in order, which each program and language does in its own way"


def differences(expression: Expression, operands: Operands) -> Iterator[str]:
    """Yield the reasons why programs may differ. Each reads on from "the cell ..."."""
    for left, sign, right in comparisons_in(expression):
        yield from _of_comparison(left, sign, right, operands)
    extremes = [call for call in calls(expression) if call.name in ("MIN", "MAX")]
    in_any_order = {sole(argument) for call in extremes for argument in call.arguments}
    for call in calls(expression):
        if call.name not in functions.PORTABLE:
            yield f"uses {call.name}, on which programs are not known to agree"
        elif call.name == "MODE.MULT" and call not in in_any_order:
            yield "lists several modes, which programs give in different orders"
        else:
            yield from _of_call(call, operands)


def differences_in_criteria(expression: Expression, operands: Operands) -> Iterator[str]:
    """Yield only the reasons why a count may miss a label that a spreadsheet would see."""
    for call in calls(expression):
        yield from _of_criteria(call, operands, is_new=False)


def _of_call(call: Call, operands: Operands) -> Iterator[str]:
    name, arguments = call.name, call.arguments
    yield from _of_criteria(call, operands, is_new=True)
    if name in functions.SUM_BESIDE and arguments[2:] and not _fits_beside(call, operands):
        yield f"gives {name} ranges of two sizes, which the formula engine does not stretch"
    if name in functions.SKIP_TRUTH:
        numbers = [_without_filler(arguments[at]) for at in functions.summed_positions(call)]
        if any(operands.traits(each) & Trait.TRUTH for each in numbers):
            yield _TRUTH_AS_NUMBER
    if name in functions.LOOK_UP and len(arguments) > 1:
        yield from _of_lookup(call, operands)
    elif name == "SWITCH":
        for case in arguments[1:-1:2]:
            yield from _of_comparison(arguments[0], "=", case, operands)
    elif name == "UNIQUE":
        yield from _of_comparison(arguments[0], "=", arguments[0], operands)
    elif name in ("SORT", "SORTBY"):
        keys = arguments[1::2] if name == "SORTBY" else arguments[:1]
        yield from _of_sorting(Contents.joined(map(operands.contents, keys)))
    elif name == "SEARCH":
        for pattern in operands.contents(arguments[0]).texts():
            yield from _of_pattern(pattern, arguments[1], operands, around="*")
    for unusual in unusual_arguments(call, operands):
        yield f"gives {name} {unusual}, on which programs differ"


def _fits_beside(call: Call, operands: Operands) -> bool:
    """Whether the range to sum is one cell, or has as many rows and columns as the tested one."""
    tested, summed = (
        [operands.number((Call(side, (call.arguments[at],)),)) for side in ("ROWS", "COLUMNS")]
        for at in (0, 2)
    )
    return summed in (tested, [1, 1])


def _without_filler(argument: Expression) -> Expression:
    """Every program skips the FALSE with which MIN(IF(test, values)) fills its array."""
    match sole(argument):
        case Call("IF", (_, values)):
            return _without_filler(values)
    return argument


def _of_comparison(
    left: Expression, sign: str, right: Expression, operands: Operands
) -> Iterator[str]:
    one, other = operands.traits(left), operands.traits(right)
    numeric = Trait.NUMBER if sign not in _ORDERINGS else Trait.NUMBER | Trait.TEXT
    if (one & Trait.TRUTH and other & numeric) or (other & Trait.TRUTH and one & numeric):
        yield _TRUTH_AS_NUMBER
    if one & other & Trait.TEXT:
        if sign in _ORDERINGS:
            yield _TEXT_IN_ORDER
        elif (one | other) & Trait.ODD_LETTERS:
            others = operands.contents(right)
            for text in operands.contents(left).texts():
                yield from _of_look_alikes(text, others)
    if one & other & Trait.NUMBER and _is_near_tie(left, right, operands):
        yield "compares numbers that differ only in their last digits, which programs round apart"


def _is_near_tie(left: Expression, right: Expression, operands: Operands) -> bool:
    """Calc and Excel round a sum that is all but exact, each by a rule of its own."""
    sums = [side for side in (left, right) if operands.is_sum_of_single_values(side)]
    if not sums:
        return False
    one, other = operands.number(left), operands.number(right)
    if one is None or other is None:
        return False
    size = max(abs(one), abs(other))
    least = _LEAST_NEAR_TIE * size if one and other else 0
    largest_term = max(operands.largest_input(side) for side in sums)
    return least < abs(one - other) < _MOST_NEAR_TIE * max(size, largest_term)


def _of_look_alikes(text: str, others: Contents) -> Iterator[str]:
    for other in others.like(text):
        is_odd = (traits_of(text) | traits_of(other)) & Trait.ODD_LETTERS
        if is_odd and isinstance(other, str) and strict_form(other) != strict_form(text):
            yield _two_spellings(text, other)


def _two_spellings(one: Entry, other: Entry) -> str:
    return f"compares {_shown(one)} with {_shown(other)}, which only some programs tell apart"


def _shown(entry: Entry) -> str:
    if isinstance(entry, float):
        return f"the number {entry:.15g}"
    return entry.name if isinstance(entry, Truth) else f'"{entry}"'


def _of_criteria(call: Call, operands: Operands, *, is_new: bool) -> Iterator[str]:
    for order, (tested, criteria) in enumerate(functions.criteria_positions(call)):
        is_typed = isinstance(sole(call.arguments[criteria]), Constant | Reference)
        for criterion in operands.contents(call.arguments[criteria]).distinct():
            if is_typed and is_new and _TYPED_FRACTION.fullmatch(str(criterion)):
                yield REGIONAL
            yield from _of_criterion(criterion, call.arguments[tested], operands)
            # Calc looks no further down the first range than its last filled cell.
            is_open = is_new and not order and _MATCHES_BLANK.fullmatch(str(criterion))
            if is_open and operands.traits(call.arguments[tested]) & Trait.BLANK:
                yield f'tries "{criterion}" on empty cells, which programs count differently'


def _of_criterion(criterion: Entry, tested: Expression, operands: Operands) -> Iterator[str]:
    cells = operands.contents(tested)
    if isinstance(criterion, float | Truth):
        yield from _of_equal_number(criterion, tested, operands)
        return
    if not isinstance(criterion, str):
        yield "has an empty cell or an error for a criterion, which programs read differently"
        return
    parts = _CRITERION.fullmatch(criterion)
    assert parts
    sign, wanted = parts.groups()
    traits = traits_of(wanted)
    if "~" in wanted or _ERROR_NAME.match(wanted) or is_word_for_truth(wanted):
        yield f'has the criterion "{criterion}", which programs and languages read differently'
    elif not wanted:
        if sign in _ORDERINGS or (sign and cells.traits & Trait.EMPTY):
            yield f'has the criterion "{criterion}", and programs differ on what is empty'
    elif sign in _ORDERINGS:
        if not _NUMBER_OR_ISO_DATE.fullmatch(wanted):
            yield _TEXT_IN_ORDER
        elif cells.traits & Trait.TRUTH:
            yield _TRUTH_AS_NUMBER
    elif _WILDCARD.search(wanted):
        yield from _of_pattern(wanted, tested, operands)
        yield from _of_wildcards_on_numbers(wanted, cells)
    elif traits & (Trait.DIGITS | Trait.CONVERTIBLE) and operands.is_number(wanted):
        yield from _of_number_as_text(sign, wanted, tested, operands)
    else:
        yield from _of_look_alikes(wanted, cells)


def _of_equal_number(number: Entry, tested: Expression, operands: Operands) -> Iterator[str]:
    """Excel counts a text that reads as the number, and Calc counts TRUE as 1."""
    cells = operands.contents(tested)
    for other in cells.like(number):
        if type(other) is not type(number):
            yield _two_spellings(number, other)
    if isinstance(number, float) and (text := operands.text_read_as(number, cells)):
        yield _two_spellings(number, text)


def _of_number_as_text(
    sign: str, wanted: str, tested: Expression, operands: Operands
) -> Iterator[str]:
    cells = operands.contents(tested)
    number = operands.as_number(wanted)
    for other in (*cells.like(wanted), *cells.like(number)):
        is_same_text = other == wanted and not sign
        is_same_number = isinstance(other, float) and operands.is_number_here(wanted)
        if not (is_same_text or is_same_number):
            yield _two_spellings(wanted, other)
    if text := operands.text_read_as(number, cells, apart_from=None if sign else wanted):
        yield _two_spellings(wanted, text)


def _of_pattern(
    pattern: str, tested: Expression, operands: Operands, around: str = ""
) -> Iterator[str]:
    if "~" in _ESCAPED.sub("", pattern):
        yield f'looks for "{pattern}", and programs differ on its tilde'
    if not (traits_of(pattern) | operands.traits(tested)) & Trait.ODD_LETTERS:
        return
    for text in operands.contents(tested).texts():
        whole = around + pattern + around
        if _fits(loose_form(text), loose_form(whole)) != _fits(
            strict_form(text), strict_form(whole)
        ):
            yield _two_spellings(pattern, text)


def _of_wildcards_on_numbers(pattern: str, cells: Contents) -> Iterator[str]:
    """Calc tries wildcards on what a number or TRUE shows, and Excel only on texts."""
    if cells.traits & (Trait.TRUTH | Trait.ERROR | Trait.EMPTY) or (
        cells.traits & Trait.NUMBER and not any(map(str.isalpha, pattern))
    ):
        yield f'tries "{pattern}" on cells that are no text, which programs do differently'


def _fits(text: str, pattern: str) -> bool:
    return fnmatchcase(text, pattern.replace("[", "[[]"))


def _of_lookup(call: Call, operands: Operands) -> Iterator[str]:
    keys = operands.keys_of(call)
    if not functions.is_exact_lookup(call):
        yield from _of_approximate_lookup(call, keys, operands)
        return
    wanted, listed = operands.traits(call.arguments[0]), operands.traits(keys)
    if (wanted & Trait.TRUTH and listed & Trait.NUMBER) or (
        wanted & Trait.NUMBER and listed & Trait.TRUTH
    ):
        yield _TRUTH_AS_NUMBER
    if (wanted & Trait.BLANK and listed & (Trait.BLANK | Trait.EMPTY | Trait.NUMBER)) or (
        wanted & Trait.EMPTY and listed & Trait.BLANK
    ):
        yield "looks up an empty value, which programs find in different places"
    if (
        wanted & Trait.NUMBER
        and listed & Trait.BLANK
        and _finds_blank_for_zero(call, keys, operands)
    ):
        yield "looks up 0 below an empty cell, which only some programs take for it"
    if wanted & Trait.TEXT:
        yield from _of_texts_looked_up(call, keys, operands)


def _finds_blank_for_zero(call: Call, keys: Expression, operands: Operands) -> bool:
    """In the engine only MATCH tells the two apart."""
    if call.name == "MATCH" or 0.0 not in operands.contents(call.arguments[0]).like(0.0):
        return False
    zero = (Constant(0.0),)
    exactly = operands.number((Call("MATCH", (zero, keys, zero)),))
    return exactly != operands.number((Call("XMATCH", (zero, keys)),))


def _of_texts_looked_up(call: Call, keys: Expression, operands: Operands) -> Iterator[str]:
    listed = operands.traits(keys)
    for text in operands.contents(call.arguments[0]).texts():
        # Calc finds a number or an error by its text, and Excel does not.
        if listed & Trait.ERROR and _ERROR_NAME.match(text):
            yield f'looks for "{text}" among errors, which only some programs find'
        if listed & Trait.TRUTH and is_word_for_truth(text):
            yield _TRUTH_AS_NUMBER
        if listed & Trait.NUMBER and (number := operands.as_number(text)) is not None:
            alike = operands.contents(keys).like(number)
            yield from (_two_spellings(text, each) for each in alike if isinstance(each, float))
        unescaped = _ESCAPED.sub("", text)
        if call.name in functions.WITH_WILDCARDS and (
            "~" in unescaped or _WILDCARD.search(unescaped)
        ):
            yield from _of_pattern(text, keys, operands)
            yield from _of_wildcards_on_numbers(text, operands.contents(keys))
        elif (traits_of(text) | listed) & Trait.ODD_LETTERS:
            yield from _of_look_alikes(_ESCAPED.sub(r"\1", text), operands.contents(keys))


def _of_approximate_lookup(call: Call, keys: Expression, operands: Operands) -> Iterator[str]:
    """Each program halves the list in its own way, which matters unless it is in order."""
    wanted = operands.traits(call.arguments[0])
    is_descending = call.name == "MATCH" and call.arguments[2:] == (("-", Constant(1.0)),)
    if wanted & Trait.TEXT:
        yield _TEXT_IN_ORDER
    elif (wanted | operands.traits(keys)) & Trait.TRUTH:
        yield _TRUTH_AS_NUMBER
    elif wanted & Trait.BLANK:
        yield "looks up an empty value, which programs find in different places"
    elif call.name in ("XLOOKUP", "XMATCH"):
        yield f"gives {call.name} a mode on which programs are not known to agree"
    elif not operands.is_in_order(keys, descending=is_descending, ties=not is_descending):
        yield "looks for the nearest number in a list that is not in order"


def _of_sorting(keys: Contents) -> Iterator[str]:
    """Words of plain letters have one order everywhere."""
    if keys.traits & Trait.TRUTH:
        yield _TRUTH_AS_NUMBER
    if not all(text.isascii() and text.isalpha() for text in keys.texts()):
        yield _TEXT_IN_ORDER
