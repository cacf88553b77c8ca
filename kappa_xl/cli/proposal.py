"""A doubtful proposal for a terminal: every column with its role, the doubts, and one command."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping

import click
from click.core import ParameterSource
from rich.cells import cell_len, set_cell_size

from kappa_xl.cli.report_options import accepting_options
from kappa_xl.core.options import quoted
from kappa_xl.reading.frame import Frame
from kappa_xl.reading.proposing import Proposal
from kappa_xl.reading.setup import Layout, Role, Setup, Source
from kappa_xl.reading.sources.store import Store

# Control characters, and what no quoting keeps as text in both of Windows' shells.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f" + (r'"%!$`“”„]' if os.name == "nt" else "]"))
_WIDEST = 34


def shown(proposal: Proposal, given: Setup, store: Store, context: click.Context) -> str:
    """Return the text that tells a user what was proposed, and how to accept or correct it."""
    lines = ["There are no results yet. Check this proposal."]
    for at, source in enumerate(proposal.setup.sources):
        lines += ["", store.describe(source)]
        if at < len(proposal.frames):
            lines += [*proposal.frames[at].notes, *_table(proposal.frames[at], source)]
        elif proposal.setup.layout is Layout.TABLE:
            lines.append(f"A table of counts in {source.cells or 'these cells'}.")
    lines += ["", *(f"Doubt: {doubt.cause}" for doubt in proposal.doubts), ""]
    if context.params["setup_file"]:
        lines += [f"It cannot be analysed so. {proposal.obstacle}"] if proposal.obstacle else []
        outputs: dict[str, list[str]] = {"--out": [], "--json": [], "--overwrite": []}
        words = ["kappa-xl", "report", *_given(context, outputs), "--write-setup", "new-setup.xlsx"]
        lines += ["Run this, check the Setup that it writes, and give that one to --setup."]
        return "\n".join([*lines, "  " + " ".join(map(_for_the_shell, words))])
    if proposal.obstacle:
        lines += [f"It cannot be analysed so. {proposal.obstacle}"]
        return "\n".join([*lines, "See kappa-xl report --help for the options that correct it."])
    options = accepting_options(proposal, given)
    words = ["kappa-xl", "report", *_given(context, options)]
    words += [word for flag, values in options.items() for each in values for word in (flag, each)]
    lines += ["If the proposal is right, run this. If not, change its options first."]
    return "\n".join([*lines, "  " + " ".join(map(_for_the_shell, words))])


def _table(frame: Frame, source: Source) -> Iterator[str]:
    has_codes = len({each.code for each in source.having(Role.RATINGS)}) > 1
    rows: list[tuple[str, ...]] = [("", "Heading", "First labels", "Role")]
    for column in frame.columns:
        roles = [
            f"{each.role} of {quoted(each.code)}" if has_codes and each.code else each.role
            for each in source.columns
            if each.name == column.letter
        ]
        rows.append((column.letter, column.heading, column.first_labels, ", ".join(roles)))
    rows = [tuple(" ".join(cell.split()) for cell in row) for row in rows]
    widths = [min(max(cell_len(row[at]) for row in rows), _WIDEST) for at in range(3)]
    for *cells, role in rows:
        yield "  ".join(["", *map(_fitted, cells, widths), role]).rstrip()


def _fitted(text: str, width: int) -> str:
    return (
        set_cell_size(text, width - 3) + "..."
        if cell_len(text) > width
        else set_cell_size(text, width)
    )


def _given(context: click.Context, replaced: Mapping[str, list[str]]) -> Iterator[str]:
    """Yield the user's own arguments, but for those that are replaced."""
    for parameter in context.command.params:
        name, flag = str(parameter.name), parameter.opts[0]
        if (
            flag in replaced
            or context.get_parameter_source(name) is not ParameterSource.COMMANDLINE
        ):
            continue
        value = context.params[name]
        for each in value if isinstance(value, tuple) else [value]:
            if isinstance(parameter, click.Argument):
                yield f".{os.sep}{each}" if str(each).startswith("-") else str(each)
            else:
                yield from (flag,) if each is True else (flag, str(each))


def _for_the_shell(word: str) -> str:
    word = _UNSAFE.sub("?", word)
    if os.name != "nt":
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w.:\\/-]+", word) else f'"{word}"'
