"""What a reader should know before trusting a figure. Each gives only the cautions that apply."""

from kappa_xl.catalogue.inputs import Data
from kappa_xl.catalogue.units import percent
from kappa_xl.core.bands import band
from kappa_xl.core.options import quoted
from kappa_xl.render.document import Figure

FEW_ITEMS = 30
DOMINANT_SHARE = 0.8
# Raw agreement is high from here, and a kappa this far below it is low by comparison.
HIGH_AGREEMENT, FAR_BELOW = 0.8, 0.2


def for_cells(data: Data, main: Figure) -> list[str]:
    """Those of KAPPA_REPORT and KAPPA_RATERS."""
    found = []
    if main.low is not None and main.high is not None and band(main.low) != band(main.high):
        found.append(
            f"The interval spans bands, from {band(main.low)} to {band(main.high)}: "
            "report the interval, not the band alone."
        )
    return found + _few_items(data) + _dominant_category(data)


def for_report(data: Data, main: Figure, agreed: float | None) -> list[str]:
    if main.estimate is None:
        return []
    found = []
    if agreed is not None and agreed >= max(HIGH_AGREEMENT, main.estimate + FAR_BELOW):
        found += _dominant_category(data)
    if data.settings.minimum is not None and main.method in ("wald", "t"):
        found.append(
            "With few disagreements this interval is too narrow to judge by; use the default one."
        )
    return found + _few_items(data)


def _few_items(data: Data) -> list[str]:
    text = f"There are fewer than {FEW_ITEMS} items, so the estimate is imprecise."
    return [text] if data.n < FEW_ITEMS else []


def _dominant_category(data: Data) -> list[str]:
    if data.has_ratings:
        uses = data.ratings.uses.tolist()
    else:
        uses = list(data.table.row_totals + data.table.column_totals)
    if not any(uses) or (share := max(uses) / sum(uses)) < DOMINANT_SHARE:
        return []
    return [
        f"One category dominates: {quoted(data.labels[uses.index(max(uses))])} has "
        f"{percent(share)} of the ratings, so kappa can be low although agreement is high."
    ]
