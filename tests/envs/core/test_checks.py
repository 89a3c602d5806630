"""A slip in a user's kernel is an error that names its line."""

import inspect
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from enum import IntEnum

import numpy as np
import pytest

import botyard
from botyard import BotyardError
from botyard.envs.core.jit import bind, inline_kernel, kernel
from botyard.scripted.swarm import sdk


class Side(IntEnum):
    RIGHT = 1


@inline_kernel
def slip(_, kind, numbers, number):
    if kind == 0:
        numbers[number + 3] = 77  # write
    elif kind == 1:
        return numbers[number - 10**9]  # read
    elif kind == 2:
        return 10 // number  # floor
    elif kind == 3:
        return 10 % number  # remainder
    elif kind == 4:
        return 1.5 / numbers[number]  # float
    elif kind == 5:
        return (1, 2)[number + 2]  # tuple
    while numbers[0] == 0:  # wait
        for index in range(1, 3):
            numbers[index] += 1
    return numbers[-1]


def place_of(function, comment):
    lines, first = inspect.getsourcelines(function)
    line = first + next(i for i, text in enumerate(lines) if text.endswith(f"# {comment}\n"))
    return f"test_checks.py, line {line}: "


SLIPS = {
    "write": "index is out of bounds",
    "read": "index is out of bounds",
    "floor": "division by zero",
    "remainder": "division by zero",
    "float": "division by zero",
    "tuple": "index is out of bounds",
    "wait": "this loop has not ended after 10,000,000 passes",
}


@pytest.mark.parametrize(("kind", "comment"), list(enumerate(SLIPS)))
def test_a_slip_names_its_line_and_changes_nothing_else(kind, comment):
    numbers = np.zeros(4)
    with pytest.raises(BotyardError, match=place_of(slip, comment) + SLIPS[comment]):
        bind(slip, 0, kind, numbers[:3], 0)()
    assert numbers[3] == 0


def test_a_kernel_without_a_slip_gives_what_python_gives():
    assert bind(slip, 0, 6, np.array([1.0, 2, 3]), 0)() == 3


@kernel
def next_ticket(counter):
    counter[0] += 1
    return counter[0]


@kernel
def every_kind_of_index(_, grid, counter, scale=2):
    mixed, place = (grid, 1.5), (1, -1)
    grid[next_ticket(counter), 0] += 6 // next_ticket(counter)
    grid[:, Side.RIGHT][0] /= scale
    while mixed[1] > counter[0] - 2:
        counter[0] += 1
    total: float = mixed[0][place] + grid[..., 2][0] + grid[counter[0] % 2][1:][0]
    return total + divmod(7, scale)[1] + grid[1, 0] + place[counter[0] - 4]


def test_the_checks_change_no_result():
    grid, counter = np.arange(6.0).reshape(2, 3), np.zeros(1, np.int64)
    expected = every_kind_of_index(0, grid.copy(), counter.copy())
    assert bind(every_kind_of_index, 0, grid, counter)() == expected == 15.5


@kernel
def count_for_hours(_, numbers):
    for index in range(10**14):
        numbers[0] = np.sin(numbers[0] + index)


def test_a_long_loop_yields_to_a_signal():
    run = bind(count_for_hours, 0, np.zeros(1))
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            run()
    finally:
        signal.signal(signal.SIGVTALRM, before)


def nothing(robot):
    pass


def overreach(robot):
    if robot.status_plan == 0:
        robot.sensors[7] = 77  # beyond
    sdk.move(robot, 100.0)
    while not robot.is_done:  # wait
        pass


class Overreach(sdk.Program):
    steps = sdk.Steps(nothing, nothing, overreach)


@pytest.mark.parametrize(("plan", "comment"), [(0, "beyond"), (1, "wait")])
def test_a_behaviour_is_checked(plan, comment):
    policy = botyard.load_policy(Overreach, "SwarmWander-v0")
    state = policy.initial_state([0])
    sdk.registers_of(state).status_plan = plan
    obs = policy.layout.flat_space().low[None]
    with pytest.raises(BotyardError, match=place_of(overreach, comment)):
        policy.predict(obs, state)


def test_two_threads_cannot_work_on_one_state_at_once():
    has_begun, may_end = threading.Event(), threading.Event()

    def pause(robot):
        has_begun.set()
        may_end.wait(60)

    class Pause(sdk.Program):
        steps, is_compiled = sdk.Steps(nothing, nothing, pause), False

    policy = botyard.load_policy(Pause, "SwarmWander-v0")
    obs, state = policy.layout.flat_space().low[None], policy.initial_state([0])
    with ThreadPoolExecutor() as pool:
        first = pool.submit(policy.predict, obs, state)
        assert has_begun.wait(60)
        with pytest.raises(BotyardError, match="two threads use one state of Pause"):
            policy.predict(obs, state)
        may_end.set()
    assert first.result()[1] is policy.predict(obs, state)[1] is state
