"""The Setup of --setup, with the files and the options that override it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from kappa_xl.cli.console import Refusal
from kappa_xl.cli.report_options import source_from
from kappa_xl.core.options import quoted
from kappa_xl.reading.doubts import Seen
from kappa_xl.reading.labels import label_key
from kappa_xl.reading.proposing import Proposal
from kappa_xl.reading.setup import Labels, Layout, Setup, Source
from kappa_xl.reading.sources.store import Files, is_workbook, naming
from kappa_xl.reading.sources.text import SEPARATORS
from kappa_xl.reading.sources.workbook import WorkbookFile
from kappa_xl.setup_sheet import form
from kappa_xl.setup_sheet.parsing import Earlier, SavedSetup, parse
from kappa_xl.setup_sheet.rerun import rerun

# The field of the Analysis that each option sets.
_OF_THE_ANALYSIS = {
    **{name: name for name in ("weights", "level", "method", "metric")},
    **{name: name for name in ("minimum", "positive", "prevalence")},
    "icc": "icc_form",
}
_OF_A_SOURCE = ("cells", "encoding", "separator", "decimal", "heading_rows", "skipped_rows")


def rerun_with_options(
    options: Mapping[str, Any], given: Setup, store: Files
) -> tuple[Proposal, Seen]:
    """Return the proposal for the saved Setup, and what was seen on it. `given` overrides it."""
    path = options["setup_file"]
    with naming(str(path), store):
        saved = parse(form.read_form(WorkbookFile(path).cells(form.SHEET)))
    layout = _layout(given, saved.setup)
    overrides = source_from(options, layout)
    if given.typed_counts is None:
        saved = _with_files(saved, options["files"], options["sheets"], path.parent)
    sources = [_overridden(source, overrides) for source in saved.setup.sources]
    setup = replace(
        saved.setup,
        sources=() if given.typed_counts else tuple(sources),
        typed_counts=given.typed_counts or saved.setup.typed_counts,
        layout=layout,
        where=given.where or saved.setup.where,
        repeats=given.repeats or saved.setup.repeats,
        join=given.join or saved.setup.join,
        only_complete_items=given.only_complete_items or saved.setup.only_complete_items,
        is_confirmed=given.is_confirmed or saved.setup.is_confirmed,
        analysis=replace(saved.setup.analysis, **_analysis_given(given)),
    ).with_labels(partial(_labels_overridden, given=given.labels))
    seen = _with_labels_seen(saved.seen, given.labels)
    return rerun(replace(saved, setup=setup, seen=seen), store, overrides.columns), seen


def _layout(given: Setup, saved: Setup) -> Layout | None:
    """The word "ratings" only confirms the data, unless they were read as a count table."""
    if given.layout is Layout.LIST and saved.layout is not Layout.TABLE:
        return saved.layout
    return given.layout or saved.layout


def _analysis_given(given: Setup) -> dict[str, Any]:
    context = click.get_current_context()
    return {
        field: getattr(given.analysis, field)
        for option, field in _OF_THE_ANALYSIS.items()
        if context.get_parameter_source(option) is ParameterSource.COMMANDLINE
    }


def _with_files(
    saved: SavedSetup, files: Sequence[Path], sheets: Sequence[str], folder: Path
) -> SavedSetup:
    """Return the saved Setup for these files, or else for those of its names in its folder."""
    if saved.setup.typed_counts is not None and files:
        raise Refusal("This Setup has typed counts, and so says nothing about a file.")
    pairs = list(zip(saved.setup.sources, saved.earlier, strict=True))
    names = list(dict.fromkeys(source.file for source in saved.setup.sources))
    if files:
        pairs = [(_for_another_file(source), earlier) for source, earlier in pairs]
    files = files or [_beside_the_setup(name, folder) for name in names]
    if sorted(file.name for file in files) == sorted(names):
        files = sorted(files, key=lambda file: names.index(file.name))
    moved: list[tuple[Source, Earlier]] = []
    for at, file in enumerate(files):
        # More raters' files are read as the first one is.
        name = names[at] if at < len(names) else names[0]
        own = [pair for pair in pairs if pair[0].file == name]
        if sheets:
            by_sheet = {label_key(pair[0].sheet): pair for pair in own}
            found = (by_sheet.get(label_key(sheet), own[0]) for sheet in sheets)
            own = [(replace(s, sheet=n), e) for (s, e), n in zip(found, sheets, strict=True)]
        elif len(files) > len(names) and len(own) > 1:  # a file for each rater, who had a sheet
            own = [(replace(own[0][0], sheet=None), own[0][1])]
        moved += [(_in_file(source, file), earlier) for source, earlier in own]
    setup = replace(saved.setup, sources=tuple(source for source, _ in moved))
    return replace(saved, setup=setup, earlier=[earlier for _, earlier in moved])


def _beside_the_setup(name: str, folder: Path) -> Path:
    """A cell's text must not lead to any other folder."""
    path = folder / name
    if path.name != name or not path.is_file():
        raise Refusal(f"{quoted(name)} is not in the Setup's folder; give the data as a FILE.")
    return path


def _for_another_file(source: Source) -> Source:
    """Return the source without what any file shows of itself, since this one may differ."""
    is_unicode = (source.encoding or "").lower().startswith("utf")
    return replace(
        source,
        encoding=None if is_unicode else source.encoding,
        separator=None if source.separator in tuple(SEPARATORS) else source.separator,
    )


def _in_file(source: Source, file: Path) -> Source:
    if is_workbook(str(file)):
        return replace(source, file=str(file), encoding=None, separator=None, decimal=None)
    return replace(source, file=str(file), sheet=None)


def _overridden(source: Source, given: Source) -> Source:
    fields = {name: getattr(given, name) for name in _OF_A_SOURCE}
    return replace(source, **{name: value for name, value in fields.items() if value is not None})


def _labels_overridden(saved: Labels, given: Labels) -> Labels:
    """Return the saved labels, with what the options say of any label in place of its own fate."""
    merged = [label for label, _ in given.same]
    dropped = set(map(label_key, (*given.missing, *merged)))
    named = dropped | set(map(label_key, given.categories))
    categories = tuple(label for label in saved.categories if label_key(label) not in dropped)
    has_marks = given.split or given.sets
    return Labels(
        categories=given.categories or categories,
        missing=(*(x for x in saved.missing if label_key(x) not in named), *given.missing),
        same=(*(pair for pair in saved.same if label_key(pair[0]) not in named), *given.same),
        split=given.split if has_marks else saved.split,
        sets=given.sets if has_marks else saved.sets,
    )


def _with_labels_seen(seen: Seen, given: Labels) -> Seen:
    """A label that an option names is not new to the user."""
    named = (*given.categories, *given.missing, *(label for pair in given.same for label in pair))
    keys = frozenset(map(label_key, named))
    return replace(seen, labels={code: own | keys for code, own in seen.labels.items()})
