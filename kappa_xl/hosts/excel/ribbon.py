"""What the Kappa tab's buttons call, through xlwings."""

# mypy: disable-error-code="untyped-decorator"

from typing import Any

import xlwings as xw

from kappa_xl.core.errors import KappaError
from kappa_xl.hosts.cells import MOST_CELLS
from kappa_xl.hosts.menu import Answer, carry_out
from kappa_xl.hosts.reports import Desktop, desktop_of

# It separates the parts of a text, and no sheet's name can hold it.
_JOINT = ":"
_PARTS_OF_A_WORKBOOK, _PARTS_OF_A_SHEET = 3, 7


# It has no annotations, since xlwings would take them for converters.
@xw.func
@xw.arg("*request", ndim=2, err_to_str=True)
def click(*request):  # type: ignore[no-untyped-def]
    """See KappaRibbon.bas. Each part of the request comes as rows, even a single value."""
    action, *details = request
    try:
        return _as_text(carry_out(action[0][0], _desktop(details) if details else None))
    except KappaError as error:
        return f"-{error}"
    except Exception as error:
        return f"-kappa_xl could not do this. The cause: {error!r}"


def _as_text(answer: Answer) -> str:
    """Excel counts workbooks from 1, so 0 means that none is to be closed."""
    if answer.requests:
        parts = (f"{each.workbook + 1}:{each.sheet}:{each.rows}" for each in answer.requests)
        return "?" + _JOINT.join(parts)
    return f"+{0 if answer.closes is None else answer.closes + 1}:{answer.path}"


def _desktop(details: list[Any]) -> Desktop:
    values = [each[0][0] for each in details]
    active, sheet, selected, count = values[:4]
    end = 4 + _PARTS_OF_A_WORKBOOK * int(count)
    workbooks = []
    for at in range(4, end, _PARTS_OF_A_WORKBOOK):
        name, was_saved, sheets = values[at : at + _PARTS_OF_A_WORKBOOK]
        workbooks.append((name, bool(was_saved), _parts(sheets)))
    sent = []
    for at in range(end, len(values), _PARTS_OF_A_SHEET):
        workbook, name, rows, height, width, has_hidden_rows = values[at : at + 6]
        cells = details[at + 6] if height * width <= MOST_CELLS else None
        request = (int(workbook) - 1, name, int(rows))
        sent.append((request, int(height), int(width), cells, bool(has_hidden_rows)))
    areas = [list(map(int, area.split())) for area in _parts(selected)]
    return desktop_of(workbooks, int(active) - 1, sheet or "", areas, sent)


def _parts(text: str | None) -> list[str]:
    """Return the parts of a text that has a colon after each."""
    return (text or "").split(_JOINT)[:-1]
