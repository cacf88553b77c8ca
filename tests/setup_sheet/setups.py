"""Any whole Setup, with awkward texts, and the way from one to a workbook and back."""

from dataclasses import replace

from hypothesis import strategies as st

from kappa_xl.core.icc import FORMS
from kappa_xl.reading.cells import ERROR_VALUES
from kappa_xl.reading.labels import BLANK, NOT_RATED, label_key
from kappa_xl.reading.setup import (
    Analysis,
    ColumnRole,
    DecimalMark,
    Join,
    Labels,
    Layout,
    Repeats,
    Role,
    Setup,
    Source,
)
from kappa_xl.reading.sheet import column_letter
from kappa_xl.reading.sources.workbook import WorkbookFile
from kappa_xl.setup_sheet import form
from kappa_xl.setup_sheet.drawing import Offers
from kappa_xl.setup_sheet.filling import Contents, fill_in
from kappa_xl.setup_sheet.parsing import setup_in
from kappa_xl.setup_sheet.workbook import form_workbook

AWKWARD = [
    *("1/2", "01", "=x", "a, b", "+", "-", "'quoted", '"x"', "#1", "TRUE", "1e3", "1.10", "50%"),
    *("2026-01-02", "@home", "_x0041_", "a  b", "two\nlines", "\x1b[31m", "陽性", "😀", "<b>&"),
]
# On the sheet these have a meaning of their own.
CHOICES = (BLANK, form.ITSELF, form.NOT_RATED_CHOICE, *map(label_key, ERROR_VALUES))
ANY_TEXT = st.text(st.characters(categories="LNPS"), min_size=1, max_size=8)
TEXTS = st.sampled_from(AWKWARD) | ANY_TEXT.filter(
    lambda text: label_key(text) not in {*NOT_RATED, *CHOICES}
)
MAYBE_TEXT = st.just("") | TEXTS
ROWS = st.sets(st.integers(1, 40), max_size=5).map(sorted).map(tuple)


def maybe(strategy):
    return st.none() | strategy


def texts(draw, least, most):
    return draw(st.lists(TEXTS, min_size=least, max_size=most, unique_by=label_key))


@st.composite
def labels(draw, marks):
    names = texts(draw, 0, 8)
    first, second = sorted(draw(st.integers(0, len(names))) for _ in range(2))
    categories, missing, merged = names[:first], names[first:second], names[second:]
    same = [(label, draw(st.sampled_from(categories))) for label in merged if categories]
    if categories and draw(st.booleans()):
        extra = draw(st.sampled_from([BLANK, "NA"]))
        if draw(st.booleans()):
            categories.append(extra)
        else:
            same.append((extra, categories[0]))
    return Labels(tuple(categories), tuple(missing), tuple(same), **marks)


@st.composite
def columns(draw, codes, others):
    """The roles in the order of `Role`, and within one role in any order."""
    roles = [(Role.RATINGS, code) for code in codes for _ in range(draw(st.integers(1, 3)))]
    roles += [(role, "") for role in others if draw(st.booleans())]
    places = draw(st.permutations(range(20, 20 + len(roles))))
    return tuple(
        ColumnRole(
            column_letter(place),
            role,
            code,
            draw(MAYBE_TEXT),
            draw(MAYBE_TEXT) if role is Role.RATINGS else "",
        )
        for place, (role, code) in zip(places, roles, strict=True)
    )


@st.composite
def sources(draw, count, columns):
    found = []
    for name in texts(draw, count, count):
        source = Source(
            name.replace("/", "-") + ".x",
            cells=draw(maybe(st.sampled_from(["B3:F7", "3:20", "B:D"]))),
            heading_rows=draw(ROWS) if columns is not None else None,
            skipped_rows=draw(ROWS),
            columns=draw(columns) if columns is not None else (),
        )
        if draw(st.booleans()):
            source = replace(source, sheet=draw(TEXTS))
        else:
            source = replace(
                source,
                encoding=draw(st.sampled_from(["utf-8", "cp1252"])),
                separator=draw(st.sampled_from(",;\t |=")),
                decimal=draw(maybe(st.sampled_from(DecimalMark))),
            )
        found.append(source)
    return tuple(found)


@st.composite
def analyses(draw):
    analysis = Analysis(
        weights=draw(st.sampled_from(["none", "linear", "quadratic"])),
        level=draw(st.sampled_from([0.95, 0.9, 0.99, 0.975, 0.8333])),
        method=draw(st.sampled_from(["auto", "wald", "score", "beta", "t"])),
        metric=draw(maybe(st.sampled_from(["nominal", "ordinal", "interval", "ratio"]))),
        icc_form=draw(maybe(st.sampled_from(list(FORMS)))),
        minimum=draw(maybe(st.integers(-1000, 1000).map(lambda n: n / 1000))),
        prevalence=draw(maybe(st.integers(1, 9999).map(lambda n: n / 10_000))),
    )
    # Weights have no meaning for measurements.
    return replace(analysis, weights="none") if analysis.are_measurements else analysis


@st.composite
def setups(draw):
    layout = draw(st.sampled_from([None, *Layout, Layout.LIST, Layout.LIST]))
    setup = Setup(layout=layout, analysis=draw(analyses()), is_confirmed=draw(st.booleans()))
    if layout is None:
        return replace(setup, typed_counts="20 5; 10 15", labels=draw(labels({})))
    if layout is Layout.TABLE:
        return replace(setup, sources=draw(sources(1, None)), labels=draw(labels({})))
    if layout is Layout.COUNTS:
        counted = columns([], [Role.ITEM, *[Role.CATEGORY] * 4])
        return replace(setup, sources=draw(sources(1, counted)), labels=draw(labels({})))
    codes = texts(draw, 1, 3) if draw(st.booleans()) else [""]
    count = draw(st.integers(1, 3)) if codes != [""] else 1
    others = [
        Role.REFERENCE,
        Role.ITEM,
        Role.ITEM,
        Role.TRIAL,
        Role.GROUP,
        Role.CLUSTER,
        Role.FREQUENCY,
        Role.NOT_USED,
    ]
    if codes != [""]:
        others.insert(3, Role.RATER)
    mark = draw(st.sampled_from([";", ",", "\n", " ", "+"]))
    marks = draw(st.sampled_from([{}, {"split": mark}, {"sets": mark}]))
    setup = replace(
        setup,
        sources=draw(sources(count, columns(codes, others))),
        where=tuple(draw(st.lists(st.tuples(TEXTS, TEXTS), max_size=2))),
        repeats=draw(maybe(st.sampled_from(Repeats))),
        join=draw(maybe(st.sampled_from(Join))),
        only_complete_items=draw(st.booleans()),
        labels=Labels(**marks),
        labels_by_code={code: draw(labels(marks)) for code in codes},
    )
    positive = draw(st.sampled_from([None, "=positive"]))
    has_reference = setup.has(Role.REFERENCE)
    analysis = replace(setup.analysis, positive=positive, has_reference=has_reference)
    first_rater = draw(maybe(TEXTS)) if setup.has(Role.RATER) else None
    return replace(setup, analysis=analysis, first_rater=first_rater)


def written(setup):
    sheet = fill_in(setup, Contents())
    sheet.rows.append(form.Row(form.SEEN))
    return form_workbook(sheet, Offers())


def read(path):
    """The Setup in a file. Only within one role does the order of the columns mean anything."""
    setup = setup_in(form.read_form(WorkbookFile(path).cells("Setup")))
    by_role = (
        replace(source, columns=tuple(c for role in Role for c in source.having(role)))
        for source in setup.sources
    )
    return replace(setup, sources=tuple(by_role))
