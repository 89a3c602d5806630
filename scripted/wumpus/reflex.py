"""`reflex`: the best shortcuts that we could find without a memory, one for each observation."""

from typing import NamedTuple

from ...envs.core.jit import kernel
from ...envs.core.records import Array
from ...envs.core.rng import Rng, below, uniform
from ...envs.wumpus.geometry.grid import ABOUT, LEFT, RIGHT, STRAIGHT, ahead
from ...envs.wumpus.observe import AT
from ...envs.wumpus.sensors.window import is_marked
from ...envs.wumpus.state import Action, Note, Percept
from .agent import perceives


class NoMemory(NamedTuple):
    unused: Array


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
    if is_marked(window, -1, 0, Note.VISITED) and uniform(rng) < 0.8:
        return Action.MOVE
    return towards(LEFT if below(rng, 2) else RIGHT)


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
        choice = Action.TURN_LEFT if uniform(rng) < (0.6 if is_wary else 0.4) else Action.MOVE
    action[0] = choice.value
