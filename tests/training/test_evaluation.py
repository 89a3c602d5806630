import json

import numpy as np
import pytest
from driving import python

import botyard
from botyard import BotyardError
from botyard.training.evaluation.statistics import estimate


def test_episode_i_uses_the_seed_plus_i():
    def total(episodes, seed):
        report = botyard.evaluate("WumpusArena-v0", "random", episodes, seed, others="nanobot")
        return report["metrics"]["length"]["mean"] * episodes

    assert total(6, 40) == pytest.approx(sum(total(1, seed) for seed in range(40, 46)))


def test_differences_pair_the_episodes():
    def scores(policy):
        reports = (botyard.evaluate("NanoBot-v0", policy, 1, seed) for seed in range(5, 16))
        return np.array([report["metrics"]["score"]["mean"] for report in reports])

    first, second = botyard.training.compare("NanoBot-v0", ["nanobot", "random"], 11, 5)
    gaps = scores("random") - scores("nanobot")
    half = 2.228 * gaps.std(ddof=1) / 11**0.5
    assert first == botyard.evaluate("NanoBot-v0", "nanobot", 11, 5)
    assert second["differences"]["score"]["ci95"] == pytest.approx(
        [gaps.mean() - half, gaps.mean() + half], rel=1e-3
    )
    with pytest.raises(BotyardError, match="a list of one or more, not 'random'"):
        botyard.training.compare("NanoBot-v0", "random")


def test_the_report_is_plain_json():
    report = botyard.evaluate("NanoBot-v0", "idle", 3, np.int64(2), size=np.int64(5))
    assert json.loads(json.dumps(report)) == report
    assert report.pop("metrics")["score"] == {"mean": -100, "ci95": [-100, -100]}
    assert report == {
        "env": "botyard/NanoBot-v0",
        "policy": "idle",
        "episodes": 3,
        "seed": 2,
        "options": {"size": 5},
    }


def test_a_baseline_gets_its_own_observation_form():
    plain, other = (botyard.evaluate("NanoBot-v0", **o) for o in ({}, {"observation": "percepts"}))
    assert plain["metrics"] == other["metrics"]
    assert other["options"] == {"observation": "memory"}


def test_an_option_of_another_call_is_named_as_such():
    with pytest.raises(BotyardError, match=r"render_mode is an option of gym\.make"):
        botyard.evaluate("NanoBot-v0", render_mode="human")


def test_an_evaluation_that_might_never_end_is_refused():
    with pytest.raises(BotyardError, match="might never end"):
        botyard.evaluate("NanoBot-v0", "idle", max_episode_steps=-1)


@pytest.mark.parametrize(("count", "t"), [(2, 12.706), (6, 2.571), (11, 2.228), (101, 1.984)])
def test_intervals_match_the_t_table(count, t):
    values = np.arange(count, dtype=float)
    result = estimate(values, is_share=False)
    half = t * values.std(ddof=1) / count**0.5
    assert result["ci95"][1] - result["mean"] == pytest.approx(half, rel=1e-3)


@pytest.mark.parametrize("values", [[3.0], [3.0, 3.0]])
def test_values_that_do_not_vary_have_an_interval_of_no_width(values):
    assert estimate(np.array(values), is_share=False) == {"mean": 3, "ci95": [3, 3]}


def test_a_share_has_wilsons_interval():
    interval = estimate(np.repeat([1.0, 0.0], [81, 182]), is_share=True)["ci95"]
    assert interval == pytest.approx([0.2553, 0.3662], abs=1e-4)


def test_only_a_report_imports_scipys_statistics():
    code = """import sys, botyard.training, gymnasium
gymnasium.make("botyard/NanoBot-v0").reset(); print("scipy.stats" in sys.modules)"""
    assert python("-c", code).stdout == "False\n"


def test_a_share_of_none_still_has_an_upper_bound():
    assert estimate(np.zeros(10), is_share=True)["ci95"] == pytest.approx([0, 0.2775], abs=1e-4)
