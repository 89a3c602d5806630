"""Install a wheel into a Windows Python under Wine, and use it as a student would.

It needs `wine` and `micromamba` on the path.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = "python=3.12"
TYPER = "typer==0.27.1"  # later ones load pydantic, which needs a DLL that Wine 8 lacks
LONGEST_COMMAND_S = 900
AGENT = """from botyard.wumpus import Action

class Agent:
    def act(self, percepts):
        return Action.{}
"""
CONTROLLER = """from controller import Robot

robot = Robot()
for name in ("wheel1 motor", "wheel2 motor"):
    robot.getDevice(name).setPosition(float("inf"))
    robot.getDevice(name).setVelocity(2)
gps = robot.getDevice("gps")
gps.enable(32)
robot.step(32)
start = gps.getValues()
for _ in range(30):
    robot.step(32)
print("has moved:", sum(abs(a - b) for a, b in zip(start, gps.getValues())) > 0.01)
"""
OPEN_FILE = """from pathlib import Path
from botyard.training.runs.views import write_view
from botyard.stages.files import new_file

def write(path):
    with new_file(path, overwrite=True) as scratch:
        scratch.write_text("new")

with open("curve.csv", "w"):
    write_view(Path("curve.csv"), write)
print(Path("curve.latest.csv").read_text())
"""


class Windows:
    """A Python of conda-forge's, a Wine prefix and a working folder, all inside `folder`."""

    def __init__(self, folder: Path) -> None:
        self.home, self.work = folder / "python", folder / "Zoë's work"
        self.errors = ""  # what the last command wrote to stderr
        self._variables = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("PYTHON", "NUMBA_", "DISPLAY", "WAYLAND_"))
        } | {
            "WINEPREFIX": str(folder / "wine"),
            "WINEDEBUG": "-all",
            # No .NET and no browser, and Microsoft's C runtime, since Wine's lacks some of NumPy's.
            "WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase=n,b",
            "WINEPATH": f"Z:{self.home}/Library/bin".replace("/", "\\"),
        }

    def install(self, wheel: Path) -> None:
        self.work.mkdir()
        create = ["micromamba", "create", "-yq", "--platform=win-64", "-c", "conda-forge"]
        subprocess.run([*create, "-p", self.home, PYTHON, "pip"], check=True)
        # On Linux, micromamba puts pip where a Linux Python would look.
        misplaced = next(self.home.glob("lib/python3.*/site-packages"))
        shutil.copytree(misplaced, self.home / "Lib/site-packages", dirs_exist_ok=True)
        shutil.rmtree(self.home / "lib")
        (self.home / "DLLs/_wmi.pyd").unlink()  # it is optional, and does not work under Wine 8
        (self.home.parent / "wine").mkdir()
        # Wine 8 calls itself Windows 7 but has the pipes of 10, and Python's pools then hang.
        for command in ["wineserver", "--persistent"], ["wine", "winecfg", "-v", "win10"]:
            quiet = subprocess.DEVNULL  # Wine's services would hold on to a pipe
            subprocess.run(command, env=self._variables, stdout=quiet, stderr=quiet, check=True)
        self.python("-m", "pip", "install", "-q", "--no-compile", f"Z:{wheel}", TYPER)

    def python(self, *words: str) -> str:
        return self._run(self.home / "python.exe", *words)

    def botyard(self, command: str) -> str:
        return self._run(self.home / "Scripts/botyard.exe", *command.split())

    def close(self) -> None:
        subprocess.run(["wineserver", "--kill"], env=self._variables)

    def _run(self, program: Path, *words: str) -> str:
        """Python finds no standard streams under Wine unless all three are pipes."""
        began, shown = time.monotonic(), " ".join([program.name, *words])
        result = subprocess.run(
            ["wine", program, *words],
            input="",
            capture_output=True,
            encoding="cp1252",
            errors="replace",
            cwd=self.work,
            env=self._variables,
            timeout=LONGEST_COMMAND_S,
        )
        if result.returncode:
            sys.exit(f"{shown}: exit status {result.returncode}\n{result.stdout}{result.stderr}")
        print(f"{shown} ({time.monotonic() - began:.0f} s)", flush=True)
        self.errors = result.stderr
        return result.stdout


def use(windows: Windows) -> None:
    work, snippet = windows.work, (ROOT / "examples" / "quickstart.py").read_text(encoding="utf-8")
    (work / "snippet.py").write_text(f"{snippet}\nimport sys; print(sys.platform, terminated)")
    assert windows.python("snippet.py").split()[-2:] == ["win32", "True"]

    evaluate = "eval Wumpus-v0 --policy nanobot --episodes 40 --json"
    alone, spread = (json.loads(windows.botyard(evaluate + more)) for more in ("", " --workers 2"))
    assert "compiling" not in windows.errors, "the cache was not used"
    assert spread["episodes"] == 40
    assert spread["metrics"] == alone["metrics"]

    windows.botyard("record Wumpus-v0 --policy nanobot --out play.gif")
    assert (work / "play.gif").read_bytes().startswith(b"GIF89a")

    (work / "class").mkdir()
    (work / "class/turner.py").write_text(AGENT.format("TURN_LEFT"), newline="\r\n")
    (work / "class/typo.py").write_text(AGENT.format("LEAP"), newline="\r\n")
    windows.botyard("grade class --env Wumpus-v0 --episodes 2 --out grades.csv")
    with (work / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = {row["submission"]: row for row in csv.DictReader(file)}
    assert (rows["turner.py"]["finished"], rows["turner.py"]["problem"]) == ("2", ""), rows
    assert "LEAP" in rows["typo.py"]["problem"], rows

    (work / "drive.py").write_text(CONTROLLER, newline="\r\n")
    game = json.loads(windows.botyard("erebus run drive.py --world starter --json"))
    assert "has moved: True" in windows.errors, (game, windows.errors)

    (work / "open_file.py").write_text(OPEN_FILE)
    assert windows.python("open_file.py") == "new\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    wheel = parser.parse_args().wheel.resolve()
    with tempfile.TemporaryDirectory() as folder:
        windows = Windows(Path(folder))
        try:
            windows.install(wheel)
            use(windows)
        finally:
            windows.close()


if __name__ == "__main__":
    main()
