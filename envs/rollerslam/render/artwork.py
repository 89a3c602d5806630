"""The colours, the scenery and the sprites."""

import functools

import numpy as np

from ...core.records import Array
from ...core.render.canvas import BACKDROP, TEXT, Canvas, Colour, Pen, Sprite, sprite
from ...core.render.legend import ICON_PX, icon
from ..geometry.rink import BASKET_WIDTH_M, GOAL_WIDTH_M
from ..state import Rules

# isort: split
import pygame

TEAM_COLOURS = ((84, 168, 255), (255, 105, 97))
TRACK = (58, 60, 76)
LANE_LINE = (74, 77, 96)
BOARDS = (176, 182, 200)
GRASS = ((34, 84, 68), (38, 92, 74))
CHALK = (168, 204, 188)
WHITE = (246, 247, 250)
INK = (16, 18, 24)
BALL = (255, 221, 87)
BASKET = (255, 160, 46)
CLEAR = (255, 0, 255)  # stands for nothing, round a player
STRIPES = 6  # in each half


def scenery(rules: Rules, x: Array, y: Array, metres_per_px: float) -> Array:
    """Paint the rink over a grid of points. Each shape is its distance from them, in metres."""
    picture = np.full((*np.broadcast_shapes(x.shape, y.shape), 3), BACKDROP, np.float32)

    def fill(distance: Array, colour: Colour, opacity: float = 1) -> None:
        cover = np.clip(0.5 - distance / metres_per_px, 0, 1) * opacity
        touched = np.broadcast_to(cover, picture.shape[:2]) > 0
        picture[touched] += cover[touched, None] * (np.array(colour) - picture[touched])

    def trace(distance: Array, colour: Colour, width_px: float) -> None:
        fill(abs(distance) - width_px * metres_per_px / 2, colour)

    def ellipse(axes: complex) -> Array:
        level = np.hypot(x / axes.real, y / axes.imag)
        return level * (level - 1) / np.hypot(x / axes.real**2, y / axes.imag**2)

    rink, field = ellipse(rules.rink), ellipse(rules.field)
    fill(rink, TRACK)
    for share in (1 / 3, 2 / 3):
        trace(ellipse(rules.field + share * (rules.rink - rules.field)), LANE_LINE, 1)
    trace(rink - 1.5 * metres_per_px, BOARDS, 3)
    fill(field, GRASS[0])
    stripe = rules.field.real / STRIPES
    fill(np.maximum(field, abs(x % (2 * stripe) - stripe / 2) - stripe / 2), GRASS[1])
    trace(field, CHALK, 1.5)
    fill(np.maximum(field, abs(x) - 0.6 * metres_per_px), CHALK)
    fill(np.hypot(x, y) - 3 * metres_per_px, CHALK)
    for goal_x, defenders in zip((-rules.goal_x, rules.goal_x), TEAM_COLOURS, strict=True):
        area = np.hypot(x - goal_x, y) - rules.goal_area_m
        area = np.maximum(area, field)  # where it would reach the track, the track wins
        fill(area, defenders, 0.25)
        trace(area, defenders, 1.2)
        for width, colour, px in ((GOAL_WIDTH_M, WHITE, 1.5), (BASKET_WIDTH_M, BASKET, 3.5)):
            fill(np.maximum(abs(x - goal_x) - px * metres_per_px, abs(y) - width / 2), colour)
    return picture.round().astype(np.uint8)


@functools.lru_cache(maxsize=64)
def token(colour: Colour, size: int, rim: Colour = INK) -> Sprite:
    def paint(pen: Pen) -> None:
        pen.disc(rim, (0.5, 0.5), 0.49)
        pen.disc(colour, (0.5, 0.5), 0.38)

    return sprite(paint, size)


def _numbered(team: int, number: int, size: int, is_learner: bool) -> Sprite:
    def paint(pen: Pen) -> None:
        if is_learner:
            pen.disc(WHITE, (0.5, 0.5), 0.46)
        pen.disc(TEAM_COLOURS[team], (0.5, 0.5), 0.37 if is_learner else 0.44)

    face = Canvas(size, size)
    face.surface = sprite(paint, size)
    face.label(str(number), (size / 2, size / 2 + 1), size * (8 if number > 9 else 9) // 10, INK)
    return face.surface


@functools.lru_cache(maxsize=512)
def player(team: int, number: int, size: int, is_learner: bool) -> Sprite:
    """Its dark rim needs no smoothing. So it is copied and not blended, which is far quicker."""
    face, offsets = Canvas(size, size), np.arange(size) + 0.5 - size / 2
    face.pixels[:] = INK
    face.stamp(_numbered(team, number, size, is_learner), (0, 0))
    face.pixels[np.hypot(offsets, offsets[:, None]) > size / 2] = CLEAR
    image = face.surface.copy()
    image.set_colorkey(CLEAR, pygame.RLEACCEL)
    return image


@functools.lru_cache(maxsize=16)
def fallen(team: int, size: int, is_learner: bool) -> Sprite:
    def paint(pen: Pen) -> None:
        pen.disc(INK, (0.5, 0.5), 0.5)
        if is_learner:
            pen.disc(WHITE, (0.5, 0.5), 0.46, rim=0.09)
        for top, bottom in ((0.28, 0.72), (0.72, 0.28)):
            pen.stroke(TEAM_COLOURS[team], [(top, 0.28), (bottom, 0.72)], 0.16)

    return sprite(paint, size)


def legend(has_falls: bool) -> dict[str, Sprite]:
    def goal(pen: Pen) -> None:
        pen.box(WHITE, (0.42, 0.08), (0.16, 0.84))
        pen.box(BASKET, (0.32, 0.4), (0.36, 0.2))

    def area(pen: Pen) -> None:
        pen.disc((47, 105, 115), (0.5, 0.5), 0.45)
        pen.disc(TEAM_COLOURS[0], (0.5, 0.5), 0.45, rim=0.07)

    def lap(pen: Pen) -> None:
        for x in (0.18, 0.5, 0.82):
            pen.disc(TEAM_COLOURS[0], (x, 0.5), 0.12)

    return {
        "blue, plays to the right": _numbered(0, 1, ICON_PX, False),
        "red": _numbered(1, 1, ICON_PX, False),
        "the learner's player": _numbered(0, 0, ICON_PX, True),
        **({"has fallen": fallen(0, ICON_PX, False)} if has_falls else {}),
        "ball": icon(lambda pen: pen.disc(BALL, (0.5, 0.5), 0.28)),
        "has the ball": ring(BALL, ICON_PX, 2.5),
        "calls out": ring(TEXT, ICON_PX, 1),
        "goal, with a basket in it": icon(goal, GRASS[0]),
        "goal area: no scoring from here": icon(area, GRASS[0]),
        "track, with a lap so far": icon(lap, TRACK),
    }


@functools.lru_cache(maxsize=16)
def ring(colour: Colour, size: int, width_px: float = 1.6) -> Sprite:
    return sprite(lambda pen: pen.disc(colour, (0.5, 0.5), 0.49, rim=width_px / size), size)
