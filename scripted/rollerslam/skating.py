"""Steering, and forecasting where to meet the ball.

A push is a wanted acceleration, as a share of the strongest dash.
"""

import math

from ...envs.core.jit import inline_kernel, kernel
from ...envs.core.records import Array
from ...envs.rollerslam.actions.orders import AIM, DIRECTIONS, KIND, LEVEL, STRONGEST, TARGET
from ...envs.rollerslam.geometry.rink import lane
from ...envs.rollerslam.geometry.vectors import (
    capped,
    cross,
    from_unit_circle,
    heading,
    kept_inside,
    length,
    resized,
    squared_length,
    to_unit_circle,
)
from ...envs.rollerslam.state import Action, Rules
from .memory import LAP_UNDER_WAY, MOMENTS, MOMENTS_S, Memory

BORDER_SLOPES = tuple(math.tan((k + 0.5) * math.tau / DIRECTIONS) for k in range(DIRECTIONS // 4))
RESPONSE_S = 0.4  # a player tries to reach the velocity that it wants within this time
CLOSING_S = 0.7  # and to close the gap to a carrier that it shadows within this
BRAKING_SHARE = 0.7
STRAIGHT_RUN_S = 2.0  # a carrier is expected to keep its course this long


@inline_kernel
def write_action(action: Array, kind: Action, aim: int, level: int, target: int) -> None:
    action[KIND], action[AIM], action[LEVEL], action[TARGET] = kind.value, aim, level, target


@inline_kernel
def dash(action: Array, push: complex) -> None:
    """Write the dash that comes nearest to a push."""
    level = int(min(length(push), 1.0) * STRONGEST + 0.5)
    write_action(action, Action.DASH, nearest_direction(push), level, 0)


@inline_kernel
def nearest_direction(vector: complex) -> int:
    """The aim that is nearest to a vector's direction. Comparing slopes is faster than `atan2`."""
    aim = 0
    for slope in BORDER_SLOPES:  # find it in the first quadrant
        if abs(vector.imag) > slope * abs(vector.real):
            aim += 1
    if vector.real < 0:  # mirror it left to right
        aim = DIRECTIONS // 2 - aim
    if vector.imag < 0:  # mirror it top to bottom
        aim = -aim % DIRECTIONS
    return aim


@kernel
def push_for(memory: Memory, velocity: complex) -> complex:
    """The push that brings the player to a velocity."""
    now = memory.percept.velocity
    return ((velocity - now) * (1 / RESPONSE_S) + memory.rules.drag * now) * (
        1 / memory.rules.acceleration
    )


@kernel
def push_to_run(memory: Memory, point: complex) -> complex:
    """The push to skate through a point at full speed."""
    return push_for(memory, resized(point - memory.percept.position, memory.rules.top_speed))


@kernel
def push_to_join(memory: Memory, point: complex, velocity: complex) -> complex:
    """The push to reach a moving point, braking in time to move along with it."""
    rules, offset = memory.rules, point - memory.percept.position
    distance = length(offset)
    stoppable = math.sqrt(2 * BRAKING_SHARE * rules.acceleration * distance)
    return push_for(memory, velocity + resized(offset, min(rules.top_speed, stoppable, distance)))


@kernel
def along_track(rules: Rules, point: complex, metres: float, share: float) -> complex:
    """The point of a lane that lies some way anticlockwise from another."""
    axes = lane(rules, share)
    bearing = resized(to_unit_circle(point, axes), 1.0)
    metres_per_radian = max(length(from_unit_circle(bearing * 1j, axes)), axes.imag)
    return from_unit_circle(bearing * heading(metres / metres_per_radian), axes)


@kernel
def lane_of(rules: Rules, point: complex) -> float:
    """Roughly the lane that a point of the track is in."""
    past_field, short_of_edge = (
        length(to_unit_circle(point, rules.field)),
        length(to_unit_circle(point, rules.rink)),
    )
    inner, outer = 1 - 1 / max(past_field, 1.0), 1 / max(short_of_edge, 0.1) - 1
    return inner / (inner + max(outer, 1e-9))


@kernel
def way_round(lap: float, position: complex, velocity: complex) -> float:
    """Which way to run a lap: 1 for anticlockwise, and -1 for clockwise."""
    return math.copysign(1.0, lap if abs(lap) > LAP_UNDER_WAY else cross(position, velocity))


@kernel
def forecast_ball(memory: Memory) -> None:
    """Write where the ball is expected at each of `MOMENTS_S` into the plan."""
    rules, percept = memory.rules, memory.percept
    speed = length(percept.ball_velocity)
    course, point, last_s = resized(percept.ball_velocity, 1.0), percept.ball, 0.0
    fastest = rules.top_speed * rules.carrier_speed
    is_on_lap = percept.they_carry and abs(percept.their_lap) > LAP_UNDER_WAY
    share = lane_of(rules, percept.ball) if is_on_lap else 0.0
    for moment in range(MOMENTS):
        seconds = MOMENTS_S[moment]
        if is_on_lap and seconds > STRAIGHT_RUN_S / 2:
            metres = math.copysign(speed * (seconds - last_s), percept.their_lap)
            point = along_track(rules, point, metres, share)
        elif percept.they_carry:
            run_s = min(seconds, STRAIGHT_RUN_S)
            change = percept.ball_acceleration * (memory.tactics.anticipation * run_s / 2)
            point = percept.ball + capped(percept.ball_velocity + change, fastest) * run_s
        else:
            rolling_s = min(seconds, speed / rules.friction)
            point = percept.ball + course * (rolling_s * (speed - rules.friction * rolling_s / 2))
        memory.plan.forecast[moment], last_s = kept_inside(point, rules.rink), seconds


@inline_kernel
def earliest_meeting(
    memory: Memory, position: complex, velocity: complex, latest: int
) -> tuple[int, float]:
    """Find the first moment, up to `latest`, at which a player can be at the ball.

    Return it and the squared distance that the player has to swerve. `latest + 1` means never.
    """
    rules, tactics, miss = memory.rules, memory.tactics, 0.0
    for moment in range(latest + 1):
        offset = memory.plan.forecast[moment] - position
        miss = squared_length(offset - velocity * tactics.glide_s[moment])
        is_agile_enough = miss <= (tactics.swerve_m[moment] + rules.reach_m / 2) ** 2
        if (
            is_agile_enough
            and squared_length(offset) <= (rules.top_speed * MOMENTS_S[moment] + 1) ** 2
        ):
            return moment, miss
    return latest + 1, miss


@kernel
def push_to_intercept(memory: Memory) -> complex:
    """The push to meet the ball as early as possible."""
    percept, plan = memory.percept, memory.plan
    forecast_ball(memory)
    moment = min(
        earliest_meeting(memory, percept.position, percept.velocity, MOMENTS - 1)[0], MOMENTS - 1
    )
    plan.target = plan.forecast[moment]
    if MOMENTS_S[moment] > STRAIGHT_RUN_S:
        return push_to_run(memory, plan.target)
    offset = percept.ball - percept.position
    if percept.they_carry and length(offset) < memory.tactics.shadow_m:
        pace = percept.ball_velocity + percept.ball_acceleration * RESPONSE_S
        return push_for(memory, pace + offset / CLOSING_S)
    miss = plan.target - percept.position - percept.velocity * memory.tactics.glide_s[moment]
    return miss * (memory.tactics.intercept_gain / memory.tactics.swerve_m[moment])
