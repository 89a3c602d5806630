"""Every variable and method of the original SDK, under its new name."""

import math

import pytest
from swarms import Run, Scene

import botyard
from botyard import BotyardError
from botyard.scripted.swarm import sdk

ALONE = (500, 500, 0), (100, 100, 0)
FACING = (500, 500, 0), (600, 500, 180)
BOTH_FORMS = pytest.mark.parametrize("actions", ["discrete", "full"])


def nothing(robot):
    pass


def program(start=nothing, plan=nothing, execute=nothing, **fields):
    fields = {"steps": sdk.Steps(start, plan, execute), "is_compiled": False} | fields
    return type("Trial", (sdk.Program,), fields)


class Trial(Run):
    """Robots that run some steps uncompiled. A test may also call the SDK on their registers."""

    def __init__(self, poses, *steps, actions="discrete", **options):
        scene = Scene(*poses, actions=actions, **options)
        scene.step()
        super().__init__(scene.batch, program(*steps, actions=actions))
        self.bodies, (self.robot, self.other, *_) = scene.robots, self.registers

    def exchange(self):
        """A message is sent in one tick, and read in the next."""
        self.tick(2)
        other = self.other
        return (other.received_word1, other.received_word2) if other.has_message else None


def test_start_runs_once_and_then_each_tick_plans_and_executes():
    calls = []

    def note(name):
        return lambda robot: calls.append(name) if robot.id == 0 else None

    trial = Trial(ALONE, note("start"), note("plan"), note("execute"))
    trial.tick(2)
    assert calls == ["start", "plan", "execute", "plan", "execute"]
    trial.policy.predict(trial.batch.obs, trial.memory, episode_start=[True])
    assert calls[5:] == ["start", "plan", "execute"]


def test_id_role_and_avoiding_come_from_the_options():
    poses = [(100 * seat, 500, 0) for seat in range(1, 5)]
    trial = Trial(poses, register_behaviors="01010101", avoiding=33)
    trial.tick()
    assert trial.registers[["id", "role", "avoiding"]].tolist() == [(n, n, 33) for n in range(4)]


def test_the_last_plan_and_the_ticks_in_this_one_are_kept():
    plans, seen = iter([0, 5, 5, 5, 6]), []

    def plan(robot):
        if robot.id == 0:
            robot.status_plan = next(plans)

    def execute(robot):
        if robot.id == 0:
            seen.append((robot.status_plan, robot.status_plan_last, robot.plan_ticks))

    Trial(ALONE, nothing, plan, execute).tick(5)
    assert seen == [(0, 0, 0), (5, 0, 0), (5, 5, 1), (5, 5, 2), (6, 5, 0)]


@BOTH_FORMS
@pytest.mark.parametrize("distance", [5, 100, -40])
def test_move_drives_a_distance_and_raises_the_motion_flags(actions, distance):
    trial = Trial(ALONE, actions=actions)
    robot = trial.robot
    sdk.move(robot, distance)
    assert (robot.is_moving, robot.is_reversing, robot.is_done) == (True, distance < 0, False)
    trial.tick(10)
    assert (robot.is_moving, robot.is_reversing, robot.is_done) == (False, False, True)
    assert trial.bodies.x[0] == pytest.approx(500 + distance)


@BOTH_FORMS
@pytest.mark.parametrize("speed", [300, 100, -100])
def test_a_move_of_0_goes_on_until_stop(actions, speed):
    trial = Trial(ALONE, actions=actions)
    sdk.move(trial.robot, 0, speed)
    trial.tick(20)
    sdk.stop(trial.robot)
    trial.tick(2)
    assert trial.bodies.x[0] == pytest.approx(500 + speed)
    assert not trial.robot.is_moving


@BOTH_FORMS
@pytest.mark.parametrize("degrees", [1, 28, -39, 180])
def test_rotate_turns_by_degrees(actions, degrees):
    trial = Trial(ALONE, actions=actions)
    sdk.rotate(trial.robot, degrees)
    assert trial.robot.is_turning
    trial.tick(18)
    assert trial.robot.is_done
    assert (trial.bodies.x[0], trial.bodies.heading[0]) == pytest.approx((500, degrees % 360))


@pytest.mark.parametrize(("actions", "x", "heading"), [("discrete", 510, 2), ("full", 512, 2.4)])
def test_only_the_full_form_is_exact(actions, x, heading):
    trial = Trial(ALONE, actions=actions)
    sdk.move(trial.robot, 12)
    sdk.rotate(trial.other, 2.4)
    trial.tick(4)
    assert trial.registers.is_done.all()
    assert (trial.bodies.x[0], trial.bodies.heading[1]) == pytest.approx((x, heading))


def test_a_robot_that_drives_into_a_wall_sees_it_and_is_then_blocked():
    trial = Trial([(935, 500, 0), ALONE[1]], lambda robot: sdk.move(robot, 0))
    flags = []
    for _ in range(5):
        trial.tick()
        flags.append((trial.robot.sees_obstacle, trial.robot.is_blocked))
    assert flags == [(0, 0), (0, 0), (1, 0), (1, 0), (1, 1)]  # 50, 35, 20, 5 and 0 mm away


def test_sensors_are_read_each_tick_or_on_demand():
    def start(robot):
        robot.reads_proximity = robot.id == 1

    trial = Trial([(963, 500, 0), (59, 100, 180)], start)  # 22 and 44 mm from a wall
    trial.tick()
    near, far = trial.robot, trial.other
    assert far.sensors[[0, 3, sdk.BEAMER]] == pytest.approx([51, 0, 51])
    assert not near.sensors.any()
    assert sdk.read_sensor(near, 0) == near.sensors[0] == pytest.approx(127.5)
    assert (sdk.read_distance(near, 0), sdk.read_distance(far, 0)) == pytest.approx((127.5, 0))
    assert (sdk.read_proximity(near), sdk.read_proximity(far)) == pytest.approx((22, 44))
    assert (near.sees_obstacle, far.sees_obstacle) == (True, False)


@BOTH_FORMS
def test_remote_control_takes_the_robot_from_its_plans_and_hands_it_back(actions):
    trial = Trial(ALONE, nothing, nothing, lambda robot: sdk.move(robot, 0), actions=actions)
    trial.robot.is_remote_controlled, trial.robot.remote_speed = True, -100
    trial.tick(4)
    assert trial.bodies.x == pytest.approx([480, 160])
    trial.robot.remote_speed, trial.robot.remote_turn = 0, 10
    trial.tick(9)
    trial.robot.is_remote_controlled = False
    trial.tick()
    assert trial.bodies[["x", "y", "heading"]].tolist()[0] == pytest.approx((480, 515, 90))


@BOTH_FORMS
@pytest.mark.parametrize(
    ("send", "word"), [(sdk.send_request, 13), (sdk.send_ack, 14), (sdk.send_little_ack, 15)]
)
def test_the_handshake_reaches_only_a_neighbour_in_sight(actions, send, word):
    for poses, channel, expected in (
        (FACING, 0, (word, 0)),
        (FACING, 1, None),
        ((*FACING, (550, 500, 0)), 0, None),
    ):
        trial = Trial(poses, actions=actions)
        send(trial.robot, channel)
        assert trial.exchange() == expected


def test_a_message_fills_the_receiving_registers_for_one_tick():
    trial = Trial([(500, 500, 0), (574, 500, 60)], actions="full")
    sdk.send_8bits(trial.robot, 201, 0)
    assert trial.exchange() == (201, 0)
    other = trial.other
    assert other.received_channel == sdk.channel_of(other, 201) == 2
    assert other.strengths == pytest.approx([0, 0, 51, 0, 0, 0, 0])
    assert sdk.heard(other, 201, 2)
    assert not sdk.heard(other, 0, 1)
    trial.tick()
    assert (other.has_message, other.received_channel) == (False, sdk.NO_CHANNEL)


@pytest.mark.parametrize("register", ["send_width", "receive_width"])
@pytest.mark.parametrize(("width", "word2"), [(0, 0), (1, 0x0D), (2, 0xCD)])
def test_a_message_has_8_12_or_16_bits(register, width, word2):
    trial = Trial(FACING, actions="full")
    trial.tick()
    trial.registers[register] = width
    sdk.send_16bits(trial.robot, 0xAB, 0xCD, 0)
    assert (trial.robot.send_word1, trial.robot.send_word2) == (0xAB, 0xCD)
    assert trial.exchange() == (0xAB, word2)


def test_a_queued_message_is_repeated_on_its_channels():
    trial = Trial([*FACING, (400, 500, 0), (550, 590, 0)])
    sdk.queue_message(trial.robot, 9, 64, 0b001001)
    assert (trial.robot.send_count, trial.robot.send_channels) == (64, 0b001001)
    counts = 0
    for _ in range(70):
        trial.tick()
        counts += trial.registers.has_message
    assert counts.tolist() == [0, 64, 64, 0]


def test_a_behaviour_may_send_and_receive_by_itself():
    def execute(robot):
        if robot.id == 0 and robot.plan_ticks == 0:
            robot.send_word1, robot.send_count, robot.send_channels = 3, 2, 1
            sdk.send_messages(robot)

    trial = Trial(FACING, lambda robot: setattr(robot, "is_listening", False), nothing, execute)
    trial.tick()
    assert trial.robot.send_count == 1  # the main loop did not send it a second time
    trial.tick()
    assert not trial.other.has_message
    trial.other.is_listening = True
    assert sdk.receive_messages(trial.other)
    assert trial.other.received_word1 == 3


def test_reset_comm_ends_sending_and_listening():
    trial = Trial(FACING, lambda robot: sdk.queue_message(robot, 1, 64, sdk.ALL_AROUND))
    assert trial.exchange() == (1, 0)
    sdk.reset_comm(trial.other)
    assert not trial.other.has_message
    trial.tick(2)
    assert not trial.registers.has_message.any()


@pytest.mark.parametrize(
    ("execute", "cause"),
    [
        (lambda robot: sdk.read_sensor(robot, 7), "channel that is not from 0 to 6"),
        (lambda robot: sdk.send_ack(robot, sdk.NO_CHANNEL), "channel that is not from 0 to 6"),
        (lambda robot: sdk.send_8bits(robot, 16, 0), "declare actions = 'full'"),
        (lambda robot: sdk.send_8bits(robot, 256, 0), "word that is not from 0 to 255"),
        (lambda robot: sdk.queue_message(robot, 1, 65, 1), "0 to 64 times"),
        (lambda robot: sdk.queue_message(robot, 1, 1, 128), "from 0 to 127"),
        (lambda robot: setattr(robot, "receive_width", 16), "not 0, 1 or 2"),
        (lambda robot: sdk.rotate(robot, math.nan), "NaN"),
    ],
)
def test_a_behaviours_mistake_is_named(execute, cause):
    with pytest.raises(BotyardError, match=cause):
        Trial(ALONE, nothing, nothing, execute).tick(2)


def test_a_word_out_of_range_is_refused_at_the_line_that_queues_it():
    def execute(robot):
        sdk.send_8bits(robot, 16, 0)

    line = execute.__code__.co_firstlineno + 1
    with pytest.raises(BotyardError, match=rf"above 15.*test_sdk.py, line {line}\)"):
        botyard.evaluate("SwarmWander-v0", program(execute=execute), 1)


def test_a_program_that_cannot_work_is_refused():
    for fields, cause in (
        ({"steps": None}, r"must be Steps\(start, plan, execute\)"),
        ({"registers": dict}, "must subclass Registers"),
        ({"actions": "ful"}, "did you mean 'full'"),
    ):
        with pytest.raises(BotyardError, match=cause):
            program(**fields)
    with pytest.raises(BotyardError, match="plays a swarm task, not botyard/Wumpus-v0"):
        botyard.load_policy(program(), "Wumpus-v0")
