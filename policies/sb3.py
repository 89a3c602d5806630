"""Models of Stable-Baselines3, live or saved. Loading one runs code from the file."""

import contextlib
import copy
import json
import os
import pickle
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from ..envs.core.labels import label_of
from ..envs.core.layout import map_parts
from ..envs.core.records import Array
from ..envs.core.world import World
from ..errors import BotyardError, brief, import_extra, whole_number
from .seatwise import SeatMemory, SeatwisePolicy, Turn
from .users.agents import takes_masks

# By a part of the module name of the saved policy's class. A2C's loads as PPO's, DDPG's as TD3's.
ALGORITHMS = {
    "maskable": ("sb3_contrib", "MaskablePPO"),
    "recurrent": ("sb3_contrib", "RecurrentPPO"),
    "qrdqn": ("sb3_contrib", "QRDQN"),
    "tqc": ("sb3_contrib", "TQC"),
    "dqn": ("stable_baselines3", "DQN"),
    "sac": ("stable_baselines3", "SAC"),
    "td3": ("stable_baselines3", "TD3"),
    "common": ("stable_baselines3", "PPO"),
}


class ModelPolicy(SeatwisePolicy):
    """A model, which sees what it saw in training: through its wrappers, and with its masks.

    Args:
        name: For messages and reports.
        model: An algorithm such as `PPO`.
        world: The world that it is to play in.
        vecnormalize: Its `VecNormalize`, or the file that one saved, if its env is gone.
        frame_stack: The `n_stack` of its `VecFrameStack`, likewise.
    """

    _hold = 1

    def __init__(
        self,
        name: str,
        model: Any,
        world: World[Any],
        vecnormalize: Any = None,
        frame_stack: int | None = None,
    ) -> None:
        from stable_baselines3.common.base_class import BaseAlgorithm

        from .sb3_wrappers import read_wrappers

        if not isinstance(model, BaseAlgorithm):
            raise BotyardError(
                f"the policy {name} is a model's bare network, which holds no trace of the "
                "wrappers that it was trained with; give the model itself"
            )
        try:
            env, self._steps = read_wrappers(model.env)
            labels = _labels_of(model, env)
            super().__init__(name, world, _forms_of(labels, world))
            self.action_repeat = labels[0]["action_repeat"] if labels else 0
            lessons = [lesson for label in labels for lesson in label["recipe"]["curriculum"]]
            self.record = {"recipe": {"curriculum": lessons}}
            self.model, self.uses_masks = copy.copy(model), takes_masks(model)
            self.model.env = None  # a `VecEnv` cannot be sent to workers
            if vecnormalize is not None or frame_stack is not None:
                self._add_wrappers(vecnormalize, frame_stack)
            self._require_fit(env)
        except BotyardError as error:
            raise BotyardError(f"the policy {name} does not fit {world.task_id}: {error}") from None
        is_recurrent = hasattr(model.policy, "lstm_actor")
        self.has_memory = is_recurrent or any(map(_remembers, self._steps))

    def _add_wrappers(self, vecnormalize: Any, frame_stack: int | None) -> None:
        from .sb3_wrappers import Normalize, Stack

        if any(isinstance(step, Normalize | Stack) for step in self._steps):
            raise BotyardError(
                "its env has its wrappers, so leave out vecnormalize and frame_stack"
            )
        space, steps = self.observation_space, []
        if frame_stack is not None:
            count = whole_number("frame_stack", frame_stack, 1, 1000)
            steps.append(Stack(count, _typed_like(space, self.model.observation_space)))
        if vecnormalize is not None:
            statistics = _statistics(vecnormalize)
            shapes = [_shapes(space), *(_shapes(stack.space) for stack in steps)]
            if (shape := _shapes(statistics.observation_space)) not in shapes:
                raise BotyardError(f"its vecnormalize is for shape {shape}, not {shapes[0]}")
            steps.insert(shapes.index(shape), Normalize(statistics))  # type: ignore[arg-type]
        self._steps += steps

    def _require_fit(self, env: Any) -> None:
        from .sb3_wrappers import GymWrappers, Normalize

        model, obs = self.model, self.layout.present(self.layout.flat_space().low)
        try:
            for step in copy.deepcopy(self._steps):
                obs = step(obs)
            model.policy.obs_to_tensor(map_parts(np.asarray, obs))
        except Exception as error:  # a user's wrapper can fail in any way
            raise BotyardError(
                f"it takes shape {_shapes(model.observation_space)}, and the task gives "
                f"{_shapes(self.observation_space)} ({brief(error)}); set the observation or the "
                "frame_stack that it was trained with, or give the model with its env"
            ) from error
        is_wrapped = any(isinstance(step, GymWrappers) for step in self._steps)
        actions = env.unwrapped.action_space if is_wrapped else model.action_space
        if actions != self.action_space:
            raise BotyardError(f"it acts in {actions}, and the task needs {self.action_space}")
        self._is_normalized = any(isinstance(step, Normalize) for step in self._steps)
        if not (is_wrapped or self._is_normalized) and _saw_rescaled(model, self.observation_space):
            raise BotyardError(
                "it was trained on normalised or rescaled observations; set vecnormalize to the "
                "file that VecNormalize.save wrote, or give the model with its env"
            )

    def holding(self) -> "ModelPolicy":
        """Return it for seats that are asked at every step of the world. It repeats by itself."""
        policy = copy.copy(self)
        policy._hold, policy.action_repeat = self._hold * max(self.action_repeat, 1), 1
        return policy

    def _play(self, turns: list[Turn], deterministic: bool) -> Any:
        due = [turn for turn in turns if turn.memory.steps % self._hold == 0]
        # Samples that were drawn together would depend on the other seats in the call.
        for group in filter(None, [due] if deterministic else ([turn] for turn in due)):
            for turn, action in zip(group, self._choose(group, deterministic)):
                turn.memory.kept["action"] = action
        return [turn.memory.kept["action"] for turn in turns]

    def _choose(self, turns: list[Turn], deterministic: bool) -> Any:
        seen, masks = zip(*map(self._look, turns))
        keys = seen[0] if isinstance(seen[0], dict) else None
        obs = {k: np.stack([one[k] for one in seen]) for k in keys} if keys else np.stack(seen)
        hidden = [turn.memory.kept["hidden"] for turn in turns]
        state = None
        if known := next((each for each in hidden if each is not None), None):
            # A new seat borrows another's state, which `episode_start` then clears.
            state = tuple(np.stack(part, 1) for part in zip(*(each or known for each in hidden)))
        starts = np.array([turn.memory.steps == 0 for turn in turns])
        extra = {"action_masks": np.stack(masks)} if self.uses_masks else {}
        with _seeded_torch(None if deterministic else turns[0].memory):
            actions, state = self.model.predict(obs, state, starts, deterministic, **extra)
        for place, turn in enumerate(turns if state else ()):
            turn.memory.kept["hidden"] = tuple(part[:, place] for part in state or ())
        return [self._through_wrappers(turn, action) for turn, action in zip(turns, actions)]

    def _look(self, turn: Turn) -> tuple[Any, Any]:
        """Return a seat's observation and mask as the model takes them."""
        if self.uses_masks and turn.mask is None:
            raise BotyardError(
                f"the policy {self.name} was trained with action masks: "
                "pass predict() action_masks=env.unwrapped.action_masks()"
            )
        if turn.memory.steps == 0:
            turn.memory.kept = {"steps": copy.deepcopy(self._steps), "hidden": None}
        obs, mask = self.layout.present(turn.obs), turn.mask
        if self._is_normalized and self._looks_normalized(obs):
            raise BotyardError(
                f"the policy {self.name} normalises observations itself, so give it the env's own"
            )
        with self._blaming(turn):
            for step in turn.memory.kept["steps"]:
                obs = step(obs)
                if self.uses_masks and hasattr(step, "mask"):
                    mask = step.mask(mask)
        return obs, mask

    def _looks_normalized(self, obs: Any) -> bool:
        """Upper bounds may grow with the options, but a value below zero shows a wrapper."""
        space = self.observation_space
        pairs = [(obs[k], space[k]) for k in space] if isinstance(obs, dict) else [(obs, space)]
        return any(((values < 0) & (box.low >= 0)).any() for values, box in pairs)

    def _through_wrappers(self, turn: Turn, action: Array) -> Array:
        steps = turn.memory.kept["steps"]
        return steps[0].action(action) if steps and hasattr(steps[0], "action") else action


def saved_model(path: Path, world: World[Any], **wrappers: Any) -> ModelPolicy:
    """Load a `.zip`, with the statistics of its `VecNormalize` if it needs and has them."""
    model = _load(path)
    seen = world.with_forms(_forms_of(_labels_of(model, None), world)).observation_layout()
    if "vecnormalize" not in wrappers and _saw_rescaled(model, seen.space()):
        wrappers["vecnormalize"] = next(filter(Path.is_file, _statistics_beside(path)), None)
    return ModelPolicy(str(path), model, world, **wrappers)


def _statistics_beside(path: Path) -> list[Path]:
    """List where RL Zoo and `CheckpointCallback` would have saved a model's statistics."""
    places = [path.with_suffix("") / "vecnormalize.pkl"]
    if checkpoint := re.fullmatch(r"(.+)_(\d+_steps)", path.stem):
        places.append(path.with_name(f"{checkpoint[1]}_vecnormalize_{checkpoint[2]}.pkl"))
    of_the_run = list(path.parent.glob("*/vecnormalize.pkl"))
    is_zoos = re.fullmatch(r"best_model|rl_model_\d+_steps", path.stem) and len(of_the_run) == 1
    return places + (of_the_run if is_zoos else [])


def _statistics(given: Any) -> Any:
    from stable_baselines3.common.vec_env import VecNormalize

    found = given
    if isinstance(given, str | os.PathLike):
        try:
            found = pickle.loads(Path(given).expanduser().read_bytes())
        except Exception as error:  # unpickling can raise anything
            raise BotyardError(f"{given}: cannot be loaded: {brief(error)}") from error
    if not isinstance(found, VecNormalize):
        raise BotyardError(f"vecnormalize must be a VecNormalize or its file, not {brief(given)}")
    return found


def _saw_rescaled(model: Any, space: Any) -> bool:
    """Whether a model shows that it was trained on values that the env does not give.

    A saved model holds its last observations, and under `VecNormalize` the originals too.
    """
    last = getattr(model, "_last_obs", None)
    if last is None and getattr(model, "_last_original_obs", None) is not None:
        return not hasattr(model, "replay_buffer")  # an off-policy model always keeps them
    theirs = model.observation_space
    if isinstance(space, spaces.Dict) != isinstance(theirs, spaces.Dict):
        return False
    if not isinstance(space, spaces.Dict):
        return _is_rescaled(space, theirs, last)
    keys = space.keys() & theirs.keys()
    return any(_is_rescaled(space[key], theirs[key], last and last[key]) for key in keys)


def _is_rescaled(ours: Any, theirs: Any, values: Array | None) -> bool:
    if not isinstance(theirs, spaces.Box):
        return False
    if ours.is_bounded() and not theirs.is_bounded():
        return True
    if values is None:
        return False
    has_fractions = ours.dtype.kind in "iu" and (values % 1 != 0).any()
    low, high = min(theirs.low.min(), 0), theirs.high.max()
    if theirs.shape == ours.shape:  # a stack's bounds are not in the order of its values
        low, high = theirs.low, theirs.high
    return bool(has_fractions or (values < low).any() or (values > high).any())


def _labels_of(model: Any, env: Any) -> list[dict[str, Any]]:
    """List what is known of a model's present env, and then of the one that it was made for."""
    owners = [model] if env is None else [env.unwrapped, model]
    return [label for owner in owners if (label := label_of(owner.action_space))]


def _forms_of(labels: list[dict[str, Any]], world: World[Any]) -> dict[str, Any]:
    is_same = labels and labels[0]["config"] == type(world.config).__name__
    forms = labels[0]["forms"] if is_same else world.config.forms()
    return ({"actions": None} if world.config.is_flat else {}) | forms


def _typed_like(space: Any, other: Any) -> Any:
    """Give a space the number types of another, since a stack rounds to those of its space."""
    if isinstance(space, spaces.Dict):
        parts = getattr(other, "spaces", {})
        return spaces.Dict({k: _typed_like(v, parts.get(k, v)) for k, v in space.items()})
    return spaces.Box(space.low, space.high, dtype=other.dtype or space.dtype)


def _shapes(space: Any) -> Any:
    is_dict = isinstance(space, spaces.Dict)
    return {name: part.shape for name, part in space.items()} if is_dict else space.shape


def _remembers(step: Any) -> bool:
    from .sb3_wrappers import GymWrappers, Stack

    return isinstance(step, GymWrappers | Stack)


@contextlib.contextmanager
def _seeded_torch(memory: SeatMemory | None) -> Iterator[None]:
    """Fix the samples of one call, and leave torch's generator as it was."""
    import torch

    is_seeded = memory is not None and memory.seed is not None
    with torch.random.fork_rng(devices=[], enabled=is_seeded):
        if memory is not None and is_seeded:
            torch.default_generator.manual_seed(memory.step_seed())
        yield


def _load(path: Path) -> Any:
    try:
        with zipfile.ZipFile(path) as archive:
            origin = json.loads(archive.read("data"))["policy_class"]["__module__"].split(".")
    except FileNotFoundError:
        raise BotyardError(f"{path}: no such file") from None
    except (OSError, LookupError, TypeError, ValueError, zipfile.BadZipFile):
        raise BotyardError(f"{path}: not a model saved by Stable-Baselines3") from None
    module, name = ALGORITHMS[next((key for key in ALGORITHMS if key in origin), "common")]
    algorithm = getattr(import_extra(module, "train"), name)
    try:
        return algorithm.load(path, device="cpu")
    except Exception as error:  # unpickling can raise anything
        raise BotyardError(f"{path}: cannot be loaded as {name}: {brief(error)}") from error
