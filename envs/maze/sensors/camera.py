"""Cameras of any pose and size: a ray for each pixel, with the tokens painted over the result."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ....stages.maze.maze import PLAIN_COLOUR, WALL_HEIGHT_M, Floor
from ...core.jit import kernel
from ...core.records import Array, Table
from ..geometry.scenery import FRONT_M
from ..geometry.shapes import away_from, not_zero
from ..state import FIRST_HAZARD, TOKEN_M, Scenery, Sighting, Surface, Tile, Token
from .rays import Hit, Ray, cast
from .signs import INKS, SIGNS, TEXELS, Ink

Vector = tuple[float, float, float]
REACH_M = 12.0  # across the largest maze
TOKEN_RADIUS_M = TOKEN_M / 2**0.5
PASSAGES = np.array([ord(letter) for letter in "bprgoy"])


class Paint(IntEnum):
    """The first are a ray's surfaces, and the last is followed by the other passages."""

    SKY = Surface.NOTHING.value
    WALL = Surface.WALL.value
    OBSTACLE = Surface.OBSTACLE.value
    PLAIN = Surface.FLOOR.value
    RIM = Surface.RIM.value
    PIT = Surface.PIT.value
    SWAMP = 6
    CHECKPOINT = 7
    FIRST_PASSAGE = 8


#: By `Paint`: RGB in the room's light, and under the colour sensor's lamp.
PAINTS = np.array(
    [
        [(90, 105, 145), (90, 105, 145)],
        [(66, 126, 137), (110, 206, 224)],
        [(124, 124, 124), (210, 210, 210)],
        [(192, 192, 192), (252, 252, 252)],
        [(20, 20, 20), (59, 59, 59)],
        [(106, 106, 106), (59, 59, 59)],
        [(150, 123, 76), (244, 222, 142)],
        [(100, 108, 140), (112, 120, 150)],
        [(48, 48, 180), (63, 63, 252)],
        [(82, 38, 144), (145, 63, 226)],
        [(180, 48, 48), (252, 63, 63)],
        [(30, 172, 30), (33, 249, 33)],
        [(180, 132, 48), (252, 226, 63)],
        [(180, 180, 48), (252, 252, 63)],
    ],
    float,
)


class Camera(NamedTuple):
    """Vectors are (x, y, z), and the three directions have length 1. Pixels are square."""

    origin: Vector
    forward: Vector
    left: Vector
    up: Vector
    field_of_view: float  # across, in radians
    has_lamp: bool


@kernel
def photograph(
    scenery: Scenery,
    tokens: Table[Token],
    sightings: Table[Sighting],
    camera: Camera,
    image: Array,
    scale: float,
) -> None:
    """Fill `image`, which is (row from the top, column, RGB), with 0 to 255 times `scale`."""
    pitch = 2 * math.tan(camera.field_of_view / 2) / image.shape[1]
    for row in range(image.shape[0]):
        for column in range(image.shape[1]):
            ray = pixel_ray(camera, image, pitch, row, column)
            red, green, blue = colour_of(scenery, ray, cast(scenery, ray, REACH_M), camera.has_lamp)
            image[row, column, 0] = np.rint(red) * scale
            image[row, column, 1] = np.rint(green) * scale
            image[row, column, 2] = np.rint(blue) * scale
    for index in range(len(tokens)):
        paint_token(scenery, tokens[index], sightings[index], camera, image, pitch, scale)


@kernel
def pixel_ray(camera: Camera, image: Array, pitch: float, row: int, column: int) -> Ray:
    left, up = ((image.shape[1] - 1) / 2 - column) * pitch, ((image.shape[0] - 1) / 2 - row) * pitch
    per_length = 1 / math.sqrt(1 + left * left + up * up)
    dx = (camera.forward[0] + left * camera.left[0] + up * camera.up[0]) * per_length
    dy = (camera.forward[1] + left * camera.left[1] + up * camera.up[1]) * per_length
    dz = (camera.forward[2] + left * camera.left[2] + up * camera.up[2]) * per_length
    return Ray(camera.origin[0], camera.origin[1], camera.origin[2], dx, dy, dz)


@kernel
def colour_of(scenery: Scenery, ray: Ray, hit: Hit, has_lamp: bool) -> Vector:
    paint, red, green, blue = hit.surface, 1.0, 1.0, 1.0
    if hit.surface == Surface.WALL or hit.surface == Surface.OBSTACLE:
        before = hit.distance - 1e-5
        x, z = away_from(
            scenery.shapes[hit.which], ray.x + ray.dx * before, ray.z + ray.dz * before
        )
        red = green = blue = 0.84 + 0.16 * (0.6 * x + 0.8 * z) / not_zero(math.sqrt(x * x + z * z))
    elif hit.surface == Surface.FLOOR:
        tile = scenery.tiles[hit.which]
        paint = floor_paint(tile)
        if paint == Paint.PLAIN and tile.floor != Floor.START:
            plain = PLAIN_COLOUR[0]
            red, green, blue = (
                tile.colour[0] / plain,
                tile.colour[1] / plain,
                tile.colour[2] / plain,
            )
    lit = PAINTS[paint, int(has_lamp)]
    return min(lit[0] * red, 255.0), min(lit[1] * green, 255.0), min(lit[2] * blue, 255.0)


@kernel
def floor_paint(tile: Tile) -> int:
    if tile.floor == Floor.SWAMP:
        return Paint.SWAMP.value
    if tile.floor == Floor.CHECKPOINT:
        return Paint.CHECKPOINT.value
    for passage in range(len(PASSAGES) if tile.passage else 0):
        if tile.passage == PASSAGES[passage]:
            return Paint.FIRST_PASSAGE.value + passage
    return Paint.PLAIN.value


@kernel
def dot(vector: Vector, x: float, y: float, z: float) -> float:
    return vector[0] * x + vector[1] * y + vector[2] * z


@kernel
def pixel_span(aside: float, depth: float, pitch: float, pixels: int) -> tuple[int, int]:
    """The rows, or the columns, that a token may cover. `aside` is to the left, or upwards."""
    nearest, furthest = max(depth - TOKEN_RADIUS_M, 1e-6), depth + TOKEN_RADIUS_M
    high, low = aside + TOKEN_RADIUS_M, aside - TOKEN_RADIUS_M
    first = (pixels - 1) / 2 - max(high / nearest, high / furthest) / pitch
    last = (pixels - 1) / 2 - min(low / nearest, low / furthest) / pitch
    return max(math.ceil(first), 0), min(math.floor(last) + 1, pixels)


@kernel
def paint_token(
    scenery: Scenery,
    token: Token,
    sighting: Sighting,
    camera: Camera,
    image: Array,
    pitch: float,
    scale: float,
) -> None:
    x, z = token.x - camera.origin[0], token.z - camera.origin[2]
    y = WALL_HEIGHT_M / 2 - camera.origin[1]
    depth, in_front = dot(camera.forward, x, y, z), -(x * token.facing_x + z * token.facing_z)
    if in_front <= 0 or depth <= -TOKEN_RADIUS_M:
        return
    top, bottom = pixel_span(dot(camera.up, x, y, z), depth, pitch, image.shape[0])
    first, end = pixel_span(dot(camera.left, x, y, z), depth, pitch, image.shape[1])
    for row in range(top, bottom):
        for column in range(first, end):
            ray = pixel_ray(camera, image, pitch, row, column)
            closing = max(-(ray.dx * token.facing_x + ray.dz * token.facing_z), 1e-9)
            to = in_front / closing
            right = (ray.dx * to - x) * token.facing_z - (ray.dz * to - z) * token.facing_x
            ink = ink_at(token, right, ray.dy * to - y)
            # Files put tokens a little into their walls, so the last stretch may be blocked.
            if not ink or cast(scenery, ray, to - FRONT_M / closing).surface != Surface.NOTHING:
                continue
            opacity = 0.5 if sighting.reported and token.kind >= FIRST_HAZARD else 1.0
            if sighting.reported and token.kind < FIRST_HAZARD and ink == Ink.BLACK:
                ink = Ink.GREY.value
            for channel in range(3):
                behind = image[row, column, channel] * (1 - opacity)
                image[row, column, channel] = behind + INKS[ink, channel] * scale * opacity


@kernel
def ink_at(token: Token, right: float, up: float) -> int:
    """At a place in the token's plane, as seen from in front."""
    cos, sin = math.cos(token.roll), math.sin(token.roll)
    u, v = (right * cos + up * sin) / TOKEN_M + 0.5, (up * cos - right * sin) / TOKEN_M + 0.5
    if 0 <= u < 1 and 0 <= v < 1:
        return SIGNS[token.kind, int(v * TEXELS), int(u * TEXELS)]
    return Ink.CLEAR.value
