"""Which messages a robot hears, and on which channels."""

import math

from ...core.jit import inline_kernel, kernel
from ...core.rng import Rng, uniform
from ..geometry.bins import is_in_sight
from ..geometry.shapes import length, ray_to_robot
from ..state import BEAMER, CHANNELS, DIAMETER_MM, NOBODY, Game, Robot, Rules
from .infrared import beam_of, channel_facing, intensity


@kernel
def clear_messages(robot: Robot) -> None:
    for channel in range(CHANNELS):
        robot.strengths[channel] = 0.0
        robot.heard[channel] = 0
        robot.senders[channel] = NOBODY


@inline_kernel
def listen(game: Game, robot: Robot, seat: int, neighbours: int, rng: Rng) -> None:
    """Let `robot` hear the neighbour in `seat`, if its message arrives.

    `neighbours` is what `find_neighbours` has just returned for `robot`.
    """
    rules, sender = game.rules, game.robots[seat]
    if not sends_towards(rules, sender, robot):
        return
    if not is_in_sight(game, robot, seat, neighbours):
        return
    if rules.message_loss > 0 and uniform(rng) < rules.message_loss:
        return
    dx, dy = sender.x - robot.x, sender.y - robot.y
    strength = intensity(length(dx, dy) - DIAMETER_MM)
    deliver(robot, channel_facing(robot, dx, dy), seat, sender.payload, strength)
    if rules.beamer_can_communicate and points_at(robot, sender):
        deliver(robot, BEAMER, seat, sender.payload, strength)


@kernel
def sends_towards(rules: Rules, sender: Robot, listener: Robot) -> bool:
    """Tell whether `sender` sends on a channel that faces `listener`."""
    if not sender.channels:
        return False
    if sends_on(sender, channel_facing(sender, listener.x - sender.x, listener.y - sender.y)):
        return True
    return rules.beamer_can_communicate and sends_on(sender, BEAMER) and points_at(sender, listener)


@kernel
def sends_on(sender: Robot, channel: int) -> bool:
    return sender.channels & (1 << channel) != 0


@kernel
def points_at(robot: Robot, other: Robot) -> bool:
    return ray_to_robot(beam_of(robot), other.x, other.y) < math.inf


@kernel
def deliver(robot: Robot, channel: int, sender: int, payload: int, strength: float) -> None:
    """Put a message on a channel, unless a stronger one is there.

    Of two equally strong ones the larger payload wins, so that no seat is favoured.
    """
    held = robot.strengths[channel]
    if strength > held or (strength == held and payload > robot.heard[channel]):
        robot.strengths[channel] = strength
        robot.heard[channel] = payload
        robot.senders[channel] = sender
