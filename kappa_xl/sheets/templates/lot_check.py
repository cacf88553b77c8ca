"""The template that checks a new lot or instrument on a few specimens, all on one page."""

from dataclasses import replace

from openpyxl import Workbook

from kappa_xl.render.sheet.page import area, new_workbook
from kappa_xl.sheets.templates import counting, samples, words
from kappa_xl.sheets.templates.assembly import finish
from kappa_xl.sheets.templates.checks import Checks, same
from kappa_xl.sheets.templates.data import Entries, mark_results, name_rows
from kappa_xl.sheets.templates.data_checks import add_row_checks
from kappa_xl.sheets.templates.labels import listed_twice
from kappa_xl.sheets.templates.lists import HEADING
from kappa_xl.sheets.templates.page import RecordPage
from kappa_xl.sheets.templates.phrases import sentence
from kappa_xl.sheets.templates.plan import TYPED, Plan
from kappa_xl.sheets.templates.summary import Form
from kappa_xl.sheets.templates.workings import Workings

TITLE = "Lot check"
FEWEST, MOST = 3, 20
# Its words are fixed, so there is no sheet to list them on.
LABELS = words.word_labels("")
ENTRIES = Entries(
    "specimen",
    [("New lot", "new_lot"), ("Old lot, or expected", "old_lot")],
    LABELS,
    str(samples.LOT_CHECK.plan["study"]),
)
_RECORDS = (
    ("laboratory", "Laboratory"),
    ("specimen_type", "Specimen type"),
    ("test_dates", "Test date"),
    ("equipment", "Instrument, serial number"),
)
_METHODS = (
    "Every specimen must be positive with both or negative with both. An equivocal or invalid "
    "result is no match."
)


def lot_check() -> Workbook:
    workbook = new_workbook(TITLE)
    workings = Workings(workbook)
    form = Form(workbook, "Summary", TITLE, (25, 36, 19, 31), starts=(1, 2, 2, 3, 3, 4, 4))
    form.verdict()
    plan = _add_plan(form, workings)
    known = [(word, "Positive") for word in words.POSITIVE_WORDS]
    known += [(word, "Negative") for word in words.NEGATIVE_WORDS]
    words.add_words(workings, RecordPage(workbook, "Words", [40, 30]), known)
    _add_rows(form, workings)
    form.close(_METHODS, 2, "The new lot or instrument is approved for use:")
    counting.add_counts(workings, LABELS, can_be_typed=False)
    _add_checks(Checks(workbook, workings), plan)
    return finish(workings, (), (), hidden=("Words", "Checks"))


def _add_plan(form: Form, workings: Workings) -> Plan:
    plan = Plan(form.page, workings, form.row, is_compact=True)
    plan.section("Plan")
    plan.text("study", "Test or reagent", "What is checked.")
    plan.text("new_lot", "New lot or instrument", "Its number, and its expiry date.")
    plan.text("old_lot", "Old lot, or expected results", "Or the control that gives them.")
    for name, label in _RECORDS:
        plan.text(name, label, "Optional.", required=False)
    for kind in ("positives", "negatives"):
        plan.minimum(f"least_{kind}", f"Minimum {kind}", "", default=1)
    plan.close()
    form.row = plan.row
    return plan


def _add_rows(form: Form, workings: Workings) -> None:
    page = form.page
    form.section(f"Data, for {FEWEST} to {MOST} specimens")
    headings = ("Specimen id", *(role for role, _ in ENTRIES.raters), "Note (not counted)")
    page.write_rows(form.row, [headings], HEADING)
    top, bottom = form.row + 1, form.row + MOST
    page.write_rows(top, [[None] * len(headings)] * MOST, replace(TYPED, fit="shrink"))
    page.name("data_start", area(top, 1))
    # The frame ends on locked cells, so moving entries within it does not move it.
    page.name("data_frame", area(top - 1, 1, bottom + 1, len(headings)))
    page.sheet.row_dimensions[bottom + 1].height = 2
    mark_results(page, ENTRIES, top, bottom)
    form.row = bottom + 2
    workings.section("Rows of data")
    workings.define("first_row", "First row", "MIN(ROW(data_frame))+1")
    workings.define("raters_used", "Columns of results", "2")
    cells = [
        f"INDEX(data_frame,2,{left}):INDEX(data_frame,{MOST + 1},{right})"
        for left, right in ((1, 1), (2, 3), (4, 4))
    ]
    name_rows(workings, *cells[:2])
    workings.alias("notes", "Notes", cells[2])


def _add_checks(checks: Checks, plan: Plan) -> None:
    workings = checks.workings
    workings.section("Figures")
    workings.define("confidence_level", "No interval is given", '""')
    workings.define("specimens", "Specimens", "SUM(all_counts)")
    workings.define("matches", "Matches", "INDEX(all_counts,1,1)+INDEX(all_counts,2,2)")
    workings.define("can_compute", "There is something to compute", "specimens>0")
    workings.watch_add_in("counts_checksum")
    counting.ask_for_recount(workings)
    plan.add_check(
        checks, ("LOWER(new_lot)=LOWER(old_lot)", "The new lot and the old one have the same name.")
    )
    checks.add(
        "The page is whole",
        (f"ROWS(data_frame)<>{MOST + 2}", "Rows were added to the data or deleted. Undo that."),
        listed_twice(workings, LABELS, "label_keys"),
    )
    add_row_checks(checks, ENTRIES)
    too_few = []
    for at, kind in enumerate(("positives", "negatives"), 1):
        count = workings.define(kind, f"Expected {kind}", f"SUMPRODUCT(all_counts*(across={at}))")
        text = f"Too few {kind}: {{{count}}} of the {{least_{kind}}} planned."
        too_few.append((f"{count}<N(least_{kind})", text))
    checks.add(
        "There are enough specimens",
        (f"specimens<{FEWEST}", f"Enter at least {FEWEST} specimens."),
        *too_few,
    )
    missed = sentence("Specimens that do not match: {specimens-matches} of {specimens}.")
    workings.define("shortfalls", "Limits not met", f'IF(matches=specimens,"",{missed})')
    checks.add_independent_check(same("rows_checksum", "plain_rows_checksum"))
    checks.conclude(
        "matches=specimens",
        "All {specimens} specimens match: {positives} positive and {negatives} negative.",
        lists_the_rest=False,
    )
