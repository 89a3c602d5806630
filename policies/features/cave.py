"""The feature extractor for the Wumpus world."""

from ...envs.core.records import Array
from ...envs.wumpus.state import Action
from .plain import FeatureExtractor


class CaveFeatures(FeatureExtractor):
    """The scaled observation. It works out an action mask, since `predict` is given none."""

    required_fields = ("has_arrow", "at_gold", "at_home", "is_wumpus")

    def mask(self, obs: Array) -> Array:
        seen, mask = self.layout.unpack(obs), super().mask(obs)
        is_wumpus = seen["is_wumpus"] > 0  # its action 3 is a step to the right
        mask[:, Action.SHOOT] = is_wumpus | (seen["has_arrow"] > 0)
        mask[:, Action.PICK_UP_GOLD] = ~is_wumpus & (seen["at_gold"] > 0)
        mask[:, Action.LEAVE] = ~is_wumpus & (seen["at_home"] > 0)
        return mask
