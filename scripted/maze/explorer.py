"""`explorer`: fetch what it has seen, look at what it has not, and be home in time."""

from ...envs.core.jit import inline_kernel, kernel
from ...envs.core.records import Array
from ...envs.core.rng import Rng
from ...envs.maze.actions import Command
from ...envs.maze.observe import AT
from ...envs.maze.state import NODE_M, NONE, OPENING_M, RADIUS_M
from ...stages.maze.maze import TILE_M
from .driving import HOLE, TOP_SPEED, kind_in_reach, report, send, steer, turn_towards
from .mapping import perceive
from .memory import Goal, Ground, Mind, Wall, cell_at, from_robot, place_of, towards
from .plan import APPROACH_M, SURE_REACH_M, search

#: The way home is allowed this many times as long as a straight run, for its turns.
DETOUR = 1.7
SWAMP_S = 7.0  # more for each swamp that may lie on it
SPARE_S = 4.0
STAND_OFF_M = RADIUS_M + 0.01
STRIDE_M = 0.018  # a little over a step


@kernel
def forget(mind: Mind) -> None:
    brain = mind.brain
    for row in range(mind.walls.shape[0]):
        for column in range(mind.walls.shape[1]):
            mind.walls[row, column] = Wall.NONE.value
            node = mind.nodes[row >> 1, column >> 1]
            node.ground, node.closed = Ground.UNKNOWN.value, 0
    brain.leads = brain.checkpoints = brain.swamps = brain.route = 0
    brain.safe_place, brain.goal = 0j, Goal.NONE
    brain.facing = NONE
    brain.is_stale, brain.is_leaving, brain.could_report = True, False, False


@kernel
def act(mind: Mind, obs: Array, action: Array, rng: Rng) -> None:
    brain, kind = mind.brain, kind_in_reach(obs)
    if brain.goal == Goal.TOKEN and not brain.route and (obs[AT.restarted] or is_at_pit(obs)):
        mind.leads[brain.subject].patience = 0  # the last stretch to it is not safe
    perceive(mind, obs)
    brain.is_leaving |= obs[AT.has_identified] > 0 and is_time_to_leave(mind, obs)
    if kind != NONE:
        brain.goal, brain.route, brain.is_stale = Goal.REPORT, 0, True
        report(mind.lore, obs, action, kind)
        return
    while True:
        choose_goal(mind, obs)
        if not is_settled(mind):
            break
    pursue(mind, obs, action)


@inline_kernel
def is_at_pit(obs: Array) -> bool:
    """Whether a step ahead would end over a hole's opening. A rim is safe, and looks the same."""
    east = obs[AT.position] + obs[AT.heading] * STRIDE_M
    south = obs[AT.position + 1] + obs[AT.heading + 1] * STRIDE_M
    east, south = east - round(east / TILE_M) * TILE_M, south - round(south / TILE_M) * TILE_M
    return obs[HOLE] > 0 and max(abs(east), abs(south)) < OPENING_M / 2


@inline_kernel
def is_time_to_leave(mind: Mind, obs: Array) -> bool:
    length = obs[AT.way_home + 2]
    swamps = min(mind.brain.swamps, length / (2 * NODE_M) + 0.5)
    needed_s = DETOUR * length / TOP_SPEED + SWAMP_S * swamps + SPARE_S
    return obs[AT.clock] * mind.lore.duration_s < needed_s


@inline_kernel
def choose_goal(mind: Mind, obs: Array) -> None:
    """It searches its map only when something has changed."""
    brain, has_frontier = mind.brain, obs[AT.way_to_unseen + 2] > 0
    if brain.is_leaving:
        brain.goal, brain.route = Goal.HOME, 0
        return
    if not brain.is_stale and has_frontier == (brain.goal == Goal.FRONTIER):
        return
    brain.is_stale = False
    if (brain.leads or brain.checkpoints) and search(mind, Goal.TOKEN, SURE_REACH_M):
        return
    brain.goal, brain.route = Goal.FRONTIER if has_frontier else Goal.HOME, 0
    if has_frontier:
        return
    if brain.leads and not mind.lore.is_on_grid and search(mind, Goal.TOKEN, APPROACH_M):
        return
    if brain.is_thorough:
        search(mind, Goal.WALL, 0.0)


@inline_kernel
def is_settled(mind: Mind) -> bool:
    """Strike off a wall that a camera has faced, or a token that has proved out of reach."""
    brain, is_over = mind.brain, False
    if brain.goal == Goal.WALL:
        cell, (ahead, left) = cell_at(mind.walls, brain.target), towards(brain, brain.target)
        is_faced = ahead > abs(left) * (0.99 if mind.lore.is_on_grid else 2.0)
        is_over = mind.walls[cell] == Wall.CHECKED or (is_faced and not brain.route)
        if is_over:
            mind.walls[cell] = Wall.CHECKED.value
    elif brain.goal == Goal.TOKEN and not brain.route:
        lead = mind.leads[brain.subject]
        lead.patience -= 1
        is_over = lead.patience <= 0
    brain.is_stale |= is_over
    return is_over


@inline_kernel
def pursue(mind: Mind, obs: Array, action: Array) -> None:
    lore, brain = mind.lore, mind.brain
    if brain.goal == Goal.HOME and obs[AT.can_exit]:
        send(lore, action, Command.EXIT.value)
    elif brain.goal == Goal.FRONTIER or (brain.goal == Goal.HOME and obs[AT.way_home + 2]):
        way = AT.way_home if brain.goal == Goal.HOME else AT.way_to_unseen
        brain.waypoint = brain.place + from_robot(brain, obs[way], obs[way + 1]) * NODE_M
        steer(lore, action, obs[way], obs[way + 1])
    elif brain.goal == Goal.HOME and abs(brain.place) < NODE_M * 0.75:
        turn_towards(lore, action, 0.0, 1.0)  # it has found nothing, and standing still is fined
    elif brain.goal == Goal.WALL and not brain.route:
        ahead, left = towards(brain, brain.target)
        turn_towards(lore, action, ahead, left)
    else:
        if brain.goal == Goal.HOME:  # it has strayed off the ways that it knows
            brain.waypoint = brain.safe_place
        elif brain.route:
            node = mind.route[brain.route - 1]
            brain.waypoint = place_of(mind.walls, node[0], node[1])
        elif brain.goal == Goal.TOKEN and not lore.is_on_grid:
            brain.waypoint = brain.target + mind.leads[brain.subject].facing * STAND_OFF_M
        else:
            brain.waypoint = place_of(mind.walls, brain.row, brain.column)
        ahead, left = towards(brain, brain.waypoint)
        steer(lore, action, ahead, left)
