"""The template that judges people, instruments or lots against one key, each alone."""

from collections.abc import Sequence
from dataclasses import replace

from openpyxl import Workbook

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Formula, area, new_workbook, quoted
from kappa_xl.sheets.templates import counting, lists, members, samples
from kappa_xl.sheets.templates.assembly import finish
from kappa_xl.sheets.templates.checks import (
    LOWER_LIMIT,
    Checks,
    fewest_to_pass,
    judged,
    out_of_reach,
    result_of,
    same,
)
from kappa_xl.sheets.templates.data import PLACE, Entries, add_data, column
from kappa_xl.sheets.templates.data_checks import add_data_checks
from kappa_xl.sheets.templates.labels import Labels, add_categories, add_label_check
from kappa_xl.sheets.templates.listing import add_list
from kappa_xl.sheets.templates.members import Figures, Members, Own
from kappa_xl.sheets.templates.page import RecordPage
from kappa_xl.sheets.templates.person import add_person
from kappa_xl.sheets.templates.phrases import (
    NO_VALUE,
    as_decimal,
    as_percent,
    in_quotes,
    or_dash,
    sentence,
)
from kappa_xl.sheets.templates.plan import TYPED, Plan
from kappa_xl.sheets.templates.statistics import score_limit, wilson
from kappa_xl.sheets.templates.summary import BEFORE_ROUNDING, LOWER, Form, said
from kappa_xl.sheets.templates.workings import Workings

TITLE = "Competency against a key"
PEOPLE = Members("people", "person", most=20)
LABELS = Labels("result", "Lists", most=10)
ENTRIES = Entries(
    "sample",
    [("Key", "key_name"), *((f"No. {at}", f"INDEX(people_texts,{at})") for at in PEOPLE.numbers)],
    LABELS,
    str(samples.COMPETENCY.plan["study"]),
    in_use="1+MAX(1,people_count)",
)
_RECORDS = (
    ("laboratory", "Laboratory"),
    ("specimen_type", "Specimen type"),
    ("test_dates", "Test dates"),
    ("equipment", "Instruments, serial numbers, lots"),
)
_METHODS = (
    "Each is judged alone against the key, on every sample. The word for no result counts as a "
    "miss. The weakest result is the one of the key that was matched least often, and is judged as "
    "observed. Agreement has a Wilson interval, and kappa a score interval."
)


def competency() -> Workbook:
    workbook = new_workbook(TITLE)
    workings = Workings(workbook)
    plan = _add_plan(workbook, workings)
    _add_lists(workbook, workings)
    add_data(workbook, workings, ENTRIES)
    workings.section("Counting")
    tallies = counting.add_tallies(workings, LABELS, [(at + 1, 1) for at in PEOPLE.numbers])
    _add_key(workings)
    _add_people(workings, tallies)
    _add_misses(workbook, workings)
    _add_checks(Checks(workbook, workings), plan)
    _add_summary(workbook)
    add_person(workbook, workings, ENTRIES, PEOPLE, _limits())
    return finish(workings, ("Plan", "Lists", "Data"), ("Misses", "Person"))


def _add_plan(workbook: Workbook, workings: Workings) -> Plan:
    steps = (
        "Fill in the yellow cells and the Lists sheet before you see any results. Then enter the "
        "key and everyone's results on the Data sheet, and print the workbook."
    )
    plan = Plan.on_its_own_sheet(workbook, workings, TITLE, steps)
    plan.study()
    plan.text("key_name", "The key", "Where the right answers come from, such as Reference panel.")
    hint = "It counts as a miss. A blank cell is not accepted."
    plan.text("missing_word", "Word for no result", hint, "NA", required=False)
    plan.records(*_RECORDS)
    plan.section("Acceptance criteria, for each")
    plan.minimum("least_items", "Minimum number of samples", "With fewer, no verdict.")
    plan.minimum(
        "least_each",
        "Minimum of each result",
        "By the key. With fewer, no verdict.",
        least=0,
        default=5,
    )
    plan.share("exact_limit", "Lowest agreement with the key (%)", "Over all samples.")
    hint = "So that easy negatives cannot hide missed positives. Clear it if all samples differ."
    plan.share(
        "each_limit", "Lowest agreement on each result (%)", hint, default=80, required=False
    )
    plan.kappa_limit(required=False)
    plan.judging()
    plan.section("What these numbers allow")
    plan.allowance("exact", "Agreement with the key", "least_items", "samples")
    return plan


def _add_lists(workbook: Workbook, workings: Workings) -> None:
    page = RecordPage(workbook, "Lists", [4, 28, 14, 64], one_page=True)
    page.title(
        "Lists",
        f"List from 2 to {LABELS.most} results that the key may give, and up to {PEOPLE.most} "
        "people, instruments or lots in the order of their columns on the Data sheet. Leave no "
        "gaps.",
    )
    add_categories(workings, page, 4, LABELS)
    top = LABELS.most + 7
    lists.add_numbered_list(
        page,
        top,
        PEOPLE.most,
        ("people_list", "Person, instrument or lot"),
        ("people_dates", "Date"),
        ("people_retraining", "Retraining or other action, for the Person sheet"),
    )
    for row in range(top + 1, top + 1 + PEOPLE.most):
        page.write(area(row, 4), None, replace(TYPED, fit="wrap"))
        page.make_room(row, 27)
    lists.read_numbered_list(workings, "people", PEOPLE.most)


def _add_key(workings: Workings) -> None:
    workings.section("The key")
    workings.block("down", "Results", LABELS.most, 1, lambda row, _: row)
    workings.array("key_totals", "Samples of each", "SUMIF(pair_seconds,down,tally_1)", LABELS.most)
    workings.define("items_used", "Samples", "SUM(key_totals)")
    workings.array(
        "rarest_items", "Of the rarest result", "MIN(IF(down<=category_count,key_totals))"
    )
    workings.define(
        "rarest_result", "That result", "INDEX(label_texts,MATCH(rarest_items,key_totals,0))"
    )
    workings.define("is_typed", "Counts were typed", "FALSE")
    is_set = "category_count>=2,people_count>0,ISNUMBER(confidence_level)"
    workings.define("can_compute", "There is something to compute", f"AND(items_used>0,{is_set})")


def _figures(person: int, tally: str) -> Figures:
    table = counting.add_in_table(person + 1, 1)
    hits = f"SUMIF(pair_numbers,{counting.pair_number(LABELS, 'down', 'down')},{tally})"
    shares = f"IF(key_totals>0,{hits}/key_totals,2)"
    by_chance = f"SUMPRODUCT(SUMIF(pair_firsts,down,{tally}),key_totals)"
    blanks = f"SUM({tally}*(pair_firsts={LABELS.blank})*(pair_seconds<={LABELS.most}))"
    asked = {
        "recount": counting.add_in_checksum(person + 1, 1),
        "add_in_kappa": f"KAPPA({table})",
        "asked_low": score_limit(table, '"none"', 1),
    }
    on_weakest = result_of("[weakest_hits]/INDEX(key_totals,[weakest])", "each_limit")
    on_kappa = result_of(judged("[kappa]", "[kappa_low]"), "kappa_limit")
    results = (
        result_of(judged("[share]", "[low]"), "exact_limit"),
        f'IF(each_limit="","Met",{on_weakest})',
        f'IF(kappa_limit="","Met",{on_kappa})',
    )
    agrees = f"AND({same('[checksum]', '[recount]')},{same('[kappa]', '[add_in_kappa]')})"
    lacks = [
        ("[blanks]>0", "No entry for {[blanks]} of the {items_used} samples"),
        ('AND([result_3]="Not met",[misses]=0)', "Kappa cannot pass on so few samples"),
    ]
    weakest = 'INDEX(label_texts,[weakest])&": "&[weakest_hits]&" of "&INDEX(key_totals,[weakest])'
    return {
        "hits": ("Right", f"SUM({hits})"),
        "blanks": ("Blank", blanks),
        "misses": ("Missed", "items_used-[hits]-[blanks]"),
        "share": ("Agreement", wilson("[hits]", "items_used", "estimate")),
        "low": ("Its lower limit", wilson("[hits]", "items_used", "low")),
        "weakest": ("Weakest result", f"MATCH(MIN({shares}),{shares},0)"),
        "weakest_hits": ("Right of those", f"SUM({hits}*(down=[weakest]))"),
        "weakest_text": ("In words", weakest),
        "kappa": (
            "Kappa",
            f'IFERROR(1-items_used*(items_used-[hits])/(items_used^2-{by_chance}),"")',
        ),
        "checksum": ("Checksum", counting.checksum(LABELS, tally)),
        **{key: ("From the add-in", f'IFERROR({call},"")') for key, call in asked.items()},
        "kappa_low": ("Kappa's lower limit", 'IF(add_in_answers,IFERROR([asked_low],""),"")'),
        "differs": ("Add-in differs", f"IF([blanks]>0,0,IFERROR(1-{agrees},1))"),
        "no_interval": ("Lacks an interval", '([blanks]=0)*([kappa_low]="")'),
        **{f"result_{at}": ("Result", result) for at, result in enumerate(results, 1)},
        **members.outcome(lacks, ("[result_1]", "[result_2]", "[result_3]")),
    }


def _add_people(workings: Workings, tallies: Sequence[str]) -> None:
    members.add_figures(workings, PEOPLE, lambda person: _figures(person, tallies[person - 1]))
    places = "(ROW(people_checksum)-MIN(ROW(people_checksum))+1)"
    stamp = f"SUM(IF(ISNUMBER(people_checksum),people_checksum*SQRT({places}+1),0))"
    workings.array("counts_checksum", "Checksum of all", stamp)
    workings.watch_add_in("counts_checksum", "people_count")


def _add_misses(workbook: Workbook, workings: Workings) -> None:
    workings.section("Results to look at again")
    workings.define("listed_count", "How many", "SUM(people_misses)")
    own, key = LABELS.categories_of("results"), LABELS.categories_of(counting.results_of(1))
    columns = (
        ("Who", "INDEX(people_texts,COLUMN-2)"),
        ("Their result", "INDEX(data_columns,ROW,COLUMN)"),
        ("The key", f"INDEX({column(2)},ROW)"),
    )
    advice = "Every result that is not the key's. Record what was done as a note on the Data sheet."
    places = f"IF(({own}<>{key})*({own}<>{LABELS.blank}),{PLACE})"
    add_list(workbook, workings, ENTRIES, "Misses", advice, places, columns)


def _add_checks(checks: Checks, plan: Plan) -> None:
    plan.add_check(checks)
    add_label_check(checks, LABELS)
    checks.add(
        "The people are listed",
        *lists.numbered_list_faults("people", PEOPLE.most, LABELS.sheet),
        ("people_count=0", "Name at least one person, instrument or lot on the Lists sheet."),
    )
    add_data_checks(checks, ENTRIES, may_lack_results=True)
    fewest = fewest_to_pass("N(exact_limit)")
    checks.add(
        "The key has enough samples",
        ("results_entered=0", "Enter the key and the results on the Data sheet."),
        (
            f"SUMIF(pair_seconds,{LABELS.left_out},tally_1)>0",
            "The key lacks a result. Take that sample out.",
        ),
        ('least_items=""', "The plan sets no minimum yet."),
        ("items_used<least_items", "Too few samples: {items_used} of the {least_items} planned."),
        (
            "rarest_items<N(least_each)",
            f"Too few samples that are {in_quotes('{rarest_result}')} by the key: {{rarest_items}} "
            "of the {least_each} planned.",
        ),
        (
            f"IF(AND(judged_on={quoted(LOWER_LIMIT)},N(exact_limit)<1),items_used<{fewest},FALSE)",
            f"Nobody can pass on {{items_used}} samples: even with no miss, the lower limit takes "
            f"{{{fewest}}}. Add samples, or judge by the estimate.",
        ),
        out_of_reach("N(exact_limit)"),
        ("MAX(key_totals)=items_used", "The key must hold at least two different results."),
    )
    all_pass = members.judge(checks, PEOPLE)
    checks.add_independent_check("SUM(people_differs)=0")
    checks.add_interval_check("SUM(people_no_interval)=0")
    checks.conclude(
        all_pass,
        "Each of the {people_count} meets every acceptance limit, on {items_used} samples.",
    )


def _limits() -> Formula:
    kappa = f'IF(kappa_limit="",""," Kappa at least "&{as_decimal("kappa_limit")}&".")'
    each = f'IF(each_limit="",""," On each result at least "&{as_percent("each_limit")}&".")'
    limits = sentence(
        f"Agreement at least {{{as_percent('exact_limit')}}}.{{{kappa}}} Judged by the "
        f"{{LOWER(judged_on)}}.{{{each}}}"
    )
    return Formula(f"=IF(ISNUMBER(exact_limit),{limits},{NO_VALUE})")


def _add_summary(workbook: Workbook) -> None:
    form = Form(workbook, "Summary", TITLE, (29, 11, 11, 11, 23, 13, 13))
    form.verdict()
    form.names(("key_name", "The key"), *_RECORDS, ("planned_by", "Planned by"))
    form.section("Results against the plan")
    form.remark("Limits", _limits(), lines=2)
    form.remark("Samples", said(f"{{items_used}} (minimum {{{or_dash('least_items')}}})"))
    form.source(ENTRIES)

    def cells(own: Own) -> Sequence[tuple[str, look.Style]]:
        kappa = f'IF(kappa_limit="","",{judged(own("kappa"), own("kappa_low"))})'
        figures = (
            (own("share"), look.FIGURE.showing(look.PERCENT)),
            (own("low"), look.FIGURE.showing(look.PERCENT)),
            (own("weakest_text"), look.FIGURE),
            (kappa, look.FIGURE.showing(look.DECIMAL)),
        )
        right = f'IF({own("blanks")}>0,{own("blanks")}&" blank",{own("hits")}&" of "&items_used)'
        return [
            (right, look.FIGURE),
            *((f'IF({own("blanks")}>0,"",{text})', style) for text, style in figures),
            (members.verdict_of(own), look.FIGURE),
        ]

    judged_as = judged('"Kappa"', '"Kappa, lower"')
    kappa_heading = Formula(f'=IF(kappa_limit="","",{judged_as})')
    headings = ("Who", "Right", "Agreement", LOWER, "Weakest result", kappa_heading, "Verdict")
    members.add_table(form, PEOPLE, headings, cells)
    form.close(_METHODS + BEFORE_ROUNDING, 3, "Those who pass are approved for this work:")
