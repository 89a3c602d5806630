"""The options of the two maze tasks."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from ...errors import BotyardError
from ...stages.maze.maze import MAX_DURATION_S, MAX_THINGS, MAX_TILES, Maze
from ...stages.maze.seasons import SEASONS, Season
from ..core.options import Config, option

GENERATOR_OPTIONS = (
    *("size", "width", "height", "areas", "curves", "floating_walls", "islands"),
    *("tokens", "checkpoints", "swamps", "holes", "obstacles", "fakes", "contacts"),
)
#: How many tiles there are to each thing, where its option is None.
TILES_EACH = {
    "tokens": 8,
    "checkpoints": 21,
    "swamps": 32,
    "holes": 32,
    "obstacles": 32,
    "fakes": 21,
    "contacts": 16,
    "islands": 16,
}
#: What `reward="shaped"` adds to the score for each node that is viewed.
SHAPED_POINTS_PER_NODE = 0.5


def _count(things: str, name: str = "") -> int | None:
    meaning = f"The most {name or things}; by default one to {TILES_EACH[things]} tiles."
    return option(None, meaning, 0, MAX_THINGS)


@dataclass(frozen=True)
class MazeConfig(Config):
    stage: str | os.PathLike[str] | Maze | None = option(None, "One maze for every episode.")
    rules: int | None = option(
        None, "The season of Erebus; by default the stage's, or 25.", min(SEASONS), max(SEASONS)
    )
    size: int = option(8, "Tiles along each side of a generated maze.", 2, MAX_TILES)
    width: int | None = option(None, "Columns, if not `size`.", 2, MAX_TILES)
    height: int | None = option(None, "Rows, if not `size`.", 2, MAX_TILES)
    areas: int = option(3, "The highest area. 2 has quarter walls, and 3 curves.", 1, 3)
    curves: bool = option(True, "Round some corners of area 3.")
    floating_walls: bool = option(True, "Have walls that are not joined to the outer wall.")
    islands: int | None = _count("islands", "such walls")
    tokens: int | None = _count("tokens")
    checkpoints: int | None = _count("checkpoints")
    swamps: int | None = _count("swamps")
    holes: int | None = _count("holes")
    obstacles: int | None = _count("obstacles")
    fakes: int | None = _count("fakes", "fake tokens, from Erebus 26 on")
    contacts: int | None = _count("contacts", "contact tiles, in Erebus 27")
    duration_s: int | None = option(
        None, "The game's clock; by default the stage's, or 480.", 1, MAX_DURATION_S
    )

    observation: Literal["sensors", "camera", "raw", "images", "pixels", "features"] = option(
        "sensors", "With the robot's own map or raw, and with tokens as a list or in pictures."
    )
    lidar_beams: int = option(64, "Beams all round. The own map is drawn from them.", 8, 4096)
    lidar_range: float = option(0.5, "In metres. Few beams in a maze go further.", 0.5, 1)
    min_token_range: float = option(
        0.0, "In metres. A token that is no further off is out of focus, and is not listed.", 0, 0.3
    )
    whole_seconds: bool = option(False, "The robot is told the time only in whole seconds.")
    camera_width: int = option(64, "Of each camera, in pixels.", 1, 256)
    camera_height: int = option(40, "Of each camera, in pixels.", 1, 256)
    actions: Literal["discrete", "continuous"] = option(
        "discrete", "Nine speeds for each wheel, or any. `MazeTiles-v0` is always discrete."
    )
    commands: Literal["assisted", "raw"] = option(
        "assisted", "Stop for a report and ignore an early `E`, or send each as it is, and `L` too."
    )
    reward: Literal["score", "shaped"] = option("score", "The score, or that plus new ground.")

    OVERRIDES: ClassVar[Mapping[str, tuple[str, ...]]] = {"stage": GENERATOR_OPTIONS}

    @classmethod
    def parse(cls, defaults: Mapping[str, Any], given: Mapping[str, Any]) -> Self:
        config = super().parse(defaults, given)
        for name in ("curves", "floating_walls"):  # `OVERRIDES` takes False as not given
            if config.stage is not None and name in given:
                raise BotyardError(f"{name} has no effect beside stage; leave one out")
        if "size" in given and config.width and config.height:
            raise BotyardError("size has no effect beside width and height; leave one out")
        if given.get("islands") and not config.floating_walls:
            raise BotyardError("islands has no effect beside floating_walls=False; leave one out")
        for things in config.lacking():
            if getattr(config, things):
                raise BotyardError(f"Erebus {config.season().year} has no {things}; set rules=27")
        return config

    def season(self) -> Season:
        """The season of a generated maze."""
        return SEASONS[self.rules or min(SEASONS)]

    def lacking(self) -> list[str]:
        """The things that its season does not have."""
        has = {"fakes": self.season().has_targets, "contacts": self.season().has_battery}
        return [things for things in has if not has[things]]

    def shape(self) -> tuple[int, int]:
        """The rows and columns of a generated maze."""
        return self.height or self.size, self.width or self.size

    def counts(self) -> dict[str, int]:
        """The most of each thing in a generated maze. Even the smallest has a token."""
        rows, columns = self.shape()
        usual = {things: rows * columns // tiles for things, tiles in TILES_EACH.items()}
        usual["tokens"] = max(usual["tokens"], 1)
        given = {things: getattr(self, things) for things in usual}
        counts = usual | {things: count for things, count in given.items() if count is not None}
        return counts | dict.fromkeys(self.lacking(), 0)


@dataclass(frozen=True)
class TilesConfig(MazeConfig):
    actions: Literal["discrete"] = option("discrete", "A move, a turn or a command.")
