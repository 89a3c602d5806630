"""Arrays on the device that take NumPy's calls, so that code for the CPU runs there unchanged.

A network's forward pass and the conversions of actions are written once, in NumPy. Here each call
becomes torch's, with NumPy's result type, and an array of the host's becomes a constant.

A graph needs every shape to be known beforehand. So picking rows by flags, `a[flags]`, gives all
rows, and `a[flags] = b` stores only the flagged ones. That is right for code that treats each row
by itself, and whatever would join rows, or read a value on the host, is refused.
"""

import functools
import operator
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np
import torch
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor

from .....errors import BotyardError
from ...jit import Kernel
from .memory import torch_type

_SAME_NAMES = """add subtract multiply divide floor_divide remainder negative absolute sign square
    sqrt exp log sin cos tanh arctan2 hypot floor ceil maximum minimum matmul greater greater_equal
    less less_equal not_equal logical_and logical_or logical_not bitwise_and bitwise_or
    bitwise_xor"""
UFUNCS: dict[Any, Any] = {getattr(np, name): getattr(torch, name) for name in _SAME_NAMES.split()}
UFUNCS |= {
    np.equal: torch.eq,
    np.invert: torch.bitwise_not,
    np.left_shift: torch.bitwise_left_shift,
    np.right_shift: torch.bitwise_right_shift,
    np.power: torch.pow,
    np.rint: torch.round,
}
REDUCTIONS = {"min": torch.amin, "max": torch.amax} | {
    name: getattr(torch, name) for name in ("sum", "mean", "any", "all", "argmin", "argmax")
}


def refuse(what: str) -> NoReturn:
    raise BotyardError(f"{what} cannot be done on a GPU")


class Rows:
    """What `np.flatnonzero` gives. As an index, it works as its flags do."""

    def __init__(self, flags: "DeviceArray") -> None:
        self.flags = flags

    def __len__(self) -> int:
        return len(self.flags)

    def __iter__(self) -> NoReturn:
        refuse("a loop over chosen rows")


class DeviceArray(NDArrayOperatorsMixin):
    """A tensor, with the `dtype` that it stands for. `program` runs its batch's kernels."""

    def __init__(self, program: Any, tensor: Tensor, dtype: Any) -> None:
        self._program, self.tensor, self.dtype = program, tensor, np.dtype(dtype)
        self.shape, self.ndim, self.size = tuple(tensor.shape), tensor.ndim, tensor.numel()
        self.itemsize = self.dtype.itemsize
        self.strides = tuple(stride * self.itemsize for stride in tensor.stride())

    def run_rows(self, body: Kernel, kernels: Any, arguments: tuple[Any, ...]) -> None:
        """Run a loop with a thread for each of its rows. The arguments must be contiguous."""
        self._program.run_rows(body, kernels, arguments, len(self))

    def astype(self, dtype: Any, order: str = "K", copy: bool = True) -> "DeviceArray":
        tensor = self._as(self, dtype).clone() if copy else self._as(self, dtype)
        return self._with(tensor.contiguous() if order == "C" else tensor, dtype)

    def copy(self) -> "DeviceArray":
        return self.astype(self.dtype, "C")

    def reshape(self, *shape: Any) -> "DeviceArray":
        return self._with(self.tensor.reshape(*shape))

    def ravel(self) -> "DeviceArray":
        return self.reshape(-1)

    def repeat(self, times: int, axis: int | None = None) -> "DeviceArray":
        flat, axis = (self.tensor.flatten(), 0) if axis is None else (self.tensor, axis % self.ndim)
        sizes = *flat.shape[: axis + 1], times, *flat.shape[axis + 1 :]
        spread = flat.unsqueeze(axis + 1).expand(sizes).clone(memory_format=torch.contiguous_format)
        return self._with(spread.flatten(axis, axis + 1))

    def clip(self, low: Any, high: Any) -> Any:
        return np.minimum(np.maximum(self, low), high)

    @property
    def T(self) -> "DeviceArray":
        return self._with(self.tensor.permute(*reversed(range(self.ndim))))

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator["DeviceArray"]:
        return map(self._with, self.tensor.unbind())

    def __getitem__(self, index: Any) -> "DeviceArray":
        flags, index = self._indices(index)
        if flags is not None and flags.ndim > 1:
            refuse("picking values by flags")
        return self._with(self.tensor[index] if flags is None else self.tensor[index].clone())

    def __setitem__(self, index: Any, values: Any) -> None:
        (flags, index), new = self._indices(index), self._as(values, self.dtype)
        if flags is not None:
            old = self.tensor[index]
            new = torch.where(flags[(..., *[None] * (old.ndim - flags.ndim))], new, old)
        self.tensor[index] = new

    def __getattr__(self, name: str) -> Any:
        if name in REDUCTIONS:
            return functools.partial(self._reduce, name)
        if name.startswith("_"):
            raise AttributeError(name)
        refuse(f"an array's .{name}")

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        refuse("storing in or indexing an array that was not made with like=")

    def __bool__(self) -> NoReturn:
        refuse("reading a value in Python")

    __int__ = __float__ = __complex__ = __bool__

    def __array_ufunc__(self, ufunc: Any, method: str, *given: Any, **options: Any) -> Any:
        out = options.pop("out", [None])[0]
        if method != "__call__" or ufunc not in UFUNCS or options.keys() - {"dtype"}:
            refuse(f"this use of np.{ufunc.__name__}")
        if isinstance(out, np.ndarray):
            self.__array__()
        samples = [*map(_sample, given)]
        with np.errstate(all="ignore"):
            dtype = ufunc(*samples, **options).dtype
        common = np.result_type(*samples) if dtype == np.bool_ else dtype
        if ufunc is np.matmul and common.kind != "f":  # a GPU multiplies only floats
            common = np.dtype(np.float32 if common == np.bool_ else np.float64)
        function = _unsigned(ufunc) if common == np.uint64 else UFUNCS[ufunc]
        result = function(*(self._as(each, common) for each in given)).to(torch_type(dtype))
        if out is None:
            return self._with(result, dtype)
        out.tensor.copy_(result)
        return out

    def __array_function__(self, function: Any, _: Any, given: Any, options: Any) -> Any:
        name = function.__name__
        if name in (*REDUCTIONS, "clip", "reshape", "repeat") and isinstance(given[0], DeviceArray):
            return getattr(given[0], name)(*given[1:], **options)
        if function not in FUNCTIONS:
            refuse(f"np.{name}")
        return FUNCTIONS[function](self, *given, **options)

    def _with(self, tensor: Tensor, dtype: Any = None) -> "DeviceArray":
        return DeviceArray(self._program, tensor, self.dtype if dtype is None else dtype)

    def _as(self, values: Any, dtype: Any) -> Tensor:
        """Return anything as a tensor of some type, with no copy from the host after the first."""
        if not isinstance(values, DeviceArray):
            return self._program.memory.constant(np.asarray(values).astype(dtype))
        if values.dtype == np.uint64 and np.dtype(dtype).kind == "f":
            return (_halved(values.tensor).double() * 2 + (values.tensor & 1)).to(torch_type(dtype))
        return values.tensor.to(torch_type(dtype))

    def _indices(self, index: Any) -> tuple[Tensor | None, tuple[Any, ...]]:
        """Return the flags that an index begins with, if any, and the index that takes all rows."""
        parts = [*index] if isinstance(index, tuple) else [index]
        first, flags = parts[0].flags if isinstance(parts[0], Rows) else parts[0], None
        if isinstance(first, DeviceArray) and first.dtype == np.bool_:
            flags, parts[:1] = first.tensor, [slice(None)] * first.ndim
        for at, part in enumerate(parts):
            if isinstance(part, DeviceArray | Rows):
                if at or part.dtype.kind not in "iu":  # type: ignore[union-attr]
                    refuse("this index")
                # A row that was not picked may hold any index, and a bad one would end the process.
                parts[at] = self._as(part, np.int64).clamp(-len(self), len(self) - 1)
            elif isinstance(part, list | np.ndarray):
                is_flags = np.asarray(part).dtype == np.bool_
                parts[at] = self._as(np.flatnonzero(part) if is_flags else part, np.int64)
            elif isinstance(part, int | np.integer):
                parts[at] = int(operator.index(part))
        return flags, tuple(parts)

    def _reduce(self, name: str, axis: int | None = None, keepdims: bool = False) -> "DeviceArray":
        if axis is None or axis % self.ndim == 0 or self.dtype == np.uint64:
            refuse(f"this .{name}(), which must be along an axis other than the rows,")
        dtype = getattr(np.ones(1, self.dtype), name)().dtype
        common = dtype if name in ("sum", "mean") else np.promote_types(self.dtype, np.uint8)
        result = REDUCTIONS[name](self._as(self, common), axis, keepdim=keepdims)
        return self._with(result.to(torch_type(dtype)), dtype)


def _sample(value: Any) -> Any:
    """Return something small that has the same say in the type of a result."""
    if type(value) in (int, float):
        return type(value)(1)
    return np.ones((1, 1), value.dtype if hasattr(value, "dtype") else np.asarray(value).dtype)


def _halved(words: Tensor) -> Tensor:
    return (words >> 1) & (2**63 - 1)


def _unsigned(ufunc: Any) -> Callable[..., Tensor]:
    """Return a function of unsigned words, which are held as signed ones."""
    if ufunc is np.right_shift:
        return lambda words, by: torch.where(by > 0, _halved(words) >> (by - 1).clamp(0), words)
    if ufunc is np.remainder:  # by less than 2**62
        return lambda words, by: (_halved(words) % by * 2 + (words & 1)) % by
    if ufunc not in (np.add, np.subtract, np.multiply, np.equal, np.bitwise_and, np.bitwise_xor):
        refuse(f"np.{ufunc.__name__} of unsigned words")
    return UFUNCS[ufunc]


def _alike(like: DeviceArray, arrays: Any) -> tuple[list[Tensor], Any]:
    dtype = np.result_type(*map(_sample, arrays))
    return [like._as(each, dtype) for each in arrays], dtype


def _joining(join: Callable[..., Tensor]) -> Callable[..., DeviceArray]:
    def joined(like: DeviceArray, arrays: Any, *axis: int, **named: int) -> DeviceArray:
        tensors, dtype = _alike(like, arrays)
        return like._with(join(tensors, *axis, *named.values()), dtype)

    return joined


def _split(like: DeviceArray, array: DeviceArray, cuts: Any, axis: int = 0) -> list[DeviceArray]:
    return [*map(array._with, array.tensor.tensor_split(cuts, axis))]


def _full(like: DeviceArray, shape: Any, value: Any, dtype: Any = None, **_: Any) -> DeviceArray:
    dtype = np.asarray(value).dtype if dtype is None else dtype
    shape = [*map(int, np.atleast_1d(shape))]
    tensor = like._as(value, dtype).expand(shape).clone(memory_format=torch.contiguous_format)
    return like._with(tensor, dtype)


def _filling(value: int) -> Callable[..., DeviceArray]:
    return lambda like, shape, dtype=float, **_: _full(like, shape, value, dtype or float)


def _as_array(like: DeviceArray, values: Any, dtype: Any = None) -> DeviceArray:
    """A constant is shared, so the caller gets a copy."""
    dtype = _sample(values if np.shape(values) else [values]).dtype if dtype is None else dtype
    tensor = like._as(values, dtype)
    return like._with(tensor if isinstance(values, DeviceArray) else tensor.clone(), dtype)


def _where(like: DeviceArray, flags: Any, first: Any, second: Any) -> DeviceArray:
    (yes, no), dtype = _alike(like, (first, second))
    return like._with(torch.where(like._as(flags, bool), yes, no), dtype)


def _tensordot(like: DeviceArray, first: Any, second: Any, axes: Any) -> DeviceArray:
    (left, right), dtype = _alike(like, (first, second))
    return like._with(torch.tensordot(left, right, axes), dtype)


def _windows(like: DeviceArray, array: DeviceArray, shape: Any, axis: Any) -> DeviceArray:
    tensor = array.tensor
    for each, size in zip(axis, shape, strict=True):
        tensor = tensor.unfold(each, size, 1)
    return array._with(tensor)


#: Each takes one of the device's arrays first, and then NumPy's own arguments.
FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.empty: _filling(0),
    np.zeros: _filling(0),
    np.ones: _filling(1),
    np.full: _full,
    np.zeros_like: lambda like, array, dtype=None: _full(
        like, array.shape, 0, dtype or array.dtype
    ),
    np.full_like: lambda like, array, value: _full(like, array.shape, value, array.dtype),
    np.asarray: _as_array,
    np.shape: lambda like, array: array.shape,
    np.concatenate: _joining(torch.cat),
    np.stack: _joining(torch.stack),
    np.hstack: _joining(torch.hstack),
    np.split: _split,
    np.hsplit: functools.partial(_split, axis=1),
    np.where: _where,
    np.flatnonzero: lambda like, flags: Rows(flags.ravel().astype(bool, copy=False)),
    np.tensordot: _tensordot,
    sliding_window_view: _windows,
}
