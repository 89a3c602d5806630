"""The rules that make passes pay, the reward for a pass, and the features for passing."""

import numpy as np
import pytest
from extracting import features_of

import botyard
from botyard.envs.rollerslam.state import Action
from botyard.make import make_world

TRIO = "RollerslamTrio-v0"


@pytest.mark.parametrize(("blocker", "catcher"), [(3, 1), (8, 2)])
def test_a_lofted_ball_flies_over_an_opponent_who_stands_near(position, blocker, catcher):
    game = position([0j, 15], [blocker], loft_s=0.3)
    game.shoot(Action.THROW, 15)
    assert game.share_carried_by(catcher) == 1


@pytest.mark.parametrize(("must_clear", "scores"), [(False, ["foot_goal"]), (True, [])])
def test_a_ball_won_in_the_far_half_must_be_cleared_first(position, must_clear, scores):
    game = position([50 + 0j], [40 + 9j], must_clear=must_clear)
    game.give(1)
    game.step()
    game.give(0)
    game.shoot(Action.KICK, 64.35, cycles=6)
    assert game.scores == scores
    game.give(0)
    game.carry_along([-1, 50])
    game.shoot(Action.KICK, 64.35, cycles=6)
    assert game.scores == [*scores, "foot_goal"]


@pytest.mark.parametrize(("mate", "may_score"), [(30, True), (42, False)])
def test_a_pass_that_lands_in_the_far_half_must_be_taken_back(position, mate, may_score):
    game = position([10 + 0j, mate], landing_speed=7)  # a throw slows to 7 m/s after 30 m
    game.shoot(Action.THROW, mate, cycles=30)
    assert game.share_carried_by(1) == 1
    assert game.sees(1)["may_score"][0].tolist() == [may_score, True]


def test_a_pass_may_land_in_the_own_half(position):
    game = position([-40 + 0j, -8], landing_speed=7)
    game.shoot(Action.THROW, -8, cycles=30)
    game.carry_along([50], number=1)
    game.shoot(Action.KICK, 64.35, number=1, cycles=6)
    assert game.scores == ["foot_goal"]


@pytest.mark.parametrize(
    ("kind", "mate", "opponent", "reward"),
    [
        (Action.THROW, 15, 30j, 1.4),  # it is caught 1 m short of the receiver
        (Action.THROW, -15, 30j, 0),
        (Action.THROW, 15, 8, 0),
        (Action.KICK, 15, 30j, 0),
    ],
)
def test_a_pass_is_paid_for_the_ground_that_it_gains(position, kind, mate, opponent, reward):
    game = position([0j, mate], [opponent], pass_reward=0.1)
    assert game.shoot(kind, mate) == pytest.approx(reward)


def seen_by_carrier(name, mates, opponents, fall_chance=0):
    """Blue's first player has the ball at the centre, and nobody moves. Points are in metres."""
    world = make_world(TRIO, fall_chance=fall_chance)
    obs = botyard.make_batch(TRIO).reset(seed=0)[0, :1].copy()
    seen = world.observation_layout().unpack(obs)
    for side, points in (("team", [0, *mates]), ("opponents", opponents)):
        seen[side][0, :, :2] = np.array(points, complex)[:, None].view(float) / 47
    seen["body"][0] = seen["team"][0, 0] = 0, 0, 0, 0, 0, 0, 1
    return world.feature_forms()[name].layout.unpack(features_of(world, name, obs)[0])


def test_the_carrier_sees_which_lane_is_open_and_which_pass_gains():
    seen = seen_by_carrier("passing", [16, -12], [10, 30j, -30j])
    assert seen["pass_lane"][0] > 0.5
    assert seen["pass_lane"][1:].tolist() == [-1, 0, 0]
    assert seen["pass_gain"] == pytest.approx([np.tanh(-0.75), np.tanh(1), 0, 0], abs=0.01)
    assert seen["pass_pressure"][:2] == pytest.approx([4 / 24, 4 / 8])
    assert (seen["shot_lane"], seen["pressure"]) == pytest.approx((-1, 4 / 12))


def test_where_players_fall_one_that_is_quite_still_counts_as_down():
    seen = seen_by_carrier("passing", [16, -12], [10, 30j, -30j], fall_chance=0.1)
    assert seen["pass_lane"].tolist() == [-1, -1, 0, 0]
    assert seen["mate_lead"].tolist() == [-1, -1, 0]
    assert (seen["shot_lane"], seen["pressure"]) == (1, 0)


def test_solo_shows_the_opponents_and_nothing_of_the_team():
    first, moved_mates, moved_opponent = (
        np.concatenate([np.ravel(part) for part in seen_by_carrier("solo", *players).values()])
        for players in (
            ([16, -12], [10, 30j, -30j]),
            ([5j, 20], [10, 30j, -30j]),
            ([16, -12], [9, 30j, -30j]),
        )
    )
    assert np.array_equal(first, moved_mates)
    assert not np.array_equal(first, moved_opponent)


def test_the_features_stay_within_their_bounds():
    batch = botyard.make_batch(TRIO, 8, features="passing")
    space = batch.layout.space()
    batch.reset(seed=0)
    for _ in range(600):
        obs = batch.step(batch.expert_action())[0]
        assert ((space.low <= obs) & (obs <= space.high)).all()
