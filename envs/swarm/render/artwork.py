"""The swarm's colours, and its robot."""

from ...core.render.canvas import Colour, Pen
from ..state import Role

FLOOR = (206, 210, 216)
DARK_FLOOR = (92, 99, 118)
COVERED = (186, 216, 198)
LAMPLIGHT = (255, 241, 196)
WALL = (58, 66, 88)
OUTLINE = (16, 17, 22)
PROXIMITY = (226, 62, 52)
BEAM = (232, 150, 140)
MESSAGE = (24, 110, 230)
STREET = (30, 160, 110)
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
MORE_BODIES = ((232, 112, 40), (160, 90, 220), (20, 170, 190), (226, 80, 150), (130, 180, 50))


def body_colour(role: int) -> Colour:
    return BODIES.get(role, MORE_BODIES[(role - len(BODIES)) % len(MORE_BODIES)])


def arrow_colour(role: int) -> Colour:
    return (235, 238, 245) if role == Role.NORMAL else OUTLINE


def robot(pen: Pen, role: int) -> None:
    """Draw a robot from above, facing right."""
    pen.disc(OUTLINE, (0.5, 0.5), 0.49)
    pen.disc(body_colour(role), (0.5, 0.5), 0.41)
    pen.polygon(arrow_colour(role), [(0.86, 0.5), (0.42, 0.28), (0.52, 0.5), (0.42, 0.72)])
