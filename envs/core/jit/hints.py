"""The usual slips in a kernel. Each function here looks at one node, and says what is wrong."""

import ast
import inspect
from enum import EnumType
from types import FunctionType, ModuleType
from typing import Annotated, Any, get_args, get_origin

from numba.core import types
from numba.core.registry import cpu_target

from ....errors import did_you_mean, no_member
from .scope import UNKNOWN, Scope, call_form, fields_of, is_number, is_text

MOST_LISTED = 12  # fields
BINARY_HINT = "; write a number, such as 1 or 0b00000001"


def undefined_name(node: ast.AST, scope: Scope) -> str | None:
    if not isinstance(node, ast.Name) or not isinstance(node.ctx, ast.Load):
        return None
    if node.id in scope.locals or node.id in scope.globals:
        return None
    owners = [name for name, kind in scope.locals.items() if node.id in fields_of(kind)]
    owners += _modules_with(node.id, scope)
    hint = f"; write {owners[0]}.{node.id}" if owners else ""
    return f"{node.id} is not defined{hint or did_you_mean(node.id, scope.locals | scope.globals)}"


def missing_field(node: ast.AST, scope: Scope) -> str | None:
    if not isinstance(node, ast.Attribute):
        return None
    owner, written, name = scope(node.value), ast.unparse(node.value), node.attr
    if isinstance(owner, EnumType):
        return None if hasattr(owner, name) else no_member(owner, name)
    if isinstance(owner, ModuleType) or (isinstance(owner, tuple) and hasattr(owner, "_fields")):
        hint = did_you_mean(name, dir(owner))
        return None if hasattr(owner, name) else f"{written} has no {name!r}{hint}"
    if isinstance(owner, types.Array) and name in fields_of(owner.dtype):
        return f"{written} is an array of records; choose one, as in {written}[0].{name}"
    fields = fields_of(owner)
    if name in fields and isinstance(node.ctx, ast.Store) and isinstance(owner, types.BaseTuple):
        return f"{ast.unparse(node)} cannot be replaced; write into its fields or its items"
    if not fields or name in fields:
        return None
    if written == "rng":
        return f"rng has no {name!r}; draw with uniform(rng), below(rng, n) or normal(rng)"
    if modules := _modules_with(name, scope):
        function = getattr(scope.globals[modules[0]], name)
        return f"{written} has no {name!r}; write {modules[0]}.{call_form(function)}"
    listed = f"; it has {', '.join(fields)}" * (len(fields) <= MOST_LISTED)
    return f"{written} has no field {name!r}{did_you_mean(name, fields) or listed}"


def unfit_call(node: ast.AST, scope: Scope) -> str | None:
    if not (isinstance(node, ast.Call) and isinstance(function := scope(node.func), FunctionType)):
        return None
    if cpu_target.typing_context._lookup_global(function) is None:
        is_library = function.__module__.partition(".")[0] in ("numpy", "random")
        decorator = ".".join([*_modules_with("kernel", scope)[:1], "kernel"])
        return None if is_library else f"mark the function {function.__name__!r} with @{decorator}"
    if any(isinstance(argument, ast.Starred) for argument in node.args):
        return None
    try:
        _bound(node, function)
    except TypeError as error:
        return f"{ast.unparse(node)} does not fit {call_form(function)}: {error}"
    return None


def wrong_argument(node: ast.AST, scope: Scope) -> str | None:
    """Judge by a kernel's annotations."""
    if not (isinstance(node, ast.Call) and isinstance(function := scope(node.func), FunctionType)):
        return None
    try:
        arguments = _bound(node, function)
    except (TypeError, ValueError):
        return None
    for name, given in arguments.items():
        wanted = function.__annotations__.get(name)
        wanted = get_args(wanted)[0] if get_origin(wanted) is Annotated else wanted
        value = scope(given) if isinstance(given, ast.expr) else UNKNOWN
        start = f"{name} of {call_form(function)} must be"
        if wanted in (int, float) and (is_text(value) or isinstance(value, types.Array)):
            hint = BINARY_HINT if is_text(value) else f"; write {ast.unparse(given)}[0]"
            return f"{start} a number, not {ast.unparse(given)}{hint}"
        if wanted is int and isinstance(value, float | types.Float):
            return f"{start} a whole number, not {ast.unparse(given)}"
        if (fields_of(value) or value is None or value is types.none) and wanted in (int, float):
            return f"{start} a number, not {ast.unparse(given)}"
        if hasattr(wanted, "dtype") and isinstance(wanted, type) and is_number(value):
            return f"{start} a {wanted.__name__}, not {ast.unparse(given)}"
    return None


def misused_value(node: ast.AST, scope: Scope) -> str | None:
    """Text or an array where a number belongs, and the other way round."""
    if isinstance(node, ast.Call) and isinstance(scope(node.func), types.Type):
        return f"{ast.unparse(node.func)} is a value, and no function; leave out the brackets"
    if isinstance(node, ast.Subscript) and is_number(scope(node.value)):
        return f"{ast.unparse(node.value)} is a number, and takes no index"
    if isinstance(node, ast.Subscript) and isinstance(scope(node.slice), float | types.Float):
        return f"an index must be a whole number; write int({ast.unparse(node.slice)})"
    for operand in _operands(node, scope):
        value, written = scope(operand), ast.unparse(operand)
        if isinstance(value, types.Array):
            item = f"{written}[{', '.join('0' * value.ndim)}]"
            return f"{written} is an array, and a number is needed; write {item}, or a loop"
        if is_text(value):
            return f"{written} is text, and a number is needed{BINARY_HINT}"
    return None


def silent_slip(node: ast.AST, scope: Scope) -> str | None:
    """What compiles, and cannot do what was meant."""
    if isinstance(node, ast.Compare):
        values = [scope(each) for each in (node.left, *node.comparators)]
        if any(map(is_text, values)) and any(map(is_number, values)):
            return f"{ast.unparse(node)} compares a number with text{BINARY_HINT}"
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Compare):
        return f"{ast.unparse(node)} only compares; to assign, write one ="
    if isinstance(node, ast.Expr) and isinstance(function := scope(node.value), FunctionType):
        return f"{ast.unparse(node)} is never called; write {call_form(function)}"
    return None


def lost_assignments(definition: ast.FunctionDef, scope: Scope) -> list[tuple[int, str]]:
    """Find `action = 1`, which replaces the name and leaves the array as it was."""
    nodes, found = list(ast.walk(definition)), []
    loops = [node for node in nodes if isinstance(node, ast.For | ast.While)]
    for node in (node for node in nodes if isinstance(node, ast.Assign)):
        name, end = ast.unparse(node.targets[0]), node.end_lineno or 0
        starts = [each.lineno for each in loops if each.lineno <= end <= (each.end_lineno or 0)]
        uses = (each for each in nodes if isinstance(each, ast.Name) and each.id == name)
        after = min(starts, default=end + 1)
        is_read = any(isinstance(use.ctx, ast.Load) and use.lineno >= after for use in uses)
        if isinstance(scope.arguments.get(name), types.Array) and not is_read:
            found.append((node.lineno, f"{name} = ... changes no array; write {name}[0] = ..."))
    return found


def _operands(node: ast.AST, scope: Scope) -> list[ast.expr]:
    """The parts of a node that must be numbers."""
    match node:
        case ast.BinOp():
            return [node.left, node.right]
        case ast.Compare():
            return [node.left, *node.comparators]
        case ast.BoolOp():
            return node.values
        case ast.UnaryOp():
            return [node.operand]
        case ast.If() | ast.While() | ast.IfExp():
            return [node.test]
        case ast.AugAssign():
            return [node.value]
        case ast.Assign() if is_number(scope(node.targets[0])):
            return [node.value]
        case ast.Subscript() if isinstance(scope(node.slice), types.Array):
            return [node.slice]
        case ast.Call() if ast.unparse(node.func) in ("int", "float", "abs", "round", "range"):
            return node.args
    return []


def _bound(call: ast.Call, function: Any) -> dict[str, Any]:
    named = {keyword.arg or "": keyword.value for keyword in call.keywords}
    return inspect.signature(function).bind(*call.args, **named).arguments


def _modules_with(function: str, scope: Scope) -> list[str]:
    """Name the modules of ours, such as `sdk`, that the kernel's file imports and that have it."""
    ours = __name__.partition(".")[0] + "."
    return [
        name
        for name, value in scope.globals.items()
        if isinstance(value, ModuleType) and value.__name__.startswith(ours)
        if isinstance(getattr(value, function, None), FunctionType)
    ]
