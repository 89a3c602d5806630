"""Gymnasium's `VectorEnv`: one seat of every row, with no Python loop over the rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ....errors import BotyardError
from ..engine.batch import Batch
from ..engine.snapshot import Snapshot
from ..records import Array
from .base import Adapter
from .rows import call_rows, set_rows


class NativeVectorEnv(Adapter, VectorEnv[Any, Any, Array]):
    """Gives exactly what `SyncVectorEnv` gives over single envs.

    For `SAME_STEP`, the batch must have autoreset disabled: this class restarts the rows, so that
    it can report the infos from before and after.
    """

    def __init__(self, batch: Batch, mode: AutoresetMode, render_mode: str | None = None) -> None:
        super().__init__(batch, render_mode)
        self.metadata["autoreset_mode"] = self.autoreset_mode = mode
        self.num_envs = batch.num_envs
        self.single_observation_space = batch.observation_space
        self.single_action_space = batch.action_space
        self.observation_space = batch_space(batch.observation_space, batch.num_envs)
        self.action_space = batch_space(batch.action_space, batch.num_envs)
        self._restarts_rows = mode == AutoresetMode.SAME_STEP
        keys = [*batch.metric_names, "level", *["is_success"] * ("success" in batch.metric_names)]
        keys += ["action_mask"] * batch.has_mask_info
        self._presence_keys = [f"_{key}" for key in keys]

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        batch, mask = (
            self.batch,
            options.get("reset_mask") if isinstance(options, Mapping) else None,
        )
        with batch.lock:
            batch.renew_obs()
            if mask is not None:
                batch.refresh_obs()
            self._reset_batch(seed, options, mask)
            self._show_if_watched()
            return self._obs(), self._infos(None if mask is None else np.asarray(mask))

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        batch = self.batch
        with batch.lock:
            batch.validator(self.num_envs).write(actions)
            batch.renew_obs()
            batch.advance()
            reward = batch.reward[:, 0].copy()
            terminated, truncated = batch.terminated[:, 0].copy(), batch.truncated[:, 0].copy()
            finals = self._restart(terminated | truncated) if self._restarts_rows else {}
            self._show_if_watched()
            return self._obs(), reward, terminated, truncated, finals | self._infos()

    def state(self) -> Array:
        """Return the global view of every row, for central critics. `state_space` is one row's."""
        return self.batch.state().copy()

    def expert_action(self) -> Array:
        """Return what the scripted baseline would do now. Call it first right after a reset."""
        return self.batch.expert_action()[:, 0]

    def get_state(self, row: int | None = None) -> Snapshot:
        return self.batch.get_state(row)

    def set_state(self, state: Snapshot, rows: Any = None) -> None:
        with self.batch.lock:
            self.batch.renew_obs()  # the last one is the caller's
            self.batch.set_state(state, rows)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """As in `SyncVectorEnv`: call a method of each row, or get an attribute or an option."""
        if name == "render":
            return self.render()
        return tuple(call_rows(self, name, range(self.num_envs), *args, **kwargs))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set an option from each row's next episode on. A list or array has a value per row."""
        values = values.tolist() if isinstance(values, np.ndarray) else values
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise BotyardError(f"got {len(values)} values of {name} for {self.num_envs} envs")
        set_rows(self.batch, name, dict(enumerate(values)))

    def render(self) -> tuple[Any, ...]:
        return tuple(self._viewer.render(row) for row in range(self.num_envs))

    def close(self, **_: Any) -> None:
        super().close()
        self.closed = True

    def action_masks(self) -> Array:
        return self.batch.action_mask[:, 0].astype(bool)

    def _obs(self) -> Any:
        return self.layout.present(self.batch.flat_obs[:, 0])

    def _restart(self, ended: Array) -> dict[str, Any]:
        if not ended.any():
            return {}
        final_obs = np.full(self.num_envs, None, object)
        for row in np.flatnonzero(ended):
            final_obs[row] = self.layout.present(self.batch.flat_obs[row, 0].copy())
        finals = {"final_obs": final_obs, "final_info": self._infos(ended)}
        self.batch.reset(mask=ended)
        return finals | {"_final_obs": ended, "_final_info": ended.copy()}

    def _infos(self, rows: Array | None = None) -> dict[str, Any]:
        """Gymnasium pairs each key with `_key`, the rows that have it. The others hold zero."""
        infos = dict(zip(self.batch.metric_names, self.batch.metric_table[:, 0].copy().T))
        infos["level"] = self.batch.levels.copy()
        if "success" in infos:
            infos["is_success"] = infos["success"] >= 1
        if self.batch.has_mask_info:
            infos["action_mask"] = self.batch.action_mask[:, 0].copy()
        present = np.empty((len(infos), self.num_envs), bool)
        present[:] = True if rows is None else rows
        if rows is not None:
            for column in infos.values():
                column[~rows] = 0
        infos.update(zip(self._presence_keys, present))
        return infos
