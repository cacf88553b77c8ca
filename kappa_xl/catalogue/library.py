"""The statistics of raw ratings, for Python callers: they take plain data as well as Ratings."""

from typing import Any, TypeAlias

from kappa_xl.core import icc as intraclass
from kappa_xl.core import many_raters
from kappa_xl.core import measurement_error as errors
from kappa_xl.core.bland_altman import BlandAltman
from kappa_xl.core.bland_altman import bland_altman as limits_of_agreement
from kappa_xl.core.errors import UndefinedError
from kappa_xl.core.icc import Icc
from kappa_xl.core.intervals import DEFAULT_LEVEL
from kappa_xl.core.many_raters import Coefficient
from kappa_xl.core.measurement_error import MeasurementError
from kappa_xl.core.options import choose
from kappa_xl.core.pairs import kappas_against
from kappa_xl.core.ratings import Ratings
from kappa_xl.core.units import Difference
from kappa_xl.core.weights import WeightsLike
from kappa_xl.reading.sequences import read_ratings

RatingsLike: TypeAlias = Any


def fleiss_kappa(ratings: RatingsLike, weights: WeightsLike = None) -> Coefficient:
    """Fleiss' kappa: by chance, all raters draw from the pooled shares of the categories.

    Parameters
    ----------
    ratings : Ratings, rows, array or data frame
        Items in rows and raters in columns, with None for a gap. To declare the categories, pass
        the result of `read_ratings`.
    weights : {"none", "linear", "quadratic"} or square matrix, optional

    Returns
    -------
    Coefficient

    References
    ----------
    Fleiss JL (1971). Psychological Bulletin 76:378.

    Examples
    --------
    >>> round(fleiss_kappa([[1, 1, 1], [2, 2, 2], [1, 1, 2], [2, 2, 2]]).estimate, 3)
    0.657
    """
    return many_raters.fleiss_kappa(_as_ratings(ratings), weights)


def conger_kappa(ratings: RatingsLike, weights: WeightsLike = None) -> Coefficient:
    """Conger's kappa: by chance, each rater draws from their own shares.

    Parameters
    ----------
    ratings : Ratings, rows, array or data frame
        Items in rows and raters in columns, with None for a gap. To declare the categories, pass
        the result of `read_ratings`.
    weights : {"none", "linear", "quadratic"} or square matrix, optional

    Returns
    -------
    Coefficient

    References
    ----------
    Conger AJ (1980). Psychological Bulletin 88:322.

    Examples
    --------
    >>> round(conger_kappa([[1, 1, 1], [2, 2, 2], [1, 1, 2], [2, 2, 2]]).estimate, 3)
    0.667
    """
    return many_raters.conger_kappa(_as_ratings(ratings), weights)


def gwet_ac(ratings: RatingsLike, weights: WeightsLike = None) -> Coefficient:
    """Gwet's AC1, which with weights is AC2.

    Parameters
    ----------
    ratings : Ratings, rows, array or data frame
        Items in rows and raters in columns, with None for a gap. To declare the categories, pass
        the result of `read_ratings`.
    weights : {"none", "linear", "quadratic"} or square matrix, optional

    Returns
    -------
    Coefficient

    References
    ----------
    Gwet KL (2008). British Journal of Mathematical and Statistical Psychology 61:29.

    Examples
    --------
    >>> round(gwet_ac([[1, 1, 1], [2, 2, 2], [1, 1, 2], [2, 2, 2]]).estimate, 3)
    0.676
    """
    return many_raters.gwet_ac(_as_ratings(ratings), weights)


def brennan_prediger(ratings: RatingsLike, weights: WeightsLike = None) -> Coefficient:
    """Brennan and Prediger's coefficient: by chance, all categories are equally likely.

    Parameters
    ----------
    ratings : Ratings, rows, array or data frame
        Items in rows and raters in columns, with None for a gap. To declare the categories, pass
        the result of `read_ratings`.
    weights : {"none", "linear", "quadratic"} or square matrix, optional

    Returns
    -------
    Coefficient

    References
    ----------
    Brennan RL, Prediger DJ (1981). Educational and Psychological Measurement 41:687.

    Examples
    --------
    >>> round(brennan_prediger([[1, 1, 1], [2, 2, 2], [1, 1, 2], [2, 2, 2]]).estimate, 3)
    0.667
    """
    return many_raters.brennan_prediger(_as_ratings(ratings), weights)


def krippendorff_alpha(ratings: RatingsLike, metric: str = "nominal") -> Coefficient:
    """Krippendorff's alpha.

    Parameters
    ----------
    ratings : Ratings, rows, array or data frame
        Items in rows and raters in columns, with None for a gap. To declare the categories, pass
        the result of `read_ratings`.
    metric : {"nominal", "ordinal", "interval", "ratio"}

    Returns
    -------
    Coefficient

    References
    ----------
    Krippendorff K (2011). Computing Krippendorff's Alpha-Reliability.

    Examples
    --------
    >>> round(krippendorff_alpha([[1, 1, 1], [2, 2, 2], [1, 1, 2], [2, 2, 2]]).estimate, 3)
    0.686
    """
    return many_raters.krippendorff_alpha(_as_ratings(ratings), metric)


def weighted_alpha(ratings: RatingsLike, weights: WeightsLike = None) -> Coefficient:
    """Krippendorff's alpha with the weights that the other coefficients take.

    Parameters
    ----------
    ratings : Ratings, rows, array or data frame
        Items in rows and raters in columns, with None for a gap. To declare the categories, pass
        the result of `read_ratings`.
    weights : {"none", "linear", "quadratic"} or square matrix, optional

    Returns
    -------
    Coefficient

    References
    ----------
    Krippendorff K (2011). Computing Krippendorff's Alpha-Reliability.

    Examples
    --------
    >>> round(weighted_alpha([[1, 1, 1], [2, 2, 2], [1, 1, 2], [2, 2, 2]], "linear").estimate, 3)
    0.686
    """
    return many_raters.weighted_alpha(_as_ratings(ratings), weights)


def fleiss_z(ratings: RatingsLike, weights: WeightsLike = None) -> float:
    """The statistic that tests Fleiss' kappa = 0.

    Parameters
    ----------
    ratings : Ratings, rows, array or data frame
        Items in rows and raters in columns, with None for a gap. To declare the categories, pass
        the result of `read_ratings`.
    weights : {"none", "linear", "quadratic"} or square matrix, optional

    Returns
    -------
    float

    References
    ----------
    Fleiss JL, Nee JCM, Landis JR (1979). Psychological Bulletin 86:974.

    Examples
    --------
    >>> round(fleiss_z([[1, 1, 1], [2, 2, 2], [1, 1, 2], [2, 2, 2]]), 3)
    2.276
    """
    return many_raters.fleiss_z(_as_ratings(ratings), weights)


def icc(ratings: RatingsLike, form: str | int = "2") -> Icc:
    """The intraclass correlation, for numbers.

    Parameters
    ----------
    ratings : Ratings, rows, array or data frame
        Items in rows and raters in columns, with None for a gap. To declare the categories, pass
        the result of `read_ratings`.
    form : {1, 2, 3, "1k", "2k", "3k"}
        1, 2 and 3 are for one rater's rating, and the others for the mean of all.

    Returns
    -------
    Icc

    References
    ----------
    Shrout PE, Fleiss JL (1979). Psychological Bulletin 86:420.

    Examples
    --------
    >>> round(icc([[1, 1], [1, 2], [2, 2], [2, 2]], form=3).estimate, 3)
    0.571
    """
    return intraclass.icc(_as_ratings(ratings), form)


def bland_altman(
    first: Any, second: Any, level: float = DEFAULT_LEVEL, clusters: Any = None
) -> BlandAltman:
    """The bias and the limits of agreement of two methods' measurements, first less second.

    Parameters
    ----------
    first, second : list, array or series
        One measurement of each item. An item that lacks either is dropped.
    level : float
        The share of the differences that the limits are to hold.
    clusters : list, array or series, optional
        Where a patient or another unit has several pairs: an id of it for each pair.

    Returns
    -------
    BlandAltman
        `bias`, `lower_limit` and `upper_limit`, each with `estimate` and
        `confidence_interval(level)`.

    References
    ----------
    Bland JM, Altman DG (1986). Lancet 1:307.

    Examples
    --------
    >>> result = bland_altman([10, 22, 30], [10, 20, 26])
    >>> result.bias.estimate, round(result.upper_limit.estimate, 2)
    (2.0, 5.92)
    """
    ratings = read_ratings({"first": first, "second": second})
    return limits_of_agreement(ratings.in_clusters(clusters), level)


def measurement_error(ratings: RatingsLike, form: str | int = "2") -> MeasurementError:
    """The standard error of one measurement.

    Parameters
    ----------
    ratings : Ratings, rows, array or data frame
        Items in rows and raters in columns, with None for a gap.
    form : {1, 2, 3}
        That of the ICC. In form 3 the raters' offsets are no error, and there may be no gaps.

    Returns
    -------
    MeasurementError
        It has `estimate`, `confidence_interval(level)` and `smallest_detectable_change(level)`.

    Examples
    --------
    >>> round(measurement_error([[10, 12], [20, 22], [30, 32], [40, 38]]).estimate, 3)
    1.414
    """
    is_of_consistency = choose(str(form), intraclass.FORMS, "form")[0] == "3"
    return errors.measurement_error(_as_ratings(ratings), of_consistency=is_of_consistency)


def compare_raters(
    first: Any, second: Any, reference: Any, weights: WeightsLike = None, clusters: Any = None
) -> Difference:
    """Two raters' kappas against one reference on the same items, and the first minus the second.

    Parameters
    ----------
    first, second, reference : list, array or series
        One rating of each item. An item that lacks any of the three is dropped.
    weights : {"none", "linear", "quadratic"} or square matrix, optional
    clusters : list, array or series, optional
        An id for each item, of its patient or other independent unit.

    Returns
    -------
    Difference
        It has `estimate` and `confidence_interval(level)`, and so have its `first` and `second`.

    References
    ----------
    Zou GY, Donner A (2008). Statistics in Medicine 27:1693.

    Examples
    --------
    >>> compare_raters([1, 1, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0]).estimate
    0.5
    """
    ratings = read_ratings({"first": first, "second": second, "reference": reference})
    if len(ratings.raters) < 3:
        raise UndefinedError("No item was rated by both raters and the reference.")
    return kappas_against(ratings.in_clusters(clusters), (0, 1), 2, weights)


def _as_ratings(ratings: RatingsLike) -> Ratings:
    return ratings if isinstance(ratings, Ratings) else read_ratings(ratings)
