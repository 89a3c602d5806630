"""The geometry of one shape, seen from above.

The crossings have no branches and keep their arguments' precision, so that a loop over many rays
is compiled to vector instructions. Each takes the shape's centre relative to the ray's origin.
"""

import math
from typing import Any

import numpy as np

from ...core.jit import inline_kernel, kernel
from ..state import HALF_WALL_M, Shape, ShapeKind

ZERO = np.float32(0)
NEVER = np.float32(1e9)
TINY = np.float32(1e-12)


@kernel
def least(a: Any, b: Any) -> Any:
    """Unlike `min`, this takes no care of NaN, and is one instruction."""
    return a if a < b else b


@kernel
def most(a: Any, b: Any) -> Any:
    return a if a > b else b


@kernel
def not_zero(part: Any) -> Any:
    """Let a direction's part be divided by."""
    return part if abs(part) > TINY else TINY


@kernel
def cross_box(x: Any, z: Any, half_x: Any, half_z: Any, per_dx: Any, per_dz: Any) -> Any:
    """Where a line enters a box and where it leaves. If it misses, it leaves first."""
    middle_x, middle_z = x * per_dx, z * per_dz
    spread_x, spread_z = half_x * abs(per_dx), half_z * abs(per_dz)
    enters = most(middle_x - spread_x, middle_z - spread_z)
    return enters, least(middle_x + spread_x, middle_z + spread_z)


@kernel
def cross_circle(x: Any, z: Any, radius: Any, dx: Any, dz: Any) -> Any:
    """Like `cross_box`, for a direction of length 1."""
    along, aside = x * dx + z * dz, x * dz - z * dx
    room = radius * radius - aside * aside
    half_chord = np.sqrt(abs(room))
    return (along - half_chord if room >= ZERO else NEVER), along + half_chord


@inline_kernel
def meet_curve(
    x: Any, z: Any, inner: Any, outer: Any, sign_x: Any, sign_z: Any, dx: Any, dz: Any
) -> Any:
    """How far a ray goes to either face of a curve. Posts or walls cover its ends."""
    convex, _ = cross_circle(x, z, outer, dx, dz)
    enters, concave = cross_circle(x, z, inner, dx, dz)
    meets_convex = (convex >= ZERO) & is_in_quadrant(
        convex * dx - x, convex * dz - z, sign_x, sign_z
    )
    meets_concave = (concave >= ZERO) & is_in_quadrant(
        concave * dx - x, concave * dz - z, sign_x, sign_z
    )
    return least(
        convex if meets_convex else NEVER, concave if meets_concave & (enters < NEVER) else NEVER
    )


@kernel
def is_in_quadrant(x: Any, z: Any, sign_x: Any, sign_z: Any) -> Any:
    return (x * sign_x >= ZERO) & (z * sign_z >= ZERO)


@kernel
def along_axis(x: Any, z: Any, axis_x: Any, axis_z: Any) -> Any:
    """A vector in the frame whose x is the axis."""
    return x * axis_x + z * axis_z, z * axis_x - x * axis_z


@inline_kernel
def away_from(shape: Shape, x: float, z: float) -> tuple[float, float]:
    """The vector to a point from the nearest point of a shape. Inside, it is zero."""
    x, z = x - shape.x, z - shape.z
    if shape.kind == ShapeKind.WALL:
        return beyond(x, shape.half_width), beyond(z, shape.half_depth)
    if shape.kind == ShapeKind.BOX:
        x, z = along_axis(x, z, shape.axis_x, shape.axis_z)
        x, z = beyond(x, shape.half_width), beyond(z, shape.half_depth)
        return along_axis(x, z, shape.axis_x, -shape.axis_z)
    x = not_zero(x)  # at a curve's centre, any direction will do
    distance = math.sqrt(x * x + z * z)
    if shape.kind == ShapeKind.DISC:
        gap = beyond(distance, shape.half_width)
    elif is_in_quadrant(x, z, shape.axis_x, shape.axis_z):
        gap = beyond(distance - shape.half_width, HALF_WALL_M)
    else:
        return float(NEVER), float(NEVER)
    return x * gap / distance, z * gap / distance


@kernel
def beyond(offset: float, half: float) -> float:
    return offset - least(most(offset, -half), half)


@kernel
def bounds_of(shape: Shape) -> tuple[float, float, float, float]:
    """The west, east, north and south of a box round a shape."""
    x, z, half_x, half_z = shape.x, shape.z, shape.half_width, shape.half_depth
    if shape.kind == ShapeKind.BOX:
        cos, sin = abs(shape.axis_x), abs(shape.axis_z)
        half_x, half_z = half_x * cos + half_z * sin, half_x * sin + half_z * cos
    elif shape.kind == ShapeKind.CURVE:
        half_x = half_z = (shape.half_width + HALF_WALL_M) / 2
        x, z = x + half_x * shape.axis_x, z + half_z * shape.axis_z
    return x - half_x, x + half_x, z - half_z, z + half_z
