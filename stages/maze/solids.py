"""Flattening Webots' 3-D shapes into obstacles and outlines. A frame is a 4 × 4 matrix."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from .check import MAX_CORNERS
from .maze import FLOOR_Y_M, WALL_HEIGHT_M, Obstacle, Point, Shape
from .vrml import Node

Array = NDArray[np.float64]
Face = Sequence[int]
PRIMITIVES = ("Box", "Cylinder", "Cone", "Sphere", "Capsule")
BOX_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
BOX_FACES = ((0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5))
#: Meshes are kept to a micrometre.
DECIMALS = 6
#: Not quite half, where a mesh is likely to have corners.
MIDDLE = 0.499
UPRIGHT = math.cos(math.radians(5))


def rotation(axis: Sequence[float], angle: float) -> Array:
    """The 3 × 3 matrix of a turn about an axis of any length. A zero axis turns nothing."""
    if not (length := math.hypot(*axis)):
        return np.eye(3)
    x, y, z = (part / length for part in axis)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross


def frame_at(place: Sequence[float], turn: Array | None = None) -> Array:
    frame = np.eye(4)
    frame[:3, 3] = place
    if turn is not None:
        frame[:3, :3] = turn
    return frame


def frame_of(node: Node) -> Array:
    *axis, angle = node.numbers("rotation", (0, 1, 0, 0))
    turn = rotation(axis, angle) * node.numbers("scale", (1, 1, 1))
    return frame_at(node.numbers("translation", (0, 0, 0)), turn)


def yaw_of(frame: Array) -> float:
    return math.atan2(frame[0, 2], frame[2, 2])


def placed(points: Array, frame: Array) -> Array:
    return points @ frame[:3, :3].T + frame[:3, 3]


def size_of(geometry: Node, axis: int, unit: float) -> Array:
    """The box round a primitive. `axis` is a cylinder's own, and `unit` its default radius."""
    if geometry.kind == "Box":
        return np.array(geometry.numbers("size", (2 * unit,) * 3))
    radius = geometry.number("bottomRadius" if geometry.kind == "Cone" else "radius", unit)
    size = np.full(3, 2 * radius)
    if geometry.kind != "Sphere":
        size[axis] = geometry.number("height", 2 * unit) + 2 * radius * (geometry.kind == "Capsule")
    return size


def obstacle_of(kind: str, size: Array, frame: Array, axis: int) -> tuple[Obstacle, bool]:
    """The obstacle nearest to a primitive, and whether it is exact."""
    edges = frame[:3, :3] * size
    lengths = np.linalg.norm(edges, axis=0)
    upward = edges[1] / np.maximum(lengths, 1e-12)
    up = int(np.argmax(np.abs(upward)))
    across, along = (index for index in range(3) if index != up)
    x, y, z = frame[:3, 3].tolist()
    half_height = lengths[up] / 2 if kind == "Sphere" else np.abs(edges[1]).sum() / 2
    height = round(float(y + half_height - FLOOR_Y_M), 12)
    width, depth = (round(float(lengths[index]), 12) for index in (across, along))
    upright = bool(abs(upward[up]) > UPRIGHT)
    if kind == "Sphere" or (kind != "Box" and up == axis):
        shape = Shape.__members__.get(kind.upper(), Shape.CYLINDER)
        exact = kind == "Sphere" or (upright and (kind == "Cylinder" or upward[up] > 0))
        exact = bool(exact) and width == depth and kind != "Capsule"
        return Obstacle(shape, x, z, max(width, depth), max(width, depth), height), exact
    yaw = round(math.atan2(-edges[2, across], edges[0, across]), 12) + 0.0
    return Obstacle(Shape.BOX, x, z, width, depth, height, yaw), upright and kind == "Box"


def mesh_of(geometry: Node) -> tuple[Array, list[Face]]:
    numbers = [n for coordinate in geometry.nodes("coord") for n in coordinate.numbers("point")]
    indices = geometry.numbers("coordIndex")
    if len(numbers) % 3:
        raise geometry.fault(f"its points are {len(numbers)} numbers, which is not 3 each")
    if len(indices) > 20 * MAX_CORNERS:
        raise geometry.fault(f"coordIndex has more than the limit of {20 * MAX_CORNERS} numbers")
    faces: list[list[int]] = [[]]
    for index in indices:
        if index < 0:
            faces.append([])
        elif index >= len(numbers) // 3:
            raise geometry.fault(f"coordIndex names point {index:g} of {len(numbers) // 3}")
        else:
            faces[-1].append(int(index))
    return np.array(numbers).reshape(-1, 3), [face for face in faces if len(face) > 2]


def mesh_obstacle(points: Array, faces: list[Face], x: float, z: float) -> tuple[Obstacle, bool]:
    """The prism or pyramid nearest to a mesh whose origin is at (x, z), and whether it is exact."""
    low, high = points[:, 1].min(), points[:, 1].max()
    points = np.round(points - (x, 0, z), DECIMALS + 3)
    is_top, is_base = points[:, 1] > high - 1e-6, points[:, 1] < low + 1e-6
    top, base = (
        np.unique(points[part][:, ::2].round(DECIMALS), axis=0) for part in (is_top, is_base)
    )
    is_pyramid = bool(np.abs(top).max() < 1e-5)
    is_prism = top.shape == base.shape and np.allclose(top, base, atol=1e-5)
    exact = bool((is_top | is_base).all() and (is_pyramid or is_prism))
    loops = tuple(outlines_of(points, faces, 1e-7 if exact else MIDDLE))
    shape = Shape.PYRAMID if is_pyramid and exact else Shape.PRISM
    height = round(float(high) - FLOOR_Y_M, DECIMALS)
    return Obstacle(shape, x, z, 0, 0, height, outlines=loops), exact


def outlines_of(
    points: Array, faces: Iterable[Face], share: float = MIDDLE
) -> Iterator[tuple[Point, ...]]:
    """Cut a mesh level, a share of the way up the part of it that a robot could touch."""
    low, high = np.clip(
        [points[:, 1].min(), points[:, 1].max()], FLOOR_Y_M, FLOOR_Y_M + WALL_HEIGHT_M
    )
    level = float(low + share * (high - low))
    corners = [tuple(point) for point in points.tolist()]
    joined: dict[Point, dict[Point, None]] = defaultdict(dict)  # ordered sets
    for face in faces:
        edges = (sorted((corners[a], corners[face[i - 1]])) for i, a in enumerate(face))
        cuts = [_cut(a, b, level) for a, b in edges if (a[1] < level) != (b[1] < level)]
        cuts = sorted(cuts) if len(cuts) > 2 else cuts
        for start, end in zip(cuts[::2], cuts[1::2]):
            if start != end:
                joined[start][end] = joined[end][start] = None
    # Loose ends come first, so that an open sheet is walked from end to end.
    for start in sorted(joined, key=lambda point: len(joined[point]) % 2 == 0):
        while joined[start]:
            path = _walk(joined, start)
            yield tuple(path[:-1] if path[0] == path[-1] else path + path[-2:0:-1])


def _cut(a: Sequence[float], b: Sequence[float], level: float) -> Point:
    share = (level - a[1]) / (b[1] - a[1])
    x, z = (round(a[axis] + share * (b[axis] - a[axis]), DECIMALS) + 0.0 for axis in (0, 2))
    return x, z


def _walk(joined: dict[Point, dict[Point, None]], start: Point) -> list[Point]:
    """Join edges into an outline until none leads on, leaving out corners that do not turn."""
    path = [start]
    while joined[here := path[-1]]:
        ahead = next(iter(joined[here]))
        del joined[here][ahead], joined[ahead][here]
        if len(path) > 1 and _between(path[-2], here, ahead):
            path.pop()
        path.append(ahead)
    return path


def _between(start: Point, middle: Point, end: Point) -> bool:
    ax, az, bx, bz = (
        middle[0] - start[0],
        middle[1] - start[1],
        end[0] - middle[0],
        end[1] - middle[1],
    )
    return ax * bx + az * bz > 0 and abs(ax * bz - az * bx) <= 2e-6 * math.dist(start, end)
