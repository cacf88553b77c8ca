"""A doubt: something in the data that its owner must look at before there is a figure."""

from dataclasses import dataclass
from enum import Enum, auto


class Topic(Enum):
    """The part of the Setup that settles a doubt."""

    SHEETS = auto()
    SEPARATOR = auto()
    DECIMAL = auto()
    HEADINGS = auto()
    ROWS = auto()
    TABLE = auto()
    COLUMNS = auto()
    REPEATS = auto()
    JOIN = auto()
    LABELS = auto()
    ANALYSIS = auto()
    # Nothing better is proposed, so the user corrects the data or confirms them as they stand.
    CONFIRMATION = auto()


@dataclass(frozen=True)
class Doubt:
    """`cause` is in whole sentences that name no option. The rest say what it concerns."""

    topic: Topic
    cause: str
    columns: tuple[str, ...] = ()  # by letter
    rows: tuple[int, ...] = ()
    labels: tuple[str, ...] = ()
