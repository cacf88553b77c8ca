"""The labels that the data may hold, each with the number of the category that it stands for.

A list of categories, like one of words, defines label_keys, label_places and label_meanings. For
the add-in and the drop-downs it defines declared_labels, and declared_meanings, which start with
a 0 for a table's headings.
"""

from dataclasses import dataclass

from openpyxl.worksheet.datavalidation import DataValidation

from kappa_xl.render.sheet.page import Page, area
from kappa_xl.sheets.templates import lists
from kappa_xl.sheets.templates.checks import Checks
from kappa_xl.sheets.templates.phrases import between, in_quotes, key_of
from kappa_xl.sheets.templates.plan import restrict
from kappa_xl.sheets.templates.workings import Workings


@dataclass(frozen=True)
class Labels:
    """After the `most` categories come three more numbers: left out, blank and unknown."""

    noun: str
    sheet: str
    most: int
    # Whether they are words for qualitative results, and not the user's own categories.
    are_words: bool = False
    # How many other spellings of the categories can be listed.
    synonyms: int = 0

    @property
    def left_out(self) -> int:
        return self.most + 1

    @property
    def blank(self) -> int:
        return self.most + 2

    @property
    def unknown(self) -> int:
        return self.most + 3

    def categories_of(self, cells: str) -> str:
        """Return an array of the cells' category numbers."""
        found = f"LOOKUP(MATCH({key_of(cells)},label_keys,0),label_places,label_meanings)"
        return f"IFERROR({found},{self.unknown})"


def meaning_of(cell: str) -> str:
    """Return one cell's category number, or 0 if it is unknown."""
    return f"SUMPRODUCT((label_keys={key_of(cell)})*label_meanings)"


def add_categories(workings: Workings, page: Page, top: int, labels: Labels) -> None:
    """Write a list in which each label is a category. The plan must define missing_word."""
    lists.add_numbered_list(page, top, labels.most, ("category_list", labels.noun.capitalize()))
    if labels.synonyms:
        _add_synonyms(page, top + labels.most + 3, labels)
    workings.section("Labels")
    lists.read_numbered_list(workings, "category", labels.most)
    workings.array("category_keys", "Compared as", key_of("category_texts"), labels.most)
    _read_numbers(workings, labels.most)
    size = labels.blank + labels.most + labels.synonyms
    workings.block("label_places", "Places of all labels", size, 1, lambda row, _: row)
    # Pasted as a number, 1.010 is 1.01. So each such category is also listed as its number.
    is_listed = f"ISNUMBER(MATCH({key_of('category_numbers')},category_keys,0))"
    first_places = between("label_places", 1, labels.most)
    parts = [
        (labels.most, "category_texts", first_places),
        (1, "missing_word", str(labels.left_out)),
        (1, '""', str(labels.blank)),
        (labels.most, f'IF({is_listed},"",category_numbers)', first_places),
    ]
    if count := labels.synonyms:
        meant = key_of(lists.texts_in("synonym_meanings", count))
        meanings = f'IFERROR(MATCH({meant},category_keys,0),0)*({meant}<>"|")'
        parts.append((count, lists.texts_in("synonym_list", count), meanings))
    workings.stack("label_texts", "The labels", [(rows, text) for rows, text, _ in parts])
    workings.stack("label_meanings", "Their categories", [(rows, to) for rows, _, to in parts])
    keys = f'IF((label_texts="")*(label_places<>{labels.blank}),"",{key_of("label_texts")})'
    workings.array("label_keys", "Compared as", keys, size)
    _declare(workings, labels, size)


def _add_synonyms(page: Page, top: int, labels: Labels) -> None:
    columns = (("synonym_list", "Another word in your data"), ("synonym_meanings", "Counts as"))
    lists.add_numbered_list(page, top, labels.synonyms, *columns)
    rule = DataValidation("list", "declared_labels")
    cells = area(top + 1, 3, top + labels.synonyms, 3)
    restrict(page, cells, rule, f"Choose one of the {labels.noun}s above.")


def _read_numbers(workings: Workings, count: int) -> None:
    """Define category_numbers: each category's value, or empty text unless it is plain digits."""
    text = rest = 'SUBSTITUTE(category_texts,",",".")'
    for digit in range(10):
        rest = f'SUBSTITUTE({rest},"{digit}","")'
    workings.array("category_marks", "Without their digits", rest, count)
    is_number = (
        '((category_marks="")+(category_marks="."))*(LEN(category_texts)>LEN(category_marks))'
    )
    number = f'_xlfn.NUMBERVALUE(IF({is_number},{text},"0"),".",",")'
    workings.array("category_numbers", "As numbers", f'IF({is_number},{number},"")', count)


def _declare(workings: Workings, labels: Labels, size: int) -> None:
    """List the labels without gaps. The add-in takes 5 and "5.0" for one label by itself."""
    is_declared = 'IF(ISNUMBER(label_texts),label_texts<>INT(label_texts),label_texts<>"")'
    workings.array("is_declared", "Which the add-in needs", f"--{is_declared}", size)
    places = f"IFERROR(SMALL(IF(is_declared=1,label_places),label_places),{labels.blank})"
    workings.array("packed_places", "Their places", places, size)
    texts, meanings = (
        f"LOOKUP(packed_places,label_places,{name})" for name in ("label_texts", "label_meanings")
    )
    workings.array("packed_labels", "Those labels", texts, size)
    workings.stack("packed_meanings", "Their categories", [(1, "0"), (size, meanings)])
    workings.define("label_count", "Labels", "MAX(1,SUM(is_declared))")
    workings.alias("declared_labels", "All labels", between("packed_labels", 1, "label_count"))
    workings.alias(
        "declared_meanings", "Their categories", between("packed_meanings", 1, "label_count+1")
    )


def first_label(workings: Workings, name: str, label: str, condition: str) -> str:
    """Define the first label for which a condition holds, or empty text. Return its name."""
    at = f'MATCH(1,(label_texts<>"")*({condition}),0)'
    return workings.array(name, label, f'IFERROR(INDEX(label_texts,{at}),"")')


def listed_twice(workings: Workings, labels: Labels, typed_keys: str) -> tuple[str, str]:
    """Return that fault. Also define label_twins, among the keys that the user typed."""
    has_point = f'SUBSTITUTE({typed_keys},".","")<>{typed_keys}'
    twins = f'SUM(IFERROR(({has_point})*ISNUMBER(MATCH({typed_keys}&"0",{typed_keys},0)),0))'
    workings.array("label_twins", "Labels such as 1.1 beside 1.10", twins)
    is_repeat = "IFERROR(MATCH(label_keys,label_keys,0),0)<>label_places"
    twice = first_label(workings, "label_twice", "Listed twice", is_repeat)
    return (
        f'{twice}<>""',
        f"{in_quotes('{' + twice + '}')} is listed twice, on the {labels.sheet} sheet or in the "
        "plan. Capitals and stray spaces do not tell labels apart.",
    )


def add_label_check(checks: Checks, labels: Labels, *more_faults: tuple[str, str]) -> None:
    workings, sheet = checks.workings, labels.sheet
    unsaid = first_label(workings, "label_unsaid", "Has no meaning", "label_meanings=0")
    checks.add(
        f"The {labels.noun}s are listed, once each",
        listed_twice(workings, labels, "category_keys"),
        *lists.numbered_list_faults("category", labels.most, sheet),
        ("category_count<2", f"Name at least two {labels.noun}s on the {sheet} sheet."),
        (
            f'{unsaid}<>""',
            f"Choose the {labels.noun} that {in_quotes('{' + unsaid + '}')} counts as, on the "
            f"{sheet} sheet.",
        ),
        *more_faults,
    )
