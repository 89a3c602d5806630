"""What a robot's six proximity sensors and its beamer see.

A proximity sensor reads the nearest surface in its sector of 60°. The nearest point of a wall or a
robot within a sector is either its nearest point of all, or lies on one of the sector's two edges.
So each surface is measured at its nearest point, and then along the edges.
"""

import math

import numpy as np

from ...core.jit import inline_kernel, kernel, lowest_bit
from ...core.rng import Rng, normal
from ..geometry.bins import ray_to_robots
from ..geometry.shapes import (
    Ray,
    count_walls_near,
    length,
    offset_to_wall,
    ray_to_border,
    ray_to_inner_walls,
    ray_to_robot,
    ray_to_wall,
    wall_near,
)
from ..state import (
    BEAMER,
    BEAMER_MM,
    CHANNELS,
    DIAMETER_MM,
    FULL_SCALE,
    OUT_OF_RANGE,
    PROXIMITY_MM,
    RADIUS_MM,
    SECTORS,
    Game,
    Robot,
)
from .infrared import ahead_and_left, beam_of, channel_facing, intensity

# Edge k lies between sector k and the next one to the left, at 30° + k * 60°.
EDGE_COS = np.array([1, 0, -1, -1, 0, 1]) * math.sqrt(0.75)
EDGE_SIN = np.array([0.5, 1, 0.5, -0.5, -1, -0.5])


@kernel
def clear_gaps(robot: Robot) -> None:
    robot.clearance = OUT_OF_RANGE
    for channel in range(CHANNELS):
        robot.gaps[channel] = OUT_OF_RANGE


@inline_kernel
def see_walls(game: Game, robot: Robot) -> None:
    """Lower each sector's gap to that of any wall in range."""
    for which in range(count_walls_near(game.rules)):
        wall = wall_near(game.rules, game.corners, robot.x, robot.y, which)
        dx, dy = offset_to_wall(wall, robot.x, robot.y)
        if dx * dx + dy * dy <= (RADIUS_MM + PROXIMITY_MM) ** 2:
            see_nearest_point(robot, dx, dy, length(dx, dy))
            edges = edges_that_reach(robot, dx, dy)
            while edges:
                edge = lowest_bit(edges)
                see_along_edge(robot, edge, ray_to_wall(edge_of(robot, edge), wall))
                edges &= edges - 1


@kernel
def edges_that_reach(robot: Robot, dx: float, dy: float) -> int:
    """Return a bit for each edge that can meet a wall in range, given the wall's nearest point.

    An edge must get at least as far in that point's direction as the point is. Bits spare six
    branches that the CPU cannot predict.
    """
    ahead, left = ahead_and_left(robot, dx, dy)
    needed = (dx * dx + dy * dy) * (1 / (RADIUS_MM + PROXIMITY_MM + 0.01))
    edges = 0
    for edge in range(SECTORS):
        edges |= int(ahead * EDGE_COS[edge] + left * EDGE_SIN[edge] >= needed) << edge
    return edges


@kernel
def see_robot(robot: Robot, other: Robot) -> None:
    """Lower each sector's gap to that of another robot, if it is in range.

    A robot never looks wider than a sector, so it can cross only the edges of the one it is in.
    """
    dx, dy = other.x - robot.x, other.y - robot.y
    if dx * dx + dy * dy <= (DIAMETER_MM + PROXIMITY_MM) ** 2:
        channel = see_nearest_point(robot, dx, dy, length(dx, dy) - RADIUS_MM)
        for edge in ((channel - 1) % SECTORS, channel):
            see_along_edge(robot, edge, ray_to_robot(edge_of(robot, edge), other.x, other.y))


@kernel
def edge_of(robot: Robot, edge: int) -> Ray:
    cos, sin = EDGE_COS[edge], EDGE_SIN[edge]
    return Ray(
        robot.x, robot.y, robot.cos * cos - robot.sin * sin, robot.sin * cos + robot.cos * sin
    )


@kernel
def see_nearest_point(robot: Robot, dx: float, dy: float, distance: float) -> int:
    """Record a surface in the direction (dx, dy), and return the channel that sees it."""
    channel = channel_facing(robot, dx, dy)
    robot.gaps[channel] = min(robot.gaps[channel], distance - RADIUS_MM)
    robot.clearance = min(robot.clearance, distance - RADIUS_MM)
    return channel


@kernel
def see_along_edge(robot: Robot, edge: int, distance: float) -> None:
    """Record a surface on an edge, for the sectors on both sides of it."""
    gap = distance - RADIUS_MM if distance <= RADIUS_MM + PROXIMITY_MM else OUT_OF_RANGE
    left = (edge + 1) % SECTORS
    robot.gaps[edge], robot.gaps[left] = min(robot.gaps[edge], gap), min(robot.gaps[left], gap)


@inline_kernel
def see_ahead(game: Game, robot: Robot) -> None:
    """Set the beamer's gap to that of the first wall or robot on its ray."""
    beam, too_far = beam_of(robot), RADIUS_MM + BEAMER_MM + 1
    reach = min(ray_to_border(beam, game.rules), too_far)
    reach = ray_to_inner_walls(beam, game.rules, game.corners, reach)
    gap = ray_to_robots(game, beam, reach) - RADIUS_MM
    robot.gaps[BEAMER] = gap if gap <= BEAMER_MM else OUT_OF_RANGE


@kernel
def take_readings(robot: Robot, noise: float, rng: Rng) -> None:
    """Turn each channel's gap into a reading from 0 to 255."""
    for channel in range(CHANNELS):
        reading = intensity(robot.gaps[channel])
        if noise > 0:
            reading = min(max(reading + noise * normal(rng), 0.0), FULL_SCALE)
        robot.readings[channel] = reading
