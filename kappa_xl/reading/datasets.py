"""What the analyses take: one dataset for each code, and for each group."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from kappa_xl.core.ratings import Ratings
from kappa_xl.core.table import Codes, CountTable
from kappa_xl.reading.coding import Codebook
from kappa_xl.reading.columns import Column

TABLE_NAME = "Count table"


@dataclass(frozen=True)
class Relabelling:
    """What was done to the labels that occur, beyond reading them as they stand."""

    merged: Sequence[tuple[str, str]] = ()  # each label, with the one that it was read as
    not_rated: Sequence[str] = ()
    # Whether each cell's codes were compared as a set, in any order.
    as_sets: bool = False


@dataclass(frozen=True)
class Dataset:
    """What one analysis takes. `item_name` tells a user which item has a given number."""

    name: str
    data: Ratings | CountTable
    item_name: Callable[[int], str] = str
    # What was rated, if the file names it, and in which group, as in "site = North".
    code: str = ""
    group: str = ""
    cautions: Sequence[str] = ()
    relabelling: Relabelling = Relabelling()
    # The items that were left out because not every rater rated them.
    n_incomplete: int = 0
    # What a row had to meet to be used, in words.
    condition: str = ""
    # In a group: a number for each item's id, which is the same in every group that has the item.
    ids: Codes | None = None
    # With repeated trials: whose each column is, by its name. The reference is nobody's.
    persons: Mapping[str, str | None] | None = None


@dataclass(frozen=True)
class Coded:
    """One code's ratings in all groups, with the cells and the rules that they came from."""

    ratings: Ratings
    columns: Sequence[Column]
    book: Codebook
    code: str  # as the Setup names it


@dataclass(frozen=True)
class Study:
    source: str
    notes: list[str]
    datasets: list[Dataset]
    coded: list[Coded] = field(default_factory=list)
    # With a reference: all the raters of a code, and last the reference, to compare the raters.
    panels: list[Dataset] = field(default_factory=list)
    # With a reference and groups: each rater in all the groups together.
    totals: list[Dataset] = field(default_factory=list)
