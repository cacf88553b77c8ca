"""Two raters' ordered grades: how near they come, and who grades higher."""

from kappa_xl.catalogue.declaration import Statistic
from kappa_xl.catalogue.inputs import Data, of_two_raters
from kappa_xl.catalogue.units import COUNT, P_VALUE, SHARE
from kappa_xl.core.binary import Rate
from kappa_xl.core.errors import InputError, UndefinedError
from kappa_xl.core.grades import GradeAgreement, grade_agreement
from kappa_xl.core.units import UnitSums

# Among three grades, guessing comes within one 78% of the time.
FEWEST_FOR_WITHIN_ONE = 4


def _of_grades(data: Data, fewest: int = 3) -> bool:
    """Numbers and declared categories may be mere names, unless the user asks for their order."""
    is_asked = data.settings.weights != "none" or data.settings.metric == "ordinal"
    return is_asked and of_two_raters(data) and data.table.ordered and data.table.size >= fewest


def _of_many_grades(data: Data) -> bool:
    return _of_grades(data, FEWEST_FOR_WITHIN_ONE)


def _grades(data: Data) -> GradeAgreement:
    """By position, which is all that the direction needs."""
    return grade_agreement(data.table.counts)


def _within_one(data: Data) -> Rate:
    """Unless the scale was declared, 1, 3 and 5 may be all that was used of five grades."""
    is_declared = data.has_ratings and data.ratings.scale.declared
    try:
        return (_grades(data) if is_declared else grade_agreement(data.table)).within_one
    except InputError as error:
        raise UndefinedError(str(error)) from error  # the other figures stand


def _within_one_by_cluster(data: Data) -> UnitSums:
    _within_one(data)  # which refuses a scale whose steps are not known
    return data.pairs.sums(abs(data.pairs.first - data.pairs.second) <= 1)


EXACT = Statistic(
    "exact",
    "Exact agreement",
    SHARE,
    lambda data: data.pairs.raw_agreement(),
    _of_many_grades,
    by_cluster=lambda data: data.pairs.raw_agreement(),
    role="companion",
    intervals=("wilson",),
)
WITHIN_ONE = Statistic(
    "within1",
    "Agreement within one grade",
    SHARE,
    _within_one,
    _of_many_grades,
    by_cluster=_within_one_by_cluster,
    role="companion",
    intervals=("wilson",),
)
FIRST_HIGHER = Statistic(
    "first_higher",
    lambda data: f"Items graded higher by {data.raters[0]}",
    COUNT,
    lambda data: _grades(data).first_higher,
    _of_grades,
)
SECOND_HIGHER = Statistic(
    "second_higher",
    lambda data: f"Items graded higher by {data.raters[1]}",
    COUNT,
    lambda data: _grades(data).second_higher,
    _of_grades,
)
DIRECTION = Statistic(
    "direction",
    "Who grades higher (exact p)",
    P_VALUE,
    lambda data: _grades(data).p_value,
    _of_grades,
    is_a_test=True,
)
