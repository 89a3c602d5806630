"""A Stable-Baselines3 `VecEnv` over a batch."""

import time
from collections import UserList
from collections.abc import Callable, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple, Self

import numpy as np
from gymnasium.spaces import Box
from stable_baselines3.common.vec_env import VecEnv

from ..envs.core.adapters.rows import BY_ROW, call_rows, games_of, grouped, set_rows
from ..envs.core.engine.batch import Batch
from ..envs.core.layout import Layout, map_parts
from ..envs.core.records import Array
from ..envs.core.render.window import Viewer, render_metadata
from ..envs.core.rng import checked_seed, consecutive_seeds, fresh_seeds
from ..errors import BotyardError
from ..make import Seating, make_world

Infos = list[dict[str, Any]]


class InfoColumns(NamedTuple):
    """A copy of what the infos of one step are made from."""

    metric_names: Sequence[str]
    metrics: Array
    levels: Array
    alive: Array

    def as_dicts(self) -> Infos:
        columns = dict(zip(self.metric_names, self.metrics.reshape(self.alive.size, -1).T))
        columns |= {"level": self.levels.repeat(self.alive.shape[1]), "alive": self.alive.ravel()}
        if "success" in columns:
            columns["is_success"] = columns["success"] >= 1
        blank = dict.fromkeys(columns)
        infos = [blank.copy() for _ in range(self.alive.size)]
        for name, column in columns.items():  # nearly twice as fast as a `dict(zip())` for each row
            for info, value in zip(infos, column.tolist()):
                info[name] = value
        return infos


class LazyInfos(UserList[dict[str, Any]]):
    """A step's infos, made when they are first read. Making them takes longer than most steps."""

    def __init__(self, infos: Callable[[], Infos] | Infos) -> None:
        """`UserList` passes a list, for a sum or a copy."""
        self._make = infos if callable(infos) else lambda: list(infos)

    @cached_property
    def data(self) -> Infos:  # type: ignore[override]
        return self._make()

    def __getitem__(self, index: Any) -> Any:
        return self.data[index]

    def __iter__(self) -> Any:
        return iter(self.data)

    def __copy__(self) -> Infos:  # type: ignore[override]
        return self.data.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self.data,)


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

    Flat observations are float32 here, whatever the world's type. SB3 stores observations in their
    space's type, so it would round what `VecNormalize` makes of whole numbers.
    """

    def __init__(self, batch: Batch, render_mode: str | None = None) -> None:
        self.batch = batch
        self.render_mode = render_mode
        self._viewer = Viewer(batch, render_mode)
        self._next_seed: int | None = None
        self._started_at = time.time()
        space = batch.observation_space
        if type(batch.layout) is Layout:
            space = Box(space.low.astype(np.float32), space.high.astype(np.float32))
        super().__init__(batch.num_envs * batch.num_seats, space, batch.action_space)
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

    def reset(self) -> Any:
        batch, seed = self.batch, self._next_seed
        with batch.lock:
            self._reset_with_options(seed)
            self._next_seed, self.reset_infos = None, self._info_columns().as_dicts()
            return self._observations(batch.obs)

    def _reset_with_options(self, seed: int | None) -> None:
        """SB3's `set_options` leaves a dict for each row's next reset."""
        batch = self.batch
        by_row, seats = self._options, batch.num_seats
        given = [dict(options) for options in by_row[::seats]]
        levels = [options.pop("level", None) for options in given]
        self._reset_options()  # even if they are refused, or no later reset could succeed
        if any(repr(each) != repr(by_row[row - row % seats]) for row, each in enumerate(by_row)):
            raise BotyardError(f"each game has {seats} rows, which must be given the same options")
        batch.simulation.plan_reset(seed, None, levels)
        batch.set_options_by_rows(grouped(dict(enumerate(given))))
        batch.reset(seed, level=levels)

    def step_async(self, actions: Array) -> None:
        with self.batch.lock:
            self.batch.validator(self.num_envs).write(actions)

    def step_wait(self) -> tuple[Any, Array, Array, Any]:
        batch = self.batch
        with batch.lock:
            batch.advance()
        dones = batch.truncated[:, 0] | batch.terminated.all(axis=1)
        games, columns = dones.nonzero()[0], self._info_columns()
        final = map_parts(itemgetter(games), batch.final_obs)
        seconds = time.time() - self._started_at

        def infos() -> Infos:
            made = columns.as_dicts()
            rows = games[:, None] * batch.num_seats + np.arange(batch.num_seats)
            last = self._observations(final)
            for index, row in enumerate(rows.ravel().tolist()):
                info = made[row]
                info["terminal_observation"] = map_parts(itemgetter(index), last)
                info["TimeLimit.truncated"] = info["alive"]
                length = int(info["length"])
                info["episode"] = {"r": info["return"], "l": length, "t": round(seconds, 6)}
            return made

        rewards = batch.reward.astype(np.float32).ravel()
        return (
            self._observations(batch.obs),
            rewards,
            dones.repeat(batch.num_seats),
            LazyInfos(infos),
        )

    def expert_action(self) -> Array:
        """Return what the scripted baseline would do now. Call it first right after a reset."""
        actions = self.batch.expert_action()
        return actions.reshape(self.num_envs, *actions.shape[2:])

    def state(self) -> Array:
        """Return the global view of each row's game, for central critics."""
        return self.batch.state().repeat(self.batch.num_seats, axis=0)

    def action_masks(self) -> Array:
        return self._by_row(self.batch.action_mask).astype(bool)

    def get_images(self) -> list[Array]:
        return [self._viewer.picture(row) for row in range(self.batch.num_envs)]

    def render(self, mode: str | None = None) -> Any:
        if (mode or self.render_mode) == self.render_mode != "rgb_array":
            return self._viewer.render()
        return super().render(mode)

    def close(self) -> None:
        self._viewer.close()
        self.batch.close()

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        return call_rows(self, method_name, list(self._get_indices(indices)), *args, **kwargs)

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        rows = list(self._get_indices(indices))
        if attr_name in (*BY_ROW, "set_options"):
            return [getattr(self, attr_name)] * len(rows)
        return call_rows(self, attr_name, rows)

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        """Set an option from the next episode on. The seats of one game share their options."""
        games = games_of(self, self._get_indices(indices))
        set_rows(self.batch, attr_name, dict.fromkeys(games, value))

    def _observations(self, obs: Any) -> Any:
        return map_parts(lambda part: self._copy(part).reshape(-1, *part.shape[2:]), obs)

    def _copy(self, part: Array) -> Array:
        return part.astype(np.float32 if type(self.batch.layout) is Layout else part.dtype)

    def _by_row(self, array: Array) -> Array:
        return array.reshape(self.num_envs, -1)

    def _info_columns(self) -> InfoColumns:
        batch = self.batch
        metrics = batch.metric_table.copy()
        return InfoColumns(batch.metric_names, metrics, batch.levels.copy(), ~batch.terminated)
