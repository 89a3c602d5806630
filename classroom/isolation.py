"""What grading and its replays share: the process, and the folder, in which a submission plays."""

import contextlib
import functools
import os
import site
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import psutil

from ..envs.core.engine.players import Policy
from ..errors import BotyardError, PolicyError, described
from ..pickling import dumps, loads
from ..policies import loading
from ..policies.users.source_file import is_source_file
from ..training.evaluation.setup import Setup
from ..training.workers.processes import THREAD_LIMITS
from .chance import CHANCE, order_sets_of_objects, seed_every_generator
from .submissions import Submission

JOB_FILE, WORK, TEMPORARY = "job.pickle", "work", "tmp"
LONGEST_ERROR = 300
#: Sets of strings get one order, and a plot opens no window to wait at.
FIXED = {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1", "MPLBACKEND": "Agg"}


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a temporary folder. A failure to write in it is the grader's, and not a student's."""
    try:
        with tempfile.TemporaryDirectory("", "botyard-grade-", ignore_cleanup_errors=True) as name:
            yield Path(name).resolve()
    except OSError as error:
        raise BotyardError(
            f"grading stopped, since its temporary folder failed: {error.strerror or error}; "
            "make room, or set TMPDIR to a folder on another disk"
        ) from None


def prepare(submission: Submission, folder: Path) -> None:
    (folder / TEMPORARY).mkdir(parents=True)
    submission.copy_to(folder / WORK)


def start(module: str, job: object, folder: Path, **streams: Any) -> psutil.Popen:
    """Run a module, which finds its job with `receive_job`."""
    (folder / JOB_FILE).write_bytes(dumps(job))
    variables = dict.fromkeys(THREAD_LIMITS, "1") | os.environ | FIXED
    return psutil.Popen(
        [sys.executable, "-P", "-m", module, folder, str(os.getpid())],
        stdin=subprocess.DEVNULL,
        env=variables | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        **streams,
    )


def receive_job() -> tuple[Any, Path]:
    """In a process that `start` made, return the job and the folder."""
    folder, grader = Path(sys.argv[1]), psutil.Process(int(sys.argv[2]))
    del sys.argv[1:]  # a submission may parse its command line
    threading.Thread(target=_end_with, args=[grader], daemon=True).start()
    return loads((folder / JOB_FILE).read_bytes()), folder


def _end_with(grader: psutil.Process) -> None:
    """It polls, since on Windows a thread that waits on stdin can block the loading of a DLL."""
    with contextlib.suppress(psutil.NoSuchProcess):
        while grader.is_running() and grader.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            child.kill()
    os._exit(1)


class Workplace:
    """A submission's own folder. It is the current one only while the submission's code runs.

    The teacher's options, and the other seats' policies, still name files from the teacher's.
    """

    def __init__(self, submission: Submission, folder: Path) -> None:
        self._submission = submission
        self._work, self._temporary = folder / WORK, folder / TEMPORARY
        self._current = str(self._work)

    def load(self, idle: Setup) -> Policy:
        """Load the submission, for the seats of a set-up. This is for the rest of the process."""
        root, path = self._submission
        if not is_source_file(path):
            return loading.load(path, idle.asked_world, idle.seats)
        os.environ.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self._temporary)))
        tempfile.tempdir = None
        # Its own modules hide no library, and the teacher's hide none of its own.
        installed = (sys.prefix, sys.base_prefix, site.getusersitepackages())
        libraries = [entry for entry in sys.path if entry.startswith(installed)]
        sys.path[:] = dict.fromkeys([*libraries, str(self._work), *sys.path, str(root.absolute())])
        seed_every_generator()
        order_sets_of_objects(self._work)
        policy = self._inside(loading.load)(self._work / path.name, idle.asked_world, idle.seats)
        initial_state = policy.initial_state

        def begin(seeds: Any) -> Any:
            CHANCE.seed(str(list(map(int, seeds))))
            return initial_state(seeds)

        methods = {"initial_state": begin, "predict": policy.predict, "explain": policy.explain}
        for name, method in methods.items():
            setattr(policy, name, self._inside(method))
        return policy

    def _inside(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            if (outside := os.getcwd()) == self._current:  # noqa: PTH109  # quicker than Path's
                return function(*args, **kwargs)
            os.chdir(self._current)
            try:
                return function(*args, **kwargs)
            finally:
                self._current = os.getcwd()  # noqa: PTH109  # it may have moved
                os.chdir(outside)

        return call

    def described(self, error: BaseException) -> str:
        """Put an error on one line, with the last line of the submission that it came through."""
        while isinstance(error, PolicyError) and error.__cause__:
            error = error.__cause__
        places = [(at.filename, at.lineno) for at in traceback.extract_tb(error.__traceback__)]
        text = str(error) if isinstance(error, BotyardError) else described(error)
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
            text = f"{type(error).__name__}: {error.msg}"
        line = " ".join(self.as_handed_in(self.last_own(places) + text).split())
        return line[:LONGEST_ERROR] + "..." * (len(line) > LONGEST_ERROR)

    def last_own(self, places: Iterable[tuple[str, object]]) -> str:
        """Of some files and lines, name the last that is the submission's, to begin a message."""
        own = [
            f"{Path(name).relative_to(self._work).as_posix()}, line {line}: "
            for name, line in places
            if Path(name).is_relative_to(self._work)
        ]
        return own[-1] if own else ""

    def as_handed_in(self, text: str) -> str:
        """Make a text name the student's files, and not our copies of them."""
        return text.replace(str(self._work), str(self._submission.path.parent))
