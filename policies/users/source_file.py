"""Finding the agent in a Python file."""

import hashlib
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from ...errors import BotyardError
from ...scripted.baseline import Baseline
from ...stages.files import read_text


def is_source_file(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == ".py" and not os.path.isdir(path)  # noqa: PTH112


def agent_in(path: Path) -> Any:
    """Run a file, and return its `Agent`, or else the one agent class that it defines."""
    module = _imported(path)
    if hasattr(module, "Agent"):
        return module.Agent
    agents = {
        value
        for value in vars(module).values()
        if isinstance(value, type) and value.__module__ == module.__name__
        if hasattr(value, "act") or hasattr(value, "predict") or issubclass(value, Baseline)
    }
    if len(agents) == 1:
        return agents.pop()
    if agents:
        names = ", ".join(sorted(agent.__name__ for agent in agents))
        raise BotyardError(f"{path}: has several agents ({names}); name the one to play Agent")
    raise BotyardError(f"{path}: has no agent; write a class with the method act(self, percepts)")


def _imported(path: Path) -> ModuleType:
    """The module gets a name of its own, since the file may be `random.py` or `Ann Lee.py`."""
    code = compile(read_text(path), str(path), "exec")
    module = ModuleType(f"agent_{hashlib.sha256(os.fsencode(path.absolute())).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    cloudpickle.register_pickle_by_value(module)  # a worker could not import it by that name
    if (folder := str(path.absolute().parent)) not in sys.path:
        sys.path.append(folder)  # for the modules beside it; last, so that they hide no library
    exec(code, vars(module))
    return module
