"""The printed pages of a qualitative method comparison."""

from collections.abc import Sequence

from openpyxl import Workbook

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.agreement import add_agreement_table
from kappa_xl.render.sheet.page import Formula, quoted
from kappa_xl.sheets.templates.checks import Criterion
from kappa_xl.sheets.templates.data import Entries
from kappa_xl.sheets.templates.phrases import (
    as_percent,
    exact_percent,
    or_dash,
    sentence,
    with_interval,
)
from kappa_xl.sheets.templates.qualitative import RECORDS
from kappa_xl.sheets.templates.statistics import PARTS
from kappa_xl.sheets.templates.summary import BEFORE_ROUNDING, LABEL, Form, said, shown
from kappa_xl.sheets.templates.words import RESULTS, add_words_used
from kappa_xl.sheets.templates.workings import Workings

TITLE = "Qualitative method comparison"
_METHODS = (
    '{IF(is_reference,"Sensitivity and specificity are relative to the reference standard.",'
    '"PPA and NPA are positive and negative percent agreement with the comparator, not measures '
    'of accuracy.")} Percentages have Wilson intervals, and kappa a score interval. One equivocal '
    'result {IF(against,"counts as the opposite of the other method\'s result","is left out")}. '
    "Specimens with an invalid result or two equivocal results are left out of the agreement. "
    "Invalid and equivocal rates are judged as observed."
)


def add_summary(
    workbook: Workbook, workings: Workings, entries: Entries, criteria: Sequence[Criterion]
) -> None:
    form = Form(workbook, "Summary", TITLE, (30, *[13.5] * 6))
    form.verdict()
    form.names(("candidate", "Candidate"))
    form.remark("Comparator", said(f"{{{or_dash('comparator')}}} ({{LOWER(comparator_kind)}})"))
    form.names(*RECORDS, ("planned_by", "Planned by"))
    form.section("Results against the plan")
    form.figures(criteria, is_judged=True)
    form.remark("Limits must be met by the", shown("judged_on"))
    for kind, rate in zip(("positives", "negatives"), criteria, strict=False):
        form.remark(f"Comparator {kind}", _reconciled(kind, rate))
    _add_equivocals(form, criteria[:2])
    form.section("Specimens")
    size = range(1, len(RESULTS) + 1)
    cells = [[Formula(f"=INDEX(all_counts,{i},{j})") for j in size] for i in size]
    raters = ("Candidate", "Comparator")
    table = add_agreement_table(form.page, form.row, 1, RESULTS, cells, raters, live_totals=True)
    form.row = table.last_row + 1
    form.page.make_room(form.row, 5)
    form.row += 1
    form.source(entries)
    add_words_used(form, workings, entries.labels, raters=2)
    form.close(_METHODS + BEFORE_ROUNDING, 4, "The candidate method is approved for use:")


def _reconciled(kind: str, rate: Criterion) -> Formula:
    """Return the steps from the table's total to the number that a rate is of."""
    left_out, added = f"all_{kind}-comparator_{kind}", f"{rate.key}_total-comparator_{kind}"
    less = sentence(f", less {{{left_out}}} left out: {{comparator_{kind}}}")
    more = sentence(
        f" With {{{added}}} that it called equivocal, {{{rate.label}}} is of {{{rate.key}_total}}."
    )
    minimum = sentence(f" (minimum {{{or_dash(f'least_{kind}')}}}).")
    return Formula(f'=all_{kind}&IF({left_out}=0,"",{less})&{minimum}&IF({added}=0,"",{more})')


def _add_equivocals(form: Form, rates: Sequence[Criterion]) -> None:
    """Counted once as positive and once as negative, as the FDA's guidance of 2007 asks."""
    is_none = "OR(NOT(can_compute),candidate_equivocal_hits+comparator_equivocal_hits=0)"
    for kind in ("positive", "negative"):
        figures = '&"; "&'.join(
            f'{rate.label}&" "&{with_interval(f"as_{kind}_{rate.key}", as_percent)}'
            for rate in rates
        )
        caption = Formula(f'=IF({is_none},"",{quoted(f"If equivocal counted as {kind}")})')
        form.remark(caption, Formula(f'=IF({is_none},"",{figures})'))


def add_details(workbook: Workbook, workings: Workings, criteria: Sequence[Criterion]) -> None:
    form = Form(workbook, "Details", "Details")
    form.section("All figures, judged or not")
    form.figures(criteria, is_judged=False)
    form.chart(workings, criteria)
    form.section("Against a reference standard")
    spans = (4, 1, 1, 1)
    form.headings("Statistic", "Estimate", "Lower", "Upper", spans=spans)
    at = f'IF(has_prevalence," at a prevalence of "&{exact_percent("prevalence")},"")'
    for key, label, number_format in (
        ("lr_positive", '"Likelihood ratio of a positive result"', "0.00"),
        ("lr_negative", '"Likelihood ratio of a negative result"', look.DECIMAL),
        ("ppv", f'"Positive predictive value"&{at}', look.PERCENT),
        ("npv", f'"Negative predictive value"&{at}', look.PERCENT),
    ):
        figures = ((shown(f"{key}_{part}"), look.FIGURE.showing(number_format)) for part in PARTS)
        form.line((Formula(f"={label}"), LABEL), *figures, spans=spans)
    form.paragraph(
        "These are given only if the plan says that the comparator is a reference standard, and "
        "predictive values only at the plan's prevalence. Their limits are from Koopman's score "
        "interval and, like kappa's, need the add-in. With no false positive, the likelihood "
        "ratio of a positive result is infinite, and only its lower limit is shown."
    )
    form.page.keep_sections_together()
