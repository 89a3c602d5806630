"""The task of building a street from the leader to a goal, which only a scout can sense."""

import math

from ....stages.swarm.arena import CELL_MM
from ...core.jit import inline_kernel, kernel
from ...core.records import Array, Record
from ...core.rng import Rng, seed_stream, uniform
from ...core.search import clear, is_empty, pop, push
from ..generate.placement import new_swarm
from ..generate.walls import cell_along, count_hops, draw_walls, way_mm
from ..geometry.bins import find_neighbours, is_in_sight
from ..geometry.shapes import Ray, length, ray_to_inner_walls
from ..rules.motion import is_stopped
from ..rules.tick import tick
from ..state import MESSAGE_MM, NOBODY, TICKS_PER_S, Game, Robot, Role, common, task_state
from .holding import SUCCESS_REWARD, Hold, has_succeeded, is_held

GOAL_RADIUS_MM = 100.0  # of its pool of light, which no wall crosses
GOAL_LIGHT = 255.0
SCENT_MM = 1000.0  # over this way the scent falls by the factor e
WEAKEST_SCENT, STRONGEST_SCENT = 16.0, 128.0  # at the goal
TRIES = 64  # at a level, for each of `possible_goals`
PLACEMENTS_PER_WALLS = 4


class Settings(Record):
    draws_walls: bool  # anew for each level
    goal_cells: int
    possible_goals: int
    has_scent: bool
    ends_on_success: bool


class Goal(Record):
    x: float
    y: float
    scent: float  # how strong it is there


class Counters(Record):
    street_length: int
    cells_at_start: int  # from the leader to the goal
    cells_left: int  # from the street to the goal


@task_state
class GoalGame(Game):
    settings: Settings
    counters: Counters
    hold: Hold
    goal: Goal
    hops: Array  # (row, column) -> how many cells away the goal is
    street: Array  # the seats of its members, from the leader on
    parents: Array  # seat -> the member that it joined the street by, or `NOBODY`
    queue: Array  # scratch for the searches


class Metrics(Record):
    success: bool
    progress: float
    street_length: float
    time_to_street: float


@kernel
def reset(game: GoalGame, rng: Rng) -> None:
    """Start an episode. No robot has been told to stop yet, so the street is the leader alone."""
    new_level(game, rng)
    if game.settings.has_scent:  # of unknown strength, so that one reading tells no distance
        game.goal.scent = WEAKEST_SCENT * (STRONGEST_SCENT / WEAKEST_SCENT) ** uniform(rng)
    counters, leader = game.counters, leader_of(game)
    game.hold.ticks = game.hold.success_tick = 0
    start_street(game, leader)
    counters.cells_at_start = counters.cells_left = cells_to_goal(game, game.robots[leader])
    update_light(game)


@kernel
def new_level(game: GoalGame, rng: Rng) -> None:
    """Draw levels until one has a goal as the options ask, or else keep the last.

    The walls come from random streams of their own, and the rest starts afresh for new walls. So
    a level's walls, given as a stage, bring the same robots and goal with the same seed.
    """
    seed = rng.state
    for attempt in range(TRIES * game.settings.possible_goals):
        if game.settings.draws_walls and attempt % PLACEMENTS_PER_WALLS == 0:
            seed_stream(rng, seed, attempt)
            draw_walls(game.corners, rng)
            rng.state = seed
        new_swarm(common(game), rng, pins_leaders=True)
        if place_goal(game, rng):
            break
    count_hops(game.corners, game.hops, game.queue, game.goal.x, game.goal.y)


@inline_kernel
def leader_of(game: GoalGame) -> int:
    """Return the leader's seat."""
    for seat in range(len(game.roles)):
        if game.roles[seat] == Role.LEADER:
            return seat
    return 0


@inline_kernel
def place_goal(game: GoalGame, rng: Rng) -> bool:
    """Put the goal in the middle of the cell that suits best. Tell whether that suits in full.

    It should be `goal_cells` from the leader, by a way that the walls make longer. And
    `possible_goals` cells should be so, or else the walls and the leader would give it away.
    """
    leader, goal = game.robots[leader_of(game)], game.goal
    count_hops(game.corners, game.hops, game.queue, leader.x, leader.y)
    least, suiting = -1.0, 0
    for row in range(game.hops.shape[0]):
        for column in range(game.hops.shape[1]):
            hops = game.hops[row, column]
            direct = abs(row - cell_along(leader.y)) + abs(column - cell_along(leader.x))
            flaws = 2 * abs(hops - game.settings.goal_cells) + int(hops == direct)
            suiting += int(flaws == 0)
            score = flaws + uniform(rng)  # the fraction breaks ties
            if hops >= 0 and (least < 0 or score < least):
                least, goal.x, goal.y = score, (column + 0.5) * CELL_MM, (row + 0.5) * CELL_MM
    return suiting >= game.settings.possible_goals


@kernel
def step(game: GoalGame, rng: Rng) -> None:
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
    if is_held(game.hold, has_arrived) and not has_succeeded(game.hold):
        game.hold.success_tick = game.clock.ticks


@kernel
def goal_light(goal: Goal, x: float, y: float) -> float:
    """Return the light that a scout senses at a point."""
    return GOAL_LIGHT * max(1 - ((x - goal.x) ** 2 + (y - goal.y) ** 2) / GOAL_RADIUS_MM**2, 0.0)


@inline_kernel
def update_light(game: GoalGame) -> None:
    for robot in game.robots:
        if robot.role == Role.SCOUT:
            robot.light = goal_light(game.goal, robot.x, robot.y)
            if game.settings.has_scent:
                robot.light = max(robot.light, scent_at(game, robot))


@inline_kernel
def scent_at(game: GoalGame, robot: Robot) -> float:
    """Return the goal's scent at a robot. It fades along the way round the walls."""
    if cells_to_goal(game, robot) == 0:
        way = length(game.goal.x - robot.x, game.goal.y - robot.y)
    else:
        way = way_mm(game.corners, game.hops, robot.x, robot.y)
    return game.goal.scent * math.exp(-way / SCENT_MM)


@inline_kernel
def start_street(game: GoalGame, leader: int) -> None:
    game.parents.fill(NOBODY)
    game.street[0], game.counters.street_length = leader, 1


@inline_kernel
def find_street(game: GoalGame) -> None:
    """List in `game.street` the leader, and each stopped normal robot that a member could hear."""
    leader = game.street[0]
    start_street(game, leader)
    clear(game.queue)
    push(game.queue, leader)
    while not is_empty(game.queue):
        member = pop(game.queue)
        neighbours = find_neighbours(common(game), member, MESSAGE_MM)
        for index in range(neighbours):
            seat = game.nearby[index]
            other = game.robots[seat]
            is_free = game.parents[seat] == NOBODY and other.role == Role.NORMAL
            may_join = is_free and is_stopped(other)
            if may_join and is_in_sight(common(game), game.robots[member], seat, neighbours):
                game.parents[seat] = member
                game.street[game.counters.street_length] = seat
                game.counters.street_length += 1
                push(game.queue, seat)


@inline_kernel
def cells_to_goal(game: GoalGame, robot: Robot) -> int:
    return int(game.hops[cell_along(robot.y), cell_along(robot.x)])


@inline_kernel
def reaches_goal(game: GoalGame, robot: Robot) -> bool:
    """Tell whether the middle of the goal is within a message's range, with no wall between."""
    dx, dy = game.goal.x - robot.x, game.goal.y - robot.y
    distance = length(dx, dy)
    if not GOAL_RADIUS_MM < distance <= MESSAGE_MM:
        return distance <= GOAL_RADIUS_MM
    line = Ray(robot.x, robot.y, dx / distance, dy / distance)
    return ray_to_inner_walls(line, game.rules, game.corners, distance) == distance


@inline_kernel
def points(game: GoalGame, seat: int) -> float:
    bonus = SUCCESS_REWARD if has_succeeded(game.hold) else 0.0
    return bonus - game.counters.cells_left


@inline_kernel
def measure(game: GoalGame, seat: int, metrics: Metrics) -> None:
    counters = game.counters
    metrics.success = has_succeeded(game.hold)
    metrics.progress = 1 - counters.cells_left / max(counters.cells_at_start, 1)
    metrics.street_length = counters.street_length
    metrics.time_to_street = (game.hold.success_tick or game.clock.ticks) / TICKS_PER_S
