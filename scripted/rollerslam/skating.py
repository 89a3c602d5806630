"""Getting somewhere on skates, and getting there before the ball has gone."""

import math

from ...envs.core.jit import inline_kernel, kernel
from ...envs.core.records import Array
from ...envs.rollerslam.actions import AIM, DIRECTIONS, KIND, LEVEL, STRONGEST, TARGET
from ...envs.rollerslam.geometry.rink import (
    capped,
    cross,
    heading,
    kept_inside,
    lane,
    length,
    resized,
    rounded,
    squared,
    stretched,
)
from ...envs.rollerslam.state import Action, Rules
from .memory import LAP_UNDER_WAY, MOMENTS, MOMENTS_S, Mind

BORDER_SLOPES = tuple(math.tan((k + 0.5) * math.tau / DIRECTIONS) for k in range(DIRECTIONS // 4))
RESPONSE_S = 0.4  # a player tries to reach the velocity that it wants within this time
BRAKING_SHARE = 0.7
STRAIGHT_RUN_S = 2.0  # a carrier is expected to keep its course this long


@inline_kernel
def command(action: Array, kind: Action, aim: int, level: int, target: int) -> None:
    action[KIND], action[AIM], action[LEVEL], action[TARGET] = kind.value, aim, level, target


@inline_kernel
def dash(action: Array, push: complex) -> None:
    """`push` is the wanted acceleration, as a share of the strongest."""
    aim = 0
    for slope in BORDER_SLOPES:  # find it in the first quadrant, and then unfold that
        aim += abs(push.imag) > slope * abs(push.real)
    aim = DIRECTIONS // 2 - aim if push.real < 0 else aim
    aim = -aim % DIRECTIONS if push.imag < 0 else aim
    command(action, Action.DASH, aim, int(min(length(push), 1.0) * STRONGEST + 0.5), 0)


@kernel
def push_for(mind: Mind, velocity: complex) -> complex:
    now = mind.scene.velocity
    return ((velocity - now) * (1 / RESPONSE_S) + mind.rules.drag * now) * (
        1 / mind.rules.acceleration
    )


@kernel
def push_to_run(mind: Mind, point: complex) -> complex:
    """Through a point at full speed."""
    return push_for(mind, resized(point - mind.scene.position, mind.rules.top_speed))


@kernel
def push_to_join(mind: Mind, point: complex, velocity: complex) -> complex:
    """To a moving point, braking in time to move along with it."""
    rules, offset = mind.rules, point - mind.scene.position
    distance = length(offset)
    stoppable = math.sqrt(2 * BRAKING_SHARE * rules.acceleration * distance)
    return push_for(mind, velocity + resized(offset, min(rules.top_speed, stoppable, distance)))


@kernel
def along_track(rules: Rules, point: complex, metres: float, share: float) -> complex:
    """The point of a lane that lies some way anticlockwise from another."""
    axes = lane(rules, share)
    bearing = resized(rounded(point, axes), 1.0)
    metres_per_radian = max(length(stretched(bearing * 1j, axes)), axes.imag)
    return stretched(bearing * heading(metres / metres_per_radian), axes)


@kernel
def lane_of(rules: Rules, point: complex) -> float:
    """Roughly the lane that a point of the track is in."""
    past_field, short_of_edge = (
        length(rounded(point, rules.field)),
        length(rounded(point, rules.rink)),
    )
    inner, outer = 1 - 1 / max(past_field, 1.0), 1 / max(short_of_edge, 0.1) - 1
    return inner / (inner + max(outer, 1e-9))


@kernel
def way_round(lap: float, position: complex, velocity: complex) -> float:
    """1 for anticlockwise and -1 for clockwise."""
    return math.copysign(1.0, lap if abs(lap) > LAP_UNDER_WAY else cross(position, velocity))


@kernel
def forecast_ball(mind: Mind) -> None:
    rules, scene = mind.rules, mind.scene
    speed = length(scene.ball_velocity)
    course, point, last_s = resized(scene.ball_velocity, 1.0), scene.ball, 0.0
    fastest = rules.top_speed * rules.carrier_speed
    is_on_lap = scene.they_carry and abs(scene.their_lap) > LAP_UNDER_WAY
    share = lane_of(rules, scene.ball) if is_on_lap else 0.0
    for moment in range(MOMENTS):
        seconds = MOMENTS_S[moment]
        if is_on_lap and seconds > STRAIGHT_RUN_S / 2:
            metres = math.copysign(speed * (seconds - last_s), scene.their_lap)
            point = along_track(rules, point, metres, share)
        elif scene.they_carry:
            run_s = min(seconds, STRAIGHT_RUN_S)
            change = scene.ball_acceleration * (mind.tactics.anticipation * run_s / 2)
            point = scene.ball + capped(scene.ball_velocity + change, fastest) * run_s
        else:
            rolling_s = min(seconds, speed / rules.friction)
            point = scene.ball + course * (rolling_s * (speed - rules.friction * rolling_s / 2))
        mind.plan.forecast[moment], last_s = kept_inside(point, rules.rink), seconds


@inline_kernel
def earliest_meeting(
    mind: Mind, position: complex, velocity: complex, latest: int
) -> tuple[int, float]:
    """The first moment, up to `latest`, at which a player can be at the ball, and how far it has
    to swerve for that, squared."""
    rules, tactics, miss = mind.rules, mind.tactics, 0.0
    for moment in range(latest + 1):
        offset = mind.plan.forecast[moment] - position
        miss = squared(offset - velocity * tactics.glide_s[moment])
        is_agile_enough = miss <= (tactics.swerve_m[moment] + rules.reach_m / 2) ** 2
        if is_agile_enough and squared(offset) <= (rules.top_speed * MOMENTS_S[moment] + 1) ** 2:
            return moment, miss
    return latest + 1, miss


@kernel
def push_to_intercept(mind: Mind) -> complex:
    scene, plan = mind.scene, mind.plan
    forecast_ball(mind)
    moment = min(
        earliest_meeting(mind, scene.position, scene.velocity, MOMENTS - 1)[0], MOMENTS - 1
    )
    plan.target = plan.forecast[moment]
    if MOMENTS_S[moment] > STRAIGHT_RUN_S:
        return push_to_run(mind, plan.target)
    miss = plan.target - scene.position - scene.velocity * mind.tactics.glide_s[moment]
    return miss * (mind.tactics.eagerness / mind.tactics.swerve_m[moment])
