"""Rollerslam's options."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from ...errors import BotyardError
from ..core.options import Config, option
from .geometry.rink import GOAL_X_M

MAX_TEAM_SIZE = 50


@dataclass(frozen=True)
class RollerslamConfig(Config):
    game: Literal["match", "shoot", "lap"] = option("match", "A match, or one of the two drills.")
    team_size: int = option(20, "Players a side.", 1, MAX_TEAM_SIZE)
    red_size: int | None = option(None, "Red players, if not `team_size`.", 1, MAX_TEAM_SIZE)
    scale: float = option(1.0, "Shrinks the rink, but not the goals or their areas.", 0.25, 1)
    duration_s: float = option(300.0, "The match's clock.", 0.1, 86_400)
    cycle_s: float = option(0.1, "One step. Top speed is 1 m a cycle.", 0.02, 0.5)

    control: Literal["fixed", "active"] = option(
        "fixed", "Whether a team's first seat keeps its player, or has the one nearest the ball."
    )

    observation: Literal["full", "features", "pixels"] = option(
        "full", "Every player's motion, features for a network, or a picture."
    )
    nearest: int | None = option(None, "See only so many of each team.", 1, MAX_TEAM_SIZE)
    discrete: bool = option(False, "Every seat sees positions as the centres of 1 m cells.")
    actions: Literal["discrete", "continuous"] = option("discrete", "Choices, or exact vectors.")
    reward: Literal["score", "shaped"] = option("score", "The lead, or that plus hints.")
    pass_reward: float = option(
        0.0, "Added to a team's reward for each metre that a throw to a team-mate gains.", 0, 10
    )

    acceleration: float = option(5.0, "The strongest dash, in m/s².", 0.1, 100)
    drag: float = option(0.4, "The share of its speed that a player loses, per second.", 0, 2)
    carrier_speed: float = option(0.9, "The carrier's share of the top speed.", 0.1, 1)
    fall_chance: float = option(
        0.0, "The chance that a player without the ball falls, per cycle.", 0, 1
    )
    down_s: float = option(3.0, "How long a fallen player lies still, and takes no ball.", 0, 60)
    throw_speed: float = option(20.0, "The strongest throw, in m/s.", 1, 100)
    throw_error_deg: float = option(6.0, "The standard deviation of a throw's direction.", 0, 90)
    kick_speed: float = option(35.0, "The strongest kick, in m/s.", 1, 100)
    kick_error_deg: float = option(15.0, "The standard deviation of a kick's direction.", 0, 90)
    friction: float = option(6.0, "How fast a free ball slows, in m/s².", 0.1, 100)
    bounce: float = option(0.7, "The share of its speed into the edge that a ball keeps.", 0, 1)

    reach_m: float = option(1.0, "How near a player must come to take the ball.", 0.1, 5)
    uncatchable_speed: float = option(40.0, "The speed, in m/s, that nobody catches.", 1, 10_000)
    release_s: float = option(0.5, "How long a player cannot take back its own ball.", 0, 10)
    loft_s: float = option(0.0, "How long a released ball flies over everyone's head.", 0, 10)
    tackle_chance: float = option(0.15, "A team's chance to rob the carrier, per cycle.", 0, 1)
    safe_s: float = option(1.0, "How long a player that wins the ball cannot be robbed.", 0, 10)

    goal_area_m: float = option(8.0, "The radius of a goal area.", 0, 50)
    must_clear: bool = option(
        False, "A team that wins the ball in the far half must take it back before it can score."
    )
    landing_speed: float = option(
        0.0, "A team whose free ball slows to this, in m/s, must take it back too.", 0, 100
    )
    hand_goal_points: int = option(1, "For a goal by hand.", 0, 1000)
    foot_goal_points: int = option(2, "For a goal by foot.", 0, 1000)
    basket_points: int = option(3, "For a basket.", 0, 1000)
    lap_points: int = option(10, "For a lap of the track.", 0, 1000)
    draw_worth: float = option(0.5, "What a draw counts for in the metric `win`.", 0, 1)

    FORMS: ClassVar[tuple[str, ...]] = ("observation", "nearest", "actions")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.nearest is not None and self.observation != "full":
            raise BotyardError(
                f"nearest shortens the lists of observation='full', and {self.observation!r} has "
                "none; leave one out"
            )
        if self.goal_area_m >= GOAL_X_M * self.scale:
            raise BotyardError(
                f"goal_area_m must be below {GOAL_X_M * self.scale:g}, the goal's distance from "
                f"the centre at scale={self.scale:g}, not {self.goal_area_m:g}"
            )

    @property
    def sizes(self) -> tuple[int, int]:
        return self.team_size, self.red_size or self.team_size
