"""Running jobs on a Ray cluster that is already up. botyard never starts one."""

import builtins
import contextlib
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

from ...errors import BotyardError, brief, import_extra
from .jobs import OUT_OF_RETRIES, RETRIES, Job, Result, call_pickled, pickled

# Ray's head speaks gRPC, so it answers this with a frame whose fourth byte is that type.
HTTP2_PREFACE, HTTP2_SETTINGS = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", b"\x04"


class RayPool:
    """Runs each job as a Ray task, with at most `workers` at once if that is given."""

    def __init__(self, ray: Any, workers: int | None) -> None:
        self._ray, self._workers = ray, workers

    def map(self, function: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        ray = self._ray
        payload = ray.put(pickled(function))
        remote = ray.remote(max_retries=RETRIES)(call_pickled)
        running: dict[Any, int] = {}
        results: dict[int, Result] = {}
        try:
            while len(results) < len(jobs):
                started = len(results) + len(running)
                if started < len(jobs) and len(running) < (self._workers or len(jobs)):
                    running[remote.remote(payload, jobs[started])] = started
                else:
                    (done,), _ = ray.wait(list(running))
                    results[running.pop(done)] = self._result(done)
        finally:
            for task in running:
                ray.cancel(task, force=True)
        return [results[index] for index in range(len(jobs))]

    def _result(self, task: Any) -> Any:
        try:
            return self._ray.get(task)
        except self._ray.exceptions.RayTaskError as error:
            if isinstance(error.cause, BotyardError):
                raise BotyardError(str(error.cause)) from None
            raise
        except self._ray.exceptions.WorkerCrashedError:
            raise BotyardError(OUT_OF_RETRIES) from None


@contextlib.contextmanager
def joined(address: str) -> Iterator[Any]:
    """Join the cluster at an address for the block, and yield the `ray` module."""
    ray = import_extra("ray", "ray")
    plain_print, on_termination = builtins.print, signal.getsignal(signal.SIGTERM)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            _join(ray, address)
        if callable(on_termination) and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_termination)  # Ray's own handler reports a crash
        yield ray
    finally:
        ray.shutdown()
        builtins.print = plain_print  # Ray puts in its own, which kernels cannot call


def _join(ray: Any, address: str) -> None:
    try:
        if address != "auto":
            _require_listener(address)
        ray.init(address, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise BotyardError(
            f"cannot join a Ray cluster at {brief(address)}: {cause}; "
            "`ray start --head` starts one and prints its address"
        ) from None


def _require_listener(address: str) -> None:
    """Fail at once if no Ray answers there. Ray itself would go on trying for minutes."""
    place = urlsplit(address if "://" in address else f"//{address}")
    if not place.hostname or not place.port:
        raise ValueError("an address is HOST:PORT, ray://HOST:PORT or auto")
    with socket.create_connection((place.hostname, place.port), timeout=10) as connection:
        if place.scheme or os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true"):
            return
        connection.sendall(HTTP2_PREFACE)
        with connection.makefile("rb") as answer:
            if answer.read(4)[3:] != HTTP2_SETTINGS:
                raise ValueError("something else listens there, such as its dashboard")
