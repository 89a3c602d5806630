"""The two forms of action, and how each becomes a player's order."""

import math
from enum import IntEnum

import numpy as np
from gymnasium import spaces

from ...core.jit import inline_kernel, kernel
from ...core.records import Array
from ..geometry.ranking import index_of_rank
from ..geometry.rink import meeting_point
from ..geometry.vectors import capped, resized, scaled, squared_length
from ..rules.control import player_of
from ..state import EVERYONE, WORDS, Action, Game, facing, seats_of

DIRECTIONS = 16
COMPASS = np.exp(2j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS)
STRONGEST = WORDS - 1  # one part of the action is the strength or the word
ACTIONS = len(Action)


class Aim(IntEnum):
    """The aims that follow 0 to 15, which are directions anticlockwise from the team's +x."""

    BALL = 16
    GOAL = 17
    TARGET = 18


# The parts of a discrete action.
KIND, AIM, LEVEL, TARGET = range(4)
# The parts of a continuous one, after a score for each kind of action.
PUSH_X, PUSH_Y, WORD, LISTENER = range(ACTIONS, ACTIONS + 4)


def discrete_space(team_mates: int) -> spaces.MultiDiscrete:
    return spaces.MultiDiscrete([ACTIONS, DIRECTIONS + len(Aim), WORDS, 1 + team_mates])


def continuous_space() -> spaces.Box:
    return spaces.Box(-1, 1, (LISTENER + 1,), np.float32)


@inline_kernel
def submit_choices(game: Game, seat: int, action: Array) -> None:
    """Store a discrete action as the player's order."""
    seat = player_of(game, seat)
    order, kind = game.players[seat].order, int(action[KIND])
    order.action = kind
    if kind == Action.SAY:
        order.word = int(action[LEVEL])
        order.listener = team_mate(game, seat, int(action[TARGET]))
    elif kind == Action.DASH or (kind != Action.NOTHING and seat == game.ball.carrier):
        strength = action[LEVEL] / STRONGEST
        order.push = resized(aim_of(game, seat, action), strength)


@inline_kernel
def aim_of(game: Game, seat: int, action: Array) -> complex:
    """The direction in which a discrete action aims, as a vector of any length.

    A pass leads its target, since a skater cannot stop and wait for it.
    """
    rules, player = game.rules, game.players[seat]
    kind, aim = int(action[KIND]), int(action[AIM])
    if aim < DIRECTIONS:
        return scaled(COMPASS[aim], facing(player.team))
    if aim == Aim.BALL:
        return game.ball.position - player.position
    if aim == Aim.GOAL:
        return facing(player.team) * rules.goal_x - player.position
    target = team_mate(game, seat, int(action[TARGET]))
    if target == EVERYONE:
        return 0j
    offset = game.players[target].position - player.position
    if kind == Action.DASH:
        return offset
    speed = rules.throw_speed if kind == Action.THROW else rules.kick_speed
    return meeting_point(
        rules, offset, game.players[target].velocity, speed * action[LEVEL] / STRONGEST
    )


@inline_kernel
def submit_vector(game: Game, seat: int, action: Array) -> None:
    """Store a continuous action as the player's order. The highest score gives its kind."""
    seat = player_of(game, seat)
    player, kind = game.players[seat], 0
    for other in range(ACTIONS):
        if action[other] > action[kind]:
            kind = other
    player.order.action = kind
    player.order.push = facing(player.team) * capped(complex(action[PUSH_X], action[PUSH_Y]), 1.0)
    if kind == Action.SAY:
        first, stop = seats_of(game.rules, player.team)
        player.order.word = bin_of(action[WORD], WORDS)
        player.order.listener = team_mate(game, seat, bin_of(action[LISTENER], stop - first))


@kernel
def bin_of(value: float, bins: int) -> int:
    """Which of some equal bins from -1 to 1 a value falls in."""
    return min(int((value + 1) / 2 * bins), bins - 1)


@kernel
def team_mate(game: Game, seat: int, rank: int) -> int:
    """The seat of a player's nearest team-mate for rank 1, the second nearest for 2, and so on.

    Rank 0, or a rank beyond the last team-mate, gives EVERYONE.
    """
    first, stop = seats_of(game.rules, game.players[seat].team)
    if not 0 < rank < stop - first:
        return EVERYONE
    distances, here = game.distances[: stop - first], game.players[seat].position
    for mate in range(first, stop):
        distances[mate - first] = squared_length(game.players[mate].position - here)
    distances[seat - first] = math.inf  # a player is not its own team-mate
    return first + index_of_rank(distances, rank)


@inline_kernel
def write_mask(mask: Array, has_ball: bool) -> None:
    """Mask throwing and kicking for everyone but the carrier."""
    mask[Action.THROW.value] = mask[Action.KICK.value] = has_ball


@inline_kernel
def mask_choices(game: Game, seat: int, mask: Array) -> None:
    write_mask(mask, player_of(game, seat) == game.ball.carrier)
