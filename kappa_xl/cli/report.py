"""The arguments and options of kappa-xl report."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from kappa_xl.core.icc import FORMS
from kappa_xl.core.intervals import DEFAULT_LEVEL
from kappa_xl.core.many_raters import METRICS
from kappa_xl.core.weights import BUILT_IN
from kappa_xl.reading.setup import DecimalMark, Join, Repeats


class _Option(click.Option):
    """An option that --help lists under a part of the Setup."""

    def __init__(self, *arguments: Any, part: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.part = part


class _Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        parts: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                parts.setdefault(getattr(parameter, "part", "Output"), []).append(record)
        for part, records in parts.items():
            with formatter.section(part):
                formatter.write_dl(records, col_max=24)


def _options_of(part: str) -> Callable[..., Callable[[Callable[..., None]], Callable[..., None]]]:
    """Return `click.option` for one part of the Setup."""
    return lambda *names, **settings: click.option(*names, cls=_Option, part=part, **settings)


def _words(*choices: str) -> click.Choice[str]:
    return click.Choice(list(map(str, choices)), case_sensitive=False)


_source, _rows, _columns, _labels, _analysis, _output = map(
    _options_of, ("Source", "Rows", "Columns", "Labels", "Analysis", "Output")
)


@click.command(cls=_Command)
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_source(
    "--setup",
    "setup_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE.xlsx",
    help="Take the Setup from a saved report or Setup. Other options override it.",
)
@_source("--table", metavar="COUNTS", help='Counts in place of a file, as "20 5; 10 15".')
@_source(
    "--sheet",
    "sheets",
    multiple=True,
    metavar="NAME",
    help="The sheet to read. Repeat it where each rater has one.",
)
@_source("--range", "cells", metavar="B3:F7", help="The cells to read.")
@_source(
    "--layout",
    multiple=True,
    type=_words("table", "ratings", "counts", "raters-in-rows"),
    help="What the cells hold. With ratings, their rows and labels count as they stand.",
)
@_source("--separator", metavar='";"', help="In a text file: a character, tab or space.")
@_source(
    "--decimal",
    type=_words(*DecimalMark),
    help="The decimal mark. The other one then groups thousands.",
)
@_source("--encoding", metavar="NAME", help="A text file's encoding, such as cp1252.")
@_rows("--heading-row", metavar="2", help="The row of headings, or rows as 1:2. 0 means none.")
@_rows("--skip-rows", metavar="3:4,40", help="Rows to leave out.")
@_rows(
    "--where", multiple=True, metavar="key=included", help="Use only such rows. Repeat for more."
)
@_rows("--repeats", type=_words(*Repeats), help="The row that counts where an item is rated twice.")
@_rows("--join", type=_words(*Join), help="How the raters' files are joined.")
@_rows("--complete", is_flag=True, help="Use only the items that every rater rated.")
@_columns(
    "--raters",
    multiple=True,
    metavar="A,B,C",
    help="The columns of ratings, by heading or letter, or as B:H. Repeat it for each code.",
)
@_columns(
    "--item",
    multiple=True,
    metavar="COLUMN",
    help="The column that names the items. Repeat it where several do so together.",
)
@_columns("--rater", metavar="COLUMN", help="With one rating in each row: who gave it.")
@_columns(
    "--label",
    "labels",
    multiple=True,
    metavar="COLUMN",
    help="With a row for each rating or a file for each rater: the rating. Repeat for each code.",
)
@_columns(
    "--reference",
    metavar="COLUMN",
    help="The reference standard. Each rater is judged against it alone.",
)
@_columns("--by", metavar="COLUMN", help="Analyse each group in this column separately.")
@_columns(
    "--cluster",
    metavar="COLUMN",
    help="The independent unit, such as the patient, where each has several items.",
)
@_columns(
    "--trial", metavar="COLUMN", help="The occasion, where raters rated the items more than once."
)
@_columns("--count", metavar="COLUMN", help="How many items each row stands for.")
@_labels("--categories", metavar="a,b,c", help="All the categories, in order.")
@_labels("--missing", multiple=True, metavar="99", help="Labels that mean not rated.")
@_labels(
    "--same",
    multiple=True,
    metavar="Maybe=Yes",
    help='Read one label as another, or a blank as one: "(blank)=0".',
)
@_labels(
    "--split",
    metavar='";"',
    help=r"Analyse each of several codes in a cell, which this separates; \n is a line break.",
)
@_labels("--sets", metavar='";"', help="Compare each cell's codes as a set, in any order.")
@_analysis("--weights", type=_words(*BUILT_IN), default="none", show_default=True)
@_analysis("--metric", type=_words(*METRICS), help="Give Krippendorff's alpha with this metric.")
@_analysis("--icc", type=_words(*FORMS), help="Give this form of the intraclass correlation.")
@_analysis("--level", default=str(DEFAULT_LEVEL), metavar="LEVEL", show_default=True)
@_analysis(
    "--min",
    "minimum",
    type=float,
    metavar="0.6",
    help="Exit with 1 unless the lower limit of each main coefficient reaches this.",
)
@_analysis(
    "--positive",
    metavar="LABEL",
    help="Give the first rater's PPA and NPA; with --reference, sensitivity and specificity.",
)
@_analysis(
    "--prevalence",
    metavar="0.1",
    help="With --reference and --positive: give predictive values at this prevalence.",
)
@_analysis(
    "--method",
    type=_words("auto", "wald", "score", "beta", "t"),
    default="auto",
    help="The kind of interval, to match another program.",
)
@_output("--json", "as_json", is_flag=True, help="Print JSON for programs.")
@_output(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.xlsx",
    help="Also write the report as a workbook.",
)
@_output(
    "--write-setup",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.xlsx",
    help="Write the proposal as a Setup sheet, to be corrected there, and stop.",
)
@_output("--overwrite", is_flag=True, help="Let --out or --write-setup replace a file.")
def report(**options: Any) -> None:
    """Report on the agreement in a file of ratings or counts.

    A .csv, .tsv, .xlsx, .xls or .ods file holds a count table, a column for each
    rater, or rows of item, rater and label. Several files hold one rater each.
    What you leave out is proposed. On a doubt, the proposal is shown in place of results.
    """
    from kappa_xl.cli.reporting import run

    run(options)
