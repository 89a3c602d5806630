"""`botyard erebus run`, with real child processes."""

import json
import os
import signal
import subprocess
import sys
import time
from textwrap import dedent

import numpy as np
import psutil
import pytest
from driving import ROOT
from PIL import Image

from botyard.bridges.erebus.runner import find_worlds
from botyard.cli import main

pytestmark = pytest.mark.xdist_group("erebus")
CELL = "time: 30\n+-H-+\n| @ |\n+---+\n"
#: Earns 15 points for the victim, and starts a process that would outlive it.
OPENING = """
import os, struct, subprocess, sys, time
from controller import Robot
sleep = [sys.executable, "-S", "-c", "import time; time.sleep(100)"]
helper = subprocess.Popen(sleep, start_new_session=True)
robot = Robot()
emitter = robot.getDevice("emitter")
robot.step(1024)
emitter.send(struct.pack("i i c", -6, -11, b"H"))
robot.step(32)
with open("pids.part", "w") as file:
    print(os.getpid(), helper.pid, file=file)
os.replace("pids.part", "pids")
"""


@pytest.fixture
def run(tmp_path, capsys):
    (tmp_path / "cell.txt").write_text(CELL)

    def run(script, *arguments, world=tmp_path / "cell.txt"):
        (tmp_path / "team.py").write_text(script, encoding="utf-8")
        with pytest.raises(SystemExit) as stop:
            main(["erebus", "run", *map(str, [tmp_path / "team.py", "--world", world, *arguments])])
        return stop.value.code, *capsys.readouterr()

    return run


def survivors(folder):
    """A killed process takes a moment to go."""

    def lives(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    pids, deadline = list(map(int, (folder / "pids").read_text().split())), time.monotonic() + 20
    while (pids := list(filter(lives, pids))) and time.monotonic() < deadline:
        time.sleep(0.05)
    return pids


def test_a_script_runs_as_main_in_its_folder_with_our_module_first(run, tmp_path):
    (tmp_path / "controller.py").write_text("raise SystemExit('the wrong one')")
    (tmp_path / "helpers.py").write_text("from controller.robot import Robot\nWORD = '▇ [b]'")
    (tmp_path / "queue.py").write_text("from helpers import WORD")  # it hides Python's own
    ending = 'import queue\nprint(__name__, queue.WORD)\nemitter.send(b"E")'
    status, out, _ = run(OPENING + ending)
    assert status == 0
    assert out.startswith("__main__ ▇ [b]\n00:01 gave a token's type correctly +10\n")
    assert out.split()[-8:-2] == ["16.50", "1.00", "0.0000", "1", "0", "1.1"]
    assert survivors(tmp_path) == []


@pytest.mark.parametrize(
    ("ending", "status", "name", "score", "message"),
    [
        ("1 / 0", 1, "crashed", 15, "crashed: ZeroDivisionError: division by zero"),
        ("time.sleep(1); os._exit(3)", 1, "crashed", 15, "died with exit status 3"),
        ("while True: robot.step(0)", 1, "hung", 15, "stopped calling step(); it timed out"),
        ("while True: emitter.send(b'G')", 1, "flooded", 15, "flooded the referee: 100,000"),
        ("while True: robot.step(32)", 0, "time-up", 10, "went on after step() returned -1"),
        ("emitter.send(b'E'); robot.step(); exit(1)", 0, "exited", 16.5, "game was over"),
        ("sys.exit()", 0, "returned", 15, "ended without sending E"),
    ],
)
def test_a_bad_ending_keeps_the_score_and_leaves_no_process(
    run, tmp_path, ending, status, name, score, message
):
    timeout = 2 if name == "hung" else 60
    code, out, err = run(f"{OPENING}print('hello')\n{ending}", "--json", "--timeout", timeout)
    result = json.loads(out)
    assert (code, result["ending"], result["score"]) == (status, name, score)
    assert "hello" in err
    assert message in err
    assert f"(score {score} after" in err
    assert survivors(tmp_path) == []
    if "ZeroDivision" in message:
        assert f'last):\n  File "{tmp_path / "team.py"}", line 15' in err


def test_a_script_may_use_threads_and_spawned_workers(run):
    script = dedent("""
        import multiprocessing, threading, time
        from concurrent.futures import ThreadPoolExecutor
        from controller import Robot

        def play(ms):
            time.sleep(0.2)
            Robot().step(ms)

        if __name__ == "__main__":
            worker = multiprocessing.get_context("spawn").Process(target=print, args=["spawned"])
            worker.start()
            worker.join()
            pool = ThreadPoolExecutor()  # its idle thread must not hold up the ending
            threading.Thread(target=play, args=[pool.submit(abs, -64).result()]).start()
    """)
    status, out, err = run(script, "--json")
    result = json.loads(out)
    assert (status, result["ending"], result["game_seconds"]) == (0, "returned", 0.048)
    assert "spawned\n" in err


def test_a_controller_that_never_steps_is_stopped(run):
    status, _, err = run("import time\ntime.sleep(100)", "--timeout", 0.3)
    assert status == 1
    assert "never called step(); it timed out after 0.3 s (score 0 after 0.0 s)" in err


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_ending_the_command_ends_the_controller(tmp_path, name, status):
    (tmp_path / "team.py").write_text(OPENING + "time.sleep(100)")
    command = [sys.executable, "-m", "botyard", "erebus", "run", "team.py", "--world", "starter"]

    def hear_ctrl_c():  # a background job inherits deafness to it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.PIPE, preexec_fn=hear_ctrl_c
    ) as ran:
        while not (tmp_path / "pids").exists() and ran.poll() is None:
            time.sleep(0.05)
        os.kill(ran.pid, getattr(signal, name))
        assert b"Traceback" not in ran.stderr.read()
    assert ran.returncode == status
    assert survivors(tmp_path) == []


def test_the_example_plays_several_worlds_at_once(run):
    script = (ROOT / "examples" / "erebus_explorer.py").read_text(encoding="utf-8")
    status, out, _ = run(
        script, "--world", "generated:1", "--json", "--workers", 2, world="starter"
    )
    starter, generated = map(json.loads, out.splitlines())
    # Three victims, two hazards and a checkpoint; the exit bonus; and a perfect map.
    assert (status, starter["world"], starter["score"]) == (0, "starter", (45 + 60 + 10) * 11 / 5)
    assert (generated["world"], generated["exit_bonus"]) == ("generated-0", 1)
    assert min(generated["tokens_found"], generated["map_correctness"]) > 0.5


def test_a_video_shows_the_cameras_beside_the_map(run, tmp_path):
    script = dedent("""
        from controller import Robot
        robot = Robot()
        robot.getDevice("camera_centre").enable(16)
        robot.getDevice("wheel1 motor").setPosition(0.7)
        robot.step(256)
        robot.getDevice("camera_centre").saveImage("seen.png", 100)
        raise ValueError
    """)
    assert run(script, "--video", tmp_path / "game.png")[0] == 1
    frame, seen = (np.asarray(Image.open(tmp_path / name)) for name in ("game.png", "seen.png"))
    assert len(np.unique(seen)) > 3
    assert (frame[188 : 188 + 120 : 3, -204:-12:3] == seen).all()


def test_worlds_are_names_files_folders_and_seeds(tmp_path):
    for name in ("b.txt", "a.TXT", ".hidden.txt"):
        (tmp_path / name).write_text(CELL)
    worlds = find_worlds(["generated:2", str(tmp_path), "starter", "generated:1"], seed=7)
    files = [str(tmp_path / "a.TXT"), str(tmp_path / "b.txt")]
    assert [name for name, _ in worlds] == [
        "generated-7",
        "generated-8",
        *files,
        "starter",
        "generated-9",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--world", "generated:0"], "N in generated:N must be a whole number from 1"),
        (["--world", "startr"], "did you mean 'starter'"),
        (["--rules", "22"], "unknown rules 22"),
        (["--robot", "none.json"], "none.json: no such file"),
        (["--python", "no-such-python"], "cannot start no-such-python"),
        (["--video", "game.avi"], "unknown suffix '.avi'"),
        (["--timeout", "nan"], "the timeout must be above 0"),
        (["--workers", "0"], "--workers must be a whole number"),
    ],
)
def test_a_mistake_in_the_command_is_one_line(run, arguments, message):
    status, out, err = run("print('ran')", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
