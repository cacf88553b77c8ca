"""A document for people, in the terminal."""

from collections import defaultdict

from rich import box
from rich import table as rich_table
from rich.console import Console

from kappa_xl.render.document import Document, Section, Table

# Beyond these, the terminal gives way to the workbook and the JSON.
MOST_SECTIONS, MOST_ROWS, MOST_COLUMNS = 5, 30, 24
_ELSEWHERE = "which --out and --json hold"
_UNLIMITED_WIDTH = 100_000
# A label from a file must not be able to send commands to the terminal.
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")


def printable(text: str) -> str:
    return text.translate(_CONTROLS)


def print_document(console: Console, document: Document) -> None:
    for line in (document.source, *document.notes):
        _say(console, line)
    if document.summary:
        _print_table(console, document.summary)
        if document.summary.note:
            _say(console, document.summary.note)
    if document.differences and document.differences.rows:
        _print_table(console, document.differences)
        _say(console, document.differences.note)
    if len(document.sections) <= MOST_SECTIONS:
        for section in document.sections:
            _print_section(console, section)
        return
    names = defaultdict(list)
    for section in document.sections:
        for caution in section.cautions:
            names[caution].append(section.name)
    console.print()
    for caution, (first, *others) in list(names.items())[:MOST_ROWS]:
        more = f" and {len(others):,} more" if others else ""
        _say(console, f"Caution, for {first}{more}: {caution}", "yellow")
    _say(console, f"Each has its own tables, cautions and sentence, {_ELSEWHERE}.")


def _print_section(console: Console, section: Section) -> None:
    console.print()
    _say(console, f"== {section.name} ==", "bold")
    for line in section.facts:
        _say(console, line)
    for table in (section.overview, section.counts, *section.tables):
        if not (table and table.title and table.rows):
            continue
        if len(table.rows) > MOST_ROWS or len(table.columns) > MOST_COLUMNS:
            console.print()
            _say(console, f"{table.title}: {len(table.rows):,} rows, {_ELSEWHERE}.")
        else:
            _print_table(console, table)
    console.print()
    for caution in section.cautions:
        _say(console, f"Caution: {caution}", "yellow")
    if section.sentence:
        _say(console, f"For a methods section: {section.sentence}")
    if section.verdict:
        _say(console, section.verdict.text, "green" if section.verdict.holds else "red")


def _print_table(console: Console, table: Table) -> None:
    """Squeezed into a narrow window, a table would lose digits, so it takes the width it needs."""
    console.print()
    _say(console, table.title or "", "bold")
    drawn = rich_table.Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    for _, heading, unit in table.shown_columns:
        justify = "right" if unit.number_format else "left"
        drawn.add_column(printable(str(heading)), justify=justify)  # type: ignore[arg-type]
    for row in table.shown_rows():
        texts = ("-" if value is None else unit.text(value) for value, unit in row)
        drawn.add_row(*map(printable, texts))
    window, console.width = console.width, _UNLIMITED_WIDTH
    console.print(drawn)
    console.width = window


def _say(console: Console, text: str, style: str | None = None) -> None:
    console.print(printable(text), style=style)
