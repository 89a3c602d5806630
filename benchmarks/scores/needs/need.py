"""What a task of the suite claims to need, and what the worlds' short cuts share."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

import botyard


class Need(NamedTuple):
    """One row of the suite's table."""

    env_id: str
    #: What the task needs, as the table names it.
    thing: str
    #: Makes policies that know only the step's number.
    routines: Callable[[], list[Any]]
    #: Makes the policies that we wrote to play without the thing.
    written: Callable[[], list[Any]]
    #: Hyper-parameters over the recipe's that take the thing away, such as other `features`.
    hp: Mapping[str, Any] = {}
    #: Options of the env that take it away, in training and in play.
    options: Mapping[str, Any] = {}
    episodes: int = 200
    #: Of several policies, the best in so many episodes is the one that is measured.
    trials: int = 20


class Routine:
    """Repeats a list of actions, and knows nothing but the step's number."""

    def __init__(self, actions):
        self._actions = np.array(actions)

    def initial_state(self, seeds):
        return (np.zeros(len(seeds), int),)

    def predict(self, obs, state=None, episode_start=None, deterministic=True):
        steps = np.where(episode_start, 0, state[0])
        return self._actions[steps % len(self._actions)], (steps + 1,)


class Robbed:
    """A baseline that a subclass hinders."""

    def __init__(self, baseline, env_id):
        self.baseline = botyard.load_policy(baseline, env_id)
        self.initial_state = self.baseline.initial_state


class Forgetful(Robbed):
    """For it, every step is the first."""

    def predict(self, obs, state=None, episode_start=None, deterministic=True):
        return self.baseline.predict(obs, state, episode_start=True)
