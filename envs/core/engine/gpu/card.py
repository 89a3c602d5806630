"""An NVIDIA card. These are all of the calls that cannot be made without one."""

import ctypes
import functools
import gc
import sys
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from .....errors import BotyardError, import_extra
from ...jit import Loop
from ...jit.binding import collector_paused
from ...jit.cuda.build import build_of
from ...jit.cuda.launch import ENTRY
from ...records import Array
from ..device import Device, Result
from .graphs import Graphed

BLOCK_THREADS = 64
OLDEST_CAPABILITY = 75  # of CUDA 13
NON_BLOCKING = 1  # a stream's flag, which torch's own side streams have too


def open_card(number: int | None) -> "Card":
    """Return a card, by default torch's current one, or say what is missing."""
    if torch.version.cuda is None:
        raise BotyardError(
            f"device 'cuda' needs an NVIDIA GPU and a build of torch for CUDA, "
            f"but torch {torch.__version__} is not one"
        )
    if not torch.cuda.is_available():
        raise BotyardError("device 'cuda' needs an NVIDIA GPU and its driver, but torch finds none")
    import_extra("numba_cuda", "cuda")
    number, count = (
        torch.cuda.current_device() if number is None else number,
        torch.cuda.device_count(),
    )
    if number >= count:
        raise BotyardError(f"there is no device 'cuda:{number}'; the last is 'cuda:{count - 1}'")
    return _card(number)


class Card(Device):
    def __init__(self, number: int) -> None:
        self.name = f"cuda:{number}"
        self._properties = card = torch.cuda.get_device_properties(number)
        self._capability = 10 * card.major + card.minor
        if self._capability < OLDEST_CAPABILITY:
            raise BotyardError(
                f"the GPU {card.name} has compute capability {card.major}.{card.minor}, "
                f"and botyard needs {OLDEST_CAPABILITY / 10}"
            )
        self._driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
        self._side_stream = torch.cuda.Stream(number)
        self._spare_streams: list[torch.cuda.Stream] = []
        self._functions: dict[bytes, ctypes.c_void_p] = {}

    @property
    def multiprocessors(self) -> int:
        return self._properties.multi_processor_count

    @property
    def memory_bytes(self) -> int:
        return self._properties.total_memory

    def graphed(self, work: Callable[[], Result]) -> Callable[[], Result]:
        return Graphed(self, work)

    def load(self, loop: Loop) -> Any:
        """Return a loop's kernel, as `launch` takes it."""
        cubin = build_of(loop).cubin(self._capability)
        if cubin not in self._functions:
            module, function = ctypes.c_void_p(), ctypes.c_void_p()
            with torch.cuda.device(self.name):
                self.synchronize()  # the driver then has torch's context for this thread
                self._call("cuModuleLoadData", ctypes.byref(module), cubin)
                self._call("cuModuleGetFunction", ctypes.byref(function), module, ENTRY.encode())
            self._functions[cubin] = function
        return self._functions[cubin]

    def launch(self, function: Any, threads: int, words: Array) -> None:
        """Queue a kernel on torch's current stream. The driver copies its parameters at once."""
        places = words.ctypes.data + words.itemsize * np.arange(len(words), dtype=np.uintp)
        grid, block = (-(-threads // BLOCK_THREADS), 1, 1), (BLOCK_THREADS, 1, 1)
        with torch.cuda.device(self.name):
            stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
            parameters = ctypes.c_void_p(places.ctypes.data)
            self._call("cuLaunchKernel", function, *grid, *block, 0, stream, parameters, None)

    def free_dropped(self) -> None:
        """A dropped batch or learner is in cycles, which hold its memory on the GPU."""
        gc.collect()

    def pinned_word(self) -> torch.Tensor:
        """Return a word of the host's memory that kernels can write, by the same address."""
        return torch.zeros(1, dtype=torch.int64, device="cpu", pin_memory=True)

    def warm_up(self, work: Callable[[], Result]) -> Result:
        """Do some work on a side stream, so that libraries set themselves up before a capture."""
        own = torch.cuda.current_stream(self.name)
        self._side_stream.wait_stream(own)
        try:
            with torch.cuda.stream(self._side_stream):
                return work()
        finally:
            own.wait_stream(self._side_stream)

    def capture(self, work: Callable[[], Result]) -> tuple[Callable[[], None], Result]:
        """Do some work by way of a graph. Return what replays it, and what it returned."""
        # Freeing an old graph in the midst of a capture would spoil it.
        with torch.cuda.device(self.name), collector_paused():
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, stream=self._stream_for(graph)):
                result = work()
        graph.replay()
        return graph.replay, result

    def is_capturing(self) -> bool:
        with torch.cuda.device(self.name):
            return torch.cuda.is_current_stream_capturing()

    def synchronize(self) -> None:
        torch.cuda.synchronize(self.name)

    def _stream_for(self, graph: torch.cuda.CUDAGraph) -> torch.cuda.Stream:
        """Return a stream on which no other living graph was captured.

        Freeing a graph frees cuBLAS's workspace for its stream, even if other graphs point into it.
        `torch.cuda.Stream` would not do, since it hands out the same few streams in turn.
        """
        if not self._spare_streams:
            handle = ctypes.c_void_p()
            self.synchronize()  # the driver then has torch's context for this thread
            self._call("cuStreamCreate", ctypes.byref(handle), NON_BLOCKING)
            self._spare_streams.append(torch.cuda.ExternalStream(handle.value, self.name))
        stream = self._spare_streams.pop()
        weakref.finalize(graph, self._spare_streams.append, stream)
        return stream

    def _call(self, name: str, *arguments: Any) -> None:
        if code := getattr(self._driver, name)(*arguments):
            text = ctypes.c_char_p()
            self._driver.cuGetErrorString(code, ctypes.byref(text))
            cause = (text.value or b"").decode()
            raise BotyardError(f"the GPU's driver refused {name}, with error {code}: {cause}")


_card = functools.cache(Card)
