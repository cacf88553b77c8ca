"""The Checks sheet and the verdict. A verdict is INCOMPLETE unless every check says OK."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from openpyxl import Workbook

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import area, quoted
from kappa_xl.sheets.templates.page import RecordPage
from kappa_xl.sheets.templates.phrases import NO_VALUE, as_decimal, as_percent, first_of, sentence
from kappa_xl.sheets.templates.workings import Workings

LOWER_LIMIT, ESTIMATE = "Lower confidence limit", "Estimate"
_BROKEN = (
    "A formula has lost its cell, as happens when cells are cut or deleted. Undo that, or copy "
    "your entries into a fresh template."
)
_FIRST_ROW = 5


@dataclass(frozen=True)
class Criterion:
    """A figure, and the name of its limit: KEY_limit unless another is given."""

    key: str
    label: str  # a formula
    is_percent: bool = True
    # Such a limit is the most that the figure may be, as it was observed.
    is_ceiling: bool = False
    limit_name: str = ""
    is_judged_as_observed: bool = False

    @property
    def limit(self) -> str:
        return self.limit_name or f"{self.key}_limit"

    @property
    def is_observed(self) -> bool:
        return self.is_ceiling or self.is_judged_as_observed

    @property
    def as_text(self) -> Callable[[str], str]:
        return as_percent if self.is_percent else as_decimal


class Checks:
    def __init__(self, workbook: Workbook, workings: Workings) -> None:
        self.page = RecordPage(workbook, "Checks", [32, 8, 70])
        self.page.title("Checks", "The verdict is INCOMPLETE until every one of these says OK.")
        for column, heading in enumerate(("Check", "State", "What to do"), 1):
            style = look.HEADING if column == 2 else look.LEFT_HEADING
            self.page.write(area(_FIRST_ROW - 1, column), heading, style)
        self.workings, self._count = workings, 0

    def add(self, label: str, *faults: tuple[str, str]) -> str:
        """Add a check from (condition, message) pairs. The first condition that holds decides.

        Messages are in the form of `sentence`, and an empty one means OK. Return its state's cell.
        """
        row = _FIRST_ROW + self._count
        self._count += 1
        cases = ((condition, sentence(text) or NO_VALUE) for condition, text in faults)
        message = first_of(*cases, otherwise=NO_VALUE)
        self.page.write(area(row, 1), label, look.LABEL)
        self.page.formula(area(row, 2), f'=IF(C{row}={NO_VALUE},"OK","Open")', look.FIGURE)
        style = replace(look.HINT, colour=look.INK)
        self.page.formula(area(row, 3), f"=IFERROR({message},{quoted(_BROKEN)})", style, lines=3)
        return self.page.reference(area(row, 2))

    def add_independent_check(self, agrees: str) -> None:
        """`agrees` is the condition that the add-in gets what the plain formulas do."""
        self.workings.define("add_in_agrees", "The add-in agrees", f"IFERROR({agrees},FALSE)")
        self.add(
            "The add-in, if it is there, gets the same",
            ("NOT(can_compute)", "There is nothing to compute yet."),
            (
                "AND(add_in_answers,NOT(add_in_agrees))",
                "The independent check failed: the add-in and the plain formulas differ. Do not "
                "use these results. If the labels are numbers, write them alike in the list and "
                "the data.",
            ),
        )

    def add_interval_check(self, has_interval: str = "ISNUMBER(kappa_low)") -> None:
        """For a plan that may have a limit on kappa. `shortfalls` must be defined."""
        # A study that fails on another limit has failed.
        is_open = (
            f'AND(kappa_limit<>"",judged_on={quoted(LOWER_LIMIT)},shortfalls="",'
            f"NOT({has_interval}))"
        )
        self.add(
            "A limit on kappa's interval can be judged",
            (f"NOT({is_open})", ""),
            ("add_in_answers", "The interval of kappa cannot be computed."),
            (
                "TRUE",
                "The limit on kappa's lower confidence limit needs the kappa_xl add-in, which has "
                "not calculated these data. Open this file where it is installed, or run "
                "kappa-xl recompute on it.",
            ),
        )

    def judge(self, criteria: Sequence[Criterion]) -> str:
        """Define KEY_result for each, and `shortfalls`. Give the condition that all are met."""
        self.workings.section("Limits")
        faults = [_too_few_for(each) for each in criteria if not each.is_observed]
        lacks = [_nothing_for(each) for each in criteria if each.is_percent]
        self.add("The limits can be met with so many", *lacks, *faults)
        missed = "&".join(_judge(self.workings, criterion) for criterion in criteria)
        self.workings.define("shortfalls", "Limits not met", f"TRIM({missed})")
        return f"AND({','.join(f'OR({c.key}_result={_MET},{c.limit}={_NONE})' for c in criteria)})"

    def conclude(self, all_met: str, passed: str, *, lists_the_rest: bool = True) -> None:
        """Define `verdict` and `verdict_reason`. `passed` says what a PASS rests on."""
        workings, last = self.workings, _FIRST_ROW + self._count - 1
        states = area(_FIRST_ROW, 2, last, 2)
        self.page.name("check_states", states)
        self.page.name("check_messages", area(_FIRST_ROW, 3, last, 3))
        self.page.highlight_words(states, {"OK": look.GOOD, "Open": look.CAUTION})
        workings.section("Verdict")
        workings.define("open_checks", "Checks open", f'{self._count}-COUNTIF(check_states,"OK")')
        verdict = first_of(
            ("open_checks<>0", '"INCOMPLETE"'),
            ('shortfalls<>""', '"FAIL"'),
            (all_met, '"PASS"'),
            otherwise='"INCOMPLETE"',
        )
        workings.define("verdict", "Verdict", f'IFERROR({verdict},"INCOMPLETE")')
        rest = '&IF(open_checks>1," The Checks sheet lists all that is open.","")'
        reason = first_of(
            ('verdict="PASS"', sentence(passed)),
            ('verdict="FAIL"', "shortfalls"),
            otherwise='INDEX(check_messages,MATCH("Open",check_states,0))'
            + (rest if lists_the_rest else ""),
        )
        workings.define("verdict_reason", "Reason", f"IFERROR({reason},{quoted(_BROKEN)})")


_MET, _NONE = '"Met"', '""'


def same(one: str, other: str) -> str:
    return f"IF(COUNT({one},{other})=2,ABS({one}-{other})<0.0000001,FALSE)"


def judged(estimate: str, low: str) -> str:
    return f"IF(judged_on={quoted(ESTIMATE)},{estimate},{low})"


def result_of(figure: str, limit: str, *, is_ceiling: bool = False) -> str:
    """Met, Not met, or empty text where there is no limit or no figure."""
    return first_of(
        (f'OR({limit}="",NOT(ISNUMBER({figure})))', '""'),
        # Rounding takes out float noise alone, so that a figure exactly on its limit meets it.
        (f"ROUND({figure}-{limit},12){'<=' if is_ceiling else '>='}0", _MET),
        otherwise='"Not met"',
    )


def fewest_to_pass(limit: str) -> str:
    """Return the items that it takes, with no miss, for Wilson's lower limit to reach a limit."""
    return f"ROUNDUP(ROUND(normal_z^2*{limit}/(1-{limit}),9),0)"


def cannot_pass(estimate: str, total: str, limit: str) -> str:
    """Return the condition that a share meets its limit, on too few items for its interval to."""
    is_judged = f"AND(judged_on={quoted(LOWER_LIMIT)},COUNT({estimate},{limit})=2)"
    too_few = f"IF({limit}=1,TRUE,{total}<{fewest_to_pass(limit)})"
    return f"IF({is_judged},AND(ROUND({estimate}-{limit},12)>=0,{too_few}),FALSE)"


def out_of_reach(limit: str) -> tuple[str, str]:
    """Return the fault of a limit of 100% on a lower confidence limit."""
    return (
        f"AND(judged_on={quoted(LOWER_LIMIT)},{limit}=1)",
        "Nothing can pass, since no lower confidence limit reaches 100%. Judge by the estimate.",
    )


def _nothing_for(criterion: Criterion) -> tuple[str, str]:
    """Return the fault of a limit on a share of no items, as of no resistant isolates."""
    return (
        f'AND(can_compute,{criterion.limit}<>"",{criterion.key}_total=0)',
        f"{{{criterion.label}}} cannot be judged: the data have none of the items that it counts.",
    )


def _too_few_for(criterion: Criterion) -> tuple[str, str]:
    """Return the fault of a plan that the best data would fail, which is no fault of the method."""
    key, limit, label = criterion.key, criterion.limit, f"{{{criterion.label}}}"
    remedy = "Add more, or judge by the estimate."
    if not criterion.is_percent:
        is_perfect = f'AND({key}_result="Not met",ROUND(N({key}_estimate),12)=1)'
        return is_perfect, f"{label} cannot pass on so few, although it is 1. {remedy}"
    needed = f'IF({limit}=1,"no number is enough","it takes "&{fewest_to_pass(limit)})'
    return (
        cannot_pass(f"{key}_estimate", f"{key}_total", limit),
        f"{label} cannot pass on {{{key}_total}}: even with no miss {{{needed}}}. {remedy}",
    )


def _judge(workings: Workings, criterion: Criterion) -> str:
    """Give the cell that says by how much the limit was missed."""
    key, limit, is_ceiling = criterion.key, criterion.limit, criterion.is_ceiling
    is_observed = criterion.is_observed
    figure = f"{key}_estimate" if is_observed else judged(f"{key}_estimate", f"{key}_low")
    workings.define(f"{key}_result", "Result", result_of(figure, limit, is_ceiling=is_ceiling))
    shown, wanted = criterion.as_text(figure), criterion.as_text(limit)
    what = f"{{{shown}}}" if is_observed else f"the {{LOWER(judged_on)}}, {{{shown}}},"
    side = "above" if is_ceiling else "below"
    missed = sentence(
        f'{{{criterion.label}}}: {what} is {{IF({shown}={wanted},"just ","")}}{side} {{{wanted}}}. '
    )
    return workings.define(
        f"{key}_shortfall", "Shortfall", f'IF({key}_result="Not met",{missed},"")'
    )
