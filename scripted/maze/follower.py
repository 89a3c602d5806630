"""`wall-follower`: keep a wall on the right, and report whatever comes within reach."""

from typing import NamedTuple

from ...envs.core.jit import inline_kernel, kernel
from ...envs.core.records import Array, Record
from ...envs.core.rng import Rng
from ...envs.maze.actions import Command, Move
from ...envs.maze.observe import AT
from ...envs.maze.state import NONE
from .driving import BLOCKED, HOLE, Lore, kind_in_reach, patch_at, report, send, set_wheels

FRONT_RIGHT, DIAGONAL, RIGHT, FRONT_LEFT = (AT.distance + sensor for sensor in (0, 1, 2, 7))
# As the distance sensors read a wall, which is 2.8 times its distance.
TOO_NEAR, KEPT_GAP, OUT_OF_TOUCH = 0.06, 0.11, 0.2
LOST_STEPS = 30  # more than half a circle round a wall's end
SHYING_STEPS = 3  # a little over a quarter turn
LEAVING_CLOCK = 0.5


class Habit(Record):
    steps_without_wall: int
    shying: int  # the steps left of a turn away from a hole


class Instinct(NamedTuple):
    lore: Lore
    habit: Habit


@kernel
def forget(instinct: Instinct) -> None:
    instinct.habit.steps_without_wall, instinct.habit.shying = LOST_STEPS, 0


@kernel
def act(instinct: Instinct, obs: Array, action: Array, rng: Rng) -> None:
    """It leaves if it happens to pass the start in the second half of the game."""
    lore, kind = instinct.lore, kind_in_reach(obs)
    if kind != NONE:
        report(lore, obs, action, kind)
    elif obs[AT.can_exit] and obs[AT.clock] < LEAVING_CLOCK:
        send(lore, action, Command.EXIT.value)
    elif lore.is_on_grid:
        action[0] = choose_move(obs)
    else:
        drive(instinct.habit, obs, action)


@inline_kernel
def choose_move(obs: Array) -> int:
    has_turned = obs[AT.wheels] != obs[AT.wheels + 1]
    has_wall_ended = patch_at(obs, -1, 1, BLOCKED) > patch_at(obs, 0, 1, BLOCKED)
    if has_wall_ended and not has_turned:
        return Move.RIGHT.value
    return Move.FORWARD.value if obs[AT.way_ahead] else Move.LEFT.value


@inline_kernel
def drive(habit: Habit, obs: Array, action: Array) -> None:
    is_in_touch = min(obs[DIAGONAL], obs[RIGHT]) < OUT_OF_TOUCH
    habit.steps_without_wall = 0 if is_in_touch else habit.steps_without_wall + 1
    habit.shying = SHYING_STEPS if obs[HOLE] else max(habit.shying - 1, 0)
    if habit.shying or min(obs[FRONT_LEFT], obs[FRONT_RIGHT]) < TOO_NEAR:
        set_wheels(action, -1.0, 1.0)
    elif habit.steps_without_wall > LOST_STEPS:
        set_wheels(action, 1.0, 1.0)
    else:
        turn = min(max(1 - obs[DIAGONAL] / KEPT_GAP, -0.625), 1.0)
        set_wheels(action, min(1 - turn, 1.0), min(1 + turn, 1.0))
