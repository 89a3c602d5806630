"""What a run computes on: its threads, its device, and the precision of its matrix products."""

import contextlib
import functools
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from threadpoolctl import threadpool_limits

from ...envs.core.engine.device import Device
from ...errors import BotyardError, brief, whole_number
from ...make import find_device

#: Casting has a cost, and a close race would have another winner in each run.
BFLOAT16_MUST_WIN_BY = 1.5
MOST_THREADS = 1024
SEATS_PER_MULTIPROCESSOR = 512  # that keep a GPU busy
ROLLOUT_SHARE = 0.25  # of a GPU's memory


@dataclass(frozen=True)
class Hardware:
    threads: int = 1
    device: str = "cpu"

    def __post_init__(self) -> None:
        whole_number("threads", self.threads, 1, MOST_THREADS)
        name = self.torch_device
        try:
            torch.ones(1, device=torch.device(name)).item()
        except Exception as error:  # each of torch's backends has its own way of being absent
            cause = str(error).partition("\n")[0][:200]
            raise BotyardError(f"torch cannot use device {brief(self.device)}: {cause}") from None

    @property
    def is_gpu(self) -> bool:
        """Whether the env can run there too. On torch's other devices, it stays on the CPU."""
        return str(self.device).startswith("cuda")

    @property
    def env_device(self) -> Device:
        return find_device(self.device if self.is_gpu else "cpu")

    @property
    def torch_device(self) -> str:
        return self.env_device.name if self.is_gpu else self.device

    def clock(self) -> float:
        """What a run's seconds count: CPU time, or on a GPU the time that passes."""
        return time.perf_counter() if self.is_gpu else time.process_time()

    def batch_scale(self, seats: int, rollout_bytes: int) -> int:
        """Return the power of 2 by which a recipe's batch should grow to fill the device."""
        device = self.env_device
        busy = SEATS_PER_MULTIPROCESSOR * device.multiprocessors / seats
        fitting = ROLLOUT_SHARE * device.memory_bytes / rollout_bytes
        return 2 ** int(math.log2(max(min(busy, fitting), 1))) if self.is_gpu else 1

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Keep torch and NumPy to the run's threads, and leave torch's generator as it was."""
        # Once it has freed a block this large, glibc keeps the pages of smaller ones for reuse.
        torch.empty(30 * 2**20, dtype=torch.uint8)
        threads = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        device = torch.device(self.torch_device)
        cards = [device] if device.type == "cuda" else []
        try:
            with threadpool_limits(1, "blas"), torch.random.fork_rng(devices=cards):
                yield
        except torch.cuda.OutOfMemoryError:
            raise BotyardError(
                f"the run does not fit in the free memory of {self.device}; "
                "lower the hyper-parameters seats and minibatch"
            ) from None
        finally:
            torch.set_num_threads(threads)

    def fastest_precision(self) -> str:
        """bfloat16 is several times as fast on some CPUs, and far slower where it is emulated."""
        if self.device != "cpu":
            device = torch.device(self.torch_device)
            has_it = device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= 8
            return "bfloat16" if has_it else "float32"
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
