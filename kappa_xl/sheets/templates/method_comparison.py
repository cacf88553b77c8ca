"""The template that compares a qualitative candidate method with a comparator."""

from collections.abc import Sequence

from openpyxl import Workbook

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Formula, area, new_workbook, quoted
from kappa_xl.sheets.templates import (
    counting,
    method_pages,
    qualitative,
    samples,
    statistics,
    words,
)
from kappa_xl.sheets.templates.assembly import finish
from kappa_xl.sheets.templates.checks import Checks, Criterion, same
from kappa_xl.sheets.templates.data import Entries, add_data
from kappa_xl.sheets.templates.data_checks import add_data_checks
from kappa_xl.sheets.templates.listing import add_pair_list
from kappa_xl.sheets.templates.method_pages import TITLE
from kappa_xl.sheets.templates.page import RecordPage
from kappa_xl.sheets.templates.plan import Plan
from kappa_xl.sheets.templates.qualitative import EQUIVOCAL_CELLS, RECORDS, ROLES
from kappa_xl.sheets.templates.statistics import PARTS, add_share
from kappa_xl.sheets.templates.workings import Workings

LABELS = words.word_labels("Words and counts")
ENTRIES = Entries(
    "specimen",
    qualitative.RATERS,
    LABELS,
    str(samples.METHOD_COMPARISON.plan["study"]),
)
REFERENCE_STANDARD, AS_DISCORDANT = "A reference standard", "Discordant"
CRITERIA = (
    Criterion("ppa", 'IF(is_reference,"Sensitivity","PPA")'),
    Criterion("npa", 'IF(is_reference,"Specificity","NPA")'),
    *(
        Criterion(
            f"{role}_{kind}",
            f'"{kind.capitalize()}, {role}"',
            is_ceiling=True,
            limit_name=f"{kind}_limit",
        )
        for kind in ("invalid", "equivocal")
        for role in ROLES
    ),
    Criterion("overall", '"Overall agreement"'),
    Criterion("kappa", '"Kappa"', is_percent=False),
)
_COUNTS = {
    "both_positive": (1, 1),
    "candidate_only": (1, 2),
    "comparator_only": (2, 1),
    "both_negative": (2, 2),
}


def method_comparison() -> Workbook:
    workbook = new_workbook(TITLE)
    workings = Workings(workbook)
    plan = _add_plan(workbook, workings)
    _add_words_and_counts(workbook, workings)
    add_data(workbook, workings, ENTRIES)
    counting.add_counts(workings, LABELS, can_be_typed=True)
    _add_table(workings)
    agrees = _add_statistics(workings)
    _add_accuracy(workings)
    add_pair_list(workbook, workings, ENTRIES, "Discordant", qualitative.DISCORDANT_ADVICE, 2)
    _add_checks(Checks(workbook, workings), plan, agrees)
    method_pages.add_summary(workbook, workings, ENTRIES, CRITERIA)
    method_pages.add_details(workbook, workings, [c for c in CRITERIA if not c.is_ceiling])
    return finish(workings, ("Plan", LABELS.sheet, "Data"), ("Discordant", "Details"))


def _add_plan(workbook: Workbook, workings: Workings) -> Plan:
    steps = (
        f"Fill in the yellow cells before you see any results. Then list your words for them on "
        f"the {LABELS.sheet} sheet, enter the specimens on the Data sheet, and print the workbook."
    )
    plan = Plan.on_its_own_sheet(workbook, workings, TITLE, steps)
    qualitative.add_methods(plan)
    hint = "Only against a reference standard are PPA and NPA called sensitivity and specificity."
    kinds = ("Another method", REFERENCE_STANDARD)
    plan.choice("comparator_kind", "The comparator is", hint, kinds, kinds[0])
    workings.define(
        "is_reference", "It is a standard", f"comparator_kind={quoted(REFERENCE_STANDARD)}"
    )
    plan.records(*RECORDS)
    qualitative.add_limits(plan, "Acceptance criteria")
    plan.small_share("invalid_limit", "Highest invalid rate (%)", "Of each method.", 10)
    plan.small_share("equivocal_limit", "Highest equivocal rate (%)", "Of each method.", 10)
    plan.share("overall_limit", "Lowest overall agreement (%)", "", required=False)
    plan.kappa_limit(required=False)
    plan.judging()
    hint = "Discordant counts them against the candidate."
    plan.choice(
        "equivocal_rule",
        "Equivocal results count as",
        hint,
        (AS_DISCORDANT, "Left out"),
        AS_DISCORDANT,
    )
    hint = "Where the test will be used. With a reference standard, it gives predictive values."
    plan.small_share("prevalence", "Prevalence (%)", hint, None)
    qualitative.add_allowances(plan)
    return plan


def _add_words_and_counts(workbook: Workbook, workings: Workings) -> None:
    page = RecordPage(workbook, LABELS.sheet, [28, 16, 3, 14, *[11] * 4])
    words.add_words(workings, page)
    page.write("D1:H1", "Counts", look.TITLE)
    advice = (
        "Only if you have no list of specimens; then leave the Data sheet empty. The candidate is "
        "in rows and the comparator in columns. The first four counts are needed, with 0 for none."
    )
    page.write("D2:H2", advice, look.NOTE)
    page.write("E3:H3", "Comparator", look.Style(size=9, italic=True, align="center"))
    page.write("D4", "Candidate", look.Style(size=9, italic=True))
    counting.add_count_cells(page, 4, 4, words.RESULTS, LABELS.left_out)
    for name, (row, column) in _COUNTS.items():
        page.name(f"enter_{name}", area(4 + row, 4 + column))


def _cells(*cells: tuple[int, int]) -> str:
    return "+".join(f"INDEX(all_counts,{row},{column})" for row, column in cells)


def _add_table(workings: Workings) -> None:
    def count(row: int, column: int) -> Formula:
        extra = EQUIVOCAL_CELLS.get((row, column))
        return Formula(
            f"={_cells((row, column))}" + (f"+against*({_cells(*extra)})" if extra else "")
        )

    workings.section("The table that is judged")
    workings.define("against", "Equivocal is discordant", f"equivocal_rule={quoted(AS_DISCORDANT)}")
    workings.block("planned_table", "Candidate in rows", 2, 2, count)
    # A comparator's equivocal result is neither positive nor negative, so it meets no minimum.
    for column, kind in enumerate(("positives", "negatives"), 1):
        total = f"{_cells((1, column), (2, column))}+against*{_cells((3, column))}"
        workings.define(f"comparator_{kind}", f"Comparator {kind} that are used", total)
        workings.define(f"all_{kind}", "And in all", f"SUMPRODUCT(all_counts*(across={column}))")
    workings.define("specimens_left_out", "Left out", "SUM(all_counts)-SUM(planned_table)")
    is_set = 'ISNUMBER(confidence_level),equivocal_rule<>"",NOT(AND(is_typed,results_entered>0))'
    workings.define(
        "can_compute", "There is something to compute", f"AND(SUM(all_counts)>0,{is_set})"
    )
    workings.watch_add_in("counts_checksum", "is_typed", "against", "is_reference", "N(prevalence)")


def _add_statistics(workings: Workings) -> str:
    """Give the condition that the add-in agrees."""
    workings.section("Figures")
    a, b, c, d = (f"INDEX(planned_table,{row},{column})" for row, column in _COUNTS.values())
    rates = {
        "ppa": (a, f"{a}+{c}"),
        "npa": (d, f"{b}+{d}"),
        "overall": (f"{a}+{d}", "SUM(planned_table)"),
    }
    agreeing = [f"OR(is_typed,{same('rows_checksum', 'plain_rows_checksum')})"]
    counting.ask_for_recount(workings)
    for row, (key, (hits, total)) in enumerate(rates.items(), 1):
        add_share(workings, key, key.upper(), hits, total)
        for column, part in enumerate(PARTS, 1):
            call = f"INDEX(KAPPA_PPA_NPA(planned_table,,confidence_level),{row},{column})"
            workings.ask_add_in(f"add_in_{key}_{part}", key.upper(), call)
            agreeing.append(same(f"{key}_{part}", f"add_in_{key}_{part}"))
    kappa = f"2*({a}*{d}-{b}*{c})/(({a}+{b})*npa_total+({c}+{d})*ppa_total)"
    statistics.add_kappa(workings, kappa, "planned_table", '"none"')
    for role, own in zip(ROLES, ("down", "across"), strict=True):
        for kind, number in (("equivocal", 3), ("invalid", 4)):
            count = f"SUMPRODUCT(all_counts*({own}={number}))"
            add_share(workings, f"{role}_{kind}", kind.capitalize(), count, "SUM(all_counts)")
    for kind, positive, negative in (("positive", (1, 3), (2,)), ("negative", (1,), (2, 3))):
        for key, same_way in (("ppa", positive), ("npa", negative)):
            hits, total = (
                _cells(*((i, j) for i in rows for j in same_way)) for rows in (same_way, (1, 2, 3))
            )
            add_share(workings, f"as_{kind}_{key}", f"Equivocal as {kind}", hits, total)
    return _all([*agreeing, same("kappa_estimate", "add_in_kappa_estimate")])


def _all(conditions: Sequence[str]) -> str:
    return f"AND({','.join(conditions)})"


def _add_accuracy(workings: Workings) -> None:
    workings.section("Against a reference standard")
    found, cleared = "ppa_estimate", "npa_estimate"
    true, false = f"{found}*prevalence", f"(1-{cleared})*(1-prevalence)"
    rightly, wrongly = f"{cleared}*(1-prevalence)", f"(1-{found})*prevalence"
    figures = {
        "lr_positive": f"{found}/(1-{cleared})",
        "lr_negative": f"(1-{found})/{cleared}",
        "ppv": f"{true}/({true}+{false})",
        "npv": f"{rightly}/({rightly}+{wrongly})",
    }
    workings.define("has_accuracy", "It applies", f"AND(is_reference,COUNT({found},{cleared})=2)")
    workings.define(
        "has_prevalence", "With a prevalence", "AND(has_accuracy,N(prevalence)>0,N(prevalence)<1)"
    )
    for row, (key, formula) in enumerate(figures.items(), 3):
        when, at = (
            ("has_accuracy", "") if key.startswith("lr") else ("has_prevalence", "prevalence")
        )
        workings.define(f"{key}_estimate", key, f'IF({when},IFERROR({formula},""),"")')
        for column, part in enumerate(PARTS[1:], 2):
            call = f"INDEX(KAPPA_ACCURACY(planned_table,,{at},confidence_level),{row},{column})"
            workings.ask_add_in(f"{key}_{part}", key, call, when)


def _add_checks(checks: Checks, plan: Plan, agrees: str) -> None:
    plan.add_check(checks)
    words.add_word_check(checks, LABELS)
    sums = (
        f"AND({','.join(f'{_cells(line[2])}={_cells(*line[:2])}' for line in lines)})"
        for lines in (
            [[(row, column) for row in (1, 2, 3)] for column in (1, 2)],
            [[(row, column) for column in (1, 2, 3)] for row in (1, 2)],
        )
    )
    totals = "The equivocal counts are the sums of the others. If they are totals, clear them."
    are_totals = f"AND(SUM(all_counts)>0,OR({','.join(sums)}))"
    counting.add_count_checks(checks, LABELS, "2", "4", (are_totals, totals))
    add_data_checks(checks, ENTRIES)
    for kind in ("positives", "negatives"):
        checks.add(
            f"There are enough comparator {kind}",
            (f'least_{kind}=""', "The plan sets no minimum yet."),
            (
                f"comparator_{kind}<least_{kind}",
                f"Too few comparator {kind}: {{comparator_{kind}}} of the {{least_{kind}}} "
                f'planned{{IF(all_{kind}>comparator_{kind},", not counting those left out","")}}.',
            ),
        )
    all_met = checks.judge(CRITERIA)
    checks.add_independent_check(agrees)
    checks.add_interval_check()
    checks.conclude(
        all_met,
        "Every acceptance limit is met, on {all_positives} comparator positives and "
        "{all_negatives} negatives."
        '{IF(specimens_left_out>0," Specimens left out: "&specimens_left_out&".","")}'
        + counting.IF_NO_RESULT_DIFFERS,
    )
