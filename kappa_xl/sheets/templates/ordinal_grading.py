"""The template for two raters who grade items on an ordered scale."""

from openpyxl import Workbook

from kappa_xl.catalogue.grades import FEWEST_FOR_WITHIN_ONE
from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Formula, new_workbook
from kappa_xl.sheets.templates import counting, grade_checks, rated, samples
from kappa_xl.sheets.templates.assembly import finish
from kappa_xl.sheets.templates.checks import Checks, Criterion
from kappa_xl.sheets.templates.labels import Labels, add_categories, add_label_check
from kappa_xl.sheets.templates.page import RecordPage
from kappa_xl.sheets.templates.phrases import (
    as_percent,
    in_quotes,
    or_dash,
    sentence,
    with_interval,
)
from kappa_xl.sheets.templates.plan import Plan
from kappa_xl.sheets.templates.statistics import add_share
from kappa_xl.sheets.templates.summary import BEFORE_ROUNDING, Form, said
from kappa_xl.sheets.templates.workings import Workings

TITLE = "Ordinal grading"
LABELS = Labels("grade", "Scale and counts", most=10, synonyms=12)
ENTRIES = rated.entries_of("Rater", LABELS, samples.ORDINAL_GRADING.plan["study"])
WITHIN_ONE = Criterion("within_one", '"Within one grade"')
GROSS = Criterion("gross", '"Gross errors"', is_ceiling=True)
WEAKEST = Criterion("each", '"Within one, worst grade: "&weakest_grade', is_judged_as_observed=True)
FIGURES = (WITHIN_ONE, rated.EXACT, rated.KAPPA)
SHIFT = Criterion("shift", '"Shifted one way"', is_ceiling=True)
CRITERIA = (
    *(rated.LEFT_OUT, GROSS, SHIFT, WEAKEST, *FIGURES),
    *(*grade_checks.AT_THE_CUT, *grade_checks.SUSCEPTIBILITY),
)
_RECORDS = (
    ("laboratory", "Laboratory"),
    ("specimen_type", "Specimen type"),
    ("test_dates", "Test dates"),
    ("first_equipment", "Rater A: instrument, serial, lots"),
    ("second_equipment", "Rater B: instrument, serial, lots"),
)
_METHODS = (
    "A gross error is {gross_distance} or more grades apart. The shift is the items graded higher "
    "minus those graded lower, or the reverse, of those that either rater put above the lowest "
    "grade. The worst grade and every highest rate are judged as observed. Percentages have Wilson "
    "intervals, and kappa a score interval. Grades that nobody used keep their place in the scale. "
    "Items that either rater did not grade are left out."
)


def ordinal_grading() -> Workbook:
    workbook = new_workbook(TITLE)
    workings = Workings(workbook)
    plan = _add_plan(workbook, workings)
    _add_scale(workbook, workings)
    rated.add_calculation(workbook, workings, ENTRIES, "Disagreements", can_be_typed=True)
    for key, label, cells in (
        ("within_one", "Within one grade", "ABS(down-across)<=1"),
        ("gross", "Gross errors", "ABS(down-across)>=N(gross_distance)"),
    ):
        add_share(workings, key, label, f"SUMPRODUCT(pair_counts*({cells}))", "items_used")
    _add_weakest(workings)
    _add_shift(workings)
    grade_checks.add_figures(workings)
    _add_checks(Checks(workbook, workings), plan)
    _add_summary(workbook)
    rated.add_details(workbook, workings, FIGURES).page.keep_sections_together()
    heading = look.Style(bold=True, align="center", fit="wrap")
    rated.add_table(workbook, ENTRIES, 11, heading).make_room(4, 42)
    return finish(workings, ("Plan", LABELS.sheet, "Data"), ("Disagreements", "Table", "Details"))


def _add_summary(workbook: Workbook) -> None:
    form = Form(workbook, "Summary", TITLE, (33, *[13] * 6))
    rated.add_results(form, ENTRIES, CRITERIA, _RECORDS)
    fewest = (
        f"{{rarest_items}}, of grade {in_quotes('{rarest_grade}')} (minimum "
        f"{{{or_dash('least_each')}}})"
    )
    form.remark("Fewest of a grade, by rater B", Formula(f'=IF(can_compute,{said(fewest)[1:]},"")'))
    agreement = (
        "The same: {exact_hits}. Higher by rater A: {first_higher}. Higher by rater B: "
        f"{{second_higher}}. Exact agreement: {{{with_interval('exact', as_percent)}}}."
    )
    form.remark("Grades", said(agreement))
    scale = '&" < "&'.join(f"INDEX(category_texts,{at})" for at in (1, 2))
    for at in range(3, LABELS.most + 1):
        scale += f'&IF(category_count<{at},""," < "&INDEX(category_texts,{at}))'
    cut = 'IF(cut>1,", positive from "&first_positive,"")'
    errors = sentence(
        f". Susceptible is {in_quotes('{INDEX(category_texts,susceptible_grade)}')}, and resistant "
        f"is {in_quotes('{INDEX(category_texts,resistant_grade)}')}."
    )
    errors = f'IF(is_susceptibility,{errors},". Not judged as a susceptibility test.")'
    form.remark("The scale", Formula(f'=IF(category_count<2,"",{scale}&{cut}&{errors})'), lines=2)
    first = LABELS.blank + LABELS.most + 1
    words = "&".join(
        f'IF(INDEX(label_meanings,{at})=0,"",INDEX(label_texts,{at})&" = "&'
        f'INDEX(category_texts,MAX(1,INDEX(label_meanings,{at})))&";  ")'
        for at in range(first, first + LABELS.synonyms)
    )
    form.remark("Other words for a grade", Formula(f'=IFERROR({words},"")'), lines=2)
    form.close(_METHODS + BEFORE_ROUNDING, 4, "Rater A is approved for use:")


def _add_plan(workbook: Workbook, workings: Workings) -> Plan:
    steps = (
        f"Fill in the yellow cells, and the scale on the {LABELS.sheet} sheet, before you see any "
        "grades. Then enter the grades on the Data sheet, and print the workbook."
    )
    plan = Plan.on_its_own_sheet(workbook, workings, TITLE, steps)
    rated.add_raters(
        plan, ENTRIES, ("The method or reader under evaluation.", "The established one.")
    )
    plan.records(*_RECORDS)
    rated.add_minimum(plan)
    plan.minimum(
        "least_each",
        "Minimum of each grade",
        "By rater B. With fewer, no verdict.",
        least=0,
        default=5,
    )
    plan.minimum("gross_distance", "Grades apart that are a gross error", "", default=2)
    plan.small_share("gross_limit", "Highest rate of gross errors (%)", "Of the items used.", 2)
    hint = "So that reading every positive one grade low cannot pass as within one."
    plan.small_share("shift_limit", "Highest shift one way (%)", hint, 40)
    hint = "So that many easy negatives cannot hide a grade that is missed."
    plan.share(
        "each_limit", "Lowest within one, on each grade (%)", hint, default=80, required=False
    )
    hint = "Set at least one of these three limits."
    plan.share("within_one_limit", "Lowest agreement within one grade (%)", hint, required=False)
    plan.share("exact_limit", "Lowest exact agreement (%)", "", least=0.2, required=False)
    plan.kappa_limit(required=False)
    hint = (
        "For kappa. Two grades apart counts twice as much as one if Linear, four times if "
        "Quadratic."
    )
    plan.choice("weighting", "Weights", hint, ("Linear", "Quadratic", "None"), required=False)
    workings.define("weights", "Weights used", 'IF(weighting="","None",weighting)')
    plan.judging()
    grade_checks.add_to_plan(plan)
    plan.section("What these numbers allow")
    plan.allowance("within_one", "Within one grade", "least_items", "items")
    plan.allowance("exact", "Exact agreement", "least_items", "items")
    return plan


def _add_scale(workbook: Workbook, workings: Workings) -> None:
    page = RecordPage(
        workbook, LABELS.sheet, [4, 25, *[11.5] * LABELS.most], landscape=True, one_page=True
    )
    page.title(
        LABELS.sheet,
        f"List 2 to {LABELS.most} grades from the lowest to the highest, used or not."
        " Fill in the counts beside them only if you have no list of items, with 0 "
        "for none: rater A is in rows, and rater B in columns.",
    )
    add_categories(workings, page, 4, LABELS)
    headings = [Formula(f"=INDEX(category_texts,{at})") for at in range(1, LABELS.most + 1)]
    counting.add_count_cells(page, 4, 2, headings, LABELS.left_out)


def _add_weakest(workings: Workings) -> None:
    """Rater B's grade on which rater A least often comes within one."""
    near = "MMULT(across^0,pair_counts*(ABS(down-across)<=1))"
    workings.array("near_counts", "Within one, by rater B's grade", near, 1, LABELS.left_out)
    shares = "IF(second_totals>0,near_counts/second_totals,2)"
    workings.array("weakest", "The worst", f"MATCH(MIN({shares}),{shares},0)")
    workings.define("weakest_grade", "Its name", 'IF(can_compute,INDEX(label_texts,weakest),"")')
    hits, total = (f"INDEX({name},1,weakest)" for name in ("near_counts", "second_totals"))
    add_share(workings, "each", "Within one, on that grade", hits, total)


def _add_shift(workings: Workings) -> None:
    for name, side in (("first_higher", ">"), ("second_higher", "<")):
        workings.define(name, "Graded higher", f"SUMPRODUCT(pair_counts*(down{side}across))")
    above_lowest = "MAX(1,items_used-INDEX(pair_counts,1,1))"
    add_share(workings, "shift", "Shifted one way", "ABS(first_higher-second_higher)", above_lowest)


def _add_checks(checks: Checks, plan: Plan) -> None:
    plan.add_check(
        checks,
        (
            "COUNT(within_one_limit,exact_limit,kappa_limit)=0",
            "Set a limit on agreement within one grade, on exact agreement or on kappa.",
        ),
        (
            f"AND(COUNT(exact_limit,kappa_limit)=0,category_count<{FEWEST_FOR_WITHIN_ONE})",
            "With so few grades, even a guess is mostly within one. Set a limit on exact agreement "
            "or on kappa too.",
        ),
        (
            "AND(category_count>2,N(gross_distance)>=category_count)",
            "No two grades of this scale are {gross_distance} apart, so no error could be gross.",
        ),
        ('AND(kappa_limit<>"",weighting="")', f"Fill in {in_quotes('Weights')} on the Plan sheet."),
        *grade_checks.plan_faults(),
    )
    counting.add_count_checks(checks, LABELS, "category_count", "category_count")
    workings = checks.workings
    workings.array(
        "rarest_items", "Items of the rarest grade", "MIN(IF(across<=category_count,second_totals))"
    )
    workings.define(
        "rarest_grade", "That grade", "INDEX(label_texts,MATCH(rarest_items,second_totals,0))"
    )
    too_few = (
        "rarest_items<N(least_each)",
        f"Too few items of grade {in_quotes('{rarest_grade}')} by rater B: {{rarest_items}} of the "
        "{least_each} planned.",
    )
    add_label_check(
        checks,
        LABELS,
        grade_checks.disorder(workings, LABELS),
        grade_checks.opposite_synonym(workings, LABELS),
    )
    rated.add_checks(checks, ENTRIES, CRITERIA, too_few)
