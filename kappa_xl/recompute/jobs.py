"""The workbooks under some paths, where each one's result goes, and what became of it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from kappa_xl.core.errors import InputError, KappaError
from kappa_xl.recompute.refreshing import Refreshed

_READABLE = {".xlsx", ".xlsm", ".xltx", ".xltm"}
# These cannot be done, and to pass over them in silence would leave a hole in an audit.
_UNREADABLE = {".xls", ".xlt", ".xlsb", ".ods", ".ots", ".fods", ".numbers"}
_SUFFIXES = _READABLE | _UNREADABLE
# Excel's lock files, and what macOS leaves beside a file on a shared drive.
_NO_WORKBOOK = ("~$", "._")


class Status(StrEnum):
    CURRENT = "current"
    REFRESHED = "refreshed"
    STALE = "stale"
    UNVERIFIED = "unverified"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Job:
    path: Path
    destination: Path | None  # None to write nothing; the path itself to write in place


@dataclass
class Outcome:
    path: Path
    sha256: str | None = None
    refreshed: Refreshed | None = None
    content: bytes | None = None  # to be written
    error: str | None = None
    broke_engine: bool = False
    written: Path | None = None
    written_sha256: str | None = None

    @contextmanager
    def noting_errors(self, action: str) -> Iterator[None]:
        try:
            yield
        except KappaError as error:
            self.error = str(error)
        except OSError as error:
            self.error = f"It could not be {action}: {error.strerror or error}."
        except Exception as error:
            self.error = f"kappa-xl could not handle it ({error!r}). Please report this."

    @property
    def status(self) -> Status:
        if self.error or self.refreshed is None:
            return Status.FAILED
        if self.refreshed.left_alone:
            return Status.SKIPPED
        if any(problem.affects_results for problem in self.refreshed.problems):
            return Status.UNVERIFIED
        if not self.refreshed.stale:
            return Status.CURRENT
        return Status.REFRESHED if self.written else Status.STALE


def find_jobs(paths: Sequence[Path], out: Path | None, in_place: bool) -> list[Job]:
    files: dict[str, Path] = {}
    for path in paths:
        for file in _walk(path, out) if path.is_dir() else [path]:
            if not file.name.startswith("~$"):
                files.setdefault(os.path.realpath(file), file)
    if not files:
        raise InputError(f"There is no Excel workbook in {', '.join(map(str, paths))}.")
    if out is None:
        return [Job(file, file if in_place else None) for file in files.values()]
    root = _common_folder(paths)
    if out.resolve() == root.resolve():
        raise InputError("--out names the folder of the originals. Use --in-place, or another.")
    return [Job(file, out / _absolute(file).relative_to(root)) for file in files.values()]


def _walk(top: Path, out: Path | None) -> Iterator[Path]:
    """The workbooks in a tree, by name, and then the folders that could not be listed."""
    unlisted: list[OSError] = []
    seen = {out.resolve()} - {top.resolve()} if out else set()
    for name, folders, files in os.walk(top, onerror=unlisted.append, followlinks=True):
        folder = Path(name)
        if folder.resolve() in seen:
            folders.clear()
            continue
        seen.add(folder.resolve())
        folders.sort()
        for file in sorted(files):
            if Path(file).suffix.lower() in _SUFFIXES and not file.startswith(_NO_WORKBOOK):
                yield folder / file
    yield from (Path(error.filename) for error in unlisted)


def _common_folder(paths: Sequence[Path]) -> Path:
    folders = [_absolute(path if path.is_dir() else path.parent) for path in paths]
    if len({folder.anchor.lower() for folder in folders}) > 1:
        raise InputError("With --out, give the paths of one drive at a time.")
    return Path(os.path.commonpath(folders))


def _absolute(path: Path) -> Path:
    """Without "..", but with symbolic links left as they are named."""
    return Path(os.path.normpath(path.absolute()))
