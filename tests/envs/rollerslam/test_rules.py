import gymnasium as gym
import numpy as np
import pytest
from driving import draw_actions

import botyard
from botyard import BotyardError
from botyard.envs.rollerslam.state import Action

THROW, KICK, SAY = Action.THROW, Action.KICK, Action.SAY
ROWS = 1000  # a share of so many is within 0.05 of its chance


def level(points, scale=1):
    """1 on the rink's edge."""
    return np.hypot(points.real / (94 * scale), points.imag / (69 * scale))


def test_a_dash_holds_until_the_next_one(position):
    game = position([0j], ball=30j, drag=0)
    game.dash(0.6 + 0.8j)
    game.wait(9)
    assert game.turn * game.player(0).velocity == pytest.approx(3 + 4j)
    game.dash(0)
    game.wait(9)
    assert game.turn * game.player(0).velocity == pytest.approx(3 + 4j)


def test_drag_slows_a_gliding_player(position):
    game = position([0j], ball=30j)
    game.put(0, 0, velocity=5)
    game.wait(10)
    assert abs(game.player(0).velocity) == pytest.approx(5 * np.exp(-0.4), rel=0.01)


@pytest.mark.parametrize(("ball", "metres"), [(30j, 1.0), (None, 0.9)], ids=["free", "carrying"])
def test_top_speed_is_a_metre_a_cycle_and_a_tenth_less_with_the_ball(position, ball, metres):
    game = position([-50], ball=ball)
    game.dash(1)
    game.wait(60)
    before = game.where(0)
    game.step()
    assert game.where(0) - before == pytest.approx(metres)


@pytest.mark.parametrize(("kind", "speed", "error"), [(THROW, 20, 6), (KICK, 35, 10)])
def test_a_throw_is_weaker_and_more_precise_than_a_kick(position, kind, speed, error):
    game = position([0j], rows=ROWS, throw_error_deg=6, kick_error_deg=10)
    game.step((0, kind, 0.5))
    flown = game.turn * np.array([row.ball.position for row in game.games])
    assert abs(flown) == pytest.approx(speed / 2 * 0.1)
    angles = np.angle(flown, deg=True)
    assert angles.std() == pytest.approx(error, rel=0.08)
    assert abs(angles.mean()) < error / 10
    assert np.mean(abs(angles) < error) == pytest.approx(0.683, abs=0.05)


def test_friction_stops_the_ball(position):
    game = position([0j])
    game.shoot(THROW, 1, cycles=60)
    assert game.ball == pytest.approx(20**2 / (2 * 6), abs=1.1)
    assert game.game.ball.velocity == 0


def test_the_edge_stops_a_player_and_bounces_the_ball(position):
    game = position([90], ball=0j, bounce=0.5)
    game.roll(67j, 30j)
    game.dash(1)
    assert game.ball == pytest.approx(69j)
    assert game.turn * game.game.ball.velocity == pytest.approx(-(15 - 0.6) * 1j)
    game.wait(30)
    assert (game.where(0), game.player(0).velocity) == pytest.approx((94, 0))


@pytest.mark.parametrize("start", [0, 0.9, 1.8, 2.7])
@pytest.mark.parametrize(("aside", "caught"), [(0.99, 1), (1.01, 0)])
def test_no_ball_tunnels_past_a_player_within_a_metre(position, start, aside, caught):
    game = position([start + 0j], [10 + aside * 1j])
    game.shoot(KICK, 20)
    assert game.share_carried_by(1) == caught


def test_no_player_tunnels_past_the_carrier(position):
    game = position([0j], [0.95 + 0.9j], tackle_chance=1, drag=0)
    game.put(0, 0, velocity=9)
    game.put(1, 0.95 + 0.9j, velocity=-10)
    game.step()
    assert game.share_carried_by(1) == 1


@pytest.mark.parametrize("speed", [10, 30])
@pytest.mark.parametrize("crowd", [1, 5])
def test_a_team_has_one_try_and_a_faster_ball_is_harder_to_catch(position, speed, crowd):
    others = [0.5 + 0.1j * (2 + k) for k in range(crowd - 1)]
    game = position([0.5 + 0.1j, *others], ball=0j, rows=ROWS, uncatchable_speed=40)
    game.roll(0, speed)
    game.step()
    assert game.share_carried_by(0) == pytest.approx(1 - (speed - 0.6) / 40, abs=0.05)
    assert not any(game.share_carried_by(number) for number in range(1, crowd))


@pytest.mark.parametrize(("theirs", "winner"), [(0.4, 1), (0.6, 0)])
def test_the_nearest_player_takes_a_loose_ball(position, theirs, winner):
    game = position([0.5j], [theirs], ball=0j, rows=20)
    game.step()
    assert game.share_carried_by(winner) == 1


def test_ties_are_drawn_by_lot(position):
    game = position([0.5, 0.5j], [-0.5, -0.5j], ball=0j, rows=ROWS)
    game.step()
    assert [game.share_carried_by(k) for k in range(4)] == pytest.approx([0.25] * 4, abs=0.05)


def test_a_player_cannot_take_the_ball_just_after_releasing_it(position):
    game = position([0j])
    game.step((0, THROW, 0))
    game.wait(4)
    assert (game.ball, game.share_carried_by(0)) == (0, 0)
    game.step()
    assert game.share_carried_by(0) == 1


@pytest.mark.parametrize(("gap", "chance"), [(0.99, 0.3), (1.01, 0)])
def test_opponents_within_a_metre_rob_the_carrier_by_chance(position, gap, chance):
    game = position([0j], [gap, -gap, gap * 1j], rows=ROWS, tackle_chance=0.3)
    game.step()
    assert 1 - game.share_carried_by(0) == pytest.approx(chance, abs=0.05)


def test_a_player_that_wins_the_ball_is_safe_for_a_second(position):
    game = position([0j], [0.5], tackle_chance=1)
    game.wait(11)
    assert game.share_carried_by(1) == 1
    game.step()
    assert game.share_carried_by(0) == 1


def test_handing_the_ball_on_gives_no_safety(position):
    game = position([0j, 0.1], [0.8j], tackle_chance=1)
    game.step((0, THROW, 0.05))
    assert game.share_carried_by(2) == 1


def test_only_the_carrier_can_throw_or_kick(position):
    game = position([0j, 0.5], [-0.5])
    game.step((1, THROW, 1), (2, KICK, 1))
    assert (game.ball, game.share_carried_by(0)) == (0, 1)


def words_heard(game):
    return [game.sees(k)["word"][0].nonzero()[0].tolist() for k in range(len(game.seats))]


def test_a_word_reaches_one_team_mate_or_all_for_one_cycle(position):
    game = position([0j, 30, 10], [5j])
    game.step((0, SAY, 0, 5, 2))
    assert words_heard(game) == [[], [5], [], []]
    assert game.sees(1)["to_speaker"][0] * 94 == pytest.approx([-30, 0])
    game.step((2, SAY, 0, 7, 0))
    assert words_heard(game) == [[7], [7], [], []]
    assert game.sees(0)["speaker"] * 50 == pytest.approx([2])
    game.step()
    assert words_heard(game) == [[], [], [], []]


def test_the_nearest_speaker_is_heard_and_equals_by_lot(position):
    game = position([0j, 20, 10, -10], rows=ROWS)
    game.step(*((number, SAY, 0, number, 0) for number in (1, 2, 3)))
    assert game.sees(0)["word"].mean(axis=0)[:4] == pytest.approx([0, 0, 0.5, 0.5], abs=0.05)


def test_a_vector_that_is_too_long_is_cut_to_full_strength(position):
    game = position([0j])
    game.dash(1e30 + 1e30j)
    assert game.turn * game.player(0).acceleration == pytest.approx(5 * np.exp(0.25j * np.pi))


@pytest.mark.parametrize("kind", [THROW, KICK])
def test_a_vector_of_no_length_drops_the_ball(position, kind):
    game = position([5j])
    game.step((0, kind, 0))
    assert (game.ball, game.game.ball.velocity, game.share_carried_by(0)) == (5j, 0, 0)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_vector_that_is_not_finite_is_refused(position, bad):
    game = position([0j])
    with pytest.raises(BotyardError, match="must be finite"):
        game.dash(bad)
    assert game.game.match.cycle == 0


@pytest.mark.parametrize(
    "action",
    [[5, 0, 0, 0], [1, 19, 0, 0], [1, 0, 8, 0], [4, 0, 0, 3], [1, -1, 0, 0], [1.5, 0, 0, 0]],
)
def test_a_choice_out_of_range_is_refused(action):
    env = gym.make("botyard/Rollerslam3v3-v0", others="idle", opponents="idle")
    env.reset(seed=0)
    with pytest.raises(BotyardError, match="must be a whole number from 0 to"):
        env.step(action)


def step_choices(action, carrier=0, mate_velocity=0):
    """Blue 0 stands at the centre, with team-mates at 20i and -10."""
    batch = botyard.make_batch("Rollerslam-v0", team_size=3, throw_error_deg=0, drag=0)
    batch.reset(seed=0)
    game = batch.game()
    game.players.position[:3], game.players.velocity[1] = (0, 20j, -10), mate_velocity
    game.ball.carrier = game.ball.holder = carrier
    game.ball.owner, game.ball.position = 0, game.players[carrier].position
    batch.step([[action] + [[0, 0, 0, 0]] * 5])
    return batch, game


@pytest.mark.parametrize(
    ("aim", "target", "way"),
    [(0, 0, 1), (4, 0, 1j), (10, 0, -(1 + 1j) / 2**0.5), (16, 0, 1j), (17, 0, 1), (18, 1, -1)],
)
def test_a_choice_aims_in_a_direction_or_at_a_thing(aim, target, way):
    _, game = step_choices([Action.DASH, aim, 3, target], carrier=1)
    assert game.players[0].acceleration == pytest.approx(5 * 3 / 7 * way)


@pytest.mark.parametrize("aim", [16, 18], ids=["the ball in hand", "everyone"])
def test_an_aim_with_no_direction_drops_the_ball(aim):
    _, game = step_choices([THROW, aim, 7, 0])
    assert (game.ball.carrier, game.ball.position, game.ball.velocity) == (-1, 0, 0)


def test_a_pass_meets_a_moving_target_and_only_the_carrier_is_offered_it():
    batch, game = step_choices([THROW, 18, 7, 2], mate_velocity=8)
    for _ in range(20):
        batch.step(np.zeros((1, 6, 4), int))
    assert game.ball.carrier == 1
    assert batch.action_mask[0, :2, :5].tolist() == [[1, 1, 0, 0, 1], [1, 1, 1, 1, 1]]


@pytest.mark.parametrize(
    "options",
    [{}, {"kick_speed": 100, "friction": 0.1, "bounce": 1, "cycle_s": 0.5}, {"bounce": 0}],
)
def test_nothing_leaves_the_rink_or_the_observation_space(options):
    options |= {"actions": "continuous", "nearest": 2, "team_size": 6, "scale": 0.25}
    batch = botyard.make_batch("Rollerslam-v0", 16, discrete=True, **options)
    batch.reset(seed=0)
    games, space, farthest = [batch.game(row) for row in range(16)], batch.observation_space, 0
    for actions in draw_actions(batch.action_space, 40, 16, 12).repeat(15, axis=0):
        obs, *_ = batch.step(actions)
        assert ((space.low <= obs) & (obs <= space.high)).all()
        points = np.array([[*game.players["position"], game.ball["position"]] for game in games])
        farthest = np.maximum(farthest, level(points, 0.25).max(axis=0))
    assert farthest.max() <= 1
    assert farthest.min() > 0.999  # every player and the ball did meet the edge


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"team_size": 51}, "team_size must be a whole number from 1 to 50, not 51"),
        ({"scale": 0}, "scale must be a number from 0.25 to 1, not 0"),
        ({"friction": float("nan")}, "friction must be a number"),
        ({"scale": 0.25, "goal_area_m": 20}, "goal_area_m must be below 16.0875"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(BotyardError, match=message):
        botyard.make_batch("Rollerslam-v0", **options)


@pytest.mark.parametrize("game", ["match", "shoot", "lap"])
@pytest.mark.parametrize("size", [1, 7, 50])
def test_everyone_starts_apart_and_where_the_game_says(game, size):
    batch = botyard.make_batch("Rollerslam-v0", 8, game=game, team_size=size, scale=0.25)
    batch.reset(seed=0)
    for row in range(8):
        spots = batch.game(row).players["position"]
        in_field = np.hypot(spots.real / 78, spots.imag / 45) < 0.25
        assert len(set(spots)) == 2 * size
        assert level(spots, 0.25).max() < 1
        assert not in_field.any() if game == "lap" else in_field.all()
        assert batch.game(row).ball.carrier == (-1 if game == "match" else 0)
        if game == "match":
            assert spots[:size].real.max() < 0 < spots[size:].real.min()
