"""The compiled loops that take a range of a batch's rows through a world's kernels."""

import sys
from typing import Any, NamedTuple

from ..jit import Job, Kernel, kernel, kernel_set, row_of, wrapper_kernel
from ..records import Array
from ..world import Kernels
from .buffers import Autoreset, Buffers, Command, Control
from .simulation import ResetKernels, begin_episode, play_round


@kernel_set
class LoopKernels(NamedTuple):
    """The kernels that a loop is bound to."""

    world: Kernels
    reset: ResetKernels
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
def advance(kernels: LoopKernels, arguments: tuple[Any, Any, Array], job: Job) -> None:
    """Carry out the command on some rows. One loop serves all, so a world compiles once."""
    state, own, obs = arguments
    for row in range(max(job.first, 0), job.stop):
        buffers = row_of(own, row)
        control, episode = buffers.control, buffers.episode
        if control.command == Command.RESET:
            if not episode.is_due:
                continue
            restarts = True
        elif control.command == Command.SHOW:
            restarts = False
        elif job.tick > 0 and (episode.is_over or episode.steps == 0):
            continue  # its episode has ended, or begun, earlier in this step
        elif episode.is_over:
            restarts = control.autoreset == Autoreset.NEXT_STEP
            for place in range(count_places(kernels, buffers)):
                buffers.reward[place] = 0.0
        else:
            game = row_of(state, row)
            play(kernels, game, buffers)
            settle(kernels, game, buffers, job)
            if job.ticks_left and not (episode.is_over or control.shows_each_tick):
                continue
            restarts = episode.is_over and control.autoreset == Autoreset.SAME_STEP
            if restarts:
                show(kernels, game, buffers, buffers.final_obs)
                episode.has_final_obs = True
        if restarts:
            keeps_outcome = control.command != Command.RESET and (
                control.autoreset == Autoreset.SAME_STEP
            )
            begin_episode(kernels.reset, state, row, episode)
            open_accounts(kernels, row_of(state, row), buffers, keeps_outcome)
        show(kernels, row_of(state, row), buffers, obs[row])


@wrapper_kernel
def play(kernels: LoopKernels, game: Any, buffers: Buffers) -> None:
    control, episode = buffers.control, buffers.episode
    if control.is_weighted and episode.steps == 0:
        open_weighted_accounts(kernels, game, buffers)
    for place in range(count_places(kernels, buffers)):
        kernels.submit(game, as_seat(kernels, buffers.seats[place]), buffers.actions[place])
    last_seat, closes = as_seat(kernels, control.last_seat), control.command != Command.TURN
    play_round(kernels.world, game, episode, last_seat, closes)


@wrapper_kernel
def settle(kernels: LoopKernels, game: Any, buffers: Buffers, job: Job) -> None:
    """Pay the rewards and raise the flags. A row ends when none of the caller's seats plays on."""
    control, episode = buffers.control, buffers.episode
    is_out_of_time = episode.next_seat == 0 and episode.steps >= control.step_limit
    # As under `TimeLimit`, an episode that ends within the last repeated action is truncated too.
    is_last = episode.next_seat == 0 and episode.steps + job.ticks_left >= control.step_limit
    anyone_plays = False
    for place in range(count_places(kernels, buffers)):
        seat, reward, plays = as_seat(kernels, buffers.seats[place]), 0.0, buffers.alive[place]
        account, metrics = buffers.accounts[place], buffers.metrics[place]
        if plays:
            metrics["length"] = episode.steps
            kernels.world.measure(game, seat, metrics)
            points = kernels.world.points(game, seat)
            if control.is_weighted:
                points = weighted(points, control, buffers.weights[0], buffers.metric_table[place])
            reward = (points - account.points) / control.points_per_reward
            account.points = points
            metrics["return"] = (points - account.opening_points) / control.points_per_reward
            plays = kernels.world.in_game(game, seat)
        if job.tick > 0:
            reward += buffers.reward[place]
        buffers.reward[place], buffers.alive[place] = reward, plays
        buffers.terminated[place], buffers.truncated[place] = not plays, is_last
        anyone_plays |= plays
    episode.is_over = is_out_of_time or not anyone_plays
    episode.reported_level = episode.level


@kernel
def weighted(points: float, control: Control, weights: Array, metrics: Array) -> float:
    """Weigh a seat's metrics, in points. The first, its return, stands for the world's points."""
    total = 0.0
    for index in range(1, len(weights)):
        if weights[index]:
            total += weights[index] * metrics[index]
    return weights[0] * points + total * control.points_per_reward


@wrapper_kernel
def open_weighted_accounts(kernels: LoopKernels, game: Any, buffers: Buffers) -> None:
    """This waits for the first step: until then, the metrics may be the last episode's."""
    weights = buffers.weights
    for place in range(count_places(kernels, buffers)):
        seat, account = as_seat(kernels, buffers.seats[place]), buffers.accounts[place]
        buffers.metrics[place]["length"] = 0.0
        kernels.world.measure(game, seat, buffers.metrics[place])
        points = weighted(account.points, buffers.control, weights[0], buffers.metric_table[place])
        account.points = account.opening_points = points


@wrapper_kernel
def open_accounts(kernels: LoopKernels, game: Any, buffers: Buffers, keeps_outcome: bool) -> None:
    if buffers.control.is_weighted:
        for index in range(buffers.weights.shape[1]):
            buffers.weights[0, index] = buffers.weights[1, index]
    if not keeps_outcome:
        buffers.episode.reported_level = buffers.episode.level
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
