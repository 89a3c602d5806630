"""What a batch computes on."""

import os
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


class Device:
    """The CPU. A GPU is a `gpu.card.Card`, which has the same names."""

    #: As torch names it.
    name = "cpu"

    @property
    def multiprocessors(self) -> int:
        return os.cpu_count() or 1

    @property
    def memory_bytes(self) -> int:
        import psutil

        return psutil.virtual_memory().total

    def graphed(self, work: Callable[[], Result]) -> Callable[[], Result]:
        """Return a function that does `work` as fast as the device can do it again and again.

        On a GPU it runs `work` the first time, captures it in a CUDA graph the second, and from
        then on replays the graph, and returns the tensors that the captured call returned. So
        `work` must do the same each time, on the same tensors, and read nothing back to the host.
        It begins anew once a batch that it uses has changed, as by `set_options`.
        """
        return work
