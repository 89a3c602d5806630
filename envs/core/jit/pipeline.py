"""A shorter way through Numba for kernels, which are only ever called from other compiled code.

Numba optimises each function together with everything that it calls and makes machine code of it,
and then does so again for each caller. Only the outermost loop needs either. Sparing that overrides
private parts of Numba. Should they be renamed, the overrides go unused.

A plain kernel also skips most of Numba's passes, for `inference.py` and `lowering.py`. Those reach
much further into Numba, so they serve only the releases that they have been tried on.
"""

import inspect
from types import CodeType
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.core import analysis, compiler, interpreter, ir_utils, rewrites, ssa, transforms
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import LoweringPass, PassManager, register_pass
from numba.core.typed_passes import NoPythonBackend, PreLowerStripPhis

TRIED_RELEASES = {(0, 68)}
IS_TRIED = numba.version_info.short in TRIED_RELEASES
#: Simplifying each function before it is pasted gains a few per cent. A large loop cannot spare the
#: second that this takes.
FEW_FUNCTIONS = 150
_OVERRIDDEN = (
    *("_optimize_functions", "_get_module_for_linking", "_ensure_finalized"),
    *("finalize", "get_pointer_to_function", "codegen"),
)


class KernelCompiler(Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        if all(hasattr(JITCodeLibrary, name) for name in _OVERRIDDEN):
            self.state.library = _LinkOnly(self.state.targetctx.codegen(), "kernel")

    def define_pipelines(self) -> list[Any]:
        if not (IS_TRIED and _is_plain(self.state)):
            return super().define_pipelines()
        passes = PassManager("kernel")
        passes.add_pass(_PlainKernel)
        passes.finalize()
        return [passes]


class LoopCompiler(Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        if IS_TRIED:
            from .inference import forget_signatures

            forget_signatures()
            self.state.library = _Loop(self.state.targetctx.codegen(), "loop")
            self.state.library.enable_object_caching()


def _is_plain(state: Any) -> bool:
    """No inner function, generator, `with` or `try`, and no bounds checks or debugging."""
    code = state.func_id.func.__code__
    return not (
        any(isinstance(constant, CodeType) for constant in code.co_consts)
        or code.co_flags & inspect.CO_GENERATOR
        or code.co_exceptiontable
        or {"literal_unroll", "literally"}.intersection(code.co_names)
        or state.targetctx.enable_boundscheck
        or state.flags.debuginfo
    )


@register_pass(mutates_CFG=True, analysis_only=False)
class _PlainKernel(LoweringPass):
    """The passes that a plain kernel needs. With no reference counts, lifetimes are of no use."""

    _name = "botyard_plain_kernel"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        from .inference import infer_types
        from .lowering import lower

        code = state.func_ir = _Interpreter(state.func_id).interpret(state.bc)
        code.blocks = transforms.canonicalize_cfg(code.blocks)
        analysis.rewrite_semantic_constants(code, state.args)
        analysis.dead_branch_prune(code, state.args)
        _rewrite(state)
        ssa.reconstruct_ssa(code)
        code._definitions = ir_utils.build_definitions(code.blocks)
        analysis.dead_branch_prune(code, state.args)
        infer_types(state)
        PreLowerStripPhis()._strip_phi_nodes(code)
        try:
            lowerer, call = lower(state)
        except Exception:  # it needs one of the other passes, or Numba can say what is wrong
            state.func_ir = state.return_type = state.typemap = state.calltypes = None
            compiler.DefaultPassBuilder.define_nopython_pipeline(state).run(state)
            return True
        entry = state.targetctx.get_executable(state.library, lowerer.fndesc, lowerer.env)
        state.targetctx._defns[entry].append(call, call.signature)
        state.cr = compiler._LowerResult(lowerer.fndesc, lowerer.call_helper, entry, lowerer.env)
        return NoPythonBackend().run_pass(state)


class _Interpreter(interpreter.Interpreter):
    def post_process(self, peepholes: Any, code: Any) -> Any:
        """These tidy up after `with` and dictionaries."""
        idle = interpreter.peep_hole_delete_with_exit, interpreter.peep_hole_fuse_dict_add_updates
        return super().post_process([peep for peep in peepholes if peep not in idle], code)


def _rewrite(state: Any) -> None:
    """Pick out constant indices, `print` and `raise`."""
    blocks = state.func_ir.blocks
    for kind in rewrites.rewrite_registry.rewrites["before-inference"]:
        rewrite = kind(state)
        for label in blocks:
            while rewrite.match(state.func_ir, blocks[label], state.typemap, state.calltypes):
                blocks[label] = rewrite.apply()


class _LinkOnly(JITCodeLibrary):
    """Holds a kernel's LLVM code for its callers to link in."""

    _has_machine_code = False
    _shared_module: Any

    def _optimize_functions(self, module: Any) -> None:
        if IS_TRIED:  # the loop sees to it
            module.data_layout = self._codegen._data_layout
        else:
            super()._optimize_functions(module)

    def finalize(self) -> None:
        # `print` reaches into Python, through data that only machine code has a place for.
        self._has_machine_code = any(
            function.name == "numba_gil_ensure" for function in self._final_module.functions
        )
        if self._has_machine_code:
            super().finalize()
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """What the kernel calls is linked in only now, and so once, however deep the calls go."""
        if self._has_machine_code:
            return super()._get_module_for_linking()
        if self._shared_module is None:
            module = self._final_module.clone()
            kernels, others = self._callees()
            for library in kernels:
                module.link_in(library._final_module, preserve=True)
            for library in others:
                module.link_in(library._get_module_for_linking(), preserve=True)
            for function in module.functions:
                if not function.is_declaration and function.linkage == llvm.Linkage.external:
                    function.linkage = "linkonce_odr"
            self._shared_module = module
        return self._shared_module

    def _callees(self) -> tuple[list[Any], list[Any]]:
        """All that it reaches: the kernels that hold only their own code, and the rest."""
        kernels: list[Any] = [self]
        others: list[Any] = []
        for kernel in kernels:
            for library in kernel._linking_libraries:
                is_kernel = isinstance(library, _LinkOnly) and not library._has_machine_code
                found = kernels if is_kernel else others
                if library not in found:
                    found.append(library)
        return kernels[1:], others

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


class _Loop(JITCodeLibrary):
    """The outermost function, which is optimised once, with all of its kernels."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """Numba's first round of passes is there to prune reference counts, and we have none."""
        tidying = llvm.create_new_module_pass_manager()
        tidying.add_sroa_pass()
        tidying.add_simplify_cfg_pass()
        tidying.run(self._final_module, self._codegen._pass_builder())
        functions = [item for item in self._final_module.functions if not item.is_declaration]
        if len(functions) <= FEW_FUNCTIONS:
            super()._optimize_functions(self._final_module)
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)
