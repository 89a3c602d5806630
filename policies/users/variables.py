"""The variables outside `self` that a user's agent reads, and a copy of them for each episode.

They are the globals, closures, defaults and class attributes that its own code can reach. If they
were shared, a score would depend on which other episodes and seats are played beside it.
"""

import contextlib
import copy
import dis
import functools
import hashlib
import io
import itertools
import pickle
import queue
import sys
from collections import deque
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType, GeneratorType, MethodType, ModuleType
from types import SimpleNamespace as Namespace
from typing import Any, NamedTuple

import numpy as np

from ...errors import LIBRARIES, BotyardError
from .copies import GENERATORS, holds_weights, reseed

#: Copying more than this for each episode would be slow, so a larger value must stay as it is.
MOST_BYTES = 200_000
CHECKED_CALLS = frozenset(3**power for power in range(20))
DATA = (list, dict, set, tuple, deque, bytearray, np.ndarray, Namespace, queue.Queue)
ITERATORS: Any = (type(iter([0])), type(iter((0,))), itertools.cycle, itertools.count)
CONSTANTS = (type(None), bool, int, float, str, bytes)
#: A variable that is only filled, by these or by item, is a log. It cannot affect play, and stays
#: shared.
LOGGING = ("append", "extend", "add", "update", "setdefault")
LOADS = ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")
STORES = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")
UNSET = object()


class Variable(NamedTuple):
    #: A function's globals, a closure's cell, or a module, class or function.
    owner: Any
    name: str

    def get(self) -> Any:
        if isinstance(self.owner, CellType):
            with contextlib.suppress(ValueError):
                return self.owner.cell_contents
            return UNSET
        if self.name in ("__defaults__", "__kwdefaults__"):
            return getattr(self.owner, self.name)
        names = self.owner if isinstance(self.owner, dict) else vars(self.owner)
        return names.get(self.name, UNSET)

    def set(self, value: Any) -> None:
        name = "cell_contents" if isinstance(self.owner, CellType) else self.name
        if not isinstance(self.owner, dict):
            delattr(self.owner, name) if value is UNSET else setattr(self.owner, name, value)
        elif value is UNSET:
            del self.owner[name]
        else:
            self.owner[name] = value


class Variables:
    """Finds an agent's variables. The user's own values are never changed by play."""

    def __init__(self, name: str, source: Any) -> None:
        self._name, self._source = name, source
        self._calls = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Variables, (self._name, self._source)

    def fresh(self, seed: int | None) -> dict[int, Any]:
        """Copy the variables as they are now, by their places. Random generators are reseeded."""
        values = {at: value for at, v in enumerate(self._small) if (value := v.get()) is not UNSET}
        if not values:
            return {}
        data, outside = self._pickled(values)
        seeds = np.random.default_rng(seed)
        for place, part in enumerate(outside):
            if isinstance(part, GENERATORS):
                outside[place] = copy.deepcopy(part)
                reseed(outside[place], seeds)
        unpickler = _Unpickler(io.BytesIO(data))
        unpickler.outside = outside
        return unpickler.load()

    @contextlib.contextmanager
    def replaced_by(self, values: dict[int, Any]) -> Iterator[None]:
        """Put an episode's values in place for a while, and keep in them what the agent leaves."""
        originals = _exchange(self._small, values)
        try:
            yield
        finally:
            left = _exchange(self._small, originals)
            values.clear()
            values.update(left)

    @contextlib.contextmanager
    def large_ones_unchanged(self) -> Iterator[None]:
        """Refuse an agent that writes to a value too large to copy. Looking is slow, so is rare."""
        self._calls += 1
        large = self._found[1] if self._calls in CHECKED_CALLS else []
        before = list(map(self._digest, large))
        yield
        for variable, digest in zip(large, before):
            if self._digest(variable) != digest:
                raise BotyardError(
                    f"the policy {self._name} changes {variable.name}, which is too large to copy "
                    "for each episode, so all episodes would share it; keep it in self"
                )

    @property
    def _small(self) -> list[Variable]:
        return self._found[0]

    def _digest(self, variable: Variable) -> bytes:
        try:
            data = pickle.dumps(variable.get())  # far quicker, for plain data
        except (pickle.PicklingError, AttributeError, TypeError):
            data = self._pickled(variable.get())[0]
        return hashlib.sha256(data).digest()

    def _pickled(self, value: Any) -> tuple[bytes, list[Any]]:
        """Return a value's data, and the objects in it that are not data."""
        pickler = _Pickler(file := io.BytesIO())
        pickler.outside, pickler.is_users = {}, self._is_users
        pickler.dump(value)
        return file.getvalue(), [part for _, part in pickler.outside.values()]

    def _is_users(self, value: Any) -> bool:
        """Whether a function, class or module is the user's, and not a library's."""
        name = value.__name__ if isinstance(value, ModuleType) else value.__module__ or ""
        package, source = name.partition(".")[0], self._source
        if package in sys.stdlib_module_names or package == "botyard":
            return package == "__main__"
        own = getattr(source, "__module__", None) or type(source).__module__
        path = getattr(sys.modules.get(name), "__file__", None) or ""
        return package == own.partition(".")[0] or not path.startswith(LIBRARIES)

    @functools.cached_property
    def _found(self) -> tuple[list[Variable], list[Variable]]:
        """The variables that are copied, and those that are too large for that."""
        reach = _Reach(self)
        small, large = list[Variable](), list[Variable]()
        for variable in reach.variables.values():
            value = variable.get()
            if isinstance(value, GeneratorType):
                raise BotyardError(
                    f"the policy {self._name} reads the generator {variable.name}, which all "
                    "episodes would share; make it in __init__, and keep it in self"
                )
            is_data = isinstance(value, GENERATORS) or _is_data(value, self._is_users)
            if variable.name in reach.read and (is_data or variable.name in reach.written):
                is_large = len(self._pickled(value)[0]) > MOST_BYTES
                (large if is_large else small).append(variable)
        return small, large


class _Reach:
    """Follows the names in an agent's code, through the user's functions, classes and modules."""

    def __init__(self, of: Variables) -> None:
        self._of = of
        self.variables: dict[tuple[int, str], Variable] = {}
        self.read, self.written = {"__defaults__", "__kwdefaults__", "explain"}, set[str]()
        self._seen: dict[int, Any] = {}
        self._owners: list[Any] = []
        #: Attributes that are set on something named, and so may not exist yet.
        self._created: set[str] = set()
        self._follow(of._source)
        count = -1
        while count < (count := len(self.variables)):
            for owner in list(self._owners):
                for name in sorted(vars(owner).keys() & self.read | self._created):
                    if not name.startswith("__"):
                        self._add(vars(owner) if isinstance(owner, ModuleType) else owner, name)

    def _add(self, owner: Any, name: str) -> None:
        if (id(owner), name) not in self.variables:
            self.variables[id(owner), name] = variable = Variable(owner, name)
            self._follow(variable.get())

    def _follow(self, value: Any) -> None:
        if id(value) in self._seen or isinstance(value, CONSTANTS):
            return
        self._seen[id(value)], parts = value, []
        if isinstance(value, type | ModuleType | FunctionType) and self._of._is_users(value):
            self._owners.append(value)
            if isinstance(value, type):
                parts = [*value.__bases__, *filter(_is_code, vars(value).values())]
        if isinstance(value, FunctionType) and value in self._owners:
            self._read_function(value)
        elif isinstance(value, MethodType):
            parts = [value.__func__, value.__self__]
        elif isinstance(value, functools.partial):
            parts = [value.func, value.args, value.keywords]
        elif isinstance(value, property):
            parts = [value.fget, value.fset]
        elif _is_data(value, self._of._is_users):
            parts = [type(value), *getattr(value, "__dict__", {}).values()]
            with contextlib.suppress(Exception):  # a user's object can fail to copy in any way
                parts = self._of._pickled(value)[1]
        elif _is_code(value) and not isinstance(value, type):
            parts = [type(value), getattr(value, "__wrapped__", None)]
        for part in parts:
            self._follow(part)

    def _read_function(self, function: FunctionType) -> None:
        steps = [step for step in _instructions(function.__code__) if step.opname != "EXTENDED_ARG"]
        dropped = {_start(step) for step in steps if step.opname == "POP_TOP"}
        filled = {_start(step) for step in steps if step.opname == "STORE_SUBSCR"}
        for last, step, following in zip(steps, steps[1:], steps[2:]):
            is_logging = following.argval in LOGGING and _start(step) in dropped
            is_logging |= _start(step) in filled
            if step.opname in LOADS and not is_logging:
                self.read.add(step.argval)
            elif step.opname in STORES:
                self.written.add(step.argval)
            if step.opname == "STORE_ATTR" and last.opname in LOADS[:2]:
                self._created.add(step.argval)
            elif step.opname in ("LOAD_GLOBAL", "STORE_GLOBAL"):
                self._add(function.__globals__, step.argval)
            elif step.opname == "IMPORT_NAME":
                self._follow(sys.modules.get(step.argval))
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            self._add(cell, name)
        for name in ("__defaults__", "__kwdefaults__"):
            self._add(function, name)


class _Pickler(pickle.Pickler):
    """Copies data, and refers to all else: code, models, envs and handles."""

    outside: dict[int, tuple[int, Any]]
    is_users: Any

    def persistent_id(self, value: Any) -> int | None:
        if type(value) in CONSTANTS or isinstance(value, pickle.PickleBuffer | np.generic):
            return None
        if _is_data(value, self.is_users):
            return None
        return self.outside.setdefault(id(value), (len(self.outside), value))[0]


class _Unpickler(pickle.Unpickler):
    outside: list[Any]

    def persistent_load(self, place: int) -> Any:
        return self.outside[place]


def _is_data(value: Any, is_users: Any) -> bool:
    if isinstance(value, (*DATA, *ITERATORS)):
        return True
    return not isinstance(value, type) and is_users(type(value)) and not holds_weights(value)


def _is_code(value: Any) -> bool:
    return callable(value) or isinstance(value, classmethod | property)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


def _start(step: dis.Instruction) -> Any:
    """Where its expression begins. A statement shares that with its first name."""
    return step.positions and (step.positions.lineno, step.positions.col_offset)


def _exchange(variables: list[Variable], values: dict[int, Any]) -> dict[int, Any]:
    """Give the variables some values, and return those that they had."""
    had = {}
    for place, variable in enumerate(variables):
        if (old := variable.get()) is not UNSET:
            had[place] = old
        if (new := values.get(place, UNSET)) is not old:
            variable.set(new)
    return had
