"""The task of building a street from the leader. It is measured from where robots stand."""

from ...core.jit import inline_kernel, kernel
from ...core.records import Array, Int32, Record, Table
from ...core.rng import Rng
from ...core.search import clear, is_empty, pop, push, pushed
from ..generate.placement import new_swarm
from ..geometry.bins import find_neighbours, is_in_sight
from ..geometry.shapes import length
from ..rules.motion import is_stopped
from ..rules.tick import tick
from ..state import MESSAGE_MM, NOBODY, TICKS_PER_S, Game, Robot, Role, common, task_state
from .holding import SUCCESS_REWARD, Hold, has_succeeded, is_held

SHORTEST_LINK_MM = 60.0
LEAST_GAIN_MM = 40.0  # in distance from the leader, from each member to the next
PASSING_MM = 100.0


class Settings(Record):
    street_length: int  # that counts as a success
    ends_on_success: bool


class StreetNode(Record):
    """Where a robot stands in the search for the longest street."""

    leader: Int32  # whose search last reached it
    parent: Int32  # the member before it, in the longest chain that ends with it
    rank: Int32  # the length of that chain
    is_passed: bool  # by a scout, since it stopped
    distance: float  # from the leader


class Counters(Record):
    street_length: int
    members_passed: int


@task_state
class StreetGame(Game):
    settings: Settings
    counters: Counters
    hold: Hold
    nodes: Table[StreetNode]  # one for each seat
    street: Array  # the seats of its members, from the leader on
    queue: Array  # scratch for the search


class Metrics(Record):
    success: bool
    street_length: float
    time_to_street: float
    scout_progress: float


@kernel
def reset(game: StreetGame, rng: Rng) -> None:
    """Start an episode. No robot has been told to stop yet, so the street is a leader alone."""
    new_swarm(common(game), rng, pins_leaders=True)
    counters = game.counters
    counters.members_passed = game.hold.ticks = game.hold.success_tick = 0
    counters.street_length = 1
    for seat in range(len(game.robots)):
        game.nodes[seat].is_passed = False
        if game.robots[seat].role == Role.LEADER:
            game.street[0] = seat


@kernel
def step(game: StreetGame, rng: Rng) -> None:
    tick(game, rng)
    find_street(game)
    count_passed_members(game)
    counters = game.counters
    is_long_enough = counters.street_length >= game.settings.street_length
    if is_held(game.hold, is_long_enough) and not has_succeeded(game.hold):
        game.hold.success_tick = game.clock.ticks


@inline_kernel
def find_street(game: StreetGame) -> None:
    """Write the longest chain from any leader into `game.street`."""
    game.counters.street_length = 0
    for node in game.nodes:
        node.leader = NOBODY
    for seat in range(len(game.robots)):
        if game.robots[seat].role == Role.LEADER:
            member = end_of_longest_chain(game, seat)
            if game.nodes[member].rank > game.counters.street_length:
                game.counters.street_length = game.nodes[member].rank
                while member != NOBODY:
                    game.street[game.nodes[member].rank - 1] = member
                    member = game.nodes[member].parent


@inline_kernel
def end_of_longest_chain(game: StreetGame, leader: int) -> int:
    """Search the chains from one leader, and return the seat at the end of the longest.

    Chains lead away from the leader. So robots are visited nearest first, and each one's rank is
    final by the time of its visit.
    """
    first = game.nodes[leader]
    first.leader, first.parent, first.rank, first.distance = leader, NOBODY, 1, 0.0
    clear(game.queue)
    push(game.queue, leader)
    end, visits = leader, 0
    while not is_empty(game.queue):
        move_nearest_to_front(game.nodes, pushed(game.queue)[visits:])
        member = pop(game.queue)
        visits += 1
        extend_chain(game, leader, member)
        if game.nodes[member].rank > game.nodes[end].rank:
            end = member
    return end


@inline_kernel
def move_nearest_to_front(nodes: Table[StreetNode], seats: Array) -> None:
    for index in range(1, len(seats)):
        if nodes[seats[index]].distance < nodes[seats[0]].distance:
            seats[0], seats[index] = seats[index], seats[0]


@inline_kernel
def extend_chain(game: StreetGame, leader: int, member: int) -> None:
    """Put each neighbour that may follow `member` behind it, unless it has a longer chain."""
    robot, last = game.robots[member], game.nodes[member]
    neighbours = find_neighbours(common(game), member, MESSAGE_MM)
    for index in range(neighbours):
        seat = game.nearby[index]
        other, node = game.robots[seat], game.nodes[seat]
        from_leader = distance_between(game.robots[leader], other)
        may_follow = (
            other.role == Role.NORMAL
            and is_stopped(other)
            and distance_between(robot, other) >= SHORTEST_LINK_MM
            and from_leader >= last.distance + LEAST_GAIN_MM
            and is_in_sight(common(game), robot, seat, neighbours)
        )
        if not may_follow:
            continue
        if node.leader != leader:  # this search has not reached it before
            node.leader, node.rank, node.distance = leader, 0, from_leader
            push(game.queue, seat)
        if node.rank <= last.rank:
            node.parent, node.rank = member, last.rank + 1


@kernel
def distance_between(robot: Robot, other: Robot) -> float:
    return length(other.x - robot.x, other.y - robot.y)


@inline_kernel
def count_passed_members(game: StreetGame) -> None:
    """Count the members that a scout has come close to, in sight, since they last moved."""
    for seat in range(len(game.robots)):
        if game.robots[seat].role == Role.SCOUT:
            neighbours = find_neighbours(common(game), seat, PASSING_MM)
            for index in range(neighbours):
                other = game.nearby[index]
                if is_in_sight(common(game), game.robots[seat], other, neighbours):
                    game.nodes[other].is_passed = True
    for seat in range(len(game.robots)):
        if not is_stopped(game.robots[seat]):
            game.nodes[seat].is_passed = False
    game.counters.members_passed = 0
    for place in range(game.counters.street_length):
        if game.nodes[game.street[place]].is_passed:
            game.counters.members_passed += 1


@inline_kernel
def points(game: StreetGame, seat: int) -> float:
    bonus = SUCCESS_REWARD if has_succeeded(game.hold) else 0.0
    return game.counters.street_length + bonus


@inline_kernel
def measure(game: StreetGame, seat: int, metrics: Metrics) -> None:
    counters = game.counters
    metrics.success = has_succeeded(game.hold)
    metrics.street_length = counters.street_length
    metrics.time_to_street = (game.hold.success_tick or game.clock.ticks) / TICKS_PER_S
    members = max(counters.street_length, game.settings.street_length)
    metrics.scout_progress = counters.members_passed / members
