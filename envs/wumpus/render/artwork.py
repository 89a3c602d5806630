"""The pictures of the things in a cave. Each is painted on a field of side 1."""

import math

from ...core.render.canvas import Colour, Pen

INK = (33, 30, 38)
WHITE = (250, 250, 247)
FLOOR = (226, 214, 190)
GOLD = (247, 190, 40)
DRAUGHT = (52, 132, 214)
STENCH = (84, 150, 48)
WUMPUS = (132, 78, 178)
PLAYED_WUMPUS = (212, 62, 84)
HUNTERS = ((20, 138, 158), (232, 118, 36), (64, 92, 206), (198, 70, 158))


def floor(pen: Pen) -> None:
    pen.box(FLOOR, (0.025, 0.025), (0.95, 0.95), 0.08)


def shade(pen: Pen) -> None:
    pen.box((24, 26, 33, 165), (0, 0), (1, 1))


def fog(pen: Pen) -> None:
    pen.box((47, 50, 61), (0.025, 0.025), (0.95, 0.95), 0.08)


def trap(pen: Pen) -> None:
    pen.disc((150, 132, 108), (0.5, 0.5), 0.39)
    pen.disc((74, 62, 56), (0.5, 0.51), 0.34)
    pen.disc((14, 13, 17), (0.5, 0.55), 0.28)


def gold(pen: Pen) -> None:
    for x, y in ((0.33, 0.7), (0.67, 0.7), (0.5, 0.51)):
        bar = [(x - 0.17, y), (x + 0.17, y), (x + 0.12, y - 0.18), (x - 0.12, y - 0.18)]
        pen.polygon(GOLD, bar)
        pen.stroke((158, 106, 12), [*bar, bar[0]], 0.022)
        pen.stroke((255, 240, 176), [(x - 0.07, y - 0.13), (x + 0.05, y - 0.13)], 0.025)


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
    wumpus(pen, (166, 158, 166), is_alive=False)


def hunter(pen: Pen, colour: Colour, has_gold: bool) -> None:
    """A small two-wheeled robot, facing up."""
    for x in (0.19, 0.7):
        pen.box(INK, (x, 0.4), (0.11, 0.32), 0.04)
    pen.polygon(colour, [(0.5, 0.14), (0.72, 0.42), (0.28, 0.42)])
    pen.box(colour, (0.28, 0.36), (0.44, 0.42), 0.1)
    pen.stroke(WHITE, [(0.41, 0.4), (0.5, 0.29), (0.59, 0.4)], 0.05)
    pen.disc(GOLD if has_gold else INK, (0.5, 0.6), 0.12 if has_gold else 0.05)


def grave(pen: Pen, colour: Colour) -> None:
    for width, ink in ((0.15, WHITE), (0.09, colour)):
        pen.stroke(ink, [(0.32, 0.32), (0.68, 0.68)], width)
        pen.stroke(ink, [(0.32, 0.68), (0.68, 0.32)], width)


def home(pen: Pen, colour: Colour) -> None:
    pen.disc(colour, (0.5, 0.5), 0.43, rim=0.045)


def draught(pen: Pen) -> None:
    for y in (0.12, 0.21):
        wave = [(0.09 + 0.02 * i, y + 0.02 * math.sin(i * 0.7)) for i in range(13)]
        pen.stroke(DRAUGHT, wave, 0.035)


def stench(pen: Pen) -> None:
    for x in (0.72, 0.8, 0.88):
        wisp = [(x + 0.018 * math.sin(i * 0.9), 0.09 + 0.02 * i) for i in range(10)]
        pen.stroke(STENCH, wisp, 0.035)


def glitter(pen: Pen) -> None:
    corners = [(i * math.pi / 4, 0.045 if i % 2 else 0.125) for i in range(8)]
    star = [(0.18 + r * math.cos(angle), 0.82 + r * math.sin(angle)) for angle, r in corners]
    pen.polygon((222, 150, 8), star)


def arrow(pen: Pen) -> None:
    """A piece of an arrow's flight, pointing up."""
    pen.stroke(PLAYED_WUMPUS, [(0.5, 0.05), (0.5, 0.95)], 0.05)
    pen.polygon(PLAYED_WUMPUS, [(0.5, 0.0), (0.6, 0.2), (0.4, 0.2)])
