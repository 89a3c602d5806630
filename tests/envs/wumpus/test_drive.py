"""NanoBot on its wheels: the body, and the cave's rules as it meets them."""

import math

import numpy as np
import pytest
from caves import PERFECT, Floor, places

import botyard
from botyard import BotyardError
from botyard.envs.wumpus.state import Thing
from botyard.envs.wumpus.wheels.body import Command
from botyard.stages import Cave, Hunter

OPEN = """
    . . . G
    . . . .
    . . . .
    ^ . . .
"""


def test_600_ticks_on_each_wheel_are_a_quarter_turn():
    floor = Floor(OPEN)
    floor.drive(-30, 30, until=lambda: floor.ticks[1] >= 600)
    assert math.degrees(floor.pose.angle) == pytest.approx(90, abs=0.6)
    assert (floor.pose.x, floor.pose.y) == pytest.approx((125, 875))


def test_a_squares_middle_is_950_ticks_past_the_line():
    floor = Floor(OPEN)
    floor.drive(30, 30, until=lambda: floor.seen["lines"].all())
    line = floor.ticks[0]
    floor.drive(30, 30, until=lambda: floor.ticks[0] >= line + 950)
    assert floor.pose.y == pytest.approx(625, abs=1.5)
    assert not floor.seen["lines"].any()


def test_the_sensor_that_leads_sees_the_line_first():
    floor = Floor(OPEN)
    floor.put(125, 875, degrees=-15)  # to the right, so its left side leads
    floor.drive(45, 45, until=lambda: floor.seen["lines"].any())
    assert floor.seen["lines"].tolist() == [1, 0]


def test_a_small_duty_turns_no_motor_and_the_right_one_is_weaker():
    floor = Floor(OPEN, motor_mismatch=1.0403)
    floor.drive(20, -20, steps=50)
    assert floor.ticks == [0, 0]
    floor.drive(50, 52, steps=100)
    assert floor.ticks[0] == pytest.approx(floor.ticks[1], abs=2)
    floor.drive(50, 50, steps=100)
    assert floor.ticks[0] > floor.ticks[1] + 40


def test_the_encoders_count_a_wheel_that_slips():
    gripping, slipping = Floor(OPEN), Floor(OPEN, grip=0.3)
    for floor in (gripping, slipping):
        floor.drive(70, 70, steps=20)
    assert slipping.ticks == gripping.ticks
    assert 875 - slipping.pose.y < (875 - gripping.pose.y) / 3


def test_the_scent_byte_comes_only_when_it_asks():
    floor = Floor(". P .\nW ^ G")
    assert not floor.seen["scent"].any()
    assert floor.ask() == 1 + 2 + 4
    floor.drive(0, 0, steps=1)
    assert not floor.seen["scent"].any()
    floor.put(625, 375)
    assert floor.ask() == 8


def test_a_wheel_slips_however_gently_it_drives_and_its_encoder_does_not_show_it():
    gripping, slipping = Floor(OPEN), Floor(OPEN, slip=0.2)
    shares = []
    for _ in range(20):  # on the spot, where each wheel rolls 96 mm in this time
        before = gripping.pose.angle, slipping.pose.angle
        for floor in (gripping, slipping):
            floor.drive(-40, 40, steps=80)
        shares.append((slipping.pose.angle - before[1]) / (gripping.pose.angle - before[0]))
    assert slipping.ticks == gripping.ticks
    assert 0.8 <= min(shares) < 0.95 < 1.05 < max(shares) <= 1.2


def stop_and_ask(floor):
    """Run a motor for a moment, and then ask until it has stopped."""
    floor.step(0, 21)
    for _ in range(25):
        floor.step(0, 0, Command.ASK)


def test_it_is_answered_only_once_it_has_stopped():
    floor = Floor(". P .\nW ^ G", questions=3, reward="shaped")
    floor.step(0, 21, Command.ASK)
    assert not floor.seen["is_answered"]
    assert [floor.ask() for _ in range(26)] == [0] * 24 + [7, 7]
    assert floor.metric("return") == pytest.approx(0.5 / 6)  # only the first answer pays


def test_each_stop_at_which_it_asks_costs_one_question():
    floor = Floor(". P .\nW ^ G", questions=2)
    assert (floor.ask(), floor.seen["questions"]) == (7, 2)  # it has not yet moved
    floor.step(0, 21)
    floor.drive(0, 0, steps=50)
    assert floor.seen["questions"] == 2
    for left in (1, 0):
        stop_and_ask(floor)
        assert (floor.ask(), floor.ask(), floor.seen["questions"]) == (7, 7, left)
    stop_and_ask(floor)
    assert (floor.ask(), floor.seen["is_answered"], floor.seen["questions"]) == (0, 0, 0)
    floor.batch.reset(seed=0)
    assert floor.seen["questions"] == 2


@pytest.mark.parametrize("features", ["board", "wheels", "map"])
def test_the_features_tell_how_many_questions_are_left(features):
    floor = Floor(OPEN, questions=2, features=features)
    for left in (1, 0):
        stop_and_ask(floor)
        assert floor.seen["questions"] == pytest.approx(left / (left + 4))


def test_the_panel_has_a_pixel_for_each_question_left():
    floor = Floor(OPEN, questions=5, observation="pixels")
    stop_and_ask(floor)
    assert floor.batch.obs[0, 0].reshape(40, 40, 3)[-1].any(axis=1).sum() == 4


def test_without_line_sensors_and_counted_actions_nothing_tells_of_a_line():
    floor = Floor(OPEN, line_sensors=False, counts_actions=False)
    while floor.pose.y > 700:
        floor.step(60, 60)
        assert not floor.seen["lines"].any()
        assert not floor.batch.reward.any()


def test_far_gold_is_three_moves_or_more_from_the_start():
    batch = botyard.make_batch("NanoBotDrive-v1", 300)
    batch.reset(seed=0)
    found = set().union(*(places(batch.game(row), Thing.GOLD) for row in range(300)))
    assert found == {(row, col) for row, col in np.ndindex(4, 4) if 3 - row + col >= 3}
    with pytest.raises(BotyardError, match="far_gold needs"):
        botyard.make_batch("NanoBotDrive-v1", traps=8)


def test_the_map_notes_an_answer_on_the_square_that_it_has_driven_to():
    floor = Floor("P . G\n. . .\n^ . .", features="map", questions=1)
    floor.put(125, 635)  # 10 mm behind where it believes that it starts
    floor.drive(45, 45, until=lambda: floor.pose.y < 400)
    assert floor.seen["place"] == pytest.approx([(375 - floor.pose.y) / 100, 0], abs=0.05)
    assert not floor.seen["fields"][6].any()
    for _ in range(25):
        floor.step(0, 0, Command.ASK)
    assert floor.seen["fields"][6].tolist() == [0, 1, 0, 1, 0]  # a breeze, and no stench


def test_it_is_in_the_square_that_holds_its_axles_middle():
    floor = Floor("P G\n^ .")
    floor.drive(30, 30, until=lambda: floor.pose.y < 251)
    assert not floor.metric("death")
    floor.drive(30, 30, steps=3)
    assert (floor.metric("death"), floor.metric("off_board"), floor.is_over) == (1, 0, True)


def test_leaving_the_board_is_a_failure():
    floor = Floor(OPEN)
    floor.drive(-60, -60, until=lambda: floor.is_over)
    assert floor.pose.y == pytest.approx(1000, abs=3)
    assert [floor.metric(name) for name in ("success", "death", "off_board")] == [0, 0, 1]
    assert floor.metric("return") < -1


@pytest.mark.parametrize(("degrees", "stench"), [(0, 2), (-40, 2), (-50, 0)])
def test_the_arrow_hits_only_the_next_square_in_the_nearest_heading(degrees, stench):
    floor = Floor("W .\n. G\n^ W")
    floor.put(125, 625, degrees)
    floor.step(0, 0, Command.SHOOT)
    assert (floor.ask() & 2, floor.seen["has_arrow"]) == (stench, 0)
    floor.put(125, 375)
    assert floor.ask() & 2  # the far wumpus lives


def test_it_wins_by_driving_onto_the_gold_and_back():
    floor = Floor("G .\n^ .")
    floor.drive(60, 60, steps=100)
    floor.drive(-60, -60, until=lambda: floor.is_over)
    assert (floor.metric("success"), floor.metric("score")) == (1, 1000 - 4)


def test_no_observation_tells_the_pose():
    for observation in ("sensors", "pixels"):
        here, there = (Floor(OPEN, observation=observation) for _ in range(2))
        there.put(640, 380, degrees=70)
        for floor in (here, there):
            floor.drive(40, 50, steps=5)
        assert np.array_equal(here.batch.obs, there.batch.obs)
        assert not np.array_equal(here.batch.state(), there.batch.state())


def test_a_seed_gives_the_cave_that_it_gives_in_nanobot_v0():
    for seed in range(5):
        assert botyard.level_stage("NanoBotDrive-v0", seed) == botyard.level_stage(
            "NanoBot-v0", seed
        )


def test_the_picture_shows_the_tape_the_track_and_the_belief():
    def pixels_of(colour, **options):
        env = botyard.parallel_env("NanoBotDrive-v0", render_mode="rgb_array", fog=True, **options)
        env.reset(seed=0)
        for _ in range(80):
            env.step({"robot_0": [130, 130, 0]})
        return np.argwhere(np.abs(env.render()[40:500].astype(int) - colour).max(axis=-1) < 30)

    assert len(pixels_of((238, 238, 232))) > 20_000
    assert len(pixels_of((90, 210, 226), **PERFECT)) > 30
    # Wheels that slip leave the robot behind its belief. The top pixel of each is its nose.
    for grip, lag_px in ((100, 0), (0.1, 65)):
        robot, believed = (
            pixels_of(colour, **PERFECT | {"grip": grip})[0, 0]
            for colour in ((24, 160, 182), (255, 150, 60))
        )
        assert robot - believed == pytest.approx(lag_px, abs=12)


@pytest.mark.parametrize(
    ("stage", "cause"),
    [
        (Cave(17, 4, (0, 0)), "at most 16 squares a side"),
        (Cave(4, 4, (0, 0), hunters=(Hunter((2, 2), home=(3, 0)),)), "under way"),
    ],
)
def test_a_stage_that_it_cannot_be_put_down_in_is_refused(stage, cause):
    with pytest.raises(BotyardError, match=cause):
        botyard.make_batch("NanoBotDrive-v0", stage=stage)
