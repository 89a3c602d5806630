"""The rink's measures and zones, and the plane geometry that the game needs."""

import math

from ...core.jit import kernel
from ..state import Rules, Zone

RINK_M = complex(188, 138) / 2
FIELD_M = complex(156, 90) / 2
GOAL_X_M = 64.35
GOAL_WIDTH_M = 9.0
BASKET_WIDTH_M = 1.0
TOP_SPEED_M_PER_CYCLE = 1.0
JUST_INSIDE = 1 - 1e-9  # keeps rounding from putting a point on the edge beyond it


@kernel
def dot(first: complex, second: complex) -> float:
    return first.real * second.real + first.imag * second.imag


@kernel
def cross(first: complex, second: complex) -> float:
    return first.real * second.imag - first.imag * second.real


@kernel
def squared(vector: complex) -> float:
    return dot(vector, vector)


@kernel
def length(vector: complex) -> float:
    """Several times faster than `abs`, which guards against overflow."""
    return math.sqrt(squared(vector))


@kernel
def scaled(vector: complex, factor: float) -> complex:
    """A third of the work of `*`, which takes the factor for a complex number."""
    return complex(vector.real * factor, vector.imag * factor)


@kernel
def resized(vector: complex, size: float) -> complex:
    """A vector of no length has no direction, and stays as it is."""
    old = length(vector)
    return scaled(vector, size / old) if old > 1e-12 else 0j


@kernel
def capped(vector: complex, limit: float) -> complex:
    return resized(vector, limit) if squared(vector) > limit * limit else vector


@kernel
def heading(radians: float) -> complex:
    return complex(math.cos(radians), math.sin(radians))


@kernel
def closest_approach(start: complex, end: complex) -> float:
    """The squared distance from the origin to a segment."""
    path = end - start
    along = min(max(-dot(start, path) / max(squared(path), 1e-18), 0.0), 1.0)
    return squared(start + scaled(path, along))


@kernel
def circle_crossings(start: complex, end: complex, radius: float) -> tuple[float, float]:
    """Where a line enters and leaves a circle round the origin: 0 is its start, and 1 its end."""
    path = end - start
    size = max(squared(path), 1e-18)
    middle = -dot(start, path) / size
    half = math.sqrt(max(radius * radius - squared(start + middle * path), 0.0) / size)
    return middle - half, middle + half


@kernel
def rounded(point: complex, axes: complex) -> complex:
    """Squeeze the plane so that the ellipse with these half axes becomes the unit circle."""
    return complex(point.real / axes.real, point.imag / axes.imag)


@kernel
def stretched(point: complex, axes: complex) -> complex:
    """The inverse of `rounded`."""
    return complex(point.real * axes.real, point.imag * axes.imag)


@kernel
def is_inside(point: complex, axes: complex) -> bool:
    return squared(rounded(point, axes)) <= 1.0


@kernel
def kept_inside(point: complex, axes: complex) -> complex:
    return point if is_inside(point, axes) else point * (JUST_INSIDE / length(rounded(point, axes)))


@kernel
def outward(point: complex, axes: complex) -> complex:
    """The unit normal of an ellipse at a point on it."""
    return resized(rounded(rounded(point, axes), axes), 1.0)


@kernel
def lane(rules: Rules, share: float) -> complex:
    """The half axes of a lane of the track: 0 is its inner border, and 1 the rink's edge."""
    return rules.field + share * (rules.rink - rules.field)


@kernel
def is_in_goal_area(rules: Rules, point: complex) -> bool:
    """Of the far goal, for a point in a team's own frame."""
    return squared(point - rules.goal_x) < rules.goal_area_m**2


@kernel
def zone_of(rules: Rules, point: complex) -> int:
    """On a small rink a goal area reaches into the track, and then the track is named."""
    zone = Zone.OWN_HALF.value if point.real < 0 else Zone.FAR_HALF.value
    if is_in_goal_area(rules, complex(abs(point.real), point.imag)):
        zone = Zone.GOAL_AREA.value
    return zone if is_inside(point, rules.field) else Zone.TRACK.value


@kernel
def flight_time(rules: Rules, distance: float, speed: float) -> float:
    """How long a ball takes to roll a distance, or to stop short of it."""
    arrival_speed = math.sqrt(max(speed * speed - 2 * rules.friction * distance, 0.0))
    return (speed - arrival_speed) / rules.friction


@kernel
def meeting_point(rules: Rules, offset: complex, velocity: complex, speed: float) -> complex:
    """Where to send a ball so that it meets a player who keeps its velocity."""
    point = offset
    for _ in range(4):
        point = offset + velocity * flight_time(rules, length(point), speed)
    return point
