"""Reading the infrared sensors."""

from ....envs.core.jit import kernel
from ....envs.swarm.sensors.infrared import gap_mm
from ....envs.swarm.state import CHANNELS
from .registers import Channel, Registers, require_channel

NEAR_READING = 90.0  # 30 mm from the rim
BESIDE_READING = 140.0  # 20 mm


@kernel
def read_sensor(robot: Registers, channel: Channel) -> float:
    """Return a channel's reading, from 0 to 255, and keep it in `sensors`.

    Args:
        robot: The robot's registers.
        channel: 0 to 5 for a proximity channel, or `BEAMER`.
    """
    require_channel(robot, channel)
    robot.sensors[channel] = robot.hardware.adc[channel]
    return robot.sensors[channel]


@kernel
def read_distance(robot: Registers, channel: Channel) -> float:
    """Read a channel like `read_sensor`, but return 0 for a reading of 90 or less (30 mm away).

    Args:
        robot: The robot's registers.
        channel: 0 to 5 for a proximity channel, or `BEAMER`.
    """
    reading = read_sensor(robot, channel)
    return reading if reading > NEAR_READING else 0.0


@kernel
def read_proximity(robot: Registers) -> float:
    """Read all seven sensors, and return the millimetres to the nearest thing in front.

    It also sets `sees_obstacle`. The main loop calls it while `reads_proximity` is on.

    Args:
        robot: The robot's registers.
    """
    for channel in range(CHANNELS):
        read_sensor(robot, channel)
    ahead, beside = robot.sensors[0], max(robot.sensors[1], robot.sensors[5])
    # A clear way between two things is open, or a robot deep in a corner could never leave it.
    is_passage = ahead == 0 and min(robot.sensors[1], robot.sensors[5]) > 0
    robot.sees_obstacle = ahead > NEAR_READING or (beside > BESIDE_READING and not is_passage)
    return gap_mm(max(ahead, beside))
