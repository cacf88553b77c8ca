"""What a reader calls each analysis: its code, its rater or its group."""

from collections.abc import Sequence
from typing import NamedTuple

from kappa_xl.core.ratings import Ratings
from kappa_xl.reading.datasets import Dataset


class Title(NamedTuple):
    whole: str
    # Only what tells it from the others, for a tab.
    short: str


def titles(datasets: Sequence[Dataset], *, has_reference: bool) -> list[Title]:
    """Return a title for each dataset. One that has no code goes by its raters."""
    parts = [_parts(dataset, has_reference) for dataset in datasets]
    differs = [len(set(each)) > 1 for each in zip(*parts, strict=True)]
    found = []
    for dataset, own in zip(datasets, parts, strict=True):
        telling = [part for part, tells in zip(own, differs, strict=True) if tells and part]
        whole = dataset.name
        if dataset.code and not has_reference:
            whole = ", ".join(filter(None, (dataset.code, dataset.group)))
        elif dataset.code and differs[0]:
            whole = f"{dataset.code}: {dataset.name}"
        found.append(Title(whole, ", ".join(telling) or whole))
    return found


def _parts(dataset: Dataset, has_reference: bool) -> tuple[str, str, str]:
    """Return the code, the rater who is judged, and the group's label."""
    code = dataset.code
    if not code and not has_reference:
        code = dataset.name.removesuffix(f", {dataset.group}")
    rater = ""
    if has_reference and isinstance(dataset.data, Ratings):
        rater = dataset.data.raters[0]
        if dataset.persons:
            is_judged = dataset.persons[dataset.data.raters[-1]] is None
            rater = str(dataset.persons[rater]) if is_judged else "All raters"
    return code, rater, dataset.group.partition(" = ")[2]
