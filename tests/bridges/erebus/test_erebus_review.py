"""What a team is shown of a game: losses, the map review, the replay, debugging and comparing."""

import csv
import json
import math
import os
import re
import signal
import subprocess
import sys
import time
from textwrap import dedent

import numpy as np
import pytest
from mazes import encode_map
from PIL import Image
from programs import until

from botyard import BotyardError
from botyard.bridges.erebus.devices.robot import Robot
from botyard.bridges.erebus.game import Game
from botyard.bridges.erebus.host.main import ProgressWriter
from botyard.bridges.erebus.report import Result, explain_loss, read_notes
from botyard.bridges.erebus.review import map_picture, recorder, watch
from botyard.bridges.erebus.review.compare import compare_results
from botyard.bridges.erebus.review.maps import review_map
from botyard.bridges.erebus.review.views import Views
from botyard.bridges.erebus.robots import default_robot
from botyard.cli import main
from botyard.envs.core.render.replay import ReplayPage
from botyard.envs.maze.generate.export import answer_matrix
from botyard.envs.maze.rules import matrix, packets
from botyard.erebus import compare_controllers, run_controller
from botyard.stages import parse_maze, read_stage, write_stage

pytestmark = pytest.mark.xdist_group("erebus-review")
HALL = "time: 30\n+-H-+---+-F-+\n| @       * |\n+---+---+---+\n"
OPENING = """
import struct, time
from controller import Robot
robot = Robot()
emitter = robot.getDevice("emitter")
def report(letter, x=-18, z=-11):
    emitter.send(struct.pack("i i c", x, z, letter))
    robot.step(32)
"""
#: Earns 15 points.
FINDS = OPENING + 'robot.step(1056)\nreport(b"H")\n'


def numbers(cells):
    return packets.decode(encode_map(cells))


def review(cells, answer, skips_area_4=False):
    return review_map(numbers(answer), numbers(cells), skips_area_4, bytes(range(256)))


@pytest.fixture(scope="module")
def answer():
    return np.array(answer_matrix("starter"), object)


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "hall.txt").write_text(HALL)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("turns", range(4))
def test_wrong_cells_are_given_by_the_rows_and_columns_of_the_map_as_sent(answer, turns):
    sent = np.pad(np.rot90(answer, -turns), ((3, 0), (2, 1)), constant_values="0")
    (row, column), wall = np.argwhere(sent == "H")[0].tolist(), np.argwhere(sent == "1")[0]
    sent[row, column], sent[tuple(wall)], sent[0, 0] = "S", "0", "1"  # the last is not counted
    found = review(sent, answer)
    assert (found["quarter_turns"], found["top"], found["left"], found["hint"]) == (turns, 3, 2, "")
    assert found["wrong"] == [
        {"row": 3, "column": 2, "sent": "0", "answer": "1", "kind": "missing wall"},
        {"row": row, "column": column, "sent": "S", "answer": "H", "kind": "wrong token"},
    ]
    assert found["correctness"] == 1 - 2 / (answer != "0").sum()


@pytest.mark.parametrize("skips_area_4", [False, True])
def test_a_review_has_the_referees_mark_and_the_cells_that_explain_it(answer, skips_area_4):
    answer, random = answer.copy(), np.random.default_rng(0)
    answer[-5:, -5:] = "*"
    for _ in range(8):
        sent = np.rot90(answer, random.integers(4))[random.integers(2) :, : random.integers(19, 23)]
        spoilt = random.random(sent.shape) < 0.2
        sent = np.where(spoilt & (sent != "5"), random.choice(["0", "1", "U", "1.000"]), sent)
        found = review(sent, answer, skips_area_4)
        mark = matrix.correctness(numbers(answer), numbers(sent), skips_area_4)
        cut, wanted = np.array(found["sent"]), np.array(found["answer"])
        counted = ((cut != "0") | (wanted != "0")) & ~(skips_area_4 & (wanted == "*"))
        assert found["correctness"] == mark
        assert len(found["wrong"]) == round((1 - mark) * counted.sum())


def test_a_hint_names_the_one_slip_behind_many_wrong_cells(answer):
    assert review(answer.T, answer)["hint"].startswith("its mirror image would get 100%")
    moved = np.where(answer == "5", "0", answer)
    moved[1:4:2, 5:8:2] = "5"
    assert "row 1, column 5; lined up by row 1, column 1" in review(moved, answer)["hint"]
    assert "no start tile" in review([["1", "0"], ["0", "1"]], answer)["hint"]
    assert review([["5", "0"], ["0", "1"]], answer)["hint"] == ""


def test_a_review_says_when_the_maps_size_is_wrong(answer):
    assert review(np.rot90(answer), answer)["size"] == ""
    for cells, words in [
        (answer[:13], "13 × 21 cells, and the answer's 17 × 21; the cells that it lacks count"),
        (answer[:, :-1], "17 × 20 cells, and the answer's 17 × 21 (4 for each tile, and 1 more)"),
        (answer[:5, :5], "so much too small gets nothing"),
        (np.pad(answer, 2, constant_values="0"), "what lies outside the answer is not scored"),
    ]:
        assert words in review(cells, answer)["size"]
    found = review(answer[:13], answer)
    assert len(map_picture.draw_review(found)) > len(map_picture.draw_review(found | {"size": ""}))
    swapped = review(answer.reshape(21, 17), answer)
    assert swapped["hint"] == "with its size sent as 17 rows and 21 columns it would get 100%"


@pytest.mark.parametrize(
    ("packet", "cause"),
    [
        (encode_map([["5", "0"], ["0", "1"]]), "the map's size is 2 × 2 cells, and the answer's 5"),
        (encode_map([["5", "0"]]) + b",", "ignored: a map of 1 rows and 2 columns cannot have 3"),
    ],
)
def test_a_maps_loss_names_its_wrong_size(tmp_path, packet, cause):
    game = Game(parse_maze(HALL), default_robot())
    writer = ProgressWriter(tmp_path)
    writer.on_start(Robot(game), tmp_path)
    for each in (packet, b"M", b"E"):
        game.send(each)
    game.finish()
    writer.on_step()
    read_notes(tmp_path, result := Result("hall"))
    assert any(cause in loss["cause"] for loss in result.losses)


def test_a_token_is_in_view_from_when_a_camera_first_shows_it():
    """The robot spins. The S is behind a wall, and the U faces away."""
    maze = parse_maze("+---+---+---+\n|     @ |U S|\n+-H-+---+---+")
    robot = Robot(Game(maze, default_robot()))
    cameras = [robot.by_tag[robot.tags[f"camera_{side}"]] for side in ("left", "centre", "right")]
    views, seen, shown = Views(robot), {}, []
    for wheel, speed in zip(robot.game.drive.wheels, (1, -1)):
        wheel.target, wheel.velocity = math.inf, speed
    robot.step(1500)
    for _ in range(250):
        robot.step(32)
        seen |= views.update()
        images = [camera.measure(robot.game.history[-1]) for camera in cameras]
        if any((image[..., :3] > 200).all(axis=2).any() for image in images):  # a token's white
            shown.append(robot.game.seconds)
    ((index, view),) = seen.items()
    assert maze.tokens[index].kind == "H"
    assert view["first_seconds"] == pytest.approx(shown[0], abs=0.15)
    assert view["first_seconds"] < view["nearest_seconds"] <= shown[-1]
    assert view["distance"] == pytest.approx(math.hypot(0.12, 0.055) - 0.035, abs=0.006)


def test_a_missed_token_is_explained_by_its_view(faulty):
    missed, misnamed, *_ = faulty[1].losses
    assert "view" not in misnamed
    assert re.search(
        r"not identified; first in view at 00:00\.0, and nearest at 00:0.\.., 2. cm from camera_",
        explain_loss(missed),
    )
    assert explain_loss(missed | {"view": None}).endswith("it was never in a camera's view")


def test_a_result_says_whose_token_pictures_were_seen(faulty, tmp_path):
    assert faulty[1].token_pictures == "botyard's own drawings, not Erebus's textures"
    (tmp_path / "worlds").mkdir()
    (textures := tmp_path / "protos" / "textures").mkdir(parents=True)
    for state in ("harmed", "stable", "unharmed"):
        Image.new("RGB", (2, 2)).save(textures / f"victim_{state}_not_found.png")
    said = {}
    for season, rules in [(26, None), (25, None), (25, 26)]:
        write_stage(parse_maze(f"rules: {season}\n{HALL}"), path := tmp_path / "worlds" / "w.wbt")
        game = Game(read_stage(path), default_robot(), rules)
        ProgressWriter(tmp_path).on_start(Robot(game), tmp_path)
        read_notes(tmp_path, result := Result("w"))
        said[season, rules] = result.token_pictures
        path.unlink()
    assert said[26, None] == f"Erebus's textures in {textures}"
    assert said[25, None].startswith(f"{said[26, None]}, but botyard's own drawings for placard-2")
    assert said[25, 26] == faulty[1].token_pictures


def test_the_picture_reddens_a_wrong_cell_on_both_sides(answer):
    sent = answer.copy()
    sent[2, 2] = "1"
    for cells, is_red in ((answer, False), (sent, True)):
        left, right = np.array_split(map_picture.draw_review(review(cells, answer)), 2, axis=1)
        assert (left == map_picture.DARK_RED).all(axis=2).any() == is_red
        assert (right == map_picture.PALE_RED).all(axis=2).any() == is_red


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """One game with many faults, and all of its files."""
    folder = tmp_path_factory.mktemp("faulty")
    cells = answer_matrix(parse_maze(HALL))
    cells[2][2] = "1"
    script = OPENING + dedent(f"""
        from controller import link
        for name in ("gps", "camera_centre", "colour_sensor"):
            robot.getDevice(name).enable(32)
        report(b"H")
        robot.getDevice("ps0").enable(32)
        robot.step(1024)
        print("<b>seen</b>")
        link.ORDER[0, "show_window"]("mask", "u1", (2, 3), bytes([200] * 6))  # as cv2.imshow does
        report(b"H", 6, -11)  # where the F is
        report(b"U")
        report(b"H")
        emitter.send({encode_map(cells)!r})
        emitter.send(b"M")
        robot.getDevice("wheel1 motor").setPosition(0.7)
        robot.step(256)
        robot.getDevice("camera_centre").saveImage("seen.png", 100)
        raise ValueError("oh")
    """)
    (folder / "team.py").write_text(script)
    (folder / "hall.txt").write_text(HALL)
    files = {"video": "game.html", "trace": "game.csv", "map_review": "map.png"}
    paths = {option: folder / name for option, name in files.items()}
    (result,) = run_controller(folder / "team.py", folder / "hall.txt", **paths)
    return folder, result


def test_a_result_explains_each_report_and_each_loss(faulty):
    folder, result = faulty
    assert result.ending == "crashed"
    assert [(each["reason"], each["nearest"]) for each in result.failed_reports] == [
        ("not stopped long enough", "H"),
        ("the place given is too far", "H"),
        ("already found", "H"),
    ]
    assert "00:01 identified a token, but it is 'H', not 'U' +5" in result.log
    assert [(loss["points"], loss["cause"].partition(" at ")[0]) for loss in result.losses] == [
        (30, "F"),
        (10, "H"),
        (10, "the checkpoint"),
        (5, "misidentification: the place given is too far"),
        (5, "misidentification: already found"),
    ]
    assert [cell["kind"] for cell in result.map_review["wrong"]] == ["extra wall"]
    assert result.map_review["correctness"] == result.map_correctness
    assert (np.asarray(Image.open(folder / "map.png")) == map_picture.DARK_RED).all(axis=2).any()


def test_a_trace_has_the_true_pose_and_each_enabled_sensor(faulty):
    with (faulty[0] / "game.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["time"] for row in rows] == [
        "0",
        "0.032",
        "1.056",
        "1.088",
        "1.12",
        "1.152",
        "1.408",
    ]
    assert [bool(row["sensor.ps0"]) for row in rows] == [False] * 2 + [True] * 5
    assert float(rows[2]["x"]) == pytest.approx(float(rows[2]["sensor.gps.x"]), abs=1e-3)
    assert float(rows[2]["yaw"]) == pytest.approx(-math.pi / 2)
    assert float(rows[-1]["speed"]) > 0 > float(rows[-1]["turn_rate"])
    assert (rows[4]["score"], rows[4]["referee"][:18]) == ("5", "identified a token")


def test_the_replay_has_cameras_windows_prints_and_calls_on_one_timeline(faulty, browser):
    folder, _ = faulty
    browser.get((folder / "game.html").as_uri())
    until(lambda: browser.find_elements("css selector", "#log button"), "the log")
    lines = browser.find_elements("css selector", "#log button")
    texts = [line.get_attribute("textContent") for line in lines]
    assert texts[1] == "00:01.04  <b>seen</b>"
    assert texts[2].startswith("00:01.07  misidentification: H at x=0.06, z=-0.11")
    assert texts[-1].endswith("the controller crashed: ValueError: oh")
    browser.execute_script("arguments[0].click()", lines[-1])
    pictures = browser.find_element("id", "pictures")
    until(lambda: pictures.get_attribute("data-step") == "6", "the last pictures")
    shown = dict(
        browser.execute_script("""return [...document.querySelectorAll('canvas')].slice(1).map(c =>
            [c.ariaLabel, [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data]])""")
    )
    assert shown["OpenCV: mask"] == [200, 200, 200, 255] * 6
    seen = np.asarray(Image.open(folder / "seen.png").convert("RGBA"))
    assert shown["Camera: camera_centre"] == seen.ravel().tolist()
    assert "was reported as 'U'" in browser.find_element("id", "panels").text


def test_the_recorder_keeps_every_picture_that_a_long_games_page_wants(tmp_path):
    robot = Robot(Game(parse_maze(HALL.replace("30", "90")), default_robot()))
    robot.by_tag[robot.tags["colour_sensor"]].enable(16)
    robot.observers = [recorder.Recorder(keeps_pictures=True)]
    robot.observers[0].on_start(robot, tmp_path)
    for _ in range(2500):
        robot.step(16)
    record = (tmp_path / recorder.STEPS).read_bytes()
    steps, page, drawn = recorder.read_steps(record), ReplayPage("", 1, 2500), []
    for _, pictures in steps:
        page.add("", lambda pictures=pictures: drawn.append(len(pictures)) or {}, {})
    assert drawn == [1] * 625
    assert sum(bool(pictures) for _, pictures in steps) < 1700
    assert len(recorder.read_steps(record[:-3])) == 2499


@pytest.mark.parametrize(
    ("picture", "rgb"),
    [
        (np.full((2, 2), 7, np.uint8), [7, 7, 7]),
        (np.full((2, 2, 4), (1, 2, 3, 4), np.uint8), [3, 2, 1]),
        (np.full((2, 2, 3), (np.nan, 0.2, 9), np.float32), [255, 51, 0]),
        (np.full((2, 2, 1), 512, np.uint16), [2, 2, 2]),
    ],
)
def test_a_window_is_shown_as_opencv_shows_it(picture, rgb):
    assert recorder.as_rgb(picture).tolist() == [[rgb] * 2] * 2


def test_watching_pauses_steps_and_stops(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame, robot = watch.pygame, Robot(Game(parse_maze(HALL), default_robot()))
    robot.observers, pressed = [watch.Watcher("a game")], []
    keys = [pygame.K_RIGHT, pygame.K_RIGHT, pygame.K_ESCAPE]

    def press(key):
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key))

    def nap(seconds):
        """A key comes only after a wait longer than any step."""
        time.sleep(0.05)
        pressed.append(robot.ticks)
        if len(pressed) % 3 == 0:
            press(keys.pop(0))

    monkeypatch.setattr(watch, "sleep", nap)
    robot.observers[0].on_start(robot, tmp_path)
    robot.observers[0].on_window("mask", np.zeros((900, 3), np.uint8))
    press(pygame.K_SPACE)
    robot.step(32)
    robot.step(32)
    with pytest.raises(SystemExit):
        robot.step(32)
    assert pressed == [2, 2, 2, 4, 4, 4, 6, 6, 6]
    assert robot.game.clock.lost_s == 0


def test_until_stops_a_game_with_its_score(home):
    (home / "team.py").write_text(FINDS + "while True:\n    robot.step(16)")
    (result,) = run_controller("team.py", "hall.txt", until=2)
    assert (result.ending, result.score, result.game_seconds) == ("stopped", 15, 2)
    assert not result.failed


def start(*arguments):
    def hear_ctrl_c():  # a background job inherits deafness to it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [sys.executable, "-m", "botyard", "erebus", "run", "team.py", "--world", "hall.txt"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*command, *arguments], text=True, preexec_fn=hear_ctrl_c, **pipes)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
@pytest.mark.parametrize("python", [[], ["--python", sys.executable]], ids=["ours", "another"])
def test_the_timeout_waits_at_a_breakpoint_and_not_after_it(home, python):
    ending = "secret = 6\nbreakpoint()\nprint('on')\ntime.sleep(100)"
    (home / "team.py").write_text(FINDS + ending)
    with start("--timeout", "2", *python) as ran:
        shown = ""
        while not shown.endswith("(Pdb) "):
            shown += (letter := ran.stdout.read(1))
            assert letter, ran.stderr.read()
        time.sleep(3)
        out, err = ran.communicate("p secret * 7\nc\n")
    assert "team.py" in shown
    assert out.startswith("42\n(Pdb) on\n")
    assert "timed out after 2 s (score 15" in err


def test_a_breakpoint_with_no_input_is_passed_over(home, capsys):
    ending = "for _ in range(3):\n    breakpoint()\n    robot.step(32)\nemitter.send(b'E')"
    (home / "team.py").write_text(FINDS + ending)
    (result,) = run_controller("team.py", "hall.txt")
    assert (result.ending, result.score) == ("exited", 16.5)
    assert result.losses[1] == {"points": 16.5, "cause": "no map was sent"}
    assert capsys.readouterr().err.count("no input for the debugger") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
def test_ctrl_c_prints_the_score_so_far_and_keeps_the_trace(home):
    (home / "team.py").write_text(FINDS + "print('found')\ntime.sleep(100)")
    with start("--trace", "game.csv", "--world", "starter", "--workers", "1") as ran:
        assert ran.stdout.readline() == "[hall.txt] found\n"
        os.kill(ran.pid, signal.SIGINT)
        out, err = ran.communicate()
    assert ran.returncode == 130
    assert "hall.txt: the game was interrupted (score 15 after 1.1 s)" in err
    assert "Token pictures: botyard's own drawings" in out
    assert out.split()[-9:-7] + out.split()[-1:] == ["hall.txt", "15.00", "interrupted"]
    assert len((home / "game-1-hall.csv").read_text().splitlines()) == 4


def games(*scores, repeats=1):
    return [Result(f"w{at // repeats}", score) for at, score in enumerate(scores)]


def test_an_interval_is_of_the_paired_changes():
    """Changes of 1, -2 and 7 have a mean of 2 and an error of √7, and t for three is 4.3027."""
    found = compare_results(games(10, 500, 90), games(11, 498, 97), 1, None)
    score, reach = found["metrics"]["score"], 4.3027 * math.sqrt(7)
    assert (score["old"], score["new"], score["change"]) == (200, 202, 2)
    assert score["ci95"] == pytest.approx([2 - reach, 2 + reach], abs=1e-3)
    assert found["worse"] == [{"world": "w1", "old": 500, "new": 498, "cause": ""}]


def test_repeats_of_a_world_count_as_one_world():
    once = compare_results(games(10, 20), games(12, 25), 1, None)
    twice = compare_results(games(10, 10, 20, 20, repeats=2), games(11, 13, 25, 25), 2, None)
    assert twice["metrics"] == once["metrics"]
    assert compare_results(games(1), games(2), 1, None)["metrics"]["score"]["ci95"] is None


@pytest.mark.parametrize(("least", "passed"), [(None, True), (0, True), (0.01, False)])
def test_fail_under_bounds_the_mean_change(least, passed):
    assert compare_results(games(0.1, 0.7), games(0.2, 0.6), 1, least)["passed"] == passed


def test_a_new_controller_that_crashes_never_passes():
    crashed, sound = [Result("w", 9, ending="crashed", message="oh")], games(1)
    assert not compare_results(sound, crashed, 1, None)["passed"]
    assert compare_results(crashed, sound, 1, None)["passed"]


def test_compare_gives_both_the_same_noise_and_names_what_got_worse(home, capsys):
    noting = """
gps = robot.getDevice("gps")
gps.enable(16)
robot.step(16)
open(f"{__file__}.{gps.getValues()[0]}.noise", "w")
"""
    (home / "old.py").write_text(FINDS + noting)
    (home / "new.py").write_text(FINDS.replace('b"H"', 'b"S"') + noting)
    options = "--world hall.txt --rules 26 --repeats 2 --fail-under -5 --json"
    with pytest.raises(SystemExit) as stop:
        main(["erebus", "compare", "old.py", "new.py", *options.split()])
    out, err = capsys.readouterr()
    (worse,) = json.loads(out)["worse"]
    assert (stop.value.code, worse["old"], worse["new"]) == (1, 15, 5)
    assert worse["cause"].endswith("was reported as 'S'")
    assert "new.py changed the mean score by -10.00, under -5" in err
    old, new = ({path.name[3:] for path in home.glob(f"{name}*.noise")} for name in ("old", "new"))
    assert old == new
    assert len(old) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"until": math.nan}, "--until must be above 0"),
        ({"trace": "team.py", "overwrite": True}, "unknown suffix '.py'"),
        ({"video": "a.png", "map_review": "./a.png"}, "cannot be both"),
        ({"video": "old.html"}, "old.html already exists"),
        ({"trace": "team.py/a.csv"}, "cannot write"),
        ({"lidar_noise": 1}, "--lidar-noise is in metres, from 0 to 0.1, not 1"),
        ({"lidar_noise": math.nan}, "--lidar-noise is in metres"),
        ({"lidar_noise": 0.001}, "the robot has no lidar"),
        ({"repeats": 0}, "--repeats must be a whole number"),
        ({"fail_under": math.nan}, "--fail-under must be a number"),
    ],
)
def test_a_mistake_is_refused_before_any_game(home, options, message):
    (home / "team.py").write_text("open('ran', 'w')")
    (home / "old.html").touch()
    is_comparison = options.keys() & {"repeats", "fail_under"}
    play = compare_controllers if is_comparison else run_controller
    with pytest.raises(BotyardError, match=message):
        play(*["team.py"] * (1 + bool(is_comparison)), "hall.txt", **options)
    assert not (home / "ran").exists()
