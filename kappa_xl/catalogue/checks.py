"""The functions that say in words why another one gives an error."""

from typing import Annotated, TypeAlias

from kappa_xl.catalogue.declaration import worksheet_function
from kappa_xl.catalogue.inputs import (
    TABLE_HELP,
    Categories,
    Cells,
    Kind,
    Layout,
    Missing,
    Weights,
    check_labels_fit,
    uses_numbers,
)
from kappa_xl.catalogue.many_raters import reading_notes
from kappa_xl.core.bland_altman import bland_altman
from kappa_xl.core.cohen import cohen_kappa
from kappa_xl.core.errors import InputError
from kappa_xl.core.icc import FORMS, icc
from kappa_xl.core.many_raters import METRICS, fleiss_kappa, krippendorff_alpha
from kappa_xl.core.options import choose
from kappa_xl.core.ratings import Ratings
from kappa_xl.core.table import CountTable
from kappa_xl.core.weights import BUILT_IN, WeightsLike
from kappa_xl.reading.cells import as_grid
from kappa_xl.reading.count_tables.table import read_count_table
from kappa_xl.reading.ranges import Arguments, read_block, read_pair
from kappa_xl.render.cells import Value


def _read_table_or_point_onwards(cells: object) -> CountTable:
    """Raw ratings are the commonest thing to be given in place of a table."""
    try:
        return read_count_table(cells)
    except InputError as error:
        grid = as_grid(cells)
        if len(grid) > len(grid[0]) + 1 and "KAPPA_TABLE" not in str(error):
            raise InputError(f"{error} Count raw ratings with KAPPA_TABLE first.") from error
        raise


_CheckedTable: TypeAlias = Annotated[CountTable, Kind(TABLE_HELP, _read_table_or_point_onwards)]


@worksheet_function
def kappa_check(table: _CheckedTable, weights: Weights = "none") -> Value:
    """Says OK, or explains in words why a table gives an error and how to mend it."""
    cohen_kappa(table, weights).interval_method()
    check_labels_fit(table)
    return "OK"


@worksheet_function
def kappa_check_ratings(
    ratings: Annotated[
        Cells, "The ratings that you gave the other function; if it takes two ranges, the first."
    ],
    ratings_b: Annotated[
        Cells, "The second range of KAPPA_TABLE or KAPPA_BLAND_ALTMAN. Otherwise omit it."
    ] = None,
    categories: Categories = None,
    choice: Annotated[
        Weights,
        "The weights, metric or form that you gave the other function; "
        'for KAPPA_BLAND_ALTMAN, "interval".',
    ] = None,
    layout: Layout = None,
    missing: Missing = None,
) -> Value:
    """Says OK and what was read, or explains in words why raw ratings give an error."""
    given = Arguments(categories, layout, missing, uses_numbers(choice))
    if ratings_b is None:
        read = read_block(ratings, given)
        _try_choice(read.ratings, "nominal" if choice is None else choice)
    elif isinstance(choice, str) and choice.lower() == "interval":
        read = read_pair(ratings, ratings_b, given._replace(categories=None))
        bland_altman(read.ratings)
    else:
        read = read_pair(ratings, ratings_b, given)
        check_labels_fit(cohen_kappa(read.ratings.table(), choice).table)
    return "OK. " + " ".join(f"{label}: {value}." for label, value in reading_notes(read)[:20])


def _try_choice(ratings: Ratings, choice: WeightsLike) -> None:
    words = (*BUILT_IN, *METRICS, *FORMS)
    word = choose(choice, words, "option") if isinstance(choice, str) else ""
    if word in METRICS:
        krippendorff_alpha(ratings, word)
    elif word in FORMS:
        icc(ratings, word)
    else:
        fleiss_kappa(ratings, choice)
