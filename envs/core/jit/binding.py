"""Binding a loop to its kernels, and compiling it."""

import contextlib
import functools
import gc
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numba
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock

from . import cache
from .decorators import OPTIONS, Kernel
from .failures import plain_errors
from .printing import PRINTING, key_of
from .progress import CompileProgress
from .randomness import require_seeded
from .rows import with_attributes
from .sources import Sources

_compiled: dict[tuple[Any, ...], tuple[Any, Sources]] = {}


def bind(loop: Kernel, kernels: Any, *arguments: Any) -> Callable[[], Any]:
    """Compile `loop(kernels, *arguments)`, and return a function that runs just that."""
    return functools.partial(compile_for(loop, kernels, arguments), arguments)


def compile_for(loop: Kernel, kernels: Any, example: tuple[Any, ...]) -> Kernel:
    """Return `loop` as a function of one tuple, whose types must be exactly the example's.

    It skips Numba's dispatch, which costs more than a step does, and so checks nothing.
    """
    if numba.config.DISABLE_JIT:
        return uncompiled(loop, kernels)

    def bound(arguments: Any) -> Any:
        return loop(kernels, *arguments)

    def bound_to_three(arguments: Any) -> Any:
        """Spelt without a star, so that Numba can merge a loop that is a `wrapper_kernel`."""
        return loop(kernels, arguments[0], arguments[1], arguments[2])

    entry, kinds = bound_to_three if len(example) == 3 else bound, numba.typeof(example)
    return compiled(entry, loop, kernels, kinds, (kinds,), nogil=True).entry_point


def uncompiled(loop: Kernel, kernels: Any) -> Kernel:
    """Like `compile_for`, but the loop runs as plain Python, where a debugger can follow it."""
    return lambda arguments: loop(kernels, *map(with_attributes, arguments))


@functools.lru_cache(maxsize=64)
def check_uncompiled(loop: Kernel, kernels: Any) -> None:
    """Refuse in plain Python too what would give other episodes from the same seed."""
    with global_compiler_lock:
        require_seeded(Sources(loop, kernels).users)


def compiled(
    entry: Kernel, loop: Kernel, kernels: Any, argument_types: Any, signature: Any, **options: Any
) -> Any:
    """Return Numba's result for `entry`, which calls `loop`: from memory, from disk or anew."""
    key = (loop, kernels, signature)
    if key not in _compiled or _compiled[key][1].has_users_code_changed():
        sources = present_sources(loop, kernels)
        require_seeded(sources.users)
        PRINTING.update({key_of(each): each for each in sources.users if inspect.isfunction(each)})
        dispatcher = numba.njit(**OPTIONS | options)(entry)
        with (
            cache.on_disk(dispatcher, loop, kernels, argument_types, sources.fingerprint),
            event.install_listener("numba:compile", CompileProgress()),
            collector_paused(),
            global_compiler_lock,
            plain_errors(kernels, sources.users),
        ):
            _compile(dispatcher, signature)
        _compiled[key] = dispatcher.overloads[signature], sources
    return _compiled[key][0]


def present_sources(loop: Kernel, kernels: Any) -> Sources:
    """Read what a loop reaches, and have Numba forget what it compiled from anything else."""
    with global_compiler_lock:
        sources = Sources(loop, kernels)
        sources.forget_outdated_code()
    return sources


def _compile(dispatcher: Any, signature: Any) -> None:
    try:
        dispatcher.compile(signature)
    except OSError as error:  # a full disk: the loop was compiled, and only saving it failed
        cache.warn_unsaved(error.strerror)
        dispatcher.compile(signature)
    except Exception:  # damaged files can fail to unpickle in any way
        if dispatcher.stats.cache_misses:  # they were read, so the fault is in the kernels
            raise
        cache.discard(dispatcher)
        dispatcher.compile(signature)


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Looking over the objects that Numba makes would take a sixth of the compiler's time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


# CPython keeps frames in blocks of 16 KB, and maps and unmaps one each time that a call crosses
# into it, which Numba's deep recursion does all the time. A huge frame gets a block with room for
# all the frames below it.
_compile.__code__ = _compile.__code__.replace(co_stacksize=2**17)
