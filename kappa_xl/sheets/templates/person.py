"""The page of a competency record that one person signs."""

from dataclasses import replace

from openpyxl import Workbook
from openpyxl.worksheet.datavalidation import DataValidation

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Formula, area
from kappa_xl.sheets.templates import members
from kappa_xl.sheets.templates.counting import results_of
from kappa_xl.sheets.templates.data import Entries, column
from kappa_xl.sheets.templates.listing import shortened
from kappa_xl.sheets.templates.members import Members
from kappa_xl.sheets.templates.phrases import (
    NO_VALUE,
    as_decimal,
    as_percent,
    between,
    first_of,
    key_of,
    sentence,
    text_or_date,
)
from kappa_xl.sheets.templates.plan import TYPED, restrict
from kappa_xl.sheets.templates.summary import CAPTION, Form, said
from kappa_xl.sheets.templates.workings import Workings

_MISSES_SHOWN = 12
_SPANS = (1, 1, 1, 4)
_CELL = replace(look.LABEL, align="center")


def add_person(
    workbook: Workbook, workings: Workings, entries: Entries, people: Members, limits: Formula
) -> None:
    """Write the page. With nobody chosen it is that of the first person."""
    form = Form(workbook, "Person", "Competency of one person")
    form.page.name("enter_person", area(form.row, 2))
    rule = DataValidation("list", "declared_people")
    restrict(form.page, area(form.row, 2), rule, "Choose a person from the drop-down list.")
    form.line(("Choose the person", CAPTION), (None, TYPED), spans=(1, 6))
    workings.section("The person on the page")
    workings.alias("declared_people", "Everyone", between("people_texts", 1, "MAX(1,people_count)"))
    found = f"IFERROR(MATCH({key_of('enter_person')},{key_of('people_texts')},0),0)"
    workings.array("person_found", "Their number, or 0", f'IF(enter_person="",1,{found})')
    own = people.own(workings.define("person", "Their number", "MAX(1,person_found)"))

    def of_person(text: str) -> Formula:
        return Formula(f'=IF(OR(person_found=0,{own("outcome")}=""),{NO_VALUE},{text})')

    reason = first_of(
        ("person_found=0", '"Choose a person who is on the Lists sheet."'),
        ("NOT(each_has_a_verdict)", "verdict_reason"),
        (f'{own("lack")}<>""', f'{own("lack")}&"."'),
        (f'{own("outcome")}="PASS"', '"Every acceptance limit is met."'),
        (f'{own("outcome")}="FAIL"', '"Not every acceptance limit is met."'),
        otherwise='"The limit on kappa needs the kappa_xl add-in."',
    )
    form.banner(f'IF(person_found=0,"INCOMPLETE",{members.verdict_of(own)})', reason)
    form.remark("Name", Formula(f"=IF(person_found=0,{NO_VALUE},{own('texts')})"))
    for caption, name, lines in (
        ("Date", "people_dates", 1),
        ("Retraining", "people_retraining", 2),
    ):
        form.remark(caption, of_person(text_or_date(f"INDEX({name},person+1)")), lines)
    form.names(("key_name", "The key"))
    form.section("Results against the plan")
    form.remark("Limits", limits, lines=2)
    agreement = (
        f"{{{own('hits')}}} of {{items_used}}: {{{as_percent(own('share'))}}}, with a lower "
        f"confidence limit of {{{as_percent(own('low'))}}}"
    )
    kappa = f'IF({own("kappa")}="",{NO_VALUE},{as_decimal(own("kappa"))})'
    kappa_low = as_decimal(own("kappa_low"))
    kappa += f'&IF({own("kappa_low")}="","",", with a lower confidence limit of "&{kappa_low})'
    for caption, figure in (
        ("Agreement with the key", sentence(agreement)),
        ("Weakest result", own("weakest_text")),
        ("Kappa", kappa),
    ):
        form.remark(caption, of_person(f"IF({own('blanks')}>0,{NO_VALUE},{figure})"))
    _add_misses(form, workings, entries, own)
    form.section("Signatures")
    form.signatures("The person", "Assessed by")


def _add_misses(form: Form, workings: Workings, entries: Entries, own: members.Own) -> None:
    labels = entries.labels
    theirs, key = (labels.categories_of(results_of(at)) for at in ("MIN(person+1,raters_used)", 1))
    rows = f"IF(({theirs}<>{key})*({theirs}<>{labels.blank}),ROW(item_ids))"
    workings.block("miss_lines", "Lines", _MISSES_SHOWN, 1, lambda line, _: line)
    found = f"IF(person_found=0,0,IFERROR(SMALL({rows},miss_lines),0))"
    workings.array("miss_rows", "The rows of their misses", found, _MISSES_SHOWN)
    count = workings.define("person_misses", "How many", f"(person_found>0)*N({own('misses')})")
    form.section("Misses")
    form.headings("Sample id", "Their result", "The key", "Note or resolution", spans=_SPANS)
    top = form.row
    for line in range(1, _MISSES_SHOWN + 1):
        row = f"INDEX(miss_rows,{line})"
        cells = (
            (f"INDEX({column(1)},{row})", look.LABEL),
            (f"INDEX(data_columns,{row},person+2)", _CELL),
            (f"INDEX({column(2)},{row})", _CELL),
            (shortened(f"INDEX({column(entries.note_column)},{row})"), look.LABEL),
        )
        form.page.make_room(form.row, 27)
        texts = (
            (Formula(f'=IF({row}=0,"",IFERROR({text}&"",""))'), style) for text, style in cells
        )
        form.optional_line(*texts, spans=_SPANS)
    form.rule_lines_from(top)
    more = f'IF({count}>{_MISSES_SHOWN}," The Misses sheet has them all.","")'
    form.paragraph(said(f"In all: {{{count}}}.{{{more}}}"))
