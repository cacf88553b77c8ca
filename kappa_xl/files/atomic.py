"""Writing a file so that it is either whole or untouched."""

import errno
import os
import uuid
from pathlib import Path

from kappa_xl.files.access import copy_access


def write_atomically(path: Path, content: bytes, access_like: Path | None = None) -> None:
    """Create or replace a file. It keeps its access rights and attributes, or is not replaced.

    A symbolic link stays one. A copy of a file names it as `access_like`, so that what was
    private stays private.
    """
    target = path.resolve()
    original = target if target.exists() else access_like
    if original == target and target.stat().st_nlink > 1:
        cause = "it has other names (hard links), which would keep the old content"
        raise OSError(errno.EMLINK, cause, str(path))
    temporary = target.with_name(f".kappa-xl-{uuid.uuid4().hex}.tmp")
    try:
        temporary.touch(0o600 if original else 0o666, exist_ok=False)
        if original == target:
            # On Windows this copies the whole file, so it must come before the new content.
            copy_access(target, temporary, replaces_it=True)
        with temporary.open("r+b") as stream:
            if original and original != target:
                # Once it is open, since the rights may be read-only. Before the content goes
                # in, so that a private file is never readable.
                copy_access(original, temporary, replaces_it=False)
            stream.truncate()
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
