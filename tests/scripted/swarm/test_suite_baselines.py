"""Small seeded versions of the figures of the swarm's harder tasks."""

import pytest
from swarms import means

import botyard


def success(env_id, policy, episodes=6, **options):
    report = botyard.evaluate(env_id, policy, episodes, 1_000_000, **options)
    return report["metrics"]["success"]["mean"]


@pytest.mark.parametrize(
    "env_id", ["SwarmDecide-v0", "SwarmDecide-v1", "SwarmStreet-v1", "SwarmGoal-v0"]
)
def test_the_baseline_needs_its_messages_its_memory_and_the_learners_seat(env_id):
    assert success(env_id, "scripted") >= 0.8
    assert success(env_id, "scripted", 2, message_loss=1) == 0
    assert success(env_id, "reflex") <= 0.5
    if env_id == "SwarmDecide-v1":  # the best site covers 15% of the floor, so it may start there
        assert success(env_id, "idle", 100, others="scripted") < 0.1
    else:
        assert success(env_id, "idle", 2, others="scripted") == 0


def test_the_originals_scenarios_fall_to_reflexes():
    assert means("Street", "reflex", 6)["success"] >= 0.5
    assert means("Aggregate", "reflex", 2)["at_bright"] > 13
