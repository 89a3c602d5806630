"""The public enums, and actions in words."""

import gymnasium
import numpy as np
import pytest

from botyard import BotyardError, maze, rollerslam, swarm, wumpus
from botyard.make import make_world
from botyard.stages import parse_cave
from botyard.training.recording.action_names import ActionNames


def test_wumpus_enums_are_actions_and_index_the_observation():
    env = gymnasium.make("botyard/Wumpus-v0", stage=parse_cave("> . W\n. . G"))
    env.reset(seed=0)
    seen = env.unwrapped.layout.unpack(env.step(wumpus.Action.MOVE)[0])
    assert seen["percepts"][wumpus.Percept.STINKY]
    assert seen["heading"][wumpus.Heading.RIGHT]


@pytest.mark.parametrize(
    ("task", "action", "numbers", "words"),
    [
        ("Wumpus-v0", wumpus.Action.SHOOT, 3, "SHOOT"),
        ("SwarmWander-v0", swarm.action(swarm.Motion.BACK), [3] + [0] * 8, "BACK"),
        (
            "SwarmWander-v0",
            swarm.action(swarm.Motion.FORWARD, 7, [0, 3]),
            [1, 8, 1, 0, 0, 1, 0, 0, 0],
            "FORWARD, word 7 on 0 3",
        ),
        ("MazeTiles-v0", maze.Move.LEFT, 1, "LEFT"),
        ("MazeTiles-v0", maze.send(maze.Command.REPORT_S), 5, "REPORT_S"),
        ("Maze-v0", maze.drive(1, -0.3, maze.Command.EXIT), [8, 3, 8], "left 1, right -0.25, EXIT"),
        (
            "RollerslamShoot-v0",
            rollerslam.action(rollerslam.Action.KICK, rollerslam.Aim.GOAL),
            [3, 17, 7, 0],
            "KICK at GOAL, strength 7",
        ),
    ],
)
def test_a_named_action_is_taken_by_step_and_named_again(task, action, numbers, words):
    env = gymnasium.make(f"botyard/{task}")
    env.reset(seed=0)
    env.step(action)
    assert action == numbers
    assert ActionNames(make_world(task))(0, np.array(action)) == words


def test_a_played_wumpus_steps_in_headings_and_a_continuous_action_is_its_numbers():
    assert ActionNames(make_world("WumpusArena-v0"))(2, np.array(1)) == "LEFT"
    names = ActionNames(make_world("Maze-v0", actions="continuous"))
    assert names(0, np.array([0.5, -1])) == "0.5 -1"


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (swarm.action, (swarm.Motion.STOP, 16), "word must be a whole number from 0 to 15"),
        (swarm.action, (swarm.Motion.STOP, 1, [-1]), "a channel must be"),
        (maze.drive, (2, 0), "left must be a number from -1 to 1"),
        (maze.drive, (0, float("nan")), "right must be"),
        (rollerslam.action, ("kick",), "kind must be"),
    ],
)
def test_a_bad_part_is_named(function, arguments, cause):
    with pytest.raises(BotyardError, match=cause):
        function(*arguments)
