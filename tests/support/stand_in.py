"""A card made of the CPU. It has memory of its own, and its graphs record and replay.

So Python does not run in a replay, and a capture refuses whatever would need the host.
"""

import ctypes
import functools

import numpy as np
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from botyard.envs.core.engine.gpu.card import Card
from botyard.envs.core.jit.cuda.launch import CODE_AT, Launch

aten = torch.ops.aten
TO_HOST = {"numpy", "tolist", "cpu", "item", "__array__", "__bool__", "__int__", "__float__"}
FROM_HOST = {torch.tensor, torch.as_tensor, torch.asarray, torch.Tensor.new_tensor}
INDEXING = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
SYNCING_TAGS = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


class CaptureError(RuntimeError):
    def __init__(self, what):
        super().__init__(f"{what} needs the host, so a CUDA graph cannot capture it")


class StandIn(Card):
    name = "cpu:0"  # torch takes it, and it is not the CPU's own name
    multiprocessors = 2
    memory_bytes = 2**30

    def __init__(self):
        self._tape = None
        #: How often the host has waited for it, how many graphs it has made, and their replays.
        self.waits = self.captures = self.replays = 0

    def load(self, loop):
        word, pointer = ctypes.c_int64, ctypes.c_void_p
        kind = ctypes.CFUNCTYPE(ctypes.c_int32, *[pointer] * 3, *[word] * 4)
        return functools.partial(run_cpu_loop, kind(loop.compile()))

    def launch(self, function, threads, words):
        assert threads > 0
        function(words)
        if self._tape is not None:
            self._tape.append(functools.partial(function, words.copy()))

    def free_dropped(self):
        """A full collection for each batch would take longer than most tests do."""

    def pinned_word(self):
        return torch.zeros(1, dtype=torch.int64)

    def warm_up(self, work):
        return work()

    def capture(self, work):
        assert self._tape is None
        tape = self._tape = []
        self.captures += 1
        try:
            with HostGuard(), Recorder(tape):
                result = work()
        finally:
            self._tape = None

        def replay():
            assert self._tape is None, "a graph cannot be replayed into a capture"
            self.replays += 1
            with torch.inference_mode(), torch.autocast("cpu", enabled=False):
                for call in tape:
                    call()

        return replay, result

    def is_capturing(self):
        return self._tape is not None

    def synchronize(self):
        if self.is_capturing():
            raise CaptureError("waiting")
        self.waits += 1


class HostGuard(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        if getattr(function, "__name__", "") in TO_HOST:
            raise CaptureError(function.__name__)
        if function in FROM_HOST and not torch.is_tensor(args[function is torch.Tensor.new_tensor]):
            raise CaptureError(f"{function.__name__} of the host's values")
        return function(*args, **kwargs or {})


class Recorder(TorchDispatchMode):
    """Keeps each operation with its very tensors. A replay writes its results where they were."""

    def __init__(self, tape):
        super().__init__()
        self._tape = tape

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        refuse_the_host(operation, args)
        given = pinned((args, kwargs or {}))
        result = operation(*args, **kwargs or {})
        changes = operation._schema.is_mutable and torch.Tag.inplace_view not in operation.tags
        old = {storage_of(each) for each in tree_leaves(given)}
        made = [None if storage_of(each) in old | {None} else each for each in tree_leaves(result)]
        if changes or any(each is not None for each in made):
            self._tape.append(functools.partial(repeat, operation, given, pinned(made)))
        return result


def refuse_the_host(operation, args):
    if operation.overloadpacket in INDEXING:
        picks_by_flags = any(index is not None and index.dtype == torch.bool for index in args[1])
        is_fill = len(args) > 2 and args[2].ndim == 0  # which torch does with `masked_fill_`
        if picks_by_flags and not is_fill:
            raise CaptureError("indexing by flags")
    elif SYNCING_TAGS & {*operation.tags}:
        raise CaptureError(str(operation))
    elif operation is aten.lift_fresh.default and args[0].ndim:
        raise CaptureError("a tensor from a list or an array")


def pinned(values):
    """Return views that keep their shapes and their memory, whatever is done to the tensors."""
    return tree_map_only(torch.Tensor, lambda tensor: tensor.detach(), values)


def storage_of(value):
    return value.untyped_storage().data_ptr() if torch.is_tensor(value) else None


def repeat(operation, given, made):
    for old, new in zip(made, tree_leaves(operation(*given[0], **given[1])), strict=True):
        if old is not None:
            old.copy_(new)


def launch_in(words):
    return Launch(*words[-len(Launch._fields) :].tolist())


def bytes_at(address, count):
    return np.frombuffer((ctypes.c_char * count).from_address(address), np.uint8)


def run_cpu_loop(loop, words):
    """Do what a loop's CUDA kernel does, with one call for each stretch of open rows."""
    launch, unused = launch_in(words), np.zeros(2, np.int64)
    halt, alarm = (bytes_at(address, 8).view(np.int64) for address in (launch.halt, launch.alarm))
    if halt[0]:
        alarm[0] = halt[0]
        return

    def fails(first, stop):
        places = unused.ctypes.data, unused[1:].ctypes.data, words.ctypes.data
        return loop(*places, first, stop, launch.tick, launch.ticks_left) not in (0, -2)

    gate = bytes_at(launch.gate, launch.threads // launch.threads_per_gate)
    edges = np.flatnonzero(np.diff(gate, prepend=0, append=0)) * launch.threads_per_gate
    for first, stop in edges.reshape(-1, 2).tolist():
        if fails(first, stop):
            row = next((row for row in range(first, stop) if fails(row, row + 1)), first)
            halt[0] = alarm[0] = launch.tag | 1 << CODE_AT | row
            return
