"""The intraclass correlation."""

from typing import Annotated

from kappa_xl.catalogue.declaration import Statistic, worksheet_function
from kappa_xl.catalogue.inputs import Data, Layout, Measurements, Missing, Word
from kappa_xl.catalogue.units import COEFFICIENT
from kappa_xl.core.icc import has_normal_scores, icc
from kappa_xl.render.cells import Value

_MODELS = {
    "1": "one-way random effects, absolute agreement",
    "2": "two-way random effects, absolute agreement",
    "3": "two-way mixed effects, consistency",
}
_NOT_NORMAL = (
    "These scores are far from normal, so the ICC's interval may be much too narrow; report "
    "Krippendorff's alpha with the interval metric, whose interval allows for that."
)


def _in_words(data: Data) -> str:
    form, ratings = str(data.settings.icc_form), int(data.ratings.per_item.max())
    unit = f"mean of {ratings:,} ratings" if form.endswith("k") else "single ratings"
    return (
        f"the intraclass correlation (Shrout and Fleiss' form {form}: {_MODELS[form[0]]}, {unit})"
    )


ICC = Statistic(
    "icc",
    lambda data: f"ICC (form {data.settings.icc_form})",
    COEFFICIENT,
    lambda data: icc(data.ratings, str(data.settings.icc_form)),
    lambda data: data.settings.icc_form is not None,
    role="requested",
    intervals=("F",),
    in_words=_in_words,
    method_note="The ICC and its F interval are those of Shrout and Fleiss (1979).",
    caution=lambda data: None if has_normal_scores(data.ratings) else _NOT_NORMAL,
)


@worksheet_function
def kappa_icc(
    ratings: Measurements,
    form: Annotated[
        Word, '1, 2 (default) or 3 for one rater\'s rating; "1k", "2k" or "3k" for the mean of all.'
    ] = "2",
    layout: Layout = None,
    missing: Missing = None,
) -> Value:
    """The intraclass correlation of Shrout and Fleiss, for numbers with none missing."""
    return icc(ratings.ratings, form).estimate
