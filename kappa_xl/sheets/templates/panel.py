"""The template for a panel: each of a specimen's targets is compared, and judged, by itself."""

from collections.abc import Sequence

from openpyxl import Workbook

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Formula, new_workbook
from kappa_xl.sheets.templates import counting, groups, members, qualitative, samples, words
from kappa_xl.sheets.templates.assembly import finish
from kappa_xl.sheets.templates.checks import (
    Checks,
    cannot_pass,
    judged,
    out_of_reach,
    result_of,
    same,
)
from kappa_xl.sheets.templates.data import Entries, add_data
from kappa_xl.sheets.templates.data_checks import add_data_checks
from kappa_xl.sheets.templates.listing import add_pair_list
from kappa_xl.sheets.templates.members import Figures, Members, Own
from kappa_xl.sheets.templates.page import RecordPage
from kappa_xl.sheets.templates.phrases import (
    NO_VALUE,
    as_percent,
    exact_percent,
    sentence,
    with_limits,
)
from kappa_xl.sheets.templates.plan import Plan
from kappa_xl.sheets.templates.statistics import PARTS, rate_figures
from kappa_xl.sheets.templates.summary import BEFORE_ROUNDING, LEVEL, Form
from kappa_xl.sheets.templates.workings import Workings

TITLE = "Panel verification"
TARGETS = Members(groups.KEY, "target", most=24)
LABELS = words.word_labels("Words")
ENTRIES = Entries(
    "specimen", qualitative.RATERS, LABELS, str(samples.PANEL.plan["study"]), group="Target"
)
_PAIRS = LABELS.unknown**2
_METHODS = (
    f"PPA and NPA are percent agreement with the comparator, with {LEVEL} Wilson intervals. One "
    "equivocal result counts as discordant. A specimen with an invalid result, or two equivocal "
    f"ones, is left out, as {{{exact_percent('N(left_out_limit)')}}} may be."
)


def panel() -> Workbook:
    workbook = new_workbook(TITLE)
    workings = Workings(workbook)
    plan = _add_plan(workbook, workings)
    words.add_words(workings, RecordPage(workbook, LABELS.sheet, [40, 30]))
    add_data(workbook, workings, ENTRIES)
    page = RecordPage(workbook, "Targets", [5, 50], one_page=True)
    page.title("Targets", f"List up to {TARGETS.most}, with no gaps, as the Data sheet names them.")
    groups.add_groups(workings, page, TARGETS)
    counting.add_counts(workings, LABELS, can_be_typed=False)
    groups.add_tally(workings, TARGETS, counting.pair_numbers(LABELS, 1, 2), _PAIRS)
    is_set = "SUM(all_counts)>0,group_count>0,ISNUMBER(confidence_level)"
    workings.define("can_compute", "There is something to compute", f"AND({is_set})")
    members.add_figures(workings, TARGETS, _figures)
    add_pair_list(workbook, workings, ENTRIES, "Discordant", qualitative.DISCORDANT_ADVICE, 2)
    _add_checks(Checks(workbook, workings), plan)
    _add_summary(workbook, workings)
    _add_counts(workbook)
    return finish(workings, ("Plan", "Targets", LABELS.sheet, "Data"), ("Discordant", "Counts"))


def _add_plan(workbook: Workbook, workings: Workings) -> Plan:
    steps = (
        "Fill in the yellow cells and the Targets before you see any results. Then list your words "
        "for them on the Words sheet, enter the results on the Data sheet, and print the workbook."
    )
    plan = Plan.on_its_own_sheet(workbook, workings, TITLE, steps)
    qualitative.add_methods(plan)
    plan.records(*qualitative.RECORDS)
    qualitative.add_limits(plan, "Acceptance criteria, for each target")
    hint = "Those with an invalid result, or two equivocal ones."
    plan.small_share("left_out_limit", "Most specimens left out (%)", hint, 10)
    plan.judging()
    qualitative.add_allowances(plan)
    return plan


def _figures(target: int) -> Figures:
    def count(*cells: tuple[int, int]) -> str:
        pairs = ((row - 1) * LABELS.unknown + column for row, column in cells)
        return groups.counted(target, _PAIRS, *pairs)

    def discordant(cell: tuple[int, int]) -> str:
        return count(cell, *qualitative.EQUIVOCAL_CELLS[cell])

    results = range(1, LABELS.left_out + 1)
    table = "[both]*{1,0;0,0}+[extra]*{0,1;0,0}+[missed]*{0,0;1,0}+[neither]*{0,0;0,1}"
    agrees = ",".join(same(f"[{key}_low]", f"[asked_{key}]") for key in ("ppa", "npa"))
    lacks = [
        (f"{count((1, 1), (2, 1), (3, 1))}<N(least_positives)", "Too few positives"),
        (f"{count((1, 2), (2, 2), (3, 2))}<N(least_negatives)", "Too few negatives"),
        (cannot_pass("[ppa_estimate]", "[ppa_total]", "ppa_limit"), "Too few positives"),
        (cannot_pass("[npa_estimate]", "[npa_total]", "npa_limit"), "Too few negatives"),
    ]
    met = [
        *(result_of(judged(f"[{k}_estimate]", f"[{k}_low]"), f"{k}_limit") for k in ("ppa", "npa")),
        result_of("[left_out]/MAX([rows],1)", "left_out_limit", is_ceiling=True),
    ]
    return {
        "rows": ("Rows", count(*((row, column) for row in results for column in results))),
        "both": ("Both positive", count((1, 1))),
        "extra": ("Candidate only", discordant((1, 2))),
        "missed": ("Comparator only", discordant((2, 1))),
        "neither": ("Both negative", count((2, 2))),
        "left_out": ("Left out", "[rows]-[both]-[extra]-[missed]-[neither]"),
        "lost": ("Of those, comparator positive", count((4, 1))),
        **rate_figures("ppa", "[both]", "[both]+[missed]"),
        **rate_figures("npa", "[neither]", "[neither]+[extra]"),
        **{
            f"asked_{key}": (
                "From the add-in",
                f'IFERROR(INDEX(KAPPA_PPA_NPA({table},,confidence_level),{row},2),"")',
            )
            for row, key in enumerate(("ppa", "npa"), 1)
        },
        "differs": ("Add-in differs", f"IF([ppa_total]*[npa_total]=0,0,1-AND({agrees}))"),
        **{f"result_{at}": ("Result", result) for at, result in enumerate(met, 1)},
        **members.outcome(lacks, ("[result_1]", "[result_2]", "[result_3]")),
    }


def _add_checks(checks: Checks, plan: Plan) -> None:
    workings = checks.workings
    stamp = "SUMPRODUCT(group_tally*SIN(ROW(group_tally)))"
    workings.watch_add_in(stamp, "counts_checksum", "group_count")
    counting.ask_for_recount(workings)
    has_same_groups = groups.ask_for_recount(workings)
    plan.add_check(checks)
    words.add_word_check(checks, LABELS)
    add_data_checks(checks, ENTRIES)
    groups.add_group_checks(
        checks, TARGETS, "Targets", out_of_reach("MAX(N(ppa_limit),N(npa_limit))")
    )
    checks.add("There are results", ("results_entered=0", "Enter the results on the Data sheet."))
    all_pass = members.judge(checks, TARGETS)
    has_same_rows = same("rows_checksum", "plain_rows_checksum")
    checks.add_independent_check(f"AND({has_same_rows},{has_same_groups},SUM(group_differs)=0)")
    passed = "Each of the {group_count} targets meets every acceptance limit."
    checks.conclude(all_pass, passed + counting.IF_NO_RESULT_DIFFERS)


def _add_summary(workbook: Workbook, workings: Workings) -> None:
    form = Form(workbook, "Summary", TITLE, (26, 9.5, 21, 10, 21, 11.5, 15))
    form.verdict()
    form.names(*((name, role) for role, name in qualitative.RATERS), *qualitative.RECORDS)
    form.names(("planned_by", "Planned by"))
    form.section("Results against the plan")
    limits = sentence(
        f"PPA {{{as_percent('ppa_limit')}}} on {{least_positives}} positives, and NPA "
        f"{{{as_percent('npa_limit')}}} on {{least_negatives}} negatives, by the "
        f"{{LOWER(judged_on)}}."
    )
    form.remark(
        "Each target needs", Formula(f"=IF(COUNT(ppa_limit,npa_limit)=2,{limits},{NO_VALUE})")
    )
    form.source(ENTRIES)

    def cells(own: Own) -> Sequence[tuple[str, look.Style]]:
        texts = []
        for key, hits in (("ppa", "both"), ("npa", "neither")):
            texts.append(f'{own(hits)}&" of "&{own(f"{key}_total")}')
            texts.append(with_limits([own(f"{key}_{part}") for part in PARTS], as_percent))
        verdict = f'IF({own("lack")}="",{members.verdict_of(own)},{own("lack")})'
        left_out = f'{own("left_out")}&" ("&{own("lost")}&" pos.)"'
        left_out = f"IF({own('lost')}=0,{own('left_out')},{left_out})"
        return [(text, look.FIGURE) for text in (*texts, left_out, verdict)]

    headings = ("Target", "Positives", "PPA", "Negatives", "NPA", "Left out", "Verdict")
    members.add_table(form, TARGETS, headings, cells)
    words.add_words_used(form, workings, LABELS, raters=2)
    form.close(_METHODS + BEFORE_ROUNDING, 2, "The panel is approved for use:")


def _add_counts(workbook: Workbook) -> None:
    form = Form(workbook, "Counts", "Counts for each target")
    form.paragraph("One equivocal result counts as the opposite of the other method's result.")
    keys = ("both", "extra", "missed", "neither", "left_out", "rows")
    headings = ("Both positive", "Candidate only", "Comparator only", "Both negative", "Left out")
    members.add_table(
        form,
        TARGETS,
        ("Target", *headings, "Specimens"),
        lambda own: [(own(key), look.FIGURE) for key in keys],
    )
