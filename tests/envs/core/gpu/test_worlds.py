"""Our own worlds on the device. The cave has its tests beside this file."""

import numpy as np
import pytest
from emulator import H100, builds_of
from twins import Twins, assert_same

import botyard
from botyard.envs.core.actions import bounds
from botyard.envs.core.engine.expert import converted
from botyard.envs.core.engine.gpu.memory import Memory
from botyard.envs.core.engine.gpu.program import Program
from botyard.make import make_world
from botyard.registry import find_task

#: A card's `sin` and `cos` differ from the CPU's in the last bit. The stand-in's do not.
CARDS_TOLERANCE = 1e-3
WORLDS = {
    "NanoBotDrive-v0": {},
    "SwarmWander-v0": {},
    "Rollerslam3v3-v0": {"opponents": "scripted"},
    "Maze-v0": {},
}


def with_features(env_id, **options):
    """Ask for the task's usual features, and for episodes that end within a test."""
    name = next(iter(make_world(env_id).source().feature_forms()), None)
    return options | {"features": name, "max_episode_steps": 25}


def tolerance_of(card):
    return CARDS_TOLERANCE * card.name.startswith("cuda")


@pytest.mark.ci_only
@pytest.mark.parametrize("env_id", WORLDS)
def test_a_worlds_step_features_and_baseline_build_and_play_as_on_the_cpu(cuda_code, env_id):
    options = with_features(env_id, **WORLDS[env_id])
    twins = Twins(env_id, 4, tolerance_of(cuda_code), **options)
    assert twins.play(100, expert=True, state=True).ends >= 16
    for each in builds_of(twins.gpu):
        assert b".entry entry(" in each.ptx(H100)


@pytest.mark.ci_only
def test_the_wumpus_worlds_baseline_builds_and_plays_as_on_the_cpu(cuda_code):
    twins = Twins("NanoBot-v0", 3, **with_features("NanoBot-v0"))
    assert twins.play(40, expert=True).ends >= 3
    for each in builds_of(twins.gpu):
        assert b".entry entry(" in each.ptx(H100)


@pytest.mark.parametrize("cuda", [pytest.param("card", marks=pytest.mark.gpu)], indirect=True)
def test_every_id_plays_on_a_card(cuda, env_id):
    """For only a few steps, since a difference in the last bit can grow."""
    twins = Twins(env_id, 3, tolerance_of(cuda), **with_features(env_id))
    twins.play(6, expert=find_task(env_id).scripted is not None, state=True)


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        ("NanoBotDrive-v0", {"actions": "continuous"}),
        ("NanoBotDrive-v0", {"actions": "flat"}),
        ("SwarmWander-v0", {"actions": "full"}),
        ("SwarmWander-v0", {"actions": "flat"}),
        ("Maze-v0", {"actions": "continuous"}),
        ("Maze-v0", {"actions": "flat"}),
        ("Rollerslam3v3-v0", {"actions": "continuous"}),
        ("Rollerslam3v3-v0", {"actions": "flat"}),
        ("Rollerslam3v3-v0", {"nearest": 1}),
    ],
    ids=str,
)
def test_an_experts_actions_are_converted_as_on_the_cpu(cuda, env_id, options):
    world, rng = make_world(env_id, **options), np.random.default_rng(0)
    expert = botyard.policies.loading.in_numbers("scripted", world)
    low, high = bounds(expert.action_space).astype(int)
    actions = rng.integers(low, high + 1, (300, len(low)))
    obs = rng.uniform(0.1, 0.15, (300, expert.layout.size)).astype(expert.layout.dtype)
    expected = converted(actions.copy(), obs, expert.forms, world)
    assert len(np.unique(expected, axis=0)) > 3
    given = [*map(Program(cuda, Memory(cuda), 300, None).view, (actions, obs))]
    graphed = cuda.graphed(lambda: converted(*given, expert.forms, world).tensor)
    for _ in range(3):
        assert_same(graphed(), expected, "actions", 1e-6)
