"""Where compiled loops are kept on disk, and when a kept one is still good.

Numba's own cache misses a change in any file but the loop's, and one index file shared by several
loops is unsafe when processes compile at once. So each loop gets files of its own, named after a
hash of all the code and constants that it can reach.
"""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numba

from ..folders import private_temporary_folder
from .sources import digest

CODE_SETTINGS = ("BOUNDSCHECK", "OPT", "CPU_NAME", "CPU_FEATURES")
LONGEST_COMPILE_S = 120


@contextlib.contextmanager
def on_disk(
    dispatcher: Any, loop: Any, kernels: Any, argument_types: Any, fingerprint: str
) -> Iterator[None]:
    """Cache what `dispatcher` compiles inside the block, if any folder can be written."""
    settings = [getattr(numba.config, name) for name in CODE_SETTINGS]
    # Reading a cache imports the modules of its named tuples, and a script is `__main__` only
    # when it is run. Under the other name, it would be imported a second time.
    homes = list(_homes(argument_types))
    names = re.sub(r" at 0x\w+", "", repr((kernels, argument_types, homes, settings)))
    family = f"{loop.__name__}_{digest([names])}"
    name = f"{family}_{fingerprint}"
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


def discard(dispatcher: Any) -> None:
    """Delete a loop's files, which could not be read."""
    for path in Path(dispatcher.stats.cache_path).glob(f"*{dispatcher.py_func.__qualname__}*"):
        path.unlink(missing_ok=True)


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


def _enable(dispatcher: Any) -> bool:
    """Try Numba's own folders (beside the source, then the user's), and then a temporary one."""
    with contextlib.suppress(RuntimeError):
        dispatcher.enable_caching()
        return True
    chosen = numba.config.CACHE_DIR
    try:
        numba.config.CACHE_DIR = str(private_temporary_folder())
        dispatcher.enable_caching()
    except (RuntimeError, OSError):
        return False
    finally:
        numba.config.CACHE_DIR = chosen
    return True
