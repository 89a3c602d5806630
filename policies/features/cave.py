"""The feature extractor for the Wumpus world."""

import numpy as np

from ...envs.core.jit import Kernel, bind, kernel
from ...envs.core.records import Array
from ...envs.wumpus.observe import scale_memory
from ...envs.wumpus.state import Action
from .plain import FeatureExtractor


@kernel
def scale_rows(scale: Kernel, obs: Array, bounds: Array, features: Array) -> None:
    for row in range(len(obs)):
        scale(obs[row], bounds[0], bounds[1], features[row])


class CaveFeatures(FeatureExtractor):
    """The scaled observation. It works out an action mask, since `predict` is given none."""

    required_fields = ("has_arrow", "at_gold", "at_home", "is_wumpus")

    def inputs(self, obs: Array) -> Array:
        rows = np.require(obs, np.uint8 if obs.dtype == np.uint8 else np.float32, ["C", "W"])
        bounds = np.array([self.layout.fields[name].high for name in ("row", "col")])
        features = np.empty((len(rows), self.layout.size), np.float32)
        bind(scale_rows, scale_memory, rows.reshape(features.shape), bounds, features)()
        return features

    def mask(self, obs: Array) -> Array:
        seen, mask = self.layout.unpack(obs), super().mask(obs)
        is_wumpus = seen["is_wumpus"] > 0  # its action 3 is a step to the right
        mask[:, Action.SHOOT] = is_wumpus | (seen["has_arrow"] > 0)
        mask[:, Action.PICK_UP_GOLD] = ~is_wumpus & (seen["at_gold"] > 0)
        mask[:, Action.LEAVE] = ~is_wumpus & (seen["at_home"] > 0)
        return mask
