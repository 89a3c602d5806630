"""The learner on a GPU, or on a stand-in whose graphs record and replay."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from learners import command, learner_for, trained

import botyard
from botyard.policies.run_folder import read_run
from botyard.training.learner.hardware import Hardware
from botyard.training.runs.plan import plan

TAUGHT = {"imitate": "scripted", "imitation_share": 0.5, "teacher_weights": [0.5], "effort": 0.1}


@pytest.mark.parametrize(
    ("env_id", "options", "hp"),
    [
        ("NanoBot-v0", {}, {"critic": "state"}),
        ("NanoBot-v0", {"observation": "percepts"}, {"memory": 4} | TAUGHT),
        ("TugExact-v0", {"team_size": 2}, {"features": None}),
        ("Tug-v0", {"team_size": 2}, {"self_play": True, "rollout_steps": 2}),
    ],
    ids=["curriculum", "teacher", "continuous", "self-play"],
)
def test_replayed_graphs_learn_the_weights_that_the_cpu_does(
    cuda, monkeypatch, env_id, options, hp
):
    if cuda.name.startswith("cuda"):
        pytest.skip("a card draws other random numbers than the CPU")
    monkeypatch.setattr(torch, "randperm", torch.arange)
    results = []
    for device in ("cpu", "cuda"):
        learner = learner_for(env_id, options, device=device, **{"steps": 7680} | hp)
        results.append((trained(learner)[-1], learner.snapshot()))
    (point, weights), (theirs, their_weights) = results
    assert cuda.replays >= 4
    assert theirs | {"seconds": 0} == pytest.approx(point | {"seconds": 0}, rel=1e-3, abs=1e-5)
    for name in (name for name in weights if not name.endswith(("counters", "kinds"))):
        assert np.allclose(weights[name], their_weights[name], atol=1e-4), name


def test_a_run_on_the_device_learns_and_plays_and_goes_on_on_the_cpu(cuda, tmp_path, capsys):
    words = "train", "NanoBot-v0", "--out", tmp_path
    assert command(capsys, *words, "--steps", 150_000, "--device", "cuda")[0] == 0
    assert read_run(tmp_path)["result"]["hardware"]["device"] == "cuda"
    ours, random = (
        botyard.evaluate("NanoBot-v0", policy, 300)["metrics"]["score"]["ci95"]
        for policy in (tmp_path, "random")
    )
    assert ours[0] > random[1]
    assert command(capsys, *words, "--steps", 160_000, "--resume")[0] == 0


def test_a_rollout_that_has_halted_gives_no_point(cuda):
    learner = learner_for("Tug-v0", {"team_size": 2}, device="cuda", steps=6400)
    for _ in range(2):
        learner.next_point()
    learner.env._lowest += 9
    with pytest.raises(botyard.BotyardError, match="the batch has not stepped"):
        learner.next_point()


def test_a_plain_python_opponent_is_refused_before_anything_is_written(cuda, tmp_path, capsys):
    (tmp_path / "agent.py").write_text("class Agent:\n    def act(self, obs):\n        return 0\n")
    words = "--set", f"opponents={tmp_path / 'agent.py'}", "--device", "cuda", "--steps", 1000
    status, _, errors = command(capsys, "train", "WumpusArena-v0", "--out", tmp_path / "r", *words)
    assert (status, "plain Python" in errors, (tmp_path / "r").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("card", "hp", "expected"),
    [
        ((132, 80e9), {}, (65_536, 131_072, 640_000_000)),
        ((132, 1e9), {}, (8192, 16_384, 80_000_000)),
        ((132, 80e9), {"steps": 20_000_000}, (2048, 4096, 20_000_000)),
        ((132, 80e9), {"seconds": 3}, (65_536, 131_072, None)),
        ((132, 80e9), {"seats": 100}, (100, 1024, 5_000_000)),
    ],
)
def test_a_recipe_grows_to_fill_the_card_and_keeps_its_updates(monkeypatch, card, hp, expected):
    device = SimpleNamespace(name="cpu", multiprocessors=card[0], memory_bytes=card[1])
    monkeypatch.setattr(Hardware, "env_device", device)
    recipe = plan("NanoBot-v0", hp=hp, batch_scale=Hardware(device="cuda").batch_scale)["recipe"]
    assert (recipe["seats"], recipe["minibatch"], recipe["steps"]) == expected


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_without_a_gpu_the_command_says_what_is_missing(tmp_path, capsys):
    status, _, errors = command(capsys, "train", "NanoBot-v0", "--out", tmp_path, "--device=cuda")
    assert (status, errors.count("\n"), "needs an NVIDIA GPU" in errors) == (2, 1, True)
