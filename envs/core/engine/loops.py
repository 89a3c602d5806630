"""The compiled loops that take a range of a batch's rows through a world's kernels."""

import sys
from enum import IntEnum
from typing import Any, NamedTuple

from ..jit import Kernel, kernel, kernel_set, row_of, wrapper_kernel
from ..records import Array, Record, Table
from ..world import Kernels
from .simulation import Episode, begin_episode, play_round


class Command(IntEnum):
    RESET = 0  # restart the rows that are marked as over
    STEP = 1  # play a whole round, or what is left of one
    TURN = 2  # play the round up to one seat
    SHOW = 3  # only write the observations


class Autoreset(IntEnum):
    SAME_STEP = 0
    NEXT_STEP = 1
    DISABLED = 2  # a finished row stays as it ended


class Control(Record):
    """What to do. Passing it as a record is cheaper than passing its fields."""

    command: int
    autoreset: int
    step_limit: int
    last_seat: int  # for TURN
    points_per_reward: float


class Account(Record):
    """What the rewards of one seat are worked out from."""

    points: float
    opening_points: float


class Buffers(NamedTuple):
    """One row of the engine's own arrays. After the first three, each is by the caller's seats."""

    control: Control
    seats: Array
    episode: Episode
    accounts: Table[Account]
    actions: Array
    final_obs: Array
    action_mask: Array
    reward: Array
    terminated: Array
    truncated: Array
    alive: Array
    metrics: Array


@kernel_set
class LoopKernels(NamedTuple):
    """The kernels that a loop is bound to."""

    world: Kernels
    observe: Kernel
    submit: Kernel
    mask: Kernel
    last_seat: Kernel


@kernel
def only_seat() -> int:
    """Knowing that a world has one seat lets the compiler drop every loop over the seats."""
    return 0


@kernel
def any_seat() -> int:
    return sys.maxsize - 1


@kernel
def as_seat(kernels: LoopKernels, number: int) -> int:
    """Show the compiler a seat's range, so that it drops its tests at each use."""
    return max(min(number, kernels.last_seat()), 0)


@kernel
def count_places(kernels: LoopKernels, buffers: Buffers) -> int:
    return min(len(buffers.seats), kernels.last_seat() + 1)


@wrapper_kernel
def advance(kernels: LoopKernels, state: Any, own: Any, job: tuple[Array, int, int]) -> None:
    """Carry out the command on some rows. One loop serves all, so a world compiles once.

    `job` is the array to write the observations to, the first row, and the row to stop at.
    """
    obs, first, stop = job
    for row in range(max(first, 0), stop):
        game, buffers = row_of(state, row), row_of(own, row)
        control, episode = buffers.control, buffers.episode
        if control.command == Command.RESET:
            if not episode.is_due:
                continue
            restarts = True
        elif control.command == Command.SHOW:
            restarts = False
        elif episode.is_over:
            restarts = control.autoreset == Autoreset.NEXT_STEP
            for place in range(count_places(kernels, buffers)):
                buffers.reward[place] = 0.0
        else:
            play(kernels, game, buffers)
            settle(kernels, game, buffers)
            restarts = episode.is_over and control.autoreset == Autoreset.SAME_STEP
            if restarts:
                show(kernels, game, buffers, buffers.final_obs)
        if restarts:
            keeps_outcome = control.command != Command.RESET and (
                control.autoreset == Autoreset.SAME_STEP
            )
            restart(kernels, game, buffers, keeps_outcome)
        show(kernels, game, buffers, obs[row])


@wrapper_kernel
def play(kernels: LoopKernels, game: Any, buffers: Buffers) -> None:
    control, episode = buffers.control, buffers.episode
    for place in range(count_places(kernels, buffers)):
        kernels.submit(game, as_seat(kernels, buffers.seats[place]), buffers.actions[place])
    last_seat, closes = as_seat(kernels, control.last_seat), control.command != Command.TURN
    play_round(kernels.world, game, episode, last_seat, closes)


@wrapper_kernel
def settle(kernels: LoopKernels, game: Any, buffers: Buffers) -> None:
    """Pay the rewards and raise the flags. A row ends when none of the caller's seats plays on."""
    control, episode = buffers.control, buffers.episode
    is_out_of_time = episode.next_seat == 0 and episode.steps >= control.step_limit
    anyone_plays = False
    for place in range(count_places(kernels, buffers)):
        seat, reward, plays = as_seat(kernels, buffers.seats[place]), 0.0, buffers.alive[place]
        account, metrics = buffers.accounts[place], buffers.metrics[place]
        if plays:
            points = kernels.world.points(game, seat)
            reward = (points - account.points) / control.points_per_reward
            account.points = points
            metrics["return"] = (points - account.opening_points) / control.points_per_reward
            metrics["length"] = episode.steps
            kernels.world.measure(game, seat, metrics)
            plays = kernels.world.in_game(game, seat)
        buffers.reward[place], buffers.alive[place] = reward, plays
        buffers.terminated[place], buffers.truncated[place] = not plays, is_out_of_time
        anyone_plays |= plays
    episode.is_over = is_out_of_time or not anyone_plays


@wrapper_kernel
def restart(kernels: LoopKernels, game: Any, buffers: Buffers, keeps_outcome: bool) -> None:
    begin_episode(kernels.world, game, buffers.episode)
    for place in range(count_places(kernels, buffers)):
        seat = as_seat(kernels, buffers.seats[place])
        account, metrics = buffers.accounts[place], buffers.metrics[place]
        account.points = account.opening_points = kernels.world.points(game, seat)
        buffers.alive[place] = True
        if not keeps_outcome:
            buffers.reward[place] = metrics["return"] = metrics["length"] = 0.0
            buffers.terminated[place] = buffers.truncated[place] = False
            kernels.world.measure(game, seat, metrics)


@wrapper_kernel
def show(kernels: LoopKernels, game: Any, buffers: Buffers, obs: Array) -> None:
    for place in range(count_places(kernels, buffers)):
        seat = as_seat(kernels, buffers.seats[place])
        kernels.observe(game, seat, obs[place])
        kernels.mask(game, seat, buffers.action_mask[place])
