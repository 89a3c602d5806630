"""The goals of a player without the ball. Each works out its own, from what all of them see."""

import math

from ...envs.core.jit import kernel
from ...envs.core.records import Array
from ...envs.rollerslam.generate import station
from ...envs.rollerslam.geometry.rink import kept_inside, length, resized, squared, stretched
from .memory import LAP_UNDER_WAY, LARGE_TEAM, MOMENTS, Goal, Mind, adopt, opponent, team_mate
from .skating import along_track, earliest_meeting, forecast_ball

ELBOW_ROOM_M = 9.0  # a supporter moves this far from an opponent at its place
MARKING_GAP_M = 2.5


@kernel
def choose_goal(mind: Mind, obs: Array) -> None:
    scene = mind.scene
    if not scene.we_carry and is_among_quickest(mind, obs, chasers_needed(mind)):
        goal = Goal.STOP_LAP if abs(scene.their_lap) > LAP_UNDER_WAY else Goal.WIN_BALL
        adopt(mind.plan, goal, scene.ball, 0j)
    elif is_guard(mind):
        guard(mind)
    elif not scene.we_own:
        mark(mind, obs)
    elif not (abs(scene.our_lap) > LAP_UNDER_WAY and escort(mind, obs)):
        support(mind, obs)


@kernel
def chasers_needed(mind: Mind) -> int:
    scene, tactics = mind.scene, mind.tactics
    if not scene.they_own:
        return 2 if scene.team_size >= LARGE_TEAM else 1
    urgency = tactics.trailing_pressers * scene.is_behind
    return int(tactics.pressers + urgency + tactics.lap_pressers * abs(scene.their_lap))


@kernel
def is_among_quickest(mind: Mind, obs: Array, places: int) -> bool:
    """Whether fewer than `places` team-mates can be at the ball before this player."""
    scene = mind.scene
    forecast_ball(mind)
    mine = earliest_meeting(mind, scene.position, scene.velocity, MOMENTS - 1)
    for number in range(scene.team_size):
        position, velocity = team_mate(mind.rules, obs, number)
        theirs = earliest_meeting(mind, position, velocity, min(mine[0], MOMENTS - 1))
        if theirs < mine or (theirs == mine and number < scene.number):
            places -= 1
            if places <= 0:
                return False
    return places > 0


@kernel
def is_guard(mind: Mind) -> bool:
    scene = mind.scene
    is_needed = scene.team_size >= LARGE_TEAM or not scene.we_own
    return is_needed and scene.number == scene.team_size - 1


@kernel
def guard(mind: Mind) -> None:
    """Stay between the ball and the basket, whichever side of the goal the ball is on."""
    goal = complex(-mind.rules.goal_x, 0)
    adopt(mind.plan, Goal.GUARD, goal + resized(mind.scene.ball - goal, mind.tactics.guard_m), 0j)


@kernel
def place_in_formation(mind: Mind) -> complex:
    """The formation follows the ball, and leans the way that the ball is being taken."""
    scene, tactics, field = mind.scene, mind.tactics, mind.rules.field
    home = station(scene.number, scene.team_size)
    is_going_up = scene.we_may_score if scene.we_own else not scene.they_may_score
    lean = tactics.lean if is_going_up else -tactics.lean
    place = stretched(complex(tactics.depth * home.real + lean, tactics.width * home.imag), field)
    return kept_inside(place + complex(0.55 * scene.ball.real, 0.3 * scene.ball.imag), field)


@kernel
def nearest_opponent(mind: Mind, obs: Array, point: complex) -> tuple[complex, complex]:
    """Its position and velocity."""
    chosen, nearest = 0, math.inf
    for number in range(mind.scene.opponents):
        gap = squared(opponent(mind.rules, obs, number)[0] - point)
        if gap < nearest:
            chosen, nearest = number, gap
    return opponent(mind.rules, obs, chosen)


@kernel
def mark(mind: Mind, obs: Array) -> None:
    """Keep between the ball and the opponent who is nearest to the player's own place."""
    place = place_in_formation(mind)
    position, velocity = nearest_opponent(mind, obs, place)
    if mind.scene.they_own and length(position - place) < mind.tactics.marking_m:
        post = position + resized(mind.scene.ball - position, MARKING_GAP_M)
        adopt(mind.plan, Goal.MARK, post, velocity)
    else:
        adopt(mind.plan, Goal.HOLD, place, 0j)


@kernel
def support(mind: Mind, obs: Array) -> None:
    place = place_in_formation(mind)
    away = place - nearest_opponent(mind, obs, place)[0]
    place += resized(away, max(ELBOW_ROOM_M - length(away), 0.0))
    adopt(mind.plan, Goal.SUPPORT, place, 0.5 * mind.scene.ball_velocity * mind.scene.we_carry)


@kernel
def escort(mind: Mind, obs: Array) -> bool:
    """The few who are nearest to the track ahead of the runner go there, to take over."""
    rules, scene, tactics = mind.rules, mind.scene, mind.tactics
    gap = math.copysign(tactics.escort_gap_m, scene.our_lap)
    ahead, rank = along_track(rules, scene.ball, 2 * gap, 0.5), 0
    for number in range(scene.team_size):
        position = team_mate(rules, obs, number)[0]
        is_nearer = squared(position - ahead) < squared(scene.position - ahead)
        rank += is_nearer and position != scene.ball
    if rank >= tactics.escorts:
        return False
    post = along_track(
        rules, scene.ball, gap * (1 + tactics.escort_stride * rank), tactics.escort_lane
    )
    course = along_track(rules, post, gap / tactics.escort_gap_m, tactics.escort_lane) - post
    adopt(mind.plan, Goal.RUN_TRACK, post, resized(course, tactics.escort_pace * rules.top_speed))
    return True
