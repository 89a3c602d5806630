"""Policies for a world that is played in text."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..envs.core.engine.batch import Batch
from ..envs.core.engine.players import Policy
from ..envs.core.records import Array
from ..envs.core.render.explanation import Explanation, Reasoning
from ..envs.core.text import TextWorld
from ..envs.core.world import World
from ..errors import BotyardError, brief
from .base import BatchedPolicy, Seen, per_observation
from .compiled import CompiledPolicy
from .simple import IdlePolicy
from .users.agents import FunctionPolicy, PredictingAgent


class TextPolicy(Policy):
    """Maps observations in text to replies.

    A user's function or agent gets the text as it is. A baseline reads it back into numbers, so it
    knows no more than the text says.
    """

    skips_finished_seats = True

    def __init__(self, inner: Policy, world: TextWorld) -> None:
        can_talk = isinstance(inner, CompiledPolicy | IdlePolicy | FunctionPolicy)
        if not can_talk or isinstance(inner, PredictingAgent):
            raise BotyardError(
                f"the policy {inner.name} cannot play in text; give a baseline's name, a function "
                "from text to text, or an agent with act(text)"
            )
        assert isinstance(inner, BatchedPolicy)
        self.inner, self.name, self.forms, self._world = inner, inner.name, inner.forms, world
        self.can_explain = inner.can_explain

    def explain(self, state: Any, index: int = 0) -> Explanation | Reasoning:
        return self.inner.explain(state, index)

    def initial_state(self, seeds: Any) -> tuple[Array, ...]:
        return self.inner.initial_state(seeds)

    def tell_options(self, state: Any, chosen: Array, world: World[Any]) -> None:
        self.inner.tell_options(state, chosen, world)

    def follow(self, batches: Sequence[Batch]) -> None:
        self.inner.follow(batches)

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = True,
        action_masks: Any = None,
        playing: Array | None = None,
    ) -> tuple[Any, Any]:
        """Return the reply to one text, or a tuple of replies to several, and the memory."""
        texts = np.array(observation, object).ravel()
        if not len(texts) or not all(isinstance(text, str) for text in texts):
            raise BotyardError(f"an observation must be text, not {brief(observation)}")
        if isinstance(self.inner, FunctionPolicy):
            starts = None if episode_start is None else per_observation(episode_start, len(texts))
            seen = Seen(texts, starts, None, playing)
            replies, state = self.inner.reply(seen, state)
        else:
            obs = np.array([self._world.read_observation(text) for text in texts])
            actions, state = self.inner.predict(obs, state, episode_start, deterministic)
            replies = [self._world.name_action(action) for action in actions]
        return replies[0] if isinstance(observation, str) else tuple(replies), state
