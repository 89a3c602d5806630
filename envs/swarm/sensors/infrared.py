"""What a robot's seven infrared channels see and hear."""

import math

import numpy as np

from ...core.jit import inline_kernel, kernel, lowest_bit
from ...core.rng import Rng, normal, uniform
from ..geometry.bins import gather, is_in_sight, ray_to_robots
from ..geometry.shapes import (
    Ray,
    beam_of,
    channel_facing,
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
    MESSAGE_MM,
    NOBODY,
    OUT_OF_RANGE,
    PROXIMITY_MM,
    RADIUS_MM,
    SECTORS,
    Game,
    Robot,
)

HALF_SCALE_MM = 22.0
# Edge k parts sector k from the next one to the left.
EDGE_COS = np.array([1, 0, -1, -1, 0, 1]) * math.sqrt(0.75)
EDGE_SIN = np.array([0.5, 1, 0.5, -0.5, -1, -0.5])


@kernel
def intensity(gap: float) -> float:
    """The reading of a surface this far from the rim, and the strength of a message from it."""
    return FULL_SCALE * HALF_SCALE_MM**2 / (HALF_SCALE_MM**2 + gap * gap)


@kernel
def gap_mm(reading: float) -> float:
    """How far from the rim a reading, or a message's strength, puts its source."""
    if reading <= 0:
        return OUT_OF_RANGE
    return HALF_SCALE_MM * math.sqrt(max(FULL_SCALE / reading - 1, 0.0))


@kernel
def sense(game: Game, rng: Rng) -> None:
    for seat in range(len(game.robots)):
        robot = game.robots[seat]
        robot.clearance = OUT_OF_RANGE
        for channel in range(CHANNELS):
            robot.gaps[channel] = OUT_OF_RANGE
            robot.strengths[channel] = 0.0
            robot.heard[channel] = 0
            robot.senders[channel] = NOBODY
        see_walls(game, robot)
        see_ahead(game, robot)
        neighbours = gather(game, seat, MESSAGE_MM)
        for index in range(neighbours):
            see_robot(robot, game.robots[game.nearby[index]])
            listen(game, robot, game.nearby[index], neighbours, rng)
        take_readings(robot, game.rules.sensor_noise, rng)


@inline_kernel
def see_walls(game: Game, robot: Robot) -> None:
    """A sector's nearest bit of a surface is the nearest of all, or else on one of its edges."""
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
    """A bit for each edge that gets as far as a wall's nearest point, in that point's direction."""
    ahead, left = dx * robot.cos + dy * robot.sin, dy * robot.cos - dx * robot.sin
    needed = (dx * dx + dy * dy) * (1 / (RADIUS_MM + PROXIMITY_MM + 0.01))
    edges = 0
    for edge in range(SECTORS):
        edges |= int(ahead * EDGE_COS[edge] + left * EDGE_SIN[edge] >= needed) << edge
    return edges


@kernel
def see_robot(robot: Robot, other: Robot) -> None:
    """A robot is never wider than a sector, so it can cross only the edges of its own."""
    dx, dy = other.x - robot.x, other.y - robot.y
    if dx * dx + dy * dy <= (DIAMETER_MM + PROXIMITY_MM) ** 2:
        channel = see_nearest_point(robot, dx, dy, length(dx, dy) - RADIUS_MM)
        for edge in ((channel - 1) % SECTORS, channel):
            see_along_edge(robot, edge, ray_to_robot(edge_of(robot, edge), other))


@kernel
def edge_of(robot: Robot, edge: int) -> Ray:
    cos, sin = EDGE_COS[edge], EDGE_SIN[edge]
    return Ray(
        robot.x, robot.y, robot.cos * cos - robot.sin * sin, robot.sin * cos + robot.cos * sin
    )


@kernel
def see_nearest_point(robot: Robot, dx: float, dy: float, distance: float) -> int:
    """Return the channel that sees it."""
    channel = channel_facing(robot, dx, dy)
    robot.gaps[channel] = min(robot.gaps[channel], distance - RADIUS_MM)
    robot.clearance = min(robot.clearance, distance - RADIUS_MM)
    return channel


@kernel
def see_along_edge(robot: Robot, edge: int, distance: float) -> None:
    gap = distance - RADIUS_MM if distance <= RADIUS_MM + PROXIMITY_MM else OUT_OF_RANGE
    left = (edge + 1) % SECTORS
    robot.gaps[edge], robot.gaps[left] = min(robot.gaps[edge], gap), min(robot.gaps[left], gap)


@inline_kernel
def see_ahead(game: Game, robot: Robot) -> None:
    beam, too_far = beam_of(robot), RADIUS_MM + BEAMER_MM + 1
    reach = min(ray_to_border(beam, game.rules), too_far)
    reach = ray_to_inner_walls(beam, game.rules, game.corners, reach)
    gap = ray_to_robots(game, beam, reach) - RADIUS_MM
    robot.gaps[BEAMER] = gap if gap <= BEAMER_MM else OUT_OF_RANGE


@kernel
def take_readings(robot: Robot, noise: float, rng: Rng) -> None:
    for channel in range(CHANNELS):
        reading = intensity(robot.gaps[channel])
        if noise > 0:
            reading = min(max(reading + noise * normal(rng), 0.0), FULL_SCALE)
        robot.readings[channel] = reading


@inline_kernel
def listen(game: Game, robot: Robot, seat: int, neighbours: int, rng: Rng) -> None:
    """Hear a neighbour in range, if it sends this way, is in sight, and nothing is lost."""
    rules, sender = game.rules, game.robots[seat]
    if not sender.channels:
        return
    dx, dy = sender.x - robot.x, sender.y - robot.y
    covering = 1 << channel_facing(sender, -dx, -dy)
    if rules.beamer_can_communicate and points_at(sender, robot):
        covering |= 1 << BEAMER
    if not (sender.channels & covering and is_in_sight(game, robot, seat, neighbours)):
        return
    if rules.message_loss > 0 and uniform(rng) < rules.message_loss:
        return
    strength = intensity(length(dx, dy) - DIAMETER_MM)
    deliver(robot, channel_facing(robot, dx, dy), seat, sender.payload, strength)
    if rules.beamer_can_communicate and points_at(robot, sender):
        deliver(robot, BEAMER, seat, sender.payload, strength)


@kernel
def points_at(robot: Robot, other: Robot) -> bool:
    return ray_to_robot(beam_of(robot), other) < math.inf


@kernel
def deliver(robot: Robot, channel: int, sender: int, payload: int, strength: float) -> None:
    """The stronger message wins a channel. A tie goes by the payload, and so not by the seat."""
    held = robot.strengths[channel]
    if strength > held or (strength == held and payload > robot.heard[channel]):
        robot.strengths[channel] = strength
        robot.heard[channel] = payload
        robot.senders[channel] = sender
