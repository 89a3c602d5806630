"""Levels as plain data, and the files that hold them."""

from .catalog import read_stage, write_stage
from .wumpus import Cave, Hunter, parse_cave

__all__ = ["Cave", "Hunter", "parse_cave", "read_stage", "write_stage"]
