"""The features `scent`: where words come from, when they last came, and where the scent rises.

They give a word no meaning, and keep no map.
"""

import math
from typing import Annotated, Any

import numpy as np

from ...core.features import FeatureForm
from ...core.jit import kernel
from ...core.layout import Field, Layout
from ...core.records import Array, Record, per_row
from ..sensors.infrared import gap_mm
from ..state import FULL_SCALE, MAX_STEP_MM, MAX_TURN_DEGREES, SECTORS
from ..tasks.goal import SCENT_MM
from .body import BODY, extract_body
from .sensors import AT, read_word

WORDS = 4  # the first of the 16
FADE_TICKS = (4, 32, 600)
LONGEST_FADE_TICKS = max(FADE_TICKS)
STOOD_TICKS = 8
SHORTEST_STEP_MM = 1.0  # a shorter one gives no reliable slope
STEEPEST_SLOPE = 1.02  # anything steeper is a jump, at a doorway or in the goal's light
FINE_DEGREES = 30.0

LAYOUT = Layout(
    "float32",
    **BODY.fields,
    time_stood=Field("How long it has stood still, over 0.4 s, up to 1."),
    light=Field("The light on it, over 255."),
    role=Field("The two lowest bits of its role: scout and leader.", (2,)),
    uphill=Field(
        "The angle at which the scent rises: its sine, 1 less its cosine, and the angle over 30°, "
        "up to 1. All are 0 without a scent.",
        (3,),
        low=-1,
        high=2,
    ),
    nearness=Field(
        "For words 0 to 3, on each channel: 3 if the sender touches it, 0.6 at the end of its "
        "range, and 0 for none.",
        (WORDS, SECTORS),
        high=3,
    ),
    nearest=Field("For each of those words, the largest of these.", (WORDS,), high=3),
    freshness=Field(
        "For each of those words, 1 when it is heard, falling to 0 in 0.2 s, 1.6 s and 30 s.",
        (WORDS, len(FADE_TICKS)),
    ),
)
FEATURE_AT = LAYOUT.starts()


class Slope(Record):
    """A filter for the direction in which the scent rises, in degrees to the left of ahead.

    A step shows how far off that direction is, but not to which side. So both sides are kept, and
    the first step after a turn tells which was right.
    """

    light: float  # the last reading
    uphill: float
    mirrored: float  # the direction that fits the last step as well


class Memory(Record):
    slope: Slope
    ticks_stood: int
    ticks_left: Annotated[Array, (np.int64, WORDS)]  # until each word has faded


@kernel
def wrapped(degrees: float) -> float:
    return degrees - 360.0 * math.floor(degrees / 360.0 + 0.5)


@kernel
def update_slope(slope: Slope, light: float, travelled_mm: float, turned_degrees: float) -> None:
    """Take in one tick's motion, and the light after it."""
    before, slope.light = slope.light, light
    if before <= 0 or light <= 0:
        return
    slope.uphill = wrapped(slope.uphill - turned_degrees)
    slope.mirrored = wrapped(slope.mirrored - turned_degrees)
    if abs(travelled_mm) < SHORTEST_STEP_MM:
        return
    rise = SCENT_MM * math.log(light / before) / travelled_mm
    if abs(rise) <= STEEPEST_SLOPE:
        off = math.acos(min(max(rise, -1.0), 1.0)) * (180 / math.pi)
        is_mirrored = abs(abs(slope.mirrored) - off) < abs(abs(slope.uphill) - off)
        slope.uphill = math.copysign(off, slope.mirrored if is_mirrored else slope.uphill)
        slope.mirrored = -slope.uphill


@kernel
def remember(settings: Any, memory: Memory, obs: Array, action: Array) -> None:
    travelled, turned = float(obs[AT.speed]) * MAX_STEP_MM, float(obs[AT.turn]) * MAX_TURN_DEGREES
    update_slope(memory.slope, float(obs[AT.light]) * FULL_SCALE, travelled, turned)
    has_stood = travelled == 0 and turned == 0 and obs[AT.blocked] == 0
    memory.ticks_stood = memory.ticks_stood + 1 if has_stood else 0
    for word in range(WORDS):
        memory.ticks_left[word] = max(memory.ticks_left[word] - 1, 0)
    for channel in range(SECTORS):
        if obs[AT.strengths + channel] > 0 and read_word(obs, channel) < WORDS:
            memory.ticks_left[read_word(obs, channel)] = LONGEST_FADE_TICKS


@kernel
def extract(settings: Any, memory: Memory, obs: Array, features: Array) -> None:
    for index in range(len(features)):
        features[index] = 0
    extract_body(obs, features)
    features[FEATURE_AT.time_stood] = min(memory.ticks_stood / STOOD_TICKS, 1.0)
    features[FEATURE_AT.light] = obs[AT.light]
    features[FEATURE_AT.role], features[FEATURE_AT.role + 1] = obs[AT.role], obs[AT.role + 1]
    uphill = memory.slope.uphill
    if uphill != 0:
        features[FEATURE_AT.uphill] = math.sin(uphill * (math.pi / 180))
        features[FEATURE_AT.uphill + 1] = 1 - math.cos(uphill * (math.pi / 180))
        features[FEATURE_AT.uphill + 2] = min(max(uphill / FINE_DEGREES, -1.0), 1.0)
    extract_words(memory, obs, features)


@kernel
def extract_words(memory: Memory, obs: Array, features: Array) -> None:
    for channel in range(SECTORS):
        if obs[AT.strengths + channel] > 0 and read_word(obs, channel) < WORDS:
            word, gap = read_word(obs, channel), gap_mm(obs[AT.strengths + channel] * FULL_SCALE)
            nearness, at = max(3 - gap / 50, 0.0), FEATURE_AT.nearest + word
            features[FEATURE_AT.nearness + word * SECTORS + channel] = nearness
            features[at] = max(features[at], nearness)
    at = FEATURE_AT.freshness
    for word in range(WORDS):
        for ticks in FADE_TICKS:
            features[at] = max(1 - (LONGEST_FADE_TICKS - memory.ticks_left[word]) / ticks, 0.0)
            at += 1


FORM = FeatureForm(LAYOUT, extract, remember=remember, memory=per_row(Memory))
