"""The decorators that make a function a kernel.

Numba optimises each kernel together with all that it calls, and does so again for each caller. So
compile time grows with the depth of the calls times the size of what lies below them.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import types
from numba.core.registry import cpu_target
from numba.extending import overload, register_jitable, typeof_impl

from .checks import CHECKED_OPTIONS, definition_of, is_users, with_checks
from .failures import note_call

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)
Kernel = Callable[..., Any]

# No fastmath: it would let trajectories differ between CPUs.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
INNER_OPTIONS = OPTIONS | {"no_cpython_wrapper": True}
KERNEL_SETS: list[type] = []


def _register(function: Function, **options: Any) -> Function:
    if not is_users(function):
        return register_jitable(**INNER_OPTIONS | options)(function)
    definition = vars(function)["definition"] = definition_of(function)

    def implement(*arguments: Any, **keywords: Any) -> Any:
        note_call(function, arguments, keywords)
        return function if definition is None else with_checks(function, definition)

    options = INNER_OPTIONS | options
    overload(function, jit_options=options | CHECKED_OPTIONS, strict=False, target="cpu")(implement)
    # A GPU has our checks, but not Numba's.
    overload(function, jit_options=options, strict=False, target="cuda")(implement)
    return function


def kernel(function: Function) -> Function:
    """Let compiled loops call a function. It still runs as plain Python too.

    In a kernel of yours, an index out of range, a division by zero and an endless loop are errors
    that name their line, as is whatever cannot be compiled. `print` works as in Python.

    Args:
        function: Works on numbers, records, arrays and tuples of them, and allocates nothing.
    """
    return _register(function)


def inline_kernel(function: Function) -> Function:
    """Make a kernel that is inlined into its callers, with the plain kernels that it calls.

    Args:
        function: A hot function that takes many arrays. Inlining makes it slower to compile.
    """
    if numba.config.BOUNDSCHECK:  # inlined into loops, its checks can keep LLVM busy for minutes
        return kernel(function)
    return _register(function, forceinline=True)


def separate_kernel(function: Function) -> Function:
    """Make a large kernel that no caller forces inline. LLVM is far slower on one huge function."""
    return _register(function, forceinline=False)


def wrapper_kernel(function: Function) -> Function:
    """Make a kernel that adds no level of calls: Numba merges its code into each caller's.

    It suits a short function that is called from one place, and calls large kernels: those are then
    optimised once less. It is also the only kind that may return a view of an array. It must be
    called by its name, with no `*arguments`.
    """
    # These are how Numba knows a function made by `njit(inline="always")`, which could not run as
    # plain Python. Where it does not merge the function, it inlines it as usual.
    vars(function).update(py_func=function, targetoptions={"inline": "always"})
    return inline_kernel(function)


def kernel_set(cls: Class) -> Class:
    """Let a named tuple of kernels be handed to a loop. It costs nothing at run time."""
    KERNEL_SETS.append(cls)
    typeof_impl.register(cls)(lambda kernels, _: type_of_set(kernels, cpu_target.typing_context))
    return cls


def type_of_set(kernels: Any, typing: Any) -> Any:
    typing.refresh()
    return types.NamedTuple([typing.resolve_value_type(item) for item in kernels], type(kernels))
