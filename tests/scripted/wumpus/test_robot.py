"""The whole NanoBot: deduction on top, and the line-squaring drive below."""

import math

import numpy as np
import pytest
from caves import PERFECT, Floor

import botyard

DRIVE = "NanoBotDrive-v0"
CORRIDOR = """
    . . . .
    . . . .
    . G . .
    . ^ . .
"""


def success(env_id, policy, episodes=150, **options):
    """Played through the batch, whose steps cost less than those of `evaluate`."""
    batch = botyard.make_batch(env_id, episodes, autoreset=False, **options)
    policy, obs = botyard.load_policy(policy, batch), batch.reset(seed=0)
    memory = policy.initial_state(range(episodes))
    while not (batch.terminated | batch.truncated).all():
        actions, memory = policy.predict(obs, memory)
        batch.step(actions)
    return batch.metrics["success"].mean()


def first_move(floor, name="bayes"):
    """Let it cross its first line. Return whether it backed up, and where it believes it is."""
    policy, memory, duties = botyard.load_policy(name, floor.batch), None, []
    for step in range(2000):
        actions, memory = policy.predict(floor.batch.obs, memory)
        floor.batch.step(actions)
        duties.append(actions[0, 0, :2] - 70)
        if step and actions[0, 0, 2]:
            break
    return (np.array(duties) < 0).all(axis=1).any(), tuple(memory[-3][["row", "col"]][0].tolist())


def test_it_keeps_nine_tenths_of_its_wins_on_wheels_and_under_half_without_squaring_up():
    on_wheels = success(DRIVE, "bayes")
    assert on_wheels >= 0.9 * success("NanoBot-v0", "bayes")
    for name in ("unsquared", "dead-reckoning"):
        assert success(DRIVE, name, max_episode_steps=18_000) < on_wheels / 2


def test_on_a_slippery_floor_it_wins_by_its_line_sensors():
    def wins(**options):
        report = botyard.evaluate("NanoBotDrive-v1", "bayes", 150, num_envs=150, **options)
        return report["metrics"]["success"]["mean"]

    assert wins(max_episode_steps=7000) > 0.87
    assert wins(max_episode_steps=7000, line_sensors=False) < 0.3


@pytest.mark.parametrize("name", ["bayes", "squaring"])
@pytest.mark.parametrize("questions", [12, 2])
def test_it_asks_once_on_each_square_and_goes_home_when_no_question_is_left(name, questions):
    stage = botyard.stages.parse_cave("G P\n. P\n. .\n. .\n^ .")
    options = PERFECT | {"slip": 0, "questions": questions, "motor_mismatch": 1.0403}
    batch = botyard.make_batch("NanoBotDrive-v1", 1, stage=stage, autoreset=False, **options)
    policy, obs, memory = botyard.load_policy(name, batch), batch.reset(seed=0), None
    for _ in range(8000):
        actions, memory = policy.predict(obs, memory)
        batch.step(actions)
    body, hunter = batch.game().body, batch.game().players[0]
    assert (hunter.row, hunter.col, hunter.is_dead) == (4, 0, False)
    if questions == 2:
        assert (body.questions_left, hunter.has_gold) == (0, False)
    else:
        assert (questions - body.questions_left, hunter.has_gold) == (
            body.squares_answered - 1,
            True,
        )


@pytest.mark.parametrize("degrees", [-20, 20])
def test_it_backs_up_and_squares_up_on_a_line_that_it_meets_askew(degrees):
    floor = Floor(CORRIDOR, motor_mismatch=1.0403)
    floor.put(375, 875, degrees)
    assert first_move(floor) == (True, (2, 1))
    assert abs(math.degrees(floor.pose.angle)) < 3.5
    assert floor.pose.y == pytest.approx(625, abs=12)


def test_at_a_corner_it_believes_that_it_is_square_to_a_line():
    """The original's known failure. Each sensor meets another line, at the same moment."""
    floor = Floor(CORRIDOR, motor_mismatch=1.0403)
    floor.put(400, 850, degrees=-45)
    assert first_move(floor) == (False, (2, 1))
    assert math.degrees(floor.pose.angle) == pytest.approx(-45, abs=2)
    assert (floor.pose.y // 250, floor.pose.x // 250) == (2, 2)


def test_it_shoots_its_way_through_and_learns_of_the_hit_from_the_scent():
    stage = botyard.stages.parse_cave(". . P G\n. . P W\n. . . .\n> . P P")
    assert success(DRIVE, "bayes", 1, stage=stage, pivot_drift=0, grip=100) == 1


@pytest.mark.parametrize("actions", ["continuous", "flat"])
def test_the_expert_wins_in_the_other_action_forms(actions):
    stage = botyard.stages.parse_cave(". G\n^ .")
    batch = botyard.make_batch(DRIVE, 20, stage=stage, actions=actions, autoreset=False)
    batch.reset(seed=0)
    for _ in range(3000):
        batch.step(batch.expert_action())
    assert batch.metrics["success"].mean() >= 0.8
