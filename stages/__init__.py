"""Levels as plain data, and the files that hold them."""

from .catalog import read_stage, write_stage
from .maze import Maze, parse_maze
from .swarm import Arena, parse_arena
from .wumpus import Cave, Hunter, parse_cave

__all__ = [
    "Arena",
    "Cave",
    "Hunter",
    "Maze",
    "parse_arena",
    "parse_cave",
    "parse_maze",
    "read_stage",
    "write_stage",
]
