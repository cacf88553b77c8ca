"""Every example and template workbook, by its path under the folder that holds them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from openpyxl import Workbook

from kappa_xl.core.errors import KappaError
from kappa_xl.files.markers import GENERATED
from kappa_xl.recompute import refresh
from kappa_xl.render.sheet.page import define_name
from kappa_xl.render.sheet.saving import saved, with_chart_points
from kappa_xl.sheets.examples import laboratory, same_items
from kappa_xl.sheets.examples.datasets import DATASETS
from kappa_xl.sheets.examples.many_raters import many_rater_example
from kappa_xl.sheets.examples.two_raters import two_rater_example
from kappa_xl.sheets.templates import samples
from kappa_xl.sheets.templates.assembly import Study, fill_in
from kappa_xl.sheets.templates.coding_study import coding_study
from kappa_xl.sheets.templates.competency import competency
from kappa_xl.sheets.templates.lot_check import lot_check
from kappa_xl.sheets.templates.method_comparison import method_comparison
from kappa_xl.sheets.templates.ordinal_grading import ordinal_grading
from kappa_xl.sheets.templates.panel import panel
from kappa_xl.sheets.templates.precision import precision


class Template(NamedTuple):
    title: str
    purpose: str
    build: Callable[[], Workbook]
    example: Study

    def filled(self) -> Workbook:
        return fill_in(self.build(), self.example)


TEMPLATES = {
    "method-comparison": Template(
        "method comparison",
        "a new method against a comparator, with positive and negative results",
        method_comparison,
        samples.METHOD_COMPARISON,
    ),
    "panel": Template(
        "panel verification",
        "a new method with several targets for each specimen, each against a comparator",
        panel,
        samples.PANEL,
    ),
    "precision": Template(
        "precision study",
        "replicates at several levels, by day, operator and site",
        precision,
        samples.PRECISION,
    ),
    "lot-check": Template(
        "lot check",
        "a new lot or instrument on a few specimens, on one page",
        lot_check,
        samples.LOT_CHECK,
    ),
    "ordinal-grading": Template(
        "ordinal grading",
        "two methods or readers that give graded results",
        ordinal_grading,
        samples.ORDINAL_GRADING,
    ),
    "two-coder-study": Template(
        "two-coder study",
        "two people who code the same items",
        coding_study,
        samples.CODING_STUDY,
    ),
    "competency": Template(
        "competency record",
        "people, instruments or lots, each against one key",
        competency,
        samples.COMPETENCY,
    ),
}

WORKBOOKS: dict[str, Callable[[], Workbook]] = {
    **{
        f"examples/{name}.xlsx": partial(two_rater_example, each) for name, each in DATASETS.items()
    },
    "examples/many-raters.xlsx": many_rater_example,
    "examples/planning.xlsx": laboratory.planning_example,
    "examples/accuracy.xlsx": laboratory.accuracy_example,
    "examples/two-models.xlsx": same_items.two_models_example,
    "examples/reliability.xlsx": same_items.reliability_example,
    "examples/peak-flow.xlsx": laboratory.peak_flow_example,
    **{f"templates/{name}.xlsx": each.build for name, each in TEMPLATES.items()},
    **{f"templates/{name}-example.xlsx": each.filled for name, each in TEMPLATES.items()},
}


def generate(path: str) -> bytes:
    """One of WORKBOOKS, with the result of every formula stored."""
    refreshed = refresh(saved(_marked(WORKBOOKS[path]())))
    if refreshed.problems:
        raise KappaError(f"{path} could not be computed: {refreshed.problems[0]}")
    return with_chart_points(refreshed.content)


def blank_template(name: str) -> bytes:
    """One of TEMPLATES with no results stored, for a spreadsheet that is about to calculate it."""
    return saved(_marked(TEMPLATES[name].build()), calculate_on_load=True)


def _marked(workbook: Workbook) -> Workbook:
    define_name(workbook, GENERATED, "TRUE")
    return workbook
