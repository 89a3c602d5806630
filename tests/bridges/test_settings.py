"""The Settings window, driven by a real pointer and keyboard on a virtual display."""

import functools
import subprocess
import sys
import time

import pygame
import pytest
from programs import PATIENCE_S, Process, require

from botyard.bridges.keyboard import session as keyboard
from botyard.bridges.ros.cave import OpenCave
from botyard.bridges.ros.messages import ActionRequest, ActionResponse, InitialPoseRequest
from botyard.bridges.ros.picture import CaveDisplay
from botyard.bridges.ros.simulator import Simulator
from botyard.bridges.settings import cave_window
from botyard.bridges.settings.choices import Settings, cave_to_save
from botyard.bridges.settings.window import SettingsWindow
from botyard.envs.wumpus.state import Action, Percept
from botyard.stages import parse_cave, read_stage


@pytest.fixture
def screen(monkeypatch, tmp_path):
    require("xdotool")
    with Process(require("Xvfb"), "-displayfd", 1, "-nolisten", "tcp", "-noreset") as server:
        while not (number := server.next_line()).isdigit():
            pass
        monkeypatch.setenv("DISPLAY", f":{number}")
        monkeypatch.setenv("SDL_VIDEODRIVER", "x11")
        monkeypatch.chdir(tmp_path)
        pygame.display.quit()
        yield
        pygame.display.quit()


class Person:
    """Each method is a generator, which yields whenever the program should run a frame."""

    def __init__(self, window):
        self.window = window

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline
            yield

    def send(self, *command):
        """The pause key follows, so that it is known when all has arrived."""
        seen, takes = [], self.window.takes
        self.window.takes = lambda event: seen.append(event) or takes(event)
        subprocess.run(["xdotool", *map(str, command)], check=True)
        subprocess.run(["xdotool", "key", "Pause"], check=True)
        yield from self.wait(
            lambda: any(e.type == pygame.KEYUP and e.key == pygame.K_PAUSE for e in seen)
        )
        del self.window.takes
        yield from range(3)  # a widget answers with events of its own

    def click(self, widget):
        (left, top), (x, y) = self.window._window.position, widget.rect.center
        yield from self.send("mousemove", left + x, top + y, "click", "--delay", 0, 1)

    def choose(self, name):
        yield from self.click(self.window.buttons[name])

    def press(self, name):
        yield from self.click(self.window.dialog.buttons[name])

    def fill(self, entry, text):
        yield from self.click(entry)
        yield from self.send("key", "ctrl+a", "type", "--delay", 0, text)

    def pick(self, button, name):
        yield from self.choose(button)
        yield from self.fill(self.window.dialog.file_path_text_line, name)
        yield from self.click(self.window.dialog.ok_button)


def test_play_takes_a_new_cave_from_clicks_and_saves_and_loads_it(screen, monkeypatch, tmp_path):
    log, events = [], SettingsWindow.events
    (tmp_path / "<b>.wwf").write_text("{")

    def script(window):
        person, session = Person(window), window._host
        yield from person.choose("Settings")
        dialog = window.dialog
        assert [entry.get_text() for entry in dialog.entries.values()] == ["10", "3", "4"]
        yield from person.fill(dialog.entries["size"], "2")
        yield from person.press("OK")
        assert "do not fit" in dialog.refusal.html_text
        assert dialog.refusal.visible
        yield from person.send("key", "space", "Escape")  # neither reaches the game
        assert (window.is_open, window.is_busy, session.seed) == (True, False, 4)
        assert session.game().players[0].has_arrow

        yield from person.choose("Settings")
        yield from person.fill(window.dialog.entries["size"], "6")
        yield from person.press("traps -")
        yield from person.press("wumpuses +")
        yield from person.click(window.dialog.arrow)
        yield from person.press("OK")
        first = session.start
        assert (Settings.of(first), window.is_busy) == ((6, 2, 5, False), False)
        yield from person.send("key", "Left")
        yield from person.pick("Save", "mine")
        saved = read_stage(tmp_path / "mine.wwf")
        assert (saved.traps, saved.gold, saved.hunters[0].heading) == (first.traps, first.gold, 1)

        yield from person.choose("Settings")
        yield from person.press("Random")
        drawn = [int(entry.get_text()) for entry in window.dialog.entries.values()]
        yield from person.press("OK")
        assert Settings.of(session.start) == (*drawn, drawn[0] % 2 == 0)
        yield from person.pick("Save", "mine.wwf")
        yield from person.click(window.dialog.cancel_button)  # it asks before replacing
        yield from person.pick("Load", "<b>.wwf")
        assert "&lt;b&gt;.wwf" in window.dialog.text_block.html_text
        yield from person.pick("Load", "mine.wwf")
        assert session.start == saved
        yield from person.send("key", "Left")
        yield from person.pick("Save", "mine.wwf")
        yield from person.click(window.dialog.confirm_button)
        assert read_stage(tmp_path / "mine.wwf").hunters[0].heading == 2
        window.is_open = False
        yield

    script_of = functools.cache(script)

    def follow_script(window):
        next(script_of(window))
        return events(window)

    monkeypatch.setattr(SettingsWindow, "events", follow_script)
    keyboard.play("Wumpus-v0", {}, 4, log.append)
    assert log[1] == log[-1] == f"saved {tmp_path / 'mine.wwf'}"
    assert log[0].startswith("seed 5: a cave of 6 rows and 6 columns; traps: 2, wumpuses: 5")


def test_the_simulator_goes_on_in_the_cave_of_its_settings(screen, monkeypatch, tmp_path):
    monkeypatch.setattr("botyard.bridges.ros.picture.FRAME_S", 0)
    (tmp_path / "wide.txt").write_text("^ . G\n. . .")
    log, sent = [], []
    simulator = Simulator(OpenCave({"stage": "duel", "fog": True}, 0), log.append)
    simulator.answer(InitialPoseRequest(7))
    display = CaveDisplay(simulator, log.append)

    def script(person):
        yield
        yield from person.pick("Load", "wide.txt")
        assert "square caves only" in person.window.dialog.text_block.html_text
        assert (simulator.turns, sent) == ([7], [])
        yield from person.choose("Settings")
        yield from person.fill(person.window.dialog.entries["size"], "12")
        yield from person.send("key", "Return")

    with display.window:
        for _ in script(Person(display.window)):
            sent += display.refresh()
            time.sleep(0.01)
    assert sent == [ActionResponse(7, 0, 0, 0, (Percept.DEAD,))]
    assert log[-1] == "a cave of 12 × 12, from seed 1, is open"
    pose, turn = simulator.answer(InitialPoseRequest(7))
    assert (pose.fieldSize, turn.responses) == (12, (Percept.YOUR_TURN,))
    assert simulator.cave.world.config.fog


def test_a_game_is_saved_as_it_stands_and_a_finished_one_as_it_began():
    cave = parse_cave("W . .\nG . .\n^ . P")
    session = keyboard.CaveSession("WumpusTextbook-v0", {"stage": cave}, 0, lambda line: None)
    for key in ("space", "up", "G"):
        session.press(key)
        session.step()
    saved = cave_to_save(session)
    (hunter,) = saved.hunters
    assert (saved.wumpuses, saved.gold, hunter.place, hunter.home) == ((), (1, 0), (1, 0), (2, 0))
    assert hunter.has_gold
    assert hunter.has_shot
    for key in ("right", "up", "up", "right", "up"):
        session.press(key)
        session.step()
    assert session.is_over
    assert cave_to_save(session) == cave


def test_the_simulator_saves_its_hunters_where_they_stand():
    simulator = Simulator(OpenCave({"stage": parse_cave("G .\n^ .")}, 0), lambda line: None)
    display = CaveDisplay(simulator, print)
    assert cave_to_save(display).hunters[0].place == (1, 0)
    simulator.answer(InitialPoseRequest(1))
    simulator.answer(ActionRequest(1, Action.MOVE))
    assert cave_to_save(display).hunters[0].place == (0, 0)


def test_random_settings_stay_within_the_worlds_largest_size():
    for size, traps, wumpuses, arrow in (Settings.random(8) for _ in range(5)):
        assert 4 <= size <= 8
        assert 1 <= traps <= size**2 / 4
        assert 1 <= wumpuses <= size
        assert arrow == (size % 2 == 0)


def test_without_the_extra_the_window_is_plain_and_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame_gui", None)
    log = []
    assert not isinstance(cave_window("cave", None, log.append), SettingsWindow)
    assert 'pip install "botyard[gui]"' in log[0]
