"""Doing to a seat's observations and actions what a model's training wrappers did."""

import copy
import re
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers
from stable_baselines3.common import vec_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.stacked_observations import StackedObservations

from ..envs.core.layout import map_parts
from ..errors import BotyardError

#: These change neither what a model sees nor what it does.
BYSTANDERS = (
    *(Monitor, vec_env.VecMonitor, vec_env.VecCheckNan, vec_env.VecVideoRecorder),
    *(wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker, wrappers.Autoreset),
    *(wrappers.RecordEpisodeStatistics, wrappers.RecordVideo, wrappers.RenderCollection),
    *(wrappers.HumanRendering, wrappers.NormalizeReward, gymnasium.RewardWrapper),
)


class Normalize:
    """`VecNormalize`, with its statistics as they are now."""

    def __init__(self, wrapper: Any) -> None:
        """One that was loaded has no env, and can then be neither copied nor pickled."""
        if type(wrapper).normalize_obs is not vec_env.VecNormalize.normalize_obs:
            raise BotyardError(f"its {type(wrapper).__name__} normalises in a way of its own")
        self._statistics = copy.deepcopy(wrapper.obs_rms) if wrapper.norm_obs else None
        self._epsilon, self._clip = wrapper.epsilon, wrapper.clip_obs

    def __call__(self, obs: Any) -> Any:
        if isinstance(self._statistics, dict):
            return obs | {k: self._scaled(obs[k], rms) for k, rms in self._statistics.items()}
        return obs if self._statistics is None else self._scaled(obs, self._statistics)

    def _scaled(self, values: Any, rms: Any) -> Any:
        scaled = (values - rms.mean) / np.sqrt(rms.var + self._epsilon)
        return scaled.clip(-self._clip, self._clip).astype(np.float32)

    def __deepcopy__(self, memo: Any) -> "Normalize":
        return self


class Stack:
    """`VecFrameStack`, for one seat."""

    def __init__(self, count: int, space: Any, order: Any = None) -> None:
        self._frames = StackedObservations(1, count, space, order)
        self.space = self._frames.stacked_observation_space

    @classmethod
    def like(cls, wrapper: Any) -> "Stack":
        frames = wrapper.stacked_obs
        parts = getattr(frames, "sub_stacked_observations", frames)
        order = map_parts(_channel_order, parts)
        return cls(frames.n_stack, wrapper.venv.observation_space, order)

    def __call__(self, obs: Any) -> Any:
        """The stack begins as zeros, so its first update is a reset."""
        batch = map_parts(lambda part: np.asarray(part)[None], obs)
        stacked, _ = self._frames.update(batch, np.zeros(1, bool), [{}])
        return map_parts(lambda part: part[0].copy(), stacked)


class Transpose:
    """`VecTransposeImage`."""

    def __init__(self, keys: list[str] | None) -> None:
        self._keys = keys

    def __call__(self, obs: Any) -> Any:
        turn = vec_env.VecTransposeImage.transpose_image
        if self._keys is None:
            return turn(obs)
        return obs | {key: turn(obs[key]) for key in self._keys}


class Feed(gymnasium.Env[Any, Any]):
    """Stands in for the env under some wrappers, and hands them what really happened."""

    def __init__(self, env: Any) -> None:
        self.observation_space, self.action_space = env.observation_space, env.action_space
        self.layout = getattr(env, "layout", None)
        self.obs: Any = None
        self.mask: Any = None
        self.received: list[Any] = []

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        return self.obs, {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """A policy is told no reward. NaN shows up a wrapper that would pass one on to it."""
        self.received.append(action)
        return self.obs, np.nan, False, False, {}

    def action_masks(self) -> Any:
        return self.mask


class GymWrappers:
    """Copies of some Gymnasium wrappers, for one seat, round a `Feed`."""

    def __init__(self, env: Any, kept: list[Any]) -> None:
        self._names = ", ".join(type(wrapper).__name__ for wrapper in kept)
        self._top: Any = Feed(env.unwrapped)
        for wrapper in reversed(kept):
            clone = object.__new__(type(wrapper))
            memo = {id(env.unwrapped): self._top.unwrapped, id(wrapper): clone}
            vars(clone).update(copy.deepcopy(vars(wrapper), memo | {id(wrapper.env): self._top}))
            if isinstance(clone, wrappers.NormalizeObservation):
                clone.update_running_mean = False
            self._top = clone
        self._chosen = self._played = None

    def __call__(self, obs: Any) -> Any:
        feed = self._top.unwrapped
        feed.obs, feed.received = obs, []
        is_first = self._chosen is None
        seen = (self._top.reset() if is_first else self._top.step(self._chosen))[0]
        expected: Any = [] if is_first else [self._played]
        parts = seen.values() if isinstance(seen, dict) else [seen]
        if not np.array_equal(feed.received, expected) or any(np.isnan(p).any() for p in parts):
            raise BotyardError(
                f"the wrappers of the model's env ({self._names}) take steps of their own or show "
                "it rewards, which a policy cannot do; to repeat actions, use action_repeat="
            )
        return seen

    def mask(self, mask: Any) -> Any:
        self._top.unwrapped.mask = mask
        return self._top.get_wrapper_attr("action_masks")()

    def action(self, action: Any) -> Any:
        self._chosen = action
        for wrapper in _layers(self._top):
            if isinstance(wrapper, gymnasium.ActionWrapper):
                action = wrapper.action(action)
        self._played = action
        return action


def read_wrappers(env: Any) -> tuple[Any, list[Any]]:
    """Return the env under a model's wrappers, and the steps from its observations to the model's.

    A step maps one observation to another. Each seat needs its own copy of the list.
    """
    steps: list[Any] = []
    while isinstance(env, vec_env.VecEnvWrapper):
        if isinstance(env, vec_env.VecNormalize):
            steps.append(Normalize(env))
        elif isinstance(env, vec_env.VecFrameStack):
            steps.append(Stack.like(env))
        elif isinstance(env, vec_env.VecTransposeImage):
            steps += [] if env.skip else [Transpose(getattr(env, "image_space_keys", None))]
        elif isinstance(env, vec_env.VecExtractDictObs):
            steps.append(itemgetter(env.key))
        elif type(env).__module__.startswith("supersuit."):  # it only changes the API
            break
        elif not isinstance(env, BYSTANDERS):
            raise BotyardError(
                f"its env has the wrapper {type(env).__name__}, which cannot be replayed; "
                "if that changes no observation or action, save the model and give its .zip"
            )
        env = env.venv
    if isinstance(env, vec_env.SubprocVecEnv):
        _require_bare_workers(env)
    elif isinstance(env, vec_env.DummyVecEnv):
        env = env.envs[0]
    if kept := [wrapper for wrapper in _layers(env) if not isinstance(wrapper, BYSTANDERS)]:
        steps.append(GymWrappers(env, kept))
    return env, steps[::-1]


def _require_bare_workers(env: Any) -> None:
    """Ask only for names: a worker dies if it is asked for something that it cannot pickle."""
    described = env.env_method("__str__", indices=0)[0]  # such as <Monitor<SingleEnv<ID>>>
    harmless = {"SingleEnv", *(kind.__name__ for kind in BYSTANDERS)}
    for name in re.findall(r"<(\w+)(?=<)", described):
        if name not in harmless:
            raise BotyardError(
                f"its wrapper {name} is in another process; save the model, and load it with "
                "env= a DummyVecEnv that has the same wrappers"
            )


def _channel_order(frames: Any) -> str:
    return "first" if frames.channels_first else "last"


def _layers(env: Any) -> Iterator[Any]:
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env
