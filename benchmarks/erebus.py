"""How much faster than the game's clock controllers run, and the simulator's share of their time.

    python benchmarks/erebus.py --bare-python python3.9
    python benchmarks/erebus.py --controller team.py --robot robot.json --world world1.wbt

Play is timed by the clock, which needs a quiet machine, and in CPU seconds: those of the whole
command, with all its processes, less those of an empty game. Windows does not report the second.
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
DRIVING_CPP = """
#include <algorithm>
#include <webots/Robot.hpp>
int main() {
  webots::Robot robot;
  webots::Motor *wheels[] = {robot.getMotor("wheel1 motor"), robot.getMotor("wheel2 motor")};
  for (auto wheel : wheels) wheel->setPosition(INFINITY);
  webots::DistanceSensor *sensors[8];
  for (int n = 0; n < 8; n++) {
    sensors[n] = robot.getDistanceSensor("ps" + std::to_string(n));
    sensors[n]->enable(32);
  }
  while (robot.step(32) != -1) {
    double seen[8];
    for (int n = 0; n < 8; n++) seen[n] = sensors[n]->getValue();
    wheels[0]->setVelocity(6.28);
    wheels[1]->setVelocity(std::min({seen[0], seen[1], seen[6], seen[7]}) < 0.06 ? -6.28 : 6.0);
  }
}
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
#: Runs a script, and times each of its steps and readings.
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

controller.Robot.step = timed(controller.Robot.step)
for kind in (getattr(controller, name) for name in controller.__all__):
    for name in dir(kind) if issubclass(kind, controller.Device) else ():
        if name.startswith("get") and name != "getRangeImageArray":  # which calls other getters
            original = getattr(kind, name)
            if original.__code__ is not timed(None).__code__:
                setattr(kind, name, timed(original))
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


def measure(label, controller, arguments, start_up):
    result, whole = play(controller, arguments)
    seconds, playing = result["game_seconds"], result["wall_seconds"]
    line = f"{label}: {seconds:.0f} game s in {playing:.2f} s, {seconds / playing:.1f}×"
    if whole:
        line += f"; by CPU time {seconds / (whole - start_up):.1f}×"
        line += f", or {seconds / whole:.1f}× with the {start_up:.1f} s of start-up"
    print(line, flush=True)


def measure_share(script, arguments, folder):
    out, wrapper = folder / "times.json", folder / "stopwatch.py"
    text = STOPWATCH.format(script=str(script.absolute()), out=str(out))
    wrapper.write_text(text, encoding="utf-8")
    result, _ = play(wrapper, arguments)
    (playing, inside), seconds = json.loads(out.read_text()), result["game_seconds"]
    print(
        f"{script.name}: {seconds:.0f} game s in {playing:.2f} CPU s, {seconds / playing:.1f}×; "
        f"simulator {inside / playing:.1%};",
        *(f"{name} {result[name]:.4g}" for name in ("score", "tokens_found", "map_correctness")),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to erebus run.")
    parser.add_argument("--controller", type=Path, help="a team's script, in place of ours")
    parser.add_argument("--world", default="generated:1")
    parser.add_argument("--bare-python", default=sys.executable, help="the one for --python")
    options, others = parser.parse_known_args()
    arguments = ["--world", options.world, *others]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.controller:
            measure_share(options.controller, arguments, folder)
            return
        script, source, robot = folder / "script.py", folder / "main.cpp", folder / "robot.json"
        robot.write_text(json.dumps(seeing_robot()))
        source.write_text(DRIVING_CPP)
        play(source, arguments)  # which builds it, and the first time ever compiles the kernels
        script.write_text("")
        _, start_up = play(script, arguments)
        measure("8 distance sensors, C++", source, arguments, start_up)
        script.write_text(DRIVING)
        measure("8 distance sensors", script, arguments, start_up)
        bare = [*arguments, "--python", options.bare_python]
        measure("8 distance sensors, with --python", script, bare, start_up)
        script.write_text(SEEING)
        measure("lidar and 3 cameras", script, [*arguments, "--robot", robot], start_up)


if __name__ == "__main__":
    main()
