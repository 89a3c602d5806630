"""The compiled loops that take a range of a batch's rows through a world's kernels."""

from enum import IntEnum
from typing import Any, NamedTuple

from .jit import Kernel, inline_kernel, kernel, kernel_set, row_of
from .records import Array, Record, Table, UInt64
from .rng import Rng, seed_stream
from .world import Kernels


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


class Episode(Record):
    rng: Rng
    seed: UInt64
    count: int  # episodes begun since the row was seeded
    steps: int  # rounds begun in this one
    next_seat: int  # above 0 only in the middle of a round
    is_over: bool
    is_due: bool  # RESET restarts this row


class Account(Record):
    """What the rewards of one seat are worked out from."""

    points: float
    opening_points: float


class Buffers(NamedTuple):
    """The engine's own arrays. After the first three, each is (rows, the caller's seats, ...)."""

    control: Table[Control]
    seats: Array
    episodes: Table[Episode]
    accounts: Table[Account]
    actions: Array
    obs: Array
    final_obs: Array
    action_mask: Array
    reward: Array
    terminated: Array
    truncated: Array
    alive: Array
    metrics: Array


@kernel_set
class Plugs(NamedTuple):
    """The kernels that a loop is bound to."""

    world: Kernels
    observe: Kernel
    submit: Kernel
    mask: Kernel
    count_seats: Kernel


@kernel
def one_seat(seats: Array) -> int:
    """As a constant, this lets the compiler drop every loop over the seats."""
    return 1


@kernel
def many_seats(seats: Array) -> int:
    return seats.shape[1]


@kernel
def natural(index: int) -> int:
    """Show the compiler that an index is not negative, so that it drops its test at each use."""
    return max(index, 0)


@inline_kernel
def seat_at(buffers: Buffers, place: int) -> int:
    return natural(buffers.seats[0, place])


@kernel
def advance(plugs: Plugs, state: Any, buffers: Buffers, first: int, stop: int) -> None:
    """Carry out the command on some rows. One loop serves all, so a world compiles once."""
    control = buffers.control[0]
    for index in range(first, stop):
        row = natural(index)
        game, episode = row_of(state, row), buffers.episodes[row]
        if control.command == Command.RESET:
            if not episode.is_due:
                continue
            restarts = True
        elif control.command == Command.SHOW:
            restarts = False
        elif episode.is_over:
            restarts = control.autoreset == Autoreset.NEXT_STEP
            for place in range(plugs.count_seats(buffers.seats)):
                buffers.reward[row, place] = 0.0
        else:
            play(plugs, game, episode, buffers, row)
            settle(plugs, game, episode, buffers, row)
            restarts = episode.is_over and control.autoreset == Autoreset.SAME_STEP
            if restarts:
                show(plugs, game, buffers, buffers.final_obs, row)
        if restarts:
            keeps_outcome = control.command != Command.RESET and (
                control.autoreset == Autoreset.SAME_STEP
            )
            restart(plugs, game, episode, buffers, row, keeps_outcome)
        show(plugs, game, buffers, buffers.obs, row)


@inline_kernel
def play(plugs: Plugs, game: Any, episode: Episode, buffers: Buffers, row: int) -> None:
    control = buffers.control[0]
    for place in range(plugs.count_seats(buffers.seats)):
        plugs.submit(game, seat_at(buffers, place), buffers.actions[row, place])
    if episode.next_seat == 0:
        episode.steps += 1
    for seat in range(natural(episode.next_seat), control.last_seat + 1):
        if plugs.world.in_game(game, seat):
            plugs.world.turn(game, seat, episode.rng)
    if control.command == Command.TURN:
        episode.next_seat = control.last_seat + 1
    else:
        episode.next_seat = 0
        plugs.world.step(game, episode.rng)


@inline_kernel
def settle(plugs: Plugs, game: Any, episode: Episode, buffers: Buffers, row: int) -> None:
    """Pay the rewards and raise the flags. A row ends when none of the caller's seats plays on."""
    control = buffers.control[0]
    is_out_of_time = episode.next_seat == 0 and episode.steps >= control.step_limit
    anyone_plays = False
    for place in range(plugs.count_seats(buffers.seats)):
        seat, reward = seat_at(buffers, place), 0.0
        account, metrics = buffers.accounts[row, place], buffers.metrics[row, place]
        if buffers.alive[row, place]:
            points = plugs.world.points(game, seat)
            reward = (points - account.points) / control.points_per_reward
            account.points = points
            metrics["return"] = (points - account.opening_points) / control.points_per_reward
            metrics["length"] = episode.steps
            plugs.world.measure(game, seat, metrics)
            buffers.alive[row, place] = plugs.world.in_game(game, seat)
        buffers.reward[row, place] = reward
        buffers.terminated[row, place] = not buffers.alive[row, place]
        buffers.truncated[row, place] = is_out_of_time
        anyone_plays |= buffers.alive[row, place]
    episode.is_over = is_out_of_time or not anyone_plays


@inline_kernel
def restart(
    plugs: Plugs, game: Any, episode: Episode, buffers: Buffers, row: int, keeps_outcome: bool
) -> None:
    """Each episode has a stream of its own, so no layout depends on how earlier ones went."""
    seed_stream(episode.rng, episode.seed, episode.count)
    episode.count += 1
    episode.steps = episode.next_seat = 0
    episode.is_over = False
    plugs.world.reset(game, episode.rng)
    for place in range(plugs.count_seats(buffers.seats)):
        seat = seat_at(buffers, place)
        account, metrics = buffers.accounts[row, place], buffers.metrics[row, place]
        account.points = account.opening_points = plugs.world.points(game, seat)
        buffers.alive[row, place] = True
        if not keeps_outcome:
            buffers.reward[row, place] = metrics["return"] = metrics["length"] = 0.0
            buffers.terminated[row, place] = buffers.truncated[row, place] = False
            plugs.world.measure(game, seat, metrics)


@inline_kernel
def show(plugs: Plugs, game: Any, buffers: Buffers, obs: Array, row: int) -> None:
    for place in range(plugs.count_seats(buffers.seats)):
        plugs.observe(game, seat_at(buffers, place), obs[row, place])
        plugs.mask(game, seat_at(buffers, place), buffers.action_mask[row, place])


@kernel
def visit_seats(visit: Kernel, state: Any, seats: Array, data: Array) -> None:
    """Call `visit(game, seat, that seat's data)` for some seats of every row."""
    for row in range(len(data)):
        game = row_of(state, row)
        for place in range(len(seats)):
            visit(game, seats[place], data[row, place])
