"""The shapes of a maze as polygons, for drawing."""

import math
from collections.abc import Iterator, Sequence

from ..core.canvas import Point
from .state import HALF_WALL_M, Form, Shape, Surface

ARC_STEPS = 12  # in a quarter turn
JOINED_M = 1e-5


def outlines(shapes: Sequence[Shape]) -> Iterator[tuple[int, list[Point]]]:
    """Yield surfaces and corners. A free wall is stored side by side, and comes out whole."""
    ring: list[Point] = []
    for shape in shapes:
        if shape.form != Form.BOX or shape.surface != Surface.WALL:
            yield shape.surface, _corners(shape)
            continue
        ring = ring or [_on_box(shape, -1, 0)]
        ring.append(_on_box(shape, 1, 0))
        if len(ring) > 2 and math.dist(ring[0], ring[-1]) < JOINED_M:
            yield shape.surface, ring
            ring = []


def _corners(shape: Shape) -> list[Point]:
    if shape.form == Form.DISC:
        return _arc(shape, shape.half_width, 4)
    if shape.form == Form.CURVE:
        inner = _arc(shape, shape.half_width - HALF_WALL_M, 1, shape.axis_x, shape.axis_z)
        outer = _arc(shape, shape.half_width + HALF_WALL_M, 1, shape.axis_x, shape.axis_z)
        return outer + inner[::-1]
    return [_on_box(shape, *signs) for signs in ((1, 1), (1, -1), (-1, -1), (-1, 1))]


def _on_box(shape: Shape, along: float, across: float) -> Point:
    x, z = along * shape.half_width, across * shape.half_depth
    cos, sin = shape.axis_x, shape.axis_z
    return shape.x + x * cos - z * sin, shape.z + x * sin + z * cos


def _arc(
    shape: Shape, radius: float, quarters: int, sign_x: float = 1, sign_z: float = 1
) -> list[Point]:
    angles = (step * math.pi / 2 / ARC_STEPS for step in range(quarters * ARC_STEPS + 1))
    return [
        (shape.x + sign_x * radius * math.cos(angle), shape.z + sign_z * radius * math.sin(angle))
        for angle in angles
    ]
