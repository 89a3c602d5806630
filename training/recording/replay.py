"""The replay page of a policy at play."""

import contextlib
import sys
import traceback
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, TextIO

from ...envs.core.engine.batch import Batch
from ...envs.core.records import Array
from ...envs.core.render.explanation import Explanation
from ...envs.core.render.replay import Event, Panel, ReplayPage
from ...errors import BotyardError, users_frames
from ...registry import short_id
from ...wording import with_changes
from ..evaluation.setup import Setup, TextRunner
from .action_names import ActionNames
from .calls import CallReader
from .frames import MOST_SEATS, Moment, Playback


class PrintLog:
    """Passes on what is printed, and keeps a copy."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._parts = stream, list[str]()

    def write(self, text: str) -> int:
        self._parts.append(text)
        return self._stream.write(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def take_lines(self) -> list[str]:
        text, self._parts = "".join(self._parts), []
        return text.splitlines()


def replay_page(setup: Setup, reasoning: bool) -> tuple[str, BotyardError | None]:
    """Play some episodes. Return their page, and the policy's failure if one has cut it short.

    What the policy prints goes into the page's log.
    """
    playback, names = Playback(setup, reasoning, is_page=True), ActionNames(setup.world)
    batch, prints = playback.runner.batch, PrintLog(sys.stdout)
    task = with_changes(short_id(setup.world.task_id), setup.changes())
    title = f"{task}, played by {playback.runner.player}"
    page = ReplayPage(title, setup.world.render_fps)
    last = nothing = [""] * batch.num_seats
    with contextlib.redirect_stdout(prints):
        for moment in playback.moments():
            chosen, is_over = nothing, moment.actions is None
            caption = f"seed {moment.seed}, step {batch.episodes['steps'][0]}"
            if last is nothing:
                calls, goal = CallReader(setup.world), ""
            events = [Event("calls", line) for line in calls.read(batch.game())]
            events += [Event("prints", line) for line in prints.take_lines()]
            if batch.num_seats == 1 and goal != (goal := _goal(moment)) and goal:
                events.append(Event("reasoning", f"goal: {goal}"))
            if moment.failure:
                events.append(Event("errors", str(moment.failure)))
                page.title += f", until it failed at {caption}"
            elif moment.actions is None:
                events.append(Event("endings", _ending(batch)))
            else:
                seats = zip(batch.seats, moment.actions, moment.acting)
                chosen = [names(seat, action) if acts else "" for seat, action, acts in seats]
            page.add(
                caption,
                partial(_pictures, playback, moment),
                _panels(playback, moment, last, chosen),
                events,
                is_pinned=is_over or last is nothing,
            )
            last = chosen
    return page.finish(), moment.failure


def _goal(moment: Moment) -> str:
    """A baseline's own kind of reasoning need not name a goal."""
    return str(getattr(moment.explanations.get(0), "goal", ""))


def _pictures(playback: Playback, moment: Moment) -> dict[str, Array]:
    return {"The game": playback.frame(moment)}


def _panels(
    playback: Playback, moment: Moment, last: list[str], chosen: list[str]
) -> dict[str, Panel]:
    batch = playback.runner.batch
    rewards = [reward if did else "" for reward, did in zip(batch.reward[0].tolist(), last)]
    header = ("agent", "last action", "reward", "next action")
    panels: dict[str, Panel] = {"Error": _traceback(moment.failure)} if moment.failure else {}
    panels["Actions"] = [header, *zip(batch.agents, last, rewards, chosen)]
    if isinstance(playback.runner, TextRunner):
        told, reply = playback.runner.exchange
        panels |= {} if moment.actions is None else {"Observation": told, "Reply": reply or " "}
    if moment.explanations:
        is_cut = moment.acting.sum() > MOST_SEATS
        heading = f"Reasoning of the first {MOST_SEATS}" if is_cut else "Reasoning"
        panels[heading] = _reasoning(batch.agents, moment)
    metrics = [(name, *values[0].tolist()) for name, values in batch.metrics.items()]
    return panels | {"Metrics": [("metric", *batch.agents), *metrics]}


def _reasoning(agents: Sequence[str], moment: Moment) -> Panel:
    """Return a table with a row for each agent if they have values, and otherwise their words."""
    said = {agents[place]: each for place, each in moment.explanations.items()}
    plain = {agent: each for agent, each in said.items() if isinstance(each, Explanation)}
    columns = dict.fromkeys(name for each in plain.values() for name in each.values)
    if len(agents) == 1:
        return str(*said.values())
    if not columns or len(plain) < len(said):
        return "\n".join(f"{agent}: {each}" for agent, each in said.items())
    rows: list[Sequence[str]] = [("agent", "plan", *columns)]
    for agent, each in plain.items():
        words = "; ".join(filter(None, [each.text, *each.marks_in_words()]))
        rows.append((agent, words, *(each.values.get(name, "") for name in columns)))
    return rows


def _traceback(failure: BotyardError) -> str:
    """Return the error, and the calls in the user's own code that led to it."""
    cause: BaseException = failure
    while cause.__cause__:
        cause = cause.__cause__
    return "".join([f"{failure}\n", *traceback.format_list(users_frames(cause))]).rstrip()


def _ending(batch: Batch) -> str:
    how = "stopped at the step limit" if batch.truncated.any() else "ended"
    return f"{how}, with a return of {batch.metrics['return'].mean():z.6g}"
