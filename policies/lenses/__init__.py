"""Lenses: fixed functions from an observation to a network's inputs. They see nothing else."""

from typing import Any

from ...envs.core.world import World
from ...errors import BotyardError, unknown
from ...registry import load_entry_point
from .plain import Lens

__all__ = ["Lens", "lens_type", "make_lens"]

# A stored policy names its lens, so what a name computes never changes.
LENSES = {
    "plain": "botyard.policies.lenses.plain:Lens",
    "cave": "botyard.policies.lenses.cave:CaveLens",
    "infrared": "botyard.policies.lenses.infrared:InfraredLens",
    "rink": "botyard.policies.lenses.rink:RinkLens",
    "maze": "botyard.policies.lenses.maze:MazeLens",
    "camera": "botyard.policies.lenses.maze:CameraLens",
}


def lens_type(name: str) -> type[Lens]:
    if name not in LENSES:
        raise unknown("lens", name, LENSES)
    return load_entry_point(LENSES[name])


def make_lens(name: str, world: World[Any]) -> Lens:
    if not lens_type(name).fits(world):
        raise BotyardError(f"the lens {name!r} does not fit this observation of {world.task_id}")
    return lens_type(name)(world)
