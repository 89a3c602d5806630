"""Gymnasium's `Env`: one seat of a batch of one."""

from typing import Any

import gymnasium

from ..engine.batch import Batch
from ..records import Array
from ..rng import checked_seed
from .base import Adapter


class SingleEnv(Adapter, gymnasium.Env[Any, Any]):
    """It has no step limit of its own: `gym.make` puts a `TimeLimit` round it."""

    def __init__(self, batch: Batch, render_mode: str | None = None) -> None:
        super().__init__(batch, render_mode)
        self.observation_space = batch.observation_space
        self.action_space = batch.action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        batch, seat = self.batch, self._seats[0]
        with batch.lock:
            self._reset_batch(None if seed is None else checked_seed(seed), options)
            self._show_if_watched()
            return batch.layout.present(seat.obs.copy()), seat.info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        batch, seat = self.batch, self._seats[0]
        with batch.lock:
            seat.actions.write(action)
            batch.advance()
            if self.render_mode:
                self._show_if_watched()
            obs, reward = batch.layout.present(seat.obs.copy()), batch.reward.item()
            return obs, reward, batch.terminated.item(), batch.truncated.item(), seat.info()

    def expert_action(self) -> Any:
        """Return what the scripted baseline would do now. Call it first right after a reset."""
        return self.batch.expert_action()[0, 0]

    def action_masks(self) -> Array:
        """The flat mask that sb3-contrib's `MaskablePPO` asks for."""
        return self.batch.action_mask[0, 0].astype(bool)
