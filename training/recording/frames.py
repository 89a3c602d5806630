"""A policy at play, moment by moment, and the frame of each moment."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...envs.core.records import Array
from ...envs.core.render.window import Viewer
from ...errors import BotyardError
from ...scripted.baseline import Reasoning
from ..evaluation.setup import Setup


class Moment(NamedTuple):
    """A game just before a step, or after its last."""

    seed: int
    #: For each of the policy's seats, whether it was in the game when it last chose.
    acting: Array
    #: What each seat has chosen, or None once the episode is over.
    actions: Array | None


class Playback:
    """Plays one episode at a time, and draws it. With `reasoning`, it draws that too."""

    def __init__(self, setup: Setup, reasoning: bool) -> None:
        self.runner, self._seeds = setup.runner(1), setup.seeds
        self._explain: Any = getattr(setup.policy, "explain", None)
        if reasoning and self._explain is None:
            raise BotyardError(
                f"{self.runner.player} has no reasoning to show; a scripted baseline has"
            )
        self._draws_reasoning = reasoning
        self._viewer = Viewer(self.runner.batch, "rgb_array")

    def moments(self) -> Iterator[Moment]:
        """The game waits at each moment until the next is asked for."""
        runner, batch = self.runner, self.runner.batch
        for episode_seed in self._seeds:
            batch.reset(episode_seed)
            while not runner.is_over:
                actions = np.array(runner.decide())
                acting = batch.alive[0].copy()
                yield Moment(episode_seed, acting, actions)
                batch.advance()
            yield Moment(episode_seed, acting, None)  # the outcome, under the last reasoning

    def frame(self, moment: Moment) -> Array:
        canvas = self._viewer.draw()
        for place, is_acting in enumerate(moment.acting if self._draws_reasoning else ()):
            explanation = self._explain(self.runner.player.memory, place)
            if is_acting:
                explanation.draw(canvas, self._viewer.renderer())
            if not getattr(explanation, "shares_frame", False):
                break
        return self._viewer.fitted(canvas).pixels.copy()

    def explanations(self, moment: Moment) -> dict[int, Reasoning]:
        """Return each acting seat's reasoning, by its place. Most policies have none."""
        if self._explain is None:
            return {}
        places, memory = np.flatnonzero(moment.acting).tolist(), self.runner.player.memory
        try:
            return {place: self._explain(memory, place) for place in places}
        except BotyardError:  # which is how a baseline says that it has none
            return {}


def frames(setup: Setup, reasoning: bool, stride: int = 1) -> Iterator[Array]:
    """Yield a frame every `stride` steps, and one after each episode's last."""
    playback = Playback(setup, reasoning)
    for index, moment in enumerate(playback.moments()):
        if index % stride == 0 or moment.actions is None:
            yield playback.frame(moment)
