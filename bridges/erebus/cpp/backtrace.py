"""The stack that `Crash.hpp` wrote as a program died, as functions, files and lines."""

import itertools
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

#: Names the file for the stack.
STACK_VARIABLE = "BOTYARD_EREBUS_STACK"
LONGEST_NAME = 160


class Frame(NamedTuple):
    function: str
    #: `file:line`, or "" if the program was built without `-g`.
    place: str


def read_stack(stack: Path, folder: Path) -> list[Frame]:
    """Return the calls, innermost first, but those in shared libraries.

    Args:
        stack: The file, which a program that did not crash has not made.
        folder: Where the program ran. Files below it are named from there.
    """
    lines = os.fsdecode(stack.read_bytes()).splitlines() if stack.exists() else []
    frames = []
    for program, run in itertools.groupby(lines, lambda line: line.partition(" ")[2]):
        if not re.search(r"\.so(\.\d+)*$", program):
            frames += _look_up(program, [line.partition(" ")[0] for line in run], folder)
    return [frame for frame in frames if frame.function != "_start"]


def _look_up(program: str, addresses: list[str], folder: Path) -> list[Frame]:
    if not shutil.which("addr2line"):
        return [Frame(f"0x{at} in {program}, which addr2line would name", "") for at in addresses]
    command = ["addr2line", "--functions", "--demangle", "--inlines", "-e", program, *addresses]
    lines = os.fsdecode(subprocess.run(command, cwd=folder, capture_output=True).stdout).split("\n")
    frames = []
    for function, where in zip(lines[::2], lines[1::2]):
        found = re.match(r"(.*:[1-9]\d*)( \(|$)", where)
        place = os.path.normpath(found[1]) if found else ""
        for home in (folder, folder.resolve()):
            place = place.removeprefix(f"{home}{os.sep}")
        frames.append(Frame(function, place))
    return frames


def format_stack(frames: list[Frame]) -> str:
    lines = ["Backtrace (most recent call first):"]
    for (function, place), same in itertools.groupby(frames):
        name = function if len(function) <= LONGEST_NAME else f"{function[:LONGEST_NAME]}..."
        times = f" ({count} times)" if (count := len(list(same))) > 1 else ""
        lines.append(f"  {place} in {name}{times}" if place else f"  {name}{times}")
    if not any(frame.place for frame in frames):
        lines.append("Build with -g to see files and lines.")
    return "\n".join(lines)


def own_place(frames: list[Frame]) -> str:
    """The innermost line that is in the team's folder, or ""."""
    places = (frame.place for frame in frames if frame.place)
    return next((place for place in places if not Path(place).is_absolute()), "")
