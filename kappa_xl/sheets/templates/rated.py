"""What the two templates share in which two raters put items into the user's own categories."""

from collections.abc import Sequence
from dataclasses import replace

from openpyxl import Workbook

from kappa_xl.render.sheet import agreement, look
from kappa_xl.render.sheet.page import Formula, Page, area, quoted
from kappa_xl.sheets.templates import counting, statistics
from kappa_xl.sheets.templates.checks import Checks, Criterion, same
from kappa_xl.sheets.templates.data import Entries, add_data
from kappa_xl.sheets.templates.data_checks import add_data_checks
from kappa_xl.sheets.templates.labels import Labels
from kappa_xl.sheets.templates.listing import add_pair_list
from kappa_xl.sheets.templates.page import RecordPage
from kappa_xl.sheets.templates.phrases import as_decimal, or_dash, sentence
from kappa_xl.sheets.templates.plan import Plan
from kappa_xl.sheets.templates.summary import Form, said, shown
from kappa_xl.sheets.templates.workings import Workings

EXACT = Criterion("exact", '"Exact agreement"')
KAPPA = Criterion(
    "kappa", 'IF(weights="None","Kappa","Kappa, "&LOWER(weights)&" weights")', is_percent=False
)
LEFT_OUT = Criterion("left_out", '"Left out"', is_ceiling=True)
_MOST_CAUTIONS = 4


def entries_of(rater: str, labels: Labels, example_title: object) -> Entries:
    raters = [(f"{rater} A", "first_rater"), (f"{rater} B", "second_rater")]
    return Entries("item", raters, labels, str(example_title))


def add_raters(plan: Plan, entries: Entries, hints: Sequence[str]) -> None:
    plan.study()
    for (role, name), hint in zip(entries.raters, hints, strict=True):
        plan.text(name, role, hint)
    hint = "An item with this word is left out, and listed. A blank cell is not accepted."
    plan.text("missing_word", f"Word for no {entries.labels.noun}", hint, "NA", required=False)


def add_minimum(plan: Plan) -> None:
    plan.section("Acceptance criteria")
    plan.minimum("least_items", "Minimum number of items", "With fewer, no verdict.")
    plan.small_share("left_out_limit", "Most items left out (%)", "They may be the hard ones.", 10)


def add_calculation(
    workbook: Workbook, workings: Workings, entries: Entries, title: str, *, can_be_typed: bool
) -> None:
    """From the data to the figures. `weights` must be defined. `title` is that of the list."""
    labels, size = entries.labels, entries.labels.left_out
    add_data(workbook, workings, entries)
    counting.add_counts(workings, labels, can_be_typed=can_be_typed)
    workings.section("The table that is judged")
    # With this corner, the add-in takes no row for totals.
    workings.block("table_headings", "Counts", 1, size + 1, lambda _, at: at - 1 or "kappa table:")
    top, page = workings.take_rows(size), workings.page
    page.array(area(top, 2, top + size - 1, 2), "=down")
    counts = area(top, 3, top + size - 1, size + 2)
    page.array(counts, "=all_counts*(down<=category_count)*(across<=category_count)")
    page.name("pair_counts", counts)
    page.name("table_frame", area(top - 1, 2, top + size - 1, size + 2))
    corners = "INDEX(table_frame,1,1):INDEX(table_frame,category_count+1,category_count+1)"
    workings.alias("named_table", "The part that is in use", corners)
    workings.array("first_totals", "A's totals", "MMULT(pair_counts,down^0)", size)
    workings.array("second_totals", "B's totals", "MMULT(across^0,pair_counts)", 1, size)
    workings.define("items_used", "Items used", "SUM(pair_counts)")
    workings.define("items_left_out", "Items left out", "SUM(all_counts)-items_used")
    is_set = "category_count>=2,ISNUMBER(confidence_level),NOT(AND(is_typed,results_entered>0))"
    workings.define("can_compute", "There is something to compute", f"AND(items_used>0,{is_set})")
    workings.watch_add_in("counts_checksum", "is_typed", "LEN(weights)", "category_count")

    workings.section("Figures")
    distance = 'IF(weights="None",--(down<>across),ABS(down-across)^IF(weights="Quadratic",2,1))'
    workings.array("distances", "How much each disagreement counts", distance, size, size)
    by_chance = "SUMPRODUCT(first_totals*second_totals*distances)"
    workings.define("distance_by_chance", "Disagreement by chance, times the items", by_chance)
    kappa = "1-items_used*SUMPRODUCT(pair_counts*distances)/distance_by_chance"
    statistics.add_kappa(workings, kappa, "named_table", "weights")
    exact = "SUMPRODUCT(pair_counts*(down=across))"
    statistics.add_share(workings, "exact", "Exact agreement", exact, "items_used")
    statistics.add_share(workings, "left_out", "Left out", "items_left_out", "SUM(all_counts)")
    counting.ask_for_recount(workings)
    advice = (
        "Every item that is in dispute or left out. Record each decision as a note on the Data "
        f"sheet, and leave the first {labels.noun}s as they are."
    )
    add_pair_list(workbook, workings, entries, title, advice, settled=labels.most)


def add_checks(
    checks: Checks, entries: Entries, criteria: Sequence[Criterion], *too_few: tuple[str, str]
) -> None:
    """Those after the labels'. `too_few` are further reasons why there are not enough items."""
    noun = entries.labels.noun
    add_data_checks(checks, entries)
    checks.add(
        "There are enough items",
        ("SUM(all_counts)=0", f"Enter the {noun}s on the Data sheet."),
        ('least_items=""', "The plan sets no minimum yet."),
        ("items_used<least_items", "Too few items: {items_used} of the {least_items} planned."),
        *too_few,
        ("distance_by_chance=0", f"Kappa is undefined, as every item has the same {noun} twice."),
    )
    all_met = checks.judge(criteria)
    rows = f"OR(is_typed,{same('rows_checksum', 'plain_rows_checksum')})"
    checks.add_independent_check(f"AND({rows},{same('kappa_estimate', 'add_in_kappa_estimate')})")
    checks.add_interval_check()
    checks.conclude(
        all_met,
        "Every acceptance limit is met, on {items_used} items."
        '{IF(items_left_out>0," Items left out: "&items_left_out&".","")}'
        + counting.IF_NO_RESULT_DIFFERS,
    )


def add_results(
    form: Form, entries: Entries, criteria: Sequence[Criterion], records: Sequence[tuple[str, str]]
) -> None:
    form.verdict()
    form.names(
        *((name, role) for role, name in entries.raters), *records, ("planned_by", "Planned by")
    )
    form.section("Results against the plan")
    form.figures(criteria, is_judged=True)
    form.remark("Limits must be met by the", shown("judged_on"))
    used = f"{{items_used}} (minimum {{{or_dash('least_items')}}})"
    form.remark("Items used", said(used))
    form.source(entries)


def add_details(workbook: Workbook, workings: Workings, criteria: Sequence[Criterion]) -> Form:
    workings.section("Wording from the add-in")
    arguments = 'named_table,confidence_level,weights,"score"'
    workings.ask_add_in("highest_kappa", "Maximum kappa", 'KAPPA_STAT(named_table,"max")')
    workings.ask_add_in("band_name", "Band", "KAPPA_BAND(kappa_estimate)")
    workings.ask_add_in("methods_sentence", "Sentence", f"KAPPA_SENTENCE({arguments})")
    # The cautions end the report, which has more rows for two categories.
    report = f"KAPPA_REPORT({arguments})"
    first = f'MATCH("Caution",INDEX({report},0,1)&"",0)'
    workings.ask_add_in("caution_row", "Row of the first caution", first)
    cautions = [f"caution_{number}" for number in range(1, _MOST_CAUTIONS + 1)]
    for offset, name in enumerate(cautions):
        workings.ask_add_in(
            name, "Caution", f"INDEX({report},caution_row+{offset},2)", "ISNUMBER(caution_row)"
        )
    workings.define("cautions", "All cautions", "TRIM({})".format('&" "&'.join(cautions)))

    form = Form(workbook, "Details", "Details")
    form.section("All figures, judged or not")
    form.figures(criteria, is_judged=False)
    band = sentence(
        "{band_name} (Landis and Koch, a convention). These totals allow an unweighted kappa of "
        f"at most {{{as_decimal('highest_kappa')}}}."
    )
    form.remark("Band", Formula(f'=IF(OR(band_name="",highest_kappa=""),"",{band})'), lines=2)
    form.chart(workings, criteria)
    form.section("For the report")
    wording = 'methods_sentence&IF(cautions="","",CHAR(10)&"Caution: "&cautions)'
    # The sentence is copied away from the verdict, so it never describes only part of the data.
    faults = "error_row+unknown_1+lacking_row+repeated_row+noted_row"
    withheld = quoted("The sentence needs the add-in, and no row on the Data sheet left to fix.")
    is_withheld = f'OR({faults}>0,methods_sentence="")'
    style = look.Style(fit="wrap", fill=look.MIST, indent=1)
    form.paragraph(Formula(f"=IF({is_withheld},{withheld},{wording})"), style, lines=7)
    return form


def add_table(workbook: Workbook, entries: Entries, width: float, heading: look.Style) -> Page:
    """Write the Table sheet: the shaded table, as large as the list of categories."""
    widths = [24, *[width] * entries.labels.left_out]
    page, top = RecordPage(workbook, "Table", widths, landscape=True, one_page=True), 3
    page.title("Agreement table", agreement.SHADING_KEY)
    page.sheet.freeze_panes = "B5"
    size, (first_rater, second_rater) = entries.labels.left_out, entries.raters
    last, right = top + 1 + size, size + 1
    for cells, (role, name) in (
        (area(top, 2, top, right), second_rater),
        (area(top + 1, 1), first_rater),
    ):
        page.formula(cells, f'=IF({name}="",{quoted(role)},{name})', agreement.RATER)

    shown_size = "MAX(2,category_count)"

    def names(places: str) -> str:
        name = f"LOOKUP({places},label_places,label_texts)"
        return f'=IF({places}<={shown_size},{name},IF({places}={shown_size}+1,"Total",""))'

    page.array(area(top + 1, 2, top + 1, right), names("across"), heading)
    page.array(area(top + 2, 1, last, 1), names("down"), look.Style(bold=True, fit="shrink"))
    row, column = (f"({places}={shown_size}+1)" for places in ("down", "across"))
    counts = f"pair_counts+{row}*second_totals+{column}*first_totals+{row}*{column}*items_used"
    is_beyond = f"(down>{shown_size}+1)+(across>{shown_size}+1)"
    count = replace(agreement.COUNT, border=None)
    page.array(area(top + 2, 2, last, right), f'=IF({is_beyond},"",{counts})', count)

    whole = area(top + 1, 1, last, right)
    down, across = f"ROW(A{top + 1})-ROW($A${top + 1})", f"COLUMN(A{top + 1})-1"
    inside = f"MAX({down},{across})<={shown_size}+1,{down}+{across}>0"
    edge = f"OR(MIN({down},{across})=0,MAX({down},{across})={shown_size}+1)"
    page.highlight(whole, f"AND({inside},{edge})", look.Tone(look.NAVY, look.MIST), ruled=True)
    agreement.shade(page, whole, "items_used")
    page.outline(whole, f"AND({inside})")
    return page
