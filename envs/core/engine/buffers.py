"""The arrays that a batch keeps beside its simulation's."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ....errors import unknown
from ..controls import metric_names
from ..records import Array, Record, Table, per_row, record, shared
from ..world import World
from .seats.group import seat_blueprint
from .simulation import Episode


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
    is_weighted: bool  # some row's reward is made of its metrics
    shows_each_tick: bool  # also within a repeated action, for features with a memory


class Account(Record):
    """What the rewards of one seat are worked out from."""

    points: float
    opening_points: float


class Buffers(NamedTuple):
    """One row of the engine's own arrays. After the first four, each is by the caller's seats.

    Actions, observations and masks are the world's own, before features and choices.
    """

    control: Control
    seats: Array
    episode: Episode
    #: For each metric: the weight in this episode's reward, and in the next's.
    weights: Array
    accounts: Table[Account]
    actions: Array
    final_obs: Array
    action_mask: Array
    reward: Array
    terminated: Array
    truncated: Array
    alive: Array
    metrics: Array
    #: The same memory as `metrics`, as floats.
    metric_table: Array


def buffers_blueprint(world: World[Any], seats: Sequence[int], autoreset: Autoreset) -> Any:
    """A batch puts its simulation's `episode` in this one's place, and a view in `metric_table`."""
    count, metrics = len(seats), metric_names(world.metrics)
    own, features = seat_blueprint(world, count), world.feature_form()
    control = record(
        Control,
        command=Command.STEP,
        autoreset=autoreset,
        last_seat=len(world.seats()) - 1,
        points_per_reward=world.points_per_reward,
        is_weighted=world.controls.weights is not None,
        shows_each_tick=features is not None and features.remembers,
    )
    return Buffers(
        control=shared(control),
        seats=shared(np.array(seats, np.int64)),
        episode=per_row(Episode),
        weights=per_row(float, 2, len(metrics)),
        accounts=per_row(Account, count),
        actions=own.actions,
        final_obs=own.obs,
        action_mask=own.flags,
        reward=per_row(float, count),
        terminated=per_row(bool, count),
        truncated=per_row(bool, count),
        alive=per_row(bool, count),
        metrics=per_row(np.dtype([(name, float) for name in metrics]), count),
        metric_table=per_row(float, 0),
    )


def parse_autoreset(mode: Any) -> Autoreset:
    """Read a mode as we name it, as Gymnasium names it, or as a flag."""
    if isinstance(mode, bool):
        return Autoreset.SAME_STEP if mode else Autoreset.DISABLED
    spelt = str(getattr(mode, "name", mode)).replace("_", "").lower()
    for choice in Autoreset:
        if spelt == choice.name.replace("_", "").lower():
            return choice
    raise unknown("autoreset mode", mode, [choice.name.lower() for choice in Autoreset])
