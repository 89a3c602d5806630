"""The names of the swarm: `from botyard.swarm import Motion, Role, action`."""

from collections.abc import Iterable

from .envs.swarm.actions import DISCRETE, DISCRETE_AT, SILENCE, WORDS, Motion
from .envs.swarm.state import CHANNELS, Role
from .errors import whole_number

__all__ = ["Motion", "Role", "action"]


def action(
    motion: Motion, word: int | None = None, channels: Iterable[int] = range(CHANNELS)
) -> list[int]:
    """Return a robot's whole action, in the default form.

    Args:
        motion: How to move in this tick.
        word: A word to send, from 0 to 15. With None, the robot is silent.
        channels: The channels to send it on, each from 0 to 6. By default, all.
    """
    parts = [0] * DISCRETE.size
    parts[DISCRETE_AT.motion] = whole_number("motion", motion, 0, max(Motion).value)
    parts[DISCRETE_AT.word] = SILENCE
    if word is not None:
        parts[DISCRETE_AT.word] = whole_number("word", word, 0, WORDS - 1) + 1
        for channel in channels:
            parts[DISCRETE_AT.channels + whole_number("a channel", channel, 0, CHANNELS - 1)] = 1
    return parts
