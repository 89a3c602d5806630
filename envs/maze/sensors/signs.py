"""What a ray meets on a token or a fake: its colour, and a fake victim's relief."""

import math
from typing import NamedTuple

import numpy as np

from ....stages.maze.maze import WALL_HEIGHT_M
from ....stages.maze.seasons import RING_COLOURS, RINGS
from ...core.jit import kernel, wrapper_kernel
from ...core.records import Array, Table
from ..geometry.scenery import FRONT_M
from ..state import FIRST_HAZARD, KINDS, NONE, TOKEN_M, Game, Scenery, Sighting, Token
from .artwork import TEXELS
from .rays import INFRARED_CAP, SETBACK_M, Ray, cast, reading, red_level

#: Red, green, blue and opacity, each from 0 to 1.
Ink = tuple[float, float, float, float]
CLEAR, BLACK, WHITE = (0.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0), (1.0, 1.0, 1.0, 1.0)

TARGET_M = 0.04
PALETTE = len(RING_COLOURS)
#: In the order of `RING_COLOURS`.
RING_INKS = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1)], float)
PLACE_VALUES = PALETTE ** np.arange(RINGS)
#: Once a target is found, its channels and its opacity are squeezed between these.
FOUND_LOW, FOUND_HIGH = 50 / 255, 230 / 255

RELIEF_M = 0.0048
#: A fake's sign spans 80% of its plate, and a victim's 83%.
RELIEF_SCALE = 0.83 / 0.8
RELIEF_STEPS = 8


class Signs(NamedTuple):
    tokens: Table[Token]  # and then the fakes
    first_fake: int
    sightings: Table[Sighting]
    pictures: Array
    is_smooth: bool


@wrapper_kernel
def signs_of(game: Game) -> Signs:
    level, is_smooth = game.level, game.rules.smooths_textures
    return Signs(game.tokens[: level.signs], level.tokens, game.sightings, game.pictures, is_smooth)


@kernel
def has_relief(signs: Signs, index: int) -> bool:
    return index >= signs.first_fake and signs.tokens[index].kind < FIRST_HAZARD


@kernel
def radius_of(token: Token) -> float:
    """Of a ball round its centre that holds all of it, with any relief."""
    return TOKEN_M / 2**0.5 if token.rings == NONE else TARGET_M / 2


@kernel
def place_on(token: Token, ray: Ray, along: float) -> tuple[float, float]:
    """Where a point of a ray is on a sign, as seen from in front: to the right, and up."""
    x, z = ray.x + ray.dx * along - token.x, ray.z + ray.dz * along - token.z
    right, up = x * token.facing_z - z * token.facing_x, ray.y + ray.dy * along - WALL_HEIGHT_M / 2
    cos, sin = token.roll_cos, token.roll_sin
    return right * cos + up * sin, up * cos - right * sin


@kernel
def ring_ink(rings: int, radius: float, is_found: bool) -> Ink:
    if radius >= TARGET_M / 2:
        return CLEAR
    colour = rings // PLACE_VALUES[RINGS - 1 - int(radius * (2 * RINGS / TARGET_M))] % PALETTE
    low, high = (FOUND_LOW, FOUND_HIGH) if is_found else (0.0, 1.0)
    red, green, blue = RING_INKS[colour, 0], RING_INKS[colour, 1], RING_INKS[colour, 2]
    return max(red * high, low), max(green * high, low), max(blue * high, low), high


@kernel
def mixed(ink: Ink, other: Ink, share: float) -> Ink:
    return (
        ink[0] + (other[0] - ink[0]) * share,
        ink[1] + (other[1] - ink[1]) * share,
        ink[2] + (other[2] - ink[2]) * share,
        ink[3] + (other[3] - ink[3]) * share,
    )


@kernel
def texel(pictures: Array, which: int, row: int, column: int) -> Ink:
    return (
        pictures[which, row, column, 0] * (1 / 255),
        pictures[which, row, column, 1] * (1 / 255),
        pictures[which, row, column, 2] * (1 / 255),
        pictures[which, row, column, 3] * (1 / 255),
    )


@kernel
def between_texels(pictures: Array, which: int, size: int, u: float, v: float) -> Ink:
    """Blend the four texels round a place, in the halving of a picture that has this size."""
    across, up = max(u * size - 0.5, 0.0), max(v * size - 0.5, 0.0)
    left, low, first = int(across), int(up), 2 * (TEXELS - size)
    right, below, above = min(left + 1, size - 1), first + low, first + min(low + 1, size - 1)
    share = across - left
    lower = mixed(texel(pictures, which, below, left), texel(pictures, which, below, right), share)
    upper = mixed(texel(pictures, which, above, left), texel(pictures, which, above, right), share)
    return mixed(lower, upper, up - low)


@kernel
def picture_ink(pictures: Array, which: int, right: float, up: float, blur_m: float) -> Ink:
    """A picture's ink, smoothed over a width as a graphics card would. With 0, edges are hard."""
    u, v = right * (1 / TOKEN_M) + 0.5, up * (1 / TOKEN_M) + 0.5
    if not (0 <= u < 1 and 0 <= v < 1):
        return CLEAR
    if not blur_m:
        return texel(pictures, which, int(v * TEXELS), int(u * TEXELS))
    size, texels = TEXELS, blur_m * (TEXELS / TOKEN_M)
    while texels >= 2 and size > 2:
        size, texels = size // 2, texels / 2
    fine = between_texels(pictures, which, size, u, v)
    coarse = between_texels(pictures, which, size // 2, u, v)
    return mixed(fine, coarse, min(max(texels - 1, 0.0), 1.0))


@kernel
def meet_sign(signs: Signs, index: int, ray: Ray, spread: float) -> tuple[float, Ink]:
    """How far a ray goes to a sign, and the ink there. It widens by `spread` for each metre."""
    token = signs.tokens[index]
    in_front = (ray.x - token.x) * token.facing_x + (ray.z - token.z) * token.facing_z
    closing = -(ray.dx * token.facing_x + ray.dz * token.facing_z)
    if in_front <= 0 or closing < 1e-9:
        return math.inf, CLEAR
    to_plate = in_front / closing
    if has_relief(signs, index):
        to_face = max(in_front - RELIEF_M, 0.0) / closing
        for step in range(RELIEF_STEPS):
            along = to_face + (to_plate - to_face) * (step / RELIEF_STEPS)
            right, up = place_on(token, ray, along)
            right, up = right * RELIEF_SCALE, up * RELIEF_SCALE
            red, _, _, opacity = picture_ink(signs.pictures, token.kind, right, up, 0.0)
            if opacity and red < 0.5:
                return along, BLACK
        right, up = place_on(token, ray, to_plate)
        return to_plate, WHITE if max(abs(right), abs(up)) < TOKEN_M / 2 else CLEAR
    right, up = place_on(token, ray, to_plate)
    is_found = signs.sightings[index].reported != 0
    if token.rings != NONE:
        return to_plate, ring_ink(token.rings, math.sqrt(right * right + up * up), is_found)
    which, blur_m = token.kind + KINDS * is_found, to_plate * spread * signs.is_smooth
    return to_plate, picture_ink(signs.pictures, which, right, up, blur_m)


@kernel
def sunk(token: Token, ray: Ray) -> float:
    """Files put tokens a little into their walls, so a ray may meet the wall this much sooner."""
    return FRONT_M / max(-(ray.dx * token.facing_x + ray.dz * token.facing_z), 0.05)


@kernel
def is_near_line(token: Token, ray: Ray) -> bool:
    """Whether, seen from above, a ray's line comes near enough to meet a sign."""
    return abs((token.x - ray.x) * ray.dz - (token.z - ray.z) * ray.dx) < TARGET_M / 2


@kernel
def laser_range(scenery: Scenery, signs: Signs, ray: Ray, reach: float) -> float:
    """What a lidar's beam measures. Of the signs, only a relief stands out from its wall."""
    distance = cast(scenery, ray, reach).distance
    for index in range(signs.first_fake, len(signs.tokens)):
        if is_near_line(signs.tokens[index], ray) and has_relief(signs, index):
            to_sign, ink = meet_sign(signs, index, ray, 0.0)
            if ink[3] and to_sign < min(distance, reach):
                distance = to_sign
    return distance


@kernel
def infrared(scenery: Scenery, signs: Signs, ray: Ray) -> float:
    """What a distance sensor reads. A relief only looks black, and reflects as white does."""
    x, y, z = ray.x - ray.dx * SETBACK_M, ray.y - ray.dy * SETBACK_M, ray.z - ray.dz * SETBACK_M
    ray = Ray(x, y, z, ray.dx, ray.dy, ray.dz)
    hit = cast(scenery, ray, INFRARED_CAP + SETBACK_M)
    distance, red = hit.distance, red_level(scenery, hit)
    for index in range(len(signs.tokens)):
        if is_near_line(signs.tokens[index], ray):
            to_sign, ink = meet_sign(signs, index, ray, 0.0)
            if ink[3] and to_sign < distance + sunk(signs.tokens[index], ray):
                distance, red = to_sign, 1.0 if has_relief(signs, index) else ink[0]
    return reading(distance, red)
