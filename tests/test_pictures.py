"""The pictures of the README and the manual."""

import runpy
from pathlib import Path

import gymnasium as gym
import pytest
from PIL import Image

import botyard
from botyard.envs.wumpus.state import Percept

ROOT = Path(botyard.__file__).parent


@pytest.fixture(scope="module")
def filming():
    return runpy.run_path(str(ROOT / "scripts" / "filming.py"))


def test_the_demos_cave_is_won_by_a_deduction_and_a_shot(filming, tmp_path):
    env = gym.make(f"botyard/{filming['STORY_ID']}")
    policy, memory = botyard.load_policy(filming["STORY_POLICY"], env), None
    obs, _ = env.reset(seed=filming["story_seed"]())
    events, is_over = [], False
    while not is_over:
        action, memory = policy.predict(obs, memory)
        beliefs = policy.explain(memory).beliefs.values()
        events += [thing for each in beliefs if not each.visited for thing in each.certain]
        obs, _, terminated, truncated, info = env.step(action)
        events.append(Percept(env.unwrapped.batch.game().players[0].outcome))
        is_over = terminated or truncated
    assert events.index("wumpus") < events.index(Percept.SCREAM) < events.index(Percept.GOLD_FOUND)
    assert "trap" in events
    assert info["success"]

    filming["write_story"](tmp_path / "cave.gif")
    with Image.open(tmp_path / "cave.gif") as gif:
        assert gif.n_frames > sum(isinstance(event, Percept) for event in events)
