"""Checking a user's kernel, so that a slip in it is an error that names its line.

Numba can check indices and divisions, but does not say where one failed, and nothing can stop a
compiled loop. So Numba is given a copy of the kernel, with checks written into its syntax tree.
"""

import ast
import copy
import functools
import inspect
import linecache
from collections.abc import Callable
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from .guards import GUARDS, requirement
from .printing import printer, variables_in
from .scope import Scope

PACKAGE = __name__.partition(".")[0]
#: Numba's own checks, which name no line. They also serve a function that has no source file.
CHECKED_OPTIONS = {"boundscheck": True, "error_model": "python"}
MOST_WHILE_PASSES = 10**7  # in one call of a kernel
PASSES_BETWEEN_SIGNAL_CHECKS = 2**16
ENDLESS = (
    f"this loop has not ended after {MOST_WHILE_PASSES:,} passes; the world stands still while a "
    "kernel runs, so to wait for something, return, and look again in the next step"
)


class Limit(NamedTuple):
    """What a kernel requires of an argument, as in `Annotated[int, Limit(...)]`.

    The kernel checks it itself. A user's call of it checks it first, and so can name its line.
    """

    #: A kernel of the call's first argument and this one.
    holds: Callable[[Any, Any], bool]
    fault: str


def is_users(function: Callable[..., Any]) -> bool:
    """Whether a function was written outside this package."""
    return not str(function.__module__).startswith(f"{PACKAGE}.")


def definition_of(function: Any) -> ast.FunctionDef | None:
    """Find a function's `def`. A lambda has none, nor has a function typed at the plain prompt."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    return _definitions(text).get((code.co_name, code.co_firstlineno))


@functools.lru_cache(maxsize=8)
def _definitions(text: str) -> dict[tuple[str, int], ast.FunctionDef]:
    return {
        (node.name, min([node.lineno, *(each.lineno for each in node.decorator_list)])): node
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.FunctionDef)
    }


def with_checks(function: Any, definition: ast.FunctionDef) -> FunctionType:
    """Return a copy of a function, with checks, over the present values of its globals."""
    original = function.__code__
    writer = CheckWriter(function)
    definition = writer.visit(copy.deepcopy(definition))
    definition.decorator_list = []
    tree = ast.fix_missing_locations(ast.Module([definition], []))
    constants = compile(tree, original.co_filename, "exec").co_consts
    code = next(c for c in constants if isinstance(c, CodeType) and c.co_name == definition.name)
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    names = function.__globals__ | dict(zip(original.co_freevars, cells)) | writer.helpers
    checked = FunctionType(code, names, argdefs=function.__defaults__)
    checked.__kwdefaults__ = function.__kwdefaults__
    vars(checked)["definition"] = vars(function)["definition"]
    return checked


class CheckWriter(ast.NodeTransformer):
    """Writes the checks into a function. Each call in it is still made once, in its order."""

    def __init__(self, function: Any) -> None:
        self._function, self._file = function, Path(function.__code__.co_filename).name
        #: The globals that the checks use.
        self.helpers = {f"_{guard.__name__}": guard for guard in GUARDS}

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        body = [self.visit(statement) for statement in node.body]
        node.body = [*_statements("_passes = _while_passes = 0", node), *body]
        return node

    def visit_For(self, node: ast.For | ast.While) -> ast.AST:
        self.generic_visit(node)
        code = "_passes += 1\n"
        code += f"if _passes % {PASSES_BETWEEN_SIGNAL_CHECKS} == 0: _run_signal_handlers()\n"
        if isinstance(node, ast.While):
            require = self._requirement(node, ENDLESS)
            code += f"_while_passes += 1\n{require}((0, _while_passes <= {MOST_WHILE_PASSES}))"
        node.body[:0] = _statements(code, node)
        return node

    def visit_While(self, node: ast.While) -> ast.AST:
        return self.visit_For(node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        """`a[i + 1]` becomes `a[require(judge_index(a, 0, i + 1))]`."""
        container = copy.deepcopy(node.value)
        self.generic_visit(node)
        indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        if _has_effects(container) or any(map(_moves_axes, indices)):
            return node
        for axis, index in enumerate(indices):
            require = self._requirement(node, "index is out of bounds")
            arguments = (container, ast.Constant(axis), index)
            if _may_be_constant(index):  # Numba must see it as it is, to index a mixed tuple
                pair = ast.Tuple([node.value, _call("_has_index", *arguments)], ast.Load())
                node.value = _call(require, pair)
            elif not isinstance(index, ast.Slice):
                indices[axis] = _call(require, _call("_judge_index", *arguments))
        node.slice = node.slice if isinstance(node.slice, ast.Tuple) else indices[0]
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        node.right = self._checked_operand(node.op, node.right)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        node.value = self._checked_operand(node.op, node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if ast.unparse(node.func) == "print":
            return self._printed_by_python(node)
        self.generic_visit(node)
        if ast.unparse(node.func) == "divmod" and len(node.args) == 2:
            node.args[1] = self._checked_operand(ast.Mod(), node.args[1])
        callee = Scope(self._function, {})(node.func)
        is_plain = node.args and not any(isinstance(each, ast.Starred) for each in node.args)
        if isinstance(callee, FunctionType) and is_plain and not _has_effects(node.args[0]):
            limited = functools.partial(self._limited, callee, node.args[0])
            names = list(inspect.signature(callee).parameters)
            node.args[: len(names)] = map(limited, names, node.args)
            for keyword in node.keywords:
                keyword.value = limited(keyword.arg, keyword.value)
        return node

    def _limited(self, callee: Any, first: ast.expr, name: str | None, given: ast.expr) -> ast.expr:
        """`x` becomes `require(judge_limit(holds, first, x))`."""
        notes = getattr(callee.__annotations__.get(name), "__metadata__", ())
        checked = given
        for limit in notes:
            if isinstance(limit, Limit):
                require = self._requirement(given, limit.fault)
                self.helpers[f"{require}_holds"] = limit.holds
                holds = ast.Name(f"{require}_holds", ast.Load())
                checked = _call(require, _call("_judge_limit", holds, first, checked))
        return checked

    def _printed_by_python(self, node: ast.Call) -> ast.expr:
        name, names = f"_print_{len(self.helpers)}", variables_in(node, self._function)
        self.helpers[name] = printer(self._function, node)
        values = ast.Tuple([ast.Name(each, ast.Load()) for each in names], ast.Load())
        return ast.copy_location(_call(name, values), node)

    def _checked_operand(self, operator: ast.operator, operand: ast.expr) -> ast.expr:
        if not isinstance(operator, ast.Div | ast.FloorDiv | ast.Mod):
            return operand
        require = self._requirement(operand, "division by zero")
        return _call(require, _call("_judge_divisor", operand))

    def _requirement(self, node: ast.expr | ast.stmt, fault: str) -> str:
        name = f"_require_{len(self.helpers)}"
        self.helpers[name] = requirement(f"{self._file}, line {node.lineno}: {fault}")
        return name


def _has_effects(node: ast.expr) -> bool:
    return any(isinstance(part, ast.Call) for part in ast.walk(node))


def _moves_axes(index: ast.expr) -> bool:
    return ast.unparse(index).endswith(("...", "None", "newaxis")) or isinstance(index, ast.Starred)


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _may_be_constant(index: ast.expr) -> bool:
    if isinstance(index, ast.Attribute):
        return _may_be_constant(index.value)
    if isinstance(index, ast.UnaryOp):
        return _may_be_constant(index.operand)
    return isinstance(index, ast.Constant | ast.Name)


def _statements(code: str, place: ast.AST) -> list[ast.stmt]:
    tree = ast.parse(code)
    for node in ast.walk(tree):
        ast.copy_location(node, place)
    return tree.body
