"""The zip file that a workbook is: its parts, their relationships, and the limits on both."""

import contextlib
import copy
import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote
from xml.parsers import expat

from lxml import etree

from kappa_xl.core.errors import InputError, KappaError, OutOfRangeError

MAX_UNPACKED_BYTES = 500_000_000
MAX_CELLS = 5_000_000

Element: TypeAlias = etree._Element

_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")
_SAVE_AS = "Open it in Excel and save it as .xlsx or .xlsm."


class Relationship(NamedTuple):
    kind: str
    target: str


def damaged(detail: object) -> InputError:
    return InputError(
        f"The file is damaged or cut short ({detail}). "
        "Restore it from a backup, or use Open and Repair in Excel."
    )


def check_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise OutOfRangeError(
            f"The workbook holds more than {MAX_UNPACKED_BYTES // 10**6:,} MB once unpacked, "
            "which is the limit. Move the sheets that KAPPA does not need to another workbook."
        )


def check_cell_count(count: int) -> None:
    if count > MAX_CELLS:
        raise OutOfRangeError(
            f"The workbook has more than {MAX_CELLS:,} filled cells, which is the limit. "
            "Move the sheets that KAPPA does not need to another workbook."
        )


def open_archive(content: bytes) -> zipfile.ZipFile:
    with _unpacking():
        archive = zipfile.ZipFile(io.BytesIO(content))
    check_size(sum(entry.file_size for entry in archive.infolist()))
    return archive


@contextlib.contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        raise InputError(
            f"The file is packed in a way that is not supported. {_SAVE_AS}"
        ) from error
    except RuntimeError as error:
        raise InputError("The file is a zip with a password. Save a copy without.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError) as error:
        raise damaged("its zip archive is incomplete") from error


@contextlib.contextmanager
def reading_xml() -> Iterator[None]:
    try:
        yield
    except KappaError:
        raise
    except (expat.ExpatError, etree.XMLSyntaxError, ValueError, LookupError) as error:
        raise damaged(f"its XML cannot be read: {error}") from error


class Package:
    def __init__(self, content: bytes) -> None:
        _check_format(content)
        self._content, self._archive = content, open_archive(content)
        entries = self._archive.infolist()
        self._entries = {_key(entry.filename): entry for entry in entries}
        if len(self._entries) < len(entries):
            raise damaged("two of its parts have one name")
        self.workbook_part = self.related("", "officeDocument") or ""
        if not self.workbook_part and "meta-inf/manifest.xml" in self._entries:
            raise InputError(
                "The file is in the .ods format. Open it in Calc and save a copy as .xlsx."
            )
        if not self.workbook_part:
            raise InputError(f"The file is a zip archive, but no Excel workbook. {_SAVE_AS}")
        if self.workbook_part.endswith(".bin"):
            raise InputError(f"The file is in the binary .xlsb format. {_SAVE_AS}")

    @property
    def is_signed(self) -> bool:
        return any(name.startswith("_xmlsignatures/") for name in self._entries)

    def read(self, part: str) -> bytes:
        if _key(part) not in self._entries:
            raise damaged(f"its part {part} is missing")
        with _unpacking():
            return self._archive.read(self._entries[_key(part)])

    def xml(self, part: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True)
        with reading_xml():
            return etree.fromstring(self.read(part), parser)

    @cached_property
    def workbook(self) -> Element:
        return self.xml(self.workbook_part)

    def sheets(self) -> Iterator[tuple[str, str | None]]:
        """Each sheet's name, and its part if it is a worksheet."""
        related = self.relationships(self.workbook_part)
        for element in self.workbook.iterfind("{*}sheets/{*}sheet"):
            link = related.get(relationship_id(element))
            yield (
                element.get("name", ""),
                link.target if link and link.kind == "worksheet" else None,
            )

    def setting(self, tag: str, attribute: str) -> str | None:
        element = self.workbook.find(f"{{*}}{tag}")
        return None if element is None else element.get(attribute)

    def relationships(self, part: str) -> dict[str, Relationship]:
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if _key(listing) not in self._entries:
            return {}
        found = {}
        for element in self.xml(listing):
            target = element.get("Target", "")
            if element.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/")
            kind = element.get("Type", "").rpartition("/")[2]
            found[element.get("Id", "")] = Relationship(kind, target)
        return found

    def all_related(self, part: str, kind: str) -> list[str]:
        return [each.target for each in self.relationships(part).values() if each.kind == kind]

    def related(self, part: str, kind: str) -> str | None:
        return next(iter(self.all_related(part, kind)), None)

    def with_parts(self, replacements: Mapping[str, bytes]) -> bytes:
        """The package with some parts replaced. The others keep their bytes, order and dates."""
        replaced = {_key(part): content for part, content in replacements.items()}
        starts = sorted(entry.header_offset for entry in self._entries.values())
        ends = dict(pairwise([*starts, self._archive.start_dir]))
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            archive.comment = self._archive.comment
            for key, old in self._entries.items():
                entry = copy.copy(old)
                if key in replaced:
                    archive.writestr(entry, replaced[key])
                    continue
                # zipfile has no call that copies a part without packing it anew.
                entry.header_offset = stream.tell()
                stream.write(self._content[old.header_offset : ends[old.header_offset]])
                archive.filelist.append(entry)
                archive.start_dir = stream.tell()
        return stream.getvalue()


def relationship_id(element: Element) -> str:
    # The namespace differs between Excel's ordinary and strict formats.
    return next((str(value) for key, value in element.items() if str(key).endswith("}id")), "")


def _key(part: str) -> str:
    return unquote(part).replace("\\", "/").lower()


def _check_format(content: bytes) -> None:
    if content.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise InputError(
                "The file is encrypted. Open it in Excel and save a copy with no password "
                "(File > Info > Protect Workbook) and no sensitivity label that encrypts."
            )
        raise InputError(f"The file is in the old .xls format. {_SAVE_AS}")
    if not content:
        raise damaged("it is empty")
    if not content.startswith(b"PK"):
        raise InputError(f"The file is not an Excel workbook, whatever its name says. {_SAVE_AS}")
