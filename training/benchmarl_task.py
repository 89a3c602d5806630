"""A BenchMARL task over the TorchRL env."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from benchmarl.environments import TaskClass
from gymnasium import spaces
from tensordict import TensorDictBase
from torchrl.data import Composite

from ..envs.core.engine.batch import Batch
from ..errors import BotyardError
from ..make import make_batch
from ..registry import find_task, short_id
from .torchrl_env import torchrl_env

#: BenchMARL keeps an evaluation's frames in memory, about a megabyte each, and copies them twice.
LONGEST_VIDEO_STEPS = 1000


class BenchMARLTask(TaskClass):
    """Its `config` holds `env_id`, and the options of `make_torchrl_env`."""

    def __init__(self, env_id: str, options: dict[str, Any]) -> None:
        for name in options.keys() & {"num_envs", "seed", "device"}:
            raise BotyardError(f"BenchMARL's experiment sets {name}, so leave it out of the task")
        name = short_id(find_task(env_id).id).replace("/", "_")  # it becomes a folder's name
        super().__init__(name, {"env_id": env_id, **options})
        self._one_row()  # refuses bad options now, before an experiment has made its folder

    @staticmethod
    def env_name() -> str:
        return "botyard"

    def supports_continuous_actions(self) -> bool:
        return isinstance(self._one_row().action_space, spaces.Box)

    def supports_discrete_actions(self) -> bool:
        """BenchMARL takes one choice a step. Other actions are made flat, if the options allow."""
        is_left_open = not {"actions", "choices"} & self.config.keys()
        return is_left_open or isinstance(self._one_row().action_space, spaces.Discrete)

    def get_env_fun(
        self, num_envs: int, continuous_actions: bool, seed: int | None, device: Any
    ) -> Callable[[], Any]:
        options = dict(self.config)
        if not (continuous_actions or isinstance(self._one_row().action_space, spaces.Discrete)):
            options["actions"] = "flat"
        # Row i plays seed + i, so the experiments with seeds 0 and 1 would share nearly all levels.
        first_seed = int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])
        return partial(torchrl_env, num_envs=num_envs, seed=first_seed, device=device, **options)

    def max_steps(self, env: Any) -> int:
        batch: Batch = env.batch
        limit = batch.max_world_steps or math.inf
        worlds = batch.world.variants or [batch.world]
        longest = max(w.metric_bounds(limit).get("length", (0, limit))[1] for w in worlds)
        if longest == math.inf:
            raise BotyardError(f"BenchMARL needs a step limit; give {self.name} max_episode_steps")
        return math.ceil(longest / batch.world.controls.action_repeat)

    def has_render(self, env: Any) -> bool:
        return env.batch.world.has_renderer and self.max_steps(env) <= LONGEST_VIDEO_STEPS

    def group_map(self, env: Any) -> dict[str, list[str]]:
        return env.group_map

    def observation_spec(self, env: Any) -> Composite:
        return _of_groups(env, "observation")

    def info_spec(self, env: Any) -> Composite:
        return _of_groups(env, "info")

    def action_mask_spec(self, env: Any) -> Composite | None:
        is_discrete = isinstance(env.batch.action_space, spaces.Discrete)
        return _of_groups(env, "action_mask") if is_discrete else None

    def state_spec(self, env: Any) -> Composite | None:
        spec = env.full_observation_spec_unbatched
        return Composite(state=spec["state"]) if "state" in spec else None

    def action_spec(self, env: Any) -> Composite:
        return env.full_action_spec_unbatched

    @staticmethod
    def log_info(batch: TensorDictBase) -> dict[str, float]:
        """Give each metric's mean over the episodes that have ended."""
        after = batch["next"]
        has_ended = after["done"].squeeze(-1)
        return {
            f"collection/{key[0]}/final/{key[2]}": values[has_ended].mean().item()
            for key, values in after.items(include_nested=True, leaves_only=True)
            if key[1:2] == ("info",) and has_ended.any()
        }

    def _one_row(self) -> Batch:
        return make_batch(**{k: v for k, v in self.config.items() if k != "global_state"})


def _of_groups(env: Any, key: str) -> Composite:
    """Pick one entry of each group's observation spec."""
    spec = env.full_observation_spec_unbatched
    return Composite(
        {g: Composite({key: spec[g, key]}, shape=spec[g].shape) for g in env.group_map}
    )
