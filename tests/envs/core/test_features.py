"""A task's features, choices and mask are the same in its env and in a trained policy."""

import copy
from typing import ClassVar

import gymnasium as gym
import numpy as np
import pytest
import tug
from driving import draw_actions, same

import botyard
from botyard import BotyardError
from botyard.authoring import FeatureForm, Field, Layout, kernel, per_row
from botyard.envs.core.engine.players import seat_seed
from botyard.make import make_world
from botyard.policies.network import Layer, Network
from botyard.policies.trained import NetworkPolicy
from botyard.registry import TASKS

SMALL_CAMERAS = {"camera_width": 20, "camera_height": 9}


@kernel
def count_pulls(settings, memory, obs, action):
    memory[0] += 1
    memory[1] += action[0]


@kernel
def show_counts(settings, memory, obs, features):
    features[0], features[1], features[2] = obs[0], memory[0], memory[1]


class CountingTug(tug.TugWorld):
    FIELDS: ClassVar = {name: Field(name, (), -1000, 1000) for name in ("lead", "ticks", "pulls")}

    def feature_forms(self):
        layout, memory = Layout("float32", **self.FIELDS), per_row(float, 2)
        return {"counts": FeatureForm(layout, show_counts, remember=count_pulls, memory=memory)}


@pytest.fixture
def counting(monkeypatch):
    task = copy.copy(TASKS["example/Tug-v0"])
    object.__setattr__(task, "entry_point", CountingTug)
    monkeypatch.setitem(TASKS, task.id, task)
    return task.id


def network_for(world, **config):
    """A policy with random weights, which plays through some features and choices."""
    own = world.with_forms({k: v for k, v in config.items() if k != "action_repeat"})
    space, rng = own.action_set().space, np.random.default_rng(0)
    shape = (
        int(np.sum(getattr(space, "nvec", None) if space.shape else space.n)),
        own.observation_layout().size,
    )
    layer = Layer(
        "linear", rng.normal(size=shape).astype(np.float32), np.zeros(shape[0], np.float32)
    )
    run = {"forms": world.config.forms(), "policy": config}
    return lambda world: NetworkPolicy("test", Network([layer], np.zeros(0)), run, world)


@pytest.mark.parametrize(
    ("env_id", "features", "options"),
    [
        ("WumpusArena-v0", "cave", {"size": 5}),
        ("WumpusTextbook-v0", "cave", {}),
        ("WumpusDeduce-v0", "percepts", {"size": 4, "traps": 1, "wumpuses": 2}),
        ("NanoBot-v0", "percepts", {"observation": "percepts", "action_repeat": 2}),
        ("WumpusDeduce-v1", "map", {"size": 4, "traps": 1, "wumpuses": 2, "arrow": True}),
        ("NanoBotDrive-v0", "wheels", {}),
        ("NanoBotDrive-v1", "map", {}),
        ("SwarmDecide-v0", "sites", {}),
        ("SwarmDecide-v1", "facts", {}),
        ("SwarmGoal-v0", "scent", {}),
        ("Rollerslam3v3-v0", "rink", {}),
        ("MazeTiles-v0", "maze", {"size": 3}),
        ("MazeTiles-v0", "maze", {"size": 3, "rules": 27, "commands": "raw"}),
        (
            "MazeTiles-v0",
            "camera",
            {"size": 3, "rules": 27, "observation": "camera"} | SMALL_CAMERAS,
        ),
        ("MazeRaw-v0", "raw", {"rules": 27}),
        ("MazeRaw-v1", "map", {"rules": 27}),
        ("MazeCamera-v0", "signs", {"rules": 27, "camera_height": 12}),
        ("MazeCamera-v0", "horizon", {"rules": 27} | SMALL_CAMERAS),
        ("MazeCamera-v0", "images", {"rules": 27} | SMALL_CAMERAS),
    ],
    ids=str,
)
def test_a_policy_makes_the_envs_features_and_mask_from_the_observation(env_id, features, options):
    plain, made = (
        botyard.make_batch(env_id, 6, autoreset="disabled", **options | more)
        for more in ({}, {"features": features})
    )
    policy = network_for(plain.world, features=features)(plain.world)
    state, actions = policy.initial_state(range(plain.reward.size)), None
    plain.reset(seed=0), made.reset(seed=0)
    slips = draw_actions(plain.action_space, 120, 6, plain.num_seats)
    for step, slip in enumerate(slips):
        inputs = policy.onnx_inputs(plain.obs, state, actions)
        assert np.array_equal(inputs["features"], made.obs.reshape(len(state[0]), -1))
        assert made.obs[0, 0] in made.observation_space
        if "mask" in inputs:
            assert np.array_equal(inputs["mask"].ravel(), plain.action_mask.ravel())
        else:
            assert plain.action_mask.all()
        is_led = (
            step % 7 < 6 and "mask" in inputs
        )  # only a good player reaches every case of a mask
        actions = plain.expert_action() if is_led else slip
        plain.step(actions), made.step(actions)
    if "battery" in plain.layout:
        charge = plain.layout.unpack(plain.obs)["battery"]
        assert np.array_equal(made.obs[..., -1].ravel(), charge.ravel())


@pytest.mark.parametrize(
    ("env_id", "ranges"),
    [("Wumpus-v0", {"size": [6, 6]}), ("Rollerslam3v3-v0", {"scale": [0.3, 0.3]})],
    ids=["wumpus", "rollerslam"],
)
@pytest.mark.parametrize("name", ["pretrained", "scripted"])
def test_a_policy_plays_a_level_alike_whatever_else_the_env_could_hold(env_id, ranges, name):
    fixed = {option: low for option, (low, _) in ranges.items()}
    expected = botyard.evaluate(env_id, name, 4, **fixed)["values"]
    assert botyard.evaluate(env_id, name, 4, ranges=ranges)["values"] == expected
    batch = botyard.make_batch(env_id, 4, opponents="scripted", autoreset="disabled", ranges=ranges)
    policy, obs = botyard.load_policy(name, batch), batch.reset(seed=0)
    seeds = seat_seed(np.arange(4, dtype=np.uint64)[:, None], np.array(batch.seats, np.uint64))
    state = policy.initial_state(seeds)
    while not batch.episodes["is_over"].all():
        batch.step(policy.predict(obs, state)[0])
    assert batch.metrics["return"].mean(axis=1).tolist() == expected["return"]


def test_features_see_every_tick_of_a_held_action_and_forget_with_each_episode(counting):
    batch = botyard.make_batch(counting, 2, features="counts", action_repeat=3, max_episode_steps=2)
    pull = np.ones((2, batch.num_seats, 2), int)
    assert batch.reset(seed=0)[0, 0, 1:].tolist() == [1, 0]
    assert batch.step(pull)[0][0, 0, 1:].tolist() == [4, 3]
    state, twin = batch.get_state(), copy.deepcopy(batch)
    for each in (batch, twin, batch):
        assert each.state()[0].size
        assert each.step(0 * pull)[0][0, 0, 1:].tolist() == [1, 0]
        assert each.final_obs[0, 0, 1:].tolist() == [7, 3]
        batch.set_state(state)
        assert batch.obs[0, 0, 1:].tolist() == [4, 3]


def test_a_policy_plays_alike_whether_it_or_the_env_applies_its_options(counting):
    own = {"features": "counts", "choices": [[0, 1], [2, 0]], "action_repeat": 3}
    make = network_for(make_world(counting), **own)
    returns = []
    for options in ({}, own, {"features": "counts"}, {"action_repeat": 3}):
        limit = 12 // options.get("action_repeat", 1)
        policy = make(make_world(counting, **options))
        report = botyard.evaluate(counting, policy, 3, max_episode_steps=limit, **options)
        returns.append(report["values"]["return"])
    assert any(returns[0])
    assert returns[1:] == [pytest.approx(returns[0])] * 3


class Watcher:
    forms: ClassVar = {"features": "counts"}

    def __call__(self, obs):
        return [int(obs[1]) % 2, int(obs[2]) % 3]


class Counter:
    ticks = pulls = 0

    def __call__(self, obs):
        self.ticks += 1
        action = [self.ticks % 2, self.pulls % 3]
        self.pulls += action[0]
        return action


def test_another_seat_remembers_with_its_own_features_and_in_a_snapshot(counting):
    ours, theirs = (gym.make(counting, opponents=kind).unwrapped for kind in (Watcher(), Counter()))
    ours.reset(seed=0), theirs.reset(seed=0)
    ours.step([1, 1]), theirs.step([1, 1])
    state, expected = ours.get_state(), [theirs.step([1, 1]) for _ in range(5)]
    for _ in range(2):
        assert same([ours.step([1, 1]) for _ in range(5)], expected)
        ours.set_state(state)


def test_choices_keep_some_values_by_number_or_name_with_their_mask_and_expert():
    few = gym.make("botyard/NanoBot-v0", choices=["SHOOT", 1, "MOVE"]).unwrapped
    plain = gym.make("botyard/NanoBot-v0").unwrapped
    assert few.action_space == gym.spaces.Discrete(3)
    few.reset(seed=0), plain.reset(seed=0)
    for pick in (1, 0, 2, 1):
        action = [3, 1, 0][pick]
        if plain.expert_action() in (3, 1, 0):
            assert [3, 1, 0][few.expert_action()] == plain.expert_action()
        found, expected = few.step(pick), plain.step(action)
        assert same(found[:4], expected[:4])
        assert found[4]["action_mask"].tolist() == expected[4]["action_mask"][[3, 1, 0]].tolist()


def test_a_part_with_one_choice_is_no_longer_given():
    few, plain = gym.make("example/Tug-v0", choices=[[1], [2, 0]]), gym.make("example/Tug-v0")
    assert few.action_space == gym.spaces.Discrete(2)
    few.reset(seed=0), plain.reset(seed=0)
    assert same([few.step(0), few.step(1)][1][:4], [plain.step([1, 2]), plain.step([1, 0])][1][:4])


@pytest.mark.parametrize(
    ("env_id", "options", "cause"),
    [
        ("WumpusDeduce-v0", {"features": "cave"}, "observation='percepts'; choose from percepts"),
        ("Wumpus-v0", {"features": "cave", "observation": "pixels"}, "it has none"),
        ("Wumpus-v0", {"features": True}, "must be a name"),
        ("Wumpus-v0", {"choices": ["MOVE", "SHOT"]}, "did you mean 'SHOOT'"),
        ("Wumpus-v0", {"choices": [0, 6]}, "from 0 to 5"),
        ("Wumpus-v0", {"choices": [0, 0]}, "different values"),
        ("Wumpus-v0", {"choices": [0]}, "two values or more"),
        ("Wumpus-v0", {"choices": [0.5, 1]}, "numbers or names"),
        ("Maze-v0", {"choices": [0, 1]}, "a list for each part"),
        ("Maze-v0", {"choices": [0, 1], "actions": "continuous"}, "for discrete actions"),
    ],
    ids=str,
)
def test_features_and_choices_that_do_not_fit_are_refused(env_id, options, cause):
    with pytest.raises(BotyardError, match=cause):
        botyard.make_batch(env_id, **options)


@pytest.mark.parametrize(
    ("env_id", "options", "cause"),
    [
        ("NanoBot-v0", {"choices": [5, 4, 3, 2, 1, 0]}, "does not play with choices="),
        ("NanoBotDrive-v0", {"features": "board"}, "does not play with features='board'"),
        ("NanoBotDrive-v0", {"action_repeat": 20}, "30 steps, no multiple of action_repeat=20"),
    ],
    ids=str,
)
def test_a_policy_is_refused_an_env_that_would_change_its_play(env_id, options, cause):
    with pytest.raises(BotyardError, match=cause):
        botyard.load_policy("pretrained", botyard.make_batch(env_id, **options))


def test_a_whole_rollerslam_step_is_compiled_and_the_same_on_threads(monkeypatch):
    options = {"features": "rink", "actions": "flat", "action_repeat": 3, "max_episode_steps": 9}

    def play(opponents, threads):
        batch = botyard.make_batch(
            "Rollerslam3v3-v0", 70, opponents=opponents, threads=threads, **options
        )
        batch.reset(seed=0)
        actions = draw_actions(batch.action_space, 20, 70, 3)
        return [
            copy.deepcopy((*batch.step(each), batch.final_obs, batch.action_mask))
            for each in actions
        ]

    in_python = botyard.load_policy("team", "Rollerslam3v3-v0")
    in_python.is_compiled = False  # so the batch calls `predict` at each tick
    monkeypatch.setattr(in_python, "_loop", botyard.load_policy("team", "Rollerslam3v3-v0")._loop)
    expected = play(in_python, 1)
    monkeypatch.setattr("botyard.envs.core.engine.players.PolicySeats.move", None)
    assert same(play("team", 2), expected)
