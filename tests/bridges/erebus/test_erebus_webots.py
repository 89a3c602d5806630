"""Where controllers meet Webots' ways. Expected values are from its source, and from real logs."""

import ctypes
import math
import struct
import sys
from textwrap import dedent

import numpy as np
import pytest
from mazes import DATA, needs_data

from botyard.bridges.erebus import clock
from botyard.bridges.erebus.game import Game
from botyard.bridges.erebus.play import run_controller
from botyard.bridges.erebus.python import controller
from botyard.bridges.erebus.robots import default_robot
from botyard.stages.maze import MAZES

approx = pytest.approx
pytestmark = pytest.mark.xdist_group("erebus")
CELL = "+-H-+\n| @ |\n+---+"
HALL = "+---+\n|   |\n+   +\n|   |\n+   +\n| @ |\n+---+"
LIDAR_AHEAD = (-0.57735, -0.57735, -0.57735, 2.0944)


def enabled(robot, name, period=16):
    device = robot.getDevice(name)
    device.enable(period)
    return device


def spin(robot, left, right, position=math.inf, wheels=("wheel1", "wheel2")):
    for name, speed in zip(wheels, (left, right)):
        robot.getDevice(f"{name} motor").setPosition(position)
        robot.getDevice(f"{name} motor").setVelocity(speed)


def game_information(robot):
    receiver = enabled(robot, "receiver")
    robot.getDevice("emitter").send(b"G")
    robot.step(32)
    packet = receiver.getBytes()
    receiver.nextPacket()
    return packet


@pytest.fixture
def compute(monkeypatch):
    """Stop the machine's clock, and return the way to move it on by some seconds."""
    now = [0.0]
    monkeypatch.setattr(clock, "perf_counter", lambda: now[0])
    return lambda seconds: now.__setitem__(0, now[0] + seconds)


@pytest.mark.parametrize("position", [math.inf, -math.inf])
def test_either_infinity_is_velocity_control(start, position):
    robot = start(HALL)
    gps = enabled(robot, "gps")
    spin(robot, 1, 1, position)
    robot.step()
    assert gps.getSpeedVector() == approx([0, 0, -0.02])


def test_an_image_is_missing_then_black_then_seen(start, build):
    robot = start(CELL, build(("Lidar", "lidar", (0, 215, 0), LIDAR_AHEAD)))
    lidar = enabled(robot, "lidar", 64)
    robot.step(32)
    assert lidar.getRangeImage() == [0] * 2048
    robot = start(CELL)
    camera = enabled(robot, "colour_sensor", 64)
    with pytest.raises(ValueError, match="NULL pointer access"):
        camera.getImage()
    robot.step(32)
    assert camera.getImage() == bytes([0, 0, 0, 255])
    robot.step(32)
    assert min(camera.getImage()) > 240
    camera.disable()
    with pytest.raises(ValueError, match="NULL pointer access"):
        camera.getImage()


@pytest.mark.parametrize("number", [16.0, np.int64(16)])
def test_whole_numbers_must_be_ints(start, number):
    robot = start(CELL)
    calls = [robot.step, robot.stepBegin, robot.batterySensorEnable, robot.getDevice("gps").enable]
    for call in [*calls, robot.getDevice("led0").set, robot.getDevice("emitter").setChannel]:
        with pytest.raises(ctypes.ArgumentError, match="Webots takes an int here"):
            call(number)
    assert robot.getTime() == 0


@pytest.mark.parametrize(
    ("message", "packets"),
    [
        (bytearray(b"E"), []),
        (np.zeros(2), []),
        ([], []),
        (b"", []),
        ((1.5, 2), [struct.pack("2d", 1.5, 2)]),
        ([3, 4], [struct.pack("2i", 3, 4)]),
        ("éa", ["é".encode()]),
    ],
)
def test_what_the_emitter_sends_and_drops(start, capsys, message, packets):
    robot, sent = start(CELL), []
    robot.game.send = sent.append
    assert robot.getDevice("emitter").send(message) is None
    assert sent == packets
    assert ("send()" in capsys.readouterr().err) == (not packets)


def test_properties_take_effect_or_cannot_be_set(start):
    robot = start(HALL)
    motor, encoder = robot.getDevice("wheel1 motor"), enabled(robot, "wheel1 sensor")
    motor.target_position, motor.target_velocity, motor.target_acceleration = math.inf, 10, 5
    robot.custom_data, robot.getDevice("led1").value = "ours", True
    robot.step(160)
    assert encoder.value == approx(5 * 0.016**2 * 55, abs=0.004)
    assert (motor.getVelocity(), motor.getAcceleration()) == (10, 5)
    assert (robot.getCustomData(), robot.getDevice("led1").get()) == ("ours", 1)
    for owner, name in [(robot, "time"), (robot, "name"), (motor, "max_velocity")]:
        with pytest.raises(AttributeError):
            setattr(owner, name, 1)


def test_a_split_step_keeps_the_readings_until_its_end(start):
    robot = start(HALL)
    gps = enabled(robot, "gps")
    spin(robot, 5, 5)
    robot.step()
    assert robot.stepBegin(32) == 0
    spin(robot, 0, 0)  # too late for this step
    before = gps.getValues()[2]
    assert (robot.getTime(), robot.stepEnd(), robot.getTime()) == (0.016, 0, 0.048)
    assert before - gps.getValues()[2] == approx(0.0032)


def test_the_rest_of_the_robot_is_there(start, capsys):
    robot = start(CELL)
    speaker = robot.getDevice("speaker")
    speaker.speak("found one", 1)
    robot.wwiSendText("hello")
    robot.batterySensorEnable(16)
    robot.step()
    assert (speaker.isSpeaking(), speaker.getLanguage()) == (False, "en-US")
    assert (robot.batterySensorGetValue(), robot.wwiReceiveText()) == (-1, None)
    assert '<link name="my ps0"/>' in robot.getUrdf("my ")
    with pytest.raises(AttributeError, match="devices"):
        controller.Robot().getDevice("gps")
    assert "only one Robot" in capsys.readouterr().err


def test_spins_turn_as_far_as_they_did_in_webots(start):
    for wheel_radians, degrees in [(9.21, 376), (2.50, 101)]:
        robot = start(CELL)
        gyro, encoder = enabled(robot, "gyro"), enabled(robot, "wheel2 sensor")
        spin(robot, -3, 3)
        turned = 0
        while robot.step() == 0 and encoder.getValue() <= wheel_radians:
            turned += gyro.getValues()[1] * 0.016
        assert math.degrees(turned) == approx(degrees, rel=0.03)


def test_the_front_camera_meets_a_wall_first(start):
    robot = start("+---+\n| @ |\n+---+")
    sensors = [enabled(robot, name) for name in ("ps0", "ps7")]
    spin(robot, 3, 3)
    robot.step(1600)
    assert [round(sensor.getValue(), 3) for sensor in sensors] == [0.011, 0.011]


@pytest.mark.parametrize(
    ("mark", "rgb"), [(" ", (195, 195, 195)), ("~", (169, 135, 75)), ("b", (47, 47, 234))]
)
def test_a_tilted_colour_sensor_reads_darker(start, build, mark, rgb):
    design = build(("Colour sensor", "colour", (0, 107, -295), (-0.65, 0.39, 0.65, 2.39)))
    robot = start(f"+---+\n| {mark} |\n+   +\n| @ |\n+---+", design)
    colour = enabled(robot, "colour")
    robot.step()
    assert list(colour.getImage()[2::-1]) == approx(rgb, abs=2)


def test_gps_noise_follows_the_season_and_the_seed_and_not_the_reading(start):
    def places(rules, seed, every=1):
        robot = start(CELL, rules=rules, seed=seed)
        gps = enabled(robot, "gps")
        seen = np.array([(robot.step(16 * every), gps.getValues())[1] for _ in range(900 // every)])
        assert gps.getSpeed() == 0
        return seen - (-0.06, -0.03, -0.06)

    noisy = places(26, 1)
    assert noisy.std(axis=0) == approx([0.0025] * 3, rel=0.1)
    assert abs(np.corrcoef(np.hstack([noisy[1:], noisy[:-1]]).T) - np.eye(6)).max() < 0.15
    assert (places(26, 1, every=9) == noisy[8::9]).all()
    assert (places(27, 2, every=9) != noisy[8::9]).all()
    assert abs(places(25, 1, every=9)).max() < 1e-9


def test_lidar_noise_follows_the_seed_and_not_the_reading(start, build):
    def scan(noise, seed=0, reads=1):
        robot = start(CELL, build(("Lidar", "lidar", (0, 50, 0), LIDAR_AHEAD)), seed=seed)
        robot.game.lidar_noise_m, lidar = noise, enabled(robot, "lidar")
        scans = [(robot.step(64 // reads), list(lidar.getRangeImage()))[1] for _ in range(reads)]
        return np.array(scans[-1])

    errors = scan(0.001) - scan(0)
    assert (errors.mean(), errors.std()) == approx((0, 0.001), abs=1e-4)
    assert (scan(0.001, reads=4) == scan(0.001)).all()
    assert (scan(0.001, seed=1) != scan(0.001)).mean() > 0.99
    assert scan(0.1).min() >= 0.01


def test_a_run_gives_its_lidar_the_noise_and_may_be_of_erebus_24(build, tmp_path, capsys):
    build(("Lidar", "lidar", (0, 50, 0), LIDAR_AHEAD))
    script = """
        from controller import Robot
        robot = Robot()
        lidar = robot.getDevice("lidar")
        lidar.enable(16)
        for _ in range(2):
            robot.step(32)
            print(*lidar.getRangeImage())
    """
    (tmp_path / "team.py").write_text(dedent(script))
    (tmp_path / "cell.txt").write_text(CELL)
    options = {"robot": tmp_path / "robot.json", "lidar_noise": 0.002, "rules": 24}
    run_controller(tmp_path / "team.py", tmp_path / "cell.txt", **options)
    first, second = np.loadtxt(capsys.readouterr().err.splitlines()[-2:])
    assert (first - second).std() == approx(0.002 * math.sqrt(2), rel=0.1)


def test_erebus_24_has_the_referee_of_25_whatever_the_worlds_season(start):
    robot = start(f"rules: 27\n{CELL}", rules=24)
    assert robot.game.match.season.year == 25
    assert struct.unpack("c f i i", game_information(robot))[0] == b"G"


@pytest.mark.parametrize(
    ("rules", "top", "east"),
    [(23, "111H1", "1U111"), (24, "111H1", "1U111"), (25, "11H11", "11U11")],
)
def test_before_25_no_token_is_mapped_in_a_walls_middle_cell(start, rules, top, east):
    tokens = "token: H x=-0.055 z=-0.1144 yaw=3.14\ntoken: U x=-0.0056 z=-0.07 yaw=1.57"
    match = start(f"+---+\n| @ |\n+---+\n{tokens}", rules=rules).game.match
    places = np.asarray(match.state.tokens).copy()
    rows = zip((top[:4], "1505", "1000", "1505", "1111"), east)
    match.send(struct.pack("2i", 5, 5) + ",".join("".join(map("".join, rows))).encode())
    match.send(b"M")
    match.advance(2)
    assert match.log[-1].text == "map correctness 100.00%"
    assert (np.asarray(match.state.tokens) == places).all()


def test_wheels_drain_the_battery_of_27(start):
    robot = start(CELL, rules=27)
    spin(robot, -3.14, 3.14)
    robot.step(8000)
    assert struct.unpack("c f i i f", game_information(robot))[4] == approx(95, abs=0.05)
    assert (robot.step(200_000), robot.game.ending) == (-1, "battery-empty")


@pytest.mark.parametrize(("pairs", "left"), [([0], 87.5), ([-180, 180], 75)])
def test_each_wheel_drains_the_battery(start, build, pairs, left):
    axle = (0, -1, 0, 1.57)
    wheels = [("Wheel", f"{x} {z}", (x, 15, z), axle) for z in pairs for x in (-260, 260)]
    robot = start(CELL, build(*wheels, wheels=False), rules=27)
    for z in pairs:
        spin(robot, -6.28, 6.28, wheels=(f"-260 {z}", f"260 {z}"))
    robot.step(10_000)
    assert struct.unpack("c f i i f", game_information(robot))[4] == approx(left, abs=0.1)


@pytest.mark.parametrize(("computing_s", "real_s"), [(0.03, 32), (0.05, 49)])
def test_a_step_takes_the_longer_of_its_length_and_the_computing(
    start, compute, computing_s, real_s
):
    robot = start(CELL)
    for _ in range(1000):
        compute(computing_s)
        robot.step(32)
    assert struct.unpack("c f i i", game_information(robot))[2:] == (480 - 32, 600 - real_s)


def test_a_slow_controller_runs_out_of_real_time(start, compute):
    robot = start(CELL)
    while robot.step(320) == 0:
        compute(1.0)
    assert (robot.game.ending, robot.getTime()) == ("time-up", approx(600 * 0.32, abs=0.7))
    assert "real time is spent" in "".join(map(str, robot.game.match.log))


@pytest.mark.parametrize("is_served", [False, True])
def test_waits_take_game_time_and_windows_are_harmless(tmp_path, capsys, is_served):
    (tmp_path / "cv2.py").write_text("def imshow(*_): raise OSError\nwaitKey = imshow\nCV_8U = 0")
    (tmp_path / "cell.txt").write_text(CELL)
    script = """
        import time, cv2
        from datetime import datetime
        from time import monotonic
        from controller import Robot
        robot = Robot()
        cv2.imshow("view", None)
        print("key", cv2.waitKey(0), cv2.CV_8U, robot.getWorldPath())
        date = lambda: datetime.now().timestamp()
        for clock in (time.time, monotonic, date, lambda: time.perf_counter_ns() / 1e9):
            started = clock()
            while clock() - started < 2:
                robot.step(32)
    """
    (tmp_path / "team.py").write_text(dedent(script))
    python = sys.executable if is_served else None
    (result,) = run_controller(tmp_path / "team.py", tmp_path / "cell.txt", python=python)
    assert (result.ending, result.game_seconds) == ("returned", approx(8, abs=1))
    assert f"key -1 0 {tmp_path / 'cell.txt'}\n" in capsys.readouterr().err


@needs_data
def test_a_robot_swings_against_a_walls_end_where_webots_logged_it():
    game = Game(MAZES.resolve(DATA / "worlds26" / "world1.wbt"), default_robot())
    parts = {part.name: part for part in game.design.parts}

    def ranges(pose):
        return [game.ray_caster.infrared(parts[name], pose) for name in ("ps0", "ps7", "ps2")]

    # The file's number for this wall is 3, so it starts at its node and not 5 mm before.
    shapes = np.asarray(game.match.state.shapes).ravel()
    (wall,) = shapes[np.hypot(shapes["x"] + 0.3, shapes["z"] - 0.12) < 0.01]
    assert wall["z"] - wall["half_depth"] == approx(0.06)

    logged = (-0.2709, 0.0312, 3.154)
    assert ranges(logged) == approx([0.183, 0.310, 0.637], abs=0.002)
    body, (left, right) = game.match.game.robot, game.drive.wheels
    body.x, body.z, body.ahead_x, body.ahead_z, body.slack = -0.271, 0.03, 0.0, 1.0, 0.0
    left.target = right.target = math.inf
    for _ in range(300):
        is_blocked = ranges(game.history[-1].pose)[0] < 0.15
        left.velocity, right.velocity = (-3.14, 3.14) if is_blocked else (6.28, 6.28 / 3)
        game.advance(2)
    assert math.dist(game.history[-1].pose[:2], logged[:2]) < 0.03
    assert game.match.game.referee.stopped_ticks < 10


def test_a_controllers_clock_does_not_jump_back_by_its_start_up(compute):
    real = clock.RealClock()
    compute(5.0)
    real.start()
    real.charge(0.032)
    assert real.resume() == approx(0.032, abs=0.01)
