"""Pages that are written from the top down: the Summary, which is signed, and the Details."""

from collections.abc import Sequence
from dataclasses import replace

from openpyxl import Workbook
from openpyxl.worksheet.datavalidation import DataValidation

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.chart import CHART_KEY, Estimate, add_interval_chart
from kappa_xl.render.sheet.look import Style
from kappa_xl.render.sheet.page import Content, Formula, area, quoted
from kappa_xl.sheets.templates.checks import Criterion
from kappa_xl.sheets.templates.data import Entries, column
from kappa_xl.sheets.templates.page import RecordPage
from kappa_xl.sheets.templates.phrases import (
    NO_VALUE,
    exact_percent,
    first_of,
    in_quotes,
    or_dash,
    sentence,
    tidied,
)
from kappa_xl.sheets.templates.plan import restrict
from kappa_xl.sheets.templates.statistics import PARTS
from kappa_xl.sheets.templates.workings import Workings
from kappa_xl.version import __version__

FIELDS = 7
_LINE_HEIGHT = 13.5
LABEL = replace(look.LABEL, fit="shrink")
CAPTION = replace(LABEL, colour=look.GREY)
KEY = look.NOTE
VERDICT_TONES = {"PASS": look.GOOD, "FAIL": look.BAD, "INCOMPLETE": look.CAUTION}
_RECORD = (
    "The signed printout or PDF is the record; the workbook recalculates and is not. "
    f"Template: kappa_xl {__version__}."
)
BEFORE_ROUNDING = " Limits are applied before rounding."
_LEVEL = f'IF(confidence_level="",""," "&{exact_percent("confidence_level")})'
# The confidence level, for a text in the form of `sentence`.
LEVEL = f"{{{exact_percent('N(confidence_level)')}}}"
_LONGEST_COMMENT = 250  # what its three lines hold


def said(text: str) -> Formula:
    """A cell's content from text in the form of `sentence`."""
    return Formula(f"={sentence(text)}")


def shown(name: str) -> Formula:
    return Formula(f"={or_dash(name)}")


LOWER, UPPER = said(f"Lower{{{_LEVEL}}}"), said(f"Upper{{{_LEVEL}}}")


class Form:
    """Each line has seven fields. `starts` gives the column at which each begins."""

    def __init__(
        self,
        workbook: Workbook,
        name: str,
        title: str,
        widths: Sequence[float] = (29, *[13.5] * 6),
        starts: Sequence[int] = range(1, FIELDS + 1),
    ) -> None:
        self.page = RecordPage(workbook, name, widths, one_page=name != "Details")
        self.page.sheet.sheet_format.defaultRowHeight = _LINE_HEIGHT
        self._starts = [*starts, len(widths) + 1]
        self.page.write(self.page.across(1), title, look.TITLE)
        self.page.make_room(1, 25)
        self.page.formula(self.page.across(2), "=study", Style(size=12, fit="shrink"))
        self.page.make_room(2, 19)
        self.row = 3

    def fields(self, first: int, last: int) -> str:
        """The address of some fields of the current line, counted from 0."""
        return area(self.row, self._starts[first], self.row, self._starts[last + 1] - 1)

    def section(self, heading: str) -> None:
        self.page.section(self.row, heading)
        self.row += 1

    def line(self, *cells: tuple[Content, Style], spans: Sequence[int] = (1,) * FIELDS) -> None:
        field = 0
        for (content, style), span in zip(cells, spans, strict=True):
            self.page.write(self.fields(field, field + span - 1), content, style)
            field += span
        self.row += 1

    def optional_line(
        self, *cells: tuple[Content, Style], spans: Sequence[int] = (1,) * FIELDS
    ) -> None:
        """Write a line that may be empty. `rule_lines_from` rules it only while it is not."""
        self.line(
            *((content, replace(style, border=None)) for content, style in cells), spans=spans
        )

    def rule_lines_from(self, top: int) -> None:
        self.page.underline(area(top, 1, self.row - 1, len(self.page.widths)), f'$A{top}<>""')

    def headings(self, *texts: Content, spans: Sequence[int] = (1,) * FIELDS) -> None:
        styles = [look.LEFT_HEADING, *[look.HEADING] * (len(texts) - 1)]
        self.line(*zip(texts, styles, strict=True), spans=spans)

    def remark(self, caption: Content, text: Formula, lines: int = 1) -> None:
        self.page.sheet.row_dimensions[self.row].height = _LINE_HEIGHT * lines
        style = LABEL if lines == 1 else look.LABEL
        if isinstance(caption, Formula):
            self.optional_line((caption, CAPTION), (text, style), spans=(1, FIELDS - 1))
            self.rule_lines_from(self.row - 1)
        else:
            self.line((caption, CAPTION), (text, style), spans=(1, FIELDS - 1))

    def names(self, *pairs: tuple[str, str]) -> None:
        """Named texts with their captions. These can be long, so one to a line."""
        for name, caption in pairs:
            self.remark(caption, shown(name))

    def paragraph(self, text: str, style: Style = look.NOTE, lines: int = 0) -> None:
        self.page.write(self.page.across(self.row), text, style, lines=lines)
        self.row += 1

    def figures(self, criteria: Sequence[Criterion], *, is_judged: bool) -> None:
        """With `is_judged`, only those that have a limit, and against it."""
        spans = (1,) * FIELDS if is_judged else (3, 1, 1, 1, 1)
        self.headings(
            "Statistic",
            "Count",
            "Estimate",
            LOWER,
            UPPER,
            *("Limit", "Result") * is_judged,
            spans=spans,
        )
        top = self.row
        for each in criteria:
            key, figure = (
                each.key,
                look.FIGURE.showing(look.PERCENT if each.is_percent else look.DECIMAL),
            )
            count = f'{key}_hits&" of "&{key}_total' if each.is_percent else '""'
            cells = [
                (each.label, replace(LABEL, bold=True)),
                (f'IF({key}_estimate="","",{count})', look.FIGURE),
                *((or_dash(f"{key}_{p}"), replace(figure, bold=p == "estimate")) for p in PARTS),
            ]
            if is_judged:
                bound = f'"{"at most" if each.is_ceiling else "at least"} "{figure.number_format}'
                cells.append((each.limit, figure.showing(bound)))
                cells.append(
                    (f'IF(verdict="INCOMPLETE",{NO_VALUE},{or_dash(f"{key}_result")})', look.FIGURE)
                )
                cells = [(f'IF({each.limit}="","",{text})', style) for text, style in cells]
                self.page.highlight_words(
                    self.fields(6, 6), {"Met": look.GOOD, "Not met": look.BAD}
                )
            self.optional_line(*((Formula(f"={text}"), s) for text, s in cells), spans=spans)
        self.rule_lines_from(top)

    def chart(self, workings: Workings, criteria: Sequence[Criterion]) -> None:
        estimates = [
            Estimate(
                Formula(f"={each.label}"),
                value=Formula(f"={each.key}_estimate"),
                low=Formula(f"={each.key}_low"),
                high=Formula(f"={each.key}_high"),
                limit=Formula(f"={each.limit}"),
            )
            for each in criteria
        ]
        workings.section("Chart")
        top = workings.take_rows(len(criteria) + 1)
        self.page.make_room(self.row, 32 * len(criteria) + 50)
        axis = "Agreement, with its confidence interval"
        add_interval_chart(
            self.page, self.page.across(self.row), estimates, workings.page, top, axis
        )
        self.row += 1
        self.paragraph(CHART_KEY, KEY)

    def banner(self, verdict: str, reason: str) -> None:
        """Write a verdict in its colour, beside its reason. Both are formulas."""
        cells = self.page.across(self.row)
        self.page.make_room(self.row, 54)
        self.line(
            (Formula(f"={verdict}"), Style(size=18, bold=True, align="center")),
            (Formula(f"={reason}"), Style(fit="wrap")),
            spans=(1, FIELDS - 1),
        )
        for word, tone in VERDICT_TONES.items():
            self.page.highlight(cells, f"$A${self.row - 1}={quoted(word)}", tone)

    def verdict(self) -> None:
        self.banner("verdict", "verdict_reason")
        how = first_of(
            ("NOT(can_compute)", '""'),
            (
                "NOT(add_in_answers)",
                '"Calculated by plain formulas alone. The kappa_xl add-in did not check them."',
            ),
            (
                "add_in_agrees",
                '"Calculated by plain formulas, and checked by the kappa_xl add-in."',
            ),
            otherwise='"Calculated by plain formulas. The kappa_xl add-in does not confirm them."',
        )
        self.paragraph(Formula(f'=IFERROR({how},"")'), replace(look.NOTE, vertical="center"))

    def source(self, entries: Entries) -> None:
        """Only a person can tell whether columns with no headings are the right way round."""
        row = "MAX(first_row,INT(INDEX(list_places,1)/100))"  # one on which they differ
        texts = [
            f'IFERROR({tidied(f"INDEX({column(at)},{row})")},"")'
            for at in (1, entries.first_result, entries.first_result + 1)
        ]
        first = ", ".join(
            f"{role.lower()[0]}{role[1:]} {in_quotes('{' + text + '}')}"
            for (role, _), text in zip(entries.raters, texts[1:], strict=False)
        )
        source = first_of(
            ("is_typed", '"Typed as counts, with no list to check them against."'),
            ("results_entered=0", NO_VALUE),
            ("has_headings", '"Rows, pasted with their headings."'),
            otherwise=sentence(
                f"Rows with no headings, so check their order. For {{{texts[0]}}}: {first}."
            ),
        )
        self.remark("The data", Formula(f"={source}"), lines=2)

    def close(self, methods: str, lines: int, approval: str) -> None:
        """End with the methods, in the form of `sentence`, comments, and the lines to sign on."""
        self.section("Methods, comments and approval")
        self.paragraph(
            said(methods),
            replace(look.NOTE, vertical="center"),
            lines,
        )
        self.page.make_room(self.row, 42)
        self.page.name("enter_comments", area(self.row, self._starts[1]))
        typed = replace(look.INPUT, fit="wrap", vertical="top", number_format=look.AS_TYPED)
        rule = DataValidation("textLength", operator="lessThanOrEqual", formula1=_LONGEST_COMMENT)
        restrict(
            self.page,
            self.fields(1, FIELDS - 1),
            rule,
            f"Use at most {_LONGEST_COMMENT} characters.",
        )
        self.line(("Comments", CAPTION), (None, typed), spans=(1, FIELDS - 1))
        self.page.make_room(self.row, 20)
        box = "\N{BALLOT BOX}"
        self.paragraph(
            f"I have reviewed this study and its data. {approval}    {box} Yes    {box} No",
            Style(fit="wrap"),
        )
        self.signatures("Performed by", "Approved by")

    def signatures(self, *roles: str) -> None:
        blank = Style(border="under", border_colour=look.GREY, vertical="bottom", fit="shrink")
        typed = replace(blank, locked=False)
        for role in roles:
            self.page.make_room(self.row, 22)
            self.line((None, typed), (None, blank), (None, typed), spans=(2, 3, 2))
            self.line(
                *((text, KEY) for text in (f"{role} (name)", "Signature", "Date")), spans=(2, 3, 2)
            )
        self.paragraph(_RECORD, replace(look.NOTE, italic=True))
