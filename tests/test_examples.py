import re
import runpy
import sys

import gymnasium as gym
import numpy as np
import pytest
from driving import ROOT, python

import botyard

EXAMPLES = ROOT / "examples"
# Each has its own tests, beside the code that it shows.
TESTED_ELSEWHERE = ("new_behaviour", "language_model", "erebus_")


def output_of(*arguments, cwd):
    result = python(*arguments, cwd=cwd)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_every_example_is_run():
    names = [path.stem for path in EXAMPLES.glob("*.py")]
    assert [
        n for n in names if f"test_{n}" not in globals() and not n.startswith(TESTED_ELSEWHERE)
    ] == []


def test_quickstart(capsys):
    names = runpy.run_path(str(EXAMPLES / "quickstart.py"))
    assert names["info"]["success"]
    assert capsys.readouterr().out == names["env"].render() + "\n"


def test_hand_written_loop(tmp_path):
    assert output_of(EXAMPLES / "hand_written_loop.py", cwd=tmp_path) == "success 1.00\n"


def test_own_policy(tmp_path):
    gain = re.search(r"'ci95': \[(.*?),", output_of(EXAMPLES / "own_policy.py", cwd=tmp_path))
    assert float(gain[1]) > 0


def test_tug(tmp_path):
    """First imported and then run as a script, which must not meet the other's cache."""
    command = ["-m", "botyard", "eval", "tug:example/Tug-v0", "--episodes", 2]
    assert "lead" in output_of(*command, cwd=EXAMPLES)
    assert float(output_of(EXAMPLES / "tug.py", cwd=tmp_path).split()[-1]) > 0.05


def test_rllib_multi_agent(tmp_path):
    pytest.importorskip("tree", reason="RLlib is not installed")
    pytest.importorskip("torch")
    output = output_of("-m", "ray_guard", EXAMPLES / "rllib_multi_agent.py", 1, cwd=tmp_path)
    assert re.search(r"^0 .*'hunter'", output, re.M)
    assert "'wumpus'" in output


@pytest.fixture
def run_here(monkeypatch, capsys):
    """Run an example in this process, which has torch loaded already."""
    pytest.importorskip("stable_baselines3")

    def run(name, *arguments, run_name="__main__"):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        names = runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name=run_name)
        return names, capsys.readouterr().out

    return run


def test_generalisation(run_here):
    names, output = run_here("generalisation", 1)
    assert re.findall(r"^(\d+) levels: success", output, re.M) == ["10", "1000"]
    assert set(names["env"].batch.levels) <= set(range(1000))


def test_curriculum(run_here):
    names, _ = run_here("curriculum", run_name="curriculum")
    env = names["train"](16_000, names["Grow"](enough=0)).get_env()
    sizes = env.reset()[:, env.batch.layout["last_row"]] + 1
    assert sizes.min() == 4 < sizes.max()


def test_central_critic(run_here):
    names, output = run_here("central_critic", 2)
    assert output.startswith("coverage 0.")
    assert names["critic"][1].weight.grad.any()


def check_last_report(names, output, **options):
    """What an example says of its model is what SB3's own `predict` gets in a plain loop."""
    report, env = names["report"], gym.make("botyard/NanoBot-v0", **options)
    assert output.endswith(f"PPO: success {np.mean(report['values']['success']):.2f}\n")
    for seed, score in zip(report["seeds"][:4], report["values"]["score"]):
        obs, is_over = env.reset(seed=seed)[0], False
        while not is_over:
            obs, _, *ends, info = env.step(names["model"].predict(obs, deterministic=True)[0])
            is_over = any(ends)
        assert info["score"] == score


def test_plain_sb3(run_here):
    names, output = run_here("plain_sb3", 49_152)
    check_last_report(names, output)
    chance = botyard.evaluate("NanoBot-v0", "random", 500, reward="shaped")["metrics"]["return"]
    learnt = [episode["r"] for episode in names["model"].ep_info_buffer]
    assert np.mean(learnt) > chance["ci95"][1] + 0.2


def test_cnn_policy(run_here):
    names, output = run_here("cnn_policy", 1)
    assert output.startswith("scripted: success 1.00\n")  # it keeps its own observation
    check_last_report(names, output, observation="pixels")
    untrained = names["PPO"]("CnnPolicy", names["env"], seed=0)
    before, after = (
        model.policy.features_extractor.cnn[0].weight for model in (untrained, names["model"])
    )
    assert 0 < (after - before).abs().max() < 0.01  # four small steps of Adam from the same start


def test_minari_dataset(run_here, tmp_path, monkeypatch):
    pytest.importorskip("minari")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    assert float(run_here("minari_dataset")[1].split()[-1]) > 0.2


def test_cleanrl_ppo(run_here):
    output = run_here("cleanrl_ppo", "SwarmWander-v0", 8)[1]
    (_, chance), (learnt, _) = re.findall(r"from (\S+) to (\S+)", output)
    assert float(learnt) > float(chance) + 1


def test_benchmarl_mappo(run_here, tmp_path):
    pytest.importorskip("benchmarl")
    output = run_here("benchmarl_mappo", 25, tmp_path)[1]
    (_, chance), (learnt, _) = re.findall(r"from (\S+) to (\S+)", output)
    assert float(learnt) > 2 * float(chance)
