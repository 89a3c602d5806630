"""Turning a failure to compile a user's kernel into one line, where Numba would print hundreds.

Numba tries a function with several types, and recovers from some failures. So each is only noted,
and the one to blame is chosen when the whole loop has failed.
"""

import ast
import contextlib
import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, get_args

from numba.core import event
from numba.core.compiler import StateDict
from numba.core.errors import ForceLiteralArg, NumbaError
from numba.core.typeinfer import TypeInferer

from ....errors import BotyardError
from . import hints
from .scope import NUMBERS, Scope, call_form

ALLOCATES = (
    "this makes a list, an array or text, which a kernel cannot; "
    "keep such data in a record's fields or the state, and work on it item by item"
)
LONGEST_CAUSE = 200
#: A record's type as Numba writes it, with no other inside it.
RECORD = re.compile(r"Record\((?:(?!Record\().)*?;\d+;(?:True|False)\)")
Hint = Callable[[ast.AST, Scope], str | None]


# These are about the loop that is being compiled. Numba's lock allows only one at a time.
#: Why each kernel failed when it was last tried, by its name, with the latest last.
_failures: dict[str, str] = {}
#: The kernels that must return a number, by `_key`.
_must_return: set[tuple[str, int]] = set()


def placed(function: Any, line: int | None, text: str) -> str:
    code = function.__code__
    return f"{Path(code.co_filename).name}, line {line or code.co_firstlineno}: {text}"


def note_call(function: Any, arguments: Any, keywords: Any) -> None:
    """Note a call with the wrong number of arguments, which fails before any compiling."""
    try:
        inspect.signature(function).bind(*arguments, **keywords)
    except TypeError:
        count = len(arguments) + len(keywords)
        text = f"{call_form(function)} is called with {count} argument{'s' * (count != 1)}"
        _failures[function.__name__] = placed(function, None, text)


class KernelWatcher(event.Listener):
    """As the compiling of a user's kernel ends, notes why it failed, or refuses a silent slip."""

    def on_start(self, started: Any) -> None:
        if hasattr(function := started.data["dispatcher"].py_func, "definition"):
            _failures.pop(function.__name__, None)

    def on_end(self, ended: Any) -> None:
        dispatcher, arguments = ended.data["dispatcher"], tuple(ended.data["args"])
        function, error = dispatcher.py_func, sys.exception()
        if not hasattr(function, "definition"):
            return
        if arguments in dispatcher.overloads:
            _refuse_silent_slips(function, dispatcher.overloads[arguments])
        elif isinstance(error, Exception) and not isinstance(error, ForceLiteralArg):
            given = dict(zip(function.__code__.co_varnames, arguments))
            scope = Scope(function, given | _inferred(error))
            _failures[function.__name__] = _explained(function, scope, error)


def _refuse_silent_slips(function: Any, result: Any) -> None:
    if _key(function) in _must_return and not isinstance(result.signature.return_type, NUMBERS):
        text = f"{function.__name__} must return a number or a flag, by every way through it"
        raise BotyardError(placed(function, None, text))
    if function.definition is not None:
        scope = Scope(function, result.fndesc.typemap)
        slips = _slips(_nodes(function.definition), scope, hints.silent_slip)
        for line, text in [*slips, *hints.lost_assignments(function.definition, scope)]:
            raise BotyardError(placed(function, line, text))


@contextlib.contextmanager
def plain_errors(kernels: Any, users: list[Any]) -> Iterator[None]:
    """Surrounds the compiling of a loop, which reaches the functions `users` of a user's."""
    _failures.clear()
    _must_return.update(map(_key, _returning_numbers(kernels)))
    try:
        with event.install_listener("numba:compile", KernelWatcher()):
            yield
    except Exception as error:
        if isinstance(error, BotyardError | OSError | MemoryError) or not users:
            raise
        blamed = [text for name, text in _failures.items() if name in str(error)]
        blamed = blamed or [*_failures.values()] or [_last_resort(error, users)]
        raise BotyardError(blamed[-1]) from None
    finally:
        _must_return.clear()


def _returning_numbers(kernels: Any) -> Iterator[Any]:
    """A set of kernels says which must return a number, as `Callable[..., float]`."""
    for name, hint in getattr(type(kernels), "__annotations__", {}).items():
        kernel = getattr(kernels, name)
        if isinstance(kernel, tuple):
            yield from _returning_numbers(kernel)
        elif get_args(hint)[-1:] in ((bool,), (float,)) and inspect.isfunction(kernel):
            yield kernel


def _key(function: Any) -> tuple[str, int]:
    """A kernel's checked copy has the same, though it has lost its decorators."""
    definition = getattr(function, "definition", None)
    code = function.__code__
    return code.co_filename, definition.lineno if definition else code.co_firstlineno


def _explained(function: Any, scope: Scope, error: Exception) -> str:
    if isinstance(error, BotyardError):
        return str(error)
    definition = getattr(function, "definition", None)
    line, nodes = _line_of(error, function), _nodes(definition) if definition else []
    near = [node for node in nodes if _spans(node, line)]
    slips = _slips(nodes, scope, hints.undefined_name, hints.missing_field, hints.unfit_call)
    slips = slips or _slips(near, scope, hints.wrong_argument)
    called = {getattr(scope(n.func), "__name__", "") for n in near if isinstance(n, ast.Call)}
    is_passed_on = not isinstance(error, NumbaError)
    inner = [text for name, text in _failures.items() if name in called or is_passed_on]
    if inner and not slips:
        return inner[-1]
    slips = slips or _slips(near, scope, hints.misused_value)
    return placed(function, *(slips[0] if slips else (line, cause_of(error))))


def _nodes(definition: ast.FunctionDef) -> list[Any]:
    """List what is compiled of a function, in its order. Python carries out its prints."""
    nodes: list[Any] = []

    def add(node: ast.AST) -> None:
        if not (isinstance(node, ast.Call) and ast.unparse(node.func) == "print"):
            for name, part in ast.iter_fields(node):
                for child in part if isinstance(part, list) else [part]:
                    if isinstance(child, ast.AST) and name != "annotation":
                        add(child)
            nodes.append(node)

    for statement in definition.body:
        add(statement)
    return [node for node in nodes if hasattr(node, "lineno")]


def _spans(node: Any, line: int | None) -> bool:
    last = node.test.end_lineno if isinstance(node, ast.If | ast.While) else node.end_lineno
    return line is not None and node.lineno <= line <= (last or line)


def _slips(nodes: Iterable[Any], scope: Scope, *finders: Hint) -> list[tuple[int, str]]:
    found = ((node.lineno, finder(node, scope)) for node in nodes for finder in finders)
    return [(line, text) for line, text in found if text]


def _frames(error: Exception) -> list[dict[str, Any]]:
    return [frame.f_locals for frame, _ in traceback.walk_tb(error.__traceback__)]


def _inferred(error: Exception) -> dict[str, Any]:
    """The types that were known when it failed. Only the traceback still has them."""
    for frame in _frames(error):
        if isinstance(state := frame.get("state"), StateDict) and state.get("typemap"):
            return dict(state.typemap)
        if isinstance(inferer := frame.get("self"), TypeInferer):
            return {name: each.type for name, each in inferer.typevars.items() if each.defined}
    return {}


def _line_of(error: Exception, function: Any) -> int | None:
    """An error that is not Numba's own has no place, but the frames that it passed through do."""
    code = function.__code__
    lines = {line for _, _, line in code.co_lines()}
    frames = _frames(error)[::-1]
    owners = (frame.get(name) for frame in frames for name in ("constraint", "inst"))
    places: list[Any] = [getattr(owner, "loc", None) for owner in (error, *owners)]
    for place in places:
        if getattr(place, "filename", None) == code.co_filename and place.line in lines:
            return place.line
    written = re.findall(rf"{re.escape(code.co_filename)} \((\d+)\)", str(error))
    return next((line for line in map(int, written) if line in lines), None)


def cause_of(error: Exception) -> str:
    """Find the innermost cause in Numba's report, and shorten its types."""
    report = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    if re.search(r"\bNRT\b|Only accept returning of array", report):
        return ALLOCATES
    lines = [line.strip() for line in report.splitlines()]
    lines = [line for line in lines if line and not line.startswith("Failed in ")]
    cause = lines[0] if lines else type(error).__name__
    if cause.startswith("No implementation of function"):
        cause = f"there is no {lines[1].lstrip('> ')}"
    while RECORD.search(cause):
        cause = RECORD.sub("record", cause)
    return f"this cannot be compiled: {cause[:LONGEST_CAUSE]}"


def _last_resort(error: Exception, users: list[Any]) -> str:
    """The fault is in a plain or an `njit` function, or in what the kernels are handed."""
    for function in filter(inspect.isfunction, map(inspect.unwrap, users)):
        if line := _line_of(error, function):
            return placed(function, line, cause_of(error))
    for function in users:
        if inspect.isfunction(function) and not hasattr(function, "definition"):
            return placed(function, None, f"mark the function {function.__name__!r} with @kernel")
    return placed(
        inspect.unwrap(users[0]), None, f"in this or a kernel beside it, {cause_of(error)}"
    )
