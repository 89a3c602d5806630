"""One robot's registers: all that a behaviour can read and write."""

from enum import IntEnum
from typing import Annotated

import numpy as np

from ....envs.core.jit import Limit, kernel
from ....envs.core.records import Array, Record
from ....envs.core.rng import Rng, uniform
from ....envs.swarm.state import CHANNELS
from ....errors import BotyardError

NO_CHANNEL = -1
BAD_CHANNEL = "a behaviour used a channel that is not from 0 to 6"
Readings = Annotated[Array, (np.float64, CHANNELS)]
Payloads = Annotated[Array, (np.int64, CHANNELS)]


class Width(IntEnum):
    """How many bits a message has: the values of `send_width` and `receive_width`."""

    BITS_8 = 0
    BITS_12 = 1
    BITS_16 = 2


class Hardware(Record):
    """The robot's sensors and motors. A behaviour reaches them through the SDK's functions."""

    adc: Readings  # the sensors' readings, before a behaviour has asked for them
    strengths: Readings
    payloads: Payloads
    speed: float  # mm/s, negative backwards
    distance_left: float  # mm
    turn_left: float  # degrees
    payload: int  # what goes out in this tick
    channels: int
    is_started: bool
    has_full_actions: bool


class Registers(Record):
    """One robot's variables: all that a behaviour can read and write.

    Subclass it to add registers of your own. Each of those starts an episode at zero.
    """

    id: int
    role: int
    status_plan: int
    status_plan_last: int
    plan_ticks: int  # 0 when `execute` first meets a plan, and counting from there
    avoiding: int  # degrees

    # The original's `statusMain`, from bit 0 to bit 7.
    is_remote_controlled: bool
    sees_obstacle: bool
    is_moving: bool
    is_reversing: bool
    is_blocked: bool
    reads_proximity: bool
    is_done: bool
    is_listening: bool

    is_turning: bool
    remote_speed: float  # mm/s
    remote_turn: float  # degrees a tick, to the left

    sensors: Readings
    light: float
    travelled_mm: float  # in the last tick, negative backwards
    turned_degrees: float  # in the last tick, to the left

    has_message: bool
    received_channel: int  # of the strongest message
    received_word1: int
    received_word2: int
    receive_width: int
    strengths: Readings  # 0 where nothing was heard
    inbox: Payloads

    send_count: int
    send_channels: int  # a bit each
    send_word1: int
    send_word2: int
    send_width: int

    rng: Rng
    hardware: Hardware


@kernel
def chance(robot: Registers, probability: float) -> bool:
    """Return True with a given probability. The draws follow the episode's seed.

    Args:
        robot: The robot's registers.
        probability: From 0 to 1.
    """
    return uniform(robot.rng) < probability


@kernel
def random_between(robot: Registers, low: float, high: float) -> float:
    """Return a uniform random number. The draws follow the episode's seed.

    Args:
        robot: The robot's registers.
        low: The least value.
        high: The upper limit, which is never returned.
    """
    return low + (high - low) * uniform(robot.rng)


@kernel
def is_channel(robot: Registers, channel: int) -> bool:
    return 0 <= channel < CHANNELS


@kernel
def require_channel(robot: Registers, channel: int) -> None:
    if not is_channel(robot, channel):
        raise BotyardError(BAD_CHANNEL)


Channel = Annotated[int, Limit(is_channel, BAD_CHANNEL)]
