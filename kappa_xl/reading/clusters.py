"""A column of cluster ids, such as each item's patient."""

import numpy as np
from numpy.typing import NDArray

from kappa_xl.core.errors import InputError
from kappa_xl.core.table import Codes
from kappa_xl.reading.columns import Column
from kappa_xl.reading.labels import NOT_RATED


def cluster_numbers(column: Column, is_needed: NDArray[np.bool_] | bool = True) -> Codes:
    """Return a number for each row's cluster. NA is no id: it would make one patient of many."""
    gaps = [position for position, key in column.keys.items() if key in NOT_RATED]
    is_gap = np.isin(column.index, gaps) | ~column.filled
    for row in np.flatnonzero(is_gap & is_needed)[:1].tolist():
        raise InputError(f"There is no cluster in {column.place(row)}; give every item one.")
    return column.numbered()[0]
