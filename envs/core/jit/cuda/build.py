"""A loop as LLVM code, as PTX and as a card's machine code. Each is kept on disk.

numba-cuda is imported only to make what is not there.
"""

import functools
import re
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from .....errors import BotyardError
from .. import cache
from ..binding import collector_paused, present_sources
from ..checks import with_checks
from ..failures import cause_of, placed
from ..guards import FAULTS
from ..pipeline import Loop
from ..progress import CompileProgress
from ..sources import digest

SEPARATOR = "\n; next module\n"
_builds: dict[tuple[Any, ...], "Build"] = {}


class Build:
    """The forms of one loop. A compute capability is one number, such as 90 for an H100."""

    def __init__(self, loop: Loop, argument_types: Any) -> None:
        self._key = loop.body, loop.kernels, argument_types
        self.sources = present_sources(loop.body, loop.kernels)
        self._fingerprint = digest([self.sources.fingerprint, _tools()])
        self._cubins: dict[int, bytes] = {}

    def stored(self, form: str, make: Callable[[], bytes]) -> bytes:
        return cache.stored(form, *self._key, self._fingerprint, make)

    def llvm(self) -> list[str]:
        return self.stored("ll", self._translate).decode().split(SEPARATOR)

    def ptx(self, capability: int) -> bytes:
        def make() -> bytes:
            from .target import ptx_of

            return ptx_of(self.llvm(), capability)

        return self.stored(f"{capability}.ptx", make)

    def cubin(self, capability: int) -> bytes:
        """The driver could take PTX, but not that of a toolkit newer than itself."""
        if capability not in self._cubins:
            self._cubins[capability] = self.stored(
                f"{capability}.cubin", lambda: _assemble(self.ptx(capability), capability)
            )
        return self._cubins[capability]

    def fault(self, code: int) -> str | None:
        """Return the message of a check in a user's kernel."""
        for function in self.sources.users:  # a loop from disk has not noted its messages
            if definition := getattr(function, "definition", None):
                with_checks(function, definition)
        return FAULTS.get(code)

    def _translate(self) -> bytes:
        from .target import llvm_modules

        progress = CompileProgress()
        progress.on_start(None)
        try:
            with collector_paused(), global_compiler_lock:
                return SEPARATOR.join(llvm_modules(*self._key)).encode()
        except Exception as error:
            if not self.sources.users or isinstance(error, BotyardError | OSError | MemoryError):
                raise
            raise BotyardError(_users_fault(error, self.sources.users)) from None
        finally:
            progress.on_end(None)


def build_of(loop: Loop) -> Build:
    if not loop.is_compiled:
        raise BotyardError("kernels cannot run as plain Python on a GPU; unset NUMBA_DISABLE_JIT")
    key = loop.body, loop.kernels, numba.typeof(loop.arguments)
    if key not in _builds or _builds[key].sources.has_users_code_changed():
        build = Build(loop, key[-1])
        if build.sources.users:
            loop.compile()  # the CPU's compiler explains a user's slips, and refuses silent ones
        _builds[key] = build
    return _builds[key]


def _users_fault(error: Exception, users: list[Any]) -> str:
    """The CPU has taken these kernels. Numba names no line, but each call within the last."""
    if isinstance(error, KeyError) and isinstance(error.args[0], np.ufunc):
        return f"a kernel calls np.{error.args[0].__name__}, which a GPU lacks; use math's function"
    named = {each.__name__: each for each in users if hasattr(each, "__code__")}
    report, kernel = str(error), None
    while (call := re.search(r">>> (\w+)\(", report)) and call[1] in named:
        kernel, report = named[call[1]], report[call.end() :].partition("Error: ")[2]
    text = f"for a GPU, {cause_of(Exception(report))}"
    return placed(kernel, None, text) if kernel else text


def _assemble(ptx: bytes, capability: int) -> bytes:
    from cuda.bindings import nvjitlink

    options = [f"-arch=sm_{capability}", "-Xptxas=--fmad=false"]
    linker = nvjitlink.create(len(options), options)
    try:
        nvjitlink.add_data(linker, nvjitlink.InputType.PTX, ptx + b"\0", len(ptx) + 1, "loop")
        nvjitlink.complete(linker)
        cubin = bytearray(nvjitlink.get_linked_cubin_size(linker))
        nvjitlink.get_linked_cubin(linker, cubin)
        return bytes(cubin)
    except nvjitlink.nvJitLinkError as error:
        log = bytearray(nvjitlink.get_error_log_size(linker))
        nvjitlink.get_error_log(linker, log)
        cause = " ".join(log.decode(errors="replace").strip("\0").split())[:300] or error
        raise BotyardError(f"a loop cannot be assembled for this GPU: {cause}") from None
    finally:
        nvjitlink.destroy(linker)


@functools.cache
def _tools() -> str:
    versions = map(metadata.version, ("numba", "numba-cuda", "cuda-bindings"))
    files = (Path(__file__).with_name(name) for name in ("launch.py", "target.py"))
    return digest([*versions, *(path.read_text(encoding="utf-8") for path in files)])
