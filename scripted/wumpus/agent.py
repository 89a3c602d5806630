"""NanoBot's loop: perceive, deduce, choose a goal, and take one action towards it."""

from ...envs.core.jit import kernel
from ...envs.core.records import Array
from ...envs.core.rng import Rng, below
from ...envs.wumpus.observe import AT
from ...envs.wumpus.state import Action, Percept
from .deduce import learn_field, learn_shot
from .memory import (
    GOLD,
    NOWHERE,
    TRAP,
    WUMPUS,
    Goal,
    Mind,
    Reason,
    is_safe,
    neighbours,
    rule_out,
    spot_count,
    spot_of,
)
from .odds import best_bet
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
from .wumpus_hunt import prowl

MOST_PATIENCE = 8


@kernel
def forget(mind: Mind) -> None:
    mind.brain.is_awake = False
    mind.brain.course.heading = 0


@kernel
def act(mind: Mind, obs: Array, action: Array, rng: Rng) -> None:
    """On a wumpus's seat it plays as `wumpus-hunt`, so that one policy can fill an arena."""
    if obs[AT.is_wumpus]:
        action[0] = prowl(mind.brain.course, obs, rng)
    elif perceives(obs, Percept.DEAD) or perceives(obs, Percept.EXITED):
        action[0] = Action.TURN_LEFT.value
    else:
        perceive(mind, obs, rng)
        action[0] = decide(mind, obs, rng).value


@kernel
def perceives(obs: Array, percept: Percept) -> bool:
    return obs[AT.percepts + percept] > 0


@kernel
def perceive(mind: Mind, obs: Array, rng: Rng) -> None:
    brain = mind.brain
    if not brain.is_awake:
        wake(mind, obs)
    row, col = min(int(obs[AT.row]), brain.height - 1), min(int(obs[AT.col]), brain.width - 1)
    brain.here = spot_of(brain, row, col)
    for heading in range(4):
        if obs[AT.heading + heading]:
            brain.heading = heading
    if obs[AT.at_home]:
        brain.home = brain.here
    if brain.has_gold != (obs[AT.has_gold] > 0):
        brain.goal = Goal.THINK
    brain.has_arrow, brain.has_gold = obs[AT.has_arrow] > 0, obs[AT.has_gold] > 0
    mind_other_hunters(mind, obs, rng)
    if perceives(obs, Percept.SCREAM) or perceives(obs, Percept.SILENCE):
        learn_shot(mind, perceives(obs, Percept.SCREAM))
        brain.goal = Goal.THINK
    scents = (
        TRAP * perceives(obs, Percept.DRAFTY)
        | WUMPUS * perceives(obs, Percept.STINKY)
        | GOLD * perceives(obs, Percept.GLITTER)
    )
    field = mind.beliefs[brain.here]
    brain.is_alarmed = mind.lore.wumpuses_move and scents & ~field.scents & WUMPUS != 0
    is_revisit = field.is_stale and (brain.here == brain.target or not mind.lore.wumpuses_move)
    if not field.is_visited or is_revisit or field.scents != scents:
        learn_field(mind, scents, perceives(obs, Percept.SHINY))
        brain.goal = Goal.THINK


@kernel
def wake(mind: Mind, obs: Array) -> None:
    """At first anything may be anywhere."""
    brain = mind.brain
    brain.is_awake = True
    brain.height, brain.width = int(obs[AT.last_row]) + 1, int(obs[AT.last_col]) + 1
    brain.home = brain.gold = brain.target = brain.blocked = NOWHERE
    brain.goal, brain.wumpuses = Goal.THINK, mind.lore.wumpuses
    brain.clue_count = brain.patience = brain.pause = 0
    for spot in range(spot_count(brain)):
        field = mind.beliefs[spot]
        row, col = divmod(spot, brain.width + 2)
        field.is_wall = not (0 < row <= brain.height and 0 < col <= brain.width)
        field.is_visited = field.is_stale = field.is_listed = field.is_assessed = False
        field.may_hold_carcass = field.was_shot_at = False
        field.maybe = 0 if field.is_wall else TRAP | WUMPUS | GOLD
        field.sure = field.scents = field.clues = 0
        field.reasons[:] = Reason.NONE.value
        if mind.lore.traps == 0:
            rule_out(field, TRAP, Reason.NONE_LEFT)
        if mind.lore.wumpuses == 0:
            rule_out(field, WUMPUS, Reason.NONE_LEFT)


@kernel
def mind_other_hunters(mind: Mind, obs: Array, rng: Rng) -> None:
    """Go round one that is in the way. A pause of random length keeps two from mirroring."""
    brain = mind.brain
    if perceives(obs, Percept.OTHER_AGENT):
        brain.blocked = neighbours(brain, brain.here)[brain.heading]
        brain.patience, brain.goal = 1 + below(rng, MOST_PATIENCE), Goal.THINK
        brain.pause = below(rng, 2) * below(rng, MOST_PATIENCE // 2)
    elif brain.patience > 0:
        brain.patience -= 1
        if brain.patience == 0:
            brain.blocked = NOWHERE
            if brain.goal == Goal.WAIT:
                brain.goal = Goal.THINK


@kernel
def decide(mind: Mind, obs: Array, rng: Rng) -> Action:
    brain = mind.brain
    if obs[AT.at_gold]:
        return Action.PICK_UP_GOLD
    front = neighbours(brain, brain.here)[brain.heading]
    if brain.is_alarmed and brain.has_arrow and not mind.beliefs[front].is_wall:
        return Action.SHOOT  # a wumpus that can move leaves no time to aim
    if brain.pause > 0:
        brain.pause -= 1
        return Action.TURN_LEFT
    if brain.goal == Goal.EXPLORE and brain.here == brain.target:
        brain.goal = Goal.THINK
    is_off_route = cost_from(mind, brain.here, brain.heading) == UNREACHED
    if brain.goal == Goal.THINK or (brain.goal != Goal.WAIT and is_off_route):
        choose_goal(mind, rng)
    if brain.goal == Goal.WAIT:
        return Action.TURN_LEFT
    if brain.goal == Goal.GO_HOME and brain.here == brain.home:
        return Action.LEAVE
    if brain.goal == Goal.SHOOT and front == brain.target:
        return Action.SHOOT
    return next_action(mind, brain.here, brain.heading)


@kernel
def choose_goal(mind: Mind, rng: Rng) -> None:
    brain, lore = mind.brain, mind.lore
    if brain.has_gold and head_for(mind, Goal.GO_HOME, brain.home):
        return
    knows_gold = not brain.has_gold and is_safe(mind.beliefs[brain.gold])
    if knows_gold and head_for(mind, Goal.EXPLORE, brain.gold):
        return
    if head_for(mind, Goal.EXPLORE, best_safe_field(mind)):
        return
    if brain.blocked == NOWHERE:
        frontier_size = list_frontier(mind)
        if lore.gambles and place_bet(mind, frontier_size):
            return
        if brain.has_arrow and head_for(mind, Goal.SHOOT, best_shot(mind, frontier_size)):
            return
        if lore.may_leave_without_gold and head_for(mind, Goal.GO_HOME, brain.home):
            return
    elif step_aside(mind, rng):
        return
    brain.goal, brain.target = Goal.WAIT, NOWHERE


@kernel
def step_aside(mind: Mind, rng: Rng) -> bool:
    """Blocked with no way round, it makes room: the other may need this very field."""
    spot = neighbours(mind.brain, mind.brain.here)[below(rng, 4)]
    return may_step(mind, mind.brain.here, spot) and head_for(mind, Goal.EXPLORE, spot)


@kernel
def place_bet(mind: Mind, frontier_size: int) -> bool:
    """Gamble if the gold that may be won outweighs the life that may be lost."""
    has_arrow = mind.brain.has_arrow
    spot = best_bet(mind, frontier_size, has_arrow)
    field = mind.beliefs[spot]
    risk = field.trap_risk if has_arrow else field.risk
    if (1.0 - risk) * mind.lore.hope < risk - 1e-6:
        return False
    return head_for(mind, Goal.SHOOT if risk < field.risk else Goal.GAMBLE, spot)


@kernel
def head_for(mind: Mind, goal: Goal, target: int) -> bool:
    mind.brain.goal, mind.brain.target = goal, target
    return target != NOWHERE and plan_route(mind, target)
