"""A quick answer to "which of these cells lie in this area?"."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

from kappa_xl.xlsx.cells import Address, Area


class CellMap:
    """Cells, each with the address of the formula that fills it."""

    def __init__(self, areas: Iterable[tuple[Area, Address]] = ()) -> None:
        self._owners: dict[Address, Address] = {}
        self._rows: defaultdict[int, defaultdict[int, list[int]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for area, owner in areas:
            self.add(area, owner)

    def copy(self) -> "CellMap":
        other = CellMap()
        other._owners = self._owners.copy()
        for sheet, columns in self._rows.items():
            other._rows[sheet].update((column, rows.copy()) for column, rows in columns.items())
        return other

    def add(self, area: Area, owner: Address) -> None:
        for cell in area.cells():
            if cell not in self._owners:
                self._owners[cell] = owner
                rows = self._rows[cell.sheet][cell.column]
                rows.insert(bisect_left(rows, cell.row), cell.row)

    def remove(self, area: Area, owner: Address) -> None:
        for cell in area.cells():
            if self._owners.get(cell) == owner:
                del self._owners[cell]
                rows = self._rows[cell.sheet][cell.column]
                del rows[bisect_left(rows, cell.row)]

    def any_in(self, area: Area) -> Address | None:
        """The formula that fills one of our cells in the area."""
        sheet, top, left, bottom, right = area
        if top == bottom and left == right:
            return self._owners.get(area.corner)
        columns = self._rows[sheet]
        if left == right and left not in columns:
            return None
        for column in range(left, right + 1) if right - left < len(columns) else columns:
            if left <= column <= right and (rows := columns.get(column)):
                at = bisect_left(rows, top)
                if at < len(rows) and rows[at] <= bottom:
                    return self._owners[Address(sheet, rows[at], column)]
        return None

    def any_in_all(self, areas: Iterable[Area]) -> Address | None:
        if self._owners:
            for area in areas:
                if owner := self.any_in(area):
                    return owner
        return None
