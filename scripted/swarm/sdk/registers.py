"""One robot's registers: all that a behaviour can read and write."""

from enum import IntEnum
from typing import Annotated

import numpy as np

from ....envs.core.jit import kernel
from ....envs.core.records import Array, Record
from ....envs.core.rng import Rng, uniform
from ....envs.swarm.state import CHANNELS
from ....errors import BotyardError

NO_CHANNEL = -1
Levels = Annotated[Array, (np.float64, CHANNELS)]
Payloads = Annotated[Array, (np.int64, CHANNELS)]


class Width(IntEnum):
    BITS_8 = 0
    BITS_12 = 1
    BITS_16 = 2


class Hardware(Record):
    """What lies between the registers and the world. Behaviours reach it through the methods."""

    adc: Levels
    strengths: Levels
    payloads: Payloads
    speed: float  # mm/s, negative backwards
    distance_left: float  # mm
    turn_left: float  # degrees
    payload: int  # what goes out in this tick
    channels: int
    is_started: bool


class Registers(Record):
    """Subclass it to add registers of your own. Each starts an episode at zero."""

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

    sensors: Levels
    light: float

    has_message: bool
    received_channel: int  # of the strongest message
    received_word1: int
    received_word2: int
    receive_width: int
    strengths: Levels  # 0 where nothing was heard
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
    return uniform(robot.rng) < probability


@kernel
def random_between(robot: Registers, low: float, high: float) -> float:
    return low + (high - low) * uniform(robot.rng)


@kernel
def require_channel(channel: int) -> None:
    if not 0 <= channel < CHANNELS:
        raise BotyardError("a behaviour used a channel that is not from 0 to 6")
