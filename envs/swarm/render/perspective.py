"""The 3-D view. The flat picture of the task is its floor, and walls and robots stand on that."""

from typing import Any

import numpy as np

from ...core.jit import compile_for
from ...core.records import Array
from ...core.render.canvas import BACKDROP, Canvas, Colour, Point
from ...core.render.legend import above_legend
from ..state import BEAMER, BEAMER_MM, DIAMETER_MM, RADIUS_MM, SECTORS, Game
from . import artwork
from .arena import SMALLEST_SPRITE_PX, TOP_PX, ArenaRenderer, seen_from
from .camera import FOCAL_PX, PICTURE_PX, Camera, depth_of, project
from .scenery import Scenery, build_scenery
from .solids import (
    ROBOT_HEIGHT_MM,
    SENSOR_HEIGHT_MM,
    Body,
    Picture,
    Stroke,
    draw_swarm,
)

# For each sector, the turns from straight ahead to the points of its arc.
ARCS = np.exp(1j * np.radians(60 * np.arange(SECTORS)[:, None] + np.linspace(-26, 26, 5)))
BEAM_SHARES = np.linspace(0, 1, 7)
# A message is an arch from the top of its sender to the top of its listener.
ARCH_SHARES = np.linspace(0, 1, 11)
ARCH_HEIGHTS = ROBOT_HEIGHT_MM + 1 + 100 * ARCH_SHARES * (1 - ARCH_SHARES)


class PerspectiveRenderer:
    """Draws a task through a camera."""

    canvas: Canvas

    def __init__(self, flat: ArenaRenderer, camera: Camera) -> None:
        self._flat, self._camera = flat, camera
        self._scenery: Scenery | None = None
        self._corners: Array | None = None

    def _prepare(self, game: Game) -> None:
        width, height = PICTURE_PX
        self.canvas = above_legend(width, TOP_PX + height, self._flat.legend(game))
        depths = np.empty((height, width), np.float32)
        self._picture = Picture(self.canvas.pixels[TOP_PX : TOP_PX + height], depths)
        example = self._camera, np.empty(0, Body.dtype), np.empty(0, Stroke.dtype), self._picture
        self._draw_swarm = compile_for(draw_swarm, None, example)

    def pixel(self, x: float, y: float, height: float = 0.0) -> tuple[float, float]:
        column, row = project(self._camera, (x, y, height))
        return column, row + TOP_PX

    def above_robot(self, x: float, y: float) -> tuple[float, float]:
        """Return the pixel at the upper edge of a robot that stands at a point."""
        return self.pixel(x, y, ROBOT_HEIGHT_MM + RADIUS_MM)

    def place_pixel(self, game: Game, seat: int, place: Point) -> Point:
        return self.pixel(*seen_from(game.robots[seat], place))

    def seat_pixel(self, game: Game, seat: int) -> Point:
        return self.pixel(game.robots[seat].x, game.robots[seat].y, ROBOT_HEIGHT_MM / 2)

    def draw(self, game: Game, steps: int) -> Canvas:
        if self._scenery is None:
            self._prepare(game)
        flat, picture = self._flat, self._picture
        flat.draw_floor(game)
        if self._scenery is None or self._corners is not flat.corners:
            size = float(game.rules.width), float(game.rules.height)
            self._scenery, self._corners = build_scenery(flat, self._camera, size), flat.corners
        self._scenery.lay_floor(flat.canvas.pixels)
        picture.pixels[:], picture.depths[:] = self._scenery.picture
        robots = np.asarray(game.robots)
        centres: Any = robots["x"], robots["y"], 0.0
        depths: Any = depth_of(self._camera, centres)
        is_large = depths < DIAMETER_MM * FOCAL_PX / SMALLEST_SPRITE_PX
        bodies, strokes = _bodies(robots[np.argsort(-depths)]), _strokes(robots, is_large)
        self._draw_swarm((self._camera, bodies, strokes, picture))
        self.canvas.fill(BACKDROP, (0, 0), (self.canvas.width, TOP_PX))
        flat.write_captions(self.canvas, game, steps)
        return self.canvas


def _bodies(robots: Array) -> Array:
    bodies = np.empty(len(robots), Body.dtype)
    for name in ("x", "y", "cos", "sin"):
        bodies[name] = robots[name]
    roles = range(robots["role"].max() + 1)
    for name, colour in (("colour", artwork.body_colour), ("arrow", artwork.arrow_colour)):
        bodies[name] = np.array([*map(colour, roles)])[robots["role"]]
    return bodies


def _strokes(robots: Array, is_shown: Array) -> Array:
    """Return the lines of some robots' beamers, proximity readings and messages."""
    # Points on the floor are complex numbers.
    places, aheads = robots["x"] + 1j * robots["y"], robots["cos"] + 1j * robots["sin"]
    gaps = robots["gaps"]
    reaches = RADIUS_MM + np.minimum(gaps[:, [BEAMER]], BEAMER_MM) * BEAM_SHARES
    beams = (places[:, None] + aheads[:, None] * reaches)[is_shown]
    seats, sectors = np.nonzero(np.isfinite(gaps[:, :SECTORS]) & is_shown[:, None])
    radii = aheads[seats] * (RADIUS_MM + gaps[seats, sectors])
    arcs = places[seats, None] + radii[:, None] * ARCS[sectors]
    seats, channels = np.nonzero((robots["strengths"] > 0) & is_shown[:, None])
    senders = places[robots["senders"][seats, channels], None]
    arches = senders + (places[seats, None] - senders) * ARCH_SHARES
    messages = _paths(arches, ARCH_HEIGHTS, artwork.MESSAGE, 1.6, 0.95)
    messages["width"] *= 1 + ARCH_SHARES[1:] ** 3  # it swells towards the listener
    parts = (
        _paths(beams, SENSOR_HEIGHT_MM, artwork.BEAM, 1.0, 0.9 - 0.5 * BEAM_SHARES[1:]),
        _paths(arcs, SENSOR_HEIGHT_MM, artwork.PROXIMITY, 2.0, 0.85),
        messages,
    )
    return np.concatenate(parts, axis=None)


def _paths(points: Array, heights: Any, colour: Colour, width: float, opacity: Any) -> Array:
    """Join each row of points on the floor, lifted to some heights, by straight strokes."""
    lifted = np.empty((*points.shape, 3))
    lifted[..., 0], lifted[..., 1], lifted[..., 2] = points.real, points.imag, heights
    strokes = np.empty((len(points), points.shape[1] - 1), Stroke.dtype)
    strokes["start"], strokes["end"] = lifted[:, :-1], lifted[:, 1:]
    strokes["colour"], strokes["width"], strokes["opacity"] = colour, width, opacity
    return strokes
