"""What is judged of grades beyond their agreement: the scale's order, a cut, and susceptibility."""

from kappa_xl.render.sheet.page import quoted
from kappa_xl.sheets.templates.checks import Criterion
from kappa_xl.sheets.templates.labels import Labels, first_label
from kappa_xl.sheets.templates.phrases import in_quotes, key_of, keys
from kappa_xl.sheets.templates.plan import Plan
from kappa_xl.sheets.templates.statistics import add_share
from kappa_xl.sheets.templates.workings import Workings

_SUSCEPTIBLE, _RESISTANT = ("S", "Susceptible", "Sensitive"), ("R", "Resistant")
# Words whose order is beyond doubt, from the lowest up.
_LADDER = (
    ("Negative", "Neg", "None", "Absent", "Nil", "-", "Not detected", "No growth", "No AFB"),
    ("Trace", "Rare", "Scanty"),
    ("1+", "+", "Low", "Mild", "Small", "Weak", "Few", *_SUSCEPTIBLE),
    ("2+", "++", "Medium", "Mid", "Moderate", "Intermediate", "I"),
    ("3+", "+++", "High", "Severe", "Large", "Strong", "Many", *_RESISTANT),
    ("4+", "++++"),
)
_ERRORS = {
    "very_major": ("Very major errors", 3, "Called susceptible, of the resistant."),
    "major": ("Major errors", 3, "Called resistant, of the susceptible."),
    "minor": ("Minor errors", 10, "Any other difference, of all isolates."),
}
AT_THE_CUT = (Criterion("ppa", '"PPA at the cut"'), Criterion("npa", '"NPA at the cut"'))
SUSCEPTIBILITY = tuple(
    Criterion(key, quoted(label), is_ceiling=True, limit_name=f"{key}_limit_used")
    for key, (label, _, _) in _ERRORS.items()
)


def add_to_plan(plan: Plan) -> None:
    plan.section("Where the scale has a positive cut")
    hint = "Optional. This grade and those above it are positive."
    plan.text("first_positive", "First positive grade", hint, required=False)
    hint = "Needed with a cut."
    plan.share("ppa_limit", "Lowest PPA at the cut (%)", hint, required=False)
    plan.share("npa_limit", "Lowest NPA at the cut (%)", hint, required=False)
    plan.section("Where the scale runs from susceptible to resistant")
    hint = "Left empty, it is Yes if the scale has Susceptible or S, and Resistant or R."
    plan.choice(
        "susceptibility", "It is a susceptibility test", hint, ("Yes", "No"), required=False
    )
    for key, (label, limit, hint) in _ERRORS.items():
        plan.small_share(f"{key}_limit", f"Highest rate of {label.lower()} (%)", hint, limit)


def _says_susceptible(texts: str) -> str:
    return f'(({texts}="|s")+(LEFT({texts},5)="|susc")+(LEFT({texts},5)="|sens")>0)'


def _says_resistant(texts: str) -> str:
    return f'(({texts}="|r")+(LEFT({texts},4)="|res")>0)'


def add_figures(workings: Workings) -> None:
    def count(condition: str) -> str:
        return f"SUMPRODUCT(pair_counts*{condition})"

    cut = f"IFERROR(MATCH({key_of('first_positive')},category_keys,0),0)"
    workings.define("cut", "The first positive grade", f'IF(first_positive="",0,{cut})')
    for key, side in (("ppa", ">="), ("npa", "<")):
        is_so = f"(cut>1)*(across{side}cut)"
        add_share(workings, key, key.upper(), count(f"{is_so}*(down{side}cut)"), count(is_so))
    for name, says in (("susceptible", _says_susceptible), ("resistant", _says_resistant)):
        found = f"IFERROR(MATCH(TRUE,{says('category_keys')},0),0)"
        workings.array(f"named_{name}", f"The grade that is named {name}", found)
    is_so = 'IF(susceptibility="",named_susceptible*named_resistant>0,susceptibility="Yes")'
    workings.define("is_susceptibility", "It is a susceptibility test", is_so)
    workings.define("susceptible_grade", "The susceptible grade", "MAX(1,named_susceptible)")
    last = "IF(named_resistant=0,MAX(1,category_count),named_resistant)"
    workings.define("resistant_grade", "The resistant grade", last)
    resistant, susceptible = "(across=resistant_grade)", "(across=susceptible_grade)"
    minor = "items_used-exact_hits-very_major_hits-major_hits"
    shares = {
        "very_major": (count(f"{resistant}*(down=susceptible_grade)"), count(resistant)),
        "major": (count(f"{susceptible}*(down=resistant_grade)"), count(susceptible)),
        "minor": (minor, "items_used"),
    }
    for key, (hits, total) in shares.items():
        add_share(workings, key, _ERRORS[key][0], hits, total)
        workings.define(f"{key}_limit_used", "Its limit", f'IF(is_susceptibility,{key}_limit,"")')


def plan_faults() -> list[tuple[str, str]]:
    return [
        (
            'AND(first_positive<>"",cut<2)',
            f"{in_quotes('{first_positive}')}, the first positive grade, must be on the scale, and "
            "above its lowest grade.",
        ),
        ("AND(cut>1,COUNT(ppa_limit,npa_limit)<2)", "Set the lowest PPA and NPA at the cut."),
        ("AND(cut=0,COUNT(ppa_limit,npa_limit)>0)", "Name the first positive grade."),
    ]


def disorder(workings: Workings, labels: Labels) -> tuple[str, str]:
    """Return the fault of a scale that is out of order, as after sorting it from A to Z."""
    ranks = "+".join(
        f"{rank}*ISNUMBER(MATCH(category_keys,{keys(words)},0))"
        for rank, words in enumerate(_LADDER, 1)
    )
    # Without ROUND, Calc would save a rank of 1 as TRUE.
    ranks = f"ROUND({ranks},0)"
    workings.array("word_ranks", "Ranks of the words that have one", ranks, labels.most)
    numbers = "IF(ISNUMBER(category_numbers),category_numbers+1,0)"
    workings.array("number_ranks", "And of the numbers", numbers, labels.most)
    places = f"INDEX(label_places,1):INDEX(label_places,{labels.most})"
    # A word for nothing, or for a trace, is also below every number from 1 up.
    word = f"LOOKUP(across,{places},word_ranks)"
    falls = [f"(LOOKUP(down,{places},number_ranks)>=2)*({word}>0)*({word}<=2)"]
    for name in ("word_ranks", "number_ranks"):
        earlier, later = (f"LOOKUP({each},{places},{name})" for each in ("down", "across"))
        falls.append(f"({earlier}>{later})*({later}>0)")
    is_pair = "(down<across)*(across<=category_count)"
    first = f"MIN(IF({is_pair}*({'+'.join(falls)}),across))"
    workings.array("misplaced_grade", "First grade below an earlier one", first)
    return (
        "misplaced_grade>0",
        f"{in_quotes('{INDEX(category_texts,misplaced_grade)}')} stands after a higher grade. List "
        "the scale from the lowest to the highest.",
    )


def opposite_synonym(workings: Workings, labels: Labels) -> tuple[str, str]:
    """Return the fault of another word that counts as a grade which it denies."""
    is_synonym = f"(label_places>{labels.blank + labels.most})"
    is_lowest = f"ISNUMBER(MATCH(label_keys,{keys(_LADDER[0])},0))"
    is_listed_lowest = f"ISNUMBER(MATCH(INDEX(category_keys,1),{keys((*_LADDER[0], '0'))},0))"
    denials = (
        f"{is_lowest}*{is_listed_lowest}*(label_meanings>1)",
        f"is_susceptibility*{_says_susceptible('label_keys')}*(label_meanings=resistant_grade)",
        f"is_susceptibility*{_says_resistant('label_keys')}*(label_meanings=susceptible_grade)",
    )
    condition = f"{is_synonym}*({'+'.join(denials)})>0"
    word = first_label(workings, "label_opposite", "Says the opposite", condition)
    return (
        f'{word}<>""',
        f"{in_quotes('{' + word + '}')} counts as the opposite of what it says. Correct that on "
        f"the {labels.sheet} sheet.",
    )
