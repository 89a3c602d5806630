"""Install botyard into .venv, evaluate NanoBot beside a random player, and film it at work."""

import subprocess
import sys
from itertools import count
from pathlib import Path

from workspace import VENV, prepare_venv


def main() -> int:
    botyard = [prepare_venv(VENV, ["-e", "."]), "-m", "botyard"]
    names = (Path("nanobot.gif" if n == 1 else f"nanobot-{n}.gif") for n in count(1))
    film = next(name for name in names if not name.exists())
    compare = "eval NanoBot-v0 --policy nanobot --policy random --episodes 1000"
    record = f"record NanoBot-v0 --policy nanobot --reasoning --episodes 3 --out {film}"
    return subprocess.call(botyard + compare.split()) or subprocess.call(botyard + record.split())


if __name__ == "__main__":
    sys.exit(main())
