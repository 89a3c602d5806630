"""An arena as plain data, which is checked when it is made."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...errors import BotyardError, brief, whole_number
from ..grids import checked_place

CELL_MM = 250
MAX_CELLS = 512
Cell = tuple[int, int]


@dataclass(frozen=True)
class Arena:
    """A stage of the swarm: a grid of 250 mm cells, with walls and a closed border.

    A cell is (row, column), from the top left.

    Args:
        rows: Its height in cells, from 1 to 512.
        columns: Its width in cells, from 1 to 512.
        vertical: The cells that have a wall on their right.
        horizontal: The cells that have a wall below them.
    """

    rows: int
    columns: int
    vertical: tuple[Cell, ...] = ()
    horizontal: tuple[Cell, ...] = ()

    def __post_init__(self) -> None:
        for side in ("rows", "columns"):
            cells = whole_number(f"the arena's {side}", getattr(self, side), 1, MAX_CELLS)
            object.__setattr__(self, side, cells)
        vertical = {cell for cell in self._cells("vertical") if cell[1] < self.columns - 1}
        horizontal = {cell for cell in self._cells("horizontal") if cell[0] < self.rows - 1}
        object.__setattr__(self, "vertical", tuple(sorted(vertical)))
        object.__setattr__(self, "horizontal", tuple(sorted(horizontal)))

    def _cells(self, name: str) -> list[Cell]:
        cells = getattr(self, name)
        if not isinstance(cells, Iterable):
            raise BotyardError(f"{name} must be a list of cells, not {brief(cells)}")
        return [checked_place(f"a {name} wall", cell, self.rows, self.columns) for cell in cells]


def describe(arena: Arena) -> str:
    return (
        f"an arena of {arena.rows} rows and {arena.columns} columns, "
        f"{arena.columns * CELL_MM} mm wide and {arena.rows * CELL_MM} mm high; "
        f"inner walls: {len(arena.vertical) + len(arena.horizontal)}"
    )
