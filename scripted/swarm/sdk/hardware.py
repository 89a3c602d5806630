"""Between the registers and the world: an observation comes in, and an action goes out."""

import math

from ....envs.core.jit import kernel
from ....envs.core.records import Array
from ....envs.swarm.actions import (
    DISCRETE_AT,
    FULL_AT,
    SILENCE,
    STEP_MM,
    TURN_DEGREES,
    WORDS,
    Motion,
)
from ....envs.swarm.observe import AT, PAYLOAD_BITS, read_bits, write_bits
from ....envs.swarm.state import (
    CHANNELS,
    FULL_SCALE,
    MAX_ROBOTS,
    MAX_STEP_MM,
    MAX_TURN_DEGREES,
    ROLE_BITS,
    SLOW_STEP_MM,
    TICKS_PER_S,
)
from ....errors import BotyardError
from .drive import raise_motion_flags
from .registers import Hardware, Registers

MOTIONS = len(Motion)


@kernel
def take_in(robot: Registers, obs: Array) -> None:
    bits = (len(obs) - AT.messages) // CHANNELS
    hardware = robot.hardware
    for channel in range(CHANNELS):
        hardware.adc[channel] = float(obs[AT.readings + channel]) * FULL_SCALE
        hardware.strengths[channel] = float(obs[AT.strengths + channel]) * FULL_SCALE
        if hardware.strengths[channel] > 0:
            hardware.payloads[channel] = read_bits(obs, AT.messages + channel * bits, bits)
    hardware.channels = 0
    robot.is_blocked = obs[AT.blocked] > 0
    robot.light = float(obs[AT.light]) * FULL_SCALE


@kernel
def identify(robot: Registers, obs: Array) -> None:
    robot.id = int(float(obs[AT.id]) * float(MAX_ROBOTS) + 0.5)
    robot.role = read_bits(obs, AT.role, ROLE_BITS)


@kernel
def put_out_full(robot: Registers, action: Array) -> None:
    hardware = robot.hardware
    step = min(abs(hardware.speed) / TICKS_PER_S, MAX_STEP_MM, hardware.distance_left)
    turn = min(max(hardware.turn_left, -MAX_TURN_DEGREES), MAX_TURN_DEGREES)
    action[FULL_AT.speed] = math.copysign(step, hardware.speed) / MAX_STEP_MM
    action[FULL_AT.turn] = turn / MAX_TURN_DEGREES
    write_bits(action, FULL_AT.payload, PAYLOAD_BITS, hardware.payload)
    write_bits(action, FULL_AT.channels, CHANNELS, hardware.channels)
    count_off(robot, step, turn, 0.0, 0.0)


@kernel
def put_out_discrete(robot: Registers, action: Array) -> None:
    hardware = robot.hardware
    if hardware.channels and hardware.payload >= WORDS:
        raise BotyardError("a behaviour sent a message above 15; declare actions = 'full' in it")
    motion = nearest_motion(hardware)
    action[DISCRETE_AT.motion] = motion
    action[DISCRETE_AT.word] = hardware.payload + 1 if hardware.channels else SILENCE
    write_bits(action, DISCRETE_AT.channels, CHANNELS, hardware.channels)
    count_off(robot, abs(STEP_MM[motion]), TURN_DEGREES[motion], SLOW_STEP_MM / 2, 0.5)


@kernel
def nearest_motion(hardware: Hardware) -> int:
    """The largest motion that overshoots the order by no more than half of the smallest."""
    for motion in range(Motion.LEFT_10.value, MOTIONS):
        turn = TURN_DEGREES[motion]
        if turn * hardware.turn_left > 0 and abs(turn) <= abs(hardware.turn_left) + 0.5:
            return motion
    if hardware.distance_left < SLOW_STEP_MM / 2:
        return Motion.STOP.value
    if hardware.speed < 0:
        return Motion.BACK.value
    is_fast = hardware.speed / TICKS_PER_S >= (MAX_STEP_MM + SLOW_STEP_MM) / 2
    has_room = hardware.distance_left + SLOW_STEP_MM / 2 >= MAX_STEP_MM
    return Motion.FORWARD.value if is_fast and has_room else Motion.SLOWLY_FORWARD.value


@kernel
def count_off(robot: Registers, step: float, turn: float, near_mm: float, near_turn: float) -> None:
    """Take one tick's motion off the order, which is done when it is as near as it can get."""
    hardware = robot.hardware
    hardware.distance_left -= step
    hardware.turn_left -= turn
    if hardware.distance_left <= near_mm:
        hardware.distance_left = 0.0
    if abs(hardware.turn_left) <= near_turn:
        hardware.turn_left = 0.0
    raise_motion_flags(robot)
