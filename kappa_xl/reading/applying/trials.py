"""A row for each item and trial, spread into a row for each item and a column for each trial."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kappa_xl.core.errors import InputError, OutOfRangeError
from kappa_xl.core.options import quoted
from kappa_xl.core.table import Codes
from kappa_xl.reading.applying.items import aligned, check_filled, id_in
from kappa_xl.reading.applying.repeats import RepeatError, first_repeat, numbered_together
from kappa_xl.reading.columns import Column

MAX_TRIALS = 20


@dataclass(frozen=True)
class Trials:
    """Each row's item and trial, each item's first row, and the trials' names."""

    items: Codes
    trials: Codes
    item_rows: Codes
    names: Sequence[str]

    def spread(self, column: Column) -> list[Column]:
        """Return one rater's column for each trial."""
        found = []
        for trial, name in enumerate(self.names):
            rows = np.flatnonzero(self.trials == trial)
            own = column.take(rows)
            found.append(
                aligned(own, f"{column.name}, {name}", self.items[rows], len(self.item_rows))
            )
        return found

    def once(self, column: Column) -> Column:
        """Return a column that is the same in all of an item's trials, as the reference is."""
        keys = column.numbered()[0]
        for row in np.flatnonzero(keys != keys[self.item_rows][self.items])[:1].tolist():
            raise InputError(
                f"{quoted(column.name)} differs between the trials of one item, as in "
                f"{column.place(row)}."
            )
        return column.take(self.item_rows)


def trials_in(trial: Column, key: Sequence[Column]) -> Trials:
    """`key` are the columns that together name an item."""
    check_filled([trial, *key])
    items, item_rows = numbered_together(key)
    trials, trial_rows = trial.numbered()
    if len(trial_rows) > MAX_TRIALS:
        raise OutOfRangeError(f"{quoted(trial.name)} has over {MAX_TRIALS} different trials.")
    if repeat := first_repeat(items.astype(np.int64) * len(trial_rows) + trials):
        raise RepeatError(
            f"The item {quoted(id_in(repeat[0], key))} has one trial twice, in "
            f"{trial.place(repeat[0])} and {trial.place(repeat[1])}."
        )
    names = [f"{trial.name} {trial.text(row)}" for row in trial_rows.tolist()]
    return Trials(items, trials, item_rows, names)
