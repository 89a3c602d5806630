"""Levels as plain data, and the files that hold them."""

from .catalog import read_stage, write_stage
from .kind import StageWarning
from .maze import Curve, Floor, FreeWall, Maze, Obstacle, Shape, Side, Tile, Token, parse_maze
from .swarm import Arena, parse_arena
from .wumpus import Cave, Hunter, parse_cave

__all__ = [
    "Arena",
    "Cave",
    "Curve",
    "Floor",
    "FreeWall",
    "Hunter",
    "Maze",
    "Obstacle",
    "Shape",
    "Side",
    "StageWarning",
    "Tile",
    "Token",
    "parse_arena",
    "parse_cave",
    "parse_maze",
    "read_stage",
    "write_stage",
]
