"""How much faster than the game's clock Erebus controllers run, in CPU time."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from ..tables import row, table
from .timing import output_of

CONTROLLERS = Path(__file__).with_name("controllers")
#: Two wheels, a lidar, and level cameras that look ahead, right and left.
MOUNTS = {
    "wheel1": ("Wheel", -260, 15, 0, 0, -1, 0, 1.57),
    "wheel2": ("Wheel", 260, 15, 0, 0, -1, 0, 1.57),
    "lidar": ("Lidar", 0, 215, 0, -1, -1, -1, 2.0944),
    "camera0": ("Camera", 0, 100, -300, -1, 1, 1, 2.0944),
    "camera1": ("Camera", 300, 100, 0, -1, 0, 0, 1.5708),
    "camera2": ("Camera", -300, 100, 0, 0, 1, 1, 3.1416),
}
KEYS = ("name", "x", "y", "z", "rx", "ry", "rz", "a")
SEEING_ROBOT = {name: dict(zip(KEYS, mount), customName=name) for name, mount in MOUNTS.items()}
ROWS = [
    row("driving", file="driving.py", label="Drives, and reads 8 distance sensors"),
    row("cpp", file="driving.cpp", label="The same in C++"),
    row("bare", file="driving.py", label="The same with `--python`"),
    row("seeing", file="seeing.py", label="Reads the whole lidar and three 64 × 40 cameras"),
]


def play(controller, *arguments):
    """Return the game's seconds, and the CPU seconds of the whole command."""
    command = ["botyard", "erebus", "run", controller, "--json", "--world", "generated:1"]
    before = os.times()
    result = json.loads(output_of(sys.executable, "-m", *command, *arguments))
    after = os.times()
    user = after.children_user - before.children_user
    return result["game_seconds"], user + after.children_system - before.children_system


@table("Controller, stepping 32 ms | While it plays | The whole command | Its start, s", ROWS)
def erebus(job, name, file, label):
    with tempfile.TemporaryDirectory() as folder:
        controller = shutil.copy(CONTROLLERS / file, folder)
        empty, robot = Path(folder, "empty.py"), Path(folder, "robot.json")
        empty.touch()
        robot.write_text(json.dumps(SEEING_ROBOT))
        options = {"bare": ["--python", job.bare_python], "seeing": ["--robot", robot]}.get(
            name, []
        )
        play(controller, *options, "--until", 1)  # builds it, and compiles what it needs
        _, start = play(empty)
        seconds, whole = play(controller, *options, *job.size([], small=["--until", 10]))
    playing = f"{seconds / (whole - start):,.0f}" if whole > start else "too short to time"
    yield f"{label} | {playing} | {seconds / whole:,.0f} | {start:.1f}"
