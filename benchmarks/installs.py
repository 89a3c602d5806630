"""Install the last commit as a wheel and from a git URL, and run the first example elsewhere.

Each install is into a fresh venv, with no extras. It also times the import and the first step.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "scripts"))
from workspace import ROOT, prepare_venv

FIRST_STEP = "import botyard, gymnasium as g; e = g.make('botyard/Wumpus-v0'); e.reset(); e.step(0)"


def seconds(python: Path, code: str, folder: Path, repeats: int = 5) -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run([python, "-c", code], cwd=folder, check=True)
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, url = Path(name), f"git+{ROOT.as_uri()}"
        build = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, url]
        subprocess.run(build, check=True)
        for label, source in (("wheel", str(next(folder.glob("*.whl")))), ("git URL", url)):
            python = prepare_venv(folder / label, [source])
            cold, warm = seconds(python, FIRST_STEP, folder, 1), seconds(python, FIRST_STEP, folder)
            alone, ours = (seconds(python, f"import {m}", folder) for m in ("gymnasium", "botyard"))
            subprocess.run([python, ROOT / "examples" / "quickstart.py"], cwd=folder, check=True)
            print(
                f"{label}: the example ran. import gymnasium {alone:.2f} s, import botyard "
                f"{ours:.2f} s; to the first step, cold {cold:.1f} s and warm {warm:.2f} s"
            )


if __name__ == "__main__":
    main()
