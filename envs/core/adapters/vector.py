"""Gymnasium's `VectorEnv`: one seat of every row, with no Python loop over the rows."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..engine.batch import Batch
from ..engine.snapshot import Snapshot
from ..records import Array
from .base import Adapter


class NativeVectorEnv(Adapter, VectorEnv[Array, Any, Array]):
    """Gives exactly what `SyncVectorEnv` gives over single envs.

    For `SAME_STEP`, the batch must have autoreset disabled: this class restarts the rows, so that
    it can report the infos from before and after.
    """

    def __init__(self, batch: Batch, mode: AutoresetMode, render_mode: str | None = None) -> None:
        super().__init__(batch, render_mode)
        self.metadata["autoreset_mode"] = mode
        self.num_envs = batch.num_envs
        self.single_observation_space = batch.observation_space
        self.single_action_space = batch.action_space
        self.observation_space = batch_space(batch.observation_space, batch.num_envs)
        self.action_space = batch_space(batch.action_space, batch.num_envs)
        self._restarts_rows = mode == AutoresetMode.SAME_STEP
        keys = (*batch.metric_names, *["action_mask"] * batch.has_mask_info)
        self._presence_keys = [f"_{key}" for key in keys]

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        mask = (options or {}).get("reset_mask")
        self.batch.renew_obs(fill=mask is not None)
        obs = self.batch.reset(seed, mask)[:, 0]
        if isinstance(seed, int):
            VectorEnv.reset(self, seed=seed)
        self._show_if_watched()
        return obs, self._infos(None if mask is None else np.asarray(mask))

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        batch = self.batch
        batch.validator(self.num_envs).write(actions)
        batch.renew_obs()
        batch.advance()
        reward = batch.reward[:, 0].copy()
        terminated, truncated = batch.terminated[:, 0].copy(), batch.truncated[:, 0].copy()
        finals = self._restart(terminated | truncated) if self._restarts_rows else {}
        self._show_if_watched()
        return batch.obs[:, 0], reward, terminated, truncated, finals | self._infos()

    def set_state(self, state: Snapshot) -> None:
        self.batch.renew_obs(fill=True)  # the last one is the caller's
        super().set_state(state)

    def render(self) -> tuple[Any, ...]:
        return tuple(self._viewer.render(row) for row in range(self.num_envs))

    def close(self, **_: Any) -> None:
        super().close()
        self.closed = True

    def action_masks(self) -> Array:
        return self.batch.action_mask[:, 0].astype(bool)

    def _restart(self, ended: Array) -> dict[str, Any]:
        if not ended.any():
            return {}
        final_obs = np.full(self.num_envs, None, object)
        for row in np.flatnonzero(ended):
            final_obs[row] = self.batch.obs[row, 0].copy()
        finals = {"final_obs": final_obs, "final_info": self._infos(ended)}
        self.batch.reset(mask=ended)
        return finals | {"_final_obs": ended, "_final_info": ended.copy()}

    def _infos(self, rows: Array | None = None) -> dict[str, Any]:
        """Gymnasium pairs each key with `_key`, the rows that have it. The others hold zero."""
        infos = dict(zip(self.batch.metric_names, self.batch.metric_table[:, 0].copy().T))
        if self.batch.has_mask_info:
            infos["action_mask"] = self.batch.action_mask[:, 0].copy()
        present = np.empty((len(infos), self.num_envs), bool)
        present[:] = True if rows is None else rows
        if rows is not None:
            for column in infos.values():
                column[~rows] = 0
        infos.update(zip(self._presence_keys, present))
        return infos
