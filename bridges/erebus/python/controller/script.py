"""Running a team's script as Webots would: as `__main__`, in its own folder, with `controller`."""

from __future__ import annotations

import atexit
import faulthandler
import os
import pkgutil
import re
import runpy
import sys
import traceback
from pathlib import Path
from types import TracebackType

from . import clocks, debugger, link, windows, wire

#: The folder that holds the `controller` package.
LIBRARY = Path(__file__).parents[1]


def main() -> None:
    """Run the script that the command line names, in a game that another process holds."""
    pipes = link.PipeLink(*wire.open_pipes())
    link.connect(pipes)
    atexit.register(pipes.flush)
    if crash := run_script(Path(sys.argv[1])):
        link.ORDER[wire.ROBOT, "crash"](crash)
        pipes.flush()


def _provide_controller() -> None:
    """Make `controller` this package, and so too the module that Webots has for each class."""
    package = sys.modules["controller"] = sys.modules[str(__package__)]
    for name in package.__all__:
        module = re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()
        sys.modules[f"controller.{module}"] = package


def run_script(script: Path) -> str:
    """Run a controller's script. Return how it crashed, or "" if it did not."""
    faulthandler.enable()  # a traceback, even if a library's C code crashes
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(line_buffering=True)
    _provide_controller()
    clocks.install()
    windows.install()
    debugger.install()
    _give_way_to_modules_in(script.parent)
    sys.argv[:] = [str(script)]
    # A worker that `multiprocessing` spawns imports `controller` afresh, from the same path.
    sys.path[:0] = [str(script.parent), str(LIBRARY)]
    os.chdir(script.parent)
    try:
        runpy.run_path(str(script), run_name="__main__")
    except SystemExit as error:
        return "" if error.code in (None, 0) else f"it called exit({error.code!r:.200})"
    except BaseException as error:
        traceback.print_exception(type(error), error, _from_script(error.__traceback__, script))
        return f"{type(error).__name__}: {str(error)[:200]}".partition("\n")[0].removesuffix(": ")
    return ""


def _give_way_to_modules_in(folder: Path) -> None:
    """Let a team's `queue.py` hide the standard module, even if we have imported that."""
    theirs = {module.name for module in pkgutil.iter_modules([str(folder)])}
    standard = Path(pkgutil.__file__).parent
    for name in theirs:
        spec = getattr(sys.modules.get(name), "__spec__", None)
        if not (spec and spec.has_location):  # built-in and frozen modules cannot be hidden
            continue
        if Path(spec.origin) in (standard / f"{name}.py", standard / name / "__init__.py"):
            del sys.modules[name]


def _from_script(trace: TracebackType | None, script: Path) -> TracebackType | None:
    while trace and trace.tb_frame.f_code.co_filename != str(script):
        trace = trace.tb_next
    return trace
