"""The task of building a street from the leader. It is measured from where robots stand."""

from ...core.jit import inline_kernel, kernel
from ...core.records import Record
from ...core.rng import Rng
from ..generate.placement import new_swarm
from ..geometry.bins import gather, is_in_sight
from ..geometry.shapes import length
from ..rules.motion import is_stopped
from ..rules.tick import tick
from ..state import MESSAGE_MM, NOBODY, TICKS_PER_S, Game, Robot, Role

SHORTEST_LINK_MM = 60.0
LEAST_GAIN_MM = 40.0  # in distance from the leader, from each member to the next
PASSING_MM = 100.0
HOLD_TICKS = 5 * TICKS_PER_S
SUCCESS_REWARD = 10.0


class Metrics(Record):
    success: bool
    street_length: float
    time_to_street: float
    scout_progress: float


@kernel
def reset(game: Game, rng: Rng) -> None:
    """No robot has been told to stop yet, so the street is a leader alone."""
    new_swarm(game, rng)
    tally = game.tally
    tally.members_passed = tally.ticks_held = tally.success_tick = 0
    tally.street_length = 1
    for seat in range(len(game.robots)):
        game.links[seat].is_passed = False
        if game.robots[seat].role == Role.LEADER:
            game.street[0] = seat


@kernel
def step(game: Game, rng: Rng) -> None:
    tick(game, rng)
    find_street(game)
    follow_scouts(game)
    tally = game.tally
    tally.ticks_held = tally.ticks_held + 1 if tally.street_length >= game.rules.street_goal else 0
    if tally.ticks_held == HOLD_TICKS and not tally.success_tick:
        tally.success_tick = tally.ticks


@inline_kernel
def find_street(game: Game) -> None:
    """Keep the longest chain from any leader."""
    game.tally.street_length = 0
    for link in game.links:
        link.leader = NOBODY
    for seat in range(len(game.robots)):
        if game.robots[seat].role == Role.LEADER:
            member = end_of_longest_chain(game, seat)
            if game.links[member].rank > game.tally.street_length:
                game.tally.street_length = game.links[member].rank
                while member != NOBODY:
                    game.street[game.links[member].rank - 1] = member
                    member = game.links[member].parent


@inline_kernel
def end_of_longest_chain(game: Game, leader: int) -> int:
    """Chains lead away from the leader, so a robot's rank is final once all nearer are done."""
    first = game.links[leader]
    first.leader, first.parent, first.rank, first.distance = leader, NOBODY, 1, 0.0
    game.frontier[0], pending, end = leader, 1, leader
    while pending:
        member = take_nearest(game, pending)
        pending = extend_chain(game, leader, member, pending - 1)
        if game.links[member].rank > game.links[end].rank:
            end = member
    return end


@inline_kernel
def take_nearest(game: Game, pending: int) -> int:
    frontier, best = game.frontier, 0
    for index in range(1, pending):
        if game.links[frontier[index]].distance < game.links[frontier[best]].distance:
            best = index
    nearest, frontier[best] = int(frontier[best]), frontier[pending - 1]
    return nearest


@inline_kernel
def extend_chain(game: Game, leader: int, member: int, pending: int) -> int:
    """Offer each neighbour the place after `member`. Return the frontier's new size."""
    robot, last = game.robots[member], game.links[member]
    neighbours = gather(game, member, MESSAGE_MM)
    for index in range(neighbours):
        seat = game.nearby[index]
        other, link = game.robots[seat], game.links[seat]
        distance = between(game.robots[leader], other)
        if (
            other.role == Role.NORMAL
            and is_stopped(other)
            and between(robot, other) >= SHORTEST_LINK_MM
            and distance >= last.distance + LEAST_GAIN_MM
            and is_in_sight(game, robot, seat, neighbours)
        ):
            if link.leader != leader:
                link.leader, link.rank, link.distance = leader, 0, distance
                game.frontier[pending] = seat
                pending += 1
            if link.rank <= last.rank:
                link.parent, link.rank = member, last.rank + 1
    return pending


@kernel
def between(robot: Robot, other: Robot) -> float:
    return length(other.x - robot.x, other.y - robot.y)


@inline_kernel
def follow_scouts(game: Game) -> None:
    """A robot is passed once a scout has come close to it and in sight, until it next moves."""
    for seat in range(len(game.robots)):
        if game.robots[seat].role == Role.SCOUT:
            neighbours = gather(game, seat, PASSING_MM)
            for index in range(neighbours):
                other = game.nearby[index]
                if is_in_sight(game, game.robots[seat], other, neighbours):
                    game.links[other].is_passed = True
    for seat in range(len(game.robots)):
        if not is_stopped(game.robots[seat]):
            game.links[seat].is_passed = False
    game.tally.members_passed = 0
    for place in range(game.tally.street_length):
        game.tally.members_passed += game.links[game.street[place]].is_passed


@inline_kernel
def in_game(game: Game, seat: int) -> bool:
    return not (game.rules.ends_on_success and game.tally.success_tick > 0)


@inline_kernel
def points(game: Game, seat: int) -> float:
    return game.tally.street_length + SUCCESS_REWARD * (game.tally.success_tick > 0)


@inline_kernel
def measure(game: Game, seat: int, metrics: Metrics) -> None:
    tally = game.tally
    metrics.success = tally.success_tick > 0
    metrics.street_length = tally.street_length
    metrics.time_to_street = (tally.success_tick or tally.ticks) / TICKS_PER_S
    metrics.scout_progress = tally.members_passed / max(tally.street_length, game.rules.street_goal)
