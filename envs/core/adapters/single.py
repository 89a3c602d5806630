"""Gymnasium's `Env`: one seat of a batch of one."""

from typing import Any

import gymnasium

from ..engine.batch import Batch
from ..records import Array
from ..rng import checked_seed
from .base import Adapter


class SingleEnv(Adapter, gymnasium.Env[Array, Any]):
    """It never truncates: `gym.make` keeps the step limit for its `TimeLimit` wrapper."""

    def __init__(self, batch: Batch, render_mode: str | None = None) -> None:
        super().__init__(batch, render_mode)
        self.observation_space = batch.observation_space
        self.action_space = batch.action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        gymnasium.Env.reset(self, seed=None if seed is None else checked_seed(seed))
        obs = self.batch.reset(seed)[0, 0].copy()
        self._show_if_watched()
        return obs, self._seats[0].info()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        batch, seat = self.batch, self._seats[0]
        seat.actions.write(action)
        batch.advance()
        if self.render_mode:
            self._show_if_watched()
        return seat.obs.copy(), batch.reward.item(), batch.terminated.item(), False, seat.info()

    def action_masks(self) -> Array:
        """The flat mask that sb3-contrib's `MaskablePPO` asks for."""
        return self.batch.action_mask[0, 0].astype(bool)
