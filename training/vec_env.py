"""A Stable-Baselines3 `VecEnv` over a batch."""

import time
from typing import Any, Self

import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from ..envs.core.engine.batch import Batch
from ..envs.core.records import Array
from ..envs.core.render.window import Viewer, render_metadata
from ..envs.core.rng import checked_seed, consecutive_seeds, fresh_seeds
from ..errors import BotyardError
from ..make import Seating, make_world


class BatchedVecEnv(VecEnv):
    """The base of a `VecEnv` whose rows belong to one batch, and are not envs of their own."""

    render_mode: str | None = None

    def close(self) -> None:
        """It holds nothing that needs closing."""

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        raise AttributeError(f"the rows of a botyard VecEnv have no method {method_name!r}")

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        """It reports episodes as `Monitor` does, so SB3 need not warn that one is missing."""
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]


class SeatVecEnv(BatchedVecEnv):
    """A `VecEnv` with a row for each seat: row `env * seats + seat`.

    A seat that leaves the game early gets reward 0 and `info["alive"] = False` until its env's
    episode ends. Only then is it done.
    """

    def __init__(self, batch: Batch, render_mode: str | None = None) -> None:
        self.batch = batch
        self.render_mode = render_mode
        self._viewer = Viewer(batch, render_mode)
        self._next_seed: int | None = None
        self._started_at = time.time()
        rows = batch.num_envs * batch.num_seats
        super().__init__(rows, batch.observation_space, batch.action_space)
        self.metadata = render_metadata(batch.world)

    @classmethod
    def make(
        cls, env_id: str, num_envs: int, render_mode: str | None = None, **options: Any
    ) -> Self:
        if "autoreset" in options:
            raise BotyardError("a VecEnv always restarts within the step, so it has no autoreset")
        seating, options = Seating.split(options, opponents="scripted")
        threads = options.pop("threads", 1)
        batch = seating.batch(make_world(env_id, **options), num_envs, "same_step", threads)
        return cls(batch, render_mode)

    def seed(self, seed: int | None = None) -> list[int]:
        """Seed env i with `seed + i` at the next reset."""
        self._next_seed = int(fresh_seeds(1)[0]) if seed is None else checked_seed(seed)
        seeds = consecutive_seeds(self._next_seed, self.batch.num_envs)
        return seeds.repeat(self.batch.num_seats).tolist()

    def reset(self) -> Array:
        seed, self._next_seed = self._next_seed, None
        obs = self._by_row(self.batch.reset(seed)).copy()
        self.reset_infos = self._infos()
        return obs

    def step_async(self, actions: Array) -> None:
        self.batch.validator(self.num_envs).write(actions)

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        batch = self.batch
        batch.advance()
        dones = (batch.terminated | batch.truncated).all(axis=1).repeat(batch.num_seats)
        infos = self._infos()
        for row in np.flatnonzero(dones).tolist():
            info = infos[row]
            info["terminal_observation"] = self._by_row(batch.final_obs)[row].copy()
            info["TimeLimit.truncated"] = info["alive"]
            seconds = round(time.time() - self._started_at, 6)
            info["episode"] = {"r": info["return"], "l": int(info["length"]), "t": seconds}
        return self._by_row(batch.obs).copy(), batch.reward.astype(np.float32).ravel(), dones, infos

    def action_masks(self) -> Array:
        return self._by_row(self.batch.action_mask).astype(bool)

    def get_images(self) -> list[Array]:
        return [self._viewer.draw(row).pixels.copy() for row in range(self.batch.num_envs)]

    def render(self, mode: str | None = None) -> Any:
        if (mode or self.render_mode) == self.render_mode != "rgb_array":
            return self._viewer.render()
        return super().render(mode)

    def close(self) -> None:
        self._viewer.close()
        self.batch.close()

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        if method_name != "action_masks":
            return super().env_method(method_name)
        masks = self.action_masks()
        return [masks[row] for row in self._get_indices(indices)]

    def _by_row(self, array: Array) -> Array:
        return array.reshape(self.num_envs, -1)

    def _infos(self) -> list[dict[str, Any]]:
        names = (*self.batch.metrics, "alive")
        columns = (*self.batch.metrics.values(), ~self.batch.terminated)
        return [dict(zip(names, row)) for row in zip(*(c.ravel().tolist() for c in columns))]
