import os
import sys

import numpy as np
import pygame
import pytest
from programs import command, refusal

from botyard.bridges.keyboard.session import Session
from botyard.bridges.window import Window
from botyard.cli import main
from botyard.envs.maze.actions import Command
from botyard.envs.rollerslam.state import NOBODY, Action
from botyard.registry import TASKS
from botyard.stages import parse_cave

GROUPS = {"arrows": ["up", "left", "down", "right"], "shift": ["left shift"], "0-9": ["0", "9"]}


class Person:
    def __init__(self, env_id, **options):
        self.log = []
        self.session = Session(env_id, options, 0, self.log.append)
        self.game = self.session.batch.game()

    def hold(self, *keys, steps=1):
        for key in keys:
            self.session.press(key)
        for _ in range(steps):
            self.session.step()
        for key in keys:
            self.session.keys.release(key)

    def type(self, text):
        for key in text.split():
            self.hold(key)

    @property
    def steps(self):
        return self.session.batch.episodes["steps"][0]


def test_every_task_takes_each_key_that_it_shows(env_id):
    person = Person(env_id)
    session, legend = person.session, person.session.controls.legend()
    keys = [key for caps in legend for cap in caps.split() for key in GROUPS.get(cap, [cap])]
    first, played = session.frame(), 0
    assert not session.step()
    assert first.pixels[-50:].std() > 10  # the keys are written there
    for pair in zip(keys + keys, keys + keys[::-1]):
        person.hold(*pair)
        played += person.steps
        assert session.frame().pixels.shape == first.pixels.shape
        session.press("backspace")
    assert played >= len(keys) / 4
    assert np.array_equal(session.frame().pixels, first.pixels)


def test_a_wumpus_cave_is_won_by_keys_and_shown_only_then():
    person = Person("Wumpus-v0", stage=parse_cave(". W\nG ^"))
    fogged = person.session.frame().pixels[60:200, 300:480].copy()
    person.type("X space left up G right right up")
    assert np.array_equal(person.session.frame().pixels[60:200, 300:480], fogged)
    person.type("L up")
    assert person.log == ["seed 0: score 982; you won, and got the gold home"]
    assert not np.array_equal(person.session.frame().pixels[60:200, 300:480], fogged)
    person.type("return")
    assert (person.session.seed, person.steps, person.session.is_over) == (1, 0, False)


@pytest.mark.parametrize(
    ("env_id", "options", "keys", "ending"),
    [
        ("Wumpus-v0", {"stage": parse_cave("> P\n. G")}, "up", "you fell into a trap"),
        ("Wumpus-v0", {"stage": parse_cave("> W\n. G")}, "up", "a wumpus ate you"),
        ("WumpusTextbook-v0", {}, "L", "you left without the gold"),
        ("Wumpus-v0", {"max_episode_steps": 2}, "left left", "the step limit is reached"),
        ("MazeTiles-v0", {"commands": "raw"}, "E", "you exited, without the exit bonus"),
        ("MazeTiles-v0", {"duration_s": 1}, "left " * 9, "time is up"),
        ("Rollerslam3v3-v0", {"duration_s": 0.2}, "up up", "a draw, 0 to 0"),
    ],
)
def test_the_result_says_how_the_episode_ended(env_id, options, keys, ending):
    person = Person(env_id, **options)
    person.type(keys)
    assert [line.partition("; ")[2] for line in person.log] == [ending]


def test_a_swarm_robot_drives_turns_and_speaks():
    person = Person("SwarmWander-v0")
    robot = person.game.robots[0]
    for keys, order in [
        (["up"], (15, 0)),
        (["left"], (0, 10)),
        (["right", "left shift"], (0, -1)),
        (["up", "left"], (15, 0)),
        (["up", "left"], (0, 10)),
        (["up", "down"], (0, 0)),
    ]:
        person.hold(*keys)
        assert (robot.step, robot.turn, robot.channels) == (*order, 0)
    person.hold("7")
    assert (robot.payload, robot.channels) == (7, 0b1111111)


@pytest.mark.parametrize(("env_id", "seat"), [("SwarmDecide-v0", 0), ("SwarmStreet-v1", 12)])
def test_the_swarms_learner_is_played_and_can_say_every_word(env_id, seat):
    person = Person(env_id)
    person.hold("up", "C")
    robot = person.game.robots[seat]
    assert (robot.step, robot.payload) == (15, 12)


def test_the_maze_robot_drives_turns_and_reports():
    person = Person("Maze-v0", commands="raw")
    order = person.game.order
    for keys, wheels in [
        (["up"], (1, 1)),
        (["left"], (-0.5, 0.5)),
        (["up", "right"], (1, 0.5)),
        (["down", "left shift"], (-0.25, -0.25)),
    ]:
        person.hold(*keys)
        assert (order.left, order.right, order.command) == (*wheels, Command.NONE)
    for key, sent in [("H", Command.REPORT_H), ("O", Command.REPORT_O), ("E", Command.EXIT)]:
        person.hold(key)
        assert order.command == sent


def test_the_maze_on_tiles_waits_for_each_key():
    person = Person("MazeTiles-v0")
    person.hold("right", steps=5)
    assert person.game.order.left > 0 > person.game.order.right
    person.type("L P")
    assert (person.steps, person.game.order.command) == (2, Command.REPORT_P)


def test_a_rollerslam_player_skates_fetches_the_ball_and_passes():
    person = Person("Rollerslam3v3-v0", others="idle", opponents="idle")
    player, ball = person.game.players[0], person.game.ball
    person.hold("up", "left")
    assert player.acceleration == pytest.approx(5 * (-1 + 1j) / 2**0.5)
    person.hold()
    assert player.acceleration == 0
    person.hold("C")
    assert person.game.players[1].speaker == 0
    while ball.carrier != 0:
        assert person.steps < 300
        person.hold("space")
    saved = person.session.batch.get_state()
    for keys, action, is_forward in [
        (["A", "left"], Action.THROW, True),
        (["S", "left", "left shift"], Action.KICK, False),
        (["D"], Action.THROW, False),
    ]:
        person.session.batch.set_state(saved)
        person.hold(*keys)
        assert (ball.carrier, person.game.flight.action) == (NOBODY, action)
        assert (ball.velocity.real > 0) == is_forward


def test_a_rollerslam_match_pauses_and_counts_a_tap_between_two_steps():
    person = Person("Rollerslam3v3-v0")
    person.hold("up", steps=0)
    person.hold()
    assert person.game.players[0].acceleration == pytest.approx(5j)
    person.hold("tab", steps=3)
    assert person.steps == 1
    person.hold("tab", steps=3)
    assert person.steps == 4


def test_a_world_from_elsewhere_is_played_part_by_part():
    person = Person(next(id for id in TASKS if "Tug" in id))
    person.type("up up right up up up down")
    assert (person.steps, person.session.controls.legend()["space"]) == (0, "step with 1 [1]")
    person.type("space")
    assert person.game.pulls[0] == 2 / 3


def test_the_wumpus_window_follows_key_events_until_escape(monkeypatch, capsys, tmp_path):
    (tmp_path / "cave.txt").write_text("G .\n^ .")
    keys = [pygame.K_UP, pygame.K_g, pygame.K_LEFT, pygame.K_LEFT, pygame.K_UP, pygame.K_l]
    keys = iter([*keys, pygame.K_ESCAPE])
    show = Window.show

    def show_and_press(window, canvas):
        show(window, canvas)
        key = next(keys, 0)
        for kind in (pygame.KEYDOWN, pygame.KEYUP):
            pygame.event.post(pygame.Event(kind, key=key))

    monkeypatch.setattr(Window, "show", show_and_press)
    monkeypatch.setattr(sys, "path", list(sys.path))
    with pytest.raises(SystemExit) as stop:
        main(["play", "Wumpus-v0", "--seed", "4", "--set", f"stage={tmp_path / 'cave.txt'}"])
    assert (stop.value.code, capsys.readouterr().out) == (
        0,
        "seed 4: score 994; you won, and got the gold home\n",
    )


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ("Wumpus-v1", "did you mean 'Wumpus-v0'"),
        ("Wumpus-v0 --set actions=discrete", "actions cannot be set"),
        ("Wumpus-v0 --seed -1", "seed must be"),
    ],
)
def test_bad_arguments_are_refused(arguments, error, capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert error in refusal(capsys, "play", *arguments.split())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_command_says_so(tmp_path):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    with command("play", "Wumpus-v0", env=env | {"XDG_RUNTIME_DIR": str(tmp_path)}) as process:
        assert "no display" in process.expect("botyard: ")
        assert process.finish() == 2
