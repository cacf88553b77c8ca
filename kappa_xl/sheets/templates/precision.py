"""The template for the precision of a qualitative method: replicates at several levels."""

from collections.abc import Sequence

from openpyxl import Workbook

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import area, new_workbook, quoted
from kappa_xl.sheets.templates import counting, groups, members, samples, words
from kappa_xl.sheets.templates.assembly import finish
from kappa_xl.sheets.templates.breakdown import add_breakdown
from kappa_xl.sheets.templates.checks import (
    ESTIMATE,
    Checks,
    cannot_pass,
    judged,
    out_of_reach,
    result_of,
    same,
)
from kappa_xl.sheets.templates.data import Entries, add_data, column
from kappa_xl.sheets.templates.data_checks import add_data_checks
from kappa_xl.sheets.templates.listing import add_list
from kappa_xl.sheets.templates.lists import texts_in
from kappa_xl.sheets.templates.members import NOT_JUDGED, Figures, Members, Own
from kappa_xl.sheets.templates.page import RecordPage
from kappa_xl.sheets.templates.phrases import (
    as_percent,
    exact_percent,
    in_quotes,
    key_of,
    keys,
    or_dash,
    with_limits,
)
from kappa_xl.sheets.templates.plan import Plan, number_in, restrict_to, share_in
from kappa_xl.sheets.templates.statistics import PARTS, rate_figures
from kappa_xl.sheets.templates.summary import BEFORE_ROUNDING, LEVEL, Form, said
from kappa_xl.sheets.templates.workings import Workings

TITLE = "Qualitative precision"
LEVELS = Members(groups.KEY, "level", most=12)
LABELS = words.word_labels("Words")
ENTRIES = Entries(
    "replicate",
    [("Result", '""')],
    LABELS,
    str(samples.PRECISION.plan["study"]),
    in_use="1",
    group="Level",
    facts=("Day", "Operator", "Instrument or site"),
)
_RECORDS = (
    ("laboratory", "Laboratory"),
    ("specimen_type", "Material"),
    ("test_dates", "Test dates"),
    ("equipment", "Instruments, serial numbers, lots"),
)
_EXPECTED = words.RESULTS[:2]
_RESULT = LABELS.categories_of("results")
# For each row. One of no listed level expects what no result is.
_IS_HIT = f"({_RESULT}=IFERROR(LOOKUP(row_groups,group_places,group_expected),0))"
_METHODS = (
    "A hit is the level's expected result. An equivocal result is a miss, and an invalid one is "
    f"left out. Hit rates have {LEVEL} Wilson intervals. A level with no least hit rate, as one "
    "near the cut-off, is shown and not judged."
)


def precision() -> Workbook:
    workbook = new_workbook(TITLE)
    workings = Workings(workbook)
    plan = _add_plan(workbook, workings)
    words.add_words(workings, RecordPage(workbook, LABELS.sheet, [40, 30]))
    add_data(workbook, workings, ENTRIES)
    _add_levels(workbook, workings)
    groups.add_tally(workings, LEVELS, _RESULT, LABELS.unknown)
    is_set = "SUM(group_tally)>0,results_entered>0,ISNUMBER(confidence_level)"
    workings.define("can_compute", "There is something to compute", f"AND({is_set})")
    workings.define("is_typed", "Counts were typed", "FALSE")
    members.add_figures(workings, LEVELS, _figures)
    _add_misses(workbook, workings)
    _add_checks(Checks(workbook, workings), plan)
    _add_summary(workbook, workings)
    add_breakdown(workbook, workings, ENTRIES, LEVELS, _IS_HIT, f"({_RESULT}<={LABELS.most})")
    return finish(workings, ("Plan", "Levels", LABELS.sheet, "Data"), ("Misses", "Details"))


def _add_plan(workbook: Workbook, workings: Workings) -> Plan:
    steps = (
        "Fill in the yellow cells and the Levels before you see any results. Then list your words "
        "on the Words sheet, enter the replicates on the Data sheet, and print the workbook."
    )
    plan = Plan.on_its_own_sheet(workbook, workings, TITLE, steps)
    plan.study()
    plan.text("method", "Method", "The method under evaluation.")
    plan.records(*_RECORDS)
    plan.section("Acceptance criteria, for each level")
    plan.minimum("least_replicates", "Minimum valid replicates", "With fewer, no verdict.")
    plan.small_share("invalid_limit", "Highest invalid rate (%)", "", 10)
    plan.judging(ESTIMATE)
    return plan


def _add_levels(workbook: Workbook, workings: Workings) -> None:
    page = RecordPage(workbook, "Levels", [5, 40, 20, 22], one_page=True)
    page.title(
        "Levels",
        f"List up to {LEVELS.most}, with no gaps, as the Data sheet names them. Give each its "
        "least hit rate, from 50 to 100, or type None for a level near the cut-off.",
    )
    more = (("expected_list", "Expected result"), ("least_list", "Least hit rate (%)"))
    groups.add_groups(workings, page, LEVELS, *more)
    restrict_to(page, area(5, 3, 4 + LEVELS.most, 3), _EXPECTED)
    expected = (
        f"IFERROR(MATCH({key_of(texts_in('expected_list', LEVELS.most))},{keys(_EXPECTED)},0),0)"
    )
    workings.array("group_expected", "Expected results", expected, LEVELS.most)
    top = workings.take_rows(LEVELS.most, "Least hit rates: as typed, and as read")
    for level in LEVELS.numbers:
        entry, row = f"INDEX(least_list,{level + 1})", top + level - 1
        workings.page.formula(area(row, 2), f"={number_in(entry)}")
        is_none = f'IFERROR({key_of(entry)}="|none",FALSE)'
        workings.page.formula(area(row, 3), f'=IF({is_none},"None",{share_in(area(row, 2))})')
    workings.page.name("group_least", area(top, 3, top + LEVELS.most - 1, 3))


def _figures(level: int) -> Figures:
    def count(*results: int) -> str:
        return groups.counted(level, LABELS.unknown, *results)

    own = LEVELS.own(level)
    table = "[hits]*{1,0;0,0}+([rate_total]-[hits])*{0,0;1,0}+{0,1;0,1}"
    asked = f'IFERROR(INDEX(KAPPA_PPA_NPA({table},,confidence_level),1,2),"")'
    lacks = [
        ('[rate_total]<IF([limit]="",1,N(least_replicates))', "Too few replicates"),
        (cannot_pass("[rate_estimate]", "[rate_total]", "[limit]"), "Too few replicates"),
    ]
    return {
        "rows": ("Rows", count(1, 2, 3, 4)),
        "invalid": ("Invalid", count(4)),
        "hits": ("Hits", f"IF({own('expected')}=1,{count(1)},{count(2)})"),
        **rate_figures("rate", "[hits]", "[rows]-[invalid]"),
        "limit": ("Least hit rate", f'IF(ISNUMBER({own("least")}),{own("least")},"")'),
        "asked": ("From the add-in", asked),
        "differs": ("Add-in differs", f"IF([rate_total]=0,0,1-{same('[rate_low]', '[asked]')})"),
        "result_1": ("Result", result_of(judged("[rate_estimate]", "[rate_low]"), "[limit]")),
        "result_2": (
            "Result",
            result_of("[invalid]/MAX([rows],1)", "invalid_limit", is_ceiling=True),
        ),
        **members.outcome(
            lacks, ("[result_1]", "[result_2]"), unjudged=('[limit]=""', quoted(NOT_JUDGED))
        ),
    }


def _add_misses(workbook: Workbook, workings: Workings) -> None:
    workings.section("Results to look at again")
    is_listed = f"(row_groups<={LEVELS.most})*({_RESULT}<={LABELS.left_out})*(1-{_IS_HIT})"
    workings.define("listed_count", "How many", "SUM(group_rows)-SUM(group_hits)")
    headings = ("Level", "Result")
    columns = [(heading, f"INDEX({column(at)},ROW)") for at, heading in enumerate(headings, 2)]
    advice = "Every result that is not the expected one. Record what was done as a note on Data."
    places = f"IF({is_listed},100*ROW(item_ids))"
    add_list(workbook, workings, ENTRIES, "Misses", advice, places, columns)


def _add_checks(checks: Checks, plan: Plan) -> None:
    workings = checks.workings
    workings.watch_add_in("SUMPRODUCT(group_tally*SIN(ROW(group_tally)))", "SUM(group_hits)")
    has_same_groups = groups.ask_for_recount(workings)
    workings.ask_add_in("rows_checksum", "Checksum of the rows", counting.add_in_checksum(1, 1))
    kinds = f"(MOD(ROW(group_tally)-MIN(ROW(group_tally)),{LABELS.unknown})+1)"
    plain = f"SUM(group_tally*({kinds}<={LABELS.left_out})*SIN({kinds})*SIN(SQRT(2)*{kinds}))"
    workings.array("plain_rows_checksum", "The same by plain formulas", plain)
    plan.add_check(checks)
    words.add_word_check(checks, LABELS)
    add_data_checks(checks, ENTRIES)

    def first_level(name: str, condition: str, advice: str) -> tuple[str, str]:
        at = f'IFERROR(MATCH(1,(group_texts<>"")*({condition}),0),0)'
        workings.array(name, "First level that lacks an entry", at)
        return f"{name}>0", f"For {in_quotes(f'{{INDEX(group_texts,{name})}}')}, {advice}"

    groups.add_group_checks(
        checks,
        LEVELS,
        "Levels",
        first_level("unexpected_level", "group_expected=0", "choose the expected result."),
        first_level(
            "opposite_level",
            words.says_the_opposite("group_keys", "group_expected"),
            "the expected result is the opposite of its name. Correct one of them.",
        ),
        first_level("unlimited_level", 'group_least=""', "give a least hit rate, or type None."),
        ("COUNT(group_least)=0", "Give at least one level a least hit rate."),
        out_of_reach("MAX(group_least)"),
    )
    checks.add("There are results", ("results_entered=0", "Enter the results on the Data sheet."))
    all_pass = members.judge(checks, LEVELS)
    has_same_rows = same("rows_checksum", "plain_rows_checksum")
    checks.add_independent_check(f"AND({has_same_rows},{has_same_groups},SUM(group_differs)=0)")
    checks.conclude(
        all_pass, "Every level meets its limits, on {SUM(group_rows)} replicates in all."
    )


def _add_summary(workbook: Workbook, workings: Workings) -> None:
    form = Form(workbook, "Summary", TITLE, (29, 10, 11, 24, 8, 12, 17))
    form.verdict()
    form.names(("method", "Method"), *_RECORDS, ("planned_by", "Planned by"))
    form.section("Results against the plan")
    needs = (
        f"{{{or_dash('least_replicates')}}} valid replicates, at most "
        f"{{{exact_percent('N(invalid_limit)')}}} invalid, and its hit rate by the "
        "{LOWER(judged_on)}."
    )
    form.remark("Each level needs", said(needs))

    def cells(own: Own) -> Sequence[tuple[str, look.Style]]:
        texts = (
            f'IF({own("expected")}=0,"",IF({own("expected")}=1,"Positive","Negative"))',
            f'{own("hits")}&" of "&{own("rate_total")}',
            with_limits([own(f"rate_{part}") for part in PARTS], as_percent),
            own("invalid"),
            f'IF({own("limit")}="",{own("least")},{as_percent(own("limit"))})',
            f'IF({own("lack")}="",{members.verdict_of(own)},{own("lack")})',
        )
        return [(text, look.FIGURE) for text in texts]

    headings = ("Level", "Expected", "Hits", "Hit rate", "Invalid", "At least", "Verdict")
    members.add_table(form, LEVELS, headings, cells)
    words.add_words_used(form, workings, LABELS, raters=1)
    form.close(_METHODS + BEFORE_ROUNDING, 3, "The method's precision is acceptable:")
