"""Results in sentences."""

from collections.abc import Sequence

from kappa_xl.catalogue.inputs import Data
from kappa_xl.catalogue.units import (
    coefficient_text,
    coefficients_alike,
    counted,
    level_text,
    method_name,
    percent,
)
from kappa_xl.core.options import quoted
from kappa_xl.core.ratings import Ratings
from kappa_xl.core.table import Label
from kappa_xl.reading.datasets import Dataset
from kappa_xl.reading.labels import BLANK, spelling
from kappa_xl.render.document import Figure, Verdict
from kappa_xl.version import __version__

_MOST_NAMED = 5
_MOST_IN_AN_ORDER = 12


def weights_in_words(name: str) -> str:
    return "unweighted" if name == "none" else f"{name} weights"


def with_weights(name: str, data: Data) -> str:
    """A coefficient's name for a report, with its weights and the order that they rest on."""
    weights = str(data.settings.weights)
    order = "" if weights == "none" else order_in_words(data)
    return f"{name} ({weights_in_words(weights)}{order})"


def order_in_words(data: Data) -> str:
    labels = data.ratings.scale.labels if data.has_ratings else data.table.labels
    if labels is None:
        return ", in the order of the table"
    names = [spelling(label) for label in labels[: _MOST_IN_AN_ORDER + 1]]
    if len(names) > _MOST_IN_AN_ORDER:
        names[3:] = ["...", spelling(labels[-1])]
    return f", in the order {' < '.join(names)}"


def result_in_words(subject: str, figure: Figure, level: float) -> str:
    assert figure.estimate is not None
    if figure.low is None or figure.high is None or figure.method is None:
        return f"{subject} was {coefficient_text(figure.estimate)} (no interval could be estimated)"
    value, low, high = coefficients_alike([figure.estimate, figure.low, figure.high])
    return (
        f"{subject} was {value} ({level_text(level)} CI {low} to {high}, "
        f"{method_name(figure.method)} interval)"
    )


def companion_in_words(subject: str, figure: Figure) -> str:
    """Return a sentence to follow the main result, which names the level."""
    if figure.estimate is None or figure.low is None or figure.high is None:
        return ""
    value, low, high = figure.unit.in_prose([figure.estimate, figure.low, figure.high])
    count = f"{figure.count[0]:,} of {figure.count[1]:,}; " if figure.count else ""
    interval = f"{low} to {high}, {method_name(str(figure.method))} interval"
    value = "infinite" if value == "infinity" else value
    return f". {subject[0].upper()}{subject[1:]} was {value} ({count}{interval})"


def report_sentence(dataset: Dataset, data: Data, result: str, agreed: float | None) -> str:
    """All that a reviewer asks for: what was rated, by whom and how often, and what came out."""
    raters = tuple(data.trials) or data.raters
    if len(raters) > _MOST_NAMED or not data.has_ratings or dataset.code:
        who = "between two raters" if len(raters) == 2 else f"among {len(raters):,} raters"
    else:
        who = f"{'between' if len(raters) == 2 else 'among'} {_in_a_list(raters)}"
    who = f" {who}" if data.knows_raters else ""
    if data.has_trials and len(raters) == 1:
        who = f" of {counted(len(data.trials[raters[0]]), 'trial')} of {quoted(raters[0])}" + (
            " with the reference" if None in data.persons else ""
        )
    elif data.has_trials:
        who += " over repeated trials"
    elif data.settings.has_reference and len(raters) == 2:
        who = f" between {quoted(raters[0])} and the reference {quoted(raters[1])}"
    code = f" on {quoted(dataset.code)}" if dataset.code else ""
    heading, _, label = dataset.group.partition(" = ")
    group = f", where {heading} was {_label(label)}," if dataset.group else ""
    items = _items_in_words(data.ratings) if data.has_ratings else counted(data.table.n, "item")
    if data.has_clusters:
        items += f", from {counted(data.ratings.n_clusters or 0, 'cluster')}"
    categories = f", in {len(data.labels):,} categories" if data.are_categories else ""
    dropped = data.n_dropped
    left_out = f", after dropping {counted(dropped, 'item')} with fewer than two ratings"
    filtered = f"Only rows where {dataset.condition} were used. " if dataset.condition else ""
    changes = "".join(
        f"{each} " for each in (*changes_in_words(dataset), *_spellings_in_words(data))
    )
    if agreed is None:
        result = result[0].upper() + result[1:]
    else:
        result = (
            f"The raters agreed on {percent(agreed)} of items, and {result}"
            if len(raters) == 2
            else f"Pairs of ratings agreed in {percent(agreed)} of cases, and {result}"
        )
    return (
        f"Agreement{code}{who}{group} was assessed on {items}{categories}"
        f"{left_out if dropped else ''}. {filtered}{changes}{result}. "
        f"Figures are from kappa_xl {__version__}."
    )


def changes_in_words(dataset: Dataset) -> list[str]:
    """Return a sentence on each thing that was done to the labels or the items."""
    changes, sentences = dataset.relabelling, []
    if dataset.n_incomplete:
        items = counted(dataset.n_incomplete, "item")
        sentences.append(f"Only items that every rater rated were used, which left out {items}.")
    if changes.merged:
        pairs = (f"{_label(label)} as {quoted(partner)}" for label, partner in changes.merged)
        sentences.append(f"We read {_joined(list(pairs))}.")
    if changes.not_rated:
        sentences.append(f"We took {_in_a_list(changes.not_rated)} to mean not rated.")
    if changes.as_sets:
        sentences.append("The codes in each cell were compared as a set, in any order.")
    return sentences


def _spellings_in_words(data: Data) -> list[str]:
    """Outer spaces cannot be seen in a sentence, so spellings that differ in no more are one."""
    merged = data.ratings.scale.merged if data.has_ratings and data.are_categories else []
    groups = [list(dict.fromkeys(map(quoted, spellings))) for spellings in merged]
    shown = [" = ".join(group) for group in groups if len(group) > 1]
    if len(shown) > _MOST_NAMED:
        shown[_MOST_NAMED:] = [f"those of {len(shown) - _MOST_NAMED:,} more labels"]
    return [f"We merged the spellings {_joined(shown)}."] if shown else []


def _label(label: str) -> str:
    return "a blank" if label == BLANK else quoted(label)


def _joined(parts: Sequence[str]) -> str:
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last


def _items_in_words(ratings: Ratings) -> str:
    each = ratings.paired.per_item
    fewest, most = int(each.min()), int(each.max())
    if fewest == most:
        return f"{counted(len(each), 'item')} with {most:,} ratings each"
    return f"{len(each):,} items with {fewest:,} to {most:,} ratings each (mean {each.mean():.1f})"


def _in_a_list(names: Sequence[Label]) -> str:
    return _joined(list(map(quoted, names)))


def verdict(main: Figure, minimum: float, faults: Sequence[str] = ()) -> Verdict:
    """Return whether the lower limit reaches the minimum. Any of the `faults` fails by itself."""
    if main.low is None or main.method is None:
        text = f"FAIL: {main.label} has no lower limit to compare with the minimum, {minimum:g}."
        return Verdict(False, text, minimum)
    holds = main.low >= minimum
    if holds and faults:
        return Verdict(
            False, f"FAIL: {main.label} reaches the minimum, but {_joined(faults)}.", minimum
        )
    # Enough places that the figure shown is on the same side of the minimum as the true one.
    texts = (f"{main.low:.{places}f}" for places in range(3, 20))
    low = next(text for text in texts if (float(text) >= minimum) == holds)
    outcome, relation = ("PASS", "reaches") if holds else ("FAIL", "is below")
    limit = f"the lower limit of {main.label}, {low} by the {method_name(main.method)} interval"
    return Verdict(holds, f"{outcome}: {limit}, {relation} the minimum, {minimum:g}.", minimum)


def merged_spellings(ratings: Ratings) -> list[str]:
    return [" = ".join(f'"{each}"' for each in spellings) for spellings in ratings.scale.merged]
