import numpy as np
import pytest
from swarms import Scene, arena, order

import botyard
from botyard.envs.swarm.actions import Motion

FAR = (900, 900, 0)
LEADER = (50, 500, 0)
GO, TURN = [Motion.FORWARD], [Motion.LEFT_1]


def street(*places, scout=FAR, **options):
    return Scene(*((x, y, 0) for x, y in places), scout, LEADER, task="Street", **options)


def street_length(*places, **options):
    scene = street(*places, **options)
    scene.step()
    return scene.metric("street_length")


def test_new_ground_pays_once_and_contact_costs():
    scene = Scene((40, 15 + 30 * 16, 0), (985, 985, 0))
    scene.batch.game().visited[:] = False
    scene.batch.game().counters.patches_visited = 0
    scene.step(order(300), times=20)  # from x = 55 to 340: patches 1 to 11
    assert scene.batch.metrics["return"][0] == pytest.approx([1.1, 0.1 - 2])
    assert scene.metric("coverage") == pytest.approx(12 / 33**2)
    assert scene.metric("collisions") == 0.5


@pytest.mark.parametrize(
    ("places", "length"),
    [
        ([(150, 500), (250, 500), (350, 500)], 4),
        ([(200, 500)], 2),
        ([(201, 500)], 1),  # out of range
        ([(110, 500)], 2),
        ([(109, 500)], 1),  # too close
        ([(150, 500), (50, 600 + 40)], 2),  # far enough out, but out of the first one's range
        ([(150, 500), (150, 599)], 3),
        ([(150, 500), (150, 597)], 2),  # less than 40 mm farther from the leader
        ([(190, 500), (100, 500), (330, 500)], 1),  # the one too close hides the first
    ],
)
def test_a_street_is_measured_from_positions(places, length):
    assert street_length(*places) == length


def test_a_wall_or_a_scout_in_the_way_cuts_the_street():
    wall = arena(" _ _ _ _\n|       |\n| |     |\n| |     |\n|_ _ _ _|")
    assert street_length((180, 500), (300, 500), stage=wall, rotate=False) == 2
    assert street_length((180, 500), (300, 500), scout=(240, 500, 0)) == 2


def test_only_stopped_normal_robots_count():
    scene = street((150, 500), (250, 500), scout=(350, 500, 0))
    for actions, length, reward in (([], 3, 2), ([[], TURN], 2, -1), ([GO], 1, -1)):
        scene.step(*actions)
        assert scene.metric("street_length") == length
        assert scene.batch.reward[0].tolist() == [reward] * 4


def test_success_takes_five_unbroken_seconds():
    scene = street((150, 500), (250, 500), street_length=3)
    scene.step(times=99)
    scene.step(TURN)
    scene.step(times=99)
    assert (scene.metric("success"), scene.batch.terminated.any()) == (0, False)
    scene.step()
    assert (scene.metric("success"), scene.metric("time_to_street")) == (1, 10)
    assert scene.batch.terminated.all()
    assert scene.batch.reward[0, 0] == 10


def test_playing_on_pays_the_bonus_once():
    scene = street((150, 500), street_length=2, end_on_success=False)
    scene.step(times=120)
    scene.step(TURN)
    scene.step(times=120)
    assert not scene.batch.terminated.any()
    assert (scene.metric("return"), scene.metric("time_to_street")) == (11, 5)


def test_scout_progress_is_the_share_of_members_passed():
    scene = street((150, 500), (250, 500), (350, 500), scout=(350, 580, 180), street_length=4)
    scene.step()
    assert scene.metric("scout_progress") == 0.25
    scene.step([], [], [], GO, times=7)
    assert scene.metric("scout_progress") == 0.5


def test_the_leader_is_pinned_with_its_back_to_a_wall():
    batch = botyard.make_batch("SwarmStreet-v0", 40)
    batch.reset(seed=0)
    leaders = [batch.game(row).robots[-1] for row in range(40)]
    before = [(leader.x, leader.y, leader.heading) for leader in leaders]
    batch.step(np.ones((40, 10, 9), int))
    assert [(leader.x, leader.y, leader.heading) for leader in leaders] == before
    assert {heading for _, _, heading in before} == {0, 90, 180, 270}
    assert all({0: x, 90: y, 180: 1000 - x, 270: 1000 - y}[h] < 35 for x, y, h in before)


def under_lamps(**options):
    """Two robots under the left lamp, one under the right, and one between them."""
    poses = [(300, 500, 0), (300, 600, 0), (1200, 500, 0), (750, 500, 0)]
    return Scene(*poses, task="Aggregate", **options)


def test_the_reward_is_the_light_at_the_robot():
    scene = under_lamps()
    light = scene.step()["light"]
    assert light[0] > light[1] > light[2] > light[3] == 0
    assert scene.batch.reward[0] == pytest.approx(light * 0.05)


@pytest.mark.parametrize(
    ("lamps", "counts"),
    [
        (["bright", "dim"], (2, 1)),
        (["dim", "bright"], (1, 2)),
        (["dim", "off"], (1, 2)),
        (["off", "bright"], (1, 2)),
        (["off", "off"], (2, 1)),
        (["bright", "bright"], (3, 0)),
    ],
)
def test_waiting_robots_are_counted_under_each_lamp(lamps, counts):
    scene = under_lamps(lamps=lamps)
    scene.step(times=3)
    assert (scene.metric("at_bright"), scene.metric("at_dim")) == counts


def test_the_counts_are_means_over_the_last_minute():
    scene = under_lamps()
    scene.step(times=1500)
    scene.step(TURN, times=300)
    assert scene.metric("at_bright") == 1.75


def test_the_lamps_change_places_at_the_given_second():
    scene = under_lamps(swap_at=1)
    before = scene.step(times=19)["light"]
    after = scene.step()["light"]
    assert (after[0], after[2]) == (before[2], before[0])
    assert (scene.metric("at_bright"), scene.metric("at_dim")) == (1, 2)
