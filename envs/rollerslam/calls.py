"""The judge's calls, as a list of events."""

from typing import Any, NamedTuple

from ...errors import whole_number
from ..core.engine.batch import batch_in
from .state import TEAMS, Game, Verdict, seats_of
from .world import RollerslamWorld

__all__ = ["Call", "judge_calls"]


class Call(NamedTuple):
    time_s: float
    #: "start", "hand_goal", "foot_goal", "basket", "lap" or "end".
    event: str
    #: Who scored, as "blue" and "blue_3". The start and the end have neither.
    team: str | None = None
    player: str | None = None
    points: int = 0


def judge_calls(env: Any, row: int = 0) -> list[Call]:
    """List the calls of the episode that an env, or one row of it, is playing or has just ended."""
    batch = batch_in(env, RollerslamWorld, "Rollerslam")
    game = batch.game(whole_number("row", row, 0, batch.num_envs - 1))
    made = int(game.match.calls_made)
    return [read_call(game, index) for index in range(max(made - len(game.calls), 0), made)]


def read_call(game: Game, index: int) -> Call:
    entry = game.calls[index % len(game.calls)]
    time_s = round(float(entry.cycle * game.rules.cycle_s), 6)
    event = Verdict(entry.verdict).name.lower()
    if entry.verdict in (Verdict.START, Verdict.END):
        return Call(time_s, event)
    team = game.players[entry.seat].team
    player = f"{TEAMS[team]}_{entry.seat - seats_of(game.rules, team)[0]}"
    return Call(time_s, event, TEAMS[team], player, int(getattr(game.rules, f"{event}_points")))
