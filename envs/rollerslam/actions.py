"""The two forms of action, and how each becomes a player's order."""

from enum import IntEnum

import numpy as np
from gymnasium import spaces

from ..core.jit import count_bits, inline_kernel, kernel, lowest_bit
from ..core.jit.lanes import LANES, bits_of, lanes_of
from ..core.records import Array
from .geometry.rink import capped, meeting_point, resized, scaled, squared
from .state import EVERYONE, WORDS, Action, Game, facing, seats_of

DIRECTIONS = 16
COMPASS = np.exp(2j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS)
STRONGEST = WORDS - 1  # one part of the action is the strength or the word
ACTIONS = len(Action)


class Aim(IntEnum):
    """0 to 15 are directions, anticlockwise from straight up the rink."""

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
    """A pass leads its target, since a skater cannot stop and wait for it."""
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
    return min(int((value + 1) / 2 * bins), bins - 1)


@kernel
def team_mate(game: Game, seat: int, rank: int) -> int:
    """The seat of the nearest team-mate, the second nearest, ... Rank 0, or too high, is all."""
    first, stop = seats_of(game.rules, game.players[seat].team)
    if not 0 < rank < stop - first:
        return EVERYONE
    gaps, here = game.gaps, game.players[seat].position
    for mate in range(first, stop):
        gaps[mate - first] = squared(game.players[mate].position - here)
    mates = (1 << stop - first) - 1 - (1 << seat - first)  # a bit each, by number
    candidates = mates
    while candidates:  # each wrong guess rules out all beyond it, so only a few are ever ranked
        guess = lowest_bit(candidates)
        nearer = nearer_than(gaps, guess) & mates
        place = count_bits(nearer) + 1
        if place == rank:
            return first + guess
        candidates &= (candidates - 1) & (nearer if place > rank else ~nearer)
    return EVERYONE


@inline_kernel
def nearer_than(gaps: Array, number: int) -> int:
    """A bit for each smaller gap. Equals go by number."""
    smaller = no_larger = 0
    for start in range(0, len(gaps), LANES):
        smaller |= bits_of(lanes_of(gaps, start) < gaps[number]) << start
        no_larger |= bits_of(lanes_of(gaps, start) <= gaps[number]) << start
    return smaller | no_larger & (1 << number) - 1


@inline_kernel
def mask_choices(game: Game, seat: int, mask: Array) -> None:
    """Only the carrier can throw or kick."""
    mask[Action.THROW.value] = mask[Action.KICK.value] = seat == game.ball.carrier
