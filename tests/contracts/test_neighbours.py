"""Living in one process with other libraries."""

import importlib.util
import json
import runpy
import signal
import subprocess
import sys

import gymnasium as gym
import numba
import pygame
import pytest

from botyard import BotyardError, pickling
from botyard.envs.core.render import canvas, window
from botyard.training import make_vec_env

PROGRAM = """
import os, signal, gymnasium as gym, botyard

botyard.register("mine/Small-v0", "botyard.envs.wumpus.world:WumpusWorld", options={"size": 7})
envs = gym.make_vec("mine/Small-v0", 1, "async", vector_kwargs={"context": "spawn"})
env = gym.make("mine/Small-v0", render_mode="human")
print((envs.reset(seed=3)[0][0] == env.reset(seed=3)[0]).all(), flush=True)
envs.close()

for _ in range(2):
    pole = gym.make("CartPole-v1", render_mode="rgb_array")
    pole.reset(), pole.render(), pole.close()
    env.step(1)
print("drawn", flush=True)
env.close()
os.kill(os.getpid(), signal.SIGTERM)
print("ignored")
"""


@pytest.fixture(scope="module")
def program():
    return subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)


def test_a_wumpus_task_registered_at_run_time_reaches_spawned_workers(program):
    assert program.stdout.startswith("True"), program.stderr


def test_a_wumpus_window_outlives_a_cartpole_that_quits_pygame(program):
    assert "drawn" in program.stdout, program.stderr


def test_a_wumpus_window_leaves_sigterm_alone(program):
    assert program.returncode == -signal.SIGTERM, program.stderr


def test_a_kernel_from_a_script_arrives_as_a_kernel(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("from botyard.authoring import kernel\n@kernel\ndef twice(x): return 2 * x")
    original = runpy.run_path(str(script))["twice"]
    twice = pickling.loads(pickling.dumps(original))
    assert twice is not original
    assert numba.njit(lambda x: twice(x))(4) == 8


def test_a_spec_is_still_plain_json():
    assert json.loads(gym.spec("botyard/NanoBot-v0").to_json())["kwargs"] == {
        "env_id": "botyard/NanoBot-v0"
    }


def test_plain_pygame_is_met_with_the_repair(monkeypatch):
    monkeypatch.delattr(pygame, "IS_CE")
    with pytest.raises(BotyardError, match="pip install --force-reinstall --no-deps pygame-ce"):
        canvas.__spec__.loader.exec_module(importlib.util.module_from_spec(canvas.__spec__))


def test_nanobot_frames_may_be_drawn_without_end_but_not_hoarded(monkeypatch):
    env = gym.make("botyard/NanoBot-v0", render_mode="rgb_array")
    env.reset(seed=0)
    monkeypatch.setattr(window, "MOST_HELD_BYTES", 3 * env.render().nbytes)
    for _ in range(10):
        env.render()
    kept = [env.render() for _ in range(3)]
    with pytest.raises(BotyardError, match=r"3 frames .* botyard\.record"):
        env.render()
    kept.clear()
    assert env.render().ndim == 3


@pytest.mark.parametrize("is_ours", [True, False])
def test_sb3_finds_nanobots_successes(is_ours):
    vec_env = pytest.importorskip("stable_baselines3.common.vec_env")
    single = vec_env.DummyVecEnv([lambda: gym.make("botyard/NanoBot-v0")])
    env, outcomes = make_vec_env("NanoBot-v0", 1) if is_ours else single, set()
    env.seed(0)
    env.reset()
    while len(outcomes) < 2:
        _, _, (done,), (info,) = env.step(env.env_method("expert_action"))
        if done:
            assert info["is_success"] is (info["success"] == 1)
            outcomes.add(info["is_success"])


def test_nanobot_rows_answer_gymnasiums_wrapper_methods():
    pytest.importorskip("stable_baselines3")
    env = make_vec_env("NanoBot-v0", 2, seed=0)
    env.reset()
    assert env.env_method("set_wrapper_attr", "traps", 1, indices=1) == [True]
    env.reset()
    assert env.env_method("get_wrapper_attr", name="traps") == [2, 1]
    masks = env.env_method("get_wrapper_attr", "action_masks")[1]
    assert masks().tolist() == env.action_masks()[1].tolist()
    assert env.env_method("has_wrapper_attr", "traps") == [True] * 2
    assert env.env_method("has_wrapper_attr", "tarps") == [False] * 2
    with pytest.raises(AttributeError, match="tarps"):
        env.env_method("get_wrapper_attr", "tarps")
