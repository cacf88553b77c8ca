"""A Setup and what its cells hold, as the rows of a form."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from kappa_xl.catalogue.units import level_text
from kappa_xl.reading.applying.wide import code_name
from kappa_xl.reading.coding import codebook
from kappa_xl.reading.frame import Frame
from kappa_xl.reading.inventory import Found
from kappa_xl.reading.labels import BLANK, NOT_RATED, label_key
from kappa_xl.reading.row_lists import rows_as_text
from kappa_xl.reading.setup import ColumnRole, Labels, Layout, Role, Setup, Source
from kappa_xl.setup_sheet import form, settings
from kappa_xl.setup_sheet.form import Form, Row

_SPARE_LABELS = 2


@dataclass(frozen=True)
class Contents:
    """What the Setup's cells hold, as far as they could be read."""

    frames: Sequence[Frame] = ()
    labels: dict[str, list[Found]] = field(default_factory=dict)  # by code
    memos: Sequence[str] = ()  # for each source
    spare_sources: int = 1
    spare_labels: int = _SPARE_LABELS
    # An unused column may hold patients' names, which a finished report must not carry.
    shows_unused_values: bool = False


def fill_in(setup: Setup, contents: Contents) -> Form:
    """Return the form that says all that a whole Setup does."""
    rows = [Row.of(each.key, {form.VALUE: text}) for each, text in _settings(setup)]
    rows += _sources(setup, contents)
    rows += _columns(setup, contents)
    for code in setup.codes:
        rows += _labels(code, setup, contents)
    for name, label in (*setup.where, ("", "")):
        heading = _heading_of(name, contents.frames)
        rows.append(Row.of(form.FILTER, {form.FILTER_COLUMN: heading, form.FILTER_LABEL: label}))
    return Form(rows)


def shown_code(code: str, setup: Setup) -> str:
    """Return a code as the sheet names it. The only one needs no number."""
    return code if len(setup.codes) > 1 else code_name(code)


def _settings(setup: Setup) -> Iterator[tuple[settings.Setting, str]]:
    analysis, labels = setup.analysis, setup.labels
    goes_without_saying = analysis.icc_form == settings.USUAL_ICC and not analysis.metric
    several_codes = settings.APART if labels.split else settings.AS_SETS if labels.sets else None
    is_table = setup.typed_counts is not None
    chosen = (
        (settings.KIND, settings.MEASUREMENTS if analysis.are_measurements else analysis.weights),
        (settings.LAYOUT, setup.layout or (Layout.TABLE if is_table else Layout.LIST)),
        (settings.COMPLETE, setup.only_complete_items),
        (settings.REPEATS, setup.repeats),
        (settings.JOIN, setup.join),
        (settings.SEVERAL_CODES, several_codes),
        (settings.ICC_FORM, None if goes_without_saying else analysis.icc_form),
        (settings.METRIC, analysis.metric),
        (settings.METHOD, analysis.method),
        (settings.CONFIRMED, setup.is_confirmed),
    )
    yield from ((setting, setting.choice_for(value)) for setting, value in chosen)
    yield settings.POSITIVE, analysis.positive or ""
    yield settings.FIRST_RATER, setup.first_rater or ""
    yield settings.LEVEL, level_text(analysis.level)
    yield settings.MINIMUM, "" if analysis.minimum is None else f"{analysis.minimum:.15g}"
    yield settings.CODE_MARK, _mark(labels.split or labels.sets)
    yield settings.PREVALENCE, "" if analysis.prevalence is None else f"{analysis.prevalence:.15g}"
    yield settings.TYPED_COUNTS, setup.typed_counts or ""


def _mark(mark: str | None) -> str:
    return next((name for name, each in form.MARKS.items() if each == mark), mark or "")


def _sources(setup: Setup, contents: Contents) -> Iterator[Row]:
    names = _file_names(setup.sources)
    for at, source in enumerate(setup.sources):
        heading_rows = rows_as_text(source.heading_rows or ())
        cells = {
            form.FILE: names[source.file],
            form.SHEET_NAME: source.sheet or "",
            form.CELLS: source.cells or "",
            form.SKIPPED_ROWS: rows_as_text(source.skipped_rows or ()),
            form.HEADING_ROWS: form.NO_HEADINGS if source.heading_rows == () else heading_rows,
        }
        memo = contents.memos[at] if contents.memos else ""
        yield Row.of(form.SOURCE, cells, str(at + 1), memo)
        if source.separator or source.decimal or source.encoding:
            cells = {
                form.FILE: names[source.file],
                form.SEPARATOR: _mark(source.separator),
                form.DECIMAL: source.decimal or "",
                form.ENCODING: source.encoding or "",
            }
            yield Row.of(form.TEXT_FILE, cells, str(at + 1))
    yield from (Row(form.SOURCE) for _ in range(contents.spare_sources))


def _file_names(sources: Sequence[Source]) -> dict[str, str]:
    """Return each file's name alone, since its path may name the user. Twins keep their folder."""
    paths = {source.file: PurePath(source.file) for source in sources}
    uses = Counter(path.name for path in paths.values())
    return {
        file: path.name if uses[path.name] == 1 else "/".join(path.parts[-2:])
        for file, path in paths.items()
    }


def _columns(setup: Setup, contents: Contents) -> Iterator[Row]:
    """Yield one list for all the sources if theirs are the same, or else a list for each."""
    frames: list[Frame | None] = [*contents.frames, *[None] * len(setup.sources)]
    lists = [_all_columns(s, frame) for s, frame in zip(setup.sources, frames, strict=False)]
    are_alike = all(each == lists[0] for each in lists)
    for at, columns in enumerate(lists[:1] if are_alike else lists):
        group = "" if are_alike else str(at + 1)
        frame = frames[at]
        first_values = {each.letter: each.first_labels for each in frame.columns} if frame else {}
        for column, rank in _in_sheet_order(columns):
            is_shown = contents.shows_unused_values or column.role is not Role.NOT_USED
            cells = {
                form.LETTER: column.name,
                form.HEADING: column.heading,
                form.FIRST_VALUES: first_values.get(column.name, "") if is_shown else "",
                form.ROLE: str(column.role),
                form.CODE: shown_code(column.code, setup),
                form.RANK: rank,
                form.RATER: column.rater,
            }
            yield Row.of(form.COLUMN, cells, group)
        if columns and len(setup.sources) == 1:
            yield Row(form.COLUMN)


def _all_columns(source: Source, frame: Frame | None) -> list[ColumnRole]:
    """Return the roles, and "not used" for the columns that a proposal did not get to."""
    named = {column.name for column in source.columns}
    rest = [column for column in (frame.columns if frame else ()) if column.letter not in named]
    return [*source.columns, *(ColumnRole(c.letter, Role.NOT_USED, "", c.heading) for c in rest)]


def _in_sheet_order(columns: Sequence[ColumnRole]) -> list[tuple[ColumnRole, str]]:
    """Return the columns from left to right, numbered where those of a role run otherwise."""

    def from_the_left(column: ColumnRole) -> tuple[int, str]:
        return len(column.name), column.name

    ranked = []
    for role in Role:
        own = [column for column in columns if column.role is role]
        is_plain = role is Role.NOT_USED or own == sorted(own, key=from_the_left)
        ranked += [(column, "" if is_plain else str(at)) for at, column in enumerate(own, 1)]
    return sorted(ranked, key=lambda pair: from_the_left(pair[0]))


def _heading_of(name: str, frames: Sequence[Frame]) -> str:
    """Return a column's heading for its letter, which an inserted column would change."""
    if not name or len(frames) != 1:
        return name
    return frames[0].names(frames[0].find([name]))[0]


def _labels(code: str, setup: Setup, contents: Contents) -> Iterator[Row]:
    labels, group = setup.labels_of(code), shown_code(code, setup)
    is_table = setup.layout is Layout.TABLE or setup.typed_counts is not None
    listed = _listed_labels(labels, contents.labels.get(code, []), is_table=is_table)
    rows = [Row.of(form.LABEL, cells, group) for cells in listed]
    rows += [Row(form.LABEL, group=group) for _ in range(contents.spare_labels)]
    rows[0].cells[form.CODE_NAME] = group
    yield from rows


def _listed_labels(
    labels: Labels, found: Sequence[Found], *, is_table: bool
) -> Iterator[dict[int, str]]:
    """Yield the cells for the categories in order, and then for every other label."""
    book = codebook(labels.categories)

    def key_of(label: str) -> str:
        return book.key(label, label_key(label))

    def cells(label: str, counts_as: str, order: str = "") -> dict[int, str]:
        count = times.get(key_of(label))
        return {
            form.LABEL_TEXT: label,
            form.COUNTS_AS: counts_as,
            form.ORDER: order,
            form.TIMES: "" if count is None else f"{count:,}",
        }

    times = {key_of(each.label): each.times for each in found}
    for order, label in enumerate(labels.categories, 1):
        yield cells(label, form.ITSELF, str(order))
    fates = {key_of(label): (label, form.NOT_RATED_CHOICE) for label in labels.missing}
    fates |= {key_of(label): (label, partner) for label, partner in labels.same}
    done = set(map(key_of, labels.categories)) - fates.keys()
    others = [each.label for each in found] + [label for label, _ in fates.values()]
    for label in (*others, *(partner for _, partner in labels.same)):
        if (key := key_of(label)) not in done:
            done.add(key)
            is_gap = not is_table and (key in NOT_RATED or key == BLANK)
            yield cells(*fates.get(key, (label, form.NOT_RATED_CHOICE if is_gap else form.ITSELF)))
