"""What the names in a user's kernel stand for, as far as the compiler had found out."""

import builtins
import inspect
from ast import Attribute, Constant, Name, Slice, Subscript, Tuple, expr
from collections.abc import Mapping
from typing import Any

from numba.core import types

#: What an expression stands for where that is not known.
UNKNOWN = object()
NUMBERS = (types.Number, types.Boolean, types.IntEnumMember)


class Scope:
    """Gives an expression's Numba type or, for a global, its Python value.

    Args:
        function: The kernel.
        variables: The type of each of its variables, by Numba's names for them.
    """

    def __init__(self, function: Any, variables: Mapping[str, Any]) -> None:
        code = function.__code__
        cells = (cell.cell_contents for cell in function.__closure__ or ())
        self.globals = vars(builtins) | function.__globals__ | dict(zip(code.co_freevars, cells))
        self.parameters = code.co_varnames[: code.co_argcount]
        self.locals = dict.fromkeys((*code.co_varnames, *code.co_cellvars), UNKNOWN)
        for name in self.locals:  # "x.1" is a later value of x
            kinds = [k for each, k in variables.items() if each.partition(".")[0] == name]
            if kinds and all(_family(kind) is _family(kinds[0]) for kind in kinds):
                self.locals[name] = kinds[0]
        self.arguments = {name: variables.get(f"arg.{name}") for name in self.parameters}

    def __call__(self, node: expr) -> Any:
        if isinstance(node, Constant):
            return node.value
        if isinstance(node, Name):
            return self.locals.get(node.id, self.globals.get(node.id, UNKNOWN))
        if isinstance(node, Attribute):
            owner = self(node.value)
            if isinstance(owner, types.Type):
                return fields_of(owner).get(node.attr, UNKNOWN)
            return UNKNOWN if owner is UNKNOWN else getattr(owner, node.attr, UNKNOWN)
        if isinstance(node, Subscript) and isinstance(array := self(node.value), types.Array):
            indices = node.slice.elts if isinstance(node.slice, Tuple) else [node.slice]
            is_plain = not any(isinstance(self(i), types.BaseTuple | str) for i in indices)
            axes = array.ndim - sum(not isinstance(index, Slice) for index in indices)
            if is_plain and axes >= 0:
                return types.Array(array.dtype, axes, "A") if axes else array.dtype
        return UNKNOWN


def fields_of(kind: Any) -> dict[str, Any]:
    """The fields of a record or a named tuple, with their types."""
    if isinstance(kind, types.Record):
        return dict(kind.members)
    return dict(zip(kind.fields, kind)) if isinstance(kind, types.BaseNamedTuple) else {}


def is_number(value: Any) -> bool:
    return isinstance(value, (*NUMBERS, int, float))


def is_text(value: Any) -> bool:
    return isinstance(value, str | types.UnicodeType | types.StringLiteral)


def call_form(function: Any) -> str:
    """Write a function as it is called, such as `rotate(robot, degrees)`."""
    return f"{function.__name__}({', '.join(inspect.signature(function).parameters)})"


def _family(kind: Any) -> type:
    return types.Number if isinstance(kind, NUMBERS) else type(kind)
