"""The pictures of the things in a cave. Each is painted on a field of side 1."""

import math
from collections.abc import Iterable

from ...core.render.canvas import Colour, Pen, Point

INK = (33, 30, 38)
WHITE = (250, 250, 247)
FLOOR = (232, 222, 200)
UNVISITED = (66, 72, 92)
GOLD = (250, 196, 44)
DRAUGHT = (40, 130, 226)
STENCH = (92, 152, 34)
WUMPUS = (176, 120, 232)
PLAYED_WUMPUS = (250, 104, 84)
ARROW = (226, 44, 64)
HUNTERS = ((0, 132, 156), (222, 104, 0), (48, 52, 150), (204, 110, 170))

#: Where a small mark is painted: its top left corner, and its side.
Area = tuple[float, float, float]
WHOLE = (0.1, 0.1, 0.8)


def _within(area: Area, points: Iterable[Point]) -> list[Point]:
    left, top, side = area
    return [(left + side * x, top + side * y) for x, y in points]


def floor(pen: Pen, is_visited: bool) -> None:
    pen.box(FLOOR if is_visited else UNVISITED, (0.025, 0.025), (0.95, 0.95), 0.08)


def trap(pen: Pen) -> None:
    pen.disc((196, 168, 128), (0.5, 0.5), 0.44)
    pen.disc((96, 76, 62), (0.5, 0.51), 0.37)
    pen.disc((10, 9, 13), (0.5, 0.55), 0.31)


def gold(pen: Pen) -> None:
    for x, y in ((0.28, 0.76), (0.72, 0.76), (0.5, 0.5)):
        bar = [(x - 0.22, y), (x + 0.22, y), (x + 0.15, y - 0.25), (x - 0.15, y - 0.25)]
        pen.polygon(GOLD, bar)
        pen.stroke((150, 98, 8), [*bar, bar[0]], 0.03)
        pen.stroke((255, 244, 190), [(x - 0.09, y - 0.18), (x + 0.06, y - 0.18)], 0.035)


def wumpus(pen: Pen, colour: Colour = WUMPUS, is_alive: bool = True) -> None:
    for side in (-1, 1):
        horn = [(0.5 + side * 0.1, 0.26), (0.5 + side * 0.33, 0.1), (0.5 + side * 0.28, 0.4)]
        pen.polygon(colour, horn)
        pen.disc(colour, (0.5 + side * 0.18, 0.79), 0.085)
    pen.disc(colour, (0.5, 0.52), 0.32)
    pen.box(INK, (0.33, 0.59), (0.34, 0.13), 0.06)
    for side in (-1, 1):
        x = 0.5 + side * 0.12
        pen.polygon(WHITE, [(x - 0.04, 0.59), (x + 0.04, 0.59), (x, 0.68)])
        if is_alive:
            pen.disc(WHITE, (x, 0.44), 0.08)
            pen.disc(INK, (x - side * 0.012, 0.455), 0.038)
        else:
            pen.stroke(INK, [(x - 0.05, 0.39), (x + 0.05, 0.49)], 0.03)
            pen.stroke(INK, [(x - 0.05, 0.49), (x + 0.05, 0.39)], 0.03)


def carcass(pen: Pen) -> None:
    wumpus(pen, (168, 164, 174), is_alive=False)


def hunter(pen: Pen, colour: Colour, has_gold: bool) -> None:
    """A small two-wheeled robot, facing up."""
    for x in (0.12, 0.74):
        pen.box(INK, (x, 0.42), (0.14, 0.4), 0.05)
    pen.polygon(colour, [(0.5, 0.06), (0.76, 0.42), (0.24, 0.42)])
    pen.box(colour, (0.24, 0.36), (0.52, 0.52), 0.1)
    pen.stroke(WHITE, [(0.39, 0.38), (0.5, 0.24), (0.61, 0.38)], 0.06)
    pen.disc(GOLD if has_gold else INK, (0.5, 0.64), 0.17 if has_gold else 0.06)


def grave(pen: Pen, colour: Colour) -> None:
    for width, ink in ((0.24, WHITE), (0.15, colour)):
        pen.stroke(ink, [(0.25, 0.25), (0.75, 0.75)], width)
        pen.stroke(ink, [(0.25, 0.75), (0.75, 0.25)], width)


def home(pen: Pen, colour: Colour, area: Area = (0.74, 0.73, 0.21)) -> None:
    half = [(0.5, 0), (1, 0.5), (0.86, 0.5), (0.86, 1), (0.62, 1), (0.62, 0.64)]
    pen.polygon(colour, _within(area, [*half, *((1 - x, y) for x, y in half[::-1])]))


def draught(pen: Pen, area: Area = (0.07, 0.04, 0.22)) -> None:
    for y in (0.3, 0.68):
        wave = [(i / 12, y + 0.09 * math.sin(i * 0.7)) for i in range(13)]
        pen.stroke(DRAUGHT, _within(area, wave), 0.16 * area[2])


def stench(pen: Pen, area: Area = (0.73, 0.07, 0.21)) -> None:
    for x in (0.16, 0.5, 0.84):
        wisp = [(x + 0.08 * math.sin(i * 0.9), 0.05 + i / 10) for i in range(10)]
        pen.stroke(STENCH, _within(area, wisp), 0.16 * area[2])


def glitter(pen: Pen, area: Area = (0.04, 0.71, 0.25)) -> None:
    corners = [(i * math.pi / 4, 0.19 if i % 2 else 0.52) for i in range(8)]
    star = [(0.5 + r * math.cos(angle), 0.5 + r * math.sin(angle)) for angle, r in corners]
    pen.polygon((214, 136, 0), _within(area, star))


def arrow(pen: Pen) -> None:
    """A piece of an arrow's flight, pointing up."""
    for colour, width in ((WHITE, 0.08), (ARROW, 0.045)):
        pen.stroke(colour, [(0.5, 0.2), (0.5, 0.66)], width)
        pen.stroke(colour, [(0.41, 0.31), (0.5, 0.2), (0.59, 0.31)], width)
        for y in (0.58, 0.66):
            pen.stroke(colour, [(0.44, y + 0.07), (0.5, y), (0.56, y + 0.07)], width)
