"""What a run computes on: its threads, its device, and the precision of its matrix products."""

import contextlib
import functools
import time
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from threadpoolctl import threadpool_limits

from ...errors import BotyardError, brief, whole_number

#: Casting has a cost, and a close race would have another winner in each run.
BFLOAT16_MUST_WIN_BY = 1.5
MOST_THREADS = 1024


@dataclass(frozen=True)
class Hardware:
    threads: int = 1
    device: str = "cpu"

    def __post_init__(self) -> None:
        whole_number("threads", self.threads, 1, MOST_THREADS)
        try:
            torch.ones(1, device=torch.device(self.device)).item()
        except Exception as error:  # each of torch's backends has its own way of being absent
            cause = str(error).partition("\n")[0][:200]
            raise BotyardError(f"torch cannot use device {brief(self.device)}: {cause}") from None

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Keep torch and NumPy to the run's threads, and leave torch's generator as it was."""
        # Once it has freed a block this large, glibc keeps the pages of smaller ones for reuse.
        torch.empty(30 * 2**20, dtype=torch.uint8)
        threads = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        try:
            with threadpool_limits(1, "blas"), torch.random.fork_rng(devices=[]):
                yield
        finally:
            torch.set_num_threads(threads)

    def fastest_precision(self) -> str:
        """bfloat16 is several times as fast on some CPUs, and far slower where it is emulated."""
        if self.device != "cpu":  # networks as small as ours do not keep an accelerator busy
            return "float32"
        speedup = matrix_speed("bfloat16") / matrix_speed("float32")
        return "bfloat16" if speedup > BFLOAT16_MUST_WIN_BY else "float32"


@functools.cache
def matrix_speed(precision: str, side: int = 192, repeats: int = 5) -> float:
    """Return one thread's floating-point operations a second, in the best of some products."""
    matrix, spans = torch.ones(side, side, dtype=getattr(torch, precision)), []
    with Hardware().in_use():
        for _ in range(repeats):
            started = time.perf_counter()
            matrix @ matrix
            spans.append(time.perf_counter() - started)
    return 2 * side**3 / min(spans)
