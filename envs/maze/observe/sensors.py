"""The default observation, and the flat one with pictures. Both have the robot's own map."""

import numpy as np

from ...core.jit import kernel, wrapper_kernel
from ...core.layout import Field, Layout
from ...core.records import Array, Table
from ..actions import can_exit, kind_in_reach
from ..config import MazeConfig
from ..geometry.grid import centre_of, node_place
from ..rules.motion import on_robot
from ..sensors.rig import CAMERAS, TOKEN_RANGE_M
from ..sensors.robot_map import PATCH_UNIT
from ..state import (
    COLUMN_STEP,
    DEPTH,
    KINDS,
    NODE_M,
    NONE,
    PATCH,
    ROW_STEP,
    Game,
    Navigation,
    Robot,
    Rules,
    Sighting,
    Token,
)
from .raw import (
    BODY,
    FAR_M,
    RAW_AT,
    TOKENS,
    last_fields,
    list_tokens,
    observe_body,
    observe_lidar,
    take_picture,
    write_direction,
    write_vector,
)


def _way(meaning: str) -> Field:
    return Field(meaning, (3,), low=(-1, -1, 0), high=(1, 1, FAR_M))


MAP = {
    "has_identified": Field("Whether it has identified a token."),
    "can_exit": Field("Whether `E` would earn the exit bonus now."),
    "home": Field("The vector to the start tile's centre.", (2,), -1.5 * FAR_M, 1.5 * FAR_M),
    "way_home": _way(
        "The unit vector to the next node on the shortest known way to the start, "
        "and that way's length."
    ),
    "way_to_unseen": _way("The same for the nearest node yet to be viewed; 0 if none is left."),
    "way_ahead": Field("Whether the map shows a free way to the patch's next node ahead."),
    "node": Field("The vector to the patch's centre, over 0.06.", (2,), low=-1),
    "patch_turn": Field("The sine of the angle that the patch is turned to the left.", low=-1),
    "patch": Field(
        "The map round the nearest node, 0.06 a cell, with the nearest compass direction at "
        "the top. Channels: blocked; unseen (0.5 if only the lidar has covered it); visits; "
        "and ground (1 for a new checkpoint, 0.5 for a contact tile, −1 for a swamp or, if "
        "blocked, a hole).",
        (PATCH, PATCH, DEPTH),
        low=(0, 0, 0, -1),
    ),
}


def _layout(config: MazeConfig, has_battery: bool, **own: Field) -> Layout:
    return Layout("float32", **BODY, **MAP, **own, **last_fields(config, has_battery))


def sensors_layout(config: MazeConfig, has_battery: bool = False) -> Layout:
    return _layout(
        config,
        has_battery,
        tokens=TOKENS,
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


@wrapper_kernel
def observe_robot(game: Game, obs: Array) -> None:
    """The body's fields begin the layout, as they do the raw one."""
    rules, robot, referee = game.rules, game.robot, game.referee
    observe_body(game, obs, RAW_AT, len(obs) - 1)
    obs[AT.has_identified] = referee.identified > 0
    obs[AT.can_exit] = can_exit(rules, game.tiles, robot, referee)
    home_x, home_z = centre_of(rules, game.level.start)
    write_vector(obs, AT.home, robot, home_x - robot.x, home_z - robot.z)
    observe_map(obs, rules, robot, game.navigation)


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
def observe_tokens(
    obs: Array,
    rules: Rules,
    robot: Robot,
    near_tokens: Array,
    tokens: Table[Token],
    sightings: Table[Sighting],
) -> None:
    list_tokens(obs, AT.tokens, robot, near_tokens, tokens, sightings)
    for at in range(AT.remembered, AT.lidar):
        obs[at] = 0
    for index in near_tokens:
        token, sighting = tokens[index], sightings[index]
        if sighting.is_seen and not sighting.reported and sighting.distance <= TOKEN_RANGE_M:
            x, z = token.x - robot.x, token.z - robot.z
            write_vector(obs, AT.remembered, robot, x / TOKEN_RANGE_M, z / TOKEN_RANGE_M)
            write_vector(obs, AT.remembered + 2, robot, token.facing_x, token.facing_z)
            break
    kind = kind_in_reach(rules, robot, near_tokens, tokens, sightings)
    if kind != NONE:
        obs[AT.in_reach + kind] = 1


@kernel
def observe_sensors(game: Game, seat: int, obs: Array) -> None:
    observe_robot(game, obs)
    near_tokens = game.near_tokens[: game.senses.near_tokens]
    observe_tokens(obs, game.rules, game.robot, near_tokens, game.tokens, game.sightings)
    observe_lidar(obs, AT.lidar, game.lidar, game.rules.beams)


@kernel
def observe_cameras(game: Game, seat: int, obs: Array) -> None:
    observe_robot(game, obs)
    rules = game.rules
    shape = CAMERAS, rules.camera_height, rules.camera_width, 3
    end = PIXELS_AT + shape[0] * shape[1] * shape[2] * shape[3]
    images = obs[PIXELS_AT:end].reshape(shape)
    for camera in range(CAMERAS):
        take_picture(game, camera, images[camera], 1 / 255)
    observe_lidar(obs, end, game.lidar, rules.beams)
