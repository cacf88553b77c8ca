"""One code's rows of labels on a Setup sheet, as what each counts as and their order."""

from collections.abc import Sequence

from kappa_xl.core.options import quoted
from kappa_xl.reading.labels import BLANK, NOT_RATED, label_key
from kappa_xl.reading.setup import Analysis, Labels
from kappa_xl.setup_sheet import form
from kappa_xl.setup_sheet.form import Row


def labels_in(rows: Sequence[Row], analysis: Analysis, *, is_table: bool) -> Labels:
    """Return what the rows say. The order of a label that is merged or not rated has no meaning."""
    categories, missing, same = [], [], []
    for row in rows:
        label, counts_as = row[form.LABEL_TEXT], row[form.COUNTS_AS]
        if not label:
            if row[form.ORDER] or counts_as:
                raise row.error(form.LABEL_TEXT, f"Type the label. An empty cell is {BLANK}.")
        elif _is_choice(counts_as, form.NOT_RATED_CHOICE, rows):
            if label_key(label) != BLANK or is_table:
                missing.append(label)
        elif counts_as and not _is_itself(row, rows):
            same.append((label, counts_as))
        elif counts_as or is_table or not _is_gap(label):
            categories.append(row)
    in_order = _in_order(categories, analysis, is_table=is_table)
    return Labels(tuple(row[form.LABEL_TEXT] for row in in_order), tuple(missing), tuple(same))


def whole_number(row: Row, column: int) -> int:
    key = label_key(row[column])
    if not (key.isascii() and key.isdigit() and len(key) < 10):
        raise row.error(column, f"An order is a number such as 1, and not {quoted(row[column])}.")
    return int(key)


def _is_choice(text: str, choice: str, rows: Sequence[Row]) -> bool:
    """The brackets may be left off, unless a label is spelt so."""
    key = label_key(text)
    if key != choice.strip("()"):
        return key == choice
    return not any(label_key(row[form.LABEL_TEXT]) == key for row in rows)


def _is_itself(row: Row, rows: Sequence[Row]) -> bool:
    counts_as = row[form.COUNTS_AS]
    is_own_name = label_key(counts_as) == label_key(row[form.LABEL_TEXT])
    return is_own_name or _is_choice(counts_as, form.ITSELF, rows)


def _is_gap(label: str) -> bool:
    """Whether a label means not rated unless it is declared a category."""
    return label_key(label) in NOT_RATED or label_key(label) == BLANK


def _in_order(rows: Sequence[Row], analysis: Analysis, *, is_table: bool) -> list[Row]:
    """Return the declared categories, of which there are none unless something calls for them."""
    numbered = [row for row in rows if row[form.ORDER]]
    if numbered:
        return _by_number(numbered)
    for row in rows:
        label = row[form.LABEL_TEXT]
        is_added = row.is_changed(form.LABEL_TEXT)
        if is_added or (_is_gap(label) and not is_table):
            if analysis.weights != "none" or analysis.uses_numbers:
                cause = f"For {quoted(label)} to count, number all the grades from the lowest up."
                raise row.error(form.ORDER, cause)
            return list(rows)
    return []


def _by_number(rows: Sequence[Row]) -> list[Row]:
    """A gap would look like a step of the scale, but weights go by position alone."""
    in_order = sorted(rows, key=lambda row: whole_number(row, form.ORDER))
    first = whole_number(in_order[0], form.ORDER)
    for expected, row in enumerate(in_order, first):
        number = whole_number(row, form.ORDER)
        if number < expected:
            cause = (
                f"Two labels have the order {number}. To merge them, let one count as the other."
            )
            raise row.error(form.ORDER, cause)
        if number > expected:
            cause = (
                f"The order skips {expected}. Number the labels 1, 2, 3 and so on, and type a "
                "grade that nobody gave in an empty row."
            )
            raise row.error(form.ORDER, cause)
    return in_order
