"""Rewards, ends and metrics. They read the state and never change it."""

from ..core.jit import inline_kernel, kernel
from ..core.records import Record
from .geometry.rink import length
from .state import Format, Game, facing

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
    team = game.players[seat].team
    lead = float(game.teams[team].points - game.teams[1 - team].points)
    return lead + promise(game, team) - promise(game, 1 - team) if game.rules.is_shaped else lead


@kernel
def promise(game: Game, team: int) -> float:
    """It depends on the state alone, so no round trip earns anything."""
    rules, ball = game.rules, facing(team) * game.ball.position
    to_go = length(ball - rules.goal_x) if game.teams[team].may_score else ball.real + rules.goal_x
    return (
        POSSESSION_POINTS * (game.ball.owner == team)
        - PROGRESS_POINTS * to_go / rules.goal_x * (rules.format != Format.LAP)
        + LAP_SHARE * rules.lap_points * abs(game.teams[team].lap)
    )


@inline_kernel
def in_game(game: Game, seat: int) -> bool:
    return not game.match.is_over


@inline_kernel
def measure(game: Game, seat: int, metrics: Metrics) -> None:
    side = game.players[seat].team
    team, rival = game.teams[side], game.teams[1 - side]
    metrics.win = 0.5 * (team.points >= rival.points) + 0.5 * (team.points > rival.points)
    metrics.points_for, metrics.points_against = team.points, rival.points
    metrics.hand_goals, metrics.foot_goals = team.hand_goals, team.foot_goals
    metrics.baskets, metrics.laps = team.baskets, team.laps
