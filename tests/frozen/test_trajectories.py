"""A released id keeps its dynamics, observations and rewards. A change takes a new `-vN` id."""

import numpy as np
import pytest
from trajectories import IDS, file_of, first_departure, outcomes, variants

CASES = [(env_id, variant) for env_id in IDS for variant in variants(env_id)]


@pytest.mark.parametrize(("env_id", "variant"), CASES)
def test_play_is_as_recorded(env_id, variant):
    assert first_departure(env_id, variant) is None


@pytest.mark.parametrize(
    ("env_id", "change"),
    [
        ("botyard/Wumpus-v0", {"traps": 4}),
        ("botyard/SwarmWander-v0", {"width": 1000.1}),
        ("botyard/Rollerslam-v0", {"drag": 0.4001}),
    ],
)
def test_a_small_change_to_the_rules_would_show(env_id, change):
    with np.load(file_of(env_id)) as recording:
        found = outcomes(env_id, recording["actions"][:100], **change)
        assert not np.allclose(found, recording["default"][:100], rtol=1e-7, atol=1e-5)
