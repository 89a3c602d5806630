"""Where compiled loops are kept on disk, and when a kept one is still good.

Numba's own cache misses a change in any file but the loop's, and one index file shared by several
loops is unsafe when processes compile at once. So each loop gets files of its own, named after a
hash of all the code and constants that it can reach.
"""

import contextlib
import re
import tempfile
import warnings
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba

from ..folders import private_temporary_folder, take_lock
from .sources import digest

CODE_SETTINGS = ("BOUNDSCHECK", "OPT", "CPU_NAME", "CPU_FEATURES")
LONGEST_COMPILE_S = 120
# Windows allows a path 259 characters, and the Store's Python spends about 170 on this folder.
HASH_DIGITS = 12
LONGEST_NAME = 72  # of a file of Numba's, while it is being written
GZIP = 16 + zlib.MAX_WBITS


@contextlib.contextmanager
def on_disk(
    dispatcher: Any, loop: Any, kernels: Any, argument_types: Any, fingerprint: str
) -> Iterator[None]:
    """Cache what `dispatcher` compiles inside the block, if any folder can be written."""
    family = _family(loop, kernels, argument_types)
    dispatcher.py_func.__qualname__ = name = f"{family}_{fingerprint[:HASH_DIGITS]}"
    if not _enable(dispatcher):
        warn_unsaved("no folder can be written")
        yield
        return
    folder = Path(dispatcher.stats.cache_path)
    with (
        contextlib.nullcontext() if any(folder.glob(f"*{name}*.nbc")) else _turn_at(folder / family)
    ):
        yield
    if dispatcher.stats.cache_misses:
        _delete_outdated(folder, family, name)


def stored(
    form: str,
    loop: Any,
    kernels: Any,
    argument_types: Any,
    fingerprint: str,
    make: Callable[[], bytes],
) -> bytes:
    """Return a form of a loop that Numba's cache cannot hold, such as PTX: from disk, or anew."""
    dispatcher = numba.njit(lambda: None)  # only to be told the folder
    if not _enable(dispatcher):
        warn_unsaved("no folder can be written")
        return make()
    family = _family(loop, kernels, argument_types, form)
    name = f"{family}_{fingerprint[:HASH_DIGITS]}"
    path = Path(dispatcher.stats.cache_path, f"{name}.{form}.gz")
    with contextlib.nullcontext() if path.exists() else _turn_at(path.with_name(family)):
        with contextlib.suppress(OSError, zlib.error):  # it is missing, or fails its checksum
            return zlib.decompress(path.read_bytes(), GZIP)
        data = make()
        try:
            path.write_bytes(zlib.compress(data, 1, GZIP))
        except OSError as error:
            warn_unsaved(error.strerror)
    _delete_outdated(path.parent, family, name)
    return data


def _family(loop: Any, kernels: Any, argument_types: Any, *form: str) -> str:
    """Name what all versions of a loop's source have in common."""
    settings = [getattr(numba.config, name) for name in CODE_SETTINGS]
    # Reading a cache imports the modules of its named tuples, and a script is `__main__` only
    # when it is run. Under the other name, it would be imported a second time.
    homes = list(_homes(argument_types))
    names = re.sub(r" at 0x\w+", "", repr((kernels, argument_types, homes, settings)))
    return f"k{digest([loop.__name__, names, *form])[:HASH_DIGITS]}"


def _delete_outdated(folder: Path, family: str, name: str) -> None:
    for path in folder.glob(f"*{family}_*"):
        if name not in path.name:  # compiled from sources that have since changed
            with contextlib.suppress(OSError):
                path.unlink()


def warn_unsaved(cause: object) -> None:
    warnings.warn(
        f"compiled kernels cannot be kept ({cause}), so each start compiles them again; "
        "set NUMBA_CACHE_DIR to a folder with room and a short path",
        stacklevel=1,
    )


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
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # it has stalled, or the disk is full: go on alone
            stack.enter_context(take_lock(loop.with_suffix(".lock"), LONGEST_COMPILE_S))
        yield


def _enable(dispatcher: Any) -> bool:
    """Try Numba's own folders (beside the source, then the user's), and then a temporary one."""
    with contextlib.suppress(RuntimeError, OSError):
        dispatcher.enable_caching()
        _try_longest_name(dispatcher.stats.cache_path)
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


def _try_longest_name(folder: str) -> None:
    """Numba tries only a short name, which may fit within Windows' limit where ours do not."""
    prefix = "_" * (LONGEST_NAME - 8)  # `tempfile` adds eight characters
    tempfile.NamedTemporaryFile(dir=folder, prefix=prefix).close()
