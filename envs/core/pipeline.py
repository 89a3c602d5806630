"""A shorter way through Numba for kernels, which are only ever called from other compiled code.

Numba optimises each function together with everything that it calls and makes machine code of it,
and then does so again for each caller. Only the outermost loop needs either.

This overrides private parts of Numba. Should they be renamed, the overrides go unused, and kernels
take the long way again.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class KernelCompiler(Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        if all(hasattr(JITCodeLibrary, name) for name in _OVERRIDDEN):
            self.state.library = _LinkOnly(self.state.targetctx.codegen(), "kernel")


class _LinkOnly(JITCodeLibrary):
    """Holds a kernel's LLVM code for its callers to link in."""

    _has_machine_code = False

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        # `print` reaches into Python, through data that only machine code has a place for.
        self._has_machine_code = any(
            function.name == "numba_gil_ensure" for function in self._final_module.functions
        )
        if self._has_machine_code:
            super()._finalize_final_module()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return self._codegen if self._has_machine_code or not self._finalized else _Nowhere


class _Nowhere:
    @staticmethod
    def set_env(name: str, environment: Any) -> None:
        pass


_OVERRIDDEN = ("_finalize_final_module", "_ensure_finalized", "get_pointer_to_function", "codegen")
