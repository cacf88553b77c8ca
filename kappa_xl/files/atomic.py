"""Writing a file so that it is either whole or untouched."""

import errno
import os
import stat
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from kappa_xl.files.access import copy_access, is_public

_READ_AND_WRITE = 0o666


def write_atomically(path: Path, content: bytes, access_like: Path | None = None) -> None:
    """Create or replace a file. It keeps its access rights and attributes, or is not replaced.

    A symbolic link stays one. A copy of a file names it as `access_like`, so that what was
    private stays private.
    """
    target = path.resolve()
    original = target if target.exists() else access_like
    with _replacing(path, is_private=original is not None) as temporary:
        if original == target:
            # On Windows this copies the whole file, so it must come before the new content.
            copy_access(target, temporary, replaces_it=True)
        with _writing(temporary, content):
            # Once it is open, since the rights may be read-only.
            if original and original != target:
                copy_access(original, temporary, replaces_it=False)


def write_as_private_as(sources: Sequence[Path], path: Path, content: bytes) -> None:
    """Create or replace a file that is no more widely readable than any that it was made from."""
    private = [source for source in sources if not is_public(source)]
    if not private:
        write_atomically(path, content)
        return
    rights = {(each.stat().st_mode, each.stat().st_gid) for each in private}
    with _replacing(path, is_private=True) as temporary, _writing(temporary, content):
        # Where the sources differ in who may read them, only the writer may read this.
        if len(rights) == 1 and not path.exists():
            copy_access(private[0], temporary, replaces_it=False)
            temporary.chmod(temporary.stat().st_mode & _READ_AND_WRITE | stat.S_IWUSR)


@contextmanager
def _replacing(path: Path, *, is_private: bool) -> Iterator[Path]:
    """Yield a new empty file, which takes the place of `path` if all goes well."""
    target = path.resolve()
    if target.exists() and target.stat().st_nlink > 1:
        cause = "it has other names (hard links), which would keep the old content"
        raise OSError(errno.EMLINK, cause, str(path))
    temporary = target.with_name(f".kappa-xl-{uuid.uuid4().hex}.tmp")
    try:
        temporary.touch(0o600 if is_private else _READ_AND_WRITE, exist_ok=False)
        yield temporary
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path, content: bytes) -> Iterator[None]:
    """Open a file, let its rights be set, and only then put the content in."""
    with path.open("r+b") as stream:
        yield
        stream.truncate()
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
