"""Install the last commit in every way that we support, and use it from another folder.

For each Python, with the oldest and with the newest dependencies that setup.cfg allows, a venv
without extras gets the wheel, the sdist and a git URL in turn. Each install is made read-only, and
is used with no display. The first is also started by several processes at once, on a cold cache.
"""

import argparse
import configparser
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
AT_ONCE = 3
QUICKSTART = (ROOT / "examples" / "quickstart.py").read_text(encoding="utf-8")
READ_ONLY = """import botyard, pathlib
try: pathlib.Path(botyard.__file__).with_name("probe").touch()
except PermissionError: pass
else: raise SystemExit("the install can be written to")"""
PLAY = """import botyard, gymnasium, importlib.util, sys
assert not importlib.util.find_spec("torch")
for env_id in sys.argv[1:]:
    env = gymnasium.make(f"botyard/{env_id}", render_mode="rgb_array")
    action, _ = botyard.load_policy("pretrained", env).predict(env.reset(seed=0)[0])
    env.step(action)
    assert env.render().ndim == 3"""
WORLDS = ["Wumpus-v0", "SwarmWander-v0", "Maze-v0", "Rollerslam-v0"]


def oldest_dependencies() -> list[str]:
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg", encoding="utf-8")
    lines = setup["options"]["install_requires"].splitlines()
    return [re.sub(r">=([\d.]+).*", r"==\1", line) for line in lines if ">=" in line]


def run(*command: object, **settings: object) -> None:
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **settings)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))}\n{result.stdout}{result.stderr}")


def build_sources(folder: Path) -> dict[str, str]:
    run("git", "clone", "-q", ROOT, folder / "clone")
    run(sys.executable, "-m", "build", "--outdir", folder, folder / "clone")
    wheel, sdist = (str(next(folder.glob(pattern))) for pattern in ("*.whl", "*.tar.gz"))
    return {"wheel": wheel, "sdist": sdist, "git URL": f"git+{(folder / 'clone').as_uri()}"}


def set_writable(folder: Path, is_writable: bool) -> None:
    for path in [folder, *folder.rglob("*")]:
        mode = path.stat().st_mode
        path.chmod(mode | 0o200 if is_writable else mode & ~0o222)


def use(python: Path, home: Path, is_first: bool) -> None:
    """As a user with a home of their own and no display."""
    # Root would write to a read-only folder all the same, unless it gives up that right.
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    user = [*["setpriv", "--bounding-set=-dac_override"] * is_root, python]
    dropped = ("DISPLAY", "WAYLAND_", "PYTHON", "NUMBA_", "SDL_", "XDG_")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    settings = {"cwd": home, "env": variables | {"HOME": str(home)}}
    if os.name != "nt":  # there, a folder's read-only flag does not keep files out
        run(*user, "-c", READ_ONLY, **settings)
    starts = [
        subprocess.Popen([*user, "-c", QUICKSTART], stdout=subprocess.DEVNULL, **settings)
        for _ in range(AT_ONCE if is_first else 1)
    ]
    if any([process.wait() for process in starts]):  # noqa: C419  # wait for all
        sys.exit("the first example failed")
    run(*user, "-c", PLAY, *(WORLDS if is_first else WORLDS[:1]), **settings)
    run(*user, "-m", "botyard", "record", "Wumpus-v0", "--out=a.gif", "--overwrite", **settings)


def try_venv(base: str, pins: list[str], sources: dict[str, str], folder: Path) -> None:
    run(base, "-m", "venv", folder / "venv")
    python = folder / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    (folder / "home").mkdir()
    for number, (label, source) in enumerate(sources.items()):
        run(python, "-m", "pip", "uninstall", "-qy", "botyard")
        run(python, "-m", "pip", "install", "-q", source, *pins)
        package = next((folder / "venv").glob("**/site-packages/botyard"))
        set_writable(package, False)
        try:
            use(python, folder / "home", is_first=number == 0)
        finally:
            set_writable(package, True)
        print(f"{base}, {'oldest' if pins else 'newest'} dependencies, {label}: works", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="*", default=["python3.11", "python3.13"])
    pythons = parser.parse_args().pythons
    for missing in (python for python in pythons if not shutil.which(python)):
        parser.error(f"{missing} is not on the path; name the interpreters to try")
    with tempfile.TemporaryDirectory() as name:
        sources = build_sources(Path(name))
        for python in pythons:
            for pins in (oldest_dependencies(), []):
                with tempfile.TemporaryDirectory() as folder:
                    try_venv(python, pins, sources, Path(folder))


if __name__ == "__main__":
    main()
