"""NanoBot's loop: perceive, deduce, choose a goal, and take one action towards it."""

from ...envs.core.jit import kernel
from ...envs.core.records import Array
from ...envs.core.rng import Rng, below
from ...envs.wumpus.observe import AT, PERCEPTS_SIZE
from ...envs.wumpus.state import Action, Percept
from .counting import rule_out_by_counting
from .deduce import learn_field, learn_shot
from .memory import (
    GOLD,
    NOWHERE,
    TRAP,
    WUMPUS,
    Goal,
    Memory,
    Reason,
    Status,
    cell_count,
    cell_of,
    is_safe,
    neighbours,
    place_of,
    rule_out,
)
from .plan import (
    UNREACHED,
    best_safe_field,
    best_shot,
    cost_from,
    list_frontier,
    may_step,
    next_action,
    plan_route,
)
from .risk import safest_gamble
from .wumpus_hunt import choose_heading

MOST_PATIENCE = 8  # rounds


@kernel
def forget(memory: Memory) -> None:
    memory.status.has_started = False
    memory.status.roaming.heading = 0


@kernel
def act(memory: Memory, obs: Array, action: Array, rng: Rng) -> None:
    """Choose an action. On a wumpus's seat, play as `wumpus-hunt`, so as to fill any arena."""
    if obs[AT.is_wumpus]:
        action[0] = choose_heading(memory.status.roaming, obs, rng)
    elif perceives(obs, Percept.DEAD) or perceives(obs, Percept.EXITED):
        action[0] = Action.TURN_LEFT.value
    else:
        perceive(memory, obs, rng)
        action[0] = decide(memory, obs, rng).value


@kernel
def perceives(obs: Array, percept: Percept) -> bool:
    return obs[AT.percepts + percept] > 0


@kernel
def scented_things(obs: Array) -> int:
    """The things whose scent is in an observation, as `Thing` flags."""
    things = 0
    if perceives(obs, Percept.DRAFTY):
        things |= TRAP
    if perceives(obs, Percept.STINKY):
        things |= WUMPUS
    if perceives(obs, Percept.GLITTER):
        things |= GOLD
    return things


@kernel
def perceive(memory: Memory, obs: Array, rng: Rng) -> None:
    """Bring the pose, the inventory and the beliefs up to date with an observation."""
    status = memory.status
    if not status.has_started:
        start_episode(memory, obs)
    row, col = min(int(obs[AT.row]), status.height - 1), min(int(obs[AT.col]), status.width - 1)
    status.here = cell_of(status, row, col)
    for heading in range(4):
        if obs[AT.heading + heading]:
            status.heading = heading
    had_gold = status.has_gold
    take_stock(status, obs)
    if status.has_gold != had_gold:
        status.goal = Goal.THINK
    avoid_other_hunters(memory, obs, rng)
    if perceives(obs, Percept.SCREAM) or perceives(obs, Percept.SILENCE):
        learn_shot(memory, perceives(obs, Percept.SCREAM))
        status.goal = Goal.THINK
    scents = scented_things(obs)
    belief = memory.beliefs[status.here]
    is_new_stench = scents & WUMPUS != 0 and not belief.scents & WUMPUS
    status.is_alarmed = memory.priors.wumpuses_move and is_new_stench
    came_to_check = status.here == status.target or not memory.priors.wumpuses_move
    is_revisit = belief.is_stale and came_to_check
    if not belief.is_visited or is_revisit or belief.scents != scents:
        learn_field(memory, scents, perceives(obs, Percept.SHINY))
        status.goal = Goal.THINK


@kernel
def take_stock(status: Status, obs: Array) -> None:
    """Note its home and what it carries. From percepts alone, it has to keep count itself."""
    if len(obs) > PERCEPTS_SIZE:
        is_home = obs[AT.at_home] > 0
        status.has_arrow, status.has_gold = obs[AT.has_arrow] > 0, obs[AT.has_gold] > 0
    else:
        is_home = status.home == NOWHERE
        if perceives(obs, Percept.SCREAM) or perceives(obs, Percept.SILENCE):
            status.has_arrow = False
        if perceives(obs, Percept.GOLD_FOUND):
            status.has_gold = True
    if is_home:
        status.home = status.here


@kernel
def start_episode(memory: Memory, obs: Array) -> None:
    """Start an episode with the belief that anything may be anywhere."""
    status = memory.status
    status.has_started, status.has_arrow, status.has_gold = True, obs[AT.given_arrow] > 0, False
    status.height, status.width = int(obs[AT.last_row]) + 1, int(obs[AT.last_col]) + 1
    status.home = status.gold = status.target = status.blocked = NOWHERE
    status.goal, status.wumpuses = Goal.THINK, memory.priors.wumpuses
    status.clue_count = status.patience = status.pause = 0
    for cell in range(cell_count(status)):
        belief = memory.beliefs[cell]
        row, col = place_of(status, cell)
        belief.is_wall = not (0 <= row < status.height and 0 <= col < status.width)
        belief.is_visited = belief.is_stale = belief.is_listed = belief.is_assessed = False
        belief.may_hold_carcass = belief.was_shot_at = False
        belief.maybe = 0 if belief.is_wall else TRAP | WUMPUS | GOLD
        belief.sure = belief.scents = belief.clues = 0
        belief.reasons[:] = Reason.NONE.value
        if memory.priors.traps == 0:
            rule_out(belief, TRAP, Reason.NONE_LEFT)
        if memory.priors.wumpuses == 0:
            rule_out(belief, WUMPUS, Reason.NONE_LEFT)


@kernel
def avoid_other_hunters(memory: Memory, obs: Array, rng: Rng) -> None:
    """Go round a hunter that is in the way. A random pause keeps two from mirroring each other."""
    status = memory.status
    if perceives(obs, Percept.OTHER_AGENT):
        status.blocked = neighbours(status, status.here)[status.heading]
        status.patience, status.goal = 1 + below(rng, MOST_PATIENCE), Goal.THINK
        status.pause = below(rng, 2) * below(rng, MOST_PATIENCE // 2)
    elif status.patience > 0:
        status.patience -= 1
        if status.patience == 0:
            status.blocked = NOWHERE
            if status.goal == Goal.WAIT:
                status.goal = Goal.THINK


@kernel
def decide(memory: Memory, obs: Array, rng: Rng) -> Action:
    """The next action towards the goal. If the goal is reached or lost, choose a new one first."""
    status = memory.status
    if perceives(obs, Percept.SHINY) and not status.has_gold:
        return Action.PICK_UP_GOLD
    front = neighbours(status, status.here)[status.heading]
    if status.is_alarmed and status.has_arrow and not memory.beliefs[front].is_wall:
        return Action.SHOOT  # a wumpus that can move leaves no time to aim
    if status.pause > 0:
        status.pause -= 1
        return Action.TURN_LEFT
    if status.goal == Goal.EXPLORE and status.here == status.target:
        status.goal = Goal.THINK
    is_off_route = cost_from(memory, status.here, status.heading) == UNREACHED
    if status.goal == Goal.THINK or (status.goal != Goal.WAIT and is_off_route):
        choose_goal(memory, rng)
    if status.goal == Goal.WAIT:
        return Action.TURN_LEFT
    if status.goal == Goal.GO_HOME and status.here == status.home:
        return Action.LEAVE
    if status.goal == Goal.SHOOT and front == status.target:
        return Action.SHOOT
    return next_action(memory, status.here, status.heading)


@kernel
def choose_goal(memory: Memory, rng: Rng) -> None:
    """Take the first goal that has a route: home, the gold, a safe field, a gamble or a shot."""
    status, priors = memory.status, memory.priors
    if status.has_gold and head_for(memory, Goal.GO_HOME, status.home):
        return
    knows_gold = not status.has_gold and is_safe(memory.beliefs[status.gold])
    if knows_gold and head_for(memory, Goal.EXPLORE, status.gold):
        return
    if head_for(memory, Goal.EXPLORE, best_safe_field(memory)):
        return
    if status.blocked == NOWHERE:
        frontier_size = list_frontier(memory)
        if priors.gambles and try_gamble(memory, frontier_size):
            return
        while not priors.gambles and rule_out_by_counting(memory, frontier_size):
            if head_for(memory, Goal.EXPLORE, best_safe_field(memory)):
                return
            frontier_size = list_frontier(memory)
        if status.has_arrow and head_for(memory, Goal.SHOOT, best_shot(memory, frontier_size)):
            return
        if priors.may_leave_without_gold and head_for(memory, Goal.GO_HOME, status.home):
            return
    elif step_aside(memory, rng):
        return
    status.goal, status.target = Goal.WAIT, NOWHERE


@kernel
def step_aside(memory: Memory, rng: Rng) -> bool:
    """Make room for a hunter that blocks the only way, since it may need this very field."""
    cell = neighbours(memory.status, memory.status.here)[below(rng, 4)]
    return may_step(memory, memory.status.here, cell) and head_for(memory, Goal.EXPLORE, cell)


@kernel
def try_gamble(memory: Memory, frontier_size: int) -> bool:
    """Gamble if the gold that may be won outweighs the life that may be lost."""
    has_arrow = memory.status.has_arrow
    cell = safest_gamble(memory, frontier_size, has_arrow)
    belief = memory.beliefs[cell]
    risk = belief.trap_risk if has_arrow else belief.risk
    if (1.0 - risk) * memory.priors.win_chance < risk - 1e-6:
        return False
    return head_for(memory, Goal.SHOOT if risk < belief.risk else Goal.GAMBLE, cell)


@kernel
def head_for(memory: Memory, goal: Goal, target: int) -> bool:
    """Set a goal, and return whether there is a route to its target."""
    memory.status.goal, memory.status.target = goal, target
    return target != NOWHERE and plan_route(memory, target)
