"""Fast, faithful robot worlds for Gymnasium and PettingZoo.

Importing the package registers its ids. Numba, pygame and torch load only when they are needed.
"""

import importlib
from typing import TYPE_CHECKING, Any

from .errors import BotyardError
from .registry import register

if TYPE_CHECKING:
    from . import authoring, stages, training
    from .make import aec_env, level_stage, load_policy, make_batch, parallel_env
    from .training import evaluate, precompile

__version__ = "0.2.0"

__all__ = [
    "BotyardError",
    "aec_env",
    "authoring",
    "evaluate",
    "level_stage",
    "load_policy",
    "make_batch",
    "parallel_env",
    "precompile",
    "register",
    "stages",
    "training",
]


def __getattr__(name: str) -> Any:
    if name in ("authoring", "stages", "training"):
        return importlib.import_module(f".{name}", __name__)
    if name in __all__:
        home = ".training" if name in ("evaluate", "precompile") else ".make"
        return getattr(importlib.import_module(home, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
