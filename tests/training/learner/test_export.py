import json

import numpy as np
import pytest
from learners import SMALL, command

import botyard
from botyard.policies.run_folder import read_run
from botyard.training import export, train

onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")


def session_of(run, folder):
    export(run, folder / "policy.onnx")
    onnx.checker.check_model(folder / "policy.onnx", full_check=True)
    return runtime.InferenceSession(folder / "policy.onnx")


@pytest.mark.parametrize(
    ("env_id", "algo", "options", "hp"),
    [
        ("NanoBot-v0", "ppo", {}, {"memory": 4}),
        ("NanoBot-v0", "ppo", {"choices": [3, 2, 1]}, {}),
        ("NanoBot-v0", "ppo", {"observation": "percepts"}, {}),
        ("NanoBot-v0", "ppo", {"observation": "pixels"}, {}),
        (
            "MazeCamera-v0",
            "ppo",
            {"duration_s": 5},
            {"seats": 4, "steps": 32, "features": "images", "filters": [2]},
        ),
        ("RollerslamShoot-v0", "ppo", {}, {"action_repeat": 1}),
        ("Tug-v0", "sb3-recurrent-ppo", {}, {"activation": "tanh"}),
        ("TugExact-v0", "sb3-sac", {}, {}),
    ],
)
def test_the_model_acts_as_the_policy_does(env_id, algo, options, hp, tmp_path):
    hp = SMALL | hp | ({} if "sac" in algo else {"temperature": 0})
    run = train(env_id, tmp_path / "run", algo=algo, hp=hp, **options)
    session, batch = session_of(run, tmp_path), botyard.make_batch(env_id, 5, **options)
    policy, random = (botyard.load_policy(name, batch) for name in (run, "random"))
    obs, state, memory = batch.reset(seed=0), None, {}
    kept = policy.initial_state(range(batch.reward.size))
    for _ in range(4):
        names = [output.name for output in session.get_outputs()]
        outputs = dict(zip(names, session.run(None, policy.onnx_inputs(obs, kept) | memory)))
        actions, state = policy.predict(obs, state)
        assert np.allclose(outputs["action"].reshape(actions.shape), actions, atol=1e-4)
        if "next_memory" in outputs:
            memory = {"memory": outputs["next_memory"]}
            assert np.allclose(memory["memory"], state[3], atol=1e-4)
        batch.step(random.predict(obs, random.initial_state(range(batch.reward.size)))[0])


@pytest.mark.parametrize("env_id", ["Tug-v0", "TugExact-v0"])
def test_a_policy_with_a_temperature_samples_alike(env_id, tmp_path):
    run = train(env_id, tmp_path / "run", hp=SMALL | {"temperature": 0.5, "learning_rate": 0.05})
    policy, obs = botyard.load_policy(run, env_id), np.zeros((20_000, 2))
    runtime.set_seed(0)
    (theirs,) = session_of(run, tmp_path).run(["action"], policy.onnx_inputs(obs))
    ours = policy.predict(obs, policy.initial_state(range(len(obs))))[0]
    assert ours.std(axis=0).max() > 0.1
    for moment in (np.mean, np.std):
        assert moment(theirs, axis=0) == pytest.approx(moment(ours, axis=0), abs=0.03)


def test_an_id_gives_its_pretrained_policy_and_says_how_long_to_hold_an_action(tmp_path, capsys):
    words = ["export", "RollerslamShoot-v0", "--out", tmp_path / "shoot.onnx"]
    assert command(capsys, *words)[0] == 0
    facts = json.loads(onnx.load(tmp_path / "shoot.onnx").metadata_props[0].value)
    played = read_run(botyard.policies.loading.PRETRAINED / "RollerslamShoot-v0")["policy"]
    assert (facts["env"], facts["repeat"]) == (
        "botyard/RollerslamShoot-v0",
        played["action_repeat"],
    )
    for given, cause in [
        (words, "already exists"),
        (["export", "Tug-v0", "--out", "a.onnx"], "has no pretrained policy"),
        (["export", "nowhere", "--out", "a.onnx"], "not a run folder"),
        (["export", "NanoBot-v0", "--out", "a.pt"], "must end in .onnx"),
    ]:
        status, _, errors = command(capsys, *given)
        assert (status, cause in errors) == (2, True)
