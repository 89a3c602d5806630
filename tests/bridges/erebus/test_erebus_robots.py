import json
import random
import warnings

import pytest

from botyard import BotyardError
from botyard.bridges.erebus.drive import Drive
from botyard.bridges.erebus.robots import read_robot
from botyard.stages.kind import StageWarning

pytestmark = pytest.mark.filterwarnings("error")
HERE, TURN = (0, 0, 0), (0, -1, 0, 1.57)
GPS = {
    "name": "GPS",
    "customName": "gps",
    "x": 0,
    "y": "0",
    "z": 0,
    "rx": 0,
    "ry": 1,
    "rz": 0,
    "a": 0,
}


def names(design):
    return {part.name for part in design.parts}


def test_a_robot_has_its_components_and_a_radio(build):
    assert names(build(("Lidar", "eye", HERE, TURN))) == {
        *("left motor", "left sensor", "right motor", "right sensor"),
        *("eye", "emitter", "receiver", "led8", "led9"),
    }


def test_erebus_23_ignored_a_lidars_name_and_a_cameras_size(build):
    camera = ("Camera", "c", HERE, TURN, {"custom": [256, 256]})
    design = build(("Lidar", "eye", HERE, TURN), camera, rules=23)
    assert "lidar" in names(design)
    assert (design.parts[-1].width, design.parts[-1].height) == (64, 40)


def test_the_budget_is_3000(build):
    # Wheels 600, the cameras 1100 and 800, and the lidar 500.
    parts = [
        ("Camera", "big", HERE, TURN, {"custom": [256, 256]}),
        ("Camera", "small", HERE, TURN, {"custom": [128, 64]}),
        ("Lidar", "lidar", HERE, TURN),
    ]
    assert "lidar" in names(build(*parts))
    with pytest.raises(BotyardError, match="'extra': it brings the cost to 3050, over the budget"):
        build(*parts, ("Distance Sensor", "extra", HERE, TURN))


def test_there_are_at_most_eight_distance_sensors(build):
    sensors = [("Distance Sensor", f"d{i}", HERE, TURN) for i in range(9)]
    assert "d7" in names(build(*sensors[:8]))
    with pytest.warns(StageWarning, match="'d8' is left out.* at most 8 of Distance Sensor"):
        assert names(build(*sensors)) == names(build(*sensors[:8]))


@pytest.mark.parametrize(
    ("component", "cause"),
    [
        ({"name": "Screen"}, "unknown name 'Screen'"),
        ({"name": "Heat sensor"}, "unknown name 'Heat sensor'"),
        (GPS | {"name": "Gyroo"}, "did you mean 'Gyro'"),
        (GPS, "at most 1 of GPS"),
        (GPS | {"name": "Camera", "custom": [64, "48"]}, r"128, 256, not \[64, 48\]"),
    ],
)
def test_what_erebus_skips_is_skipped_and_named(component, cause, tmp_path):
    saved = {"a": GPS, "b": component, "c": GPS | {"name": "Gyro", "customName": "gyro"}}
    (tmp_path / "r.json").write_text(json.dumps(saved))
    with pytest.warns(StageWarning, match=f"r.json: component 'b' is left out.*{cause}"):
        design = read_robot(tmp_path / "r.json")
    assert names(design) == {"gps", "gyro", "emitter", "receiver", "led8", "led9"}


def test_places_are_clamped_and_low_wheels_raise_the_body(build):
    wheels = [("Wheel", f"w{x}", (x, -999, 0), TURN) for x in (-999, 999)]
    design = build(*wheels, ("GPS", "gps", (999, 999, -999), TURN), wheels=False)
    assert [axle.x for axle in design.axles] == pytest.approx([-0.037, 0.037])
    assert design.parts[-1].place == pytest.approx((0.037, 0.02 + 0.01 + 0.037, -0.037))


def test_four_wheels_skid_and_so_turn_more_slowly_than_two(build):
    wheels = [("Wheel", f"{x} {z}", (x, 15, z), TURN) for x in (-250, 250) for z in (-200, 200)]
    drive = Drive(build(*wheels, wheels=False).axles)
    for wheel, speed in zip(drive.wheels, (1, 1, 3, 3)):
        wheel.target, wheel.velocity = float("inf"), speed
    assert drive.tick() == pytest.approx((0.04, 0.02 * 0.02735 / (0.02735**2 + 0.02**2), 8))


def test_a_wheel_off_the_floor_drives_nothing(build):
    drive = Drive(build(("Wheel", "spare", (100, 300, 200), TURN)).axles)
    for wheel, speed in zip(drive.wheels, (2, 2, -6)):
        wheel.target, wheel.velocity = float("inf"), speed
    assert drive.tick()[:2] == pytest.approx((0.04, 0))


def test_wheels_away_from_the_centre_are_refused(build):
    with pytest.raises(BotyardError, match="wheels whose middle is at z=150; it must be within 20"):
        build(*[("Wheel", f"w{x}", (x, 15, 150), TURN) for x in (-260, 260)], wheels=False)


def test_a_wheel_with_an_upright_axle_is_named(build):
    with pytest.raises(BotyardError, match="the wheel 'old', whose axle is 90° from"):
        build(("Wheel", "old", HERE, (0, 0, 1, 1.57)))
    with pytest.raises(BotyardError, match="no wheel can drive"):
        build(("Wheel", "old", HERE, (0, 0, 1, 1.57)), wheels=False)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("{", "line 1, column 2: not valid JSON"),
        ([], "a robot is a JSON object of components"),
        ({"a": 3}, "component 'a': it must be a JSON object"),
        ({"a": {}}, "component 'a': name is missing"),
        ({"a": GPS | {"customName": ""}}, "component 'a': customName must be some text"),
        ({"a": GPS | {"customName": "emitter"}}, "another device is named 'emitter' too"),
        ({"a": GPS | {"x": "far"}}, "component 'a': x must be a number, not 'far'"),
        ({"a": GPS | {"a": float("nan")}}, "component 'a': a must be a number, not nan"),
        ({"a": GPS | {"name": "Camera", "custom": [64]}}, "custom must be [width, height]"),
    ],
)
def test_a_bad_robot_is_refused_with_the_component_and_the_cause(saved, message, tmp_path):
    (tmp_path / "r.json").write_text(saved if isinstance(saved, str) else json.dumps(saved))
    with pytest.raises(BotyardError, match=r"r\.json") as error:
        read_robot(tmp_path / "r.json")
    assert message in str(error.value)


def test_a_mutated_robot_is_read_or_refused(tmp_path):
    rng, read = random.Random(0), 0
    values = [
        None,
        True,
        -1,
        1e308,
        10**400,
        "",
        "7",
        "Wheel",
        "Camera",
        [],
        [32, 32],
        [[], {}],
        {},
    ]
    for _ in range(500):
        saved = {
            "a": dict(GPS),
            "b": GPS | {"name": "Wheel"} | dict(zip(("rx", "ry", "rz", "a"), TURN)),
            "c": GPS | {"name": "Camera", "customName": "c"},
        }
        for _ in range(rng.randint(1, 2)):
            saved[rng.choice("abc")][rng.choice([*GPS, "custom"])] = rng.choice(values)
        (tmp_path / "r.json").write_text(json.dumps(saved))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", StageWarning)
            try:
                design = read_robot(tmp_path / "r.json")
            except BotyardError:
                continue
        assert Drive(design.axles).tick() == (0, 0, 0)
        read += 1
    assert read > 20
