"""Gymnasium's `Env`: one seat of a batch of one."""

import inspect
from typing import Any

import gymnasium
from gymnasium.wrappers import TimeLimit

from ..engine.batch import Batch
from ..records import Array
from ..rng import checked_seed
from .base import Adapter


class SingleEnv(Adapter, gymnasium.Env[Any, Any]):
    """Its step limit is that of the `TimeLimit` that `gym.make` puts round it, if any."""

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
            batch.max_episode_steps = _limit_of_caller(inspect.currentframe())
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


def _limit_of_caller(frame: Any) -> int | None:
    """Return the limit of the `TimeLimit` that has called the `reset` in this frame.

    Gymnasium tells an env nothing of it. Unless the env knows, it plays on after truncation, and
    cannot count repeated actions by the world's own steps.
    """
    wrapper = frame.f_back.f_locals.get("self")
    if isinstance(wrapper, TimeLimit) and wrapper.spec is not None:
        return wrapper.spec.max_episode_steps
    return None
