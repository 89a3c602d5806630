"""Expected values come from geometry, from Webots' manual, and from Erebus's message reference."""

import math
import struct

import numpy as np
import pytest

from botyard import BotyardError
from botyard.bridges.erebus.python import controller
from botyard.bridges.erebus.python.controller import Camera
from botyard.bridges.erebus.ray_caster import LEVEL_WITHIN
from botyard.bridges.erebus.robots import Part
from botyard.stages.maze.solids import rotation

approx = pytest.approx
pytestmark = pytest.mark.xdist_group("erebus")
# The walls' faces are 0.055 west, 0.175 north, 0.295 east and 0.175 south of the start.
ROOM = """
    +---+---+---+
    |           |
    +   +   +   +
    | @         |
    +   +   +   +
    |           |
    +---+---+---+
"""
START_X, START_Z = -0.18, -0.06
CELL = "+-H-+\n| @ |\n+---+"
UPRIGHT = (-0.5858, 0.5858, 0.5858, 2.09)  # the customiser's usual mount
LIDAR_AHEAD = (-0.57735, -0.57735, -0.57735, 2.0944)
CAMERA_AHEAD = (-0.57735, 0.57735, 0.57735, 2.0944)
AHEAD, DOWN = (0, 0, 1, math.pi / 2), (0, -1, 0, math.pi / 2)
WHEELS = ("wheel1", "wheel2")


def sensor(robot, name, period=16):
    device = robot.getDevice(name)
    device.enable(period)
    return device


def read(robot, name):
    device = sensor(robot, name)
    robot.step()
    return device


def spin(robot, *speeds, wheels=WHEELS):
    for name, speed in zip(wheels, speeds):
        robot.getDevice(f"{name} motor").setPosition(math.inf)
        robot.getDevice(f"{name} motor").setVelocity(speed)


def rgb(camera):
    shape = camera.getHeight(), camera.getWidth(), 4
    return np.frombuffer(camera.getImage(), np.uint8).reshape(shape)[..., 2::-1].astype(int)


def test_a_step_is_whole_ticks_and_returns_minus_one_when_the_game_is_over(start):
    robot = start("time: 1\n" + CELL)
    times = [(robot.step(*ms), robot.getTime()) for ms in [(), (32,), (0,), (17,)]]
    assert times == [(0, 0.016), (0, 0.048), (0, 0.048), (0, 0.08)]
    assert robot.getBasicTimeStep() == 16
    assert [robot.step(928), robot.step(), robot.step()] == [0, -1, -1]


def test_a_sensor_is_blank_for_one_period_and_then_sampled_once_in_each(start):
    robot = start(ROOM)
    spin(robot, 5, 5)  # 0.1 m/s to the north
    robot.step()
    gps, camera = sensor(robot, "gps", 48), sensor(robot, "camera_left", 48)
    seen = []
    for _ in range(7):
        robot.step()
        seen.append((START_Z - gps.getValues()[2]) / 0.0016)
        assert (camera.getImage() == bytes([0, 0, 0, 255]) * 64 * 40) == math.isnan(seen[-1])
    assert seen == approx([math.nan, math.nan, 4, 4, 4, 7, 7], nan_ok=True)
    assert gps.getSamplingPeriod() == 48


def test_a_late_read_gives_the_last_sample_and_a_disabled_sensor_keeps_it(start, capsys):
    robot = start(ROOM)
    spin(robot, 5, 5)
    gps = sensor(robot, "gps", 64)
    robot.step(11 * 16)
    gps.disable()
    robot.step(160)
    assert gps.getValues() == approx([START_X, -0.03, START_Z - 8 * 0.0016])
    assert "'gps' was read while disabled" in capsys.readouterr().err


def test_the_gyro_and_encoders_follow_the_wheels(start):
    robot = start(ROOM)
    gyro, left = sensor(robot, "gyro"), sensor(robot, "wheel1 sensor")
    spin(robot, -1, 1)
    robot.step(1600)
    assert gyro.getValues() == approx([0, 2 * 0.02 / 0.0567, 0])
    assert left.getValue() == approx(-255 * 0.00628)  # the step nearest to -1.6


def test_encoders_keep_turning_against_a_wall(start):
    robot = start(CELL)
    gps, encoder = sensor(robot, "gps"), sensor(robot, "wheel2 sensor")
    robot.getDevice("wheel1 motor").setPosition(math.inf)  # at top speed, unless told otherwise
    robot.getMotor("wheel2 motor").setPosition(math.inf)
    robot.step(1600)
    assert encoder.getValue() == approx(6.28 * 1.6)
    assert gps.getValues()[2] == approx(-0.06 - 0.055 + 0.0408)
    assert gps.getSpeed() == approx(0, abs=1e-9)


def test_a_wall_that_is_met_at_a_slant_turns_the_robot_towards_it(start, build):
    design = build(("GPS", "gps", (0, 0, 0), UPRIGHT))  # with nothing that sticks out
    robot = start(ROOM, design, math.radians(50))
    spin(robot, 5, 5, wheels=["left", "right"])
    robot.step(3200)
    x, _, yaw = robot.game.history[-1].pose
    assert x == approx(START_X - 0.055 + 0.037 - 0.0012, abs=6e-4)
    assert 50 < math.degrees(yaw) < 95


def test_a_motor_goes_to_a_position_no_faster_than_its_velocity(start):
    robot = start(ROOM)
    motor, encoder = robot.getDevice("wheel1 motor"), sensor(robot, "wheel1 sensor")
    motor.setVelocity(2)
    robot.step(160)
    assert encoder.getValue() == 0  # it starts by holding position 0
    motor.setPosition(-1)
    robot.step(160)
    assert encoder.getValue() == approx(-0.32, abs=0.004)
    robot.step(1600)
    assert encoder.getValue() == approx(-1, abs=0.004)
    assert motor.getPositionSensor().getValue() == encoder.getValue()


def test_acceleration_and_speed_are_limited(start, capsys):
    robot = start(ROOM)
    gps = sensor(robot, "gps")
    for _ in range(2):
        spin(robot, 100, 100)
    for name in WHEELS:
        robot.getDevice(f"{name} motor").setAcceleration(10)
    robot.step(160)
    assert gps.getSpeedVector() == approx([0, 0, -1.6 * 0.02])
    robot.step(640)
    assert gps.getSpeed() == approx(6.28 * 0.02)
    assert capsys.readouterr().err.count("'wheel1 motor' was asked for more") == 1


@pytest.mark.parametrize(
    ("call", "arguments"),
    [
        ("setPosition", [math.nan]),
        ("setVelocity", [math.nan]),
        ("setVelocity", [-1]),  # in position mode
        ("setAcceleration", [math.nan]),
        ("setAcceleration", [-2]),
        ("setControlPID", [0, 0, 0]),
        ("setControlPID", [10, math.nan, 0]),
        ("setControlPID", [10, 0, -1]),
    ],
)
def test_a_motor_ignores_a_bad_argument_with_a_warning(start, capsys, call, arguments):
    robot = start(ROOM)
    motor, encoder = robot.getDevice("wheel1 motor"), sensor(robot, "wheel1 sensor")
    motor.setPosition(0.5)
    getattr(motor, call)(*arguments)
    encoder.enable(-1)
    robot.step(32)  # each tick closes 10 × 0.016 of the gap
    assert encoder.getValue() == approx(0.5 * (1 - 0.84**2), abs=0.004)
    warnings = capsys.readouterr().err
    assert f"{call}() of 'wheel1 motor' was given" in warnings
    assert "enable() of 'wheel1 sensor' was given a negative period" in warnings


def test_the_accelerometer_feels_gravity_and_a_bend(start):
    robot = start(ROOM, yaw=-1)
    accelerometer = read(robot, "accelerometer")
    assert accelerometer.getValues() == approx([0, 9.81, 0])
    spin(robot, 2, 4)  # 0.06 m/s, to the left
    robot.step(160)
    assert accelerometer.getValues() == approx([-0.06 * 0.04 / 0.0567, 9.81, 0], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "distance"),
    [
        ("ps0", (0.175 - 0.037) / math.cos(math.radians(14))),
        ("ps5", (0.055 - 0.035) / math.sin(math.radians(91))),
        ("ps6", (0.055 - 0.025) / math.sin(math.radians(46))),
        ("ps2", (0.295 - 0.035) / math.sin(math.radians(89))),
        ("ps3", (0.175 - 0.0283) / math.cos(math.radians(31))),
    ],
)
def test_a_distance_sensor_reads_a_wall_as_further_than_it_is(start, name, distance):
    assert read(start(ROOM), name).getValue() == approx(distance / (0.2 + 0.8 * 0.2))


def test_a_distance_sensor_that_looks_down_finds_a_hole(start, build):
    design = build(("Distance Sensor", "down", (0, 115, -370), DOWN))
    robot = start("+---+\n| x |\n+   +\n| @ |\n+---+", design)
    down = read(robot, "down")
    assert down.getValue() == approx(0.03 / (0.2 + 0.8 * 0.635))
    spin(robot, 5, 5, wheels=["left", "right"])
    robot.step(320)  # 0.069 from the centre is over the rim
    assert down.getValue() == approx(0.03 / (0.2 + 0.8 * 0.05))
    robot.step(320)
    assert down.getValue() == approx(0.078 / (0.2 + 0.8 * 0.3))


def test_a_mounts_axis_is_rx_rz_ry(start, build):
    robot = start(ROOM, build(("Distance Sensor", "front", (0, 0, -9999), AHEAD)))
    assert read(robot, "front").getValue() == approx((0.175 - 0.037) / 0.36)


@pytest.mark.parametrize("yaw", [0, math.pi / 2, -2])
def test_the_inertial_unit_and_gps_of_a_custom_robot(start, build, yaw):
    design = build(("InertialUnit", "imu", (0, 0, 0), UPRIGHT), ("GPS", "g", (100, 0, 0), UPRIGHT))
    robot = start(ROOM, design, yaw)
    imu = read(robot, "imu")
    assert imu.getRollPitchYaw() == approx([0, 0, yaw], abs=1e-6)
    assert imu.getQuaternion() == approx([0, math.sin(yaw / 2), 0, math.cos(yaw / 2)], abs=1e-6)
    place = [START_X + 0.01 * math.cos(yaw), -0.0115, START_Z - 0.01 * math.sin(yaw)]
    assert read(robot, "g").getValues() == approx(place)


def test_an_unturned_mount_permutes_a_gyros_axes(start, build):
    # A third of a turn about (1, -1, -1) takes x to -y, so a left turn is negative about x.
    robot = start(ROOM, build(("Gyro", "gyro", (0, 0, 0), (0, 1, 0, 0))))
    spin(robot, -1.3, 1.3, wheels=["left", "right"])
    assert read(robot, "gyro").getValues() == approx([-0.052 / 0.0567, 0, 0], abs=0.01)


@pytest.mark.parametrize(("ry", "sense"), [(-1, 1), (1, -1)])
def test_a_wheels_side_and_sense_come_from_its_mount(start, build, ry, sense):
    wheels = [("Wheel", "left", (200, 15, 0), (0, ry, 0, 1.57))]
    wheels += [("Wheel", "right", (-200, 15, 0), (0, ry, 0, 1.57))]
    others = ("Gyro", "gyro", (0, 0, 0), UPRIGHT), ("GPS", "gps", (0, 0, 0), UPRIGHT)
    robot = start(ROOM, build(*wheels, *others, wheels=False))
    gps, gyro = sensor(robot, "gps"), sensor(robot, "gyro")
    spin(robot, 2, wheels=["left"])  # which is on the right
    robot.step()
    assert gyro.getValues()[1] == approx(sense * 0.04 / 0.0447)
    assert gps.getSpeedVector()[2] == approx(-sense * 0.02, abs=1e-5)


def test_the_lidar_scans_clockwise_from_behind_with_its_top_layer_first(start, build):
    robot = start(ROOM, build(("Lidar", "lidar", (0, 215, 0), LIDAR_AHEAD)))  # 0.04 up
    lidar = read(robot, "lidar")
    layers = np.reshape(lidar.getRangeImage(), (4, 512))
    behind_left_ahead_right = np.array([0.175, 0.055, 0.175, 0.295])
    assert layers[2, ::128] == approx(behind_left_ahead_right / math.cos(0.1 / 3), rel=1e-4)
    assert layers[0, 384] == math.inf  # 0.04 + 0.295 tan 0.1 is over the wall
    assert layers[3, 384] == approx(0.295 / math.cos(0.1), rel=1e-4)
    assert layers.tolist() == lidar.getRangeImageArray()
    assert layers[1].tolist() == lidar.getLayerRangeImage(1)
    lidar.enablePointCloud()
    left = lidar.getLayerPointCloud(3)[128]
    assert (left.x, left.y, left.z) == approx((0, 0.055, -0.055 * math.tan(0.1)), abs=4e-4)
    assert (left.layer, left.time) == (3, approx(0.016))
    assert vars(lidar.getPointCloud()[3 * 512 + 128]) == vars(left)


def test_a_low_lidar_hits_the_floor_and_sees_nothing_within_a_centimetre(start, build):
    robot = start(ROOM, build(("Lidar", "lidar", (-370, 0, 0), LIDAR_AHEAD)))
    lidar = read(robot, "lidar")
    assert lidar.getLayerRangeImage(3)[384] == approx(0.0185 / math.sin(0.1), rel=1e-3)
    design = build(("Lidar", "lidar", (-370, 0, -370), LIDAR_AHEAD))
    robot = start(ROOM, design, yaw=math.pi / 4)  # it pokes out to 0.003 from the west wall
    assert read(robot, "lidar").getLayerRangeImage(1)[192] == math.inf


def test_a_camera_is_one_radian_across_with_left_and_top_first(start):
    # From the centre camera, the token is 0.02 to the west, 0.002 up and 0.14 away.
    robot = start(ROOM + "token: H x=-0.2 z=-0.235 yaw=3.1416")
    camera = read(robot, "camera_centre")
    image, focal = rgb(camera), 32 / math.tan(0.5)
    rows, columns = np.nonzero(image[:28].min(axis=2) > 192)
    assert columns.mean() + 0.5 == approx(32 - focal * 0.02 / 0.14, abs=0.6)
    assert (rows.min() + rows.max() + 1) / 2 == approx(20 - focal * 0.002 / 0.14, abs=0.6)
    assert np.ptp(columns) + 1 == approx(focal * 0.016 / 0.14, abs=1)
    assert image[-1, 32].tolist() == [192, 192, 192]
    sky = image[0, 32].tolist()
    assert sky == approx([74, 93, 138], abs=17)
    assert set(camera.getImage()[3::4]) == {255}
    assert camera.getImageArray()[0][32] == sky
    getters = Camera.imageGetRed, Camera.imageGetGreen, Camera.imageGetBlue, camera.imageGetGray
    assert [get(camera.getImage(), 64, 32, 0) for get in getters] == [*sky, sum(sky) / 3]


@pytest.mark.parametrize("turns", range(4))
def test_a_level_camera_sees_what_a_barely_tilted_one_does(start, turns):
    caster = start(ROOM + "token: H x=-0.2 z=-0.235 yaw=3.1416").game.ray_caster
    level = rotation(CAMERA_AHEAD[:3], CAMERA_AHEAD[3]) @ rotation((1, 0, 0), turns * math.pi / 2)
    tilted = rotation((1, 0, 0), 1.2 * LEVEL_WITHIN) @ level  # so it is drawn ray by ray
    one, other = (
        caster.picture(Part("Camera", name, (0.0, 0.03, 0.0), axes), (-0.18, -0.1, 0.3), 1.0)
        for name, axes in [("level", level), ("tilted", tilted)]
    )
    assert (abs(one.astype(int) - other) > 8).mean() < 0.02
    assert len(np.unique(one)) > 8


def test_a_camera_may_be_rolled_and_have_its_own_size(start, build):
    square = {"custom": [32, "32"]}
    design = build(
        ("Camera", "level", (0, 100, 0), CAMERA_AHEAD, square),
        ("Camera", "rolled", (0, 100, 0), AHEAD, square),  # its top is to the robot's right
    )
    robot = start(ROOM, design)
    level, rolled = rgb(read(robot, "level")), rgb(read(robot, "rolled"))
    assert level.shape == (32, 32, 3)
    assert (np.rot90(level) == rolled).mean() > 0.99
    assert (level == rolled).mean() < 0.6


@pytest.mark.parametrize(
    ("mark", "bgr"), [(" ", (252, 252, 252)), ("x", (60, 60, 60)), ("~", (142, 222, 245))]
)
def test_the_colour_sensor_sees_the_floor_ahead(start, mark, bgr):
    robot = start(f"+---+\n| {mark} |\n+   +\n| @ |\n+---+")
    spin(robot, 5, 5)
    robot.step(320)
    assert list(read(robot, "colour_sensor").getImage()) == approx([*bgr, 255], abs=2)


def test_replies_arrive_in_order_with_their_padding(start, capsys):
    robot = start(CELL)
    emitter, receiver = robot.getDevice("emitter"), robot.getDevice("receiver")
    emitter.send(b"G")  # lost, as nothing is listening
    robot.step(32)
    receiver.enable(32)
    emitter.send(b"G")
    emitter.send("L")
    robot.step(32)
    assert receiver.getQueueLength() == 1
    assert receiver.getBytes() == b"G\0\0\0" + struct.pack("fii", 0, 480, 600)
    receiver.nextPacket()
    robot.step(32)
    assert (receiver.getString(), receiver.getData(), receiver.getDataSize()) == ("L", "L", 1)
    receiver.nextPacket()
    assert receiver.getBytes() == b""
    assert "queue is empty" in capsys.readouterr().err


def test_another_channel_does_not_reach_the_referee(start):
    robot = start(CELL)
    robot.getDevice("emitter").setChannel(2)
    robot.getDevice("emitter").send(b"E")
    assert robot.step() == 0


def test_the_emitter_has_limits(start):
    emitter = start(CELL).getDevice("emitter")
    emitter.send(bytes(32 * 10**6))
    with pytest.raises(BotyardError, match="a packet of 32,000,001 bytes"):
        emitter.send(bytes(32 * 10**6 + 1))
    for _ in range(99_999):
        emitter.send(b"G")
    with pytest.raises(BotyardError, match="100,000 packets wait"):
        emitter.send(b"G")


def test_erebus_23_has_a_short_reply_slow_swamps_and_no_exit_but_the_start(start):
    robot = start("+---+\n| ~ |\n+   +\n| @ |\n+---+", rules=23)
    gps, receiver = sensor(robot, "gps"), sensor(robot, "receiver")
    spin(robot, 5, 5)
    robot.step(1200)
    robot.getDevice("emitter").send(b"E")
    robot.getDevice("emitter").send(b"G")
    assert robot.step(48) == 0
    assert gps.getSpeed() == approx(0.1 * 0.32)
    assert struct.unpack("c f i", receiver.getBytes()) == (b"G", 0, 479)


@pytest.mark.parametrize(
    ("rules", "passage", "share"), [(23, "6", 1), (23, "b", 23 / 27), (25, "b", 27 / 52)]
)
def test_erebus_23_has_digits_for_passages_and_leaves_area_4_out(start, rules, passage, share):
    robot = start("areas: 114\n+---+---+---+\n| @   b     |\n+---+---+---+", rules=rules)
    cells = ",".join("11111111" + "15050606" + "10000000" + "15050606" + "11111111")
    robot.getDevice("emitter").send(struct.pack("2i", 5, 8) + cells.replace("6", passage).encode())
    robot.getDevice("emitter").send(b"M")
    robot.step(32)
    assert robot.game.match.metrics()["map_correctness"] == approx(share)


def test_unknown_names_and_calls_are_named(start, capsys):
    robot = start(CELL)
    assert robot.getDevice("lidar") is None
    assert "no device 'lidar'; it has wheel1 motor, wheel1 sensor" in capsys.readouterr().err
    with pytest.raises(AttributeError, match="'Motor' object has no attribute 'setSpeed'"):
        robot.getDevice("wheel1 motor").setSpeed(1)
    with pytest.raises(RuntimeError, match="an Erebus robot has no Compass"):
        controller.Compass("compass")
    assert start(CELL, kind=controller.Supervisor).getFromDef("ROBOT0") is None


def test_devices_have_webots_classes_constructors_and_properties(start):
    robot = start(CELL)
    gps = controller.GPS("gps")  # which enables it
    robot.step()
    assert gps.getValues() == robot.getDevice("gps").getValues() == approx([-0.06, -0.03, -0.06])
    assert (gps.value, gps.name, robot.time) == (gps.getValues(), "gps", 0.016)
    assert isinstance(robot.getDevice("led9"), controller.LED)
    assert robot.getKeyboard().getKey() == -1


def test_a_subclass_has_its_own_attributes_and_its_own_errors(start):
    class Team(controller.Robot):
        def getHeading(self):
            return getattr(self, "heading", "north")

        def getTime(self):
            return 1000 * self.time

        @property
        def place(self):
            return self.getDevice("gsp").getValues()

    team = start(CELL, kind=Team)
    team.step()
    assert (team.getHeading(), team.getTime()) == ("north", 16)
    assert not any(hasattr(team, name) for name in ("camera", "emitter", "gyro", "device"))
    with pytest.raises(AttributeError, match="'NoneType' object has no attribute 'getValues'"):
        _ = team.place


def test_devices_can_be_found_by_their_node_type(start):
    robot = start(CELL)
    devices = map(robot.getDeviceByIndex, range(robot.getNumberOfDevices()))
    types = [device.getNodeType() for device in devices]
    names = "ROTATIONAL_MOTOR", "DISTANCE_SENSOR", "CAMERA", "LED", "COMPASS"
    assert [types.count(getattr(controller.Node, name)) for name in names] == [2, 8, 4, 10, 0]


#: What follows `get` in the calls without arguments on each class's page of Webots' manual.
GETTERS = {
    "Accelerometer": "SamplingPeriod Values LookupTable",
    "Camera": """SamplingPeriod Fov MinFov MaxFov Exposure FocalLength FocalDistance
        MaxFocalDistance MinFocalDistance Width Height Near Image ImageArray
        RecognitionSamplingPeriod RecognitionNumberOfObjects RecognitionObjects""",
    "DistanceSensor": "SamplingPeriod Value MaxValue MinValue Aperture LookupTable Type",
    "Emitter": "Channel Range BufferSize",
    "GPS": "SamplingPeriod Values Speed SpeedVector CoordinateSystem",
    "Gyro": "SamplingPeriod Values LookupTable",
    "InertialUnit": "SamplingPeriod RollPitchYaw Quaternion Noise",
    "LED": "",
    "Lidar": """SamplingPeriod RangeImage RangeImageArray PointCloud NumberOfPoints Frequency
        HorizontalResolution NumberOfLayers MinFrequency MaxFrequency Fov VerticalFov MinRange
        MaxRange""",
    "Motor": """TargetPosition MinPosition MaxPosition Velocity MaxVelocity Acceleration
        AvailableForce MaxForce AvailableTorque MaxTorque Multiplier ForceFeedback TorqueFeedback
        ForceFeedbackSamplingPeriod TorqueFeedbackSamplingPeriod Type PositionSensor""",
    "PositionSensor": "SamplingPeriod Value Type Motor",
    "Receiver": """SamplingPeriod QueueLength Bytes Floats Ints Bools DataSize SignalStrength
        EmitterDirection Channel""",
}


@pytest.mark.parametrize("kind", GETTERS)
def test_every_getter_in_the_manual_works(start, build, kind):
    others = ("Lidar", "l", (0, 0, 0), LIDAR_AHEAD), ("InertialUnit", "i", (0, 0, 0), UPRIGHT)
    robot = start(CELL, build(*others) if kind in ("Lidar", "InertialUnit") else None)
    device = next(d for d in robot.devices.values() if isinstance(d, getattr(controller, kind)))
    getattr(device, "enable", bool)(16)
    getattr(device, "enablePointCloud", bool)()
    robot.getDevice("emitter").send(b"G")
    robot.step(32)
    for name in ("Name", "Model", "NodeType", *GETTERS[kind].split()):
        assert getattr(device, f"get{name}")() is not None, name
