"""Rewards, ends and metrics. They read the state and never change it."""

from ..core.jit import inline_kernel, kernel
from ..core.records import Record
from .geometry.rink import metres_to_go
from .state import Game, GameMode, facing

# What reward="shaped" adds, in points: for owning the ball, for each half of the field that the
# ball comes nearer to a score, and for a lap under way, as a share of what the lap is worth.
POSSESSION_POINTS = 0.2
PROGRESS_POINTS = 0.25
LAP_SHARE = 0.5


class Metrics(Record):
    win: float
    points_for: float
    points_against: float
    hand_goals: float
    foot_goals: float
    baskets: float
    laps: float


@inline_kernel
def points(game: Game, seat: int) -> float:
    """The lead of a seat's team, with any hints. The reward is the change in it."""
    team = game.players[seat].team
    lead = float(game.teams[team].points - game.teams[1 - team].points)
    lead += game.rules.pass_reward * game.teams[team].passed_m
    if game.rules.is_shaped:
        return lead + potential(game, team) - potential(game, 1 - team)
    return lead


@kernel
def potential(game: Game, team: int) -> float:
    """How well placed a team is, in points, for `reward="shaped"`.

    It depends on the state alone, so a return to the same state earns nothing.
    """
    rules, ball = game.rules, facing(team) * game.ball.position
    total = POSSESSION_POINTS if game.ball.owner == team else 0.0
    if rules.mode != GameMode.LAP:
        metres = metres_to_go(rules, ball, game.teams[team].may_score)
        total -= PROGRESS_POINTS * metres / rules.goal_x
    return total + LAP_SHARE * rules.lap_points * abs(game.teams[team].lap)


@inline_kernel
def in_game(game: Game, seat: int) -> bool:
    return not game.match.is_over


@inline_kernel
def measure(game: Game, seat: int, metrics: Metrics) -> None:
    side = game.players[seat].team
    team, rival = game.teams[side], game.teams[1 - side]
    if team.points == rival.points:
        metrics.win = game.rules.draw_worth
    else:
        metrics.win = 1.0 if team.points > rival.points else 0.0
    metrics.points_for, metrics.points_against = team.points, rival.points
    metrics.hand_goals, metrics.foot_goals = team.hand_goals, team.foot_goals
    metrics.baskets, metrics.laps = team.baskets, team.laps
