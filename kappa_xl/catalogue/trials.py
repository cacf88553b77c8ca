"""Raters who rated the items more than once: within each, between them, and against a reference."""

from collections.abc import Callable
from functools import partial

from kappa_xl.catalogue import wording
from kappa_xl.catalogue.declaration import Statistic
from kappa_xl.catalogue.inputs import Data
from kappa_xl.catalogue.units import COUNT, KAPPA
from kappa_xl.core import pairs
from kappa_xl.core.units import INTERVALS, UnitSums
from kappa_xl.render.document import Column, Table

_NOTE = (
    "Kappa over repeated trials takes every pair of trials that the question concerns. Its beta "
    "interval is kappa_xl's own construction."
)


def _over_trials(
    key: str, label: str, compute: Callable[[Data], UnitSums], applies: Callable[[Data], bool]
) -> Statistic:
    return Statistic(
        key,
        label,
        KAPPA,
        compute,
        lambda data: data.has_trials and applies(data),
        role="coefficient",
        intervals=INTERVALS,
        by_cluster=compute,
        in_words=partial(wording.with_weights, label[0].lower() + label[1:]),
        method_note=_NOTE,
        is_in_sentence=True,
    )


def _against_the_reference(data: Data) -> UnitSums:
    reference = data.persons.index(None)
    own = [(column, reference) for columns in data.trials.values() for column in columns]
    return pairs.kappa_of_pairs(data.ratings, own, data.settings.weights)


def _within(data: Data, trials: list[list[int]] | None = None) -> UnitSums:
    return pairs.within_raters(
        data.ratings, trials or list(data.trials.values()), data.settings.weights
    )


AGAINST_REFERENCE = _over_trials(
    "reference", "Kappa against the reference", _against_the_reference, lambda d: None in d.persons
)
BETWEEN = _over_trials(
    "between",
    "Kappa between raters",
    lambda data: pairs.between_raters(
        data.ratings, list(data.trials.values()), data.settings.weights
    ),
    lambda data: len(data.trials) > 1,
)
WITHIN = _over_trials(
    "within",
    "Kappa within raters",
    _within,
    lambda data: any(len(columns) > 1 for columns in data.trials.values()),
)


def within_each_rater(data: Data) -> Table:
    rows = []
    for rater, columns in data.trials.items() if len(data.trials) > 1 else ():
        own = _over_trials("within", "Within", partial(_within, trials=[columns]), bool).figure(
            data
        )
        rows.append([rater, len(columns), own.estimate, own.low, own.high])
    figures = (
        Column(key, heading, KAPPA)
        for key, heading in (("estimate", "Kappa"), ("low", "Lower"), ("high", "Upper"))
    )
    headings = [Column("rater", "Rater"), Column("trials", "Trials", COUNT), *figures]
    return Table("Within each rater", headings, rows, "within_each_rater")
