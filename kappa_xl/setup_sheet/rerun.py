"""Running a saved Setup on the data as they are now. What has changed in them is a doubt."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kappa_xl.core.options import listed, quoted
from kappa_xl.reading.applying.wide import code_name
from kappa_xl.reading.doubts import Doubt, Seen, Topic, fingerprint
from kappa_xl.reading.frame import frame_of, in_words
from kappa_xl.reading.inventory import labels_found, names_found
from kappa_xl.reading.labels import BLANK, NOT_RATED, label_key, spelling
from kappa_xl.reading.proposing import Proposal, propose
from kappa_xl.reading.proposing.draft import Roles
from kappa_xl.reading.setup import ColumnRole, Labels, Layout, Role, Setup, Source
from kappa_xl.reading.sources.store import Store, cells_of, naming
from kappa_xl.setup_sheet.following import Followed, follow
from kappa_xl.setup_sheet.parsing import SavedSetup


def rerun(saved: SavedSetup, store: Store, roles: Sequence[ColumnRole] = ()) -> Proposal:
    """Return the proposal for a saved Setup. `roles` take the place of the saved ones."""
    if saved.setup.typed_counts is not None or not saved.setup.sources:
        return propose(saved.setup, store)
    setup, doubts = _with_sheets(saved.setup, store)
    is_joined = len(setup.sources) > 1
    if setup.layout != saved.earlier_layout or is_joined != (saved.earlier_source_count > 1):
        return _anew(setup, saved, store, roles).with_doubts(doubts)
    setup, seen = _with_labels_carried([each.source for each in saved.earlier], setup, saved.seen)
    everyone: list[Followed] = []
    for at, (source, earlier) in enumerate(zip(setup.sources, saved.earlier, strict=True)):
        with naming(source.file, store):
            everyone.append(follow(source, earlier, setup.layout, store))
        doubts += [replace(doubt, source=at) for doubt in everyone[-1].doubts]
    had_ratings = setup.has(Role.RATINGS, Role.CATEGORY)
    setup = replace(setup, sources=tuple(each.source for each in everyone))
    if had_ratings and not setup.has(Role.RATINGS, Role.CATEGORY):
        return _anew(saved.setup, saved, store, roles).with_doubts(doubts)
    if roles:
        sources = tuple(_with_roles(source, roles, store) for source in setup.sources)
        setup, seen = _with_labels_carried(setup.sources, replace(setup, sources=sources), seen)
    seen = replace(seen, has_same_rows=not any(each.changed_rows for each in everyone))
    proposal = propose(setup, store, seen)
    doubts += _doubts_on_changed_rows(everyone, proposal)
    doubts += _doubts_on_new_labels(proposal, seen, store)
    doubts += _doubts_on_new_names(proposal, seen, store)
    doubts += _doubts_on_orders(proposal, seen)
    return proposal.with_doubts(doubts)


def _with_sheets(setup: Setup, store: Store) -> tuple[Setup, list[Doubt]]:
    """Return the Setup with a sheet for each workbook, and a doubt where that was a choice."""
    sources, doubts = [], []
    for at, source in enumerate(setup.sources):
        names = [] if source.sheet else store.sheets_with_data(source.file)
        sources.append(replace(source, sheet=names[0]) if names else source)
        if len(names) > 1:
            cause = f"No sheet is named, and the proposal is for {quoted(names[0])}."
            doubts.append(Doubt(Topic.SHEETS, cause, source=at))
    return replace(setup, sources=tuple(sources)), doubts


def _anew(setup: Setup, saved: SavedSetup, store: Store, roles: Sequence[ColumnRole]) -> Proposal:
    """Return a new proposal for data that the saved columns and labels do not describe."""
    sources = []
    for source, (earlier, _) in zip(setup.sources, saved.earlier, strict=True):
        fresh = replace(source, columns=tuple(roles))
        if source.heading_rows == earlier.heading_rows:
            fresh = replace(fresh, heading_rows=None)
        if source.skipped_rows == earlier.skipped_rows:
            fresh = replace(fresh, skipped_rows=None)
        if source.cells == earlier.cells and source.sheet != earlier.sheet:
            fresh = replace(fresh, cells=None)
        sources.append(fresh)
    missing = (label for labels in setup.labels_by_code.values() for label in labels.missing)
    labels = replace(setup.labels, categories=(), same=(), missing=tuple(dict.fromkeys(missing)))
    if len(setup.labels_by_code) == 1:
        [labels] = setup.labels_by_code.values()
    is_list = setup.layout in (None, Layout.LIST, Layout.RATERS_IN_ROWS)
    given = replace(
        setup,
        sources=tuple(sources),
        layout=None if setup.layout == saved.earlier_layout else setup.layout,
        repeats=None,
        join=None,
        first_rater=None,
        labels=labels if is_list else Labels(),
        labels_by_code={},
        analysis=replace(setup.analysis, has_reference=False, prevalence=None),
    )
    proposal = propose(given, store)
    if proposal.setup.layout is Layout.TABLE:
        return proposal
    cause = "The data are laid out otherwise, so the roles are proposed anew. Check the labels too."
    return proposal.with_doubts([Doubt(Topic.COLUMNS, cause)])


def _with_roles(source: Source, roles: Sequence[ColumnRole], store: Store) -> Source:
    """Return the source with these roles, in place of the same roles and of their columns' own."""
    with naming(source.file, store):
        named = Roles(frame_of(cells_of(source, store), source), roles).as_setup()
    given = [column for column in named if column.role is not Role.NOT_USED]
    letters, replaced = {c.name for c in given}, {c.role for c in given}
    kept = [
        replace(column, role=Role.NOT_USED, code="", rater="")
        if column.role in replaced
        else column
        for column in source.columns
        if column.name not in letters
    ]
    return replace(source, columns=(*given, *kept))


def _with_labels_carried(before: Sequence[Source], setup: Setup, seen: Seen) -> tuple[Setup, Seen]:
    """Return the Setup with its labels under the codes that their columns have now.

    A code that was only renamed keeps all. Where columns were regrouped, an order would not fit,
    so such a code keeps only what its labels count as, and they are shown again.
    """
    if not setup.labels_by_code:
        return setup, seen
    origins = _origins(before, setup)
    heirs = Counter(old for each in origins.values() for old in each)
    by_code, listed_labels = {}, {}
    for code, olds in origins.items():
        earlier = [setup.labels_of(old) for old in olds]
        if len(olds) == 1 and heirs[olds[0]] == 1:
            by_code[code] = earlier[0]
            listed_labels[code] = seen.labels.get(olds[0], frozenset())
        else:
            missing = dict.fromkeys(label for each in earlier for label in each.missing)
            same = {label: partner for each in earlier for label, partner in each.same}
            by_code[code] = replace(setup.labels, missing=tuple(missing), same=tuple(same.items()))
    return replace(setup, labels_by_code=by_code), replace(seen, labels=listed_labels)


def _origins(before: Sequence[Source], setup: Setup) -> dict[str, list[str]]:
    """Return for each code the codes that its columns had before."""
    origins: dict[str, dict[str, None]] = {code: {} for code in setup.codes}
    for earlier, source in zip(before, setup.sources, strict=True):
        had: dict[str, list[str]] = {}
        for column in earlier.having(Role.RATINGS):
            had.setdefault(column.name, []).append(column.code)
        for column in source.having(Role.RATINGS):
            codes = had.get(column.name, [])
            origins[column.code] |= dict.fromkeys([column.code] if column.code in codes else codes)
    if len(origins) == len(setup.labels_by_code) == 1:
        return {code: list(setup.labels_by_code) for code in origins}
    return {code: list(olds) for code, olds in origins.items()}


def _doubts_on_changed_rows(everyone: Sequence[Followed], proposal: Proposal) -> Iterator[Doubt]:
    """A row of totals that has moved is found again by itself, and is no doubt."""
    for at, (followed, source) in enumerate(zip(everyone, proposal.setup.sources, strict=True)):
        found_again = set(source.skipped_rows or ()) - set(followed.source.skipped_rows or ())
        if len(found_again) < len(followed.changed_rows):
            rows = [row for row in followed.changed_rows if row not in found_again]
            cause = (
                f"What was left out in {in_words(rows)} has changed or moved, so it would be used "
                "now. Check the rows to leave out."
            )
            yield Doubt(Topic.ROWS, cause, rows=tuple(rows), source=at)


def _doubts_on_new_labels(proposal: Proposal, seen: Seen, store: Store) -> Iterator[Doubt]:
    setup = proposal.setup
    for code in setup.codes:
        known = seen.labels.get(code, frozenset()) | NOT_RATED | {BLANK}
        labels = [each.label for each in labels_found(proposal, code, store)]
        labels += [partner for _, partner in setup.labels_of(code).same]
        new = tuple({label_key(x): x for x in labels if label_key(x) not in known}.values())
        of_code = f" for {quoted(code)}" if code_name(code) or len(setup.codes) > 1 else ""
        cause = f"New{of_code}: {listed(new)}. Check what each label counts as."
        if new and fingerprint(cause) not in seen.doubts:
            yield Doubt(Topic.LABELS, cause, labels=new, code=code)


def _doubts_on_new_names(proposal: Proposal, seen: Seen, store: Store) -> Iterator[Doubt]:
    """A mistyped name would pass for one more rater or group, or fall through a filter."""
    for names in names_found(proposal, store):
        new = [
            text
            for key, text in names.spellings.items()
            if fingerprint(names.entry(key)) not in seen.doubts
        ]
        if new and fingerprint(names.entry()) in seen.doubts:
            cause = (
                f"New in {quoted(names.column.name)}: {listed(new)}. Correct any that is a slip."
            )
            yield Doubt(Topic.COLUMNS, cause, (names.column.letter,), source=names.source)


def _doubts_on_orders(proposal: Proposal, seen: Seen) -> Iterator[Doubt]:
    analysis = proposal.setup.analysis
    for coded in proposal.study.coded if proposal.study else ():
        scale = coded.ratings.scale
        lacks_steps = analysis.weights != "none" and scale.size > 2 and not scale.ordered
        if lacks_steps or (analysis.metric == "ordinal" and not scale.ranked):
            labels = tuple(map(spelling, scale.labels))
            cause = (
                f"Grades need an order. Under Order, number {listed(labels)} from the lowest up."
            )
            # Beside other codes, one that has no order can be accepted as having no figure.
            if len(proposal.setup.codes) == 1 or fingerprint(cause) not in seen.doubts:
                yield Doubt(Topic.LABELS, cause, labels=labels, code=coded.code)
