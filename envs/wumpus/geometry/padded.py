"""The cave as a flat array of cells, row by row, with a margin of wall around it.

The margin is as wide as a player's window reaches, so a window never leaves the array.
"""

from ...core.jit import kernel
from ..state import SIGHT, Rules
from .grid import ahead


def cell_count(height: int, width: int) -> int:
    return (height + 2 * SIGHT) * (width + 2 * SIGHT)


@kernel
def cell_of(rules: Rules, row: int, col: int) -> int:
    return (row + SIGHT) * (rules.width + 2 * SIGHT) + col + SIGHT


@kernel
def stride(rules: Rules, heading: int) -> int:
    """What to add to a cell to get the next one in a direction."""
    rows, cols = ahead(0, 0, heading)
    return cell_of(rules, rows, cols) - cell_of(rules, 0, 0)
