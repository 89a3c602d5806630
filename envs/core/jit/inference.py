"""Numba's type inference, without its repeated work. See `pipeline.py`."""

import operator
from typing import Any

from numba.core import errors, typeinfer, types
from numba.core.typing import signature

NUMBERS = (types.Integer, types.Float)


def infer_types(state: Any) -> None:
    """Set the compiler's `typemap`, `return_type` and `calltypes`."""
    code, context = state.func_ir, state.typingctx
    inferer = _Inferer(context, code, state.flags.forceinline)
    with context.callstack.register(state.targetctx.target, inferer, code.func_id, state.args):
        for index, (name, kind) in enumerate(zip(code.arg_names, state.args, strict=True)):
            inferer.seed_argument(name, index, kind)
        inferer.build_constraint()
        inferer.propagate()
        state.typemap, state.return_type, state.calltypes = inferer.unify()


def is_arithmetic(function: Any, arguments: Any) -> bool:
    """Whether a call is a few instructions, for which Numba would compile a whole function."""
    key = getattr(function, "typing_key", None)
    fits = len(arguments) == 1 if key is int else (key is min or key is max) and len(arguments) > 1
    return fits and all(isinstance(kind, NUMBERS) for kind in arguments)


_signatures: dict[tuple[Any, ...], Any] = {}


def forget_signatures() -> None:
    _signatures.clear()


def _resolve(context: Any, function: Any, arguments: tuple[Any, ...]) -> Any:
    if not is_arithmetic(function, arguments):
        return context.resolve_function_type(function, arguments, {})
    kinds = [*map(types.unliteral, arguments)]
    if function.typing_key is int and isinstance(kinds[0], types.Float):
        return signature(types.intp, *kinds)
    return signature(context.unify_types(*kinds), *kinds)


class _Inferer(typeinfer.TypeInferer):
    def __init__(self, context: Any, code: Any, is_pasted: bool) -> None:
        super().__init__(context, code, errors.WarningsFixer(errors.NumbaWarning))
        self.is_pasted = is_pasted  # its callees inherit this
        self.constraints, self.typevars = _Constraints(), _Variables()
        self.typevars.set_context(context)

    def resolve_call(self, function: Any, arguments: Any, keywords: Any) -> Any:
        """Numba would try each of a function's templates anew, at every use."""
        is_known = isinstance(function, types.Function) or function is operator.getitem
        if keywords or not is_known:
            return super().resolve_call(function, arguments, keywords)
        key = self.is_pasted, function, *arguments
        if key not in _signatures:
            _signatures[key] = _resolve(self.context, function, tuple(arguments))
        return _signatures[key]


class _Variables(typeinfer.TypeVarMap):
    """Notes which variables are looked at."""

    def __init__(self) -> None:
        super().__init__()
        self.touched: list[Any] = []

    def __getitem__(self, name: str) -> Any:
        variable = super().__getitem__(name)
        self.touched.append(variable)
        return variable


class _Constraints(typeinfer.ConstraintNetwork):
    """Applies a constraint again only if the type of one of its variables has changed."""

    def __init__(self) -> None:
        super().__init__()
        self._met: dict[Any, list[tuple[Any, Any]]] = {}

    def propagate(self, inferer: _Inferer) -> list[Exception]:
        failures: list[Exception] = []
        for constraint in self.constraints:
            before = self._met.get(constraint)
            if before and all(variable.type is kind for variable, kind in before):
                continue
            touched = inferer.typevars.touched = []
            try:
                constraint(inferer)
            except errors.ForceLiteralArg as error:
                failures.append(error)
            except errors.TypingError as error:
                failures.append(errors.TypingError(str(error), constraint.loc, highlighting=False))
            else:
                self._met[constraint] = [(variable, variable.type) for variable in touched]
        return failures
