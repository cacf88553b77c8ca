"""Studies in which each person, target or level has its own figures and its own verdict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Content, Formula, area, quoted
from kappa_xl.sheets.templates.checks import Checks
from kappa_xl.sheets.templates.phrases import first_of, sentence
from kappa_xl.sheets.templates.summary import LABEL, VERDICT_TONES, Form
from kappa_xl.sheets.templates.workings import Workings

# One member's figures, by key: the column's heading, and its formula. [key] is another's cell.
Figures: TypeAlias = dict[str, tuple[str, str]]
# Returns the reference to one of a member's figures, from its key.
Own: TypeAlias = Callable[[str], str]
NOT_JUDGED = "Not judged"
# The verdict names so many who fail.
_MOST_CHARACTERS = 170


@dataclass(frozen=True)
class Members:
    """Their list defines KEY_texts and KEY_count, and each of their figures is KEY_FIGURE."""

    key: str
    noun: str
    most: int

    @property
    def numbers(self) -> range:
        return range(1, self.most + 1)

    def own(self, member: int | str) -> Own:
        return lambda figure: f"INDEX({self.key}_{figure},{member})"


def outcome(
    lacks: Sequence[tuple[str, str]],
    results: Sequence[str],
    unjudged: tuple[str, str] | None = None,
) -> Figures:
    """Return a member's last two figures: what it `lacks` for a verdict, and its outcome.

    It passes if all `results` are met, unless the condition of `unjudged` gives another outcome.
    """
    reasons = first_of(*((condition, sentence(text)) for condition, text in lacks))
    has_failed = ",".join(f'{result}="Not met"' for result in results)
    has_passed = ",".join(f'{result}="Met"' for result in results)
    verdict = first_of(
        ('[lack]<>""', '"INCOMPLETE"'),
        *filter(None, [unjudged]),
        (f"OR({has_failed})", '"FAIL"'),
        (f"AND({has_passed})", '"PASS"'),
        otherwise='"INCOMPLETE"',
    )
    return {"lack": ("What it lacks", reasons), "outcome": ("Outcome", verdict)}


def add_figures(workings: Workings, members: Members, figures_of: Callable[[int], Figures]) -> None:
    """Write a row of figures for each member."""
    workings.section(f"Each {members.noun}")
    top, page = workings.take_rows(members.most + 1), workings.page
    for member in members.numbers:
        figures = figures_of(member)
        cells = {key: area(top + member, at) for at, key in enumerate(figures, 2)}
        for at, (key, (heading, formula)) in enumerate(figures.items(), 2):
            for other, cell in cells.items():
                formula = formula.replace(f"[{other}]", cell)
            is_listed = f"AND(can_compute,{members.key}_count>={member})"
            page.array(cells[key], f'=IF({is_listed},{formula},"")')
            if member == 1:
                page.write(area(top, at), heading, look.HEADING)
                page.name(f"{members.key}_{key}", area(top + 1, at, top + members.most, at))


def judge(checks: Checks, members: Members) -> str:
    """Define `shortfalls`, and check that each has a verdict. Return the condition that all pass.

    One who lacks something leaves the others' verdicts as they are.
    """
    workings, key = checks.workings, members.key
    owns = map(members.own, members.numbers)
    failed = "&".join(f'IF({own("outcome")}="FAIL",{own("texts")}&"; ","")' for own in owns)
    workings.define("failed_names", "Who fails", failed)
    count = f'COUNTIF({key}_outcome,"FAIL")'
    is_long = f"LEN(failed_names)>{_MOST_CHARACTERS}"
    names = f'IF({is_long},"see below",LEFT(failed_names,LEN(failed_names)-2))'
    said = sentence(f"{{{count}}} of {{{key}_count}} did not meet every limit: {{{names}}}.")
    workings.define("shortfalls", "Limits not met", f'IF({count}=0,"",{said})')
    lacking = f'IFERROR(MATCH(TRUE,{key}_lack<>"",0),0)'
    first = members.own(workings.array("first_lacking", "First that lacks something", lacking))
    state = checks.add(
        f"Each {members.noun} can be judged",
        ('shortfalls<>""', ""),
        ("first_lacking>0", f"{{{first('texts')}}}: {{{first('lack')}}}."),
    )
    has_verdicts = f'IFERROR(open_checks-({state}<>"OK")=0,FALSE)'
    workings.define("each_has_a_verdict", "No other check is open", has_verdicts)
    passed = f'COUNTIF({key}_outcome,"PASS")'
    return f"AND({passed}>0,{passed}+COUNTIF({key}_outcome,{quoted(NOT_JUDGED)})={key}_count)"


def verdict_of(own: Own) -> str:
    return f'IF(each_has_a_verdict,{own("outcome")},"INCOMPLETE")'


def add_table(
    form: Form,
    members: Members,
    headings: Sequence[Content],
    cells_of: Callable[[Own], Sequence[tuple[str, look.Style]]],
) -> None:
    """Write a line for each member: its name, and then the formulas that `cells_of` returns."""
    form.headings(*headings)
    top = form.row
    for own in map(members.own, members.numbers):
        cells = [(f'IF({own("outcome")}="","",{text})', style) for text, style in cells_of(own)]
        form.optional_line(
            *((Formula(f"={text}"), style) for text, style in [(own("texts"), LABEL), *cells])
        )
    last = len(form.page.widths)
    form.page.highlight_words(area(top, last, form.row - 1, last), VERDICT_TONES)
    is_too_few = f'LEFT({area(top, last)},7)="Too few"'
    form.page.highlight(area(top, last, form.row - 1, last), is_too_few, look.CAUTION)
    # After the colours, since Calc takes the first range that covers a cell.
    form.rule_lines_from(top)
