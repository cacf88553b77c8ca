"""Which texts are the same to every spreadsheet, and which only to some.

All of them ignore letter case in the Latin, Greek and Cyrillic alphabets. Beyond that they part
ways: one takes Maße for Masse, and another tells them apart.
"""

import unicodedata
from functools import cache

# The code points between which the tests compare every letter with LibreOffice.
_COMMON_ALPHABETS = (
    (0x41, 0x21F),
    (0x386, 0x3CE),
    (0x400, 0x481),
    (0x490, 0x4BF),
    (0x4D0, 0x4F5),
    (0x1E00, 0x1EF9),
)
_LOOK_ALIKES = {
    "\N{LATIN SMALL LETTER DOTLESS I}": "i",
    "æ": "ae",
    "œ": "oe",
    "þ": "th",
    "ð": "d",
    "ʦ": "ts",
    "ƾ": "ts",
}
_KATAKANA = range(0x30A1, 0x30F7)
_KATAKANA_TO_HIRAGANA = -0x60
_DOTTED_I = "i\N{COMBINING DOT ABOVE}"
_GRAPHEME_JOINER = "\N{COMBINING GRAPHEME JOINER}"
# Control and format characters, and enclosing marks.
_IGNORABLE_CATEGORIES = ("Cc", "Cf", "Me")

# In a criterion, a spreadsheet in one of these languages reads the word as TRUE or FALSE.
_WORDS_FOR_TRUTH = """true false wahr falsch vrai faux verdadero verdadeiro falso vero waar onwaar
    sant falskt sand falsk sann usann tosi epätosi prawda fałsz pravda nepravda igaz hamis doğru
    yanlış cert fals egiazkoa gezurra adevărat tõene väär tiesa netiesa patiess aplams točno
    netočno resnično neresnično истина ложь істина хибність вярно невярно αληθές ψευδές"""  # noqa: RUF001


@cache
def common_capitals() -> dict[int, str]:
    """Return the small letter of each capital that every spreadsheet pairs with it."""
    letters = (chr(code) for first, last in _COMMON_ALPHABETS for code in range(first, last + 1))
    return {
        ord(letter): letter.lower()
        for letter in letters
        if letter.lower() != letter and letter.lower().upper() == letter
    }


def strict_form(text: str) -> str:
    """Return a form that two texts share if every spreadsheet takes them for the same."""
    return text.lower() if text.isascii() else text.translate(common_capitals())


def loose_form(text: str) -> str:
    """Return a form that two texts share if any spreadsheet may take them for the same."""
    if text.isascii() and text.isprintable():
        return text.lower()
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return "".join(map(_loose_letter, folded.replace(_DOTTED_I, "i")))


@cache
def _loose_letter(letter: str) -> str:
    if ord(letter) in _KATAKANA:
        return chr(ord(letter) + _KATAKANA_TO_HIRAGANA)
    if letter == "\N{ZERO WIDTH SPACE}":
        return " "
    if unicodedata.category(letter) in _IGNORABLE_CATEGORIES or letter == _GRAPHEME_JOINER:
        return ""
    number = unicodedata.numeric(letter, None)
    if number is not None and not letter.isalpha():
        return f"{number:g}"
    return _LOOK_ALIKES.get(letter, letter)


def is_word_for_truth(text: str) -> bool:
    return loose_form(text).strip() in _loose_words_for_truth()


@cache
def _loose_words_for_truth() -> frozenset[str]:
    return frozenset(map(loose_form, _WORDS_FOR_TRUTH.split()))
