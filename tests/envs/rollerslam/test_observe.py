import numpy as np
import pytest
from driving import draw_actions

import botyard
from botyard.envs.rollerslam.state import Action

SIZE = 4


def mirror(source, target):
    """Turn the rink half round, and swap the teams."""
    for name in ("rules", "match", "ball", "flight"):
        for field in getattr(source, name).dtype.names:
            getattr(target, name)[field] = getattr(source, name)[field]
    target.players[:], target.teams[:] = np.roll(source.players, SIZE), source.teams[::-1]
    target.players["team"] = source.players["team"]
    target.teams["active"] = (target.teams["active"] + SIZE) % (2 * SIZE)
    for part in (target.players, target.ball, target.flight):
        for field in part.dtype.names:
            if part.dtype[field].kind == "c":
                part[field] *= -1
    seats = [(target.ball, "carrier"), (target.ball, "holder"), (target.flight, "seat")]
    for part, field in seats:
        part[field] = (part[field] + SIZE) % (2 * SIZE) if part[field] >= 0 else -1
    for part, field in [(target.ball, "owner"), (target.match, "previous_owner")]:
        part[field] = 1 - part[field] if part[field] >= 0 else -1


@pytest.mark.parametrize("discrete", [False, True])
def test_a_mirrored_match_gives_each_team_what_the_other_saw(discrete):
    """The mirror image is stepped too, with the same luck, so this holds every rule to it."""
    batch, image = (
        botyard.make_batch("Rollerslam3v3-v0", team_size=SIZE, discrete=discrete) for _ in range(2)
    )
    policy = botyard.load_policy("team", batch)
    memory = policy.initial_state(range(2 * SIZE))
    obs, _ = batch.reset(seed=3), image.reset(seed=3)
    noise = draw_actions(batch.action_space, 599, 1, 2 * SIZE)
    for cycle in range(599):
        actions, memory = policy.predict(obs, memory)
        actions = actions if cycle % 7 else noise[cycle]
        mirror(batch.game(), image.game())
        image.episodes["rng"] = batch.episodes["rng"]
        obs, reward, *_ = batch.step(actions)
        mirrored, mirrored_reward, *_ = image.step(np.roll(actions, SIZE, axis=1))
        np.testing.assert_array_equal(np.roll(mirrored, SIZE, axis=1), obs)
        np.testing.assert_array_equal(np.roll(mirrored_reward, SIZE, axis=1), reward)
    assert batch.metrics["points_for"].sum() > 0


def test_a_player_sees_everyone_and_the_ball_and_feels_the_time():
    batch = botyard.make_batch("Rollerslam-v0", team_size=3, red_size=2, duration_s=10)
    batch.reset(seed=0)
    game = batch.game()
    game.ball.position = game.players[4].position
    batch.step(np.zeros((1, 5, 4), int))
    for _ in range(9):
        batch.step([[[Action.DASH, 3 * seat, 7, 0] for seat in range(5)]])
    players = game.players
    motion = np.stack([players.position / 94, players.velocity / 10, players.acceleration / 5], 1)
    blue, red = (batch.layout.unpack(batch.obs[0, seat]) for seat in (1, 4))
    rows, turned = (np.c_[(turn * motion).view(float), [0, 0, 0, 0, 1]] for turn in (1, -1))
    assert blue["team"] == pytest.approx(rows[:3])
    assert blue["opponents"] == pytest.approx(np.r_[rows[3:], np.zeros((1, 7))])
    assert red["opponents"] == pytest.approx(turned[:3])
    assert (blue["body"], red["body"]) == (pytest.approx(rows[1]), pytest.approx(turned[4]))
    assert blue["ball"] == pytest.approx(rows[4, :6] * [1, 1, 10 / 35, 10 / 35, 5 / 6, 5 / 6])
    assert blue["to_ball"] == pytest.approx(rows[4, :2] - rows[1, :2], abs=1e-6)
    assert red["to_goal"] == pytest.approx([64.35 / 94, 0] - turned[4, :2], abs=1e-6)
    assert (blue["carrying"].tolist(), red["carrying"].tolist()) == ([0, 1], [1, 0])
    assert (red["number"] * 50, blue["clock"]) == pytest.approx((1, 0.9))
    assert red["sizes"] * 50 == pytest.approx([2, 3])


@pytest.mark.parametrize(
    ("point", "zone"),
    [(78.1, 0), (45.1j, 0), (-1 + 44j, 1), (1, 2), (56.3, 2), (56.4, 3), (-64 + 7j, 3), (77, 2)],
)
def test_zones_are_named_from_the_teams_own_side(position, point, zone):
    game = position([point])
    game.step()
    expected = [np.eye(4)[zone].tolist()]
    assert game.sees(0)["zone"].tolist() == game.sees(0)["ball_zone"].tolist() == expected


def test_nearest_shows_so_many_of_each_team_in_order_of_distance(position):
    game = position([0j, 30, 10j, -20], [40j])
    game.step()
    seen = game.sees(0)
    assert seen["team"][0, :, :2] * 94 == pytest.approx(np.array([[0, 10], [-20, 0]]))
    assert seen["opponents"][0, :, :2] * 94 == pytest.approx(np.array([[0, 40], [0, 0]]))


def test_discrete_reports_cell_centres_and_leaves_the_state_exact(position):
    game = position([3.4 - 7.6j], discrete=True)
    game.step()
    assert game.sees(0)["body"][0, :2] * 94 == pytest.approx([3, -8])
    assert game.sees(1)["ball"][0, :2] * 94 == pytest.approx([-3, 8])
    assert game.ball == 3.4 - 7.6j
