"""`reflex`: the best few lines that we have found for each task, with no memory at all.

Each sees one observation and may draw random numbers. They show how much a task gives away.
"""

import math
from typing import NamedTuple

from ...envs.core.jit import count_bits, kernel
from ...envs.core.records import Array, per_row
from ...envs.core.rng import Rng, uniform
from ...envs.swarm.actions import DISCRETE_AT, WORDS, Motion
from ...envs.swarm.observe.sensors import AT, WORD_BITS, read_bits, write_bits
from ...envs.swarm.sensors.infrared import gap_mm
from ...envs.swarm.state import (
    CHANNELS,
    DIAMETER_MM,
    FULL_SCALE,
    NOBODY,
    ROLE_BITS,
    SECTORS,
    Role,
)
from ...envs.swarm.tasks.aggregate import PEAK_LIGHT, Lamp
from ...envs.swarm.tasks.decide import quality_sensed_by, read_light
from ..baseline import Baseline, Behaviour
from .scout import BEHIND
from .sdk import ALL_AROUND

SILENT = -1
TOP_RANK = WORDS - 1
NEAR = 90 / FULL_SCALE  # a reading of something 30 mm away
VEER_CHANCE, STOP_CHANCE = 0.05, 0.2
BRIGHTER_THAN_DIM = float(PEAK_LIGHT[Lamp.DIM]) + 1


class Nothing(NamedTuple):
    nothing: Array


@kernel
def forget(memory: Nothing) -> None:
    """A reflex has nothing to forget."""


@kernel
def write(action: Array, motion: Motion, word: int) -> None:
    """Move, and send a word all around unless it is `SILENT`."""
    action[DISCRETE_AT.motion], action[DISCRETE_AT.word] = motion.value, word + 1
    write_bits(action, DISCRETE_AT.channels, CHANNELS, ALL_AROUND)


@kernel
def cruise(obs: Array, rng: Rng) -> Motion:
    """Drive straight, and turn left from obstacles and now and then for no reason."""
    if obs[AT.readings] > NEAR or obs[AT.blocked] > 0:
        return Motion.LEFT_10
    return Motion.LEFT_10 if uniform(rng) < VEER_CHANCE else Motion.FORWARD


@kernel
def is_standing(obs: Array) -> bool:
    return obs[AT.speed] == 0 and obs[AT.turn] == 0 and obs[AT.blocked] == 0


@kernel
def sender_mm(obs: Array, channel: int) -> float:
    """Return how far away, centre to centre, a channel's sender is; infinity for none."""
    return DIAMETER_MM + gap_mm(float(obs[AT.strengths + channel]) * FULL_SCALE)


@kernel
def word_on(obs: Array, channel: int) -> int:
    if obs[AT.strengths + channel] == 0:
        return SILENT
    return read_bits(obs, AT.messages + channel * WORD_BITS, WORD_BITS)


@kernel
def stop_in_bright_light(memory: Nothing, obs: Array, action: Array, rng: Rng) -> None:
    is_bright = obs[AT.light] * FULL_SCALE > BRIGHTER_THAN_DIM
    write(action, Motion.STOP if is_bright else cruise(obs, rng), SILENT)


@kernel
def stop_at_faint_beacon(memory: Nothing, obs: Array, action: Array, rng: Rng) -> None:
    role = read_bits(obs, AT.role, ROLE_BITS)
    is_faint = 100 < sender_mm(obs, BEHIND) < math.inf
    if role == Role.LEADER or (role == Role.NORMAL and is_faint):
        write(action, Motion.STOP, 0)
    else:
        write(action, cruise(obs, rng), SILENT)


@kernel
def grow_and_shed(memory: Nothing, obs: Array, action: Array, rng: Rng) -> None:
    """Stop at the street's very edge, and send one more than the lowest rank heard.

    A robot that hears only one other is a tip, and soon leaves. A branch that is cut off counts up
    to the top rank, and dissolves.
    """
    role, lowest, nearest, voices = read_bits(obs, AT.role, ROLE_BITS), TOP_RANK, math.inf, 0
    for channel in range(SECTORS):
        if word_on(obs, channel) != SILENT:
            lowest, voices = min(lowest, word_on(obs, channel)), voices + 1
            nearest = min(nearest, sender_mm(obs, channel))
    stays = is_standing(obs) and (voices > 1 or uniform(rng) > 0.01)
    if role == Role.LEADER:
        write(action, Motion.STOP, 0)
    elif role == Role.NORMAL and lowest < TOP_RANK and (nearest > 140 or stays):
        write(action, Motion.STOP, lowest + 1)
    else:
        write(action, cruise(obs, rng), SILENT)


@kernel
def linger_by_qualities(memory: Nothing, obs: Array, action: Array, rng: Rng) -> None:
    """In a site, pool its qualities with the neighbours, and stay the longer the more there are."""
    site, has_quality = read_light(obs[AT.light] * FULL_SCALE)
    qualities = int(has_quality) << quality_sensed_by(read_bits(obs, AT.role, ROLE_BITS))
    voices = 0
    for channel in range(SECTORS):
        if word_on(obs, channel) != SILENT:
            qualities, voices = qualities | word_on(obs, channel), voices + 1
    if is_standing(obs):
        stands = uniform(rng) > 0.1 * 0.15 ** count_bits(qualities)
    else:
        stands = uniform(rng) < 0.3 * (voices + (qualities > 0))
    if site != NOBODY and stands:
        write(action, Motion.STOP, qualities)
    else:
        write(action, cruise(obs, rng), SILENT)


@kernel
def stop_in_first_site(memory: Nothing, obs: Array, action: Array, rng: Rng) -> None:
    """Stop after a random way into the site, which keeps its rim clear for the others."""
    site, _ = read_light(obs[AT.light] * FULL_SCALE)
    stands = site == 0 and (is_standing(obs) or uniform(rng) < STOP_CHANCE)
    write(action, Motion.STOP if stands else cruise(obs, rng), SILENT)


class Reflex(Baseline):
    def blueprint(self) -> Nothing:
        return Nothing(per_row(bool, 0))


class AggregateReflex(Reflex):
    """Stops where the light is brighter than the dim lamp ever is."""

    behaviour = Behaviour(forget, stop_in_bright_light)


class StreetReflex(Reflex):
    """Stops and sends a beacon on hearing a faint beacon from behind."""

    behaviour = Behaviour(forget, stop_at_faint_beacon)


class GoalStreetReflex(Reflex):
    """Grows a tree from the leader at random, and sheds its tips so that it keeps searching."""

    behaviour = Behaviour(forget, grow_and_shed)


class DecideReflex(Reflex):
    """Stands in sites, the longer the more qualities it and its neighbours sense there."""

    behaviour = Behaviour(forget, linger_by_qualities)


class VoteReflex(Reflex):
    """Votes for the first site, whatever it senses, so that the vote never splits."""

    behaviour = Behaviour(forget, stop_in_first_site)
