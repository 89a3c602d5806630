"""How calls on devices travel between a controller's process and its game's.

Each side writes frames: a size, and then that many bytes. The controller's frame is a run of
requests, each followed by its arguments. If any wants an answer, one frame of values comes back.
`cpp/include/webots/Link.hpp` speaks the same way.
"""

from __future__ import annotations

import os
import struct
import sys
from array import array
from typing import Any, BinaryIO

#: Names the controller's ends of two pipes: the one to read, a comma, and the one to write.
PIPES_VARIABLE = "BOTYARD_EREBUS_PIPES"
SIZE = struct.Struct("=I")
#: The device's tag, whether an answer is wanted, the number of arguments, and the call's name.
REQUEST = struct.Struct("=H?B28s")
#: A value's kind, and the size of what follows.
VALUE = struct.Struct("=c3xI")
NUMBER = struct.Struct("=c3xId")
NOTHING, REAL, WHOLE, REALS, BYTES, TEXT = b"n", b"d", b"i", b"l", b"b", b"s"
#: The tag of the robot itself. Its devices have those from 1.
ROBOT = 0
#: In a controller's output, this and the game's time end a line that is not passed on.
#: With no time, it passes on at once what came before it, such as a prompt.
MARK = "\0botyard "


def pack_value(value: Any) -> bytes:
    if isinstance(value, float):
        return NUMBER.pack(REAL, 8, value)
    if isinstance(value, int):
        return NUMBER.pack(WHOLE, 8, value)
    if value is None:
        kind, content = NOTHING, b""
    elif isinstance(value, bytes):
        kind, content = BYTES, value
    elif isinstance(value, str):
        kind, content = TEXT, value.encode("utf-8", "replace")
    else:
        kind, content = REALS, array("d", value).tobytes()
    return VALUE.pack(kind, len(content)) + content


def unpack_value(frame: bytes, at: int) -> tuple[Any, int]:
    """Return the value that starts at `at`, and where the next one does."""
    if frame[at] == REAL[0]:
        return NUMBER.unpack_from(frame, at)[2], at + NUMBER.size
    kind, size = VALUE.unpack_from(frame, at)
    end = at + VALUE.size + size
    if kind == WHOLE:
        return int(NUMBER.unpack_from(frame, at)[2]), end
    content = frame[at + VALUE.size : end]
    if kind == REALS:
        return tuple(array("d", content)), end
    if kind == TEXT:
        return content.decode("utf-8", "replace"), end
    return (content if kind == BYTES else None), end


def pack_request(tag: int, name: str, answered: bool, arguments: tuple[Any, ...]) -> bytes:
    header = REQUEST.pack(tag, answered, len(arguments), name.encode())
    return header + b"".join(map(pack_value, arguments))


def write_frame(pipe: BinaryIO, frame: bytes) -> None:
    pipe.write(SIZE.pack(len(frame)) + frame)
    pipe.flush()


def read_frame(pipe: BinaryIO) -> bytes:
    """Return the next frame, or an empty one if the other side has gone."""
    header = pipe.read(SIZE.size)
    size = SIZE.unpack(header)[0] if len(header) == SIZE.size else 0
    frame = pipe.read(size)
    return frame if len(frame) == size else b""


def open_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Open the pipes that this process was given, and keep them from those that it starts."""
    reading, writing = map(int, os.environ.pop(PIPES_VARIABLE).split(","))
    if sys.platform == "win32":
        import msvcrt

        reading, writing = msvcrt.open_osfhandle(reading, 0), msvcrt.open_osfhandle(writing, 0)
    os.set_inheritable(reading, False)
    os.set_inheritable(writing, False)
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")
