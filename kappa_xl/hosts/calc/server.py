"""The process that calculates for Calc. It answers one request at a time, and ends with Calc."""

import pickle
import sys
import traceback
from collections.abc import Callable
from typing import Any

from kappa_xl.core.errors import KappaError
from kappa_xl.hosts.calls import call
from kappa_xl.version import __version__

# The oldest Python inside a LibreOffice that we support reads this.
_PROTOCOL = 4


def _menu(key: str, *seen: Any) -> tuple[str, int | None, list[tuple[int, str, int]]]:
    """Return the parts of the menu's answer as plain values, which Calc's own Python can load."""
    from kappa_xl.hosts.menu import carry_out  # slow to import
    from kappa_xl.hosts.reports import desktop_of

    answer = carry_out(key, desktop_of(*seen) if seen else None)
    return answer.path, answer.closes, [(*request,) for request in answer.requests]


def _owners(workbook: bytes) -> tuple[list[str], list[str]]:
    """A workbook's links to our add-in, and the names of ours that its own macros have."""
    from kappa_xl.catalogue import FUNCTIONS
    from kappa_xl.recompute.formulas.ownership import Ownership
    from kappa_xl.xlsx.package import Package
    from kappa_xl.xlsx.workbook import Workbook

    book = Workbook(Package(workbook))
    owner = Ownership(book).other_owner
    links = [link for link, paths in book.links.items() if paths and not owner("", link)]
    return links, [name for name in FUNCTIONS if owner(name, None)]


_REQUESTS: dict[str, Callable[..., object]] = {"call": call, "menu": _menu, "owners": _owners}


def serve(built_by: str) -> None:
    if built_by != __version__:
        sys.exit(f"The extension is of version {built_by}, but the package of {__version__}.")
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # a stray print must not land among the answers
    while True:
        try:
            kind, *details = pickle.load(requests)
        except EOFError:
            return
        try:
            answer = True, _REQUESTS[kind](*details)
        except KappaError as error:
            answer = False, str(error)
        except Exception as error:
            cause = traceback.format_exception_only(error)[-1].strip()
            answer = False, f"kappa_xl could not do this. The cause: {cause}"
        pickle.dump(answer, answers, _PROTOCOL)
        answers.flush()


if __name__ == "__main__":
    serve(sys.argv[1])
