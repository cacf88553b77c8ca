"""The six intraclass correlations of Shrout and Fleiss (1979)."""

import math
from dataclasses import dataclass

import numpy as np

from kappa_xl.core.errors import InputError, UndefinedError
from kappa_xl.core.intervals import DEFAULT_LEVEL, Interval, as_level
from kappa_xl.core.many_raters import without_noise
from kappa_xl.core.normality import is_far_from_normal
from kappa_xl.core.options import choose
from kappa_xl.core.ratings import Ratings
from kappa_xl.core.table import Floats

FORMS = ("1", "2", "3", "1k", "2k", "3k")
_MOST_GRADES = 7


@dataclass(frozen=True)
class Icc:
    """An intraclass correlation, from the analysis of variance of n items by k raters.

    Attributes
    ----------
    estimate, f : float
    n, k : int

    Examples
    --------
    >>> result = icc([[1, 1], [1, 2], [2, 2], [2, 2]], form=3)
    >>> round(result.f, 3), result.confidence_interval().method
    (3.667, 'F')
    """

    form: str
    n: int
    k: int
    between_items: float
    between_raters: float
    residual: float

    @property
    def estimate(self) -> float:
        return without_noise(self._correlation(self.between_items))

    @property
    def f(self) -> float:
        """The statistic that tests ICC = 0."""
        if self._error == 0:
            raise UndefinedError("There is no F test, because there is no error.")
        return self.between_items / self._error

    def confidence_interval(self, level: float = DEFAULT_LEVEL, method: str = "F") -> Interval:
        from scipy.special import fdtri  # slow to import, and most runs never need it

        level, _ = as_level(level), choose(method, ("f",), "method")
        # With no error the limits are 1, which is where they tend as the error shrinks.
        if self.between_items == 0:
            raise UndefinedError("No interval can be estimated, because the items do not differ.")
        items, error, upper = self.n - 1, self._error_degrees(), (1 + level) / 2
        low = self.between_items / float(fdtri(items, error, upper))
        high = self.between_items * float(fdtri(error, items, upper))
        return Interval(self._correlation(low), self._correlation(high), level, "F")

    @property
    def _error(self) -> float:
        """Form 1 cannot tell raters from error, so it pools them."""
        if self.form[0] == "1":
            return (self.between_raters + (self.n - 1) * self.residual) / self.n
        return self.residual

    def _correlation(self, between_items: float, *, single: bool = False) -> float:
        """Item variance over that plus the noise in one rating, or in the mean of k."""
        signal = (between_items - self._error) / self.k
        noise = self._error
        if self.form[0] == "2":
            noise += (self.between_raters - self.residual) / self.n
        total = signal + (noise / self.k if self.form.endswith("k") and not single else noise)
        if not total > 1e-13 * (between_items + self._error):
            raise UndefinedError("This ICC is not defined, because the items differ too little.")
        return signal / total

    def _error_degrees(self) -> float:
        n, k = self.n, self.k
        if self.form[0] != "2":
            return (n if self.form[0] == "1" else n - 1) * (k - 1)
        if self.residual == 0:
            return k - 1
        # Satterthwaite's approximation, for a blend of two mean squares.
        icc = self._correlation(self.between_items, single=True)
        raters = k * icc * self.between_raters
        residual = (n * (1 + (k - 1) * icc) - k * icc) * self.residual
        return (k - 1) * (raters + residual) ** 2 / (raters**2 + residual**2 / (n - 1))


def icc(ratings: Ratings, form: str | int = "2") -> Icc:
    """Forms 1, 2 and 3 are for one rater's rating; 1k, 2k and 3k for the mean of all k."""
    form = choose(str(form), FORMS, "form")
    if not ratings.knows_raters and form[0] != "1":
        raise InputError("Counts do not say who gave each rating, so they allow only form 1 or 1k.")
    scores = _scores(ratings)
    n, k = scores.shape
    items, raters = scores.mean(axis=1), scores.mean(axis=0)
    noise = 1e-26 * float((scores**2).sum())

    def mean_square(squares: float, degrees: int) -> float:
        return 0.0 if math.isclose(squares, 0, abs_tol=noise) else float(squares) / degrees

    result = Icc(
        form,
        n,
        k,
        mean_square(k * items @ items, n - 1),
        mean_square(n * raters @ raters, k - 1),
        mean_square(((scores - items[:, None] - raters) ** 2).sum(), (n - 1) * (k - 1)),
    )
    _ = result.estimate  # an undefined ICC is refused here, as an undefined kappa is
    return result


def has_normal_scores(ratings: Ratings) -> bool:
    """Whether the F interval can be trusted. It cannot on grades, even if they look normal."""
    if np.count_nonzero(ratings.uses) <= _MOST_GRADES < ratings.n_used:
        return False
    scores = _scores(ratings)
    items = scores.mean(axis=1)
    # Two raters' errors mirror each other, so one rater's are left out.
    errors = (scores - items[:, None] - scores.mean(axis=0))[:, 1:].ravel()
    has_error = errors.std() > 1e-12 * items.std()
    return not (is_far_from_normal(items) or (has_error and is_far_from_normal(errors)))


def _scores(ratings: Ratings) -> Floats:
    """Items by raters, about their mean."""
    values = ratings.scale.numbers("The ICC")
    rated, k = ratings.paired, np.count_nonzero(np.bincount(ratings.rater))
    gaps = np.count_nonzero(rated.per_item < k)
    if gaps:
        first = np.flatnonzero((ratings.per_item > 0) & (ratings.per_item < k))[0] + 1
        raise InputError(
            f"The ICC needs every rater to rate every item, but item {first} has a gap "
            f'({gaps:,} in all); use Krippendorff\'s alpha (KAPPA_ALPHA) with the "interval" '
            "metric, which allows gaps."
        )
    n = rated.n_items
    if n < 2 or k < 2:
        raise UndefinedError("The ICC needs at least 2 items and 2 raters.")
    scores = np.empty((n, k))
    scores[rated.item, np.unique(rated.rater, return_inverse=True)[1]] = values[rated.code]
    scores -= scores[0, 0]  # equal ratings become exactly 0
    scores -= scores.mean()
    return scores
