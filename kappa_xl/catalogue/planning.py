"""How many items a study needs."""

from typing import Annotated, TypeAlias

from kappa_xl.catalogue.declaration import worksheet_function
from kappa_xl.catalogue.inputs import Cells, Level, Number, Weights
from kappa_xl.core import planning
from kappa_xl.core.intervals import DEFAULT_LEVEL
from kappa_xl.reading.cells import as_vector, read_number
from kappa_xl.render.cells import Block, Value

Expected: TypeAlias = Annotated[
    Number,
    "The true value that you expect, from 0 to 1. Unless it is above the limit no study can be "
    "planned to pass, and the result is #NUM!.",
]
Limit: TypeAlias = Annotated[Number, "What the interval's lower limit must reach, from 0 to 1."]
Power: TypeAlias = Annotated[Number, "The chance of passing: 0.8 by default; 80 means the same."]


@worksheet_function
def kappa_sample_size(
    expected: Expected,
    limit: Limit,
    shares: Annotated[
        Cells, "One prevalence, or a row or column of the categories' shares that adds up to 1."
    ],
    power: Power = planning.DEFAULT_POWER,
    level: Level = DEFAULT_LEVEL,
    weights: Weights = "none",
) -> Value:
    """About how many items two raters need for kappa's lower limit to reach a limit. With
    weights it assumes that errors land anywhere, so near misses need fewer."""
    numbers = [read_number(cell) for cell in as_vector(shares, "shares")]
    return planning.kappa_sample_size(expected, limit, numbers, power, level, weights)


@worksheet_function
def kappa_ppa_size(
    expected: Expected,
    limit: Limit,
    power: Power = planning.DEFAULT_POWER,
    level: Level = DEFAULT_LEVEL,
) -> Block:
    """As one row: the comparator positives needed for PPA's lower limit to reach a limit, and the
    misses allowed among them. For NPA, the negatives."""
    return [list(planning.ppa_sample_size(expected, limit, power, level))]
