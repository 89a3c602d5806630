from collections import Counter

import numpy as np
import pytest

import botyard
from botyard import BotyardError
from botyard.envs.core.records import size_in_bytes
from botyard.make import make_world


def groups(env_id="SwarmWander-v0", **options):
    return Counter(seat.group for seat in make_world(env_id, **options).seats())


@pytest.mark.parametrize("env_id", ["SwarmWander-v0", "SwarmStreet-v0"])
def test_the_originals_role_string_gives_2_3_and_8_robots(env_id):
    batch = botyard.make_batch(env_id, register_behaviors="020308")
    roles = batch.layout.unpack(batch.reset(seed=0)[0])["role"] @ [1, 2, 4, 8]
    assert roles.tolist() == [0] * 2 + [1] * 3 + [2] * 8
    assert groups(env_id, register_behaviors="020308") == {"robot": 2, "scout": 3, "leader": 8}


def test_robots_left_over_are_normal_and_users_may_add_roles():
    assert groups(robots=20, register_behaviors="00010002") == {"robot": 17, "scout": 1, "role3": 2}
    assert groups(robots=3, register_behaviors="0") == {"robot": 3}
    assert groups(register_behaviors=1001) == {"robot": 10, "scout": 1}  # as --set reads "1001"
    assert groups("SwarmStreet-v0") == {"robot": 8, "scout": 1, "leader": 1}


@pytest.mark.parametrize(
    ("task", "options", "cause"),
    [
        ("Wander", {"register_behaviors": "02030"}, "'02030' has an odd number of digits"),
        ("Wander", {"register_behaviors": "02x3"}, "has 'x' at position 3"),
        ("Wander", {"register_behaviors": "٠٢"}, "at position 1"),
        ("Wander", {"register_behaviors": ""}, "names 0 roles"),
        ("Wander", {"register_behaviors": "01" * 17}, "names 17 roles, and not 1 to 16"),
        ("Wander", {"register_behaviors": "0203", "robots": 4}, "to 5 robots, but robots=4"),
        ("Wander", {"robots": 401}, "too many for the floor.*1000 × 1000 mm has room for 400"),
        ("Wander", {"robots": 401, "stage": "corridor"}, "2000 × 500 mm has room for 400"),
        ("Wander", {"robots": 10_001}, "from 1 to 10000"),
        ("Wander", {"width": 1.5}, "width must be a number from 150 to 128000"),
        ("Wander", {"stage": "maze", "width": 500}, "width has no effect beside stage"),
        ("Wander", {"stage": "room"}, "did you mean 'rooms'"),
        ("Wander", {"avoiding": 10}, "from 11 to 39"),
        ("Wander", {"avoiding": 40}, "from 11 to 39"),
        ("Wander", {"lamps": ["off", "off"]}, "unknown option 'lamps'"),
        ("Street", {"register_behaviors": "0001"}, "gives 0 leaders"),
        (
            "Street",
            {"register_behaviors": "000009", "width": 150, "height": 150, "robots": 9},
            "to 8",
        ),
        ("Aggregate", {"lamps": ["bright"]}, "must name two"),
        ("Aggregate", {"lamps": ["bright", "red"]}, "'bright' or 'dim' or 'off'"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(task, options, cause):
    with pytest.raises(BotyardError, match=cause):
        make_world(f"Swarm{task}-v0", **options)


def test_a_stage_file_is_read_by_its_path(tmp_path):
    (tmp_path / "hall.txt").write_text(" _ _ _\n|_ _ _|\n")
    assert make_world("SwarmWander-v0", stage=str(tmp_path / "hall.txt")).size_mm == (750, 250)


@pytest.mark.parametrize("task", ["Wander", "Street", "Aggregate"])
def test_memory_grows_in_proportion(task):
    def bytes_each(robots, side):
        world = make_world(f"Swarm{task}-v0", robots=robots, width=side, height=side)
        return size_in_bytes(world.blueprint(), 1) / robots

    assert bytes_each(10_000, 30_000) <= 1.05 * bytes_each(100, 3_000)


def test_the_largest_swarm_plays_on_the_largest_floor():
    batch = botyard.make_batch("SwarmWander-v0", robots=10_000, width=128_000, height=128_000)
    batch.reset(seed=0)
    obs, *_ = batch.step(np.ones((1, 10_000, 9), int))
    seen = batch.layout.unpack(obs[0])
    assert np.array_equal(np.rint(seen["id"] * 10_000), np.arange(10_000))
    assert seen["speed"].mean() > 0.99


def test_a_central_critic_sees_every_pose():
    env = botyard.parallel_env("SwarmAggregate-v0")
    env.reset(seed=0)
    seen, robots = (
        env.batch.world.overview_form().layout.unpack(env.state()),
        env.batch.game().robots,
    )
    assert seen["x"] * 1500 == pytest.approx(robots.x)
    assert seen["y"] * 1000 == pytest.approx(robots.y)
    assert seen["sin"] == pytest.approx(np.sin(np.radians(robots.heading)), abs=1e-6)
