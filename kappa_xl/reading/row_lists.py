"""Row numbers as a user writes them, such as 3:4,40."""

import re
from collections.abc import Sequence
from itertools import groupby

from kappa_xl.core.errors import InputError

_RUN = re.compile(r"\s*([1-9]\d{0,7})\s*(?:[:-]\s*([1-9]\d{0,7})\s*)?")
_LONGEST_RUN = 1_050_000


def read_rows(text: str, name: str) -> tuple[int, ...]:
    """Return the rows of a list, in order. There are none in 0. An error calls it `name`."""
    if text.strip() == "0":
        return ()
    rows: set[int] = set()
    for part in re.split("[,;]", text):
        if not (run := _RUN.fullmatch(part)):
            raise InputError(f"{name} takes row numbers such as 2, 3:4 or 3:4,40, or 0 for none.")
        first, last = sorted((int(run[1]), int(run[2] or run[1])))
        if last - first > _LONGEST_RUN:
            raise InputError(f"{name} takes up to {_LONGEST_RUN:,} rows; give a range of cells.")
        rows.update(range(first, last + 1))
    return tuple(sorted(rows))


def runs_of(rows: Sequence[int]) -> list[list[int]]:
    """Return the rows in runs that follow one another."""
    runs = groupby(enumerate(rows), lambda pair: pair[1] - pair[0])
    return [[row for _, row in run] for _, run in runs]


def rows_as_text(rows: Sequence[int]) -> str:
    return ",".join(f"{run[0]}:{run[-1]}" if run[1:] else str(run[0]) for run in runs_of(rows))
