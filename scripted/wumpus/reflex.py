"""`reflex`: the best shortcuts that we could find without a memory, one for each observation."""

from typing import NamedTuple

from ...envs.core.jit import kernel
from ...envs.core.records import Array
from ...envs.core.rng import Rng, below, uniform
from ...envs.wumpus.actions import STOP
from ...envs.wumpus.geometry.grid import ABOUT, LEFT, RIGHT, STRAIGHT, ahead
from ...envs.wumpus.observe import AT
from ...envs.wumpus.sensors.readings import READING
from ...envs.wumpus.sensors.window import is_marked
from ...envs.wumpus.state import Action, Note, Percept
from ...envs.wumpus.wheels.body import Command
from .agent import perceives


class NoMemory(NamedTuple):
    daring: Array  # for `stumble`: its chance of stepping on from a scent


@kernel
def forget(memory: NoMemory) -> None:
    """There is nothing to forget."""


@kernel
def smells_danger(obs: Array) -> bool:
    return perceives(obs, Percept.DRAFTY) or perceives(obs, Percept.STINKY)


@kernel
def towards(turn: int) -> Action:
    if turn == STRAIGHT:
        return Action.MOVE
    return Action.TURN_RIGHT if turn == RIGHT else Action.TURN_LEFT


@kernel
def avoid_scents(memory: NoMemory, obs: Array, action: Array, rng: Rng) -> None:
    action[0] = cautious_action(obs, rng).value


@kernel
def cautious_action(obs: Array, rng: Rng) -> Action:
    """Never enter new ground from a scent. It reads the notes and the way home in `memory`."""
    window = obs[AT.window :]
    if obs[AT.at_gold] or (obs[AT.has_gold] and obs[AT.at_home]):
        return Action.PICK_UP_GOLD if obs[AT.at_gold] else Action.LEAVE
    for turn in (STRAIGHT, LEFT, RIGHT, ABOUT):
        down, across = ahead(0, 0, turn)
        is_old = is_marked(window, down, across, Note.VISITED)
        is_new = not is_old and not is_marked(window, down, across, Note.WALL)
        if obs[AT.way_home + turn] if obs[AT.has_gold] else is_new and not smells_danger(obs):
            return towards(turn)
    if is_marked(window, -1, 0, Note.VISITED) and uniform(rng) < 0.85:
        return Action.MOVE
    may_go_left = is_marked(window, 0, -1, Note.VISITED)
    may_go_right = is_marked(window, 0, 1, Note.VISITED)
    return towards(RIGHT if may_go_right and (not may_go_left or below(rng, 2)) else LEFT)


@kernel
def stumble(memory: NoMemory, obs: Array, action: Array, rng: Rng) -> None:
    """From percepts alone: walk at random, take any gold, and try to leave on every field."""
    was_answered = perceives(obs, Percept.NOT_ALLOWED) or perceives(obs, Percept.GOLD_FOUND)
    if perceives(obs, Percept.BUMP):
        choice = Action.TURN_LEFT
    elif not was_answered:
        choice = Action.PICK_UP_GOLD if perceives(obs, Percept.SHINY) else Action.LEAVE
    elif perceives(obs, Percept.STINKY) and uniform(rng) < 0.2:
        choice = Action.SHOOT
    else:
        is_wary = smells_danger(obs) or perceives(obs, Percept.GOLD_FOUND)
        turns = 1 - memory.daring[0] if is_wary else 0.4
        choice = Action.TURN_LEFT if uniform(rng) < turns else Action.MOVE
    action[0] = choice.value


@kernel
def shuttle(memory: NoMemory, obs: Array, action: Array, rng: Rng) -> None:
    """On wheels: drive out until a scent, reverse to the start, turn a little, and go again.

    The encoders stand in for a memory. Their sum says how far out it is, their difference where it
    points, and their speeds what it was doing.
    """
    left, right = obs[READING.encoders], obs[READING.encoders + 1]
    left_speed, right_speed = obs[READING.speeds], obs[READING.speeds + 1]
    is_out = 0.02 < (left + right) % 1 < 0.9
    is_far = is_out and (left + right) % 1 > 0.7
    is_wary = obs[READING.scent] or obs[READING.scent + 1] or obs[READING.scent + 3] or is_far
    bearing = (left - right + 0.35) % 1 - 0.35  # a quarter turn to the right is about 0.3
    ahead, spin = 50, 0
    if is_out and (is_wary or left_speed + right_speed < 0):
        ahead = -50
    elif not is_out and left_speed + right_speed < 0:
        ahead, spin = 0, 40 if bearing < 0.15 else -40
    elif not is_out and abs(left_speed - right_speed) > 0.1 and -0.01 < bearing < 0.29:
        ahead, spin = (0, 40 if left_speed > right_speed else -40) if below(rng, 150) else (70, 0)
    action[0], action[1] = STOP + ahead + spin, min(STOP + round(1.04 * (ahead - spin)), 2 * STOP)
    action[2] = Command.ASK.value


@kernel
def dash(memory: NoMemory, obs: Array, action: Array, rng: Rng) -> None:
    """For far gold: creep out a little to the right, and at a random moment reverse for good.

    It creeps so that one step's braking reverses the wheels, whose speeds stand in for a memory.
    """
    bearing = (obs[READING.encoders] - obs[READING.encoders + 1] + 0.5) % 1 - 0.5
    ahead, spin = 28, round(min(max(400 * (0.1 - bearing), -8), 8))
    if obs[READING.speeds] + obs[READING.speeds + 1] < 0:
        ahead = -40
    elif uniform(rng) < 0.0007:
        ahead, spin = -67, 0
    action[0], action[1] = STOP + ahead + spin, STOP + round(1.04 * (ahead - spin))
