"""A doubt: something in the data that its owner must look at before there is a figure."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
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
    # The code whose labels they are, or None for those of every code.
    code: str | None = None
    # The source whose rows or columns they are, counted from 0.
    source: int = 0


@dataclass(frozen=True)
class Seen:
    """What the user has looked at on a Setup sheet, and so is not asked about again."""

    # The fingerprint of the cause of each doubt.
    doubts: frozenset[str] = frozenset()
    # The keys of the labels that were listed, by code.
    labels: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # The keys of those for which the user has changed what they count as.
    corrected_labels: frozenset[str] = frozenset()
    # Whether the rows that were left out still hold what they did.
    has_same_rows: bool = True


def fingerprint(text: str) -> str:
    """Return a short stand-in for a text, which shows nothing that may be private in it."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
