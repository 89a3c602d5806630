"""The judge, who keeps the score and the time from the state alone. Play never stops for it."""

import math
from typing import NamedTuple

from ...core.jit import inline_kernel, kernel
from ..geometry.rink import BASKET_WIDTH_M, GOAL_WIDTH_M, is_in_goal_area
from ..geometry.vectors import closest_approach, cross, dot, is_inside, length, to_unit_circle
from ..state import NOBODY, TEAMS, Action, Game, GameMode, Verdict, facing, seats_of


class Call(NamedTuple):
    """One of the judge's calls: the start, a score or the end.

    Args:
        time_s: Seconds since the start.
        event: "start", "hand_goal", "foot_goal", "basket", "lap" or "end".
        team: The team that scored, "blue" or "red". None for the start and the end.
        player: The player who scored, such as "blue_3". None for the start and the end.
        points: What the score was worth.
    """

    time_s: float
    event: str
    team: str | None = None
    player: str | None = None
    points: int = 0


@inline_kernel
def watch_cycle(game: Game) -> None:
    """Award what was scored in the last cycle, and end the game if it is over."""
    if game.flight.action != Action.NOTHING:
        watch_shot(game)
    for team in range(2):
        if facing(team) * game.ball.position.real < 0:
            game.teams[team].may_score = True
        elif has_lost_attack(game, team):
            game.teams[team].may_score = False
    watch_lap(game)
    if game.match.cycle >= game.rules.cycles or is_drill_over(game):
        game.match.is_over = True
        call(game, Verdict.END, 0)


@inline_kernel
def has_lost_attack(game: Game, team: int) -> bool:
    """Whether a team's attack is over: the opponents have the ball, or its pass has landed."""
    rules, ball = game.rules, game.ball
    if ball.owner == team:
        return ball.carrier == NOBODY and length(ball.velocity) < rules.landing_speed
    return rules.must_clear and ball.owner != NOBODY


@kernel
def watch_shot(game: Game) -> None:
    """Award a goal or a basket, if the ball has just scored one.

    A shot counts either way through the far goal's line, if it came from outside the goal area.
    """
    rules, flight = game.rules, game.flight
    side = game.players[flight.seat].team
    team, turn = game.teams[side], facing(side)
    start, end = turn * game.ball.previous - rules.goal_x, turn * flight.end - rules.goal_x
    if (start.real < 0) == (end.real < 0) or not team.may_score:
        return
    off_centre = abs(cross(start, end) / (end.real - start.real))
    if off_centre > GOAL_WIDTH_M / 2 or is_in_goal_area(rules, turn * flight.origin):
        return
    team.may_score = False  # until the ball has been in its own half
    if flight.action == Action.KICK:
        team.foot_goals += 1
        award(game, Verdict.FOOT_GOAL, flight.seat, rules.foot_goal_points)
    elif off_centre <= BASKET_WIDTH_M / 2:
        team.baskets += 1
        award(game, Verdict.BASKET, flight.seat, rules.basket_points)
    else:
        team.hand_goals += 1
        award(game, Verdict.HAND_GOAL, flight.seat, rules.hand_goal_points)


@kernel
def watch_lap(game: Game) -> None:
    """Track the lap under way, and award it when it is complete.

    A lap is a net turn of the ball round the centre, in the track and with one team.
    """
    ball, field = game.ball, game.rules.field
    has_kept_ball = ball.owner != NOBODY and ball.owner == game.match.previous_owner
    game.match.previous_owner = ball.owner
    has_kept_track = (
        closest_approach(to_unit_circle(ball.previous, field), to_unit_circle(ball.position, field))
        > 1
    )
    if not (has_kept_ball and has_kept_track):
        game.teams[0].lap = game.teams[1].lap = 0.0
        return
    team = game.teams[ball.owner]
    angle = math.atan2(cross(ball.previous, ball.position), dot(ball.previous, ball.position))
    team.lap += angle / math.tau
    if abs(team.lap) >= 1:
        team.lap -= math.copysign(1.0, team.lap)
        team.laps += 1
        award(game, Verdict.LAP, ball.holder, game.rules.lap_points)


@kernel
def is_drill_over(game: Game) -> bool:
    """A drill ends with a score or a lost ball, and the lap drill also off the track."""
    rules, ball = game.rules, game.ball
    if rules.mode == GameMode.MATCH:
        return False
    has_scored = game.match.calls_made > 1
    has_strayed = rules.mode == GameMode.LAP and is_inside(ball.position, rules.field)
    return has_scored or ball.owner != 0 or has_strayed


@kernel
def award(game: Game, verdict: Verdict, seat: int, points: int) -> None:
    game.teams[game.players[seat].team].points += points
    call(game, verdict, seat)


@kernel
def call(game: Game, verdict: Verdict, seat: int) -> None:
    """Add a call to the judge's list."""
    entry = game.calls[game.match.calls_made % len(game.calls)]
    entry.cycle, entry.verdict, entry.seat = game.match.cycle, verdict.value, seat
    game.match.calls_made += 1


def read_call(game: Game, index: int) -> Call:
    """Read the episode's call of that index, which must be recent enough to be still stored."""
    entry = game.calls[index % len(game.calls)]
    time_s = round(float(entry.cycle * game.rules.cycle_s), 6)
    event = Verdict(entry.verdict).name.lower()
    if entry.verdict in (Verdict.START, Verdict.END):
        return Call(time_s, event)
    team = game.players[entry.seat].team
    player = f"{TEAMS[team]}_{entry.seat - seats_of(game.rules, team)[0]}"
    return Call(time_s, event, TEAMS[team], player, int(getattr(game.rules, f"{event}_points")))
