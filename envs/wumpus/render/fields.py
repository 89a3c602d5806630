"""Painting one field: its floor, its scents, and whatever stands on it, side by side."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from ...core.render.canvas import Canvas, Colour, Point, Sprite, sprite
from ..state import Note, Thing
from . import artwork

#: A painter from `artwork`, a heading, and the painter's other arguments.
Piece = tuple[Any, ...]

THINGS = {
    Thing.TRAP: artwork.trap,
    Thing.CARCASS: artwork.carcass,
    Thing.WUMPUS: artwork.wumpus,
    Thing.GOLD: artwork.gold,
}
SCENTS = {Note.DRAFTY: artwork.draught, Note.STINKY: artwork.stench, Note.GLITTER: artwork.glitter}
SCENT_FLAGS = sum(SCENTS)
SMALL_FIELD_PX = 24  # below this, a piece needs all of its field to be seen

# By the number of pieces on a field: their size and their centres, as shares of its side.
VISITED_PLACES = (
    (0.7, [(0.5, 0.5)]),
    (0.5, [(0.27, 0.5), (0.72, 0.48)]),
    (0.44, [(0.28, 0.42), (0.72, 0.42), (0.5, 0.76), (0.5, 0.2)]),
)
# On an unvisited field they leave the bottom free, for what an agent believes of it.
UNVISITED_PLACES = (
    (0.66, [(0.5, 0.38)]),
    (0.48, [(0.27, 0.42), (0.73, 0.42)]),
    (0.34, [(0.19, 0.48), (0.5, 0.48), (0.81, 0.48), (0.5, 0.2)]),
)


@functools.lru_cache(maxsize=512)
def picture(paint: Callable[..., None], size: int, heading: int = 0, *details: Any) -> Sprite:
    """One piece of artwork, `size` pixels a side and turned to a heading."""
    return sprite(lambda pen: paint(pen, *details), size, degrees=90 * heading)


def colour_of(seat: int) -> Colour:
    return artwork.HUNTERS[seat % len(artwork.HUNTERS)]


def pieces_of(things: int) -> list[Piece]:
    return [(paint,) for thing, paint in THINGS.items() if things & thing]


def stamp_pieces(
    canvas: Canvas, pieces: Sequence[Piece], corner: Point, size: int, is_seen: bool
) -> None:
    """Draw the pieces on a field, so that none hides another."""
    share, centres = (VISITED_PLACES if is_seen else UNVISITED_PLACES)[min(len(pieces), 3) - 1]
    if size < SMALL_FIELD_PX and len(pieces) == 1:
        share, centres = 1, [(0.5, 0.5)]
    side = round(share * size)
    for (paint, *details), (x, y) in zip(pieces, centres):
        place = corner[0] + round(x * size - side / 2), corner[1] + round(y * size - side / 2)
        canvas.stamp(picture(paint, side, *details), place)


def stamp_corners(canvas: Canvas, notes: int, home: int, corner: Point, size: int) -> None:
    """Draw a field's scents. `home` is 1 + the seat of the hunter that starts here, or 0."""
    for note, paint in SCENTS.items():
        if notes & note:
            canvas.stamp(picture(paint, size), corner)
    if home:
        canvas.stamp(picture(artwork.home, size, 0, colour_of(home - 1)), corner)


@functools.lru_cache(maxsize=1024)
def field(
    things: int, notes: int, is_seen: int, home: int, fog: bool, size: int, *players: Piece
) -> Sprite:
    """Paint a field of the cave, with any players on it. It is opaque, and so quick to copy."""
    canvas = Canvas(size, size)
    canvas.stamp(picture(artwork.floor, size, 0, bool(is_seen)), (0, 0))
    if is_seen or not fog:
        stamp_pieces(canvas, [*players, *pieces_of(things)], (0, 0), size, bool(is_seen))
    stamp_corners(canvas, notes, home, (0, 0), size)
    return canvas.surface
