"""The example workbooks for planning a study, accuracy, and measurements."""

from collections.abc import Mapping, Sequence

from openpyxl import Workbook

from kappa_xl.catalogue.measurements import LINES
from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.agreement import add_agreement_table
from kappa_xl.render.sheet.chart import add_scatter_chart
from kappa_xl.render.sheet.page import Formula, Page, area, new_workbook
from kappa_xl.sheets.examples.figures import (
    INPUT,
    Figure,
    add_figures,
    add_source,
    chart_data,
    interval_figures,
    start_page,
)
from kappa_xl.sheets.self_check_values import DIAGNOSES, METERS


def planning_example() -> Workbook:
    page = _start(
        "Planning a study",
        "Set the limit first, then ask how many items give an 80% chance that the lower 95% limit "
        "reaches it. A rare category needs many more. If unsure, expect less than you hope for.",
    )
    inputs = {"Expected kappa": 0.8, "Limit": 0.6, "Share of positives": 0.1}
    row = _add_plan(page, 4, "Kappa", inputs, [
        Figure("own", "Items", "=KAPPA_SAMPLE_SIZE(B5,B6,B7)", "309", "0"),
        Figure("half", "Items, if half are positive", "=KAPPA_SAMPLE_SIZE(B5,B6,0.5)", "108", "0"),
    ])  # fmt: skip
    size = f"KAPPA_PPA_SIZE(B{row + 1},B{row + 2})"
    row = _add_plan(page, row, "PPA, or NPA", {"Expected rate": 0.95, "Limit": 0.85}, [
        Figure("n", "Positives by the comparator", f"=INDEX({size},1,1)", "83", "0"),
        Figure("misses", "Misses allowed", f"=INDEX({size},1,2)", "6", "0"),
    ])  # fmt: skip
    add_source(page, row, "Made-up plans. The figures are from R: irr, prop.test and pbinom.")
    return page.workbook


def accuracy_example() -> Workbook:
    page = _start(
        "Accuracy against a reference standard",
        "These names need a reference standard; against any other method, use KAPPA_PPA_NPA. "
        "Predictive values depend on the prevalence where the test is used: change it and see.",
    )
    page.section(4, "Subjects")
    sides, labels = ("New test", "Reference standard"), ("Positive", "Negative")
    table = add_agreement_table(page, 5, 1, labels, DIAGNOSES.rows, sides, live_totals=True)
    page.make_room(10, 6)
    _add_inputs(page, 11, {"Prevalence": 0.1})
    page.section(12, "Results")
    figures = interval_figures(
        f'KAPPA_ACCURACY({table.counts},"",B11)',
        {
            "Sensitivity": "0.863 0.743 0.932",
            "Specificity": "0.994 0.967 0.999",
            "LR+": "145.8 26.3 827.1",
            "LR-": "0.138 0.069 0.259",
            "PPV": "0.942",
            "NPV": "0.985",
        },
    )
    add_figures(page, 13, figures)
    source = (
        "The counts, sensitivity and specificity are from the FDA's 2007 guidance on reporting "
        "diagnostic studies. The prevalence is made up, and the rest is from R: PropCIs and bdpv."
    )
    add_source(page, 14 + len(figures), source)
    return page.workbook


def peak_flow_example() -> Workbook:
    page = _start(
        "Two peak flow meters",
        "On average the meters agree, but one person's readings can differ by nearly 80 l/min. "
        "Whether that will do is a clinical question. Check that the plot shows an even spread.",
    )
    page.section(4, "Peak expiratory flow, l/min")
    for column, heading in enumerate(("Subject", "Wright", "Mini Wright", "Mean", "Difference"), 1):
        page.write(area(5, column), heading, look.HEADING)
    for row, pair in enumerate(zip(*(meter.rows for meter in METERS), strict=True), 6):
        page.write(area(row, 1), row - 5, look.FIGURE)
        for column, (value,) in enumerate(pair, 2):
            page.write(area(row, column), value, INPUT)
        page.formula(area(row, 4), f"=(B{row}+C{row})/2", look.FIGURE)
        page.formula(area(row, 5), f"=B{row}-C{row}", look.FIGURE)
    first, second, *dots = (area(6, column, row, column) for column in range(2, 6))
    page.section(row + 1, "Results, Wright less Mini Wright")
    documented = {
        "Bias": "-2.1 -22.0 17.8",
        "Lower limit of agreement": "-78.1 -124.2 -53.1",
        "Upper limit of agreement": "73.9 48.9 119.9",
    }
    figures = interval_figures(f"KAPPA_BLAND_ALTMAN({first},{second})", documented)
    values = add_figures(page, row + 2, figures)
    row += len(figures) + 3
    page.section(row, "The bias (solid) and the limits of agreement (dashed)")
    page.make_room(row + 1, 200)
    dots = list(map(page.reference, dots))
    ends = [Formula(f"={end}({dots[0]})") for end in ("MIN", "MAX")]
    lines = {line: Formula(f"={values[n]}") for line, n in zip(LINES, documented, strict=True)}
    axes = ("Mean of the two, l/min", "Difference, l/min")
    add_scatter_chart(page, page.across(row + 1), axes, dots, ends, lines, chart_data(page), 4)
    source = (
        "The data are from Bland and Altman (1986), Lancet 1:307. The figures are from R, with "
        "1.96 standard deviations where the paper rounds to 2, and exact intervals."
    )
    add_source(page, row + 2, source)
    return page.workbook


def _start(title: str, lesson: str) -> Page:
    return start_page(new_workbook(title), "Example", title, lesson)


def _add_inputs(page: Page, top: int, inputs: Mapping[str, float]) -> None:
    for row, (label, value) in enumerate(inputs.items(), top):
        page.write(area(row, 1), label, look.LABEL)
        page.write(area(row, 2), value, INPUT)


def _add_plan(
    page: Page, top: int, title: str, inputs: Mapping[str, float], figures: Sequence[Figure]
) -> int:
    """The first two inputs are the expected value and the limit. Return the row after it all."""
    page.section(top, title)
    _add_inputs(page, top + 1, inputs)
    row = top + 1 + len(inputs)
    reason = "No study can be planned to pass: the expected value must be above the limit."
    page.formula(page.across(row), f'=IF(B{top + 1}>B{top + 2},"","{reason}")', look.NOTICE)
    add_figures(page, row + 1, figures)
    return row + 2 + len(figures)
