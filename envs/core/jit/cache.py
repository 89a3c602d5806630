"""Where compiled loops are kept on disk, and when a kept one is still good.

Numba's own cache misses a change in any file but the loop's, and one index file shared by several
loops is unsafe when processes compile at once. So each loop gets files of its own, named after a
hash of all the code and constants that it can reach.
"""

import contextlib
import enum
import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

CODE_SETTINGS = ("BOUNDSCHECK", "OPT", "CPU_NAME", "CPU_FEATURES")
LONGEST_COMPILE_S = 120
LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names}


@contextlib.contextmanager
def on_disk(dispatcher: Any, loop: Any, kernels: Any, argument_types: Any) -> Iterator[None]:
    """Cache what `dispatcher` compiles inside the block, if any folder can be written."""
    settings = [getattr(numba.config, name) for name in CODE_SETTINGS]
    # Reading a cache imports the modules of its named tuples, and a script is `__main__` only
    # when it is run. Under the other name, it would be imported a second time.
    homes = list(_homes(argument_types))
    names = re.sub(r" at 0x\w+", "", repr((kernels, argument_types, homes, settings)))
    family = f"{loop.__name__}_{_digest([names])}"
    name = f"{family}_{fingerprint(loop, kernels)}"
    dispatcher.py_func.__qualname__ = name
    if not _enable(dispatcher):
        yield
        return
    folder = Path(dispatcher.stats.cache_path)
    with (
        contextlib.nullcontext() if any(folder.glob(f"*{name}*.nbc")) else _turn_at(folder / family)
    ):
        yield
    if dispatcher.stats.cache_misses:
        for path in folder.glob(f"*{family}_*"):
            if name not in path.name:  # compiled from sources that have since changed
                with contextlib.suppress(OSError):
                    path.unlink()


def _homes(kind: Any) -> Iterator[str]:
    """Yield the module of each named tuple in a Numba type."""
    if hasattr(kind, "instance_class"):
        yield kind.instance_class.__module__
    for part in getattr(kind, "types", ()):
        yield from _homes(part)


@contextlib.contextmanager
def _turn_at(loop: Path) -> Iterator[None]:
    """Wait while another process compiles this loop, and then find it in the cache."""
    import filelock

    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # it has stalled, or the disk is full: go on alone
            stack.enter_context(filelock.FileLock(f"{loop}.lock", timeout=LONGEST_COMPILE_S))
        yield


def fingerprint(*roots: Any) -> str:
    """Hash the code of some kernels, with every kernel and constant that they use."""
    compiler = [
        path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))
    ]
    return _digest([*compiler, *_describe(roots, set())])


def _digest(parts: list[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def _describe(value: Any, seen: set[FunctionType]) -> Iterator[str]:
    value = getattr(value, "py_func", value)
    if isinstance(value, FunctionType) and value.__module__.partition(".")[0] not in LIBRARIES:
        yield value.__qualname__
        if value not in seen:
            seen.add(value)
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            used = _look_up(_names_in(value.__code__), value.__globals__)
            yield from _describe((value.__code__, value.__defaults__, *cells, *used), seen)
    elif isinstance(value, CodeType):
        yield from (value.co_code.hex(), *value.co_names)
        yield from _describe(value.co_consts, seen)
    elif isinstance(value, tuple):
        yield f"{getattr(value, '_fields', len(value))}"
        for item in value:
            yield from _describe(item, seen)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, enum.EnumType):
        yield repr(dict(value.__members__))
    elif callable(value):
        yield f"{getattr(value, '__name__', type(value))}{getattr(value, '_fields', '')}"
    else:
        yield repr(value)


def _names_in(code: CodeType) -> list[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [*code.co_names, *(name for constant in inner for name in _names_in(constant))]


def _look_up(names: list[str], namespace: dict[str, Any]) -> list[Any]:
    """Find the globals behind some names, also those spelt `module.name`."""
    found, namespaces = [], [namespace]
    for space in namespaces:
        for value in (space[name] for name in names if name in space):
            if not isinstance(value, ModuleType):
                found.append(value)
            elif value.__name__.partition(".")[0] not in LIBRARIES and not any(
                vars(value) is known for known in namespaces
            ):
                namespaces.append(vars(value))
    return found


def _enable(dispatcher: Any) -> bool:
    """Try Numba's own folders (beside the source, then the user's), and then a temporary one."""
    with contextlib.suppress(RuntimeError):
        dispatcher.enable_caching()
        return True
    chosen = numba.config.CACHE_DIR
    try:
        numba.config.CACHE_DIR = str(_private_temporary_folder())
        dispatcher.enable_caching()
    except (RuntimeError, OSError):
        return False
    finally:
        numba.config.CACHE_DIR = chosen
    return True


def _private_temporary_folder() -> Path:
    """Cache files are code, so a folder that another user could write is refused."""
    user = os.getuid() if hasattr(os, "getuid") else None  # Windows gives each user their own
    folder = Path(tempfile.gettempdir(), f"botyard-cache-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if user is not None and (status.st_uid != user or status.st_mode & 0o022):
        raise PermissionError(folder)
    return folder
