"""The Wumpus world's options, and the three sets of rules that they choose from."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from ...stages.wumpus.cave import MAX_SIDE, MIN_SIDE, Cave
from ..core.options import Config, option

MAX_PLAYERS = 64

# Where the three originals differ. Each name is a field of `state.Rules`.
RULE_SETS: dict[str, dict[str, bool]] = {
    "simulator": {"gold_stays": True},
    "nanobot": {
        "gold_stays": True,
        "starts_in_corner": True,
        "gold_glitters": True,
        "arrow_is_short": True,
    },
    "textbook": {
        "starts_in_corner": True,
        "starts_facing_right": True,
        "things_overlap": True,
        "may_leave_without_gold": True,
        "dead_wumpus_stinks": True,
    },
}


@dataclass(frozen=True)
class WumpusConfig(Config):
    rules: Literal["simulator", "textbook", "nanobot"] = option("simulator", "Whose rules apply.")
    size: int = option(10, "Fields a side.", MIN_SIDE, MAX_SIDE)
    traps: int | None = option(3, "How many traps; `None` leaves it to `trap_probability`.", 0)
    trap_probability: float = option(0.2, "Each field's chance of a trap, if not counted.", 0, 1)
    wumpuses: int = option(4, "How many wumpuses, played or not.", 0)
    arrow: bool | None = option(None, "Whether hunters have one; `None` is yes, or as staged.")
    hunters: int = option(1, "Hunter seats.", 1, MAX_PLAYERS)
    wumpus_players: int = option(0, "Wumpus seats.", 0, MAX_PLAYERS)
    solvable: bool = option(True, "A safe path joins each generated start to the gold.")
    randomize: bool = option(False, "Draw the size, the counts and the arrow for each episode.")
    stage: str | os.PathLike[str] | Cave | None = option(None, "A stored cave, to play each time.")
    observation: Literal["memory", "percepts", "features", "pixels"] = option(
        "memory", "What a seat observes."
    )
    actions: Literal["discrete"] = option("discrete", "The six actions; there is no other form.")
    reward: Literal["score", "shaped"] = option("score", "The score, or that plus hints.")
    fog: bool = option(False, "Pictures hide the fields that no hunter has visited.")

    OVERRIDES: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "stage": ("size", "traps", "trap_probability", "wumpuses", "randomize"),
        "randomize": ("size", "traps", "trap_probability", "wumpuses", "arrow"),
        "traps": ("trap_probability",),
    }

    @classmethod
    def parse(cls, defaults: Mapping[str, Any], given: Mapping[str, Any]) -> Self:
        """Giving a probability of traps takes the place of the task's count."""
        uncounted = {"traps": None} if "trap_probability" in given else {}
        return super().parse({**defaults, **uncounted}, given)
