"""What the templates share that compare a candidate with a comparator, positive or negative."""

from kappa_xl.sheets.templates.plan import Plan

ROLES = ("candidate", "comparator")
RATERS = [(role.capitalize(), role) for role in ROLES]
RECORDS = (
    ("laboratory", "Laboratory"),
    ("specimen_type", "Specimen type"),
    ("test_dates", "Test dates"),
    ("candidate_equipment", "Candidate: instrument, serial, lots"),
    ("comparator_equipment", "Comparator: instrument, serial, lots"),
)
# The cells with one equivocal result that join each discordant cell. The candidate is in rows.
EQUIVOCAL_CELLS = {(1, 2): ((3, 2), (1, 3)), (2, 1): ((3, 1), (2, 3))}
DISCORDANT_ADVICE = (
    "Every discordant, equivocal or invalid result. Record a retest or a resolution as a note on "
    "the Data sheet, and leave the first results as they are."
)


def add_methods(plan: Plan) -> None:
    plan.study()
    plan.text("candidate", "Candidate method", "The method under evaluation.")
    plan.text("comparator", "Comparator method", "The method that it is compared with.")


def add_limits(plan: Plan, heading: str) -> None:
    plan.section(heading)
    for kind in ("positives", "negatives"):
        plan.minimum(f"least_{kind}", f"Minimum comparator {kind}", "With fewer, no verdict.")
    plan.share("ppa_limit", "Lowest acceptable PPA (%)", "Agreement on the positives.")
    plan.share("npa_limit", "Lowest acceptable NPA (%)", "Agreement on the negatives.")


def add_allowances(plan: Plan) -> None:
    plan.section("What these numbers allow")
    plan.allowance("ppa", "PPA", "least_positives", "positives")
    plan.allowance("npa", "NPA", "least_negatives", "negatives")
