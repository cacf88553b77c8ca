"""The example workbooks for comparing two raters, and for the error of a measurement."""

from collections.abc import Sequence

from openpyxl import Workbook

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Content, Page, area, new_workbook
from kappa_xl.sheets.examples.figures import INPUT, Figure, add_figures, add_source, start_page
from kappa_xl.sheets.self_check_values import JUDGES, MODELS

_TOP = 5


def two_models_example() -> Workbook:
    title = "Two models against a key"
    lesson = (
        "The first model looks better, but 20 items cannot show it: the interval of the difference "
        "holds 0. Two sentences from one transcript are not independent, so name the clusters."
    )
    page = start_page(new_workbook(title), "Example", title, lesson)
    columns = [[cell for (cell,) in sample.rows] for sample in MODELS]
    transcripts = [f"T{number // 2 + 1}" for number in range(len(columns[0]))]
    headings = ("Transcript", "Model A", "Model B", "Key")
    rows = list(zip(transcripts, *columns, strict=True))
    last = _add_ratings(page, headings, rows)
    clusters, *ratings = (area(_TOP + 1, column, last, column) for column in range(1, 5))
    plain = f"KAPPA_COMPARE({','.join(ratings)})"
    clustered = f'KAPPA_COMPARE({",".join(ratings)},0.95,"none","","","",{clusters})'
    figures = [
        Figure("first", "Kappa of model A", f"=INDEX({plain},2,2)", "0.8"),
        Figure("second", "Kappa of model B", f"=INDEX({plain},3,2)", "0.4"),
        Figure("difference", "A minus B", f"=INDEX({plain},4,2)", "0.4"),
        Figure("low", "    from (95% interval)", f"=INDEX({plain},4,3)"),
        Figure("high", "    to", f"=INDEX({plain},4,4)"),
        Figure("clustered low", "    by transcript, from", f"=INDEX({clustered},4,3)"),
        Figure("clustered high", "    to", f"=INDEX({clustered},4,4)"),
    ]
    page.section(last + 1, "Results")
    add_figures(page, last + 2, figures)
    add_source(
        page,
        last + 3 + len(figures),
        "Made-up ratings. Each kappa is exact: (0.9 or 0.7, minus 0.5) / 0.5.",
    )
    return page.workbook


def reliability_example() -> Workbook:
    title = "Reliability and measurement error"
    lesson = (
        "The ICC says how well the scores tell the subjects apart. The error says, in the scores' "
        "own unit, how far one may be off, and so how large a change must be to be real."
    )
    page = start_page(new_workbook(title), "Example", title, lesson)
    headings = ["Subject", *(f"Judge {number}" for number in range(1, 5))]
    last = _add_ratings(page, headings, [(at, *row) for at, row in enumerate(JUDGES.rows, 1)])
    call = f"KAPPA_RELIABILITY({area(_TOP + 1, 2, last, 5)})"
    figures = [
        Figure("icc", "ICC, form 2", f"=INDEX({call},2,2)", "0.290"),
        Figure("low", "    for these judges, from", f"=INDEX({call},2,3)"),
        Figure("high", "    to", f"=INDEX({call},2,4)"),
        Figure("f low", "    F interval, from", f"=INDEX({call},5,3)", "0.019"),
        Figure("f high", "    to", f"=INDEX({call},5,4)", "0.761"),
        Figure("sem", "Error of measurement", f"=INDEX({call},3,2)", "2.503"),
        Figure("sdc", "Smallest detectable change", f"=INDEX({call},4,2)", "6.937"),
    ]
    page.section(last + 1, "Results")
    add_figures(page, last + 2, figures)
    source = "The scores are from Shrout and Fleiss (1979), and the figures from R: psych and lm."
    add_source(page, last + 3 + len(figures), source)
    return page.workbook


def _add_ratings(page: Page, headings: Sequence[Content], rows: Sequence[Sequence[Content]]) -> int:
    """Write the ratings under their headings, and return their last row."""
    page.section(_TOP - 1, "Ratings")
    page.write_rows(_TOP, [headings], look.HEADING)
    page.write_rows(_TOP + 1, rows, INPUT)
    return _TOP + len(rows)
