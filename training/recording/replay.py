"""The replay page of a policy at play."""

import contextlib
import io
import sys
from functools import partial
from typing import TextIO

from ...envs.core.engine.batch import Batch
from ...envs.core.records import Array
from ...envs.core.render.replay import Event, Panel, ReplayPage
from ...registry import short_id
from ...wording import with_changes
from ..evaluation.setup import Setup
from .action_names import ActionNames
from .frames import Moment, Playback


class PrintLog(io.TextIOBase):
    """Passes on what is printed, and keeps a copy."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._parts = stream, list[str]()

    def write(self, text: str) -> int:
        self._parts.append(text)
        return self._stream.write(text)

    def flush(self) -> None:
        self._stream.flush()

    def take_lines(self) -> list[str]:
        text, self._parts = "".join(self._parts), []
        return text.splitlines()


def replay_page(setup: Setup, reasoning: bool) -> str:
    """Play some episodes, and return their page. What the policy prints goes into its log."""
    playback, names = Playback(setup, reasoning), ActionNames(setup.world)
    batch, prints = playback.runner.batch, PrintLog(sys.stdout)
    task = with_changes(short_id(setup.world.task_id), setup.changes())
    title = f"{task}, played by {playback.runner.player}"
    page = ReplayPage(title, setup.world.render_fps)
    last = nothing = [""] * batch.num_seats
    with contextlib.redirect_stdout(prints):
        for moment in playback.moments():
            chosen, is_over = nothing, moment.actions is None
            events = [Event("prints", line) for line in prints.take_lines()]
            if moment.actions is None:
                events.append(Event("endings", _ending(batch)))
            else:
                seats = zip(batch.seats, moment.actions, moment.acting)
                chosen = [names(seat, action) if acts else "" for seat, action, acts in seats]
            page.add(
                f"seed {moment.seed}, step {batch.episodes['steps'][0]}",
                partial(_pictures, playback, moment),
                _panels(playback, moment, last, chosen),
                events,
                is_pinned=is_over or last is nothing,
            )
            last = chosen
    return page.finish()


def _pictures(playback: Playback, moment: Moment) -> dict[str, Array]:
    return {"The game": playback.frame(moment)}


def _panels(
    playback: Playback, moment: Moment, last: list[str], chosen: list[str]
) -> dict[str, Panel]:
    batch = playback.runner.batch
    rewards = [reward if did else "" for reward, did in zip(batch.reward[0].tolist(), last)]
    header = ("agent", "last action", "reward", "next action")
    panels: dict[str, Panel] = {"Actions": [header, *zip(batch.agents, last, rewards, chosen)]}
    if explanations := playback.explanations(moment):
        prefixes = [f"{agent}: " * (batch.num_seats > 1) for agent in batch.agents]
        panels["Reasoning"] = "\n".join(f"{prefixes[at]}{e}" for at, e in explanations.items())
    metrics = [(name, *values[0].tolist()) for name, values in batch.metrics.items()]
    return panels | {"Metrics": [("metric", *batch.agents), *metrics]}


def _ending(batch: Batch) -> str:
    how = "stopped at the step limit" if batch.truncated.any() else "ended"
    return f"{how}, with a return of {batch.metrics['return'].mean():z.6g}"
