import gymnasium as gym
import numpy as np
import pytest

import botyard
from botyard import BotyardError
from botyard.envs.rollerslam.calls import Call, judge_calls
from botyard.envs.rollerslam.state import Action

GOAL = 64.35
THROW, KICK = Action.THROW, Action.KICK

either_face = pytest.mark.parametrize("face", [-1, 1], ids=["from the front", "from behind"])
either_way = pytest.mark.parametrize("way", [1, -1], ids=["anticlockwise", "clockwise"])


def track(start_deg, stop_deg, way):
    """Points along the middle of the track, about 3° apart."""
    angles = way * np.radians(np.linspace(start_deg, stop_deg, 2 + abs(stop_deg - start_deg) // 3))
    return list(86 * np.cos(angles) + 57j * np.sin(angles))


@either_face
@pytest.mark.parametrize(
    ("kind", "y", "event", "points"),
    [
        (THROW, 0.0, "basket", 3),
        (THROW, 0.49, "basket", 3),
        (THROW, -0.49, "basket", 3),
        (THROW, 0.51, "hand_goal", 1),
        (THROW, -4.49, "hand_goal", 1),
        (KICK, 4.49, "foot_goal", 2),
        (KICK, -2.0, "foot_goal", 2),
    ],
)
def test_a_shot_through_the_goal_scores(position, face, kind, y, event, points):
    game = position([GOAL + face * 12 + 3j])
    assert game.shoot(kind, GOAL + y * 1j) == points
    assert game.scores == [event]
    ours, theirs = game.seats[0], game.seats[1]
    metrics = {name: values[0] for name, values in game.batch.metrics.items()}
    assert (metrics[f"{event}s"][ours], metrics[f"{event}s"][theirs]) == (1, 0)
    assert metrics["points_for"][ours] == metrics["points_against"][theirs] == points
    assert (metrics["win"][ours], metrics["win"][theirs]) == (1, 0)
    assert metrics["return"][theirs] == -points


@either_face
def test_a_kick_through_the_basket_is_a_goal(position, face):
    game = position([GOAL + face * 12])
    assert game.shoot(KICK, GOAL) == 2
    assert game.scores == ["foot_goal"]


@either_face
@pytest.mark.parametrize("kind", [THROW, KICK])
@pytest.mark.parametrize("y", [4.51, -4.51])
def test_a_shot_past_the_post_scores_nothing(position, face, kind, y):
    assert position([GOAL + face * 12]).shoot(kind, GOAL + y * 1j, cycles=8) == 0


@either_face
def test_a_carried_ball_scores_nothing(position, face):
    game = position([GOAL + face * 10])
    assert game.dash(-face) + game.wait(35) == 0
    assert face * (game.ball.real - GOAL) < -1


@either_face
def test_a_ball_that_was_thrown_and_then_carried_through_scores_nothing(position, face):
    game = position([GOAL + face * 12, GOAL + face * 4])
    assert game.shoot(THROW, GOAL, cycles=6) == 0
    assert game.share_carried_by(1) == 1
    assert game.dash(-face, 1) + game.wait(25) == 0
    assert face * (game.ball.real - GOAL) < -1


@either_face
@pytest.mark.parametrize("kind", [THROW, KICK])
@pytest.mark.parametrize(("distance", "scores"), [(7.99, False), (8.01, True)])
def test_a_shot_from_inside_the_goal_area_scores_nothing(position, face, kind, distance, scores):
    game = position([GOAL + face * distance * np.exp(0.5j)])
    assert (game.shoot(kind, GOAL, cycles=6) > 0) == scores


@either_face
def test_there_are_no_own_goals(position, face):
    game = position([-GOAL + face * 12])
    game.shoot(KICK, -GOAL)
    assert game.scores == []


@either_face
@pytest.mark.parametrize(("keeper", "points"), [(0.0, 0), (-1.2, 2)])
def test_a_catch_saves_a_shot_only_before_the_line(position, face, keeper, points):
    game = position([GOAL + face * 12], [GOAL + face * keeper])
    assert game.shoot(KICK, GOAL) == points
    assert game.share_carried_by(1) == 1


@either_face
def test_a_team_scores_again_only_after_the_ball_has_been_in_its_half(position, face):
    game = position([GOAL + face * 10, GOAL - face * 10])
    assert game.shoot(THROW, GOAL) == 3
    assert game.sees(0)["may_score"].tolist() == [[0, 1]]
    assert game.shoot(THROW, GOAL, number=1) == 0
    game.carry_along([0.1, GOAL + face * 10])
    assert game.shoot(THROW, GOAL) == 0
    game.carry_along([-0.1, GOAL - face * 10], number=1)
    assert game.shoot(THROW, GOAL, number=1) == 3
    assert game.scores == ["basket", "basket"]


def test_play_does_not_stop_after_a_score(position):
    game = position([GOAL - 10])
    game.shoot(THROW, GOAL, cycles=6)
    before = game.ball
    game.step()
    assert game.scores == ["basket"]
    assert game.ball.real > before.real > GOAL
    assert game.where(0) == GOAL - 10
    assert not game.batch.terminated.any()


@either_way
def test_a_lap_scores_each_time_that_the_ball_has_come_right_round(position, way):
    game = position([86])
    assert game.carry_along(track(0, 359, way)) == 0
    assert game.sees(0)["lap"][0] == pytest.approx([way, 0], abs=0.003)
    assert game.sees(1)["lap"][0] == pytest.approx([0, way], abs=0.003)
    assert game.carry_along(track(359, 361, way)) == 10
    assert game.carry_along(track(361, 719, way)) == 0
    assert game.carry_along(track(719, 721, way)) == 10
    assert game.scores == ["lap", "lap"]
    assert game.batch.metrics["laps"][0, game.seats[0]] == 2


@either_way
def test_a_lap_may_be_passed_on(position, way):
    handover, receiver = track(80, 95, way)[0], track(80, 95, way)[-1]
    game = position([86, receiver])
    game.carry_along(track(0, 80, way))
    game.shoot(THROW, receiver, cycles=20)
    assert (game.where(0), game.share_carried_by(1)) == (handover, 1)
    assert game.carry_along(track(95, 362, way), number=1) == 10
    assert judge_calls(game.batch)[-1].player.endswith("_1")


@either_way
def test_a_lap_cut_short_through_the_field_starts_again(position, way):
    game = position([86])
    assert game.carry_along([*track(0, 90, way), way * 44.9j, *track(90, 445, way)]) == 0
    assert game.carry_along(track(445, 455, way)) == 10


@either_way
def test_a_pass_that_clips_the_field_within_a_cycle_ends_the_lap(position, way):
    # The ball is in the track at x = ±1.75, and in the field between them.
    start = 1.75 + way * 44.995j
    game = position([86])
    game.carry_along([*track(0, 85, way), start])
    assert abs(game.sees(0)["lap"][0, 0]) > 0.2
    game.shoot(KICK, start - 1, cycles=0)
    assert game.sees(0)["ball_zone"].tolist() == [[1, 0, 0, 0]]
    assert game.sees(0)["lap"][0, 0] == 0


@either_way
def test_running_back_and_forth_is_no_lap(position, way):
    game = position([86])
    assert game.carry_along(3 * (track(0, 300, way) + track(300, 0, way))) == 0
    assert game.sees(0)["lap"][0, 0] == pytest.approx(0, abs=1e-6)


@either_way
def test_losing_the_ball_ends_the_lap_and_the_robber_inherits_none_of_it(position, way):
    spot = track(0, 300, way)[-1]
    game = position([86], [spot], tackle_chance=1, safe_s=0)
    game.carry_along(track(0, 300, way))
    assert game.share_carried_by(1) == 1
    assert game.sees(0)["lap"].tolist() == [[0, 0]]
    game.step()
    assert game.share_carried_by(0) == 1
    game.put(1, 0)
    assert game.carry_along(track(300, 400, way)) == 0


def test_points_are_options(position):
    assert position([GOAL - 12], basket_points=7).shoot(THROW, GOAL) == 7


def test_the_judge_calls_the_start_the_scores_and_the_end(position):
    game = position([GOAL - 10], duration_s=2)
    game.shoot(KICK, GOAL, cycles=18)
    assert not game.batch.terminated.any()
    game.step()
    assert game.batch.terminated.all()
    team = ("blue", "red")[game.side]
    expected = [Call(0, "start"), Call(0.3, "foot_goal", team, f"{team}_0", 2), Call(2, "end")]
    assert judge_calls(game.batch) == expected


def test_a_draw_is_half_a_win():
    report = botyard.evaluate("Rollerslam3v3-v0", "idle", 2, opponents="idle")["metrics"]
    assert (report["win"]["mean"], report["length"]["mean"]) == (0.5, 600)


def test_calls_are_read_from_any_rollerslam_env_and_no_other():
    env = gym.make("botyard/RollerslamShoot-v0", opponents="idle")
    env.reset(seed=0)
    assert judge_calls(env) == [Call(0, "start")]
    with pytest.raises(BotyardError, match="row must be a whole number from 0 to 0, not 1"):
        judge_calls(env, 1)
    with pytest.raises(BotyardError, match="must be a Rollerslam env"):
        judge_calls(botyard.make_batch("NanoBot-v0"))


@pytest.mark.parametrize("position", [0], indirect=True)
class TestDrills:
    def test_shooting_ends_with_a_score(self, position):
        game = position([GOAL - 12], game="shoot")
        assert game.shoot(KICK, GOAL) == 2
        assert game.batch.terminated.all()

    @pytest.mark.parametrize("drill", ["shoot", "lap"])
    def test_a_drill_ends_with_a_lost_ball(self, position, drill):
        game = position([86], [80], game=drill)
        game.wait(3)
        assert not game.batch.terminated.any()
        assert game.shoot(THROW, 80, cycles=3) == 0
        assert game.batch.terminated.all()

    @pytest.mark.parametrize(("path", "reward"), [(track(0, 362, 1), 10), ([80, 77], 0)])
    def test_the_lap_drill_ends_with_a_lap_or_off_the_track(self, position, path, reward):
        game = position([86], game="lap")
        assert game.carry_along(path) == reward
        assert game.batch.terminated.all()


def test_shaping_pays_for_progress_and_possession_but_not_for_round_trips(position):
    game = position([10], reward="shaped")
    game.step()
    there, back = game.carry_along([20, 30]), game.carry_along([20, 10])
    assert there > 0
    assert there + back == pytest.approx(0)
    assert game.batch.reward.sum() == pytest.approx(0)
    game.put(1, 10)
    game.give(1)
    assert game.step() < 0
