"""The Setup: a whole analysis as plain data. What is None or empty is left to be proposed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum

from kappa_xl.core.intervals import DEFAULT_LEVEL
from kappa_xl.core.weights import WeightsLike
from kappa_xl.reading.labels import BLANK, label_key


class Layout(StrEnum):
    TABLE = "count table"
    LIST = "list"
    COUNTS = "counts by category"
    RATERS_IN_ROWS = "raters in rows"


class Role(StrEnum):
    RATINGS = "ratings"
    REFERENCE = "reference"
    ITEM = "item id"
    RATER = "rater name"
    TRIAL = "trial"
    GROUP = "group"
    CLUSTER = "cluster"
    FREQUENCY = "frequency"
    CATEGORY = "count of a category"
    NOT_USED = "not used"


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


class Repeats(StrEnum):
    """Which row counts where a rater rated an item twice."""

    FIRST = "first"
    LAST = "last"


class Join(StrEnum):
    IDS = "ids"
    ROWS = "rows"


@dataclass(frozen=True)
class ColumnRole:
    """`name` is a heading, a letter, or a run such as B:H. A whole Setup has single letters."""

    name: str
    role: Role
    # Of ratings: what was rated. The columns of one code are compared with each other.
    code: str = ""
    # A whole Setup also keeps the heading that the column had.
    heading: str = ""
    # Of ratings: who gave them. Columns of one rater and one code are that rater's trials.
    rater: str = ""


@dataclass(frozen=True)
class Source:
    """One text file or sheet. Where there are several, each holds one rater's ratings."""

    file: str
    sheet: str | None = None
    cells: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: DecimalMark | None = None
    # An empty tuple says that there are none. The rows above them are left out.
    heading_rows: tuple[int, ...] | None = None
    skipped_rows: tuple[int, ...] | None = None
    # Raters keep the order in which they stand here, so the candidate comes first.
    columns: tuple[ColumnRole, ...] = ()

    def having(self, *roles: Role) -> list[ColumnRole]:
        return [column for column in self.columns if column.role in roles]


@dataclass(frozen=True)
class Labels:
    """What the labels of a code count as."""

    # All the categories, in order. By default they are those that occur.
    categories: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    # Each label that is read as another, with that one.
    same: tuple[tuple[str, str], ...] = ()
    # What separates several codes in a cell, to analyse each code apart or to compare the sets.
    split: str | None = None
    sets: str | None = None

    @property
    def count_blanks(self) -> bool:
        """Whether an empty cell is a rating."""
        named = (*self.categories, *(label for label, _ in self.same))
        return BLANK in map(label_key, named)

    def final_label(self, label: str) -> str:
        """Return the label that this one is read as, which is itself unless it is merged."""
        partners = {label_key(each): partner for each, partner in self.same}
        return partners.get(label_key(label), label)


@dataclass(frozen=True)
class Analysis:
    weights: WeightsLike = "none"
    level: float = DEFAULT_LEVEL
    method: str = "auto"
    metric: str | None = None
    icc_form: str | None = None
    minimum: float | None = None
    positive: str | None = None
    # Whether the second of two raters is a reference standard.
    has_reference: bool = False
    prevalence: float | None = None

    @property
    def method_for_sums(self) -> str:
        """The kind of interval for a figure that is summed over units, which has only two."""
        return "t" if self.method == "t" else "beta"

    @property
    def are_measurements(self) -> bool:
        return bool(self.icc_form) or self.metric in ("interval", "ratio")

    @property
    def uses_numbers(self) -> bool:
        """Whether the labels' values count, and not only which of them are the same."""
        return self.are_measurements or self.metric == "ordinal"


@dataclass(frozen=True)
class Setup:
    sources: tuple[Source, ...] = ()
    # In place of a source, counts such as "20 5; 10 15".
    typed_counts: str | None = None
    layout: Layout | None = None
    # Only the rows with such a label in such a column are used. One column may have several.
    where: tuple[tuple[str, str], ...] = ()
    repeats: Repeats | None = None
    join: Join | None = None
    only_complete_items: bool = False
    # Where a column names the raters: the candidate. By default it is the one in the first row.
    first_rater: str | None = None
    labels: Labels = Labels()
    # For a code that does not follow `labels`.
    labels_by_code: dict[str, Labels] = field(default_factory=dict)
    analysis: Analysis = Analysis()
    # The user has said that the rows and the labels are ratings as they stand.
    is_confirmed: bool = False

    def has(self, *roles: Role) -> bool:
        return any(source.having(*roles) for source in self.sources)

    def labels_of(self, code: str) -> Labels:
        return self.labels_by_code.get(code, self.labels)

    @property
    def codes(self) -> list[str]:
        """The names of the codes. Counts have one, which has no name."""
        rated = (column for source in self.sources for column in source.having(Role.RATINGS))
        return list(dict.fromkeys(column.code for column in rated)) or [""]

    def with_labels(self, change: Callable[[Labels], Labels]) -> "Setup":
        """Return the Setup with the labels of every code changed alike."""
        by_code = {code: change(labels) for code, labels in self.labels_by_code.items()}
        return replace(self, labels=change(self.labels), labels_by_code=by_code)

    def with_source(self, source: Source) -> "Setup":
        return replace(self, sources=(source,))
