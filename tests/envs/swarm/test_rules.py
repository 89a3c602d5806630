import numpy as np
import pytest
from swarms import Scene, arena, order

from botyard import BotyardError
from botyard.envs.swarm.actions import Motion
from botyard.envs.swarm.handling import carry

ALL = range(6)
# As typed, the stub runs up x = 250 from y = 250 to y = 500.
STUB = arena("""
     _ _ _ _
    |       |
    | |     |
    |_ _ _ _|
""")


def readings(*poses, **options):
    return Scene(*poses, **options).step()["readings"][0] * 255


@pytest.mark.parametrize(
    ("motion", "pose"),
    [
        (Motion.STOP, (500, 500, 90)),
        (Motion.FORWARD, (500, 515, 90)),
        (Motion.SLOWLY_FORWARD, (500, 505, 90)),
        (Motion.BACK, (500, 495, 90)),
        (Motion.LEFT_10, (500, 500, 100)),
        (Motion.RIGHT_10, (500, 500, 80)),
        (Motion.LEFT_3, (500, 500, 93)),
        (Motion.RIGHT_3, (500, 500, 87)),
        (Motion.LEFT_1, (500, 500, 91)),
        (Motion.RIGHT_1, (500, 500, 89)),
    ],
)
def test_each_motion_lasts_one_tick(motion, pose):
    scene = Scene((500, 500, 90), (100, 100, 0), actions="discrete")
    seen = scene.step([motion])
    assert scene.robots[["x", "y", "heading"]].tolist()[0] == pytest.approx(pose)
    assert seen["speed"][0] == pytest.approx((pose[1] - 500) / 15)
    assert seen["turn"][0] == pytest.approx((pose[2] - 90) / 10)


def test_full_drive_is_continuous_and_capped_at_300_mm_a_second():
    scene = Scene((100, 500, 0), (100, 100, 0))
    scene.step(order(speed=123), order(speed=9000), times=20)
    assert scene.robots.x == pytest.approx([223, 400])


def test_a_robot_stops_at_a_wall_and_can_back_away():
    scene = Scene((960, 500, 0), (100, 100, 0))
    assert scene.step(order(300), times=5)["blocked"].tolist() == [1, 0]
    assert scene.robots.x[0] == pytest.approx(985)
    assert scene.step(order(-300))["blocked"][0] == 0
    assert scene.robots.x[0] == pytest.approx(970)


def test_two_robots_that_meet_head_on_share_the_gap():
    scene = Scene((480, 500, 0), (520, 500, 180))
    scene.step(order(300), order(300))
    assert scene.robots.x == pytest.approx([485, 515])


def test_a_robot_drives_along_a_wall_that_it_touches():
    scene = Scene((985, 100, 90), (100, 100, 0))
    scene.step(order(300), times=10)
    assert scene.robots.y[0] == pytest.approx(250)


@pytest.mark.parametrize("channel", ALL)
def test_channels_run_anticlockwise_from_ahead(channel):
    other = 500 + 500j + 52 * np.exp(1j * np.radians(20 + 60 * channel))
    seen = readings((500, 500, 20), (other.real, other.imag, 0))
    assert seen[:6] == pytest.approx(np.eye(6)[channel] * 255 / 2)  # 22 mm is half scale


def test_proximity_reaches_60_mm_from_the_rim_and_the_beamer_300():
    far = (100, 100, 0)
    assert readings((926, 500, 0), far)[0] == pytest.approx(255 / (1 + (59 / 22) ** 2))
    assert readings((924, 500, 0), far)[0] == 0
    assert readings((686, 500, 0), far)[6] == pytest.approx(255 / (1 + (299 / 22) ** 2))
    assert readings((684, 500, 0), far)[6] == 0


def test_no_ray_or_message_slips_through_the_joint_of_two_walls():
    joint = arena(" _ _\n|_| |\n|_ _|")
    scene = Scene((200, 300, -45), (300, 200, 135), stage=joint, rotate=False)
    assert scene.hear(order(channels=ALL), order(channels=ALL)) == [{}, {}]
    gap = 50 * 2**0.5 - 15
    assert scene.step()["readings"][:, 6] * 255 == pytest.approx(255 / (1 + (gap / 22) ** 2))


def test_a_ray_along_a_wall_meets_its_end():
    seen = readings((250, 213, 90), (900, 100, 0), stage=STUB, rotate=False)
    assert seen[[0, 6]] == pytest.approx(255 / 2)


def test_the_arena_shows_the_stage_turned_by_half_a_turn():
    stage, far = arena(" _ _ _\n| |   |\n|_ _ _|"), (700, 400, 0)
    at_top_left, at_bottom_right = (213, 400, 0), (463, 100, 0)
    for rotate, walled, free in (
        (0, at_top_left, at_bottom_right),
        (1, at_bottom_right, at_top_left),
    ):
        options = {"stage": stage} if rotate else {"stage": stage, "rotate": False}
        assert readings(walled, far, **options)[0] == pytest.approx(255 / 2)
        assert readings(free, far, **options)[0] == 0


def test_width_and_height_need_not_be_whole_cells():
    scene = Scene((100, 50, 0), (50, 100, 90), width=1234, height=321)
    scene.step(order(300), order(300), times=90)
    assert (scene.robots.x[0], scene.robots.y[1]) == pytest.approx((1219, 306))


def test_sensor_noise_has_the_given_spread():
    scene = Scene((963, 500, 0), (100, 100, 0), sensor_noise=8)
    seen = np.array([scene.step()["readings"][0] * 255 for _ in range(600)])
    assert (seen[:, 0].mean(), seen[:, 0].std()) == pytest.approx((127.5, 8), abs=1)
    assert seen.min() == 0


def test_a_message_arrives_once_on_the_channel_facing_the_sender():
    scene = Scene((500, 500, 0), (600, 500, 60), (400, 500, 0))
    assert scene.hear(order(payload=0xBEEF, channels=[0])) == [{}, {2: 0xBEEF}, {}]
    assert scene.hear() == [{}, {}, {}]


def test_a_discrete_action_sends_one_of_16_words_or_nothing():
    scene = Scene((500, 500, 0), (600, 500, 180), actions="discrete")
    for word in range(16):
        assert scene.hear([Motion.STOP, word + 1, 1])[1] == {0: word}
    assert scene.hear([Motion.STOP, 0, 1])[1] == {}


@pytest.mark.parametrize(("x", "heard"), [(650, {3: 5}), (650.1, {})])
def test_messages_reach_150_mm(x, heard):
    assert Scene((500, 500, 0), (x, 500, 0)).hear(order(payload=5, channels=ALL))[1] == heard


def test_walls_and_robots_block_messages():
    shout = order(payload=5, channels=ALL)
    assert Scene((200, 300, 0), (300, 300, 0), stage=STUB, rotate=False).hear(shout)[1] == {}
    assert Scene((200, 200, 0), (300, 200, 0), stage=STUB, rotate=False).hear(shout)[1] == {3: 5}
    assert Scene((500, 500, 0), (600, 500, 0), (550, 514, 0)).hear(shout)[1] == {}
    assert Scene((500, 500, 0), (600, 500, 0), (550, 516, 0)).hear(shout)[1] == {3: 5}


def test_the_stronger_of_two_messages_wins_a_channel():
    near, far = order(payload=1, channels=ALL), order(payload=2, channels=ALL)
    assert Scene((500, 500, 0), (580, 530, 0), (600, 460, 0)).hear([], near, far)[0] == {0: 1}


def test_the_beamer_carries_messages_only_when_allowed_and_only_along_its_ray():
    beam = order(payload=9, channels=[6])
    assert Scene((500, 500, 0), (600, 500, 180)).hear(beam)[1] == {}
    for listener, heard in (((600, 500, 180), {0: 9, 6: 9}), ((600, 500, 0), {3: 9})):
        assert Scene((500, 500, 0), listener, beamer_can_communicate=True).hear(beam)[1] == heard
    assert Scene((500, 500, 0), (600, 520, 180), beamer_can_communicate=True).hear(beam)[1] == {}


def test_message_loss_drops_its_share():
    scene = Scene((500, 500, 0), (600, 500, 0), message_loss=0.2)
    heard = [bool(scene.hear(order(channels=ALL))[1]) for _ in range(1000)]
    assert np.mean(heard) == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize(
    ("poses", "cause"),
    [
        ({"robot_0": (245, 300, 0)}, "would overlap a wall"),
        ({"robot_0": (620, 100, 0)}, "robot_0 would overlap robot_1"),
        ({"robot_0": (100, 751, 0)}, "outside the arena, which is 1000 × 750 mm"),
        ({"robot_0": (100, float("nan"), 0)}, r"must be \(x, y, heading\)"),
        ({"robot0": (100, 100, 0)}, "did you mean 'robot_0'"),
    ],
)
def test_a_robot_cannot_be_carried_to_where_it_does_not_fit(poses, cause):
    scene = Scene((500, 100, 0), (600, 100, 0), stage=STUB, rotate=False)
    with pytest.raises(BotyardError, match=cause):
        carry(scene.batch, poses)
    assert scene.robots.x.tolist() == [500, 600]
