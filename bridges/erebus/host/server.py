"""Serving the devices to a controller that is a process of its own."""

import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

from ....errors import BotyardError
from ..cpp.backtrace import STACK_VARIABLE
from ..devices.robot import Robot
from ..python.controller import wire
from ..python.controller.link import Call, DirectLink


class Server:
    """Starts a program, and carries out its requests until it ends."""

    def __init__(self, robot: Robot, command: Sequence[str], folder: Path, stack: Path) -> None:
        self._link = DirectLink(robot.by_tag)
        #: By a request's header: its call, whether it is answered, and its number of arguments.
        self._calls: dict[bytes, tuple[Call, bool, int]] = {}
        (requests, their_requests), (their_answers, answers) = os.pipe(), os.pipe()
        self._process = _start(command, folder, stack, their_answers, their_requests)
        os.close(their_answers)
        self._requests, self._answers = os.fdopen(requests, "rb"), os.fdopen(answers, "wb")
        watched = os.fdopen(their_requests, "wb")
        threading.Thread(target=self._say_goodbye, args=[watched], daemon=True).start()

    def serve(self) -> int:
        """Return the program's exit status."""
        while frame := wire.read_frame(self._requests):
            if answers := self._carry_out(frame):
                try:
                    wire.write_frame(self._answers, answers)
                except OSError:  # it has died
                    break
        with contextlib.suppress(OSError):
            self._answers.close()
        return self._process.wait()

    def _carry_out(self, frame: bytes) -> bytes:
        answers, at, size = [], 0, wire.REQUEST.size
        while at < len(frame):
            header = frame[at : at + size]
            call, is_answered, count = self._calls.get(header) or self._look_up(header)
            at += size
            arguments = []
            for _ in range(count):
                argument, at = wire.unpack_value(frame, at)
                arguments.append(argument)
            answer = call(*arguments)
            if is_answered:
                answers.append(wire.pack_value(answer))
        return b"".join(answers)

    def _look_up(self, header: bytes) -> tuple[Call, bool, int]:
        tag, is_answered, count, name = wire.REQUEST.unpack(header)
        call = self._link.question(tag, name.rstrip(b"\0").decode())
        self._calls[header] = call, is_answered, count
        return self._calls[header]

    def _say_goodbye(self, pipe: BinaryIO) -> None:
        """Write an empty frame when the program ends. Its children may keep the pipe open."""
        self._process.wait()
        with contextlib.suppress(OSError), pipe:
            wire.write_frame(pipe, b"")


def _start(
    command: Sequence[str], folder: Path, stack: Path, *pipes: int
) -> "subprocess.Popen[bytes]":
    inherited: dict[str, Any] = {"pass_fds": pipes}
    if sys.platform == "win32":
        import msvcrt

        pipes = tuple(map(msvcrt.get_osfhandle, pipes))
        for handle in pipes:
            os.set_handle_inheritable(handle, True)
        inherited = {"close_fds": False}
    variables = os.environ | {
        wire.PIPES_VARIABLE: ",".join(map(str, pipes)),
        STACK_VARIABLE: str(stack),
    }
    try:
        return subprocess.Popen(command, cwd=folder, env=variables, **inherited)
    except OSError as error:
        raise BotyardError(f"cannot start {command[0]}: {error.strerror}") from None
