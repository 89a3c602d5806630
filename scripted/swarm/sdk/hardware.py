"""Reading an observation into the registers, and writing an action from them."""

import math

from ....envs.core.jit import kernel
from ....envs.core.records import Array
from ....envs.swarm.actions import (
    DISCRETE_AT,
    FULL_AT,
    SILENCE,
    STEP_MM,
    TURN_DEGREES,
    Motion,
)
from ....envs.swarm.observe.sensors import AT, PAYLOAD_BITS, read_bits, write_bits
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
from .drive import update_motion_flags
from .registers import Hardware, Registers

MOTIONS = len(Motion)


@kernel
def read_observation(robot: Registers, obs: Array) -> None:
    """Fill the sensors and receivers from an observation, and fall silent for the new tick."""
    bits = (len(obs) - AT.messages) // CHANNELS
    hardware = robot.hardware
    for channel in range(CHANNELS):
        hardware.adc[channel] = float(obs[AT.readings + channel]) * FULL_SCALE
        hardware.strengths[channel] = float(obs[AT.strengths + channel]) * FULL_SCALE
        if hardware.strengths[channel] > 0:
            hardware.payloads[channel] = read_bits(obs, AT.messages + channel * bits, bits)
    hardware.channels = 0
    robot.is_blocked = obs[AT.blocked] > 0
    robot.travelled_mm = float(obs[AT.speed]) * MAX_STEP_MM
    robot.turned_degrees = float(obs[AT.turn]) * MAX_TURN_DEGREES
    robot.light = float(obs[AT.light]) * FULL_SCALE


@kernel
def read_identity(robot: Registers, obs: Array) -> None:
    """Set the robot's `id` and `role`, which never change."""
    robot.id = int(float(obs[AT.id]) * float(MAX_ROBOTS) + 0.5)
    robot.role = read_bits(obs, AT.role, ROLE_BITS)


@kernel
def write_full_action(robot: Registers, action: Array) -> None:
    """Write one tick of the motors' order, and the outgoing message, as a full action."""
    hardware = robot.hardware
    step = min(abs(hardware.speed) / TICKS_PER_S, MAX_STEP_MM, hardware.distance_left)
    turn = min(max(hardware.turn_left, -MAX_TURN_DEGREES), MAX_TURN_DEGREES)
    action[FULL_AT.speed] = math.copysign(step, hardware.speed) / MAX_STEP_MM
    action[FULL_AT.turn] = turn / MAX_TURN_DEGREES
    write_bits(action, FULL_AT.payload, PAYLOAD_BITS, hardware.payload)
    write_bits(action, FULL_AT.channels, CHANNELS, hardware.channels)
    advance_order(robot, step, turn, 0.0, 0.0)


@kernel
def write_discrete_action(robot: Registers, action: Array) -> None:
    """Write one tick of the motors' order, and the outgoing message, as a discrete action."""
    hardware = robot.hardware
    motion = nearest_motion(hardware)
    action[DISCRETE_AT.motion] = motion
    action[DISCRETE_AT.word] = hardware.payload + 1 if hardware.channels else SILENCE
    write_bits(action, DISCRETE_AT.channels, CHANNELS, hardware.channels)
    advance_order(robot, abs(STEP_MM[motion]), TURN_DEGREES[motion], SLOW_STEP_MM / 2, 0.5)


@kernel
def nearest_motion(hardware: Hardware) -> int:
    """Return the largest `Motion` that overshoots the order by at most half of the smallest."""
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
def advance_order(
    robot: Registers, step: float, turn: float, tolerance_mm: float, tolerance_degrees: float
) -> None:
    """Take one tick's motion off the order. What is left within the tolerances counts as done."""
    hardware = robot.hardware
    hardware.distance_left -= step
    hardware.turn_left -= turn
    if hardware.distance_left <= tolerance_mm:
        hardware.distance_left = 0.0
    if abs(hardware.turn_left) <= tolerance_degrees:
        hardware.turn_left = 0.0
    update_motion_flags(robot)
