"""Launching a batch's loops, and finding out afterwards that one has failed."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .....errors import BotyardError
from ...jit import Kernel, Loop
from ...jit.cuda.build import build_of
from ...jit.cuda.launch import TAG_AT, Launch, parts_of
from ...jit.pipeline import words_of
from ...records import Array
from .arrays import DeviceArray
from .card import Card
from .graphs import note_use
from .memory import Memory

#: A loop, or a function that computes with the device's arrays.
Stage = Loop | Callable[[], None]
#: The fault of a program that has been replaced. No loop has its tag.
RETIRED = 1
#: A queued kernel may write to an alarm after its batch has gone, so none is ever freed.
_alarms: list[Tensor] = []


class Program:
    """The kernels of a batch in one set of options.

    A kernel that fails halts all that follow it, and sets an alarm in the host's memory. So a step
    does not wait for its kernels, and a later call raises the error.

    Args:
        card: Where they run.
        memory: Holds the arrays of their loops.
        rows: Of the batch.
        earlier: The program that this one replaces.
    """

    def __init__(self, card: Card, memory: Memory, rows: int, earlier: "Program | None") -> None:
        self.memory, self._card, self._rows = memory, card, rows
        #: For some loops: makes the error to raise, from the row and what is known of the cause.
        self.blames: dict[Loop, Callable[[int, str], Exception]] = {}
        #: Each returns some objects that a graph depends on.
        self.watched: list[Callable[[], Sequence[object]]] = []
        #: Whether a graph that is not ours has its launches, and so may replay them at any time.
        self.is_captured = self._is_retired = False
        self._kernels: dict[Loop, tuple[Any, int]] = {}
        self._row_loops: dict[tuple[Any, ...], Loop] = {}
        self._halt = memory.tensor(np.zeros(1, np.int64))
        self._all_open = memory.constant(np.ones(1, bool))
        self._gate: Tensor | None = None
        if earlier is None:
            _alarms.append(card.pinned_word())
        self._alarm: Tensor = _alarms[-1] if earlier is None else earlier._alarm
        self._fault: Array = self._alarm.numpy() if earlier is None else earlier._fault

    def retire(self) -> None:
        """Have its kernels do nothing but raise the alarm, since their arrays are out of date."""
        self._halt.fill_(RETIRED)
        self._is_retired = True

    def revision(self) -> list[object]:
        return [self._is_retired, *(each for watched in self.watched for each in watched())]

    def view(self, array: Array) -> Any:
        """Return the device's copy of an array, for NumPy's calls. Records are for loops alone."""
        if array.dtype.names:
            return array
        return DeviceArray(self, self.memory.tensor(array), array.dtype)

    def run(self, stages: Iterable[Stage], tick: int = 0, ticks_left: int = 0) -> None:
        if not note_use(self) and self._card.is_capturing():
            self.is_captured = True
        for stage in stages:
            if isinstance(stage, Loop):
                self._launch(stage, stage.arguments, self._rows, tick, ticks_left)
            else:
                with torch.autocast(self._halt.device.type, enabled=False):
                    stage()

    def run_rows(self, body: Kernel, kernels: Any, arguments: tuple[Any, ...], count: int) -> None:
        """Run a loop over the device's own arrays, which have some rows for each of the batch's."""
        example = _on_host(arguments)
        key = body, kernels, repr(_kinds(example))
        if key not in self._row_loops:
            self._row_loops[key] = Loop(body, kernels, example)
        self._launch(self._row_loops[key], arguments, count, 0, 0)

    @contextlib.contextmanager
    def only(self, rows: Array) -> Iterator[None]:
        """Inside it, loops skip the rows whose flag is clear in the device's copy of `rows`."""
        self._gate = self.memory.tensor(rows)
        try:
            yield
        finally:
            self._gate = None

    def running(self) -> Any:
        """Return a flag for each row: whether a loop that is launched now will work on it."""
        is_open = self._all_open.expand(self._rows) if self._gate is None else self._gate
        return DeviceArray(self, is_open & (self._halt == 0), np.dtype(bool))

    def raise_fault(self) -> None:
        if not self._fault[0] or self._card.is_capturing():
            return
        self._card.synchronize()
        fault, self._fault[0] = int(self._fault[0]), 0
        self._halt.zero_()
        if fault == RETIRED:
            raise BotyardError(
                "a CUDA graph was replayed that holds this batch as it was before set_options, "
                "set_state or the first expert_action; it did not step, so capture it again"
            )
        tag, code, thread = parts_of(fault)
        loop = [*self._kernels][tag - 1]
        cause = build_of(loop).fault(code) or "a kernel failed, and device='cpu' would say how"
        if loop in self.blames:
            raise self.blames[loop](thread, cause)
        raise BotyardError(
            cause if loop in self._row_loops.values() else f"{cause}, in env {thread}"
        )

    def _launch(self, loop: Loop, arguments: Any, threads: int, tick: int, ticks_left: int) -> None:
        if loop not in self._kernels:
            self.memory.require_no_capture()
            self._kernels[loop] = self._card.load(loop), len(self._kernels) + 1
        function, tag = self._kernels[loop]
        launch = Launch(
            threads,
            tick,
            ticks_left,
            gate=(self._all_open if self._gate is None else self._gate).data_ptr(),
            threads_per_gate=threads if self._gate is None else threads // self._rows,
            halt=self._halt.data_ptr(),
            alarm=self._alarm.data_ptr(),
            tag=tag << TAG_AT,
        )
        words = np.array([*words_of(arguments, self._address), *launch], np.int64)
        self._card.launch(function, threads, words)

    def _address(self, array: Any) -> int:
        if isinstance(array, DeviceArray):
            assert array.tensor.is_contiguous()
            return array.tensor.data_ptr()
        return self.memory.address(array)


def _on_host(value: Any) -> Any:
    """Return arguments of the same types for Numba, with no data."""
    if isinstance(value, tuple):
        return tuple(map(_on_host, value))
    return np.zeros((0,) * value.ndim, value.dtype) if hasattr(value, "ndim") else value


def _kinds(value: Any) -> Any:
    return (
        [*map(_kinds, value)]
        if isinstance(value, tuple)
        else (np.ndim(value), np.asarray(value).dtype)
    )
