"""The swarm's colours, and its robot."""

import math

from ...core.render.canvas import Colour, Pen
from ..state import Role

FLOOR = (206, 210, 216)
DARK_FLOOR = (92, 99, 118)
COVERED = (226, 244, 232)
LAMPLIGHT = (255, 241, 196)
WALL = (58, 66, 88)
OUTLINE = (16, 17, 22)
PROXIMITY = (222, 66, 20)
BEAM = (138, 142, 152)
MESSAGE = (24, 110, 230)
STREET = (70, 196, 150)
GOAL = (255, 190, 60)
SITE = (232, 234, 238)
BEST_SITE = (255, 236, 170)
MISSING = (188, 192, 200)  # a quality that a site lacks
WALL_FACE = (126, 140, 176)  # in the 3-D view, as are the rest
CIRCUIT_BOARD = (30, 128, 84)
METAL = (186, 192, 204)

BODIES: dict[int, Colour] = {
    Role.NORMAL: (30, 31, 38),
    Role.SCOUT: (252, 208, 36),
    Role.LEADER: (255, 255, 255),
}
MORE_BODIES = ((150, 200, 90), (112, 70, 210), (96, 200, 250), (220, 70, 120), (250, 160, 30))


def body_colour(role: int) -> Colour:
    return BODIES.get(role, MORE_BODIES[(role - len(BODIES)) % len(MORE_BODIES)])


def arrow_colour(role: int) -> Colour:
    """Return an ink that shows on a role's body."""
    return (235, 238, 245) if body_colour(role)[1] < 100 else OUTLINE


def proximity(pen: Pen) -> None:
    arc = [(0.3 + 0.3 * math.cos(i / 4), 0.5 + 0.38 * math.sin(i / 4)) for i in range(-5, 6)]
    pen.stroke(PROXIMITY, arc, 0.1)


def beam(pen: Pen) -> None:
    pen.stroke(BEAM, [(0.1, 0.8), (0.9, 0.2)], 0.08)


def message(pen: Pen) -> None:
    pen.stroke(MESSAGE, [(0.12, 0.5), (0.7, 0.5)], 0.1)
    pen.disc(MESSAGE, (0.72, 0.5), 0.18)


def street(pen: Pen) -> None:
    pen.box(STREET, (0, 0.3), (1, 0.4))


def vote(pen: Pen) -> None:
    pen.disc(OUTLINE, (0.5, 0.5), 0.48, rim=0.08)


def goal(pen: Pen) -> None:
    pen.disc(GOAL, (0.5, 0.5), 0.48)
    pen.disc(BEST_SITE, (0.5, 0.5), 0.34)


def robot(pen: Pen, role: int) -> None:
    """Draw a robot from above, facing right."""
    pen.disc(OUTLINE, (0.5, 0.5), 0.49)
    pen.disc(body_colour(role), (0.5, 0.5), 0.41)
    pen.polygon(arrow_colour(role), [(0.86, 0.5), (0.42, 0.28), (0.52, 0.5), (0.42, 0.72)])
