"""All the code and constants that a loop can reach, and whether they have changed.

Numba freezes the constants that a function reads, and keeps what it has compiled for as long as the
process lasts. So when one changes, what was compiled from the old value has to be forgotten.
"""

import ast
import enum
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher
from numba.core.registry import cpu_target
from numba.core.typing.templates import builtin_registry
from numba.np.ufunc.dufunc import DUFunc

from ....errors import BotyardError
from .checks import is_users

STANDARD_LIBRARY = str(Path(os.__file__).parent) + os.sep
COMPILER = [path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))]

#: Each function that a loop of this process has reached: its digest and its callees at the time.
_as_compiled: dict[Any, tuple[str, list[Any]]] = {}


class Sources:
    """The functions that some kernels reach, as they are now."""

    def __init__(self, *roots: Any) -> None:
        cpu_target.typing_context.refresh()
        self._methods = _overloaded_methods()
        self._functions: dict[Any, tuple[str, list[Any]]] = {}
        reached: list[Any] = []
        parts = [*COMPILER, *_describe(roots, reached)]
        for function in reached:
            if function not in self._functions:
                summary, callees = self._functions[function] = self._read(function)
                reached += callees
                parts += [summary, *(str(reached.index(callee)) for callee in callees)]
        self.users = [function for function in self._functions if is_users(function)]
        self.fingerprint = digest(parts)

    def has_users_code_changed(self) -> bool:
        return any(self._read(function) != self._functions[function] for function in self.users)

    def forget_outdated_code(self) -> None:
        """Make Numba compile anew whatever it may have compiled from other code or constants."""
        known = self._functions.keys() & _as_compiled.keys()
        changed = [each for each in known if _as_compiled[each] != self._functions[each]]
        for function in changed:
            if isinstance(function, DUFunc):
                raise BotyardError(
                    f"{function.__name__} reads a value that has changed since @vectorize compiled "
                    "it; define it again, restart Python, or make it a @kernel"
                )
        # The user may have had a function compiled before any loop reached it.
        outdated = [function for function in self.users if function not in _as_compiled]
        if changed:  # their callers are outdated too, also those that this loop does not reach
            outdated += [each for each in _as_compiled if not isinstance(each, DUFunc)]
        _forget(outdated)
        _as_compiled.update(self._functions)

    def _read(self, function: Any) -> tuple[str, list[Any]]:
        """Return the digest of one function with its constants, and the functions that it uses."""
        callees: list[Any] = []
        if isinstance(function, DUFunc):
            signatures = function.types if function._frozen else ()
            return digest([Sources(function.__wrapped__).fingerprint, *signatures]), callees
        overloads = _overloads(function)
        options = {repr(overload._jit_options) for overload in overloads}
        parts = [*sorted(options), repr(getattr(function, "targetoptions", None))]
        used = [overload._overload_func for overload in overloads]
        used = [each for each in used if not _is_library(each.__globals__)]
        if not isinstance(function, FunctionType):  # such as one made by `njit`
            used += [function.__wrapped__, repr(getattr(function, "locals", None))]
        else:
            code, names = function.__code__, _names_in(function.__code__)
            used += [code, function.__defaults__, tuple((function.__kwdefaults__ or {}).items())]
            used += [cell.cell_contents for cell in function.__closure__ or ()]
            used += _look_up(names, function.__globals__)
            used += [method._overload_func for method in self._methods if method._attr in names]
            if is_users(function):  # its errors name its file and lines
                parts += [Path(code.co_filename).name, repr(list(code.co_lines()))]
                definition = getattr(function, "definition", None)
                parts.append(ast.dump(definition) if definition else "")
        return digest([*parts, *_describe(tuple(used), callees)]), callees


def digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def _describe(value: Any, callees: list[Any]) -> Iterator[str]:
    """Put a value in words. A function is only named, and is added to `callees`."""
    if _has_source(value):
        callees.append(value)
        yield value.__name__
    elif isinstance(value, CodeType):
        yield from (value.co_code.hex(), *value.co_names, *value.co_varnames)
        yield from _describe(value.co_consts, callees)
    elif isinstance(value, tuple):
        yield f"{getattr(value, '_fields', len(value))}"
        for item in value:
            yield from _describe(item, callees)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, enum.EnumType):
        yield repr(dict(value.__members__))
    elif callable(value):
        yield f"{getattr(value, '__name__', type(value))}{getattr(value, '_fields', '')}"
        yield from _describe(tuple(getattr(value, "_field_defaults", {}).items()), callees)
    else:
        yield repr(value)


def _has_source(value: Any) -> bool:
    """Whether it is a function of ours or a user's, plain or under one of Numba's decorators."""
    if callable(value) and not isinstance(value, FunctionType):
        value = getattr(value, "__wrapped__", None)
    return isinstance(value, FunctionType) and not _is_library(value.__globals__)


def _is_library(namespace: Mapping[str, Any]) -> bool:
    """Whether these are the globals of a module of Python, NumPy or Numba, or of this folder.

    The name alone does not tell: a user's file may be called `wave.py`.
    """
    name, file = str(namespace.get("__name__")).partition(".")[0], namespace.get("__file__") or ""
    is_pythons = not file.endswith(".py") or file.startswith(STANDARD_LIBRARY)
    is_compiler = name in ("numba", "numpy") or namespace.get("__package__") == __package__
    return is_compiler or (name in sys.stdlib_module_names and is_pythons)


def _overloads(function: Any) -> list[Any]:
    """Numba's record of each `@overload` of a function. A kernel's decorator makes one too."""
    templates = getattr(cpu_target.typing_context._lookup_global(function), "templates", ())
    return [template for template in templates if hasattr(template, "_overload_func")]


def _overloaded_methods() -> list[Any]:
    """The same for each `@overload_method` and `@overload_attribute` of a user's."""
    templates = (each for each in builtin_registry.attributes if hasattr(each, "_overload_func"))
    return [template for template in templates if _has_source(template._overload_func)]


def _forget(functions: list[Any]) -> None:
    for function in functions:
        _as_compiled.pop(function, None)
        for overload in _overloads(function):
            overload._impl_cache.clear()
        if isinstance(function, Dispatcher) and function._can_compile:
            function._reset_overloads()
    for function in reversed(functions):  # those that were given their types, callees first
        if isinstance(function, Dispatcher) and not function._can_compile:
            function.recompile()


def _names_in(code: CodeType) -> list[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [*code.co_names, *(name for constant in inner for name in _names_in(constant))]


def _look_up(names: list[str], namespace: dict[str, Any]) -> list[Any]:
    """Find the globals behind some names, also those spelt `module.name`."""
    found, namespaces = [], [namespace]
    for space in namespaces:
        for value in (space[name] for name in names if name in space):
            if not isinstance(value, ModuleType):
                found.append(value)
            elif _is_library(vars(value)):
                found.append(value.__name__)
            elif not any(vars(value) is known for known in namespaces):
                namespaces.append(vars(value))
    return found
