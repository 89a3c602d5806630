"""Messages. A message is two words: its low 8 bits, and the 0, 4 or 8 bits above them."""

from enum import IntEnum
from typing import Annotated

from ....envs.core.jit import Limit, kernel
from ....envs.swarm.actions import WORDS
from ....envs.swarm.state import CHANNELS, SECTORS
from ....errors import BotyardError
from .registers import NO_CHANNEL, Channel, Registers, Width, require_channel

ALL_AROUND = 2**SECTORS - 1
MAX_REPEATS = 64
WIDEST = Width.BITS_16.value  # plain Python compares a register with an enum's member slowly
BAD_COUNT = "a behaviour asked to repeat a message other than 0 to 64 times"
BAD_WORD = "a behaviour sent a word that is not from 0 to 255"
BAD_CHANNELS = "a behaviour sent on channels that are not 7 bits, from 0 to 127"
NEEDS_FULL = "a behaviour sent a message above 15; declare actions = 'full' in it"


class Signal(IntEnum):
    """The words of the original's handshake: the last three of 16. A behaviour may use 0 to 12."""

    REQUEST = 13
    ACK = 14
    LITTLE_ACK = 15


@kernel
def is_count(robot: Registers, times: int) -> bool:
    return 0 <= times <= MAX_REPEATS


@kernel
def is_word(robot: Registers, word: int) -> bool:
    return 0 <= word <= 0xFF


@kernel
def are_channels(robot: Registers, channels: int) -> bool:
    return 0 <= channels < 1 << CHANNELS


@kernel
def fits_actions(robot: Registers, message: int) -> bool:
    return robot.hardware.has_full_actions or message < WORDS


Count = Annotated[int, Limit(is_count, BAD_COUNT)]
Word = Annotated[int, Limit(is_word, BAD_WORD)]
LowWord = Annotated[Word, Limit(fits_actions, NEEDS_FULL)]
Channels = Annotated[int, Limit(are_channels, BAD_CHANNELS)]


@kernel
def truncate(width: int, payload: int) -> int:
    """Drop the bits of a message that do not fit a `Width`."""
    if not 0 <= width <= WIDEST:
        raise BotyardError("a behaviour set a width that is not 0, 1 or 2, for 8, 12 or 16 bits")
    return payload & ((1 << (8 + 4 * width)) - 1)


@kernel
def receive_messages(robot: Registers) -> bool:
    """Read this tick's messages, and return whether there are any. The main loop calls it.

    It fills `inbox` and `strengths`, and puts the strongest message in `received_word1`,
    `received_word2` and `received_channel`.

    Args:
        robot: The robot's registers.
    """
    strongest, most = NO_CHANNEL, 0.0
    for channel in range(CHANNELS):
        strength = robot.hardware.strengths[channel] if robot.is_listening else 0.0
        payload = robot.hardware.payloads[channel] if strength > 0 else 0
        robot.strengths[channel] = strength
        robot.inbox[channel] = truncate(robot.receive_width, payload)
        if strength > most:
            strongest, most = channel, strength
    robot.has_message, robot.received_channel = most > 0, strongest
    message = robot.inbox[strongest] if robot.has_message else 0
    robot.received_word1, robot.received_word2 = message & 0xFF, message >> 8
    return robot.has_message


@kernel
def heard(robot: Registers, message: int, channel: Channel) -> bool:
    """Tell whether a message came in on a channel in this tick.

    Args:
        robot: The robot's registers.
        message: The whole message, of up to 16 bits.
        channel: 0 to 5 for a proximity channel, or `BEAMER`.
    """
    require_channel(robot, channel)
    return robot.strengths[channel] > 0 and robot.inbox[channel] == message


@kernel
def channel_of(robot: Registers, message: int) -> int:
    """Return the channel on which a message came in most strongly, or `NO_CHANNEL`.

    Args:
        robot: The robot's registers.
        message: The whole message, of up to 16 bits.
    """
    found, most = NO_CHANNEL, 0.0
    for channel in range(CHANNELS):
        if robot.inbox[channel] == message and robot.strengths[channel] > most:
            found, most = channel, robot.strengths[channel]
    return found


@kernel
def queue_message(robot: Registers, word: LowWord, times: Count, channels: Channels) -> None:
    """Send a word in this tick and the following ones, in place of what is queued.

    Args:
        robot: The robot's registers.
        word: From 0 to 15, or to 255 with `actions = "full"`.
        times: In how many ticks to send it, up to 64.
        channels: A bit for each channel to send on. `ALL_AROUND` is channels 0 to 5.
    """
    robot.send_word1, robot.send_word2 = word, 0
    robot.send_count, robot.send_channels = times, channels
    checked_message(robot)


@kernel
def send_8bits(robot: Registers, word: LowWord, channel: Channel) -> None:
    """Send one word once, on one channel.

    Args:
        robot: The robot's registers.
        word: From 0 to 15, or to 255 with `actions = "full"`.
        channel: 0 to 5 for a proximity channel, or `BEAMER`.
    """
    require_channel(robot, channel)
    queue_message(robot, word, 1, 1 << channel)


@kernel
def send_16bits(robot: Registers, word1: LowWord, word2: Word, channel: Channel) -> None:
    """Send two words once, on one channel. A message above 15 needs `actions = "full"`.

    Args:
        robot: The robot's registers.
        word1: The low 8 bits.
        word2: The bits above them. Those that do not fit `send_width` are dropped.
        channel: 0 to 5 for a proximity channel, or `BEAMER`.
    """
    send_8bits(robot, word1, channel)
    robot.send_word2 = word2
    checked_message(robot)


@kernel
def send_request(robot: Registers, channel: Channel) -> None:
    """Send `Signal.REQUEST` once.

    Args:
        robot: The robot's registers.
        channel: 0 to 5 for a proximity channel, or `BEAMER`.
    """
    send_8bits(robot, Signal.REQUEST, channel)


@kernel
def send_ack(robot: Registers, channel: Channel) -> None:
    """Send `Signal.ACK` once.

    Args:
        robot: The robot's registers.
        channel: 0 to 5 for a proximity channel, or `BEAMER`.
    """
    send_8bits(robot, Signal.ACK, channel)


@kernel
def send_little_ack(robot: Registers, channel: Channel) -> None:
    """Send `Signal.LITTLE_ACK` once.

    Args:
        robot: The robot's registers.
        channel: 0 to 5 for a proximity channel, or `BEAMER`.
    """
    send_8bits(robot, Signal.LITTLE_ACK, channel)


@kernel
def send_messages(robot: Registers) -> None:
    """Send the queued message. The main loop calls it.

    Only one message goes out in a tick, however often this runs.

    Args:
        robot: The robot's registers.
    """
    if robot.send_count == 0 or robot.hardware.channels:
        return
    robot.hardware.payload = checked_message(robot)
    robot.hardware.channels = robot.send_channels
    robot.send_count -= 1


@kernel
def checked_message(robot: Registers) -> int:
    """Return the queued message. A behaviour may also have written it straight to the registers."""
    if not is_count(robot, robot.send_count):
        raise BotyardError(BAD_COUNT)
    if not (is_word(robot, robot.send_word1) and is_word(robot, robot.send_word2)):
        raise BotyardError(BAD_WORD)
    if not are_channels(robot, robot.send_channels):
        raise BotyardError(BAD_CHANNELS)
    message = truncate(robot.send_width, robot.send_word1 | robot.send_word2 << 8)
    if not fits_actions(robot, message):
        raise BotyardError(NEEDS_FULL)
    return message


@kernel
def reset_comm(robot: Registers) -> None:
    """Drop what is queued and what was received, and stop listening.

    Args:
        robot: The robot's registers.
    """
    queue_message(robot, 0, 0, 0)
    robot.is_listening = False
    receive_messages(robot)
