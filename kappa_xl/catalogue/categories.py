"""Agreement category by category, and the counts behind it."""

from collections.abc import Sequence
from typing import Annotated

from kappa_xl.catalogue import inputs
from kappa_xl.catalogue.declaration import worksheet_function
from kappa_xl.catalogue.inputs import Categories, Cells, Data, of_many_raters, of_two_raters
from kappa_xl.catalogue.units import COUNT, KAPPA, LABEL, SHARE
from kappa_xl.core.categories import category_agreement, confusions, fleiss_by_category
from kappa_xl.core.errors import UndefinedError
from kappa_xl.core.table import CountTable, Label
from kappa_xl.reading.count_tables.table import write_count_table
from kappa_xl.reading.labels import spelling
from kappa_xl.reading.ranges import Arguments, read_pair
from kappa_xl.render.cells import Block, block
from kappa_xl.render.document import Column, Table

CONFUSIONS_SHOWN = 10
# Wider tables are left to the JSON.
MAX_SHOWN_CATEGORIES = 60

_CATEGORY, _KAPPA = Column("label", "Category", LABEL), Column("kappa", "Kappa", KAPPA)
_OF_TWO_RATERS = (
    _CATEGORY,
    Column("total_a", "Total A", COUNT),
    Column("total_b", "Total B", COUNT),
    _KAPPA,
    Column("specific_agreement", "Specific agreement", SHARE),
    Column("share_of_disagreements", "Share of disagreements", SHARE),
)
_CONFUSIONS = (
    Column("first", "Category", LABEL),
    Column("second", "Confused with", LABEL),
    Column("times", "Times", COUNT),
    Column("share_of_disagreements", "Share", SHARE),
)


@worksheet_function
def kappa_categories(table: inputs.Table) -> Block:
    """Under a row of headings, a row for each category: both raters' totals, its kappa, its
    specific agreement and its share of the disagreements."""
    inputs.check_labels_fit(table)
    return block(Table(None, _OF_TWO_RATERS, category_agreement(table)), UndefinedError.code)


@worksheet_function
def kappa_table(
    ratings_a: Annotated[Cells, "Rater A's ratings, in one column."],
    ratings_b: Annotated[Cells, "Rater B's ratings of the same items, in the same order."],
    categories: Categories = None,
    layout: inputs.PairLayout = None,
    missing: inputs.Missing = None,
) -> Block:
    """Counts two raters' raw ratings into a square table with headings, ready for KAPPA."""
    ratings, headings, *_ = read_pair(ratings_a, ratings_b, Arguments(categories, layout, missing))
    if not ratings.scale.size:
        raise UndefinedError("There are no ratings to count.")
    inputs.check_labels_fit(table := ratings.table())
    return write_count_table(table, headings or ("A", "B"))


def category_tables(data: Data) -> list[Table]:
    """With two categories these only repeat the coefficient, so people are not shown them."""
    columns: Sequence[Column] = _OF_TWO_RATERS
    rows: Sequence[Sequence[object]] = []
    source = data.table if of_two_raters(data) else data.source
    if isinstance(source, CountTable):
        rows = category_agreement(source)
        totals = zip(columns[1:3], data.raters, strict=True)
        named = (column._replace(heading=f"Total of {rater}") for column, rater in totals)
        columns = (columns[0], *named, *columns[3:])
    elif of_many_raters(data):
        columns = (_CATEGORY, Column("total", "Ratings", COUNT), _KAPPA)
        rows = fleiss_by_category(data.ratings)
    confused = confusions(source, CONFUSIONS_SHOWN) if rows else []
    is_shown = len(rows) > 2
    title = "By category" + ("" if data.settings.weights == "none" else ", unweighted")
    return [
        Table(title if is_shown else None, columns, rows, "by_category"),
        Table(
            "Where disagreement gathers" if is_shown else None, _CONFUSIONS, confused, "confusions"
        ),
    ]


def counts_table(
    title: str, down: Sequence[Label], across: Sequence[Label], body: list[list[int]]
) -> Table | None:
    if not 0 < len(across) <= MAX_SHOWN_CATEGORIES:
        return None
    rows = [*body, [sum(column) for column in zip(*body, strict=True)]]
    return Table(
        title,
        [Column("", "", LABEL), *(Column("", spelling(a), COUNT) for a in (*across, "Total"))],
        [[name, *row, sum(row)] for name, row in zip((*down, "Total"), rows, strict=True)],
    )
