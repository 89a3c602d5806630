"""How much faster than the game's clock controllers run, and the simulator's share of their time.

    python benchmarks/erebus.py
    python benchmarks/erebus.py --controller team.py --robot robot.json --world world1.wbt

Times are CPU seconds: of the script alone, and of the whole command, with both its processes and
their start-up. Windows does not report the second.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

DRIVING = """
from controller import Robot
robot = Robot()
wheels = [robot.getDevice(f"wheel{n} motor") for n in (1, 2)]
for wheel in wheels:
    wheel.setPosition(float("inf"))
sensors = [robot.getDevice(f"ps{n}") for n in range(8)]
for sensor in sensors:
    sensor.enable(32)
while robot.step(32) != -1:
    seen = [sensor.getValue() for sensor in sensors]
    wheels[0].setVelocity(6.28)
    wheels[1].setVelocity(-6.28 if min(seen[:2] + seen[6:]) < 0.06 else 6.0)
"""
SEEING = """
from controller import Robot
robot = Robot()
wheels = [robot.getDevice(f"wheel{n} motor") for n in (1, 2)]
for wheel in wheels:
    wheel.setPosition(float("inf"))
lidar, *cameras = map(robot.getDevice, ("lidar", "camera0", "camera1", "camera2"))
for sensor in (lidar, *cameras):
    sensor.enable(32)
while robot.step(32) != -1:
    images = [camera.getImage() for camera in cameras]
    ahead = lidar.getRangeImage()[2 * 512 + 176 : 2 * 512 + 336]
    wheels[0].setVelocity(6.28)
    wheels[1].setVelocity(-6.28 if min(ahead) < 0.05 else 6.0)
"""
#: Runs a script, and times it. With `share`, it also times each step and each reading.
STOPWATCH = """
import json, os, runpy, sys, time
import controller
inside = 0.0

def timed(method):
    def call(*arguments):
        global inside
        before = time.process_time()
        try:
            return method(*arguments)
        finally:
            inside += time.process_time() - before
    return call

if {share}:
    controller.Robot.step = timed(controller.Robot.step)
    for device in controller.Robot().devices.values():
        for name in dir(device):
            if name.startswith("get"):
                setattr(device, name, timed(getattr(device, name)))
os.chdir(os.path.dirname({script!r}))
sys.path.insert(0, os.getcwd())
loaded = time.process_time()
try:
    runpy.run_path({script!r}, run_name="__main__")
finally:
    with open({out!r}, "w") as file:
        json.dump([time.process_time() - loaded, inside], file)
"""


def seeing_robot():
    """Two wheels, a lidar, and level cameras that look ahead, right and left."""
    mounts = {
        "wheel1": ("Wheel", -260, 15, 0, 0, -1, 0, 1.57),
        "wheel2": ("Wheel", 260, 15, 0, 0, -1, 0, 1.57),
        "lidar": ("Lidar", 0, 215, 0, -1, -1, -1, 2.0944),
        "camera0": ("Camera", 0, 100, -300, -1, 1, 1, 2.0944),
        "camera1": ("Camera", 300, 100, 0, -1, 0, 0, 1.5708),
        "camera2": ("Camera", -300, 100, 0, 0, 1, 1, 3.1416),
    }
    keys = ("name", "x", "y", "z", "rx", "ry", "rz", "a")
    return {name: dict(zip(keys, mount), customName=name) for name, mount in mounts.items()}


def play(script, arguments):
    """Return the game's result, and the CPU seconds of the whole command."""
    command = [sys.executable, "-m", "botyard", "erebus", "run", script, "--json", *arguments]
    before = os.times()
    ran = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    after = os.times()
    if ran.returncode:
        sys.exit(ran.stderr)
    user = after.children_user - before.children_user
    return json.loads(ran.stdout), user + after.children_system - before.children_system


def measure(label, script, arguments, folder, share=False):
    out, wrapper = folder / "times.json", folder / "stopwatch.py"
    text = STOPWATCH.format(script=str(script.absolute()), out=str(out), share=share)
    wrapper.write_text(text, encoding="utf-8")
    result, whole = play(wrapper, arguments)
    (playing, inside), seconds = json.loads(out.read_text()), result["game_seconds"]
    line = f"{label}: {seconds:.0f} game s in {playing:.2f} s, {seconds / playing:.1f}×"
    if whole:
        line += f"; the whole command in {whole:.2f} s, {seconds / whole:.1f}×"
    if share:
        line += f"; simulator {inside / playing:.1%}; " + ", ".join(
            f"{name} {result[name]:.4g}" for name in ("score", "tokens_found", "map_correctness")
        )
    print(line, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to erebus run.")
    parser.add_argument("--controller", type=Path, help="a team's script, in place of our two")
    parser.add_argument("--world", default="generated:1")
    options, others = parser.parse_known_args()
    arguments = ["--world", options.world, *others]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.controller:
            measure(options.controller.name, options.controller, arguments, folder, share=True)
            return
        script, robot = folder / "script.py", folder / "robot.json"
        robot.write_text(json.dumps(seeing_robot()))
        script.write_text("")
        play(script, arguments)  # the first game ever compiles the kernels
        script.write_text(DRIVING)
        measure("8 distance sensors", script, arguments, folder)
        script.write_text(SEEING)
        measure("lidar and 3 cameras", script, [*arguments, "--robot", robot], folder)


if __name__ == "__main__":
    main()
