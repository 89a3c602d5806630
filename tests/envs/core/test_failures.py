"""A user's kernel that cannot work is refused in one line, with its file, its line and a hint."""

import inspect
import random
import re
from typing import NamedTuple

import numpy as np
import pytest

from botyard import BotyardError
from botyard.authoring import Kernels, kernel
from botyard.envs.core.jit import Loop, bind
from botyard.envs.core.records import record
from botyard.scripted.swarm import sdk
from botyard.wumpus import Action


class Game(NamedTuple):
    robots: np.ndarray
    action: np.ndarray


def game():
    return Game(record(sdk.Registers, id=7)[None], np.array([0.5, 2.0]))


@kernel
def misspelt_field(robot, action):
    robot.lihgt = 1  # <- robot has no field 'lihgt'; did you mean 'light'?


@kernel
def misspelt_in_a_helper(robot, action):
    misspelt_field(robot, action)


@kernel
def whole_array(robot, action):
    robot.light = action  # <- action is an array, and a number is needed; write action[0]


@kernel
def replaced_array(robot, action):
    action = 1  # noqa: F841  # <- action = ... changes no array; write action[0] = ...


@kernel
def new_array(robot, action):
    robot.light = np.zeros(3)[0]  # <- this makes a list, an array or text


@kernel
def new_list(robot, action):
    robot.light = [1.0, 2.0][robot.id]  # <- this makes a list, an array or text


@kernel
def numpys_generator(robot, action):
    robot.id = np.random.randint(3)  # noqa: NPY002  # <- np.random.randint does not follow


@kernel
def pythons_generator(robot, action):
    robot.light = random.random()  # <- random.random does not follow the episode's seed


@kernel
def method(robot, action):
    robot.stop()  # <- robot has no 'stop'; write sdk.stop(robot)


@kernel
def no_robot(robot, action):
    sdk.rotate(90)  # <- sdk.rotate(90) does not fit rotate(robot, degrees)


@kernel
def swapped(robot, action):
    sdk.rotate(90, robot)  # <- robot of rotate(robot, degrees) must be a Registers, not 90


@kernel
def word_as_text(robot, action):
    sdk.send_8bits(robot, "00000001", 0)  # <- word of send_8bits(robot, word, channel) must be a


@kernel
def compared_with_text(robot, action):
    if robot.received_word1 == "00000001":  # <- robot.received_word1 == '00000001' compares a
        sdk.stop(robot)


@kernel
def unknown_member(robot, action):
    action[0] = Action.GRAB  # <- Action has no GRAB; it has MOVE,


@kernel
def never_called(robot, action):
    sdk.stop  # noqa: B018  # <- sdk.stop is never called; write stop(robot)


@kernel
def bare_register(robot, action):
    action[0] = light  # noqa: F821  # <- light is not defined; write robot.light


@kernel
def called_register(robot, action):
    action[0] = robot.is_done()  # <- robot.is_done is a value, and no function


@kernel
def misspelt_in_a_print(robot, action):
    print(f"{robot.lihgt}")  # <- there is no field 'lihgt'; did you mean 'light'?


def loop_over(slip):
    @kernel
    def loop(_, game):
        slip(game.robots[0], game.action)

    return loop


SLIPS = [each for each in list(globals().values()) if getattr(each, "definition", None)]


@pytest.mark.parametrize("slip", SLIPS, ids=lambda slip: slip.__name__)
def test_a_slip_gets_one_line(slip):
    lines, first = inspect.getsourcelines(misspelt_field if slip is misspelt_in_a_helper else slip)
    at, text = next((at, text) for at, text in enumerate(lines) if "# <- " in text)
    answer = f"test_failures.py, line {first + at}: {text.partition('# <- ')[2].strip()}"
    with pytest.raises(BotyardError, match=f"^{re.escape(answer)}.*\\Z"):
        bind(loop_over(slip), 0, game())()


def test_a_global_generator_is_refused_in_plain_python_too():
    with pytest.raises(BotyardError, match="does not follow the episode's seed"):
        Loop(loop_over(numpys_generator), None, (0,), is_compiled=False)


def test_a_worlds_points_must_return_a_number():
    @kernel
    def points(game, seat):
        if seat:
            return 1.0

    @kernel
    def loop(kernels, game):
        game.action[0] = kernels.points(game, 1)

    with pytest.raises(BotyardError, match=r"line \d+: points must return a number"):
        bind(loop, Kernels(*[points] * 5), game())


def test_print_works_as_in_python(capsys):
    @kernel
    def talk(_, game):
        robot, word, chosen, backwards = game.robots[0], "at", Action.SHOOT, game.action[::-1]
        print(f"{word} {robot.id:03}", chosen.name, Action(robot.role).name, sep="|", end="!")
        print(backwards, robot.sensors[:2], [2 * n for n in range(2)], str(robot.is_done))

    bind(talk, 0, game())()
    assert capsys.readouterr().out == "at 007|SHOOT|MOVE![2.  0.5] [0. 0.] [0, 2] False\n"
