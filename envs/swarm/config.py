"""The options of the swarm tasks."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from ...errors import BotyardError, brief
from ...stages.swarm.arena import CELL_MM, MAX_CELLS, Arena
from ..core.options import Config, option
from .state import MAX_ROBOTS, ROLE_BITS, Role

SIDE_MM = (150, MAX_CELLS * CELL_MM)
CAMERA_MM = (-1e6, 1e6)
MAX_ROLES = 2**ROLE_BITS


def role_counts(register: str | int) -> list[int]:
    """Return how many robots have each role, from the option `register_behaviors`.

    As in the original, a lone 0 gives no robot a role.
    """
    digits = "00" if register in ("0", 0) else str(register)
    if stray := re.search("[^0-9]", digits):
        fault = f"has {brief(stray[0])} at position {stray.start() + 1}"
    elif len(digits) % 2:
        fault = "has an odd number of digits"
    elif not 0 < len(digits) <= 2 * MAX_ROLES:
        fault = f"names {len(digits) // 2} roles, and not 1 to {MAX_ROLES}"
    else:
        return [int(pair) for pair in re.findall("..", digits)]
    raise BotyardError(
        f"register_behaviors={brief(register)} {fault}; give two digits for each role, "
        "as in '020308' for 2 normal robots, 3 scouts and 8 leaders"
    )


@dataclass(frozen=True)
class SwarmConfig(Config):
    robots: int = option(10, "How many robots, of all roles.", 1, MAX_ROBOTS)
    register_behaviors: str | int = option("0", "Two digits for each role: how many have it.")
    stage: str | os.PathLike[str] | Arena | None = option(None, "An arena with walls.")
    rotate: bool = option(True, "Turn the stage by 180°, as the original does.")
    width: float = option(1000.0, "The width of an empty arena, in mm.", *SIDE_MM)
    height: float = option(1000.0, "The height of an empty arena, in mm.", *SIDE_MM)
    avoiding: int = option(25, "Degrees that SDK behaviours turn from an obstacle.", 11, 39)
    beamer_can_communicate: bool = option(False, "The beamer carries messages too.")
    sensor_noise: float = option(0.0, "Standard deviation of a reading, out of 255.", 0, 255)
    message_loss: float = option(0.0, "Each listener's chance of missing a message.", 0, 1)
    wheel_slip: float = option(
        0.0, "The most degrees by which a step at full speed turns a robot, unsensed.", 0, 45
    )
    senses_contact: bool = option(True, "A robot senses it when something cuts its move short.")
    observation: Literal["sensors", "features", "pixels"] = option(
        "sensors", "Readings and messages as they are, rescaled for a network, or as a picture."
    )
    actions: Literal["discrete", "full"] = option(
        "discrete", "Ten motions and 16 words, or continuous drive and 16-bit payloads."
    )
    view: Literal["flat", "3d"] = option("flat", "Draw the arena from above, or in perspective.")
    camera: tuple[float, ...] | None = option(
        None, "Where the 3-D view's camera is: x, y and height, in mm.", *CAMERA_MM
    )
    look_at: tuple[float, ...] | None = option(
        None, "The point that it looks at: x, y and height, in mm.", *CAMERA_MM
    )

    OVERRIDES: ClassVar[Mapping[str, tuple[str, ...]]] = {"stage": ("width", "height")}

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, point in (("camera", self.camera), ("look_at", self.look_at)):
            if point is not None and self.view != "3d":
                raise BotyardError(f"{name} has no effect on a flat picture; set view='3d' too")
            if point is not None and len(point) != 3:
                raise BotyardError(f"{name} must be x, y and height, not {brief(list(point))}")
        if self.camera is not None and self.camera[2] <= 0:
            raise BotyardError(f"camera={list(self.camera)} must have a height above 0")

    @classmethod
    def parse(cls, defaults: Mapping[str, Any], given: Mapping[str, Any]) -> Self:
        """Read the options. Unless `robots` is given, the swarm grows to hold the roles."""
        config = super().parse(defaults, given)
        if "robots" in given:
            return config
        return config.changed(
            robots=max(config.robots, sum(role_counts(config.register_behaviors)))
        )

    def roles(self) -> list[int]:
        """Return each seat's role, in rising order. Robots that are left over are normal."""
        counts = role_counts(self.register_behaviors)
        if sum(counts) > self.robots:
            raise BotyardError(
                f"register_behaviors={self.register_behaviors!r} gives roles to {sum(counts)} "
                f"robots, but robots={self.robots}"
            )
        counts[Role.NORMAL] += self.robots - sum(counts)
        return [role for role, count in enumerate(counts) for _ in range(count)]


@dataclass(frozen=True)
class StreetConfig(SwarmConfig):
    street_length: int = option(6, "The length to reach, with the leader counted.", 2, MAX_ROBOTS)
    end_on_success: bool = option(True, "End once the goal has been held for 5 s.")


@dataclass(frozen=True)
class GoalStreetConfig(SwarmConfig):
    goal_cells: int = option(5, "How many cells from the leader the goal is, round walls.", 1, 1000)
    end_on_success: bool = option(True, "End once the goal has been held for 5 s.")
    possible_goals: int = option(1, "The fewest cells that the goal is drawn from.", 1, 16)
    scent: bool = option(False, "A scout senses the goal everywhere, the more the nearer it is.")


@dataclass(frozen=True)
class DecideConfig(SwarmConfig):
    binding_votes: bool = option(False, "A robot that stands in a site for 5 s must stay there.")
    site_size: float = option(0.16, "A site's radius, over the arena's shorter side.", 0.05, 0.24)


@dataclass(frozen=True)
class AggregateConfig(SwarmConfig):
    lamps: tuple[Literal["bright", "dim", "off"], ...] = option(
        ("bright", "dim"), "The lamps at the left end and at the right."
    )
    swap_at: float | None = option(None, "The second at which the lamps change places.", 0, 1e9)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.lamps) != 2:
            raise BotyardError(
                f"lamps must name two, as in ['bright', 'off'], not {brief(list(self.lamps))}"
            )
