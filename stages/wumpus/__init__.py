"""Caves: the stages of the Wumpus world."""

from ..kind import TEXT, Format, StageKind
from .cave import Cave, Hunter, describe
from .text import dump_cave, looks_like_cave, parse_cave, show_cave
from .wwf import dump_wwf, parse_wwf

CAVES = StageKind(
    world="wumpus",
    stage_type=Cave,
    formats={TEXT: Format(parse_cave, dump_cave), ".wwf": Format(parse_wwf, dump_wwf)},
    recognises=looks_like_cave,
    describe=describe,
    show=show_cave,
)

__all__ = ["CAVES", "Cave", "Hunter", "parse_cave"]
