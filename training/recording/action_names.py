"""Actions in words."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...envs.core.records import Array
from ...envs.core.world import World
from ...envs.maze import actions as maze
from ...envs.rollerslam import state as rollerslam_state
from ...envs.rollerslam.actions import orders as rollerslam
from ...envs.swarm import actions as swarm
from ...envs.wumpus import actions as wumpus
from ...envs.wumpus import state as wumpus_state


class ActionNames:
    """Names the discrete actions of our worlds as their enums do. Any other is its numbers."""

    def __init__(self, world: World[Any]) -> None:
        self._flat = world.flat_actions()
        self._groups = [seat.group for seat in world.seats()]
        self._name = NAMERS.get(world.action_form().submit)

    def __call__(self, seat: int, action: Array) -> str:
        parts = np.ravel(action if self._flat is None else self._flat[int(action)])
        if self._name is None:
            return " ".join(f"{part:z.3g}" for part in parts.astype(float))
        return self._name(parts.astype(int).tolist(), self._groups[seat])


def _in_cave(parts: list[int], group: str) -> str:
    if group == "wumpus":
        return {way.value: way.name for way in wumpus_state.Heading}.get(parts[0], "stay")
    return wumpus_state.Action(parts[0]).name


def _in_swarm(parts: list[int], group: str) -> str:
    at = swarm.DISCRETE_AT
    motion, word = swarm.Motion(parts[at.motion]).name, parts[at.word]
    channels = " ".join(map(str, np.flatnonzero(parts[at.channels :])))
    is_sending = word != swarm.SILENCE and channels
    return f"{motion}, word {word - 1} on {channels}" if is_sending else motion


def _in_maze(parts: list[int], group: str) -> str:
    if len(parts) == 1:
        command = parts[0] - maze.Move.WAIT
        return maze.Command(command).name if command > 0 else maze.Move(parts[0]).name
    left, right = maze.WHEEL_SPEEDS[[parts[maze.AT.left], parts[maze.AT.right]]]
    wheels, command = f"left {left:g}, right {right:g}", parts[maze.AT.command]
    return f"{wheels}, {maze.Command(command).name}" if command else wheels


def _on_rink(parts: list[int], group: str) -> str:
    kind = rollerslam_state.Action(parts[rollerslam.KIND])
    aim, level, target = parts[rollerslam.AIM], parts[rollerslam.LEVEL], parts[rollerslam.TARGET]
    if kind == rollerslam_state.Action.NOTHING:
        return kind.name
    if kind == rollerslam_state.Action.SAY:
        return f"SAY {level} to {f'team-mate {target}' if target else 'all'}"
    if aim < rollerslam.DIRECTIONS:
        way = f"{aim * 360 / rollerslam.DIRECTIONS:g}°"
    else:
        way = f"team-mate {target}" if aim == rollerslam.Aim.TARGET else rollerslam.Aim(aim).name
    return f"{kind.name} at {way}, strength {level}"


# An action means what the kernel that stores it takes it to mean.
NAMERS: dict[Any, Callable[[list[int], str], str]] = {
    wumpus.submit: _in_cave,
    swarm.submit_discrete: _in_swarm,
    maze.submit_discrete: _in_maze,
    rollerslam.submit_choices: _on_rink,
}
