"""A policy at play, moment by moment, and the frame of each moment."""

import contextlib
import string
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...envs.core.records import Array
from ...envs.core.render.canvas import Canvas
from ...envs.core.render.explanation import Explanation, Reasoning
from ...envs.core.render.marks import Overlay, with_text
from ...envs.core.render.window import Viewer
from ...errors import BotyardError
from ..evaluation.setup import Setup

#: Only so many seats are numbered and explained. More could not be told apart.
MOST_SEATS = 100


class Moment(NamedTuple):
    """A game just before a step, or after its last."""

    seed: int
    #: For each of the policy's seats, whether it was in the game when it last chose.
    acting: Array
    #: What each seat has chosen, or None once the episode is over.
    actions: Array | None
    #: What each acting seat was thinking then, by its place. Most policies do not say.
    explanations: dict[int, Explanation | Reasoning]
    #: The error that has ended the recording here, if one has.
    failure: BotyardError | None = None


class Playback:
    """Plays one episode at a time, and draws it. With `reasoning`, it draws that too.

    A page has the agents' words beside its pictures, and tables that need their numbers.
    """

    def __init__(self, setup: Setup, reasoning: bool, is_page: bool = False) -> None:
        self.runner, self._seeds = setup.runner(1), setup.seeds
        if reasoning and not setup.policy.can_explain:
            raise BotyardError(
                f"{self.runner.player} has no reasoning to show; "
                "an agent shows it through an explain() method"
            )
        self._draws_reasoning, self._is_page = reasoning, is_page
        self._asks = setup.policy.can_explain and (reasoning or is_page)
        self._is_numbered = (reasoning or is_page) and len(setup.world.seats()) > 1
        # Each group counts from 0, so all but the first keep their whole names.
        agents = self.runner.batch.agents
        self._numbers = [agent.removeprefix(agents[0].rstrip(string.digits)) for agent in agents]
        self._viewer = Viewer(self.runner.batch, "rgb_array")

    def moments(self) -> Iterator[Moment]:
        """The game waits at each moment until the next is asked for. A failure is the last."""
        runner, batch = self.runner, self.runner.batch
        for seed in self._seeds:
            batch.reset(seed)
            try:
                while not runner.is_over:
                    acting = batch.alive[0].copy()
                    actions = np.array(runner.decide())
                    moment = Moment(seed, acting, actions, self._explanations(acting))
                    yield moment
                    batch.advance()
            except BotyardError as error:
                last_thoughts = {}
                with contextlib.suppress(BotyardError):
                    last_thoughts = self._explanations(acting)
                yield Moment(seed, acting, None, last_thoughts, error)
                return
            yield moment._replace(actions=None)  # the outcome, under the last reasoning

    def frame(self, moment: Moment) -> Array:
        canvas, batch = self._viewer.draw(), self.runner.batch
        overlay = Overlay(canvas, self._viewer.renderer(), batch.game())
        explanations = moment.explanations if self._draws_reasoning else {}
        told = {at: each for at, each in explanations.items() if isinstance(each, Explanation)}
        for place, explanation in told.items():
            overlay.draw_marks(batch.seats[place], explanation)
        if self._is_numbered:
            places = np.flatnonzero(moment.acting)[:MOST_SEATS].tolist()
            for place in places:
                overlay.avoid(batch.seats[place])
            for place in places:
                overlay.write_number(batch.seats[place], self._numbers[place])
        for place, explanation in told.items():
            overlay.write_goal(batch.seats[place], explanation.goal)
        for place, reasoning in explanations.items():
            if isinstance(reasoning, Reasoning) and (
                place == 0 or getattr(reasoning, "shares_frame", False)
            ):
                larger = reasoning.draw(canvas, self._viewer.renderer())
                canvas = larger if isinstance(larger, Canvas) else canvas
        if told and not self._is_page:
            words = {batch.agents[place]: explanation for place, explanation in told.items()}
            canvas = with_text(canvas, words, batch.num_seats)
        return self._viewer.fitted(canvas).pixels.copy()

    def _explanations(self, acting: Array) -> dict[int, Explanation | Reasoning]:
        player = self.runner.player
        places = np.flatnonzero(acting)[:MOST_SEATS].tolist() if self._asks else []
        try:
            return {place: player.policy.explain(player.memory, place) for place in places}
        except BotyardError as error:
            raise player.failure(error, self.runner.batch.episodes) from error


def frames(
    setup: Setup, reasoning: bool, stride: int = 1, failures: list[BotyardError] | None = None
) -> Iterator[Array]:
    """Yield a frame every `stride` steps, and one after each episode's last.

    A policy's failure ends the frames. It is added to `failures`, or without those is raised.
    """
    playback = Playback(setup, reasoning)
    for index, moment in enumerate(playback.moments()):
        if index % stride == 0 or moment.actions is None:
            yield playback.frame(moment)
        if moment.failure:
            if failures is None:
                raise moment.failure
            failures.append(moment.failure)
