"""kappa-xl report"""

import csv
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kappa_xl.catalogue.inputs import Settings
from kappa_xl.cli.console import CANNOT_COMPUTE, CHECK_FAILED, Refusal, notes, results
from kappa_xl.cli.questions import asked
from kappa_xl.core.accuracy import as_prevalence
from kappa_xl.core.errors import Question
from kappa_xl.core.icc import FORMS
from kappa_xl.core.intervals import DEFAULT_LEVEL
from kappa_xl.core.many_raters import METRICS
from kappa_xl.core.weights import BUILT_IN
from kappa_xl.files.atomic import write_atomically
from kappa_xl.reading.cells import read_level, read_number
from kappa_xl.reading.coding import Use, codebook
from kappa_xl.reading.labels import label_key
from kappa_xl.reading.request import LAYOUTS, Request
from kappa_xl.render.terminal import print_document, printable

if TYPE_CHECKING:
    from kappa_xl.render.document import Document


def _words(*choices: str) -> click.Choice[str]:
    return click.Choice(choices, case_sensitive=False)


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--table", metavar="COUNTS", help='Counts in place of a file, as "20 5; 10 15".')
@click.option(
    "--sheet",
    "sheets",
    multiple=True,
    metavar="NAME",
    help="The sheet to read. Repeat it where each rater has one.",
)
@click.option("--range", "cells", metavar="B3:F7", help="The cells to read.")
@click.option("--layout", type=_words(*LAYOUTS), help="What the cells hold, if unclear.")
@click.option("--encoding", metavar="NAME", help="A text file's encoding, such as cp1252.")
@click.option(
    "--raters",
    multiple=True,
    metavar="A,B,C",
    help="The raters' columns, by heading or letter, or as B:H. Repeat it for each code.",
)
@click.option("--item", metavar="COLUMN", help="The column that names the items.")
@click.option("--rater", metavar="COLUMN", help="With one rating in each row: who gave it.")
@click.option(
    "--label",
    "labels",
    multiple=True,
    metavar="COLUMN",
    help="With a row for each rating or a file for each rater: the rating. Repeat for each code.",
)
@click.option("--by", metavar="COLUMN", help="Analyse each group in this column separately.")
@click.option("--count", metavar="COLUMN", help="How many items each row stands for.")
@click.option(
    "--split", metavar='";"', help=r"What separates several codes in a cell; \n is a line break."
)
@click.option("--same", multiple=True, metavar="Maybe=Yes", help="Read one label as another.")
@click.option("--categories", metavar="a,b,c", help="All the categories, in order.")
@click.option("--missing", multiple=True, metavar="99", help="Labels that mean not rated.")
@click.option(
    "--reference",
    metavar="COLUMN",
    help="The reference standard. Each rater is judged against it alone.",
)
@click.option(
    "--positive",
    metavar="LABEL",
    help="Give the first rater's PPA and NPA; with --reference, sensitivity and specificity.",
)
@click.option(
    "--prevalence",
    metavar="0.1",
    help="With --reference and --positive: give predictive values at this prevalence.",
)
@click.option("--weights", type=_words(*BUILT_IN), default="none", show_default=True)
@click.option("--metric", type=_words(*METRICS), help="Give Krippendorff's alpha with this metric.")
@click.option("--icc", type=_words(*FORMS), help="Give this form of the intraclass correlation.")
@click.option("--level", default=str(DEFAULT_LEVEL), metavar="LEVEL", show_default=True)
@click.option(
    "--method",
    type=_words("auto", "wald", "score", "beta", "t"),
    default="auto",
    help="The kind of interval, to match another program.",
)
@click.option(
    "--min",
    "minimum",
    type=float,
    metavar="0.6",
    help="Exit with 1 unless the lower limit of each main coefficient reaches this.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON for programs.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.xlsx",
    help="Also write the report as a workbook.",
)
@click.option("--overwrite", is_flag=True, help="Let --out replace a file.")
def report(**options: Any) -> None:
    """Report on the agreement in a file of ratings or counts.

    A .csv, .tsv, .xlsx, .xls or .ods file holds a count table, a column for each
    rater, or rows of item, rater and label. Several files hold one rater each.
    """
    from kappa_xl.render.as_json import as_json

    _check_combination(options)
    out = options["out"]
    if out:
        _check_destination(out, options["files"], overwrite=options["overwrite"])
    request, positive, prevalence = _request(options), options["positive"], options["prevalence"]
    settings = Settings(
        positive=positive and request.partners.get(label_key(positive), positive),
        has_reference=bool(request.reference),
        prevalence=prevalence and as_prevalence(read_number(prevalence, "prevalence")),
        level=read_level(options["level"]),
        icc_form=options["icc"],
        **{name: options[name] for name in ("weights", "method", "metric", "minimum")},
    )
    try:
        document = _run(options["files"], options["table"], request, settings)
    except Question as question:
        raise Refusal(asked(question, click.get_current_context())) from question
    if options["as_json"]:
        click.echo(json.dumps(as_json(document), indent=2, allow_nan=False))
    else:
        print_document(results, document)
    if out:
        from kappa_xl.render.workbook import as_workbook

        write_atomically(out, as_workbook(document))
        notes.print(f"Wrote {out}")
    undefined = [section for section in document.sections if section.main.estimate is None]
    for section in undefined:
        notes.print(printable(f"{section.name}: {section.main.reason}"))
    if undefined:
        raise SystemExit(CANNOT_COMPUTE)
    if any(section.verdict and not section.verdict.holds for section in document.sections):
        raise SystemExit(CHECK_FAILED)


def _run(files: Sequence[Path], table: str, request: Request, settings: Settings) -> "Document":
    from rich.progress import Progress

    from kappa_xl.catalogue.report import report as analyse
    from kappa_xl.reading.study import read_study, read_typed_table

    with Progress(console=notes, transient=True, disable=not notes.is_terminal) as progress:
        task = progress.add_task("Reading", total=None)

        def advance(share: float) -> None:
            progress.update(task, total=1, completed=share)

        study = (
            read_study(files, request, advance) if files else read_typed_table(table, request.book)
        )
        datasets = progress.track(study.datasets, description="Analysing")
        return analyse(study, settings, datasets)


def _request(options: dict[str, Any]) -> Request:
    missing = [label for given in options["missing"] for label in _split(given)]
    same = [given.partition("=")[::2] for given in options["same"]]
    if not all(label.strip() and partner.strip() for label, partner in same):
        raise click.UsageError("Give --same two labels, as in --same Maybe=Yes.")
    book = replace(
        codebook(_split(options["categories"] or ""), missing),
        use=Use.of(options["icc"] or options["metric"] or options["weights"]),
        is_confirmed=options["layout"] == "ratings",
    )
    options = options | {"split": options["split"] and options["split"].replace("\\n", "\n")}
    plain = "sheets cells encoding layout item rater labels by reference count split".split()  # noqa: SIM905
    raters = [_split(names) for names in options["raters"]]
    return Request(book, raters=raters, same=same, **{name: options[name] for name in plain})


def _split(text: str) -> list[str]:
    """A list with commas. A value that holds a comma goes in double quotes."""
    return [value for row in csv.reader(text.splitlines(), skipinitialspace=True) for value in row]


def _check_combination(options: dict[str, Any]) -> None:
    """An option that would have no effect is refused, since its user expects one."""
    if bool(options["files"]) == (options["table"] is not None):
        raise click.UsageError('Give a FILE or else --table, as in --table "20 5; 10 15".')
    is_per_rater = len(options["files"]) > 1 or len(options["sheets"]) > 1
    of_lists = "rater labels missing split same reference"
    of_items = f"{of_lists} raters item by count"
    for applies, what, useless in (
        (options["table"] is not None, "typed counts", f"{of_items} sheets cells encoding"),
        (options["layout"] == "table", "a table of counts", of_items),
        (options["layout"] == "counts", "counts by category", of_lists),
        (options["layout"] == "raters-in-rows", "raters in rows", "item rater labels by count"),
        (is_per_rater, "a file or a sheet for each rater", "raters rater count reference"),
        (options["rater"], "one rating in each row", "raters count reference"),
    ):
        for name in filter(options.get, useless.split() if applies else ()):
            flag = {"labels": "label", "cells": "range", "sheets": "sheet"}.get(name, name)
            raise click.UsageError(f"--{flag} does not apply to {what}.")
    if is_per_rater and options["layout"] not in (None, "ratings"):
        raise click.UsageError("This --layout does not apply to a file or a sheet for each rater.")
    for name in ("reference", "positive", "prevalence"):
        if options[name] is not None and not options[name].strip():
            raise click.UsageError(f"--{name} is empty.")
    if options["prevalence"] and not (options["reference"] and options["positive"]):
        raise click.UsageError(
            "Predictive values need a reference standard: give --reference and --positive too."
        )
    is_long = options["rater"] or (options["labels"] and not is_per_rater)
    if is_long and not (options["item"] and options["rater"] and options["labels"]):
        raise click.UsageError("With one rating in each row, give --item, --rater and --label.")


def _check_destination(out: Path, sources: Sequence[Path], *, overwrite: bool) -> None:
    if out.suffix.lower() != ".xlsx":
        raise Refusal(f"--out writes a workbook, so {out} must end in .xlsx.")
    if not out.parent.is_dir():
        raise Refusal(f"There is no folder {out.parent} to write the report in.")
    if out.exists() and any(map(out.samefile, sources)):
        raise Refusal(f"{out} is the file being read; give --out another name.")
    if out.exists() and not overwrite:
        raise Refusal(f"{out} exists; give --out another name, or add --overwrite.")
