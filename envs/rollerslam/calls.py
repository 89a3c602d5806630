"""The judge's calls, for a program that holds an env. This module is public."""

from typing import Any

from ...errors import whole_number
from ..core.engine.batch import batch_in
from .rules.judge import Call, read_call
from .world import RollerslamWorld

__all__ = ["Call", "judge_calls"]


def judge_calls(env: Any, row: int = 0) -> list[Call]:
    """List the judge's calls in the episode that an env is playing, or has just ended.

    Args:
        env: A Rollerslam env of any API, wrapped or not, or a batch.
        row: Which match of a vector env or a batch to read.
    """
    batch = batch_in(env, RollerslamWorld, "Rollerslam")
    game = batch.game(whole_number("row", row, 0, batch.num_envs - 1))
    made = int(game.match.calls_made)
    return [read_call(game, index) for index in range(max(made - len(game.calls), 0), made)]
