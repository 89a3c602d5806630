"""Every kind of policy takes a `Dict` observation, here the one of a small world of our own."""

import copy
import gc
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
import tug

import botyard
from botyard.authoring import DictLayout, Field, ObservationForm, kernel
from botyard.registry import TASKS, Task
from botyard.training import make_vec_env

ID = "example/TugDict-v0"
LAYOUT = DictLayout(
    seat=Field("Its seat.", (1,), high=39), lamps=Field("On.", (2, 3), dtype=np.uint8)
)
LAMPS = LAYOUT["lamps"].start


@kernel
def observe(game, seat, obs):
    obs[:4].view(np.float32)[0] = seat
    for lamp in range(6):
        obs[LAMPS + lamp] = (game.rope.time + lamp) % 2


class DictWorld(tug.TugWorld):
    def observation_form(self):
        return ObservationForm(LAYOUT, observe)


@pytest.fixture(autouse=True)
def registered_for_these_tests_only(monkeypatch):
    monkeypatch.setitem(TASKS, ID, Task(ID, DictWorld))


def test_a_function_gets_arrays_and_an_agent_gets_lists():
    seen = {}

    def function(obs):
        seen.setdefault("function", {name: part.tolist() for name, part in obs.items()})
        return [1, 1]

    class Agent:
        def act(self, percepts):
            seen.setdefault("agent", vars(percepts))
            return [1, 1]

    botyard.training.compare(ID, [function, Agent], 2, opponents="idle")
    assert seen["function"] == seen["agent"] == {"seat": [0], "lamps": [[0, 1, 0], [1, 0, 1]]}


def test_a_mazes_pictures_are_lists_however_an_agent_reaches_them():
    batch, given = botyard.make_batch("MazeCamera-v0"), []

    class Agent:
        def act(self, percepts):
            given.append(percepts)
            return np.zeros_like(batch.action_space.sample())

    policy, obs = botyard.load_policy(Agent, batch), batch.reset(seed=0)
    expected = {name: obs[name][0, 0].tolist() for name in batch.layout}
    for _ in range(7):
        policy.predict(obs, episode_start=True)
    batch.reset(seed=1)  # overwrites obs
    assert given[0].left == expected["left"]
    assert given[0].left is given[0].left
    assert gc.isenabled()
    assert list(vars(given[0]).items()) == list(expected.items())
    assert given[1] == SimpleNamespace(**expected)
    assert vars(copy.deepcopy(given[2])) == vars(pickle.loads(pickle.dumps(given[3]))) == expected
    assert repr(given[4]) == repr(SimpleNamespace(**expected)).replace("namespace", "Percepts")
    assert "centre" in dir(given[5])
    with pytest.raises(AttributeError, match="did you mean 'centre'"):
        _ = given[6].center


def test_a_multi_input_model_plays_as_in_its_own_env(tmp_path):
    sb3 = pytest.importorskip("stable_baselines3")
    env = make_vec_env(ID, opponents="idle")
    model = sb3.PPO("MultiInputPolicy", env, n_steps=8, batch_size=8, seed=0).learn(1)
    model.save(tmp_path / "model.zip")
    env.seed(3)
    obs, done = env.reset(), [False]
    while not done[0]:
        obs, _, done, infos = env.step(model.predict(obs, deterministic=True)[0])
    assert infos[0]["return"] != 0
    for policy in (model, tmp_path / "model.zip"):
        report = botyard.evaluate(ID, policy, 1, 3, opponents="idle")
        assert report["values"]["return"] == pytest.approx([infos[0]["return"]])
