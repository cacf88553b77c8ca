"""The words for qualitative results: their list, its check, and those that the data use."""

from collections.abc import Sequence
from dataclasses import replace

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Formula, Page, area, quoted
from kappa_xl.sheets.templates.checks import Checks
from kappa_xl.sheets.templates.counting import results_of
from kappa_xl.sheets.templates.labels import Labels, first_label, listed_twice
from kappa_xl.sheets.templates.lists import HEADING
from kappa_xl.sheets.templates.phrases import NO_VALUE, between, in_quotes, key_of, keys, tidied
from kappa_xl.sheets.templates.plan import TYPED, restrict_to
from kappa_xl.sheets.templates.summary import Form
from kappa_xl.sheets.templates.workings import Workings

RESULTS = ("Positive", "Negative", "Equivocal", "Invalid")
# Words whose meaning is beyond doubt. So is that of any that starts with pos or neg.
POSITIVE_WORDS = ("Pos", "+", "Detected", "Reactive", "Present")
NEGATIVE_WORDS = ("Neg", "-", "Not detected", "Undetected", "Non-reactive", "Nonreactive", "Absent")

_DENIALS = (
    *("not detected", "none detected", "undetected"),
    *("non-reactive", "non reactive", "nonreactive"),
)
_TOP = 4
_LAST_ROW = 1_048_576
_WORDS_SHOWN = 6
_FIXED = replace(look.LABEL, indent=1, number_format=look.AS_TYPED)


def word_labels(sheet: str) -> Labels:
    return Labels("word", sheet, most=3, are_words=True)


def add_words(workings: Workings, page: Page, more: Sequence[tuple[str, str]] = ()) -> None:
    """Write a list of any length in columns A and B: a word, and the result that it counts as.

    The results' own names and any `more` words are locked, so that they cannot be typed over.
    """
    page.write("A1:B1", "Words", look.TITLE)
    page.make_room(1, 30)
    advice = (
        "Add every other word that your data use for a result, such as Detected or POS, with no "
        "gaps. Equivocal is a valid result that is neither. Invalid is no result."
    )
    page.write("A2:B2", advice, look.NOTE)
    page.style_columns(range(1, 3), TYPED, _TOP + 1)
    fixed = [*zip(RESULTS, RESULTS, strict=True), *more]
    page.write_rows(_TOP, [("Word in your data", "Counts as")], HEADING)
    page.write_rows(_TOP + 1, fixed, _FIXED)
    page.name("category_list", area(_TOP + len(fixed), 1))
    restrict_to(page, area(_TOP + len(fixed) + 1, 2, _LAST_ROW, 2), RESULTS)
    _read_words(workings, page.sheet.title)


def _read_words(workings: Workings, sheet: str) -> None:
    words, given = (f"'{sheet}'!${letter}:${letter}" for letter in "AB")
    workings.section("Labels")
    count = f"MAX(1,COUNTA({words})-COUNTA({between(words, 1, _TOP)}))"
    workings.define("label_count", "Words", count)
    workings.alias("declared_labels", "The words", between(words, _TOP + 1, f"{_TOP}+label_count"))
    # These go on to the blank row under the list, which a blank entry matches.
    listed, counted_as = (
        between(each, _TOP + 1, f"{_TOP + 1}+label_count") for each in (words, given)
    )
    options = "{" + ",".join(quoted(result.lower()) for result in RESULTS) + "}"

    def numbers(cells: str) -> str:
        return f"IFERROR(MATCH(LOWER({tidied(cells)}),{options},0),0)"

    workings.alias("label_texts", "With a blank", tidied(listed))
    workings.alias("label_keys", "Compared as", key_of(listed))
    workings.alias("label_places", "Their places", f"ROW({listed})-{_TOP}")
    blank = len(RESULTS) + 1
    workings.alias(
        "label_meanings", "Their categories", f'IF(label_texts="",{blank},{numbers(counted_as)})'
    )
    workings.alias(
        "declared_meanings", "For the add-in", numbers(between(given, _TOP, f"{_TOP}+label_count"))
    )


def add_word_check(checks: Checks, labels: Labels) -> None:
    workings, sheet = checks.workings, labels.sheet
    unsaid = first_label(workings, "label_unsaid", "Has no meaning", "label_meanings=0")
    is_opposite = says_the_opposite("label_keys", "label_meanings")
    opposite = first_label(workings, "label_opposite", "Says the opposite", is_opposite)
    workings.array("label_gaps", "Gaps", f'SUM(IFERROR(--({tidied("declared_labels")}=""),1))')
    checks.add(
        "The words are listed, once each",
        listed_twice(workings, labels, "label_keys"),
        (
            "label_gaps<>0",
            f"The list on the {sheet} sheet has a gap or an error value. Close it up.",
        ),
        (
            f'{unsaid}<>""',
            f"Choose what {in_quotes('{' + unsaid + '}')} counts as, on the {sheet} sheet.",
        ),
        (
            f'{opposite}<>""',
            f"{in_quotes('{' + opposite + '}')} counts as the opposite of what it says. Correct "
            f"that on the {sheet} sheet.",
        ),
    )


def says_the_opposite(texts: str, meanings: str) -> str:
    """Return an array's condition that a positive word counts as negative, or the reverse.

    A text that says both, as the report of two targets does, may count as either.
    """

    def holds(text: str, *phrases: str) -> str:
        return "+".join(f'(SUBSTITUTE({text},"{phrase}","")<>{text})' for phrase in phrases)

    def says(start: str, words: Sequence[str], endings: Sequence[str]) -> str:
        ends = "+".join(f'(RIGHT({texts},{len(end)})="{end}")' for end in endings)
        return f'((LEFT({texts},4)="|{start}")+ISNUMBER(MATCH({texts},{keys(words)},0))+{ends}>0)'

    affirmed = texts
    for denial in _DENIALS:
        affirmed = f'SUBSTITUTE({affirmed},"{denial}","")'
    denies = f"({affirmed}<>{texts})"
    is_negative = f"({says('neg', NEGATIVE_WORDS, (' negative', ' neg'))}+{denies}>0)"
    is_positive = says("pos", POSITIVE_WORDS, (" positive", " pos", " detected", " reactive"))
    is_also_positive = holds(affirmed, "|pos", " pos", "detected", "reactive")
    is_also_negative = f"{denies}+{holds(texts, 'neg', '|no ', ' no ', 'not ')}"
    return (
        f"({is_negative}*({is_also_positive}=0)*({meanings}=1)"
        f"+{is_positive}*({is_also_negative}=0)*({meanings}=2)>0)"
    )


def add_words_used(form: Form, workings: Workings, labels: Labels, raters: int) -> None:
    """Print the words that the data use, since only a person can tell what each means."""
    workings.section("Words that the data use")
    is_used = "+".join(
        f"ISNUMBER(MATCH(label_keys,{key_of(results_of(at))},0))" for at in range(1, raters + 1)
    )
    count = _WORDS_SHOWN * len(RESULTS)
    workings.block("word_lines", "Lines", count + 1, 1, lambda row, _: row)
    ranks = f"IF(({is_used})*(label_meanings<={len(RESULTS)}),label_places+100000*label_meanings)"
    workings.array(
        "words_used", "100,000 x result + place", f"IFERROR(SMALL({ranks},word_lines),0)", count + 1
    )
    word = "LOOKUP(MOD(words_used,100000),label_places,label_texts)"
    workings.array(
        "words_quoted",
        "The words",
        f'IF(words_used=0,"",IFERROR("\u201c"&{word}&"\u201d  ",""))',
        count + 1,
    )
    for number, result in enumerate(RESULTS, 1):
        own = f"INT(words_used/100000)={number}"
        start = workings.array(f"words_from_{number}", result, f"IFERROR(MATCH(TRUE,{own},0),0)")
        used = workings.array(f"words_of_{number}", result, f"SUM(--({own}))")
        words = "&".join(
            f'IF({used}>{at},INDEX(words_quoted,{start}+{at}),"")' for at in range(_WORDS_SHOWN)
        )
        more = (
            f'IF(OR({used}>{_WORDS_SHOWN},INDEX(words_used,{count + 1})>0),"and more, on the '
            f'{labels.sheet} sheet","")'
        )
        form.remark(
            f"Words counted as {result.lower()}",
            Formula(f"=IF({used}=0,{NO_VALUE},{words})&{more}"),
        )
