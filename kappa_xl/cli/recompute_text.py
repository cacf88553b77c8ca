"""The audit trail of a recompute, for people."""

import re
from collections import Counter

import click

from kappa_xl.catalogue.units import counted
from kappa_xl.recompute import CellResult, Refreshed
from kappa_xl.recompute.jobs import Outcome, Status
from kappa_xl.recompute.values import shown, shown_apart

_WORDS = {
    Status.CURRENT: ("current", "green"),
    Status.REFRESHED: ("refreshed", "green"),
    Status.STALE: ("stale", "yellow"),
    Status.UNVERIFIED: ("not verified", "red"),
    Status.FAILED: ("failed", "red"),
    Status.SKIPPED: ("left alone", None),
}
_WIDEST_ALIGNED_FORMULA = 52
# Of each kind of line, without --all.
_MOST = 10
# In a cell's text these could move the cursor, and so forge a line of the trail.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class TextTrail:
    def __init__(self, show_all: bool) -> None:
        self._show_all = show_all
        self._kappa_cells = self._stale_cells = 0

    def add(self, outcome: Outcome) -> None:
        refreshed = outcome.refreshed or Refreshed(b"")
        self._kappa_cells += sum(cell.is_kappa for cell in refreshed.cells)
        self._stale_cells += len(refreshed.stale)
        word, colour = _WORDS[outcome.status]
        heading = f"{_printable(str(outcome.path))}: {click.style(word, fg=colour, bold=True)}"
        if refreshed.left_alone:
            heading += f", as {refreshed.left_alone}"
        elif outcome.written == outcome.path and outcome.status is Status.UNVERIFIED:
            heading += ", but other stale cells were refreshed"
        elif outcome.written and outcome.written != outcome.path:
            heading += f", copy in {_printable(str(outcome.written))}"
        lines = _cell_lines(refreshed.cells, None) if self._show_all else _digest(refreshed.stale)
        if refreshed.verdict:
            lines.insert(0, f"  The verdict is {_printable(refreshed.verdict)}")
        click.echo("\n".join([heading, *lines]))
        if print_messages(outcome, self._show_all) or lines:
            click.echo()

    def finish(self, files: Counter[Status], not_reached: int) -> None:
        counts = [f"{files[status]:,} {_WORDS[status][0]}" for status in Status if files[status]]
        if not_reached:
            counts.append(f"{not_reached:,} not reached")
        click.echo(
            f"{counted(files.total() + not_reached, 'workbook')}: {', '.join(counts)}. "
            f"{counted(self._kappa_cells, 'KAPPA cell')} recomputed; "
            f"{counted(self._stale_cells, 'stored value')} stale or missing."
        )
        if files[Status.STALE]:
            hint = "Nothing was written. Add --out DIR for refreshed copies, or --in-place."
            click.echo(hint, err=True)


def print_messages(outcome: Outcome, show_all: bool) -> bool:
    """Print a file's errors and notes on standard error, and say whether there were any."""
    refreshed = outcome.refreshed or Refreshed(b"")
    # The causes come before the cells that only rest on them.
    problems = sorted(refreshed.problems, key=lambda problem: problem.is_inherited)
    doubts = [f"{each}. Its formula is {each.formula}" for each in problems if each.affects_results]
    remarks = refreshed.notes + [
        f"{each}. No KAPPA result depends on it." for each in problems if not each.affects_results
    ]
    if refreshed.is_signed and refreshed.is_changed and outcome.written:
        remarks.insert(0, "The digital signature does not hold for the refreshed copy.")
    for lines in (doubts, remarks):
        if len(lines) > _MOST and not show_all:
            lines[_MOST:] = [f"{len(lines) - _MOST:,} more, which --all lists."]
    messages = [*filter(None, [outcome.error]), *doubts, *(f"Note: {each}" for each in remarks)]
    for message in messages:
        click.echo(_printable(f"{outcome.path}: {message}"), err=True)
    return bool(messages)


def _digest(stale: list[CellResult]) -> list[str]:
    """The KAPPA results and the verdicts. Other cells are counted, unless all are only a few."""
    results = [cell for cell in stale if cell.is_kappa]
    verdicts = [cell for cell in stale if cell.is_verdict and not cell.is_kappa]
    # A figure tells more than a sentence, and PASS or FAIL more than a step towards it.
    results.sort(key=lambda cell: not isinstance(cell.fresh, float))
    verdicts.sort(key=lambda cell: not isinstance(cell.fresh, str))
    others = [cell for cell in stale if not (cell.is_kappa or cell.is_verdict)]
    listed = results[:_MOST] + verdicts[:_MOST] + others * (len(stale) <= _MOST)
    lines = _cell_lines(listed, _WIDEST_ALIGNED_FORMULA)
    if rest := len(stale) - len(listed):
        lines.append(f"  {'and ' * bool(listed)}{counted(rest, 'other cell')}, which --all lists")
    return lines


def _cell_lines(cells: list[CellResult], widest: int | None) -> list[str]:
    places = [_printable(f"{cell.sheet}!{cell.cell}") for cell in cells]
    formulas = [_printable(cell.formula) for cell in cells]
    if widest:
        formulas = [f if len(f) <= widest else f"{f[: widest - 3]}..." for f in formulas]
    place_width = max(map(len, places), default=0)
    width = max((len(f) for f in formulas if len(f) <= _WIDEST_ALIGNED_FORMULA), default=0)
    return [
        f"  {place:{place_width}}  {formula:{width}}  {_values(cell)}"
        for place, formula, cell in zip(places, formulas, cells, strict=True)
    ]


def _values(cell: CellResult) -> str:
    if not cell.is_stale:
        return _printable(shown(cell.fresh))
    return _printable("stored {}, now {}".format(*shown_apart(cell.stored, cell.fresh)))


def _printable(text: str) -> str:
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)
