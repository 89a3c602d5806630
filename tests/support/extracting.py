"""Features, as a policy makes them from observations."""

import numpy as np

from botyard.envs.core.engine.seats.group import SeatGroup
from botyard.policies.extractor import FeatureExtractor


def observed(batch, **forms):
    """What the caller's seats would observe now in other forms, with no features."""
    group = SeatGroup(batch.simulation, batch.seats, {"features": None} | forms)
    group.observe()
    return group.obs


def features_of(world, name, obs):
    """For rows of observations, each the first of its episode."""
    extractor = FeatureExtractor(world.feature_forms()[name], True, 0)
    actions = np.zeros((len(obs), np.size(world.action_form().idle)))
    state = extractor.initial_state(len(obs))
    return extractor(state, np.ascontiguousarray(obs), actions, np.arange(len(obs)))[0]
