"""Refusing the global random generators in a kernel. Numba's own follow no seed of ours."""

import dis
import inspect
import random
from collections.abc import Iterable, Iterator
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from ....errors import BotyardError
from .failures import placed
from .scope import Scope

ADVICE = (
    "does not follow the episode's seed; draw with uniform(rng), below(rng, n) or normal(rng) "
    "from botyard.authoring or, in a swarm behaviour, with sdk.chance or sdk.random_between"
)


def require_seeded(functions: Iterable[Any]) -> None:
    for function in filter(inspect.isfunction, map(inspect.unwrap, functions)):
        for line, name, value in _globals_used(function.__code__, Scope(function, {}).globals):
            is_draw = isinstance(
                getattr(value, "__self__", None), random.Random | np.random.RandomState
            )
            home = getattr(value, "__module__", None) or ""
            if is_draw or home.startswith("numpy.random"):
                raise BotyardError(placed(function, line, f"{name} {ADVICE}"))


def _globals_used(code: CodeType, names: dict[str, Any]) -> Iterator[tuple[int | None, str, Any]]:
    """Yield the line, the dotted name and the value of each global, and of what it leads to."""
    name, value = "", None
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF") and step.argval not in code.co_cellvars:
            name, value = step.argval, names.get(step.argval)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType):
            name, value = f"{name}.{step.argval}", getattr(value, step.argval, None)
        elif step.opname != "EXTENDED_ARG":
            value = None
        if value is not None:
            yield step.positions and step.positions.lineno, name, value
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _globals_used(inner, names)
