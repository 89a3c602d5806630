"""From a loop to the LLVM code of a CUDA kernel. Only this file knows numba-cuda's insides.

The kernel has a thread for each row. Its parameters are the loop's arguments, as `words_of` lays
them out, and then the words of a `Launch`.
"""

import contextlib
import math
import operator
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.np.numpy_support import as_dtype

from ..decorators import KERNEL_SETS, Kernel, type_of_set
from ..pipeline import JOB, Job
from .launch import CODE_AT, ENTRY, Launch


@contextlib.contextmanager
def _replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    """Give an attribute another value for a while, so that other code does not meet it."""
    own = vars(owner).get(name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        delattr(owner, name) if own is None else setattr(owner, name, own)


# numba-cuda names a function that NumPy 2.5 has dropped.
with _replaced(np, "row_stack", lambda arrays: np.vstack(arrays)):
    from numba.cuda import compiler, dispatcher, libdevice
    from numba.cuda.core.targetconfig import ConfigStack
    from numba.cuda.cudadrv import nvvm
    from numba.cuda.descriptor import cuda_target
    from numba.cuda.extending import overload
    from numba.cuda.np import arrayobj  # noqa: F401
    from numba.cuda.target import CUDATargetContext
    from numba.cuda.typing.typeof import typeof_impl

#: The code is the same for every card, but numba-cuda would ask the driver for each function.
#: No card has this capability, so it also tells our functions from any others in the process.
ANY_CARD = SimpleNamespace(compute_capability=(0, 0))
RESHAPE = "numba_attempt_nocopy_reshape"


def llvm_modules(body: Kernel, kernels: Any, argument_types: Any) -> list[str]:
    """Return the text of each module of a loop's kernel."""

    def loop(arguments: Any, first: int, stop: int, tick: int, ticks_left: int) -> None:
        body(kernels, arguments, Job(first, stop, tick, ticks_left))

    for kind in KERNEL_SETS:
        typeof_impl.register(kind)(lambda each, _: type_of_set(each, cuda_target.typing_context))
    with (
        _replaced(dispatcher, "get_current_device", lambda: ANY_CARD),
        _replaced(CUDATargetContext, "sentry_record_alignment", _require_aligned_array),
    ):
        result = _compile(loop, types.none, (argument_types, *JOB))
        function = result.library.get_function(result.fndesc.llvm_func_name)
        function.linkage = "linkonce_odr"
        function.attributes.add("alwaysinline")
        texts = [*map(str, [_entry(function), *dict.fromkeys(result.library.modules)])]
        if any(RESHAPE in text for text in texts):
            texts += _reshaping()
    # Tables go to global memory: constant memory has 64 KB, and is slow where threads read apart.
    return [text.replace("addrspace(4)", "addrspace(1)") for text in texts]


def ptx_of(modules: list[str], capability: int) -> bytes:
    """No public call turns off fused multiply-adds, which would round otherwise than the CPU."""
    return nvvm.compile_ir(modules, arch=f"compute_{capability}", opt=3, fma=False).rstrip(b"\0")


def _compile(function: Kernel, returns: Any, takes: Any, **options: Any) -> Any:
    return compiler.compile_cuda(
        function, returns, takes, cc=ANY_CARD.compute_capability, **options
    )


def _require_aligned_array(context: Any, record: Any, field: str) -> None:
    """numba-cuda refuses every field of a packed record, though it reads a number byte by byte."""
    if isinstance(record.typeof(field), types.NestedArray):
        super(CUDATargetContext, context).sentry_record_alignment(record, field)


def _entry(loop: ir.Function) -> ir.Module:
    """Write the kernel that calls a loop. Numba's own would drop the code that an error returns."""
    module, word = cuda_target.target_context.create_module(ENTRY), ir.IntType(64)
    returned, *arguments = loop.ftype.args[: -len(JOB)]
    pointers = {"gate": ir.IntType(8), "halt": word, "alarm": word}
    own = [pointers[name].as_pointer() if name in pointers else word for name in Launch._fields]
    entry = ir.Function(module, ir.FunctionType(ir.VoidType(), [*arguments, *own]), ENTRY)
    nvvm.set_cuda_kernel(entry)
    launch, write = Launch(*entry.args[len(arguments) :]), ir.IRBuilder(entry.append_basic_block())
    result = write.alloca(returned.pointee)

    def register(name: str) -> Any:
        kind = ir.FunctionType(ir.IntType(32), [])
        read = ir.Function(module, kind, f"llvm.nvvm.read.ptx.sreg.{name}.x")
        return write.zext(write.call(read, []), word)

    row = write.add(write.mul(register("ctaid"), register("ntid")), register("tid"))
    with write.if_then(write.icmp_signed(">=", row, launch.threads)):
        write.ret_void()
    earlier = write.load(launch.halt)
    with write.if_then(cgutils.is_true(write, earlier)):
        with write.if_then(cgutils.is_false(write, row)):
            write.store(earlier, launch.alarm)
        write.ret_void()
    is_open = write.load(write.gep(launch.gate, [write.udiv(row, launch.threads_per_gate)]))
    with write.if_then(cgutils.is_true(write, is_open)):
        job = row, write.add(row, word(1)), launch.tick, launch.ticks_left
        callee = ir.Function(module, loop.ftype, loop.name)
        code = write.sext(write.call(callee, [result, *entry.args[: len(arguments)], *job]), word)
        with write.if_then(write.icmp_signed(">", code, word(0))):
            fault = write.or_(write.or_(launch.tag, write.shl(code, word(CODE_AT))), row)
            write.store(fault, launch.halt)
            write.store(fault, launch.alarm)
    write.ret_void()
    return module


def _reshaping() -> Iterator[str]:
    """`reshape` calls a function in C for its strides. In Python it can be inlined."""

    def strides_for(
        axes: int,
        shape: Any,
        strides: Any,
        new_axes: int,
        new_shape: Any,
        new_strides: Any,
        itemsize: int,
        _is_fortran: int,
    ) -> int:
        stride, is_in_order = itemsize, True
        for axis in range(axes - 1, -1, -1):
            is_in_order &= shape[axis] == 1 or strides[axis] == stride
            stride *= shape[axis]
        stride = itemsize
        for axis in range(new_axes - 1, -1, -1):
            new_strides[axis] = stride
            stride *= new_shape[axis]
        return is_in_order

    sizes = types.intp, types.CPointer(types.intp), types.CPointer(types.intp)
    takes = (*sizes, *sizes, types.intp, types.intc)
    result = _compile(strides_for, types.intc, takes, abi="c", abi_info={"abi_name": RESHAPE})
    result.library.get_function(RESHAPE).linkage = "linkonce_odr"
    return map(str, dict.fromkeys(result.library.modules))


def _add_arithmetic(ufunc: Any, operation: Any) -> None:
    @overload(ufunc, strict=False)
    def on_numbers(first: Any, second: Any) -> Any:
        if not all(isinstance(each, types.Number) for each in (first, second)):
            return None
        kind = np.result_type(*(as_dtype(types.unliteral(each)) for each in (first, second))).type
        return lambda first, second: kind(operation(kind(first), kind(second)))


def _add_function(ufunc: Any, on_double: Any, on_single: Any) -> None:
    @overload(ufunc, strict=False)
    def on_number(value: Any) -> Any:
        if not isinstance(value, types.Float | types.Integer):
            return None
        function = on_single if value == types.float32 else on_double
        return lambda value: function(value)


def _add_rounding(function: Any, on_double: Any) -> None:
    @overload(function, strict=False)
    def to_whole_number(value: Any) -> Any:
        flags = ConfigStack.top_or_none()
        if flags is None or flags.compute_capability != ANY_CARD.compute_capability:
            return None
        if isinstance(value, types.Integer):
            return lambda value: value
        return lambda value: np.int64(on_double(np.float64(value)))


# numba-cuda lacks these for single numbers.
_add_arithmetic(np.add, operator.add)
_add_arithmetic(np.subtract, operator.sub)
_add_arithmetic(np.multiply, operator.mul)
_add_function(np.absolute, abs, abs)
for _name in ("sqrt", "exp", "rint", "floor", "ceil"):
    _add_function(getattr(np, _name), getattr(libdevice, _name), getattr(libdevice, f"{_name}f"))
# Its own give floats, where Python and the CPU give whole numbers.
for _name in ("floor", "ceil", "trunc"):
    _add_rounding(getattr(math, _name), getattr(libdevice, _name))
