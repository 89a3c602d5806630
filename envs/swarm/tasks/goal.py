"""The task of building a street from the leader to a goal, which only a scout can sense."""

from ...core.jit import inline_kernel, kernel
from ...core.records import Record
from ...core.rng import Rng
from ...core.search import clear, is_empty, pop, push
from ..generate.goal import leader_of, new_level
from ..generate.walls import cell_along
from ..geometry.bins import find_neighbours, is_in_sight
from ..geometry.shapes import Ray, length, ray_to_inner_walls
from ..rules.motion import is_stopped
from ..rules.tick import tick
from ..state import MESSAGE_MM, NOBODY, TICKS_PER_S, Game, Robot, Role, Site
from .holding import SUCCESS_REWARD, has_succeeded, is_held

GOAL_RADIUS_MM = 100.0  # of its pool of light, which no wall crosses
GOAL_LIGHT = 255.0


class Metrics(Record):
    success: bool
    progress: float
    street_length: float
    time_to_street: float


@kernel
def reset(game: Game, rng: Rng) -> None:
    """Start an episode. No robot has been told to stop yet, so the street is the leader alone."""
    new_level(game, rng)
    counters, leader = game.counters, leader_of(game)
    counters.ticks_held = counters.success_tick = 0
    start_street(game, leader)
    counters.cells_at_start = counters.cells_left = cells_to_goal(game, game.robots[leader])
    update_light(game)


@kernel
def step(game: Game, rng: Rng) -> None:
    tick(game, rng)
    update_light(game)
    find_street(game)
    counters = game.counters
    counters.cells_left, has_arrived = counters.cells_at_start, False
    for place in range(counters.street_length):
        member = game.robots[game.street[place]]
        counters.cells_left = min(counters.cells_left, cells_to_goal(game, member))
        has_arrived |= reaches_goal(game, member)
    if has_arrived:
        counters.cells_left = 0
    if is_held(counters, has_arrived) and not has_succeeded(counters):
        counters.success_tick = counters.ticks


@kernel
def goal_light(goal: Site, x: float, y: float) -> float:
    """Return the light that a scout senses at a point."""
    return GOAL_LIGHT * max(1 - ((x - goal.x) ** 2 + (y - goal.y) ** 2) / GOAL_RADIUS_MM**2, 0.0)


@inline_kernel
def update_light(game: Game) -> None:
    for robot in game.robots:
        if robot.role == Role.SCOUT:
            robot.light = goal_light(game.sites[0], robot.x, robot.y)


@inline_kernel
def start_street(game: Game, leader: int) -> None:
    for node in game.nodes:
        node.leader = NOBODY
    game.nodes[leader].leader, game.nodes[leader].parent = leader, NOBODY
    game.street[0], game.counters.street_length = leader, 1


@inline_kernel
def find_street(game: Game) -> None:
    """List in `game.street` the leader, and each stopped normal robot that a member could hear."""
    leader = game.street[0]
    start_street(game, leader)
    clear(game.queue)
    push(game.queue, leader)
    while not is_empty(game.queue):
        member = pop(game.queue)
        neighbours = find_neighbours(game, member, MESSAGE_MM)
        for index in range(neighbours):
            seat = game.nearby[index]
            other, node = game.robots[seat], game.nodes[seat]
            may_join = node.leader == NOBODY and other.role == Role.NORMAL and is_stopped(other)
            if may_join and is_in_sight(game, game.robots[member], seat, neighbours):
                node.leader, node.parent = leader, member
                game.street[game.counters.street_length] = seat
                game.counters.street_length += 1
                push(game.queue, seat)


@inline_kernel
def cells_to_goal(game: Game, robot: Robot) -> int:
    return int(game.hops[cell_along(robot.y), cell_along(robot.x)])


@inline_kernel
def reaches_goal(game: Game, robot: Robot) -> bool:
    """Tell whether the middle of the goal is within a message's range, with no wall between."""
    dx, dy = game.sites[0].x - robot.x, game.sites[0].y - robot.y
    distance = length(dx, dy)
    if not GOAL_RADIUS_MM < distance <= MESSAGE_MM:
        return distance <= GOAL_RADIUS_MM
    line = Ray(robot.x, robot.y, dx / distance, dy / distance)
    return ray_to_inner_walls(line, game.rules, game.corners, distance) == distance


@inline_kernel
def points(game: Game, seat: int) -> float:
    bonus = SUCCESS_REWARD if has_succeeded(game.counters) else 0.0
    return bonus - game.counters.cells_left


@inline_kernel
def measure(game: Game, seat: int, metrics: Metrics) -> None:
    counters = game.counters
    metrics.success = has_succeeded(counters)
    metrics.progress = 1 - counters.cells_left / max(counters.cells_at_start, 1)
    metrics.street_length = counters.street_length
    metrics.time_to_street = (counters.success_tick or counters.ticks) / TICKS_PER_S
