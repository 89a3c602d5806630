"""A user's behaviour, compiled and not, through each way of naming a policy."""

import re

import numpy as np
import pytest
from driving import ROOT
from swarms import means, play

import botyard
from botyard import BotyardError
from botyard.scripted.swarm import Beeclust, Street, Wander, sdk

EXAMPLE = ROOT / "examples" / "new_behaviour.py"


@pytest.fixture
def alarm(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE.parent)
    return "new_behaviour:Alarm"


def test_the_five_steps_in_the_docs_are_the_example():
    page = (ROOT / "docs" / "swarm-sdk.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
    assert "".join(blocks).split() == EXAMPLE.read_text(encoding="utf-8").split()


def test_the_examples_alarm_spreads_from_the_leader_to_all(alarm):
    run = play("Wander", alarm, register_behaviors="000001", max_episode_steps=-1)
    run.tick()
    assert run.registers.alarms_sent.tolist() == [0] * 9 + [1]
    run.tick(2400)
    assert run.registers.alarms_sent.all()


def test_a_behaviour_is_a_policy_for_any_seat(alarm):
    assert means("Wander", alarm, 2)["coverage"] > 0.5  # with no leader, there is no alarm
    assert means("Wander", "idle", 2, others=alarm)["coverage"] > 0.5


@pytest.mark.parametrize(
    ("task", "behaviour"), [("Wander", Wander), ("Street", Street), ("Aggregate", Beeclust)]
)
def test_a_behaviour_plays_the_same_uncompiled(task, behaviour):
    plain = type("Plain", (behaviour,), {"is_compiled": False})
    options = {"robots": 5, "width": 400, "height": 400, "sensor_noise": 2}
    compiled = type("Compiled", (behaviour,), {})  # a user's class draws other numbers than ours
    first, second = (play(task, policy, **options) for policy in (compiled, plain))
    plans = set()
    for _ in range(200):
        assert np.array_equal(first.tick(), second.tick())
        plans |= set(second.registers.status_plan)
    assert len(plans) >= (6 if task == "Street" else 3)
    assert np.array_equal(first.registers, second.registers)


def stand_by(robot):
    pass


def send_id_until_tick_3(robot):
    sdk.send_16bits(robot, robot.id, 200, 0 if robot.plan_ticks < 3 else 9)
    sdk.move(robot, sdk.Width.BITS_8, 42.0)  # any IntEnum is a number


class Wide(sdk.Program):
    actions = "full"
    steps = sdk.Steps(stand_by, stand_by, send_id_until_tick_3)


def test_a_compiled_full_behaviour_plays_beside_a_discrete_learner_and_reports_its_mistakes():
    batch = botyard.make_batch("SwarmWander-v0", others=Wide)
    batch.reset(seed=0)
    for _ in range(3):
        batch.step(np.zeros((1, 1, 9), int))
    robots = batch.game().robots
    assert robots.payload.tolist() == [0, *range(200 * 256 + 1, 200 * 256 + 10)]
    assert robots.step[1:] == pytest.approx(2.1)
    with pytest.raises(BotyardError, match=r"test_programs.py, line \d+: .* channel that is not"):
        batch.step(np.zeros((1, 1, 9), int))


def calls_an_unmarked_helper(robot):
    send_id_twice(robot)


def send_id_twice(robot):
    sdk.queue_message(robot, robot.id, 2, sdk.ALL_AROUND)


def misspells_a_register(robot):
    robot.stauts_plan = 1


def forgets_the_robot(robot):
    sdk.move(50)


@pytest.mark.parametrize(
    ("execute", "cause"),
    [
        (
            calls_an_unmarked_helper,
            r"test_programs.py, line \d+: mark the function 'send_id_twice'",
        ),
        (forgets_the_robot, r"line \d+: sdk.move\(50\) does not fit move\(robot, distance_mm, "),
        (misspells_a_register, r"line \d+: robot has no field 'stauts_plan'; did you mean"),
    ],
)
def test_code_that_cannot_be_compiled_is_refused_in_one_line(execute, cause):
    faulty = type("Faulty", (sdk.Program,), {"steps": sdk.Steps(stand_by, stand_by, execute)})
    with pytest.raises(BotyardError, match=cause) as refusal:
        play("Wander", faulty).tick()
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("kind", "values", "cause"),
    [
        (int, {"lives": 3}, "starts at zero"),
        (list, {}, "must be a bool, an int or a float"),
        (str, {}, "must be a bool, an int or a float"),
    ],
)
def test_a_register_is_a_number_that_starts_at_zero(kind, values, cause):
    registers = type("Cat", (sdk.Registers,), {"__annotations__": {"lives": kind}, **values})
    with pytest.raises(BotyardError, match=f"the register Cat.lives {cause}"):
        type("Faulty", (Wide,), {"registers": registers})
