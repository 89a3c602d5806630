import json

import numpy as np
import pytest
from driving import python

import botyard
from botyard import BotyardError
from botyard.envs.core.statistics import estimate
from botyard.policies.seatwise import hashed
from botyard.training.evaluation.setup import resolve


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
    assert report.pop("metrics")["score"]["mean"] == -100
    assert report.pop("values")["score"] == [-100] * 3
    assert report == {
        "env": "botyard/NanoBot-v0",
        "policy": "idle",
        "episodes": 3,
        "seed": 2,
        "seeds": [2, 3, 4],
        "deterministic": True,
        "levels": 3,
        "options": {"size": 5},
        "changes": {"size": 5},
    }


@pytest.mark.parametrize("policies", [["pretrained"], ["scripted"], ["random", "pretrained"]])
def test_a_form_that_a_policy_cannot_play_in_is_refused(policies):
    cause = "plays only with observation='memory', so it cannot be given observation='percepts'"
    with pytest.raises(BotyardError, match=cause):
        botyard.training.compare("NanoBot-v0", policies, observation="percepts")
    with pytest.raises(BotyardError, match=cause):
        botyard.evaluate("NanoBot-v0", policies[-1], observation="percepts")


def test_in_a_comparison_a_baseline_keeps_its_own_form():
    baseline, other = botyard.training.compare(
        "NanoBot-v0", ["scripted", "idle"], 20, observation="percepts"
    )
    assert baseline["metrics"] == botyard.evaluate("NanoBot-v0", episodes=20)["metrics"]
    assert [r["options"]["observation"] for r in (baseline, other)] == ["memory", "percepts"]


def test_a_list_of_seeds_plays_those_episodes():
    every = botyard.evaluate("NanoBot-v0", "random", 10)["values"]["length"]
    some = botyard.evaluate("NanoBot-v0", "random", seed=[9, 2, 5])
    assert (some["seeds"], some["values"]["length"]) == ([9, 2, 5], [every[i] for i in (9, 2, 5)])
    for episodes, seeds, cause in ((4, [1, 2], "2 seeds for 4"), (None, [1, 1], "2 times")):
        with pytest.raises(BotyardError, match=cause):
            botyard.evaluate("NanoBot-v0", "random", episodes, seeds)


def test_a_network_samples_unless_it_is_deterministic():
    best, sampled, again = (
        botyard.evaluate("NanoBot-v0", "pretrained", 40, deterministic=flag)["values"]
        for flag in (True, False, False)
    )
    assert best != sampled == again


def test_runs_are_pooled_and_their_spread_widens_the_interval():
    pooled = botyard.evaluate("NanoBot-v0", ["scripted", "idle"], 30)
    assert pooled["runs"] == [botyard.evaluate("NanoBot-v0", p, 30) for p in ("scripted", "idle")]
    runs = np.array([[0.0] * 50, [1.0] * 50, [2.0] * 50])
    half = 4.303 / 3**0.5  # three runs are three samples, however many episodes each plays
    assert estimate(runs, False)["ci95"] == pytest.approx([1 - half, 1 + half], rel=1e-3)


def test_a_policy_that_fails_on_a_batch_is_traced_to_its_episode():
    unlucky = hashed([12])[0]

    class Batched:
        def initial_state(self, seeds):
            return seeds.copy(), np.zeros(len(seeds), int)

        def predict(self, obs, state, episode_start, deterministic):
            assert not ((state[0] == unlucky) & (state[1] == 2)).any()
            return np.ones(len(obs), int), (state[0], state[1] + 1)

    with pytest.raises(BotyardError, match=r"at step 2 of the episode with seed 12$"):
        botyard.evaluate("NanoBot-v0", Batched, 8, 10)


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


def test_values_that_do_not_vary_prove_little():
    assert estimate(np.array([3.0]), is_share=False)["ci95"] == [-np.inf, np.inf]
    assert estimate(np.zeros(10), False)["ci95"] == pytest.approx([-0.2775, 0.2775], abs=1e-4)
    assert estimate(np.array([0.5] + [0] * 15), is_share=True)["ci95"][1] > 0.1936


def test_sixteen_lost_matches_leave_room_for_a_win():
    report = botyard.evaluate("RollerslamShoot-v0", "idle", 16, opponents="idle")
    (outcome,) = set(report["values"]["win"])
    expected = {0: [0, 0.1936], 0.5: [0.28, 0.72]}[outcome]
    assert report["metrics"]["win"]["ci95"] == pytest.approx(expected, abs=1e-3)


def test_a_share_has_wilsons_interval():
    interval = estimate(np.repeat([1.0, 0.0], [81, 182]), is_share=True)["ci95"]
    assert interval == pytest.approx([0.2553, 0.3662], abs=1e-4)


def test_only_a_report_imports_scipys_statistics():
    code = """import sys, botyard.training, gymnasium
gymnasium.make("botyard/NanoBot-v0").reset(); print("scipy.stats" in sys.modules)"""
    assert python("-c", code).stdout == "False\n"


def test_a_share_of_none_still_has_an_upper_bound():
    assert estimate(np.zeros(10), is_share=True)["ci95"] == pytest.approx([0, 0.2775], abs=1e-4)


def test_episodes_of_one_level_count_as_one():
    policies = ["nanobot", "idle"]
    many = botyard.training.compare("NanoBot-v0", policies, 1000, num_levels=20)
    once = botyard.training.compare("NanoBot-v0", policies, 20)
    assert many[0]["levels"] == 20
    for name in ("score", "success"):
        for report, key in ((0, "metrics"), (1, "differences")):
            expected = once[report][key][name]["ci95"]
            assert many[report][key][name]["ci95"] == pytest.approx(expected, rel=0.1)


def test_episodes_of_one_stage_in_a_list_count_as_one():
    stages = [botyard.level_stage("NanoBot-v0", level) for level in range(5)]
    report = botyard.evaluate("NanoBot-v0", "random", 200, stage=stages)
    means = np.reshape(report["values"]["length"], (40, 5)).mean(axis=0)
    low = means.mean() - 2.776 * means.std(ddof=1) / 5**0.5
    assert report["metrics"]["length"]["ci95"][0] == pytest.approx(low, rel=1e-3)


def test_levels_that_are_played_unequally_often_have_the_cluster_robust_error():
    result = estimate(np.array([1.0, 3, 5, 11]), False, units=[7, 7, 8, 9])
    error = (3 / 2 * (6**2 + 0**2 + 6**2)) ** 0.5 / 4  # from each level's summed residuals
    assert result["ci95"] == pytest.approx([5 - 4.303 * error, 5 + 4.303 * error], rel=1e-3)


def test_a_length_lies_between_one_step_and_the_limit():
    idle, leaves = botyard.training.compare("WumpusTextbook-v0", ["idle", lambda obs: 5], 3)
    assert idle["metrics"]["length"]["ci95"] == [pytest.approx(43.85, abs=0.01), 100]
    assert leaves["metrics"]["length"]["ci95"][0] == 1
    assert leaves["differences"]["length"]["ci95"][0] == -99


def test_a_match_has_one_length_and_no_count_is_negative():
    report = botyard.evaluate("Rollerslam3v3-v0", "idle", 3, opponents="idle", duration_s=120)
    assert report["metrics"]["length"]["ci95"] == [1200, 1200]
    assert report["metrics"]["laps"]["ci95"] == [0, pytest.approx(0.5615, abs=1e-4)]


def test_a_score_is_no_more_than_the_gold():
    report = botyard.evaluate(
        "Wumpus-v0", "scripted", 3, stage=botyard.stages.parse_cave("> G\n. .")
    )
    assert [report["metrics"][name]["ci95"][1] for name in ("score", "return")] == [1000, 1]


@pytest.mark.parametrize("policy", ["random", "scripted"])
def test_every_value_is_within_its_metrics_bounds(env_id, policy):
    options = {"max_episode_steps": 60}
    setup = resolve(env_id, policy, options)
    for name, values in botyard.evaluate(env_id, policy, 3, **options)["values"].items():
        low, high = setup.bounds(name)
        assert low <= min(values) <= max(values) <= high, name
