"""How a spreadsheet's cells reach the functions, whichever spreadsheet it is.

A range is a list of rows, and an omitted argument is None. In a range a blank is None, an error
is its text, such as "#N/A", and a number shown as a date is a datetime.

Calc's own Python loads this module too, so it needs only the standard library of Python 3.8.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

# A range of more rows than this is taken for whole columns.
TALL = 50_000
# A report from the menu reads a sheet of up to this many cells.
MOST_CELLS = 5_000_000
# Seconds for which a failure to reach Python stands, so that only one cell of many waits for it.
PAUSE = 20

_LAST_DATE = datetime(9999, 12, 31)


def heights_needed(heights: Sequence[int], rows_used: Mapping[int, int]) -> list[int]:
    """The height of each argument, once whole columns have lost their empty rows.

    `rows_used` says, by position, how far down each argument taller than TALL is filled. All of
    those lose equally many rows and stay the tallest, so unequal lengths never become equal.
    """
    others = [height for at, height in enumerate(heights) if at not in rows_used]
    least = max(others, default=0) + 1
    spare = min((heights[at] - max(used, least) for at, used in rows_used.items()), default=0)
    return [height - spare if at in rows_used else height for at, height in enumerate(heights)]


def as_date(days: float, epoch: datetime) -> datetime | float:
    """A number that is formatted as a date. One that no calendar can show stays a number."""
    return epoch + timedelta(days) if 0 <= days <= (_LAST_DATE - epoch).days else days
