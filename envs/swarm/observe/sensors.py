"""What a robot observes by default. Every value is scaled to at most 1."""

import numpy as np

from ...core.jit import inline_kernel
from ...core.layout import Field, Layout
from ...core.records import Array
from ..state import (
    CHANNELS,
    FULL_SCALE,
    MAX_ROBOTS,
    MAX_STEP_MM,
    MAX_TURN_DEGREES,
    ROLE_BITS,
    Game,
)

WORD_BITS = 4
PAYLOAD_BITS = 16
# Row n holds the four bits of n. Copying a row is faster than converting each bit to a float.
FOUR_BITS = np.array([[(n >> bit) & 1 for bit in range(4)] for n in range(16)], np.float32)


def robot_layout(bits: int) -> Layout:
    """Name the parts of a robot's observation, for messages of so many bits.

    The messages come last, so the other fields start at the same places in both forms.
    """
    return Layout(
        "float32",
        readings=Field("Each channel's reading, over 255. The beamer is last.", (CHANNELS,)),
        strengths=Field("Each channel's message's strength, over 255; 0 for none.", (CHANNELS,)),
        speed=Field("Its speed in the last tick, over 300 mm/s.", low=-1),
        turn=Field("Its turn to the left in the last tick, over 10°.", low=-1),
        blocked=Field("Whether something cut its last move short."),
        light=Field("The light on it, over 255; 0 where there are no lamps."),
        role=Field("Its role, lowest bit first.", (ROLE_BITS,)),
        id=Field("Its seat, over 10,000."),
        messages=Field("Each channel's message, lowest bit first.", (CHANNELS, bits)),
    )


AT = robot_layout(WORD_BITS).starts()


@inline_kernel
def write_bits(target: Array, start: int, bits: int, number: int) -> None:
    """Write a number's lowest bits as zeros and ones, lowest first."""
    for first in range(0, bits, 4):
        four = FOUR_BITS[(number >> first) & 0xF]
        for bit in range(min(4, bits - first)):
            target[start + first + bit] = four[bit]


@inline_kernel
def read_bits(source: Array, start: int, bits: int) -> int:
    """Undo `write_bits`. Any value above 0 is a one."""
    number = 0
    for bit in range(bits):
        number |= int(source[start + bit] > 0) << bit
    return number


@inline_kernel
def read_word(obs: Array, channel: int) -> int:
    """Return the low four bits of a channel's message, from an observation of either width."""
    return read_bits(obs, AT.messages + channel * ((len(obs) - AT.messages) // CHANNELS), WORD_BITS)


@inline_kernel
def observe(game: Game, seat: int, obs: Array, bits: int) -> None:
    robot = game.robots[seat]
    for channel in range(CHANNELS):
        obs[AT.readings + channel] = float(robot.readings[channel]) * (1 / FULL_SCALE)
        obs[AT.strengths + channel] = robot.strengths[channel] * (1 / FULL_SCALE)
        write_bits(obs, AT.messages + channel * bits, bits, robot.heard[channel])
    obs[AT.speed] = robot.travel / MAX_STEP_MM
    obs[AT.turn] = robot.turned / MAX_TURN_DEGREES
    obs[AT.blocked] = robot.is_blocked
    obs[AT.light] = robot.light / FULL_SCALE
    write_bits(obs, AT.role, ROLE_BITS, robot.role)
    obs[AT.id] = seat / MAX_ROBOTS


@inline_kernel
def observe_words(game: Game, seat: int, obs: Array) -> None:
    observe(game, seat, obs, WORD_BITS)


@inline_kernel
def observe_payloads(game: Game, seat: int, obs: Array) -> None:
    observe(game, seat, obs, PAYLOAD_BITS)
