"""Where everyone starts."""

import math

from ..core.jit import inline_kernel, kernel
from ..core.rng import Rng, uniform
from .geometry.rink import lane
from .geometry.vectors import from_unit_circle, heading
from .rules.cycle import carry
from .rules.judge import call
from .state import NOBODY, Action, Game, GameMode, Player, Rules, Verdict, facing, seats_of

JITTER = 0.04  # of the field's half axes


@inline_kernel
def line_up(game: Game, rng: Rng) -> None:
    """Begin an episode: place the players and the ball, and call the start."""
    clear(game)
    rules = game.rules
    bearing = math.tau * uniform(rng)  # where on the track a lap drill begins
    for team in range(2):
        first, stop = seats_of(rules, team)
        for seat in range(first, stop):
            if rules.mode == GameMode.MATCH:
                spot = kick_off_spot(rules, team, seat - first, stop - first, rng)
            elif rules.mode == GameMode.SHOOT:
                spot = shooting_spot(rules, team, rng)
            else:
                spot = track_spot(rules, team, seat - first, bearing)
            place(game.players[seat], team, spot)
    if rules.mode != GameMode.MATCH:
        game.ball.carrier = game.ball.holder = game.ball.owner = game.match.previous_owner = 0
        carry(game.ball, game.players[0])
    call(game, Verdict.START, 0)


@kernel
def formation_place(number: int, size: int) -> complex:
    """A player's place in the formation, from -1 to 1 each way. Low numbers are forwards."""
    lines = int(math.sqrt(size) + 0.5)
    line = number * lines // size
    first, stop = math.ceil(line * size / lines), math.ceil((line + 1) * size / lines)
    return complex(1 - (2 * line + 1) / lines, (2 * (number - first) + 1) / (stop - first) - 1)


@kernel
def kick_off_spot(rules: Rules, team: int, number: int, size: int, rng: Rng) -> complex:
    """Where a player starts a match: near its place in the formation, in its own half."""
    home = formation_place(number, size)
    jitter = JITTER * complex(2 * uniform(rng) - 1, 2 * uniform(rng) - 1)
    spot = complex(0.3 * home.real - 0.4, 0.6 * home.imag) + jitter
    return facing(team) * from_unit_circle(spot, rules.field)


@kernel
def shooting_spot(rules: Rules, team: int, rng: Rng) -> complex:
    """Attackers start near the halfway line, and defenders in front of their goal."""
    x = rules.goal_x * (0.2 * uniform(rng) + (0.75 if team else 0.0))
    return complex(x, rules.field.imag * (2 * uniform(rng) - 1) * (0.2 if team else 0.7))


@kernel
def track_spot(rules: Rules, team: int, number: int, bearing: float) -> complex:
    """Runners start in the middle of the track, and chasers in a file behind them."""
    turn = -0.15 - 0.1 * number if team else 0.1 * number
    return from_unit_circle(heading(bearing + turn), lane(rules, 0.5))


@kernel
def place(player: Player, team: int, spot: complex) -> None:
    player.team = team
    player.position = player.previous = spot
    player.velocity = player.acceleration = 0j
    player.may_take_from = player.may_skate_from = 0
    player.speaker = NOBODY


@kernel
def clear(game: Game) -> None:
    """Reset the clock, the score and the ball."""
    match, ball = game.match, game.ball
    match.cycle = match.calls_made = ball.safe_until = 0
    match.is_over = False
    ball.position = ball.previous = ball.velocity = ball.acceleration = 0j
    ball.carrier = ball.holder = ball.owner = match.previous_owner = NOBODY
    game.flight.action = Action.NOTHING
    for team in game.teams:
        team.points = team.hand_goals = team.foot_goals = team.baskets = team.laps = 0
        team.may_score = True
        team.lap = team.passed_m = 0.0
