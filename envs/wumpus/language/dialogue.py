"""A batch of caves in words, with a judge of the reasoning behind each step."""

from typing import Any

import numpy as np

from ...core.engine.batch import Batch
from ...core.engine.players import Player, Policy
from ...core.records import Array
from ..geometry.grid import ahead
from ..rules import may_leave
from ..state import Action, Game, Heading
from .prompt import rules_prompt
from .replies import action_in
from .sentences import describe

METRICS = ("invalid_replies", "provable_hazard_steps", "needless_gambles", "forced_gambles")


class CaveDialogue:
    """The `Dialogue` of the cave.

    Args:
        batch: Caves with one hunter, who observes `percepts`.
        judge: A baseline that deduces. It is shown each observation, and its actions are dropped.
    """

    def __init__(self, batch: Batch, judge: Policy) -> None:
        self.batch, self._judge = batch, Player(judge, [0])
        self.metrics = {name: np.zeros((batch.num_envs, 1)) for name in METRICS}
        self._named_no_action = np.zeros(batch.num_envs, bool)

    def observe(self) -> list[str]:
        texts = []
        for row, steps in enumerate(self.batch.episodes["steps"].tolist()):
            game = self.batch.game(row)
            if steps == 0:
                self._begin(row)
            text = describe(self.batch.obs[row, 0], game.players[0], self._named_no_action[row])
            texts.append(text if steps else f"{rules_prompt(game.rules)}\n\n{text}")
        return texts

    def interpret(self, replies: list[str]) -> Array:
        batch = self.batch
        self._judge.decide(batch.obs, batch.episodes, simulation=batch.simulation)
        actions = np.full(batch.num_envs, Action.TURN_LEFT.value)
        for row in np.flatnonzero(~batch.episodes["is_over"]).tolist():
            game, action = batch.game(row), action_in(replies[row])
            self._named_no_action[row] = action is None
            if action is None:
                action = wasted_turn(game)
                self.metrics["invalid_replies"][row] += 1
            elif action == Action.MOVE and (verdict := judge_move(game, self._beliefs(row))):
                self.metrics[verdict][row] += 1
            actions[row] = action
        return actions

    def _begin(self, row: int) -> None:
        self._named_no_action[row] = False
        for counts in self.metrics.values():
            counts[row] = 0

    def _beliefs(self, row: int) -> Any:
        judge: Any = self._judge.policy
        return judge.explain(self._judge.memory, row).beliefs


def wasted_turn(game: Game) -> Action:
    """Return an action that the cave's rules charge for, and that changes nothing."""
    return Action.PICK_UP_GOLD if may_leave(game.rules, game.players[0]) else Action.LEAVE


def judge_move(game: Game, beliefs: Any) -> str | None:
    """Name the metric that a step ahead counts towards, if any. Luck has no part in it."""
    hunter = game.players[0]
    target = beliefs.get(ahead(hunter.row, hunter.col, hunter.heading))
    if target is None or target.safe:
        return None
    if target.certain - {"gold"}:
        return "provable_hazard_steps"
    visited: list[tuple[int, int]] = [place for place, belief in beliefs.items() if belief.visited]
    border = {ahead(*place, heading) for place in visited for heading in Heading} - {*visited}
    has_safe_field = any(_is_safe_and_of_use(beliefs, place) for place in border & beliefs.keys())
    can_win = hunter.has_gold and beliefs[hunter.home_row, hunter.home_col].visited
    return "needless_gambles" if has_safe_field or can_win else "forced_gambles"


def _is_safe_and_of_use(beliefs: Any, place: tuple[int, int]) -> bool:
    """Where gold glimmers, a safe field may be known to hold nothing, and to tell nothing new."""
    near = {place, *(ahead(*place, heading) for heading in Heading)} & beliefs.keys()
    return beliefs[place].safe and any(beliefs[at].possible - beliefs[at].certain for at in near)
