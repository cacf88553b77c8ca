"""The units of figures, and how their values are written."""

import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from functools import partial

from kappa_xl.core.bands import SCALES, TOP_BAND, band
from kappa_xl.reading.labels import spelling
from kappa_xl.render.document import AS_WRITTEN, Unit


def coefficient_text(value: float, places: int = 2) -> str:
    """Round as Excel does, but show more places rather than seem perfect or change band."""
    for digits in range(places, 13):
        rounded = _rounded(value, digits)
        if band(float(rounded)) == band(value) and (rounded == 1) == (value == 1):
            break
    return f"{rounded + 0:f}"


def percent(share: float) -> str:
    """To one decimal, or as many as it takes not to show 100% for less."""
    for digits in range(3, 17):
        rounded = _rounded(share, digits)
        if (rounded == 1) == (share == 1):
            break
    return f"{rounded.scaleb(2):f}%"


def level_text(level: float) -> str:
    return f"{level * 100:.12g}%"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def method_name(method: str) -> str:
    if method == "mover":
        return "MOVER"
    return method.title() if method in ("wald", "wilson", "koopman") else method


def _rounded(value: float, digits: int) -> Decimal:
    return Decimal(repr(float(value))).quantize(Decimal(10) ** -digits, ROUND_HALF_UP)


def _three_places(value: float) -> str:
    return f"{_rounded(value, 3) + 0:f}"


def _four_digits(value: float) -> str:
    """For a value of any size. Whole digits are never rounded away."""
    if math.isinf(value):
        return "infinite"
    places = max(3 - math.floor(math.log10(abs(value))), 0) if value else 0
    return f"{value:.{places}f}"


def coefficients_alike(values: Sequence[float]) -> list[str]:
    """Return the values to two places, or all to as many as one of them needs."""
    places = max(len(coefficient_text(value).partition(".")[2]) for value in values)
    return [coefficient_text(value, places) for value in values]


def _measures_alike(values: Sequence[float]) -> list[str]:
    """Return an estimate and its limits, to two digits of the interval's width."""
    width = max(values) - min(values)
    if not 0 < width < math.inf:
        return list(map(_four_digits, values))
    places = max(1 - math.floor(math.log10(width)), 0)
    return [_to_places(value, places) for value in values]


def _ratios_alike(values: Sequence[float]) -> list[str]:
    """Return ratios to two places, or one from 10 up. A small one is never rounded to 0."""
    places = 1 if values[0] >= 10 else 2
    least = min((value for value in values if 0 < value < math.inf), default=1)
    places = max(places, -math.floor(math.log10(least)))
    return [_to_places(value, places) for value in values]


def _to_places(value: float, places: int) -> str:
    if math.isinf(value):
        return "infinity"
    text = f"{value:.{places}f}"
    return text.removeprefix("-") if float(text) == 0 else text


NUMBER = Unit(_three_places, "0.000")
COUNT = Unit("{:,}".format, "#,##0")
SHARE = Unit(percent, "0.0%")
MEASURE = Unit(_four_digits, AS_WRITTEN, rounded_alike=_measures_alike)
RATIO = Unit(_four_digits, AS_WRITTEN, rounded_alike=_ratios_alike)
P_VALUE = Unit(lambda p: "< 0.001" if p < 0.001 else _three_places(p), '[<0.001]"< 0.001";0.000')
# Landis and Koch's names were made for kappa, and not for every coefficient.
COEFFICIENT = Unit(
    partial(coefficient_text, places=3),
    "0.000",
    least=-1,
    most=1,
    axis="Coefficient of agreement",
    rounded_alike=coefficients_alike,
)
_BANDS = (*((name, tenths / 10) for name, tenths, _ in SCALES["landis-koch"]), (TOP_BAND, 1))
KAPPA = replace(COEFFICIENT, band=band, band_scale="Landis and Koch", bands=_BANDS)
LABEL = Unit(spelling)
METHOD = Unit(method_name)
