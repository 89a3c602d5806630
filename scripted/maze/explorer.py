"""`explorer`: fetch what it has seen, look at what it has not, and be home in time."""

from ...envs.core.jit import inline_kernel, kernel
from ...envs.core.records import Array
from ...envs.core.rng import Rng
from ...envs.maze.actions import Command
from ...envs.maze.observe.sensors import AT
from ...envs.maze.state import NODE_M, NONE, OPENING_M, RADIUS_M
from ...stages.maze.maze import TILE_M
from .driving import HOLE, TOP_SPEED, kind_in_reach, report, send, steer, turn_towards
from .mapping import perceive
from .memory import Goal, Ground, Memory, Wall, cell_at, from_robot, place_of, towards
from .plan import plan_route

#: The way home is allowed this many times as long as a straight run, for its turns.
DETOUR = 1.7
SWAMP_S = 7.0  # more for each swamp that may lie on it
SPARE_S = 4.0
STAND_OFF_M = RADIUS_M + 0.01
ROUNDING_M = 1e-5
#: With less than this share of its battery, it thinks of a contact tile. It keeps a reserve for
#: swamps and surprises, and takes the chance of any that is within a few nodes.
LOW_BATTERY, RESERVE, PASSING_NODES = 0.6, 0.15, 2
RECHARGE_S = 20.0  # for a stop and its detour on the way home
STRIDE_M = 0.018  # a little over a step


@kernel
def reset(memory: Memory) -> None:
    state = memory.state
    for row in range(memory.walls.shape[0]):
        for column in range(memory.walls.shape[1]):
            memory.walls[row, column] = Wall.NONE.value
            node = memory.nodes[row >> 1, column >> 1]
            node.ground, node.closed = Ground.UNKNOWN.value, 0
    state.tokens = state.checkpoints = state.swamps = state.route = 0
    state.safe_place, state.goal = 0j, Goal.NONE
    state.facing = NONE
    state.needs_plan, state.is_leaving, state.could_report = True, False, False
    state.is_recharging = False


@kernel
def act(memory: Memory, obs: Array, action: Array, rng: Rng) -> None:
    state, kind = memory.state, kind_in_reach(obs)
    if state.goal == Goal.TOKEN and not state.route and (obs[AT.restarted] or is_at_pit(obs)):
        memory.tokens[state.token_index].patience = 0  # the last stretch to it is not safe
    perceive(memory, obs)
    state.is_leaving |= obs[AT.has_identified] > 0 and is_time_to_leave(memory, obs)
    if kind != NONE:
        state.goal, state.route, state.needs_plan = Goal.REPORT, 0, True
        report(memory.priors, obs, action, kind)
        return
    while not (memory.priors.battery_drain and plan_recharge(memory, obs)):
        choose_goal(memory, obs)
        if not drop_finished_goal(memory):
            break
    pursue(memory, obs, action)


@inline_kernel
def is_at_pit(obs: Array) -> bool:
    """Whether a step ahead would end over a hole's opening. A rim is safe, and looks the same."""
    east = obs[AT.position] + obs[AT.heading] * STRIDE_M
    south = obs[AT.position + 1] + obs[AT.heading + 1] * STRIDE_M
    east, south = east - round(east / TILE_M) * TILE_M, south - round(south / TILE_M) * TILE_M
    return obs[HOLE] > 0 and max(abs(east), abs(south)) < OPENING_M / 2


@inline_kernel
def is_time_to_leave(memory: Memory, obs: Array) -> bool:
    length = obs[AT.way_home + 2]
    swamps = min(memory.state.swamps, length / (2 * NODE_M) + 0.5)
    needed_s = DETOUR * length / TOP_SPEED + SWAMP_S * swamps + SPARE_S
    needed_s += RECHARGE_S if memory.priors.battery_drain else 0.0
    return obs[AT.clock] * memory.priors.duration_s < needed_s


@kernel
def plan_recharge(memory: Memory, obs: Array) -> bool:
    """Head for a contact tile if the battery calls for it, or home if none is known."""
    state, battery = memory.state, obs[AT.lidar + memory.priors.beams]
    per_m = DETOUR / TOP_SPEED * memory.priors.battery_drain / 100
    gets_home = battery > obs[AT.way_home + 2] * per_m + RESERVE
    is_homeward = state.is_leaving or state.goal == Goal.HOME
    if battery > (0.99 if state.is_recharging else LOW_BATTERY) or (is_homeward and gets_home):
        state.needs_plan |= state.is_recharging
        state.is_recharging = False
        return False
    state.needs_plan = True  # the search takes the place of its route
    if not plan_route(memory, Goal.CONTACT, 0.0):
        state.is_leaving |= not gets_home and obs[AT.has_identified] > 0
        return False
    state.is_recharging |= battery < state.route * NODE_M * per_m + RESERVE
    state.is_recharging |= state.route <= PASSING_NODES or is_homeward
    state.goal = Goal.CONTACT if state.is_recharging else state.goal
    return state.is_recharging


@inline_kernel
def choose_goal(memory: Memory, obs: Array) -> None:
    """Take the first goal that applies. The map is searched only when something has changed."""
    state, has_frontier = memory.state, obs[AT.way_to_unseen + 2] > 0
    if state.is_leaving:
        state.goal, state.route = Goal.HOME, 0
        return
    if not state.needs_plan and has_frontier == (state.goal == Goal.FRONTIER):
        return
    state.needs_plan, reach = False, memory.priors.reach_m
    if (state.tokens or state.checkpoints) and plan_route(memory, Goal.TOKEN, reach - ROUNDING_M):
        return
    state.goal, state.route = Goal.FRONTIER if has_frontier else Goal.HOME, 0
    if has_frontier:
        return
    # Off the grid, a token that no node reaches is approached straight from a node nearby.
    is_free = not memory.priors.is_on_grid
    if state.tokens and is_free and plan_route(memory, Goal.TOKEN, reach + NODE_M):
        return
    if state.is_thorough:
        plan_route(memory, Goal.WALL, 0.0)


@inline_kernel
def drop_finished_goal(memory: Memory) -> bool:
    """Give up a wall that a camera has faced, or a token out of reach. Return whether it did."""
    state, is_over = memory.state, False
    if state.goal == Goal.WALL:
        cell, (ahead, left) = cell_at(memory.walls, state.target), towards(state, state.target)
        is_faced = ahead > abs(left) * (0.99 if memory.priors.is_on_grid else 2.0)
        is_over = memory.walls[cell] == Wall.CHECKED or (is_faced and not state.route)
        if is_over:
            memory.walls[cell] = Wall.CHECKED.value
    elif state.goal == Goal.TOKEN and not state.route:
        token = memory.tokens[state.token_index]
        token.patience -= 1
        is_over = token.patience <= 0
    state.needs_plan |= is_over
    return is_over


@inline_kernel
def pursue(memory: Memory, obs: Array, action: Array) -> None:
    """Write the action that leads to the goal."""
    priors, state = memory.priors, memory.state
    if state.goal == Goal.HOME and obs[AT.can_exit]:
        send(priors, action, Command.EXIT.value)
    elif state.goal == Goal.FRONTIER or (state.goal == Goal.HOME and obs[AT.way_home + 2]):
        way = AT.way_home if state.goal == Goal.HOME else AT.way_to_unseen
        state.waypoint = state.place + from_robot(state, obs[way], obs[way + 1]) * NODE_M
        steer(priors, action, obs[way], obs[way + 1])
    elif state.goal == Goal.HOME and abs(state.place) < NODE_M * 0.75:
        turn_towards(priors, action, 0.0, 1.0)  # it has found nothing, and standing still is fined
    elif state.goal == Goal.CONTACT and not state.route:
        send(priors, action, Command.NONE.value)
    elif state.goal == Goal.WALL and not state.route:
        ahead, left = towards(state, state.target)
        turn_towards(priors, action, ahead, left)
    else:
        if state.goal == Goal.HOME:  # it has strayed off the ways that it knows
            state.waypoint = state.safe_place
        elif state.route:
            node = memory.route[state.route - 1]
            state.waypoint = place_of(memory.walls, node[0], node[1])
        elif state.goal == Goal.TOKEN and not priors.is_on_grid:
            state.waypoint = state.target + memory.tokens[state.token_index].facing * STAND_OFF_M
        else:
            state.waypoint = place_of(memory.walls, state.row, state.column)
        ahead, left = towards(state, state.waypoint)
        steer(priors, action, ahead, left)
