"""Feature extractors: fixed functions from an observation alone to a network's inputs."""

from typing import Any

from ...envs.core.world import World
from ...errors import BotyardError, unknown
from ...registry import load_entry_point
from .plain import FeatureExtractor

__all__ = ["FeatureExtractor", "extractor_type", "make_extractor"]

# A stored policy names its extractor, as `lens`, so what a name computes never changes.
EXTRACTORS = {
    "plain": "botyard.policies.features.plain:FeatureExtractor",
    "pixels": "botyard.policies.features.plain:PixelFeatures",
    "cave": "botyard.policies.features.cave:CaveFeatures",
    "percepts": "botyard.policies.features.cave:PerceptFeatures",
    "wheels": "botyard.policies.features.cave:WheelFeatures",
    "infrared": "botyard.policies.features.infrared:InfraredFeatures",
    "sites": "botyard.policies.features.infrared:SiteFeatures",
    "rink": "botyard.policies.features.rink:RinkFeatures",
    "maze": "botyard.policies.features.maze:MazeFeatures",
    "camera": "botyard.policies.features.maze:CameraFeatures",
    "raw": "botyard.policies.features.maze:RawFeatures",
    "horizon": "botyard.policies.features.maze:HorizonFeatures",
    "images": "botyard.policies.features.maze:ImagesFeatures",
}


def extractor_type(name: str) -> type[FeatureExtractor]:
    if name not in EXTRACTORS:
        raise unknown("lens", name, EXTRACTORS)
    return load_entry_point(EXTRACTORS[name])


def make_extractor(name: str, world: World[Any]) -> FeatureExtractor:
    if not extractor_type(name).fits(world):
        raise BotyardError(f"the lens {name!r} does not fit this observation of {world.task_id}")
    return extractor_type(name)(world)
