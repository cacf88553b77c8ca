"""A proposal in the making."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from kappa_xl.reading.columns import Column
from kappa_xl.reading.doubts import Doubt, Seen, Topic, fingerprint
from kappa_xl.reading.frame import Frame, letters_of
from kappa_xl.reading.setup import ColumnRole, Role, Setup
from kappa_xl.reading.sources.store import Store


@dataclass
class Draft:
    """Each step fills in more of `setup`, and adds its doubts."""

    setup: Setup
    store: Store
    # Only where the Setup comes from a Setup sheet.
    seen: Seen | None = None
    doubts: list[Doubt] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    # The doubts that the user has settled by confirming the data, which a report repeats.
    cautions: list[str] = field(default_factory=list)
    # The causes of the other doubts that the Setup has settled.
    settled: list[str] = field(default_factory=list)

    def doubt(
        self, topic: Topic, cause: str, columns: Iterable[Column] = (), rows: Sequence[int] = ()
    ) -> None:
        self.add(Doubt(topic, cause, letters_of(columns), tuple(rows)))

    def add(self, doubt: Doubt) -> None:
        if doubt.topic is Topic.CONFIRMATION and self.accepts(doubt.cause):
            self.cautions.append(doubt.cause)
        elif doubt not in self.doubts:
            self.doubts.append(doubt)

    def accepts(self, cause: str) -> bool:
        """Return whether the user has confirmed the data, or has seen this very doubt."""
        was_seen = self.seen is not None and fingerprint(cause) in self.seen.doubts
        return self.setup.is_confirmed or was_seen


class Roles:
    """The roles of one frame's columns. A column may have several, as in two codes."""

    def __init__(
        self, frame: Frame, given: Sequence[ColumnRole] = (), *, by_letter: bool = False
    ) -> None:
        """With `by_letter` the given names are letters, even where a heading reads alike."""
        self.frame = frame
        self._entries: list[tuple[Column, Role, str]] = []
        self._raters = {(each.name, each.code): each.rater for each in given if each.rater}
        groups: dict[tuple[Role, str], list[str]] = {}
        for each in given:
            groups.setdefault((each.role, each.code), []).append(each.name)
        for (role, code), names in groups.items():
            if by_letter:
                self.give(role, frame.lettered(names), code)
                continue
            # Each of several ids may be named in its own way, but raters are named together.
            for some in [names] if role in (Role.RATINGS, Role.CATEGORY) else zip(names):
                self.give(role, frame.find(some), code)

    def give(self, role: Role, columns: Iterable[Column], code: str = "") -> None:
        self._entries += [(column, role, code) for column in columns]

    def take_back(self, role: Role) -> None:
        self._entries = [entry for entry in self._entries if entry[1] is not role]

    def having(self, *roles: Role) -> list[Column]:
        return list(dict.fromkeys(column for column, role, _ in self._entries if role in roles))

    def codes(self) -> dict[str, list[Column]]:
        """Return the columns of ratings of each code."""
        found: dict[str, list[Column]] = {}
        for column, role, code in self._entries:
            if role is Role.RATINGS:
                found.setdefault(code, []).append(column)
        return found

    def free(self) -> list[Column]:
        """Return the columns that have no role yet."""
        taken = {column for column, _, _ in self._entries}
        return [column for column in self.frame.columns if column not in taken]

    def as_setup(self) -> tuple[ColumnRole, ...]:
        """Return a role for every column of the frame."""
        entries = self._entries + [(column, Role.NOT_USED, "") for column in self.free()]
        return tuple(
            ColumnRole(c.letter, role, code, c.heading, self._raters.get((c.letter, code), ""))
            for c, role, code in entries
        )
