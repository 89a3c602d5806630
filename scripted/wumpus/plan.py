"""Where NanoBot goes next, and how it gets there."""

from ...envs.core import search
from ...envs.core.jit import kernel
from ...envs.wumpus.geometry.grid import ABOUT, LEFT, RIGHT, STRAIGHT, turned
from ...envs.wumpus.state import HAZARDS, Action
from .memory import GOLD, NOWHERE, WUMPUS, Memory, in_doubt, is_safe, neighbours

UNREACHED = 2**31 - 1
MOST_GAIN = 5  # the field itself and its four neighbours


@kernel
def may_step(memory: Memory, origin: int, cell: int) -> bool:
    """Whether the step from `origin` to a neighbour is safe and not blocked.

    Where wumpuses move, new ground is entered only from a field that does not stink now.
    """
    belief = memory.beliefs[cell]
    wumpus_is_near = memory.priors.wumpuses_move and memory.beliefs[origin].scents & WUMPUS != 0
    if wumpus_is_near and not belief.is_visited and not belief.was_shot_at:
        return False
    return is_safe(belief) and cell != memory.status.blocked


@kernel
def information(memory: Memory, cell: int) -> int:
    """What a visit would teach: one for each neighbour in doubt, and one if gold may be there."""
    belief = memory.beliefs[cell]
    if belief.is_visited and not belief.is_stale:
        return 0
    gain = 1 if belief.maybe & GOLD or memory.status.home == NOWHERE else 0
    sensed = WUMPUS if belief.is_visited else HAZARDS | GOLD
    for beside in neighbours(memory.status, cell):
        if in_doubt(memory.beliefs[beside]) & sensed:
            gain += 1
    return gain


@kernel
def best_safe_field(memory: Memory) -> int:
    """Survey the safe fields, and find the one whose information less its distance is greatest.

    If none is worth a visit, `memory.queue` is left holding every field in reach, nearest first.
    """
    status, beliefs, queue = memory.status, memory.beliefs, memory.queue
    status.survey_stamp += 1
    beliefs[status.here].survey_stamp, beliefs[status.here].distance = status.survey_stamp, 0
    search.clear(queue)
    search.push(queue, status.here)
    best, best_rank = NOWHERE, -UNREACHED
    while not search.is_empty(queue):
        origin = search.pop(queue)
        if MOST_GAIN - beliefs[origin].distance <= best_rank:
            break  # the fields that are left are too far away to win
        for turn in (STRAIGHT, LEFT, RIGHT, ABOUT):  # of equal ranks, the one with fewest turns
            cell = neighbours(status, origin)[turned(status.heading, turn)]
            belief = beliefs[cell]
            if belief.survey_stamp == status.survey_stamp or not may_step(memory, origin, cell):
                continue
            belief.survey_stamp, belief.distance = status.survey_stamp, beliefs[origin].distance + 1
            search.push(queue, cell)
            gain = information(memory, cell)
            if gain > 0 and gain - belief.distance > best_rank:
                best, best_rank = cell, gain - belief.distance
    return best


@kernel
def list_frontier(memory: Memory) -> int:
    """Put the unvisited fields that border the surveyed ones in `memory.frontier`; count them."""
    status, count = memory.status, 0
    for origin in search.pushed(memory.queue):
        for cell in neighbours(status, origin):
            belief = memory.beliefs[cell]
            is_new = belief.survey_stamp != status.survey_stamp and cell != status.blocked
            if is_new and belief.maybe & HAZARDS:
                belief.survey_stamp = status.survey_stamp
                memory.frontier[count] = cell
                count += 1
    return count


@kernel
def best_shot(memory: Memory, frontier_size: int) -> int:
    """Find a field that the arrow may open.

    Where only a wumpus makes a field unsafe, hit or miss will do. Where it may hold a trap instead,
    a scream shows that it does not, if things never share a field.
    """
    best, best_rank = NOWHERE, -1
    for cell in memory.frontier[:frontier_size]:
        belief = memory.beliefs[cell]
        rank = information(memory, cell)
        if belief.sure & WUMPUS:
            rank += MOST_GAIN
        if belief.maybe & HAZARDS == WUMPUS:
            rank += 2 * MOST_GAIN
        elif not (belief.maybe & WUMPUS and memory.priors.one_thing_a_field):
            continue
        if rank > best_rank:
            best, best_rank = cell, rank
    return best


@kernel
def plan_route(memory: Memory, target: int) -> bool:
    """Find the route with the fewest actions, and return whether there is one.

    This is Dijkstra's search, outward from the target until it meets NanoBot. A node is a field
    and a heading. Every action costs one, so a plain queue keeps the nodes in order of cost.
    """
    status, queue = memory.status, memory.queue
    status.route_stamp += 1
    search.clear(queue)
    for heading in range(4):
        reach(memory, target, heading, 0)
    while (
        not search.is_empty(queue) and cost_from(memory, status.here, status.heading) == UNREACHED
    ):
        cell, heading = divmod(search.pop(queue), 4)
        cost = cost_from(memory, cell, heading) + 1
        behind = neighbours(status, cell)[turned(heading, ABOUT)]
        is_gamble = cell == target and not is_safe(memory.beliefs[target])
        if is_safe(memory.beliefs[behind]) and (is_gamble or may_step(memory, behind, cell)):
            reach(memory, behind, heading, cost)
        reach(memory, cell, turned(heading, LEFT), cost)
        reach(memory, cell, turned(heading, RIGHT), cost)
    return cost_from(memory, status.here, status.heading) != UNREACHED


@kernel
def reach(memory: Memory, cell: int, heading: int, cost: int) -> None:
    """Give a node its cost and queue it, unless this search has reached it before."""
    belief = memory.beliefs[cell]
    if belief.route_stamp != memory.status.route_stamp:
        belief.route_stamp = memory.status.route_stamp
        belief.costs[:] = UNREACHED
    if belief.costs[heading] == UNREACHED:
        belief.costs[heading] = cost
        search.push(memory.queue, 4 * cell + heading)


@kernel
def cost_from(memory: Memory, cell: int, heading: int) -> int:
    """How many actions the target is away, as far as the last `plan_route` found out."""
    belief = memory.beliefs[cell]
    return belief.costs[heading] if belief.route_stamp == memory.status.route_stamp else UNREACHED


@kernel
def next_action(memory: Memory, cell: int, heading: int) -> Action:
    """The action that leads along the planned route: the one that lowers the cost."""
    cost, front = cost_from(memory, cell, heading), neighbours(memory.status, cell)[heading]
    is_gamble = front == memory.status.target and not is_safe(memory.beliefs[front])
    if cost_from(memory, front, heading) < cost and (is_gamble or may_step(memory, cell, front)):
        return Action.MOVE
    if cost_from(memory, cell, turned(heading, RIGHT)) < cost:
        return Action.TURN_RIGHT
    return Action.TURN_LEFT
