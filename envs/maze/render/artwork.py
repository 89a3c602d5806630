"""The maze's colours, its floors, its robot, and the badges that stand for its tokens."""

from ....stages.maze.maze import TILE_M, Floor
from ...core.render.canvas import Colour, Pen
from ..state import OPENING_M

FLOOR = (226, 229, 233)
SEAM = (211, 215, 221)
WALL = (38, 92, 112)
OBSTACLE = (104, 108, 120)
INK = (20, 22, 28)
WHITE = (255, 255, 255)
PATH = (232, 104, 36)
RAY = (150, 190, 226)
GAIN = (64, 200, 128)
LOSS = (240, 110, 100)
FOUND = (22, 150, 86)
VICTIM, HAZARD = WHITE, (255, 208, 64)
FAKE = (176, 180, 190)
#: By `RING_COLOURS`.
RINGS = (INK, (226, 52, 48), (250, 220, 50), (50, 190, 84), (52, 92, 230))


def plain(pen: Pen, colour: Colour = FLOOR) -> None:
    pen.box(SEAM, (0, 0), (1, 1))
    pen.box(colour, (0.01, 0.01), (0.98, 0.98))


def start(pen: Pen) -> None:
    plain(pen, (178, 226, 190))
    house = [(0.5, 0.26), (0.76, 0.5), (0.68, 0.5), (0.68, 0.72)]
    pen.polygon((116, 188, 138), [*house, *((1 - x, y) for x, y in house[::-1])])


def checkpoint(pen: Pen) -> None:
    plain(pen, (184, 192, 212))
    pen.stroke(WHITE, [(0.38, 0.74), (0.38, 0.27)], 0.05)
    pen.polygon(WHITE, [(0.38, 0.26), (0.72, 0.39), (0.38, 0.52)])


def swamp(pen: Pen) -> None:
    plain(pen, (196, 166, 112))
    for x, y in ((0.2, 0.3), (0.44, 0.5), (0.24, 0.7)):
        ripple = [(x + 0.09 * step, y + 0.025 * (-1) ** step) for step in range(5)]
        pen.stroke((160, 128, 78), ripple, 0.035)


def hole(pen: Pen) -> None:
    plain(pen, (66, 68, 78))
    side = OPENING_M / TILE_M
    pen.box((6, 6, 9), ((1 - side) / 2, (1 - side) / 2), (side, side))


def contact(pen: Pen) -> None:
    plain(pen, (110, 214, 216))
    bolt = [(0.57, 0.22), (0.34, 0.55), (0.48, 0.55)]
    pen.polygon(WHITE, [*bolt, *((1 - x, 1 - y) for x, y in bolt)])


FLOORS = {
    Floor.START: start,
    Floor.CHECKPOINT: checkpoint,
    Floor.SWAMP: swamp,
    Floor.HOLE: hole,
    Floor.CONTACT: contact,
}


def robot(pen: Pen) -> None:
    """Seen from above, facing right."""
    pen.disc(INK, (0.5, 0.5), 0.49)
    pen.disc((250, 250, 252), (0.5, 0.5), 0.44)
    for y in (0.11, 0.79):
        pen.box(INK, (0.3, y), (0.4, 0.1), 0.04)
    pen.polygon(PATH, [(0.86, 0.5), (0.36, 0.29), (0.47, 0.5), (0.36, 0.71)])


def path(pen: Pen) -> None:
    pen.stroke(PATH, [(0.1, 0.75), (0.5, 0.75), (0.5, 0.25), (0.9, 0.25)], 0.1)


def rays(pen: Pen) -> None:
    for end in ((0.95, 0.1), (0.95, 0.6), (0.45, 0.05)):
        pen.stroke(RAY, [(0.15, 0.85), end], 0.08)


def obstacle(pen: Pen) -> None:
    pen.disc(OBSTACLE, (0.5, 0.5), 0.28)


def passage(pen: Pen) -> None:
    pen.box((116, 116, 240), (0, 0), (0.5, 1))
    pen.box((146, 116, 193), (0.5, 0), (0.5, 1))


def target(pen: Pen, rings: int, colour: Colour) -> None:
    """A cognitive target's rings, thinned to leave room for its letter."""
    for ring in range(len(RINGS)):
        pen.disc(RINGS[rings // len(RINGS) ** ring % len(RINGS)], (0.5, 0.5), 0.5 - 0.045 * ring)
    pen.disc(colour, (0.5, 0.5), 0.5 - 0.045 * len(RINGS))


def badge(pen: Pen, is_hazard: bool, colour: Colour) -> None:
    """A square for a victim and a diamond for a hazard, as their signs are."""
    for fill, reach in ((INK, 0.5), (colour, 0.42)):
        if is_hazard:
            corners = (reach, 0), (0, reach), (-reach, 0), (0, -reach)
            pen.polygon(fill, [(0.5 + x, 0.5 + y) for x, y in corners])
        else:
            half = 0.75 * reach
            pen.box(fill, (0.5 - half, 0.5 - half), (2 * half, 2 * half), 0.08)
