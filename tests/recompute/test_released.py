"""The examples and filled templates of versions 0.1.0 and 0.2.0 still hold what they stored."""

import pytest

from kappa_xl.recompute import refresh
from tests.recompute.books import edited, recomputed
from tests.support import RELEASED, reference

MANY_RATERS = RELEASED / "examples" / "many-raters.xlsx"
OTHERS = sorted(set(RELEASED.rglob("*.xlsx")) - {MANY_RATERS})


@pytest.mark.parametrize("path", OTHERS, ids=lambda path: str(path.relative_to(RELEASED)))
def test_no_other_figure_changes(path):
    refreshed = refresh(content := path.read_bytes())
    assert (refreshed.problems, refreshed.stale, refreshed.content) == ([], [], content)


def test_only_the_many_rater_coefficients_change_and_to_the_reference_values():
    refreshed = refresh(MANY_RATERS.read_bytes())
    assert refreshed.problems == []
    changed = {each.cell: each.fresh for each in refreshed.stale if each.sheet != "Chart data"}
    assert {each.sheet for each in refreshed.stale} == {"Categories", "Chart data"}
    expected = reference("beta_intervals")["records"][0]["expected"]
    assert changed.pop("E24") == pytest.approx(expected["fleiss"][0])
    for row, name in enumerate(("fleiss", "conger", "ac", "bp", "alpha"), 27):
        estimate, low, high = expected[name]
        assert changed.pop(f"B{row}", estimate) == pytest.approx(estimate)
        assert (changed.pop(f"D{row}"), changed.pop(f"E{row}")) == pytest.approx((low, high))
        changed.pop(f"C{row}", None)  # the standard error, without the singly rated item
    assert changed == {}


def test_a_filled_template_that_a_program_edited_is_refreshed_once_it_says_so():
    content = (RELEASED / "templates" / "ordinal-grading-example.xlsx").read_bytes()
    part = "xl/worksheets/sheet2.xml"
    row = r'(<c r="C(?:[5-9]|[1-6]\d)"[^>]*?) t="\w+">.*?</c>'
    changed = edited(content, row, r'\1 t="inlineStr"><is><t>3+</t></is></c>', part)
    assert refresh(changed).content == changed
    assert refresh(changed).problems
    marked = edited(changed, "<calcPr ", '<calcPr calcCompleted="0" ', "xl/workbook.xml")
    assert recomputed(marked, "Summary")["A3"] == "FAIL"
