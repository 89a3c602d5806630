"""The tables and pictures of a run or a sweep, which people open while it goes on."""

import contextlib
import warnings
from collections.abc import Callable
from pathlib import Path

from ...stages.files import FileInUseError


def spare_of(path: Path) -> Path:
    """Where the new contents go while `path` is open in another program."""
    return path.with_suffix(f".latest{path.suffix}")


def write_view(path: Path, write: Callable[[Path], None]) -> None:
    """Call `write` with the path or, if Windows will not replace that file, with its spare."""
    spare = spare_of(path)
    try:
        write(path)
    except FileInUseError:
        try:
            write(spare)
            outcome = f"the new one is {spare.name}"
        except FileInUseError:
            outcome = f"so is {spare.name}, and neither is up to date"
        warnings.warn(f"{path} is open in another program; {outcome}", stacklevel=1)
    else:
        with contextlib.suppress(OSError):
            spare.unlink()
