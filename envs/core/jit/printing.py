"""`print` in a user's kernel. Text needs Numba's runtime, so Python carries out the whole call.

It is handed the variables that the call names. Arrays and records are views, not copies.
"""

import ast
import ctypes
import functools
from collections import namedtuple
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import Any

import numpy as np
from numba.core import cgutils, types, typing
from numba.core.errors import TypingError
from numba.extending import intrinsic
from numba.np.numpy_support import as_dtype

from ....errors import BotyardError, described, did_you_mean
from .failures import placed
from .guards import is_for_gpu
from .scope import NUMBERS, Scope

#: The kernels that print, by `key_of`. Compiled code outlives the process, so it cannot hold them.
PRINTING: dict[str, Any] = {}


def key_of(function: Any) -> str:
    return f"{function.__module__} {function.__qualname__} {function.__code__.co_firstlineno}"


def variables_in(call: ast.AST, function: Any) -> list[str]:
    """Name the variables of a kernel that a call in it reads."""
    code, used = function.__code__, [each for each in ast.walk(call) if isinstance(each, ast.Name)]
    own = {each.id for each in used if isinstance(each.ctx, ast.Store)}  # a comprehension's
    return sorted({each.id for each in used} & {*code.co_varnames, *code.co_cellvars} - own)


def printer(function: Any, call: ast.Call) -> Any:
    """Make a function of a tuple of the call's variables, which has Python carry out the call."""
    run = functools.partial(_run, key_of(function), (call.lineno, call.col_offset))

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if is_for_gpu():
            raise BotyardError(placed(function, call.lineno, "a kernel cannot print on a GPU"))
        python = context.get_python_api(builder)
        gil = python.gil_ensure()
        boxer = Boxer(context, builder, python)
        result = boxer.call(run, boxer.box(signature.args[0], arguments[0]))
        has_raised = cgutils.is_null(builder, result)
        python.decref(result)
        python.gil_release(gil)
        with cgutils.if_unlikely(builder, has_raised):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    def emit(_context: Any, values: Any) -> Any:
        return typing.signature(types.none, values), write

    return intrinsic(emit)


class Boxer:
    """Writes the code that makes Python objects. Numba's own needs its runtime for most types."""

    def __init__(self, context: Any, builder: Any, python: Any) -> None:
        self._context, self._builder, self._python = context, builder, python

    def box(self, kind: Any, value: Any) -> Any:
        if isinstance(kind, (*NUMBERS, types.EnumMember, types.NoneType)):
            return self._python.from_native_value(types.unliteral(kind), value)
        if isinstance(kind, types.StringLiteral):
            return self.call(functools.partial(str, kind.literal_value))
        if isinstance(kind, types.UnicodeType):
            text = cgutils.create_struct_proxy(kind)(self._context, self._builder, value=value)
            return self._python.string_from_kind_and_data(text.kind, text.data, text.length)
        if isinstance(kind, types.BaseTuple):
            parts = map(self.box, kind, cgutils.unpack_tuple(self._builder, value, len(kind)))
            return self.call(functools.partial(_tuple, getattr(kind, "fields", None)), *parts)
        if isinstance(kind, types.Record):
            return self._view(kind, value)
        if isinstance(kind, types.Array):
            array = self._context.make_array(kind)(self._context, self._builder, value)
            sizes = types.UniTuple(types.intp, kind.ndim)
            extent = self.box(sizes, array.shape), self.box(sizes, array.strides)
            return self._view(kind.dtype, array.data, *extent)
        raise TypingError(f"a value of type {kind} cannot be printed")

    def call(self, function: Callable[..., Any], *objects: Any) -> Any:
        """Call a function that can be pickled, and give up the objects."""
        callee = self._python.unserialize(self._python.serialize_object(function))
        result = self._python.call_function_objargs(callee, objects)
        for each in (callee, *objects):
            self._python.decref(each)
        return result

    def _view(self, item: Any, data: Any, *extent: Any) -> Any:
        address = self.box(types.intp, self._builder.ptrtoint(data, cgutils.intp_t))
        return self.call(functools.partial(_view, as_dtype(item)), address, *extent)


def _tuple(fields: tuple[str, ...] | None, *parts: Any) -> Any:
    return parts if fields is None else _named_tuple(fields)(*parts)


@functools.cache
def _named_tuple(fields: tuple[str, ...]) -> Any:
    return namedtuple("State", fields)


def _view(dtype: Any, address: int, shape: Any = (), strides: Any = ()) -> Any:
    reaches = [max(size - 1, 0) * stride for size, stride in zip(shape, strides)]
    before = -sum(reach for reach in reaches if reach < 0)
    size = sum(map(abs, reaches)) + dtype.itemsize
    data: Any = (ctypes.c_char * size).from_address(address - before)
    array = np.ndarray(shape, dtype, data, before, strides)
    return (array.view(np.recarray) if dtype.names else array)[()]


@functools.lru_cache(maxsize=256)
def _code_of(function: Any, position: tuple[int, int]) -> CodeType:
    """Return the call at some place in a kernel, as the code of a function of its variables."""
    calls = (node for node in ast.walk(function.definition) if isinstance(node, ast.Call))
    call = next(each for each in calls if (each.lineno, each.col_offset) == position)
    parameters = ast.arguments(
        [], [*map(ast.arg, variables_in(call, function))], None, [], [], None, []
    )
    tree = ast.fix_missing_locations(ast.Module([ast.Expr(ast.Lambda(parameters, call))], []))
    constants = compile(tree, function.__code__.co_filename, "exec").co_consts
    return next(each for each in constants if isinstance(each, CodeType))


def _run(key: str, position: tuple[int, int], values: tuple[Any, ...]) -> None:
    function = PRINTING[key]
    try:
        FunctionType(_code_of(function, position), Scope(function, {}).globals)(*values)
    except Exception as error:
        text = described(error)
        if isinstance(error, AttributeError) and isinstance(error.obj, np.record):
            hint = did_you_mean(error.name or "", error.obj.dtype.names or ())
            text = f"there is no field {error.name!r}{hint}"
        raise BotyardError(placed(function, position[0], text)) from None
