"""What happens in a game, as lines for a replay's log: goals, reports, finds and deaths."""

from collections.abc import Iterator
from typing import Any

from ...envs.core.records import plain
from ...envs.core.world import World
from ...envs.maze.render.renderer import NEWS
from ...envs.maze.rules import failures
from ...envs.maze.rules.referee import REPORT_TICKS
from ...envs.maze.state import LOG_ENTRIES, Event
from ...envs.maze.world import MazeWorld
from ...envs.rollerslam.rules.judge import read_call
from ...envs.rollerslam.world import RollerslamWorld
from ...envs.wumpus.state import Percept
from ...envs.wumpus.world import DriveWorld, WumpusWorld

REPORTS = (Event.RIGHT_TYPE, Event.IDENTIFIED, Event.MISIDENTIFIED, Event.REPORT_IGNORED)


class CallReader:
    """Follows one episode of one of our worlds. Any other world has no calls."""

    def __init__(self, world: World[Any]) -> None:
        self._world, self._count = world, 0
        self._facts: list[str] = []

    def read(self, game: Any) -> list[str]:
        """Return what has happened since it last read."""
        if isinstance(self._world, RollerslamWorld):
            return [*self._on_rink(game)]
        if isinstance(self._world, MazeWorld):
            return [*self._in_maze(game)]
        if isinstance(self._world, WumpusWorld | DriveWorld):
            before, self._facts = self._facts, [*self._in_cave(game)]
            return [fact for fact in self._facts if fact not in before]
        return []

    def _on_rink(self, game: Any) -> Iterator[str]:
        first, self._count = self._count, int(game.match.calls_made)
        for index in range(max(first, self._count - len(game.calls)), self._count):
            call = read_call(game, index)
            if call.player:
                yield f"{call.event.replace('_', ' ')} by {call.player}, +{call.points}"

    def _in_maze(self, game: Any) -> Iterator[str]:
        referee = game.referee
        first, self._count = self._count, int(referee.entries)
        kept = max(first, self._count - LOG_ENTRIES)
        if kept > first:
            yield f"{kept - first} earlier calls of this step were not kept"
        for number in range(kept, self._count):
            entry = game.log[number % LOG_ENTRIES]
            event = Event(entry.event)
            text = NEWS.get(event, event.name.lower().replace("_", " "))
            text += f" {entry.points:+g}" if entry.points else ""
            if event == Event.MISIDENTIFIED and referee.stopped_ticks >= REPORT_TICKS:
                yield f"{text}: {failures.explain(game)}"  # the robot is still where it reported
            else:
                yield f"report {chr(referee.packet.letter)}: {text}" if event in REPORTS else text

    def _in_cave(self, game: Any) -> Iterator[str]:
        for agent, player in zip(self._world.agent_names(), plain(game.players)):
            if player.outcome == Percept.SCREAM:
                yield f"{agent} hears a scream"
            if player.has_gold:
                yield f"{agent} has the gold"
            if player.is_dead:
                yield f"{agent} is dead"
