"""The kernels of the 3-D view. Each casts rays at one kind of thing, over the pixels it may cover.

A depth buffer, with the distance of what each pixel shows, settles what hides what.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from ...core.jit import kernel
from ...core.records import Array, Record, Table
from ..geometry.shapes import length, span_between
from ..state import RADIUS_MM, SECTORS
from . import artwork
from .camera import FOCAL_PX, NEAR_MM, Camera, Vector, depth_of, pixels_over, project, ray_through

SAMPLES = 2  # rays along each side of a pixel, which smooth the edges
SUN = (-0.45, -0.35, 0.82)  # the way to the light
ROBOT_HEIGHT_MM = 26.0
SENSOR_HEIGHT_MM = 16.0
SHADOW_MM = 24.0  # the radius of a robot's soft shadow
# A robot's side, from the floor up: the top of each layer, and its colour. Above is its role's.
LAYER_TOPS = np.array([7.0, 10.0, 12.5, 19.5, 22.0])
LAYERS = np.array(
    [artwork.OUTLINE, artwork.METAL, artwork.CIRCUIT_BOARD, (52, 56, 68), artwork.CIRCUIT_BOARD]
)
Triple = Annotated[Array, (np.float64, 3)]


class Body(Record):
    x: float
    y: float
    cos: float
    sin: float
    colour: Triple
    arrow: Triple


class Stroke(Record):
    start: Triple
    end: Triple
    colour: Triple
    width: float  # mm
    opacity: float


class Picture(NamedTuple):
    pixels: Array
    depths: Array


@kernel
def along(camera: Camera, ray: Vector, depth: float) -> Vector:
    eye = camera.eye
    return eye[0] + depth * ray[0], eye[1] + depth * ray[1], eye[2] + depth * ray[2]


@kernel
def triple(values: Array) -> Vector:
    return float(values[0]), float(values[1]), float(values[2])


@kernel
def scaled(colour: Vector, factor: float) -> Vector:
    return colour[0] * factor, colour[1] * factor, colour[2] * factor


@kernel
def blend(pixel: Array, colour: Vector, opacity: float) -> None:
    for part in range(3):
        pixel[part] = min(pixel[part] * (1 - opacity) + colour[part] * opacity + 0.5, 255.0)


@kernel
def cast_walls(_: None, camera: Camera, boxes: Array, samples: Picture) -> None:
    """Draw boxes, given by two corners, into a picture with `SAMPLES` times the pixels a side."""
    for box in boxes:
        low, high = triple(box[0]), triple(box[1])
        left, top, right, bottom = pixels_over(camera, low, high)
        for row in range(top * SAMPLES, bottom * SAMPLES):
            for column in range(left * SAMPLES, right * SAMPLES):
                ray = ray_through(camera, (column + 0.5) / SAMPLES, (row + 0.5) / SAMPLES)
                enters, leaves, face = NEAR_MM, math.inf, -1
                for axis in range(3):
                    first, last = span_between(camera.eye[axis], ray[axis], low[axis], high[axis])
                    if first > enters:
                        enters, face = first, axis
                    leaves = min(leaves, last)
                if face >= 0 and enters <= leaves and enters < samples.depths[row, column]:
                    samples.depths[row, column] = enters
                    sunlight = SUN[face] if ray[face] < 0 else -SUN[face]
                    height = along(camera, ray, enters)[2] / high[2]
                    shade = (0.8 + 0.55 * sunlight) * (0.8 + 0.25 * height)
                    blend(samples.pixels[row, column], scaled(artwork.WALL_FACE, shade), 1.0)


@kernel
def draw_shadow(camera: Camera, body: Body, picture: Picture) -> None:
    x, y = body.x - 0.4 * RADIUS_MM * SUN[0] / SUN[2], body.y - 0.4 * RADIUS_MM * SUN[1] / SUN[2]
    low, high = (x - SHADOW_MM, y - SHADOW_MM, 0.0), (x + SHADOW_MM, y + SHADOW_MM, 0.0)
    left, top, right, bottom = pixels_over(camera, low, high)
    for row in range(top, bottom):
        for column in range(left, right):
            ray = ray_through(camera, column + 0.5, row + 0.5)
            spot = along(camera, ray, picture.depths[row, column])
            inside = 1 - length(spot[0] - x, spot[1] - y) / SHADOW_MM
            if inside > 0 and abs(spot[2]) < 0.5:
                blend(picture.pixels[row, column], (0.0, 0.0, 12.0), min(1.3 * inside, 0.5))


@kernel
def ray_to_body(camera: Camera, ray: Vector, body: Body) -> float:
    """Return the depth at which a ray meets a robot's cylinder, or infinity."""
    dx, dy = body.x - camera.eye[0], body.y - camera.eye[1]
    flat = max(ray[0] * ray[0] + ray[1] * ray[1], 1e-18)
    nearest = (dx * ray[0] + dy * ray[1]) / flat
    inside = RADIUS_MM**2 - (dx - nearest * ray[0]) ** 2 - (dy - nearest * ray[1]) ** 2
    if inside < 0:
        return math.inf
    enters, leaves = span_between(camera.eye[2], ray[2], 0.0, ROBOT_HEIGHT_MM)
    half = math.sqrt(inside / flat)
    enters, leaves = max(enters, nearest - half), min(leaves, nearest + half)
    return enters if NEAR_MM < enters <= leaves else math.inf


@kernel
def colour_of(body: Body, spot: Vector) -> Vector:
    """Return the colour of a spot on a robot: an arrow on top, and boards and sensors round it."""
    dx, dy, height = (spot[0] - body.x) / RADIUS_MM, (spot[1] - body.y) / RADIUS_MM, spot[2]
    ahead, aside = dx * body.cos + dy * body.sin, abs(dy * body.cos - dx * body.sin)
    if height > ROBOT_HEIGHT_MM - 1e-3:
        if 0.45 * aside + 0.28 * ahead < 0.22 and ahead > -0.15 - 0.6 * aside:
            return triple(body.arrow)
        return scaled(triple(body.colour), 1.0 if length(dx, dy) < 0.86 else 0.78)
    shade = 0.85 + 0.55 * (dx * SUN[0] + dy * SUN[1])
    sectors = math.atan2(aside, ahead) * (SECTORS / math.tau)
    if length((sectors - math.floor(sectors + 0.5)) * RADIUS_MM, height - SENSOR_HEIGHT_MM) < 2.4:
        return scaled(artwork.PROXIMITY, 1.1)
    for layer in range(len(LAYER_TOPS)):
        if height < LAYER_TOPS[layer]:
            return scaled(triple(LAYERS[layer]), shade)
    return scaled(triple(body.colour), 0.85 * shade)


@kernel
def draw_body(camera: Camera, body: Body, picture: Picture) -> None:
    low = body.x - RADIUS_MM, body.y - RADIUS_MM, 0.0
    high = body.x + RADIUS_MM, body.y + RADIUS_MM, ROBOT_HEIGHT_MM
    left, top, right, bottom = pixels_over(camera, low, high)
    for row in range(top, bottom):
        for column in range(left, right):
            red, green, blue, hits, nearest = 0.0, 0.0, 0.0, 0, math.inf
            for sample in range(SAMPLES**2):
                down, across = (
                    (sample // SAMPLES + 0.5) / SAMPLES,
                    (sample % SAMPLES + 0.5) / SAMPLES,
                )
                ray = ray_through(camera, column + across, row + down)
                depth = ray_to_body(camera, ray, body)
                if depth < picture.depths[row, column]:
                    colour = colour_of(body, along(camera, ray, depth))
                    red, green, blue = red + colour[0], green + colour[1], blue + colour[2]
                    hits, nearest = hits + 1, min(nearest, depth)
            if hits:
                mean = scaled((red, green, blue), 1 / hits)
                blend(picture.pixels[row, column], mean, hits / SAMPLES**2)
                picture.depths[row, column] = nearest


@kernel
def draw_stroke(camera: Camera, stroke: Stroke, picture: Picture) -> None:
    """Draw a straight line, a slice at a time along the axis of the picture that it spans most."""
    start, end = triple(stroke.start), triple(stroke.end)
    near, far = depth_of(camera, start), depth_of(camera, end)
    if min(near, far) < RADIUS_MM:
        return
    first, last = project(camera, start), project(camera, end)
    major = int(abs(last[1] - first[1]) > abs(last[0] - first[0]))
    span, drift = last[major] - first[major], last[1 - major] - first[1 - major]
    if span == 0:
        return
    slant, sides = length(span, drift) / abs(span), picture.depths.shape
    low, high = min(first[major], last[major]), max(first[major], last[major])
    for at in range(max(int(low + 0.5), 0), min(int(high + 0.5), sides[1 - major])):
        share = (at + 0.5 - first[major]) / span
        depth = 1 / ((1 - share) / near + share / far)
        middle = first[1 - major] + share * drift
        reach = 0.5 + slant * max(stroke.width * FOCAL_PX / depth, 1.0) / 2
        for aside in range(max(int(middle - reach), 0), min(int(middle + reach) + 1, sides[major])):
            row, column = (at, aside) if major else (aside, at)
            cover = min(reach - abs(aside + 0.5 - middle), 1.0)
            if cover > 0 and depth < picture.depths[row, column]:
                blend(picture.pixels[row, column], triple(stroke.colour), cover * stroke.opacity)


@kernel
def draw_swarm(
    _: None, camera: Camera, bodies: Table[Body], strokes: Table[Stroke], picture: Picture
) -> None:
    """Draw the robots, which must be sorted from far to near, with their shadows and lines."""
    for body in bodies:
        draw_shadow(camera, body, picture)
    for body in bodies:
        draw_body(camera, body, picture)
    for stroke in strokes:
        draw_stroke(camera, stroke, picture)
