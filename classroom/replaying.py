"""Recording a submission as it was graded: with the same hash seed, in a fresh working folder."""

import os
import signal
from pathlib import Path
from typing import Any

import psutil

from ..errors import BotyardError
from ..registry import TASKS, find_task
from ..training.evaluation.setup import resolve
from ..training.recording.record import record
from . import isolation
from .submissions import Submission

ERROR_FILE = "error.txt"
TIDYING_S = 5


def record_as_graded(
    folder: Path, env_id: str, policy: str, options: dict[str, Any], **arguments: Any
) -> None:
    """Do as `record` does with `arguments`, for a submission in a class's folder."""
    submission = Submission(folder.expanduser(), Path(policy).expanduser())
    if not (submission.path.is_relative_to(submission.root) and submission.path.exists()):
        raise BotyardError(f"{policy}: no such submission in {folder}")
    with isolation.scratch_folder() as scratch:
        isolation.prepare(submission, scratch)
        job = find_task(env_id), submission, options, arguments
        process = isolation.start(__name__, job, scratch)
        try:
            status = process.wait()
        finally:
            if process.poll() is None:
                process.terminate()  # so that it deletes its half-written file
                psutil.wait_procs([process], TIDYING_S)
            if process.is_running():
                process.kill()
                process.wait()
        if (scratch / ERROR_FILE).exists():
            raise BotyardError((scratch / ERROR_FILE).read_text("utf-8"))
        if status:
            raise BotyardError(f"{policy}: its process ended, with status {status}")


def main(job: Any, folder: Path) -> None:
    task, submission, options, arguments = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command passes Ctrl-C on, as SIGTERM
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    TASKS.setdefault(task.id, task)
    workplace = isolation.Workplace(submission, folder)
    try:
        policy = workplace.load(resolve(task.id, "idle", options))
        record(task.id, policy, **arguments, **options)
    except BaseException as error:  # `exit()` and SIGTERM too
        is_ours = isinstance(error, BotyardError)
        text = workplace.as_handed_in(str(error)) if is_ours else workplace.described(error)
        (folder / ERROR_FILE).write_text(text, "utf-8", "backslashreplace")
    print(end="", flush=True)
    os._exit(0)  # without waiting for any thread that the submission has left running


if __name__ == "__main__":
    main(*isolation.receive_job())
