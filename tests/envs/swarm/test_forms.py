"""The pixels, the features, and an expert's actions in each form."""

import numpy as np
import pytest
from extracting import features_of
from swarms import Scene, order

import botyard
from botyard.envs.core.actions import nearest_rows
from botyard.envs.core.engine.seats.group import SeatGroup


def observed(scene, observation):
    """Every seat's observation in another form. The kernel runs as plain Python."""
    group = SeatGroup(scene.batch.simulation, scene.batch.seats, {"observation": observation})
    group.observe()
    return group.layout.present(group.obs[0])


def test_pixels_show_a_wall_on_its_side_and_the_beamer_up_to_what_it_meets():
    scene = Scene((500, 45, 0), (835, 500, 0), (500, 800, 0))
    scene.step()
    by_wall, facing_wall, alone = observed(scene, "pixels")
    assert by_wall[24, 44, 0] > 127
    assert not by_wall[:, :19].any()
    assert not by_wall[24, 30].any()  # the 30 mm between the robot and the wall
    beams = [np.count_nonzero(each[:20, 24, 1]) for each in (facing_wall, alone)]
    assert beams == [10, 20]


def test_pixels_tell_every_bit_of_a_message_and_where_it_came_from():
    scene, pictures = Scene((400, 500, 0), (520, 500, 0)), set()
    for payload in (0, *(1 << bit for bit in range(16))):
        scene.step(order(payload=payload, channels=[0]))
        blue = observed(scene, "pixels")[1, ..., 2]
        assert blue[28:].any()
        assert not blue[:20].any()
        pictures.add(blue.tobytes())
    assert len(pictures) == 17


@pytest.mark.parametrize("task", ["Wander", "Aggregate"])
def test_the_features_are_the_extractors_and_follow_their_formula(task):
    scene = Scene((300, 500, 0), (350, 500, 90), (300, 30, 270), task=task)
    action = order(100, 5, 0xBEEF, range(7)) if task == "Wander" else [1, 12, *[1] * 7]
    seen = scene.step(action, action, action, times=2)
    levels = np.hstack([seen["readings"], seen["strengths"]])
    rest = [seen[name] for name in ("speed", "turn", "blocked", "role")]
    parts = [2 * levels**0.5, levels**0.25, 8 * seen["light"], *rest]
    expected = np.column_stack([*parts, seen["messages"].reshape(3, -1)])
    features = observed(scene, "features")
    assert features == pytest.approx(expected)
    assert np.array_equal(features_of(scene.batch.world, "infrared", scene.batch.obs[0]), features)


def test_the_expert_plays_the_same_episode_in_full_actions():
    options = {"robots": 5, "width": 400, "height": 400, "register_behaviors": "000101"}
    states = []
    for form in ("discrete", "full"):
        batch = botyard.make_batch("SwarmWander-v0", actions=form, **options)
        batch.reset(seed=0)
        for _ in range(30):
            batch.step(batch.expert_action())
        states.append(batch.state())
    assert states[1] == pytest.approx(states[0], abs=1e-4)


def test_flat_actions_lose_nothing_of_the_experts_motions_and_words():
    plain = botyard.make_batch("SwarmDecide-v0")
    plain.reset(seed=0)
    table, words = plain.world.with_forms({"actions": "flat"}).flat_actions(), set()
    for _ in range(300):
        actions = plain.expert_action()
        rows = nearest_rows(table, actions)
        assert np.array_equal(table[rows, :2], actions[0, :, :2])
        words |= set(actions[0, :, 1])
        plain.step(actions)
    assert len(words) > 4
