"""Checking what a user's policy returns, and finding the line that returned it."""

import ast
import inspect
import textwrap
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from ...envs.core.actions import bounds
from ...envs.core.records import Array
from ...envs.core.text import checked_reply
from ...envs.core.world import World
from ...errors import BotyardError, brief

PACKAGE = __name__.partition(".")[0]
MOST_NAMES = 20


class ReturnChecker:
    """Refuses what is no action, and also a flag or an enum that would only pass for one.

    Args:
        name: The policy's.
        world: The world in the policy's forms.
        function: What is called for an action.
    """

    def __init__(self, name: str, world: World[Any], function: Any) -> None:
        actions = world.action_set()
        self._name, self._world, self._space = name, world, actions.space
        self._low, self._high = bounds(actions.space)
        names = actions.form.names if actions.table is None else [actions.form.flat_names]
        self._names = dict(enumerate(names if actions.values is None else ()))
        self._returns = _returns_of(function)

    def __call__(self, result: Any, obs: Array) -> Array:
        parts = result if isinstance(result, list | tuple) else [result]
        if not self._is_in_space(result):
            raise self._refusal(result, "")
        for index, part in enumerate(() if isinstance(self._space, spaces.Box) else parts):
            if isinstance(part, bool | np.bool_) and self._high[index] - self._low[index] > 1:
                raise self._refusal(result, ", and true or false is no action")
            if isinstance(part, Enum) and self._is_misnamed(part, index, obs):
                meant = self._names[index][part.value]
                raise self._refusal(result, f", and that number is the action {meant}")
        return np.asarray(result)

    def reply(self, result: Any, text: str) -> str:
        """Check an answer to an observation in text."""
        try:
            return checked_reply(result)
        except BotyardError as error:
            raise BotyardError(f"the policy {self._name}: {error}{self._place(result)}") from None

    def _is_in_space(self, result: Any) -> bool:
        try:
            action = np.asarray(result)
        except ValueError:  # lists of unequal lengths
            return False
        if action.dtype.kind not in "iufb" or action.shape != self._space.shape:
            return False
        if isinstance(self._space, spaces.Box):
            return bool(np.isfinite(action).all())
        parts = zip(self._low, action.ravel().tolist(), self._high)
        return all(low <= part <= high and part % 1 == 0 for low, part, high in parts)

    def _is_misnamed(self, member: Enum, index: int, obs: Array) -> bool:
        """A user's own enum may call the actions what it likes."""
        names = self._names.get(index)
        if not names or not member.__module__.startswith(f"{PACKAGE}."):
            return False
        is_named = names[member.value] == member.name
        return not is_named and type(member) not in self._world.other_action_enums(obs)

    def _refusal(self, result: Any, reason: str) -> BotyardError:
        shown = f"{type(result).__name__}.{result.name}" if isinstance(result, Enum) else None
        text = (
            f"the policy {self._name} must map one observation to an action in {self._space}, "
            f"but returned {shown or brief(result)}{self._place(result)}{reason}"
        )
        names = self._names.get(0, ())
        if result is None:
            return BotyardError(f"{text}; every way through it must end in a return")
        if isinstance(self._space, spaces.Discrete) and 0 < len(names) <= MOST_NAMES:
            return BotyardError(f"{text}; the actions are {', '.join(names)}")
        if not isinstance(self._space, spaces.Discrete) and isinstance(result, Enum):
            return BotyardError(f"{text}, which is only one part of an action")
        return BotyardError(text)

    def _place(self, result: Any) -> str:
        """Name the one `return` that can have given this, or else the function's first line."""
        if self._returns is None:
            return ""
        file, first, returns = self._returns
        word = f".{result.name}" if isinstance(result, Enum) else repr(result)
        lines = [line for line, text in returns if text.endswith(word)]
        if not lines and result is not None:  # a constant, such as Action.MOVE, is not the one
            lines = [line for line, text in returns if not text.rpartition(".")[2].isupper()]
        return f" ({file}, line {lines[0] if len(lines) == 1 else first})"


def _returns_of(function: Any) -> tuple[str, int, list[tuple[int, str]]] | None:
    """Return a function's file and first line, and the line and the value of each `return`."""
    try:
        lines, first = inspect.getsourcelines(function)
        tree = ast.parse(textwrap.dedent("".join(lines)))
    except (OSError, TypeError, SyntaxError):  # it has no source, or is a lambda in a longer call
        return None
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Return))
    returns = [(first + n.lineno - 1, ast.unparse(n.value or ast.Constant(None))) for n in nodes]
    return Path(inspect.getfile(function)).name, first, returns
