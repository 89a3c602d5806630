"""The Wumpus world's options, and the three sets of rules that they choose from."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from ...stages.wumpus.cave import MAX_SIDE, MIN_SIDE, Cave
from ..core.options import Config, option

MAX_PLAYERS = 64
MAX_FLOOR_SIDE = 16  # squares, for the robot on its wheels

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
    needs_deduction: bool = option(False, "Deduction leads safely to the gold; caution does not.")
    randomize: bool = option(False, "Draw the size, the counts and the arrow for each episode.")
    stage: str | os.PathLike[str] | Cave | None = option(None, "A stored cave, to play each time.")
    observation: Literal["memory", "percepts", "features", "pixels"] = option(
        "memory", "What a seat observes."
    )
    actions: Literal["discrete"] = option("discrete", "The six actions; there is no other form.")
    reward: Literal["score", "shaped"] = option("score", "The score, or that plus hints.")
    fog: bool = option(False, "Pictures hide the fields that no hunter has visited.")

    OVERRIDES: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "stage": ("size", "traps", "trap_probability", "wumpuses", "randomize", "needs_deduction"),
        "randomize": ("size", "traps", "trap_probability", "wumpuses", "arrow"),
        "traps": ("trap_probability",),
    }

    @classmethod
    def parse(cls, defaults: Mapping[str, Any], given: Mapping[str, Any]) -> Self:
        """Giving a probability of traps takes the place of the task's count."""
        uncounted = {"traps": None} if "trap_probability" in given else {}
        return super().parse({**defaults, **uncounted}, given)


@dataclass(frozen=True)
class DriveConfig(Config):
    size: int = option(4, "Squares a side.", MIN_SIDE, MAX_FLOOR_SIDE)
    traps: int = option(2, "How many pits.", 0)
    wumpuses: int = option(1, "How many wumpuses.", 0)
    arrow: bool | None = option(None, "Whether the robot has one; `None` is yes, or as staged.")
    solvable: bool = option(True, "A safe path joins each generated start to the gold.")
    far_gold: bool = option(False, "The gold is three moves or more from the start.")
    stage: str | os.PathLike[str] | Cave | None = option(None, "A stored cave, to play each time.")
    motor_mismatch: float = option(1.0403, "The left motor's strength over the right's.", 0.5, 2)
    pivot_drift: float = option(6.0, "The pivot's pull, in degrees a quarter turn.", 0, 45)
    grip: float = option(3.0, "The acceleration at which a wheel slips, in m/s².", 0.05, 100)
    sensor_noise: float = option(1.0, "How far a line sensor's reading strays, in mm.", 0, 50)
    start_error: float = option(6.0, "It is put down up to this many degrees askew.", 0, 45)
    slip: float = option(
        0.0, "The most that a wheel's way differs from its count, as a share.", 0, 1
    )
    questions: int | None = option(
        None, "It must stop to ask, and only so many stops are answered; `None` is any.", 1, 10_000
    )
    counts_actions: bool = option(True, "Each square entered costs a point, as any action does.")
    line_sensors: bool = option(True, "Without them, it always sees black.")
    observation: Literal["sensors", "features", "pixels"] = option("sensors", "What it observes.")
    actions: Literal["discrete", "continuous"] = option("discrete", "Whole duties, or fractions.")
    reward: Literal["score", "shaped"] = option("score", "The score, or that plus hints.")
    fog: bool = option(False, "Pictures hide what is on the squares that it has not visited.")

    OVERRIDES: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "stage": ("size", "traps", "wumpuses", "far_gold")
    }

    def cave_config(self) -> WumpusConfig:
        """Return the options of the cave that is taped on the floor."""
        names = ("size", "traps", "wumpuses", "arrow", "solvable", "stage", "reward")
        return WumpusConfig(rules="nanobot", **{name: getattr(self, name) for name in names})
