"""The whole NanoBot: the deduction agent says where to go, and the driver takes it there.

It knows its place only by counting its moves.
"""

import math
from collections import namedtuple
from typing import TYPE_CHECKING, Annotated

import numpy as np

from ...envs.core.jit import kernel
from ...envs.core.records import Array, Int32, Record
from ...envs.core.rng import Rng
from ...envs.wumpus.actions import STOP
from ...envs.wumpus.config import MAX_FLOOR_SIDE
from ...envs.wumpus.geometry.grid import ahead, turned
from ...envs.wumpus.observe import AT, PERCEPTS
from ...envs.wumpus.rules import TURN_BY_ACTION
from ...envs.wumpus.sensors.readings import READING, questions_left
from ...envs.wumpus.state import Action, Percept
from ...envs.wumpus.wheels.body import MOST_DUTY, QUARTER_TURN_TICKS, Command, Scent
from . import agent
from .driving import Driver, Phase, begin, begin_move, duties, is_standing
from .memory import Goal, Memory

# What each bit of the scent byte is called in the cave.
SCENTS = np.array([Percept.DRAFTY, Percept.STINKY, Percept.GLITTER, Percept.SHINY])
UNASKED = -1


class Log(Record):
    """The pose that its moves add up to, and each square's scent byte, or `UNASKED`."""

    has_started: bool
    has_just_shot: bool
    row: Int32
    col: Int32
    heading: Int32
    scents: Annotated[Array, (np.int8, (MAX_FLOOR_SIDE, MAX_FLOOR_SIDE))]


if TYPE_CHECKING:

    class RobotMemory(Memory):
        log: Log
        driver: Driver
        percepts: Array  # what the agent is told, as a `percepts` observation

else:
    RobotMemory = namedtuple("RobotMemory", [*Memory._fields, "log", "driver", "percepts"])


@kernel
def forget(memory: RobotMemory) -> None:
    agent.forget(memory)
    memory.log.has_started = memory.log.has_just_shot = False
    begin(memory.driver, Phase.STAND, 0, 0)


@kernel
def act(memory: RobotMemory, obs: Array, action: Array, rng: Rng) -> None:
    """Whenever it stands, it learns the scents, and then lets the agent choose an action."""
    command = Command.NONE
    if is_standing(memory.driver):
        command = Command.ASK
        if is_done_asking(memory.log, obs):
            choice = choose_action(memory, memory.log, memory.percepts, obs, rng)
            command = carry_out(memory.driver, choice)
    for side, duty in enumerate(duties(memory.driver, obs)):
        action[side] = STOP + round(min(max(duty, -MOST_DUTY), MOST_DUTY))
    action[2] = command.value


@kernel
def is_done_asking(log: Log, obs: Array) -> bool:
    """Where questions are counted, it spends one only on a new square, or after a shot."""
    if obs[READING.is_answered] or questions_left(obs) == 0:
        return True
    recalls = log.has_started and log.scents[log.row, log.col] != UNASKED
    return recalls and not log.has_just_shot and questions_left(obs) < math.inf


@kernel
def choose_action(memory: Memory, log: Log, percepts: Array, obs: Array, rng: Rng) -> Action:
    """Let the agent choose one of the cave's actions, and count it as done."""
    update_log(memory, log, obs)
    write_percepts(memory, log, percepts, obs)
    agent.perceive(memory, percepts, rng)
    action = agent.decide(memory, percepts, rng)
    log.has_just_shot = action == Action.SHOOT
    if memory.status.goal == Goal.WAIT and action == Action.TURN_LEFT:
        return Action.LEAVE  # which takes no motion: with nothing to do, it stays put
    if action == Action.MOVE:
        log.row, log.col = ahead(log.row, log.col, log.heading)
    log.heading = turned(log.heading, TURN_BY_ACTION[action.value])
    return action


@kernel
def update_log(memory: Memory, log: Log, obs: Array) -> None:
    """Note an answer. If it shows that the only wumpus is dead, no square stinks any more."""
    if not log.has_started:
        log.has_started = True
        log.row, log.col = int(obs[READING.start]), int(obs[READING.start + 1])
        log.heading = int(obs[READING.start_heading : READING.start_heading + 4].argmax())
        log.scents[:] = UNASKED
    if obs[READING.is_answered]:
        log.scents[log.row, log.col] = 0
        for bit in range(len(SCENTS)):
            log.scents[log.row, log.col] |= int(obs[READING.scent + bit]) << bit
    elif log.scents[log.row, log.col] == UNASKED:  # out of questions, it hopes, and turns home
        log.scents[log.row, log.col] = Scent.GOLD.value | Scent.BREEZE.value
    is_clear = not log.scents[log.row, log.col] & Scent.STENCH
    if log.has_just_shot and is_clear and memory.priors.wumpuses == 1:
        for row in range(MAX_FLOOR_SIDE):
            for col in range(MAX_FLOOR_SIDE):
                if log.scents[row, col] != UNASKED:
                    log.scents[row, col] &= ~Scent.STENCH.value


@kernel
def write_percepts(memory: Memory, log: Log, percepts: Array, obs: Array) -> None:
    """Tell the agent the scent byte and the counted pose, as the cave would."""
    percepts[:] = 0
    flags = percepts[AT.percepts : AT.percepts + PERCEPTS]
    for bit, percept in enumerate(SCENTS):
        flags[percept] = log.scents[log.row, log.col] >> bit & 1
    flags[Percept.GOLD_FOUND.value] = flags[Percept.SHINY.value]
    if log.has_just_shot:
        # It hears no scream. A stench that lingers shows a miss only if there is just one wumpus.
        has_missed = flags[Percept.STINKY.value] and memory.priors.wumpuses == 1
        flags[Percept.SILENCE.value if has_missed else Percept.SCREAM.value] = True
    percepts[AT.row], percepts[AT.col], percepts[AT.heading + log.heading] = log.row, log.col, 1
    percepts[AT.last_row], percepts[AT.last_col] = obs[READING.board], obs[READING.board + 1]
    percepts[AT.given_arrow] = obs[READING.has_arrow] > 0


@kernel
def carry_out(driver: Driver, action: Action) -> Command:
    """Begin the motion for one of the cave's actions, if it takes any."""
    if action == Action.MOVE:
        begin_move(driver)
    elif action in (Action.TURN_LEFT, Action.TURN_RIGHT):
        is_left = action == Action.TURN_LEFT
        begin(driver, Phase.TURN, QUARTER_TURN_TICKS if is_left else -QUARTER_TURN_TICKS, 0)
    return Command.SHOOT if action == Action.SHOOT else Command.NONE
