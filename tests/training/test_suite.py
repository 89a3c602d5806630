import json

import numpy as np
import pytest
from PIL import Image

import botyard
from botyard import BotyardError
from botyard.cli import main
from botyard.registry import find_task
from botyard.training import suite
from botyard.training.evaluation.suite import SUITE, overall_iqm, resampled_scores

TASKS = ["NanoBot-v0", "WumpusTextbook-v0"]


@pytest.mark.parametrize("env_id", SUITE)
def test_each_task_of_the_suite_has_its_baselines(env_id):
    assert {"reflex", find_task(env_id).scripted} <= find_task(env_id).baselines.keys()


def test_a_score_is_the_share_of_the_way_from_the_floor_to_scripted():
    report = suite("nanobot", 30, tasks=TASKS)
    assert json.loads(json.dumps(report)) == report
    for env_id in TASKS:
        ours, random, idle, scripted = (
            botyard.evaluate(env_id, name, 30, 1_000_000)["metrics"]["score"]["mean"]
            for name in ("nanobot", "random", "idle", "scripted")
        )
        floor, score = max(random, idle), report["tasks"][env_id]["score"]
        assert score["mean"] == pytest.approx((ours - floor) / (scripted - floor))
        assert score["ci95"][0] < score["mean"] < score["ci95"][1]


def test_each_task_may_have_its_own_runs():
    report = suite({"NanoBot-v0": ["scripted", "idle"], TASKS[1]: "scripted"}, 20)
    assert [task["runs"] for task in report["tasks"].values()] == [[1, 0], [1]]
    assert report["tasks"]["NanoBot-v0"]["score"]["ci95"] == pytest.approx([0, 1], abs=0.1)
    assert report["iqm"]["mean"] == 1  # the middle half of 0, 1, 1, 1


def test_the_iqm_leaves_out_each_outer_quarter():
    scores = np.array([[-50, 0.2], [0.4, 0], [0.6, 1], [0.8, 90]])
    assert overall_iqm(list(scores)) == pytest.approx(0.5)


def test_the_bootstraps_spread_is_the_standard_error():
    rng = np.random.default_rng(0)
    values, scale = rng.normal(0.5, 1, (1, 400)), np.repeat([[0.0], [-1], [1]], 400, axis=1)
    assert resampled_scores(values, scale, rng).std() == pytest.approx(values.std() / 20, rel=0.1)
    assert resampled_scores(values * 0, scale, rng).std() > 0  # nothing won is no proof


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"num_levels": 3}, "levels are fixed"),
        ({"episodes": 1}, "at least 2"),
        ({"tasks": []}, "one or more ids"),
        ({"policy": "runs/{id}"}, "runs/NanoBot-v0: no such run folder"),
        ({"policy": {"NanoBot-v0": "idle"}}, "no policy is given for WumpusTextbook-v0"),
        ({"max_episode_steps": 1}, "has no scale"),
    ],
)
def test_a_bad_request_is_refused(arguments, cause):
    with pytest.raises(BotyardError, match=cause):
        suite(**{"policy": "idle", "episodes": 4, "tasks": TASKS} | arguments)


def test_the_command_prints_a_table_and_draws_a_plot(tmp_path, capsys):
    pytest.importorskip("matplotlib")
    command = f"suite --policy scripted --policy idle --task {TASKS[0]} --episodes 10 --plot"
    for status in (0, 2):  # the second time, the plot is in the way
        with pytest.raises(SystemExit, match=str(status)):
            main([*command.split(), str(tmp_path / "suite.png")])
    assert "IQM 1.000 [1.000, 1.000] 0.000 [" in " ".join(capsys.readouterr().out.split())
    with Image.open(tmp_path / "suite.png") as picture:
        assert {(31, 119, 180), (255, 127, 14)} <= set(picture.convert("RGB").getdata())
