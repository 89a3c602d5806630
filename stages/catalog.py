"""Reading and writing a stage of any world."""

import os
from pathlib import Path
from typing import Any

from ..errors import BotyardError, brief, unknown
from .files import new_file, read_text
from .kind import TEXT, StageKind, locate
from .maze import MAZES
from .swarm import ARENAS
from .wumpus import CAVES

KINDS: tuple[StageKind[Any], ...] = (MAZES, CAVES, ARENAS)


def read_stage(stage: str | os.PathLike[str]) -> Any:
    """Read a stage of any world, as a `Cave`, an `Arena` or a `Maze`.

    The suffix says which world a `.wwf` or `.wbt` file is for. For other files, the contents do.

    Args:
        stage: A bundled stage's name, or the path of a file. A bundled name wins over a file of
            that name, which `./name` still reaches.
    """
    path = locate(stage, {name: file for kind in KINDS for name, file in kind.bundled().items()})
    for kind in KINDS:
        if path.suffix.lower() in kind.formats.keys() - {TEXT}:
            return kind.read(path)
    text = read_text(path)
    if not text.strip():
        raise BotyardError(f"{path}: the file is empty")
    kind = next((kind for kind in KINDS if kind.recognises(text)), CAVES)
    return kind.formats[TEXT].parse(text, str(path))


def write_stage(stage: Any, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Write a stage to a file, whole or not at all.

    Args:
        stage: A `Cave`, an `Arena` or a `Maze`.
        path: The file. Its suffix names the format: `.txt` for any stage, `.wwf` for a cave, or
            `.wbt` for a maze. Missing folders are made.
        overwrite: Whether to replace an existing file. Without it, one is an error.
    """
    path, formats = Path(path), kind_of(stage).formats
    if path.suffix.lower() not in formats:
        raise unknown("suffix", path.suffix, formats)
    text = formats[path.suffix.lower()].dump(stage)
    with new_file(path, overwrite) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def kind_of(stage: Any) -> StageKind[Any]:
    for kind in KINDS:
        if isinstance(stage, kind.stage_type):
            return kind
    raise BotyardError(f"{brief(stage)} is not a stage")


def is_bundled(stage: object) -> bool:
    return isinstance(stage, str) and any(stage in kind.bundled() for kind in KINDS)


def is_stage_file(path: Path) -> bool:
    """Whether a file in a folder of stages is one, by its suffix. Hidden files are not."""
    has_suffix = any(path.suffix.lower() in kind.formats for kind in KINDS)
    return has_suffix and not path.name.startswith(".") and path.is_file()
