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

    def frame(acting: Array) -> Array:
        canvas = viewer.draw()
        if reasoning and explain:
            for explanation in _explanations(explain, runner.player.memory, acting):
                explanation.draw(canvas, viewer.renderer())
        return canvas.pixels.copy()

    for episode in range(episodes):
        runner.batch.reset((seed + episode) & MAX_SEED)
        while not runner.is_over:
            runner.decide()
            acting = runner.batch.alive[0].copy()
            yield frame(acting)
            runner.batch.advance()
        yield frame(acting)  # the outcome, under the last explanations


def _explanations(
    explain: Callable[[Any, int], Reasoning], memory: Any, acting: Array
) -> Iterator[Reasoning]:
    """Yield each acting seat's reasoning, or only the first's if it needs the whole frame."""
    for place, is_acting in enumerate(acting):
        explanation = explain(memory, place)
        if is_acting:
            yield explanation
        if not getattr(explanation, "shares_frame", False):
            return
