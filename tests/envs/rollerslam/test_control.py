"""With `control="active"`, a team's first seat has the player on or nearest the ball."""

import gymnasium as gym
import numpy as np
import pytest

import botyard
from botyard.bridges.match.live_match import Match
from botyard.bridges.match.views import describe_state
from botyard.envs.rollerslam.state import Action


def numbers(match):
    """The number of the player that each of our three seats observes."""
    return [round(match.sees(seat)["number"][0] * 50) for seat in range(3)]


def test_the_first_seat_swaps_with_the_player_nearest_the_ball(position):
    match = position([0j, 20 + 0j, 40 + 0j], ball=35 + 0j, control="active")
    match.step()
    assert numbers(match) == [2, 1, 0]
    match.roll(25 + 0j, 0)
    match.step()
    assert numbers(match) == [1, 0, 2]


def test_the_carrier_is_active_even_where_a_team_mate_stands_on_its_spot(position):
    match = position([0j, 20 + 0j, 20 + 0j], control="active")
    match.give(2)
    match.step()
    assert numbers(match) == [2, 1, 0]


def test_an_action_moves_the_player_that_was_observed(position):
    match = position([0j, 20 + 0j, 40 + 0j], ball=35 + 0j, control="active")
    match.step()
    match.step((0, Action.DASH, 1j), (2, Action.DASH, -1j))
    assert [np.sign(match.where(player).imag) for player in range(3)] == [-1, 0, 1]


def test_fixed_control_never_swaps(position):
    match = position([0j, 20 + 0j, 40 + 0j], ball=35 + 0j)
    match.step()
    assert numbers(match) == [0, 1, 2]


def test_the_learner_may_shoot_whenever_its_team_carries_the_ball():
    env = gym.make("botyard/Rollerslam-v1").unwrapped
    env.reset(seed=0)
    played = set()
    for _ in range(600):
        seen = env.batch.layout.unpack(env.step(env.expert_action())[0])
        gaps = np.hypot(*(seen["team"][:, :2] - seen["ball"][:2]).T)
        assert np.hypot(*seen["to_ball"]) == pytest.approx(gaps.min(), abs=1e-6)
        assert env.action_masks()[Action.KICK] == seen["carrying"][0]
        played.add(float(seen["number"]))
    assert len(played) > 5


def test_the_scripted_team_is_as_strong_when_control_changes_hands():
    report = botyard.evaluate("Rollerslam3v3-v0", "team", 64, opponents="chase", control="active")
    assert report["metrics"]["win"]["mean"] > 0.93


def test_a_display_names_the_client_on_the_player_that_it_controls():
    match = Match("Rollerslam-v1", {}, 0, "scripted")
    match.take(["blue_0"], "Ada", {})
    blues = describe_state(match)["players"][:20]
    nearest = min(blues, key=lambda player: np.hypot(*player["position"]))
    assert nearest["seat"] != "blue_0"
    assert [player for player in blues if player["name"] == "Ada"] == [nearest]
