import dataclasses
import json
import runpy

import gymnasium as gym
import pytest
from driving import ROOT, python

import botyard
from botyard import BotyardError
from botyard.make import make_world
from botyard.policies.loading import PRETRAINED
from botyard.policies.run_folder import read_run
from botyard.policies.trained import PolicyConfig
from botyard.registry import TASKS, find_task, short_id
from botyard.training.learner.hyperparameters import PPORecipe
from botyard.training.runs.plan import plan

# The episodes to play, and the floor for the mean of the task's main metric. A floor lies about
# three standard errors under what the policy scored when it was shipped. Never lower one to let a
# new policy in.
FLOORS = {
    "NanoBot-v0": (1000, 870),
    "WumpusTextbook-v0": (1000, 306),
    "Wumpus-v0": (256, 813),
    "WumpusArena-v0": (256, -560),
    "WumpusDeduce-v0": (256, 0.09),
    "WumpusDeduce-v1": (256, 880),
    "NanoBotDrive-v0": (48, 0.36),
    "NanoBotDrive-v1": (100, 0.72),
    "SwarmWander-v0": (32, 0.813),
    "SwarmAggregate-v0": (6, 14.56),
    "SwarmStreet-v0": (24, 5.0),
    "SwarmStreet-v1": (24, 0.33),
    "SwarmDecide-v0": (48, 0.11),
    "SwarmDecide-v1": (128, 0.84),
    "SwarmGoal-v0": (100, 0.48),
    "MazeTiles-v0": (32, 552),
    "Maze-v0": (32, 566),
    "MazeRaw-v0": (32, 604),
    "MazeRaw-v1": (32, 760),
    "MazeCamera-v0": (8, 660),
    "RollerslamShoot-v0": (1000, 1.59),
    "RollerslamLap-v0": (256, 6.77),
    "Rollerslam3v3-v0": (32, 0.5),
    "Rollerslam3v3-v1": (16, 0.58),
    "RollerslamTrio-v0": (100, 0.39),
    "RollerslamTeam-v0": (16, -2.4),
    "Rollerslam-v0": (4, -14.5),
    "Rollerslam-v1": (4, -15),
}
#: In place of a main metric that is too seldom above 0 to have a floor.
FINER_METRICS = {
    "SwarmStreet-v1": "progress",
    "Rollerslam-v1": "return",
    "RollerslamTeam-v0": "return",
}
IDS = [short_id(name) for name in TASKS if name.startswith("botyard/")]


@pytest.fixture(scope="module")
def pretraining():
    return runpy.run_path(str(ROOT / "scripts" / "pretrain.py"))["PRETRAINING"]


@pytest.mark.parametrize("env_id", IDS)
def test_a_policy_plays_above_its_floor(env_id):
    episodes, floor = FLOORS[env_id]
    metrics = botyard.evaluate(env_id, "pretrained", episodes, num_envs=episodes)["metrics"]
    assert metrics[FINER_METRICS.get(env_id, find_task(env_id).main_metric)]["mean"] >= floor


@pytest.mark.parametrize("env_id", IDS)
def test_a_policy_came_from_todays_recipe_and_takes_the_default_observation(env_id, pretraining):
    run, world = read_run(PRETRAINED / env_id), make_world(env_id)
    changes = pretraining.get(env_id, {})
    planned = json.loads(json.dumps(plan(env_id, **changes)))
    run = json.loads(json.dumps(run))
    for part in ("seed", "init", "own_mask"):
        assert run.get(part) == planned.get(part)
    for part in (
        "recipe",
        "policy",
    ):  # what is newer than the run has its default
        kind = PPORecipe if part == "recipe" else PolicyConfig
        assert json.loads(json.dumps(dataclasses.asdict(kind(**run[part])))) == planned[part]
    assert (run["env"], run["options"], run["forms"]) == (world.task_id, {}, world.config.forms())
    env = gym.make(world.task_id)
    action, _ = botyard.load_policy("pretrained", env).predict(env.reset(seed=0)[0])
    assert action in env.action_space


def test_all_are_small_plain_weights_that_load_without_torch():
    files = list(PRETRAINED.glob("*/*"))
    assert {path.name for path in files} == {"run.json", "policy.npz"}
    sizes = [path.stat().st_size for path in files]
    assert sum(sizes) < 5e6
    assert max(sizes) < 2e6
    code = f"""import sys; sys.modules['torch'] = None
import botyard
for name in {IDS}:
    policy = botyard.load_policy('pretrained', name)
    policy.predict(policy.observation_space.sample())
print(botyard.evaluate('NanoBot-v0', 'pretrained', 7)['episodes'])"""
    assert python("-c", code).stdout == "7\n"


def test_a_sampling_policy_reports_the_same_in_any_batch_size():
    first, second = (
        botyard.evaluate("SwarmWander-v0", "pretrained", 3, num_envs=n) for n in (1, 3)
    )
    assert first == second


def test_a_small_games_policy_plays_a_larger_one():
    report = botyard.evaluate("Rollerslam3v3-v0", "pretrained", 4, team_size=5, opponents="chase")
    assert report["metrics"]["win"]["mean"] > 0.5


def test_a_task_without_one_or_a_game_that_it_does_not_fit_is_one_line():
    with pytest.raises(BotyardError, match="has no pretrained policy"):
        botyard.load_policy("pretrained", "Tug-v0")
    with pytest.raises(BotyardError, match="was trained on botyard/Wumpus-v0, a different world"):
        botyard.load_policy(PRETRAINED / "Wumpus-v0", "RollerslamLap-v0")
