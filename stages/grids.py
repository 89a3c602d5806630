"""Checks that every stage on a grid shares."""

from typing import Any

from ..errors import BotyardError, brief, whole_number


def checked_place(name: str, place: Any, rows: int, columns: int) -> tuple[int, int]:
    """Return a (row, column) pair that lies on the grid, or say what is wrong with it."""
    try:
        row, column = place
    except (TypeError, ValueError):
        raise BotyardError(f"{name} must be at (row, column), not {brief(place)}") from None
    return (
        whole_number(f"the row of {name}", row, 0, rows - 1),
        whole_number(f"the column of {name}", column, 0, columns - 1),
    )
