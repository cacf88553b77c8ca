"""The intraclass correlation, and the error of one measurement."""

from contextlib import suppress
from typing import Annotated, TypeAlias

from kappa_xl.catalogue.declaration import (
    Statistic,
    interval_row,
    with_headings,
    worksheet_function,
)
from kappa_xl.catalogue.inputs import Data, Layout, Level, Measurements, Missing, Word
from kappa_xl.catalogue.units import COEFFICIENT, MEASURE, coefficients_alike
from kappa_xl.core.errors import UndefinedError
from kappa_xl.core.icc import FIXED_RATERS, INTERVALS, Icc, has_normal_scores, icc
from kappa_xl.core.intervals import DEFAULT_LEVEL
from kappa_xl.core.measurement_error import MeasurementError, measurement_error
from kappa_xl.reading.setup import Analysis
from kappa_xl.render.cells import Block, Value

Form: TypeAlias = Annotated[
    Word, '1, 2 (default) or 3 for one rater\'s rating; "1k", "2k" or "3k" for the mean of all.'
]

_MODELS = {
    "1": "one-way random effects, absolute agreement",
    "2": "two-way random effects, absolute agreement",
    "3": "two-way mixed effects, consistency",
}
_NOT_NORMAL = "These scores are far from normal, so the ICC's interval may be much too narrow."
# For any other form, that is another quantity.
_USE_ALPHA = " Krippendorff's alpha with the interval metric has an interval that allows for that."


def _form(data: Data) -> str:
    return str(data.settings.icc_form)


def _icc(data: Data) -> Icc:
    return icc(data.ratings, _form(data))


def _verdict_interval(data: Data) -> str:
    return FIXED_RATERS if _form(data)[0] == "2" else "F"


def _in_words(data: Data) -> str:
    form, ratings = _form(data), int(data.ratings.per_item.max())
    unit = f"mean of {ratings:,} ratings" if form.endswith("k") else "single ratings"
    model = _MODELS[form[0]]
    if data.settings.minimum is not None and _verdict_interval(data) == FIXED_RATERS:
        model = model.replace("random", "mixed")
    return f"the intraclass correlation (Shrout and Fleiss' form {form}: {model}, {unit})"


def _both_intervals(data: Data) -> str:
    """Return form 2's two intervals in words, or nothing for another form."""
    if _verdict_interval(data) != FIXED_RATERS or data.has_clusters:
        return ""
    with suppress(UndefinedError):
        result = _icc(data)
        sampled, fixed = (
            " to ".join(
                coefficients_alike(result.confidence_interval(data.settings.level, each)[:2])
            )
            for each in INTERVALS
        )
        return (
            f"For these raters alone, the ICC's fixed-raters interval is {fixed}; a verdict goes "
            f"by that. Its F interval, which takes them for a sample of raters, is {sampled}."
        )
    return ""


def _caution(data: Data) -> str | None:
    found = []
    if not (data.has_clusters or has_normal_scores(data.ratings, _form(data))):
        found.append(_NOT_NORMAL + (_USE_ALPHA if _form(data) in ("1", "2") else ""))
    if data.settings.minimum is not None and _verdict_interval(data) == FIXED_RATERS:
        found.append(
            "The verdict holds for these raters. So few say little about raters in general."
        )
    return " ".join(found) or None


def _error(data: Data) -> MeasurementError:
    return measurement_error(data.ratings, of_consistency=_form(data)[0] == "3")


def _change(data: Data) -> MeasurementError:
    return _error(data).smallest_detectable_change(data.settings.level)


def _kind_of_error(data: Data) -> str:
    return "consistency" if _form(data)[0] == "3" else "agreement"


def _is_asked(data: Data) -> bool:
    return data.settings.icc_form is not None


ICC = Statistic(
    "icc",
    lambda data: f"ICC (form {data.settings.icc_form})",
    COEFFICIENT,
    _icc,
    _is_asked,
    role="requested",
    intervals=INTERVALS,
    steady_interval=_verdict_interval,
    in_words=_in_words,
    method_note="The ICC and its F interval are those of Shrout and Fleiss (1979), with gaps by "
    "Henderson's method III. The fixed-raters and the robust interval are kappa_xl's own.",
    fact=_both_intervals,
    caution=_caution,
)
SEM = Statistic(
    "sem",
    lambda data: f"Standard error of measurement ({_kind_of_error(data)})",
    MEASURE,
    _error,
    _is_asked,
    role="companion",
    intervals=("robust",),
    in_words=lambda data: f"The standard error of one measurement, for {_kind_of_error(data)},",
)
SDC = Statistic(
    "sdc",
    "Smallest detectable change",
    MEASURE,
    _change,
    _is_asked,
    role="companion",
    intervals=("robust",),
    in_words=lambda _: "The smallest detectable change",
)


@worksheet_function
def kappa_icc(
    ratings: Measurements, form: Form = "2", layout: Layout = None, missing: Missing = None
) -> Value:
    """The intraclass correlation of Shrout and Fleiss, for numbers. Forms 1, 2 and 3 allow gaps."""
    return icc(ratings.ratings, form).estimate


@worksheet_function
def kappa_reliability(
    ratings: Measurements,
    form: Form = "2",
    level: Level = DEFAULT_LEVEL,
    layout: Layout = None,
    missing: Missing = None,
) -> Block:
    """Under headings: the ICC, the standard error of measurement and the smallest detectable
    change, each with its lower and upper limit. Notes follow."""
    form = icc(ratings.ratings, form).form
    # A limit in a sheet may be judged, so the interval is that of a verdict.
    data = Data(ratings.ratings, Analysis(level=level, icc_form=form, minimum=0))
    figures = [each.figure(data) for each in (ICC, SEM, SDC)]
    rows: Block = [
        [UndefinedError.code if each is None else each for each in (f.estimate, f.low, f.high)]
        for f in figures
    ]
    block = with_headings(rows, [figure.label for figure in figures], level)
    if _verdict_interval(data) == FIXED_RATERS:
        block.append(["The ICC with its F interval", *interval_row(_icc(data), level)])
    notes: list[tuple[str, Value]] = [
        ("Interval of the ICC", "for these raters" if figures[0].method == FIXED_RATERS else "F"),
        ("Items used", data.n),
        ("Raters", len(data.raters)),
    ]
    if not has_normal_scores(data.ratings, form):
        notes.append(("Caution", _NOT_NORMAL))
    return block + [[label, value, "", ""] for label, value in notes]
