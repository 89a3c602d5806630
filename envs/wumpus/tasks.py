"""Scores, rewards, ends and metrics. They read the state and never change it."""

from ..core.jit import inline_kernel, kernel
from ..core.records import Record
from .state import Game, Player

POINTS_PER_REWARD = 1000

# The textbook's score.
GOLD_POINTS = 1000
DEATH_POINTS = -1000
ACTION_POINTS = -1
ARROW_POINTS = -10

KILL_POINTS = 1000

# What reward="shaped" adds: a share of the first for each new field, and the second for the gold.
EXPLORING_POINTS = 500
PICK_UP_POINTS = 500


class Metrics(Record):
    success: bool
    death: bool
    score: float


@kernel
def has_won(player: Player) -> bool:
    return player.has_gold and not player.is_playing and not player.is_dead


@kernel
def score(player: Player) -> int:
    if player.is_wumpus:
        return KILL_POINTS * player.kills + DEATH_POINTS * player.is_dead
    return (
        GOLD_POINTS * has_won(player)
        + DEATH_POINTS * player.is_dead
        + ACTION_POINTS * player.actions_taken
        + ARROW_POINTS * player.has_shot
    )


@inline_kernel
def points(game: Game, seat: int) -> float:
    player = game.players[seat]
    if not game.rules.is_shaped:
        return float(score(player))
    explored = player.fields_found / (game.cave.height * game.cave.width)
    return score(player) + EXPLORING_POINTS * explored + PICK_UP_POINTS * player.has_gold


@inline_kernel
def in_game(game: Game, seat: int) -> bool:
    """The game ends for everyone when no hunter is left in it."""
    return game.players[seat].is_playing and game.cave.hunters_left > 0


@inline_kernel
def measure(game: Game, seat: int, metrics: Metrics) -> None:
    player = game.players[seat]
    metrics.success = has_won(player)
    metrics.death = player.is_dead
    metrics.score = score(player)
