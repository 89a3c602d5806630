"""Levels as plain data, and the files that hold them."""

from .catalog import read_stage, write_stage
from .swarm import Arena, parse_arena
from .wumpus import Cave, Hunter, parse_cave

__all__ = ["Arena", "Cave", "Hunter", "parse_arena", "parse_cave", "read_stage", "write_stage"]
