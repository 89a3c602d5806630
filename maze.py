"""The names of the maze: `from botyard.maze import Command, Move, drive, send`."""

import numbers

from .envs.maze.actions import WHEEL_SPEEDS, Command, Move
from .errors import BotyardError, brief, whole_number

__all__ = ["Command", "Move", "drive", "send"]


def drive(left: float, right: float, command: Command = Command.NONE) -> list[int]:
    """Return a whole action of `Maze-v0`, in the default form.

    Args:
        left: The left wheel's speed, from -1 to 1. It is rounded to the nearest quarter.
        right: The right wheel's.
        command: What to tell the referee.
    """
    return [_wheel("left", left), _wheel("right", right), _number(command)]


def send(command: Command) -> int:
    """Return the action of `MazeTiles-v0` that stands still and sends a command.

    Args:
        command: What to tell the referee.
    """
    return Move.WAIT + _number(command)


def _wheel(name: str, speed: float) -> int:
    if not (isinstance(speed, numbers.Real) and abs(speed) <= 1):
        raise BotyardError(f"{name} must be a number from -1 to 1, not {brief(speed)}")
    return int(abs(WHEEL_SPEEDS - speed).argmin())


def _number(command: Command) -> int:
    return whole_number("command", command, 0, max(Command).value)
