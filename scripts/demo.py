"""Install botyard into .venv, evaluate NanoBot beside a random player, and film it at work."""

import subprocess
import sys
from itertools import count
from pathlib import Path

from workspace import ROOT, VENV, prepare_venv

COMPARE = "eval NanoBot-v0 --policy nanobot --policy random --episodes 1000"


def main() -> int:
    python = prepare_venv(VENV, ["-e", "."])
    names = (Path("nanobot.gif" if n == 1 else f"nanobot-{n}.gif") for n in count(1))
    film = next(name for name in names if not name.exists())
    compare = [python, "-m", "botyard", *COMPARE.split()]
    return subprocess.call(compare) or subprocess.call([python, ROOT / "scripts/filming.py", film])


if __name__ == "__main__":
    sys.exit(main())
