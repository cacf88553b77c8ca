"""Giving a new file another's access rights and attributes. shutil drops what it cannot copy."""

import ctypes
import errno
import os
import stat
import sys
from pathlib import Path

_POSIX_ACL = "system.posix_acl_access"
_MACOS_ACL_AND_ATTRIBUTES = 1 | 4
_WINDOWS_DACL = 4


def copy_access(original: Path, copy: Path, *, replaces_it: bool) -> None:
    """Only a file that replaces the original must have its owner and its other attributes too."""
    try:
        _copy_access(original, copy, replaces_it)
    except OSError as error:
        cause = f"its owner, access rights or attributes cannot be kept ({error.strerror})"
        raise OSError(error.errno, cause, str(original)) from error


def is_public(path: Path) -> bool:
    """Whether everyone may read a file. On Windows its mode does not tell, so it may be private."""
    return sys.platform != "win32" and bool(path.stat().st_mode & stat.S_IROTH)


if sys.platform == "win32":

    def _copy_access(original: Path, copy: Path, replaces_it: bool) -> None:
        import pywintypes  # type: ignore[import-untyped]
        import win32file  # type: ignore[import-untyped]
        import win32security  # type: ignore[import-untyped]

        try:
            wanted, given = (
                win32security.GetFileSecurity(str(each), _WINDOWS_DACL) for each in (original, copy)
            )
            # On a shared drive, few may set rights, and most files have their folder's anyway.
            if bytes(wanted) != bytes(given):
                win32security.SetFileSecurity(str(copy), _WINDOWS_DACL, wanted)
            if replaces_it:
                # This brings its attributes, and streams such as the mark of a download.
                win32file.CopyFile(str(original), str(copy), False)
        except pywintypes.error as error:
            raise OSError(errno.EACCES, error.strerror.rstrip(".")) from error

else:

    def _copy_access(original: Path, copy: Path, replaces_it: bool) -> None:
        wanted, given = original.stat(), copy.stat()
        mode = stat.S_IMODE(wanted.st_mode)
        try:
            if wanted.st_gid != given.st_gid:
                os.chown(copy, -1, wanted.st_gid)
        except PermissionError:
            if replaces_it:
                raise
            return  # its group's rights must not go to another group, so it stays private
        if wanted.st_uid != given.st_uid and (replaces_it or os.geteuid() == 0):
            os.chown(copy, wanted.st_uid, -1)
        _copy_attributes(original, copy, replaces_it)
        copy.chmod(mode)

    def _copy_attributes(original: Path, copy: Path, replaces_it: bool) -> None:
        if sys.platform == "darwin":
            copyfile = ctypes.CDLL(None, use_errno=True).copyfile
            if copyfile(bytes(original), bytes(copy), None, _MACOS_ACL_AND_ATTRIBUTES):
                raise OSError(code := ctypes.get_errno(), os.strerror(code))
        else:
            wanted, given = _attributes(original), _attributes(copy)
            if _POSIX_ACL in given.keys() - wanted.keys():
                os.removexattr(copy, _POSIX_ACL)  # the folder's default
            for name, value in wanted.items() - given.items():
                if replaces_it or name == _POSIX_ACL:
                    os.setxattr(copy, name, value)

    def _attributes(path: Path) -> dict[str, bytes]:
        try:
            return {name: os.getxattr(path, name) for name in os.listxattr(path)}
        except OSError as error:
            if error.errno != errno.ENOTSUP:
                raise
            return {}
