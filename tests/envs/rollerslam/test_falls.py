"""Falls, and how the control, the features and the picture treat a fallen player."""

import numpy as np
import pytest

import botyard
from botyard.envs.rollerslam.state import NOBODY, Action


def trip(game, number, cycles):
    for each in game.games:
        player = each.players[game.seats[number]]
        player.may_skate_from = player.may_take_from = each.match.cycle + cycles


def test_everyone_but_the_carrier_falls_at_the_given_rate(position):
    game = position([0j, 15], [30j], rows=2000, fall_chance=0.2)
    game.step()
    down = np.mean([each.players["may_skate_from"][game.seats] > 0 for each in game.games], axis=0)
    assert down == pytest.approx([0, 0.2, 0.2], abs=0.03)
    assert down[0] == 0


def test_a_fallen_player_lies_still_and_takes_no_ball_until_it_is_up(position):
    game = position([0j], ball=0.5, fall_chance=1, down_s=2)
    game.put(0, 0j, velocity=8)
    game.dash(1)
    game.game.rules.fall_chance = 1e-12
    for _ in range(19):
        game.dash(1)
    assert (game.where(0), game.game.ball.carrier) == (0, NOBODY)
    game.dash(1)
    assert game.where(0) == pytest.approx(0.05)
    assert game.share_carried_by(0) == 1


def test_a_fallen_opponent_neither_tackles_nor_stops_a_pass(position):
    game = position([0j, 15], [0.5], fall_chance=1e-12, tackle_chance=1)
    trip(game, 2, 50)
    game.wait(20)
    game.shoot(Action.THROW, 15)
    assert game.share_carried_by(1) == 1


def test_control_passes_over_a_fallen_player(position):
    game = position([5 + 0j, 15], ball=0j, fall_chance=1e-12, control="active")
    trip(game, 0, 2)
    for number in (1, 0):
        game.step()
        assert game.game.teams[game.side].active == game.seats[number]


def test_nobody_is_down_after_a_reset():
    batch = botyard.make_batch("RollerslamTrio-v0", fall_chance=1)
    batch.reset(seed=0)
    batch.step(batch.expert_action())
    assert batch.game().players["may_skate_from"].all()
    batch.reset(seed=0)
    assert not batch.game().players["may_skate_from"].any()


@pytest.mark.parametrize(
    ("env_id", "worth"),
    [("Rollerslam-v1", 0.5), ("RollerslamTrio-v0", 0), ("RollerslamTeam-v0", 0)],
)
def test_a_draw_is_worth_nothing_in_the_suite(env_id, worth):
    report = botyard.evaluate(env_id, "idle", 2, duration_s=1)
    assert report["metrics"]["win"]["mean"] == worth


def test_a_fallen_player_is_drawn_differently():
    batch = botyard.make_batch("RollerslamTrio-v0")
    batch.reset(seed=0)
    renderer = batch.world.renderer()
    upright = renderer.draw(batch.game(), 0).pixels.copy()
    batch.game().players[1].may_skate_from = 10
    changed = np.argwhere((renderer.draw(batch.game(), 0).pixels != upright).any(axis=2))
    assert np.hypot(*(changed[:, ::-1] - renderer.seat_pixel(batch.game(), 1)).T).max() < 16
