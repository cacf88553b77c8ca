"""New report and Update report, in a real Calc."""

import datetime
import threading

import pytest
from hypothesis import Phase, given, settings

from kappa_xl.hosts.menu import ACTIONS
from kappa_xl.render.report.tabs import OUT_OF_DATE
from tests.hosts.calc.menu import (
    address_of,
    as_saved,
    choose,
    do_job,
    has_results,
    open_data,
    type_on_setup,
)
from tests.report.support import WIDE
from tests.setup_sheet.jobs import JOBS, figures_of_the_command
from tests.setup_sheet.setups import read, setups, written
from tests.setup_sheet.support import Window, figures_in
from tests.support import GRANTS

pytestmark = pytest.mark.libreoffice


def text_of(calc):
    return Window("", as_saved(calc)).text


def titles(calc):
    return calc("sorted(each.Title for each in desktop.Components)")


@pytest.mark.parametrize("name", JOBS)
def test_a_job_from_the_menu_gives_the_figures_of_the_command(calc, name, tmp_path):
    do_job(calc, JOBS[name])
    assert figures_in(as_saved(calc)) == figures_of_the_command(JOBS[name], tmp_path)
    assert titles(calc) == ["study report.xlsx", "study.xlsx"]
    assert calc("book.CurrentController.ActiveSheet.Name") in ("Report", "Summary")
    assert not list(calc.user.temporary.glob("kappa_xl*"))


@settings(max_examples=20, phases=[Phase.generate])
@given(setup=setups())
def test_any_setup_is_the_same_after_calc_has_saved_it(calc, tmp_path_factory, setup):
    calc.open(written(setup))
    for name in ("setup.xlsx", "setup.ods"):
        path = tmp_path_factory.mktemp("saved") / name
        path.write_bytes(calc.saved(path.suffix))
        assert read(path) == setup


def test_typed_labels_stay_text_and_turn_the_titles(calc):
    rows = [[{"yes": "01/02", "no": "a, b"}.get(cell, cell) for cell in row] for row in WIDE]
    open_data(calc, {"Data": rows})
    choose(calc, "report")
    shown = "[each['A1'].String for each in book.Sheets][:2]"
    assert calc(shown) == ["Setup", "Agreement report"]
    cell = f"book.Sheets['Setup'][{address_of(calc, 'Positive label')!r}]"
    calc(
        "book.CurrentController.setActiveSheet(book.Sheets[0])",
        f"book.CurrentController.select({cell})",
    )
    calc.screen.focus("study report")
    calc.screen.enter("01/02")
    assert calc.soon(f"{shown} == {[OUT_OF_DATE] * 2}")
    choose(calc, "update")
    assert 'with "Rater 2" was 66.7%' in text_of(calc)


def test_a_saved_report_stays_open_and_updates_after_it_is_opened_again(calc):
    open_data(calc, {"Data": WIDE})
    choose(calc, "report")
    path = calc.user.home / "kept.ods"
    calc(f"save({str(path)!r})", "book.close(True)")
    calc(f"use(desktop.loadComponentFromURL({path.as_uri()!r}, '_blank', 0, ()))")
    content = path.read_bytes()
    type_on_setup(calc, {"Confidence level": "90%"})
    choose(calc, "update")
    assert (has_results(calc), "90% CI" in text_of(calc)) == (True, True)
    assert titles(calc) == ["kept.ods", "study report.xlsx", "study.xlsx"]
    assert path.read_bytes() == content


def test_a_doubt_opens_the_setup_and_a_refusal_a_message(calc):
    open_data(calc, {"Data": [["a", "b"], [1, 1], [2, "=1/0"], *[[2, 2], [1, 1]] * 5]})

    def dismiss():
        calc.screen.focus("^kappa_xl$")
        seen.append(True)
        calc.screen.press("Return")

    seen, user = [], threading.Thread(target=dismiss)
    user.start()
    assert calc(f"choose({ACTIONS['update'].label!r})") == 0
    user.join()
    assert seen
    choose(calc, "report")
    assert (has_results(calc), "#DIV/0! error in cell B3" in text_of(calc)) == (False, True)


# Ann and Ben agree on 3 of 4 items, and chance is 1/2.
CODED = [
    ["Id", "Ann", "Seen", "Ben"],
    *(
        [f"s{n}", a, datetime.date(2026, 1, 1 + n), b]
        for n, (a, b) in enumerate(
            [(True, True), (True, False), (False, False), (False, False)] * 5
        )
    ),
]


@pytest.mark.parametrize("addresses", [["A1:D21"], ["B1:B1048576", "D1:D1048576"], []])
def test_a_report_on_ratings(calc, addresses):
    open_data(calc, {"Data": CODED})
    if addresses:
        calc(f"select(*{addresses})")
    choose(calc, "report")
    text = text_of(calc)
    assert 'The raters are "Ann", "Ben".' in text
    assert "(unweighted) was 0.50" in text
    assert ("TRUE" in text, "hidden" in text) == (True, False)


@pytest.mark.parametrize("address", ["A1", "B1:D21"])
def test_filtered_rows_are_read_and_the_report_says_so(calc, address):
    open_data(calc, {"Data": CODED})
    calc(
        "rule = uno.createUnoStruct('com.sun.star.sheet.TableFilterField')",
        "rule.Field, rule.IsNumeric, rule.NumericValue = 3, True, 0",
        "rule.Operator = uno.Enum('com.sun.star.sheet.FilterOperator', 'EQUAL')",
        "chosen = sheet['A1:D21'].createFilterDescriptor(True)",
        "chosen.ContainsHeader, chosen.FilterFields = True, (rule,)",
        "sheet['A1:D21'].filter(chosen)",
        f"book.CurrentController.select(sheet[{address!r}])",
    )
    choose(calc, "report")
    text = text_of(calc)
    assert ("(unweighted) was 0.50" in text, "hidden or filtered out" in text) == (True, True)


def test_a_cell_that_is_still_being_typed_counts(calc):
    open_data(calc, {"Data": [[20, 5], [10, 1]]})
    calc("book.CurrentController.select(sheet['B2'])")
    calc.screen.focus("LibreOffice Calc")
    calc.screen.press("1", "5")
    choose(calc, "report")
    assert "(unweighted) was 0.40" in text_of(calc)


def test_a_report_on_counts_by_the_keyboard(calc):
    open_data(calc, {"Data": [["Pilot"], *([None, *row] for row in GRANTS)]})
    calc("select('B2:C3')")
    calc.screen.focus("LibreOffice Calc")
    calc.screen.press("alt+k", "Return")
    assert calc.soon(
        "any(getattr(b, 'Sheets', [None])[0].Name == 'Setup' for b in desktop.Components)"
    )
    calc("use(next(each for each in desktop.Components if not each.URL))")
    assert "(unweighted) was 0.40" in text_of(calc)
