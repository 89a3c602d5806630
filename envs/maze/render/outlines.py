"""The shapes of a maze as polygons, and how those are painted."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ...core.records import Array
from ...core.render.canvas import Canvas, Colour, Pen, Point, sprite
from ..state import HALF_WALL_M, Shape, ShapeKind, Surface

ARC_STEPS = 12  # in a quarter turn
OVERLAP = 0.02  # radians past each end of an arc, so that no seam shows
JOINED_M = 1e-5

#: A colour, and corners in pixels.
Polygon = tuple[Colour, Array]


def outlines(shapes: Sequence[Shape]) -> Iterator[tuple[int, list[Point]]]:
    """Yield surfaces and corners. A free wall is stored side by side, and comes out whole."""
    ring: list[Point] = []
    for shape in shapes:
        if shape.kind != ShapeKind.BOX or shape.surface != Surface.WALL:
            yield shape.surface, _corners(shape)
            continue
        ring = ring or [_on_box(shape, -1, 0)]
        ring.append(_on_box(shape, 1, 0))
        if len(ring) > 2 and math.dist(ring[0], ring[-1]) < JOINED_M:
            yield shape.surface, ring
            ring = []


def _corners(shape: Shape) -> list[Point]:
    if shape.kind == ShapeKind.DISC:
        return _arc(shape, shape.half_width, 4)
    if shape.kind == ShapeKind.CURVE:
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
    angles = np.linspace(-OVERLAP, quarters * math.pi / 2 + OVERLAP, quarters * ARC_STEPS + 1)
    return [
        (shape.x + sign_x * radius * math.cos(angle), shape.z + sign_z * radius * math.sin(angle))
        for angle in angles
    ]


def paint_polygons(canvas: Canvas, polygons: list[Polygon]) -> None:
    """Smoothing costs by the area, so each is painted alone unless one big picture is smaller."""
    side = max(canvas.width, canvas.height)
    squares = [_square_round(corners) for _, corners in polygons]
    if sum(size**2 for _, size in squares) > side**2:
        _paint(canvas, polygons, (0, 0), side)
    else:
        for polygon, (corner, size) in zip(polygons, squares):
            _paint(canvas, [polygon], corner, size)


def _square_round(corners: Array) -> tuple[Point, int]:
    corner = np.floor(corners.min(axis=0))
    return (corner[0], corner[1]), int((corners - corner).max()) + 2


def _paint(canvas: Canvas, polygons: list[Polygon], corner: Point, size: int) -> None:
    def paint(pen: Pen) -> None:
        for colour, corners in polygons:
            pen.polygon(colour, ((corners - corner) / size).tolist())

    canvas.stamp(sprite(paint, size), corner)
