"""What the default robot's sensors read. It is worked out once, at the end of each step."""

import math

from ...core.jit import inline_kernel, separate_kernel
from ..geometry.scenery import FRONT_M
from ..rules.motion import in_world, on_robot
from ..state import DISTANCE_SENSORS, Game, Robot, Scenery, Surface, Token
from . import nearby, robot_map
from .lidar import FIRST_SENSOR, aim, scan
from .rays import OBSTACLE_RED, WALL_RED, Ray, cast, reading
from .rig import CAMERA_DIRECTIONS, CAMERA_HEIGHT_M, CAMERA_PLACES, CAMERAS, FIELD_OF_VIEW, VIEW_COS

#: From the robot's centre. At this range a token is three pixels wide.
TOKEN_RANGE_M = 0.36
HALF_VIEW_COS = math.cos(FIELD_OF_VIEW / 2)


@separate_kernel
def sense(game: Game) -> None:
    scenery = Scenery(game.rules, game.tiles, game.shapes, game.bins)
    nearby.refresh(game, TOKEN_RANGE_M)
    cast_level_rays(game)
    look_for_tokens(game, scenery)
    robot_map.update(game, scenery)


@inline_kernel
def cast_level_rays(game: Game) -> None:
    """Walls go first, so that a distance sensor can tell when an obstacle has stopped its ray."""
    robot, senses, last = game.robot, game.senses, game.lidar[len(game.lidar) - 1]
    reach = game.rules.lidar_range
    for index in range(len(game.lidar)):
        aim(game.lidar[index], game.mounts[index], robot, reach)
        scan(game.lidar[index], robot, senses, game.outlines[: senses.near_walls], reach)
    for sensor in range(DISTANCE_SENSORS):
        senses.infrared[sensor] = last.distance[FIRST_SENSOR + sensor]
    for sheaf in game.lidar:
        scan(sheaf, robot, senses, game.outlines[senses.near_walls : senses.near_shapes], reach)
    for sensor in range(DISTANCE_SENSORS):
        distance = float(last.distance[FIRST_SENSOR + sensor])
        on_wall, on_obstacle = reading(distance, WALL_RED), reading(distance, OBSTACLE_RED)
        senses.infrared[sensor] = on_obstacle if distance < senses.infrared[sensor] else on_wall


@inline_kernel
def look_for_tokens(game: Game, scenery: Scenery) -> None:
    """Note which of the tokens nearby are in view, and sort them by distance."""
    robot, near = game.robot, game.near_tokens
    for slot in range(game.senses.near_tokens):
        index = near[slot]
        token, sighting = game.tokens[index], game.sightings[index]
        x, z = token.x - robot.x, token.z - robot.z
        sighting.distance = math.sqrt(x * x + z * z)
        is_ahead = x * robot.ahead_x + z * robot.ahead_z > sighting.distance * VIEW_COS
        is_wanted = is_ahead & (sighting.reported == 0) & (sighting.distance <= TOKEN_RANGE_M)
        sighting.is_in_view = is_wanted and is_in_view(scenery, robot, token)
        sighting.is_seen |= sighting.is_in_view
        while slot > 0 and game.sightings[near[slot - 1]].distance > sighting.distance:
            near[slot - 1], near[slot] = index, near[slot - 1]
            slot -= 1


@inline_kernel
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
            if cast(scenery, ray, distance - FRONT_M).surface == Surface.NOTHING:
                return True
    return False
