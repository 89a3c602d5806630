"""Arenas: the stages of the Jasmine swarm."""

from ..kind import TEXT, Format, StageKind
from .arena import Arena, describe
from .text import drawing, dump_arena, looks_like_arena, parse_arena

ARENAS = StageKind(
    world="swarm",
    stage_type=Arena,
    formats={TEXT: Format(parse_arena, dump_arena)},
    recognises=looks_like_arena,
    describe=describe,
    show=drawing,
)

__all__ = ["ARENAS", "Arena", "parse_arena"]
