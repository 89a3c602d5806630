"""What NanoBot on its wheels observes. It is never told its pose."""

import math

import numpy as np

from ...core.jit import inline_kernel, kernel
from ...core.layout import Field, ImageLayout, Layout
from ...core.records import Array
from ..config import MAX_FLOOR_SIDE
from ..state import Thing
from ..wheels.body import ANY_NUMBER, ENCODER_TICKS, SQUARE_MM, Drive, Scent
from .pixels import BLUE, GREEN, RED, TEAL, WHITE, YELLOW

FASTEST_TICKS = 64  # in one step; no motor is as fast
SCENT_BITS = len(Scent)


def sensors_layout(height: int, width: int, questions: int | None = None) -> Layout:
    last = {"questions": Field("How many it has left.", high=questions)} if questions else {}
    return Layout(
        np.float32,
        lines=Field("Left, right: the sensor sees white.", (2,)),
        encoders=Field(f"Left, right: the count over {ENCODER_TICKS}, where it wraps round.", (2,)),
        speeds=Field(f"Left, right: the last step's ticks, over {FASTEST_TICKS}.", (2,), low=-1),
        is_answered=Field("It has just asked for the scent."),
        scent=Field("The answer's bits: breeze, stench, glitter, gold.", (SCENT_BITS,)),
        has_arrow=Field("It still has its arrow."),
        start_heading=Field("Up, left, down, right: how it was put down.", (4,)),
        start=Field("The row and column where it was put down.", (2,), 0, [height - 1, width - 1]),
        board=Field("The board's last row and last column.", (2,), 0, [height - 1, width - 1]),
        **last,
    )


def overview_layout(height: int, width: int) -> Layout:
    return Layout(
        np.float32,
        fields=Field("Trap, wumpus, gold.", (height, width, 3)),
        place=Field("The axle's middle, in squares: down, right.", (2,), -1, MAX_FLOOR_SIDE + 1),
        ahead=Field("The way that it points: down, right.", (2,), low=-1),
        speeds=Field(f"Left, right: the last step's ticks, over {FASTEST_TICKS}.", (2,), low=-1),
        carries=Field("The arrow, the gold.", (2,)),
    )


READING = sensors_layout(2, 2, questions=1).starts()


@kernel
def questions_left(obs: Array) -> float:
    """Infinity, if they are not counted."""
    return float(obs[READING.questions]) if len(obs) > READING.questions else math.inf


@inline_kernel
def observe_sensors(drive: Drive, seat: int, obs: Array) -> None:
    body, hunter = drive.body, drive.players[0]
    for index, side in enumerate(drive.sides):
        obs[READING.lines + index] = side.steps_on_white > 0
        obs[READING.encoders + index] = side.count % ENCODER_TICKS / ENCODER_TICKS
        obs[READING.speeds + index] = side.ticks / FASTEST_TICKS
    obs[READING.is_answered], obs[READING.has_arrow] = body.is_answered, hunter.has_arrow
    for bit in range(SCENT_BITS):
        obs[READING.scent + bit] = body.scent >> bit & 1
    for heading in range(4):
        obs[READING.start_heading + heading] = body.start_heading == heading
    obs[READING.start], obs[READING.start + 1] = hunter.home_row, hunter.home_col
    obs[READING.board], obs[READING.board + 1] = drive.cave.height - 1, drive.cave.width - 1
    if drive.errors.questions != ANY_NUMBER:
        obs[READING.questions] = body.questions_left


@inline_kernel
def observe_everything(drive: Drive, seat: int, obs: Array) -> None:
    """Write the cave and the true pose, for a central critic, in the order of `overview_layout`."""
    pose, hunter, at = drive.body.pose, drive.players[0], 0
    for row in range(drive.rules.height):
        for col in range(drive.rules.width):
            things = drive.fields[row, col]
            obs[at], obs[at + 1] = things & Thing.TRAP != 0, things & Thing.WUMPUS != 0
            obs[at + 2] = things & Thing.GOLD != 0
            at += 3
    obs[at], obs[at + 1] = pose.y / SQUARE_MM, pose.x / SQUARE_MM
    obs[at + 2], obs[at + 3] = pose.ahead_y, pose.ahead_x
    for index, side in enumerate(drive.sides):
        obs[at + 4 + index] = side.ticks / FASTEST_TICKS
    obs[at + 6], obs[at + 7] = hunter.has_arrow, hunter.has_gold


# The picture is an instrument panel of five rows. The left half is the left side's.
PANEL_PX, ROW_PX = 40, 8
PANEL = ImageLayout(
    "Rows of lamps and bars: the line sensors, the speeds, the encoders, the scent's four bits, "
    "and whether it was answered and has its arrow. A line below shows any questions left.",
    (PANEL_PX, PANEL_PX, 3),
)
SCENT_COLOURS = np.array([BLUE, GREEN, (255, 130, 0), YELLOW], np.uint8)
LINE_COLOUR, BAR_COLOUR, ARROW_COLOUR = np.array([WHITE, TEAL, RED], np.uint8)


@inline_kernel
def observe_panel(drive: Drive, seat: int, obs: Array) -> None:
    half, quarter = PANEL_PX // 2, PANEL_PX // 4
    obs.fill(0)
    for index, side in enumerate(drive.sides):
        left = index * half
        light(obs, 0, left, half if side.steps_on_white else 0, LINE_COLOUR)
        speed = min(math.ceil(abs(side.ticks) / 2), quarter)
        light(obs, 1, left + quarter - (speed if side.ticks < 0 else 0), speed, BAR_COLOUR)
        light(obs, 2, left + side.count % ENCODER_TICKS * half // ENCODER_TICKS, 1, BAR_COLOUR)
    for bit in range(SCENT_BITS):
        light(obs, 3, bit * quarter, quarter * (drive.body.scent >> bit & 1), SCENT_COLOURS[bit])
    light(obs, 4, 0, half if drive.body.is_answered else 0, LINE_COLOUR)
    light(obs, 4, half, half if drive.players[0].has_arrow else 0, ARROW_COLOUR)
    for question in range(min(drive.body.questions_left, PANEL_PX)):
        for channel in range(3):
            obs[3 * ((PANEL_PX - 1) * PANEL_PX + question) + channel] = LINE_COLOUR[channel]


@kernel
def light(obs: Array, row: int, left: int, width: int, colour: Array) -> None:
    red, green, blue = colour[0], colour[1], colour[2]
    for y in range(row * ROW_PX, (row + 1) * ROW_PX - 1):
        pixels = obs[3 * (y * PANEL_PX + left) :]
        for x in range(width):
            pixels[3 * x], pixels[3 * x + 1], pixels[3 * x + 2] = red, green, blue
