"""The frames of a policy at play."""

from collections.abc import Callable, Iterator
from typing import Any

from ...envs.core.records import Array
from ...envs.core.render.window import Viewer
from ...envs.core.rng import MAX_SEED
from ...errors import BotyardError
from ...scripted.baseline import Reasoning
from ..evaluation.setup import EvaluationSetup


def frames(setup: EvaluationSetup, seed: int, episodes: int, reasoning: bool) -> Iterator[Array]:
    """Yield a frame before each step and one after the last. Episode i is from seed + i."""
    runner, explain = setup.runner(1), getattr(setup.policy, "explain", None)
    if reasoning and explain is None:
        raise BotyardError(f"{runner.player} has no reasoning to show; a scripted baseline has")
    viewer = Viewer(runner.batch, "rgb_array")

    def frame(thinkers: Array) -> Array:
        canvas = viewer.draw()
        if reasoning and explain:
            for thought in _thoughts(explain, runner.player.memory, thinkers):
                thought.draw(canvas, viewer.renderer())
        return canvas.pixels.copy()

    for episode in range(episodes):
        runner.batch.reset((seed + episode) & MAX_SEED)
        while not runner.is_over:
            runner.decide()
            thinkers = runner.batch.alive[0].copy()
            yield frame(thinkers)
            runner.batch.advance()
        yield frame(thinkers)  # the outcome, under the last thoughts


def _thoughts(
    explain: Callable[[Any, int], Reasoning], memory: Any, thinkers: Array
) -> Iterator[Reasoning]:
    """Each seat's on the side. One that needs the whole frame is shown for the first seat only."""
    for place, is_thinking in enumerate(thinkers):
        thought = explain(memory, place)
        if is_thinking:
            yield thought
        if not getattr(thought, "shares_frame", False):
            return
