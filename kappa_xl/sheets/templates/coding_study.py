"""The template for two coders who apply one codebook."""

from dataclasses import replace

from openpyxl import Workbook

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Formula, area, new_workbook
from kappa_xl.sheets.templates import rated, samples
from kappa_xl.sheets.templates.assembly import finish
from kappa_xl.sheets.templates.checks import Checks
from kappa_xl.sheets.templates.counting import pair_number
from kappa_xl.sheets.templates.labels import Labels, add_categories, add_label_check
from kappa_xl.sheets.templates.lists import HEADING
from kappa_xl.sheets.templates.page import RecordPage
from kappa_xl.sheets.templates.phrases import NO_VALUE
from kappa_xl.sheets.templates.plan import TYPED, Plan
from kappa_xl.sheets.templates.summary import BEFORE_ROUNDING, LABEL, Form
from kappa_xl.sheets.templates.workings import Workings

TITLE = "Two-coder study"
LABELS = Labels("code", "Codebook", most=20)
ENTRIES = rated.entries_of("Coder", LABELS, samples.CODING_STUDY.plan["study"])
CRITERIA = (rated.KAPPA, rated.EXACT)

_PAIRS_SHOWN = 5
# A pair's score is its items in ten-thousands less its cell's number, so no two scores tie.
_PER_ITEM = 10000
_METHODS = (
    "Cohen's kappa is unweighted, with a score interval. Exact agreement has a Wilson interval. "
    "Items that either coder did not code are left out."
)


def coding_study() -> Workbook:
    workbook = new_workbook(TITLE)
    workings = Workings(workbook)
    steps = (
        "Fill in the yellow cells and the Codebook before you compare any codes. Then paste the "
        "codes on the Data sheet, and print the workbook."
    )
    plan = Plan.on_its_own_sheet(workbook, workings, TITLE, steps)
    rated.add_raters(plan, ENTRIES, ("In the rows of the table.", "In its columns."))
    rated.add_minimum(plan)
    plan.kappa_limit(required=True)
    plan.share("exact_limit", "Lowest exact agreement (%)", "", least=0.2, required=False)
    plan.judging()
    plan.section("What these numbers allow")
    plan.allowance("exact", "Exact agreement", "least_items", "items")
    workings.define("weights", "Codes have no order", '"None"')
    _add_codebook(workbook, workings)
    rated.add_calculation(workbook, workings, ENTRIES, "Adjudicate", can_be_typed=False)
    checks = Checks(workbook, workings)
    plan.add_check(checks)
    add_label_check(checks, LABELS)
    rated.add_checks(checks, ENTRIES, (rated.LEFT_OUT, *CRITERIA))
    form = Form(workbook, "Summary", TITLE)
    rated.add_results(form, ENTRIES, (rated.LEFT_OUT, *CRITERIA), ())
    form.close(_METHODS + BEFORE_ROUNDING, 2, "The coding is reliable enough for its purpose:")
    details = rated.add_details(workbook, workings, CRITERIA)
    _add_confused_pairs(details, workings)
    _add_codes(details, workings)
    details.page.keep_sections_together()
    heading = look.Style(bold=True, align="center", vertical="bottom", rotation=90, fit="shrink")
    rated.add_table(workbook, ENTRIES, 5.5, heading).make_room(4, 96)
    return finish(workings, ("Plan", "Codebook", "Data"), ("Adjudicate", "Details", "Table"))


def _add_codebook(workbook: Workbook, workings: Workings) -> None:
    page = RecordPage(workbook, "Codebook", [5, 26, 72], one_page=True)
    page.title(
        "Codebook",
        f"From 2 to {LABELS.most} codes, with no gaps. Each item gets one code from each coder.",
    )
    add_categories(workings, page, 4, LABELS)
    page.write("C4", "When it applies", HEADING)
    for row in range(5, 5 + LABELS.most):
        page.write(area(row, 3), None, replace(TYPED, fit="wrap"), lines=2)


def _add_codes(form: Form, workings: Workings) -> None:
    size = LABELS.left_out
    workings.section("Each code against all the others")
    workings.array("code_hits", "Agreements", "MMULT(pair_counts*(down=across),down^0)", size)
    workings.array("code_seconds", "B's totals", "LOOKUP(down,across,second_totals)", size)
    a, b, hits, n = "first_totals", "code_seconds", "code_hits", "items_used"
    figures = (
        ("Used by A", a, look.WHOLE),
        ("Used by B", b, look.WHOLE),
        ("Kappa", f"2*({n}*{hits}-{a}*{b})/({a}*({n}-{b})+{b}*({n}-{a}))", look.DECIMAL),
        ("Specific agreement", f"2*{hits}/({a}+{b})", look.PERCENT),
        ("Share of disputes", f"({a}+{b}-2*{hits})/2/({n}-exact_hits)", look.PERCENT),
    )
    form.section("Agreement on each code")
    form.paragraph(
        "A code's kappa sets it against all the others. Its specific agreement is how often the "
        "other coder agreed when one used it. Each disagreement is shared between its two codes."
    )
    form.headings("Code", *(heading for heading, _, _ in figures), spans=(2, *[1] * 5))
    top, last = form.row, form.row + LABELS.most - 1
    form.page.array(area(top, 1, last, 1), "=category_texts", look.Style(fit="shrink"))
    for column, (_, formula, number_format) in enumerate(figures, 3):
        text = f'=IF(down>category_count,"",IFERROR({formula},{NO_VALUE}))'
        style = look.Style(align="center", number_format=number_format)
        form.page.array(area(top, column, last, column), text, style)
    is_largest = f"AND(N($G{top})>0,$G{top}=MAX($G${top}:$G${last}))"
    form.page.highlight(area(top, 1, last, 7), is_largest, look.CAUTION)


def _add_confused_pairs(form: Form, workings: Workings) -> None:
    workings.section("Pairs of codes that are confused")
    size = LABELS.left_out
    mirrored = f"SUMIF(pair_numbers,{pair_number(LABELS, 'across', 'down')},tally_1)"
    items = f"(pair_counts+{mirrored})*(down<across)*(across<=category_count)"
    scores = f"{items}*{_PER_ITEM}-100*down-across"
    workings.array(
        "pair_scores", f"Items x {_PER_ITEM:,}, less the cell's number", scores, size, size
    )
    form.section("Where disagreement gathers")
    spans = (2, 3, 1, 1)
    form.line(
        ("Most often confused: this code", look.LEFT_HEADING),
        ("with this one", look.LEFT_HEADING),
        ("Items", look.HEADING),
        ("Share", look.HEADING),
        spans=spans,
    )
    top = form.row
    for rank in range(1, _PAIRS_SHOWN + 1):
        ranked = f"LARGE(pair_scores,{rank})"
        count = workings.define(f"pair_{rank}_items", "Items", f"INT({ranked}/{_PER_ITEM})+1")
        cell = workings.define(f"pair_{rank}_cell", "Cell", f"{count}*{_PER_ITEM}-{ranked}")
        figures = (
            (f"INDEX(label_texts,INT({cell}/100))", LABEL),
            (f"INDEX(label_texts,MOD({cell},100))", LABEL),
            (count, look.FIGURE),
            (f"{count}/(items_used-exact_hits)", look.FIGURE.showing(look.PERCENT)),
        )
        cells = ((Formula(f'=IF({count}=0,"",{figure})'), style) for figure, style in figures)
        form.optional_line(*cells, spans=spans)
    form.rule_lines_from(top)
