"""Weights, held as whole-number disagreements so that kappa can be exact."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from kappa_xl.core.distances import Distance, Nominal, Tabulated
from kappa_xl.core.errors import InputError, OutOfRangeError, UndefinedError
from kappa_xl.core.options import choose
from kappa_xl.core.table import Floats, Integers, check_size

# The power of |i - j| that each kind of built-in weights takes (Cohen 1968).
BUILT_IN = {"none": 0, "linear": 1, "quadratic": 2}


@dataclass(frozen=True, eq=False)
class Weights:
    """The agreement weight of a cell is 1 - disagreement / unit."""

    name: str
    disagreement: Integers
    unit: int

    def __post_init__(self) -> None:
        self.disagreement.flags.writeable = False

    @property
    def size(self) -> int:
        return len(self.disagreement)

    @property
    def is_unweighted(self) -> bool:
        """All disagreements count alike, so the order of the categories does not matter."""
        if self.name == "none" or self.size <= 2:
            return True
        alike = np.count_nonzero(self.disagreement == self.disagreement[0, 1])
        return bool(alike == self.size * (self.size - 1))

    @property
    def distance(self) -> Distance:
        return Nominal() if self.name == "none" else Tabulated(self.scaled)

    @cached_property
    def scaled(self) -> Floats:
        """Disagreement weights from 0 to 1."""
        return (self.disagreement / self.unit).astype(np.float64)

    @property
    def uniform_chance(self) -> Fraction:
        """Chance agreement if all categories were equally likely (Brennan and Prediger 1981)."""
        return 1 - Fraction(self.disagreement.sum(), self.unit * self.size**2)

    @property
    def gwet_factor(self) -> Fraction:
        """Gwet's (2014) chance agreement is this times the sum of share x (1 - share)."""
        if self.size < 2:
            raise UndefinedError("Gwet's coefficient needs two categories; declare them all.")
        return self.uniform_chance * Fraction(self.size, self.size - 1)


WeightsLike: TypeAlias = str | ArrayLike | Weights | None


def as_weights(weights: WeightsLike, size: int, *, ordered: bool = True) -> Weights:
    check_size(size)
    if isinstance(weights, Weights):
        result = weights
    elif weights is None or isinstance(weights, str):
        result = _built_in(
            choose("none" if weights is None else weights, BUILT_IN, "weights"), size
        )
    else:
        result = _custom(weights, size)
    if not ordered and not result.is_unweighted:
        raise InputError(
            "Weights need an order, and nobody chose one for these categories; list them all "
            "in order as categories, or put the table in order and select its counts alone."
        )
    return result


@lru_cache(maxsize=8)
def _built_in(name: str, size: int) -> Weights:
    steps = np.abs(np.subtract.outer(np.arange(size), np.arange(size)))
    disagreement = np.sign(steps) * steps ** BUILT_IN[name]
    return Weights(name, disagreement.astype(object), max(size - 1, 1) ** BUILT_IN[name])


def _custom(weights: ArrayLike, size: int) -> Weights:
    matrix = _checked_matrix(weights, size)
    values, positions = np.unique(matrix, return_inverse=True)
    fractions = [_as_meant(value) for value in values.tolist()]
    if matrix[0, 0] == 1:
        fractions = [1 - fraction for fraction in fractions]
    elif fractions[-1]:
        fractions = [fraction / fractions[-1] for fraction in fractions]
    unit = math.lcm(*(fraction.denominator for fraction in fractions))
    whole = np.array([int(fraction * unit) for fraction in fractions], dtype=object)
    return Weights("custom", whole[positions].reshape(size, size), unit)


def _checked_matrix(weights: ArrayLike, size: int) -> Floats:
    try:
        matrix = np.array(weights, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("Weights must be a word or a square range of numbers.") from error
    if matrix.shape != (size, size):
        raise InputError(
            f"There are {size} categories, so the weights must be a {size} x {size} range "
            f"without headings, not {' x '.join(map(str, matrix.shape)) or 'one number'}."
        )
    diagonal = set(matrix.diagonal().tolist())
    if diagonal not in ({0}, {1}):
        raise InputError(
            "The diagonal of the weights must be all 1 (agreement weights) "
            "or all 0 (disagreement weights)."
        )
    allowed = np.isfinite(matrix) & (matrix >= 0) & ((matrix <= 1) | (diagonal == {0}))
    if not allowed.all():
        row, column = np.argwhere(~allowed)[0]
        raise OutOfRangeError(
            f"The weight {matrix[row, column]:g} in row {row + 1}, column {column + 1} is out of "
            "range; agreement weights run from 0 to 1, and disagreement weights from 0 up."
        )
    mirrored = np.isclose(matrix, matrix.T, rtol=1e-12, atol=0)
    if not mirrored.all():
        row, column = np.argwhere(~mirrored)[0] + 1
        raise InputError(
            f"The weights must be symmetric; make row {row}, column {column} "
            f"equal to row {column}, column {row}."
        )
    return np.minimum(matrix, matrix.T)


def _as_meant(weight: float) -> Fraction:
    """The 2/3 behind a cell's 0.6666666666666667, or else the decimal as it was typed."""
    simple = Fraction(weight).limit_denominator(10_000)
    return simple if math.isclose(simple, weight, rel_tol=1e-14) else Fraction(repr(weight))
