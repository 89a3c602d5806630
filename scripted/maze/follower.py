"""`wall-follower`: keep a wall on the right, and report whatever comes within reach."""

from typing import NamedTuple

from ...envs.core.jit import inline_kernel, kernel
from ...envs.core.records import Array, Record
from ...envs.core.rng import Rng
from ...envs.maze.actions import Command, Move
from ...envs.maze.observe.sensors import AT
from ...envs.maze.sensors.robot_map import BLOCKED
from ...envs.maze.state import NONE
from .driving import HOLE, Priors, kind_in_reach, patch_at, report, send, set_wheels

FRONT_RIGHT, DIAGONAL, RIGHT, FRONT_LEFT = (AT.distance + sensor for sensor in (0, 1, 2, 7))
# As the distance sensors read a wall, which is 2.8 times its distance.
TOO_NEAR, KEPT_GAP, OUT_OF_TOUCH = 0.06, 0.11, 0.2
LOST_STEPS = 30  # more than half a circle round a wall's end
TURNING_AWAY_STEPS = 3  # a little over a quarter turn
LEAVING_CLOCK = 0.5


class FollowerState(Record):
    steps_without_wall: int
    steps_turning_away: int  # the steps left of a turn away from a hole


class FollowerMemory(NamedTuple):
    priors: Priors
    state: FollowerState


@kernel
def reset(memory: FollowerMemory) -> None:
    memory.state.steps_without_wall, memory.state.steps_turning_away = LOST_STEPS, 0


@kernel
def act(memory: FollowerMemory, obs: Array, action: Array, rng: Rng) -> None:
    """Report, follow the wall, or exit on passing the start in the second half of the game."""
    priors, kind = memory.priors, kind_in_reach(obs)
    if kind != NONE:
        report(priors, obs, action, kind)
    elif obs[AT.can_exit] and obs[AT.clock] < LEAVING_CLOCK:
        send(priors, action, Command.EXIT.value)
    elif priors.is_on_grid:
        action[0] = choose_move(obs)
    else:
        drive(memory.state, obs, action)


@inline_kernel
def choose_move(obs: Array) -> int:
    has_turned = obs[AT.wheels] != obs[AT.wheels + 1]
    has_wall_ended = patch_at(obs, -1, 1, BLOCKED) > patch_at(obs, 0, 1, BLOCKED)
    if has_wall_ended and not has_turned:
        return Move.RIGHT.value
    return Move.FORWARD.value if obs[AT.way_ahead] else Move.LEFT.value


@inline_kernel
def drive(state: FollowerState, obs: Array, action: Array) -> None:
    is_in_touch = min(obs[DIAGONAL], obs[RIGHT]) < OUT_OF_TOUCH
    state.steps_without_wall = 0 if is_in_touch else state.steps_without_wall + 1
    state.steps_turning_away = (
        TURNING_AWAY_STEPS if obs[HOLE] else max(state.steps_turning_away - 1, 0)
    )
    if state.steps_turning_away or min(obs[FRONT_LEFT], obs[FRONT_RIGHT]) < TOO_NEAR:
        set_wheels(action, -1.0, 1.0)
    elif state.steps_without_wall > LOST_STEPS:
        set_wheels(action, 1.0, 1.0)
    else:
        turn = min(max(1 - obs[DIAGONAL] / KEPT_GAP, -0.625), 1.0)
        set_wheels(action, min(1 - turn, 1.0), min(1 + turn, 1.0))
