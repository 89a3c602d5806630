"""The Jasmine SDK: a behaviour is `start`, `plan` and `execute` over one robot's registers."""

from ....envs.core.jit import kernel
from ....envs.swarm.sensors.infrared import gap_mm
from ....envs.swarm.state import BEAMER, Role
from .comms import (
    ALL_AROUND,
    Signal,
    channel_of,
    heard,
    queue_message,
    receive_messages,
    reset_comm,
    send_8bits,
    send_16bits,
    send_ack,
    send_little_ack,
    send_messages,
    send_request,
)
from .drive import move, rotate, stop
from .program import Program, Steps, registers_of
from .registers import NO_CHANNEL, Registers, Width, chance, random_between
from .sensors import read_distance, read_proximity, read_sensor

__all__ = [
    "ALL_AROUND",
    "BEAMER",
    "NO_CHANNEL",
    "Program",
    "Registers",
    "Role",
    "Signal",
    "Steps",
    "Width",
    "chance",
    "channel_of",
    "gap_mm",
    "heard",
    "kernel",
    "move",
    "queue_message",
    "random_between",
    "read_distance",
    "read_proximity",
    "read_sensor",
    "receive_messages",
    "registers_of",
    "reset_comm",
    "rotate",
    "send_8bits",
    "send_16bits",
    "send_ack",
    "send_little_ack",
    "send_messages",
    "send_request",
    "stop",
]
