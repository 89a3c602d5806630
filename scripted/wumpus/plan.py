"""Where NanoBot goes next, and how it gets there."""

from ...envs.core.jit import kernel
from ...envs.wumpus.state import HAZARDS, Action
from .memory import GOLD, NOWHERE, WUMPUS, Mind, is_safe, neighbours

UNREACHED = 2**31 - 1
MOST_GAIN = 5  # the field itself and its four neighbours


@kernel
def may_step(mind: Mind, origin: int, spot: int) -> bool:
    """Where wumpuses move, new ground is entered only from a field that does not stink now."""
    field = mind.beliefs[spot]
    is_chancy = mind.lore.wumpuses_move and mind.beliefs[origin].scents & WUMPUS != 0
    if is_chancy and not field.is_visited and not field.was_shot_at:
        return False
    return is_safe(field) and spot != mind.brain.blocked


@kernel
def information(mind: Mind, spot: int) -> int:
    """What a visit would teach: one for each neighbour in doubt, and one if gold may be there."""
    field = mind.beliefs[spot]
    if field.is_visited and not field.is_stale:
        return 0
    gain = int(field.maybe & GOLD != 0 or mind.brain.home == NOWHERE)
    doubts = WUMPUS if field.is_visited else HAZARDS | GOLD
    for beside in neighbours(mind.brain, spot):
        gain += (mind.beliefs[beside].maybe ^ mind.beliefs[beside].sure) & doubts != 0
    return gain


@kernel
def best_safe_field(mind: Mind) -> int:
    """Rank the safe fields by their information, less their distance.

    If none is worth a visit, `mind.queue` is left holding every field in reach, nearest first.
    """
    brain, beliefs, queue = mind.brain, mind.beliefs, mind.queue
    brain.survey_stamp += 1
    beliefs[brain.here].survey_stamp, beliefs[brain.here].distance = brain.survey_stamp, 0
    queue[0], brain.surveyed = brain.here, 1
    best, best_rank, done = NOWHERE, -UNREACHED, 0
    while done < brain.surveyed and MOST_GAIN - beliefs[queue[done]].distance > best_rank:
        origin = queue[done]
        done += 1
        for quarters in (0, 1, 3, 2):  # of equal ranks, the one that takes fewest turns
            spot = neighbours(brain, origin)[(brain.heading + quarters) % 4]
            field = beliefs[spot]
            if field.survey_stamp == brain.survey_stamp or not may_step(mind, origin, spot):
                continue
            field.survey_stamp, field.distance = brain.survey_stamp, beliefs[origin].distance + 1
            queue[brain.surveyed] = spot
            brain.surveyed += 1
            gain = information(mind, spot)
            if gain > 0 and gain - field.distance > best_rank:
                best, best_rank = spot, gain - field.distance
    return best


@kernel
def list_frontier(mind: Mind) -> int:
    """Put the unvisited fields that border the surveyed ones in `mind.frontier`; count them."""
    brain, count = mind.brain, 0
    for origin in mind.queue[: brain.surveyed]:
        for spot in neighbours(brain, origin):
            field = mind.beliefs[spot]
            is_new = field.survey_stamp != brain.survey_stamp and spot != brain.blocked
            if is_new and field.maybe & HAZARDS:
                field.survey_stamp = brain.survey_stamp
                mind.frontier[count] = spot
                count += 1
    return count


@kernel
def best_shot(mind: Mind, frontier_size: int) -> int:
    """Find a field that only a wumpus makes unsafe: hit or miss, the arrow opens it."""
    best, best_rank = NOWHERE, -1
    for spot in mind.frontier[:frontier_size]:
        field = mind.beliefs[spot]
        rank = information(mind, spot) + MOST_GAIN * (field.sure & WUMPUS != 0)
        if field.maybe & HAZARDS == WUMPUS and rank > best_rank:
            best, best_rank = spot, rank
    return best


@kernel
def plan_route(mind: Mind, target: int) -> bool:
    """Dijkstra's search, outward from the target until it meets NanoBot.

    A node is a field and a heading. Every action costs one, so a plain queue keeps the order.
    """
    brain, queue = mind.brain, mind.queue
    brain.route_stamp += 1
    done = queued = 0
    for heading in range(4):
        queued = reach(mind, target, heading, 0, queued)
    while done < queued and cost_from(mind, brain.here, brain.heading) == UNREACHED:
        spot, heading = queue[done] // 4, queue[done] % 4
        cost = cost_from(mind, spot, heading) + 1
        done += 1
        behind = neighbours(brain, spot)[(heading + 2) % 4]
        is_dared = spot == target and not is_safe(mind.beliefs[target])
        if is_safe(mind.beliefs[behind]) and (is_dared or may_step(mind, behind, spot)):
            queued = reach(mind, behind, heading, cost, queued)
        queued = reach(mind, spot, (heading + 1) % 4, cost, queued)
        queued = reach(mind, spot, (heading + 3) % 4, cost, queued)
    return cost_from(mind, brain.here, brain.heading) != UNREACHED


@kernel
def reach(mind: Mind, spot: int, heading: int, cost: int, queued: int) -> int:
    field = mind.beliefs[spot]
    if field.route_stamp != mind.brain.route_stamp:
        field.route_stamp = mind.brain.route_stamp
        field.costs[:] = UNREACHED
    if field.costs[heading] != UNREACHED:
        return queued
    field.costs[heading] = cost
    mind.queue[queued] = 4 * spot + heading
    return queued + 1


@kernel
def cost_from(mind: Mind, spot: int, heading: int) -> int:
    field = mind.beliefs[spot]
    return field.costs[heading] if field.route_stamp == mind.brain.route_stamp else UNREACHED


@kernel
def next_action(mind: Mind, spot: int, heading: int) -> Action:
    """Follow the search back: take the action that lowers the cost."""
    cost, front = cost_from(mind, spot, heading), neighbours(mind.brain, spot)[heading]
    is_dared = front == mind.brain.target and not is_safe(mind.beliefs[front])
    if cost_from(mind, front, heading) < cost and (is_dared or may_step(mind, spot, front)):
        return Action.MOVE
    if cost_from(mind, spot, (heading + 3) % 4) < cost:
        return Action.TURN_RIGHT
    return Action.TURN_LEFT
