"""A picture from above of what the robot senses now. It is in the middle, and faces up."""

import math

import numpy as np

from ....stages.maze.maze import Floor
from ...core.jit import inline_kernel, kernel
from ...core.layout import ImageLayout
from ...core.records import Array
from ..geometry.grid import centre_of, floor_at
from ..rules.motion import in_world, on_robot
from ..rules.referee import FULL_BATTERY
from ..sensors.rig import TOKEN_RANGE_M, VIEW_COS
from ..state import PACKET_RAYS, RADIUS_M, Game
from .raw import clock_left, is_listed

SIDE = 48
PIXEL_M = 2 * TOKEN_RANGE_M / SIDE
LAYOUT = ImageLayout(
    "From above, 0.015 a pixel: what the lidar reaches, the floors and tokens in the cameras' "
    "view, the start, and bars for the clock and any battery.",
    (SIDE, SIDE, 3),
)

_OFFSETS = ((SIDE - 1) / 2 - np.arange(SIDE)) * PIXEL_M
#: By pixel: its place on the robot, its range, and its bearing as a share of a turn to the left.
AHEAD, LEFT = (np.array(part) for part in np.meshgrid(_OFFSETS, _OFFSETS, indexing="ij"))
RANGE = np.hypot(AHEAD, LEFT)
BEARING = np.round(np.arctan2(LEFT, AHEAD) / (2 * np.pi) % 1, 9)

HIDDEN, OPEN, SURFACE, ROBOT, HOME, CLOCK, BATTERY = range(7)
FIRST_KIND, FIRST_FLOOR = 7, 14
_FLOORS = {
    Floor.VOID: (130, 0, 0),
    Floor.HOLE: (130, 0, 0),
    Floor.SWAMP: (150, 110, 50),
    Floor.CHECKPOINT: (170, 170, 230),
    Floor.CONTACT: (0, 160, 160),
}
COLOURS = np.array(
    [
        *[(0, 0, 0), (70, 70, 70), (255, 255, 255), (40, 90, 255), (0, 150, 0)],
        *[(200, 200, 200), (120, 220, 120)],
        *[(255, 0, 255), (0, 255, 255), (0, 255, 0)],  # victims
        *[(255, 0, 0), (150, 0, 255), (255, 140, 0), (255, 255, 0)],  # hazards
        *[_FLOORS.get(floor, (120, 120, 120)) for floor in sorted(Floor)],
    ],
    np.uint8,
)


@kernel
def paint(image: Array, row: int, column: int, colour: int) -> None:
    for channel in range(3):
        image[(row * SIDE + column) * 3 + channel] = COLOURS[colour, channel]


@kernel
def paint_dot(image: Array, ahead: float, left: float, colour: int) -> None:
    """A place beyond the picture is shown at its edge, in the right direction."""
    shrink = max(max(abs(ahead), abs(left)) / (TOKEN_RANGE_M - 1.5 * PIXEL_M), 1.0)
    top = math.floor(SIDE / 2 - ahead / shrink / PIXEL_M) - 1
    first = math.floor(SIDE / 2 - left / shrink / PIXEL_M) - 1
    for row in range(top, top + 3):
        for column in range(first, first + 3):
            paint(image, row, column, colour)


@inline_kernel
def colour_at(game: Game, row: int, column: int) -> int:
    rules, robot, distance = game.rules, game.robot, RANGE[row, column]
    beam = int(BEARING[row, column] * rules.beams + 0.5) % rules.beams
    reach = game.lidar[beam // PACKET_RAYS].distance[beam % PACKET_RAYS]
    if distance >= reach:
        is_stopped = reach < np.float32(rules.lidar_range)
        return SURFACE if is_stopped and distance < reach + PIXEL_M else HIDDEN
    if distance < RADIUS_M:
        return ROBOT
    if AHEAD[row, column] < distance * VIEW_COS:
        return OPEN
    x, z = in_world(robot, AHEAD[row, column], LEFT[row, column])
    return FIRST_FLOOR + floor_at(rules, game.tiles, robot.x + x, robot.z + z)[0]


@kernel
def observe_pixels(game: Game, seat: int, image: Array) -> None:
    robot = game.robot
    for row in range(SIDE):
        for column in range(SIDE):
            paint(image, row, column, colour_at(game, row, column))
    for column in range(math.ceil(SIDE * clock_left(game.rules, game.referee))):
        paint(image, SIDE - 1, column, CLOCK)
    if game.rules.battery_drain:
        for column in range(math.ceil(SIDE * game.referee.battery / FULL_BATTERY)):
            paint(image, SIDE - 2, column, BATTERY)
    x, z = centre_of(game.rules, game.level.start)
    ahead, left = on_robot(robot, x - robot.x, z - robot.z)
    paint_dot(image, ahead, left, HOME)
    for index in game.near_tokens[: game.senses.near_tokens]:
        if is_listed(game.sightings[index]):
            token = game.tokens[index]
            ahead, left = on_robot(robot, token.x - robot.x, token.z - robot.z)
            paint_dot(image, ahead, left, FIRST_KIND + token.kind)
