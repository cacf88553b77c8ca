"""The traits of a value on which spreadsheets, or their regions, treat it differently."""

import re
from collections.abc import Iterable
from enum import Enum, Flag, auto
from functools import lru_cache
from typing import TypeAlias

from kappa_xl.recompute.evaluation.spelling import is_word_for_truth, loose_form, strict_form
from kappa_xl.xlsx.cells import ErrorValue, Value


class Truth(Enum):
    """TRUE or FALSE as the key of a dictionary, where Python's own would be 1 and 0."""

    FALSE = False
    TRUE = True


Entry: TypeAlias = Value | Truth


class Trait(Flag):
    NONE = 0
    BLANK = auto()
    NUMBER = auto()
    ZERO = auto()
    TRUTH = auto()
    ERROR = auto()
    TEXT = auto()
    # The rest are traits of a text.
    EMPTY = auto()
    DIGITS = auto()  # nothing else, so it is the same number in every region
    CONVERTIBLE = auto()  # some region may read it as a number, a date or TRUE
    WORD_AND_DIGIT = auto()  # it may be a date or a price in a language that the engine lacks
    ODD_LETTERS = auto()  # some spreadsheet takes it for another text
    MORE_THAN_A_LABEL = auto()  # as a criterion: it has a sign or a wildcard, or means TRUE or #N/A
    BEYOND_ASCII = auto()
    BEYOND_16_BITS = auto()  # an emoji, say, is one character or two according to the program


_ZERO = Trait.NUMBER | Trait.ZERO
_ALL_DIGITS_ALIKE = str.maketrans("0123456789", "1" * 10)
_DIGITS = re.compile(r" *[0-9]+ *")
_MORE_THAN_A_LABEL = re.compile(r"[*?~]|^\s*([<>=#]|$)")
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[^\x00-@]")
_LATIN_WORD = re.compile(r"[a-zäéû]+")
# The words that the engine's regions allow in a number or a date: months, times and currencies.
_WORD_OF_A_NUMBER = re.compile(
    r"(jan|f[eé][bv]|m[aä]r|mrz|a[pv]r|ma[iy]|ju[nil]|aug|ao[uû]|sep|o[ck]t|nov|d[eé][cz]).*"
    r"|e|[ap]m?|t|h|uhr|eur|usd|jpy"
)
_JAPANESE_ERA = re.compile(r"[mtshr]\d+\D\d+\D\d+")


def as_entry(value: Value) -> Entry:
    return Truth(value) if isinstance(value, bool) else value


def traits_of(entry: Entry) -> Trait:
    if isinstance(entry, float):
        return Trait.NUMBER if entry else _ZERO
    if isinstance(entry, str):
        # No trait depends on which digit it is, so numbered ids are judged only once.
        return _traits_of_text(entry.translate(_ALL_DIGITS_ALIKE))
    if entry is None:
        return Trait.BLANK
    return Trait.ERROR if isinstance(entry, ErrorValue) else Trait.TRUTH


def traits_of_all(entries: Iterable[Entry]) -> Trait:
    found = Trait.NONE
    for traits in set(map(traits_of, entries)):
        found |= traits
    return found


@lru_cache(maxsize=2**16)
def _traits_of_text(text: str) -> Trait:
    traits = Trait.TEXT
    if not text:
        return traits | Trait.EMPTY
    if _DIGITS.fullmatch(text):
        return traits | Trait.DIGITS
    if not text.isascii():
        traits |= Trait.BEYOND_ASCII
        if ord(max(text)) > 0xFFFF:
            traits |= Trait.BEYOND_16_BITS
    loose = loose_form(text)
    if loose != strict_form(text):
        traits |= Trait.ODD_LETTERS
    if _MORE_THAN_A_LABEL.search(text):
        traits |= Trait.MORE_THAN_A_LABEL
    if is_word_for_truth(loose):
        traits |= Trait.MORE_THAN_A_LABEL | Trait.CONVERTIBLE
    if _DIGIT.search(loose):
        if _WORD.search(loose):
            traits |= Trait.WORD_AND_DIGIT
        words = _LATIN_WORD.findall(loose)
        if all(map(_WORD_OF_A_NUMBER.fullmatch, words)) or _JAPANESE_ERA.match(loose):
            traits |= Trait.CONVERTIBLE
    return traits


def match_key(entry: Entry) -> Entry:
    """Return a key that two values share if any spreadsheet may take one for the other."""
    if isinstance(entry, Truth | bool):
        return float(entry in (Truth.TRUE, True))
    if isinstance(entry, str):
        loose = loose_form(entry)
        if not _DIGITS.fullmatch(loose):
            return loose
        entry = float(loose)
    if isinstance(entry, float):
        return float(f"{entry:.15g}")  # spreadsheets compare 15 digits
    return entry
