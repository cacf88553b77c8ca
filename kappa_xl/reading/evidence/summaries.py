"""Sums, means and remarks under a list, which would pass for items."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from kappa_xl.core.errors import Question, Reading
from kappa_xl.core.table import Codes, Floats
from kappa_xl.reading.cells import number_in
from kappa_xl.reading.coding import Codebook
from kappa_xl.reading.columns import Column
from kappa_xl.reading.evidence.headings import MARGIN_ROWS
from kappa_xl.reading.evidence.likeness import FEWEST_ITEMS
from kappa_xl.reading.labels import is_text, label_key, spelling
from kappa_xl.reading.sheet import Sheet

_SUMMARY = re.compile(
    r"((grand )?total|sum|mean|average|median|sd|count|kappa|agreement)s?\b(?![ _-]*[0-9]):?|%"
)
_REMARK = re.compile(r"^[#*]|:|\s.*\s")
_LAST_ROWS = 6
_RARE = 3e-4


def footer_in(sheet: Sheet, rows: Codes, book: Codebook) -> list[int]:
    """The positions of the last rows that have a caption, and are no items."""
    end = len(rows)
    while end > max(len(rows) - MARGIN_ROWS, 2) and _has_caption(sheet, rows[end - 1], rows[0]):
        end -= 1
    if end == len(rows):
        return []
    body, is_set_apart = sheet.take(rows[:end]), False
    footer: list[int] = []
    for at in range(end, len(rows)):
        is_set_apart |= rows[at] - rows[at - 1] > rows[1] - rows[0]
        verdict = _is_footer(sheet, rows[at], body, is_set_apart or bool(footer))
        if verdict is None and not book.is_confirmed:
            raise Question(
                f"Row {sheet.rows[rows[at]]} could be an item or a summary of the rows above.",
                "Leave it out, or give it an id like theirs.",
                Reading("To end above it", ("--range", sheet.area(0, rows[at - 1]))),
                Reading("If it is an item", ("--layout", "ratings")),
            )
        footer += [at] * bool(verdict)
    return footer


def _has_caption(sheet: Sheet, row: int, first_item: int) -> bool:
    """Whether a row starts with a text that is neither a label nor an id like the others."""
    column = next(column for column in sheet.columns if column.filled[row])
    caption, model = label_key(column[row]), label_key(column[first_item])
    is_grade = len(caption) <= 3 and caption[:1].isdigit()  # such as 4a or 3+
    if is_grade or not (is_text(caption) and column.is_alone(row)):
        return False
    is_like_an_id = is_text(model) and _has_digit(caption) == _has_digit(model)
    return not (is_like_an_id and column.is_alone(first_item)) or bool(_SUMMARY.match(caption))


def _is_footer(sheet: Sheet, row: int, body: Sheet, is_set_apart: bool) -> bool | None:
    """Whether a row with a caption is a remark or a summary, or None if that is in doubt."""
    first, *rest = (at for at, column in enumerate(sheet.columns) if column.filled[row])
    caption, figures = label_key(sheet.columns[first][row]), [sheet.columns[at][row] for at in rest]
    if not rest:
        return first == 0 and bool(is_set_apart or _REMARK.search(caption))
    if not all(_has_digit(spelling(figure)) for figure in figures):
        return False  # "Total" can be a label too
    columns = [body.columns[at] for at in rest]
    is_new = not any(body.columns[at].uses[sheet.columns[at].index[row]] for at in rest)
    is_off_the_scale = is_new and all(2 * column.distinct <= len(column) for column in columns)
    is_among_words = is_off_the_scale and not any(_has_digit("".join(c.tally)) for c in columns)
    is_apart = is_off_the_scale or (
        all(column.is_numeric for column in columns)
        and _lie_apart(figures, np.array([column.numbers for column in columns]))
    )
    # A word alone is not enough: kappa is an analyte too, and SD a state.
    says_so = bool(_SUMMARY.fullmatch(caption) or (is_new and _SUMMARY.match(caption)))
    summary = _summary_in(figures, columns) if is_new or is_apart or says_so else None
    is_exact = summary == "sum" or (summary and (is_apart or "." in spelling(figures[0])))
    if is_exact or is_among_words or (says_so and (summary or is_apart or not rest[1:])):
        return True
    return None if says_so or summary or is_apart or is_set_apart else False


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def doubts(raters: Sequence[Column]) -> Iterator[Question]:
    """With no caption, only arithmetic that a real item would hardly show tells a summary."""
    height = len(raters[0])
    last = range(max(height - _LAST_ROWS, FEWEST_ITEMS // 2), height)
    last_rows = [row for row in last if any(column.is_alone(row) for column in raters)]
    if height < FEWEST_ITEMS or not (last_rows and all(column.is_numeric for column in raters)):
        return
    cells = np.array([column.numbers for column in raters])
    for row in last_rows:
        figures = [column[row] for column in raters]
        above = cells[:, (raters[0].sampled_rows < row) & ~np.isnan(cells).any(axis=0)]
        if above.size and _stand_out(figures, above):
            summary = _summary_in(figures, [column.take(np.arange(row)) for column in raters])
            if summary not in (None, "median"):
                cause = f"The row from {raters[0].place(row)} holds the {summary}s of the others."
                yield Question(cause, "Leave it out.")
                return


def _stand_out(figures: Sequence[object], above: Floats) -> bool:
    values = np.array(list(map(number_in, figures)), dtype=np.float64)
    step = 10.0 ** -max(len(spelling(figure).partition(".")[2]) for figure in figures)
    spread = above.std(axis=1)
    # A real item equals the means to one decimal too often.
    is_precise = step < 1 and np.prod(step / np.maximum(spread, step)) < _RARE
    return bool(
        _lie_apart(figures, above)
        or (values > above.max(axis=1) + spread + 1).all()
        or (step < 1 and (values < above.min(axis=1)).all())
        or (is_precise and (abs(values - above.mean(axis=1)) < spread / 2).all())
    )


def _lie_apart(figures: Sequence[object], above: Floats) -> bool:
    """They are far from the numbers above them, or are fractions under whole numbers."""
    values = np.array([number_in(spelling(each).strip("% ")) for each in figures], dtype=np.float64)
    least, most = np.nanmin(above), np.nanmax(above)
    is_far = (np.maximum(least - values, values - most) > max(most - least, 4) / 2).all()
    return bool(is_far or ((values % 1 > 0).any() and not (abs(above - above.round()) > 0).any()))


def _summary_in(figures: Sequence[object], columns: Sequence[Column]) -> str | None:
    """Which summary of their columns the figures are, to the digits that they show."""
    found: dict[str, bool] = {}
    for figure, column in zip(figures, columns, strict=True):
        text, numbers = spelling(figure).strip("% "), column.all_numbers()
        numbers, stated = numbers[~np.isnan(numbers)], number_in(text)
        if stated is None or len(numbers) < 3:
            return None
        mean, margin = numbers.mean(), 0.5001 * 10.0 ** -len(text.partition(".")[2][:12])
        summaries = {"sum": numbers.sum(), "count": len(numbers), "mean": mean}
        summaries |= {"percentage": 100 * mean, "deviation": numbers.std(ddof=1)}
        summaries |= {"relative deviation": 100 * summaries["deviation"] / (mean or np.nan)}
        summaries |= {"median": np.median(numbers)}
        for name, value in summaries.items():
            found[name] = found.get(name, True) and abs(stated - value) <= margin
    return next((name for name, holds in found.items() if holds), None)
