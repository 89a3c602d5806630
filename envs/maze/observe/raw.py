"""The robot's raw sensors, with a list of the tokens in view or with the cameras' images.

Nothing here reads the robot's own map, or says whether a report would match.
"""

import math
from typing import NamedTuple

import numpy as np

from ....stages.maze.maze import MAX_TILES, TILE_M, Floor
from ...core.jit import kernel, wrapper_kernel
from ...core.layout import DictLayout, Field, Layout
from ...core.records import Array, Table
from ..config import MazeConfig
from ..geometry.grid import centre_of, floor_at
from ..rules.motion import in_world, on_robot
from ..rules.referee import FULL_BATTERY, STALL_TICKS
from ..sensors.camera import Camera, photograph
from ..sensors.rays import INFRARED_CAP
from ..sensors.rig import (
    CAMERA_DIRECTIONS,
    CAMERA_HEIGHT_M,
    CAMERA_PLACES,
    CAMERAS,
    COLOUR_SENSOR_AHEAD_M,
    FIELD_OF_VIEW,
    TOKEN_RANGE_M,
)
from ..sensors.signs import signs_of
from ..state import (
    DISTANCE_SENSORS,
    KINDS,
    PACKET_RAYS,
    TICK_MS,
    TICK_S,
    Game,
    RayPacket,
    Referee,
    Robot,
    Rules,
    Scenery,
    Sighting,
    Token,
)

FAR_M = MAX_TILES * TILE_M
FLOORS = ("hole", "swamp", "checkpoint", "passage")
HOLE, SWAMP, CHECKPOINT, PASSAGE = range(len(FLOORS))
TOKEN_SLOTS = 3
TOKEN_VALUES = KINDS + 3
CAMERA_NAMES = ("left", "centre", "right")
FLOAT_BYTES, ALIGNMENT = 4, DictLayout.ALIGNMENT

BODY = {
    "distance": Field("`ps0` to `ps7`, as they read.", (DISTANCE_SENSORS,), high=INFRARED_CAP),
    "floor": Field(f"Under the colour sensor, 0.03 ahead: {', '.join(FLOORS)}.", (len(FLOORS),)),
    "position": Field("East and south of the start tile's centre.", (2,), -FAR_M, FAR_M),
    "heading": Field("The way it faces, as east and south.", (2,), low=-1),
    "wheels": Field("The left and right wheel in the last step, over 6.28 rad/s.", (2,), low=-1),
    "blocked": Field("Whether something was in its way in the last step."),
    "restarted": Field("Whether the last step ended in a lack of progress."),
    "stopped": Field("The time that it has been stopped, over 20 s."),
    "clock": Field("The share of the game's time that is left."),
}
TOKENS = Field(
    "Unreported tokens in a camera's view, nearest first: the type (H, S, U, F, P, C, O), "
    "the unit vector to it, and its range.",
    (TOKEN_SLOTS, TOKEN_VALUES),
    low=(*[0] * KINDS, -1, -1, 0),
    high=(*[1] * KINDS, 1, 1, TOKEN_RANGE_M),
)


class Places(NamedTuple):
    """Where the sensors' fields begin among an observation's floats."""

    distance: int
    floor: int
    position: int
    heading: int
    wheels: int
    blocked: int
    restarted: int
    stopped: int
    clock: int
    lidar: int


def places_in(layout: Layout) -> Places:
    step = FLOAT_BYTES // layout.dtype.itemsize
    return Places(*(layout[name].start // step for name in Places._fields))


def last_fields(config: MazeConfig, has_battery: bool) -> dict[str, Field]:
    """The lidar and any battery come last, so that no other field's place depends on them."""
    meaning = "Ranges from the centre: ahead, and on round to the left."
    lidar = {"lidar": Field(meaning, (config.lidar_beams,), high=config.lidar_range)}
    battery = {"battery": Field("The share of the battery that is left.")}
    return lidar | battery if has_battery else lidar


def raw_layout(config: MazeConfig, has_battery: bool = False) -> Layout:
    return Layout("float32", **BODY, tokens=TOKENS, **last_fields(config, has_battery))


def images_layout(config: MazeConfig, has_battery: bool = False) -> DictLayout:
    sensors = {
        name: Field(field.meaning, field.shape or (1,), field.low, field.high)
        for name, field in (BODY | last_fields(config, has_battery)).items()
    }
    shape = config.camera_height, config.camera_width, 3
    images = {
        name: Field(f"The {name} camera's image, in RGB.", shape, high=255, dtype=np.uint8)
        for name in CAMERA_NAMES
    }
    return DictLayout(**sensors, **images)


RAW_AT, IMAGES_AT = places_in(raw_layout(MazeConfig())), places_in(images_layout(MazeConfig()))
RAW_TOKENS_AT = raw_layout(MazeConfig())["tokens"].start


@kernel
def write_vector(obs: Array, start: int, robot: Robot, x: float, z: float) -> None:
    obs[start], obs[start + 1] = on_robot(robot, x, z)


@kernel
def write_direction(obs: Array, start: int, robot: Robot, x: float, z: float) -> None:
    per_length = 1 / max(math.sqrt(x * x + z * z), 1e-9)
    write_vector(obs, start, robot, x * per_length, z * per_length)


@kernel
def clock_left(rules: Rules, referee: Referee) -> float:
    used_s = referee.game_ticks * TICK_S
    if rules.whole_seconds:  # as in the referee's answer to `G`
        used_s = referee.game_ticks * TICK_MS // 1000
    return max(1 - used_s / rules.duration_s, 0.0)


@wrapper_kernel
def observe_body(game: Game, obs: Array, at: Places, battery_at: int) -> None:
    rules, robot, referee = game.rules, game.robot, game.referee
    for sensor in range(DISTANCE_SENSORS):
        obs[at.distance + sensor] = game.senses.infrared[sensor]
    x = robot.x + robot.ahead_x * COLOUR_SENSOR_AHEAD_M
    z = robot.z + robot.ahead_z * COLOUR_SENSOR_AHEAD_M
    floor, tile, is_open = floor_at(rules, game.tiles, x, z)
    obs[at.floor + HOLE] = is_open or floor == Floor.HOLE
    obs[at.floor + SWAMP] = floor == Floor.SWAMP
    obs[at.floor + CHECKPOINT] = floor == Floor.CHECKPOINT
    obs[at.floor + PASSAGE] = floor != Floor.VOID and game.tiles[tile].passage != 0
    home_x, home_z = centre_of(rules, game.level.start)
    obs[at.position], obs[at.position + 1] = robot.x - home_x, robot.z - home_z
    obs[at.heading], obs[at.heading + 1] = robot.ahead_x, robot.ahead_z
    obs[at.wheels], obs[at.wheels + 1] = game.order.left, game.order.right
    obs[at.blocked], obs[at.restarted] = robot.is_blocked, game.order.has_restarted
    obs[at.stopped] = referee.stopped_ticks / STALL_TICKS
    obs[at.clock] = clock_left(rules, referee)
    if rules.battery_drain:
        obs[battery_at] = referee.battery / FULL_BATTERY


@kernel
def observe_lidar(obs: Array, start: int, lidar: Table[RayPacket], beams: int) -> None:
    for index in range(len(lidar)):
        distances, part = lidar[index].distance, obs[start + index * PACKET_RAYS : start + beams]
        for beam in range(min(len(part), PACKET_RAYS)):
            part[beam] = distances[beam]


@kernel
def is_listed(sighting: Sighting) -> bool:
    return sighting.is_in_view and not sighting.reported


@kernel
def list_tokens(
    obs: Array,
    start: int,
    robot: Robot,
    near_tokens: Array,
    tokens: Table[Token],
    sightings: Table[Sighting],
) -> None:
    end = start + TOKEN_SLOTS * TOKEN_VALUES
    for at in range(start, end):
        obs[at] = 0
    for index in near_tokens:
        token, sighting = tokens[index], sightings[index]
        if is_listed(sighting) and start < end:
            obs[start + token.kind] = 1
            write_direction(obs, start + KINDS, robot, token.x - robot.x, token.z - robot.z)
            obs[start + KINDS + 2] = sighting.distance
            start += TOKEN_VALUES


@kernel
def observe_raw(game: Game, seat: int, obs: Array) -> None:
    observe_body(game, obs, RAW_AT, len(obs) - 1)
    near_tokens = game.near_tokens[: game.senses.near_tokens]
    list_tokens(obs, RAW_TOKENS_AT, game.robot, near_tokens, game.tokens, game.sightings)
    observe_lidar(obs, RAW_AT.lidar, game.lidar, game.rules.beams)


@kernel
def aligned(size: int) -> int:
    """The bytes that a field of a `DictLayout` takes up."""
    return size + -size % ALIGNMENT


@wrapper_kernel
def image_in(obs: Array, camera: int, height: int, width: int) -> Array:
    """The images end an observation of `images_layout`."""
    size = height * width * 3
    start = len(obs) - (CAMERAS - camera) * aligned(size)
    return obs[start : start + size].reshape((height, width, 3))


@wrapper_kernel
def floats_in(obs: Array, height: int, width: int) -> Array:
    """All that comes before the images."""
    return obs[: len(obs) - CAMERAS * aligned(height * width * 3)].view(np.float32)


@kernel
def observe_images(game: Game, seat: int, obs: Array) -> None:
    height, width = game.rules.camera_height, game.rules.camera_width
    floats = floats_in(obs, height, width)
    for at in range(len(floats)):  # the gaps between fields too
        floats[at] = 0
    observe_body(game, floats, IMAGES_AT, len(floats) - ALIGNMENT // FLOAT_BYTES)
    observe_lidar(floats, IMAGES_AT.lidar, game.lidar, game.rules.beams)
    for camera in range(CAMERAS):
        take_picture(game, camera, image_in(obs, camera, height, width), 1.0)


@wrapper_kernel
def take_picture(game: Game, index: int, image: Array, scale: float) -> None:
    """Fill (row, column, RGB) with what a camera sees, from 0 to 255 times `scale`."""
    robot, scenery = game.robot, Scenery(game.rules, game.tiles, game.shapes, game.bins)
    x, z = in_world(robot, CAMERA_PLACES[index, 0], CAMERA_PLACES[index, 1])
    dx, dz = in_world(robot, CAMERA_DIRECTIONS[index, 0], CAMERA_DIRECTIONS[index, 1])
    origin = robot.x + x, CAMERA_HEIGHT_M, robot.z + z
    camera = Camera(origin, (dx, 0.0, dz), (dz, 0.0, -dx), (0.0, 1.0, 0.0), FIELD_OF_VIEW, 0.0)
    photograph(scenery, signs_of(game), camera, image, scale)
