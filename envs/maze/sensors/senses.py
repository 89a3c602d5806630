"""What the default robot's sensors read. It is worked out once, at the end of each step."""

import math

from ...core.jit import kernel, wrapper_kernel
from ...core.records import Array, Table
from ..geometry.scenery import FRONT_M
from ..rules.motion import in_world, on_robot
from ..state import (
    DISTANCE_SENSORS,
    NONE,
    Game,
    Mounts,
    Outline,
    RayPacket,
    Robot,
    Scenery,
    Senses,
    Sighting,
    Token,
)
from . import nearby
from .lidar import FIRST_SENSOR, aim, scan
from .rays import OBSTACLE_RED, WALL_RED, Ray, first_shape, reading
from .rig import (
    CAMERA_DIRECTIONS,
    CAMERA_HEIGHT_M,
    CAMERA_PLACES,
    CAMERAS,
    FIELD_OF_VIEW,
    TOKEN_RANGE_M,
    VIEW_COS,
)
from .robot_map import update_map

HALF_VIEW_COS = math.cos(FIELD_OF_VIEW / 2)


@kernel
def sense(game: Game) -> None:
    """Read the lidar, the distance sensors and the tokens in view, and update the robot's map."""
    rules, robot, senses = game.rules, game.robot, game.senses
    scenery = Scenery(rules, game.tiles, game.shapes, game.bins)
    if nearby.has_changed_tiles(rules, senses, robot):
        count = nearby.find_tiles(rules, game.tiles, senses, game.near_tiles, game.is_near)
        tiles = game.near_tiles[:count]
        nearby.list_tokens(senses, tiles, game.tiles, game.tokens, game.near_tokens)
        nearby.list_shapes(senses, tiles, scenery, game.near_shapes, game.is_near, game.outlines)
    cast_level_rays(game.lidar, game.mounts, robot, senses, game.outlines, rules.lidar_range)
    near_tokens = game.near_tokens[: senses.near_tokens]
    look_for_tokens(scenery, robot, near_tokens, game.tokens, game.sightings)
    update_map(
        game.robot_map,
        game.navigation,
        game.seen_nodes,
        game.queue,
        scenery,
        robot,
        game.mounts,
        game.lidar,
        game.entered,
        game.referee.restart,
    )


@kernel
def cast_level_rays(
    lidar: Table[RayPacket],
    mounts: Table[Mounts],
    robot: Robot,
    senses: Senses,
    outlines: Table[Outline],
    reach: float,
) -> None:
    """Cast the rays of the lidar and the distance sensors.

    Walls go first, so that a distance sensor can tell when an obstacle has stopped its ray.
    """
    last = lidar[len(lidar) - 1]
    for index in range(len(lidar)):
        aim(lidar[index], mounts[index], robot, reach)
        scan(lidar[index], robot, senses, outlines[: senses.near_walls], reach)
    for sensor in range(DISTANCE_SENSORS):
        senses.infrared[sensor] = last.distance[FIRST_SENSOR + sensor]
    for rays in lidar:
        scan(rays, robot, senses, outlines[senses.near_walls : senses.near_shapes], reach)
    for sensor in range(DISTANCE_SENSORS):
        distance = float(last.distance[FIRST_SENSOR + sensor])
        on_wall, on_obstacle = reading(distance, WALL_RED), reading(distance, OBSTACLE_RED)
        senses.infrared[sensor] = on_obstacle if distance < senses.infrared[sensor] else on_wall


@kernel
def look_for_tokens(
    scenery: Scenery, robot: Robot, near: Array, tokens: Table[Token], sightings: Table[Sighting]
) -> None:
    """Note which of the tokens nearby are in view, and sort them by distance."""
    for slot in range(len(near)):
        index = near[slot]
        token, sighting = tokens[index], sightings[index]
        x, z = token.x - robot.x, token.z - robot.z
        sighting.distance = math.sqrt(x * x + z * z)
        is_ahead = x * robot.ahead_x + z * robot.ahead_z > sighting.distance * VIEW_COS
        is_in_focus = scenery.rules.min_token_range < sighting.distance <= TOKEN_RANGE_M
        is_wanted = is_ahead and is_in_focus and not sighting.reported
        sighting.is_in_view = is_wanted and is_in_view(scenery, robot, token)
        sighting.is_seen |= sighting.is_in_view
        while slot > 0 and sightings[near[slot - 1]].distance > sighting.distance:
            near[slot - 1], near[slot] = index, near[slot - 1]
            slot -= 1


@wrapper_kernel
def is_in_view(scenery: Scenery, robot: Robot, token: Token) -> bool:
    """Whether a camera faces the token's front, with nothing in between."""
    for camera in range(CAMERAS):
        x, z = in_world(robot, CAMERA_PLACES[camera, 0], CAMERA_PLACES[camera, 1])
        x, z = robot.x + x, robot.z + z
        if (x - token.x) * token.facing_x + (z - token.z) * token.facing_z <= 0:
            continue
        # Files put tokens a little into their walls, so look at a point just in front.
        dx, dz = (
            token.x + token.facing_x * FRONT_M / 3 - x,
            token.z + token.facing_z * FRONT_M / 3 - z,
        )
        distance = math.sqrt(dx * dx + dz * dz)
        ahead, left = on_robot(robot, dx, dz)
        depth = ahead * CAMERA_DIRECTIONS[camera, 0] + left * CAMERA_DIRECTIONS[camera, 1]
        if depth > distance * HALF_VIEW_COS:
            ray = Ray(x, CAMERA_HEIGHT_M, z, dx / distance, 0.0, dz / distance)
            _, shape = first_shape(scenery, ray, distance - FRONT_M)
            if shape == NONE:
                return True
    return False
