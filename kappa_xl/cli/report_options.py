"""The options of kappa-xl report as a Setup, and a Setup as options."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import click

from kappa_xl.core.accuracy import as_prevalence
from kappa_xl.reading.applying.wide import nameless_code
from kappa_xl.reading.cells import read_level, read_number
from kappa_xl.reading.doubts import Topic
from kappa_xl.reading.frame import Frame
from kappa_xl.reading.labels import label_key
from kappa_xl.reading.proposing import Proposal
from kappa_xl.reading.row_lists import read_rows, rows_as_text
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

# The word "ratings" also confirms the data as they stand.
LAYOUTS = {
    "table": Layout.TABLE,
    "ratings": Layout.LIST,
    "counts": Layout.COUNTS,
    "raters-in-rows": Layout.RATERS_IN_ROWS,
}
_SEPARATORS = {"tab": "\t", "space": " "}
_ROLES = {
    "item": Role.ITEM,
    "rater": Role.RATER,
    "by": Role.GROUP,
    "cluster": Role.CLUSTER,
    "trial": Role.TRIAL,
    "count": Role.FREQUENCY,
    "reference": Role.REFERENCE,
}


def setup_from(options: Mapping[str, Any]) -> Setup:
    """Return the Setup that the options give. The rest is left to be proposed."""
    layouts = [LAYOUTS[word] for word in dict.fromkeys(options["layout"])]
    others = [layout for layout in layouts if layout is not Layout.LIST]
    if len(others) > 1:
        raise click.UsageError("Give one --layout, or one together with --layout ratings.")
    layout = next(iter(others or layouts), None)
    labels = Labels(
        categories=tuple(_listed(options["categories"] or "")),
        missing=tuple(label for given in options["missing"] for label in _listed(given)),
        same=tuple(_pair(given) for given in options["same"]),
        split=_mark(options["split"]),
        sets=_mark(options["sets"]),
    )
    return Setup(
        sources=tuple(_sources(options, layout)),
        typed_counts=options["table"],
        layout=layout,
        where=tuple(_pair(given) for given in options["where"]),
        repeats=options["repeats"] and Repeats(options["repeats"]),
        join=options["join"] and Join(options["join"]),
        only_complete_items=options["complete"],
        labels=labels,
        analysis=_analysis(options, labels),
        is_confirmed=Layout.LIST in layouts,
    )


def source_from(options: Mapping[str, Any], layout: Layout | None) -> Source:
    """Return what the options say of every source. It has no file and no sheet."""
    heading_rows, skipped = options["heading_row"], options["skip_rows"]
    return Source(
        "",
        cells=options["cells"],
        encoding=options["encoding"],
        separator=options["separator"] and _separator(options["separator"]),
        decimal=options["decimal"] and DecimalMark(options["decimal"]),
        heading_rows=heading_rows and read_rows(heading_rows, "--heading-row"),
        skipped_rows=skipped and read_rows(skipped, "--skip-rows"),
        columns=tuple(_columns(options, layout)),
    )


def _sources(options: Mapping[str, Any], layout: Layout | None) -> Iterator[Source]:
    source = source_from(options, layout)
    if options["table"] is not None and (options["sheets"] or source != Source("")):
        raise click.UsageError("Typed counts have no sheet, range, rows or columns to name.")
    for file in options["files"]:
        for sheet in options["sheets"] or [None]:
            yield replace(source, file=str(file), sheet=sheet)


def _columns(options: Mapping[str, Any], layout: Layout | None) -> Iterator[ColumnRole]:
    for option, role in _ROLES.items():
        given = options[option]
        names = given if isinstance(given, tuple) else [] if given is None else [given]
        yield from (ColumnRole(name, role) for name in names)
    is_by_row = options["rater"] or len(options["files"]) > 1 or len(options["sheets"]) > 1
    if options["raters"] and (options["labels"] or is_by_row):
        raise click.UsageError("With a row or a file for each rater, give --label, not --raters.")
    role = Role.CATEGORY if layout is Layout.COUNTS else Role.RATINGS
    codes = [*map(_listed, options["raters"]), *([name] for name in options["labels"])]
    for number, names in enumerate(codes, 1):
        code = "" if role is Role.CATEGORY else nameless_code(number)
        yield from (ColumnRole(name, role, code) for name in names)


def _analysis(options: Mapping[str, Any], labels: Labels) -> Analysis:
    positive, prevalence = options["positive"], options["prevalence"]
    return Analysis(
        weights=options["weights"],
        level=read_level(options["level"]),
        method=options["method"],
        metric=options["metric"],
        icc_form=options["icc"],
        minimum=options["minimum"],
        positive=positive and labels.final_label(positive),
        prevalence=None
        if prevalence is None
        else as_prevalence(read_number(prevalence, "prevalence")),
    )


def _listed(text: str) -> list[str]:
    """Return the values of a list with commas. One that holds a comma stands in double quotes."""
    return [value for row in csv.reader(text.splitlines(), skipinitialspace=True) for value in row]


def _pair(text: str) -> tuple[str, str]:
    left, sign, right = text.partition("=")
    if not (left.strip() and sign and right.strip()):
        raise click.UsageError(f"{text!r} must be two words with = between them, as in Maybe=Yes.")
    return left, right


def _mark(text: str | None) -> str | None:
    return text and text.replace("\\n", "\n")


def _separator(text: str) -> str:
    mark = _SEPARATORS.get(text.lower(), text.replace("\\t", "\t"))
    if len(mark) != 1 or mark in '"\r\n':
        raise click.UsageError("--separator is one character, or tab or space.")
    return mark


def accepting_options(proposal: Proposal, given: Setup) -> dict[str, list[str]]:
    """Return the options that settle every doubt as proposed, each with its values.

    They take the place of those that the user gave under the same flags.
    """
    setup, source = proposal.setup, proposal.setup.sources[0]
    topics = {doubt.topic for doubt in proposal.doubts}
    options: dict[str, list[str]] = {}
    if Topic.SHEETS in topics:
        options["--sheet"] = list(dict.fromkeys(each.sheet for each in setup.sources if each.sheet))
    if Topic.SEPARATOR in topics:
        words = {mark: word for word, mark in _SEPARATORS.items()}
        options["--separator"] = [words.get(source.separator or "", source.separator or "")]
    if Topic.DECIMAL in topics:
        options["--decimal"] = [str(source.decimal)]
    if topics & {Topic.HEADINGS, Topic.ROWS}:
        options["--heading-row"] = [rows_as_text(source.heading_rows or ()) or "0"]
    if Topic.ROWS in topics:
        options["--skip-rows"] = [rows_as_text(source.skipped_rows or ()) or "0"]
    if Topic.TABLE in topics and source.cells:
        options["--range"] = [source.cells]
    if Topic.JOIN in topics:
        options["--join"] = [str(setup.join)]
    if setup.repeats:
        options["--repeats"] = [str(setup.repeats)]
    if layouts := _layout_words(proposal, given):
        options["--layout"] = layouts
    if proposal.frames:
        options |= _column_options(proposal)
    return options | _label_options(setup, given)


def _layout_words(proposal: Proposal, given: Setup) -> list[str]:
    setup, topics = proposal.setup, {doubt.topic for doubt in proposal.doubts}
    words = [word for word, layout in LAYOUTS.items() if layout is setup.layout]
    is_plain_table = setup.layout is Layout.TABLE and not topics & {Topic.TABLE, Topic.LABELS}
    if setup.layout is Layout.LIST or is_plain_table:
        words = [] if given.layout is not Layout.TABLE else words
    if given.is_confirmed or Topic.CONFIRMATION in topics:
        words.append("ratings")
    return words


def _column_options(proposal: Proposal) -> dict[str, list[str]]:
    setup, source, frame = proposal.setup, proposal.setup.sources[0], proposal.frames[0]
    options = {
        f"--{option}": [_name(proposal, each) for each in source.having(role)]
        for option, role in _ROLES.items()
    }
    if setup.layout is Layout.RATERS_IN_ROWS:
        options["--rater"] = []
    if len(setup.sources) > 1 or options["--rater"]:
        options["--label"] = [_name(proposal, each) for each in source.having(Role.RATINGS)]
        return options
    rated = source.having(Role.RATINGS, Role.CATEGORY)
    options["--label"] = []
    options["--raters"] = [
        _as_list(frame.names(frame.lettered(each.name for each in columns)))
        for _, columns in groupby(rated, key=lambda each: each.code)
    ]
    return options


def _name(proposal: Proposal, column: ColumnRole) -> str:
    """Return the heading by which every source has this column, or else its letter."""
    frames: Sequence[Frame] = proposal.frames
    [name] = frames[0].names(frames[0].lettered([column.name]))
    has_it = (label_key(name) in {label_key(c.heading) for c in each.columns} for each in frames)
    return name if all(has_it) else column.name


def _label_options(setup: Setup, given: Setup) -> dict[str, list[str]]:
    labels, analysis, options = setup.labels, setup.analysis, {}
    if labels.categories != given.labels.categories:
        options["--categories"] = [_as_list(labels.categories)]
    if labels.missing != given.labels.missing:
        options["--missing"] = [_as_list(labels.missing)]
    if labels.same != given.labels.same:
        options["--same"] = [" ".join(f"{a}={b}".splitlines()) for a, b in labels.same]
    if labels.split != given.labels.split:
        options["--split"] = [str(labels.split).replace("\n", "\\n")]
    if analysis.icc_form != given.analysis.icc_form:
        options["--icc"] = [str(analysis.icc_form)]
    if analysis.metric != given.analysis.metric:
        options["--metric"] = [str(analysis.metric)]
    return options


def _as_list(values: Sequence[str]) -> str:
    csv.writer(line := io.StringIO(), lineterminator="").writerow(values)
    return line.getvalue()
