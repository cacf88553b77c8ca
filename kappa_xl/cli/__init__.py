"""The kappa-xl command. Each subcommand imports its heavy libraries only when it runs."""

import atexit
import gc
import io
import sys

import click

from kappa_xl.cli.console import INTERRUPTED, Refusal
from kappa_xl.cli.hosts import doctor, install, uninstall
from kappa_xl.cli.recompute import recompute
from kappa_xl.cli.report import report
from kappa_xl.cli.workbooks import workbooks
from kappa_xl.core.errors import KappaError
from kappa_xl.version import __version__


class _Commands(click.Group):
    """Turns a user's mistake into a message, whichever subcommand meets it."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KappaError as error:
            raise Refusal(str(error)) from error
        except MemoryError as error:
            raise Refusal("There is not enough memory for this file.") from error
        except KeyboardInterrupt:
            raise SystemExit(INTERRUPTED) from None  # click's 1 would read as a failed check
        except BrokenPipeError:
            raise  # click ends quietly when the reader has gone
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise Refusal(f"{place}{error.strerror or error}") from error


@click.group(
    cls=_Commands,
    commands=[report, recompute, workbooks, install, uninstall, doctor],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="kappa-xl")
def main() -> None:
    """Cohen's kappa and its relatives, for Excel workbooks and files of ratings."""
    gc.set_threshold(20_000)  # the default would collect many times for each batch of rows
    atexit.register(gc.freeze)  # a last collection would take a tenth of a short run
    # Redirected output on Windows has a narrow encoding, and a label must not end the run.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
