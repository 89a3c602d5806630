"""Points, vectors and ellipses. A point or a vector is a complex number, x + yi.

An ellipse is centred on the origin, and `axes` gives its two half axes in the same way.
"""

import math

from ...core.jit import kernel

JUST_INSIDE = 1 - 1e-9  # keeps rounding from putting a point on the edge beyond it


@kernel
def dot(first: complex, second: complex) -> float:
    return first.real * second.real + first.imag * second.imag


@kernel
def cross(first: complex, second: complex) -> float:
    return first.real * second.imag - first.imag * second.real


@kernel
def squared_length(vector: complex) -> float:
    return dot(vector, vector)


@kernel
def length(vector: complex) -> float:
    """A vector's length. It is several times faster than `abs`, which guards against overflow."""
    return math.sqrt(squared_length(vector))


@kernel
def scaled(vector: complex, factor: float) -> complex:
    """Multiply a vector by a real number. `*` would do a full complex product."""
    return complex(vector.real * factor, vector.imag * factor)


@kernel
def resized(vector: complex, size: float) -> complex:
    """The vector of that length in the same direction. A zero vector stays zero."""
    old = length(vector)
    return scaled(vector, size / old) if old > 1e-12 else 0j


@kernel
def capped(vector: complex, limit: float) -> complex:
    """Shorten a vector that is longer than `limit`."""
    return resized(vector, limit) if squared_length(vector) > limit * limit else vector


@kernel
def heading(radians: float) -> complex:
    """The unit vector at an angle, anticlockwise from +x."""
    return complex(math.cos(radians), math.sin(radians))


@kernel
def closest_approach(start: complex, end: complex) -> float:
    """The squared distance from the origin to a segment."""
    path = end - start
    along = min(max(-dot(start, path) / max(squared_length(path), 1e-18), 0.0), 1.0)
    return squared_length(start + scaled(path, along))


@kernel
def circle_crossings(start: complex, end: complex, radius: float) -> tuple[float, float]:
    """Where a line enters and leaves a circle round the origin: 0 is its start, and 1 its end."""
    path = end - start
    size = max(squared_length(path), 1e-18)
    middle = -dot(start, path) / size
    half = math.sqrt(max(radius * radius - squared_length(start + middle * path), 0.0) / size)
    return middle - half, middle + half


@kernel
def to_unit_circle(point: complex, axes: complex) -> complex:
    """Squeeze the plane so that the ellipse with these half axes becomes the unit circle."""
    return complex(point.real / axes.real, point.imag / axes.imag)


@kernel
def from_unit_circle(point: complex, axes: complex) -> complex:
    """The inverse of `to_unit_circle`."""
    return complex(point.real * axes.real, point.imag * axes.imag)


@kernel
def is_inside(point: complex, axes: complex) -> bool:
    return squared_length(to_unit_circle(point, axes)) <= 1.0


@kernel
def kept_inside(point: complex, axes: complex) -> complex:
    """Pull a point that is outside an ellipse straight towards the centre, until it is inside."""
    return (
        point
        if is_inside(point, axes)
        else point * (JUST_INSIDE / length(to_unit_circle(point, axes)))
    )


@kernel
def outward(point: complex, axes: complex) -> complex:
    """The unit normal of an ellipse at a point on it."""
    return resized(to_unit_circle(to_unit_circle(point, axes), axes), 1.0)
