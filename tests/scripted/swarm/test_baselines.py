"""Small seeded versions of the figures that docs/swarm.md gives."""

import numpy as np
import pytest
from swarm_trials import Forward, mend
from swarms import Run, Scene, means, play

from botyard.envs.swarm.handling import carry

SEARCH, REQUEST, DOCK, TAIL, RELAY, SCOUT = range(20, 26)


def test_wander_avoids_collisions_and_covers_ground():
    wander = means("Wander", "wander", 8)
    assert wander["collisions"] < means("Wander", Forward(), 8)["collisions"] / 10
    assert wander["coverage"] >= 1.5 * means("Wander", "random", 8)["coverage"]


@pytest.mark.parametrize("avoiding", [11, 39])
def test_wander_turns_from_a_wall_by_avoiding_degrees_at_a_time(avoiding):
    scene = Scene((960, 500, 0), (100, 100, 0), actions="discrete", avoiding=avoiding)
    scene.step()
    run = Run(scene.batch, "wander")
    run.tick()
    while run.registers[0].is_turning:
        run.tick()
    assert scene.robots.heading[0] in (avoiding, 360 - avoiding)


@pytest.mark.parametrize("policy", ["wander", "beeclust"])
def test_a_robot_finds_its_way_out_of_a_corner(policy):
    scene = Scene((17, 17, 225), (1400, 900, 0), task="Aggregate")
    scene.step()
    Run(scene.batch, policy).tick(150)
    assert np.hypot(scene.robots.x[0], scene.robots.y[0]) > 50


@pytest.mark.parametrize("loss", [0, 0.2])
def test_street_succeeds_and_the_scout_travels_it(loss):
    street = means("Street", "street", 20, message_loss=loss)
    assert street["success"] >= 0.95
    assert street["scout_progress"] > 0.6


@pytest.mark.parametrize("policy", ["random", "idle"])
def test_chance_builds_no_street(policy):
    assert means("Street", policy, 20, max_episode_steps=1000)["success"] == 0


def test_a_broken_street_grows_again_and_the_scout_never_joins():
    assert mend(10) == {"mended": 1, "scout_joined": 0}


def test_a_searcher_requests_docks_and_becomes_the_tail_until_it_is_carried_away():
    scene = Scene((120, 520, 77), (900, 900, 0), (40, 500, 0), task="Street")
    run, plans = Run(scene.batch, "street"), []
    run.registers[1].is_remote_controlled = True
    for tick in range(200):
        run.tick()
        if tick == 120:
            assert run.registers.status_plan.tolist() == [TAIL, SCOUT, RELAY]
            assert scene.metric("street_length") == 2
            carry(scene.batch, {"robot_0": (800, 200, 0)})
        plans.append(run.registers.status_plan[0])
    assert [plan for plan, last in zip(plans, [0, *plans]) if plan != last] == [
        *(SEARCH, REQUEST, DOCK, TAIL, SEARCH)
    ]
    assert run.registers.status_plan[2] == TAIL


def test_a_tail_that_faces_a_wall_tries_other_channels():
    scene = Scene((900, 900, 0), (100, 500, 180), task="Street")
    run = Run(scene.batch, "street")
    used = {tuple(np.flatnonzero(run.tick()[0, 1, 2:])) for _ in range(150)}
    assert used == {(0,), (1,), (5,), tuple(range(6))}


@pytest.mark.parametrize("is_robot", [True, False])
def test_a_bee_waits_by_a_robot_as_long_as_the_light_says_and_not_by_a_wall(is_robot):
    other = (400, 500, 180) if is_robot else (1400, 900, 0)
    scene = Scene((200, 500, 0 if is_robot else 180), other, task="Aggregate")
    run, waited, light = Run(scene.batch, "beeclust"), 0, 0
    while run.registers.status_plan[0] != 12:  # until it turns
        if run.tick()[0, 0, 0] == 0:
            waited, light = waited + 0.05, scene.robots.light[0]
    assert (light > 50) == is_robot
    assert waited == pytest.approx(66 * light**2 / (light**2 + 7000), abs=0.05)


def test_beeclust_gathers_as_published_under_one_lamp():
    assert abs(means("Aggregate", "beeclust", 8, lamps=["bright", "off"])["at_bright"] - 9.4) < 1.8
    assert abs(means("Aggregate", "beeclust", 8, lamps=["dim", "off"])["at_dim"] - 4.3) < 1.6
    assert means("Aggregate", "beeclust", 2, lamps=["off", "off"])["at_bright"] < 0.1


def test_beeclust_prefers_the_bright_lamp_and_follows_a_swap():
    run = play("Aggregate", "beeclust", 6, swap_at=301, max_episode_steps=12_000)
    for _ in ("before", "after"):
        run.tick(6000)
        bright, dim = (run.batch.metrics[name].mean() for name in ("at_bright", "at_dim"))
        assert bright > max(2 * dim, 5)
