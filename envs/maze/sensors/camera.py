"""Cameras of any pose and size. The scenery is drawn first, and the signs are painted over it."""

import math
from typing import NamedTuple

from ....stages.maze.maze import PLAIN_COLOUR, WALL_HEIGHT_M, Floor
from ...core.jit import inline_kernel, kernel, separate_kernel
from ...core.records import Array
from ..geometry.grid import TILES_PER_M, centre_of, unsigned
from ..geometry.shapes import away_from
from ..state import NONE, Scenery, Surface, Tile
from . import light
from .light import Vector
from .rays import Hit, Ray, cast, first_shape, meet_ground, on_shape
from .signs import Signs, meet_sign, radius_of, sunk

REACH_M = 12.0  # across the largest maze
LAMP_CONE_COS = math.cos(light.LAMP_CONE)
#: Webots smooths a texture over this many pixels' width.
BLUR_PIXELS = 1.0


class Camera(NamedTuple):
    """Vectors are (x, y, z), and the three directions have length 1. Pixels are square."""

    origin: Vector
    forward: Vector
    left: Vector
    up: Vector
    field_of_view: float  # across, in radians
    lamp_height: float  # of a colour sensor's lamp above the floor; 0 where there is none


@separate_kernel
def photograph(scenery: Scenery, signs: Signs, camera: Camera, image: Array, scale: float) -> None:
    """Fill `image`, which is (row from the top, column, RGB), with 0 to 255 times `scale`."""
    pitch = 2 * math.tan(camera.field_of_view / 2) / image.shape[1]
    if sees_by_columns(scenery, camera):
        for column in range(image.shape[1]):
            draw_column(scenery, camera, image, pitch, scale, column)
    else:
        for row in range(image.shape[0]):
            for column in range(image.shape[1]):
                ray = pixel_ray(camera, image, pitch, float(row), column)
                colour = colour_of(scenery, ray, cast(scenery, ray, REACH_M), camera.lamp_height)
                put_pixel(image, row, column, colour, scale)
    for index in range(len(signs.tokens)):
        paint_sign(scenery, signs, index, camera, image, pitch, scale)


@kernel
def sees_by_columns(scenery: Scenery, camera: Camera) -> bool:
    """Whether all of a column's rays meet the same shape, or else the floor or the sky."""
    rules, is_upright = scenery.rules, camera.up[1] == 1 and not camera.lamp_height
    return is_upright and rules.lowest == rules.tallest and 0 < camera.origin[1] < rules.lowest


@inline_kernel
def put_pixel(image: Array, row: int, column: int, colour: Vector, scale: float) -> None:
    row, column = unsigned(row), unsigned(column)
    image[row, column, 0] = colour[0] * scale
    image[row, column, 1] = colour[1] * scale
    image[row, column, 2] = colour[2] * scale


@kernel
def pixel_ray(camera: Camera, image: Array, pitch: float, row: float, column: int) -> Ray:
    left, up = ((image.shape[1] - 1) / 2 - column) * pitch, ((image.shape[0] - 1) / 2 - row) * pitch
    per_length = 1 / math.sqrt(1 + left * left + up * up)
    dx = (camera.forward[0] + left * camera.left[0] + up * camera.up[0]) * per_length
    dy = (camera.forward[1] + left * camera.left[1] + up * camera.up[1]) * per_length
    dz = (camera.forward[2] + left * camera.left[2] + up * camera.up[2]) * per_length
    return Ray(camera.origin[0], camera.origin[1], camera.origin[2], dx, dy, dz)


@inline_kernel
def draw_column(
    scenery: Scenery, camera: Camera, image: Array, pitch: float, scale: float, column: int
) -> None:
    """One level ray finds the column's shape. The sky is above it, and the floor below."""
    rules, rows, horizon = scenery.rules, image.shape[0], (image.shape[0] - 1) / 2
    ray = pixel_ray(camera, image, pitch, horizon, column)
    rise = pitch * dot(camera.forward, ray.dx, 0.0, ray.dz)  # of a ray's slope, from row to row
    distance, shape = first_shape(scenery, ray, REACH_M)
    rows_per_m = 1 / max(distance * rise, 1e-6)
    top = bottom = int(horizon) + 1
    if shape != NONE:
        top = max(math.ceil(horizon - (rules.tallest - ray.y) * rows_per_m), 0)
        bottom = min(math.floor(horizon + ray.y * rows_per_m) + 1, rows)
        colour = colour_of(scenery, ray, on_shape(scenery, distance, shape), 0.0)
        for row in range(top, bottom):
            put_pixel(image, row, column, colour, scale)
    for row in range(top):
        put_pixel(image, row, column, light.sky((horizon - row) * rise), scale)
    painted, colour = NONE, light.sky(0.0)  # the last tile that is all of one colour
    for row in range(bottom, rows):
        run = ray.y / ((row - horizon) * rise)
        down = (ray.z + ray.dz * run - rules.north) * TILES_PER_M
        across = (ray.x + ray.dx * run - rules.west) * TILES_PER_M
        is_inside = 0 <= down < rules.rows and 0 <= across < rules.columns
        index = int(down) * rules.columns + int(across)
        if not is_inside or index != painted:
            if is_inside and is_solid(scenery.tiles[index]):
                painted, colour = index, floor_colour(scenery.tiles[index], light.ON_FLOOR)
            else:
                slanted = pixel_ray(camera, image, pitch, float(row), column)
                painted, colour = NONE, ground_colour(scenery, slanted)
        put_pixel(image, row, column, colour, scale)


@kernel
def is_solid(tile: Tile) -> bool:
    return tile.floor != Floor.HOLE and tile.floor != Floor.VOID


@separate_kernel
def ground_colour(scenery: Scenery, ray: Ray) -> Vector:
    distance, surface, tile = meet_ground(scenery, ray, ray.y / -ray.dy)
    return colour_of(scenery, ray, Hit(distance, surface, tile), 0.0)


@inline_kernel
def colour_of(scenery: Scenery, ray: Ray, hit: Hit, lamp_height: float) -> Vector:
    if hit.surface == Surface.NOTHING:
        return light.sky(ray.dy / max(math.sqrt(ray.dx * ray.dx + ray.dz * ray.dz), 1e-9))
    if hit.surface == Surface.WALL or hit.surface == Surface.OBSTACLE:
        return shape_colour(scenery, ray, hit, lamp_height > 0)
    lamp = 0.0
    if lamp_height:
        lamp = light.lamplight((lamp_height - light.LAMP_DROP_M) / -ray.dy, -ray.dy)
    if hit.surface == Surface.FLOOR:
        tile = scenery.tiles[hit.which]
        if lamp and tile.floor == Floor.CHECKPOINT:
            return light.CHECKPOINT_GLARE if -ray.dy > LAMP_CONE_COS else light.CHECKPOINT_ASLANT
        return floor_colour(tile, light.ON_FLOOR + lamp)
    if lamp:  # nobody has measured the opening apart from its rim
        return light.lit(light.RIM, light.ON_FLOOR + light.on_rim(lamp))
    if hit.surface == Surface.PIT:
        return light.lit(light.PIT, light.ON_FLOOR)
    if ray.y + ray.dy * hit.distance > -1e-9:
        return light.lit(light.RIM, light.ON_FLOOR)
    x, z = centre_of(scenery.rules, hit.which)  # which a side of the pit faces
    x, z = x - ray.x - ray.dx * hit.distance, z - ray.z - ray.dz * hit.distance
    x, z = (math.copysign(1.0, x), 0.0) if abs(x) > abs(z) else (0.0, math.copysign(1.0, z))
    return light.lit(light.RIM, light.sunlight(x, z))


@inline_kernel
def shape_colour(scenery: Scenery, ray: Ray, hit: Hit, has_lamp: bool) -> Vector:
    shape, before = scenery.shapes[hit.which], hit.distance - 1e-7
    x, z = away_from(shape, ray.x + ray.dx * before, ray.z + ray.dz * before)
    length = math.sqrt(x * x + z * z)
    if length:
        strength, cos = light.sunlight(x / length, z / length), (x * ray.dx + z * ray.dz) / length
    else:  # its top
        strength, cos = light.ON_FLOOR, ray.dy
    if has_lamp:
        strength += light.lamplight(hit.distance, abs(cos))
    if hit.surface == Surface.WALL:
        return light.lit(light.WALL, strength)
    own = shape.colour
    return light.lit((float(own[0]), float(own[1]), float(own[2])), strength)


@kernel
def floor_colour(tile: Tile, strength: float) -> Vector:
    if tile.floor == Floor.CHECKPOINT:
        return light.CHECKPOINT
    colour = tile.colour[0], tile.colour[1], tile.colour[2]
    if tile.floor == Floor.SWAMP:
        colour = light.SWAMP
    elif tile.floor == Floor.CONTACT:
        colour = light.CONTACT
    elif tile.floor == Floor.START and not tile.passage:
        colour = PLAIN_COLOUR
    return light.lit(colour, strength)


@kernel
def dot(vector: Vector, x: float, y: float, z: float) -> float:
    return vector[0] * x + vector[1] * y + vector[2] * z


@kernel
def pixel_span(
    aside: float, depth: float, radius: float, pitch: float, pixels: int
) -> tuple[int, int]:
    """The rows, or the columns, that a ball may cover. `aside` is to the left, or upwards."""
    nearest, furthest = max(depth - radius, 1e-6), depth + radius
    high, low = aside + radius, aside - radius
    first = (pixels - 1) / 2 - max(high / nearest, high / furthest) / pitch
    last = (pixels - 1) / 2 - min(low / nearest, low / furthest) / pitch
    return max(math.ceil(first), 0), min(math.floor(last) + 1, pixels)


@inline_kernel
def paint_sign(
    scenery: Scenery,
    signs: Signs,
    index: int,
    camera: Camera,
    image: Array,
    pitch: float,
    scale: float,
) -> None:
    """Signs take no light: a texel's level is the light that it gives off."""
    token = signs.tokens[index]
    x, z = token.x - camera.origin[0], token.z - camera.origin[2]
    y, radius = WALL_HEIGHT_M / 2 - camera.origin[1], radius_of(token)
    depth = dot(camera.forward, x, y, z)
    if x * token.facing_x + z * token.facing_z >= 0 or depth <= -radius:
        return
    top, bottom = pixel_span(dot(camera.up, x, y, z), depth, radius, pitch, image.shape[0])
    first, end = pixel_span(dot(camera.left, x, y, z), depth, radius, pitch, image.shape[1])
    by_columns = sees_by_columns(scenery, camera)
    for column in range(first, end):
        is_clear = False  # the way to the sign, for the whole column
        for row in range(top, bottom):
            ray = pixel_ray(camera, image, pitch, float(row), column)
            distance, ink = meet_sign(signs, index, ray, pitch * BLUR_PIXELS)
            if not ink[3]:
                continue
            if not is_clear and first_shape(scenery, ray, distance - sunk(token, ray))[1] != NONE:
                if by_columns:
                    break
                continue
            is_clear = by_columns
            for channel in range(3):
                behind = light.UNTONE[int(image[row, column, channel] / scale + 0.5)]
                level = light.tone(behind + (ink[channel] - behind) * ink[3])
                image[row, column, channel] = level * scale
