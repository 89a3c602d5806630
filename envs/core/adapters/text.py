"""Gymnasium's `Env` for a world that is played in text."""

from typing import Any

import gymnasium

from ..text import Dialogue, TextWorld, checked_reply
from .single import SingleEnv


class TextEnv(gymnasium.Env[str, str]):
    """Words round a single env. It takes any text as an action, also from outside its space."""

    def __init__(self, world: TextWorld, dialogue: Dialogue, render_mode: str | None) -> None:
        self.batch, self._world, self._dialogue = dialogue.batch, world, dialogue
        self._env = SingleEnv(self.batch, render_mode)
        self.metadata, self.render_mode = self._env.metadata, render_mode
        self.observation_space, self.action_space = world.text_spaces()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        info = self._env.reset(seed=seed, options=options)[1]
        self._np_random, self._np_random_seed = self._env.np_random, self._env.np_random_seed
        return self._dialogue.observe()[0], self._with_metrics(info)

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        self.batch.require_reset()
        number = self._dialogue.interpret([checked_reply(action)])[0]
        _, reward, terminated, truncated, info = self._env.step(number)
        return self._dialogue.observe()[0], reward, terminated, truncated, self._with_metrics(info)

    def set_options(self, **options: Any) -> None:
        """Change options or ranges, from the next episode on."""
        self._env.set_options(**options)

    def expert_action(self) -> str:
        """Return what the scripted baseline would reply now. Call it first right after a reset."""
        return self._world.name_action(self._env.expert_action())

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        self._env.close()

    def _with_metrics(self, info: dict[str, Any]) -> dict[str, Any]:
        info.pop("action_mask", None)
        return info | {name: counts.item() for name, counts in self._dialogue.metrics.items()}
