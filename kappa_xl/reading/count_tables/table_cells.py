"""Finding the headings and the counts in a selection."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from kappa_xl.core.errors import InputError, UndefinedError
from kappa_xl.reading.cells import DATES, Grid, all_blank, is_blank, number_in, trimmed
from kappa_xl.reading.labels import label_key

OWN_CORNER = "kappa table:"
# What Excel writes there, in its commonest languages.
PIVOT_CORNERS = frozenset(
    {"row labels", "zeilenbeschriftungen", "étiquettes de lignes", "etiquetas de fila", "rijlabels"}
    | {"etichette di riga", "rótulos de linha", "radetiketter", "etykiety wierszy", "行ラベル"}
    | {"satir etiketleri", "названия строк", "行标签", "행 레이블"}
)
DASHES = frozenset("-\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}")


class Kind(Enum):
    BLANK = auto()
    DASH = auto()  # a count of 0, or the heading that goes with "+"
    NUMBER = auto()
    WORD = auto()
    DATE = auto()


@dataclass
class Layout:
    """The selection's rows and columns that hold counts, and those that hold headings."""

    rows: list[int]
    columns: list[int]
    heading_row: int | None = None
    heading_column: int | None = None


def kind_of(cell: object) -> Kind:
    if number_in(cell) is not None:
        return Kind.NUMBER
    if is_blank(cell):
        return Kind.BLANK
    if isinstance(cell, DATES):
        return Kind.DATE
    return Kind.DASH if isinstance(cell, str) and trimmed(cell) in DASHES else Kind.WORD


def filled_lines(grid: Grid) -> tuple[list[int], list[int]]:
    """The rows and the columns that are not wholly blank."""
    rows = [index for index, row in enumerate(grid) if not all_blank(row)]
    if not rows:
        raise UndefinedError("The table holds no items; enter the counts.")
    by_column = zip(*(grid[row] for row in rows), strict=True)
    return rows, [index for index, column in enumerate(by_column) if not all_blank(column)]


def find_layout(grid: Grid, rows: list[int], columns: list[int]) -> Layout:
    """Where a selection with these filled rows and columns has its headings and its counts."""
    if all(type(grid[row][columns[0]]) is float for row in rows):  # the commonest selection
        return _without_headings(grid, rows, columns)
    for position, row in enumerate(rows):
        corner = grid[row][columns[0]]
        if isinstance(corner, str) and _is_known_corner(label_key(corner)):
            return _under_headings(grid, rows[position:], columns, has_corner=True)
    return (
        _with_heading_row(grid, rows, columns)
        or _with_heading_column(grid, rows, columns)
        or _without_headings(grid, rows, columns)
    )


def _is_known_corner(key: str) -> bool:
    return key in PIVOT_CORNERS or key.startswith(OWN_CORNER)


def _with_heading_row(grid: Grid, rows: list[int], columns: list[int]) -> Layout | None:
    for position, row in enumerate(rows[:-1]):
        # A caption may stick out sideways, so only what lies below it sets the width.
        below = rows[position:]
        used = [j for j in columns if not all(is_blank(grid[i][j]) for i in below)]
        corner, *rest = _kinds(grid[row], used)
        if corner is Kind.NUMBER or not rest:
            return None
        if rest[2:] and rest[-1] is Kind.BLANK and set(rest[:-1]) == {Kind.WORD}:
            down = {label_key(grid[i][used[0]]) for i in below[1:]}
            if down >= {label_key(grid[row][j]) for j in used[1:-1]}:  # totals with no heading
                return _under_headings(grid, below, used, has_corner=True)
        if Kind.BLANK in rest:
            if corner is not Kind.WORD and Kind.NUMBER in rest and Kind.WORD not in rest:
                return None  # counts, not a caption
            continue
        edge = {kind_of(grid[i][used[0]]) for i in below[1:]}
        if Kind.WORD in rest:
            if set(_kinds(grid[below[1]], used[1:])) == {Kind.WORD}:
                continue  # a caption as wide as the headings under it
        elif corner is not Kind.WORD or Kind.NUMBER not in edge:
            return None
        elif rest == [Kind.NUMBER]:
            return None  # more likely a mistyped count than a table of one category
        has_corner = corner is Kind.BLANK or Kind.NUMBER in rest or Kind.WORD in edge
        return _under_headings(grid, below, used, has_corner=has_corner)
    return None


def _under_headings(grid: Grid, rows: list[int], columns: list[int], *, has_corner: bool) -> Layout:
    used = [j for j in columns if not all(is_blank(grid[i][j]) for i in rows)]
    if has_corner:
        return Layout(rows[1:], used[1:], rows[0], used[0])
    # With no heading beside it, a blank row can only be a row of zeros.
    return Layout(list(range(rows[0] + 1, rows[-1] + 1)), used, heading_row=rows[0])


def _with_heading_column(grid: Grid, rows: list[int], columns: list[int]) -> Layout | None:
    body = list(rows)
    while body and not {Kind.NUMBER, Kind.DASH} & set(_kinds(grid[body[0]], columns)):
        del body[0]  # a caption
    edge = {kind_of(grid[row][columns[0]]) for row in body}
    if Kind.WORD not in edge or not edge <= {Kind.WORD, Kind.DASH} or len(columns) < 2:
        return None
    if body != rows and len(grid[0]) - 1 - columns[0] > len(body) == columns[-1] - columns[0]:
        raise InputError(
            "The text above the counts could be a caption or the heading of an empty row; "
            "type zeros in that row, or select the table alone."
        )
    return Layout(body, list(range(columns[0] + 1, columns[-1] + 1)), heading_column=columns[0])


def _without_headings(grid: Grid, rows: list[int], columns: list[int]) -> Layout:
    if len(grid) == len(grid[0]) == 2 and rows == columns:
        return Layout([0, 1], [0, 1])  # a 2 x 2 with one count is still a 2 x 2
    return Layout(list(range(rows[0], rows[-1] + 1)), list(range(columns[0], columns[-1] + 1)))


def check_bare_counts(grid: Grid, layout: Layout) -> None:
    """Without headings, only position tells which cells are agreements."""
    top, left = layout.rows[0], layout.columns[0]
    if top != left:
        raise InputError(
            f"Blank rows above the counts ({top}) and blank columns to their left ({left}) differ "
            "in number, so the diagonal is unclear; type zeros in them or select the counts alone."
        )
    if len(layout.rows) < 3:
        return
    if all(type(cell) is float for cell in grid[top]) and grid[top][left + 1] != 1:
        return  # none of the following can hold
    across = [label_key(grid[top][column]) for column in layout.columns]
    down = [label_key(grid[row][left]) for row in layout.rows]
    if not across[-1] and across[:-1] == down[1:] and len(set(down[1:])) == len(down) - 1:
        raise InputError(
            "The first row repeats the first column, one cell to the left, so both look like "
            "headings; move that row one cell right and type a caption in the corner, or type 0 "
            "at its end if it is counts."
        )
    counted = [str(number) for number in range(1, len(down))]
    if len(counted) > 2 and across[1:] == down[1:] == counted:
        raise InputError(
            "The first row and the first column both run 1, 2, 3, so they look like headings; "
            "type a caption in the corner, or if they are counts, add headings."
        )
    is_mirrored = across == down and len(set(down)) == len(down)
    if not across[0] or (kind_of(across[0]) is Kind.DASH and is_mirrored):
        raise InputError(
            "The top-left cell holds no count, so the first row and column could be headings or "
            "counts; type a caption there if they are headings, or 0 if they are counts."
        )


def _kinds(row: Sequence[object], columns: list[int]) -> list[Kind]:
    return [kind_of(row[column]) for column in columns]
