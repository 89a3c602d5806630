"""Make the pictures in docs/images again: all of them, or those that are named.

    python scripts/pictures.py
    python scripts/pictures.py wumpus.gif Maze-v0 "envs/*.png"

A name is a path under docs/images, a pattern of such paths, or an id for its GIF and its thumbnail.
Every id of the registry has those two, so a new one needs no line here.
"""

import argparse
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path

import screenshots
from filming import Film, frames_of, thumbnail, write_gif, write_png, write_story
from PIL import Image
from workspace import ROOT

from botyard.envs.core.records import Array
from botyard.registry import TASKS, short_id

FULL_MATCH = Film(seeds=2, steps=50, part="end", fps=10, colours=32, still_at=0.7)
#: How to film an id, by the longest of these with which it begins.
STYLES = {
    "": Film(),
    "Wumpus": Film(seeds=32, steps=50, fps=6),
    "WumpusTextbook": Film(seeds=32, steps=24, fps=3),
    "NanoBot": Film(seeds=32, steps=24, fps=3),
    "NanoBotDrive": Film(steps=2500, most_frames=70),
    "Swarm": Film(steps=700, part="end", most_frames=35, fps=5),
    "SwarmStreet-v0": Film(steps=700, most_frames=65),
    "SwarmWander": Film(seeds=4, most_frames=25, fps=5),
    "SwarmAggregate": Film(seeds=8, most_frames=20, fps=3, colours=64),
    "Maze": Film(seeds=8, steps=150, most_frames=45, fps=4),
    "Maze-": Film(seeds=8, steps=150, most_frames=85, fps=6),
    "MazeCamera": Film(seeds=8, steps=56, part="start", fps=4, colours=64, still_at=0.8),
    "Rollerslam": Film(seeds=8, steps=80, part="end", most_frames=80, fps=10, still_at=0.7),
    "Rollerslam-": FULL_MATCH,
    "RollerslamTeam": FULL_MATCH,
    "RollerslamLap": Film(steps=400, most_frames=70, fps=10, still_at=0.7),
}
CLOSE_UP = {"view": "3d", "camera": [640, -560, 860], "look_at": [500, 410, 0]}


def film_of(env_id: str, **changes: object) -> Film:
    style = STYLES[max((start for start in STYLES if env_id.startswith(start)), key=len)]
    return style._replace(env_id=env_id, **changes)


def table() -> dict[str, Callable[[Path], None]]:
    """Return what writes each picture, by its path under docs/images."""
    street_3d = film_of("SwarmStreet-v1", options=CLOSE_UP, most_frames=70, fps=8, colours=96)
    pictures = {
        "wumpus.gif": write_story,
        "swarm.gif": gif(film_of("SwarmStreet-v0")),
        "swarm-3d.gif": gif(street_3d),
        "swarm-3d.png": still(street_3d),
        "maze.gif": gif(film_of("Maze-v0")),
        "rollerslam.gif": gif(film_of("Rollerslam-v0")),
        "rollerslam.png": still(film_of("Rollerslam-v0", reasoning=True, still_at=0.3)),
        "nanobot.png": still(film_of("NanoBotDrive-v0", still_at=0.8)),
        "swarm-decide.png": still(film_of("SwarmDecide-v0")),
        "swarm-street.png": still(film_of("SwarmStreet-v1")),
        "play.png": screenshot(screenshots.play),
        "settings.png": screenshot(screenshots.settings),
        "replay.png": screenshot(screenshots.replay),
        "viewer.png": screenshot(screenshots.viewer),
        "erebus-replay.png": screenshot(screenshots.erebus_replay),
        "erebus-map.png": screenshot(screenshots.erebus_map),
    }
    for env_id in map(short_id, TASKS):
        pictures[f"envs/{env_id}.gif"] = gif(film_of(env_id))
        pictures[f"envs/{env_id}.png"] = still(film_of(env_id), thumbnail)
    for suffix in (".gif", ".png"):  # the text cave is the textbook's, and shows as that
        pictures[f"envs/WumpusText-v0{suffix}"] = pictures[f"envs/WumpusTextbook-v0{suffix}"]
    return pictures


_last: dict[str, list[Array]] = {}


def frames(film: Film) -> list[Array]:
    """The last film's frames are kept, since a GIF and its still come one after the other."""
    if repr(film) not in _last:
        _last.clear()
        _last[repr(film)] = frames_of(film)
    return _last[repr(film)]


def gif(film: Film) -> Callable[[Path], None]:
    return lambda path: write_gif(frames(film), path, film.fps, film.colours)


def still(
    film: Film, shape: Callable[[Array], Image.Image] = Image.fromarray
) -> Callable[[Path], None]:
    def write(path: Path) -> None:
        shown = frames(film)
        write_png(shape(shown[round(film.still_at * (len(shown) - 1))]), path)

    return write


def screenshot(take: Callable[[], Image.Image]) -> Callable[[Path], None]:
    return lambda path: write_png(take(), path)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", default=["*"], metavar="NAME")
    parser.add_argument("--folder", type=Path, default=ROOT / "docs" / "images")
    arguments, pictures, chosen = parser.parse_args(), table(), []
    for name in arguments.names:
        found = [p for p in pictures if fnmatchcase(p, name) or fnmatchcase(p, f"envs/{name}.*")]
        chosen += found or parser.error(f"no picture is called {name}: {', '.join(pictures)}")
    for name in dict.fromkeys(chosen):
        path = arguments.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        pictures[name](path)
        print(f"{path}: {path.stat().st_size // 1000} kB", flush=True)


if __name__ == "__main__":
    main()
