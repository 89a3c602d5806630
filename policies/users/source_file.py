"""Finding the agent in a Python file or a notebook."""

import hashlib
import os
import re
import sys
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from ...errors import BotyardError
from ...scripted.baseline import Baseline
from ...stages.files import MAX_BYTES, read_text
from .notebook import run_notebook

SOURCE_SUFFIXES = (".py", ".ipynb")
#: A `# coding:` line, in one of the two places where Python looks, that names other than UTF-8.
OTHER_CODING = re.compile(rb"(?i)(?:[ \t\f]*(?:#.*)?\r?\n)?[ \t\f]*#.*?coding[:=][ \t]*+(?!utf)")


def is_source_file(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() in SOURCE_SUFFIXES and not os.path.isdir(path)  # noqa: PTH112


def agent_in(path: Path) -> Any:
    """Run a file, and return its `Agent`, or else the one agent class that it defines.

    An `Agent` that was imported, or that a notebook began with, may be a starter to build on.
    """
    is_notebook, module = path.suffix.lower() == ".ipynb", _new_module(path)
    if is_notebook:
        run_notebook(path, module)
    else:
        exec(_compiled(path), vars(module))
    agents = {
        value
        for value in vars(module).values()
        if isinstance(value, type) and value.__module__ == module.__name__
        if hasattr(value, "act") or hasattr(value, "predict") or issubclass(value, Baseline)
    }
    if (named := getattr(module, "Agent", None)) is not None:
        is_starter = isinstance(named, type) and named.__name__ == "Agent"
        is_imported = isinstance(named, type) and named.__module__ != module.__name__
        heirs = {agent for agent in agents if named in agent.__mro__[1:]}
        if heirs and (is_imported or (is_starter and is_notebook)):
            agents = heirs - {base for heir in heirs for base in heir.__mro__[1:]}
        elif not (is_starter and is_imported and any(hasattr(each, "act") for each in agents)):
            return named
    if len(agents) == 1:
        return agents.pop()
    if agents:
        names = ", ".join(sorted(agent.__name__ for agent in agents))
        raise BotyardError(f"{path}: has several agents ({names}); name the one to play Agent")
    raise BotyardError(f"{path}: has no agent; write a class with the method act(self, percepts)")


def _new_module(path: Path) -> ModuleType:
    """The module gets a name of its own, since the file may be `random.py` or `Ann Lee.py`."""
    module = ModuleType(f"agent_{hashlib.sha256(os.fsencode(path.absolute())).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    cloudpickle.register_pickle_by_value(module)  # a worker could not import it by that name
    if (folder := str(path.absolute().parent)) not in sys.path:
        sys.path.append(folder)  # for the modules beside it; last, so that they hide no library
    return module


def _compiled(path: Path) -> CodeType:
    """Read a file as Python does or, failing that, as any of our text files, such as UTF-16."""
    data = b""
    try:
        if path.is_file() and path.stat().st_size <= MAX_BYTES:
            return compile(data := path.read_bytes(), str(path), "exec")
    except (OSError, SyntaxError, ValueError):
        if OTHER_CODING.match(data):
            raise
    return compile(read_text(path), str(path), "exec")
