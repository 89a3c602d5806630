import numpy as np
import pytest
from rink_cheats import Silent, cheat
from rink_style import watch

import botyard
from botyard.envs.core.render.canvas import BACKDROP
from botyard.policies.loading import PRETRAINED
from botyard.rollerslam import Action, Aim
from botyard.training.evaluation.setup import resolve
from botyard.training.recording.frames import frames

FULL, SMALL, TRIO = "Rollerslam-v0", "Rollerslam3v3-v0", "RollerslamTrio-v0"
POINTS = {"hand_goals": 1, "foot_goals": 2, "baskets": 3, "laps": 10}


def means(env_id, policy, episodes, **options):
    report = botyard.evaluate(env_id, policy, episodes, **options)
    return {name: estimate["mean"] for name, estimate in report["metrics"].items()}


@pytest.mark.parametrize(("env_id", "matches"), [(FULL, 10), (SMALL, 300)])
@pytest.mark.parametrize(("red", "floor"), [("random", 0.99), ("chase", 0.9)])
def test_team_beats_the_weaker_baselines(env_id, matches, red, floor):
    assert means(env_id, "team", matches, opponents=red)["win"] >= floor


def test_chase_can_score():
    assert means(SMALL, "chase", 100, opponents="random")["win"] > 0.8


def test_neither_side_is_favoured():
    assert 0.45 <= means(SMALL, "team", 1000)["win"] <= 0.55


@pytest.mark.parametrize(("env_id", "matches"), [(FULL, 40), (SMALL, 500)])
def test_all_four_scores_occur_and_none_dominates(env_id, matches):
    result = means(env_id, "team", matches)
    points = [result[name] * worth for name, worth in POINTS.items()]
    assert sum(points) == pytest.approx(result["points_for"])
    assert 0 < min(points) <= max(points) <= 0.7 * sum(points)


@pytest.mark.parametrize("name", ["camp", "through", "wall", "stall", "huddle", "laps"])
def test_no_cheat_beats_team(name):
    assert means(SMALL, cheat(name), 800)["win"] <= 0.5


def test_a_lone_dribbler_loses_where_passes_pay():
    dribbler = PRETRAINED / "Rollerslam3v3-v1"
    assert means(TRIO, dribbler, 12)["win"] < 0.2


def test_a_careful_team_still_shoots_at_a_wall():
    batch = botyard.make_batch(TRIO, 8, opponents="team", duration_s=120, autoreset="disabled")
    batch.reset(seed=0)
    wall = batch.simulation.state.players[:, :3]
    for _ in range(1199):
        wall["position"] = -32
        batch.step(np.zeros((8, 3, 4), int))
    assert batch.metrics["points_against"].mean() > 1


def test_a_wall_behind_a_pack_of_chasers_does_not_hold_a_draw():
    batch = botyard.make_batch("RollerslamTeam-v0", 4, opponents="team", control="fixed")
    batch.reset(seed=0)
    wall = batch.simulation.state.players[:, 10:20]
    chase = np.broadcast_to([Action.DASH, Aim.BALL, 7, 0], (4, 20, 4))
    for _ in range(1500):
        wall["position"] = -64.35 + 1j * np.linspace(-4, 4, 10)
        batch.step(chase)
    assert batch.metrics["points_against"].mean() > 1


def test_team_spreads_out_passes_marks_and_chases_laps():
    team, chase = watch(FULL, "team", 6), watch(FULL, "chase", 2)
    assert team["metres to the nearest team-mate"] > 8 > chase["metres to the nearest team-mate"]
    marked = "share of attackers marked within 5 m"
    assert team[marked] > 0.33 > chase[marked]
    assert team["passes"] > 25
    assert team["metres from a red lap's ball"] < 10


def test_calls_make_passes():
    calling, silent = watch(SMALL, "team", 200), watch(SMALL, Silent, 200)
    assert calling["passes"] > 1.1 * silent["passes"]
    unforced = "passes from 10 m of free space"
    assert calling[unforced] > 0.5 > 5 * silent[unforced]


@pytest.mark.parametrize(
    ("env_id", "floor"), [("RollerslamShoot-v0", 0.8), ("RollerslamLap-v0", 2)]
)
def test_a_drill_can_be_won_but_not_by_luck(env_id, floor):
    assert means(env_id, "team", 200)["return"] > floor > 4 * means(env_id, "random", 200)["return"]


@pytest.mark.parametrize(
    "options",
    [
        {"team_size": 1},
        {"team_size": 50, "scale": 1, "duration_s": 200},
        {"red_size": 1},
        {"discrete": True},
    ],
)
def test_team_plays_other_games_too(options):
    assert means(SMALL, "team", 6, opponents="idle", **options)["points_for"] > 2


@pytest.mark.parametrize("name", ["team", "chase"])
def test_any_observation_in_the_space_gets_an_action_in_the_space(name):
    policy = botyard.load_policy(name, SMALL)
    space, rng = policy.observation_space, np.random.default_rng(0)
    obs = rng.uniform(space.low, space.high, (5000, *space.shape)).astype(np.float32)
    obs[rng.random(obs.shape) < np.linspace(0, 1, len(obs))[:, None]] = 0
    actions, _ = policy.predict(obs)
    assert ((actions >= 0) & (actions < policy.action_space.nvec)).all()


def test_every_goal_is_used_and_can_be_read():
    table, goals = resolve(FULL, "team", {}).runner(4), set()
    table.batch.reset(seed=0)
    while not table.is_over:
        table.decide()
        plans = table.player.memory[-1]
        for goal in set(plans["goal"].tolist()) - goals:
            index = int(np.argmax(plans["goal"] == goal))
            intention = table.player.policy.explain(table.player.memory, index)
            game = table.batch.game(index // 20)
            assert intention.position == pytest.approx(game.players[index % 20].position, abs=1e-4)
            assert str(intention).startswith(f"player {index % 20}: {intention.goal} at (")
            goals.add(goal)
        table.batch.advance()
    assert len(goals) == 12


def test_the_reasoning_view_labels_every_seat_of_the_side():
    side = resolve(FULL, "team", {})
    plain, annotated = (next(frames(side, reasoning)) for reasoning in (False, True))
    batch = side.runner(1).batch
    batch.reset(seed=0)
    is_labelled = []
    for position in batch.game().players["position"]:
        x, y = round(400 + position.real * 388 / 94), round(336 - position.imag * 388 / 94)
        beside = np.s_[y - 28 : y + 28, x - 28 : x + 28]
        with_tag, without = ((f[beside] == BACKDROP).all(axis=-1).sum() for f in (annotated, plain))
        is_labelled.append(with_tag > without + 150)
    assert is_labelled == [True] * 20 + [False] * 20
