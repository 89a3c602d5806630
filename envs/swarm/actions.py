"""The two forms of action. Each tells a robot how to move, what to send, and on which channels."""

import itertools
from enum import IntEnum

import numpy as np
from gymnasium import spaces

from ..core.actions import looked_up
from ..core.jit import inline_kernel
from ..core.layout import Field, Layout
from ..core.records import Array
from ..core.world import ActionForm
from .observe.sensors import PAYLOAD_BITS, WORD_BITS, read_bits
from .state import CHANNELS, MAX_STEP_MM, MAX_TURN_DEGREES, SLOW_STEP_MM, Game

WORDS = 2**WORD_BITS
SILENCE = 0  # word w is sent as w + 1


class Motion(IntEnum):
    """How a robot moves in one tick. A turn's number is in degrees."""

    STOP = 0
    FORWARD = 1
    SLOWLY_FORWARD = 2
    BACK = 3
    LEFT_10 = 4
    RIGHT_10 = 5
    LEFT_3 = 6
    RIGHT_3 = 7
    LEFT_1 = 8
    RIGHT_1 = 9


# How far each `Motion` drives in a tick, and how far it turns.
STEP_MM = np.array([0, MAX_STEP_MM, SLOW_STEP_MM, -SLOW_STEP_MM, 0, 0, 0, 0, 0, 0])
TURN_DEGREES = np.array([0.0, 0, 0, 0, 10, -10, 3, -3, 1, -1])

DISCRETE = Layout(
    "int64",
    motion=Field("A `Motion`.", high=len(Motion) - 1),
    word=Field("0 for silence, or 1 + the word.", high=WORDS),
    channels=Field("Whether to send on each channel.", (CHANNELS,)),
)
FULL = Layout(
    "float32",
    speed=Field("Over 300 mm/s.", low=-1),
    turn=Field("To the left, over 10°.", low=-1),
    payload=Field("Lowest bit first; above 0 is a one.", (PAYLOAD_BITS,), low=-1),
    channels=Field("Above 0 sends on that channel.", (CHANNELS,), low=-1),
)
DISCRETE_AT, FULL_AT = DISCRETE.starts(), FULL.starts()


@inline_kernel
def submit_discrete(game: Game, seat: int, action: Array) -> None:
    robot = game.robots[seat]
    motion, word = int(action[DISCRETE_AT.motion]), int(action[DISCRETE_AT.word])
    robot.step, robot.turn = STEP_MM[motion], TURN_DEGREES[motion]
    robot.payload = max(word - 1, 0)
    robot.channels = 0 if word == SILENCE else read_bits(action, DISCRETE_AT.channels, CHANNELS)


@inline_kernel
def submit_full(game: Game, seat: int, action: Array) -> None:
    robot = game.robots[seat]
    robot.step = action[FULL_AT.speed] * MAX_STEP_MM
    robot.turn = action[FULL_AT.turn] * MAX_TURN_DEGREES
    robot.payload = read_bits(action, FULL_AT.payload, PAYLOAD_BITS)
    robot.channels = read_bits(action, FULL_AT.channels, CHANNELS)


def flat_table(words: int) -> Array:
    """List every motion in silence, and then with each of the first `words`, on all channels."""
    choices = itertools.product(range(words + 1), Motion)
    return np.array([[motion, word, *[1] * CHANNELS] for word, motion in choices])


def as_full(actions: Array) -> Array:
    """Return the full actions that do what some discrete ones do."""
    given = DISCRETE.unpack(actions)
    motion, word = given["motion"], given["word"][..., None]
    full = np.zeros((*actions.shape[:-1], FULL.size), np.float32, like=actions)
    parts = FULL.unpack(full)
    parts["speed"][:] = looked_up(STEP_MM, motion) / MAX_STEP_MM
    parts["turn"][:] = looked_up(TURN_DEGREES, motion) / MAX_TURN_DEGREES
    parts["payload"][:] = np.maximum(word - 1, 0) >> np.arange(PAYLOAD_BITS) & 1
    parts["channels"][:] = given["channels"] * (word != SILENCE)
    return full


def discrete_form(flat_words: int) -> ActionForm:
    space = spaces.MultiDiscrete(DISCRETE.space().high.astype(np.int64) + 1)
    motions, words = [motion.name for motion in Motion], [f"WORD_{word}" for word in range(WORDS)]
    return ActionForm(
        space,
        submit_discrete,
        np.zeros(DISCRETE.size),
        flat=flat_table(flat_words),
        names=(motions, ["SILENCE", *words]),
        flat_names=motions + [f"{m}+{word}" for word in words[:flat_words] for m in motions],
    )


def full_form() -> ActionForm:
    return ActionForm(FULL.space(), submit_full, idle=np.zeros(FULL.size))
