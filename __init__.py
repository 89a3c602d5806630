"""Fast, faithful robot worlds for Gymnasium and PettingZoo.

Importing the package registers its ids. Numba, pygame and torch load only when they are needed.
"""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from . import tasks as _tasks  # noqa: F401  # registers the bundled ids
from .errors import BotyardError, PolicyError
from .registry import register
from .version import __version__ as __version__

if TYPE_CHECKING:
    from . import authoring, maze, rollerslam, stages, swarm, training, wumpus
    from .classroom.grading import grade
    from .envs.core.render.explanation import Explanation
    from .make import aec_env, level_stage, load_policy, make_batch, parallel_env
    from .training import evaluate, precompile, record

__all__ = [
    "BotyardError",
    "Explanation",
    "PolicyError",
    "aec_env",
    "authoring",
    "evaluate",
    "grade",
    "level_stage",
    "load_policy",
    "make_batch",
    "maze",
    "parallel_env",
    "precompile",
    "record",
    "register",
    "rollerslam",
    "stages",
    "swarm",
    "training",
    "wumpus",
]


def __getattr__(name: str) -> Any:
    if name in ("authoring", "maze", "rollerslam", "stages", "swarm", "training", "wumpus"):
        return importlib.import_module(f".{name}", __name__)
    if name == "grade":
        return importlib.import_module(".classroom.grading", __name__).grade
    if name == "Explanation":
        return importlib.import_module(".envs.core.render.explanation", __name__).Explanation
    if name in __all__:
        home = ".training" if name in ("evaluate", "precompile", "record") else ".make"
        return getattr(importlib.import_module(home, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    from .classroom.jupyter import add_displays as _add_displays

    _add_displays(_shell)
