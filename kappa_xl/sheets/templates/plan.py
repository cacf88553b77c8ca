"""The Plan sheet. An entry is named enter_NAME, and what it is read as is named NAME."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from openpyxl import Workbook
from openpyxl.worksheet.datavalidation import DataValidation

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Content, Page, area, quoted
from kappa_xl.sheets.templates.checks import ESTIMATE, LOWER_LIMIT, Checks, fewest_to_pass
from kappa_xl.sheets.templates.page import RecordPage
from kappa_xl.sheets.templates.phrases import (
    exact_percent,
    first_of,
    in_quotes,
    sentence,
    text_or_date,
    tidied,
)
from kappa_xl.sheets.templates.workings import Workings

NUMBER = replace(look.INPUT, indent=1)
TYPED = replace(NUMBER, number_format=look.AS_TYPED, fit="shrink")
_LONGEST_TEXT = 90  # what two lines of the cell hold, and one of the Summary
_LONGEST_LINE = 40
_NEEDED, _UNCLEAR, _MOVED = "Needed", "Not understood", "Moved"
_TONES = {_NEEDED: look.Tone(look.CAUTION.colour, look.WHITE), _UNCLEAR: look.BAD, _MOVED: look.BAD}
_DATED = ("planned_by", "test_dates")
_CANNOT_PASS = "This cannot pass"


class Plan:
    """Its rows go on a page from row `top`. A compact plan has one line for each entry."""

    def __init__(
        self, page: Page, workings: Workings, top: int, *, is_compact: bool = False
    ) -> None:
        self.page = page
        self.row = self._top = top
        self._workings = workings
        self._is_compact = is_compact
        workings.section("The plan, as read")

    @classmethod
    def on_its_own_sheet(
        cls, workbook: Workbook, workings: Workings, title: str, steps: str
    ) -> Self:
        page = RecordPage(workbook, "Plan", [34, 44, 14, 54], landscape=True)
        page.title(f"{title}: plan", steps)
        return cls(page, workings, 3)

    def section(self, heading: str) -> None:
        self.page.section(self.row, heading)
        self.row += 1

    def text(
        self, name: str, label: str, hint: str, default: str | None = None, *, required: bool = True
    ) -> None:
        longest = _LONGEST_LINE if self._is_compact else _LONGEST_TEXT
        rule = DataValidation("textLength", operator="lessThanOrEqual", formula1=longest)
        restrict(self.page, area(self.row, 2), rule, f"Use at most {longest} characters.")
        text = text_or_date(f"enter_{name}") if name in _DATED else self._typed(name)
        self._workings.define(name, label, f'IFERROR({text},"")')
        style = TYPED if self._is_compact else replace(TYPED, fit="wrap")
        self._entry(name, label, hint, default, style, '"OK"', required)

    def choice(
        self,
        name: str,
        label: str,
        hint: str,
        options: Sequence[str],
        default: str | None = None,
        *,
        required: bool = True,
    ) -> None:
        restrict_to(self.page, area(self.row, 2), options)
        cases = ((f"LOWER({self._typed(name)})={quoted(o.lower())}", quoted(o)) for o in options)
        self._workings.define(name, label, f'IFERROR({first_of(*cases)},"")')
        self._entry(name, label, hint, default, TYPED, '"OK"', required)

    def minimum(
        self, name: str, label: str, hint: str, *, least: int = 1, default: int | None = None
    ) -> None:
        advice = f"A whole number from {least}."
        restrict(self.page, area(self.row, 2), whole_numbers_from(least), advice)
        number = self._workings.define(f"{name}_typed", label, whole_number(self._typed(name)))
        self._workings.define(name, label, f'IF({number}>={least},{number},"")')
        self._entry(name, label, f"{advice} {hint}", default, NUMBER, name, required=True)

    def share(
        self,
        name: str,
        label: str,
        hint: str,
        *,
        least: float = 0.5,
        most: float = 1,
        default: float | None = None,
        required: bool = True,
    ) -> None:
        """0.95, 95 and 95% are alike. The floor catches slips such as 9 for 90."""
        number, is_percent = self._number(name, label), "%" in label
        self._workings.define(name, label, share_in(number, least, most))
        scale = 100 if is_percent else 1
        hint = (
            f"{'' if required else 'Optional. '}From {least * scale:g} to {most * scale:g}. {hint}"
        )
        self._entry(
            name,
            label,
            hint,
            default,
            NUMBER,
            exact_percent(name) if is_percent else name,
            required,
        )

    def small_share(self, name: str, label: str, hint: str, default: int | None) -> None:
        """The cell is text, since as a number 0.5 could be half a percent or 50% in a % format."""
        number, entry = self._number(name, label), f"enter_{name}"
        read = first_of(
            (f"AND(ISNUMBER({entry}),{number}>0,{number}<1)", '""'),
            (f'AND({number}>=0,{number}<=1,RIGHT({self._typed(name)})="%")', number),
            (f"AND({number}>=0,{number}<=100)", f"{number}/100"),
        )
        self._workings.define(name, label, f'IFERROR({read},"")')
        hint = f"{'' if default else 'Optional. '}Type it with its sign, as 5%. {hint}"
        self._entry(name, label, hint, default, TYPED, exact_percent(name), required=bool(default))

    def study(self) -> None:
        self.section("Study")
        self.text("study", "Study", "Its title or protocol number.")
        self.text("planned_by", "Planned by, and when", "Optional.", required=False)

    def records(self, *entries: tuple[str, str]) -> None:
        """What an inspector looks for, by name and label."""
        for name, label in entries:
            self.text(name, label, "Optional. It is printed on the Summary.", required=False)

    def kappa_limit(self, *, required: bool) -> None:
        hint = "Its lower confidence limit needs the add-in."
        self.share("kappa_limit", "Lowest acceptable kappa", hint, least=0.2, required=required)

    def judging(self, default: str = LOWER_LIMIT) -> None:
        hint = "The lower confidence limit allows for a small sample. The estimate does not."
        self.choice(
            "judged_on", "Limits must be met by the", hint, (LOWER_LIMIT, ESTIMATE), default
        )
        hint = "Intervals are two-sided."
        self.share("confidence_level", "Confidence level (%)", hint, most=0.999, default=95)
        z = 'IF(confidence_level="","",NORMSINV((1+confidence_level)/2))'
        self._workings.define("normal_z", "z for the level", z)

    def allowance(self, key: str, label: str, minimum: str, items: str) -> None:
        """Say how many misses KEY_limit allows at the minimum, from Wilson's limit."""
        limit, z = f"{key}_limit", f"IF(judged_on={quoted(ESTIMATE)},0,normal_z)"
        needed = f"{minimum}*{limit}+{z}*SQRT({minimum}*{limit}*(1-{limit}))"
        fewest = fewest_to_pass(limit)
        misses = f"({minimum}-ROUNDUP(ROUND({needed},9),0))"
        text = first_of(
            (f'OR(COUNT({minimum},{limit},normal_z)<3,judged_on="")', '""'),
            (f"AND({limit}=1,{z}>0)", quoted(f"{_CANNOT_PASS}: no lower limit reaches 100%.")),
            (
                f"{misses}<0",
                sentence(
                    f"{_CANNOT_PASS} with {{{minimum}}} {items}: even with no miss it takes "
                    f"{{{fewest}}}."
                ),
            ),
            otherwise=sentence(f"Misses allowed among {{{minimum}}} {items}: {{{misses}}}."),
        )
        cells = area(self.row, 2, self.row, 4)
        self.page.write(area(self.row, 1), label, look.LABEL)
        self.page.formula(cells, f"={text}", replace(look.LABEL, indent=1))
        self.page.name(f"{key}_allowance", area(self.row, 2))
        is_hopeless = f"LEFT($B${self.row},{len(_CANNOT_PASS)})={quoted(_CANNOT_PASS)}"
        self.page.highlight(cells, is_hopeless, look.BAD)
        self.row += 1

    def close(self) -> None:
        """Name the plan's rows, once they are all written."""
        for column, name in ((1, "plan_labels"), (3, "plan_states"), (4, "plan_hints")):
            self.page.name(name, area(self._top, column, self.row - 1, column))
        self.page.highlight_words(area(self._top, 3, self.row - 1, 3), _TONES)

    def add_check(self, checks: Checks, *faults: tuple[str, str]) -> None:
        place = "in the plan"
        if not self._is_compact:
            place = "on the Plan sheet"
            self.close()

        def fault(state: str, text: str) -> tuple[str, str]:
            at = f"MATCH({quoted(state)},plan_states,0)"
            label, hint = in_quotes(f"{{INDEX(plan_labels,{at})}}"), f"{{INDEX(plan_hints,{at})}}"
            return f"ISNUMBER({at})", text.replace("LABEL", label).replace("HINT", hint)

        checks.add(
            "The plan is complete",
            fault(_MOVED, f"The cell for LABEL {place} was cut or replaced. Undo that."),
            fault(_NEEDED, f"Fill in LABEL {place}."),
            fault(_UNCLEAR, f"LABEL {place} is not understood. HINT"),
            *faults,
        )

    @staticmethod
    def _typed(name: str) -> str:
        return tidied(f"enter_{name}")

    def _number(self, name: str, label: str) -> str:
        return self._workings.define(f"{name}_typed", label, number_in(f"enter_{name}"))

    def _entry(
        self,
        name: str,
        label: str,
        hint: str,
        default: Content,
        style: look.Style,
        shown: str,
        required: bool,
    ) -> None:
        """Beside the entry stands how it was read."""
        row = self.row
        self.page.write(area(row, 1), label, look.LABEL)
        self.page.write(area(row, 2), default, style)
        self.page.write(area(row, 4), hint.strip(), look.HINT)
        if not self._is_compact:
            self.page.make_room(row, 27)
        self.page.name(f"enter_{name}", area(row, 2))
        state = first_of(
            # Cutting an entry and pasting it elsewhere takes its name along.
            (
                f"IFERROR(OR(ROW(enter_{name})<>ROW(A{row}),COLUMN(enter_{name})<>2),TRUE)",
                quoted(_MOVED),
            ),
            (f'IFERROR({self._typed(name)}="",FALSE)', quoted(_NEEDED if required else "")),
            (f'{name}=""', quoted(_UNCLEAR)),
            otherwise=shown,
        )
        read = replace(look.FIGURE, colour=look.GOOD.colour)
        self.page.formula(area(row, 3), f"=IFERROR({state},{quoted(_MOVED)})", read)
        self.row += 1


def number_in(entry: str) -> str:
    """Return an entry's number, with either decimal mark and in any region, or else -1."""
    text = tidied(entry)
    number = f'_xlfn.NUMBERVALUE(SUBSTITUTE({text},",","."),".",",")'
    marks = quoted("0123456789.,%")
    ends = (f'SUBSTITUTE({marks},{side}({text}),"")<>{marks}' for side in ("LEFT", "RIGHT"))
    return f"IFERROR(IF(ISNUMBER({entry}),{entry},IF(AND({','.join(ends)}),{number},-1)),-1)"


def share_in(number: str, least: float = 0.5, most: float = 1) -> str:
    """Return 0.95 for 0.95 or 95, and empty text for a slip such as 9 for 90."""
    return first_of(
        (f"AND({number}>={least:g},{number}<={most:g})", number),
        (f"AND({number}>={least * 100:g},{number}<={most * 100:g})", f"{number}/100"),
    )


def whole_number(text: str) -> str:
    """It is -1 unless the text is plain digits, so "3-4" is no date and "1.000" is not 1."""
    return f'IFERROR(IF(INT(VALUE(0&{text}))&""={text},VALUE(0&{text}),-1),-1)'


def whole_numbers_from(least: int) -> DataValidation:
    return DataValidation("whole", operator="greaterThanOrEqual", formula1=str(least))


def restrict_to(page: Page, cells: str, options: Sequence[str]) -> None:
    rule = DataValidation("list", quoted(",".join(options)))
    restrict(page, cells, rule, "Choose it from the drop-down list.")


def restrict(page: Page, cells: str, rule: DataValidation, advice: str) -> None:
    """Guide typing. Pasting gets round this, so the checks never rely on it."""
    rule.allow_blank = rule.showErrorMessage = True
    rule.error = advice
    rule.add(cells)
    page.sheet.add_data_validation(rule)
