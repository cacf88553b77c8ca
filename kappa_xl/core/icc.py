"""The six intraclass correlations of Shrout and Fleiss (1979)."""

from dataclasses import dataclass

import numpy as np

from kappa_xl.core.errors import InputError, UndefinedError
from kappa_xl.core.intervals import DEFAULT_LEVEL, Interval, as_level
from kappa_xl.core.many_raters import without_noise
from kappa_xl.core.normality import is_far_from_normal
from kappa_xl.core.options import choose
from kappa_xl.core.ratings import Ratings
from kappa_xl.core.variance import Scores, scores_of

FORMS = ("1", "2", "3", "1k", "2k", "3k")
FIXED_RATERS = "fixed-raters"
INTERVALS = ("F", FIXED_RATERS)
_MOST_GRADES = 7
_AS_GOOD_AS_INFINITE = 1e7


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
    residual_degrees: int
    # What k and n are to the mean squares. With gaps they are less.
    per_item: float
    per_rater: float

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
        """Return Shrout and Fleiss' `"F"` interval, or that for `"fixed-raters"`.

        They differ in form 2 alone. There more noise can raise the F interval's lower limit, so a
        verdict takes the other, which is this project's own, and is for these raters only.
        """
        from scipy.special import fdtri  # slow to import, and most runs never need it

        level = as_level(level)
        is_fixed = choose(method, ("f", FIXED_RATERS), "method") == FIXED_RATERS
        # With no error the limits are 1, which is where they tend as the error shrinks.
        if self.between_items == 0:
            raise UndefinedError("No interval can be estimated, because the items do not differ.")
        items, error, upper = self.n - 1, self._error_degrees(is_fixed), (1 + level) / 2
        low = self.between_items / float(fdtri(items, error, upper))
        high = self.between_items * float(fdtri(error, items, upper))
        name = FIXED_RATERS if is_fixed else "F"
        return Interval(self._correlation(low), self._correlation(high), level, name)

    @property
    def _error(self) -> float:
        """Form 1 cannot tell raters from error, so it pools them."""
        if self.form[0] == "1":
            raters, residual = self.k - 1, self.residual_degrees
            return (raters * self.between_raters + residual * self.residual) / (raters + residual)
        return self.residual

    def _correlation(self, between_items: float, *, single: bool = False) -> float:
        """Item variance over that plus the noise in one rating, or in the mean of k."""
        signal = (between_items - self._error) / self.per_item
        noise = self._error
        if self.form[0] == "2":
            noise += (self.between_raters - self.residual) / self.per_rater
        total = signal + (noise / self.k if self.form.endswith("k") and not single else noise)
        if not total > 1e-13 * (between_items + self._error):
            raise UndefinedError("This ICC is not defined, because the items differ too little.")
        return signal / total

    def _error_degrees(self, is_fixed: bool) -> float:
        n, k, raters_degrees = self.per_rater, self.per_item, float(self.k - 1)
        if self.form[0] != "2":
            return self.residual_degrees + (raters_degrees if self.form[0] == "1" else 0)
        if self.residual == 0:
            # Fixed offsets are then known exactly.
            return _AS_GOOD_AS_INFINITE if is_fixed else raters_degrees
        if is_fixed:  # their mean square is a noncentral chi-square (Patnaik 1949)
            ratio = max(1.0, self.between_raters / self.residual)
            raters_degrees *= ratio**2 / (2 * ratio - 1)
        # Satterthwaite's approximation, for a blend of two mean squares.
        icc = self._correlation(self.between_items, single=True)
        raters = k * icc * self.between_raters
        residual = (n * (1 + (k - 1) * icc) - k * icc) * self.residual
        spread = raters**2 / raters_degrees + residual**2 / self.residual_degrees
        return min((raters + residual) ** 2 / spread, _AS_GOOD_AS_INFINITE)


def icc(ratings: Ratings, form: str | int = "2") -> Icc:
    """Forms 1, 2 and 3 are for one rater's rating; 1k, 2k and 3k for the mean of all k."""
    form = choose(str(form), FORMS, "form")
    if not ratings.knows_raters and form[0] != "1":
        raise InputError("Counts do not say who gave each rating, so they allow only form 1 or 1k.")
    scores = scores_of(ratings)
    if form.endswith("k") and not scores.is_complete:
        is_short = (ratings.per_item > 0) & (ratings.per_item < len(scores.per_rater))
        raise InputError(
            f"Form {form} is for the mean of all raters, but item {np.argmax(is_short) + 1} has a "
            f"gap ({np.count_nonzero(is_short):,} in all); use form {form[0]}, which allows gaps."
        )
    result = _one_way(scores) if form == "1" and not scores.is_complete else _two_way(scores, form)
    _ = result.estimate  # an undefined ICC is refused here, as an undefined kappa is
    return result


def _two_way(scores: Scores, form: str) -> Icc:
    n, k, count = len(scores.per_item), len(scores.per_rater), len(scores.value)
    residuals, degrees = scores.residuals, count - n - k + 1
    if degrees < 1:
        raise UndefinedError("The ICC needs more items that the same raters rated.")
    return Icc(
        form,
        n,
        k,
        between_items=scores.squares(scores.within_raters - residuals) / (n - 1),
        between_raters=scores.squares(scores.within_items - residuals) / (k - 1),
        residual=scores.squares(residuals) / degrees,
        residual_degrees=degrees,
        per_item=(count - k) / (n - 1),
        per_rater=(count - n) / (k - 1),
    )


def _one_way(scores: Scores) -> Icc:
    """Return form 1 with gaps, in which who gave each rating plays no part."""
    n, k, count = len(scores.per_item), len(scores.per_rater), len(scores.value)
    between = scores.squares(scores.item_means[scores.item]) / (n - 1)
    within = scores.squares(scores.within_items) / (count - n)
    per_item = (count - float(scores.per_item @ scores.per_item) / count) / (n - 1)
    return Icc("1", n, k, between, within, within, count - n - k + 1, per_item, n)


def has_normal_scores(ratings: Ratings, form: str = "2") -> bool:
    """Whether the F interval can be trusted. It cannot on grades, even if they look normal."""
    if np.count_nonzero(ratings.uses) <= _MOST_GRADES < ratings.n_used:
        return False
    scores = scores_of(ratings)
    errors = scores.within_items if form == "1" and not scores.is_complete else scores.residuals
    # Two raters' errors mirror each other, so one rater's are left out.
    errors, items = errors[scores.rater > 0], scores.item_means
    has_error = errors.std() > 1e-12 * items.std()
    return not (is_far_from_normal(items) or (has_error and is_far_from_normal(errors)))
