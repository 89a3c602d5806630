"""Kernels and the compiled, cached loops that call them. Only this package knows Numba's insides.

A kernel is a plain function: it runs as Python, and is compiled as part of any loop that calls it.
Loops are compiled without Numba's runtime, so kernels cannot allocate and pay for no reference
counts. Array expressions and `a[:] = b` allocate: write the loop instead.
"""

from .binding import bind, compile_for, uncompiled
from .checks import Limit
from .decorators import Kernel, inline_kernel, kernel, kernel_set, separate_kernel, wrapper_kernel
from .intrinsics import count_bits, lowest_bit
from .pipeline import Job, Loop, Pipeline
from .rows import MixedState, row_of

__all__ = [
    "Job",
    "Kernel",
    "Limit",
    "Loop",
    "MixedState",
    "Pipeline",
    "bind",
    "compile_for",
    "count_bits",
    "inline_kernel",
    "kernel",
    "kernel_set",
    "lowest_bit",
    "row_of",
    "separate_kernel",
    "uncompiled",
    "wrapper_kernel",
]
