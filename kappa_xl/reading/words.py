"""What the words of a heading say."""

import re
from collections.abc import Sequence
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ID = _words("id nr number index row")
ITEM = _words(
    "item subject specimen sample case unit patient document doc task segment slide target"
)
RATER = _words(
    "rater coder annotator judge reader observer reviewer worker grader assessor screener "
    "evaluator examiner scorer physician clinician pathologist radiologist "
    "bewerter beurteiler kodierer évaluateur observateur codeur "
    "evaluador observador avaliador valutatore beoordelaar эксперт 評価者 评估者 평가자"
)
LABEL = _words(
    "label rating code score category grade result value class annotation answer decision"
)
VERDICT = _words(
    "consensus final gold truth key reference majority adjudicated adjudicator konsens consenso"
)
ROMAN = re.compile(r"[ivx]+[a-d]?")
COUNT = _words("count counts n freq frequency")


@lru_cache(maxsize=4096)
def tokens(heading: str) -> tuple[str, ...]:
    """The words and numbers of a heading: "coderA2" has coder, a and 2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)
    return tuple(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def stem(heading: str) -> tuple[str, ...]:
    """A heading with # for each number or lone letter: "Q1_A" is q, # and #."""
    found = tokens(heading)
    return tuple(
        "#" if word.isdigit() or (len(word) == 1 and not after.isdigit()) else word
        for word, after in zip(found, (*found[1:], ""), strict=False)
    )


def rater_named(heading: str) -> str:
    """Which rater a heading names, as 2 in "tone_coder2" or "R2" and ann in "Ann, coder"."""
    found = tokens(heading)
    for at, (word, after) in enumerate(zip(found, (*found[1:], ""), strict=False)):
        if word in RATER or (word == "r" and after.isdigit()):
            name = after or (found[at - 1] if at else "")
            return "" if name in ID | {"name"} else name
    return ""


def name_raters(headings: Sequence[str]) -> bool:
    """Each heading names a rater, and no two the same."""
    return len(set(map(rater_named, headings)) - {""}) == len(headings)


def is_just(heading: str, words: frozenset[str]) -> bool:
    """Whether the heading is one of the words or its plural, perhaps with "id" or "name"."""
    rest = set(tokens(heading)) - ID - {"name", "no"}
    return len(rest) == 1 and any(w in words or w.removesuffix("s") in words for w in rest)


def is_heading_word(text: str) -> bool:
    """Whether a text is one of the words with which lists are headed."""
    return is_just(text, ITEM | RATER | LABEL | COUNT)


def names_items(heading: str) -> bool:
    found = tokens(heading)
    says_id = not ID.isdisjoint(found) and RATER.isdisjoint(found) and "of" not in found
    return says_id or is_just(heading, ITEM)


def shared_code(headings: Sequence[str]) -> str:
    """The code that all raters' headings name, as tone in tone_coder1 and tone_coder2."""
    first, *others = map(tokens, headings)
    if all(len(other) == len(first) for other in others):
        is_shared = [all(other[at] == word for other in others) for at, word in enumerate(first)]
    else:
        is_shared = [all(word in other for other in others) for word in first]
    shared = [word for word, kept in zip(first, is_shared, strict=True) if kept]
    code = " ".join(word for word in shared if word not in RATER)
    return re.sub(r"(^| )\D$", "", code)  # the c of tone_c1 is part of the rater's name


def is_a_number_or_letter(word: str) -> bool:
    return word.isdigit() or len(word) == 1
