"""What a robot senses, as a picture with the robot in the middle, facing up.

Red is what the proximity sensors see, green is the beamer's ray, and blue is messages. Gauges in
the corners show the rest. The picture is made of *strips*, which are runs of pixels in a fixed
order, so that drawing is filling a part of a strip.
"""

import numpy as np

from ...core.jit import inline_kernel, kernel
from ...core.layout import ImageLayout
from ...core.records import Array
from ..sensors.infrared import gap_mm
from ..state import (
    BEAMER,
    BEAMER_MM,
    CHANNELS,
    MAX_STEP_MM,
    MAX_TURN_DEGREES,
    PROXIMITY_MM,
    ROLE_BITS,
    SECTORS,
    Game,
    Robot,
)
from .sensors import PAYLOAD_BITS, WORD_BITS

SIDE = 48
BODY_PX, BANDS = 4, 20  # the robot's radius, and the rings of one pixel round it
GAUGE_PX = 6
RED, GREEN, BLUE = range(3)
ON, HALF = 255, 128
LAYOUT = ImageLayout(
    "From above, facing up: surfaces in red, the beamer in green and messages in blue.",
    (SIDE, SIDE, 3),
)

# Strips 0 to 5 are the sectors, and 6 is the beamer's ray.
BEAMER_MESSAGE, LIGHT, MOTION, BLOCKED, BODY = range(CHANNELS, CHANNELS + 5)


def _strips() -> tuple[Array, Array]:
    """Return the pixels' offsets by strip and band, and where each strip's bands begin in those."""
    row, column = np.indices((SIDE, SIDE))
    ahead, left = (SIDE - 1) / 2 - row, (SIDE - 1) / 2 - column
    ring = np.hypot(ahead, left).astype(int) - BODY_PX
    sector = np.round(np.degrees(np.arctan2(left, ahead)) / 60) % SECTORS
    top, bottom = row < GAUGE_PX, row >= SIDE - GAUGE_PX
    on_left, on_right = column < GAUGE_PX, column >= SIDE - GAUGE_PX
    quarter = 2 * (ahead < 0) + (left < 0)
    strips = [
        *((sector == index, ring) for index in range(SECTORS)),
        ((abs(left) < 1) & (ahead > 0), ring),
        ((abs(left) < 2) & (ahead < 0), ring),
        (top & on_left, 0),
        (bottom & (on_left | on_right), on_right),
        (top & on_right, 0),
        (ring < 0, quarter),
    ]
    bands = [np.flatnonzero(area & (of == band)) for area, of in strips for band in range(BANDS)]
    return (3 * np.concatenate(bands)).astype(np.uint16), np.cumsum([0, *map(len, bands)])


OFFSETS, BAND_STARTS = _strips()


@kernel
def fill(obs: Array, strip: int, first: int, stop: int, colour: int, value: float) -> None:
    """Set one colour of a strip's bands, from `first` up to `stop`."""
    byte = np.uint8(value + 0.5)
    for index in range(BAND_STARTS[strip * BANDS + first], BAND_STARTS[strip * BANDS + stop]):
        obs[np.uint32(OFFSETS[np.uint32(index)] + colour)] = byte


@kernel
def band_at(reading: float, range_mm: float) -> int:
    """Return the band that shows the source of a reading, if the last is `range_mm` away."""
    return int(min(gap_mm(reading) / range_mm, 1.0) * (BANDS - 1))


@kernel
def draw_surfaces(robot: Robot, obs: Array) -> None:
    """A sector is red from its surface outwards. The beamer's ray ends where it meets one."""
    for sector in range(SECTORS):
        reading = float(robot.readings[sector])
        if reading > 0:
            fill(obs, sector, band_at(reading, PROXIMITY_MM), BANDS, RED, HALF - 1 + reading / 2)
    fill(obs, BEAMER, 0, band_at(float(robot.readings[BEAMER]), BEAMER_MM) + 1, GREEN, ON)


@kernel
def draw_messages(robot: Robot, obs: Array, bits: int) -> None:
    """A message is rings in its sector: its strength, and then each bit that is a one."""
    width = BANDS // (bits + 1)
    for channel in range(CHANNELS):
        if robot.strengths[channel] > 0:
            strip, colour = (BEAMER_MESSAGE, GREEN) if channel == BEAMER else (channel, BLUE)
            nearness = np.sqrt(robot.strengths[channel] / ON)
            fill(obs, strip, 0, width, colour, ON * nearness)
            for bit in range(bits):
                if robot.heard[channel] >> bit & 1:
                    fill(obs, strip, (bit + 1) * width, (bit + 2) * width, colour, ON)


@kernel
def draw_self(robot: Robot, obs: Array) -> None:
    """The body's quarters show the role's bits, and the corners the light and the last motion."""
    for bit in range(ROLE_BITS):
        for colour in range(3):
            fill(obs, BODY, bit, bit + 1, colour, ON if robot.role >> bit & 1 else HALF)
    fill(obs, LIGHT, 0, 1, RED, robot.light)
    fill(obs, LIGHT, 0, 1, GREEN, robot.light)
    fill(obs, BLOCKED, 0, 1, RED, ON * robot.is_blocked)
    for gauge, share in enumerate((robot.travel / MAX_STEP_MM, robot.turned / MAX_TURN_DEGREES)):
        fill(obs, MOTION, gauge, gauge + 1, GREEN if share > 0 else RED, ON * abs(share))


@inline_kernel
def draw(robot: Robot, obs: Array, bits: int) -> None:
    for index in range(len(obs)):
        obs[index] = 0
    draw_surfaces(robot, obs)
    draw_messages(robot, obs, bits)
    draw_self(robot, obs)


@inline_kernel
def observe_word_pixels(game: Game, seat: int, obs: Array) -> None:
    draw(game.robots[seat], obs, WORD_BITS)


@inline_kernel
def observe_payload_pixels(game: Game, seat: int, obs: Array) -> None:
    draw(game.robots[seat], obs, PAYLOAD_BITS)
