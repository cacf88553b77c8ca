"""What kappa-xl report does with its options."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import click
from rich.progress import Progress

from kappa_xl.catalogue.report import report
from kappa_xl.cli.console import CANNOT_COMPUTE, CHECK_FAILED, Refusal, notes, results
from kappa_xl.cli.proposal import shown
from kappa_xl.cli.report_options import setup_from
from kappa_xl.files.atomic import write_as_private_as
from kappa_xl.reading.doubts import Seen
from kappa_xl.reading.proposing import Proposal, propose
from kappa_xl.reading.setup import Setup
from kappa_xl.reading.sources.store import Files
from kappa_xl.render.as_json import as_json
from kappa_xl.render.document import Document
from kappa_xl.render.terminal import print_document, printable


class _Reading(NamedTuple):
    given: Setup
    proposal: Proposal
    store: Files
    # What was shown on the saved Setup, if there is one.
    seen: Seen | None = None

    @property
    def files(self) -> list[Path]:
        return [Path(source.file) for source in self.proposal.setup.sources]


def run(options: Mapping[str, Any]) -> None:
    """Print the report, or write the Setup. Raises SystemExit unless all is well."""
    _check_options(options)
    with Progress(console=notes, transient=True, disable=not notes.is_terminal) as progress:
        task = progress.add_task("Reading", total=None)
        store = Files(lambda share: progress.update(task, total=1, completed=share))
        reading = _read(options, store)
        document = None if options["write_setup"] else _analyse(reading, progress)
    # The workbook comes first, since a reader such as `head` may end the printing early.
    out = options["out"] or options["write_setup"]
    if out:
        _check_is_not_read(out, reading.files)
        write_as_private_as(_inputs(options, reading), out, _workbook(reading, document))
    if document and options["as_json"]:
        click.echo(json.dumps(as_json(document), indent=2, allow_nan=False))
    elif document:
        print_document(results, document)
    if out:
        notes.print(f"Wrote {out}")
    if document:
        _exit_by_results(document)


def _check_options(options: Mapping[str, Any]) -> None:
    has_files, has_counts = bool(options["files"]), options["table"] is not None
    if has_files == has_counts and (has_files or not options["setup_file"]):
        raise click.UsageError('Give a FILE or else --table, as in --table "20 5; 10 15".')
    if options["write_setup"] and (options["out"] or options["as_json"]):
        raise click.UsageError("--write-setup stops before any results, so omit --out and --json.")
    for flag, out in (("--out", options["out"]), ("--write-setup", options["write_setup"])):
        if out is None:
            continue
        if out.suffix.lower() != ".xlsx":
            raise Refusal(f"{flag} writes a workbook, so {out} must end in .xlsx.")
        if not out.parent.is_dir():
            raise Refusal(f"There is no folder {out.parent} to write the report in.")
        _check_is_not_read(out, options["files"])
        if out.exists() and not options["overwrite"]:
            raise Refusal(f"{out} exists; give {flag} another name, or add --overwrite.")


def _check_is_not_read(out: Path, files: Sequence[Path]) -> None:
    if out.exists() and any(map(out.samefile, files)):
        raise Refusal(f"{out} is the file being read; give the new workbook another name.")


def _inputs(options: Mapping[str, Any], reading: _Reading) -> list[Path]:
    return reading.files or ([options["setup_file"]] if options["setup_file"] else [])


def _read(options: Mapping[str, Any], store: Files) -> _Reading:
    given = setup_from(options)
    if options["setup_file"]:
        from kappa_xl.cli.saved_setup import rerun_with_options  # slow to import

        proposal, seen = rerun_with_options(options, given, store)
        return _Reading(given, proposal, store, seen)
    proposal = propose(given, store)
    # An obstacle is shown on a Setup sheet, unless it lies in the names of the columns.
    is_shown = options["write_setup"] and not any(source.columns for source in given.sources)
    if proposal.obstacle and not is_shown and (options["write_setup"] or not proposal.doubts):
        raise Refusal(proposal.obstacle)
    return _Reading(given, proposal, store)


def _analyse(reading: _Reading, progress: Progress) -> Document:
    proposal = reading.proposal
    if proposal.study is None:
        raise Refusal(shown(proposal, reading.given, reading.store, click.get_current_context()))
    datasets = progress.track(proposal.study.datasets, description="Analysing")
    document = report(proposal.study, proposal.setup.analysis, datasets)
    return replace(document, data={**document.data, "setup": asdict(proposal.setup)})


def _workbook(reading: _Reading, document: Document | None) -> bytes:
    from kappa_xl.setup_sheet.drawing import Offers  # slow to import
    from kappa_xl.setup_sheet.workbook import proposal_workbook, report_workbook

    _, proposal, store, seen = reading
    files = dict.fromkeys(source.file for source in proposal.setup.sources)
    offers = Offers(sheets=[name for file in files for name in store.sheets_with_data(file)])
    if document is None:
        return proposal_workbook(proposal, store, offers, seen)
    return report_workbook(proposal, document, store, offers, seen)


def _exit_by_results(document: Document) -> None:
    undefined = [section for section in document.sections if section.main.estimate is None]
    for section in undefined:
        notes.print(printable(f"{section.name}: {section.main.reason}"))
    if undefined:
        raise SystemExit(CANNOT_COMPUTE)
    if any(section.verdict and not section.verdict.holds for section in document.sections):
        raise SystemExit(CHECK_FAILED)
