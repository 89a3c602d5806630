"""What every pool shares: its interface, and how a function travels to a worker."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

import cloudpickle

from ...errors import BotyardError

Job = TypeVar("Job")
Result = TypeVar("Result")

RETRIES = 3  # of a job whose worker died
OUT_OF_RETRIES = f"a worker died on the same job {RETRIES + 1} times"


class Pool(Protocol):
    def map(self, function: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        """Return `function(job)` for each job, in order.

        A job whose worker dies is run again from its start, so it must be safe to repeat.
        """


class InProcess:
    """Runs the jobs here, one after another."""

    def map(self, function: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        return [function(job) for job in jobs]


def pickled(function: Callable[..., Any]) -> bytes:
    """Pickle a function once for all its jobs. Ray's own pickling would make arrays read-only."""
    try:
        return cloudpickle.dumps(function)
    except Exception as error:  # a user's object can fail to pickle in any way
        raise BotyardError(f"the job cannot be sent to the workers: {error}") from error


def call_pickled(pickled_function: bytes, job: Any) -> Any:
    try:
        function = cloudpickle.loads(pickled_function)
    except ModuleNotFoundError as error:
        raise BotyardError(f"a worker has no module named {error.name}") from None
    return function(job)
