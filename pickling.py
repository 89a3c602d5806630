"""Sending a task to a new process, when its world is defined in a script or a notebook."""

import importlib
import io
import pickle
from types import FunctionType
from typing import Any

import cloudpickle

#: `kernel` leaves this attribute on a user's function.
KERNEL_MARK = "definition"


class _Pickler(cloudpickle.Pickler):
    kernels: list[FunctionType]

    def reducer_override(self, value: Any) -> Any:
        reduced = super().reducer_override(value)
        is_copied = isinstance(value, FunctionType) and reduced is not NotImplemented
        if is_copied and KERNEL_MARK in vars(value):
            self.kernels.append(value)
        return reduced


def dumps(value: Any) -> bytes:
    """Pickle a value, and after it a list of the kernels that went with it as copies."""
    pickler = _Pickler(file := io.BytesIO())
    pickler.kernels = []
    pickler.dump(value)
    pickler.dump(list(pickler.kernels))
    return file.getvalue()


def loads(data: bytes) -> Any:
    """A copy of a kernel is a plain function, until it is declared again in this process."""
    unpickler = pickle.Unpickler(io.BytesIO(data))
    value = unpickler.load()
    for function in unpickler.load():
        del vars(function)[KERNEL_MARK]
        importlib.import_module("botyard.authoring").kernel(function)
    return value
