"""What the robot observes. Lengths are metres, and a vector on the robot is (ahead, left)."""

import math

import numpy as np

from ...stages.maze.maze import MAX_TILES, TILE_M, Floor
from ..core.jit import kernel, wrapper_kernel
from ..core.layout import Field, Layout
from ..core.records import Array, Table
from .actions import can_exit, kind_in_reach
from .config import MazeConfig
from .geometry.grid import centre_of, floor_at, node_place
from .rules.motion import in_world, on_robot
from .rules.referee import FULL_BATTERY, STALL_TICKS
from .sensors.camera import Camera, photograph
from .sensors.rays import INFRARED_CAP
from .sensors.rig import (
    CAMERA_DIRECTIONS,
    CAMERA_HEIGHT_M,
    CAMERA_PLACES,
    CAMERAS,
    COLOUR_SENSOR_AHEAD_M,
    FIELD_OF_VIEW,
    TOKEN_RANGE_M,
)
from .sensors.robot_map import PATCH_UNIT
from .sensors.signs import signs_of
from .state import (
    COLUMN_STEP,
    DEPTH,
    DISTANCE_SENSORS,
    KINDS,
    NODE_M,
    NONE,
    PACKET_RAYS,
    PATCH,
    ROW_STEP,
    TICK_S,
    Game,
    Navigation,
    RayPacket,
    Robot,
    Rules,
    Scenery,
    Sighting,
    Token,
)

TOKEN_SLOTS = 3
TOKEN_VALUES = KINDS + 3
FAR_M = MAX_TILES * TILE_M
FLOORS = ("hole", "swamp", "checkpoint", "passage")
HOLE, SWAMP, CHECKPOINT, PASSAGE = range(len(FLOORS))


def _way(meaning: str) -> Field:
    return Field(meaning, (3,), low=(-1, -1, 0), high=(1, 1, FAR_M))


def _layout(config: MazeConfig, has_battery: bool, **own: Field) -> Layout:
    """The lidar and any battery come last, so that no other field's place depends on them."""
    battery = {"battery": Field("The share of the battery that is left.")} if has_battery else {}
    return Layout(
        "float32",
        distance=Field("`ps0` to `ps7`, as they read.", (DISTANCE_SENSORS,), high=INFRARED_CAP),
        floor=Field(f"Under the colour sensor, 0.03 ahead: {', '.join(FLOORS)}.", (len(FLOORS),)),
        position=Field("East and south of the start tile's centre.", (2,), -FAR_M, FAR_M),
        heading=Field("The way it faces, as east and south.", (2,), low=-1),
        wheels=Field("The left and right wheel in the last step, over 6.28 rad/s.", (2,), low=-1),
        blocked=Field("Whether something was in its way in the last step."),
        restarted=Field("Whether the last step ended in a lack of progress."),
        stopped=Field("The time that it has been stopped, over 20 s."),
        clock=Field("The share of the game's time that is left."),
        has_identified=Field("Whether it has identified a token."),
        can_exit=Field("Whether `E` would earn the exit bonus now."),
        home=Field("The vector to the start tile's centre.", (2,), -1.5 * FAR_M, 1.5 * FAR_M),
        way_home=_way(
            "The unit vector to the next node on the shortest known way to the start, "
            "and that way's length."
        ),
        way_to_unseen=_way("The same for the nearest node yet to be viewed; 0 if none is left."),
        way_ahead=Field("Whether the map shows a free way to the patch's next node ahead."),
        node=Field("The vector to the patch's centre, over 0.06.", (2,), low=-1),
        patch_turn=Field("The sine of the angle that the patch is turned to the left.", low=-1),
        patch=Field(
            "The map round the nearest node, 0.06 a cell, with the nearest compass direction at "
            "the top. Channels: blocked; unseen (0.5 if only the lidar has covered it); visits; "
            "and ground (1 for a new checkpoint, 0.5 for a contact tile, −1 for a swamp or, if "
            "blocked, a hole).",
            (PATCH, PATCH, DEPTH),
            low=(0, 0, 0, -1),
        ),
        **own,
        lidar=Field(
            "Ranges from the centre: ahead, and on round to the left.",
            (config.lidar_beams,),
            high=config.lidar_range,
        ),
        **battery,
    )


def sensors_layout(config: MazeConfig, has_battery: bool = False) -> Layout:
    return _layout(
        config,
        has_battery,
        tokens=Field(
            "Unreported tokens in a camera's view, nearest first: the type (H, S, U, F, P, C, O), "
            "the unit vector to it, and its range.",
            (TOKEN_SLOTS, TOKEN_VALUES),
            low=(*[0] * KINDS, -1, -1, 0),
            high=(*[1] * KINDS, 1, 1, TOKEN_RANGE_M),
        ),
        remembered=Field(
            "The nearest unreported token that it has seen, if within 0.36: the vector to it, over "
            "0.36, and the way it faces.",
            (4,),
            low=-1,
        ),
        in_reach=Field("The type of a seen token that a report from here would match.", (KINDS,)),
    )


def camera_layout(config: MazeConfig, has_battery: bool = False) -> Layout:
    pixels = Field(
        "The left, centre and right camera: rows from the top, columns, and RGB from 0 to 1.",
        (CAMERAS, config.camera_height, config.camera_width, 3),
    )
    return _layout(config, has_battery, pixels=pixels)


AT = sensors_layout(MazeConfig()).starts()
PIXELS_AT = camera_layout(MazeConfig()).starts().pixels


@kernel
def write_vector(obs: Array, start: int, robot: Robot, x: float, z: float) -> None:
    obs[start], obs[start + 1] = on_robot(robot, x, z)


@kernel
def write_direction(obs: Array, start: int, robot: Robot, x: float, z: float) -> None:
    per_length = 1 / max(math.sqrt(x * x + z * z), 1e-9)
    write_vector(obs, start, robot, x * per_length, z * per_length)


@wrapper_kernel
def observe_body(game: Game, obs: Array) -> None:
    rules, robot, referee = game.rules, game.robot, game.referee
    for sensor in range(DISTANCE_SENSORS):
        obs[AT.distance + sensor] = game.senses.infrared[sensor]
    x = robot.x + robot.ahead_x * COLOUR_SENSOR_AHEAD_M
    z = robot.z + robot.ahead_z * COLOUR_SENSOR_AHEAD_M
    floor, tile, is_open = floor_at(rules, game.tiles, x, z)
    obs[AT.floor + HOLE] = is_open or floor == Floor.HOLE
    obs[AT.floor + SWAMP] = floor == Floor.SWAMP
    obs[AT.floor + CHECKPOINT] = floor == Floor.CHECKPOINT
    obs[AT.floor + PASSAGE] = floor != Floor.VOID and game.tiles[tile].passage != 0
    home_x, home_z = centre_of(rules, game.level.start)
    obs[AT.position], obs[AT.position + 1] = robot.x - home_x, robot.z - home_z
    obs[AT.heading], obs[AT.heading + 1] = robot.ahead_x, robot.ahead_z
    obs[AT.wheels], obs[AT.wheels + 1] = game.order.left, game.order.right
    obs[AT.blocked], obs[AT.restarted] = robot.is_blocked, game.order.has_restarted
    obs[AT.stopped] = referee.stopped_ticks / STALL_TICKS
    obs[AT.clock] = max(1 - referee.game_ticks * TICK_S / rules.duration_s, 0.0)
    if rules.battery_drain:
        obs[len(obs) - 1] = referee.battery / FULL_BATTERY
    obs[AT.has_identified] = referee.identified > 0
    obs[AT.can_exit] = can_exit(rules, game.tiles, robot, referee)
    write_vector(obs, AT.home, robot, home_x - robot.x, home_z - robot.z)


@kernel
def observe_map(obs: Array, rules: Rules, robot: Robot, navigation: Navigation) -> None:
    x, z = node_place(rules, navigation.row, navigation.column)
    x, z = x - robot.x, z - robot.z
    write_way(obs, AT.way_home, robot, x, z, navigation.way_home, navigation.steps_home)
    write_way(
        obs, AT.way_to_unseen, robot, x, z, navigation.way_to_unseen, navigation.steps_to_unseen
    )
    obs[AT.way_ahead] = navigation.is_way_ahead_open
    write_vector(obs, AT.node, robot, x * (1 / NODE_M), z * (1 / NODE_M))
    x, z = float(COLUMN_STEP[navigation.facing]), float(ROW_STEP[navigation.facing])
    _, obs[AT.patch_turn] = on_robot(robot, x, z)
    channels = navigation.patch
    for at in range(PATCH * PATCH * DEPTH):
        obs[AT.patch + at] = np.float32(channels[at]) * np.float32(1 / PATCH_UNIT)


@kernel
def write_way(
    obs: Array, start: int, robot: Robot, node_x: float, node_z: float, way: int, steps: int
) -> None:
    if way == NONE:
        obs[start] = obs[start + 1] = obs[start + 2] = 0
    else:
        x, z = node_x + COLUMN_STEP[way] * NODE_M, node_z + ROW_STEP[way] * NODE_M
        write_direction(obs, start, robot, x, z)
        obs[start + 2] = min(steps * NODE_M, FAR_M)


@kernel
def observe_lidar(obs: Array, start: int, lidar: Table[RayPacket], beams: int) -> None:
    for index in range(len(lidar)):
        distances, part = lidar[index].distance, obs[start + index * PACKET_RAYS : start + beams]
        for beam in range(min(len(part), PACKET_RAYS)):
            part[beam] = distances[beam]


@kernel
def observe_tokens(
    obs: Array,
    rules: Rules,
    robot: Robot,
    near_tokens: Array,
    tokens: Table[Token],
    sightings: Table[Sighting],
) -> None:
    for at in range(AT.tokens, AT.lidar):
        obs[at] = 0
    at, is_nearest = AT.tokens, True
    for index in near_tokens:
        token, sighting = tokens[index], sightings[index]
        if sighting.reported or not sighting.is_seen or sighting.distance > TOKEN_RANGE_M:
            continue
        x, z = token.x - robot.x, token.z - robot.z
        if is_nearest:
            write_vector(obs, AT.remembered, robot, x / TOKEN_RANGE_M, z / TOKEN_RANGE_M)
            write_vector(obs, AT.remembered + 2, robot, token.facing_x, token.facing_z)
            is_nearest = False
        if sighting.is_in_view and at < AT.remembered:
            obs[at + token.kind] = 1
            write_direction(obs, at + KINDS, robot, x, z)
            obs[at + KINDS + 2] = sighting.distance
            at += TOKEN_VALUES
    kind = kind_in_reach(rules, robot, near_tokens, tokens, sightings)
    if kind != NONE:
        obs[AT.in_reach + kind] = 1


@kernel
def observe_sensors(game: Game, seat: int, obs: Array) -> None:
    observe_body(game, obs)
    observe_map(obs, game.rules, game.robot, game.navigation)
    near_tokens = game.near_tokens[: game.senses.near_tokens]
    observe_tokens(obs, game.rules, game.robot, near_tokens, game.tokens, game.sightings)
    observe_lidar(obs, AT.lidar, game.lidar, game.rules.beams)


@kernel
def observe_cameras(game: Game, seat: int, obs: Array) -> None:
    observe_body(game, obs)
    observe_map(obs, game.rules, game.robot, game.navigation)
    rules = game.rules
    shape = CAMERAS, rules.camera_height, rules.camera_width, 3
    end = PIXELS_AT + shape[0] * shape[1] * shape[2] * shape[3]
    take_pictures(game, obs[PIXELS_AT:end].reshape(shape), 1 / 255)
    observe_lidar(obs, end, game.lidar, rules.beams)


@wrapper_kernel
def take_pictures(game: Game, images: Array, scale: float) -> None:
    """Fill (camera, row, column, RGB) with 0 to 255 times `scale`."""
    robot, scenery = game.robot, Scenery(game.rules, game.tiles, game.shapes, game.bins)
    for index in range(CAMERAS):
        x, z = in_world(robot, CAMERA_PLACES[index, 0], CAMERA_PLACES[index, 1])
        dx, dz = in_world(robot, CAMERA_DIRECTIONS[index, 0], CAMERA_DIRECTIONS[index, 1])
        origin = robot.x + x, CAMERA_HEIGHT_M, robot.z + z
        camera = Camera(origin, (dx, 0.0, dz), (dz, 0.0, -dx), (0.0, 1.0, 0.0), FIELD_OF_VIEW, 0.0)
        photograph(scenery, signs_of(game), camera, images[index], scale)
