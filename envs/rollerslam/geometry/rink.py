"""The rink's measures and zones, and the ball's flight across it."""

import math

from ...core.jit import kernel
from ..state import Rules, Zone
from .vectors import is_inside, length, squared_length

RINK_M = complex(188, 138) / 2
FIELD_M = complex(156, 90) / 2
GOAL_X_M = 64.35
GOAL_WIDTH_M = 9.0
BASKET_WIDTH_M = 1.0
TOP_SPEED_M_PER_CYCLE = 1.0


@kernel
def lane(rules: Rules, share: float) -> complex:
    """The half axes of a lane of the track: 0 is its inner border, and 1 the rink's edge."""
    return rules.field + share * (rules.rink - rules.field)


@kernel
def is_in_goal_area(rules: Rules, point: complex) -> bool:
    """Whether a point, in a team's own frame, is in the area of the far goal."""
    return squared_length(point - rules.goal_x) < rules.goal_area_m**2


@kernel
def metres_to_go(rules: Rules, ball: complex, may_score: bool) -> float:
    """How far a ball, in a team's own frame, is from that team's next goal."""
    if may_score:
        return length(ball - rules.goal_x)
    return ball.real + rules.goal_x  # back to the halfway line first


@kernel
def zone_of(rules: Rules, point: complex) -> int:
    """The `Zone` of a point in a team's frame. The track wins where a goal area overlaps it."""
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
def loft_m(rules: Rules, speed: float) -> float:
    """About how far a ball that is released at some speed flies before anyone can take it."""
    return speed * rules.loft_cycles * rules.cycle_s


@kernel
def meeting_point(rules: Rules, offset: complex, velocity: complex, speed: float) -> complex:
    """Where to send a ball so that it meets a player who keeps its velocity."""
    point = offset
    for _ in range(4):
        point = offset + velocity * flight_time(rules, length(point), speed)
    return point
