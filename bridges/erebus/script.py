"""Running a team's script as Webots would: as `__main__`, in its own folder, with `controller`."""

import os
import pkgutil
import re
import runpy
import sys
import traceback
from pathlib import Path
from types import TracebackType

from ...errors import brief
from . import controller


def provide_controller() -> None:
    """Make `controller` importable, and the module that Webots has for each of its classes."""
    sys.modules["controller"] = controller
    for name in controller.__all__:
        module = re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()
        sys.modules[f"controller.{module}"] = controller


def run_script(script: Path, private_folder: Path) -> str:
    """Run a controller's script. Return how it crashed, or "" if it did not."""
    provide_controller()
    # A worker that `multiprocessing` spawns imports the script afresh, from the same path.
    (private_folder / "controller.py").write_text(
        f"from {__name__} import provide_controller\nprovide_controller()\n", encoding="utf-8"
    )
    _give_way_to_modules_in(script.parent)
    sys.argv[:] = [str(script)]
    sys.path[:0] = [str(script.parent), str(private_folder)]
    os.chdir(script.parent)
    try:
        runpy.run_path(str(script), run_name="__main__")
    except SystemExit as error:
        return "" if error.code in (None, 0) else f"it called exit({brief(error.code)})"
    except BaseException as error:
        traceback.print_exception(type(error), error, _from_script(error.__traceback__, script))
        return f"{type(error).__name__}: {str(error)[:200]}".partition("\n")[0].removesuffix(": ")
    return ""


def _give_way_to_modules_in(folder: Path) -> None:
    """Let a team's `queue.py` hide the standard module, even if we have imported that."""
    theirs = {module.name for module in pkgutil.iter_modules([str(folder)])}
    for name in theirs & sys.stdlib_module_names:
        spec = getattr(sys.modules.get(name), "__spec__", None)
        if spec and spec.has_location:  # built-in and frozen modules cannot be hidden
            del sys.modules[name]


def _from_script(trace: TracebackType | None, script: Path) -> TracebackType | None:
    while trace and trace.tb_frame.f_code.co_filename != str(script):
        trace = trace.tb_next
    return trace
