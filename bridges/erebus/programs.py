"""From the controller that a user names to the way to start it."""

import os
import shutil
import subprocess
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from ...envs.core.folders import private_temporary_folder
from ...errors import BotyardError
from .cpp.build import HEADER_SUFFIXES, SUFFIXES, build
from .python.controller.script import LIBRARY

OLDEST_PYTHON = (3, 9)
#: The first entry of the path would be the team's folder, where it may have a `queue.py`.
LAUNCH = (
    "import sys; sys.path[:] = [sys.argv.pop(1), *filter(None, sys.path)]; "
    "from controller.script import main; main()"
)
VERSION_CHECK = f"import sys; sys.stdout.write(str(sys.version_info >= {OLDEST_PYTHON}))"


class Program(NamedTuple):
    #: The script, source, folder of sources or built program.
    path: Path
    #: What starts it in a process of its own. With none, a script runs in the game's process.
    command: tuple[str, ...] = ()

    @property
    def folder(self) -> Path:
        return self.path if self.path.is_dir() else self.path.parent


def prepare(
    controller: Path, python: str | None = None, excluded: Collection[Path] = ()
) -> Program:
    """Tell what kind of controller this is, and build it if it is C++."""
    path = controller.absolute()
    if not os.path.exists(path):  # noqa: PTH110  # never raises
        raise BotyardError(f"{controller}: no such file")
    if is_script(path):
        launch = (_interpreter(python), "-c", LAUNCH, str(LIBRARY), str(path)) if python else ()
        return Program(path, launch)
    if python:
        raise BotyardError(f"--python is for Python scripts, and {controller} is not one")
    if not _is_source(path):
        return Program(path, (str(path),))
    try:
        program = build(path, private_temporary_folder() / "controllers", excluded)
        return Program(path, (str(program),))
    except OSError as error:
        raise BotyardError(f"cannot build {controller}: {error}") from None


def is_script(path: Path) -> bool:
    return not _is_source(path) and not _is_built(path)


def _is_source(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in SUFFIXES


def _is_built(path: Path) -> bool:
    """Whether a file is a compiled program, or a shell script that may start one."""
    if path.suffix.lower() in HEADER_SUFFIXES:
        raise BotyardError(f"{path} is a header; give the source with main(), or its folder")
    try:
        with path.open("rb") as file:
            start = file.read(1024)
    except OSError as error:
        raise BotyardError(f"{path}: {error.strerror}") from None
    is_shell = start.startswith(b"#!") and b"python" not in start.partition(b"\n")[0]
    return path.suffix.lower() != ".py" and (b"\0" in start or is_shell)


def _interpreter(python: str) -> str:
    if not (found := shutil.which(python)):
        raise BotyardError(f"cannot start {python}: there is no such program")
    try:
        ran = subprocess.run(
            [found, "-S", "-c", VERSION_CHECK], stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError as error:
        raise BotyardError(f"cannot start {python}: {error.strerror}") from None
    if ran.stdout != b"True":
        raise BotyardError("{} is not Python {}.{} or later".format(python, *OLDEST_PYTHON))
    return str(Path(found).absolute())  # not resolved, which would leave a virtual environment
