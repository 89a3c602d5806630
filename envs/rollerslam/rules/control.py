"""Which player each seat controls. It changes only with `control="active"`."""

import math

from ...core.jit import inline_kernel, kernel
from ..geometry.vectors import squared_length
from ..state import Game, is_carried_by, is_down, seats_of


@kernel
def pass_control(game: Game) -> None:
    """Choose each team's active player. With fixed control, it is always the first."""
    for team in range(2):
        first, stop = seats_of(game.rules, team)
        if not game.rules.follows_ball:
            game.teams[team].active = first
        elif is_carried_by(game, team):
            game.teams[team].active = game.ball.carrier
        else:
            nearest = math.inf
            for player in range(first, stop):
                gap = squared_length(game.players[player].position - game.ball.position)
                if gap < nearest and not is_down(game, player):
                    game.teams[team].active, nearest = player, gap


@inline_kernel
def player_of(game: Game, seat: int) -> int:
    """The player that a seat controls or, since it is a swap, the seat that controls a player.

    A team's first seat has the active player, whose own seat has the first player meanwhile.
    """
    team = game.players[seat].team
    first, active = seats_of(game.rules, team)[0], game.teams[team].active
    if seat == first:
        return active
    return first if seat == active else seat
