"""Mazes: the stages of the Erebus rescue world."""

from ..kind import TEXT, Format, StageKind
from .maze import Curve, Fake, Floor, FreeWall, Maze, Obstacle, Shape, Side, Tile, Token
from .seasons import SEASONS, Season
from .text import describe, dump_maze, looks_like_maze, parse_maze, show_maze
from .wbt import parse_wbt
from .wbt_writer import dump_wbt

MAZES = StageKind(
    world="maze",
    stage_type=Maze,
    formats={TEXT: Format(parse_maze, dump_maze), ".wbt": Format(parse_wbt, dump_wbt)},
    recognises=looks_like_maze,
    describe=describe,
    show=show_maze,
)

__all__ = [
    "MAZES",
    "SEASONS",
    "Curve",
    "Fake",
    "Floor",
    "FreeWall",
    "Maze",
    "Obstacle",
    "Season",
    "Shape",
    "Side",
    "Tile",
    "Token",
    "dump_wbt",
    "parse_maze",
    "parse_wbt",
]
