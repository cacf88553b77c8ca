"""Checking or refreshing many workbooks, each on its own."""

import hashlib
import os
import stat
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from kappa_xl.core.errors import InputError
from kappa_xl.files.atomic import write_atomically
from kappa_xl.recompute.jobs import Job, Outcome
from kappa_xl.recompute.workers import calculated

_ANY_MAY_WRITE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def run_jobs(jobs: Sequence[Job]) -> Generator[Outcome, None, None]:
    """Whatever goes wrong is recorded in an outcome, so that the other files still get done."""
    with closing(calculated(jobs)) as outcomes:
        for job, outcome in zip(jobs, outcomes, strict=True):
            with outcome.noting_errors("written"):
                _write(job, outcome)
            yield outcome


def _write(job: Job, outcome: Outcome) -> None:
    if not (job.destination and outcome.refreshed and outcome.content):
        return
    if job.destination != job.path:
        _write_copy(job.path, job.destination, outcome.content)
    elif outcome.refreshed.is_changed:
        _check_may_change(job.path, outcome.refreshed.is_signed, outcome.sha256)
        write_atomically(job.path, outcome.content)
    else:
        return
    outcome.written = job.destination
    outcome.written_sha256 = hashlib.sha256(outcome.content).hexdigest()


def _write_copy(source: Path, destination: Path, content: bytes) -> None:
    if not destination.exists():
        destination.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(destination, content, access_like=source)
    elif destination.read_bytes() != content:
        raise InputError(
            f"No copy was written, because a different {destination} exists. "
            "Delete it, or choose another folder for --out."
        )


def _check_may_change(path: Path, is_signed: bool, sha256: str | None) -> None:
    if is_signed:
        raise InputError(
            "It was not changed, because that would void its digital signature. "
            "Use --out for a copy, and sign that."
        )
    for name in (path, path.resolve()):
        for lock in (name.with_name(f"~${name.name}"), name.with_name(f".~lock.{name.name}#")):
            if lock.exists():
                raise InputError(
                    "It was not changed, because it is open in Excel or LibreOffice. Close it and "
                    f"run again. If nobody has it open, delete the hidden file {lock.name}."
                )
    # The system lets root write any file, so the mode is asked too.
    if not (os.access(path, os.W_OK) and path.stat().st_mode & _ANY_MAY_WRITE):
        raise InputError("It was not changed, because it is read-only. Use --out for a copy.")
    if hashlib.sha256(path.read_bytes()).hexdigest() != sha256:
        raise InputError("It was not changed, because someone saved it meanwhile. Run again.")
