"""What a loop's CUDA kernel is told besides the loop's arguments, and how it reports a fault."""

from typing import Any, NamedTuple

ENTRY = "entry"
#: A fault is one word, so that threads cannot mix theirs: a tag, an error's code, and the thread.
TAG_AT, CODE_AT = 53, 32


class Launch(NamedTuple):
    """Each is a 64-bit word."""

    threads: Any
    tick: Any
    ticks_left: Any
    #: The address of a flag for each so many threads. Those whose flag is clear do nothing.
    gate: Any
    threads_per_gate: Any
    #: The address of the fault so far. While there is one, no kernel does anything.
    halt: Any
    #: Where the fault is also written: in the host's memory, which can be read without waiting.
    alarm: Any
    #: Names the loop. It has been shifted to its place in a fault.
    tag: Any


def parts_of(fault: int) -> tuple[int, int, int]:
    """Return a fault's tag, code and thread."""
    return fault >> TAG_AT, fault % 2**TAG_AT >> CODE_AT, fault % 2**CODE_AT
