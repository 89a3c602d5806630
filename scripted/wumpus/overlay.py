"""NanoBot's beliefs, drawn over the cave."""

import functools
from itertools import pairwise

from ...envs.core.render.canvas import TEXT, Canvas, Pen, Sprite, sprite
from ...envs.wumpus.geometry.grid import ahead
from ...envs.wumpus.render import artwork
from ...envs.wumpus.render.picture import LINE_PX, CaveRenderer, picture
from ...stages.wumpus.cave import Place
from .field_belief import LETTERS, FieldBelief

SAFE = (88, 214, 141)
BADGES = {"trap": artwork.DRAUGHT, "wumpus": (170, 112, 222), "gold": artwork.GOLD}
LEGIBLE_PX = 14  # in a badge smaller than this, a letter cannot be read


def draw_reasoning(
    canvas: Canvas,
    renderer: CaveRenderer,
    beliefs: dict[Place, FieldBelief],
    route: tuple[Place, ...],
    headline: str,
) -> None:
    """Draw the beliefs, the route and its target over a frame.

    A badge is a thing that may be on a field. A small digit is the deduction that ruled it out.
    """
    size = renderer.field_px
    for place, belief in beliefs.items():
        if not belief.visited:
            _draw_belief(canvas, belief, renderer.corner(*place), size)
    for here, there in pairwise(route):
        heading = [ahead(*here, heading) for heading in range(4)].index(there)
        x, y = renderer.corner(*here)
        shift = (there[1] - here[1]) * size / 2, (there[0] - here[0]) * size / 2
        canvas.stamp(picture(_chevron, size, heading), (x + shift[0], y + shift[1]))
    if route:
        canvas.stamp(picture(_brackets, size), renderer.corner(*route[-1]))
    canvas.caption(headline, (canvas.width - 136, canvas.height - LINE_PX), 20)


def _draw_belief(
    canvas: Canvas, belief: FieldBelief, corner: tuple[float, float], size: int
) -> None:
    x, y = corner
    badge = max(2, size // 4 if size >= 4 * LEGIBLE_PX else size * 3 // 10)
    if belief.safe:
        canvas.stamp(picture(_tint, size), corner)
    for slot, thing in enumerate(BADGES):
        at = x + (size - 3 * badge) / 2 + slot * badge, y + size * 0.94 - badge
        reason = belief.ruled_out.get(thing, "")
        if thing in belief.possible:
            canvas.stamp(_badge(thing, thing in belief.certain, badge), at)
            mark, colour = LETTERS[thing], artwork.INK if thing in belief.certain else TEXT
        else:
            mark, colour = reason[-1] if reason.startswith("deduction") else "", TEXT
        if mark and badge >= LEGIBLE_PX:
            canvas.label(mark, (at[0] + badge / 2, at[1] + badge * 0.54), badge * 4 // 5, colour)
    if belief.risk is not None and not belief.safe and badge >= LEGIBLE_PX:
        canvas.label(f"{belief.risk:.0%}", (x + size / 2, y + size * 0.16), badge)


@functools.lru_cache(maxsize=64)
def _badge(thing: str, is_certain: bool, size: int) -> Sprite:
    def paint(pen: Pen) -> None:
        pen.disc(BADGES[thing], (0.5, 0.5), 0.46)
        if not is_certain:
            pen.disc(artwork.INK, (0.5, 0.5), 0.37)

    return sprite(paint, size)


def _tint(pen: Pen) -> None:
    pen.box((*SAFE, 70), (0.025, 0.025), (0.95, 0.95), 0.08)


def _chevron(pen: Pen) -> None:
    for colour, width in ((artwork.INK, 0.075), (TEXT, 0.04)):
        pen.stroke(colour, [(0.41, 0.545), (0.5, 0.455), (0.59, 0.545)], width)


def _brackets(pen: Pen) -> None:
    for x, across in ((0.05, 0.16), (0.95, -0.16)):
        for y, down in ((0.05, 0.16), (0.95, -0.16)):
            pen.stroke(TEXT, [(x + across, y), (x, y), (x, y + down)], 0.04)
